"""What all questions share: their checks, their plan, and the `Kind` by which they are put and answered."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from functools import partial
from importlib import import_module
from typing import Any

from askcause.core.errors import InputError
from askcause.core.files import PathLike
from askcause.core.kinds import Value
from askcause.core.spec import Spec
from askcause.core.time_to import TimeTo
from askcause.core.values import names_in
from askcause.core.words import listed
from askcause.data import Table
from askcause.discovery.zeros import disputed_zeros
from askcause.exact.known import KnownNetwork
from askcause.fit.threads import one_blas_thread
from askcause.graph import Graph, as_graph
from askcause.identify.censoring import with_censoring
from askcause.identify.estimand import Estimand
from askcause.identify.planner import identify
from askcause.identify.plans import Plan
from askcause.identify.problem import Adjust, checked_adjust
from askcause.infer.sample import Settings
from askcause.questions import QUESTIONS
from askcause.questions.arguments import Parameter, parameters_of
from askcause.report.answer import Answer
from askcause.report.result import Result


class Question(Spec):
    """A frozen value that holds no data. Lists are kept as tuples, so that equal questions compare equal."""

    def __post_init__(self) -> None:
        for one in self.parameters():
            if one.name == "on" and one.takes != "outcome" and isinstance(self.arguments()["on"], TimeTo):
                raise InputError(
                    f"{type(self).__name__} cannot take a TimeTo outcome. Ask for an Effect, a Response, an "
                    "Uplift, a BestAction, a WhatIf or Drivers; or use rows that were followed equally long."
                )
            object.__setattr__(self, one.name, one.checked(getattr(self, one.name)))
        _refuse_two_roles(self._roles())
        for one in self.parameters():
            if one.takes == "treatment" and isinstance(given := getattr(self, one.name), tuple):
                raise InputError(
                    f"{type(self).__name__} takes one treatment, not {listed(given)}. "
                    "Effect, Response, BestAction and WhatIf take several."
                )

    @classmethod
    def parameters(cls) -> tuple[Parameter, ...]:
        return parameters_of(cls)  # type: ignore[arg-type]  # a class can be hashed

    @property
    def variables(self) -> tuple[str, ...]:
        """Every variable that the question names."""
        return tuple(name for _, name in self._roles())

    def _roles(self) -> list[tuple[str, str]]:
        given = {one.name: getattr(self, one.name) for one in self.parameters() if one.names_variables}
        given = {role: str(one) if isinstance(one, TimeTo) else one for role, one in given.items()}
        named = [(role, name) for role, one in given.items() for name in names_in(one)]
        # `by` may split the range or the list that `where` leaves.
        return [(role, name) for role, name in named if role != "where" or ("by", name) not in named]


class TreatmentQuestion(Question):
    """A question about one intervention, which one plan answers."""

    treatment: str | Sequence[str]
    on: str | TimeTo
    event: Value | None

    @property
    def treatments(self) -> tuple[str, ...]:
        return names_in(self.treatment)

    @property
    def estimand(self) -> Estimand:
        """All that the planner and the techniques are told. A subclass adds what its arguments ask for."""
        time_to = self.on if isinstance(self.on, TimeTo) else None
        return Estimand(self.treatments, str(self.on), event=self.event, time_to=time_to)

    @property
    def groups(self) -> tuple[str, ...]:
        """The `by` variables."""
        return self.estimand.groups

    @property
    def given(self) -> tuple[str, ...]:
        """The variables that the answer is conditional on: `where`, `by` and `context`."""
        return self.estimand.given

    def planned(self, graph: Graph, adjust: str | Iterable[str] = "optimal") -> Plan:
        """Its plan, with all that an outcome which takes time adds to it."""
        planner, adjust = partial(self._identified, graph), checked_adjust(adjust)
        found = planner(adjust)
        if isinstance(self.on, TimeTo):
            return with_censoring(found, self.on, planner if isinstance(adjust, str) else None)
        return found

    def _identified(self, graph: Graph, adjust: Adjust) -> Plan:
        return replace(identify(self.estimand, graph, adjust), question=self)


def plan(question: Question, graph: object, *, adjust: str | Iterable[str] = "optimal") -> Plan:
    """How the graph answers a question. It needs no data.

    Args:
        question: An `Effect`, `Response`, `Uplift`, `BestAction`, `WhatIf` or `Mediation`.
        graph: A `Graph`, a graph file's path, graph text, or another library's graph.
        adjust: `optimal`, the valid set with the narrowest interval; `minimal`, one from which nothing can be
            dropped; or a list of columns, which is checked against the graph.

    Raises:
        NotIdentifiable: The graph allows no answer. Its `remedies` say what would.
    """
    if not isinstance(question, TreatmentQuestion):
        found = type(question).__name__ if isinstance(question, Question) else repr(question)
        raise InputError(
            f"A plan answers a question about one intervention, such as Effect('Discount', on='Renewal'), "
            f"not {found}."
        )
    return question.planned(as_graph(graph), adjust)


@dataclass(frozen=True, eq=False)
class Inquiry:
    """What a study hands over with a question: its own parts, and the options of `ask`."""

    graph: Graph
    table: Table
    settings: Settings
    adjust: str | Sequence[str] = "optimal"
    model: Any = None


@dataclass(frozen=True, eq=False)
class Kind:
    """All that `Study`, `Network` and `load` know of one question.

    Attributes:
        answers: The answer's class for each class of result: its own, and that of any follow-up.
        estimate: The question and a study's `Inquiry` to a result.
        exact: The same from a known network, where that has a meaning.
        estimators: The values that `estimator` may have.
        scores_rows: Whether its answer keeps the study's table.
    """

    question: type[Question]
    answers: Mapping[type[Result], type[Answer]]
    estimate: Callable[[Any, Inquiry], Result]
    exact: Callable[[Any, KnownNetwork], Result] | None = None
    estimators: tuple[str, ...] = ("auto",)
    takes_adjust: bool = True
    takes_model: bool = False
    scores_rows: bool = False

    def answered(self, question: Question, inquiry: Inquiry) -> Result:
        """The estimate, with a warning for each of its exact zeros that the table disputes."""
        with nullcontext() if inquiry.settings.learner else one_blas_thread():
            result = self.estimate(question, inquiry)
        disputed = disputed_zeros(result.zeros, inquiry.graph, inquiry.table, inquiry.settings.seed)
        return replace(result, warnings=(*result.warnings, *disputed))


def kind_of(title: str) -> Kind:
    kind: Kind = import_module(f"askcause.questions.{title}").KIND
    return kind


def kinds() -> dict[str, Kind]:
    """Every question, by its title."""
    return {title: kind_of(title) for title in QUESTIONS}


def answer_for(result: Result, inputs: Iterable[PathLike] = (), table: Table | None = None) -> Answer:
    kind = kind_of(result.question.title)
    return kind.answers[type(result)](result, inputs, table if kind.scores_rows else None)


def _refuse_two_roles(roles: Sequence[tuple[str, str]]) -> None:
    first_role: dict[str, str] = {}
    for role, name in roles:
        if name in first_role:
            places = (
                f"twice in {role}" if first_role[name] == role else f"in both {first_role[name]} and {role}"
            )
            raise InputError(
                f"{name!r} is named {places}. A variable plays one role in a question: drop one."
            )
        first_role[name] = role
