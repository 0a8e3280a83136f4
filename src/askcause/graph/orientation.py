"""Directing the `--` edges of a partly directed graph.

Such a graph stands for every DAG that keeps its arrows and adds no cycle and no new collider between
unjoined variables. It is closed when each edge that all those DAGs direct alike is drawn as an arrow.
"""

import heapq
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from askcause.core.errors import InputError
from askcause.core.words import listed
from askcause.graph.draft import in_order
from askcause.graph.model import Edge, Mark, MixedGraph

G = TypeVar("G", bound=MixedGraph)


def closed(graph: G) -> G:
    """The graph with every arrow that Meek's four rules imply. Refused if no DAG fits it."""
    _Orientation(graph).extend()
    orientation = _Orientation(graph)
    orientation.close()
    return orientation.applied(graph)


def direct(graph: G, a: str, b: str) -> G:
    """The closed graph in which `a -- b` has become `a -> b`."""
    if b not in graph.undirected.get(a, ()) + graph.children.get(a, ()):
        raise InputError(f"Cannot direct {a} -> {b}: the graph has no edge {a} -- {b}.")
    orientation = _Orientation(graph)
    orientation.close()
    if b in orientation.parents[a]:
        raise InputError(f"Cannot direct {a} -> {b}: the graph's other arrows imply {b} -> {a}.")
    orientation.orient(a, b)
    orientation.close()
    return orientation.applied(graph)


def extension(graph: G) -> G:
    """One of the DAGs that the graph stands for (Dor and Tarsi, 1992). Refused if there is none."""
    orientation = _Orientation(graph)
    orientation.extend()
    return replace(orientation.applied(graph), kind="dag")


class _Orientation:
    def __init__(self, graph: MixedGraph) -> None:
        self.parents = {node: set(nodes) for node, nodes in graph.parents.items()}
        self.children = {node: set(nodes) for node, nodes in graph.children.items()}
        self.open = {node: set(nodes) for node, nodes in graph.undirected.items()}
        self.joined = {node: {edge.b for edge in edges} for node, edges in graph.edges_at.items()}

    def orient(self, a: str, b: str) -> None:
        self.open[a].discard(b)
        self.open[b].discard(a)
        self.children[a].add(b)
        self.parents[b].add(a)

    def close(self) -> None:
        waiting = set(self.open)
        while waiting:
            current, waiting = waiting, set()
            for b in current:
                implied = [a for a in self.open[b] if self._implied(a, b)]
                for a in implied:
                    self.orient(a, b)
                if implied:  # every rule that a new arrow can complete directs an edge into one of these
                    waiting |= {b} | self.open[b] | self.children[b]

    def _implied(self, a: str, b: str) -> bool:
        """Whether one of Meek's rules, in their order, turns `a -- b` into `a -> b`."""
        if not self.parents[a] <= self.joined[b] or not self.children[a].isdisjoint(self.parents[b]):
            return True
        beside = self.open[a] & self.parents[b]
        return any(
            len(beside - self.joined[c]) > 1 or (self.parents[c] - self.joined[b]) & self.joined[a]
            for c in beside
        )

    def extend(self) -> None:
        """Direct every edge, by taking away one possible last variable after another."""
        left = set(self.joined)
        waiting, queued = sorted(left), set(left)
        while waiting:
            node = heapq.heappop(waiting)
            queued.remove(node)
            around = self.joined[node] & left
            if self.children[node] & left or any(len(around - self.joined[c]) > 1 for c in self.open[node]):
                continue
            left.remove(node)
            for other in list(self.open[node]):
                self.orient(other, node)
            for other in around - queued:
                heapq.heappush(waiting, other)
            queued |= around
        if left:
            raise self._no_dag(left)

    def _no_dag(self, left: set[str]) -> InputError:
        stuck = (f"{a} -- {b}" for a in sorted(left) for b in sorted(self.open[a]) if a < b)
        return InputError(
            f"No DAG fits this graph: every way to direct {listed(stuck)} makes a cycle, or a collider "
            "(A -> B <- C with A and C unjoined) that the graph does not show. "
            "Direct some of these edges yourself, or add a missing edge."
        )

    def applied(self, graph: G) -> G:
        return replace(graph, edges=tuple(sorted(self._directed(graph.edges), key=in_order)))

    def _directed(self, edges: Iterable[Edge]) -> Iterable[Edge]:
        for edge in edges:
            if edge.at_a is edge.at_b is Mark.TAIL and edge.b not in self.open[edge.a]:
                a, b = (edge.a, edge.b) if edge.b in self.children[edge.a] else (edge.b, edge.a)
                yield Edge(a, b, stability=edge.stability)
            else:
                yield edge
