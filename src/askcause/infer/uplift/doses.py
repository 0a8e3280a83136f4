"""A few values of a continuous treatment as actions, each judged by the rows whose dose was near it."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.progress import tracked
from askcause.core.values import Arm
from askcause.data.rows import Rows
from askcause.infer.corrected import Corrected
from askcause.infer.dose.overlap import NEAR
from askcause.infer.dose.splines import heaps
from askcause.infer.features import features_of
from askcause.infer.model_bias import model_bias
from askcause.infer.sample import Sample
from askcause.infer.weighted import quantiles

FEWEST_STEPS, MOST_STEPS, ROWS_FOR_A_STEP = 4, 10, 300
FARTHEST_SHARE = 0.01


def grid(rows: Rows, name: str) -> list[float]:
    """Round, evenly spaced doses over the range of nearly all the rows, and any that many rows share."""
    doses = features_of(rows, [name]).values[:, 0]
    shared = heaps(doses, rows.weight)
    spread = ~np.isin(doses, shared)
    ends = quantiles(doses[spread], rows.weight[spread], (FARTHEST_SHARE, 1 - FARTHEST_SHARE))
    low, high = ends if np.ptp(ends) else (doses.min(), doses.max())
    least = (high - low) / np.clip(rows.total / ROWS_FOR_A_STEP, FEWEST_STEPS, MOST_STEPS)
    steps = np.array([1, 2, 2.5, 5, 10]) * 10 ** np.floor(np.log10(least))
    if rows.frame[name].dtype.is_integer():
        steps = np.append(steps[steps % 1 == 0], np.ceil(steps[-1]))
    step = steps[steps >= least][0]
    # The ends may stand a little beyond: 10 and 30 for prices that were drawn between them.
    points = step * np.arange(np.ceil(low / step - 0.25), np.floor(high / step + 0.25) + 1)
    return sorted({float(f"{dose:.12g}") for dose in points} | set(shared.tolist()))


def rows_near(rows: Rows, name: str, arms: Sequence[Arm]) -> dict[Arm, Mask]:
    """A row counts for the nearest of the doses, if that is near. A dose that many share stands apart."""
    doses, asked = features_of(rows, [name]).values[:, 0], np.array(arms, dtype=float)[:, 0]
    shared = heaps(doses, rows.weight)
    spread = ~np.isin(doses, shared)
    reach = NEAR * np.ptp(quantiles(doses[spread], rows.weight[spread], (0.05, 0.95)))
    distance = np.abs(doses[:, None] - asked)
    distance[(distance > 0) & (~spread[:, None] | np.isin(asked, shared))] = np.inf
    nearest = np.where(distance.min(axis=1) <= reach, distance.argmin(axis=1), -1)
    return {arm: nearest == place for place, arm in enumerate(arms)}


class NearDoses:
    """What `Adjustment` gives for levels: the prediction at a dose, corrected by the residuals near it.

    Each residual is taken at the row's own dose, so only the model's error is smoothed, not the response.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        covariates, [name] = sample.plan.covariates, sample.plan.estimand.treatments
        self.sample, self.received = sample, rows_near(sample.rows, name, arms)
        labels = {arm: sample.label(arm) for arm in arms}
        self.assigned = sample.propensities(sample.linked, {labels[arm]: self.received[arm] for arm in arms})
        self.propensity = {arm: self.assigned.propensity[label] for arm, label in labels.items()}
        self.divisor = {arm: self.assigned.divisor[label] for arm, label in labels.items()}
        model = sample.fit_outcome(sample.features(covariates, [name]))
        self._predicted = {
            arm: model.held_out(arm=sample.codes(arm)) for arm in tracked(arms, "Predicting outcomes")
        }
        self._residual = sample.residuals(model)
        self.warnings = model_bias(sample, covariates, self.assigned.residuals(), self._residual)
        self.method = [
            f"Doubly robust: an outcome model at each value of {name}, corrected by the propensity-weighted "
            "residuals of the rows nearest to it.",
            *sample.method,
            *sample.linking,
            *self.assigned.notes,
        ]

    def scores(self, arm: Arm) -> Floats:
        weight = self.received[arm] / self.divisor[arm]
        return Corrected(self._predicted[arm], [(self._residual, weight)]).scores
