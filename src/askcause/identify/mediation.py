"""Natural direct and indirect effects, by the mediation formula."""

from dataclasses import replace

from askcause.core.errors import AskcauseError, InputError, NotIdentifiable
from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.graph.model import Mark
from askcause.graph.separation import Walks, directed_path
from askcause.identify.covariates import choose, criterion_for, mediator_reasons
from askcause.identify.formula import Mean, P, averaged
from askcause.identify.plans import Plan
from askcause.identify.problem import Problem
from askcause.identify.reasons import covariate_reasons, judges_of
from askcause.identify.remedies import measurements, open_back_door
from askcause.identify.staged import check_mediators, in_stages


def mediation_plan(problem: Problem) -> Plan:
    if in_stages(problem):
        check_mediators(problem)
    criterion = criterion_for(problem)
    if not criterion.can_be_met:
        raise _refusal(problem)
    chosen = choose(problem, criterion)
    [treatment], mediators, covariates = problem.treatments, problem.mediators, tuple(sorted(chosen))
    reasons = covariate_reasons(problem, judges_of(problem, criterion, chosen))
    reasons |= mediator_reasons(problem, mediators, "The indirect effect is the part that passes it, along")
    # Direct effect: the mediators stay as at the baseline. Indirect effect: only they move to the level.
    outcome = Mean((problem.outcome,), mediators + covariates, at=((treatment, "level"),))
    crossed = averaged(outcome, P(mediators, covariates, at=((treatment, "baseline"),)))
    independence = (
        f"The chance that moves {listed(mediators)} under one value of {treatment} is unrelated to the "
        f"chance that moves {problem.outcome} under another. No experiment can check this."
    )
    return Plan.of(
        problem,
        "adjustment",
        averaged(crossed, P(covariates)),
        reasons,
        covariates=covariates,
        mediators=mediators,
        assumptions=(independence,),
        warnings=[Notice("no_causal_path", idle)] if (idle := _idle(problem)) else [],
    )


def _idle(problem: Problem) -> str | None:
    """A sentence on the mediators that the graph gives nothing to carry."""
    carriers = problem.consequences & problem.dag.ancestors([problem.outcome])
    idle = [name for name in problem.mediators if name not in carriers]
    if not idle:
        return None
    return (
        f"No causal path from {listed(problem.treatments)} to {problem.outcome} passes {listed(idle, 'or')}, "
        "so by the graph no effect goes that way. Leave that out of through, or add the missing edge."
    )


def _refusal(problem: Problem) -> AskcauseError:
    if idle := _idle(problem):
        return InputError(idle)
    opening = f"No adjustment set splits {problem.subject} into a direct and an indirect part."
    core = problem.ancestral
    dag, mediators = core.dag, core.mediators
    to_outcome = Walks(dag, [core.outcome], mediators, only=Mark.ARROW)
    between = (core.consequences & dag.ancestors(mediators)).difference(core.treatments, mediators)
    witnesses = [name for name in to_outcome.reached if name in between]
    if not witnesses:
        remedies = measurements(core) or [
            f"Ask for the total effect, or leave {listed(mediators, 'or')} out."
        ]
        return NotIdentifiable(f"{opening} {open_back_door(core)}", remedies)

    witness = witnesses[0]
    paths = [directed_path(dag, core.treatments, [witness]), directed_path(dag, [witness], mediators)]
    into, onward, direct = (core.drawn(path) for path in [*paths, to_outcome.path_from(witness)] if path)
    reason = (
        f"{opening} {witness} follows the treatment ({into}) and acts on {core.outcome} both through a "
        f"mediator ({onward}) and beside it ({direct}). It is a recanting witness: the split would need it "
        "at two values at once, so neither measuring it nor randomising the treatment is enough."
    )
    return NotIdentifiable(reason, [_wider(core, sorted(witnesses))])


def _wider(problem: Problem, witnesses: list[str]) -> str:
    """The remedy of counting the witnesses among the mediators."""
    through = sorted([*problem.mediators, *witnesses])
    estimand = replace(problem.estimand, mediators=tuple(through))
    hidden = problem.dag.latent.intersection(witnesses)
    wider = replace(problem, estimand=estimand, dag=replace(problem.dag, latent=problem.dag.latent - hidden))
    advice = f"Add {listed(witnesses)} to the mediators: through={through}."
    if hidden:
        advice = f"Measure {listed(sorted(hidden))}. {advice}"
    if criterion_for(wider).can_be_met:
        return advice
    return " ".join([advice, "That alone is not enough.", *measurements(wider)[:1]])
