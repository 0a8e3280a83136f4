"""Several treatments that follow each other: the sequential back door (Pearl and Robins, 1995)."""

from collections.abc import Callable

from askcause.graph.surgery import without_causes
from askcause.identify.covariates import treatment_reasons
from askcause.identify.criterion import BackDoor, Criterion
from askcause.identify.formula import Formula, P, averaged
from askcause.identify.plans import Plan, Stage
from askcause.identify.problem import Problem
from askcause.identify.reasons import Judge, covariate_reasons


def sequential_plan(problem: Problem) -> Plan | None:
    if len(problem.treatments) < 2:
        return None
    # A minimal set never spoils a later stage; a richer one might.
    judges = problem.adjust == "optimal" and _judges(problem, Criterion.optimal)
    judges = judges or _judges(problem, Criterion.minimal)
    if not judges:
        return None
    stages = tuple(Stage(judge.door.causes[0], tuple(sorted(judge.covariates))) for judge in judges)
    reasons = covariate_reasons(problem, judges) | treatment_reasons(problem)
    formula = _formula(problem, stages)
    return Plan.of(problem, "general", formula, reasons, covariates=stages[-1].covariates, stages=stages)


def _judges(problem: Problem, pick: Callable[[Criterion], frozenset[str]]) -> list[Judge]:
    """Each treatment's back door, once the later ones are set, with the covariates that close it."""
    order = tuple(name for name in problem.time_order if name in problem.treatments)
    covariates, judges = frozenset(problem.required), []
    for place, treatment in enumerate(order):
        graph = without_causes(problem.dag, order[place + 1 :])
        door = BackDoor(graph, (treatment,), (problem.outcome,), held=order[:place] + problem.held)
        later = problem.dag.descendants(order[place:]).union(order, problem.idle)
        criterion = Criterion.closing(door, required=covariates, barred=later)
        if not criterion.can_be_met:
            return []
        covariates = pick(criterion)
        judges.append(Judge(problem, door, covariates))
    return judges


def _formula(problem: Problem, stages: tuple[Stage, ...]) -> Formula:
    past, weights = problem.context, []
    for stage in stages:
        new = tuple(name for name in stage.covariates if name not in past)
        weights.append(P(new, past))
        past += (*new, stage.treatment)
    formula: Formula = P((problem.outcome,), past)
    for weight in reversed(weights):
        formula = averaged(formula, weight)
    return formula
