"""What a model says about each variable, beside its causal effect, with a verdict and a reason."""

from typing import Any, get_args

import polars as pl

from askcause.core.kinds import Floats
from askcause.core.progress import by_name
from askcause.data import Rows
from askcause.data.readable import count_readable
from askcause.explain import Subject, users_subject, usual_model
from askcause.graph.model import MixedGraph
from askcause.infer.sample import outcome_of
from askcause.questions.audit.findings import Auditor
from askcause.questions.audit.question import Audit, AuditResult
from askcause.questions.audit.reading import ModelReading
from askcause.questions.audit.support import within_overlap
from askcause.questions.audit.verdicts import EQUIVALENCE, FAULT, Verdict
from askcause.questions.base import Inquiry
from askcause.questions.drivers.driver import Driver, estimate_driver, without_estimate
from askcause.questions.drivers.estimation import plan_each, together, with_outcome
from askcause.questions.drivers.question import Drivers
from askcause.report.result import tabulate

_MARGINS = (
    f"A model agrees if the whole causal interval is within {EQUIVALENCE} of its own effect. It is faulted "
    f"if the gap exceeds half the interval's width plus {FAULT.of_effect:.0%} of the larger effect, and "
    f"{FAULT.of_spread:.0%} of that deviation."
)


def audit_model(question: Audit, inquiry: Inquiry) -> AuditResult:
    graph, table, settings, model = inquiry.graph, inquiry.table, inquiry.settings, inquiry.model
    on, event, seed = question.on, question.event, settings.seed
    asked = Drivers(on, treatments=question.treatments, event=event)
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
    outside = [name for name in subject.predictor.columns if name not in graph.observed]
    if outside:
        known = with_outcome(count_readable(table, [*rows.columns, *outside], on)[0], on)
    reading = ModelReading(subject, outcome_of(subject.rows, on, event)[0], seed)
    auditor = Auditor(reading, known, outcome_of(known, on, event)[0], outside, settings.confidence)

    drivers, findings = [], {}
    for name in by_name(plans, "Auditing"):
        driver, supports = within_overlap(*estimate_driver(name, plans[name], rows, unread, settings))
        drivers.append(driver)
        findings[name] = auditor.judged(driver, supports)
    for name in () if question.treatments else outside:
        unplaced = without_estimate(name, subject.rows, _unplaced(name, graph))
        findings[name] = auditor.judged(Driver(name, unplaced), [None] * len(unplaced))

    found: list[dict[str, Any]] = []
    variables, dots, sizes = [], [], reading.shap.sizes()
    for name in sorted(findings, key=lambda name: (-sizes.get(name, -1), name)):
        judged = findings[name]
        place = min(range(len(judged)), key=lambda place: _rank(judged[place].row))
        variables.append(judged[place].summary(len(found) + place))
        dots.append(reading.dots(name, judged[place].row))
        found += [finding.row for finding in judged]

    causal = together(asked, graph, drivers, rows, settings)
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


def _rank(row: dict[str, Any]) -> tuple[bool, int, float]:
    """A variable is summed up by the gravest of its rows that have an effect, and then by the largest."""
    effect = 0 if row["verdict"] == "unknown" else row["estimate"]
    size = max(abs(effect), abs(row["model_effect"] or 0))
    return row["estimate"] is None, get_args(Verdict).index(row["verdict"]), -size


def _unplaced(name: str, graph: MixedGraph) -> str:
    if name in graph.latent:
        return f"The graph declares {name} latent, yet the model reads it. Remove that mark to judge it."
    return "It is not in the graph, so its effect cannot be found. Add it, with its causes and effects."
