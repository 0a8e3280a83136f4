"""Planning for a table whose rows were selected: by `S [selected]`, the graph says that S decided which.

Such a variable is held fixed already, whether or not the table has a column for it. That closes the paths
that pass it, and opens those that collide at it or at a cause of it.
"""

from collections.abc import Iterator
from dataclasses import replace

from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.graph.model import Path
from askcause.graph.separation import Walks, directed_path, separated
from askcause.identify.covariates import criterion_for
from askcause.identify.criterion import BackDoor
from askcause.identify.formula import Formula, P
from askcause.identify.problem import Problem


def holding(problem: Problem) -> Problem:
    """The problem with those selected variables held that some plan could allow for.

    One that is a column may still vary, as an age does among adults. That is enough to open a path and not to
    close one, so if it has effects it must be among the covariates as well.
    """
    dag, estimand = problem.dag, problem.estimand
    if not dag.selected:
        return problem
    causes = (*problem.treatments, *estimand.instruments)
    varying = {name for name in dag.selected - dag.latent if dag.children[name]}
    spoilt = BackDoor(dag, problem.treatments, (problem.outcome, *problem.mediators)).forbidden
    spoilt |= problem.barred | (dag.descendants(causes) & varying)
    names = dag.selected.difference(estimand.variables, spoilt)
    return replace(problem, held=tuple(sorted(names - varying)), also_held=tuple(sorted(names & varying)))


def released(problem: Problem) -> Problem:
    """The problem as if the rows had not been selected."""
    return replace(problem, held=(), also_held=())


def unheld(problem: Problem) -> list[str]:
    """The selected variables that are neither held nor among those that a question holds in any case."""
    held = (*problem.held, *problem.required, *problem.treatments, *problem.estimand.instruments)
    return sorted(problem.dag.selected.difference(held))


def survives(problem: Problem, formula: Formula) -> bool:
    """Whether each probability in a formula is the same in the table as among all rows."""
    return all(
        selection.isdisjoint(term.of) and separated(problem.dag, term.of, selection, term.given)
        for term in _terms(formula)
        if (selection := problem.dag.selected.difference(term.given))
    )


def selection_bias(problem: Problem, names: list[str], covariates: tuple[str, ...]) -> Notice:
    """The warning where no plan allows for selection by `names`. `problem` is from `holding`."""
    path = next(filter(None, _paths(problem, names, covariates)), None)
    along = f", along {problem.drawn(path)}" if path else ""
    offer = " Bounds hold for the table's rows all the same." * (len(problem.treatments) == 1)
    return Notice(
        "selected",
        f"The rows were selected by {listed(names)}, which can distort {problem.subject}{along}. Nothing "
        "that may be held fixed undoes that, so the estimate may be biased even for rows like the "
        f"table's.{offer}",
    )


def _paths(problem: Problem, names: list[str], covariates: tuple[str, ...]) -> Iterator[Path | None]:
    """The ways to show what selection does, the most telling first."""
    dag, treatments, outcome = problem.dag, problem.treatments, problem.outcome
    carriers = BackDoor(dag, treatments, (outcome,)).on_the_way
    if carriers.intersection(names):
        yield directed_path(dag, treatments, carriers.intersection(names))
    if onward := directed_path(dag, carriers, names):
        before = directed_path(dag, treatments, onward.nodes[:1])
        yield before and Path(before.edges + onward.edges)
    if not criterion_for(released(problem)).open_path(frozenset(covariates)):
        yield criterion_for(problem).open_path(frozenset(covariates))
    causes = problem.estimand.instruments or treatments
    from_causes, from_outcome = Walks(dag, causes, [outcome]), Walks(dag, [outcome], causes)
    for name in names:
        if name in from_causes and name in from_outcome:
            met = from_causes.meeting(from_outcome, name)
            yield met if name in met.nodes else None
    yield from_causes.nearest(names) or from_outcome.nearest(names)


def _terms(formula: Formula) -> Iterator[P]:
    if isinstance(formula, P):
        yield formula
    for part in formula.parts:
        yield from _terms(part)
