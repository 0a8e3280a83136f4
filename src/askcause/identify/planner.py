"""From a question and a graph to a plan: the simplest route wins."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from askcause.core.errors import InputError, NotIdentifiable
from askcause.graph import as_graph
from askcause.identify.adjustment import adjustment_plan, no_effect_plan
from askcause.identify.covariates import criterion_for, fault_of
from askcause.identify.frontdoor import frontdoor_plan
from askcause.identify.general import general_plan
from askcause.identify.instrument import check_instrument, instrument_plan
from askcause.identify.mediation import mediation_plan
from askcause.identify.partial import REDRAW, pose, ways_to_direct
from askcause.identify.plans import Plan
from askcause.identify.problem import Problem, check_names, checked_adjust
from askcause.identify.remedies import measurements, open_back_door, refusal
from askcause.identify.sequential import sequential_plan
from askcause.questions import Effect, PossibleEffects, Question, TreatmentQuestion, Uplift

MOST_WAYS = 64


def plan(question: Question, graph: object, *, adjust: str | Iterable[str] = "optimal") -> Plan:
    """How the graph answers a question. It needs no data.

    Args:
        question: An `Effect`, `Response`, `Uplift` or `Mediation`.
        graph: A `Graph`, a graph file's path, graph text, or another library's graph.
        adjust: `optimal`, the valid set with the narrowest interval; `minimal`, one from which nothing can be
            dropped; or a list of columns, which is checked against the graph.

    Raises:
        NotIdentifiable: The graph allows no answer. Its `remedies` say what would.
    """
    if not isinstance(question, TreatmentQuestion):
        found = type(question).__name__ if isinstance(question, Question) else repr(question)
        raise InputError(
            f"A plan answers a question about one intervention, such as Effect('Discount', on='Renewal'), "
            f"not {found}."
        )
    problem = pose(question, as_graph(graph), checked_adjust(adjust))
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


def possible_plans(
    question: PossibleEffects, graph: object, *, adjust: str | Iterable[str] = "optimal"
) -> dict[str, Plan]:
    """One plan for each way to direct the edges that matter, under the text of what it assumes."""
    drawn, effect = as_graph(graph), Effect(**question.arguments())
    check_names(question.variables, drawn)
    if drawn.kind == "pag":
        raise InputError(
            "PossibleEffects needs a graph of -> and -- edges. This one is a PAG: it allows hidden causes, "
            "with which the effect may be anything, however its edges are directed. Ask for the Effect, "
            "which is answered where an adjustment set exists."
        )
    ways = list(islice(ways_to_direct(effect, drawn), MOST_WAYS + 1))
    if len(ways) > MOST_WAYS:
        raise InputError(
            f"The edges at {question.treatment} can be directed in more than {MOST_WAYS} ways that matter, "
            "each with a model of its own. Direct some of them first."
        )
    adjust = checked_adjust(adjust)
    return {
        ", ".join(map(str, assumed)) or "the graph as drawn": plan(effect, directed, adjust=adjust)
        for assumed, directed in ways
    }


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
        asked = "An uplift" if isinstance(problem.question, Uplift) else f"among={problem.among!r}"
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
    if problem.adjust == "minimal" and found.route == "general" and not found.stages:
        raise InputError(
            f"adjust='minimal' chooses among adjustment sets, and {problem.subject} has none. "
            "Leave adjust out: a general formula gives it."
        )
    return found
