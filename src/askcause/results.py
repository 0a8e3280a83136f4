"""What an estimate leaves behind: frozen rows, warnings and the numbers behind each plot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import polars as pl

from askcause.core.kinds import Value
from askcause.core.notices import Notice
from askcause.core.values import OWN_COLUMNS, group_column
from askcause.core.words import shown
from askcause.graph.model import MixedGraph
from askcause.identify.plans import Plan
from askcause.questions import Question

Row: TypeAlias = Mapping[str, Any]
"""One row of an answer's table."""


@dataclass(frozen=True, eq=False)
class Result:
    """One answer's content. Text, pictures, pages and stored files are made from this alone.

    Attributes:
        table: The rows of the answer.
        plans: The plans behind it: by variable, by assumption, or a single one. None for an exact answer.
        event: The outcome's value whose probability is meant; None where it is the outcome's mean.
        method: Sentences on how the numbers were reached, with every shortcut taken.
        readings: How each column that was used was read.
        details: Further frames, by name, that a plot or a follow-up question needs.
        facts: Further plain values (as JSON holds them), by name.
        fitted: The live models that a follow-up needs, such as `predict`. Rendering never looks at them.
    """

    question: Question
    graph: MixedGraph
    table: pl.DataFrame
    plans: Mapping[str, Plan] = field(default_factory=dict)
    warnings: tuple[Notice, ...] = ()
    event: Value | None = None
    confidence: float = 0.95
    exact: bool = False
    method: tuple[str, ...] = ()
    readings: Mapping[str, str] = field(default_factory=dict)
    details: Mapping[str, pl.DataFrame] = field(default_factory=dict)
    facts: Mapping[str, Any] = field(default_factory=dict)
    fitted: Any = field(default=None, repr=False)

    @property
    def on(self) -> str:
        """The outcome's name. A check has none."""
        return str(self.question.arguments()["on"])

    @property
    def plan(self) -> Plan | None:
        """The plan of an answer that has a single one."""
        return next(iter(self.plans.values())) if len(self.plans) == 1 else None

    @property
    def groups(self) -> dict[str, str]:
        """Each `by` variable's column in the table."""
        return {name: group_column(name) for name in getattr(self.question, "groups", ())}


def tabulate(rows: Sequence[Row]) -> pl.DataFrame:
    """Rows as a table. A column of mixed types, such as `level` over several treatments, is text."""
    return pl.DataFrame([_series(name, [row.get(name) for row in rows]) for name in rows[0]])


def _series(name: str, values: list[Any]) -> pl.Series:
    present = [value for value in values if value is not None]
    if not present:
        return pl.Series(name, values, pl.Float64 if name in OWN_COLUMNS else pl.String)
    if all(isinstance(value, tuple) for value in present):
        same_type = len({type(part) for value in present for part in value}) == 1
        return pl.Series(
            name, [value and [part if same_type else shown(part) for part in value] for value in values]
        )
    if name not in ("level", "baseline") and all(isinstance(value, int | float) for value in present):
        return pl.Series(name, values, strict=False)
    if len({type(value) for value in present}) > 1:
        values = [None if value is None else shown(value) for value in values]
    return pl.Series(name, values)
