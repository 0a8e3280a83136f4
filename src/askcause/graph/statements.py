"""What the statements of DOT, dagitty and bare edges mean."""

import itertools
import re
from dataclasses import dataclass, field
from typing import Any, Literal

from askcause.graph.attributes import FLAGS, Attributes, drawn_edge, read_attributes
from askcause.graph.draft import MOST_EDGES, Draft, check_limit, refusal
from askcause.graph.model import GraphKind
from askcause.graph.stage_text import read_stages
from askcause.graph.stages import edges_of
from askcause.graph.syntax import QUOTE_NAMES, parse_tree, unquoted

_KINDS: dict[str, GraphKind] = {"dag": "dag", "pdag": "pdag", "cpdag": "pdag", "mpdag": "pdag", "pag": "pag"}
_FOR_STAGES = " For an order in time, write stages { Age Sex; Drug; Cure }."

Defaults = dict[str, Attributes]


def read_statements(text: str) -> Draft:
    header, *rest = parse_tree(text).children
    if not rest:
        reader = _Reader("bare", Draft())
    else:
        keyword = re.findall(r"(?:strict\s+)?([a-z]+)", str(header).lower())[0]
        if keyword == "stages":
            return read_stages(header, rest[0])
        if keyword == "mag":
            raise refusal(
                "This is a MAG, where A -> B may also hide a common cause, so reading it as a DAG could give "
                "wrong effects. Give its PAG, or draw a dag with <-> wherever a cause may be hidden."
            )
        reader = _Reader("dagitty" if keyword in _KINDS else "dot", Draft(_KINDS.get(keyword)))
    body: Any = rest[0] if rest else header
    reader.body(body, {"node": {}, "edge": {}, "graph": {}}, nested=False)
    if not rest and not reader.edges_written and any(body.find_data("group")):
        raise refusal(f"These braces hold no edge, so nothing could cause anything.{_FOR_STAGES}")
    return reader.as_stages() or reader.draft


@dataclass
class _Reader:
    """Walks lark's tree, whose children are tokens or branches as the grammar says."""

    dialect: Literal["dot", "dagitty", "bare"]
    draft: Draft
    edges_written: int = field(default=0, init=False)
    stages: str = field(default="", init=False)

    def as_stages(self) -> Draft | None:
        """The stages that a DOT file was saved from, unless the graph in it has been edited since."""
        if not self.stages.startswith("stages {"):
            return None
        draft, staged = self.draft, read_statements(self.stages)
        staged.latent, staged.selected = draft.latent, draft.selected
        same = staged.nodes == draft.nodes and draft.edges.keys() == {
            *edges_of(staged.stages, staged.randomised)
        }
        return staged if same else None

    def body(self, body: Any, outer: Defaults, nested: bool) -> set[str]:
        """Read a list of statements, and return the variables that they mention."""
        defaults = dict(outer)
        mentioned: set[str] = set()
        previous, comma = None, False
        for item in body.children:
            if isinstance(item, str):
                previous, comma = (previous, True) if item == "," else (None, False)
            elif item.data == "setting":
                self.setting(*item.children)
                previous = None
            else:
                if previous:
                    self.check_apart(previous, item, comma, nested)
                mentioned |= self.chain(item, defaults)
                previous, comma = item, False
        return mentioned

    def setting(self, key: Any, value: Any) -> None:
        if key == "discovered":
            self.draft.discovered = unquoted(value)
        elif key == "stages" and self.dialect == "dot":
            self.stages = unquoted(value)
        elif key == "kind" and unquoted(value) in _KINDS:
            self.draft.kind = _KINDS[unquoted(value)]
        elif self.dialect == "bare" or key.lower() in FLAGS:
            raise refusal(
                f"{key}={value} is not an edge or a variable. Mark a latent as L [latent]. {QUOTE_NAMES}",
                key.line,
            )

    def check_apart(self, first: Any, second: Any, comma: bool, nested: bool) -> None:
        """Two statements on a line with no `;` between them may be one name with a space, or a list."""
        left, right = _last_token(first), _first_token(second)
        if left.end_line != right.line:
            return
        lone = [
            len(chain.children) == 1 and chain.children[0].data == "variable" for chain in (first, second)
        ]
        if all(lone) and (comma or nested):
            return
        if comma and (any(lone) or self.dialect == "dot") and left.type != "END":
            raise refusal(
                f"The comma in '{left}, {right}' could end a statement or join a list. "
                "Write {A B} -> C for several edges at once, and ; between statements.",
                right.line,
            )
        types = {left.type, right.type}
        if comma or "WORD" not in types or not types <= {"WORD", "QUOTED"} or left == right:
            return
        doubt = f"'{left} {right}' could be one name or two. {QUOTE_NAMES} Put ; between two statements."
        if self.dialect == "bare" or not (_has_edge(first) and _has_edge(second)):
            raise refusal(doubt + _FOR_STAGES * all(lone), right.line)
        self.draft.warn_once("names_run_together", f"Graph, line {right.line}: {doubt} It was read as two.")

    def chain(self, chain: Any, defaults: Defaults) -> set[str]:
        steps = [child for child in chain.children if isinstance(child, str) or child.data != "attributes"]
        attributes = read_attributes(chain.children[len(steps) :])
        first = _first_token(chain)
        if len(steps) == 1 and attributes is not None and self.sets_defaults(first):
            defaults[first.lower()] = defaults[first.lower()] | attributes
            return set()
        ends = [self.end(end, defaults) for end in steps[::2]]
        if len(steps) == 1:
            for name, (key, value) in itertools.product(sorted(ends[0]), (attributes or {}).items()):
                self.draft.describe(name, key, value, first.line)
        for index, mark in enumerate(steps[1::2]):
            self.check_one_line(steps[2 * index], mark, steps[2 * index + 2])
            self.join(ends[index], mark, ends[index + 1], defaults["edge"] | (attributes or {}))
        return set().union(*ends)

    def sets_defaults(self, token: Any) -> bool:
        keywords = {"dot": ("node", "edge", "graph"), "dagitty": ("graph",), "bare": ()}[self.dialect]
        return token.lower() in keywords

    def end(self, end: Any, defaults: Defaults) -> set[str]:
        if end.data == "group":
            return self.body(end.children[1], defaults, nested=True)
        token, *ports = end.children
        if ports and self.dialect != "dot":
            raise refusal(f"Cannot read the colon in {':'.join(end.children)!r}. {QUOTE_NAMES}", token.line)
        name = unquoted(token)
        if name not in self.draft.nodes:
            self.draft.add_node(name, token.line)
            for key, value in defaults["node"].items():
                self.draft.describe(name, key, value, token.line)
        return {name}

    def check_one_line(self, left: Any, mark: Any, right: Any) -> None:
        """Across a line's end, a circle may be a variable named o, and a bare edge is likely unfinished."""
        one_line = _last_token(left).end_line == mark.line == _first_token(right).line
        if not one_line and (self.dialect == "bare" or "o" in mark):
            raise refusal(
                f"The edge {mark} needs a variable on each side, on its own line. {QUOTE_NAMES}", mark.line
            )

    def join(self, left: set[str], mark: Any, right: set[str], attributes: Attributes) -> None:
        if not attributes.keys().isdisjoint(FLAGS):
            raise refusal(
                "A mark such as [latent] stands on an edge, so it is unclear which variable is meant. "
                "Give the variable a statement of its own, as in L [latent].",
                mark.line,
            )
        if "invis" in attributes.get("style", ""):
            message = f"Edges with style=invis (first on line {mark.line}) were read as layout, not causes."
            self.draft.warn_once("invisible_edge", message)
            return
        self.edges_written += len(left) * len(right)
        check_limit(self.edges_written, MOST_EDGES, "edges")
        for a, b in itertools.product(sorted(left), sorted(right)):
            self.draft.add_edge(drawn_edge(a, mark, b, attributes, mark.line), mark.line)


def _has_edge(chain: Any) -> bool:
    return any(isinstance(child, str) for child in chain.children)


def _first_token(branch: Any) -> Any:
    return branch if isinstance(branch, str) else _first_token(branch.children[0])


def _last_token(branch: Any) -> Any:
    return branch if isinstance(branch, str) else _last_token(branch.children[-1])
