"""What a plan needs beyond its route, where the outcome takes time and rows leave before it is seen."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from askcause.core.errors import InputError
from askcause.core.time_to import TimeTo, time_columns
from askcause.core.words import listed
from askcause.graph.model import reach
from askcause.identify.plans import Plan
from askcause.identify.problem import Adjust


def with_censoring(plan: Plan, on: TimeTo, replan: Callable[[Adjust], Plan] | None) -> Plan:
    """`replan` plans again with a named set, where the user left that choice open."""
    exit_time = time_columns(on)[-1]
    if exit_time != on.ended and exit_time in (*plan.features, *plan.estimand.variables):
        plan = _without(plan, exit_time, replan)
    causes = sorted(_other_causes(plan).difference(plan.features, [exit_time]))
    reason = f"It causes {on} and the treatment does not affect it, so it helps to allow for rows that left."
    alike = listed(dict.fromkeys([*plan.estimand.treatments, *plan.features, *causes]), most=12)
    assumption = (
        f"Rows that were followed for less long would have fared as others did with the same {alike}."
    )
    graph, treatments = plan.graph, plan.estimand.treatments
    between = graph.descendants(treatments) & graph.ancestors([on.ended]) & set(graph.observed)
    if unused := sorted(between.difference(treatments, plan.features, [on.ended, exit_time])):
        assumption += f" So {listed(unused, 'or', most=6)} must not make rows drop out of sight."
    return replace(
        plan,
        roles={**plan.roles, **dict.fromkeys(causes, "used")},
        reasons={**plan.reasons, **dict.fromkeys(causes, reason)},
        paths={name: path for name, path in plan.paths.items() if name not in causes},
        assumptions=(*plan.assumptions, assumption),
    )


def _without(plan: Plan, exit_time: str, replan: Callable[[Adjust], Plan] | None) -> Plan:
    if replan and plan.adjusts and exit_time not in plan.estimand.variables:
        with suppress(InputError):
            return replan(tuple(name for name in plan.covariates if name != exit_time))
    named_in = "question" if exit_time in plan.estimand.variables else "graph"
    raise InputError(
        f"{exit_time} says when each row ended or was last seen, so it is part of the outcome, and cannot be "
        f"changed or held fixed. Leave it out of the {named_in}."
    )


def _other_causes(plan: Plan) -> frozenset[str]:
    """The nearest observed causes of the outcome that no treatment affects.

    Beside a valid adjustment set they are independent of the treatments, so they open no path.
    """
    graph, estimand = plan.graph, plan.estimand
    if any(graph.undirected.values()) or graph.kind == "pag":
        return frozenset()  # what the treatments affect is not known
    stops = set(graph.observed) - graph.descendants(estimand.treatments) - {estimand.on}
    ends = stops.union(estimand.treatments)
    onward = {name: () if name in ends else graph.parents[name] for name in graph.nodes}
    return reach([estimand.on], onward) & stops
