"""The answer to `Effect`."""

from collections.abc import Sequence

from askcause.answers.base import EstimateAnswer
from askcause.answers.sensitivity import Sensitivity
from askcause.infer.sensitivity import estimate_sensitivity
from askcause.render.effect import EffectView


class EffectAnswer(EstimateAnswer):
    _view_class = EffectView

    def sensitivity(self, against: str | Sequence[str] | None = None) -> Sensitivity:
        """How strong a hidden confounder would have to be to erase the effect.

        Args:
            against: The columns of the adjustment set to compare it with; by default the strongest few.
                Each costs one refit of the models.
        """
        return Sensitivity(estimate_sensitivity(self._result, against), self._inputs)
