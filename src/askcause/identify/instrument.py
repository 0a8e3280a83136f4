"""The effect by way of instruments. It is planned only when the question names one."""

from dataclasses import replace

from askcause.core.errors import InputError
from askcause.core.words import listed
from askcause.graph.model import Mark
from askcause.graph.separation import Walks, directed_path
from askcause.identify.covariates import choose, treatment_reasons
from askcause.identify.criterion import BackDoor, Criterion
from askcause.identify.formula import Difference, Formula, Fraction, Mean, averaged
from askcause.identify.plans import Plan
from askcause.identify.problem import Problem
from askcause.identify.reasons import Reason, covariate_reasons, judges_of

_MOST_TRIED = 12


def instrument_plan(problem: Problem) -> Plan:
    """The plan, for instruments that have passed `check_instruments`."""
    [treatment], criterion = problem.treatments, _criterion(problem, problem.instruments)
    chosen = choose(problem, criterion)
    covariates = tuple(sorted(chosen))
    reasons = covariate_reasons(problem, judges_of(problem, criterion, chosen)) | treatment_reasons(problem)
    for name in problem.instruments:
        path = directed_path(problem.dag, [name], [problem.outcome])
        reasons[name] = Reason(
            "instrument", f"It moves {problem.outcome} only through {treatment}, as in", path
        )
    instrument, *others = problem.instruments

    def moved(name: str) -> Formula:
        high, low = (Mean((name,), covariates, at=((instrument, value),)) for value in ("high", "low"))
        return averaged(Difference(high, low), problem.spread_of(chosen))

    formula, assumed = (
        Fraction(moved(problem.outcome), moved(treatment)),
        _monotonicity(instrument, treatment),
    )
    plan = Plan.of(problem, "instrument", formula, reasons, covariates=covariates, assumptions=(assumed,))
    return with_one_slope(plan) if others else plan


def with_one_slope(plan: Plan) -> Plan:
    """The same plan where there is no one group of compliers: for several instruments, or many values."""
    [treatment], outcome = plan.estimand.treatments, plan.estimand.on

    def moved(name: str) -> Formula:
        return Difference(Mean((name,), plan.instruments + plan.covariates), Mean((name,), plan.covariates))

    one_slope = (
        f"Each unit of {treatment} changes {outcome} by the same amount: one slope for every row. If effects "
        f"differ, the answer leans towards the rows whose {treatment} is moved most by "
        f"{listed(plan.instruments)}."
    )
    local = _monotonicity(plan.estimand.instruments[0], treatment)
    assumptions = tuple(one_slope if one == local else one for one in plan.assumptions)
    return replace(plan, formula=Fraction(moved(outcome), moved(treatment)), assumptions=assumptions)


def check_instruments(problem: Problem) -> None:
    if len(problem.treatments) > 1:
        raise InputError(
            f"An instrument serves one treatment, not {listed(problem.treatments)}. Ask about one."
        )
    if found := _fault(problem, problem.instruments):
        others = instruments(problem)
        advice = f"The graph allows {listed(others, 'or')}." if others else "Leave instrument out."
        if problem.graph.stages:
            advice += " Stages let every variable cause all later ones, so for an instrument draw the arrows."
        raise InputError(f"{found[0]} is not an instrument for {problem.subject}: {found[1]}. {advice}")


def instruments(problem: Problem) -> list[str]:
    """The treatment's nearest causes that the graph allows as instruments."""
    core = problem.ancestral
    causes = Walks(core.dag, core.treatments, only=Mark.ARROW).reached
    bypassing = Walks(core.dag, [core.outcome], core.treatments, only=Mark.ARROW).reached
    ruled_out = core.dag.latent.union(bypassing, core.context, core.mediators)
    candidates = [name for name in causes if name not in ruled_out and name != core.outcome]
    return [name for name in candidates[:_MOST_TRIED] if not _fault(core, (name,))]


def _monotonicity(instrument: str, treatment: str) -> str:
    return (
        f"{instrument} moves nobody's {treatment} the opposite way (monotonicity). The answer is the effect "
        f"on those whose {treatment} it changes, and may differ from the effect on everybody."
    )


def _fault(problem: Problem, names: tuple[str, ...]) -> tuple[str, str] | None:
    """One of `names` that is no instrument beside the others, and why."""
    dag, [treatment] = problem.dag, problem.treatments
    for name in names:
        if treatment not in dag.descendants([name]):
            return name, f"the graph has no causal path from it to {treatment}"
    if path := directed_path(dag, names, [problem.outcome], avoiding=[treatment]):
        why = f"it acts on {problem.outcome} by another way than {treatment}, along {problem.drawn(path)}"
    elif path := directed_path(dag, names, problem.context):
        why = f"it affects {path.nodes[-1]} ({problem.drawn(path)}), which the question holds fixed"
    elif path := (criterion := _criterion(problem, names)).open_path(criterion.widest):
        why = f"it is not as good as random, since no measured variables close the path {problem.drawn(path)}"
    else:
        return None
    return path.nodes[0], why


def _criterion(problem: Problem, names: tuple[str, ...]) -> Criterion:
    """Covariates that make the instruments as good as random, for the treatment and for the outcome."""
    door = BackDoor(problem.dag, names, (*problem.treatments, problem.outcome), problem.held)
    barred = problem.dag.descendants(names) | problem.idle
    return Criterion.closing(door, required=set(problem.required) - set(names), barred=barred)
