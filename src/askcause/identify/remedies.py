"""Why hidden causes leave a question without an answer, and what would give it one."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from askcause.core.errors import NotIdentifiable
from askcause.core.words import listed
from askcause.graph.model import Edge, Mark, Path
from askcause.graph.separation import colliders_on
from askcause.identify.covariates import criterion_for
from askcause.identify.criterion import trimmed
from askcause.identify.estimand import Estimand
from askcause.identify.general import Identification
from askcause.identify.instrument import instruments
from askcause.identify.problem import Problem

_MOST_TRIMMED = 12


def refusal(problem: Problem) -> NotIdentifiable:
    """The refusal of an effect that no formula gives."""
    core, treatments = problem.ancestral, listed(problem.treatments)
    chain = core.drawn(Identification(core, core.dag.observed).hedge_path())
    first, last = chain.nodes[0], chain.nodes[-1]
    if colliders_on(chain):
        tie = f"A chain of hidden causes ties {first} to {last}, which it affects directly ({chain})"
    else:
        tie = f"{first} and {last}, which it affects directly, share a hidden cause ({chain})"
    reason = (
        f"No amount of these data gives {problem.subject}. {tie}, so the two would go together even "
        "without an effect."
    )
    if _unclosable(core) != chain:
        reason += f" {open_back_door(core)}"
    remedies = measurements(core)
    if problem.context and is_answerable(replace(core, estimand=Estimand(core.treatments, core.outcome))):
        remedies.append(f"Ask for the overall effect, without holding {listed(problem.context)} fixed.")
    if len(problem.treatments) == 1 and problem.graph.kind == "dag" and (found := instruments(core)):
        remedies.append(
            f"Use {listed(found, 'or')} as an instrument, as in Effect(..., instrument={found[0]!r}). "
            "That gives the effect on those whom it moves, if it moves nobody the opposite way."
        )
    return NotIdentifiable(
        reason, [*remedies, *problem.bounds_remedy, f"Randomise {treatments} in an experiment."]
    )


def open_back_door(problem: Problem) -> str:
    """A sentence on the path that no adjustment set closes."""
    path = _unclosable(problem)
    assert path
    if not colliders_on(path):
        return f"No variable that may be held fixed closes the path {path}."
    return (
        f"No adjustment set closes every path: what must be held fixed opens {path}, "
        f"at {listed(colliders_on(path))}."
    )


def is_answerable(problem: Problem) -> bool:
    """Whether planning would succeed."""
    if problem.needs_adjustment:
        return criterion_for(problem).can_be_met
    return not Identification(problem, problem.dag.observed).hedge


def measurements(problem: Problem) -> list[str]:
    """Which hidden causes to measure. With each suggestion carried out, the question is answerable."""
    dag = problem.dag

    def enough(causes: Collection[str]) -> bool:
        return is_answerable(_measuring(problem, causes))

    # One cause can be enough only if it lies on the path that is in the way.
    path = (
        _unclosable(problem)
        if problem.needs_adjustment
        else Identification(problem, dag.observed).hedge_path()
    )
    assert path
    if alone := [cause for cause in _hidden_causes(problem, path.edges) if enough([cause])]:
        return [f"Measure {cause}." for cause in alone]
    into = [edge for name in problem.treatments + problem.mediators for edge in dag.edges_at[name]]
    causes = _hidden_causes(problem, [edge for edge in into if edge.at_a is Mark.ARROW])
    if not enough(causes):
        return []
    needed = sorted(trimmed(causes, enough)) if len(causes) <= _MOST_TRIMMED else causes
    return [f"Measure {listed(needed, most=len(needed))}."]


def _unclosable(problem: Problem) -> Path | None:
    criterion = criterion_for(problem)
    path = criterion.open_path(criterion.widest)
    return path and problem.drawn(path)


def _hidden_causes(problem: Problem, edges: Iterable[Edge]) -> list[str]:
    """The latents that the edges lead to, and the causes that their `<->` stand for."""
    found = []
    for edge in edges:
        if edge.at_a is edge.at_b is Mark.ARROW:
            found.append(_cause_of(edge))
        if edge.b in problem.dag.latent:
            found.append(edge.b)
    return list(dict.fromkeys(found))


def _cause_of(edge: Edge) -> str:
    return f"the hidden common cause of {listed(sorted([edge.a, edge.b]))}"


def _measuring(problem: Problem, causes: Collection[str]) -> Problem:
    dag, edges = problem.dag, []
    for edge in dag.edges:
        if edge.at_a is edge.at_b is Mark.ARROW and (cause := _cause_of(edge)) in causes:
            edges += [Edge(cause, edge.a), Edge(cause, edge.b)]
        else:
            edges.append(edge)
    nodes = tuple(sorted({*dag.nodes, *causes}))
    return replace(
        problem, dag=replace(dag.with_edges(edges), nodes=nodes, latent=dag.latent.difference(causes))
    )
