"""Paths that may or may not be causal, in a graph that is only partly directed."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

from askcause.graph.model import Edge, Mark, MixedGraph, Path, reach


def possible_effects(graph: MixedGraph, causes: Sequence[str]) -> dict[str, Path]:
    """All that may follow `causes`, each with a shortest path that may be causal."""
    found: dict[str, Path] = {}
    for cause in sorted(causes):
        for path in _possibly_causal(graph, cause, graph.edges_at[cause], causes):
            found.setdefault(path.edges[-1].b, path)
    return found


def undecided_paths(graph: MixedGraph, causes: Sequence[str], effects: Sequence[str]) -> Iterator[Path]:
    """For each edge in doubt at a cause, the shortest path that it starts and that may cause an effect."""
    for cause in causes:
        for edge in graph.edges_at[cause]:
            if _in_doubt(graph, edge):
                paths = _possibly_causal(graph, cause, [edge], causes)
                yield from islice((path for path in paths if path.edges[-1].b in effects), 1)


def forbidden_in_pag(graph: MixedGraph, causes: Sequence[str], effect: str) -> frozenset[str]:
    """What may lie on a causal path, or follow something that does."""
    onward: dict[str, list[str]] = {name: [] for name in graph.nodes}
    backward: dict[str, list[str]] = {name: [] for name in graph.nodes}
    for name, edges in graph.edges_at.items():
        for edge in _leaving(edges):
            if name not in causes:
                onward[name].append(edge.b)
                backward[edge.b].append(name)
    after = possible_effects(graph, causes)
    return reach(reach([effect], backward).intersection(after), onward).intersection(after)


def _possibly_causal(
    graph: MixedGraph, start: str, first: Iterable[Edge], avoiding: Sequence[str]
) -> Iterator[Path]:
    """Paths from `start`, by an edge of `first`, to all that such a path can reach, shortest first.

    No arrow may point back, along the path or across it (Perković and others, 2017). Past its first edge a
    path may as well take every shortcut, and then an arrow can cross it only to its start.
    """
    barred = {*avoiding, *graph.parents[start]}
    untaken: dict[str, list[Edge]] = {}
    waiting: deque[tuple[Edge, ...]] = deque((edge,) for edge in _leaving(first))
    while waiting:
        edges = waiting.popleft()
        previous, name = edges[-1].a, edges[-1].b
        if name in barred:
            continue
        if name not in untaken:
            yield Path(edges)
            untaken[name] = _leaving(graph.edges_at[name])
        skipped = {previous}
        if graph.kind == "pdag" and len(edges) > 1 and untaken[name]:
            skipped.update(edge.b for edge in graph.edges_at[previous])
        waiting += [(*edges, edge) for edge in untaken[name] if edge.b not in skipped]
        untaken[name] = [edge for edge in untaken[name] if edge.b in skipped]


def _leaving(edges: Iterable[Edge]) -> list[Edge]:
    return [edge for edge in edges if edge.at_a is not Mark.ARROW]


def _in_doubt(graph: MixedGraph, edge: Edge) -> bool:
    """Whether an edge may be a plain arrow out of its first end, and may be something else."""
    if graph.kind != "pag":
        return edge.at_a is edge.at_b is Mark.TAIL
    return edge.at_a is Mark.CIRCLE or (edge.at_a is Mark.TAIL and not _is_visible(graph, edge))


def _is_visible(graph: MixedGraph, arrow: Edge) -> bool:
    """Whether a PAG rules out a hidden common cause beside an arrow (Zhang, 2008)."""
    beside_effect = {edge.b for edge in graph.edges_at[arrow.b]} | {arrow.b}
    causes = set(graph.parents[arrow.b])
    chain = reach([arrow.a], {name: causes.intersection(graph.spouses[name]) for name in causes})
    return any(
        edge.at_a is Mark.ARROW and edge.b not in beside_effect
        for name in chain
        for edge in graph.edges_at[name]
    )
