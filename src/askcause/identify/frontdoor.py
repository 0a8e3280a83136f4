"""The front door: mediators that carry the whole effect and share no hidden cause with either end.

With mediators M and covariates C, which the treatment does not affect, P(Y | do(t), C) is the sum over M of
P(M | t, C) times the sum over t' of P(t' | C) P(Y | t', M, C). It holds when every causal path passes M,
C is a valid adjustment set for the treatment's effect on M, and C with the treatment is one for M's on Y.
"""

from askcause.graph.separation import Walks, directed_path
from askcause.graph.surgery import without_effects
from askcause.identify.covariates import choose, criterion_for, mediator_reasons, treatment_reasons
from askcause.identify.criterion import BackDoor, Criterion, trimmed
from askcause.identify.formula import P, averaged
from askcause.identify.plans import Plan
from askcause.identify.problem import Problem
from askcause.identify.reasons import covariate_reasons, judges_of


def frontdoor_plan(problem: Problem) -> Plan | None:
    if len(problem.treatments) > 1:
        return None
    core = problem.ancestral
    candidates = _unconfounded(core)
    if not _is_front_door(core, candidates):
        return None
    mediators = tuple(sorted(trimmed(sorted(candidates), lambda kept: _is_front_door(core, kept))))
    criterion = _criterion(problem, mediators)
    chosen = choose(problem, criterion)
    reasons = covariate_reasons(problem, judges_of(problem, criterion, chosen))
    reasons |= mediator_reasons(
        problem, mediators, "It is a front door: the effect is followed through it, along"
    )

    treatment, covariates = problem.treatments, tuple(sorted(chosen))
    outcome = averaged(P((problem.outcome,), treatment + mediators + covariates), P(treatment, covariates))
    given_covariates = averaged(outcome, P(mediators, treatment + covariates))
    formula = averaged(given_covariates, problem.spread_of(chosen))
    reasons |= treatment_reasons(problem)
    return Plan.of(problem, "frontdoor", formula, reasons, covariates=covariates, mediators=mediators)


def _unconfounded(problem: Problem) -> frozenset[str]:
    """The most mediators whose back doors, to the treatment and to the outcome, can all be closed."""
    criterion, dag = criterion_for(problem), problem.dag
    [door], covariates = criterion.doors, criterion.widest.union(problem.held)
    tied = Walks(door.cut, problem.treatments, covariates, covariates).reached
    mediators = door.on_the_way.difference(tied, dag.latent, [problem.outcome])
    held = covariates.union(problem.treatments)
    # A mediator that is dropped no longer closes paths for the others.
    while lost := mediators.intersection(
        Walks(without_effects(dag, mediators), [problem.outcome], held, held).reached
    ):
        mediators -= lost
    return mediators


def _is_front_door(problem: Problem, mediators: frozenset[str]) -> bool:
    bypass = directed_path(problem.dag, problem.treatments, [problem.outcome], avoiding=mediators)
    return bypass is None and _criterion(problem, tuple(sorted(mediators))).can_be_met


def _criterion(problem: Problem, mediators: tuple[str, ...]) -> Criterion:
    return Criterion.closing(
        BackDoor(problem.dag, mediators, (problem.outcome,), held=problem.treatments + problem.held),
        BackDoor(problem.dag, problem.treatments, mediators, problem.held),
        required=problem.required,
        barred=problem.consequences | problem.idle,
    )
