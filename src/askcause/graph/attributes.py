"""What stands in [brackets], and what it says about an edge."""

import math
from typing import Any, TypeAlias

from askcause.core.words import suggestion
from askcause.graph.draft import refusal
from askcause.graph.model import Edge, Mark
from askcause.graph.syntax import QUOTE_NAMES, marks_of, unquoted

Attributes: TypeAlias = dict[str, str]

FLAGS = ("latent", "unobserved", "hidden", "observed", "selected")
_ROLES = ("exposure", "outcome", "adjusted", "source", "target")  # the question gives these, not the graph
_DAGITTY_INITIALS = {"l": "latent", "u": "latent", "e": "exposure", "o": "outcome", "a": "adjusted"}
_ARROW_SHAPES = {"none": Mark.TAIL, "odot": Mark.CIRCLE}
_DIRECTIONS = {"forward": (False, True), "back": (True, False), "both": (True, True), "none": (False, False)}


def read_attributes(lists: list[Any], more: tuple[str, ...] = ()) -> Attributes | None:
    """The attributes in the parse tree's `lists`; None where there are no brackets at all.

    `more` are the marks that only this kind of text takes.
    """
    marks = (*more, *FLAGS, *_ROLES)
    found: Attributes = {}
    for attribute in (item for items in lists for item in items.children if not isinstance(item, str)):
        token, *value = attribute.children
        key = unquoted(token).lower()
        if not value:
            key = _DAGITTY_INITIALS.get(key, key)
            if key not in marks:
                raise refusal(
                    f"[{token}] is an unknown mark.{suggestion(key, marks)} "
                    f"Mark an unrecorded variable as [latent]. {QUOTE_NAMES}",
                    token.line,
                )
        found[key] = unquoted(value[0]) if value else "true"
    return found if lists else None


def drawn_edge(a: str, symbol: str, b: str, attributes: Attributes, line: int | None = None) -> Edge:
    """The edge as Graphviz would draw it, given `dir`, `arrowtail` and `arrowhead`."""
    at_a, at_b = marks_of(symbol, line)
    if symbol in ("->", "--"):
        direction = attributes.get("dir", "forward" if symbol == "->" else "none").lower()
        if direction not in _DIRECTIONS:
            raise refusal(f"dir={direction!r} is unknown. Use forward, back, both or none.", line)
        at_a, at_b = (
            _ARROW_SHAPES.get(attributes.get(end, ""), Mark.ARROW) if drawn else Mark.TAIL
            for end, drawn in zip(("arrowtail", "arrowhead"), _DIRECTIONS[direction], strict=True)
        )
    return Edge(
        a, b, at_a, at_b, _share(attributes["stability"], line) if "stability" in attributes else None
    )


def _share(text: str, line: int | None) -> float:
    try:
        share = float(text)
    except ValueError:
        share = math.nan
    if not 0 <= share <= 1:
        raise refusal(f"stability={text!r} is not a share from 0 to 1. Remove it.", line)
    return share
