"""Conditions on binned columns: how they read, and how two of them join into one."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from askcause.core.words import listed

Rule: TypeAlias = Mapping[int, frozenset[int]]
"""The bins that each of some columns, by position, must lie in."""


@dataclass(frozen=True)
class Bins:
    """A column cut into a few bins, with one more after `labels` for blanks.

    `labels` are `categories`, `values` in order, or the `tops` of ranges.
    """

    name: str
    kind: str
    labels: Sequence[str]
    has_blanks: bool

    @property
    def blank(self) -> int:
        return len(self.labels)

    @property
    def every(self) -> frozenset[int]:
        return frozenset(range(self.blank + self.has_blanks))

    def can_describe(self, allowed: frozenset[int]) -> bool:
        filled = allowed - {self.blank}
        return self.kind == "categories" or not filled or max(filled) - min(filled) < len(filled)

    def describe(self, allowed: frozenset[int]) -> str:
        labels, filled = [*self.labels, "blank"], sorted(allowed - {self.blank})
        if self.kind == "categories" or len(filled) <= (2 if self.kind == "values" else 0):
            return f"{self.name} is {listed((labels[at] for at in sorted(allowed)), 'or', most=len(labels))}"
        low, high, limits = filled[0], filled[-1], []
        if low:
            limits.append(f"above {labels[low - 1]}" if self.kind == "tops" else f"at least {labels[low]}")
        if high < self.blank - 1:
            limits.append(f"at most {labels[high]}")
        return (
            f"{self.name} is {' but '.join(limits) or 'not blank'}{' (or blank)' * (self.blank in allowed)}"
        )


def describe(rule: Rule, bins: Sequence[Bins]) -> str:
    """`Profile is 0 and Usage is at most 2`."""
    return " and ".join(bins[column].describe(allowed) for column, allowed in rule.items())


def joined(rules: Sequence[Rule], bins: Sequence[Bins]) -> list[Rule]:
    """The same rows in fewer rules: two that differ in one column become one."""
    for one, other in itertools.combinations(rules, 2):
        differing = [column for column in one if one[column] != other.get(column)]
        if one.keys() == other.keys() and len(differing) == 1:
            [column] = differing
            union = {**one, column: one[column] | other[column]}
            if bins[column].can_describe(union[column]):
                needed = {at: allowed for at, allowed in union.items() if allowed != bins[at].every}
                return joined([needed if rule is one else rule for rule in rules if rule is not other], bins)
    return list(rules)
