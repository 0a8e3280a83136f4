"""What `Response` asks, and what it finds."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar

import polars as pl

from askcause.core.values import names_in
from askcause.identify.estimand import Estimand
from askcause.infer.adjustment import Adjustment
from askcause.infer.dose.technique import DoseResponse
from askcause.infer.technique import Technique
from askcause.questions.arguments import (
    AnyVariables,
    Conditions,
    Event,
    Levels,
    Outcome,
    Treatments,
)
from askcause.questions.base import TreatmentQuestion
from askcause.questions.response.curves import Curves
from askcause.report.result import Result


@dataclass(frozen=True)
class Response(TreatmentQuestion):
    """The mean outcome if every row were given each value of a treatment: the causal partial dependence.

    Args:
        treatment: The variable to set, or a list of discrete ones to set together.
        on: The outcome: a variable, or a `TimeTo`.
        at: Up to 100 values, each a tuple for several treatments. By default every value of a discrete
            treatment; of a continuous one, its 5th to 95th percentiles in steps of 5, rounded, and any value
            at which rows heap up.
        by: As for `Effect`. Each group gets its own curve.
        where: As for `Effect`.
        event: As for `Effect`.
    """

    title: ClassVar[str] = "response"
    treatment: Treatments
    on: Outcome
    _: KW_ONLY
    at: Levels | None = None
    by: AnyVariables | None = None
    where: Conditions | None = None
    event: Event | None = None

    @property
    def estimand(self) -> Estimand:
        return replace(super().estimand, groups=names_in(self.by), where=self.where or {})


@dataclass(frozen=True, eq=False, kw_only=True)
class ResponseResult(Result):
    """A row for each value of the treatment, in each group.

    Attributes:
        continuous: Whether the treatment is a dose; None for an exact answer.
        ice: The outcome model's `prediction` for a few rows: each `curve`, beside each `row` of the table.
        doses: The `share` of the rows in each bin from `low` to `high`.
        extremes: For each `goal` and group, rows of the table: the `best`, its `rivals`, and for a dose the
            nearest that are ruled out `below` and `above`. `conf_low` and `conf_high` hold the outcome there.
    """

    question: Response
    continuous: bool | None = None
    ice: pl.DataFrame | None = None
    doses: pl.DataFrame | None = None
    extremes: pl.DataFrame | None = None
    fitted: Technique | Curves | None = field(default=None, repr=False)

    @property
    def curves(self) -> Curves | None:
        """Where one outcome model gives each row a curve."""
        if isinstance(self.fitted, Adjustment | DoseResponse):
            return Curves.of(self.fitted)
        return self.fitted if isinstance(self.fitted, Curves) else None

    def best(self, goal: str) -> list[dict[str, Any]]:
        """For each group, the columns of `ResponseAnswer.best`."""
        if self.extremes is None:
            return []
        rows = self.table.to_dicts()
        level: dict[int | None, Any] = {place: row["level"] for place, row in enumerate(rows)}
        return [
            {column: rows[one["best"]][column] for column in (*self.groups.values(), "level")}
            | {"level_low": level.get(one["below"]), "level_high": level.get(one["above"])}
            | {"rivals": [level[place] for place in one["rivals"] if place != one["best"]]}
            | {
                "estimate": rows[one["best"]]["estimate"],
                "conf_low": one["conf_low"],
                "conf_high": one["conf_high"],
            }
            for one in self.extremes.filter(goal=goal).to_dicts()
        ]

    def stored_models(self) -> Any:
        return (curves := self.curves) and curves.stored()

    @classmethod
    def read_models(cls, stored: Any) -> Curves:
        return Curves.read(stored)
