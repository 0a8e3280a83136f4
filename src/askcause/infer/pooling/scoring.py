"""A technique's fitted models without its rows, so that they can go to other rows and score those."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.values import Arm
from askcause.data.rows import Rows
from askcause.fit import Fit, Model
from askcause.infer.features import features_of
from askcause.infer.groups import matching
from askcause.infer.pooling.sums import Means
from askcause.infer.propensities import Propensities
from askcause.infer.sample import Sample, as_numbers

OUTCOME = "outcome"
"""The key of the mean outcome as it is."""


@dataclass(frozen=True, eq=False)
class ByFold:
    models: Sequence[Model]

    @classmethod
    def of(cls, fit: Fit) -> "ByFold":
        return cls(fit.models)

    def __call__(self, values: Floats, fold: int) -> Floats:
        return self.models[fold % len(self.models)].predict(values)  # cell means are one model for all


class Chances:
    """`Propensities` for other rows. None of those gets a greater weight than a drawn row could."""

    def __init__(self, fitted: Propensities) -> None:
        self._names = fitted.names
        self._models = [ByFold.of(fit) for fit in fitted.fits.values()]
        self._floors = [float(divisor.min()) for divisor in fitted.divisor.values()]
        self._complete = fitted.complete and len(self._models) > 1  # then the others determine the first

    def __call__(self, rows: Rows, fold: int) -> tuple[list[Floats], list[Floats]]:
        """The propensity of each event in turn, and its divisor."""
        values = features_of(rows, self._names).values
        found = [model(values, fold) for model in self._models[self._complete :]]
        found = [1 - np.sum(found, axis=0), *found] if self._complete else found
        return found, [np.maximum(one, floor) for one, floor in zip(found, self._floors, strict=True)]


class Scoring(ABC):
    """Gives a technique's estimates as sums of means, which add up over the parts of a table."""

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        self.estimand, self.covariates, self.arms = sample.plan.estimand, sample.plan.covariates, arms
        self._event = sample.event
        self._being_seen = None if sample.seen.all() else Chances(sample.being_seen)

    @abstractmethod
    def means(self, rows: Rows, fold: int, group: Ints) -> Means:
        """For rows that the models of this `fold` never saw. The keys are the same for any rows."""

    def keys(self, arms: Sequence[Arm]) -> list[Hashable]:
        """Those of the estimates that `Technique.means` gives for these arms."""
        return list(arms)

    def received(self, rows: Rows) -> Mapping[Arm, Mask]:
        names = self.estimand.treatments
        return {arm: matching(rows, dict(zip(names, arm, strict=True))) for arm in self.arms}

    def recorded(self, rows: Rows) -> Floats:
        return as_numbers(rows.frame[self.estimand.on], self._event)

    def residuals(self, rows: Rows, fold: int, predicted: Floats) -> Floats:
        """As `Sample.residuals`: 0 where the outcome or the prediction is blank, and the rest reweighted."""
        residual = np.nan_to_num(self.recorded(rows) - predicted)
        return residual if self._being_seen is None else residual / self._being_seen(rows, fold)[1][0]


class PlainScoring(Scoring):
    """Where the treatment has no effect, the mean outcome serves for every arm."""

    def means(self, rows: Rows, fold: int, group: Ints) -> Means:
        outcome = self.recorded(rows)
        means: dict[Hashable, list[tuple[Floats, Floats]]] = {OUTCOME: [(outcome, np.ones(len(rows)))]}
        if self.estimand.among == "treated":
            means |= {arm: [(outcome, got.astype(float))] for arm, got in self.received(rows).items()}
        return means

    def keys(self, arms: Sequence[Arm]) -> list[Hashable]:
        return [arms[0] if self.estimand.among == "treated" else OUTCOME] * len(arms)
