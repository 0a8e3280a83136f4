"""Plans for changes of which some are shifts: modified treatment policies (Díaz et al., 2023).

A variable that is set loses its causes. One that is shifted keeps them, so whatever moves it moves the
outcome too, and the back doors of earlier changes must be closed to it as well.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import groupby

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.shift import Change, Shift
from askcause.core.words import listed
from askcause.graph.model import MixedGraph
from askcause.graph.surgery import without_causes
from askcause.identify.adjustment import adjustment_plan
from askcause.identify.criterion import BackDoor, Criterion
from askcause.identify.doubt import possible_effects
from askcause.identify.estimand import Estimand
from askcause.identify.formula import Formula, P, averaged
from askcause.identify.partial import REDRAW, pose
from askcause.identify.planner import identify
from askcause.identify.plans import Plan, Stage
from askcause.identify.problem import Adjust, Problem, check_context, check_names
from askcause.identify.reasons import Judge, covariate_reasons
from askcause.identify.remedies import open_back_door

Turn = tuple[str, ...]
"""Variables that are changed together, each from the value that it has by then."""


def idle_changes(estimand: Estimand, changes: Mapping[str, Change], graph: MixedGraph) -> list[str]:
    """The changed variables that reach the outcome by no path, or only through one that is set."""
    check_names(estimand.variables, graph)
    check_context(estimand, graph)
    if graph.kind != "dag":
        return []
    reaching = without_causes(graph, changes.keys() - _shifted(changes)).ancestors([estimand.on])
    return [name for name in changes if name not in reaching]


def identify_changes(
    estimand: Estimand, changes: Mapping[str, Change], graph: MixedGraph, adjust: Adjust
) -> Plan:
    """The plan for these changes of the estimand's treatments, or a refusal."""
    shifted, problem = _shifted(changes), pose(estimand, graph, adjust)
    if not shifted or not problem.has_effect:
        return identify(estimand, graph, adjust)
    following = {name: earlier for name in shifted if (earlier := _causes_among(graph, name, changes))}
    found = None if following else adjustment_plan(problem)
    if not found and graph.kind == "dag":
        found = _plan_in_turns(problem, shifted)
    if not found:
        identify(estimand, graph)  # where even setting them is refused, that refusal says more
        raise _refusal(problem, shifted, following)
    if found.stages and isinstance(adjust, tuple):
        raise InputError(
            f"These changes follow each other, so no one set serves: leave adjust out. {found.method}"
        )
    order = [
        f"{name} follows {listed(earlier)}, so it is shifted from the value that it would take by then."
        for name, earlier in following.items()
    ]
    return replace(found, formula=_formula(found, changes), assumptions=(*found.assumptions, *order))


def turns_of(plan: Plan, changes: Mapping[str, Change]) -> list[tuple[Turn, tuple[str, ...]]]:
    """A plan's turns in order, each with its covariates. Stages share one unless something lies between."""
    if not plan.stages:
        return [(plan.estimand.treatments, plan.covariates)]
    turns: list[tuple[Turn, tuple[str, ...]]] = []
    for stage in plan.stages:
        name, (last, covariates) = stage.treatment, turns[-1] if turns else ((), None)
        waits = isinstance(changes[name], Shift) and _causes_among(plan.graph, name, last)
        if covariates == stage.covariates and not waits:
            turns[-1] = (*last, name), stage.covariates
        else:
            turns.append(((name,), stage.covariates))
    return turns


def _shifted(changes: Mapping[str, Change]) -> list[str]:
    return [name for name, change in changes.items() if isinstance(change, Shift)]


def _causes_among(graph: MixedGraph, name: str, others: Collection[str]) -> list[str]:
    """Those of `others` that cause the variable, or may."""
    if graph.kind == "dag":
        return sorted(graph.ancestors([name]).intersection(others) - {name})
    return [other for other in others if other != name and name in possible_effects(graph, [other])]


def _plan_in_turns(problem: Problem, shifted: Collection[str]) -> Plan | None:
    """Generation by generation, which lets peers share a hidden cause; failing that, one by one."""
    order = [name for name in problem.time_order if name in problem.treatments]
    depth: dict[str, int] = {}
    for name in order:
        depth[name] = 1 + max((depth[cause] for cause in _causes_among(problem.dag, name, order)), default=0)
    # A generation's shifts come first, so that `turns_of` starts a new turn with it.
    ranked = sorted(order, key=lambda name: (depth[name], name not in shifted))
    generations = [tuple(names) for _, names in groupby(ranked, depth.__getitem__)]
    picks = [*[Criterion.optimal] * (problem.adjust != "minimal"), Criterion.minimal]
    for turns in (generations, [(name,) for name in order]):
        for pick in picks:
            if len(turns) > 1 and (judges := _judges(problem, turns, shifted, pick)):
                stages = tuple(
                    Stage(name, tuple(sorted(one.covariates))) for one in judges for name in one.door.causes
                )
                reasons, held = covariate_reasons(problem, judges), stages[-1].covariates
                return Plan.of(
                    problem, "general", P((problem.outcome,)), reasons, covariates=held, stages=stages
                )
    return None


def _judges(
    problem: Problem,
    turns: Sequence[Turn],
    shifted: Collection[str],
    pick: Callable[[Criterion], frozenset[str]],
) -> list[Judge]:
    """Each turn's back door, once the later changes are made, with the covariates that close it."""
    covariates, judges = frozenset(problem.context), []
    for place, turn in enumerate(turns):
        earlier, later = sum(turns[:place], ()), sum(turns[place + 1 :], ())
        graph = without_causes(problem.dag, [name for name in later if name not in shifted])
        door = BackDoor(graph, turn, (problem.outcome,), held=earlier)
        barred = problem.dag.descendants([*turn, *later]).union(earlier)
        criterion = Criterion.closing(door, required=covariates, barred=barred)
        if not criterion.can_be_met:
            return []
        covariates = pick(criterion)
        judges.append(Judge(problem, door, covariates))
    return judges


def _formula(plan: Plan, changes: Mapping[str, Change]) -> Formula:
    """A shifted variable is averaged over, as a covariate is, and what follows it sees its new value."""
    past, weights = tuple(sorted(plan.estimand.given)), []
    moved: tuple[tuple[str, str], ...] = ()
    for turn, covariates in turns_of(plan, changes):
        new = tuple(name for name in covariates if name not in past)
        shifted = tuple(name for name in turn if isinstance(changes[name], Shift))
        weights.append(P((*shifted, *new), past, moved))
        past += (*new, *(name for name in turn if name not in shifted))
        moved += tuple((name, "shifted") for name in shifted)
    formula: Formula = P((plan.estimand.on,), past, moved)
    for weight in reversed(weights):
        formula = averaged(formula, weight)
    return formula


def _refusal(problem: Problem, shifted: Sequence[str], following: Mapping[str, list[str]]) -> Exception:
    for name, earlier in following.items():
        remedies = [f"Set {name} to a value instead of shifting it.", "Ask about each change on its own."]
        why = "no measured variables close the back doors between them"
        if problem.graph.kind != "dag":
            why, remedies = "the graph is only partly directed", [f"If you know more, {REDRAW}", *remedies]
        return NotIdentifiable(
            f"A shift of {name} starts from the value that it would take after the change of "
            f"{listed(earlier)}, and that value cannot be told: {why}.",
            remedies,
        )
    return InputError(
        f"A shift needs an adjustment set, and {problem.subject} has none. {open_back_door(problem)} "
        f"Set {listed(shifted)} to a value instead, which has another route."
    )
