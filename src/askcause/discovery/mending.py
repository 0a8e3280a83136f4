"""From the edges that a search returns to a valid graph.

On a finite table a search can return a cycle, or marks that no causal graph fits. Nor does every one obey all
that the user knows.
"""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace
from itertools import combinations

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.discovery.knowledge import Arrow, Knowledge
from askcause.graph import Graph
from askcause.graph.draft import canonical
from askcause.graph.model import Edge, Mark, MixedGraph, reach
from askcause.graph.orientation import closed
from askcause.graph.separation import member


def as_pdag(
    names: Sequence[str], found: Sequence[Edge], knowledge: Knowledge
) -> tuple[list[Edge], list[Notice]]:
    """The class of one DAG that keeps the knowledge, and then as many of the arrows found as it can.

    An arrow stays an arrow only where a collider or the knowledge compels it.
    """
    found = [canonical(edge) for edge in found]
    arrows = [(edge.a, edge.b) for edge in found if edge.symbol == "->"]
    pairs = {frozenset((edge.a, edge.b)) for edge in found}
    both_ways = sorted(way for edge in found for way in ((edge.a, edge.b), (edge.b, edge.a)))
    allowed = [way for way in both_ways if way not in knowledge.forbidden]
    compelled = [*sorted(knowledge.required), *((a, b) for a, b in allowed if (b, a) in knowledge.forbidden)]
    free = [(a, b) for a, b in allowed if (b, a) not in knowledge.forbidden]
    children = _acyclic(names, [*compelled, *(arrow for arrow in arrows if arrow in free)])
    kept = {(a, b) for a in names for b in children[a]}
    dag = _completed(names, kept, free)
    certain = _in_colliders(dag) | dag.intersection(compelled)
    drawn = (Edge(a, b, at_b=Mark.ARROW if (a, b) in certain else Mark.TAIL) for a, b in sorted(dag))
    edges = closed(MixedGraph(tuple(names), tuple(drawn), kind="pdag")).edges
    notices = []
    overruled = {(a, b) for a, b in arrows if (a, b) not in dag}
    if chosen := sorted((certain - kept) | {(b, a) for a, b in overruled if (b, a) in certain}):
        message = (
            "No graph without a cycle has just the colliders found and obeys what you gave, so "
            f"the direction of {listed(Edge(*arrow) for arrow in chosen)} was set to make one. Check it."
        )
        notices.append(Notice("mended", message))
    if dropped := pairs - {frozenset(arrow) for arrow in dag}:
        named = listed(" -- ".join(pair) for pair in sorted(map(sorted, dropped)))
        notices.append(Notice("mended", f"The search found {named}, which what you gave rules out."))
    if hidden := [edge for edge in found if edge.symbol == "<->"]:
        message = (
            f"The search saw signs of a hidden common cause at {listed(hidden)}, which this kind of "
            'graph cannot show. Be wary of answers that involve them, or try method="fci".'
        )
        notices.append(Notice("hidden_cause", message))
    return list(edges), notices


def as_pag(names: Sequence[str], found: Sequence[Edge]) -> tuple[list[Edge], list[Notice]]:
    """The edges as they are if they make a PAG; otherwise with ever more of their marks left open."""
    unsure = [_remarked(edge, Mark.TAIL, Mark.CIRCLE) for edge in found]
    for edges, change in ((found, ""), (unsure, "its tails were turned into circles")):
        try:
            member(Graph.of(edges, nodes=names, kind="pag"))
        except InputError:
            continue
        return list(edges), [_no_pag(change)] if change else []
    tailed = [_remarked(edge, Mark.CIRCLE, Mark.TAIL) for edge in found]
    pdag, _ = as_pdag(names, tailed, Knowledge.of(None, None, None))
    change = "its tails and <-> edges were left open, and some arrowheads were moved"
    return [_remarked(edge, Mark.TAIL, Mark.CIRCLE) for edge in pdag], [_no_pag(change)]


def _no_pag(change: str) -> Notice:
    return Notice("mended", f"No causal graph fits the marks that the search found, so {change}. Check them.")


def _remarked(edge: Edge, old: Mark, new: Mark) -> Edge:
    at_a, at_b = (new if mark is old else mark for mark in (edge.at_a, edge.at_b))
    return replace(edge, at_a=at_a, at_b=at_b)


def _acyclic(names: Iterable[str], arrows: Iterable[Arrow]) -> dict[str, set[str]]:
    """Each variable's children, from the arrows that close no cycle with those before them."""
    children: dict[str, set[str]] = {name: set() for name in names}
    for a, b in arrows:
        if a not in reach([b], children):
            children[a].add(b)
    return children


def _completed(names: Sequence[str], arrows: Collection[Arrow], free: Iterable[Arrow]) -> set[Arrow]:
    """A DAG of `arrows` and one way of each `free` pair. The last variable adds fewest colliders."""
    joined: dict[str, set[str]] = {name: set() for name in names}
    for a, b in (*arrows, *free):
        joined[a].add(b)
        joined[b].add(a)

    def new_colliders(name: str) -> int:
        unjoined = ((a, b) for a, b in combinations(joined[name], 2) if b not in joined[a])
        return sum((a, name) not in arrows or (b, name) not in arrows for a, b in unjoined)

    dag: set[Arrow] = set()
    while joined:
        childless = (a for a in joined if not any((a, b) in arrows for b in joined[a]))
        last = min(childless, key=new_colliders)
        for other in joined.pop(last):
            joined[other].remove(last)
            dag.add((other, last))
    return dag


def _in_colliders(dag: Collection[Arrow]) -> set[Arrow]:
    return {
        (a, b)
        for a, b in dag
        if any(d == b and c != a and (a, c) not in dag and (c, a) not in dag for c, d in dag)
    }
