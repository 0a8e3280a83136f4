"""A network's node as its file gives it, and the limit on the size of its tables."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.words import counted, listed

MOST_PROBABILITIES = 25_000_000


@dataclass(frozen=True, eq=False)
class Node:
    """`entries` run through the parents' states, the last parent fastest.

    A chance node has a probability for each of its own states in turn, and a deterministic one the state
    that results. Any other `kind` is the file's own word, and only that node's parents are read.
    """

    name: str
    states: Sequence[str]
    parents: Sequence[str]
    entries: Sequence[Any] | Floats
    kind: Literal["chance", "deterministic"] | str = "chance"

    @property
    def has_table(self) -> bool:
        return self.kind in ("chance", "deterministic")

    def table(self, sizes: Mapping[str, int]) -> Floats:
        """With an axis for each parent, then one for the node."""
        if not self.states or len(set(self.states)) < len(self.states):
            raise ValueError(f"{self.name} needs states, each with a name of its own")
        shape = [sizes[parent] for parent in self.parents] + [len(self.states)]
        needed = math.prod(shape if self.kind == "chance" else shape[:-1])
        if len(self.entries) != needed:
            raise ValueError(
                f"the table of {self.name} has {counted(len(self.entries), 'value')}, and needs {needed:,}"
            )
        if self.kind == "chance":
            try:
                return np.array(self.entries, np.float64).reshape(shape)
            except ValueError as error:
                raise ValueError(f"in the table of {self.name}: {error}") from None
        if strangers := sorted(set(self.entries) - set(self.states)):
            raise ValueError(f"{self.name} results in {listed(strangers)}, which is not among its states")
        return np.equal.outer(self.entries, self.states).astype(np.float64).reshape(shape)


def check_names(nodes: Sequence[Node]) -> None:
    names = Counter(node.name for node in nodes)
    for node in nodes:
        if names[node.name] > 1:
            raise ValueError(f"{node.name} is declared twice")
        if strangers := [parent for parent in node.parents if parent not in names]:
            raise ValueError(f"{node.name} has the parent {strangers[0]}, which is not declared")
        if len(set(node.parents) - {node.name}) < len(node.parents):
            raise ValueError(f"{node.name} has a parent twice, or is its own parent")


def refuse_large_tables(families: Iterable[Sequence[str]], sizes: Mapping[str, int]) -> None:
    """A family is a node and then its parents."""
    room = MOST_PROBABILITIES
    for family in families:
        room -= math.prod(sizes.get(name, 1) for name in family)
        if room < 0:
            table = f"{family[0]} | {', '.join(family[1:])}".removesuffix(" | ")[:80]
            raise InputError(
                f"With the table of {table}, the network has more than {MOST_PROBABILITIES:,} probabilities, "
                "the most that askcause reads. Give its variables fewer parents or states."
            )
