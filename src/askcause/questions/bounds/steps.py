"""What a table's bounds and a network's share: the outcome's limits, and narrowing step by step."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Value
from askcause.core.notices import Notice
from askcause.core.words import listed, shown
from askcause.identify.bounds import unused_structure
from askcause.identify.plans import Plan
from askcause.infer.partial.ends import End, Span
from askcause.infer.partial.programme import Sides
from askcause.questions.bounds.question import Bounds, Given, Step
from askcause.questions.effect import Effect
from askcause.report.result import Result, Row, tabulate

MOST_LEVELS = 20

Ends = Callable[[int], Sides[End]]
"""The bounds, given the sign that every row's effect is assumed to have."""


def effect_of(question: Bounds) -> Effect:
    return Effect(
        question.treatment,
        question.on,
        level=question.level,
        baseline=question.baseline,
        event=question.event,
    )


def limits_of(question: Bounds, values: Floats, event: Value | None) -> tuple[float, float]:
    """The least and greatest outcome: as stated, if the `values` agree, and otherwise theirs."""
    least, most = float(np.nanmin(values)), float(np.nanmax(values))
    if question.limits is None:
        return (least, most) if event is None else (0.0, 1.0)
    low, high = question.limits
    if least < low or most > high:
        raise InputError(
            f"{question.on} runs from {shown(least)} to {shown(most)}, outside limits={question.limits!r}. "
            "Bounds that rest on those limits would be wrong. Widen them, or correct the values."
        )
    if event is not None and question.event is not None and (low, high) != (0, 1):
        raise InputError(
            f"limits are for a numeric outcome, and this asks for the probability that {question.on} is "
            f"{shown(event)}, which lies between 0 and 1. Leave limits out."
        )
    return float(low), float(high)


def check_size(plan: Plan, levels: int) -> None:
    if plan.instruments and levels > MOST_LEVELS:
        raise InputError(
            f"Each of {levels} levels of {listed(plan.estimand.treatments)} takes a linear programme, and "
            f"the limit is {MOST_LEVELS}. Name one level, or merge similar ones."
        )


def identified(question: Bounds, effect: Result) -> dict[str, Any]:
    """The fields of a result whose bounds are both the estimate of an `Effect`."""
    rows, steps, warnings = [], [], list(effect.warnings)
    for place, row in enumerate(effect.table.to_dicts()):
        value, low, high = row["estimate"], row["conf_low"], row["conf_high"]
        step = Step(row=place, given="graph", bound_low=value, bound_high=value, conf_low=low, conf_high=high)
        steps.append(step)
        rows.append(_row(row, step) | {"estimate": value, "std_error": row["std_error"]})
        if low is not None and max(question.sign * low, question.sign * high) < 0:
            warnings.append(_against_assumption(question, row, "the effect itself has the other sign"))
    shared = ("graph", "event", "confidence", "exact", "method", "readings")
    return {name: getattr(effect, name) for name in shared} | {
        "question": question,
        "table": tabulate(rows),
        "plans": {name: replace(plan, question=question) for name, plan in effect.plans.items()},
        "warnings": tuple(warnings),
        "identified": True,
        "sharp": True,
        "losses": [],
        "steps": steps,
    }


@dataclass(eq=False)
class Narrowing:
    """Gathers each level's bounds. A step that the table contradicts is warned of, and not taken."""

    plan: Plan
    limits: tuple[float, float]
    confidence: float
    rows: list[Row] = field(default_factory=list)
    steps: list[Step] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    losses: list[str] = field(default_factory=list)

    def add(self, cells: Row, alone: Ends, instrumented: Ends | None, losses: Sequence[str]) -> None:
        question: Bounds = self.plan.question
        spans: dict[Given, Span] = {"limits": Span(-1, 1, -1, 1)}

        known = [spans["limits"]]

        def take(given: Given, ends: Sides[End], *also: Span) -> bool:
            if ends.breach.is_above_zero:
                return False
            # The narrower of two intervals misses as often as both together, so earlier ones are very sure.
            spans[given], sure = (
                reduce(Span.within, [*known, *also], Span.between(ends.low, ends.high, confidence))
                for confidence in (self.confidence, 1 - (1 - self.confidence) / 20)
            )
            known.append(sure)
            return True

        take("table", alone(0))
        self.losses += losses
        if instrumented and not take("instruments", instrumented(0)):
            self.warnings.append(_against_graph(self.plan))
            self.losses.append("the instrument was set aside")
            instrumented = None
        if sign := question.sign:
            one_side = Span(*[min(sign, 0), max(sign, 0)] * 2)
            if not take("assumption", (instrumented or alone)(sign), one_side):
                why = (
                    f"no such effects give the outcomes seen at each value of {listed(self.plan.instruments)}"
                )
                self.warnings.append(_against_assumption(question, cells, why))
        scale = self.limits[1] - self.limits[0]
        for given, span in spans.items():
            low, high, conf_low, conf_high = (scale * float(one) + 0.0 for one in span)
            self.steps.append(
                Step(
                    row=len(self.rows),
                    given=given,
                    bound_low=low,
                    bound_high=high,
                    conf_low=conf_low,
                    conf_high=conf_high,
                )
            )
        self.rows.append(_row(cells, self.steps[-1]))

    def fields(self) -> dict[str, Any]:
        """Those that a `BoundsResult` adds to every result's."""
        losses = list(dict.fromkeys([*self.losses, *unused_structure(self.plan)]))
        found = {"steps": self.steps, "limits": list(self.limits)}
        return {"identified": False, "sharp": not losses, "losses": losses, **found}


def _row(cells: Row, step: Mapping[str, Any]) -> dict[str, Any]:
    return {
        **{name: cells[name] for name in ("treatment", "level", "baseline")},
        **{name: step[name] for name in ("bound_low", "bound_high")},
        **dict.fromkeys(("estimate", "std_error")),
        **{name: step[name] for name in ("conf_low", "conf_high")},
        "n": cells["n"],
    }


def _against_graph(plan: Plan) -> Notice:
    names, [treatment], on = listed(plan.instruments, "or"), plan.estimand.treatments, plan.estimand.on
    return Notice(
        "graph_contradicted",
        f"The table breaks the instrumental inequality by more than chance, which contradicts the graph: "
        f"{on} differs too much with {names} for that to act through {treatment} alone. Either it affects "
        f"{on} another way, or it shares a cause with it. The bounds are those without an instrument.",
    )


def _against_assumption(question: Bounds, row: Row, why: str) -> Notice:
    return Notice(
        "assumption_contradicted",
        f"With this graph, the table contradicts assume={question.assume!r} for {question.treatment} = "
        f"{shown(row['level'])}: {why}. The answer does not use the assumption.",
    )
