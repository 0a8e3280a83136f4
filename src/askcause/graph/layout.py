"""Which part of a graph is drawn, and where each box and line goes. Lengths are in points."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats
from askcause.graph.model import Edge, Mark, MixedGraph
from askcause.graph.surgery import restricted

MOST_NODES, MOST_EDGES = 24, 50
FEWEST_TWINS = 5
_WIDEST = 640


@dataclass(frozen=True)
class Layout:
    """The centre of each box and the corners of each edge's line, from `a` to `b`. y grows downwards."""

    centres: Mapping[str, Floats]
    lines: Mapping[Edge, Floats]
    size: Floats


def twins_in(graph: MixedGraph, roles: Mapping[str, str], apart: Collection[str]) -> dict[str, list[str]]:
    """Crowds with one role and the same edges, which can share a box, each under its first name."""
    crowds = defaultdict(list)
    for node in graph.nodes:
        if node not in apart:
            edges = frozenset((edge.b, edge.symbol) for edge in graph.edges_at[node])
            crowds[roles.get(node), node in graph.latent, edges].append(node)
    return {crowd[0]: crowd for crowd in crowds.values() if len(crowd) >= FEWEST_TWINS}


def cut_down(graph: MixedGraph, important: Sequence[str]) -> MixedGraph:
    """As much as can be read: `important` in order, then their neighbours, the best connected first."""
    if len(graph.nodes) <= MOST_NODES and len(graph.edges) <= MOST_EDGES:
        return graph
    core = dict.fromkeys(node for node in important if node in graph.edges_at)
    links = {node: sum(not core or edge.b in core for edge in graph.edges_at[node]) for node in graph.nodes}
    near = sorted((node for node in graph.nodes if links[node] and node not in core), key=lambda n: -links[n])
    kept: set[str] = set()
    edges = 0
    for node in [*core, *near][:MOST_NODES]:
        edges += sum(edge.b in kept for edge in graph.edges_at[node])
        if edges > MOST_EDGES:
            break
        kept.add(node)
    return restricted(graph, kept or graph.nodes[:MOST_NODES])


def lay_out(graph: MixedGraph, sizes: Mapping[str, tuple[float, float]], gap: float) -> Layout:
    """Causes to the left of their effects, or above them where that makes a wide picture narrower."""
    across = _layered(graph, sizes, gap, "leftright")
    if across.size[0] <= _WIDEST:
        return across
    return min(across, _layered(graph, sizes, gap, "topbottom"), key=lambda layout: layout.size[0])


def _layered(
    graph: MixedGraph, sizes: Mapping[str, tuple[float, float]], gap: float, direction: str
) -> Layout:
    import graphlay

    request = graphlay.Graph()
    index = {node: request.node(width=sizes[node][0], height=sizes[node][1]) for node in graph.nodes}
    depth = {node: (len(graph.ancestors([node])), node) for node in graph.nodes}
    # graphlay runs a second edge between two boxes along their borders, so it is given one for each pair.
    pairs = list(dict.fromkeys(_in_order(edge, depth) for edge in graph.edges))
    for first, second in pairs:
        request.edge(index[first], index[second])
    spacing = {
        "layer_gap": gap,
        "node_gap": 20,
        "dummy_gap": 14,
        "isolated_gap": 20,
        "isolated_max_columns": 5,
    }
    options = {"direction": direction, "routing": {"style": "diagonal"}, "spacing": spacing}
    drawn = graphlay.layout(request, options=options)
    low, high = (_point(drawn.bounds[corner]) for corner in ("min", "max"))
    routes = {
        pair: np.array([_point(corner) - low for corner in line["points"]])
        for pair, line in zip(pairs, drawn.edges, strict=True)
    }

    def line(edge: Edge) -> Floats:
        pair = _in_order(edge, depth)
        corners = routes[pair] if pair[0] == edge.a else routes[pair][::-1]
        doubled = edge.symbol == "<->" and pair[1] in graph.children[pair[0]]
        return _bowed(corners) if doubled else corners

    centres = {node: _point(drawn.nodes[index[node]]["center"]) - low for node in graph.nodes}
    return Layout(centres, {edge: line(edge) for edge in graph.edges}, high - low)


def _in_order(edge: Edge, depth: Mapping[str, tuple[int, str]]) -> tuple[str, str]:
    """The edge's two ends, the likelier cause first."""
    backwards = depth[edge.a] > depth[edge.b]
    if (edge.at_a is Mark.ARROW) != (edge.at_b is Mark.ARROW):
        backwards = edge.at_a is Mark.ARROW
    return (edge.b, edge.a) if backwards else (edge.a, edge.b)


def _bowed(corners: Floats) -> Floats:
    """An arc beside a line."""
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1))])
    steps = np.linspace(0, 1, 7)
    points = np.column_stack([np.interp(steps * along[-1], along, axis) for axis in corners.T])
    dx, dy = (corners[-1] - corners[0]) / np.linalg.norm(corners[-1] - corners[0])
    arc: Floats = points + np.outer(8 + 7 * np.sin(np.pi * steps), [dy, -dx])
    return arc


def _point(point: Mapping[str, float]) -> Floats:
    return np.array([point["x"], point["y"]], dtype=float)
