"""What `Response` asks, and what it finds."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import ClassVar

import polars as pl

from askcause.core.values import names_in
from askcause.identify.estimand import Estimand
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
    """

    question: Response
    continuous: bool | None = None
    ice: pl.DataFrame | None = None
    doses: pl.DataFrame | None = None
    fitted: Technique | None = field(default=None, repr=False)
