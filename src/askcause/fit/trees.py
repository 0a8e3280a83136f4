"""Boosted trees as plain arrays, which are checked as they are read."""

import itertools
import sys
from typing import Annotated, Any, Literal

import numpy as np
from msgspec import Meta, Struct

from askcause.core.kinds import Floats, Mask

MOST_FEATURES = 100_000
MOST_LEAVES = 64
_CATEGORICAL, _BLANKS_GO_LEFT, _MET_BLANKS = 1, 2, 8

Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Position = Annotated[int, Meta(ge=0)]


class Tree(Struct):
    """The first five arrays hold a number for each split, the root first.

    Attributes:
        threshold: The most that goes left or, for a categorical split, a position in `categories`.
        decision: 1 if categorical, plus 2 if a blank goes left, plus 8 unless a blank is read as 0.
        left: A later split, or leaf `-1 - left`. So is `right`.
        categories: Sets of the codes that go left, as bits in 32-bit words.
    """

    feature: list[Position]
    threshold: list[Finite]
    decision: list[Literal[0, 1, 2, 3, 8, 9, 10, 11]]
    left: list[int]
    right: list[int]
    leaves: Annotated[list[Finite], Meta(max_length=MOST_LEAVES)]
    categories: list[Annotated[list[Annotated[int, Meta(ge=0, lt=2**32)]], Meta(min_length=1)]]

    def __post_init__(self) -> None:
        splits = len(self.leaves) - 1
        if {len(one) for one in (self.feature, self.threshold, self.decision, self.left, self.right)} != {
            splits
        }:
            raise ValueError("a tree's arrays differ in length")
        every = [*range(-1 - splits, 0), *range(1, splits)] if splits else []
        onward = all(
            not 0 <= child <= at for side in (self.left, self.right) for at, child in enumerate(side)
        )
        if sorted(self.left + self.right) != every or not onward:
            raise ValueError("a tree's branches do not form a tree")
        for threshold, decision in zip(self.threshold, self.decision, strict=True):
            if decision & _CATEGORICAL and not (
                threshold.is_integer() and 0 <= threshold < len(self.categories)
            ):
                raise ValueError("a tree's split lacks its categories")

    def edges(self, split: int) -> list[float]:
        """The values just above which a split may send rows another way."""
        if self.decision[split] & _CATEGORICAL:
            return [edge for code in self._codes(split) for edge in (code - 1, code)]
        return [self.threshold[split]]

    def goes_left(self, split: int, x: Floats) -> Mask:
        decision, threshold = self.decision[split], self.threshold[split]
        if decision & _CATEGORICAL:
            return np.isin(x, self._codes(split))
        blanks_too = decision & _BLANKS_GO_LEFT if decision & _MET_BLANKS else threshold >= 0
        return ~(x > threshold) if blanks_too else x <= threshold

    def _codes(self, split: int) -> list[int]:
        words = np.array(self.categories[int(self.threshold[split])], "<u4")
        codes: list[int] = np.flatnonzero(np.unpackbits(words.view(np.uint8), bitorder="little")).tolist()
        return codes


class Trees(Struct):
    """The sum of the leaves that a row of so many `features` reaches."""

    features: Annotated[int, Meta(ge=1, le=MOST_FEATURES)]
    trees: list[Tree]

    def __post_init__(self) -> None:
        if any(feature >= self.features for tree in self.trees for feature in tree.feature):
            raise ValueError("a tree reads a column that its model lacks")


def parsed_trees(text: str) -> dict[str, Any]:
    """The fields of `Trees`, not yet checked, from the text of a LightGBM model."""
    head, *trees = (
        {key: values.split() for key, _, values in (line.partition("=") for line in block.splitlines())}
        for block in text.partition("end of trees")[0].split("\nTree=")
    )
    return {"features": int(head["max_feature_idx"][0]) + 1, "trees": [_parsed(tree) for tree in trees]}


def _parsed(tree: dict[str, list[str]]) -> dict[str, Any]:
    def whole(key: str) -> list[int]:
        return [int(text) for text in tree.get(key, ())]

    words = whole("cat_threshold")
    return {
        "feature": whole("split_feature"),
        "threshold": [min(float(text), sys.float_info.max) for text in tree["threshold"]],
        "decision": whole("decision_type"),
        "left": whole("left_child"),
        "right": whole("right_child"),
        "leaves": [float(text) for text in tree["leaf_value"]],
        "categories": [words[start:end] for start, end in itertools.pairwise(whole("cat_boundaries"))],
    }
