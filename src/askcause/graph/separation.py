"""Open and blocked paths (m-separation). Every search takes time linear in the size of the graph."""

from collections import deque
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TypeAlias

from askcause.graph.model import Edge, Mark, MixedGraph, Path
from askcause.graph.orientation import extension

_Arrival: TypeAlias = tuple[str, bool]
"""A node, and whether the edge that led to it has an arrowhead there."""


class Walks:
    """The shortest open walk from `sources` to every node that has one, in a graph of `->` and `<->`.

    A walk passes a collider only if it is in `colliders`, and any other node only if it is not in `blocked`.
    With `only`, it follows arrows one way: leaving by tails finds effects, by arrowheads causes.
    """

    def __init__(
        self,
        graph: MixedGraph,
        sources: Iterable[str],
        blocked: Collection[str] = (),
        colliders: Collection[str] = (),
        *,
        only: Mark | None = None,
    ) -> None:
        starts = frozenset(sources)
        self._came_by: dict[_Arrival, tuple[Edge, _Arrival]] = {}
        self.reached: dict[str, _Arrival] = {}
        """Each node that a walk ends at, nearest first."""
        arrow, edges_at = Mark.ARROW, graph.edges_at
        far = Mark.TAIL if only is arrow else arrow
        waiting = deque((node, False) for node in sorted(starts))
        while waiting:
            node, by_arrow = arrival = waiting.popleft()
            passes = node in starts or node not in blocked
            turns = node in colliders if by_arrow else passes
            for edge in edges_at[node] if passes or turns else ():
                onward = (edge.b, edge.at_b is arrow)
                if onward in self._came_by or edge.b in starts:
                    continue
                if only and (edge.at_a is not only or edge.at_b is not far):
                    continue
                if turns if edge.at_a is arrow else passes:
                    self._came_by[onward] = (edge, arrival)
                    self.reached.setdefault(edge.b, onward)
                    waiting.append(onward)

    def __contains__(self, node: str) -> bool:
        return node in self.reached

    def path_to(self, node: str) -> Path:
        return _without_loops(self._walk(self.reached[node]))

    def path_from(self, node: str) -> Path:
        return _without_loops(_backwards(self._walk(self.reached[node])))

    def length_to(self, node: str) -> int:
        """The number of edges in the walk to `node`."""
        return self._lengths[self.reached[node]]

    def last_passed(self, among: Collection[str]) -> dict[str, str]:
        """For each node, the last of `among` that the walk to it starts at or passes, if any."""
        last: dict[_Arrival, str | None] = {}
        for arrival, (edge, before) in self._came_by.items():
            last[arrival] = edge.a if edge.a in among else last.get(before)
        return {node: passed for node, arrival in self.reached.items() if (passed := last[arrival])}

    def nearest(self, targets: Collection[str]) -> Path | None:
        """The shortest path to any of `targets`."""
        return next((self.path_to(node) for node in self.reached if node in targets), None)

    def meeting(self, other: "Walks", node: str) -> Path:
        """The path from these sources to those of `other` that the two walks to `node` make together."""
        return _without_loops(self._walk(self.reached[node]) + _backwards(other._walk(other.reached[node])))

    def partings(self, other: "Walks") -> dict[str, str]:
        """For each node that both reach, the node from which both walks go on to it by the same arrows.

        The two have the same `meeting`, so a long chain below a collider needs only one.
        """
        found: dict[str, str] = {}
        for node in filter(other.__contains__, self.reached):
            edge, theirs = (walks._came_by[walks.reached[node]][0] for walks in (self, other))
            found[node] = found.get(edge.a, node) if edge == theirs and edge.at_a is Mark.TAIL else node
        return found

    @cached_property
    def _lengths(self) -> dict[_Arrival, int]:
        lengths: dict[_Arrival, int] = {}
        for arrival, (_, before) in self._came_by.items():
            lengths[arrival] = lengths.get(before, 0) + 1
        return lengths

    def _walk(self, arrival: _Arrival) -> list[Edge]:
        edges = []
        while arrival in self._came_by:
            edge, arrival = self._came_by[arrival]
            edges.append(edge)
        return edges[::-1]


def open_path(
    graph: MixedGraph, xs: Iterable[str], ys: Iterable[str], given: Iterable[str] = ()
) -> Path | None:
    """A shortest path from `xs` to `ys` that is open when `given` is held fixed."""
    held, dag = frozenset(given), member(graph)
    path = Walks(dag, xs, held, dag.ancestors(held)).nearest(frozenset(ys))
    return path and as_drawn(graph, path)


def separated(graph: MixedGraph, xs: Iterable[str], ys: Iterable[str], given: Iterable[str] = ()) -> bool:
    """Whether the graph makes `xs` independent of `ys`, given `given`."""
    return open_path(graph, xs, ys, given) is None


def blanket(graph: MixedGraph, xs: Iterable[str], among: Iterable[str]) -> frozenset[str]:
    """The fewest of `among` given which `xs` are independent of the rest of them."""
    held, dag = frozenset(among), member(graph)
    return held.intersection(Walks(dag, xs, held, dag.ancestors(held)).reached)


def directed_path(
    graph: MixedGraph, xs: Iterable[str], ys: Iterable[str], avoiding: Iterable[str] = ()
) -> Path | None:
    """A shortest path of drawn arrows from `xs` to `ys` that passes none of `avoiding`."""
    starts, ends = frozenset(xs), frozenset(ys)
    if not ends or ends.isdisjoint(graph.descendants(starts)):
        return None
    return Walks(graph, starts, frozenset(avoiding), only=Mark.TAIL).nearest(ends)


def minimal_separator(
    graph: MixedGraph,
    xs: Collection[str],
    ys: Collection[str],
    *,
    required: Iterable[str] = (),
    allowed: Iterable[str] | None = None,
) -> frozenset[str] | None:
    """A separator that holds `required` and of which nothing else can be dropped, or None if there is none.

    It is drawn from `allowed`, by default the observed variables, and lies as near to `ys` as it can.
    """
    needed, graph = frozenset(required), member(graph)
    # If any set separates, its part among these ancestors does (van der Zander and others, 2019).
    ancestors = graph.ancestors([*xs, *ys, *needed])
    chosen = (
        ancestors.intersection(graph.observed if allowed is None else allowed).difference(xs, ys) | needed
    )
    for start, end in ((ys, xs), (xs, ys)):
        reached = Walks(graph, start, chosen, ancestors).reached
        if any(node in reached for node in end):
            return None
        chosen = chosen.intersection(reached) | needed
    return chosen


def member(graph: MixedGraph) -> MixedGraph:
    """A graph of `->` and `<->` that `graph` stands for. All such graphs have the same separations.

    The searches here find one themselves; to ask many questions of a partly directed graph, pass them this.
    """
    if graph.kind == "dag":
        return graph
    if graph.kind == "pag":
        # Circles may become tails, and o-o edges then be directed as -- edges are (Zhang, 2008).
        tailed = {Mark.CIRCLE: Mark.TAIL, Mark.TAIL: Mark.TAIL, Mark.ARROW: Mark.ARROW}
        edges = tuple(Edge(edge.a, edge.b, tailed[edge.at_a], tailed[edge.at_b]) for edge in graph.edges)
        graph = replace(graph, edges=edges)
    return extension(graph)


def as_drawn(graph: MixedGraph, path: Path) -> Path:
    """A path of `member(graph)`, with the marks of `graph`."""
    if graph.kind == "dag":
        return path
    return Path(
        tuple(next(edge for edge in graph.edges_at[step.a] if edge.b == step.b) for step in path.edges)
    )


def colliders_on(path: Path) -> tuple[str, ...]:
    """The nodes at which two arrowheads meet."""
    steps = zip(path.edges, path.edges[1:], strict=False)
    return tuple(before.b for before, after in steps if before.at_b is after.at_a is Mark.ARROW)


def _backwards(walk: Sequence[Edge]) -> list[Edge]:
    return [edge.flipped() for edge in reversed(walk)]


def _without_loops(walk: Sequence[Edge]) -> Path:
    """An open walk stays open when each node is left by the last edge that leaves it."""
    last_exit = {edge.a: edge for edge in walk}
    edges = [last_exit[walk[0].a]]
    while edges[-1].b != walk[-1].b:
        edges.append(last_exit[edges[-1].b])
    return Path(tuple(edges))
