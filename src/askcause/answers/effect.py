"""The answer to `Effect`."""

from askcause.answers.base import EstimateAnswer
from askcause.answers.sensitivity import Sensitivity
from askcause.render.effect import EffectView


class EffectAnswer(EstimateAnswer):
    view = EffectView

    def sensitivity(self) -> Sensitivity:
        """How strong a hidden confounder would have to be to erase the effect."""
        return Sensitivity(self._result)
