"""The total effect of each variable, each by its own plan, and the answer that they make together."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.kinds import Value
from askcause.core.notices import Notice, merged, sources_of
from askcause.core.progress import by_name
from askcause.core.time_to import time_columns
from askcause.core.words import listed
from askcause.data import Rows, Table
from askcause.data.columns import Column
from askcause.data.readable import count_readable
from askcause.graph import Graph
from askcause.identify.plans import Plan
from askcause.identify.problem import Adjust, check_names, checked_adjust
from askcause.infer.sample import Settings, outcome_of
from askcause.infer.survival.spans import SpanReader
from askcause.questions.base import Inquiry, plan
from askcause.questions.drivers.driver import Driver, comparison_for, estimate_driver, for_each, with_impacts
from askcause.questions.drivers.impact import DEFINITION
from askcause.questions.drivers.question import Drivers, DriversResult, ranked
from askcause.questions.effect.question import Effect
from askcause.report.result import tabulate

MOST_OF_ONE_CODE = 3
# One variable's own message would repeat its note, or offer an option that only Effect has.
_SUMMARIES = {
    "overlap": "For {}, some kinds of rows hardly ever have a value that is compared, so part of the "
    'effect is extrapolated. Ask for such an Effect on its own, with among="overlap" or with where.',
    "baseline_guessed": "No value of {} clearly means 'untreated', so the baseline is the first in order. "
    "Drivers takes a baseline for each variable.",
}


def estimate_drivers(question: Drivers, inquiry: Inquiry) -> DriversResult:
    graph, settings = inquiry.graph, replace(inquiry.settings, impacts=question.rank == "impact")
    plans = plan_each(question, graph, checked_adjust(inquiry.adjust))
    baselines = question.baselines(plans)
    needed = {column for found in plans.values() if isinstance(found, Plan) for column in found.columns}
    times = time_columns(question.on)
    read = Table.count if times else partial(Table.draw, most=settings.fit_rows, seed=settings.seed)
    rows, unread = count_readable(inquiry.table, needed.union(plans), str(question.on), *times, read=read)
    # A mistake in the question is refused before any model is fitted.
    _read_outcome(question, rows)
    for name in sorted(baselines.keys() - unread):
        comparison_for(rows, name, baselines[name])

    # In a long table each plan reads rows of its own, and its scoring is what a cluster shares out.
    table = inquiry.table if rows.whole else None

    def estimated(name: str) -> Driver:
        found = estimate_driver(name, plans[name], rows, unread, settings, baselines.get(name), table)
        return with_impacts(*found) if settings.impacts else found[0]

    if table:
        drivers = list(map(estimated, by_name(plans, "Estimating")))
    else:
        drivers = for_each(list(plans), "Estimating", estimated)
    return together(question, graph, drivers, rows, settings)


def plan_each(question: Drivers, graph: Graph, adjust: Adjust = "optimal") -> dict[str, Plan | str]:
    """Each variable's plan, or why it has none."""
    return {name: _plan(name, question, graph, adjust) for name in _variables(question, graph, adjust)}


def with_outcome(rows: Rows, on: str) -> Rows:
    return rows.take(rows.frame[on].is_not_null().to_numpy())


def together(
    question: Drivers, graph: Graph, drivers: Sequence[Driver], rows: Rows, settings: Settings
) -> DriversResult:
    found, standing = ranked((row for driver in drivers for row in driver.rows), question.rank)
    by_impact, (event, columns) = question.rank == "impact", _read_outcome(question, rows)
    continuous = [name for name, column in rows.columns.items() if column.levels is None]
    return DriversResult(
        question=question,
        graph=graph,
        table=tabulate(found),
        standing=standing,
        doses=[one.name for one in drivers if one.name in continuous] if by_impact else None,
        plans={driver.name: driver.plan for driver in drivers if driver.plan},
        warnings=_warnings(drivers, (*graph.warnings, *rows.warnings)),
        event=event,
        confidence=settings.confidence,
        method=(*([DEFINITION] if by_impact else []), *_method(drivers)),
        readings={name: column.reading for name, column in columns.items()},
    )


def _read_outcome(question: Drivers, rows: Rows) -> tuple[Value | None, Mapping[str, Column]]:
    """The event that is meant, and the columns with their readings."""
    if isinstance(on := question.on, str):
        return outcome_of(with_outcome(rows, on), on, question.event)[1], rows.columns
    reader = SpanReader(rows, on, question.event)
    reader.spans(rows)
    return reader.event, reader.columns


def _variables(question: Drivers, graph: Graph, adjust: Adjust) -> list[str]:
    check_names(question.variables + (adjust if isinstance(adjust, tuple) else ()), graph)
    names = sorted(
        question.treatments or set(graph.observed) - {str(question.on), *time_columns(question.on)[-1:]}
    )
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


def _warnings(drivers: Sequence[Driver], general: Sequence[Notice]) -> tuple[Notice, ...]:
    """Those on the table and the graph, then a few of each code, each with the variables that it concerns."""
    own = {
        driver.name: [
            Notice(one.code, "") if one.code in _SUMMARIES else one
            for one in driver.warnings
            if one not in general
        ]
        for driver in drivers
    }
    found = [*general, *merged(own, _attributed, MOST_OF_ONE_CODE)]
    if lacking := [one.name for one in drivers if all(row["estimate"] is None for row in one.rows)]:
        found.append(
            Notice("no_estimate", f"There is no estimate for {listed(lacking)}. The answer gives the reason.")
        )
    return tuple(dict.fromkeys(found))


def _attributed(notice: Notice, names: list[str]) -> str:
    if notice.code in _SUMMARIES:
        return _SUMMARIES[notice.code].format(listed(sorted(names), most=20))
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
