"""The mixed graph: named variables, and edges with a mark at each end."""

import operator
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from typing import Literal, TypeAlias

from askcause.core.notices import Notice

GraphKind: TypeAlias = Literal["dag", "pdag", "pag"]


class Mark(Enum):
    TAIL = "-"
    ARROW = ">"
    CIRCLE = "o"


@dataclass(frozen=True)
class Edge:
    """`a -> b` has a tail at `a` and an arrow at `b`. `stability` is the share of resamples that found it."""

    a: str
    b: str
    at_a: Mark = Mark.TAIL
    at_b: Mark = Mark.ARROW
    stability: float | None = field(default=None, compare=False)

    @property
    def symbol(self) -> str:
        left = {Mark.TAIL: "", Mark.ARROW: "<", Mark.CIRCLE: "o"}[self.at_a]
        right = {Mark.TAIL: "", Mark.ARROW: ">", Mark.CIRCLE: "o"}[self.at_b]
        return f"{left}-{right}" if left or right else "--"

    def flipped(self) -> "Edge":
        """The same edge, read from `b` to `a`."""
        return Edge(self.b, self.a, self.at_b, self.at_a, self.stability)

    def __str__(self) -> str:
        return f"{self.a} {self.symbol} {self.b}"


@dataclass(frozen=True)
class Path:
    """Edges end to end, each read in the direction of travel."""

    edges: tuple[Edge, ...]

    @property
    def nodes(self) -> tuple[str, ...]:
        return (self.edges[0].a, *(edge.b for edge in self.edges))

    def __str__(self) -> str:
        return " ".join([self.edges[0].a, *(f"{edge.symbol} {edge.b}" for edge in self.edges)])


@dataclass(frozen=True)
class MixedGraph:
    """A `dag` has `->` and `<->` edges and may have latents; a `pdag` has `->` and `--`; a `pag` has circles.

    `nodes` and `edges` are sorted. Making one checks nothing, so that algorithms can cut graphs cheaply.
    `stages` and `randomised` are kept where the edges are just those that they allow (see `stages.py`).
    """

    nodes: tuple[str, ...]
    edges: tuple[Edge, ...]
    latent: frozenset[str] = frozenset()
    kind: GraphKind = "dag"
    warnings: tuple[Notice, ...] = field(default=(), compare=False)
    selected: frozenset[str] = frozenset()
    stages: tuple[tuple[str, ...], ...] = field(default=(), compare=False, kw_only=True)
    randomised: frozenset[str] = field(default=frozenset(), compare=False, kw_only=True)

    @property
    def observed(self) -> tuple[str, ...]:
        return tuple(node for node in self.nodes if node not in self.latent)

    @cached_property
    def stage_of(self) -> Mapping[str, int]:
        """Each variable's stage, counted from 1; empty if the graph has no stages."""
        return {name: number for number, stage in enumerate(self.stages, 1) for name in stage}

    @cached_property
    def edges_at(self) -> Mapping[str, tuple[Edge, ...]]:
        """Each node's edges, read from that node outwards."""
        found: dict[str, list[Edge]] = {node: [] for node in self.nodes}
        for edge in self.edges:
            found[edge.a].append(edge)
            found[edge.b].append(edge.flipped())
        return {node: tuple(edges) for node, edges in found.items()}

    @cached_property
    def parents(self) -> Mapping[str, tuple[str, ...]]:
        if not self.stages:
            return self._neighbours(Mark.ARROW, Mark.TAIL)
        earlier = self._in_stages(operator.lt, self.nodes)
        return {node: () if node in self.randomised else earlier[node] for node in self.nodes}

    @cached_property
    def children(self) -> Mapping[str, tuple[str, ...]]:
        if not self.stages:
            return self._neighbours(Mark.TAIL, Mark.ARROW)
        return self._in_stages(operator.gt, [node for node in self.nodes if node not in self.randomised])

    @cached_property
    def spouses(self) -> Mapping[str, tuple[str, ...]]:
        """Those joined by `<->`."""
        return self._neighbours(Mark.ARROW, Mark.ARROW)

    @cached_property
    def undirected(self) -> Mapping[str, tuple[str, ...]]:
        """Those joined by `--`."""
        return self._neighbours(Mark.TAIL, Mark.TAIL)

    def ancestors(self, nodes: Iterable[str]) -> frozenset[str]:
        """`nodes` and all that have a directed path to one of them."""
        return reach(nodes, self.parents)

    def descendants(self, nodes: Iterable[str]) -> frozenset[str]:
        """`nodes` and all that have a directed path from one of them."""
        return reach(nodes, self.children)

    def with_edges(self, edges: Iterable[Edge]) -> "MixedGraph":
        """The same variables with other edges, which stages no longer describe."""
        return MixedGraph(self.nodes, tuple(edges), self.latent, self.kind, self.warnings, self.selected)

    def _in_stages(
        self, side: Callable[[int, int], bool], among: Sequence[str]
    ) -> dict[str, tuple[str, ...]]:
        """For each node, those of `among` on one side of its stage. Reading the edges would be far slower."""
        stage_of = self.stage_of
        found = {at: tuple(n for n in among if side(stage_of[n], at)) for at in set(stage_of.values())}
        return {node: found[stage_of[node]] for node in self.nodes}

    def _neighbours(self, near: Mark, far: Mark) -> dict[str, tuple[str, ...]]:
        return {
            node: tuple(edge.b for edge in edges if edge.at_a is near and edge.at_b is far)
            for node, edges in self.edges_at.items()
        }


def reach(start: Iterable[str], step: Mapping[str, Iterable[str]]) -> frozenset[str]:
    """`start` and all that repeated steps lead to."""
    seen = set(start)
    waiting = list(seen)
    while waiting:
        for node in step[waiting.pop()]:
            if node not in seen:
                seen.add(node)
                waiting.append(node)
    return frozenset(seen)
