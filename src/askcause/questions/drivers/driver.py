"""One variable's total effect, and how firmly it stands. Its trouble is a note, and stops no other."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, TypeVar

from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.notices import Notice
from askcause.core.progress import by_name
from askcause.core.tasks import as_tasks
from askcause.core.values import INTERVAL_COLUMNS, Arm, Comparison
from askcause.core.words import counted, shown
from askcause.data import Rows, Table
from askcause.identify.plans import Plan
from askcause.infer.adjustment import Adjustment
from askcause.infer.contrast import choose_comparison
from askcause.infer.groups import Group
from askcause.infer.intervals import interval
from askcause.infer.sample import Settings
from askcause.infer.technique import Technique
from askcause.infer.thin import FEW_ROWS, thin_arms
from askcause.questions.drivers.impact import EVEN_EFFECT, assumes_even_effect, impact, share_moved, touched
from askcause.questions.drivers.question import farther, impact_cells
from askcause.questions.effect.estimation import effect_by, effect_from
from askcause.report.result import Row

Outcome = TypeVar("Outcome")

NULLS = dict.fromkeys(INTERVAL_COLUMNS)
ZEROS = dict.fromkeys(INTERVAL_COLUMNS, 0.0)
_SUSPECT = ("model_bias", "blank_confounder", "few_rows")


@dataclass(frozen=True, eq=False)
class Driver:
    """One variable's rows, with `level` and `baseline` in its own type.

    Each has a `standing`. Its `note` says why it has no estimate, is exactly 0, or is in doubt.
    """

    name: str
    rows: list[dict[str, Any]]
    plan: Plan | None = None
    warnings: Sequence[Notice] = ()
    method: Sequence[str] = ()


def estimate_driver(
    name: str,
    chosen: Plan | str,
    rows: Rows,
    unread: Mapping[str, str],
    settings: Settings,
    baseline: Value | None = None,
    table: Table | None = None,
) -> tuple[Driver, Technique | None]:
    """`chosen` is a plan or why there is none. The technique comes apart, as it holds every row.

    With a `table`, the plan reads its own rows from that.
    """
    if isinstance(chosen, str):
        return Driver(name, without_estimate(name, rows, chosen, baseline)), None
    try:
        for column in sorted(unread.keys() & chosen.columns):
            raise InputError(unread[column] if column == name else f"It needs {column}. {unread[column]}")
        level = _level(rows, name, baseline)
        chosen = replace(chosen, question=replace(chosen.question, level=level, baseline=baseline))
        result = effect_from(chosen, table, settings) if table else effect_by(chosen, rows, settings)
    except InputError as error:
        found = without_estimate(name, rows, str(error), baseline)
        return Driver(name, found if chosen.has_effect else _zeroed(found, chosen), chosen), None
    found, technique = result.table.drop("mean_level", "mean_baseline").to_dicts(), result.fitted
    assert technique
    if not chosen.has_effect:
        return Driver(name, _zeroed(found, chosen), chosen), technique
    found = [
        row | standing(technique, row, _lack_of_overlap(technique, row) or _lack_of_rows(technique, row))
        for row in found
    ]
    return Driver(name, found, chosen, result.warnings, result.method), technique


def for_each(names: Sequence[str], label: str, work: Callable[[str], Outcome]) -> list[Outcome]:
    """One variable after another; on a cluster, each as a task of its own."""
    return as_tasks(work, names, here=lambda work, _: map(work, by_name(names, label)), divisible=True)


def with_impacts(driver: Driver, technique: Technique | None) -> Driver:
    """Its rows with their impacts. Their standing is then that of the impact."""
    found = [row | _impact(technique, row) for row in driver.rows]
    assumed = technique and driver.method and assumes_even_effect(technique)
    return replace(driver, rows=found, method=[*driver.method, *([EVEN_EFFECT] if assumed else [])])


def comparison_for(rows: Rows, name: str, baseline: Value | None) -> Comparison:
    return choose_comparison(rows, [name], _level(rows, name, baseline), baseline)


def without_estimate(name: str, rows: Rows, note: str, baseline: Value | None = None) -> list[dict[str, Any]]:
    """Null rows, which still state the contrasts if the variable has any."""
    contrasts: list[tuple[Value | None, Value | None]] = [(None, None)]
    if name in rows.columns:
        with suppress(InputError):
            comparison = comparison_for(rows, name, baseline)
            contrasts = [(level, comparison.baseline[0]) for [level] in comparison.levels]
    cells = {**NULLS, "n": None, "note": note, "standing": "no_estimate"}
    return [{"treatment": name, "level": level, "baseline": base, **cells} for level, base in contrasts]


def standing(technique: Technique, row: Row, doubt: str | None, group: Group | None = None) -> dict[str, Any]:
    """The cells `note` and `standing` of an estimate. `doubt` says which rows it lacks, if any."""
    if technique.sample.spans and not doubt:
        doubt = next((one.message for one in technique.sample.censoring.warnings), None)
    if doubt:
        return {"note": doubt, "standing": "doubtful"}
    sample, warnings = technique.sample, technique.warnings
    if sample.rows.columns[row["treatment"]].levels:  # another level's few events are not this row's
        arms: list[Arm] = [(row["level"],), (row["baseline"],)]
        warnings = [one for one in warnings if one.code != "few_rows"]
        warnings += thin_arms(sample, group or sample.groups[0], {arm: sample.received(arm) for arm in arms})
    note = next((one.message for one in (*warnings, *sample.warnings) if one.code in _SUSPECT), None)
    return {"note": note, "standing": "suspect" if note else "firm"}


def _level(rows: Rows, name: str, baseline: Value | None) -> Value | None:
    if baseline is None or rows.columns[name].levels is not None:
        return None
    level: Value = farther([dose for [dose] in choose_comparison(rows, [name]).arms], baseline)
    return level


def _zeroed(rows: Sequence[dict[str, Any]], plan: Plan) -> list[dict[str, Any]]:
    """Without a causal path the effect is 0, whatever the column holds."""
    return [row | ZEROS | {"note": plan.method, "standing": "no_path"} for row in rows]


def _impact(technique: Technique | None, row: Row) -> dict[str, Any]:
    if technique is None:
        return impact_cells(None, row)
    sample, level, baseline = technique.sample, row["level"], row["baseline"]
    moved = touched(sample, level, baseline)
    share = share_moved(technique, level, moved)
    if not sample.plan.has_effect:
        return impact_cells(share, row)
    cells = impact_cells(share, interval(impact(technique, level, baseline), sample.settings.confidence))
    if isinstance(technique, Adjustment):
        whom = f"those with {sample.label((level,))}"
        gap = technique.assigned.gap(sample.label((baseline,)), moved, whom)
        doubt = f"{gap} There the impact is a guess." if gap else _lack_of_rows(technique, row)
        cells |= standing(technique, row, doubt)
    return cells | {"note": cells.get("note") or row["note"]}


def _lack_of_overlap(technique: Technique, row: Row) -> str | None:
    """Where this row's two values are missing. Another level's trouble is not its own."""
    warning = next((one for one in technique.warnings if one.code == "overlap"), None)
    if not warning or not isinstance(technique, Adjustment):
        return warning.message if warning else None
    gaps = (technique.assigned.gap(technique.sample.label((row[side],))) for side in ("level", "baseline"))
    return next((f"{gap} There the effect is a guess." for gap in gaps if gap), None)


def _lack_of_rows(technique: Technique, row: Row) -> str | None:
    """A rare level's estimate is the noisiest, so it would often pass for the largest effect."""
    name, sample = row["treatment"], technique.sample
    for value in (row["level"], row["baseline"]) if sample.rows.columns[name].levels else ():
        if (having := sample.rows.count[sample.received((value,))].sum()) < FEW_ROWS:
            return f"{name} is {shown(value)} in only {counted(having, 'row')}, too few for a firm estimate."
    if row["conf_low"] is None and sample.settings.estimator != "pdp":
        return f"The effect of {name} rests on too few rows or clusters to have an interval."
    return None
