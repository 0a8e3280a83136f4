"""What `WhatIf` asks, and what it finds."""

from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any, ClassVar

import polars as pl

from askcause.core.errors import InputError
from askcause.core.values import names_in
from askcause.graph import Graph
from askcause.identify.changes import identify_changes, idle_changes
from askcause.identify.estimand import Estimand
from askcause.identify.plans import Plan
from askcause.identify.problem import Adjust
from askcause.questions.arguments import AnyVariables, Changes, Conditions, Event, Outcome
from askcause.questions.base import TreatmentQuestion
from askcause.questions.what_if.scorer import Scorer
from askcause.questions.what_if.stored import read_scorer, stored_scorer
from askcause.report.result import Result


@dataclass(frozen=True)
class WhatIf(TreatmentQuestion):
    """What some changes, made together, would do: the mean outcome after them, less the mean as it is.

    All that follows a changed variable moves with it. So if one changed variable causes another that is
    shifted, the shift starts from the value that it would take by then.

    Args:
        changes: For each variable, a value to set in every row or a `Shift` from the row's own, as in
            `{"Price": Shift(times=1.05), "Plan": "Annual"}`.
        on: The outcome: a variable, or a `TimeTo`.
        by: As for `Effect`.
        where: As for `Effect`. The changes are made in these rows, and the means are theirs.
        event: As for `Effect`.
    """

    title: ClassVar[str] = "what_if"
    changes: Changes
    on: Outcome
    _: KW_ONLY
    by: AnyVariables | None = None
    where: Conditions | None = None
    event: Event | None = None

    def __post_init__(self) -> None:
        if isinstance(self.changes, Mapping) and isinstance(self.where, Mapping):
            for name in self.changes.keys() & self.where.keys():
                raise InputError(
                    f"{name!r} is named in both changes and where. Drop it from where: rows that have "
                    "a value stay as they are, and a shift's within keeps it from the rows beyond a limit."
                )
        super().__post_init__()

    @property
    def treatments(self) -> tuple[str, ...]:
        return tuple(sorted(self.changes))

    @property
    def estimand(self) -> Estimand:
        return replace(super().estimand, groups=names_in(self.by), where=self.where or {})

    def _identified(self, graph: Graph, adjust: Adjust) -> Plan:
        """The plan for those of the changes that can reach the outcome."""
        idle = idle_changes(self.estimand, self.changes, graph)
        acting = {name: change for name, change in self.changes.items() if name not in idle}
        asked = replace(self, changes=acting or self.changes)
        found = identify_changes(asked.estimand, asked.changes, graph, adjust)
        return replace(found, question=asked)


@dataclass(frozen=True, eq=False, kw_only=True)
class WhatIfResult(Result):
    """A row for each group.

    Attributes:
        idle: The changed variables that reach the outcome by no path, or only through one that is set.
        spreads: For each shifted `variable`, its quantile at each `share`, `now` and `then`.
    """

    question: WhatIf
    idle: list[str] | None = None
    spreads: pl.DataFrame | None = None
    fitted: Scorer | None = field(default=None, repr=False)

    @property
    def zeros(self) -> list[tuple[str, str]]:
        unlinked = [name for name in self.idle or () if name not in self.graph.ancestors([self.on])]
        return list(dict.fromkeys([*super().zeros, *((name, self.on) for name in unlinked)]))

    def stored_models(self) -> Any:
        return self.fitted and stored_scorer(self.fitted)

    @classmethod
    def read_models(cls, stored: Any) -> Scorer:
        return read_scorer(stored)
