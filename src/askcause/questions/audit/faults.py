"""What the graph holds against a model's columns, as a way to find one variable's effect."""

from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from askcause.core.words import listed
from askcause.graph.model import Mark, Path
from askcause.graph.separation import Walks, colliders_on, directed_path, open_path
from askcause.identify.criterion import BackDoor
from askcause.identify.partial import pose
from askcause.identify.plans import Plan
from askcause.identify.problem import Problem

FaultKind: TypeAlias = Literal["collider", "confounder", "leak", "mediator", "absent", "twin"]


class Fault(NamedTuple):
    """`culprits` are the variables on or below `path` that do the harm. `text` is completed by the path."""

    kind: FaultKind
    culprits: tuple[str, ...]
    text: str
    path: Path

    def __str__(self) -> str:
        return f"{self.text} {self.path}."


def faults_of(plan: Plan, columns: Sequence[str]) -> list[Fault]:
    """`columns` are the model's, the weightiest first. With no fault, a good fit gives the causal effect."""
    problem = pose(plan.estimand, plan.graph)
    [name] = problem.treatments
    held = frozenset(problem.graph.observed).intersection(columns) - {name}
    if name not in columns:
        text = f"The model has no column {name}, so it cannot show the effect along"
        path = directed_path(problem.dag, [name], [problem.outcome])
        found = [Fault("absent", (), text, path)] if path else []
    else:
        door = BackDoor(problem.dag, (name,), (problem.outcome,))
        found = [
            *_leak(problem, held),
            *_open_paths(problem, door, held),
            *_mediator(problem, door, held, columns),
        ]
        found = found or list(_twin(problem, held, columns))
    return [fault._replace(path=problem.drawn(fault.path)) for fault in found]


def _leak(problem: Problem, held: frozenset[str]) -> Iterator[Fault]:
    [name], on = problem.treatments, problem.outcome
    if path := directed_path(problem.dag, [on], [name]):
        yield Fault(
            "leak", (), f"{name} is a consequence of {on}, not a cause: the outcome leaks into it by", path
        )
    elif problem.has_effect and (path := directed_path(problem.dag, [on], held)):
        leak = path.nodes[-1]
        text = f"The model reads {leak}, a consequence of {on}, which takes the credit from its causes by"
        yield Fault("leak", (leak,), text, path)


def _open_paths(problem: Problem, door: BackDoor, held: frozenset[str]) -> Iterator[Fault]:
    """The shortest open path, and the next once that one is mended."""
    for fault in _open_path(problem, door, held):
        yield fault
        mended = held.symmetric_difference(fault.culprits)
        # Adding a confounder may open a collider that the model itself does not.
        yield from (
            other
            for other in _open_path(problem, door, mended)
            if other.path != fault.path and _is_open(problem, other.path, held)
        )


def _is_open(problem: Problem, path: Path, held: frozenset[str]) -> bool:
    colliders = set(colliders_on(path))
    return colliders <= problem.dag.ancestors(held) and held.isdisjoint(set(path.nodes) - colliders)


def _open_path(problem: Problem, door: BackDoor, held: frozenset[str]) -> Iterator[Fault]:
    [name], on, dag = problem.treatments, problem.outcome, problem.dag
    path = door.open_path(held)
    if path is None or (name in dag.descendants([on]) and not colliders_on(path)):
        return
    if colliders := colliders_on(path):
        collider = colliders[0]
        below = None if collider in held else directed_path(dag, [collider], held)
        opener = below.nodes[-1] if below else collider
        what = (
            f"{opener} fixed, which follows the collider {collider} and so"
            if below
            else f"the collider {opener} fixed, which"
        )
        yield Fault("collider", (opener,), f"The model holds {what} opens the non-causal path", path)
    elif lacking := _closer(problem, door, path):
        text = f"The model lacks the confounder {lacking}, so it credits {name} with what comes by"
        yield Fault("confounder", (lacking,), text, path)
    else:
        hidden = listed(node for node in path.nodes if node in dag.latent)
        cause = f"the unmeasured {hidden}" if hidden else "an unmeasured common cause"
        yield Fault("confounder", (), f"{name} stands in for {cause}, by", path)


def _closer(problem: Problem, door: BackDoor, path: Path) -> str | None:
    """A column that would close a path without colliders: the common cause itself, if it is measured."""
    steps = list(zip(path.edges, path.edges[1:], strict=False))
    steps.sort(key=lambda step: not step[0].at_b is step[1].at_a is Mark.TAIL)
    barred = problem.dag.latent | door.forbidden
    return next((before.b for before, _ in steps if before.b not in barred), None)


def _mediator(
    problem: Problem, door: BackDoor, held: frozenset[str], columns: Sequence[str]
) -> Iterator[Fault]:
    dag, on = problem.dag, problem.outcome
    downstream = Walks(dag, problem.treatments, held, only=Mark.TAIL)
    mediators = door.on_the_way - {on}
    if first := [node for node in columns if node in mediators and node in downstream]:
        onward = directed_path(dag, first[:1], [on])
        assert onward
        path = Path(downstream.path_to(first[0]).edges + onward.edges)
        what = f"mediator {first[0]}" if len(first) == 1 else f"mediators {listed(first, most=4)}"
        text = f"The model holds the {what} fixed, which hides the effect along"
        yield Fault("mediator", tuple(first), text, path)
    elif below := directed_path(dag, mediators, held, avoiding=[on]):
        mediator, echo = below.nodes[0], below.nodes[-1]
        text = f"The model holds {echo} fixed, which follows the mediator {mediator} and dims the effect, by"
        yield Fault("mediator", (echo,), text, Path(downstream.path_to(mediator).edges + below.edges))


def _twin(problem: Problem, held: frozenset[str], columns: Sequence[str]) -> Iterator[Fault]:
    """A perfect fit would ignore a variable that only echoes another column. A real one splits the credit."""
    [name], on = problem.treatments, problem.outcome
    for twin in () if problem.has_effect else columns:
        if twin in held and (path := open_path(problem.dag, [name], [on], held - {twin})):
            yield Fault(
                "twin", (), f"The model probably gives {name} part of the credit for {twin}, by", path
            )
            return
