"""What an outcome would be at each value of a treatment."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from askcause.core.errors import InputError
from askcause.data import Table
from askcause.questions.base import Kind
from askcause.questions.response.best import SIGNS, Goal
from askcause.questions.response.curves import Curves
from askcause.questions.response.estimation import estimate_response, exact_response
from askcause.questions.response.question import Response, ResponseResult
from askcause.questions.response.view import ResponseView
from askcause.questions.scoring import Scores, ScoringAnswer
from askcause.report.answer import EstimateAnswer

__all__ = ["KIND", "Response", "ResponseAnswer"]


class ResponseAnswer(EstimateAnswer, ScoringAnswer):
    """A row for each value (`level`) and group.

    `conf_low` and `conf_high` hold the truth at one value. For a continuous treatment, `band_low` and
    `band_high` hold it at all the values of a group's curve at once.

    The plot shows the first six groups. On the adjustment route its thin lines are the outcome model's
    predictions for up to 40 rows (ICE curves): they hint at how rows differ, and carry no interval.
    """

    _result: ResponseResult
    _view_class = ResponseView

    def best(self, goal: Goal = "highest") -> pl.DataFrame:
        """For each group, the value at which the outcome is highest, or with `"lowest"`, lowest.

        | Column | Is |
        |---|---|
        | `level` | The best of the values asked about |
        | `rivals` | The other values that the table cannot tell from it. The truly best is it or one of them, with the study's confidence |
        | `level_low`, `level_high` | For a continuous treatment, an interval for the best value. A null end is open: the best may lie beyond the values asked about |
        | `estimate` | The mean outcome at `level`. Having been picked as the best, it tends to flatter |
        | `conf_low`, `conf_high` | An interval for the best mean among those values, which allows for that |
        """  # noqa: E501
        if goal not in SIGNS:
            raise InputError(f"goal must be 'highest' or 'lowest', not {goal!r}.")
        if not (rows := self._result.best(goal)):
            raise InputError(
                "This answer names no best value. That takes two values or more of a treatment with an "
                "effect, and an answer made since release 1.0.0."
            )
        level = self._result.table["level"].dtype
        types = dict.fromkeys(("level", "level_low", "level_high"), level) | {"rivals": pl.List(level)}
        types |= dict.fromkeys(("conf_low", "conf_high"), pl.Float64())
        return pl.DataFrame(rows, schema_overrides=types, infer_schema_length=None)

    def predict(
        self,
        data: Any = None,
        *,
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Each row's own curve, in order: a column for each value, with the mean outcome of rows like it.

        These are the outcome model's predictions (ICE curves). They are not corrected as the table is, and
        carry no interval. A row outside `where` gets nulls. The arguments are as for `WhatIfAnswer.predict`.
        """
        return self._applied(self._scores, data, types=types, sheet=sheet, encoding=encoding)

    @property
    def _reads(self) -> Sequence[str]:
        return [column.name for column in self._models().reader.columns]

    def _scores(self, table: Table, **options: Any) -> Scores:
        return self._models().score(table)

    def _models(self) -> Curves:
        if curves := self._result.curves:
            return curves
        raise InputError(
            "This answer holds no model of each row. That takes a table and an adjustment set, and in a "
            "stored answer the default learner and a release after 1.0.0. Ask again, or read answer.table."
        )


KIND = Kind(
    Response,
    {ResponseResult: ResponseAnswer},
    estimate_response,
    exact_response,
    estimators=("auto", "pdp"),
    scores_rows=True,
)
