"""The XML formats: GeNIe's XDSL, and XMLBIF."""

import re
from collections.abc import Iterator
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from askcause.graph.networks.node import Node

_BY_PYAGRUM = re.compile(r"<!-- This network was created by pyAgrum (\d+)\.(\d+)\.(\d+)")
_LAST_PYAGRUM_CHECKED = (3, 3, 1)


def read_xdsl(text: str) -> Iterator[Node]:
    """A variable goes by the name that GeNIe shows, unless two nodes share one."""
    root = _parsed(text, "smile")
    if root.find("dynamic") is not None:
        raise ValueError("it is a dynamic network, whose arcs through time are not read; unroll it first")
    elements = root.findall("nodes/*")
    shown = {node.get("id"): _text(node, "name") for node in root.iterfind("extensions//node")}
    names = {key: shown.get(key) or key for key in (element.get("id", "") for element in elements)}
    if len(set(names.values())) < len(names):
        names = {key: key for key in names}
    maker = _BY_PYAGRUM.search(text[:1_000])
    for element in elements:
        parents = [names.get(key, key) for key in _text(element, "parents").split()]
        if maker and len(parents) > 1:
            _refuse_unchecked(tuple(map(int, maker.groups())))
            parents.reverse()  # SMILE's first parent varies slowest, but pyAgrum writes it fastest
        yield Node(
            names[element.get("id", "")],
            [state.get("id", "") for state in element.iterfind("state")],
            parents,
            (_text(element, "probabilities") or _text(element, "resultingstates")).split(),
            "chance" if element.tag == "cpt" else element.tag,
        )


def read_xmlbif(text: str) -> Iterator[Node]:
    root = _parsed(text, "BIF")
    variables = root.findall("NETWORK/VARIABLE")
    names = {_text(variable, "NAME") for variable in variables}
    definitions: dict[str, Element] = {}
    for found in root.findall("NETWORK/DEFINITION"):
        name = _text(found, "FOR")
        if name not in names or definitions.setdefault(name, found) is not found:
            raise ValueError(f"{name} has two tables, or is not declared")
    for variable in variables:
        name, kind = _text(variable, "NAME"), variable.get("TYPE", "").lower()
        definition = definitions.get(name, Element("DEFINITION"))
        yield Node(
            name,
            _texts(variable, "OUTCOME"),
            _texts(definition, "GIVEN"),
            _text(definition, "TABLE").split(),
            kind if kind in ("decision", "utility") else "chance",
        )


def _parsed(text: str, tag: str) -> Element:
    if "<!ENTITY" in text:
        raise ValueError("it defines XML entities, which could swell past the limit on its size")
    root = ElementTree.fromstring(text.lstrip())
    if root.tag != tag:
        raise ValueError(f"its outermost element is <{root.tag}>, not <{tag}>")
    return root


def _refuse_unchecked(version: tuple[int, ...]) -> None:
    if version > _LAST_PYAGRUM_CHECKED:
        raise ValueError(
            "pyAgrum wrote it, and the order of this version's tables is not known; have it write BIF instead"
        )


def _text(element: Element, tag: str) -> str:
    return element.findtext(tag, "").strip()


def _texts(element: Element, tag: str) -> list[str]:
    return [(child.text or "").strip() for child in element.iterfind(tag)]
