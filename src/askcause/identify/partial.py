"""Questions put to a graph that is only partly directed, without listing the graphs that it stands for.

If no path that may be causal leaves the treatment by an edge in doubt, all those graphs give the same answer
(Perković, 2020), so any one of them can be planned in.
"""

from collections.abc import Iterator
from dataclasses import replace

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.words import listed
from askcause.graph.model import Edge, MixedGraph, Path
from askcause.graph.orientation import direct
from askcause.graph.separation import member
from askcause.identify.doubt import forbidden_in_pag, possible_effects, undecided_paths
from askcause.identify.estimand import Estimand
from askcause.identify.problem import Adjust, Problem, check_context, check_names
from askcause.identify.selection import holding

REDRAW = "give the graph as a dag, with -> for causes and <-> for hidden common causes."

# Beyond this many edges in doubt, finding out which of them settle others would take up to 2^n steps.
_MOST_EDGES_EXPLORED = 6


def pose(estimand: Estimand, graph: MixedGraph, adjust: Adjust = "optimal") -> Problem:
    """The question as a problem in one fully directed graph, or a refusal if the choice of graph matters."""
    return holding(_directed(estimand, graph, adjust))


def _directed(estimand: Estimand, graph: MixedGraph, adjust: Adjust) -> Problem:
    check_names(estimand.variables + (adjust if isinstance(adjust, tuple) else ()), graph)
    check_context(estimand, graph)
    if graph.kind == "dag":
        return Problem(estimand, graph, graph, adjust)
    if graph.kind == "pdag" and (paths := _undecided(estimand, graph)):
        raise _undirected(estimand, graph, paths)
    problem = Problem(estimand, graph, member(graph), adjust, possible_effects(graph, estimand.treatments))
    if graph.kind == "pdag":
        return problem
    _check_pag(problem)
    return replace(problem, barred=forbidden_in_pag(graph, problem.treatments, problem.outcome))


def ways_to_direct(
    estimand: Estimand, graph: MixedGraph, assumed: tuple[Edge, ...] = ()
) -> Iterator[tuple[tuple[Edge, ...], MixedGraph]]:
    """The least directed graphs with one answer each, and the arrows assumed (Guo and Perković, 2021)."""
    paths = _undecided(estimand, graph)
    if not paths:
        yield assumed, graph
        return
    first = paths[0].edges[0]
    for a, b in ((first.a, first.b), (first.b, first.a)):
        yield from ways_to_direct(estimand, direct(graph, a, b), (*assumed, Edge(a, b)))


def which_way(a: str, b: str) -> str:
    """The remedy for an edge in doubt."""
    return f"Does {a} cause {b}, or the reverse? Write {a} -> {b} or {b} -> {a}."


def _undecided(estimand: Estimand, graph: MixedGraph) -> list[Path]:
    """The paths on which the answer hangs, one for each edge in doubt, shortest first."""
    asked = Problem(estimand, graph, graph, "optimal")
    treatments, ends = asked.treatments, (asked.outcome, *asked.context)
    effects = [(treatments, ends + asked.mediators)]
    if asked.mediators:
        effects.append((treatments + asked.mediators, ends))
    if asked.instruments:
        effects += [(asked.instruments, treatments + ends), (asked.instruments + treatments, ends)]
    paths = [path for causes, reached in effects for path in undecided_paths(graph, causes, reached)]
    return sorted(paths, key=lambda path: (len(path.edges), path.nodes))


def _undirected(estimand: Estimand, graph: MixedGraph, paths: list[Path]) -> NotIdentifiable:
    edges = [path.edges[0] for path in paths]
    if len(edges) <= _MOST_EDGES_EXPLORED:
        edges = [edge for assumed, _ in ways_to_direct(estimand, graph) for edge in assumed]
    questions: dict[frozenset[str], str] = {}
    for edge in edges:
        questions.setdefault(frozenset([edge.a, edge.b]), which_way(edge.a, edge.b))
    remedies = list(questions.values())
    if len(estimand.variables) == 2:
        remedies.append("Or ask for PossibleEffects, which gives the effect for each way to direct them.")
    first, *_, last = paths[0].nodes
    return NotIdentifiable(
        f"The graph leaves open whether {first} affects {last} along {paths[0]}, and the answer depends "
        "on it. The data cannot tell, since both directions fit them equally well.",
        remedies,
    )


def _check_pag(problem: Problem) -> None:
    """The generalised adjustment criterion's conditions on the PAG itself (Perković and others, 2018)."""
    if problem.mediators or problem.instruments:
        raise InputError(f"Mediation and instruments need more than a PAG says. To use them, {REDRAW}")
    for name in problem.context:
        if name in problem.doubtful:
            raise NotIdentifiable(
                f"The graph leaves open whether {name} follows the treatment ({problem.doubtful[name]}). "
                "If it does, the treated and the untreated of one group are different people.",
                [f"Ask without holding {name} fixed.", f"If you know that it comes first, {REDRAW}"],
            )
    if paths := _undecided(problem.estimand, problem.graph):
        pairs = [path.nodes[:2] for path in paths]
        questions = " ".join(f"Does {a} cause {b}, with no hidden common cause?" for a, b in pairs)
        raise NotIdentifiable(
            f"No adjustment set gives {problem.subject}: the path {paths[0]} may be causal, and the PAG "
            f"does not rule out a hidden common cause of {listed(pairs[0])}.",
            [
                f"{questions} If you know, {REDRAW}",
                *problem.bounds_remedy,
                f"Randomise {listed(problem.treatments)} in an experiment.",
            ],
        )
