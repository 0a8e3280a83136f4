"""Graphs with edges or variables cut away."""

from collections.abc import Collection
from dataclasses import replace

from askcause.graph.model import Edge, Mark, MixedGraph


def restricted(graph: MixedGraph, nodes: Collection[str]) -> MixedGraph:
    """Only `nodes`, and the edges among them."""
    kept = frozenset(nodes)
    edges = tuple(edge for edge in graph.edges if edge.a in kept and edge.b in kept)
    return replace(
        graph.with_edges(edges),
        nodes=tuple(sorted(kept)),
        latent=graph.latent & kept,
        selected=graph.selected & kept,
    )


def without_causes(graph: MixedGraph, nodes: Collection[str]) -> MixedGraph:
    """The graph after an intervention on `nodes`: no arrowhead points at them."""

    def enters(edge: Edge) -> bool:
        return (edge.b in nodes and edge.at_b is Mark.ARROW) or (edge.a in nodes and edge.at_a is Mark.ARROW)

    return graph.with_edges(edge for edge in graph.edges if not enters(edge))


def without_effects(
    graph: MixedGraph, nodes: Collection[str], on: Collection[str] | None = None
) -> MixedGraph:
    """The graph without the arrows that leave `nodes`: all of them, or those that end in `on`."""

    def leaves(edge: Edge) -> bool:
        if edge.at_a is edge.at_b:
            return False
        tail, head = (edge.a, edge.b) if edge.at_a is Mark.TAIL else (edge.b, edge.a)
        return tail in nodes and (on is None or head in on)

    return graph.with_edges(edge for edge in graph.edges if not leaves(edge))
