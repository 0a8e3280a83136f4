"""What each action is worth to each row: the value of its outcome, less its cost."""

import math
from dataclasses import dataclass
from numbers import Real

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints

LARGEST_AMOUNT = 1e100


@dataclass(frozen=True, eq=False)
class Expected:
    """Each row's outcome at the baseline, and what each action adds, the baseline's 0 coming first.

    They are held apart so that rows with equal effects tie exactly, whatever their outcomes.
    """

    base: Floats
    effects: Floats

    @classmethod
    def of_effects(cls, effects: Floats) -> "Expected":
        """From those of the actions but the baseline, where the outcome itself is of no account."""
        return cls(np.zeros(len(effects)), np.insert(effects, 0, 0, axis=1))

    @classmethod
    def of_outcomes(cls, outcomes: Floats) -> "Expected":
        return cls(outcomes[:, 0], outcomes - outcomes[:, :1])

    @property
    def outcomes(self) -> Floats:
        return self.base[:, None] + self.effects

    def take(self, rows: Ints) -> "Expected":
        return Expected(self.base[rows], self.effects[rows])


@dataclass(frozen=True, eq=False)
class Payoffs:
    """Each matrix has a column for each action: a fixed amount, then so much of each of a row's `numbers`."""

    values: Floats
    costs: Floats

    @property
    def values_differ(self) -> bool:
        """Whether the outcome is worth more under one action than another, as a sale is at two prices."""
        return bool(np.ptp(self.values, axis=1).any())

    def value(self, numbers: Floats) -> Floats:
        return _amounts(self.values, numbers)

    def cost(self, numbers: Floats) -> Floats:
        return _amounts(self.costs, numbers)

    def worth(self, expected: Expected, numbers: Floats) -> Floats:
        """For each row and action, the gain over the baseline."""
        worth = self.value(numbers) * expected.effects - _amounts(self.costs - self.costs[:, :1], numbers)
        if self.values_differ:
            worth += _amounts(self.values - self.values[:, :1], numbers) * expected.base[:, None]
        return worth


def check_number(name: str, given: object, otherwise: str = "") -> None:
    if not isinstance(given, Real) or not math.isfinite(given) or abs(float(given)) > LARGEST_AMOUNT:
        raise InputError(f"{name} must be a finite number{otherwise}, not {given!r}.")


def check_value(value: object) -> None:
    check_number("value", value)
    if not value:
        raise InputError(
            "With value=0 the outcome is worth nothing, so there is nothing to decide. Give what one more "
            "unit of it is worth: a negative number for an outcome to avoid."
        )


def _amounts(matrix: Floats, numbers: Floats) -> Floats:
    amounts = np.broadcast_to(matrix[0], (len(numbers), matrix.shape[1]))
    for number, per_unit in zip(numbers.T, matrix[1:], strict=True):
        amounts = amounts + number[:, None] * per_unit if per_unit.any() else amounts
    return amounts
