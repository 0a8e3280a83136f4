"""The front door, by a cross-fitted one-step estimator."""

from collections.abc import Sequence

import numpy as np

from askcause.core.errors import InputError
from askcause.core.values import Arm
from askcause.core.words import listed, rounded
from askcause.infer.contrast import is_continuous, treatment_values
from askcause.infer.corrected import Corrected
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate
from askcause.infer.mediators.crossing import Crossing, Exposed, Exposure, exposed_to
from askcause.infer.sample import Sample
from askcause.infer.technique import Technique
from askcause.infer.thin import thin_arms
from askcause.infer.weighted import quantiles

MOST_LEVELS = 30
BANDS = 8


class FrontDoor(Technique):
    """Each row keeps its own treatment, which stands in for the hidden cause, and takes the arm's mediators.

    The mean of that prediction is corrected twice: by the residuals of the average over the mediators, in the
    arm's rows, and by the outcome's residuals, in all rows, weighted to have the arm's mediators.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        exposed, near = exposed_to(sample, arms)
        self.natural = Exposure(sample, _natural_arms(sample))
        self.asked = Exposure(sample, exposed) if near else self.natural
        self.crossing = crossing = Crossing(sample, list(self.natural.received))
        labels = self.natural.labels
        propensities = [self.natural.before.propensity[labels[own]] for own in labels]
        self.nested_residual = np.average(
            list(crossing.nested_residual.values()), axis=0, weights=propensities
        )
        self.corrected = {arm: self._corrected(arm) for arm in arms}
        self.method += [
            f"One-step front door: a model of the outcome, averaged over {listed(sample.plan.mediators)} by "
            "a second model, and corrected by the weighted residuals of both.",
            *near,
            *[f"The average over each row's own treatment uses {len(labels)} bands of it."] * bool(near),
            *sample.method,
            *self.asked.notes,
            *self.natural.notes,
        ]
        self.warnings += self.asked.before.lacking(self.asked.labels[arm] for arm in arms)
        self.warnings += self.natural.model_bias(crossing.residual)
        for arm in arms:
            others = (own for own in labels if own != arm)
            # One warning for an arm is enough, and the search stops at it.
            self.warnings += next(
                filter(None, (self.natural.lacking(own, exposed[arm]) for own in others)), []
            )

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        self.warnings += thin_arms(self.sample, group, {arm: self.asked.received[arm] for arm in arms})
        return [self.corrected[arm].mean(group) for arm in arms]

    def _corrected(self, arm: Arm) -> Corrected:
        crossing, natural, density = self.crossing, self.natural, self.asked.density(arm)
        predicted, weight = crossing.own.copy(), np.zeros(len(density))
        for own, rows in natural.received.items():
            predicted += rows * (crossing.crossed(own, arm) - crossing.predicted[own])
            if own == arm and self.asked is natural:
                weight += rows
            else:
                weight += natural.reweighted(own, density) * natural.before.propensity[natural.labels[own]]
        return Corrected(
            predicted, [(self.nested_residual, self.asked.weights(arm)), (crossing.residual, weight)]
        )


def _natural_arms(sample: Sample) -> dict[Arm, Exposed]:
    """Every value that the treatment takes; for a continuous one, bands of equal weight, each at its mean."""
    rows, [name] = sample.rows, sample.plan.estimand.treatments
    if not is_continuous(rows, [name]):
        values = treatment_values(rows, [name])[name]
        if len(values) > MOST_LEVELS:
            raise InputError(
                f"The front door needs three models for each value of {name}. It has {len(values):,}, and "
                f"the limit is {MOST_LEVELS}. Merge rare values."
            )
        return exposed_to(sample, [(value,) for value in values])[0]
    doses = rows.columns[name].encode(rows.frame[name])
    cuts = quantiles(doses, rows.weight, [step / BANDS for step in range(1, BANDS)])
    # A dose that many rows share, and so is cut at twice, is a band of its own.
    band = 2 * np.searchsorted(cuts, doses) + np.isin(doses, cuts[1:][np.diff(cuts) == 0])
    bands: dict[Arm, Exposed] = {}
    for place, inside in enumerate((band == number for number in np.unique(band)), 1):
        label = f"{name} in band {place} ({rounded(doses[inside].min())} to {rounded(doses[inside].max())})"
        bands[(float(np.average(doses[inside], weights=rows.weight[inside])),)] = Exposed(label, inside)
    return bands
