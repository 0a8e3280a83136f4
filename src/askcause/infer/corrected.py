"""The doubly robust mean, which every technique but the dose's smoother and the plugged formula ends in."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats
from askcause.data.rows import Rows
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, mean


@dataclass(frozen=True, eq=False)
class Corrected:
    """A prediction for each row, and for each model behind it, its residuals and their weights."""

    predicted: Floats
    corrections: Sequence[tuple[Floats, Floats]]

    @property
    def scores(self) -> Floats:
        """For each row, a number whose mean given the covariates is that of a perfect prediction."""
        return self.predicted + sum(residual * weight for residual, weight in self.corrections)

    def mean(self, group: Group) -> Estimate:
        members = group.members
        corrections = [(residual[members], weight[members]) for residual, weight in self.corrections]
        return Corrected(self.predicted[members], corrections).mean_over(group.rows)

    def mean_over(self, rows: Rows, population: Floats | None = None) -> Estimate:
        """The mean prediction plus each weighted mean residual. An uncorrected model leaves no interval."""
        estimate = mean(self.predicted, rows, population)
        for residual, weight in self.corrections:
            estimate = (
                estimate + mean(residual, rows, weight)
                if rows.units(weight > 0) > 1
                else estimate.without_interval()
            )
        return estimate


def arm_weights(
    among: str, received: Sequence[Floats], propensities: Sequence[Floats], divisors: Sequence[Floats]
) -> tuple[Floats, list[Floats]]:
    """Each row's weight in the population `among`, and the weights that make each arm resemble it.

    Unless that is all rows, the arms are a level and its baseline.
    """
    if among == "all":
        return np.ones(len(received[0])), list(map(np.divide, received, divisors))
    level, baseline = propensities
    if among == "treated":
        return received[0], [received[0], received[1] * level / divisors[1]]
    either = np.maximum(level + baseline, 1e-12)
    weights = [received[0] * baseline / either, received[1] * level / either]
    # The squares have mean e(1 - e), and carry the doubt about e into the interval.
    return weights[0] ** 2 + weights[1] ** 2, weights
