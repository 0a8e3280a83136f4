"""A few rules that a person can apply, in place of a model's choices."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.data.columns import Column
from askcause.infer.decision.allocation import Ladder
from askcause.infer.decision.menu import Menu
from askcause.infer.uplift.rules import describe, joined
from askcause.infer.uplift.tree import Node, binned, grown, mimicked

# The tree stops once it has this much of what the largest one adds to a single action.
ENOUGH = 0.95
# A rule's edges fall between bins, so it cannot follow those of an action's support exactly.
LEAST_SUPPORTED = 0.9


@dataclass(frozen=True, eq=False)
class Group:
    """The rows that meet any of the `conditions`: their `share` of all, and how many get each action."""

    conditions: list[str]
    share: float
    actions: Floats


def short_rules(
    menu: Menu, frame: pl.DataFrame, columns: Sequence[Column], budget: float | None, seed: int
) -> tuple[list[Group], float]:
    """The groups, the largest last, and the share of the menu's best gain that they are expected to keep."""
    some, weight = mimicked(menu.weight, seed)
    menu = replace(menu.take(some), weight=weight, count=weight * (menu.count / menu.weight)[some])
    best = menu.best(budget)
    binning = [binned(column, frame[column.name].gather(some), weight) for column in columns]
    nodes = grown(binning, best, _stakes(menu, budget))
    trees = [_leaves(nodes[:size]) for size in range(1, len(nodes) + 1, 2)]
    gains, choices = zip(*(_chosen(menu, leaves, budget) for leaves in trees), strict=True)
    size = next(at for at, gain in enumerate(gains) if gain - gains[0] >= ENOUGH * (max(gains) - gains[0]))
    alike: dict[tuple[float, ...], list[Node]] = {}
    for leaf, actions in zip(trees[size], choices[size].round(9), strict=True):
        alike.setdefault(tuple(actions), []).append(leaf)
    bins = [column for column, _ in binning]
    groups = [
        Group(
            [describe(rule, bins) for rule in joined([leaf.rule for leaf in leaves], bins)],
            float(sum(weight[leaf.inside].sum() for leaf in leaves)),
            np.array(actions),
        )
        for actions, leaves in alike.items()
    ]
    whole = menu.gain(best)
    # Every row that keeps the baseline is best left to the last word, "otherwise".
    groups.sort(key=lambda group: (group.actions[0] == 1, group.share))
    return groups, min(gains[size] / whole, 1.0) if whole > 0 else 0.0


def _stakes(menu: Menu, budget: float | None) -> Floats:
    """Rows weigh more, the more is lost by giving them their second best. The weights add up to 1."""
    net = menu.worth - menu.cutoff(budget).rate * menu.cost
    lead = np.diff(np.partition(net, -2, axis=1)[:, -2:])[:, 0]
    stakes = menu.weight * (lead + np.average(lead, weights=menu.weight) / 2)
    return np.asarray(stakes / stakes.sum()) if stakes.any() else menu.weight


def _leaves(nodes: Sequence[Node]) -> list[Node]:
    parents = {node.parent for node in nodes}
    return [node for place, node in enumerate(nodes) if place not in parents]


def _chosen(menu: Menu, leaves: Sequence[Node], budget: float | None) -> tuple[float, Floats]:
    """The gain, and how much of each leaf gets each action."""
    inside = np.array([leaf.inside for leaf in leaves])
    weight, count = inside * menu.weight, inside * menu.count
    mass, size = weight.sum(axis=1, keepdims=True), count.sum(axis=1)
    worth, supported = weight @ (menu.worth * menu.allowed) / mass, weight @ menu.allowed / mass
    supported[:, 0] = 1
    ladder = Ladder(np.where(supported >= LEAST_SUPPORTED, worth, -np.inf), count @ menu.cost / size[:, None])
    shares = ladder.shares(ladder.cutoff(size, np.inf if budget is None else budget * size.sum()))
    return float((mass * shares * worth).sum()), shares
