"""A plan in words: the one wording behind `print(plan)`, the command `plan`, and every answer and page."""

import re
from typing import TYPE_CHECKING, NamedTuple

from askcause.core.words import listed
from askcause.identify.reasons import Role

if TYPE_CHECKING:
    from askcause.identify.plans import Plan

_MOST_NAMES = 60
_MOST_REASONS = 8
_LONGEST_LIST = 24
_ROLES: dict[Role, str] = {
    "instrument": "instrument",
    "mediator": "mediator",
    "adjusted": "adjusted for",
    "used": "used",
    "barred": "kept out",
    "unneeded": "not needed",
    "latent": "not observed",
}
GRAPH_IS_RIGHT = (
    "The graph is right: it shows every common cause of its variables, and no arrow points the wrong way."
)


class Part(NamedTuple):
    title: str
    paragraphs: list[str]
    points: list[str]


def outline(plan: "Plan") -> tuple[Part, Part]:
    """The route with its reasons, and the assumptions."""
    route = [plan.method, f"Formula ({plan.route.replace('_', ' ')}): {_formula(plan)}"]
    reasons = [point for role in _ROLES for point in _reasons(plan, role)]
    return Part("Plan", route, reasons), Part("Assumptions", [], [GRAPH_IS_RIGHT, *plan.assumptions])


def _formula(plan: "Plan") -> str:
    """With a letter in place of a long list of columns."""
    formula = str(plan.formula)
    crowd = [name for name in plan.covariates if name not in plan.estimand.given]
    letter = next((letter for letter in "ZWVU" if letter not in plan.graph.nodes), None)
    short = len(crowd) < 3 or len(", ".join(crowd)) <= _LONGEST_LIST
    if short or letter is None or ", ".join(crowd) not in formula:
        return formula
    given = [name for name in plan.covariates if name not in crowd]
    for names, few in ((plan.covariates, [letter, *given]), (crowd, [letter])):
        formula = formula.replace(", ".join(names), ", ".join(few))
    return f"{formula}, where {letter} is the {len(crowd):,} {'other ' * bool(given)}columns held fixed"


def _reasons(plan: "Plan", role: Role) -> list[str]:
    """One point for each reason. Variables whose reasons differ only in their own names share a point."""
    alike: dict[tuple[str, ...], list[str]] = {}
    for name, reason in plan.reasons.items():
        if plan.roles.get(name) == role:
            around_name = re.split(rf"(?<!\w){re.escape(name)}(?!\w)", reason)
            alike.setdefault(tuple(around_name), []).append(name)
    groups = list(alike.values())
    points = []
    for first, *others in groups[:_MOST_REASONS]:
        likewise = f" Likewise {listed(others, most=_MOST_NAMES)}." if others else ""
        points.append(f"{first} ({_ROLES[role]}): {plan.reasons[first]}{likewise}")
    if rest := [name for names in groups[_MOST_REASONS:] for name in names]:
        points.append(f"Also {_ROLES[role]}, with reasons in plan.reasons: {listed(rest, most=_MOST_NAMES)}.")
    return points
