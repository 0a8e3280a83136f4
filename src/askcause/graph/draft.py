"""A graph as its source gave it, before it is checked, and the limits on its size."""

from dataclasses import dataclass, field

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.graph.model import Edge, GraphKind, Mark

MOST_CHARACTERS = 5_000_000
MOST_VARIABLES = 5_000
MOST_EDGES = 50_000
MOST_NESTING = 50

RANDOMISED = ("randomised", "randomized")
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_MEANS_LATENT = {"latent": True, "unobserved": True, "hidden": True, "observed": False}
_MARK_ORDER = (Mark.TAIL, Mark.CIRCLE, Mark.ARROW)


@dataclass
class Draft:
    """`edges` maps each edge to the line that first gave it. `kind` is None where the source names none."""

    kind: GraphKind | None = None
    nodes: set[str] = field(default_factory=set)
    edges: dict[Edge, int | None] = field(default_factory=dict)
    latent: set[str] = field(default_factory=set)
    selected: set[str] = field(default_factory=set)
    in_stages: bool = False
    stages: list[list[str]] = field(default_factory=list)
    randomised: set[str] = field(default_factory=set)
    discovered: str | None = None
    warnings: list[Notice] = field(default_factory=list)

    def add_node(self, name: str, line: int | None = None) -> None:
        if not name.strip():
            raise refusal("A variable has an empty name. Give it its column's name.", line)
        self.nodes.add(name)
        check_limit(len(self.nodes), MOST_VARIABLES, "variables")

    def add_edge(self, edge: Edge, line: int | None = None) -> None:
        self.add_node(edge.a, line)
        self.add_node(edge.b, line)
        if edge.a == edge.b:
            raise refusal(
                f"{edge} is a self-loop, and a variable cannot cause itself. Remove the edge, or give the "
                "earlier and the later value a variable each.",
                line,
            )
        self.edges.setdefault(canonical(edge), line)
        check_limit(len(self.edges), MOST_EDGES, "edges")

    def warn_once(self, code: str, message: str) -> None:
        if all(notice.code != code for notice in self.warnings):
            self.warnings.append(Notice(code, message))

    def describe(self, name: str, attribute: str, value: object, line: int | None = None) -> None:
        """Take in one attribute of a variable. Most are about drawing, and mean nothing here."""
        key = attribute.lower()
        groups = dict.fromkeys(_MEANS_LATENT, self.latent) | {"selected": self.selected}
        if self.in_stages:
            groups |= dict.fromkeys(RANDOMISED, self.randomised)
        if key not in groups:
            return
        truth = _TRUTH.get(str(value).strip().lower())
        if truth is None:
            raise refusal(f"{name} has {attribute}={value!r}, which is unclear. Write true or false.", line)
        if truth == _MEANS_LATENT.get(key, True):
            groups[key].add(name)
        else:
            groups[key].discard(name)


def canonical(edge: Edge) -> Edge:
    """The one way to write an edge: pointing right or, where its ends are alike, in name order."""
    backwards = (_MARK_ORDER.index(edge.at_a), edge.a) > (_MARK_ORDER.index(edge.at_b), edge.b)
    return edge.flipped() if backwards else edge


def in_order(edge: Edge) -> tuple[str, str, str]:
    return edge.a, edge.b, edge.symbol


def refusal(message: str, line: int | None = None) -> InputError:
    return InputError(f"Graph, line {line}: {message}" if line else message)


def check_limit(found: int, most: int, things: str) -> None:
    if found > most:
        raise InputError(
            f"The graph has more than {most:,} {things}, the most that askcause reads. "
            "Keep the part that bears on your question."
        )
