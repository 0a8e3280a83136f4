"""What `Uplift` asks, and what it finds."""

from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar, TypedDict

import polars as pl

from askcause.core.values import names_in
from askcause.identify.estimand import Estimand
from askcause.infer.intervals import Interval
from askcause.infer.uplift.model import Scorer
from askcause.infer.uplift.stored import read_scorer, stored_scorer
from askcause.questions.arguments import (
    AnyVariables,
    Event,
    Level,
    Outcome,
    Treatment,
)
from askcause.questions.base import TreatmentQuestion
from askcause.report.result import Result


@dataclass(frozen=True)
class Uplift(TreatmentQuestion):
    """Each row's own effect of one level, and whether the ranking of the rows is real.

    It needs a discrete treatment, an adjustment set, and 25 rows and 5 clusters in each arm.

    Args:
        treatment: The variable to change.
        on: The outcome: a variable, or a `TimeTo`.
        level: The value to ask about. A treatment with more than two values needs it.
        baseline: As for `Effect`.
        context: The columns that the uplift may depend on, and all that new rows need: at least one, and no
            consequence of the treatment. It need not be a valid adjustment set, since the confounders are
            adjusted for while learning. By default every observed variable that the treatment does not
            affect, if those are a valid set, and otherwise the optimal set. With `adjust`, it is the part
            of that set which the treatment does not affect.
        event: As for `Effect`.
    """

    title: ClassVar[str] = "uplift"
    treatment: Treatment
    on: Outcome
    _: KW_ONLY
    level: Level | None = None
    baseline: Level | None = None
    context: AnyVariables | None = None
    event: Event | None = None

    @property
    def estimand(self) -> Estimand:
        context = None if self.context is None else names_in(self.context)
        return replace(super().estimand, per_row=True, context=context)


class PolicySummary(TypedDict):
    """The attributes of a `Policy`, as its answer keeps them."""

    cost: float
    value: float
    share: float
    rules: list[str]
    agreement: float
    gains: list[dict[str, Any]]


@dataclass(frozen=True, eq=False, kw_only=True)
class UpliftResult(Result):
    """A row for each fifth of predicted uplift, the highest first.

    Attributes:
        average: The effect over all rows.
        top_less_bottom: The first fifth's effect less the last one's, which tests the ranking.
        flat: Whether every row gets the same prediction.
        qini: The curve, from `Ranking.qini`.
        thresholds: What any policy would gain, from `policy.thresholds`.
        dependence: How far the uplift moves with each column.
        segments: The nodes of a small tree that mimics the model.
        bins: What the rules of `segments` speak of.
    """

    question: Uplift
    average: Interval
    top_less_bottom: Interval
    flat: bool
    policy: PolicySummary | None = None
    qini: pl.DataFrame
    thresholds: pl.DataFrame
    dependence: pl.DataFrame
    segments: pl.DataFrame
    bins: pl.DataFrame
    fitted: Scorer | None = field(default=None, repr=False)

    def stored_models(self) -> Any:
        return self.fitted and stored_scorer(self.fitted)

    @classmethod
    def read_models(cls, stored: Any) -> Scorer:
        return read_scorer(stored)
