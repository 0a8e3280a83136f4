"""A small tree that mimics a model, with rules short enough to read."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.words import shown
from askcause.data.columns import Column
from askcause.infer.uplift.rules import Bins, Rule
from askcause.infer.weighted import drawn, quantiles

MOST_ROWS = 5_000
MOST_LEAVES = 10
MOST_COLUMNS_IN_A_RULE = 3
MOST_BINS = 20
LEAST_SHARE = 0.01
LEAST_GAIN = 0.005

Binned: TypeAlias = tuple[Bins, Ints]
"""A column's bins, and the bin of each row."""


@dataclass(frozen=True, eq=False)
class Node:
    parent: int | None
    inside: Mask
    rule: Rule


def mimicked(weight: Floats, seed: int) -> tuple[Ints, Floats]:
    """The rows to grow a tree on, and their weights, which add up to 1."""
    if len(weight) <= MOST_ROWS:
        return np.arange(len(weight)), weight / weight.sum()
    return drawn(weight, MOST_ROWS, np.random.default_rng(seed)), np.full(MOST_ROWS, 1 / MOST_ROWS)


def binned(column: Column, values: pl.Series, weight: Floats) -> Binned:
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


def grown(columns: Sequence[Binned], targets: Floats, weight: Floats) -> list[Node]:
    """Split whichever leaf best tells the `targets` apart, again and again. The weights add up to 1.

    A library's tree can limit a rule's columns only by its depth, which mimics the model less well.
    """
    centred = targets - np.average(targets, axis=0, weights=weight)
    nodes = [Node(None, np.ones(len(targets), dtype=bool), {})]
    splits = {0: _best_split(nodes[0], columns, centred, weight)}
    while len(splits) < MOST_LEAVES:
        leaf = max(splits, key=lambda at: splits[at][0])
        gain, column, sides = splits.pop(leaf)
        if gain <= LEAST_GAIN * (weight @ centred**2).sum():
            break
        for side in sides:
            inside = nodes[leaf].inside & np.isin(columns[column][1], list(side))
            nodes.append(Node(leaf, inside, {**nodes[leaf].rule, column: side}))
            splits[len(nodes) - 1] = _best_split(nodes[-1], columns, centred, weight)
    return nodes


def _best_split(
    node: Node, columns: Sequence[Binned], targets: Floats, weight: Floats
) -> tuple[float, int, list[frozenset[int]]]:
    """The squared error that it removes, its column, and its two sides."""
    best: tuple[float, int, list[frozenset[int]]] = (0.0, 0, [])
    weight, weighted = weight[node.inside], (targets.T * weight)[:, node.inside]
    for column in range(len(columns)) if len(node.rule) < MOST_COLUMNS_IN_A_RULE else node.rule:
        bins, of_row = columns[column][0], columns[column][1][node.inside]
        mass = np.bincount(of_row, weight, bins.blank + 1)
        totals = np.column_stack([np.bincount(of_row, each, bins.blank + 1) for each in weighted])
        allowed = node.rule.get(column, bins.every)
        cuts = (_cuts(bins, allowed, means) for means in totals.T / np.maximum(mass, 1e-300))
        for left in dict.fromkeys(itertools.chain(*cuts)):
            sides = [left, allowed - left]
            (one, its_total), (other, other_total) = ((mass[[*s]].sum(), totals[[*s]].sum(0)) for s in sides)
            if min(one, other) >= LEAST_SHARE:
                gain = ((its_total / one - other_total / other) ** 2).sum() * one * other / (one + other)
                best = max(best, (gain, column, sides), key=lambda split: split[0])
    return best


def _cuts(bins: Bins, allowed: frozenset[int], means: Floats) -> Iterator[frozenset[int]]:
    """Each way to put some of the allowed bins on one side."""
    order = sorted(allowed, key=lambda at: (means[at] if bins.kind == "categories" else 0, at))
    for size in range(1, len(order)):
        yield frozenset(order[:size])
        if bins.kind != "categories" and bins.blank in allowed and size < len(order) - 1:
            yield frozenset([*order[:size], bins.blank])
