"""From an estimand and a graph to a plan: the simplest route wins."""

from dataclasses import replace

from askcause.core.errors import InputError, NotIdentifiable
from askcause.graph.model import MixedGraph
from askcause.graph.separation import member
from askcause.identify.adjustment import adjustment_plan, no_effect_plan
from askcause.identify.bounds import bounds_plan
from askcause.identify.covariates import criterion_for, fault_of
from askcause.identify.estimand import Estimand
from askcause.identify.frontdoor import frontdoor_plan
from askcause.identify.general import general_plan
from askcause.identify.instrument import check_instrument, instrument_plan
from askcause.identify.mediation import mediation_plan
from askcause.identify.partial import REDRAW, pose
from askcause.identify.plans import Plan
from askcause.identify.problem import Adjust, Problem
from askcause.identify.remedies import measurements, open_back_door, refusal
from askcause.identify.sequential import sequential_plan


def identify(estimand: Estimand, graph: MixedGraph, adjust: Adjust = "optimal") -> Plan:
    """The plan, or `NotIdentifiable` with remedies."""
    try:
        return _identified(pose(estimand, graph, adjust))
    except NotIdentifiable:
        if not estimand.bounded:
            raise
    return bounds_plan(Problem(estimand, graph, member(graph), adjust))


def _identified(problem: Problem) -> Plan:
    instrument = problem.instrument
    if instrument and problem.among != "all":
        raise InputError(
            f"An instrument gives the effect on those whom it moves, not among={problem.among!r}. "
            "Leave one of the two out."
        )
    if instrument:
        check_instrument(problem, instrument)
    if not problem.has_effect and not isinstance(problem.adjust, tuple):
        return no_effect_plan(problem)
    if instrument:
        return instrument_plan(problem, instrument)
    if problem.mediators:
        return mediation_plan(problem)
    return adjustment_plan(problem) or _beyond_adjustment(problem)


def _beyond_adjustment(problem: Problem) -> Plan:
    """The plan where no adjustment set exists, if the question's options allow it."""
    if problem.graph.kind == "pag":
        raise NotIdentifiable(
            f"No adjustment set gives {problem.subject}, and in a PAG no other route is tried. "
            + open_back_door(problem),
            [f"If you know more, {REDRAW}", "Randomise the treatment."],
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
