"""The search algorithms, which are other libraries'. They see columns by position, never by a user's name."""

import contextlib
import io
import tempfile
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.extras import optional
from askcause.data import Rows
from askcause.discovery.independence import Tester
from askcause.discovery.knowledge import Arrow, Knowledge
from askcause.discovery.scores import Scored
from askcause.discovery.variables import coarsened
from askcause.graph.model import Edge, Mark

LEVEL = 0.01
MOST_HELD = 4
MOST_TERMS = 40
MOST_TESTS = 50_000


@dataclass(frozen=True)
class Method:
    """`search` takes the rows as `prepare` gives them, and returns edges that need not make a valid graph.

    `most_rows` limits the distinct rows or, for a method that cannot take `counted` rows, all of them.
    """

    search: Callable[[Rows, Knowledge], list[Edge]]
    prepare: Callable[[Rows], Rows]
    most_columns: int
    most_rows: int
    resamples: int
    counted: bool = True


def _miic(rows: Rows, knowledge: Knowledge) -> list[Edge]:
    import pyagrum

    names = rows.frame.columns
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "rows.csv"
        rows.frame.rename({name: f"v{at}" for at, name in enumerate(names)}).write_csv(path)
        learner = pyagrum.BNLearner(str(path))
    learner.setNumberOfThreads(1)
    for row, count in enumerate(rows.count.tolist()):
        learner.setRecordWeight(row, count)
    learner.useMIIC()
    learner.useNMLCorrection()
    for a, b in _positions(knowledge.required, names):
        learner.addMandatoryArc(a, b)
    # pyAgrum fails if told to forbid the reverse of a mandatory arc.
    for a, b in _positions(knowledge.forbidden - {(b, a) for a, b in knowledge.required}, names):
        learner.addForbiddenArc(a, b)
    found = learner.learnPDAG()
    # MIIC gives an arrow one way where it saw arrowheads at both ends.
    marks = {frozenset(pair): Mark.TAIL for pair in found.edges()}
    marks |= {frozenset(pair): Mark.ARROW for pair in learner.latentVariables()}
    return [
        Edge(names[a], names[b], mark, mark)
        if (mark := marks.get(frozenset((a, b))))
        else Edge(names[a], names[b])
        for a, b in sorted(found.arcs() | found.edges())
    ]


def _pc(rows: Rows, knowledge: Knowledge) -> list[Edge]:
    pc = optional("causallearn.search.ConstraintBased.PC", "discovery").pc
    from causallearn.graph.GraphNode import GraphNode
    from causallearn.utils.PCUtils.BackgroundKnowledge import BackgroundKnowledge

    names, known = rows.frame.columns, BackgroundKnowledge()
    nodes = [GraphNode(f"X{at + 1}") for at in range(len(names))]
    for a, b in _positions(knowledge.required, names):
        known.add_required_by_node(nodes[a], nodes[b])
    for a, b in _positions(knowledge.forbidden, names):
        known.add_forbidden_by_node(nodes[a], nodes[b])
    found = pc(
        np.eye(len(names)),
        LEVEL,
        _own_test(),
        uc_rule=1,
        uc_priority=4,
        background_knowledge=known,
        show_progress=False,
        max_k=MOST_HELD,
        rows=rows,
    )
    return _edges(found.G, names)


def _fci(rows: Rows, _: Knowledge) -> list[Edge]:
    fci = optional("causallearn.search.ConstraintBased.FCI", "discovery").fci
    names = rows.frame.columns
    with contextlib.redirect_stdout(io.StringIO()):
        found = fci(np.eye(len(names)), _own_test(), LEVEL, MOST_HELD, show_progress=False, rows=rows)
    return _edges(found[0], names)


def _ges(rows: Rows, _: Knowledge) -> list[Edge]:
    ges = optional("causallearn.search.ScoreBased.GES", "discovery").ges
    if _all_continuous(rows):
        bells = np.array([Scored.of(rows, name).scales[1] for name in rows.columns])
        # The ridge keeps the score finite where one column repeats another.
        covariance = np.cov(bells, aweights=rows.count, ddof=0) + 1e-6 * np.eye(len(bells))
        found = ges(cov=covariance, n=rows.total, score_func="local_score_BIC_from_cov")
    else:
        every_row = rows.frame.to_numpy().repeat(rows.count.astype(int), axis=0)
        with warnings.catch_warnings(action="ignore", category=FutureWarning):
            found = ges(every_row, "local_score_BDeu")
    return _edges(found["G"], rows.frame.columns)


def _all_continuous(rows: Rows) -> bool:
    return all(column.levels is None for column in rows.columns.values())


class _Test:
    """The independence test of `check`, as causal-learn calls it. It reads `rows`, not the matrix given."""

    method = "askcause"

    def __init__(self, _: object, rows: Rows) -> None:
        self._tester, self._names = Tester(rows, MOST_TERMS), rows.frame.columns
        self._known: dict[tuple[int, ...], float] = {}
        self._asked = 0

    def __call__(self, x: int, y: int, given: Iterable[int] | None = None) -> float:
        self._asked += 1
        if self._asked > MOST_TESTS:
            raise InputError(
                f"The search needs more than {MOST_TESTS:,} tests, which is the limit: too many columns "
                'depend on each other. Choose fewer with columns, or use method="miic".'
            )
        key = (*sorted((x, y)), *sorted(() if given is None else given))
        if key not in self._known:
            a, b, *held = (self._names[at] for at in key)
            found = self._tester.test(a, b, held) if len(held) <= MOST_HELD else None
            self._known[key] = found.p_value if found else 0.0  # what cannot be tested keeps its edge
        return self._known[key]


def _own_test() -> str:
    from causallearn.utils.cit import CIT_Base, register_ci_test

    register_ci_test(_Test.method, type("Test", (_Test, CIT_Base), {}))
    return _Test.method


def _positions(arrows: Iterable[Arrow], names: Sequence[str]) -> list[tuple[int, int]]:
    return sorted((names.index(a), names.index(b)) for a, b in arrows)


def _edges(graph: Any, names: Sequence[str]) -> list[Edge]:
    """From causal-learn's matrix, in which [a, b] is the mark at a."""
    marks, matrix = {-1: Mark.TAIL, 1: Mark.ARROW, 2: Mark.CIRCLE}, graph.graph
    return [
        Edge(names[a], names[b], marks[matrix[a, b]], marks[matrix[b, a]])
        for a, b in np.argwhere(np.triu(matrix))
    ]


METHODS: Mapping[str, Method] = {
    "miic": Method(_miic, coarsened, most_columns=100, most_rows=50_000, resamples=20),
    "pc": Method(_pc, lambda rows: rows, most_columns=50, most_rows=20_000, resamples=10),
    "fci": Method(_fci, lambda rows: rows, most_columns=50, most_rows=20_000, resamples=10),
    "ges": Method(
        _ges,
        lambda rows: rows if _all_continuous(rows) else coarsened(rows),
        most_columns=20,
        most_rows=20_000,
        resamples=5,
        counted=False,
    ),
}
