"""The checked graph that users make, read and save."""

import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from askcause.files import PathLike, replacing
from askcause.graph.checks import checked
from askcause.graph.draft import Draft
from askcause.graph.model import Edge, GraphKind, MixedGraph
from askcause.graph.statements import read_statements
from askcause.graph.syntax import quoted


@dataclass(frozen=True)
class Graph(MixedGraph):
    selected: frozenset[str] = frozenset()
    discovered: str | None = field(default=None, compare=False)

    @classmethod
    def parse(cls, text: str) -> "Graph":
        return _finished(read_statements(text))

    @classmethod
    def read(cls, path: PathLike) -> "Graph":
        return cls.parse(Path(path).read_text())

    @classmethod
    def of(
        cls,
        edges: Iterable[Edge | tuple[str, str]],
        *,
        nodes: Iterable[str] = (),
        latent: Iterable[str] = (),
        kind: GraphKind | None = None,
        discovered: str | None = None,
    ) -> "Graph":
        draft = Draft(kind, latent=set(latent), discovered=discovered)
        for node in nodes:
            draft.add_node(node)
        for edge in edges:
            draft.add_edge(edge if isinstance(edge, Edge) else Edge(*edge))
        return _finished(draft)

    def save(self, path: PathLike) -> None:
        with replacing(path) as draft:
            draft.write_text(f"{self}\n", encoding="utf-8")

    def __str__(self) -> str:
        lines = [f'discovered="{self.discovered}"'] if self.discovered else []
        lines += [quoted(n) + (" [latent]" if n in self.latent else "") for n in self.nodes]
        for e in self.edges:
            stability = "" if e.stability is None else f" [stability={e.stability}]"
            lines.append(f"{quoted(e.a)} {e.symbol.replace('o', '@')} {quoted(e.b)}{stability}")
        return "\n".join([f"{self.kind} {{", *lines, "}"])


def as_graph(source: object) -> Graph:
    if isinstance(source, Graph):
        return source
    if isinstance(source, os.PathLike) or str(source).endswith((".dot", ".txt", ".dagitty")):
        return Graph.read(str(source))
    return Graph.parse(str(source))


def _finished(draft: Draft) -> Graph:
    graph = checked(draft)
    return Graph(
        graph.nodes,
        graph.edges,
        graph.latent,
        graph.kind,
        graph.warnings,
        frozenset(draft.selected),
        draft.discovered,
    )
