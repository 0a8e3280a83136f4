"""Natural direct and indirect effects, multiply robust (Tchetgen Tchetgen and Shpitser, 2012)."""

from collections.abc import Sequence

from askcause.core.values import Arm
from askcause.core.words import listed
from askcause.infer.corrected import Corrected
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate
from askcause.infer.mediators.crossing import Crossing, Exposure, exposed_to
from askcause.infer.sample import Sample
from askcause.infer.technique import Technique
from askcause.infer.thin import thin_arms


class NaturalEffects(Technique):
    """Mean outcomes under one arm with the mediators as under another, or under the same.

    Each stays right if any two of three parts are: the outcome's model, the mediators' (the average over
    them, and the propensities given them), and the propensities given the covariates.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        self.exposed, near = exposed_to(sample, arms)
        self.exposure, self.crossing = Exposure(sample, self.exposed), Crossing(sample, arms)
        self.method += [
            f"Multiply robust: a model of the outcome, averaged over {listed(sample.plan.mediators)} by a "
            "second model, and corrected by the weighted residuals of both.",
            *near,
            *sample.method,
            *self.exposure.notes,
        ]
        self.warnings += self.exposure.before.lacking() + self.exposure.model_bias(self.crossing.residual)

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate]:
        self.warnings += thin_arms(self.sample, group, {arm: self.exposure.received[arm] for arm in arms})
        return [self.crossed(arm, arm).mean(group) for arm in arms]

    def crossed(self, arm: Arm, mediators_as: Arm) -> Corrected:
        exposure, crossing = self.exposure, self.crossing
        weight = shifted = exposure.weights(mediators_as)
        if arm != mediators_as:
            shifted = exposure.reweighted(arm, exposure.density(mediators_as))
            self.warnings += exposure.lacking(arm, self.exposed[mediators_as])
        corrections = [(crossing.nested_residual[arm], weight), (crossing.residual, shifted)]
        return Corrected(crossing.crossed(arm, mediators_as), corrections)
