"""Why each variable is in or out of a plan, with the path that decides it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Literal, NamedTuple, TypeAlias

from askcause.core.words import listed
from askcause.graph.model import Mark, Path
from askcause.graph.separation import Walks, colliders_on
from askcause.identify.criterion import BackDoor, Criterion
from askcause.identify.problem import Problem
from askcause.identify.staged import in_stages, stage_reason

Role: TypeAlias = Literal[
    "treatment", "outcome", "adjusted", "mediator", "instrument", "used", "barred", "unneeded", "latent"
]


_MOST_EDGES_SPELLED = 30


class LongPath(NamedTuple):
    """A path too long to read, which is traced only on demand: a chain of n variables has n of them."""

    length: int
    trace: Callable[[], Path]


class Reason(NamedTuple):
    """`text` is completed by the `path`, if there is one."""

    role: Role
    text: str
    path: Path | LongPath | None = None

    def spelled(self, problem: Problem) -> str:
        """With the path as the user drew it."""
        if isinstance(self.path, LongPath):
            return f"{self.text} a path of {self.path.length:,} edges"
        return f"{self.text} {problem.drawn(self.path)}" if self.path else self.text


def question_reasons(problem: Problem) -> dict[str, Reason]:
    """The reasons that no route changes."""
    reasons = dict.fromkeys(problem.graph.latent, Reason("latent", "It is not measured"))
    reasons |= dict.fromkeys(
        problem.context, Reason("adjusted", "The question asks for the effect at its values")
    )
    reasons |= dict.fromkeys(problem.treatments, Reason("treatment", "It is the treatment"))
    return reasons | {problem.outcome: Reason("outcome", "It is the outcome")}


def selection_reasons(problem: Problem, covariates: Sequence[str]) -> dict[str, Reason]:
    """For the variables that decided which rows are in the table."""
    decided = "It decided which rows are in the table"
    reasons = {
        name: Reason(
            "latent" if name in problem.graph.latent else "unneeded",
            f"{decided}, so it is held fixed already",
        )
        for name in problem.held
    }
    adjusted = Reason("adjusted", f"{decided}, and is held fixed in case it still varies there")
    return reasons | {name: adjusted for name in (*problem.held, *problem.also_held) if name in covariates}


def judges_of(problem: Problem, criterion: Criterion, covariates: frozenset[str]) -> list["Judge"]:
    return [Judge(problem, door, covariates) for door in criterion.doors]


def covariate_reasons(problem: Problem, judges: Sequence["Judge"]) -> dict[str, Reason]:
    """A reason for every variable, from the first door that it matters to."""
    reasons = question_reasons(problem)
    named = problem.estimand.variables
    staged = in_stages(problem)
    for name in problem.graph.observed:
        if name in named and name not in problem.context:
            continue
        if staged:
            if name not in problem.context:
                held = any(name in judge.covariates for judge in judges)
                reasons[name] = Reason(*stage_reason(problem, name, held))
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
        door = self.door
        if name in door.causes + door.effects:
            return None
        if name in door.forbidden:
            return self.forbidden(name)
        if name in self._partings:
            path = self._from_causes.meeting(self._from_effects, self._partings[name])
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
            before, after = self._downstream, self._upstream
            length = before.length_to(name) + after.length_to(name)
            path = _traced(length, lambda: Path(before.path_to(name).edges + after.path_from(name).edges))
            return Reason("barred", "It is a mediator: holding it fixed would hide the effect along", path)
        path = _traced(self._below.length_to(name), partial(self._below.path_to, name))
        source = self._sources[name]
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
            return Reason(role, text if inside else spare, _path_from(self._from_effects, name))
        if name in self._from_causes:
            harm = "widens" if inside else "would widen"
            text = f"It adds information only about {cause}, which {harm} the interval, by"
            return Reason(role, text, _path_from(self._from_causes, name))
        if name in self._screened:
            text = f"It adds nothing once {self._screens[name]} is held fixed, on"
            return Reason(role, text, _path_from(self._screened, name))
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
    def _partings(self) -> Mapping[str, str]:
        return self._from_causes.partings(self._from_effects)

    @cached_property
    def _screened(self) -> Walks:
        return Walks(self.door.cut, self.door.causes + self.door.effects)

    @cached_property
    def _screens(self) -> Mapping[str, str]:
        return self._screened.last_passed(self._held)

    @cached_property
    def _sources(self) -> Mapping[str, str]:
        return self._below.last_passed(self.door.on_the_way)

    @cached_property
    def _downstream(self) -> Walks:
        return Walks(self.door.graph, self.door.causes, only=Mark.TAIL)

    @cached_property
    def _below(self) -> Walks:
        return Walks(self.door.graph, self.door.on_the_way, only=Mark.TAIL)

    @cached_property
    def _upstream(self) -> Walks:
        return Walks(self.door.graph, self.door.effects, self.door.causes, only=Mark.ARROW)


def _traced(length: int, trace: Callable[[], Path]) -> Path | LongPath:
    return trace() if length <= _MOST_EDGES_SPELLED else LongPath(length, trace)


def _path_from(walks: Walks, name: str) -> Path | LongPath:
    return _traced(walks.length_to(name), partial(walks.path_from, name))


class _Paths(Mapping[str, Path]):
    """Paths as the user drew them. A long one is traced when it is looked up."""

    def __init__(self, problem: Problem, paths: Mapping[str, Path | LongPath]) -> None:
        self._problem, self._paths = problem, paths

    def __getitem__(self, name: str) -> Path:
        path = self._paths[name]
        return self._problem.drawn(path.trace() if isinstance(path, LongPath) else path)

    def __iter__(self) -> Iterator[str]:
        return iter(self._paths)

    def __len__(self) -> int:
        return len(self._paths)

    def __reduce__(self) -> tuple[type, tuple[dict[str, Path]]]:
        return dict, (dict(self),)


def sentences(problem: Problem, reasons: Mapping[str, Reason]) -> tuple[dict[str, str], Mapping[str, Path]]:
    """Each reason in full, and its path as the user drew it."""
    texts = {name: f"{reasons[name].spelled(problem)}." for name in sorted(reasons)}
    found = {name: path for name in texts if (path := reasons[name].path)}
    paths = _Paths(problem, found)
    return texts, paths if any(isinstance(path, LongPath) for path in found.values()) else dict(paths)
