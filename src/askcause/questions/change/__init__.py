"""`Change`: why the outcome's mean differs between two periods or groups."""

import polars as pl

from askcause.questions.base import Kind
from askcause.questions.change.estimation import estimate_change
from askcause.questions.change.exact import exact_change
from askcause.questions.change.question import Change, ChangeResult
from askcause.questions.change.view import ChangeView
from askcause.report.answer import Answer

__all__ = ["KIND", "Change", "ChangeAnswer"]


class ChangeAnswer(Answer):
    """Its `table` has a row for each mechanism, causes first and the outcome's own last."""

    _view_class = ChangeView
    _result: ChangeResult

    @property
    def estimate(self) -> float:
        """The mean at `level` less the mean at `baseline`. The table's shares add up to it."""
        return float(self._result.total("change")["estimate"])

    @property
    def interval(self) -> tuple[float, float] | tuple[None, None]:
        """That of `estimate`. The bounds are None under the warning `no_interval`."""
        row = self._result.total("change")
        return row["conf_low"], row["conf_high"]

    @property
    def totals(self) -> pl.DataFrame:
        """A row with an interval for each `term`.

        They are the means at `baseline` and at `level`, their `change`, and the `mix`: the sum of all
        shares but the outcome's own.
        """
        return self._result.totals.clone()

    @property
    def moves(self) -> pl.DataFrame:
        """How each cause moved. Within a `row` of the table, those that bear most on the outcome come first.

        `measure` is `share` (of the rows in which `variable` is `value`), `mean`, `spread` (the standard
        deviation) or `date` (the mean, in days since 1970). It is `before` at the baseline and `after` at
        the level, and would be `alone` had no mechanism changed but the variable's own.
        """
        return self._result.moves.clone()


KIND = Kind(Change, {ChangeResult: ChangeAnswer}, estimate_change, exact_change, takes_adjust=False)
