"""The local effect, on those whom an instrument moves. It is planned only when the question names one."""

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


def instrument_plan(problem: Problem, instrument: str) -> Plan:
    """The plan, for an instrument that has passed `check_instrument`."""
    [treatment], criterion = problem.treatments, _criterion(problem, instrument)
    chosen = choose(problem, criterion)
    covariates = tuple(sorted(chosen))
    reasons = covariate_reasons(problem, judges_of(problem, criterion, chosen)) | treatment_reasons(problem)
    path = directed_path(problem.dag, [instrument], [problem.outcome])
    reasons[instrument] = Reason(
        "instrument", f"It moves {problem.outcome} only through {treatment}, as in", path
    )

    def moved(name: str) -> Formula:
        high, low = (Mean((name,), covariates, at=((instrument, value),)) for value in ("high", "low"))
        return averaged(Difference(high, low), problem.spread_of(chosen))

    monotonicity = (
        f"{instrument} moves nobody's {treatment} the opposite way (monotonicity). The answer is the effect "
        f"on those whose {treatment} it changes, and may differ from the effect on everybody."
    )
    formula = Fraction(moved(problem.outcome), moved(treatment))
    return Plan.of(
        problem, "instrument", formula, reasons, covariates=covariates, assumptions=(monotonicity,)
    )


def check_instrument(problem: Problem, instrument: str) -> None:
    if len(problem.treatments) > 1:
        raise InputError(
            f"An instrument serves one treatment, not {listed(problem.treatments)}. Ask about one."
        )
    if fault := _fault(problem, instrument):
        others = instruments(problem)
        advice = f"The graph allows {listed(others, 'or')}." if others else "Leave instrument out."
        if problem.graph.stages:
            advice += " Stages let every variable cause all later ones, so for an instrument draw the arrows."
        raise InputError(f"{instrument} is not an instrument for {problem.subject}: {fault}. {advice}")


def instruments(problem: Problem) -> list[str]:
    """The treatment's nearest causes that the graph allows as instruments."""
    core = problem.ancestral
    causes = Walks(core.dag, core.treatments, only=Mark.ARROW).reached
    bypassing = Walks(core.dag, [core.outcome], core.treatments, only=Mark.ARROW).reached
    ruled_out = core.dag.latent.union(bypassing, core.estimand.variables)
    candidates = [name for name in causes if name not in ruled_out]
    return [name for name in candidates[:_MOST_TRIED] if not _fault(core, name)]


def _fault(problem: Problem, instrument: str) -> str | None:
    dag, [treatment] = problem.dag, problem.treatments
    if treatment not in dag.descendants([instrument]):
        return f"the graph has no causal path from it to {treatment}"
    if path := directed_path(dag, [instrument], [problem.outcome], avoiding=[treatment]):
        return f"it acts on {problem.outcome} by another way than {treatment}, along {problem.drawn(path)}"
    if path := directed_path(dag, [instrument], problem.context):
        return f"it affects {path.nodes[-1]} ({problem.drawn(path)}), which the question holds fixed"
    criterion = _criterion(problem, instrument)
    if path := criterion.open_path(criterion.widest):
        return (
            f"it is not as good as random, since no measured variables close the path {problem.drawn(path)}"
        )
    return None


def _criterion(problem: Problem, instrument: str) -> Criterion:
    """Covariates that make the instrument as good as random, for the treatment and for the outcome."""
    door = BackDoor(problem.dag, (instrument,), (*problem.treatments, problem.outcome))
    return Criterion.closing(door, required=problem.context, barred=problem.dag.descendants([instrument]))
