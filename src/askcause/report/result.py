"""What an estimate leaves behind: frozen rows, warnings and the numbers behind each plot."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from typing import Any, ClassVar, TypeAlias

import polars as pl

from askcause.core.kinds import Value
from askcause.core.notices import Notice
from askcause.core.spec import Spec
from askcause.core.time_to import TimeTo
from askcause.core.values import OWN_COLUMNS, group_columns
from askcause.core.words import shown
from askcause.graph import Graph
from askcause.identify.plans import Plan

Row: TypeAlias = Mapping[str, Any]
"""One row of an answer's table."""


@dataclass(frozen=True, eq=False)
class Result:
    """One answer's content. Text, pictures, pages and stored files are made from this alone.

    Each question adds typed fields of its own in a subclass. Its plain values are the `facts` of the public
    JSON, and its frames are members of the stored file, so the names of both are promised to users.

    Attributes:
        table: The rows of the answer.
        plans: The plans behind it: by variable, by assumption, or a single one. None for an exact answer.
        event: The outcome's value whose probability is meant; None where it is the outcome's mean.
        method: Sentences on how the numbers were reached, with every shortcut taken.
        readings: How each column that was used was read.
        fitted: The live models that a follow-up needs, such as `predict`. Views never look at them.
        follow_up: What it is, if it was made from another answer to its question, such as `sensitivity`.
        plan_per_row: Whether its JSON lists `plans` even where there is only one.
    """

    follow_up: ClassVar[str | None] = None
    plan_per_row: ClassVar[bool] = False

    question: Spec
    graph: Graph
    table: pl.DataFrame
    plans: Mapping[str, Plan] = field(default_factory=dict)
    warnings: tuple[Notice, ...] = ()
    event: Value | None = None
    confidence: float = 0.95
    exact: bool = False
    method: tuple[str, ...] = ()
    readings: Mapping[str, str] = field(default_factory=dict)
    fitted: object = field(default=None, repr=False)

    def own(self) -> tuple[dict[str, Any], dict[str, pl.DataFrame]]:
        """The fields that a subclass adds, but for those that are None: plain values, then frames."""
        shared = {one.name for one in fields(Result)}
        own = {one.name: getattr(self, one.name) for one in fields(self) if one.name not in shared}
        frames = {name: value for name, value in own.items() if isinstance(value, pl.DataFrame)}
        return {
            name: value for name, value in own.items() if value is not None and name not in frames
        }, frames

    def stored_models(self) -> Any:
        """What a stored answer keeps of `fitted`, as JSON holds it: by default nothing."""
        return None

    @classmethod
    def read_models(cls, stored: Any) -> object:
        """`fitted` again, from what `stored_models` gave. It comes from a file, so check it."""
        return None

    @property
    def on(self) -> str:
        """The outcome's name. A check has none."""
        return str(self.question.arguments()["on"])

    @property
    def time_to(self) -> TimeTo | None:
        """The outcome, if it takes time."""
        return on if isinstance(on := self.question.arguments().get("on"), TimeTo) else None

    @property
    def plan(self) -> Plan | None:
        """The plan of an answer that has a single one."""
        return next(iter(self.plans.values())) if len(self.plans) == 1 else None

    @property
    def zeros(self) -> list[tuple[str, str]]:
        """Each cause and outcome whose effect is 0 by the graph alone, and that a table can dispute.

        Uneven follow-up alone would link a cause to whether a row was seen to end.
        """
        estimands = [plan.estimand for plan in self.plans.values() if not (plan.has_effect or self.time_to)]
        return list(dict.fromkeys((cause, one.on) for one in estimands for cause in one.treatments))

    @property
    def groups(self) -> dict[str, str]:
        """Each `by` variable's column in the table."""
        return group_columns(getattr(self.question, "groups", ()))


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
