"""What `Drivers` asks, and what it finds."""

from collections.abc import Iterable, Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, TypeAlias

from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.values import INTERVAL_COLUMNS, as_number
from askcause.core.words import suggestion
from askcause.questions.arguments import Event, Outcome, Variables
from askcause.questions.base import Question
from askcause.report.result import Result

Rank: TypeAlias = Literal["effect", "impact"]
Standing: TypeAlias = Literal["firm", "doubtful", "suspect", "no_path", "no_estimate"]
"""Of the ranked number: `doubtful` for want of rows to compare, `suspect` if its interval may miss."""

IMPACT_COLUMNS = dict(
    zip(INTERVAL_COLUMNS, ("impact", "impact_std_error", "impact_low", "impact_high"), strict=True)
)


@dataclass(frozen=True)
class Drivers(Question):
    """The total effect of every observed variable, each by its own plan. Total effects do not add up.

    Args:
        on: The outcome: a variable, or a `TimeTo`.
        treatments: Only these variables.
        baseline: The value to compare with, as `{name: value}`; for other variables, that of an `Effect`. A
            continuous variable goes from a named baseline to its farther quartile.
        rank: `effect`, the size of each contrast; or `impact`, how far the whole table's outcome would fall
            if the rows at the level were set to the baseline. So name as `baseline` the value that you would
            move them to.
        event: As for `Effect`.
    """

    title: ClassVar[str] = "drivers"
    on: Outcome
    _: KW_ONLY
    treatments: Variables | None = None
    baseline: Mapping[str, Value] | None = None
    rank: Rank = "effect"
    event: Event | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.baseline, Mapping | None):
            raise InputError(
                f"baseline gives a value for each variable, as in {{'Plan': 'Basic'}}, not {self.baseline!r}."
            )
        for name, value in (self.baseline or {}).items():
            if not isinstance(name, str) or value is None or isinstance(value, tuple | dict):
                raise InputError(f"baseline takes one value for a variable's name, not {name!r}: {value!r}.")

    def baselines(self, names: Iterable[str]) -> Mapping[str, Value]:
        """`baseline`, which may concern only these variables."""
        given, names = self.baseline or {}, list(names)
        for name in sorted(given.keys() - names):
            raise InputError(
                f"baseline names {name!r}, which is not among the variables to rank.{suggestion(name, names)}"
            )
        return given


@dataclass(frozen=True, eq=False, kw_only=True)
class DriversResult(Result):
    """The largest first. Each row has a `standing`, which its `note` explains unless it is firm.

    Attributes:
        doses: In a ranking by impact, the variables that are moved in every row, whatever its value.
    """

    plan_per_row: ClassVar[bool] = True
    question: Drivers
    standing: list[Standing]
    doses: list[str] | None = None


def impact_cells(share: float | None, interval: Mapping[str, Any]) -> dict[str, Any]:
    """The columns that `rank="impact"` adds. `share` is that of the rows that acting would touch."""
    return {"share": share} | {own: interval[column] for column, own in IMPACT_COLUMNS.items()}


def farther(quartiles: Iterable[Any], baseline: Value) -> Any:
    """A dose's level, where only its baseline is named. The nearer quartile might be that very value."""
    return max(quartiles, key=lambda quartile: abs(quartile - (as_number(baseline) or 0)))


def ranked(rows: Iterable[dict[str, Any]], rank: Rank) -> tuple[list[dict[str, Any]], list[Standing]]:
    """Rows that each hold their `standing`, as a result has them: in order, and with that apart."""
    size = "impact" if rank == "impact" else "estimate"
    ordered = sorted(map(dict, rows), key=lambda row: (row[size] is None, -abs(row[size] or 0)))
    return ordered, [row.pop("standing") for row in ordered]
