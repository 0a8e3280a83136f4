"""pyAgrum's own formats: one structure, as JSON (jgum) or as MessagePack after its length (bgum)."""

import json
import re
from collections.abc import Callable, Iterator
from typing import Any

from askcause.graph.networks.node import Node

# `A[4]`, `A[1,4]` and `A[0:1:4]` each stand for several states.
_COUNTED_STATES = re.compile(r"(?:\[|\[(-?[\d.]+),|:)\s*(-?[\d.]+)[\]}]\s*$")


def read_jgum(text: str) -> Iterator[Node]:
    return _nodes(lambda: json.loads(text))


def read_bgum(content: bytes) -> Iterator[Node]:
    import msgpack

    return _nodes(lambda: msgpack.unpackb(content[8:]))


def _nodes(parse: Callable[[], Any]) -> Iterator[Node]:
    import pyagrum

    try:
        network = parse()
        if network["type"] != "BN":
            raise ValueError(f"it holds a model of type {network['type']}, not a Bayesian network")
        room: float = sum(map(len, network["cpt"].values()))
        for declaration in network["nodes"]:
            if counted := _COUNTED_STATES.search(declaration):
                room -= max(0, float(counted[2]) - float(counted[1] or 0))
            if room < 0:
                raise ValueError(f"with {declaration[:80]}, it has more states than probabilities")
            variable = pyagrum.fastVariable(declaration)
            name = variable.name()
            # Here the first parent varies fastest.
            parents = list(map(str, reversed(network["parents"].get(name, []))))
            yield Node(name, variable.labels(), parents, list(map(float, network["cpt"].get(name, []))))
    except (LookupError, TypeError, AttributeError, RecursionError, pyagrum.GumException) as error:
        raise ValueError(f"it is not laid out as pyAgrum writes it: {error}") from error
