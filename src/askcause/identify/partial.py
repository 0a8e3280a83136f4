"""Questions put to a graph that is only partly directed, without listing the graphs that it stands for.

If no path that may be causal leaves the treatment by an edge in doubt, all those graphs give the same answer
(Perković, 2020), so any one of them can be planned in.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from askcause.errors import InputError, NotIdentifiable
from askcause.graph.model import Edge, Mark, MixedGraph, Path, reach
from askcause.graph.orientation import direct
from askcause.graph.separation import member
from askcause.identify.problem import Adjust, Problem, check_context, check_names
from askcause.questions import TreatmentQuestion
from askcause.words import listed

MOST_WAYS = 64


def pose(question: TreatmentQuestion, graph: MixedGraph, adjust: Adjust = "optimal") -> Problem:
    """The question as a problem in one fully directed graph, or a refusal if the choice of graph matters."""
    check_names(question.variables + (adjust if isinstance(adjust, tuple) else ()), graph)
    check_context(question, graph)
    if graph.kind == "dag":
        return Problem(question, graph, graph, adjust)
    doubtful: dict[str, Path] = {}
    for name in sorted(question.treatments):
        doubtful |= _possible_effects(graph, graph.edges_at[name], question.treatments)
    if graph.kind == "pag":
        return _in_pag(Problem(question, graph, member(graph), adjust, doubtful))
    if paths := _undecided_paths(question, graph):
        raise _undirected(question, graph, paths)
    return Problem(question, graph, member(graph), adjust, doubtful)


def ways_to_direct(
    question: TreatmentQuestion, graph: MixedGraph, assumed: tuple[Edge, ...] = ()
) -> Iterator[tuple[tuple[Edge, ...], MixedGraph]]:
    """The least directed graphs that each give one answer, with the arrows assumed (Guo and Perković, 2021)."""
    paths = _undecided_paths(question, graph)
    if not paths:
        yield assumed, graph
        return
    first = paths[0].edges[0]
    for a, b in ((first.a, first.b), (first.b, first.a)):
        yield from ways_to_direct(question, direct(graph, a, b), (*assumed, Edge(a, b)))


def _undecided_paths(question: TreatmentQuestion, graph: MixedGraph) -> list[Path]:
    """For each edge in doubt that starts a path which matters, the shortest such path; shortest first."""
    bare = Problem(question, graph, graph, "optimal")
    treatments, ends = bare.treatments, (bare.outcome, *bare.context)
    effects = [(treatments, ends + bare.mediators)]
    if bare.mediators:
        effects.append((treatments + bare.mediators, ends))
    if bare.instrument:
        effects += [((bare.instrument,), treatments + ends), ((bare.instrument, *treatments), ends)]
    found = []
    for causes, targets in effects:
        for edge in (edge for name in causes for edge in graph.edges_at[name] if _in_doubt(graph, edge)):
            paths = _possible_effects(graph, [edge], causes)
            found += islice((path for name, path in paths.items() if name in targets), 1)
    return sorted(found, key=lambda path: (len(path.edges), path.nodes))


def _possible_effects(graph: MixedGraph, first: Sequence[Edge], avoiding: Sequence[str]) -> dict[str, Path]:
    """What a causal path may reach that leaves one variable by an edge of `first`, nearest first, and how.

    Such a path has no arrow back, along it or across it. Past its first edge it may as well take every
    shortcut, and then no arrow crosses it but to its start.
    """
    barred = {*avoiding, *(parent for edge in first[:1] for parent in graph.parents[edge.a])}
    found: dict[str, Path] = {}
    untaken = {
        name: [edge for edge in edges if edge.at_a is not Mark.ARROW]
        for name, edges in graph.edges_at.items()
    }
    waiting = deque(Path((edge,)) for edge in first if edge.at_a is not Mark.ARROW)
    while waiting:
        path = waiting.popleft()
        last = path.edges[-1]
        if last.b in barred:
            continue
        found.setdefault(last.b, path)
        shortcuts = {last.a}
        if graph.kind == "pdag" and len(path.edges) > 1 and untaken[last.b]:
            shortcuts.update(edge.b for edge in graph.edges_at[last.a])
        waiting += [Path((*path.edges, edge)) for edge in untaken[last.b] if edge.b not in shortcuts]
        untaken[last.b] = [edge for edge in untaken[last.b] if edge.b in shortcuts]
    return found


def _in_doubt(graph: MixedGraph, edge: Edge) -> bool:
    """Whether an edge may be a plain arrow out of its first end, and may be something else."""
    if graph.kind != "pag":
        return edge.at_a is edge.at_b is Mark.TAIL
    return edge.at_a is Mark.CIRCLE or (edge.at_a is Mark.TAIL and not _is_visible(graph, edge))


def _is_visible(graph: MixedGraph, arrow: Edge) -> bool:
    """Whether a PAG rules out a hidden common cause beside an arrow (Zhang, 2008)."""
    beside_effect = {edge.b for edge in graph.edges_at[arrow.b]} | {arrow.b}
    chain = [arrow.a]
    for name in chain:
        if any(edge.at_a is Mark.ARROW and edge.b not in beside_effect for edge in graph.edges_at[name]):
            return True
        chain += [
            other for other in graph.spouses[name] if other in graph.parents[arrow.b] and other not in chain
        ]
    return False


def _undirected(question: TreatmentQuestion, graph: MixedGraph, paths: list[Path]) -> NotIdentifiable:
    ways = list(islice(ways_to_direct(question, graph), MOST_WAYS + 1))
    edges = (
        [path.edges[0] for path in paths]
        if len(ways) > MOST_WAYS
        else [edge for way, _ in ways for edge in way]
    )
    pairs = {frozenset([edge.a, edge.b]): edge for edge in reversed(edges)}
    remedies = [
        f"Does {edge.a} cause {edge.b}, or the reverse? Write {edge.a} -> {edge.b} or {edge.b} -> {edge.a}."
        for edge in dict.fromkeys(pairs[frozenset([edge.a, edge.b])] for edge in edges)
    ]
    if len(question.treatments) == 1:
        remedies.append(
            "Or ask for PossibleEffects, which gives the effect for each way to direct the graph."
        )
    first, last = paths[0].nodes[0], paths[0].nodes[-1]
    return NotIdentifiable(
        f"The graph leaves open whether {first} affects {last} along {paths[0]}, and the answer depends on it. "
        "The data cannot tell, since both directions fit them equally well.",
        remedies,
    )


def _in_pag(problem: Problem) -> Problem:
    """The generalised adjustment criterion's conditions on a PAG itself (Perković and others, 2018)."""
    graph, treatments = problem.graph, problem.treatments
    redraw = "give the graph as a dag, with -> for causes and <-> for hidden common causes."
    if problem.mediators or problem.instrument:
        raise InputError(f"Mediation and instruments need more than a PAG says. To use them, {redraw}")
    for name in problem.context:
        if name in problem.doubtful:
            raise NotIdentifiable(
                f"The graph leaves open whether {name} follows the treatment, along {problem.doubtful[name]}. "
                "If it does, the treated and the untreated of one group are different people.",
                [f"Ask without holding {name} fixed.", f"If you know that it comes first, {redraw}"],
            )
    if paths := _undecided_paths(problem.question, graph):
        edges = [path.edges[0] for path in paths]
        raise NotIdentifiable(
            f"No adjustment set gives {problem.subject}: the path {paths[0]} may be causal, and the PAG does not "
            f"rule out a hidden common cause of {edges[0].a} and {edges[0].b}.",
            [
                *(
                    f"Does {edge.a} cause {edge.b}, with no hidden common cause? If you know, {redraw}"
                    for edge in edges
                ),
                f"Randomise {listed(treatments)} in an experiment.",
            ],
        )
    toward = {
        name: [edge.b for edge in edges if edge.at_b is not Mark.ARROW and edge.b not in treatments]
        for name, edges in graph.edges_at.items()
    }
    onward = {
        name: [edge.b for edge in edges if edge.at_a is not Mark.ARROW]
        for name, edges in graph.edges_at.items()
    }
    on_the_way = reach([problem.outcome], toward).intersection(problem.doubtful)
    return replace(problem, barred=reach(on_the_way, onward).intersection(problem.doubtful))
