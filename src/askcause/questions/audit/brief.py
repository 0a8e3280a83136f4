"""An audit, for the opening of a report."""

from dataclasses import replace

from askcause.core.words import listed
from askcause.questions.audit.question import AuditResult
from askcause.questions.audit.wording import MISLEADING, MOST_NAMED, misleading, summaries
from askcause.questions.drivers.labels import sides
from askcause.questions.drivers.view import shared_doubts
from askcause.report.brief import Bar, Brief, change_chart, quantity
from askcause.report.result import Row

MOST_EXPLAINED = 6
_CAUSES = {
    "collider": "It also reads {culprits}, which makes {name} look linked to {on} in a way that it is not.",
    "mediator": "It also reads {culprits}, which takes the credit for what {name} sets in motion.",
    "leak": "It reads {culprits}, which follows from {on} and does not cause it.",
    "confounder": "It credits {name} with the work of {culprits}, which it does not see.",
    "absent": "It does not read {name} at all.",
    "twin": "{name} echoes another column, and gets part of its credit.",
}
_UNJUDGED = {"inconclusive": "too close to call", "unknown": "cannot be judged", "agrees": "the model agrees"}


def audit_brief(result: AuditResult) -> Brief:
    wrong, rows = misleading(result), summaries(result)
    agreed = listed((row["name"] for row in rows if row["verdict"] == "agrees"), most=MOST_NAMED)
    stakes = ""
    if wrong:
        names = listed((row["name"] for row in wrong), "or", MOST_NAMED)
        advice = f"Do not use the model to decide on {names}: it misleads on what changes {quantity(result)}."
        stakes = f"It may still predict well. It agrees with the evidence on {agreed}." * bool(agreed)
    elif agreed:
        advice = f"The model can guide decisions on {agreed}: it agrees with the evidence on what they do."
    else:
        advice = "Do not act on the model's explanations yet: the table can neither fault nor clear them."
    ordered = [*wrong, *(row for row in rows if row not in wrong)]
    caption = "A bar is what changing the variable would do, and a ring is what the model says."
    return Brief(
        advice,
        stakes,
        clear=bool(wrong or agreed),
        points=[_why(row, result.on) for row in wrong[:MOST_EXPLAINED]],
        chart=change_chart(result, map(_bar, ordered), caption),
        doubts=shared_doubts(result),
    )


def _bar(row: Row) -> Bar:
    compared = "" if row["level"] is None else f"{' vs '.join(sides(row))}; "
    note = f"{compared}{_UNJUDGED.get(row['verdict'], row['verdict'])}"
    if row["verdict"] == "unknown":
        return Bar(row["name"], None, note=note)
    return replace(Bar.of(row["name"], row, note), rival=row["model_effect"])


def _why(row: Row, on: str) -> str:
    name, unnamed = row["name"], "something unrecorded" if row["fault"] == "confounder" else row["name"]
    cause = _CAUSES.get(row["fault"], "").format(
        name=name, on=on, culprits=listed(row["culprits"]) or unnamed
    )
    return f"The model {MISLEADING[row['verdict']].format(name, 'has')}. {cause}".strip()
