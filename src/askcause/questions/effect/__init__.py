"""What a treatment does to an outcome, and how strong a hidden confounder would have to be to erase that."""

from collections.abc import Sequence

import polars as pl

from askcause.questions.base import Kind
from askcause.questions.effect.estimation import estimate_effect
from askcause.questions.effect.exact import exact_effect
from askcause.questions.effect.question import Effect, EffectResult, SensitivityResult
from askcause.questions.effect.sensitivity import estimate_sensitivity
from askcause.questions.effect.sensitivity_view import SensitivityView
from askcause.questions.effect.view import EffectView
from askcause.report.answer import EstimateAnswer

__all__ = ["KIND", "Effect", "EffectAnswer", "Sensitivity"]


_BENCHMARK_NUMBERS = ("outcome_share", "treatment_share", "most_bias", "conf_low", "conf_high")


class EffectAnswer(EstimateAnswer):
    _result: EffectResult
    _view_class = EffectView

    def sensitivity(self, against: str | Sequence[str] | None = None) -> "Sensitivity":
        """How strong a hidden confounder would have to be to erase the effect.

        Args:
            against: The columns of the adjustment set to compare it with; by default the strongest few.
                Each costs one refit of the models.
        """
        return Sensitivity(estimate_sensitivity(self._result, against), self._inputs)


class Sensitivity(EstimateAnswer):
    """An effect whose table also has `robustness_value`, `robustness_of_interval` and `bias_scale`."""

    _result: SensitivityResult
    _view_class = SensitivityView

    @property
    def robustness_value(self) -> float:
        """The share of what is unexplained, in treatment and outcome alike, that could erase the estimate."""
        return float(self._only_row("robustness value")["robustness_value"])

    @property
    def benchmarks(self) -> pl.DataFrame:
        """For each `row` of the table, what a hidden confounder as strong as an observed one could do.

        A blank `confounder` stands for all of them together.
        """
        schema = {"row": pl.Int64, "confounder": pl.String, **dict.fromkeys(_BENCHMARK_NUMBERS, pl.Float64)}
        return pl.DataFrame(self._result.benchmarks, schema)


KIND = Kind(
    Effect,
    {EffectResult: EffectAnswer, SensitivityResult: Sensitivity},
    estimate_effect,
    exact_effect,
    estimators=("auto", "pdp"),
)
