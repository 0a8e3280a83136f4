"""Adjustment for a discrete treatment: the partial dependence of the tailored model, made doubly robust."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.notices import Notice
from askcause.core.progress import tracked
from askcause.core.tasks import both
from askcause.core.values import Arm
from askcause.fit import Features, Fit
from askcause.infer.corrected import Corrected, arm_weights
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate
from askcause.infer.model_bias import model_bias
from askcause.infer.pooling.adjusted import AdjustedScoring
from askcause.infer.pooling.placing import Groups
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
        propensity: The held-out probability that each row gets each arm.
        divisor: The same, kept away from 0.
        residual: What the outcome model leaves.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        covariates, labels = sample.plan.covariates, {arm: sample.label(arm) for arm in arms}
        self.received = {arm: sample.received(arm) for arm in arms}
        features = sample.features(covariates, sample.plan.estimand.treatments)
        _ = sample.fitter  # made now, lest two threads each make one
        self.assigned, self._model = both(
            lambda: sample.propensities(sample.linked, {labels[arm]: self.received[arm] for arm in arms}),
            lambda: sample.fit_outcome(features),
        )
        self._predict_outcome(features)
        self._describe()
        if not self.corrected or self.among == "overlap":
            self.assigned.set_floor([])
        elif self.among == "treated":  # only the baseline's rows are reweighted
            treated = max(sample.rows.independent[self.received[level]].sum() for level in arms[1:])
            self.assigned.set_floor([labels[arms[0]]], treated)
        self.propensity = {arm: self.assigned.propensity[label] for arm, label in labels.items()}
        self.divisor = {arm: self.assigned.divisor[label] for arm, label in labels.items()}
        self.method += self.assigned.notes
        self.warnings += self._lack_of_overlap()
        exact = self._model.cell_means or (self.assigned.exact and sample.linked == covariates)
        if self.corrected and not exact:
            self.warnings += model_bias(sample, covariates, self.assigned.residuals(), self.residual)

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        self.warnings += thin_arms(self.sample, group, {arm: self.received[arm] for arm in arms})
        population, weights = self.weights(group.members, arms)
        if not population.any():
            return None
        predicted, residual = (
            [self.predicted[arm][group.members] for arm in arms],
            self.residual[group.members],
        )
        return [
            Corrected(prediction, [(residual, weight * self.corrected)]).mean_over(group.rows, population)
            for prediction, weight in zip(predicted, weights, strict=True)
        ]

    def scores(self, arm: Arm) -> Floats:
        """For each row, a number whose mean given the covariates is the mean outcome under `arm`."""
        return Corrected(
            self.predicted[arm], [(self.residual, self.received[arm] / self.divisor[arm])]
        ).scores

    def weights(self, members: Ints, arms: Sequence[Arm]) -> tuple[Floats, list[Floats]]:
        """Each row's weight in the population asked about, and the weights that make each arm resemble it."""
        received = [self.received[arm][members].astype(float) for arm in arms]
        chances = ([one[arm][members] for arm in arms] for one in (self.propensity, self.divisor))
        return arm_weights(self.among, received, *chances)

    def scoring(self, groups: Groups) -> AdjustedScoring:
        return AdjustedScoring(self.sample, self.arms, self._model, self.assigned, self.corrected)

    def _predict_outcome(self, features: Features) -> None:
        sample, robust, model = self.sample, self.sample.settings.estimator != "pdp", self._model
        # With cell means the residuals cancel within each cell, so the partial dependence is doubly robust.
        self.corrected = robust or model.cell_means
        self.predicted: dict[Arm, Floats] = {
            arm: model.held_out(arm=sample.codes(arm)) for arm in tracked(self.arms, "Predicting outcomes")
        }
        self.residual: Floats = sample.residuals(model, self._own(model))
        if robust and not model.cell_means and self._arms_differ(error := model.residuals(self._own(model))):
            covariates = features.without_treatments()
            self.predicted = {arm: self._blended(arm, covariates, error) for arm in self.arms}
            self.residual = sample.residuals(model, self._own(model))
            self.method.append("The arms differ so much that each also got an outcome model of its own.")

    def _own(self, model: Fit) -> Floats:
        """The prediction at each row's own arm. An arm that was not asked about leaves no residual."""
        return np.select(list(self.received.values()), list(self.predicted.values()), model.task.target)

    def _arms_differ(self, error: Floats) -> bool:
        """Whether the effect varies more than the noise, in a table too small for one model to learn that."""
        rows, seen = self.sample.rows, self.sample.seen
        count = rows.independent * seen
        smallest_arm = min(count[got].sum() for got in self.received.values())
        small = count.sum() <= SMALL_TABLE and rows.whole is None
        if self.sample.settings.learner or not small or smallest_arm < FEWEST_FOR_OWN_MODEL:
            return False
        baseline, *levels = self.predicted.values()
        noise = np.average(
            error**2, weights=rows.weight * seen * np.any(list(self.received.values()), axis=0)
        )
        return any(np.cov(level - baseline, aweights=rows.weight, ddof=0) > noise for level in levels)

    def _blended(self, arm: Arm, covariates: Features, error: Floats) -> Floats:
        """The mix of the shared model and one of this arm alone that has the least held-out error."""
        shared, got = self.predicted[arm], self.received[arm]
        step = self.sample.fit_outcome(covariates, got).held_out() - shared
        weighted = self.sample.rows.weight * self.sample.seen * got * step
        share = (weighted * error).sum() / ((weighted * step).sum() or 1)
        return shared + float(np.clip(share, 0, 1)) * step

    def _lack_of_overlap(self) -> list[Notice]:
        """A warning for each arm that part of the population hardly ever gets."""
        advice = "Narrow the question with where."
        if self.sample.plan.estimand.offers_among:
            advice = 'Ask with among="overlap" for the effect among rows that could have gone either way.'
        if self.among == "treated":
            treated = np.any([self.received[level] for level in self.arms[1:]], axis=0)
            return self.assigned.lacking([self.sample.label(self.arms[0])], treated, advice=advice)
        return [] if self.among == "overlap" else self.assigned.lacking(advice=advice)

    def _describe(self) -> None:
        if self.sample.settings.estimator == "pdp":
            self.method.append("The partial dependence of a model of the treatment and the adjustment set.")
        else:
            self.method.append(
                "Doubly robust: an outcome model, corrected by its propensity-weighted residuals."
            )
        self.method += [*self.sample.method, *self.sample.linking]
        if self.among == "overlap":
            self.method.append(
                "Rows are weighted by e(1 - e), where e is the chance of treatment. "
                "That population depends on the adjustment set."
            )
        if not self.corrected:
            self.warnings.append(BIASED_PDP)
