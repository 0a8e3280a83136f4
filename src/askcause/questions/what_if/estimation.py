"""The rows of a `WhatIf`: in each group, the mean outcome after the changes against the mean as it is."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import polars as pl

from askcause.core.shift import Change, Shift
from askcause.infer.changes.levers import own_change
from askcause.infer.changes.regressions import Regression, regressions
from askcause.infer.changes.technique import ModifiedPolicy
from askcause.infer.dose.technique import DoseResponse
from askcause.infer.groups import Group, matching
from askcause.infer.intervals import interval, mean
from askcause.infer.routes import fit_technique
from askcause.infer.sample import Sample, draw_sample
from askcause.infer.technique import Technique
from askcause.infer.weighted import quantiles
from askcause.questions.base import Inquiry
from askcause.questions.results import from_sample
from askcause.questions.what_if.question import WhatIf, WhatIfResult
from askcause.questions.what_if.scorer import Scorer

SPREAD_SHARES = (0.0, 0.05, 0.25, 0.5, 0.75, 0.95, 1.0)


def estimate_what_if(question: WhatIf, inquiry: Inquiry) -> WhatIfResult:
    plan = question.planned(inquiry.graph, inquiry.adjust)
    idle = [name for name in question.changes if name not in plan.estimand.treatments]
    for name in idle:  # a mistake is one all the same
        own_change(inquiry.table.count([name]), name, question.changes[name])
    sample = draw_sample(plan, inquiry.table.count(plan.columns), inquiry.settings)
    changes = {
        name: own_change(sample.rows, name, question.changes[name]) for name in plan.estimand.treatments
    }
    technique, fitted = _fitted(sample, changes)
    table = [_row(technique, group) for group in sample.groups]
    shared = from_sample(sample, table, technique.method, technique.warnings)
    shared["question"] = question
    return WhatIfResult(
        **shared,
        idle=idle or None,
        spreads=_spreads(sample, changes),
        fitted=Scorer.of(sample, fitted) if fitted else None,
    )


def _fitted(sample: Sample, changes: Mapping[str, Change]) -> tuple[Technique, list[Regression]]:
    """The technique, and where the plan has them, the models that can speak of one row."""
    plan, arm = sample.plan, tuple[Any, ...](changes.values())
    [name, *others] = changes
    one_dose = not others and not isinstance(arm[0], Shift) and sample.rows.columns[name].levels is None
    if plan.stages or (plan.adjusts and not one_dose):
        policy = ModifiedPolicy(sample, changes)
        return policy, policy.regressions
    technique = fit_technique(sample, [arm])
    if isinstance(technique, DoseResponse):  # so that it agrees with the curve of a Response
        return technique, regressions(sample, changes, technique.outcome_model)
    return technique, [] if plan.has_effect else regressions(sample, changes)


def _row(technique: Technique, group: Group) -> dict[str, Any]:
    sample = technique.sample
    [then] = technique.means(group, technique.arms) or []
    if then.rows is group.rows:
        now = mean(sample.outcome[group.members], group.rows)
    else:  # a general formula reads the rows outside the group too
        inside = np.isin(np.arange(len(sample.rows)), group.members)
        now = mean(sample.outcome, sample.rows, inside.astype(float))
    return {
        **group.cells,
        **interval(then - now, sample.settings.confidence),
        "n": group.rows.total,
        "mean_now": now.value,
        "mean_then": then.value,
    }


def _spreads(sample: Sample, changes: Mapping[str, Change]) -> pl.DataFrame | None:
    """Where each shifted variable lies before and after, unless another change moves it first."""
    rows, graph, parts = sample.rows.take(matching(sample.rows, sample.where)), sample.plan.graph, []
    for name, change in changes.items():
        if not isinstance(change, Shift) or len(graph.ancestors([name]).intersection(changes)) > 1:
            continue
        own = rows.columns[name].encode(rows.frame[name])
        now, then = (quantiles(one, rows.weight, SPREAD_SHARES) for one in (own, change.applied(own)))
        parts.append(pl.DataFrame({"variable": name, "share": SPREAD_SHARES, "now": now, "then": then}))
    return pl.concat(parts) if parts else None
