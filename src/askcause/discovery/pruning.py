"""A search within stages: which of the edges that they allow the table gives no sign of."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.words import counted, listed
from askcause.discovery.knowledge import Knowledge
from askcause.discovery.mending import as_pdag
from askcause.graph import Graph, as_graph
from askcause.graph.draft import canonical
from askcause.graph.model import Edge, Mark
from askcause.graph.stages import how_to_split

_MOST_TOLD = 3


def checked_stages(stages: Any, encoding: str | None) -> Graph:
    graph = Graph.staged(stages) if isinstance(stages, list | tuple) else as_graph(stages, encoding)
    if not graph.stages:
        raise InputError(
            "stages must be an order in time, as in 'stages { Age Sex; Drug; Cure }', and this graph has "
            "edges of its own. To test such a graph against the table, use check."
        )
    if graph.latent:
        raise InputError(f"No search can see {listed(sorted(graph.latent))}. Take latents out of the stages.")
    return graph


def knowledge_of(staged: Graph, required: Any, forbidden: Any) -> Knowledge:
    """The search may join peers, since it would otherwise put what they share down to other arrows."""
    given = Knowledge.of(staged.stages, required, forbidden)
    for a, b in sorted(given.required):
        if conflict := f"{b} is randomised." if b in staged.randomised else how_to_split(staged, a, b):
            raise InputError(f"The required arrow {a} -> {b} is not one that the stages allow. {conflict}")
    ruled_out = {
        arrow
        for name in staged.randomised
        for other in staged.nodes
        if other != name and other not in staged.children[name]
        for arrow in ((name, other), (other, name))
    }
    return replace(given, forbidden=given.forbidden | ruled_out)


def within(staged: Graph, found: Sequence[Edge], knowledge: Knowledge) -> tuple[list[Edge], list[Notice]]:
    """The edges of the stages that the search found. Peers that it joined share a hidden cause."""
    peers = [edge for edge in found if edge.b in staged.spouses[edge.a]]
    arrows, notices = as_pdag(staged.nodes, [edge for edge in found if edge not in peers], knowledge)
    shared = {
        canonical(Edge(edge.a, edge.b, Mark.ARROW, Mark.ARROW))
        for edge in peers
        if not {(edge.a, edge.b), (edge.b, edge.a)} <= knowledge.forbidden
    }
    return [*arrows, *sorted(shared, key=str)], notices


def removals(staged: Graph, kept: Graph) -> tuple[tuple[Edge, ...], list[Notice]]:
    """The edges that would go, and the gist of them."""
    seen = set(kept.edges)
    removed = tuple(edge for edge in staged.edges if edge not in seen)
    summary = (
        f"Of the {counted(len(staged.edges), 'edge')} that the stages allow, the search would remove "
        f"{len(removed):,}; the graph's text lists them. An edge too weak to find can still bias an answer, "
        "so remove only those that you also disbelieve."
    )
    messages = [summary, *_into_last_stage(staged, kept)] if removed else []
    return removed, [Notice("would_remove", message) for message in messages]


def _into_last_stage(staged: Graph, kept: Graph) -> Iterator[str]:
    for name in staged.stages[-1][:_MOST_TOLD]:
        if lost := sorted(set(staged.parents[name]).difference(kept.parents[name])):
            yield (
                f"Of the arrows into {name} it would keep {listed(kept.parents[name], most=20) or 'none'}, "
                f"and remove {listed(lost, most=20)}."
            )
