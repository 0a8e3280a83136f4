"""`discover`: a graph suggested by a table, with the stability of each edge."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.progress import tracked
from askcause.core.values import names_in
from askcause.core.words import counted, listed
from askcause.data import Rows, open_table
from askcause.discovery.knowledge import Knowledge
from askcause.discovery.mending import as_pag, as_pdag
from askcause.discovery.methods import METHODS, Method
from askcause.discovery.pruning import checked_stages, knowledge_of, removals, within
from askcause.discovery.thinning import thinned
from askcause.discovery.variables import usable_rows
from askcause.fit.threads import one_blas_thread
from askcause.graph import Graph
from askcause.graph.model import Edge, GraphKind
from askcause.graph.stages import places

MOST_RESAMPLES = 1_000
STABLE = 0.5


def discover(
    data: Any,
    *,
    method: str = "miic",
    stages: Any = None,
    tiers: Sequence[str | Iterable[str]] | None = None,
    required: Iterable[str | tuple[str, str]] | None = None,
    forbidden: Iterable[str | tuple[str, str]] | None = None,
    columns: Iterable[str] | None = None,
    counts: str | None = None,
    types: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    resamples: int | None = None,
    seed: int = 0,
) -> Graph:
    """A graph that fits the table: a draft to correct, not a finding. Read its `warnings`.

    Args:
        data: A path or a frame, as for `Study`; likewise `counts`, `types`, `sheet` and `encoding`.
        method: `miic`, `pc` or `ges`, which assume that no common cause is hidden; or `fci`, which does not
            and returns a PAG. All but `miic` need the extra `discovery`.
        stages: A staged graph, its text, its file or its lists. The search is then of its columns and among
            its edges, and the result's `removed` holds those that it did not find.
        tiers: Groups of columns in time order, earliest first. No arrow runs from a later to an earlier one.
        required: Arrows that the graph must have, each as `("A", "B")` or `"A -> B"`.
        forbidden: Arrows that it must not have. Forbid both directions to keep a pair unjoined.
        columns: The columns to search; by default all that can be variables.
        resamples: How many random halves of the rows to search again. An edge's `stability` is the share of
            them that join its two variables. By default from 5 to 20, by method; 0 for none.
        seed: Fixes every random choice.
    """
    chosen = _checked_method(method, resamples, seed)
    if stages is not None and (tiers is not None or columns is not None):
        raise InputError("stages give both the columns and their order, so leave out tiers and columns.")
    staged = None if stages is None else checked_stages(stages, encoding)
    knowledge = (
        knowledge_of(staged, required, forbidden) if staged else Knowledge.of(tiers, required, forbidden)
    )
    if method == "fci" and knowledge.names:
        raise InputError(
            "fci takes no tiers, stages, required or forbidden: with such arrows its result is no longer a "
            "PAG from which effects can be read safely. Leave them out, or use miic or pc."
        )
    named = staged.nodes if staged else None if columns is None else _checked_columns(columns)
    table = open_table(
        data,
        named,
        counts=counts,
        types=types,
        sheet=sheet,
        encoding=encoding,
        places=places(staged) if staged else None,
    )
    knowledge.check_names(table.names)
    if len(table.names) > chosen.most_columns:
        raise InputError(
            f"There are {len(table.names):,} columns, and {method} searches at most {chosen.most_columns}. "
            "With columns, choose those that bear on your question."
        )
    whole, rng = usable_rows(table, knowledge.names.union(named or ())), np.random.default_rng(seed)
    size = len(whole) if chosen.counted else whole.total
    rows = chosen.prepare(
        whole if size <= chosen.most_rows else thinned(whole, chosen.most_rows / whole.total, rng)
    )
    names = rows.frame.columns
    with one_blas_thread():
        found = chosen.search(rows, knowledge)
        kind: GraphKind
        if staged:
            kind, (edges, mended) = "dag", within(staged, found, knowledge)
        elif method == "fci":
            kind, (edges, mended) = "pag", as_pag(names, found)
        else:
            kind, (edges, mended) = "pdag", as_pdag(names, found, knowledge)
        edges = _with_stability(edges, chosen, rows, knowledge, rng)
    graph = Graph.of(edges, nodes=names, kind=kind, discovered=method.upper())
    remarks = _remarks(graph, knowledge, rows.total, whole.total)
    removed, gist = removals(staged, graph) if staged else ((), [])
    doubts = staged.warnings if staged else ()
    return replace(
        graph, removed=removed, warnings=(*doubts, *graph.warnings, *gist, *remarks, *mended, *rows.warnings)
    )


def _checked_method(method: str, resamples: int | None, seed: int) -> Method:
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"method must be {listed(METHODS, 'or')}, not {method!r}.")
    resamples = METHODS[method].resamples if resamples is None else resamples
    for name, number, most in (("resamples", resamples, MOST_RESAMPLES), ("seed", seed, 2**31 - 1)):
        if not isinstance(number, Integral) or not 0 <= number <= most:
            raise InputError(f"{name} must be a whole number from 0 to {most:,}, not {number!r}.")
    return replace(METHODS[method], resamples=int(resamples))


def _checked_columns(columns: Iterable[str]) -> tuple[str, ...]:
    if not isinstance(columns, Iterable):
        raise InputError(f"columns must be a list of names, not {columns!r}.")
    return tuple(map(str, names_in(columns if isinstance(columns, str) else list(columns))))


def _with_stability(
    edges: list[Edge], method: Method, rows: Rows, knowledge: Knowledge, rng: np.random.Generator
) -> list[Edge]:
    """Halves are drawn without replacement: repeated rows would look like dependence, and add edges."""
    if not method.resamples:
        return edges
    times: Counter[frozenset[str]] = Counter()
    for _ in tracked(range(method.resamples), "Searching halves of the rows"):
        pairs = {(edge.a, edge.b) for edge in method.search(thinned(rows, 0.5, rng), knowledge)}
        times.update({frozenset(pair) for pair in pairs | knowledge.required})
    return [replace(e, stability=round(times[frozenset((e.a, e.b))] / method.resamples, 3)) for e in edges]


def _remarks(graph: Graph, knowledge: Knowledge, searched: int, total: int) -> Iterator[Notice]:
    if graph.kind == "pdag":
        yield Notice(
            "nothing_hidden",
            f"{graph.discovered} assumes that every common cause of these columns is in the table. If one is "
            'hidden, some edges are not causal. Only method="fci" allows for that.',
        )
    if graph.discovered == "GES" and knowledge.names:
        yield Notice(
            "knowledge_after", "GES searched without what you gave, which was then applied to its result."
        )
    if shaky := [edge for edge in graph.edges if edge.stability is not None and edge.stability < STABLE]:
        yield Notice("unstable_edges", f"Most random halves of the rows did not show {listed(shaky)}.")
    if searched < total:
        yield Notice("sampled", f"The search used a random {searched:,} of the {counted(total, 'row')}.")
