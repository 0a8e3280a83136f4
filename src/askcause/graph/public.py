"""The checked graph that users make, read and save."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, fields
from itertools import groupby
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, cast, get_args

from askcause.core.errors import InputError
from askcause.core.files import PathLike, replacing
from askcause.core.words import listed
from askcause.graph.checks import checked
from askcause.graph.draft import MOST_CHARACTERS, MOST_EDGES, Draft
from askcause.graph.foreign import from_object
from askcause.graph.formats import read_graph_text
from askcause.graph.model import Edge, GraphKind, Mark, MixedGraph
from askcause.graph.network_file import NETWORK_SUFFIXES, is_network_file, read_parents
from askcause.graph.picture import plot_graph
from askcause.graph.sources import PICKLE_SUFFIXES, read_text, suffix_of
from askcause.graph.stage_text import stages_text
from askcause.graph.stages import draft_of_stages
from askcause.graph.syntax import quoted

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from askcause.core.figure import StyledFigure

_DOT_SUFFIXES = (".dot", ".gv")
_SAVED_SUFFIXES = (*_DOT_SUFFIXES, ".dagitty", ".dag", ".txt")
_FILE_SUFFIXES = (*_SAVED_SUFFIXES, ".gml", *NETWORK_SUFFIXES, *PICKLE_SUFFIXES)
_far_end = attrgetter("b", "symbol")
_DOT_SHAPES = {Mark.TAIL: "none", Mark.ARROW: "normal", Mark.CIRCLE: "odot"}


@dataclass(frozen=True, repr=False)
class Graph(MixedGraph):
    """A causal graph, checked to make sense. Make one with `staged`, `parse`, `read` or `of`.

    Attributes:
        nodes: The variables' names, sorted.
        edges: Each has its ends `a` and `b`, a `symbol` such as `->`, and if discovered a `stability`.
        observed: The variables that the table must hold.
        latent: Those that it does not record.
        selected: Those that decided which rows are in the table. They need not be columns of it.
        kind: `dag`, with `->` and `<->`; `pdag`, with `->` and `--`; or `pag`, with circles.
        parents: Each variable's direct causes, by its name.
        children: Each variable's direct effects.
        stages: The groups of a staged graph, the earliest first; otherwise empty.
        randomised: The variables of its stages that have no causes.
        discovered: The method that found the graph in data; None for a graph that somebody drew.
        removed: The edges that stages allowed and such a method did not find.
        warnings: What was doubtful in its text, or in its discovery.
    """

    discovered: str | None = field(default=None, compare=False)
    removed: tuple[Edge, ...] = field(default=(), compare=False)

    @staticmethod
    def staged(stages: Iterable[str | Iterable[str]], *, randomised: Iterable[str] = ()) -> "Graph":
        """The graph of an order in time: `stages` are groups of variables, the earliest first.

        A variable may cause every variable of a later stage. Those of one stage may share hidden causes and
        do not cause each other. Nothing hidden links two stages, and a `randomised` variable has no causes.
        """
        return _finished(draft_of_stages(stages, _names(randomised or ())))

    @staticmethod
    def parse(text: str) -> "Graph":
        """The graph in `text`: `stages { A B; C }`, bare edges (`A -> B`), dagitty, DOT, GML or Tetrad."""
        if not isinstance(text, str):
            raise InputError(
                f"Graph.parse takes text, not {type(text).__name__}. For a file, use Graph.read."
            )
        return _finished(read_graph_text(text))

    @staticmethod
    def read(path: PathLike, *, encoding: str | None = None) -> "Graph":
        """The graph in a file of graph text, or the arrows of a network file. Either may be gzipped.

        `encoding` names that of the file at `path`, such as `cp1250`; by default it is detected.
        """
        if is_network_file(path):
            parents = read_parents(path, encoding)
            return Graph.of(((parent, node) for node in parents for parent in parents[node]), nodes=parents)
        text = read_text(path, MOST_CHARACTERS, encoding)
        try:
            return Graph.parse(text)
        except InputError as error:
            located = str(error).startswith("Graph, line")
            raise InputError(
                f"{path}{str(error).removeprefix('Graph') if located else f': {error}'}"
            ) from None

    @staticmethod
    def of(
        edges: Iterable[Edge | tuple[str, str]],
        *,
        nodes: Iterable[str] = (),
        latent: Iterable[str] = (),
        kind: GraphKind | None = None,
        discovered: str | None = None,
    ) -> "Graph":
        """The graph of `edges`, each an `Edge` or a (cause, effect) pair. `nodes` adds lone variables.

        `latent` and `discovered` set those attributes. Without `kind`, the marks decide: a circle makes a
        PAG, and `--` a partly directed graph.
        """
        if kind not in (None, *get_args(GraphKind)):
            raise InputError(f"kind={kind!r} is unknown. Use {listed(get_args(GraphKind), 'or')}.")
        draft = Draft(kind, latent=set(_names(latent)), discovered=discovered)
        for node in _names(nodes):
            draft.add_node(node)
        for edge in edges:
            draft.add_edge(_as_edge(edge))
        return _finished(draft)

    def save(self, path: PathLike) -> None:
        """Write the graph as DOT if `path` ends in .dot or .gv, and otherwise as `str` gives it.

        Both read back as the same graph. A DOT file of stages lists their edges too, and is read as stages
        until those are edited.
        """
        suffix = Path(path).suffix.lower()
        if suffix in (*_FILE_SUFFIXES, ".gz") and suffix not in _SAVED_SUFFIXES:
            raise InputError(
                f"Cannot save a graph as {suffix}. End the name in {listed(_SAVED_SUFFIXES, 'or')}."
            )
        if suffix in _DOT_SUFFIXES and len(self.edges) > MOST_EDGES:
            raise InputError(
                f"As DOT these stages make {len(self.edges):,} edges, too many to read back. Save as .txt."
            )
        with replacing(path) as draft:
            draft.write_text(f"{self._text(dot=suffix in _DOT_SUFFIXES)}\n", encoding="utf-8")

    def plot(self) -> "Figure":
        """The graph as a matplotlib figure. Stages are columns of names; arrows get at most 24 boxes."""
        return plot_graph(self)

    def _repr_png_(self) -> bytes:
        return cast("StyledFigure", self.plot())._repr_png_()

    def __str__(self) -> str:
        return self._text(dot=False)

    def __repr__(self) -> str:
        return f"Graph.parse({str(self)!r})"

    def _text(self, dot: bool) -> str:
        if self.stages and not dot:
            return stages_text(self, self.selected)
        lines = [f"kind={self.kind}"] if dot else []
        if self.stages:
            lines.append(f"stages={quoted(stages_text(self, ()))}")
        if self.discovered:
            lines.append(f"discovered={quoted(self.discovered)}")
        for node in self.nodes:
            flags = ["latent"] * (node in self.latent) + ["selected"] * (node in self.selected)
            if flags or not self.edges_at[node]:
                lines.append(quoted(node) + _bracketed([f"{flag}=true" if dot else flag for flag in flags]))
        lines += [_edge_text(edge, dot) for edge in self.edges]
        if self.removed:
            lines.append("// Removed by the search. To put edges back, delete the // before them.")
            lines += [f"// {line}" for line in _grouped_text(self.removed, dot)]
        return "\n".join([f"{'digraph' if dot else self.kind} {{", *(f"  {line}" for line in lines), "}"])


def as_graph(source: object, encoding: str | None = None) -> Graph:
    """Whatever a user gives as a graph: a Graph, a file's path, graph text, or another library's graph."""
    if isinstance(source, Graph):
        return source
    if isinstance(source, MixedGraph):
        return Graph.of(source.edges, nodes=source.nodes, latent=source.latent, kind=source.kind)
    if isinstance(source, os.PathLike):
        return Graph.read(source, encoding=encoding)
    if isinstance(source, str):
        path = source.strip()
        return Graph.read(path, encoding=encoding) if _names_a_file(path) else _from_text(source)
    return _finished(from_object(source))


def _from_text(text: str) -> Graph:
    graph = Graph.parse(text)
    if graph.nodes == (text.strip(),) and suffix_of(text.strip()):
        raise InputError(
            f"{text.strip()!r} looks like a file's name, but a graph file ends in "
            f"{listed((*_SAVED_SUFFIXES, '.gml', *NETWORK_SUFFIXES), 'or', most=20)}. "
            "Check the name, and that the table comes first and the graph second."
        )
    return graph


def _names_a_file(text: str) -> bool:
    return "\n" not in text and "->" not in text and suffix_of(text) in _FILE_SUFFIXES


def _finished(draft: Draft) -> Graph:
    graph = checked(draft)
    found = {field.name: getattr(graph, field.name) for field in fields(graph)}
    found["selected"] = frozenset(draft.selected)
    return Graph(**found, discovered=draft.discovered)


def _names(names: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else [str(name) for name in names]


def _as_edge(edge: object) -> Edge:
    if isinstance(edge, Edge):
        return edge
    if isinstance(edge, tuple | list) and len(edge) == 2:
        return Edge(str(edge[0]), str(edge[1]))
    raise InputError(f"{edge!r} is not an edge. Give (cause, effect) pairs, or give text to Graph.parse.")


def _grouped_text(edges: Iterable[Edge], dot: bool) -> Iterator[str]:
    """A line for the edges of each kind into each variable: `{A B} -> C`."""
    for _, alike in groupby(sorted(edges, key=_far_end), _far_end):
        first, *others = alike
        starts = " ".join(quoted(edge.a) for edge in (first, *others))
        yield f"{{{starts}}}{_edge_text(first, dot).removeprefix(quoted(first.a))}"


def _edge_text(edge: Edge, dot: bool) -> str:
    attributes = [] if edge.stability is None else [f"stability={float(edge.stability)}"]
    if dot and edge.symbol != "->":
        attributes += [
            "dir=both",
            f"arrowtail={_DOT_SHAPES[edge.at_a]}",
            f"arrowhead={_DOT_SHAPES[edge.at_b]}",
        ]
    symbol = "->" if dot else edge.symbol.replace("o", "@")
    return f"{quoted(edge.a)} {symbol} {quoted(edge.b)}{_bracketed(attributes)}"


def _bracketed(attributes: list[str]) -> str:
    return f" [{', '.join(attributes)}]" if attributes else ""
