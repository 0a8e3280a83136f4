"""What `Attribution` asks, and what it finds."""

from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar, Literal, TypeAlias

import polars as pl

from askcause.questions.arguments import (
    Event,
    Variable,
)
from askcause.questions.attribution.explainer import Explainer
from askcause.questions.base import Question
from askcause.report.result import Result

AttributionKind: TypeAlias = Literal["do", "causal", "asymmetric", "flow"]


@dataclass(frozen=True)
class Attribution(Question):
    """Shapley shares that respect the graph, of the `kind` `do`, `causal`, `asymmetric` or `flow`."""

    title: ClassVar[str] = "attribution"
    on: Variable
    _: KW_ONLY
    kind: AttributionKind = "do"
    event: Event | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class AttributionResult(Result):
    """A row for each variable or edge, with its mean absolute share, the largest first.

    Attributes:
        base: The value from which each row's shares lead.
        columns: For each row of the table, its column in the three frames.
        shares: Those of the rows that the beeswarm shows.
        values: What goes with each share, as the study's table has it.
        numbers: The same as numbers.
    """

    question: Attribution
    base: float
    columns: tuple[str, ...]
    shares: pl.DataFrame
    values: pl.DataFrame
    numbers: pl.DataFrame
    fitted: Explainer | None = field(default=None, repr=False)
