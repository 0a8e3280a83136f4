"""From failed claims to the few missing edges behind them, and what those would do to a plan."""

from collections.abc import Iterator, Sequence
from typing import TypedDict

from askcause.core.errors import InputError, NotIdentifiable
from askcause.discovery.implied import Claim
from askcause.graph import Graph
from askcause.graph.model import Edge, Mark, MixedGraph
from askcause.graph.separation import member, separated
from askcause.identify.planner import identify
from askcause.identify.plans import Plan

MOST_MISSING = 20


class Consequence(TypedDict):
    """Whether a plan `changes` if `edge` is added, and what it then `becomes`."""

    edge: str
    changes: bool
    becomes: str | None


def missing_edges(graph: MixedGraph, failed: Sequence[Claim]) -> dict[Claim, list[Claim]]:
    """Failed claims whose pairs want an edge, each with the weaker failures that this edge accounts for.

    One missing edge fails many claims. So the clearest failure, which comes first, gets an edge; the claims
    that the graph then no longer makes are put down to it; and so on, for up to `MOST_MISSING` edges.
    """
    dag, left = member(graph), list(failed)
    found: dict[Claim, list[Claim]] = {}
    while left and len(found) < MOST_MISSING:
        clearest, *left = left
        options = [dag.with_edges([*dag.edges, edge]) for edge in _ways_to_join(dag, clearest)]
        lifted = [[c for c in left if not separated(option, [c.x], [c.y], c.given)] for option in options]
        dag, found[clearest] = max(zip(options, lifted, strict=True), key=lambda option: len(option[1]))
        left = [claim for claim in left if claim not in found[clearest]]
    return found


def consequences(before: Plan, claim: Claim) -> list[Consequence]:
    """One for each edge that could join the claim's pair."""
    graph = before.graph
    found: list[Consequence] = []
    for edge in _ways_to_join(graph, claim):
        try:
            amended = Graph.of([*graph.edges, edge], nodes=graph.nodes, latent=graph.latent, kind=graph.kind)
            member(amended)
        except InputError:  # a partly directed graph cannot take every edge
            continue
        becomes = _new_plan(before, amended)
        found.append({"edge": str(edge), "changes": becomes is not None, "becomes": becomes})
    return found


def _ways_to_join(graph: MixedGraph, claim: Claim) -> Iterator[Edge]:
    for a, b in ((claim.x, claim.y), (claim.y, claim.x)):
        if b not in graph.ancestors([a]):
            yield Edge(a, b)
    yield Edge(claim.x, claim.y, Mark.ARROW, Mark.ARROW)


def _new_plan(before: Plan, amended: Graph) -> str | None:
    """None if the plan is still valid, though it may no longer be the most precise."""
    try:
        after = identify(before.estimand, amended)
    except (InputError, NotIdentifiable):
        return "The question could not be answered."
    if after.route == before.route and str(after.formula) == str(before.formula):
        return None
    return None if after.adjusts and before.adjusts and _holds(before, amended) else after.method


def _holds(before: Plan, amended: Graph) -> bool:
    try:
        identify(before.estimand, amended, adjust=before.adjustment)
    except (InputError, NotIdentifiable):
        return False
    return True
