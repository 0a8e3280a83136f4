"""Trees that predict by looking up and intersecting sets of leaves, which is faster than walking them.

A column's value rules out the leaves on the far side of each split on that column. What all the columns leave
of a tree is one leaf. The sets are bits in a word, so one operation serves a row of trees.
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

import msgspec
import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.sorting import places_among
from askcause.fit.trees import Tree, Trees, parsed_trees

if TYPE_CHECKING:
    from lightgbm import Booster

TREES_AT_ONCE = 256  # a table grows with the square of its trees
SETS_AT_ONCE = 65_536  # so that they stay in the processor's cache


class Forest:
    def __init__(self, trees: Trees) -> None:
        self.trees = trees

    @classmethod
    def of(cls, booster: "Booster", most: int | None = None) -> "Forest":
        """LightGBM's trees, or the first so many."""
        return cls(msgspec.convert(parsed_trees(booster.model_to_string(num_iteration=most)), Trees))

    def sums(self, values: Floats) -> Floats:
        """For each row, the sum of the leaves that it reaches."""
        return sum((tables.sums(values) for tables in self._tables), np.zeros(len(values)))

    @cached_property
    def _tables(self) -> list["_Tables"]:
        trees = self.trees.trees
        return [
            _Tables(trees[start : start + TREES_AT_ONCE]) for start in range(0, len(trees), TREES_AT_ONCE)
        ]


class _Tables:
    """For each column, its `edges`, and the leaves of each tree that stay `possible` between two of them."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        sizes = [len(tree.leaves) for tree in trees]
        self.leaves = np.concatenate([tree.leaves for tree in trees])
        self.first_leaf: Ints = np.cumsum(sizes) - sizes
        self.every = np.array([2**size - 1 for size in sizes], np.min_scalar_type(2 ** max(sizes) - 1))
        edges = defaultdict[int, set[float]](lambda: {np.inf})
        for tree in trees:
            for split, column in enumerate(tree.feature):
                edges[column].update(tree.edges(split))
        self.edges = {column: np.array(sorted(found)) for column, found in edges.items()}
        # Each stretch of values is stood for by its upper edge. Blanks come last.
        examples = {column: np.append(found, np.nan) for column, found in self.edges.items()}
        self.possible = {column: np.tile(self.every, (len(x), 1)) for column, x in examples.items()}
        word = self.every.dtype.type
        for place, tree in enumerate(trees):
            below = _leaves_below(tree)
            for split, column in enumerate(tree.feature):
                left, right = word(below[tree.left[split]]), word(below[tree.right[split]])
                self.possible[column][:, place] &= ~np.where(
                    tree.goes_left(split, examples[column]), right, left
                )

    def sums(self, values: Floats) -> Floats:
        stretches = {column: places_among(edges, values[:, column]) for column, edges in self.edges.items()}
        sums, step = np.empty(len(values)), SETS_AT_ONCE // len(self.every)
        for start in range(0, len(values), step):
            rows = slice(start, start + step)
            reached = np.tile(self.every, (len(sums[rows]), 1))
            for column, possible in self.possible.items():
                reached &= possible.take(stretches[column][rows], axis=0, mode="clip")
            leaf = self.first_leaf + np.bitwise_count(reached - 1)  # the place of the one bit that is left
            sums[rows] = self.leaves.take(leaf, mode="clip").sum(axis=1)
        return sums


def _leaves_below(tree: Tree) -> dict[int, int]:
    """For each leaf and split, a bit for each leaf that it leads to."""
    below = {-1 - leaf: 1 << leaf for leaf in range(len(tree.leaves))}
    for split in reversed(range(len(tree.feature))):
        below[split] = below[tree.left[split]] | below[tree.right[split]]
    return below
