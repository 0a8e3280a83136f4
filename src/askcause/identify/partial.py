"""Questions put to a graph that is only partly directed."""

from askcause.errors import NotIdentifiable
from askcause.graph.model import MixedGraph
from askcause.identify.problem import Adjust, Problem
from askcause.questions import TreatmentQuestion


def pose(question: TreatmentQuestion, graph: MixedGraph, adjust: Adjust = "optimal") -> Problem:
    if graph.kind != "dag":
        raise NotIdentifiable("The graph is only partly directed.", ["Direct its edges."])
    return Problem(question, graph, graph, adjust, {})
