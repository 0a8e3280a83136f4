"""How small or large an effect can be, where hidden causes leave it without an estimate."""

import polars as pl

from askcause.core.errors import InputError
from askcause.questions.base import Kind
from askcause.questions.bounds.estimation import estimate_bounds
from askcause.questions.bounds.exact import exact_bounds
from askcause.questions.bounds.question import Bounds, BoundsResult
from askcause.questions.bounds.view import BoundsView
from askcause.report.answer import EstimateAnswer

__all__ = ["KIND", "Bounds", "BoundsAnswer"]


class BoundsAnswer(EstimateAnswer):
    """Its table has a row for each level, with `bound_low` and `bound_high`."""

    _result: BoundsResult
    _view_class = BoundsView

    @property
    def bounds(self) -> tuple[float, float]:
        """The least and greatest average effect that the table allows. `interval` adds sampling error."""
        row = self._only_row("pair of bounds")
        return row["bound_low"], row["bound_high"]

    @property
    def estimate(self) -> float:
        """The effect, where the graph identifies it."""
        if not self._result.identified:
            raise InputError(
                "The graph does not identify this effect, so it has no estimate. Read answer.bounds."
            )
        return super().estimate

    @property
    def sharp(self) -> bool:
        """Whether it is known that no narrower bounds follow from the graph. They are valid either way."""
        return self._result.sharp

    @property
    def steps(self) -> pl.DataFrame:
        """For each `row` of the table, the bounds as more is `given`.

        In turn: the outcome's `limits`, the `table`, the `instruments` and the `assumption`. An identified
        effect has the one step `graph`.
        """
        numbers = dict.fromkeys(("bound_low", "bound_high", "conf_low", "conf_high"), pl.Float64)
        return pl.DataFrame(self._result.steps, {"row": pl.Int64, "given": pl.String, **numbers})


KIND = Kind(Bounds, {BoundsResult: BoundsAnswer}, estimate_bounds, exact_bounds)
