"""Adjustment for a continuous treatment: a doubly robust dose-response curve."""

from collections.abc import Sequence

import numpy as np

from askcause.errors import InputError
from askcause.estimate.curve import Curve
from askcause.estimate.groups import Group, quantiles
from askcause.estimate.intervals import Estimate, mean
from askcause.estimate.reach import Reach
from askcause.estimate.sample import Sample
from askcause.estimate.technique import Technique
from askcause.kinds import Floats
from askcause.learn import Features
from askcause.learn.basis import choose_terms, design
from askcause.notices import Notice
from askcause.progress import tracked
from askcause.questions.values import Arm
from askcause.words import listed, rounded, shown

SKETCH_ROWS, SKETCH_DOSES = 100, 60
FARTHEST_SHARE = 0.001
MOST_LEVELLED, ROWS_FOR_EACH_LEVELLED = 60, 25
BIASED_PDP = Notice(
    "no_interval",
    "A partial dependence keeps its model's bias, so no honest interval can be given. "
    'The default, estimator="auto", corrects the bias and has one.',
)


class DoseResponse(Technique):
    """Kennedy's pseudo-outcome, the partial dependence plus the residual, smoothed along the dose by `Curve`.

    The outcome model supplies how rows differ from each other. The shape of the curve comes from the smoother
    alone, whose noise the interval can count.

    Attributes:
        predicted: The held-out mean outcome of each row under each arm.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        [name] = sample.plan.question.treatments
        if self.among != "all":
            raise InputError(
                f'among="{self.among}" needs a treatment with a few levels, and {name} has many values. '
                "Leave among out, or narrow the question with where."
            )
        self.features = sample.features(sample.plan.covariates, [name])
        self.doses = self.features.values[:, 0]
        self.outcome_model = sample.fitter.fit(self.features, sample.outcome)
        self.predicted = {
            arm: self._held_out(sample.codes(arm)[0]) for arm in tracked(arms, "Predicting outcomes")
        }
        self.reach = Reach(sample, self.doses)
        self.warnings += self.reach.warnings(arms)
        self.corrected = sample.settings.estimator != "pdp"
        self._curves: dict[Group, Curve] = {}
        if self.corrected:
            self._prepare()
        else:
            self.method.append("The partial dependence of a model of the treatment and the adjustment set.")
            self.warnings.append(BIASED_PDP)
        self.method.append(str(sample.fitter))

    def means(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        estimates = []
        for arm in arms:
            predicted = self.predicted[arm][group.members]
            if self.corrected and self.reach.covers(group, arm):
                estimates.append(
                    self._curve(group).at(self.sample.codes(arm)[0], predicted - self.sketched[arm])
                )
            else:
                estimates.append(mean(predicted, group.rows).without_interval())
        return estimates

    def _held_out(self, dose: float) -> Floats:
        return self.outcome_model.held_out(self.features.set_to([dose]))

    def _prepare(self) -> None:
        sample, weight = self.sample, self.sample.rows.weight
        shares = np.linspace(FARTHEST_SHARE, 1 - FARTHEST_SHARE, SKETCH_DOSES).tolist()
        grid = quantiles(self.doses, weight, shares)
        # Quantiles alone are too far apart in a tail.
        grid = np.unique([*grid, *np.linspace(grid[0], grid[-1], SKETCH_DOSES)])
        sketch = self._sketch(np.array([*grid, *(sample.codes(arm)[0] for arm in self.arms)]))
        self.sketched = dict(zip(self.arms, sketch[len(grid) :], strict=True))
        # The outcome model carries the few farthest rows to the edge, so that they cannot lever the curve.
        self.inner = np.clip(self.doses, grid[0], grid[-1])
        self.target = self.outcome_model.residuals() + np.interp(self.inner, grid, sketch[: len(grid)])
        usual = self._held_out(float(quantiles(self.doses, weight, [0.5])[0]))
        self.guide = np.where(self.inner == self.doses, sample.outcome - usual, self.target - sketch.mean())
        self.covariates = self._levelled()

    def _sketch(self, doses: Floats) -> Floats:
        """The partial dependence over a few rows. It is added to the residuals and taken from the predictions."""
        weight = self.sample.rows.weight
        rng = np.random.default_rng(self.sample.settings.seed)
        chosen, times = np.unique(
            rng.choice(len(weight), SKETCH_ROWS, p=weight / weight.sum()), return_counts=True
        )
        values = np.tile(self.features.values[chosen], (len(doses), 1))
        values[:, 0] = np.repeat(doses, len(chosen))
        return np.asarray(self.outcome_model.predict(values).reshape(len(doses), -1) @ times / SKETCH_ROWS)

    def _levelled(self) -> Floats:
        """The covariates as a linear model reads them, if they are few enough to be balanced one by one."""
        rows = self.sample.rows
        features: Features = self.sample.features(self.sample.plan.covariates)
        room = min(MOST_LEVELLED, rows.total // ROWS_FOR_EACH_LEVELLED)
        terms = choose_terms(features, rows.weight, room)[1:]
        return design(terms if sum(term.width for term in terms) <= room else (), features.values)

    def _curve(self, group: Group) -> Curve:
        if group not in self._curves:
            members = group.members
            roomy = len(self.covariates) * ROWS_FOR_EACH_LEVELLED <= group.rows.total
            curve = Curve(
                group.rows,
                self.inner[members],
                [index[members] for index in self.reach.indices],
                self.covariates[: None if roomy else 0, members],
                self.target[members],
                self.guide[members],
            )
            self._curves[group] = curve
            self._describe()
        return self._curves[group]

    def _describe(self) -> None:
        [name] = self.sample.plan.question.treatments
        freedom = sorted(curve.freedom for curve in self._curves.values())
        span = " to ".join(dict.fromkeys(rounded(one, 2) for one in (freedom[0], freedom[-1])))
        heaps = sorted({heap for curve in self._curves.values() for heap in curve.heaps.tolist()})
        step = f" and a step at {listed(map(shown, heaps))}, which many rows share" if heaps else ""
        self.method = [
            "Doubly robust: an outcome model, corrected by its residuals near each value, weighted to balance the "
            "adjustment set.",
            f"The response to {name} is smoothed by a cubic spline with {span} degrees of freedom{step}. "
            "Intervals assume that it has no sharper turns than that can follow.",
            str(self.sample.fitter),
        ]
