"""A plan in words."""

import re
from functools import partial
from typing import get_args

from askcause.identify.plans import Plan, Role
from askcause.render.graph_picture import plot_graph
from askcause.render.view import Section
from askcause.words import listed

_MOST_NAMES = 60
_MOST_REASONS = 8
_HEADINGS: dict[Role, str] = {
    "adjusted": "Adjusted for",
    "mediator": "Mediator",
    "instrument": "Instrument",
    "used": "Used",
    "barred": "Kept out",
    "unneeded": "Not needed",
    "latent": "Not observed",
}
GRAPH_IS_RIGHT = (
    "The graph is right: it shows every common cause of its variables, and no arrow points the wrong way."
)


def plan_sections(plan: Plan | None) -> list[Section]:
    """The route, the reasons, the graph and the assumptions; nothing for an exact answer."""
    if plan is None:
        return []
    reasons = [point for role in get_args(Role) if role in _HEADINGS for point in _reasons(plan, role)]
    picture = partial(plot_graph, plan.graph, plan.roles)
    return [
        Section("Plan", [plan.method, f"Formula: {plan.formula}"], reasons, figure=picture),
        Section("Assumptions", points=[GRAPH_IS_RIGHT, *plan.assumptions]),
    ]


def _reasons(plan: Plan, role: Role) -> list[str]:
    """One point for each reason. Variables whose reasons differ only in their own names share a point."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for name, reason in plan.reasons.items():
        if plan.roles.get(name) == role:
            around_name = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", reason)
            alike.setdefault(tuple(around_name), []).append(name)
    groups = list(alike.values())
    points = [f"{_HEADINGS[role]}: {_reason(plan, names)}" for names in groups[:_MOST_REASONS]]
    if rest := [name for names in groups[_MOST_REASONS:] for name in names]:
        points.append(
            f"{_HEADINGS[role]} too: {listed(rest, most=20)}. Each reason is in plan.reasons and the JSON."
        )
    return points


def _reason(plan: Plan, names: list[str]) -> str:
    first, *others = names
    reason = plan.reasons[first].rstrip(".")
    likewise = f" Likewise {listed(others, most=_MOST_NAMES)}." if others else ""
    return f"{reason if reason.startswith(f'{first} ') else f'{first}. {reason}'}.{likewise}"
