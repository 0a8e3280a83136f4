"""The mechanisms that a graph can tell apart, as steps that draw the variables in causal order."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.kinds import Mask
from askcause.core.words import listed, suggestion
from askcause.graph import Graph
from askcause.graph.model import Mark
from askcause.graph.projection import Projection, project
from askcause.graph.separation import separated

MOST_MECHANISMS = 40


@dataclass(frozen=True)
class Step:
    """`variables` are drawn together by this `mechanism`. Of earlier ones, they depend only on `given`."""

    variables: tuple[str, ...]
    given: tuple[str, ...]
    mechanism: int


@dataclass(frozen=True)
class Mechanisms:
    """The outcome is in the last step, and in the last of `members`.

    A mechanism has several steps only where another variable lies between two that share a hidden cause.
    """

    steps: tuple[Step, ...]
    members: tuple[tuple[str, ...], ...]

    @property
    def names(self) -> list[str]:
        return [", ".join(members) for members in self.members]

    @property
    def causes(self) -> list[str]:
        """Every variable but the outcome, in order."""
        return self.before(len(self.steps))[:-1]

    def by_step(self, switched: Mask) -> Mask:
        """From a column for each mechanism to one for each step."""
        return switched[:, [step.mechanism for step in self.steps]]

    def before(self, step: int) -> list[str]:
        return [name for earlier in self.steps[:step] for name in earlier.variables]

    def carried(self, step: int) -> list[str]:
        """Of the variables before a step, those that it or a later one depends on."""
        needed = {name for later in self.steps[step:] for name in later.given}
        return [name for name in self.before(step) if name in needed]


def mechanisms_of(graph: Graph, on: str, between: str) -> Mechanisms:
    """Those of the outcome and its observed ancestors, within one side of `between`."""
    _check(graph, on, between)
    names = graph.ancestors([on]).intersection(graph.observed) - {between}
    held = graph.selected.union({between}.intersection(graph.nodes)) - names
    seen = project(graph, names | held)
    parents = {name: seen.parents[name] & names for name in names}
    spouses = {name: seen.spouses[name] & names for name in names}
    # Holding a variable fixed relates its causes, just as a hidden cause of them would.
    has_causes = any(seen.parents[name] or seen.spouses[name] for name in held)
    while True:
        mechanisms = _arranged(graph, Projection(parents, spouses), on)
        if not has_causes or not (pair := _related_within_sides(graph, mechanisms, held)):
            break
        for name, other in (pair, pair[::-1]):
            spouses[name] |= {other}
    if (size := len(mechanisms.members)) > MOST_MECHANISMS:
        raise InputError(
            f"{on} and its ancestors have {size:,} mechanisms, and the limit is {MOST_MECHANISMS}. Put the "
            "variables in stages, each of which is then one mechanism."
        )
    return mechanisms


def _check(graph: Graph, on: str, between: str) -> None:
    if on not in graph.nodes:
        raise InputError(f"The graph has no variable {on!r}.{suggestion(on, graph.nodes) or ' Add it.'}")
    if on in graph.latent:
        raise InputError(f"The outcome {on} is marked as latent, so it has no mean. Ask about a column.")
    if between in graph.descendants([on]):
        raise InputError(
            f"In the graph {between} follows {on}, so the outcome itself sorts the rows into sides, and no "
            f"mechanism need have changed. If {between} in fact comes first, take it out of the graph."
        )
    causes = graph.ancestors([on])
    undecided = [
        edge
        for edge in (graph.edges if graph.kind != "dag" else ())
        if causes & {edge.a, edge.b} - {between}
        and (Mark.CIRCLE in (edge.at_a, edge.at_b) or Mark.ARROW not in (edge.at_a, edge.at_b))
    ]
    if undecided:
        raise NotIdentifiable(
            f"The graph leaves open which way {listed(undecided, most=4)} runs, and so which variable "
            "follows from which.",
            ["Give each of those edges a direction, or put the variables in stages."],
        )


def _arranged(graph: Graph, within: Projection, on: str) -> Mechanisms:
    """In a causal order that keeps each district together where it can, and the outcome's for last."""
    names = frozenset(within.parents)
    district: dict[str, frozenset[str]] = {}
    for name in names:
        if name not in district:
            found = within.district([name], names)
            district |= dict.fromkeys(found, found)
    outside = {found: within.parents_of(found) - found for found in set(district.values())}
    written = {name: at for at, name in enumerate(name for stage in graph.stages for name in stage)}
    order: list[str] = []
    while len(placed := set(order)) < len(names) - 1:
        ranked = [
            (
                not order or order[-1] not in district[name],
                on in district[name],
                not outside[district[name]] <= placed,
                written.get(name, 0),
                name,
            )
            for name in names - placed - {on}
            if within.parents[name] <= placed
        ]
        order.append(min(ranked)[-1])
    order.append(on)
    districts = list(dict.fromkeys(district[name] for name in reversed(order)))[::-1]
    steps = []
    for found, run in groupby(order, district.__getitem__):
        drawn = tuple(run)
        so_far = within.district(drawn, frozenset(order[: order.index(drawn[-1]) + 1]))
        given = (so_far | within.parents_of(so_far)).difference(drawn)
        steps.append(Step(drawn, _among(order, given), districts.index(found)))
    return Mechanisms(tuple(steps), tuple(_among(order, found) for found in districts))


def _among(order: Sequence[str], names: frozenset[str]) -> tuple[str, ...]:
    return tuple(name for name in order if name in names)


def _related_within_sides(
    graph: Graph, mechanisms: Mechanisms, held: frozenset[str]
) -> tuple[str, str] | None:
    """A variable, and an earlier one that it depends on only because the `held` are."""
    for at, step in enumerate(mechanisms.steps):
        earlier = mechanisms.before(at)
        for other in (name for name in earlier if name not in step.given):
            for name in step.variables:
                if not separated(graph, [name], [other], held.union(earlier) - {other}):
                    return name, other
    return None
