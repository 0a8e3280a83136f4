"""A Bayesian network's file to plain arrays."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice

import numpy as np

from askcause.core.errors import InputError
from askcause.core.files import PathLike
from askcause.core.kinds import Floats
from askcause.core.words import listed
from askcause.graph.draft import MOST_EDGES, MOST_VARIABLES, check_limit
from askcause.graph.networks.agrum import read_bgum, read_jgum
from askcause.graph.networks.bif import read_bif
from askcause.graph.networks.braces import read_dsl, read_hugin
from askcause.graph.networks.markup import read_xdsl, read_xmlbif
from askcause.graph.networks.node import Node, check_names, refuse_large_tables
from askcause.graph.sources import read_bytes, read_text, suffix_of

# Each with a mark that stands once for a variable, so that too many are refused before any parsing.
_TEXT_READERS = {
    ".bif": (read_bif, r"type\s++discrete"),
    ".bifxml": (read_xmlbif, "</VARIABLE>"),
    ".xmlbif": (read_xmlbif, "</VARIABLE>"),
    ".dsl": (read_dsl, "NAMESTATES"),
    ".xdsl": (read_xdsl, "</cpt>"),
    ".net": (read_hugin, r"potential\s*+\("),
    ".jgum": (read_jgum, r'[\]}]",'),
}
NETWORK_SUFFIXES = (*_TEXT_READERS, ".bgum")
MOST_BYTES = 50_000_000
_ROUNDING = 0.011  # published tables hold rows such as 0.33, 0.33, 0.33


@dataclass(frozen=True, eq=False)
class BayesNetwork:
    """`tables[name]` has an axis for each of `parents[name]`, then one for `name` that sums to 1."""

    states: Mapping[str, tuple[str, ...]]
    parents: Mapping[str, tuple[str, ...]]
    tables: Mapping[str, Floats]


def is_network_file(path: PathLike) -> bool:
    return suffix_of(path) in NETWORK_SUFFIXES


def read_network(path: PathLike, encoding: str | None = None) -> BayesNetwork:
    return _assembled(_read_nodes(path, encoding), path)


def read_parents(path: PathLike, encoding: str | None = None) -> Mapping[str, Sequence[str]]:
    """The arrows alone, which nodes of every kind have. Tables show a damaged file, so they are checked."""
    nodes = _read_nodes(path, encoding)
    if all(node.has_table for node in nodes):
        _assembled(nodes, path)
    return {node.name: node.parents for node in nodes}


def _read_nodes(path: PathLike, encoding: str | None) -> list[Node]:
    suffix = suffix_of(path)
    if suffix in _TEXT_READERS:
        (reader, mark), text = _TEXT_READERS[suffix], read_text(path, MOST_BYTES, encoding)
        with _faults_of(path):
            check_limit(len(re.findall(mark, text)), MOST_VARIABLES, "variables")
        found = reader(unicodedata.normalize("NFC", "\n".join(text.splitlines())))
    else:
        found = read_bgum(read_bytes(path, MOST_BYTES))
    if suffix not in NETWORK_SUFFIXES:
        raise InputError(
            f"{path} is not named like a network file, which holds probabilities as well as a graph. "
            f"Give a file that ends in {listed(NETWORK_SUFFIXES, 'or')}."
        )
    with _faults_of(path):
        nodes = sorted(islice(found, MOST_VARIABLES + 1), key=lambda node: node.name)
        check_limit(len(nodes), MOST_VARIABLES, "variables")
        check_limit(sum(len(node.parents) for node in nodes), MOST_EDGES, "edges")
        check_names(nodes)
    if not nodes:
        raise InputError(f"{path} holds no variables. Check that it is a whole network file.")
    return nodes


def _assembled(nodes: Sequence[Node], path: PathLike) -> BayesNetwork:
    if others := [f"{node.name} ({node.kind})" for node in nodes if not node.has_table]:
        raise InputError(
            f"{path} gives no table of probabilities for {listed(others)}. In the program that made it, turn "
            "each such node into a general chance node, or remove it. The file can still serve as a graph."
        )
    sizes = {node.name: len(node.states) for node in nodes}
    with _faults_of(path):
        refuse_large_tables(((node.name, *node.parents) for node in nodes), sizes)
        tables = {
            node.name: node.table(sizes).transpose([*np.argsort(node.parents), len(node.parents)])
            for node in nodes
        }
    states = {node.name: tuple(node.states) for node in nodes}
    parents = {node.name: tuple(sorted(node.parents)) for node in nodes}
    network = BayesNetwork(states, parents, tables)
    return BayesNetwork(states, parents, {name: _normalised(network, name, path) for name in states})


@contextmanager
def _faults_of(path: PathLike) -> Iterator[None]:
    """A reader says what is wrong in a ValueError, and its XML parser in a SyntaxError."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (ValueError, SyntaxError) as error:
        raise InputError(
            f"Cannot read {path} as a network ({str(error)[:300]}). "
            "Mend it, or save it again from the program that made it."
        ) from error


def _normalised(network: BayesNetwork, name: str, path: PathLike) -> Floats:
    table = network.tables[name]
    totals = table.sum(axis=-1, keepdims=True)
    for *row, _ in np.argwhere(~(abs(totals - 1) <= _ROUNDING) | (table < 0))[:1]:
        given = [f"{p} = {network.states[p][i]}" for p, i in zip(network.parents[name], row, strict=True)]
        raise InputError(
            f"In {path}, the probabilities of {name}{' given ' if given else ''}{listed(given)} are "
            f"{listed(table[tuple(row)].tolist())}. They must add up to 1, with none negative. Mend that row."
        )
    shares: Floats = np.ascontiguousarray(table / totals)
    shares.flags.writeable = False
    return shares
