"""What a model says about each variable, beside its causal effect, with a verdict and a reason."""

from typing import Any, get_args

import polars as pl

from askcause.core.kinds import Floats
from askcause.core.progress import tracked
from askcause.data import Rows
from askcause.data.readable import count_readable
from askcause.explain import Subject, users_subject, usual_model
from askcause.graph.model import MixedGraph
from askcause.infer.sample import outcome_of
from askcause.questions.audit.findings import Auditor
from askcause.questions.audit.question import Audit, AuditResult
from askcause.questions.audit.reading import ModelReading
from askcause.questions.audit.verdicts import MARGIN, NEGLIGIBLE, Verdict
from askcause.questions.base import Inquiry
from askcause.questions.drivers.estimation import (
    Driver,
    find_drivers,
    plan_each,
    with_outcome,
    without_estimate,
)
from askcause.questions.drivers.question import Drivers
from askcause.report.result import tabulate

_MARGINS = (
    "A model agrees if its gap from the causal effect is at most half the interval's width plus "
    f"{MARGIN:.0%} of the larger effect, or at most {NEGLIGIBLE:.0%} of the outcome's"
    " mean absolute deviation."
)


def audit_model(question: Audit, inquiry: Inquiry) -> AuditResult:
    graph, table, settings, model = inquiry.graph, inquiry.table, inquiry.settings, inquiry.model
    on, event, seed = question.on, question.event, settings.seed
    asked = Drivers(on, event=event)
    plans = plan_each(asked, graph)
    rows, unread = count_readable(table, graph.observed, on)
    known = with_outcome(rows, on)
    outcome, _ = outcome_of(known, on, event)
    # The model comes first, so that a wrong one is refused at once.
    subject = (
        _usual_subject(known, on, outcome, seed)
        if model is None
        else users_subject(model, table, on, event, seed)
    )
    reading, columns = (
        ModelReading(subject, outcome_of(subject.rows, on, event)[0], seed),
        subject.predictor.columns,
    )
    drivers, causal = find_drivers(asked, graph, plans, rows, unread, settings)
    outside = [name for name in columns if name not in graph.observed]
    drivers += [
        Driver(name, without_estimate(name, subject.rows, _unplaced(name, graph))) for name in outside
    ]

    auditor, sizes = Auditor(reading, known, outcome, outside, settings.confidence), reading.shap.sizes()
    drivers.sort(key=lambda driver: (-sizes.get(driver.name, -1), driver.name))
    found: list[dict[str, Any]] = []
    variables, dots = [], []
    for driver in tracked(drivers, "Questioning the model"):
        judged = auditor.judged(driver)
        place = min(range(len(judged)), key=lambda place: _rank(judged[place].row))
        variables.append(judged[place].summary(len(found) + place))
        if driver.name in columns:
            dots.append(reading.dots(driver.name, judged[place].row))
        found += [finding.row for finding in judged]

    description = subject.predictor.description
    trained = [f"No model was given, so a {description} of all the graph's observed variables was trained."]
    return AuditResult(
        question=question,
        graph=graph,
        table=tabulate(found),
        plans=causal.plans,
        warnings=(*reading.warnings, *causal.warnings),
        event=causal.event,
        confidence=causal.confidence,
        method=(*(trained if model is None else ()), *reading.method, _MARGINS, *causal.method),
        readings=causal.readings,
        model=description,
        model_given=model is not None,
        shap_scale=reading.shap.scale,
        variables=variables,
        shap=pl.concat(dots),
    )


def _usual_subject(rows: Rows, on: str, outcome: Floats, seed: int) -> Subject:
    """The model that an analyst would fit, on every column of `rows`."""
    columns = [column for name, column in rows.columns.items() if name != on]
    predictor = usual_model(rows.frame, columns, outcome, rows.weight, seed, counts=rows.count)
    return Subject(predictor, rows.frame, rows)


def _rank(row: dict[str, Any]) -> tuple[int, float]:
    """A variable is summed up by its gravest row, and among those by the largest."""
    effect = 0 if row["verdict"] == "unknown" else row["estimate"]
    size = max(abs(effect), abs(row["model_effect"] or 0))
    return get_args(Verdict).index(row["verdict"]), -size


def _unplaced(name: str, graph: MixedGraph) -> str:
    if name in graph.latent:
        return f"The graph declares {name} latent, yet the model reads it. Remove that mark to judge it."
    return "It is not in the graph, so its effect cannot be found. Add it, with its causes and effects."
