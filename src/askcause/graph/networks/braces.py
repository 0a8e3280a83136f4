"""The formats that set out `key = (values);` in braces: Hugin's NET, and GeNIe's DSL."""

import re
from collections.abc import Iterator

from askcause.graph.networks.node import Node

_HUGIN_NODE = re.compile(r"\b(continuous\s++)?(node|decision|utility|function)\s++([^\s{}]++)\s*+\{([^{}]*+)")
_HUGIN_POTENTIAL = re.compile(r"\bpotential\s*+\(([^()]*+)\)\s*+\{([^{}]*+)")
_DSL_KINDS = {"cpt": "chance", "truthtable": "deterministic"}
_SEPARATORS = str.maketrans("(),", "   ")


def read_hugin(text: str) -> Iterator[Node]:
    plain, quoted = _without_asides(text, "%")
    if re.search(r"\binstance\s++\S++\s*+:", plain):
        raise ValueError("it holds instances of other networks; save it as one flat network")
    declared = _HUGIN_NODE.findall(plain)
    names = {name for _, _, name, _ in declared}
    potentials: dict[str, tuple[list[str], str]] = {}
    for family, body in _HUGIN_POTENTIAL.findall(plain):
        name, _, parents = map(str.strip, family.partition("|"))
        if name not in names or name in potentials:
            raise ValueError(f"{name} has two tables, or is not declared")
        potentials[name] = parents.split(), body
    for continuous, keyword, name, about in declared:
        parents_of, body = potentials.get(name, ([], ""))
        states = _labels(about, "states", quoted)
        yield Node(
            name,
            states if any(states) else _values(about, "state_values"),
            parents_of,
            _values(body, "data"),
            continuous.strip() or ("chance" if keyword == "node" else keyword),
        )


def read_dsl(text: str) -> Iterator[Node]:
    plain, quoted = _without_asides(text, "//")
    _, *parts = re.split(r"\bnode\s++([^\s{}]++)\s*+\{", plain)
    for name, body in zip(parts[::2], parts[1::2], strict=True):
        if "DEFINITION" in body:  # the costs of observation list the nodes again
            kind = " ".join(_values(body, "TYPE")).lower() or "cpt"
            yield Node(
                name,
                _labels(body, "NAMESTATES", quoted),
                _values(body, "PARENTS"),
                _values(body, "PROBABILITIES") or _labels(body, "RESULTINGSTATES", quoted),
                _DSL_KINDS.get(kind, kind),
            )


def _without_asides(text: str, comment: str) -> tuple[str, list[str]]:
    """The text without comments, and with its quoted strings set apart: `"0` stands for the first."""
    quoted: list[str] = []

    def set_apart(aside: re.Match[str]) -> str:
        if aside[1] is None:
            return ""
        quoted.append(re.sub(r"\\(.)", r"\1", aside[1]))
        return f' "{len(quoted) - 1} '

    plain = re.sub(rf'"((?:[^"\\]|\\.)*+)"?|{comment}[^\n]*+', set_apart, text, flags=re.S)
    if plain.count("{") != plain.count("}"):
        raise ValueError("its braces or quotes do not pair up, as if it were cut short")
    return plain, quoted


def _values(body: str, key: str) -> list[str]:
    found = re.search(rf"\b{key}\s*+=([^;]*+)", body)
    return found[1].translate(_SEPARATORS).split() if found else []


def _labels(body: str, key: str, quoted: list[str]) -> list[str]:
    return [quoted[int(word[1:])] if word.startswith('"') else word for word in _values(body, key)]
