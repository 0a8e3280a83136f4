"""A Bayesian network's file, read by pyAgrum into plain arrays."""

import math
import re
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.files import PathLike
from askcause.core.kinds import Floats
from askcause.core.words import listed
from askcause.graph.sources import read_bytes, read_text, suffix_of

NETWORK_SUFFIXES = (".bif", ".bifxml", ".xmlbif", ".dsl", ".xdsl", ".net", ".bgum", ".jgum")
MOST_BYTES = 50_000_000
MOST_PROBABILITIES = 25_000_000
_ROUNDING = 0.011  # published tables hold rows such as 0.33, 0.33, 0.33

_ALIAS = re.compile(r"hex_([0-9a-f]+)_")
_BIF_ASIDES = re.compile(r'("[^"\n]*")|//[^\n]*|/\*.*?\*/|^[ \t]*property\b[^\n]*;', re.S | re.M)
_BIF_NAMES = re.compile(
    r"(\b(?:variable|network)\s)([^{}]*+)(?=\{)"  # a variable's name
    r"|(\]\s*\{)([^{}]*+)(?=\})"  # its states
    r"|(\()((?:[^(){};]|\([^(){};]*+\))*+)(?=\))"  # a table's variables, or a row's states
)


@dataclass(frozen=True, eq=False)
class BayesNetwork:
    """`tables[name]` has an axis for each of `parents[name]`, then one for `name` that sums to 1."""

    states: Mapping[str, tuple[str, ...]]
    parents: Mapping[str, tuple[str, ...]]
    tables: Mapping[str, Floats]


def is_network_file(path: PathLike) -> bool:
    return suffix_of(path) in NETWORK_SUFFIXES


def read_network(path: PathLike) -> BayesNetwork:
    network = _load(path)
    states, parents, tables = {}, {}, {}
    for alias in sorted(network.names(), key=_true_names):
        name, table = _true_names(alias), network.cpt(alias)
        states[name] = tuple(map(_true_names, network.variable(alias).labels()))
        axes = [_true_names(axis) for axis in reversed(table.names)]
        parents[name] = tuple(sorted(set(axes) - {name}))
        tables[name] = _as_written(table.toarray()).transpose([axes.index(a) for a in (*parents[name], name)])
    if not states:
        raise InputError(f"{path} holds no variables. Check that it is a whole network file.")
    network = BayesNetwork(states, parents, tables)
    return BayesNetwork(states, parents, {name: _normalised(network, name, path) for name in states})


def _load(path: PathLike) -> Any:
    suffix = suffix_of(path).replace(".xmlbif", ".bifxml")
    if suffix in (".bif", ".dsl", ".net"):
        text = "\n".join(read_text(path, MOST_BYTES).splitlines())
        if suffix == ".bif":
            text = _with_aliases(text)
            _refuse_large_tables(text, path)
        content = text.encode()
    else:
        content = read_bytes(path, MOST_BYTES)
    if suffix not in NETWORK_SUFFIXES:
        raise InputError(
            f"{path} is not named like a network file, which holds probabilities as well as a graph. "
            f"Give a file that ends in {listed(NETWORK_SUFFIXES, 'or')}."
        )
    import pyagrum

    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, f"network{suffix}")
        copy.write_bytes(content)
        try:
            return pyagrum.loadBN(str(copy))
        except Exception as error:  # pyAgrum's readers raise errors of many unrelated types
            raise InputError(
                f"Cannot read {path} as a network ({_reason(error, copy)}). "
                "Mend it, or save it again from the program that made it."
            ) from error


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

    plain = _BIF_ASIDES.sub(lambda aside: aside[1] or "\n" * aside[0].count("\n"), bif)
    return _BIF_NAMES.sub(respell, plain).replace("\N{NO-BREAK SPACE}", " ")


def _refuse_large_tables(aliased: str, path: PathLike) -> None:
    """pyAgrum makes room for each table as soon as it is declared, however few numbers follow."""
    declared = re.findall(r"variable\s++hex_(\w++)[^{}]*+\{[^{}]*+\{([^{}]*+)", aliased)
    sizes = {name.removesuffix("_"): len(_ALIAS.findall(states)) for name, states in declared}
    room = MOST_PROBABILITIES
    for names in re.findall(r"probability\s*+\(([^()]*+)", aliased):
        room -= math.prod(sizes.get(name, 1) for name in _ALIAS.findall(names))
        if room < 0:
            raise InputError(
                f"With the table of {_true_names(names.strip())[:80]}, {path} has more than "
                f"{MOST_PROBABILITIES:,} probabilities, the most that askcause reads. Give its variables "
                "fewer parents or states."
            )


def _true_names(text: str) -> str:
    return _ALIAS.sub(lambda alias: bytes.fromhex(alias[1]).decode(), text)


def _as_written(table: Floats) -> Floats:
    """Most of pyAgrum's readers round to single precision; its shortest decimal is what the file said."""
    with np.errstate(over="ignore"):
        single = table.astype(np.float32)
    if not np.array_equal(single, table):
        return table
    values, places = np.unique(single, return_inverse=True)
    return values.astype(str).astype(np.float64)[places].reshape(table.shape)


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
