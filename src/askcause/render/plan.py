"""A plan's outline as sections of an answer, with its graph."""

from functools import partial

from askcause.graph.picture import plot_graph
from askcause.identify.outline import outline
from askcause.identify.plans import Plan
from askcause.render.view import Section


def plan_sections(plan: Plan | None) -> list[Section]:
    """The route, the reasons, the graph and the assumptions; nothing for an exact answer."""
    if plan is None:
        return []
    route, assumptions = outline(plan)
    return [Section(*route, figure=partial(plot_graph, plan.graph, plan.roles)), Section(*assumptions)]
