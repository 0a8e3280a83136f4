"""A plan in words."""

from askcause.identify.plans import Plan
from askcause.render.view import Section


def plan_sections(plan: Plan | None) -> list[Section]:
    """The route, the reasons, the graph and the assumptions; nothing for an exact answer."""
    if plan is None:
        return []
    return [Section("Plan", [str(plan.formula)], [f"{name}: {why}" for name, why in plan.reasons.items()])]
