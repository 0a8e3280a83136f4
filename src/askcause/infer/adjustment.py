"""Adjustment for a discrete treatment: the partial dependence of the tailored model, made doubly robust."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.progress import tracked
from askcause.core.values import Arm
from askcause.fit import Features, Fit
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, mean
from askcause.infer.overlap import floored, overlap_warnings
from askcause.infer.sample import Sample
from askcause.infer.technique import BIASED_PDP, Technique
from askcause.infer.thin import thin_arms

SMALL_TABLE = 50_000
FEWEST_FOR_OWN_MODEL = 50


class Adjustment(Technique):
    """The mean prediction under an arm, plus the mean residual of that arm's rows, weighted to stand for all.

    The first part is the partial dependence. The second removes its bias if either the outcome model or the
    propensities are right, and to first order if both are nearly so.

    Attributes:
        predicted: The held-out mean outcome of each row under each arm.
        chance: The held-out probability that each row gets each arm.
        divisor: The same, kept away from 0.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        covariates, fitter = sample.plan.covariates, sample.fitter
        features = sample.features(covariates, sample.plan.estimand.treatments)
        self.received = {arm: sample.received(arm) for arm in arms}
        chances, exact = fitter.chances(features.without_treatments(), list(self.received.values()))
        self.chance = dict(zip(arms, chances, strict=True))
        self.divisor = dict(self.chance)
        self._model_outcome(features)
        del features  # as large as the table
        self._describe()
        if self.corrected and not exact and self.among != "overlap":
            self._floor_divisors()
        self.warnings += overlap_warnings(sample, self.received, self.chance, self.among)

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        self.warnings += thin_arms(self.sample, group, {arm: self.received[arm] for arm in arms})
        population, weights = self.weights(group.members, arms)
        if not population.any():
            return None
        estimates = []
        for arm, weight in zip(arms, weights, strict=True):
            predicted = mean(self.predicted[arm][group.members], group.rows, population)
            if self.corrected and group.rows.units(weight > 0) > 1:
                estimates.append(predicted + mean(self.residual[group.members], group.rows, weight))
            else:
                estimates.append(predicted.without_interval())
        return estimates

    def scores(self, arm: Arm) -> Floats:
        """For each row, a number whose mean given the covariates is the mean outcome under `arm`."""
        _, [weight] = self.weights(np.arange(len(self.residual)), [arm])
        return self.predicted[arm] + weight * self.residual

    def weights(self, members: Ints, arms: Sequence[Arm]) -> tuple[Floats, list[Floats]]:
        """Each row's weight in the population asked about, and the weights that make each arm resemble it."""
        received = [self.received[arm][members].astype(float) for arm in arms]
        divisors = [np.maximum(self.divisor[arm][members], 1e-12) for arm in arms]
        if self.among == "all":
            return np.ones(len(members)), [
                got / divisor for got, divisor in zip(received, divisors, strict=True)
            ]
        level, baseline = (self.chance[arm][members] for arm in arms)
        if self.among == "treated":
            return received[0], [received[0], received[1] * level / divisors[1]]
        either = np.maximum(level + baseline, 1e-12)
        weights = [received[0] * baseline / either, received[1] * level / either]
        # The squares have mean e(1 - e), and carry the doubt about e into the interval.
        return weights[0] ** 2 + weights[1] ** 2, weights

    def _model_outcome(self, features: Features) -> None:
        sample, robust = self.sample, self.sample.settings.estimator != "pdp"
        model = sample.fitter.fit(features, sample.outcome, averaged=robust)
        # With cell means the residuals cancel within each cell, so the partial dependence is doubly robust.
        self.corrected = robust or model.cell_means
        self.predicted: dict[Arm, Floats] = {
            arm: model.held_out(arm=sample.codes(arm)) for arm in tracked(self.arms, "Predicting outcomes")
        }
        self.residual: Floats = self._residuals(model)
        if robust and not model.cell_means and self._arms_differ():
            self.predicted = {arm: self._blended(arm, features.without_treatments()) for arm in self.arms}
            self.residual = self._residuals(model)
            self.method.append("The arms differ so much that each also got an outcome model of its own.")

    def _residuals(self, model: Fit) -> Floats:
        own = np.select(list(self.received.values()), list(self.predicted.values()), self.sample.outcome)
        return model.residuals(own)

    def _arms_differ(self) -> bool:
        """Whether the effect varies more than the noise, in a table too small for one model to learn that."""
        rows = self.sample.rows
        smallest_arm = min(rows.count[got].sum() for got in self.received.values())
        if self.sample.settings.learner or rows.total > SMALL_TABLE or smallest_arm < FEWEST_FOR_OWN_MODEL:
            return False
        baseline, *levels = self.predicted.values()
        asked = rows.weight * np.any(list(self.received.values()), axis=0)
        noise = np.average(self.residual**2, weights=asked)
        return any(np.cov(level - baseline, aweights=rows.weight, ddof=0) > noise for level in levels)

    def _blended(self, arm: Arm, covariates: Features) -> Floats:
        """The mix of the shared model and one of this arm alone that has the least held-out error."""
        shared, got = self.predicted[arm], self.received[arm]
        step = self.sample.fitter.fit(covariates, self.sample.outcome, got).held_out() - shared
        weighted = self.sample.rows.weight * got * step
        share = (weighted * self.residual).sum() / ((weighted * step).sum() or 1)
        return shared + float(np.clip(share, 0, 1)) * step

    def _floor_divisors(self) -> None:
        rows, reweighted = self.sample.rows, self.arms
        asked = rows.count.sum()
        if self.among == "treated":  # only the baseline's rows are reweighted
            reweighted = self.arms[:1]
            asked = max(rows.count[self.received[level]].sum() for level in self.arms[1:])
        for arm in reweighted:
            label = self.sample.label(arm)
            self.divisor[arm], note = floored(self.chance[arm], self.received[arm], rows, label, asked)
            self.method += note

    def _describe(self) -> None:
        if self.sample.settings.estimator == "pdp":
            self.method.append("The partial dependence of a model of the treatment and the adjustment set.")
        else:
            self.method.append(
                "Doubly robust: an outcome model, corrected by its propensity-weighted residuals."
            )
        self.method.append(str(self.sample.fitter))
        if self.among == "overlap":
            self.method.append(
                "Rows are weighted by e(1 - e), where e is the chance of treatment. "
                "That population depends on the adjustment set."
            )
        if not self.corrected:
            self.warnings.append(BIASED_PDP)
