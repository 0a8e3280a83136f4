"""The two simplest routes: no causal path, and one adjustment set."""

from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.graph.separation import open_path
from askcause.identify.covariates import choose, criterion_for
from askcause.identify.criterion import Criterion
from askcause.identify.formula import Formula, P, averaged
from askcause.identify.plans import Plan
from askcause.identify.problem import Problem
from askcause.identify.reasons import Reason, covariate_reasons, judges_of, question_reasons


def no_effect_plan(problem: Problem) -> Plan:
    treatment, outcome = listed(problem.treatments, "or"), problem.outcome
    unneeded = Reason(
        "unneeded", f"No model is needed, since no causal path leads from {treatment} to {outcome}"
    )
    reasons = dict.fromkeys(problem.graph.nodes, unneeded) | question_reasons(problem)
    if path := open_path(problem.dag, problem.treatments, [outcome], problem.context):
        text = f"It is the treatment. It has no effect on {outcome}, though the two go together by"
        reasons[path.nodes[0]] = Reason("treatment", text, path)
    context = problem.context if problem.estimand.per_row else ()
    formula = P((outcome,), problem.context)
    return Plan.of(problem, "no_effect", formula, reasons, covariates=problem.context, context=context)


def adjustment_plan(problem: Problem) -> Plan | None:
    criterion = criterion_for(problem)
    if not criterion.can_be_met:
        return None
    if problem.estimand.per_row:
        context, chosen = _uplift_sets(problem, criterion)
    else:
        context, chosen = frozenset(), choose(problem, criterion)
    reasons = covariate_reasons(problem, judges_of(problem, criterion, chosen))
    return Plan.of(
        problem,
        "adjustment",
        _formula(problem, chosen, context.union(problem.context)),
        reasons,
        covariates=tuple(sorted(chosen)),
        context=tuple(sorted(context)),
        warnings=() if problem.has_effect else (_placebo(problem),),
    )


def _uplift_sets(problem: Problem, criterion: Criterion) -> tuple[frozenset[str], frozenset[str]]:
    """What the uplift is a function of, and a valid set that holds it."""
    stated = problem.estimand.context is not None
    context = frozenset(problem.context) if stated else criterion.allowed - problem.consequences
    if problem.adjust == "optimal" and criterion.holds(context):
        return context, context
    chosen = choose(problem, criterion)
    return context if stated else chosen - problem.consequences, chosen


def _formula(problem: Problem, chosen: frozenset[str], context: frozenset[str]) -> Formula:
    population = {
        "all": (),
        "treated": tuple((name, "level") for name in problem.treatments),
        "overlap": (("rows", "overlap"),),
    }[problem.among]
    outcome = P((problem.outcome,), (*problem.treatments, *sorted(chosen)))
    return averaged(outcome, P(tuple(sorted(chosen - context)), tuple(sorted(context)), population))


def _placebo(problem: Problem) -> Notice:
    return Notice(
        "no_causal_path",
        f"The graph says that {problem.subject} is exactly 0. It is estimated only because adjust names a "
        "set; an estimate far from 0 would speak against the graph.",
    )
