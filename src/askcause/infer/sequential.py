"""Treatments that follow each other: doubly robust sequential regression (Bang and Robins, 2005)."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats, Value
from askcause.core.progress import tracked
from askcause.core.values import Arm
from askcause.fit.crossfit import Fit
from askcause.infer.corrected import Corrected
from askcause.infer.groups import Group, matching, spelled
from askcause.infer.intervals import Estimate
from askcause.infer.model_bias import model_bias
from askcause.infer.overlap import ALL_ASKED, floored
from askcause.infer.propensities import Propensities
from askcause.infer.sample import Sample
from askcause.infer.technique import Technique
from askcause.infer.thin import thin_arms


class Sequential(Technique):
    """From the last treatment back to the first, a model of the next model's predictions under the arm.

    Each model's residuals, in the rows that have followed the arm so far, correct it. A model depends only on
    how the later treatments are set, so arms that agree on those share it.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        self.stages = sample.plan.stages
        self.order = [stage.treatment for stage in self.stages]
        places = [sample.plan.estimand.treatments.index(name) for name in self.order]
        courses = {arm: tuple(arm[place] for place in places) for arm in arms}
        self.assigned = [self._propensities(step, list(courses.values())) for step in range(len(self.stages))]
        self.fits: dict[Arm, tuple[Fit, Floats]] = {}
        self.method.append(
            "Doubly robust sequential regression: a model for each treatment in turn, from the last to the "
            "first, each corrected by its propensity-weighted residuals."
        )
        self.corrected = {}
        for arm in tracked(arms, "Setting treatments in turn"):
            codes = sample.codes(arm)
            self.corrected[arm] = self._corrected(courses[arm], [codes[place] for place in places])
        self.method[1:1] = sample.method
        if not (last := self.assigned[-1]).exact:
            self.warnings += model_bias(sample, last.names, last.residuals(), self.fits[()][1])

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate] | None:
        self.warnings += thin_arms(self.sample, group, {arm: self.sample.received(arm) for arm in arms})
        return [self.corrected[arm].mean(group) for arm in arms]

    def _propensities(self, step: int, courses: Sequence[Arm]) -> Propensities:
        name, rows = self.order[step], self.sample.rows
        values: list[Value] = sorted({course[step] for course in courses})
        received = {spelled({name: value}): matching(rows, {name: value}) for value in values}
        return self.sample.propensities([*self.order[:step], *self.stages[step].covariates], received)

    def _corrected(self, course: Arm, codes: Sequence[float]) -> Corrected:
        """`course` and its `codes` are in the order of the stages."""
        sample, target, residuals = self.sample, self.sample.outcome, []
        for step in reversed(range(len(course))):
            features = sample.features(self.stages[step].covariates, self.order[: step + 1])
            if (later := course[step + 1 :]) not in self.fits:
                fit = sample.fitter.fit(features, target)
                self.fits[later] = fit, fit.residuals()
            fit, residual = self.fits[later]
            setting = features.values[:, : step + 1].copy()
            setting[:, step] = codes[step]
            target = fit.held_out(features.set_to(setting))
            residuals.append(residual)
        return Corrected(target, list(zip(reversed(residuals), self._weights(course), strict=True)))

    def _weights(self, course: Arm) -> list[Floats]:
        """For each stage, the weights that make the rows that have kept to the course stand for all."""
        rows, weights = self.sample.rows, []
        followed, propensity, whom = np.ones(len(rows), dtype=bool), np.ones(len(rows)), ALL_ASKED
        for step, assigned in enumerate(self.assigned):
            label = spelled({self.order[step]: course[step]})
            self.warnings += assigned.lacking([label], followed, whom)
            followed, propensity = (
                followed & assigned.received[label],
                propensity * assigned.propensity[label],
            )
            so_far = spelled(dict(zip(self.order[: step + 1], course, strict=False)))
            divisor, whom = propensity, f"those with {so_far}"
            if not all(earlier.exact for earlier in self.assigned[: step + 1]):
                divisor, note = floored(propensity, followed, rows, so_far)
                self.method += note
            weights.append(followed / np.maximum(divisor, 1e-12))
        return weights
