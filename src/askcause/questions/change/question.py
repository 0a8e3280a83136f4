"""What `Change` asks, and what it finds."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Annotated, ClassVar, TypeAlias

import polars as pl

from askcause.core.between import Between
from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.questions.arguments import Event, Variable
from askcause.questions.base import Question
from askcause.report.result import Result, Row

Side: TypeAlias = Annotated[Value | Between | Sequence[Value], "level"]


@dataclass(frozen=True)
class Change(Question):
    """Why does the outcome's mean differ between two periods or groups?

    A mechanism is how one variable follows from its parents. The difference is shared out among the
    mechanisms of the outcome and of its ancestors. Variables that share a hidden cause have one together.

    Args:
        on: The outcome.
        between: The column that splits the rows. It need not be in the graph, and has no share itself.
        level: The later period, or the group to explain: a value, a list of values or a `Between` range.
            Where `between` has just two values, it may be left out.
        baseline: What to compare with, in the same forms. By default it is the value just before `level`
            where the values have an order, and otherwise all other rows.
        event: The outcome's value whose probability is meant. Yes, true or 1 needs none.
    """

    title: ClassVar[str] = "change"
    on: Variable
    _: KW_ONLY
    between: Variable
    level: Side | None = None
    baseline: Side | None = None
    event: Event | None = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, side in (("level", self.level), ("baseline", self.baseline)):
            parts = side if isinstance(side, tuple) else (side,)
            if not isinstance(side, Between | None) and not (
                parts and all(isinstance(p, Value) for p in parts)
            ):
                raise InputError(
                    f"{name} takes a value of {self.between}, a list of its values or a range such as "
                    f"Between('2024-07-01', '2024-09-30'), not {side!r}."
                )


@dataclass(frozen=True, eq=False, kw_only=True)
class ChangeResult(Result):
    """`totals` and `moves` are the answer's.

    Attributes:
        sides: The baseline and the level, as `Quarter = Q2`.
        sizes: How many rows each has; None for an exact answer.
        mechanisms: The variables of each row of the table.
    """

    question: Change
    sides: tuple[str, str]
    sizes: tuple[int, int] | None = None
    mechanisms: tuple[tuple[str, ...], ...]
    totals: pl.DataFrame
    moves: pl.DataFrame

    def total(self, term: str) -> Row:
        return self.totals.row(by_predicate=pl.col("term") == term, named=True)
