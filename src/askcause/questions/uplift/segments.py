"""What a fitted uplift depends on: how much each column matters, and a small tree that mimics it."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.words import shown
from askcause.data.columns import Column, encode
from askcause.data.rows import Rows
from askcause.infer.uplift.model import Scorer
from askcause.infer.weighted import drawn, quantiles
from askcause.questions.uplift.rules import Bins, Rule, describe

MOST_ROWS = 5_000
SHUFFLED_ROWS = 1_000
MOST_LEAVES = 10
MOST_COLUMNS_IN_A_RULE = 3
MOST_BINS = 20
LEAST_SHARE = 0.01
LEAST_GAIN = 0.005
SPREAD_POINTS = 50

_Binned: TypeAlias = tuple[Bins, Ints]
"""A column's bins, and the bin of each row."""


@dataclass(frozen=True, eq=False)
class _Node:
    parent: int | None
    inside: Mask
    rule: Rule


def dependence(scorer: Scorer, rows: Rows, seed: int) -> pl.DataFrame:
    """For each column, the standard deviation of the uplift as that column alone varies; largest first."""
    rng = np.random.default_rng(seed)
    context = encode(rows.frame[drawn(rows.weight, SHUFFLED_ROWS, rng)], scorer.columns)
    parts = [(part, part.predict(context)) for part in scorer.blend.parts]
    spreads = np.zeros(len(scorer.columns))
    for column in scorer.blend.columns:
        shuffled = context.copy()
        shuffled[:, column] = rng.permutation(context[:, column])
        moved = sum(part.predict(shuffled) - before for part, before in parts if column in part.columns)
        spreads[column] = scorer.blend.trust * np.sqrt(np.mean(np.square(moved)) / 2)
    names = pl.Series([column.name for column in scorer.columns], dtype=pl.String)
    found = pl.DataFrame({"variable": names, "spread": spreads})
    return found.sort("spread", descending=True, maintain_order=True)


def segments_of(scorer: Scorer, rows: Rows, seed: int) -> tuple[pl.DataFrame, pl.DataFrame]:
    """A tree's nodes with parents first, and the bins that their rules speak of.

    A node's `spread` holds evenly spaced quantiles of the uplift that is predicted within it.
    """
    frame, weight = rows.frame, rows.weight / rows.weight.sum()
    if len(rows) > MOST_ROWS:
        frame = frame[drawn(rows.weight, MOST_ROWS, np.random.default_rng(seed))]
        weight = np.full(MOST_ROWS, 1 / MOST_ROWS)
    uplift = scorer.predict(encode(frame, scorer.columns))
    used = [scorer.columns[position] for position in scorer.blend.columns]
    binned = [_binned(column, frame[column.name], weight) for column in used]
    bins = [column for column, _ in binned]
    levels = (np.arange(SPREAD_POINTS) + 0.5) / SPREAD_POINTS
    nodes = [
        {
            "parent": node.parent,
            "rule": describe(node.rule, bins),
            "allowed": [[column, *sorted(allowed)] for column, allowed in node.rule.items()],
            "share": float(weight[node.inside].sum()),
            "uplift": float(np.average(uplift[node.inside], weights=weight[node.inside])),
            "spread": quantiles(uplift[node.inside], weight[node.inside], levels).tolist(),
        }
        for node in _grown(binned, uplift, weight)
    ]
    types = {"parent": pl.Int64(), "allowed": pl.List(pl.List(pl.Int64))}
    schema = {
        "name": pl.String(),
        "kind": pl.String(),
        "labels": pl.List(pl.String),
        "has_blanks": pl.Boolean(),
    }
    return pl.DataFrame(nodes, schema_overrides=types), pl.DataFrame(list(map(asdict, bins)), schema)


def _binned(column: Column, values: pl.Series, weight: Floats) -> _Binned:
    numbers = column.encode(values)
    filled = ~np.isnan(numbers)
    distinct, first, position = np.unique(numbers[filled], return_index=True, return_inverse=True)
    labels = [shown(value) for value in values.filter(filled).gather(first)]
    kind = "categories" if column.kind == "category" else "values"
    if len(distinct) > MOST_BINS and kind == "categories":
        commonest = np.argsort(-np.bincount(position, weight[filled]), kind="stable")
        labels = [labels[at] for at in commonest[:MOST_BINS]] + ["a rare value"]
        position = np.minimum(np.argsort(commonest), MOST_BINS)[position]
    elif kind == "values" and column.levels is None and filled.any():
        tops = np.unique(quantiles(numbers, weight, np.arange(1, MOST_BINS) / MOST_BINS))
        labels = [labels[at] for at in distinct.searchsorted(tops)]
        if values.dtype.is_float() and len(tops) > 1:
            tops = np.unique(np.round(tops, 1 - int(np.floor(np.log10(np.median(np.diff(tops)))))))
            labels = list(map(shown, tops.tolist()))
        kind, labels, position = "tops", [*labels, ""], tops.searchsorted(numbers[filled])
    of_row = np.full(len(numbers), len(labels))
    of_row[filled] = position
    return Bins(column.name, kind, labels, not filled.all()), of_row


def _grown(binned: Sequence[_Binned], uplift: Floats, weight: Floats) -> list[_Node]:
    """Split whichever leaf gains most, again and again.

    A library's tree can limit a rule's columns only by its depth, which mimics the model less well.
    """
    centred = uplift - np.average(uplift, weights=weight)
    nodes = [_Node(None, np.ones(len(uplift), dtype=bool), {})]
    splits = {0: _best_split(nodes[0], binned, centred, weight)}
    while len(splits) < MOST_LEAVES:
        leaf = max(splits, key=lambda at: splits[at][0])
        gain, column, sides = splits.pop(leaf)
        if gain <= LEAST_GAIN * (weight * centred**2).sum():
            break
        for side in sides:
            inside = nodes[leaf].inside & np.isin(binned[column][1], list(side))
            nodes.append(_Node(leaf, inside, {**nodes[leaf].rule, column: side}))
            splits[len(nodes) - 1] = _best_split(nodes[-1], binned, centred, weight)
    return nodes


def _best_split(
    node: _Node, binned: Sequence[_Binned], uplift: Floats, weight: Floats
) -> tuple[float, int, list[frozenset[int]]]:
    """The squared error that it removes, its column, and its two sides."""
    best: tuple[float, int, list[frozenset[int]]] = (0.0, 0, [])
    weight = weight * node.inside
    for column in range(len(binned)) if len(node.rule) < MOST_COLUMNS_IN_A_RULE else node.rule:
        bins, of_row = binned[column]
        mass, total = (np.bincount(of_row, each, bins.blank + 1) for each in (weight, weight * uplift))
        allowed = node.rule.get(column, bins.every)
        for left in _cuts(bins, allowed, total / np.maximum(mass, 1e-300)):
            sides = [left, allowed - left]
            (one, its_total), (other, other_total) = ((mass[[*s]].sum(), total[[*s]].sum()) for s in sides)
            if min(one, other) >= LEAST_SHARE:
                gain = (its_total / one - other_total / other) ** 2 * one * other / (one + other)
                best = max(best, (gain, column, sides), key=lambda split: split[0])
    return best


def _cuts(bins: Bins, allowed: frozenset[int], means: Floats) -> Iterator[frozenset[int]]:
    """Each way to put some of the allowed bins on one side."""
    order = sorted(allowed, key=lambda at: (means[at] if bins.kind == "categories" else 0, at))
    for size in range(1, len(order)):
        yield frozenset(order[:size])
        if bins.kind != "categories" and bins.blank in allowed and size < len(order) - 1:
            yield frozenset([*order[:size], bins.blank])
