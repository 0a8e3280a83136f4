"""What an audit asks, and what it finds."""

from dataclasses import KW_ONLY, dataclass
from typing import ClassVar, TypedDict

import polars as pl

from askcause.questions.arguments import (
    Event,
    Variable,
    Variables,
)
from askcause.questions.audit.faults import FaultKind
from askcause.questions.audit.verdicts import Verdict
from askcause.questions.base import Question
from askcause.report.result import Result


@dataclass(frozen=True)
class Audit(Question):
    """What `Study.audit` asks: does a model give each variable its causal effect on `on`?"""

    title: ClassVar[str] = "audit"
    on: Variable
    _: KW_ONLY
    event: Event | None = None
    treatments: Variables | None = None


class Summary(TypedDict):
    """One variable, by the `row` of the table with its gravest verdict.

    Attributes:
        fault: What is most likely behind that verdict.
        culprits: The variables that do the harm.
        path: The edges by which they do it.
        paragraphs: The row's reason, with any path on its own.
    """

    name: str
    verdict: Verdict
    row: int
    fault: FaultKind | None
    culprits: list[str]
    path: list[str]
    paragraphs: list[str]


@dataclass(frozen=True, eq=False, kw_only=True)
class AuditResult(Result):
    """A row for each contrast of each variable, with the model's effect beside the causal one.

    Attributes:
        model: What kind of model it is.
        model_given: False where the usual one was trained.
        shap: The beeswarm's dots: `variable`, `share` and `value`.
    """

    plan_per_row: ClassVar[bool] = True
    question: Audit
    model: str
    model_given: bool
    shap_scale: str
    variables: list[Summary]
    shap: pl.DataFrame
