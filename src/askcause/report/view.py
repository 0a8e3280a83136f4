"""How an answer is shown. Each kind of answer has a view; its text and its page are both made from that."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from askcause.core.values import INTERVAL_COLUMNS
from askcause.core.words import listed
from askcause.graph.picture import plot_graph
from askcause.identify.plans import Plan, outline
from askcause.report.assumptions import plain_assumptions
from askcause.report.brief import Brief, sign_of
from askcause.report.phrases import grouped
from askcause.report.result import Result
from askcause.report.tables import Unit

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_SAMPLING = ("std_error", "conf_low", "conf_high", "n")
_MEANS = ("mean_level", "mean_baseline")


@dataclass(frozen=True, eq=False)
class Section:
    """One titled part of an answer, in plain text. Only a page shows `figure` and its `caption`."""

    title: str
    paragraphs: Sequence[str] = ()
    points: Sequence[str] = ()
    table: pl.DataFrame | None = None
    figure: Callable[[], "Figure"] | None = None
    caption: str = ""

    @property
    def has_text(self) -> bool:
        return bool(self.paragraphs or self.points) or self.table is not None


class View(ABC):
    """A question's view declares the types of its own `result` and `question`."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.question = result.question

    @abstractmethod
    def title(self) -> str:
        """What was asked, as a heading."""

    @abstractmethod
    def finding(self) -> str:
        """What was found, in a sentence or two."""

    @abstractmethod
    def plot(self) -> "Figure":
        """The main picture."""

    def caption(self) -> str:
        """How to read the main picture."""
        return ""

    def table(self) -> pl.DataFrame:
        """The columns and rows worth a reader's eye."""
        return self.result.table.drop(_SAMPLING if self.result.exact else ())

    def table_note(self) -> str:
        """What the table's columns mean, for the reader of a page."""
        return ""

    def units(self) -> Mapping[str, Unit]:
        """The columns of its tables that hold a `change` in the outcome or a `level` of it.

        A page shows those of a probability in points and in percent, as the finding does. A `share` of
        anything else is always in percent.
        """
        return {name: "level" if name in _MEANS else "change" for name in (*INTERVAL_COLUMNS, *_MEANS)}

    def brief(self) -> Brief:
        """What a report opens with."""
        rows = self.result.table.to_dicts()
        is_one_change = len(rows) == 1 and "estimate" in rows[0] and self.units().get("estimate") == "change"
        return Brief(self.finding(), clear=bool(sign_of(rows[0])) if is_one_change else None)

    def assumptions(self) -> list[str]:
        """What must be true for the finding to hold, in everyday words."""
        return plain_assumptions(self.result)

    def sections(self) -> list[Section]:
        """What follows the table. The method, the readings and the warnings are added to every answer."""
        return []

    def all_sections(self) -> list[Section]:
        readings = grouped(self.result.readings)
        return [
            *self.sections(),
            Section("Method", points=self.result.method),
            Section(
                "How the columns were read",
                points=[f"{listed(names, most=60)}: {how}" for how, names in readings.items()],
            ),
        ]


def plan_sections(plan: Plan | None) -> list[Section]:
    """The route, the reasons, the graph and the assumptions; nothing for an exact answer."""
    if plan is None:
        return []
    route, assumptions = outline(plan)
    return [Section(*route, figure=partial(plot_graph, plan.graph, plan.roles)), Section(*assumptions)]
