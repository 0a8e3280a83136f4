"""What a learner is given, and what it gives back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.derived import Derived, with_derived, within


@dataclass(frozen=True, eq=False)
class Features:
    """A matrix in which blanks are NaN.

    `categories` gives, for each column, how many unordered codes it holds, or 0 for a number. The first
    `treatments` columns are those that will be set to other values: a learner takes care over their effect.
    The cross-fitter computes the `derived` columns from the others, and shows them to every learner.
    """

    values: Floats
    categories: tuple[int, ...]
    treatments: int = 0
    derived: tuple[Derived, ...] = ()

    def set_to(self, arm: Sequence[float] | Floats) -> "Features":
        """The same rows with the treatments set to `arm`: one setting for all, or one for each row."""
        values = self.values.copy(order="F")
        values[:, : self.treatments] = arm
        return replace(self, values=values)

    def take(self, rows: Ints) -> "Features":
        """Some of the rows, each column still contiguous."""
        return replace(self, values=self.values.T.take(rows, axis=1).T)

    def without_treatments(self) -> "Features":
        """The other columns, with no copy made."""
        return Features(
            self.values[:, self.treatments :], self.categories[self.treatments :], 0, self.derived
        )

    def with_treatment(self, treatment: Floats) -> "Features":
        """Covariates, with a number or a mark before them."""
        values = np.asfortranarray(np.insert(self.values, 0, treatment, axis=1))
        return Features(values, (0, *self.categories), 1, self.derived)

    def select(self, columns: Sequence[int]) -> "Features":
        """Some covariates, and what is derived from those alone."""
        places = {column: place for place, column in enumerate(columns)}
        categories = tuple(self.categories[column] for column in columns)
        return Features(self.values[:, list(columns)], categories, 0, within(self.derived, places))

    def expanded(self) -> "Features":
        """With the derived columns computed, as the last of its own."""
        categories = (*self.categories, *(size for one in self.derived for size in one.categories))
        return Features(with_derived(self.values, self.treatments, self.derived), categories, self.treatments)


@dataclass(frozen=True, eq=False)
class Task:
    """Learn the mean of `target` given `features`. `weight` is on the scale of rows: 3 counts as three."""

    features: Features
    target: Floats
    weight: Floats
    seed: int
    binary: bool = False

    @classmethod
    def of(cls, features: Features, target: Floats, weight: Floats, seed: int) -> "Task":
        """Rows of no weight may have any target."""
        if not weight.all():
            target = np.where(weight > 0, target, 0.0)
        return cls(features, target, weight, seed, binary=bool(np.isin(target, (0, 1)).all()))


class Model(Protocol):
    def predict(self, values: Floats) -> Floats:
        """The target's mean for each row of a feature matrix."""


@dataclass(frozen=True, eq=False)
class Deriving:
    """A model that learnt from derived columns too, and computes them for any rows that it is given."""

    model: Model
    treatments: int
    derived: tuple[Derived, ...]

    def predict(self, values: Floats) -> Floats:
        return self.model.predict(with_derived(values, self.treatments, self.derived))


@dataclass(frozen=True, eq=False)
class Fold:
    """The counted `rows` that are held out, and the `share` of each one's count that is."""

    rows: Ints
    share: Floats

    def held_weight(self, weight: Floats) -> Floats:
        """The weight of `rows` that lies in this fold."""
        return weight[self.rows] * self.share

    def training(self, weight: Floats) -> tuple[Ints, Floats]:
        """The rows that a model for this fold may learn from, and their weights."""
        left = weight.copy()
        left[self.rows] *= 1 - self.share
        rows = np.flatnonzero(left > 0)
        return rows, left[rows]


def evenly(rows: int, most: int) -> Ints:
    """The places of at most `most` of so many rows. Rows are sorted, so even spacing samples them fairly."""
    return np.linspace(0, rows - 1, min(rows, most)).round().astype(np.int64)


def logistic(log_odds: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.clip(log_odds, -30, 30))))
