"""Where a command puts its question: a table with a graph, or a network."""

from dataclasses import KW_ONLY, dataclass, fields, replace
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from askcause.cli import flags
from askcause.cli.flags import METHOD, QUESTION, TABLE, flag
from askcause.core.errors import InputError
from askcause.core.words import listed, suggestion
from askcause.data import open_table
from askcause.data.opening import Labelled
from askcause.graph import Graph, as_graph
from askcause.graph.network_file import is_network_file
from askcause.graph.stages import stages_wanted
from askcause.infer.sample import FIT_ROWS
from askcause.network import Network
from askcause.questions.base import Question
from askcause.report.answer import Answer
from askcause.study import Study

_OF_A_NETWORK = ("data", "latent", "encoding")


@Parameter(name="*")
@dataclass
class Source:
    data: Annotated[
        str,
        Parameter(
            group=QUESTION,
            help="A table (CSV, TSV, Parquet, xlsx, gzipped text or a glob); or, "
            "for an exact answer, a network file with no --graph.",
        ),
    ]
    _: KW_ONLY
    graph: Annotated[str | None, flag(QUESTION, "GRAPH", flags.GRAPH_HELP)] = None
    latent: flags.Latent = None
    counts: flags.Counts = None
    weights: Annotated[str | None, flag(TABLE, "COLUMN", "Survey weights.")] = None
    cluster: Annotated[
        str | None, flag(TABLE, "COLUMN", "The unit within which rows depend on each other.")
    ] = None
    types: flags.Types = None
    sheet: flags.Sheet = None
    encoding: flags.Encoding = None
    seed: flags.Seed = 0
    confidence: Annotated[float, flag(METHOD, "SHARE", "The confidence of the intervals.")] = 0.95
    fit_rows: Annotated[
        int, flag(METHOD, "N", "The most distinct rows to fit on. The rest are scored part by part.")
    ] = FIT_ROWS
    scheduler: Annotated[
        str | None, flag(METHOD, "ADDRESS", "A Dask scheduler, whose workers do the work.")
    ] = None

    @property
    def inputs(self) -> list[Path]:
        """The files that must not be written over."""
        return files_named(self.data, self.graph)

    @property
    def variables(self) -> tuple[str, ...]:
        return self._network.graph.nodes if self.graph is None else self._graph.nodes

    def names(self, tokens: list[str] | None) -> Any:
        return flags.names(tokens, self.variables)

    def ask(self, question: Question, *, adjust: list[str] | None = None, estimator: str = "auto") -> Answer:
        """Estimated from the table, or exact from the network."""
        if self.graph is not None:
            chosen = flags.adjustment(adjust, self.variables)
            answer: Answer = self.study().ask(question, adjust=chosen, estimator=estimator)
            return answer
        network = self._network
        given = [field.name for field in fields(self) if getattr(self, field.name) != field.default]
        given += ["adjust"] * (adjust is not None) + ["estimator"] * (estimator != "auto")
        if unused := [f"--{one.replace('_', '-')}" for one in given if one not in _OF_A_NETWORK]:
            raise InputError(
                f"A network's answer is exact, so {listed(unused)} would change nothing. Leave that out, "
                "or draw a table with `askcause simulate` and ask the table."
            )
        return network.ask(question)

    def study(self, tables: Labelled | None = None) -> Study:
        """Of `data`, or of several `tables` in its place."""
        return Study(
            tables or self.data,
            self._graph,
            counts=self.counts,
            weights=self.weights,
            cluster=self.cluster,
            types=flags.pairs("--types", self.types, self._graph.nodes),
            sheet=self.sheet,
            encoding=self.encoding,
            seed=self.seed,
            confidence=self.confidence,
            fit_rows=self.fit_rows,
            scheduler=self.scheduler,
        )

    @cached_property
    def _graph(self) -> Graph:
        if self.graph is None:
            raise self._no_graph()
        return read_graph(self.graph, self.latent, self.encoding)

    @cached_property
    def _network(self) -> Network:
        if not is_network_file(self.data):
            raise self._no_graph()
        return read_network(self.data, self.latent, self.encoding)

    def _no_graph(self) -> InputError:
        if is_network_file(self.data):
            return InputError(
                "This question needs a table and its causal graph. Give the graph with --graph."
            )
        table = open_table(
            self.data,
            None,
            counts=self.counts,
            weights=self.weights,
            cluster=self.cluster,
            sheet=self.sheet,
            encoding=self.encoding,
        )
        return InputError(stages_wanted(table.names, command=True))


def read_graph(given: str, latent: list[str] | None, encoding: str | None = None) -> Graph:
    """`--graph`, with the variables of `--latent` hidden."""
    graph = as_graph(given, encoding)
    hidden = flags.names(latent, graph.nodes) or []
    for name in hidden:
        if name not in graph.nodes:
            raise InputError(
                f"--latent names {name!r}, which the graph lacks.{suggestion(name, graph.nodes)}"
            )
    if not hidden:
        return graph
    checked = Graph.of(graph.edges, nodes=graph.nodes, latent=graph.latent.union(hidden), kind=graph.kind)
    return replace(graph, latent=checked.latent)


def read_network(path: str, latent: list[str] | None, encoding: str | None) -> Network:
    return Network(path, latent=flags.names(latent, ()) or (), encoding=encoding)


def files_named(*given: str | None) -> list[Path]:
    """The files, folders and patterns that no output may replace or join. A graph's text matches none."""
    return [Path(text) for text in given if text]
