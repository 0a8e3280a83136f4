"""Format 2 of a stored answer, as docs/stored-answers.md describes it. Nothing in it is code.

The structs here are the format. They stand apart from the classes that they store, so that those can change.
"""

import io
import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, TypeAlias, get_type_hints

import msgspec
import polars as pl
from msgspec import Struct

from askcause.core.notices import Notice
from askcause.core.spec import from_tagged, to_tagged
from askcause.graph import Graph
from askcause.graph.model import Edge, GraphKind, Mark, Path
from askcause.graph.stages import edges_of
from askcause.identify import formula
from askcause.identify.plans import Plan, Route, Stage
from askcause.identify.reasons import Role
from askcause.report.document import answer_document
from askcause.report.result import Result
from askcause.report.view import View

ANSWER = "answer.json"

_Names: TypeAlias = tuple[str, ...]
_Edge: TypeAlias = tuple[str, str, Mark, Mark, float | None]


class _Warning(Struct):
    code: str
    message: str


class _Graph(Struct):
    """With `stages`, the `edges` follow from those and are left empty."""

    kind: GraphKind
    nodes: _Names
    edges: list[_Edge]
    latent: list[str]
    selected: list[str]
    discovered: str | None
    warnings: list[_Warning]
    stages: tuple[_Names, ...] = ()
    randomised: list[str] = msgspec.field(default_factory=list)
    removed: list[_Edge] = msgspec.field(default_factory=list)


class _Formula(Struct, omit_defaults=True):
    kind: Literal["probability", "mean", "sum", "product", "fraction", "difference"]
    of: _Names = ()
    given: _Names = ()
    at: tuple[tuple[str, str], ...] = ()
    over: _Names = ()
    parts: tuple["_Formula", ...] = ()


class _PublicPlan(Struct):
    route: Route
    mediators: _Names
    reasons: dict[str, str]
    roles: dict[str, Role]
    assumptions: _Names


class _Plan(Struct):
    """What the public plan leaves out. A `graph` of None is the answer's own."""

    question: Any
    graph: _Graph | None
    formula: _Formula
    paths: dict[str, list[_Edge]]
    covariates: _Names
    stages: list[tuple[str, _Names]]
    context: _Names
    warnings: list[_Warning]


class _Stored(Struct):
    question: Any
    follow_up: str | None
    event: Any
    graph: _Graph
    plans: dict[str, _Plan]
    frames: list[str]
    models: Any


class _Answer(Struct):
    """The keys of the public JSON that are read back, and `stored`."""

    plan: _PublicPlan | None
    plans: dict[str, _PublicPlan]
    warnings: list[_Warning]
    confidence: float
    exact: bool
    method: _Names
    readings: dict[str, str]
    facts: dict[str, Any]
    stored: _Stored


def members_of(view: View) -> dict[str, bytes]:
    """The archive's members for one answer."""
    result = view.result
    frames = result.own()[1]
    stored = _Stored(
        to_tagged(result.question),
        result.follow_up,
        to_tagged(result.event),
        _stored_graph(result.graph),
        {name: _stored_plan(plan, result.graph) for name, plan in result.plans.items()},
        list(frames),
        result.stored_models(),
    )
    members = {ANSWER: json.dumps({**answer_document(view), "stored": msgspec.to_builtins(stored)}).encode()}
    for name, frame in {"table": result.table, **frames}.items():
        frame.write_parquet(buffer := io.BytesIO())
        members[f"{name}.parquet"] = buffer.getvalue()
    return members


def result_of(members: Mapping[str, bytes], class_for: Callable[[str, str | None], type[Result]]) -> Result:
    """The result again. `class_for` gives its class from the question's title and the follow-up's."""
    answer = msgspec.convert(json.loads(members[ANSWER]), _Answer)
    stored = answer.stored
    question, graph = from_tagged(stored.question), _read_graph(stored.graph)
    kind = class_for(question.title, stored.follow_up)
    types = get_type_hints(kind)
    return kind(
        question=question,
        graph=graph,
        plans={
            name: _read_plan(answer.plan or answer.plans[name], plan, graph)
            for name, plan in stored.plans.items()
        },
        warnings=_read_warnings(answer.warnings),
        event=from_tagged(stored.event),
        confidence=answer.confidence,
        exact=answer.exact,
        method=answer.method,
        readings=answer.readings,
        fitted=None if stored.models is None else kind.read_models(stored.models),
        **{name: msgspec.convert(fact, types[name]) for name, fact in answer.facts.items()},
        **{name: pl.read_parquet(members[f"{name}.parquet"]) for name in ("table", *stored.frames)},
    )


def _stored_graph(graph: Graph) -> _Graph:
    return _Graph(
        graph.kind,
        graph.nodes,
        _stored_edges(() if graph.stages else graph.edges),
        sorted(graph.latent),
        sorted(graph.selected),
        graph.discovered,
        _stored_warnings(graph.warnings),
        graph.stages,
        sorted(graph.randomised),
        _stored_edges(graph.removed),
    )


def _read_graph(graph: _Graph) -> Graph:
    edges = edges_of(graph.stages, graph.randomised) if graph.stages else _read_edges(graph.edges)
    if not {end for edge in edges for end in (edge.a, edge.b)}.issubset(graph.nodes):
        raise ValueError("an edge joins a variable that its graph lacks")
    return Graph(
        graph.nodes,
        edges,
        frozenset(graph.latent),
        graph.kind,
        _read_warnings(graph.warnings),
        selected=frozenset(graph.selected),
        discovered=graph.discovered,
        stages=graph.stages,
        randomised=frozenset(graph.randomised),
        removed=_read_edges(graph.removed),
    )


def _stored_plan(plan: Plan, graph: Graph) -> _Plan:
    assert plan.question, "an answer's plans come from questions.base.plan"
    assert isinstance(plan.graph, Graph)
    return _Plan(
        to_tagged(plan.question),
        None if plan.graph == graph else _stored_graph(plan.graph),
        _stored_formula(plan.formula),
        {name: _stored_edges(path.edges) for name, path in plan.paths.items()},
        plan.covariates,
        [(stage.treatment, stage.covariates) for stage in plan.stages],
        plan.context,
        _stored_warnings(plan.warnings),
    )


def _read_plan(public: _PublicPlan, plan: _Plan, graph: Graph) -> Plan:
    question = from_tagged(plan.question)
    return Plan(
        estimand=question.estimand,
        question=question,
        graph=graph if plan.graph is None else _read_graph(plan.graph),
        route=public.route,
        formula=_read_formula(plan.formula),
        reasons=public.reasons,
        roles=public.roles,
        paths={name: Path(_read_edges(edges)) for name, edges in plan.paths.items()},
        covariates=plan.covariates,
        mediators=public.mediators,
        stages=tuple(Stage(*stage) for stage in plan.stages),
        assumptions=public.assumptions,
        warnings=_read_warnings(plan.warnings),
        context=plan.context,
    )


def _stored_formula(one: formula.Formula) -> _Formula:
    if isinstance(one, formula.P):
        return _Formula("mean" if isinstance(one, formula.Mean) else "probability", one.of, one.given, one.at)
    parts = tuple(map(_stored_formula, one.parts))
    if isinstance(one, formula.Sum):
        return _Formula("sum", over=one.over, parts=parts)
    if isinstance(one, formula.Product):
        return _Formula("product", parts=parts)
    assert isinstance(one, formula.Fraction | formula.Difference)
    return _Formula("fraction" if isinstance(one, formula.Fraction) else "difference", parts=parts)


def _read_formula(one: _Formula) -> formula.Formula:
    if one.kind in ("probability", "mean"):
        return (formula.Mean if one.kind == "mean" else formula.P)(one.of, one.given, one.at)
    parts = tuple(map(_read_formula, one.parts))
    if one.kind == "sum":
        return formula.Sum(one.over, *parts)
    if one.kind == "product":
        return formula.Product(parts)
    return (formula.Fraction if one.kind == "fraction" else formula.Difference)(*parts)


def _stored_edges(edges: Iterable[Edge]) -> list[_Edge]:
    return [(e.a, e.b, e.at_a, e.at_b, None if e.stability is None else float(e.stability)) for e in edges]


def _read_edges(edges: Iterable[_Edge]) -> tuple[Edge, ...]:
    return tuple(Edge(*edge) for edge in edges)


def _stored_warnings(warnings: Iterable[Notice]) -> list[_Warning]:
    return [_Warning(warning.code, warning.message) for warning in warnings]


def _read_warnings(warnings: Iterable[_Warning]) -> tuple[Notice, ...]:
    return tuple(Notice(warning.code, warning.message) for warning in warnings)
