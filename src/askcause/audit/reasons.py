"""A verdict's reason: what went wrong, by which path, and which columns would put it right."""

from collections.abc import Sequence

from askcause.audit.faults import Fault
from askcause.audit.verdicts import Verdict
from askcause.core.words import listed
from askcause.identify.plans import Plan

MOST_FAULTS = 2


def to_blame(faults: Sequence[Fault], verdict: Verdict) -> list[Fault]:
    """The likeliest first. Holding a mediator or a leak fixed shrinks an effect; an open path adds to it."""
    shrunk = verdict in ("hidden", "understated")
    return sorted(faults, key=lambda fault: (fault.kind in ("mediator", "leak")) != shrunk)[:MOST_FAULTS]


def reason_for(verdict: Verdict, plan: Plan, blamed: Sequence[Fault], strangers: Sequence[str]) -> str:
    """`strangers` are the model's columns that the graph lacks."""
    if verdict == "agrees":
        close = "The gap is within sampling error and the margin"
        if plan.route == "no_effect":
            return f"{_remedy(plan)} The model gives it no more weight than chance would."
        return f"{close}, though the graph expects one. {blamed[0]}" if blamed else f"{close}."
    doubt = ["The model's effect lies outside the causal interval, but that covers 0."]
    causes = [str(fault) for fault in blamed] or [_not_the_columns(strangers)]
    return " ".join([*(doubt if verdict == "inconclusive" else ()), *causes, _remedy(plan)])


def _not_the_columns(strangers: Sequence[str]) -> str:
    unknown = f"from {listed(strangers, 'or')}, which the graph lacks, " if strangers else ""
    return (
        f"The graph finds no fault with the model's columns, so the gap comes {unknown}from the model's fit "
        "(too rigid, too noisy or not calibrated), or from a mistake in the graph."
    )


def _remedy(plan: Plan) -> str:
    [name], on = plan.estimand.treatments, plan.estimand.on
    if plan.route == "no_effect":
        return f"No causal path leads from {name} to {on}, so changing it does nothing."
    if plan.route != "adjustment":
        return f"No choice of columns makes one model show this effect. {plan.method}"
    if not plan.adjustment:
        return f"A model for this question should have {name} as its only column."
    return f"A model for this question should have the columns {listed([name, *plan.adjustment], most=30)}."
