"""What would happen if some variables were set or shifted together."""

from collections.abc import Mapping, Sequence
from typing import Any

import polars as pl

from askcause.core.errors import InputError
from askcause.core.shift import Shift
from askcause.data import Table
from askcause.questions.base import Kind
from askcause.questions.scoring import Scores, ScoringAnswer
from askcause.questions.what_if.estimation import estimate_what_if
from askcause.questions.what_if.exact import MOST_CELLS_KEPT, exact_what_if
from askcause.questions.what_if.question import WhatIf, WhatIfResult
from askcause.questions.what_if.scorer import Scorer
from askcause.questions.what_if.view import WhatIfView
from askcause.report.answer import EstimateAnswer

__all__ = ["KIND", "Shift", "WhatIf", "WhatIfAnswer"]


class WhatIfAnswer(EstimateAnswer, ScoringAnswer):
    """A row for each group. `estimate` is `mean_then`, after the changes, less `mean_now`, as it is."""

    _result: WhatIfResult
    _view_class = WhatIfView

    def predict(
        self,
        data: Any = None,
        *,
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> pl.DataFrame:
        """Each row's expected outcome `now` and `then`, and the `change`, in order.

        These are means over rows like it: with its values of the changed variables, and of what precedes the
        first that changes. They are not what this very row would have done, and they carry no interval.

        For an event or an outcome of two values, if the rows hold the outcome, `differs_low` and
        `differs_high` bound the chance that this very row would have ended the other way. They take the
        models' probabilities as right.

        A row outside `where`, or whose own value of a changed variable is unknown, gets nulls.

        Args:
            data: Anything that `Study` takes, with the plan's columns; by default the study's own rows.
            types: As for `Study`, where a column's dates or decimal marks are ambiguous.
            sheet: The worksheet of an xlsx file.
            encoding: That of a text file; by default it is detected.
        """
        return self._applied(self._scores, data, types=types, sheet=sheet, encoding=encoding)

    @property
    def _reads(self) -> Sequence[str]:
        return self._models().names

    def _scores(self, table: Table, **options: Any) -> Scores:
        return self._models().score(table)

    def _models(self) -> Scorer:
        result, plan = self._result, self._result.plan
        if result.fitted is None and result.exact:
            raise InputError(
                "To speak of one row, a network needs observed variables that close the back doors, with "
                f"at most {MOST_CELLS_KEPT:,} combinations of values. This one has none: read answer.table."
            )
        if plan and plan.has_effect and not (plan.adjusts or plan.stages):
            raise InputError(
                f"The {plan.route} route gives the mean over many rows, and no expectation for one: "
                "something hidden bears on both its own values and its outcome. Ask with by for groups."
            )
        scorer: Scorer = super()._models()
        return scorer


KIND = Kind(WhatIf, {WhatIfResult: WhatIfAnswer}, estimate_what_if, exact_what_if, scores_rows=True)
