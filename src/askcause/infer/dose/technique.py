"""A doubly robust dose-response curve."""

from collections.abc import Sequence

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.progress import tracked
from askcause.core.values import Arm
from askcause.core.words import listed, rounded
from askcause.fit.basis import design
from askcause.infer.dose.assignment import ROWS_FOR_EACH_BALANCED, balanced_terms
from askcause.infer.dose.curve import Curve, DoseBasis, fit_curve
from askcause.infer.dose.overlap import DoseModel
from askcause.infer.dose.scoring import DoseScoring, Smoothing
from askcause.infer.dose.splines import heaps
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, mean
from askcause.infer.model_bias import model_bias
from askcause.infer.pooling.placing import Groups
from askcause.infer.sample import Sample
from askcause.infer.technique import BIASED_PDP, Technique
from askcause.infer.weighted import drawn, quantiles

SKETCH_ROWS, SKETCH_DOSES = 60, 80
FARTHEST_SHARE = 0.001


class DoseResponse(Technique):
    """The outcome model's partial dependence plus its residual, smoothed along the dose by `fit_curve`.

    The outcome model supplies how rows differ from each other. The shape of the curve comes from the
    smoother, whose noise the interval can count.

    Attributes:
        predicted: The held-out mean outcome of each row under each arm.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        [self.name] = sample.plan.estimand.treatments
        if self.among != "all":
            raise InputError(
                f'among="{self.among}" needs a treatment with a few levels, and {self.name} has many values. '
                "Leave among out, or narrow the question with where."
            )
        self.features = sample.features(sample.plan.covariates, [self.name])
        self.doses = self.features.values[:, 0]
        self.asked = [sample.codes(arm)[0] for arm in arms]
        self.outcome_model = sample.fit_outcome(self.features)
        self.predicted = dict(
            zip(arms, map(self._held_out, tracked(self.asked, "Predicting outcomes")), strict=True)
        )
        self.dose_model = DoseModel(sample, self.doses)
        self.warnings += self.dose_model.warnings(arms)
        self.curves: dict[Group, Curve] = {}
        self._smoothing: Smoothing | None = None
        if sample.settings.estimator == "pdp":
            self.warnings.append(BIASED_PDP)
        else:
            self._fit_curves(
                [group for group in sample.groups if any(self.dose_model.covers(group, arm) for arm in arms)]
            )
        self.method += [*self._described(), *sample.method, *sample.linking]

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        return [
            self.curves[group].means[self.arms.index(arm)]
            if group in self.curves and self.dose_model.covers(group, arm)
            else mean(self.predicted[arm][group.members], group.rows).without_interval()
            for arm in arms
        ]

    def scoring(self, groups: Groups) -> DoseScoring:
        fits = [self.outcome_model, *self.dose_model.fits]
        regressions = {groups.most_of(group.rows): curve.regression for group, curve in self.curves.items()}
        return DoseScoring(self.sample, self.arms, fits, self._smoothing, regressions)

    def _held_out(self, dose: float) -> Floats:
        return self.outcome_model.held_out(arm=[dose])

    def _fit_curves(self, groups: Sequence[Group]) -> None:
        sample, grid = self.sample, self._grid()
        sketch, at_arms = np.split(self._sketch(np.array([*grid, *self.asked])), [len(grid)])
        # The outcome model carries the few farthest rows to the edge, so that they cannot lever the curve.
        inner = np.clip(self.doses, grid[0], grid[-1])
        own = self.outcome_model.held_out()
        residual = sample.residuals(self.outcome_model, own)
        self.warnings += model_bias(sample, sample.plan.covariates, self.dose_model.residuals, residual)
        target = residual + np.interp(inner, grid, sketch)
        [usual] = quantiles(self.doses, sample.rows.weight, [0.5])
        guide = np.where(
            inner == self.doses,
            own + residual - self._held_out(usual),
            target - np.interp(usual, grid, sketch),
        )
        self._smoothing = Smoothing(grid, sketch, at_arms, balanced_terms(sample, sample.plan.covariates))
        covariates = design(self._smoothing.terms, self.features.without_treatments().values)
        for group in tracked(groups, "Smoothing"):
            members = group.members
            roomy = len(covariates) * ROWS_FOR_EACH_BALANCED <= group.rows.independent.sum()
            indices = [index[members] for index in self.dose_model.indices]
            basis = DoseBasis(
                group.rows, inner[members], indices, covariates[: None if roomy else 0, members]
            )
            offsets = [
                (dose, self.predicted[arm][members] - sketched)
                for arm, dose, sketched in zip(self.arms, self.asked, at_arms, strict=True)
            ]
            self.curves[group] = fit_curve(basis, target[members], guide[members], offsets)

    def _grid(self) -> Floats:
        """Observed doses, between which the outcome model is all but straight."""
        weight, distinct = self.sample.rows.weight, np.unique(self.doses)
        dense = quantiles(self.doses, weight, np.linspace(FARTHEST_SHARE, 1 - FARTHEST_SHARE, SKETCH_DOSES))
        spread = np.searchsorted(distinct, [*dense, *np.linspace(dense[0], dense[-1], SKETCH_DOSES)])
        steps = np.searchsorted(distinct, heaps(self.doses, weight))
        return np.unique(distinct[np.clip([*spread, *(steps - 1), *(steps + 1)], 0, len(distinct) - 1)])

    def _sketch(self, doses: Floats) -> Floats:
        """The partial dependence over a few rows. It need not be exact: it is added, then taken away."""
        chosen = drawn(self.sample.rows.weight, SKETCH_ROWS, np.random.default_rng(self.sample.settings.seed))
        values = np.tile(self.features.values[chosen], (len(doses), 1))
        values[:, 0] = np.repeat(doses, SKETCH_ROWS)
        return np.asarray(self.outcome_model.predict(values).reshape(len(doses), -1).mean(axis=1))

    def _described(self) -> list[str]:
        if not self.curves:
            return ["The partial dependence of a model of the treatment and the adjustment set."]
        freedom = sorted(curve.freedom for curve in self.curves.values())
        span = " to ".join(dict.fromkeys(rounded(one, 2) for one in (freedom[0], freedom[-1])))
        steps = sorted({heap for curve in self.curves.values() for heap in curve.heaps.tolist()})
        step = f" and a step at {listed(steps)}, which many rows share" if steps else ""
        return [
            "Doubly robust: an outcome model, corrected by its residuals near each value, weighted to "
            "balance the adjustment set.",
            f"The response to {self.name} is smoothed by a cubic spline with {span} degrees of freedom"
            f"{step}. Intervals assume that it has no sharper turns than that can follow.",
        ]
