"""The plan: which columns a model may see, which technique reads it, and why."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.time_to import time_columns
from askcause.core.words import listed, titled, warnings_text
from askcause.graph.model import MixedGraph, Path
from askcause.graph.picture import plot_graph
from askcause.graph.stages import how_to_split
from askcause.identify.covariates import criterion_for
from askcause.identify.estimand import Estimand
from askcause.identify.formula import Formula, renamed
from askcause.identify.partial import pose
from askcause.identify.problem import Problem
from askcause.identify.reasons import Reason, Role, selection_reasons, sentences
from askcause.identify.staged import stage_assumptions, stage_method

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Route: TypeAlias = Literal["no_effect", "adjustment", "frontdoor", "general", "instrument", "bounds"]

_MOST_NAMES = 60
_MOST_REASONS = 8
_LONGEST_LIST = 24
_ROLES: dict[Role, str] = {
    "instrument": "instrument",
    "mediator": "mediator",
    "adjusted": "adjusted for",
    "used": "used",
    "barred": "kept out",
    "unneeded": "not needed",
    "latent": "not observed",
}
SUCH_ROWS = "rows like the table's"
GRAPH_IS_RIGHT = (
    "The graph is right: it shows every common cause of its variables, and no arrow points the wrong way."
)


@dataclass(frozen=True)
class Stage:
    """One treatment of a joint intervention, with all the covariates to hold fixed when it is set."""

    treatment: str
    covariates: tuple[str, ...]


@dataclass(frozen=True)
class Plan:
    """How the graph answers one question. It holds no data.

    Attributes:
        route: The technique that identifies the answer.
        formula: The answer in terms of what can be observed; `str` and `.latex()` print it. A prime marks a
            summed copy of a variable.
        reasons: Why each variable is in or out, with the path that decides it if that has at most 30 edges.
            A plan on stages gives its reasons by stage.
        roles: The same in one word.
        paths: The deciding path of each variable that has one.
        covariates: What the models hold fixed beside the treatment, sorted. The question's `by`, `where` and
            `context` variables are always among them.
        mediators: The front door's variables, or those that a mediation goes through.
        stages: For treatments that follow each other, the order in which they are set. A stage's covariates
            hold those of the earlier stages; the earlier treatments are held fixed too, but are not listed.
        context: What an uplift is a function of: `covariates`, or a part of them.
        assumptions: What must be true, beyond the graph, for the answer to hold.
        warnings: What is doubtful in the graph or the question.
        question: What was asked.
    """

    estimand: Estimand = field(repr=False)
    graph: MixedGraph = field(repr=False)
    route: Route
    formula: Formula
    reasons: Mapping[str, str] = field(repr=False)
    roles: Mapping[str, Role] = field(repr=False)
    paths: Mapping[str, Path] = field(repr=False)
    covariates: tuple[str, ...] = ()
    mediators: tuple[str, ...] = ()
    stages: tuple[Stage, ...] = ()
    assumptions: tuple[str, ...] = ()
    warnings: tuple[Notice, ...] = ()
    context: tuple[str, ...] = ()
    question: Any = None

    @classmethod
    def of(
        cls, problem: Problem, route: Route, formula: Formula, reasons: Mapping[str, Reason], **details: Any
    ) -> "Plan":
        """The plan that a route has found for a problem."""
        reasons = {**reasons, **selection_reasons(problem, details.get("covariates", ()))}
        texts, paths = sentences(problem, reasons)
        roles = {name: reasons[name].role for name in texts}
        # The planner says more exactly what selection does to this plan.
        of_graph = [warning for warning in problem.graph.warnings if warning.code != "selected"]
        warnings = (*of_graph, *details.pop("warnings", ()))
        staged = stage_assumptions(problem.graph, problem.treatments, details.get("covariates", ()))
        details["assumptions"] = (*(staged if route != "no_effect" else ()), *details.get("assumptions", ()))
        return cls(
            problem.estimand, problem.graph, route, formula, texts, roles, paths, warnings=warnings, **details
        )

    @property
    def has_effect(self) -> bool:
        """False where the graph alone says that the effect is 0."""
        return self.route != "no_effect"

    @property
    def adjusts(self) -> bool:
        """Whether holding `covariates` fixed is all that it takes."""
        return self.route == "adjustment"

    @property
    def is_general(self) -> bool:
        """Whether it takes a formula that may read any rows, not only those of its context."""
        return self.route == "general"

    @property
    def adjustment(self) -> tuple[str, ...]:
        """The adjustment set; empty on other routes."""
        return self.covariates if self.adjusts else ()

    @property
    def instruments(self) -> tuple[str, ...]:
        """Those that the question names, or that were found for bounds."""
        return tuple(name for name, role in self.roles.items() if role == "instrument")

    @property
    def features(self) -> tuple[str, ...]:
        """All that the models see, the treatment included."""
        seen = ("treatment", "adjusted", "mediator", "instrument", "used")
        return tuple(sorted(name for name, role in self.roles.items() if role in seen))

    @property
    def columns(self) -> tuple[str, ...]:
        """All that is read from the table."""
        times = time_columns(self.estimand.time_to)
        return tuple(sorted({*self.features, *self.covariates, *self.estimand.variables, *times}))

    def alternatives(self, limit: int = 10) -> list[tuple[str, ...]]:
        """Up to `limit` other valid adjustment sets, the lean ones first; none on other routes."""
        if not isinstance(limit, int) or limit < 0:
            raise InputError(f"limit must be a whole number that is not negative, not {limit!r}.")
        if not self.adjusts:
            return []
        found = (
            tuple(sorted(names)) for names in criterion_for(pose(self.estimand, self.graph)).valid_sets()
        )
        others = islice((names for names in found if names != self.covariates), limit)
        return sorted(others, key=lambda names: (len(names), names))

    def plot(self) -> "Figure":
        """The graph, with each variable's role."""
        title = f"The plan for {listed(self.estimand.treatments)} on {self.estimand.on}"
        return plot_graph(self.graph, self.roles, title=title)

    @property
    def method(self) -> str:
        """The route in one sentence."""
        estimand, held = self.estimand, listed(self.covariates)
        holding = f", holding {held} fixed" * bool(held)
        if self.route == "no_effect":
            causes = listed(estimand.treatments, "or")
            split = how_to_split(self.graph, estimand.treatments[0], estimand.on)
            return f"No causal path leads from {causes} to {estimand.on}: the effect is 0. {split}".rstrip()
        if self.route == "instrument":
            return f"Use {_as_instruments(self.instruments)}{holding}."
        if self.route == "bounds":
            means = f", with {_as_instruments(self.instruments)}{holding}" * bool(self.instruments)
            return f"No formula gives the effect. Bound it{means or ', with no instrument'}."
        if self.route == "frontdoor":
            return f"Follow the effect through {listed(self.mediators)} (the front door){holding}."
        if self.stages:
            steps = [
                f"{stage.treatment} (adjusting for {listed(stage.covariates) or 'nothing'})"
                for stage in self.stages
            ]
            return f"Set {', then '.join(steps)}."
        if self.route == "general":
            return (
                f"No adjustment set exists; a general formula over {listed(self.features)} gives the effect."
            )
        if estimand.mediators:
            return f"Split the effect at {listed(self.mediators)}{holding}."
        if staged := stage_method(self.graph, estimand.treatments, self.covariates):
            return staged
        return f"Adjust for {held}." if held else "Nothing needs adjusting for."

    def __str__(self) -> str:
        blocks = [*(titled(*part) for part in outline(self)), warnings_text(self.warnings)]
        return "\n\n".join(filter(None, blocks))


def _as_instruments(names: tuple[str, ...]) -> str:
    return f"{listed(names)} as {'an instrument' if len(names) == 1 else 'instruments'}"


class Part(NamedTuple):
    title: str
    paragraphs: list[str]
    points: list[str]


def outline(plan: Plan) -> tuple[Part, Part]:
    """The route with its reasons, and the assumptions: the one wording of every plan, answer and page."""
    lead = "What the table shows" if plan.route == "bounds" else f"Formula ({plan.route.replace('_', ' ')})"
    route = [plan.method, f"{lead}: {_formula(plan)}"]
    reasons = [point for role in _ROLES for point in _reasons(plan, role)]
    return Part("Plan", route, reasons), Part("Assumptions", [], [GRAPH_IS_RIGHT, *plan.assumptions])


def _formula(plan: Plan) -> str:
    """With a letter in place of a long list of columns."""
    crowd = [name for name in plan.covariates if name not in plan.estimand.given]
    letter = next((letter for letter in "ZWVU" if letter not in plan.graph.nodes), None)
    if len(crowd) < 3 or len(", ".join(crowd)) <= _LONGEST_LIST or letter is None:
        return str(plan.formula)

    def shortened(names: tuple[str, ...]) -> tuple[str, ...]:
        if not set(crowd).issubset(names):
            return names
        first = next(at for at, name in enumerate(names) if name in plan.covariates)
        return (*names[:first], letter, *(name for name in names[first:] if name not in crowd))

    short = renamed(plan.formula, shortened)
    if short == plan.formula:
        return str(short)
    other = "other " * (len(crowd) < len(plan.covariates))
    return f"{short}, where {letter} is the {len(crowd):,} {other}columns held fixed"


def _reasons(plan: Plan, role: Role) -> list[str]:
    """One point for each reason. Variables whose reasons differ only in their own names share a point."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for name, reason in plan.reasons.items():
        if plan.roles.get(name) == role:
            around_name = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", reason)
            alike.setdefault(tuple(around_name), []).append(name)
    groups = list(alike.values())
    points = []
    for first, *others in groups[:_MOST_REASONS]:
        likewise = f" Likewise {listed(others, most=_MOST_NAMES)}." if others else ""
        points.append(f"{first} ({_ROLES[role]}): {plan.reasons[first]}{likewise}")
    if rest := [name for names in groups[_MOST_REASONS:] for name in names]:
        points.append(f"Also {_ROLES[role]}, with reasons in plan.reasons: {listed(rest, most=_MOST_NAMES)}.")
    return points
