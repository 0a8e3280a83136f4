"""How strong a hidden confounder would have to be to erase an effect."""

import polars as pl

from askcause.answers.base import EstimateAnswer
from askcause.core.errors import InputError
from askcause.core.files import PathLike
from askcause.render.sensitivity import SensitivityView

_BENCHMARK_NUMBERS = ("outcome_share", "treatment_share", "most_bias", "conf_low", "conf_high")


class Sensitivity(EstimateAnswer):
    """An effect whose table also has `robustness_value`, `robustness_of_interval` and `bias_scale`."""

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
        return pl.DataFrame(self._result.facts["benchmarks"], schema)

    def save(self, path: PathLike) -> None:
        raise InputError(
            "A sensitivity cannot be stored for askcause.load. Keep its to_json() or to_html(), "
            "or save the effect that it came from."
        )
