"""A verdict's reason: what went wrong, by which path, and which columns would put it right."""

from collections.abc import Sequence
from typing import NamedTuple

from askcause.core.words import listed
from askcause.graph.model import Path
from askcause.identify.plans import Plan
from askcause.questions.audit.faults import Fault
from askcause.questions.audit.verdicts import Verdict

MOST_FAULTS = 2
UNSETTLED = "The table can neither fault the model nor rule out a gap that matters."


class Reason(NamedTuple):
    """Where there is a `path`, it completes the `lead`."""

    lead: str
    path: Path | None = None
    rest: str = ""

    @property
    def paragraphs(self) -> list[str]:
        return [self.lead, str(self.path), self.rest] if self.path else [self.lead]

    def __str__(self) -> str:
        return f"{self.lead} {self.path}. {self.rest}" if self.path else self.lead


def to_blame(faults: Sequence[Fault], verdict: Verdict) -> list[Fault]:
    """The likeliest first. Holding a mediator or a leak fixed shrinks an effect; an open path adds to it."""
    shrunk = verdict in ("hidden", "understated")
    return sorted(faults, key=lambda fault: (fault.kind in ("mediator", "leak")) != shrunk)[:MOST_FAULTS]


def reason_for(verdict: Verdict, plan: Plan, blamed: Sequence[Fault], outside: Sequence[str]) -> Reason:
    """`outside` are the model's columns that the graph lacks."""
    if verdict == "agrees":
        close = "The table rules out a gap that matters"
        if not plan.has_effect:
            return Reason(f"{_remedy(plan)} The model gives it little or no weight.")
        return Reason(f"{close}, though the graph expects one. {blamed[0]}" if blamed else f"{close}.")
    if verdict == "inconclusive":
        if not blamed:
            return Reason(f"{UNSETTLED} More rows would settle it.")
        return Reason(f"{UNSETTLED} The graph expects one. {blamed[0].text}", blamed[0].path, _remedy(plan))
    if not blamed:
        return Reason(f"{_not_the_columns(outside)} {_remedy(plan)}")
    first, *others = blamed
    return Reason(first.text, first.path, " ".join([*map(str, others), _remedy(plan)]))


def _not_the_columns(outside: Sequence[str]) -> str:
    unknown = f"from {listed(outside, 'or')}, which the graph lacks, " if outside else ""
    return (
        f"The graph finds no fault with the model's columns, so the gap comes {unknown}from the model's fit "
        "(too rigid, too noisy or not calibrated), or from a mistake in the graph."
    )


def _remedy(plan: Plan) -> str:
    [name], on = plan.estimand.treatments, plan.estimand.on
    if not plan.has_effect:
        return f"No causal path leads from {name} to {on}, so changing it does nothing."
    if not plan.adjusts:
        return f"No choice of columns makes one model show this effect. {plan.method}"
    if not plan.adjustment:
        return f"A model for this question should have {name} as its only column."
    return f"A model for this question should have the columns {listed([name, *plan.adjustment], most=30)}."
