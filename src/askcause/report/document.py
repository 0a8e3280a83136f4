"""An answer as JSON."""

import json
import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from askcause.core.errors import AskcauseError, NotIdentifiable
from askcause.core.notices import Notice
from askcause.core.spec import Spec
from askcause.identify.plans import Plan
from askcause.report.phrases import group_of
from askcause.report.result import Result
from askcause.report.view import View

FORMAT = 1


def answer_document(view: View) -> dict[str, Any]:
    """An answer's public JSON, as plain values."""
    result = view.result
    single = None if result.plan_per_row else result.plan
    return _document(
        question=result.question,
        finding=view.finding(),
        plan=single and plan_fields(single),
        plans={} if single else {name: plan_fields(plan) for name, plan in result.plans.items()},
        rows=[_row(result, row) for row in result.table.iter_rows(named=True)],
        warnings=warning_fields(result.warnings),
        event=result.event,
        confidence=result.confidence,
        exact=result.exact,
        method=result.method,
        readings=result.readings,
        facts=result.own()[0],
    )


def plan_json(plan: Plan, alternatives: Iterable[Iterable[str]]) -> str:
    fields = plan_fields(plan) | {"alternatives": [list(names) for names in alternatives]}
    return as_json(question=plan.question, plan=fields, warnings=warning_fields(plan.warnings))


def error_json(error: AskcauseError) -> str:
    if isinstance(error, NotIdentifiable):
        return as_json(
            error={"kind": "not_identifiable", "message": error.reason, "remedies": error.remedies}
        )
    return as_json(error={"kind": "input", "message": str(error), "remedies": []})


def as_json(**fields: Any) -> str:
    """Strict JSON that begins with the format's number. A number that is not finite is null."""
    return json.dumps(_document(**fields), indent=2, allow_nan=False)


def _document(**fields: Any) -> dict[str, Any]:
    return {name: _plain(value) for name, value in {"format": FORMAT, **fields}.items()}


def plan_fields(plan: Plan) -> dict[str, Any]:
    return {
        "route": plan.route,
        "adjustment": plan.adjustment,
        "features": plan.features,
        "mediators": plan.mediators,
        "formula": str(plan.formula),
        "reasons": plan.reasons,
        "roles": plan.roles,
        "assumptions": plan.assumptions,
    }


def warning_fields(warnings: Iterable[Notice]) -> list[dict[str, str]]:
    return [{"code": warning.code, "message": warning.message} for warning in warnings]


def _row(result: Result, row: dict[str, Any]) -> dict[str, Any]:
    own = {column: value for column, value in row.items() if column not in result.groups.values()}
    return {"group": group_of(result, row), **own}


def _plain(value: Any) -> Any:
    if isinstance(value, Spec):
        # The key `kind` is taken, so an argument of that name (which Shapley value) gets another.
        given = {"shapley" if k == "kind" else k: v for k, v in value.arguments().items() if v is not None}
        return _plain({"kind": value.title, **given})
    if isinstance(value, np.generic | np.ndarray):
        return _plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): _plain(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(part) for part in value]
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    return value if value is None or isinstance(value, int | str) else str(value)
