"""What a check asks, and what it finds."""

from dataclasses import dataclass
from typing import ClassVar, TypedDict

from askcause.discovery.missing import Consequence
from askcause.questions.base import Question
from askcause.report.result import Result


@dataclass(frozen=True)
class Check(Question):
    """What `Study.check` asks: do the data contradict the graph, and does that matter for `question`?"""

    title: ClassVar[str] = "check"
    question: Question | None = None


class MissingEdge(TypedDict):
    """A pair that seems to want an edge, which `accounts_for` the failures of other pairs too."""

    x: str
    y: str
    strength: float
    accounts_for: list[list[str]]
    consequences: list[Consequence]


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckResult(Result):
    """A row for each test, from the clearest failure down, of the `implied` independences."""

    question: Check
    implied: int
    missing: list[MissingEdge]
