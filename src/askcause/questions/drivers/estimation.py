"""The total effect of each variable, each by its own plan. One variable's trouble stops no other."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.kinds import Value
from askcause.core.notices import Notice, merged, sources_of
from askcause.core.progress import tracked
from askcause.core.values import INTERVAL_COLUMNS
from askcause.core.words import counted, listed, shown
from askcause.data import Rows
from askcause.data.readable import count_readable
from askcause.graph import Graph
from askcause.identify.plans import Plan
from askcause.identify.problem import Adjust, check_names, checked_adjust
from askcause.infer.adjustment import Adjustment
from askcause.infer.contrast import choose_comparison
from askcause.infer.groups import matching
from askcause.infer.overlap import lack_of_overlap
from askcause.infer.sample import Settings, outcome_of
from askcause.infer.technique import BIASED_PDP
from askcause.infer.thin import FEW_ROWS
from askcause.questions.base import Inquiry, plan
from askcause.questions.drivers.question import Drivers, DriversResult, ranked
from askcause.questions.effect.estimation import effect_by
from askcause.questions.effect.question import Effect, EffectResult
from askcause.report.result import tabulate

MOST_OF_ONE_CODE = 3
# One variable's own message would repeat its note, or offer an option that only Effect has.
_SUMMARIES = {
    "overlap": "For {}, some kinds of rows hardly ever have a value that is compared, so part of the "
    'effect is extrapolated. Ask for such an Effect on its own, with among="overlap" or with where.',
    "baseline_guessed": "No value of {} clearly means 'untreated', so the baseline is the first in sorted "
    "order. To choose another, ask for the Effect on its own.",
}


@dataclass(frozen=True, eq=False)
class Driver:
    """One variable's rows, with `level` and `baseline` in its own type.

    Each has a `standing`. Its `note` says why it has no estimate, is exactly 0, or lacks a comparison.
    """

    name: str
    rows: list[dict[str, Any]]
    plan: Plan | None = None
    warnings: Sequence[Notice] = ()
    method: Sequence[str] = ()


def estimate_drivers(question: Drivers, inquiry: Inquiry) -> DriversResult:
    graph, table, settings = inquiry.graph, inquiry.table, inquiry.settings
    plans = plan_each(question, graph, checked_adjust(inquiry.adjust))
    needed = {column for found in plans.values() if isinstance(found, Plan) for column in found.columns}
    rows, unread = count_readable(table, needed.union(plans), question.on)
    return find_drivers(question, graph, plans, rows, unread, settings)[1]


def plan_each(question: Drivers, graph: Graph, adjust: Adjust = "optimal") -> dict[str, Plan | str]:
    """Each variable's plan, or why it has none."""
    return {name: _plan(name, question, graph, adjust) for name in _variables(question, graph, adjust)}


def with_outcome(rows: Rows, on: str) -> Rows:
    return rows.take(rows.frame[on].is_not_null().to_numpy())


def find_drivers(
    question: Drivers,
    graph: Graph,
    plans: Mapping[str, Plan | str],
    rows: Rows,
    unread: Mapping[str, str],
    settings: Settings,
) -> tuple[list[Driver], DriversResult]:
    """Each variable on its own, and the answer that they make together."""
    _, event = outcome_of(with_outcome(rows, question.on), question.on, question.event)
    drivers = [_driver(name, plans[name], rows, unread, settings) for name in tracked(plans, "Variables")]
    found, standing = ranked(row for driver in drivers for row in driver.rows)
    return drivers, DriversResult(
        question=question,
        graph=graph,
        table=tabulate(found),
        standing=standing,
        plans={driver.name: driver.plan for driver in drivers if driver.plan},
        warnings=_warnings(drivers, (*graph.warnings, *rows.warnings)),
        event=event,
        confidence=settings.confidence,
        method=_method(drivers),
        readings={name: column.reading for name, column in rows.columns.items()},
    )


def without_estimate(name: str, rows: Rows, note: str) -> list[dict[str, Any]]:
    """Null rows, which still state the contrasts if the variable has any."""
    contrasts: list[tuple[Value | None, Value | None]] = [(None, None)]
    if name in rows.columns:
        with suppress(InputError):
            comparison = choose_comparison(rows, [name])
            contrasts = [(level, comparison.baseline[0]) for [level] in comparison.levels]
    nulls = dict.fromkeys((*INTERVAL_COLUMNS, "n"))
    return [
        {
            "treatment": name,
            "level": level,
            "baseline": baseline,
            **nulls,
            "note": note,
            "standing": "no_estimate",
        }
        for level, baseline in contrasts
    ]


def _variables(question: Drivers, graph: Graph, adjust: Adjust) -> list[str]:
    check_names(question.variables + (adjust if isinstance(adjust, tuple) else ()), graph)
    names = sorted(question.treatments or set(graph.observed) - {question.on})
    if not names:
        raise InputError(f"The graph has no observed variable but {question.on}. Add its possible causes.")
    if isinstance(adjust, tuple) and len(names) > 1:
        raise InputError(
            "Each variable needs an adjustment set of its own, so one list cannot serve them all. "
            "Use adjust='optimal' or 'minimal', or ask for one Effect at a time."
        )
    return names


def _plan(name: str, question: Drivers, graph: Graph, adjust: Adjust) -> Plan | str:
    try:
        return plan(Effect(name, question.on, event=question.event), graph, adjust=adjust)
    except NotIdentifiable as refusal:
        return " ".join([refusal.reason, *refusal.remedies[:1]])
    except InputError as error:
        return str(error)


def _driver(
    name: str, chosen: Plan | str, rows: Rows, unread: Mapping[str, str], settings: Settings
) -> Driver:
    if isinstance(chosen, str):
        return Driver(name, without_estimate(name, rows, chosen))
    zero = chosen.method if not chosen.has_effect else None
    try:
        for column in sorted(unread.keys() & chosen.columns):
            raise InputError(unread[column] if column == name else f"It needs {column}. {unread[column]}")
        result = effect_by(chosen, rows, settings)
    except InputError as error:
        if zero:  # whatever the column holds
            cells = {**dict.fromkeys(INTERVAL_COLUMNS, 0.0), "standing": "no_path"}
            return Driver(name, [row | cells for row in without_estimate(name, rows, zero)], chosen)
        return Driver(name, without_estimate(name, rows, str(error)), chosen)
    found = result.table.drop("mean_level", "mean_baseline").to_dicts()
    for row in found:
        note = zero or _lack_of_overlap(result, row) or _lack_of_rows(result, row)
        row |= {"note": note, "standing": "no_path" if zero else "doubtful" if note else "firm"}
    return (
        Driver(name, found, chosen) if zero else Driver(name, found, chosen, result.warnings, result.method)
    )


def _lack_of_overlap(result: EffectResult, row: Mapping[str, Any]) -> str | None:
    """Where this row's two values are missing. Another level's trouble is not its own."""
    said, technique = [one.message for one in result.warnings if one.code == "overlap"], result.fitted
    if not said or not isinstance(technique, Adjustment):
        return next(iter(said), None)
    sample = technique.sample
    everyone = np.ones(len(sample.rows), dtype=bool)
    for arm in (row["level"],), (row["baseline"],):
        label, received, chance = sample.label(arm), technique.received[arm], technique.propensity[arm]
        if gap := lack_of_overlap(sample.rows, sample.plan.covariates, label, received, chance, everyone):
            return f"{gap} There the effect is a guess."
    return None


def _lack_of_rows(result: EffectResult, row: Mapping[str, Any]) -> str | None:
    """A rare level's estimate is the noisiest, so it would often pass for the largest effect."""
    technique = result.fitted
    assert technique
    name, rows = row["treatment"], technique.sample.rows
    for value in (row["level"], row["baseline"]) if rows.columns[name].levels else ():
        if (having := rows.count[matching(rows, {name: value})].sum()) < FEW_ROWS:
            return f"{name} is {shown(value)} in only {counted(having, 'row')}, too few for a firm estimate."
    if row["conf_low"] is None and BIASED_PDP not in technique.warnings:
        return f"The effect of {name} rests on too few rows or clusters to have an interval."
    return None


def _warnings(drivers: Sequence[Driver], general: Sequence[Notice]) -> tuple[Notice, ...]:
    """Those on the table and the graph, then a few of each code, each with the variables that it concerns."""
    said = {
        driver.name: [
            Notice(one.code, _SUMMARIES.get(one.code, one.message))
            for one in driver.warnings
            if one not in general
        ]
        for driver in drivers
    }
    found = [*general, *merged(said, _attributed, MOST_OF_ONE_CODE)]
    if lacking := [driver.name for driver in drivers if driver.rows[0]["standing"] == "no_estimate"]:
        found.append(
            Notice("no_estimate", f"There is no estimate for {listed(lacking)}. The answer gives the reason.")
        )
    return tuple(dict.fromkeys(found))


def _attributed(notice: Notice, names: list[str]) -> str:
    if notice.code in _SUMMARIES:
        return notice.message.format(listed(sorted(names), most=20))
    return f"For {listed(names)}: {notice}"


def _method(drivers: Sequence[Driver]) -> tuple[str, ...]:
    """Each sentence once, under the variables of which it is true."""
    fitted = [driver.name for driver in drivers if driver.method]
    concerned = sources_of({driver.name: driver.method for driver in drivers})
    by_names: dict[tuple[str, ...], list[str]] = {}
    for sentence, names in sorted(concerned.items(), key=lambda item: -len(item[1])):
        by_names.setdefault(tuple(names), []).append(sentence)
    return (
        "Each causal effect has a plan and models of its own. With no causal path, it is 0 by the graph.",
        *(
            " ".join(sentences if list(names) == fitted else [f"For {listed(names, most=20)}:", *sentences])
            for names, sentences in by_names.items()
        ),
    )
