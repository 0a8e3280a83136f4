"""An audit in the words that a manager would use."""

from collections.abc import Iterable
from typing import Any

from askcause.core.words import listed
from askcause.questions.audit.question import AuditResult
from askcause.questions.drivers.labels import sides
from askcause.report import phrases
from askcause.report.result import Row

MOST_NAMED = 4
MISLEADING = {
    "reversed": "gets {} backwards",
    "spurious": "leans on {}, which {} no effect",
    "hidden": "misses the effect of {}",
    "overstated": "overstates {}",
    "understated": "understates {}",
}
"""The verdicts that convict a model, the gravest first, and what the model then does."""


def summaries(result: AuditResult) -> list[dict[str, Any]]:
    """Each variable's most telling row, with the fault behind it, in the table's order."""
    return [{**one, **result.table.row(one["row"], named=True)} for one in result.variables]


def misleading(result: AuditResult) -> list[dict[str, Any]]:
    """The variables on which the model misleads: the gravest first, then the widest gap."""
    order = list(MISLEADING)
    wrong = [row for row in summaries(result) if row["verdict"] in order]
    return sorted(
        wrong, key=lambda row: (order.index(row["verdict"]), -abs(row["model_effect"] - row["estimate"]))
    )


def is_starred(rows: Iterable[Row]) -> bool:
    """Whether any was compared on part of the table. An answer stored by release 1.0.0 has no `among`."""
    return any(row.get("among") for row in rows)


def audit_finding(result: AuditResult) -> str:
    wrong, rows = misleading(result), summaries(result)
    agreed = [row["name"] for row in rows if row["verdict"] == "agrees"]
    unjudged = [row["name"] for row in rows if row["verdict"] in ("unknown", "inconclusive")]
    share = (
        f"{len(unjudged):,} of the {len(rows):,} variables"
        if len(unjudged) > MOST_NAMED
        else listed(unjudged)
    )
    rest = f" The table and the graph cannot settle {share}." if unjudged else ""
    if wrong:
        return f"If the graph is right, the model {_worst(result, wrong[0])}.{_others(wrong[1:])}{rest}"
    if not agreed:
        return "The model can be neither cleared nor faulted: no variable's causal effect is clear enough."
    which = (
        listed(agreed) if len(agreed) <= MOST_NAMED else f"{'all ' * (not unjudged)}{len(agreed):,} variables"
    )
    return (
        f"If the graph is right, what the model says about {which} agrees with the causal "
        f"{'effects' if agreed[1:] else 'effect'}, as far as this table can tell.{rest}"
    )


def _worst(result: AuditResult, row: Row) -> str:
    name, model, verdict = row["name"], row["model_effect"], row["verdict"]
    setting = f"setting {name} to {' rather than '.join(sides(row))}"
    setting += ", in the rows where both occur," * is_starred([row])
    target, deed = phrases.outcome(result), _deed(verdict, [name])
    if verdict == "hidden":
        return f"{deed}. It sees little or none, but {setting} {phrases.moves(result, row, target)}"
    claim = f"{setting} {phrases.direction(model)} {target} by {phrases.change(result, model, signed=False)}"
    real = "would change nothing" if verdict == "spurious" else phrases.moves(result, row, "it", unit=False)
    return f"{deed}. It says that {claim}, but doing so {real}"


def _others(wrong: list[dict[str, Any]]) -> str:
    groups = phrases.grouped({row["name"]: row["verdict"] for row in wrong})
    deeds = [_deed(verdict, names) for verdict, names in groups.items()]
    if not deeds:
        return ""
    return f" The model also {', '.join(deeds[:-1])}{', and ' * (len(deeds) > 1)}{deeds[-1]}."


def _deed(verdict: str, names: list[str]) -> str:
    return MISLEADING[verdict].format(listed(names, most=MOST_NAMED), "have" if names[1:] else "has")
