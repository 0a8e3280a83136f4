"""Other libraries' graphs as drafts. They are told apart by their classes, so that none need be imported."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from askcause.core.errors import InputError
from askcause.graph.attributes import drawn_edge
from askcause.graph.draft import MOST_EDGES, MOST_VARIABLES, Draft, check_limit
from askcause.graph.model import Edge, Mark

_GML_SHAPES = {"circle": "odot", "transparent_circle": "odot"}
_GML_DIRECTIONS = {"last": "forward", "first": "back", "both": "both", "none": "none"}


def from_object(source: Any) -> Draft:
    if isinstance(source, dict) and _is(source.get("G"), "causallearn", "GeneralGraph"):
        return _from_causal_learn(source["G"], Draft(discovered="GES"))
    if isinstance(source, tuple) and source and _is(source[0], "causallearn", "GeneralGraph"):
        return _from_causal_learn(source[0], Draft("pag", discovered="FCI"))
    if _is(source, "causallearn", "CausalGraph"):
        return _from_causal_learn(source.G, Draft(discovered="PC"))
    if _is(source, "causallearn", "GeneralGraph"):
        return _from_causal_learn(source, Draft())
    if _is(source, "networkx", "Graph"):
        return _from_networkx(source)
    if _is(source, "pyagrum", "CausalModel"):
        return _from_causal_model(source)
    if _is(source, "pyagrum", "BayesNet", "EssentialGraph", "DAG", "PDAG", "MixedGraph", "PAG"):
        return _from_pyagrum(source)
    raise InputError(
        f"Cannot use a value of type {type(source).__name__} as a graph. Give text such as 'A -> B; A -> C', "
        "a file's path, a Graph (Graph.staged takes a list of stages, Graph.of a list of edges), or a graph "
        "from networkx, causal-learn or pyAgrum."
    )


def add_nodes(draft: Draft, names: Mapping[Any, str], attributes: Mapping[Any, Mapping[Any, Any]]) -> Draft:
    _named(draft, names)
    for node, name in names.items():
        for key, value in attributes[node].items():
            draft.describe(name, str(key), value)
    return draft


def edge_with(a: str, symbol: str, b: str, attributes: Mapping[Any, Any]) -> Edge:
    """The edge as it is drawn, by Graphviz's attributes or by the `graphics` of GML."""
    texts = {key: str(value) for key, value in attributes.items()}
    graphics = attributes.get("graphics")
    drawing = (
        {key: str(value).lower() for key, value in graphics.items()} if isinstance(graphics, dict) else {}
    )
    if "sourceArrow" in drawing or "targetArrow" in drawing:
        tail, head = (drawing.get(end, "none") for end in ("sourceArrow", "targetArrow"))
        texts |= {
            "dir": "both",
            "arrowtail": _GML_SHAPES.get(tail, tail),
            "arrowhead": _GML_SHAPES.get(head, head),
        }
    elif drawing.get("arrow") in _GML_DIRECTIONS:
        texts["dir"] = _GML_DIRECTIONS[drawing["arrow"]]
    return drawn_edge(a, symbol, b, texts)


def settle_hidden_causes(draft: Draft) -> Draft:
    """From a discovery program, `<->` means a PAG, whose arrows claim less than those of a DAG."""
    symbols = {edge.symbol for edge in draft.edges}
    if "<->" in symbols and "--" not in symbols:
        draft.kind = "pag"
    return draft


def _from_networkx(graph: Any) -> Draft:
    check_limit(len(graph), MOST_VARIABLES, "variables")
    check_limit(graph.number_of_edges(), MOST_EDGES, "edges")
    draft = add_nodes(Draft(), {node: str(node) for node in graph}, graph.nodes)
    for a, b, attributes in graph.edges(data=True):
        if graph.is_directed():
            draft.add_edge(edge_with(str(a), "->", str(b), attributes))
        else:  # it does not keep which end was the source, so a drawing's arrowheads cannot be placed
            draft.add_edge(edge_with(str(a), "--", str(b), {**attributes, "graphics": None}))
    return draft


def _from_causal_learn(graph: Any, draft: Draft) -> Draft:
    _named(draft, dict(enumerate(str(node.get_name()) for node in graph.get_nodes())))
    draft.latent = {
        str(node.get_name()) for node in graph.get_nodes() if node.get_node_type().name == "LATENT"
    }
    for edge in graph.get_graph_edges():
        a, b = str(edge.get_node1().get_name()), str(edge.get_node2().get_name())
        draft.add_edge(Edge(a, b, Mark[edge.get_endpoint1().name], Mark[edge.get_endpoint2().name]))
    return settle_hidden_causes(draft)


def _from_causal_model(model: Any) -> Draft:
    if not hasattr(model, "causalDAG"):
        raise InputError(
            "This CausalModel is of pyAgrum 2. Upgrade to pyAgrum 3, or write its edges as text."
        )
    graph = model.causalDAG()
    names = {node: model.nameFromId(node) for node in graph.nodes()}
    draft = _named(Draft(latent=set(model.latentVariablesNames())), names)
    for a, b in graph.arcs():
        draft.add_edge(Edge(names[a], names[b]))
    return draft


def _from_pyagrum(graph: Any) -> Draft:
    network = _is(graph, "pyagrum", "BayesNet")
    can_name = network or hasattr(graph, "nameFromId")  # a plain graph of pyAgrum 2 cannot
    if not can_name or (hasattr(graph, "hasName") and not all(map(graph.hasName, graph.nodes()))):
        raise InputError(
            f"This {type(graph).__name__} has nodes without names, so they cannot be matched to columns. "
            "Name each node with setName(id, name), or pass the BayesNet or its EssentialGraph."
        )
    names = {
        node: graph.variable(node).name() if network else graph.nameFromId(node) for node in graph.nodes()
    }
    draft = _named(Draft("pag" if _is(graph, "pyagrum", "PAG") else None), names)
    for a, b in graph.arcs() if hasattr(graph, "arcs") else ():
        draft.add_edge(Edge(names[a], names[b]))
    for a, b in graph.edges() if hasattr(graph, "edges") else ():
        draft.add_edge(Edge(names[a], names[b], _pyagrum_mark(graph, b, a), _pyagrum_mark(graph, a, b)))
    return draft


def _pyagrum_mark(graph: Any, start: int, end: int) -> Mark:
    if not _is(graph, "pyagrum", "PAG") or graph.isTail(start, end):
        return Mark.TAIL
    return Mark.ARROW if graph.isArrowhead(start, end) else Mark.CIRCLE


def _named(draft: Draft, names: Mapping[Any, str]) -> Draft:
    for name, count in Counter(names.values()).items():
        if count > 1:
            raise InputError(
                f"{count} nodes of the graph are named {name!r}. Give each its own column's name."
            )
        draft.add_node(name)
    return draft


def _is(value: object, package: str, *classes: str) -> bool:
    return any(
        base.__module__.partition(".")[0] == package and base.__name__ in classes
        for base in type(value).__mro__
    )
