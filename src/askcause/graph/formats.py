"""Graph text of any format to a draft. The text itself shows which format it is in."""

import re

from askcause.core.words import suggestion
from askcause.graph.draft import MOST_CHARACTERS, Draft, check_limit, refusal
from askcause.graph.foreign import settle_hidden_causes
from askcause.graph.gml import read_gml
from askcause.graph.model import Edge
from askcause.graph.statements import read_statements
from askcause.graph.syntax import marks_of

_TETRAD = re.compile(r"\s*Graph Nodes:", re.I)
_TETRAD_EDGE = re.compile(r"(?:\d+\.\s+)?(\S.*?)\s([-<o]-+[->o])\s+(\S.*)")
_GML = re.compile(r"(\s*+(#|Creator\b|Version\b).*+)*+\s*+graph\s*+\[")


def read_graph_text(text: str) -> Draft:
    check_limit(len(text), MOST_CHARACTERS, "characters")
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    if _TETRAD.match(text):
        return _read_tetrad(text)
    return read_gml(text) if _GML.match(text) else read_statements(text)


def _read_tetrad(text: str) -> Draft:
    draft = Draft()
    section = ""
    for number, line in enumerate(map(str.strip, text.split("\n")), start=1):
        if heading := re.match(r"(?i)graph (nodes|edges):|.*:$", line):
            section, line = (heading[1] or line).lower(), line[heading.end() :].strip()
        if not line:
            continue
        if section == "nodes":
            _add_tetrad_nodes(draft, line, number)
        elif section == "edges" or re.match(r"\d+\.\s.*\s[-<o]-[->o]\s", line):
            draft.add_edge(_tetrad_edge(draft, line, number), number)
        elif section.startswith("ambiguous"):
            message = (
                f"Tetrad could not tell whether triples like {line} are colliders. They were read as drawn."
            )
            draft.warn_once("ambiguous_triples", message)
    return settle_hidden_causes(draft)


def _add_tetrad_nodes(draft: Draft, line: str, number: int) -> None:
    for entry in filter(None, map(str.strip, line.split(";" if ";" in line else ","))):
        if _TETRAD_EDGE.match(entry):
            raise refusal("An edge stands among the nodes. Put a line 'Graph Edges:' above it.", number)
        latent = entry.startswith("(") and entry.endswith(")")
        draft.add_node(entry[1:-1] if latent else entry, number)
        if latent:
            draft.latent.add(entry[1:-1])


def _tetrad_edge(draft: Draft, line: str, number: int) -> Edge:
    match = _TETRAD_EDGE.match(line)
    if not match:
        raise refusal(f"Cannot read {line[:80]!r}. Tetrad's edges look like: 1. A --> B", number)
    a, rest = match[1].strip(), match[3]
    b = rest if rest in draft.nodes else rest.split()[0]  # notes such as "dd nl" may follow
    for name in (name for name in (a, b) if name not in draft.nodes):
        near = suggestion(name, sorted(draft.nodes))
        raise refusal(f"{name!r} is not listed under 'Graph Nodes:'.{near or ' Add it there.'}", number)
    return Edge(a, b, *marks_of(match[2], number))
