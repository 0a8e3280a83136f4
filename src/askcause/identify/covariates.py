"""The criterion that a question's covariates must meet, and the choice of a set that meets it."""

from askcause.core.errors import InputError
from askcause.core.words import listed
from askcause.graph.model import Path
from askcause.graph.separation import colliders_on, directed_path
from askcause.identify.criterion import BackDoor, Criterion, StagedCriterion
from askcause.identify.problem import Problem
from askcause.identify.reasons import Judge, Reason
from askcause.identify.staged import confounders, in_stages, stage_reason


def criterion_for(problem: Problem) -> Criterion:
    """What makes a set valid on the adjustment route."""
    dag, treatments, mediators, outcome = problem.dag, problem.treatments, problem.mediators, problem.outcome
    if not mediators:
        door = BackDoor(dag, treatments, (outcome,), problem.held)
        if dag.stages and in_stages(problem) and len({dag.stage_of[name] for name in treatments}) == 1:
            allowed = frozenset(dag.nodes) - problem.consequences
            return StagedCriterion((door,), frozenset(problem.context), allowed, confounders(dag, treatments))
        return Criterion.closing(door, required=problem.required, barred=problem.barred | problem.idle)
    # The mediation formula needs one set for both steps (Shpitser and VanderWeele, 2011).
    doors = (
        BackDoor(dag, treatments, (*mediators, outcome), problem.held),
        BackDoor(dag, treatments + mediators, (outcome,), problem.held),
    )
    return Criterion.closing(*doors, required=problem.also_held, barred=problem.consequences | problem.idle)


def choose(problem: Problem, criterion: Criterion) -> frozenset[str]:
    """The set that `adjust` asks for. The criterion must have a valid set."""
    if problem.adjust == "optimal":
        return criterion.optimal()
    if problem.adjust == "minimal":
        return criterion.minimal()
    chosen = criterion.required.union(problem.adjust)
    if fault := fault_of(problem, criterion, chosen):
        valid = sorted(criterion.optimal())
        raise InputError(f"{fault} A valid set is adjust={valid}; leave adjust out to use it.")
    return chosen


def fault_of(problem: Problem, criterion: Criterion, chosen: frozenset[str]) -> str | None:
    """What is wrong with a set, naming the variable and the path."""
    for name in sorted(chosen - criterion.allowed):
        return f"You cannot adjust for {name}. {_why_barred(problem, criterion, name)}."
    if isinstance(criterion, StagedCriterion):
        if not (lacking := sorted(criterion.confounders - chosen)):
            return None
        _, why = stage_reason(problem, lacking[0], held=True)
        return f"The set lacks {listed(lacking)}.{f' Take {lacking[0]}.' * (len(lacking) > 1)} {why}."
    path = criterion.open_path(chosen)
    if path is None:
        return None
    drawn = problem.drawn(path)
    if openers := _openers(problem, path, chosen):
        return (
            f"Holding {listed(openers)} fixed opens the path {drawn}, which would be mistaken for the effect."
        )
    closers = [name for name in path.nodes if name in criterion.allowed and name not in colliders_on(path)]
    hint = f" Holding {listed(closers, 'or')} fixed would close it." if closers else ""
    return (
        f"Adjusting for {listed(sorted(chosen)) or 'nothing'} leaves the path {drawn} open, "
        f"which would be mistaken for the effect.{hint}"
    )


def treatment_reasons(problem: Problem) -> dict[str, Reason]:
    """Where no adjustment set exists, the treatment's reason shows why."""
    criterion = criterion_for(problem.ancestral)
    path = criterion.open_path(criterion.widest)
    text = "It is the treatment. Adjustment alone would leave a path open, such as"
    return {path.nodes[0]: Reason("treatment", text, path)} if path else {}


def mediator_reasons(problem: Problem, mediators: tuple[str, ...], text: str) -> dict[str, Reason]:
    reasons = dict.fromkeys(
        mediators, Reason("mediator", "The question names it, but no causal path passes it")
    )
    for name in mediators:
        before = directed_path(problem.dag, problem.treatments, [name])
        after = directed_path(problem.dag, [name], [problem.outcome])
        if before and after:
            reasons[name] = Reason("mediator", text, Path(before.edges + after.edges))
    return reasons


def _why_barred(problem: Problem, criterion: Criterion, name: str) -> str:
    if name in problem.estimand.variables:
        return "The question already gives it another role"
    if in_stages(problem):
        return stage_reason(problem, name, held=False)[1]
    for door in criterion.doors:
        if name in door.forbidden:
            return Judge(problem, door, frozenset()).forbidden(name).spelled(problem)
    if name in problem.barred:
        return f"It may follow the treatment, along {problem.doubtful[name]}"
    return f"This question needs covariates that {listed(criterion.doors[0].causes)} does not affect"


def _openers(problem: Problem, path: Path, chosen: frozenset[str]) -> list[str]:
    """The members of a set that open the colliders of a path."""
    colliders = colliders_on(path)
    below = problem.dag.descendants(name for name in colliders if name not in chosen)
    return sorted(chosen & below.union(colliders))
