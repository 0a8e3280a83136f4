"""From a question and a graph to a plan: the simplest route wins."""

from collections.abc import Iterable
from typing import Any

from askcause.errors import InputError, NotIdentifiable
from askcause.graph import as_graph
from askcause.identify.adjustment import adjustment_plan, no_effect_plan
from askcause.identify.partial import pose
from askcause.identify.plans import Plan
from askcause.identify.problem import check_context, check_names, checked_adjust
from askcause.questions import Mediation, TreatmentQuestion


def plan(question: TreatmentQuestion, graph: Any, *, adjust: str | Iterable[str] = "optimal") -> Plan:
    """How the graph answers a question. It needs no data."""
    graph, adjust = as_graph(graph), checked_adjust(adjust)
    named = adjust if isinstance(adjust, tuple) else ()
    check_names(question.variables + named, graph)
    check_context(question, graph)
    problem = pose(question, graph, adjust)
    if isinstance(question, Mediation) or question.arguments().get("instrument"):
        raise InputError("Only effects by adjustment can be planned.")
    if not problem.has_effect and not isinstance(adjust, tuple):
        return no_effect_plan(problem)
    if found := adjustment_plan(problem):
        return found
    raise NotIdentifiable(f"No adjustment set gives {problem.subject}.")
