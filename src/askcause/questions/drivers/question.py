"""What `Drivers` asks, and what it finds."""

from collections.abc import Iterable
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, TypeAlias

from askcause.questions.arguments import (
    Event,
    Variable,
    Variables,
)
from askcause.questions.base import Question
from askcause.report.result import Result

Standing: TypeAlias = Literal["firm", "doubtful", "no_path", "no_estimate"]
"""An estimate is `doubtful` for want of rows to compare. With `no_path` it is 0 by the graph."""


@dataclass(frozen=True)
class Drivers(Question):
    """The total effect of every observed variable, or of the `treatments` named, each by its own plan."""

    title: ClassVar[str] = "drivers"
    on: Variable
    _: KW_ONLY
    treatments: Variables | None = None
    event: Event | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class DriversResult(Result):
    """The largest effect first. Each row has a `standing`, which its `note` explains unless it is firm."""

    plan_per_row: ClassVar[bool] = True
    question: Drivers
    standing: list[Standing]


def ranked(rows: Iterable[dict[str, Any]]) -> tuple[list[dict[str, Any]], list[Standing]]:
    """Rows that each hold their `standing`, as a result has them: in order, and with that apart."""
    ordered = sorted(map(dict, rows), key=lambda row: (row["estimate"] is None, -abs(row["estimate"] or 0)))
    return ordered, [row.pop("standing") for row in ordered]
