"""A question's plan."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import islice

from askcause.core.errors import InputError
from askcause.graph import as_graph
from askcause.identify.partial import ways_to_direct
from askcause.identify.planner import identify
from askcause.identify.plans import Plan
from askcause.identify.problem import check_names, checked_adjust
from askcause.questions import Effect, PossibleEffects, Question, TreatmentQuestion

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
    return replace(identify(question.estimand, as_graph(graph), checked_adjust(adjust)), question=question)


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
    ways = list(islice(ways_to_direct(effect.estimand, drawn), MOST_WAYS + 1))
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
