"""For whom a treatment works, and the policy that follows."""

import math
import warnings
from collections.abc import Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.data import Table, open_table
from askcause.data.cluster import on_cluster
from askcause.infer.uplift.learners import ESTIMATORS
from askcause.infer.uplift.model import Scorer
from askcause.questions.base import Kind
from askcause.questions.uplift.estimation import estimate_uplift
from askcause.questions.uplift.policy import Stakes
from askcause.questions.uplift.question import PolicySummary, Uplift, UpliftResult
from askcause.questions.uplift.view import UpliftView, policy_section
from askcause.report.answer import PlannedAnswer, refuse_reading
from askcause.report.text import section_text

__all__ = ["KIND", "Policy", "Uplift", "UpliftAnswer", "checked_stakes", "stakes_of"]


class UpliftAnswer(PlannedAnswer):
    _result: UpliftResult
    _view_class = UpliftView

    def predict(
        self,
        data: Any = None,
        *,
        types: Mapping[str, str] | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> Floats:
        """The uplift of each row, in order.

        Args:
            data: Anything that `Study` takes, with the context's columns; by default the study's own rows.
            types: As for `Study`, where a column's dates or decimal marks are ambiguous.
            sheet: The worksheet of an xlsx file.
            encoding: That of a text file; by default it is detected.
        """
        uplift, unseen = self._scored(self._open(data, types=types, sheet=sheet, encoding=encoding))
        for notice in unseen:
            warnings.warn(notice.message, stacklevel=2)
        return uplift

    def policy(self, cost: float, value: float = 1) -> "Policy":
        """Treat the rows where `value` times the uplift is above `cost`.

        Args:
            cost: Of treating one row.
            value: Of one more unit of the outcome, or of one more event; negative for an outcome to avoid.
        """
        return Policy(self, checked_stakes(cost, value))

    def _open(self, data: Any, **reading: Any) -> Table:
        if data is not None:
            names = [column.name for column in self._scorer.columns]
            return open_table(data, names, **reading)
        if self._table is None:
            raise InputError(
                "A stored answer holds none of the study's rows. Pass the rows to score as data."
            )
        refuse_reading(reading)
        return self._table

    def _scored(self, table: Table) -> tuple[Floats, list[Notice]]:
        scorer = self._scorer

        def score() -> tuple[Floats, list[Notice]]:
            if not scorer.columns:
                return np.zeros(table.original().height), []
            return scorer.score(table.read(scorer.columns))

        return on_cluster(score) if table.in_dask else score()

    @property
    def _scorer(self) -> Scorer:
        scorer = self._result.fitted
        if scorer is None:
            raise InputError(
                "This answer was made with a custom learner, whose models are never stored, so it cannot "
                "score rows. Ask again without learner and save that answer, or predict before saving."
            )
        return scorer


class Policy:
    """Whom to treat, at one cost and value. Print it for the rules and the gains.

    Attributes:
        share: The share of the study's rows that it treats.
        rules: A few conditions in words. Treating the rows that meet any of them comes close to `treat`.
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


def stakes_of(answer: UpliftAnswer) -> Stakes | None:
    """The cost and value of the policy that an answer shows, if it shows one."""
    policy = answer._result.policy
    return Stakes(policy["cost"], policy["value"]) if policy else None


def checked_stakes(cost: float, value: float) -> Stakes:
    for name, given in (("cost", cost), ("value", value)):
        if not isinstance(given, Real) or not math.isfinite(given) or abs(given) > 1e100:
            raise InputError(f"{name} must be a finite number, not {given!r}.")
    if not value:
        raise InputError(
            "With value=0 the outcome is worth nothing, so there is nothing to decide. Give what one more "
            "unit of it is worth: a negative number for an outcome to avoid."
        )
    return Stakes(float(cost), float(value))


KIND = Kind(
    Uplift, {UpliftResult: UpliftAnswer}, estimate_uplift, estimators=tuple(ESTIMATORS), scores_rows=True
)
