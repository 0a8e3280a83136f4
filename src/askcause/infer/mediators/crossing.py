"""The outcome under one arm with the mediators as under another, for mediation and the front door.

No mediator's density is estimated, so there may be several, of any kind. Averages over them are regressions
of predictions, and ratios of their densities are, by Bayes' rule, ratios of the propensities.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.progress import tracked
from askcause.core.values import Arm
from askcause.core.words import rounded, shown
from askcause.fit.crossfit import Fit
from askcause.infer.contrast import is_continuous
from askcause.infer.model_bias import model_bias
from askcause.infer.overlap import LEAST_PROPENSITY
from askcause.infer.sample import Sample
from askcause.infer.weighted import quantiles

# In spreads, times n^(-1/4). That shrinks faster than prediction would want, so bias fades before noise does.
WINDOW = 2.5
FEWEST_IN_A_WINDOW = 30


@dataclass(frozen=True, eq=False)
class Exposed:
    """The rows that had an arm, or for a continuous treatment a dose near it."""

    label: str
    rows: Mask


class Exposure:
    """The probability of being among each arm's rows, `before` and `after` the mediators are known."""

    def __init__(self, sample: Sample, exposed: Mapping[Arm, Exposed]) -> None:
        plan, received = sample.plan, {one.label: one.rows for one in exposed.values()}
        self.sample = sample
        self.labels = {arm: one.label for arm, one in exposed.items()}
        self.received = {arm: one.rows for arm, one in exposed.items()}
        self.before = sample.propensities(plan.covariates, received)
        self.after = sample.propensities(plan.covariates + plan.mediators, received)

    @property
    def notes(self) -> list[str]:
        return self.before.notes + self.after.notes

    def model_bias(self, residual: Floats) -> list[Notice]:
        """A warning if the outcome model, which left `residual`, errs where the propensities do."""
        after = self.after
        return [] if after.exact else model_bias(self.sample, after.names, after.residuals(), residual)

    def weights(self, arm: Arm) -> Floats:
        """The weights that give the arm's rows the covariates of all rows."""
        return self.before.weights(self.labels[arm])

    def density(self, arm: Arm) -> Floats:
        """f(mediators | arm, covariates) / f(mediators | covariates)."""
        return self.after.propensity[self.labels[arm]] / self.before.divisor[self.labels[arm]]

    def reweighted(self, arm: Arm, density: Floats) -> Floats:
        """As `weights`, but they also give the mediators this `density`."""
        return self.after.weights(self.labels[arm]) * density

    def lacking(self, arm: Arm, beside: Exposed) -> list[Notice]:
        """A warning if the mediators of the rows `beside` hardly occur under an arm that those might get."""
        label = self.labels[arm]
        among = beside.rows & (self.before.propensity[label] >= LEAST_PROPENSITY)
        return self.after.lacking([label], among, f"the comparable rows with {beside.label}")


class Crossing:
    """A model of the outcome, and for each of `arms` a model of its predictions without the mediators.

    Attributes:
        own: The held-out prediction of each row's outcome, at the treatment that it had.
        predicted: The same at each arm.
        residual: What the outcome model leaves.
        nested_residual: For each arm, what the model without the mediators leaves of `predicted`.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        plan, fitter, self.sample = sample.plan, sample.fitter, sample
        full = sample.features(plan.covariates + plan.mediators, plan.estimand.treatments)
        short = sample.features(plan.covariates, plan.estimand.treatments)
        outcome = sample.fit_outcome(full)
        self.own = outcome.held_out()
        self.residual = sample.residuals(outcome, self.own)
        self.predicted = {arm: outcome.held_out(arm=sample.codes(arm)) for arm in arms}
        self.nested: dict[Arm, Fit] = {
            arm: fitter.fit(short, self.predicted[arm]) for arm in tracked(arms, "Averaging over mediators")
        }
        self.nested_residual = {arm: fit.residuals() for arm, fit in self.nested.items()}

    def crossed(self, arm: Arm, mediators_as: Arm) -> Floats:
        """Each row's mean outcome under `arm`, with the mediators drawn as under the other."""
        return self.nested[arm].held_out(arm=self.sample.codes(mediators_as))


def exposed_to(sample: Sample, arms: Sequence[Arm]) -> tuple[dict[Arm, Exposed], list[str]]:
    """The rows whose residuals correct the models at each arm, and a sentence if they are only near it."""
    treatments, rows = sample.plan.estimand.treatments, sample.rows
    if not is_continuous(rows, treatments):
        return {arm: Exposed(sample.label(arm), sample.received(arm)) for arm in arms}, []
    [name] = treatments
    doses = rows.columns[name].encode(rows.frame[name])
    spread = float(
        np.sqrt(np.average((doses - np.average(doses, weights=rows.weight)) ** 2, weights=rows.weight))
    )
    spread = min(spread, float(np.ptp(quantiles(doses, rows.weight, (0.25, 0.75)))) / 1.349 or spread)
    width, exposed = WINDOW * spread / rows.total**0.25, {}
    for arm in arms:
        [dose] = sample.codes(arm)
        if not doses.min() <= dose <= doses.max():
            raise InputError(
                f"{name} runs from {rounded(doses.min())} to {rounded(doses.max())} in these rows, so they "
                f"cannot show what happens at {shown(arm[0])}. Name a value inside that range."
            )
        distance = np.abs(doses - dose)
        [enough] = quantiles(distance, rows.count, [min(FEWEST_IN_A_WINDOW / rows.total, 0.5)])
        exposed[arm] = Exposed(f"{name} near {shown(arm[0])}", distance <= max(width, enough))
    return exposed, [
        f"The models are read at the exact values of {name}, and corrected by the residuals of the rows "
        f"within {rounded(width, 2)} of each (further, if those are fewer than {FEWEST_IN_A_WINDOW}). This "
        "assumes that their errors change smoothly over that distance."
    ]
