"""BIF, read by pyAgrum."""

import re
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from askcause.core.kinds import Floats
from askcause.graph.draft import MOST_EDGES, check_limit
from askcause.graph.networks.node import Node, refuse_large_tables

_ALIAS = re.compile(r"hex_([0-9a-f]+)_")
_BIF_ASIDES = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?\*/|^[ \t]*property\b[^\n]*;', re.S | re.M)
_BIF_NAMES = re.compile(
    r"(\b(?:variable|network)\s)([^{}]*+)(?=\{)"  # a variable's name
    r"|(\]\s*\{)([^{}]*+)(?=\})"  # its states
    r"|(\()((?:[^(){};]|\([^(){};]*+\))*+)(?=\))"  # a table's variables, or a row's states
)


def read_bif(text: str) -> Iterator[Node]:
    plain = _BIF_ASIDES.sub(lambda aside: aside[1] or "\n" * aside[0].count("\n"), text)
    aliased = _with_aliases(plain)
    _check_size(aliased)
    import pyagrum

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, "network.bif")
        copy.write_bytes(aliased.encode())
        try:
            network = pyagrum.loadBN(str(copy))
        except Exception as error:  # pyAgrum raises errors of many unrelated types
            raise ValueError(_reason(error, copy)) from error
    for alias in network.names():
        table, states = network.cpt(alias), network.variable(alias).labels()
        parents = [_true_names(axis) for axis in reversed(table.names[1:])]
        yield Node(
            _true_names(alias), list(map(_true_names, states)), parents, _as_written(table.toarray().ravel())
        )


def _reason(error: Exception, copy: Path) -> str:
    first = str(error).strip().partition("\n")[0]
    first = re.sub(rf".*{re.escape(str(copy))}:(\d+)[\d: ]*(error : )?", r"line \1: ", first)
    first = first.replace("Object not found", "a variable or a state is used but not declared")
    return _true_names(first.replace(str(copy), "the file").removeprefix("[pyAgrum] "))[:300]


def _with_aliases(bif: str) -> str:
    """BIF text with its names in hexadecimal, since pyAgrum rejects names like `Asy/Patch` and `<5`."""
    declared: set[str] = set()

    def alias(name: str) -> str:
        name = name.strip('"')
        declared.add(name)
        return f"hex_{name.encode().hex()}_"

    def respell(match: re.Match[str]) -> str:
        opening, names = (group for group in match.groups() if group is not None)

        def piece(found: re.Match[str]) -> str:
            # Old files put only spaces between names; newer ones put commas, and allow spaces in a name.
            whole = found[0] in declared or (opening != "(" and ("," in names or "]" not in opening))
            return ", ".join(map(alias, [found[0]] if whole else re.findall(r'"[^"]*"|\S+', found[0])))

        return opening + re.sub(r'(?:"[^"]*"|[^\s,|])++(?:\s++(?:"[^"]*"|[^\s,|])++)*+', piece, names)

    return _BIF_NAMES.sub(respell, bif).replace("\N{NO-BREAK SPACE}", " ")


def _check_size(aliased: str) -> None:
    declared = re.findall(r"variable\s++(hex_\w++)[^{}]*+\{[^{}]*+\{([^{}]*+)", aliased)
    sizes = {_true_names(name): len(_ALIAS.findall(states)) for name, states in declared}
    families = [
        [_true_names(alias[0]) for alias in _ALIAS.finditer(names)]
        for names in re.findall(r"probability\s*+\(([^()]*+)", aliased)
    ]
    check_limit(sum(len(family) - 1 for family in families), MOST_EDGES, "edges")
    refuse_large_tables(families, sizes)


def _true_names(text: str) -> str:
    return _ALIAS.sub(lambda alias: bytes.fromhex(alias[1]).decode(), text)


def _as_written(table: Floats) -> Floats:
    """pyAgrum rounds to single precision; its shortest decimal is what the file said."""
    with np.errstate(over="ignore"):
        single = table.astype(np.float32)
    if not np.array_equal(single, table):
        return table
    values, places = np.unique(single, return_inverse=True)
    return values.astype(str).astype(np.float64)[places]
