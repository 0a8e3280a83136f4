"""Why each variable is in or out of a plan, with the path that decides it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, TypeAlias

from askcause.core.words import listed
from askcause.graph.model import Mark, Path
from askcause.graph.separation import Walks, colliders_on
from askcause.identify.criterion import BackDoor, Criterion
from askcause.identify.problem import Problem

Role: TypeAlias = Literal[
    "treatment", "outcome", "adjusted", "mediator", "instrument", "used", "barred", "unneeded", "latent"
]


class Reason(NamedTuple):
    """`text` is completed by the `path`, if there is one."""

    role: Role
    text: str
    path: Path | None = None


def question_reasons(problem: Problem) -> dict[str, Reason]:
    """The reasons that no route changes."""
    reasons = dict.fromkeys(problem.graph.latent, Reason("latent", "It is not measured"))
    reasons |= dict.fromkeys(
        problem.context, Reason("adjusted", "The question asks for the effect at its values")
    )
    reasons |= dict.fromkeys(problem.treatments, Reason("treatment", "It is the treatment"))
    return reasons | {problem.outcome: Reason("outcome", "It is the outcome")}


def judges_of(problem: Problem, criterion: Criterion, covariates: frozenset[str]) -> list["Judge"]:
    return [Judge(problem, door, covariates) for door in criterion.doors]


def covariate_reasons(problem: Problem, judges: Sequence["Judge"]) -> dict[str, Reason]:
    """A reason for every variable, from the first door that it matters to."""
    reasons = question_reasons(problem)
    named = problem.estimand.variables
    for name in problem.graph.observed:
        if name in named and name not in problem.context:
            continue
        concerned = [judge for judge in judges if name in judge.covariates] or judges
        decisive = next((reason for judge in concerned if (reason := judge.decisive(name))), None)
        if name not in problem.context:
            reasons[name] = decisive or concerned[0].incidental(name)
        elif decisive:
            reasons[name] = decisive._replace(text=f"The question asks for it. {decisive.text}")
    return reasons


@dataclass(frozen=True)
class Judge:
    """Reads every variable's reason from a few searches, where `covariates` close a `door`."""

    problem: Problem
    door: BackDoor
    covariates: frozenset[str]

    def decisive(self, name: str) -> Reason | None:
        """The reason why a variable must be in, or must be out."""
        door, causes, effects = self.door, self._from_causes, self._from_effects
        if name in door.causes + door.effects:
            return None
        if name in door.forbidden:
            return self.forbidden(name)
        if name in causes and name in effects:
            path = causes.meeting(effects, name)
            if name in self.covariates:
                return Reason("adjusted", "It closes the back-door path", path)
            kind = "is a collider" if name in colliders_on(path) else "follows a collider"
            return Reason("barred", f"It {kind}: holding it fixed would open the path", path)
        if name in self.problem.barred:
            text = "The graph leaves open whether it follows the treatment, along"
            return Reason("barred", text, self.problem.doubtful[name])
        return None

    def forbidden(self, name: str) -> Reason:
        """Why a variable on or below the causal paths cannot be held fixed."""
        if name in self.door.on_the_way:
            onward = self._upstream.path_from(name)
            path = Path(self._downstream.path_to(name).edges + onward.edges)
            return Reason("barred", "It is a mediator: holding it fixed would hide the effect along", path)
        path = self._below.path_to(name)
        source = path.nodes[0]
        kind = (
            "is a consequence of"
            if source in (*self.problem.treatments, self.problem.outcome)
            else "follows the mediator"
        )
        return Reason("barred", f"It {kind} {source}: holding it fixed would distort the effect, by", path)

    def incidental(self, name: str) -> Reason:
        """The reason for a variable that makes the set neither valid nor invalid."""
        cause, effect = listed(self.door.causes), listed(self.door.effects)
        inside = name in self.covariates
        role: Role = "adjusted" if inside else "unneeded"
        if name in self._from_effects:
            text = f"It helps to predict {effect}, which narrows the interval, by"
            spare = f"No open back-door path needs it; it only helps to predict {effect}, by"
            return Reason(role, text if inside else spare, self._from_effects.path_from(name))
        if name in self._from_causes:
            harm = "widens" if inside else "would widen"
            text = f"It adds information only about {cause}, which {harm} the interval, by"
            return Reason(role, text, self._from_causes.path_from(name))
        if name in self._screened:
            path = self._screened.path_from(name)
            screen = next(node for node in path.nodes[1:] if node in self._held)
            return Reason(role, f"It adds nothing once {screen} is held fixed, on", path)
        return Reason(role, f"No open path joins it to {cause} or {effect}")

    @cached_property
    def _held(self) -> frozenset[str]:
        return self.covariates.union(self.door.held)

    @cached_property
    def _from_causes(self) -> Walks:
        return Walks(self.door.cut, self.door.causes, self._held, self._held)

    @cached_property
    def _from_effects(self) -> Walks:
        return Walks(self.door.cut, self.door.effects, self._held, self._held)

    @cached_property
    def _screened(self) -> Walks:
        return Walks(self.door.cut, self.door.causes + self.door.effects)

    @cached_property
    def _downstream(self) -> Walks:
        return Walks(self.door.graph, self.door.causes, only=Mark.TAIL)

    @cached_property
    def _below(self) -> Walks:
        return Walks(self.door.graph, self.door.on_the_way, only=Mark.TAIL)

    @cached_property
    def _upstream(self) -> Walks:
        return Walks(self.door.graph, self.door.effects, self.door.causes, only=Mark.ARROW)


def sentences(problem: Problem, reasons: Mapping[str, Reason]) -> tuple[dict[str, str], dict[str, Path]]:
    """Each reason in full, and its path as the user drew it."""
    paths = {name: problem.drawn(reason.path) for name, reason in sorted(reasons.items()) if reason.path}
    texts = {
        name: f"{reason.text} {paths[name]}." if name in paths else f"{reason.text}."
        for name, reason in sorted(reasons.items())
    }
    return texts, paths
