"""What an answer rests on, in everyday words. The plan says the same exactly."""

import re

from askcause.core.words import listed
from askcause.graph import Graph
from askcause.identify.plans import Plan
from askcause.report.result import Result

MOST_NAMED, MOST_IN_ORDER = 6, 15
GRAPH_HOLDS = "The graph, the analyst's map of what causes what, is right and leaves out no shared cause."
# A plan's assumptions that speak to the analyst, by their first words.
_REWORDED = {
    "Nothing unrecorded causes variables of two different stages": "",
    "The treatment's peers": "Other things that are decided at the same time are taken to stay as they are. "
    "If a change would alter them too, that part of its effect is left out.",
    "The chance that moves": "Splitting an effect into parts takes a further assumption, which no experiment "
    "can check.",
}


def plain_assumptions(result: Result) -> list[str]:
    if result.exact:
        return [
            "The network's probabilities are right: the answer is worked out from them, not from a table."
        ]
    plans = [plan for plan in result.plans.values() if plan.has_effect]
    further = dict.fromkeys(_reworded(text) for plan in plans for text in plan.assumptions)
    return [_comparison(result.plan) if result.plan else _graph_holds(result.graph), *filter(None, further)]


def is_experiment(plan: Plan) -> bool:
    """Whether chance alone set all that the plan changes."""
    return plan.adjusts and not plan.mediators and plan.graph.randomised.issuperset(plan.estimand.treatments)


def _graph_holds(graph: Graph) -> str:
    """Stages are short enough to say, so that a reader can dispute them."""
    if not graph.stages or len(graph.nodes) > MOST_IN_ORDER:
        return GRAPH_HOLDS
    return (
        f"Things are settled in this order: {'; then '.join(map(listed, graph.stages))}. Anything unrecorded "
        "that sways both an earlier and a later one would distort the answer."
    )


def _comparison(plan: Plan) -> str:
    cause, on = listed(plan.estimand.treatments), plan.estimand.on
    if not plan.has_effect:
        return f"The graph, the analyst's map of what causes what, is right that {cause} cannot change {on}."
    if is_experiment(plan):
        return f"{cause} really was assigned at random, so the groups differ in nothing else but by chance."
    if plan.route == "instrument":
        instruments = listed(name for name, role in plan.roles.items() if role == "instrument")
        return f"The influence of {instruments} on {on} is as good as random, and runs only through {cause}."
    if plan.route == "frontdoor":
        return (
            f"The effect of {cause} on {on} runs only through {listed(plan.mediators)}, on which nothing "
            "unrecorded acts that also acts on either of them."
        )
    if not plan.adjusts:
        return GRAPH_HOLDS
    either = "what is changed" if plan.estimand.treatments[1:] else cause
    if not plan.covariates:
        return f"Nothing else sways both {either} and {on}, so the groups can be compared as they are."
    return (
        f"Rows are compared with others that are alike in {listed(plan.covariates, most=MOST_NAMED)}. "
        f"Anything else that sways both {either} and {on} would distort the answer, and the table cannot "
        "show whether something does."
    )


def _reworded(assumption: str) -> str:
    plain = (text for opening, text in _REWORDED.items() if assumption.startswith(opening))
    return next(plain, re.sub(r" \((monotonicity|exclusion)\)", "", assumption))
