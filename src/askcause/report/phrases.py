"""Users' text and an answer's numbers, as they read in a sentence or on a label."""

import math
import re
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from askcause.core.between import described
from askcause.core.time_to import deadline, span_unit
from askcause.core.words import listed, rounded, shown
from askcause.report.result import Result, Row

CAUTIONS = {
    "overlap": "part of this is extrapolated, for want of rows to compare",
    "model_bias": "the models seem to miss something that biases this",
    "blank_confounder": "blanks in a confounder may bias this",
    "few_rows": "it rests on few rows, so the interval may be too narrow",
    "duplicates": "rows seem to be copies, so the interval may be too narrow",
    "rare_categories": "many rows are alone in their category",
    "graph_contradicted": "the table contradicts the graph",
    "weak_instrument": "the instrument is weak",
    "defiers": "the instrument moves some rows the opposite way",
    "instruments_disagree": "the instruments disagree",
    "selected": "how the rows were selected may bias this",
    "in_sample": "the choices were judged on the rows that they were learned from",
    "impossible_mean": "a mean lies outside the outcome's range",
}


def sentence(text: str) -> str:
    """`text` with a capital. It must not begin with a user's name."""
    return text[:1].upper() + text[1:]


def outcome(result: Result) -> str:
    """`the probability that Renewal is 1`, or `the mean of Weight`."""
    if (on := result.time_to) and on.measure == "time":
        event = result.question.arguments()["event"]
        return (
            f"the mean time without {on}{'' if event is None else f' = {shown(event)}'} up to {deadline(on)}"
        )
    if result.event is None:
        return f"the mean of {result.on}"
    return f"the probability that {result.on} is {shown(result.event)}{by_when(result)}"


def by_when(result: Result) -> str:
    """` by month 12`, or nothing for an outcome that takes no time."""
    return f" by {deadline(result.time_to)}" if result.time_to else ""


def in_points(result: Result) -> bool:
    """Whether the outcome is a probability, which is shown in percent and its changes in points."""
    return result.event is not None


def currency(result: Result) -> str:
    """The sign that the outcome's cells were written with, as its reading tells."""
    found = re.search(r"[;,] in (\w*[$€£¥₹])", result.readings.get(result.on, ""))
    return found[1] if found and not in_points(result) else ""


def unit_of_change(result: Result) -> str:
    """`percentage points`, `months` or nothing. Money has its sign instead."""
    return "percentage points" if in_points(result) else span_unit(result.time_to).strip()


def outcome_level(result: Result, value: float) -> str:
    """A value of the outcome: `56.9%` for a probability, else `4.52`, `$4.52` or `4.52 months`."""
    if in_points(result):
        return f"{_points(value)}%"
    return f"{'-' * (value < 0)}{_amount(result, abs(value), 4)}{span_unit(result.time_to)}"


def change(result: Result, value: float, *, signed: bool = True, unit: bool = True) -> str:
    """A difference in the outcome: `+6.5 percentage points` for a probability, else `+3.44`."""
    size = _points(abs(value)) if in_points(result) else _amount(result, abs(value), 3)
    sign = ("-" if value < 0 else "+") if signed and value else ""
    return f"{sign}{size} {unit_of_change(result) * unit}".rstrip()


def estimated(result: Result, row: Row, *, unit: bool = True) -> str:
    """A row of differences: `-6.5 percentage points (95% interval -8.9 to -4.1)`."""
    doubt = interval_text(result, row, partial(change, result, unit=False))
    return f"{change(result, row['estimate'], unit=unit)} ({doubt})"


def moves(result: Result, row: Row, target: str, *, unit: bool = True) -> str:
    """The same row as `lowers TARGET by 6.5 percentage points (95% interval 4.1 to 8.9)`."""
    verb = direction(row["estimate"])
    if row["estimate"] < 0 and row["conf_low"] is not None:
        row = {**row, "conf_low": -row["conf_high"], "conf_high": -row["conf_low"]}
    doubt = interval_text(result, row, lambda bound: change(result, bound, unit=False).removeprefix("+"))
    return f"{verb} {target} by {change(result, row['estimate'], signed=False, unit=unit)} ({doubt})"


def direction(difference: float) -> str:
    return "raises" if difference > 0 else "lowers"


def interval_text(result: Result, row: Row, spell: Callable[[float], str]) -> str:
    """`95% interval LOW to HIGH`; `exact` or `no interval` where the row has none."""
    if result.exact:
        return "exact"
    if row["conf_low"] is None:
        return "no interval"
    return f"{interval_name(result.confidence)} {spell(row['conf_low'])} to {spell(row['conf_high'])}"


def with_cautions(result: Result, finding: str) -> str:
    """A finding is often quoted alone, so it carries the warnings that can overturn it."""
    codes = {warning.code for warning in result.warnings}
    troubles = [trouble for code, trouble in CAUTIONS.items() if code in codes]
    return f"{finding} Be careful: {listed(troubles)} (see the warnings)." if troubles else finding


def no_path(result: Result, treatment: str, how: str = "") -> str:
    """The finding where the graph alone makes the effect 0."""
    claim = f"{treatment} has no effect on {result.on}{how}"
    if result.graph.discovered or any(warning.code == "graph_contradicted" for warning in result.warnings):
        found = f"By the graph, changing {claim}: it has no causal path from the one to the other."
        doubt = " The graph was found by a search, which often misses an arrow." * bool(
            result.graph.discovered
        )
        return with_cautions(result, found + doubt)
    return (
        f"Changing {claim}: the graph has no causal path from the one to the other. "
        "This follows from the graph alone, whatever the table shows."
    )


def interval_name(confidence: float) -> str:
    return f"{100 * confidence:.6g}% interval"


def dots_and_bars(result: Result) -> str:
    """How to read a plot of intervals, or nothing where it has none."""
    if result.exact or result.table["conf_low"].is_null().all():
        return ""
    return f"Dots are estimates, and bars their {interval_name(result.confidence)}s. "


def change_axis(result: Result) -> tuple[str, float]:
    """The label of an axis of differences, and the factor that brings the table's numbers to its unit."""
    if result.event is None:
        return f"Change in {outcome(result)}", 1
    return f"Change in {outcome(result)} (percentage points)", 100


def contrast(row: Row) -> str:
    """`Discount: 1 vs 0`."""
    return f"{shown(row['treatment'])}: {shown(tupled(row['level']))} vs {shown(tupled(row['baseline']))}"


def conditions(values: Mapping[str, Any]) -> str:
    """`Profile is 0 and Region is North`."""
    return " and ".join(f"{name} is {described(one)}" for name, one in values.items())


def group_of(result: Result, row: Row) -> dict[str, Any]:
    """The row's value of each `by` variable."""
    return {name: row[column] for name, column in result.groups.items()}


def grouped(said: Mapping[str, str]) -> dict[str, list[str]]:
    """The names of which each thing is said."""
    groups: dict[str, list[str]] = {}
    for name, text in said.items():
        groups.setdefault(text, []).append(name)
    return groups


def tupled(cell: Any) -> Any:
    """A joint intervention's values come out of a table as a list, and read as a tuple."""
    return tuple(cell) if isinstance(cell, list) else cell


def _amount(result: Result, size: float, digits: int) -> str:
    """Money has no decimals or two, unless it is less than a few cents."""
    text, money = rounded(size, digits), currency(result)
    return f"{money}{size:,.2f}" if money and "." in text and size >= 0.1 else money + text


def _points(share: float) -> str:
    """A probability in hundredths, with the decimals that keep it from reading as 0 or 100."""
    points = 100 * share
    gap = min(abs(points), abs(100 - points))
    if gap < 1e-7:
        return f"{points:.0f}"
    return f"{points:.{max(1, 1 - math.floor(math.log10(gap)))}f}"
