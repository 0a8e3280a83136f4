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
    """Each row's distance from the average, shared among the variables by Shapley values along the graph.

    The players are the model's inputs and their observed ancestors (for `do`, the outcome's): at most 100,
    with at most 30 values for a discrete one that has causes. The other variables get exactly 0. Every column
    that a model reads must be in the graph, and it gets each value spelled as in the table; a continuous
    column that it knows only as text, such as `$5`, is refused.

    Args:
        on: The outcome.
        kind: What a coalition S is worth. `do`: E[Y | do(S)] (Jung et al., 2022). `causal`: E[f(X) | do(S)],
            for a model f (Heskes et al., 2020). `asymmetric`: E[f(X) | S], in the orders that put causes
            first (Frye et al., 2020). `flow` credits edges, by depth-first search (Wang et al., 2021).
        event: As for `Effect`.
    """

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
