"""What a treatment does to an outcome, and how strong a hidden confounder would have to be to erase that."""

from collections.abc import Sequence
from typing import Any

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
    """A row for each level and group, with the mean outcome under each: `mean_level` and `mean_baseline`."""

    _result: EffectResult
    _view_class = EffectView

    @property
    def first_stage(self) -> pl.DataFrame:
        """Where instruments give one slope, a row for each `group`; otherwise none.

        | Column | Is |
        |---|---|
        | `slope`, `std_error` | The effect of one unit of the treatment, by two-stage least squares |
        | `f_statistic` | The first stage's F, robust to unequal variances and clusters. Under 16.4 is weak |
        | `agreement_p` | With several instruments, the p-value that one slope fits them all |
        | `confidence_set` | The pieces of the slope's Anderson-Rubin set, each a pair; null is no end |
        """
        numbers = dict.fromkeys(("slope", "std_error", "f_statistic", "agreement_p"), pl.Float64)
        schema: dict[str, Any] = {
            "group": pl.String,
            **numbers,
            "confidence_set": pl.List(pl.List(pl.Float64)),
        }
        return pl.DataFrame(self._result.first_stages, schema)

    @property
    def curves(self) -> pl.DataFrame | None:
        """For a `TimeTo`, the risk by each `time` under each `level`, with a pointwise interval; else None.

        `at_risk` counts the level's rows that were still followed.
        """
        return None if self._result.curves is None else self._result.curves.clone()

    def sensitivity(self, against: str | Sequence[str] | None = None) -> "Sensitivity":
        """How strong a hidden confounder would have to be to erase the effect.

        It needs a discrete treatment, the adjustment route and the study's rows, which a loaded answer or one
        from a Dask cluster lacks. It refuses `among="overlap"`, whose population a hidden confounder would
        change, and `estimator="pdp"` unless its models are cell means.

        Args:
            against: The columns of the adjustment set to compare it with, but none of `by` or `where`. Each
                costs one refit of the models, and `[]` skips them. By default the four strongest and, since
                columns that resemble each other each look weak, all the adjusted columns together.
        """
        return Sensitivity(estimate_sensitivity(self._result, against), self._inputs)


class Sensitivity(EstimateAnswer):
    """An effect whose table has three more columns, which are blank in a row with no interval.

    | Column | Is |
    |---|---|
    | `robustness_value` | The share, in treatment and outcome alike, at which bias can erase the estimate |
    | `robustness_of_interval` | The share at which the interval can reach no effect; 0 if it does already |
    | `bias_scale` | The root of the residuals' mean square times the weights' mean square |

    The plot's axes are the two shares. Grey contours give the estimate after the most bias, the red line is
    where it is erased, and the dashed line where its interval reaches 0. The first six rows get a panel each.
    """

    _result: SensitivityResult
    _view_class = SensitivityView

    @property
    def robustness_value(self) -> float:
        """The share of what is unexplained, in treatment and outcome alike, that could erase the estimate."""
        return float(self._only_row("robustness value")["robustness_value"])

    @property
    def benchmarks(self) -> pl.DataFrame:
        """For each `row` of the table, what a hidden confounder as strong as an observed one could do.

        A blank `confounder` stands for all of them together. `outcome_share` and `treatment_share` are what
        it added to the models, relative to the smaller of the two variances and at most 99%. They are noisy
        in small groups. `most_bias` is that in the difference, and the interval allows for it.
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
