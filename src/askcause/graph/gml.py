"""GML, as networkx, igraph and yEd write it."""

import re
from typing import Any

from askcause.graph.draft import MOST_EDGES, MOST_VARIABLES, Draft, check_limit, refusal
from askcause.graph.foreign import add_nodes, edge_with

_MEND = "Mend it, or write it as A -> B."


def read_gml(text: str) -> Draft:
    check_limit(len(re.findall(r"\bnode\s*+\[", text)), MOST_VARIABLES, "variables")
    check_limit(len(re.findall(r"\bedge\s*+\[", text)), MOST_EDGES, "edges")
    content = _parsed(text)
    graph, *others = _sections(content, "graph")
    if others:
        raise refusal("The GML holds more than one graph. Keep one.")
    # yEd's groups are boxes drawn round variables.
    groups = {_field(node, "id"): node for node in _sections(graph, "node") if node.get("isGroup")}
    nodes = [node for node in _sections(graph, "node") if not node.get("isGroup")]
    names = {_field(node, "id"): _name(node) for node in nodes}
    if len(names) < len(nodes):
        raise refusal(f"Two nodes of the GML have the same id. {_MEND}")
    draft = add_nodes(Draft(), names, dict(zip(names, nodes, strict=True)))
    symbol = "->" if graph.get("directed") else "--"
    in_yed = "yfiles" in str(content.get("Creator")).lower()
    for edge in _sections(graph, "edge"):
        ends = _field(edge, "source"), _field(edge, "target")
        for end in (end for end in ends if end not in names):
            if end in groups:
                raise refusal(f"An edge ends at the group {_name(groups[end])!r}. Draw it to a variable.")
            raise refusal(f"An edge of the GML ends at {end}, which is no node's id. {_MEND}")
        # yEd calls every graph directed, and writes nothing for an end with no arrowhead.
        plain = "--" if in_yed and "graphics" in edge else symbol
        draft.add_edge(edge_with(names[ends[0]], plain, names[ends[1]], edge))
    return draft


def _parsed(text: str) -> dict[str, Any]:
    """Parsed as an attribute of an empty graph: networkx's own would refuse or turn some of the edges."""
    import networkx

    wrapped = f"graph [ content [ {text.encode('ascii', 'xmlcharrefreplace').decode()}\n] ]"
    try:
        return dict(networkx.parse_gml(wrapped).graph["content"])
    except Exception as error:  # networkx meets a malformed file with errors of many unrelated types
        reason = re.sub(r" at \((\d+), \d+\)", r" on line \1", str(error).partition("\n")[0])[:200]
        raise refusal(f"Cannot read the graph as GML ({reason}). {_MEND}") from error


def _sections(parent: dict[str, Any], key: str) -> list[dict[str, Any]]:
    found = parent.get(key, [])
    sections = found if isinstance(found, list) else [found]
    if not all(isinstance(section, dict) for section in sections):
        raise refusal(f"In the GML, {key} is not followed by [ ... ]. {_MEND}")
    return sections


def _field(section: dict[str, Any], key: str) -> str:
    if not isinstance(section.get(key), str | int | float):
        raise refusal(f"A node or an edge of the GML has no {key}, or several. {_MEND}")
    return str(section[key])


def _name(node: dict[str, Any]) -> str:
    """igraph writes a `name`, and yEd may write only the text that it draws, over several lines."""
    drawn = (label.get("text", "") for label in _sections(node, "LabelGraphics"))
    names = map(str, (node.get("label", ""), node.get("name", ""), *drawn))
    return next((re.sub(r"\s*\n\s*", " ", name) for name in names if name.strip()), _field(node, "id"))
