"""The graph as the user has it so far: its text, and what a graph file does not say."""

import hashlib
from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from typing import TypeAlias

from msgspec import Struct

from askcause.graph import Graph
from askcause.graph.model import Edge, Mark
from askcause.graph.syntax import quoted

Place: TypeAlias = tuple[float, float]


class Sketch(Struct, frozen=True):
    """`text` is empty or a valid graph.

    Attributes:
        randomised: The variables so marked. Only stages say that in their text.
        places: Where the user has left the variables on the drawing.
    """

    text: str = ""
    randomised: frozenset[str] = frozenset()
    places: dict[str, Place] = {}

    @property
    def graph(self) -> Graph:
        return _parsed(self.text)

    @property
    def stages(self) -> list[list[str]]:
        """The graph's own, or else the order that its arrows imply. Without any arrow that is one stage."""
        graph = self.graph
        if graph.stages:
            return list(map(list, graph.stages))
        stages, left = [], set(graph.nodes)
        while left:
            stages.append(sorted(name for name in left if left.isdisjoint(graph.parents[name])))
            left.difference_update(stages[-1])
        return stages

    @property
    def fingerprint(self) -> str:
        """Equal for graphs that say the same, however they are written or drawn."""
        return _fingerprint(self.text)

    def rewritten(self, text: str) -> "Sketch":
        """With other text. A mark of randomised lasts while its variable has no causes."""
        graph = _parsed(text)
        caused = {name for edge in graph.edges for name in heads(edge)}
        marked = graph.randomised if graph.stages else self.randomised.intersection(graph.nodes) - caused
        places = {} if graph.stages else {n: place for n, place in self.places.items() if n in graph.nodes}
        return Sketch(text if graph.nodes else "", marked, places)

    def with_stages(self, stages: Iterable[list[str]]) -> "Sketch":
        """Empty stages are dropped. One alone is no order yet, and makes variables without arrows."""
        graph, stages = self.graph, list(filter(None, stages))
        if len(stages) < 2:
            return Sketch(self.with_arrows(stages[0] if stages else (), ()).text, self.randomised)
        marked = {"randomised": self.randomised, "latent": graph.latent, "selected": graph.selected}

        def entry(name: str) -> str:
            marks = ", ".join(mark for mark, names in marked.items() if name in names)
            return quoted(name) + f" [{marks}]" * bool(marks)

        lines = [f"  {' '.join(map(entry, stage))};" for stage in stages]
        return self.rewritten("\n".join(["stages {", *lines, "}"]))

    def with_arrows(
        self, nodes: Iterable[str], edges: Iterable[Edge], hidden: Iterable[str] = ()
    ) -> "Sketch":
        """`hidden` are more variables that are not observed."""
        old, names = self.graph, set(nodes)
        if not names:
            return Sketch()
        graph = Graph.of(
            edges,
            nodes=names,
            latent=old.latent.union(hidden) & names,
            kind="pag" if old.kind == "pag" else None,
            discovered=old.discovered,
        )
        return self.rewritten(str(replace(graph, selected=old.selected & names)))


def heads(edge: Edge) -> list[str]:
    """The variables that an edge points into."""
    return [name for name, mark in ((edge.a, edge.at_a), (edge.b, edge.at_b)) if mark is Mark.ARROW]


@lru_cache(maxsize=8)
def _parsed(text: str) -> Graph:
    return Graph.parse(text) if text.strip() else Graph((), ())


@lru_cache(maxsize=8)
def _fingerprint(text: str) -> str:
    graph = _parsed(text)
    said = graph.kind, graph.nodes, list(map(str, graph.edges)), sorted(graph.latent), sorted(graph.selected)
    return hashlib.sha256(repr(said).encode()).hexdigest()
