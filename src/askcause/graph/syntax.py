"""One grammar for DOT, dagitty, stages and bare edges: from text to a tree, and from a name to text."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, TypeAlias

from askcause.core.errors import InputError
from askcause.graph.draft import MOST_EDGES, MOST_NESTING, MOST_VARIABLES, check_limit, refusal
from askcause.graph.model import Mark

if TYPE_CHECKING:
    from lark import Lark, Token, Tree

Branch: TypeAlias = "Tree[Token]"

# MARK takes any run of arrow-like signs, so that an unknown mark is shown whole.
_GRAMMAR = r"""
start: HEADER body CLOSE SEMICOLON* | body
body: (chain | setting | SEMICOLON | COMMA)*
setting: (WORD | QUOTED) "=" (VALUE | QUOTED)
chain: _end (MARK _end)* attributes*
_end: variable | group
variable: (WORD | QUOTED) (":" (WORD | QUOTED))*
group: OPEN body CLOSE
attributes: "[" (attribute | SEMICOLON | COMMA)* END
attribute: (WORD | QUOTED) ("=" (VALUE | QUOTED))?

TITLE: /(\s+[\w.]+|\s*"([^"\\]|\\.)*+")?(\s|\/\/[^\n]*+)*+\{/
HEADER.3: /(?i:(strict\s+)?(digraph|graph|dag|c?pdag|mpdag|pag|mag|stages))/ TITLE
OPEN.2: /(?i:subgraph)/ TITLE | "{"
CLOSE: "}"
END: "]"
SEMICOLON: ";"
COMMA: ","
MARK.1: /(o(?=-)|=+(?=>))?[-<>@~\u2010-\u2015\u2190-\u21ff\u2212\u27f5-\u27ff]/ MARK_REST
MARK_REST: /[-<>@~=\u2010-\u2015]*+((?<=-)o(?![\w.]))?/
WORD: /([\w.]|[^\x00-\xa0\s\u2000-\u206f\u2190-\u21ff\u2212\u27f5-\u27ff\ufeff])++/
QUOTED: /"([^"\\]|\\.)*+"/s | /\u201c[^\u201d\n]*+\u201d/ | /(?<!\w)'[^'\n]*+'/
VALUE: /[-+#]?[\w.]++([-+]\d+)?/ | /<([^<>]|<[^<>]*+>)*+>/
%ignore /[\s\ufeff]+/
%ignore /\/\/[^\n]*/
%ignore /(?<![^\s;{}\]])#[^\n]*/
%ignore /\/\*.*?\*\//s
"""

_TAIL, _ARROW, _CIRCLE = Mark.TAIL, Mark.ARROW, Mark.CIRCLE
_SPELLINGS = {
    (_TAIL, _ARROW): "-> --> → ⟶",
    (_ARROW, _TAIL): "<- <-- ← ⟵",
    (_ARROW, _ARROW): "<-> <--> ↔ ⟷",
    (_TAIL, _TAIL): "-- ---",
    (_CIRCLE, _ARROW): "o-> @->",
    (_ARROW, _CIRCLE): "<-o <-@",
    (_CIRCLE, _CIRCLE): "o-o @-@",
    (_CIRCLE, _TAIL): "o-- @--",
    (_TAIL, _CIRCLE): "--o --@",
}
_MARKS = {spelling: marks for marks, spellings in _SPELLINGS.items() for spelling in spellings.split()}
_KEYWORDS = {
    "cpdag",
    "dag",
    "digraph",
    "edge",
    "graph",
    "mag",
    "mpdag",
    "node",
    "o",
    "pag",
    "pdag",
    "stages",
    "strict",
    "subgraph",
}
_ESCAPED = {"\\": "\\\\", '"': '\\"', "\n": "\\n", "\r": "\\r"}
_ESCAPED |= {chr(code): f"\\x0{code}" for code in range(9)}  # a file with these would not pass for text
_UNESCAPED = {escaped: plain for plain, escaped in _ESCAPED.items()} | {"\\\n": ""}

QUOTE_NAMES = 'Put a name that has spaces or signs in double quotes, as in "Net income" -> Spend.'


def parse_tree(text: str) -> Branch:
    from lark import UnexpectedInput, UnexpectedToken

    parser = _parser().parse_interactive(text)
    token = None
    try:
        for token in _within_limits(parser.iter_parse()):
            if token.type == "MARK":
                marks_of(token, token.line)
        tree: Branch = parser.feed_eof(token)  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise refusal(
                f"The text stops short after {_excerpt(text, error.line)!r}. "
                "Finish the last edge, and close every { and [.",
                error.line,
            ) from None
        if isinstance(error, UnexpectedToken) and error.expected <= {"$END", "SEMICOLON"}:
            raise refusal(
                f"{_excerpt(text, error.line, error.column - 1, 20)!r} comes after the brace that ends the "
                "graph. Put everything inside it. A graph is either stages or arrows, and not both.",
                error.line,
            ) from None
        raise _unreadable(text, error.line, error.column) from None
    return tree


def _within_limits(tokens: Iterable["Token"]) -> Iterator["Token"]:
    """Token by token, so that a text past a limit is refused before the rest is read."""
    seen: Counter[str] = Counter()
    names: set[str] = set()
    name = before = None
    for token in tokens:
        seen[token.type] += 1
        # A word is a variable unless it is a keyword, a port, or part of a setting or an attribute.
        if name and token.type != "EQUAL" and name.lower() not in _KEYWORDS:
            names.add(name)
        is_free = seen["LSQB"] == seen["END"] and before not in ("EQUAL", "COLON")
        name, before = unquoted(token) if is_free and token.type in ("WORD", "QUOTED") else None, token.type
        check_limit(seen["OPEN"] - seen["CLOSE"], MOST_NESTING, "levels of braces")
        check_limit(seen["MARK"], MOST_EDGES, "edges")
        check_limit(len(names), MOST_VARIABLES, "variables")
        yield token


def marks_of(symbol: str, line: int | None) -> tuple[Mark, Mark]:
    if symbol not in _MARKS:
        raise refusal(
            f"{symbol[:20]!r} is an unknown edge mark. Use -> or <- for a cause, <-> for a hidden "
            f"common cause, -- for an unknown direction, or o-> and o-o in a PAG. {QUOTE_NAMES}",
            line,
        )
    return _MARKS[symbol]


def unquoted(token: "Token") -> str:
    if token.type != "QUOTED":
        return str(token)
    return re.sub(r"(?s)\\(x0[0-8]|.)", lambda escape: _UNESCAPED.get(escape[0], escape[0]), token[1:-1])


def quoted(name: str) -> str:
    """The name as graph text spells it: in quotes, unless it is a plain word."""
    if re.fullmatch(r"[A-Za-z_][A-Za-z0-9_]*|[0-9]+", name) and name.lower() not in _KEYWORDS:
        return name
    return f'"{name.translate(str.maketrans(_ESCAPED))}"'


@cache
def _parser() -> "Lark":
    from lark import Lark

    return Lark(_GRAMMAR, parser="lalr")


def _unreadable(text: str, line: int, column: int) -> InputError:
    return refusal(
        f"Cannot read {_excerpt(text, line, column - 1, 20)!r} in {_excerpt(text, line, column - 40)!r}. "
        f"Write edges as A -> B, one a line or with ; between them. {QUOTE_NAMES}",
        line,
    )


def _excerpt(text: str, line: int, start: int = 0, length: int = 80) -> str:
    return text.split("\n")[line - 1][max(start, 0) :][:length].strip()
