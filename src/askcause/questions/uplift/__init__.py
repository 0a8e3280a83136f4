"""For whom a treatment works, and the policy that follows."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.data import Table
from askcause.infer.decision.payoffs import check_number, check_value
from askcause.infer.uplift.learners import ESTIMATORS
from askcause.infer.uplift.model import Scorer
from askcause.questions.base import Kind
from askcause.questions.scoring import Scores, ScoringAnswer, typed_rows
from askcause.questions.uplift.estimation import estimate_uplift
from askcause.questions.uplift.policy import Stakes
from askcause.questions.uplift.question import PolicySummary, Uplift, UpliftResult
from askcause.questions.uplift.view import UpliftView, policy_section
from askcause.report.answer import PlannedAnswer
from askcause.report.text import section_text

__all__ = ["KIND", "Policy", "Uplift", "UpliftAnswer", "flagged_stakes"]


class UpliftAnswer(PlannedAnswer, ScoringAnswer):
    """A row for each `fifth` of predicted uplift, 1 being the highest.

    `estimate` is the effect measured on that fifth, and `predicted` what the model expected. The ranking is
    called real if the interval for the top fifth less the bottom fifth lies above 0. Only rows that the
    ranking had not seen are judged, so `n` adds up to four fifths of the table, and the table understates the
    final model, which learns from every row.

    The plot shows the fifths, the Qini curve (the gain from treating the highest uplift first) and how far
    the prediction moves when one column is shuffled. That last panel and the printed segments describe the
    model: a column that marks who responds need not be the cause of the response.
    """

    _result: UpliftResult
    _view_class = UpliftView
    _scoring_options = ("cost", "value")

    def predict(
        self,
        data: Any = None,
        *,
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> Floats:
        """The uplift of each row, in order.

        Columns are matched by name and categories by value. A category or a blank that the study never held
        is scored as the column's commonest value (a number's median), with a Python warning. Beyond the range
        that the study saw, a number's prediction stays level. An uplift on a probability is within -1 to 1.

        Args:
            data: Anything that `Study` takes, with the context's columns; by default the study's own rows.
            types: As for `Study`, where a column's dates or decimal marks are ambiguous.
            sheet: The worksheet of an xlsx file.
            encoding: That of a text file; by default it is detected.
        """
        return self._applied(self._uplift, data, types=types, sheet=sheet, encoding=encoding)

    def policy(self, cost: float, value: float = 1) -> "Policy":
        """Treat the rows where `value` times the uplift is above `cost`.

        Args:
            cost: Of treating one row.
            value: Of one more unit of the outcome, or of one more event; negative for an outcome to avoid.
        """
        return Policy(self, checked_stakes(cost, value))

    @property
    def _reads(self) -> Sequence[str]:
        return [column.name for column in self._models().reader.columns]

    def _scores(self, table: Table, **options: Any) -> Scores:
        """With a cost, or the policy that the answer shows, also whom to treat."""
        given: Mapping[str, Any] = options or self._result.policy or {}
        stakes = flagged_stakes(given.get("cost"), given.get("value"))
        uplift, unseen = self._uplift(table)
        treat = {"treat": stakes.should_treat(uplift)} if stakes else {}
        return Scores(pl.DataFrame({"uplift": uplift, **treat}), unseen)

    def _uplift(self, table: Table) -> tuple[Floats, list[Notice]]:
        scorer: Scorer = self._models()
        frame = typed_rows(table, scorer.reader.columns)
        context, unseen = scorer.reader.encoded(frame, scorer.blend.columns)
        return scorer.predict(context)[:, 0], unseen


class Policy:
    """Whom to treat, at one cost and value. Print it for the rules and the gains.

    Attributes:
        cost: Of treating one row.
        value: Of one more unit of the outcome.
        share: The share of the study's rows that it treats.
        rules: A few conditions in words. Treating the rows that meet any of them comes close to `treat`.
            They come from a tree of up to 10 leaves that mimics the model, and so, to about one percentage
            point, do `share` and `agreement`.
        agreement: The share of the study's rows on which the rules and `treat` agree.
        gains: For each row of the table, over treating none and over treating all, measured on held-out rows.
        answer: The answer, with this policy in its text, its page, its JSON and its stored file.
    """

    def __init__(self, answer: UpliftAnswer, stakes: Stakes) -> None:
        result = answer._result
        self._stakes, self.cost, self.value = stakes, stakes.cost, stakes.value
        self.rules, self.share, self.agreement = stakes.rules(result.segments, result.bins)
        self.gains: pl.DataFrame = stakes.gains(result.thresholds, self.share, result.confidence)
        summary = PolicySummary(
            cost=self.cost,
            value=self.value,
            share=self.share,
            rules=self.rules,
            agreement=self.agreement,
            gains=self.gains.to_dicts(),
        )
        self.answer = UpliftAnswer(replace(result, policy=summary), answer._inputs, answer._table)

    def treat(
        self,
        data: Any = None,
        *,
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> Mask:
        """Whether to treat each row, in order. The arguments are those of `predict`."""
        return self._stakes.should_treat(
            self.answer.predict(data, types=types, sheet=sheet, encoding=encoding)
        )

    def __repr__(self) -> str:
        result = self.answer._result
        return section_text(policy_section(result), result.confidence)


def flagged_stakes(cost: float | None, value: float | None) -> Stakes | None:
    """Those of `--cost` and `--value`."""
    if cost is None and value is not None:
        raise InputError("--value decides whom to treat only beside --cost. Give that too; it may be 0.")
    return None if cost is None else checked_stakes(cost, 1 if value is None else value)


def checked_stakes(cost: float, value: float) -> Stakes:
    check_number("cost", cost)
    check_value(value)
    return Stakes(float(cost), float(value))


KIND = Kind(
    Uplift, {UpliftResult: UpliftAnswer}, estimate_uplift, estimators=tuple(ESTIMATORS), scores_rows=True
)
