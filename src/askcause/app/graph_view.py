"""What the page shows of the graph: the drawing, the plan for the chosen effect, and suggested arrows."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

import askcause as ac
from askcause.app.placing import places_of, width_of
from askcause.app.project import Kept
from askcause.app.sketch import Sketch
from askcause.data.layout import name_key
from askcause.graph.model import Path

_MOST_TRACED = 1_500  # the edges of 55 variables, whose paths take under 0.1 s


def drawing(kept: Kept, columns: Iterable[str]) -> dict[str, Any]:
    sketch, graph = kept.sketch, kept.sketch.graph
    places, by_key = places_of(sketch), {name_key(column): column for column in columns}
    nodes = [
        {
            "name": name,
            "column": None if name in graph.latent else by_key.get(name_key(name)),
            "hidden": name in graph.latent or (name in graph.selected and name_key(name) not in by_key),
            "randomised": name in sketch.randomised,
            "place": places[name],
            "width": width_of(name),
        }
        for name in graph.nodes
    ]
    return {
        "nodes": nodes,
        "edges": [(edge.a, edge.b, edge.symbol) for edge in graph.edges],
        "stages": sketch.stages,
        "staged": bool(graph.stages) or not graph.edges,
        "text": sketch.text if kept.typed is None else kept.typed,
        "mistake": None if kept.typed is None else _mistake(kept.typed),
        "warnings": [notice.message for notice in graph.warnings],
        "can_undo": bool(kept.past) or kept.typed is not None,
        "can_redo": bool(kept.future),
    }


def focus_of(kept: Kept) -> tuple[str | None, str | None]:
    """The chosen treatment and outcome, while the graph has them."""
    observed = kept.sketch.graph.observed
    treatment, outcome = (name if name in observed else None for name in (kept.treatment, kept.outcome))
    return treatment, outcome


def plan_of(kept: Kept) -> ac.Plan | ac.AskcauseError | None:
    return _planned(kept.sketch.text, *focus_of(kept))


def live_plan(kept: Kept) -> dict[str, Any]:
    return _shown_plan(kept.sketch.text, *focus_of(kept))


@lru_cache(maxsize=1)
def _shown_plan(text: str, treatment: str | None, outcome: str | None) -> dict[str, Any]:
    plan = _planned(text, treatment, outcome)
    shown: dict[str, Any] = {"treatment": treatment, "outcome": outcome, "reasons": {}, "paths": {}}
    shown["roles"] = {name: role for role in ("treatment", "outcome") if (name := shown[role])}
    if isinstance(plan, ac.NotIdentifiable):
        return shown | {"problem": plan.reason, "remedies": plan.remedies}
    if isinstance(plan, ac.AskcauseError):
        return shown | {"problem": str(plan), "remedies": []}
    if plan is None:
        return shown
    return shown | {
        "method": plan.method,
        "roles": dict(plan.roles),
        "reasons": dict(plan.reasons),
        "paths": {name: {"nodes": path.nodes, "text": str(path)} for name, path in _paths(plan).items()},
        "assumptions": plan.assumptions,
    }


def suggestions(kept: Kept, answers: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The latest check's missing edges that are still missing, each with the arrows that make no cycle."""
    graph = kept.sketch.graph
    missing: list[Any] = next((answer["missing"] for answer in answers if answer["title"] == "check"), [])
    found = []
    for edge in missing:
        x, y = pair = edge["x"], edge["y"]
        if (
            {x, y} <= set(graph.nodes)
            and pair not in kept.dismissed
            and all(e.b != y for e in graph.edges_at[x])
        ):
            arrows = [(a, b) for a, b in (pair, pair[::-1]) if b not in graph.ancestors([a])]
            matters = any(way["changes"] for way in edge["consequences"])
            found.append({"pair": pair, "strength": edge["strength"], "arrows": arrows, "matters": matters})
    return found


def _paths(plan: ac.Plan) -> Mapping[str, Path]:
    """Stages give their reasons by order alone. The same plan on their arrows has the paths."""
    graph = plan.graph
    if not graph.stages or not plan.adjusts or len(graph.edges) > _MOST_TRACED:
        return plan.paths
    return ac.plan(plan.question, graph.with_edges(graph.edges), adjust=plan.adjustment).paths


def _planned(text: str, treatment: str | None, outcome: str | None) -> ac.Plan | ac.AskcauseError | None:
    if treatment is None or outcome is None:
        return None
    try:
        return ac.plan(ac.Effect(treatment, on=outcome), Sketch(text).graph)
    except ac.AskcauseError as refusal:
        return refusal


@lru_cache(maxsize=1)
def _mistake(text: str) -> str | None:
    try:
        ac.Graph.parse(text)
    except ac.InputError as error:
        return str(error)
    return None
