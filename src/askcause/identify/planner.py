"""From an estimand and a graph to a plan: the simplest route wins."""

from dataclasses import replace

from askcause.core.errors import AskcauseError, InputError, NotIdentifiable
from askcause.core.words import listed
from askcause.graph.model import MixedGraph
from askcause.graph.separation import member
from askcause.identify.adjustment import adjustment_plan, no_effect_plan
from askcause.identify.bounds import bounds_plan
from askcause.identify.covariates import criterion_for, fault_of
from askcause.identify.estimand import Estimand
from askcause.identify.frontdoor import frontdoor_plan
from askcause.identify.general import general_plan
from askcause.identify.instrument import check_instruments, instrument_plan
from askcause.identify.mediation import mediation_plan
from askcause.identify.partial import REDRAW, pose
from askcause.identify.plans import SUCH_ROWS, Plan
from askcause.identify.problem import Adjust, Problem
from askcause.identify.remedies import measurements, open_back_door, refusal
from askcause.identify.selection import holding, released, selection_bias, survives, unheld
from askcause.identify.sequential import sequential_plan


def identify(estimand: Estimand, graph: MixedGraph, adjust: Adjust = "optimal") -> Plan:
    """The plan, or `NotIdentifiable` with remedies."""
    try:
        problem = pose(estimand, graph, adjust)
        return _among_selected(problem) if graph.selected else _identified(problem)
    except NotIdentifiable:
        if not estimand.bounded:
            raise
    found = bounds_plan(holding(Problem(estimand, graph, member(graph), adjust)))
    return _for_such_rows(found) if graph.selected else found


def _among_selected(problem: Problem) -> Plan:
    """The plan that allows for selection; failing that, the one that ignores it, with a warning."""
    if not problem.has_effect:
        return _identified(problem)
    if allowing := _allowing(problem):
        found, ignored = allowing if problem.adjust == "optimal" else _identified(problem), unheld(problem)
        if not ignored or (found.is_general and not found.stages):
            return _for_such_rows(found)
    if problem.estimand.bounded:
        raise NotIdentifiable(f"Selection hides {problem.subject}.")
    if not allowing:
        found, ignored = _identified(released(problem)), sorted(problem.graph.selected)
    return replace(found, warnings=(*found.warnings, selection_bias(problem, ignored, found.covariates)))


def _allowing(problem: Problem) -> Plan | None:
    """Any plan that is right with the selected variables held. Only adjustment bears those that follow."""
    try:
        found = _identified(replace(problem, adjust="optimal"))
    except AskcauseError:
        return None
    if found.is_general and not found.stages:
        return found if survives(problem, found.formula) else None
    return found if found.adjusts or problem.consequences.isdisjoint(problem.graph.selected) else None


def _for_such_rows(plan: Plan) -> Plan:
    names = listed(sorted(plan.graph.selected))
    said = (
        f"The rows were selected by {names}. The plan allows for that, and the answer is about {SUCH_ROWS}."
    )
    return replace(plan, assumptions=(*plan.assumptions, said))


def _identified(problem: Problem) -> Plan:
    instrument = problem.instruments
    if instrument and problem.among != "all":
        raise InputError(
            f"An instrument gives the effect on those whom it moves, not among={problem.among!r}. "
            "Leave one of the two out."
        )
    if instrument:
        check_instruments(problem)
    if not problem.has_effect and not isinstance(problem.adjust, tuple):
        return no_effect_plan(problem)
    if instrument:
        return instrument_plan(problem)
    if problem.mediators:
        return mediation_plan(problem)
    return adjustment_plan(problem) or _beyond_adjustment(problem)


def _beyond_adjustment(problem: Problem) -> Plan:
    """The plan where no adjustment set exists, if the question's options allow it."""
    if problem.graph.kind == "pag":
        raise NotIdentifiable(
            f"No adjustment set gives {problem.subject}, and in a PAG no other route is tried. "
            + open_back_door(problem),
            [f"If you know more, {REDRAW}", *problem.bounds_remedy, "Randomise the treatment."],
        )
    named = problem.adjust if isinstance(problem.adjust, tuple) else None
    free = problem if named is None else replace(problem, adjust="optimal")
    if problem.has_effect:
        found = frontdoor_plan(free) or sequential_plan(free) or general_plan(free)
    else:
        found = no_effect_plan(free)
    if not found:
        raise refusal(problem)
    if named is not None:
        criterion = criterion_for(problem)
        fault = fault_of(problem, criterion, criterion.required.union(named))
        raise InputError(
            f"{fault} No set is valid, but there is another way: leave adjust out. {found.method}"
        )
    if problem.needs_adjustment:
        asked = "An uplift" if problem.estimand.per_row else f"among={problem.among!r}"
        raise InputError(
            " ".join(
                [
                    f"{asked} needs an adjustment set, and {problem.subject} has none.",
                    open_back_door(problem),
                    "Ask for the Effect among all rows, which has another route.",
                    *(f"Or: {remedy}" for remedy in measurements(problem.ancestral)[:1]),
                ]
            )
        )
    if problem.adjust == "minimal" and found.is_general and not found.stages:
        raise InputError(
            f"adjust='minimal' chooses among adjustment sets, and {problem.subject} has none. "
            "Leave adjust out: a general formula gives it."
        )
    return found
