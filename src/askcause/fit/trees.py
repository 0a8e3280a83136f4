"""Boosted trees as plain arrays. LightGBM trusts a model's text, so that is written from checked ones."""

import itertools
import sys
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta, Struct

if TYPE_CHECKING:
    from lightgbm import Booster

MOST_FEATURES = 100_000
_CATEGORICAL = 1

Finite = Annotated[float, Meta(ge=-sys.float_info.max, le=sys.float_info.max)]
Position = Annotated[int, Meta(ge=0)]


class Tree(Struct):
    """The first five arrays hold a number for each split, the root first.

    Attributes:
        threshold: The most that goes left or, for a categorical split, a position in `categories`.
        decision: 1 if categorical, plus 2 if a blank goes left, plus 4 if 0 is the blank or 8 if NaN is.
        left: A later split, or leaf `-1 - left`. So is `right`.
        categories: Sets of the codes that go left, as bits in 32-bit words.
    """

    feature: list[Position]
    threshold: list[Finite]
    decision: list[Annotated[int, Meta(ge=0, le=11)]]
    left: list[int]
    right: list[int]
    leaves: list[Finite]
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


class Trees(Struct):
    """The sum of the leaves that a row of so many `features` reaches."""

    features: Annotated[int, Meta(ge=1, le=MOST_FEATURES)]
    trees: list[Tree]

    def __post_init__(self) -> None:
        if any(feature >= self.features for tree in self.trees for feature in tree.feature):
            raise ValueError("a tree reads a column that its model lacks")

    def booster(self) -> "Booster":
        import lightgbm

        head: dict[str, Iterable[object]] = {
            "num_class": [1],
            "num_tree_per_iteration": [1],
            "label_index": [0],
            "max_feature_idx": [self.features - 1],
            "feature_names": [f"Column_{at}" for at in range(self.features)],
            "feature_infos": ["none"] * self.features,
        }
        blocks = [f"Tree={at}\n{_lines(_fields(tree))}" for at, tree in enumerate(self.trees)]
        return lightgbm.Booster(model_str="\n\n".join([f"tree\n{_lines(head)}", *blocks, "end of trees\n"]))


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


def _fields(tree: Tree) -> dict[str, Iterable[object]]:
    return {
        "num_leaves": [len(tree.leaves)],
        "num_cat": [len(tree.categories)],
        "split_feature": tree.feature,
        "threshold": tree.threshold,
        "decision_type": tree.decision,
        "left_child": tree.left,
        "right_child": tree.right,
        "leaf_value": tree.leaves,
        "cat_boundaries": itertools.accumulate(map(len, tree.categories), initial=0),
        "cat_threshold": itertools.chain(*tree.categories),
    }


def _lines(fields: Mapping[str, Iterable[object]]) -> str:
    return "".join(f"{key}={' '.join(map(str, values))}\n" for key, values in fields.items())
