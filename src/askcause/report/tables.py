"""A frame as cells of text, for the terminal and the page alike."""

import math
import textwrap
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import polars as pl
from rich.cells import cell_len

from askcause.core.values import INTERVAL_COLUMNS
from askcause.core.words import WIDTH, inert, rounded, shown
from askcause.report.phrases import interval_name, tupled

Unit: TypeAlias = Literal["change", "level", "share"]

MOST_ROWS = 200
NARROWEST_FOLDED = 12
_WHOLE_WORDS: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}


@dataclass(frozen=True)
class Column:
    name: str
    cells: list[str]
    numeric: bool

    @property
    def width(self) -> int:
        return max(map(cell_len, [self.name, *self.cells]))


def columns_of(
    frame: pl.DataFrame,
    confidence: float,
    headings: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> list[Column]:
    """The first `MOST_ROWS` rows, without empty columns, and with the two bounds as one interval."""
    frame = frame.head(MOST_ROWS)
    kept = [series for series in frame if series.null_count() < len(series)]
    columns = {series.name: _column(series, frame) for series in kept}
    if "conf_low" in columns and "conf_high" in columns:
        bounds = zip(columns["conf_low"].cells, columns.pop("conf_high").cells, strict=True)
        cells = [low and f"{low} to {high}" for low, high in bounds]
        columns["conf_low"] = Column(interval_name(confidence), cells, numeric=True)
    return [
        replace(one, name=inert((headings or {}).get(name, one.name)) + (units or {}).get(name, ""))
        for name, one in columns.items()
    ]


def in_percent(
    frame: pl.DataFrame, units: Mapping[str, Unit], *, of_probability: bool
) -> tuple[pl.DataFrame, dict[str, str]]:
    """The frame with its probabilities in hundredths, and what to add to those columns' headings."""
    marks = {
        name: " (points)" if unit == "change" else " (%)"
        for name, unit in units.items()
        if (of_probability or unit == "share") and name in frame and frame[name].dtype.is_float()
    }
    return frame.with_columns(100 * frame[name] for name in marks), marks


def left_out(frame: pl.DataFrame) -> str:
    """What to say under a table that is cut short."""
    more = frame.height - MOST_ROWS
    return f"{more:,} more rows are in the answer's table and its JSON." if more > 0 else ""


def text_table(frame: pl.DataFrame, confidence: float = 0.95) -> str:
    """Aligned columns under a ruled header."""
    aligned = [_aligned(column) for column in _fitted(columns_of(frame, confidence))]
    lines = ["  ".join(cells).rstrip() for cells in zip(*aligned, strict=True)]
    return "\n".join([*lines, left_out(frame)]).rstrip("\n")


def _column(series: pl.Series, frame: pl.DataFrame) -> Column:
    values = series.to_list()
    if series.name in INTERVAL_COLUMNS and series.dtype.is_numeric():
        places = _decimals(frame)
        cells = [_fixed(value, decimals) for value, decimals in zip(values, places, strict=True)]
    else:
        # What stands before the estimate names the row, in the table's own values, and is never rounded.
        naming = frame.columns[: frame.columns.index("estimate")] if "estimate" in frame else []
        exact = series.name in ("level", "baseline", *naming)
        cells = [_cell(series.name, value, exact) for value in values]
    return Column(inert(series.name), cells, series.dtype.is_numeric())


def _decimals(frame: pl.DataFrame) -> list[int]:
    """For each row, enough for two digits of its standard error, or four of an estimate that has none.

    Rows of about one size take the same number, so that their digits line up.
    """
    needs = []
    for row in frame.iter_rows(named=True):
        size, digits = (row["std_error"], 2) if row.get("std_error") else (_size(row), 4)
        places = digits - 1 - math.floor(math.log10(abs(size))) if size and math.isfinite(size) else None
        needs.append(places and min(12, max(0, places)))
    asked = [need for need in needs if need is not None] or [0]
    shared = max(need for need in asked if need <= min(asked) + 1)
    return [max(shared, need or 0) for need in needs]


def _size(row: Mapping[str, Any]) -> float | None:
    """The estimate, or where there is only an interval, its farther end."""
    if "estimate" in row:
        return row["estimate"]  # type: ignore[no-any-return]
    return max(
        abs(end) if isinstance(end := row.get(name), float) else 0 for name in ("conf_low", "conf_high")
    )


def _fixed(value: float | None, decimals: int) -> str:
    return "" if value is None else f"{value:z,.{decimals}f}"


def _cell(column: str, value: Any, exact: bool) -> str:
    if value is None:
        return ""
    if column == "n" and isinstance(value, int | float):
        return f"{value:,.0f}"
    if isinstance(value, float) and not exact:
        return rounded(value, 4 if column.startswith("mean") else 3)
    return inert(shown(tupled(value)))


def _fitted(columns: list[Column]) -> list[Column]:
    """The widest column of text is folded over several lines, if that makes a wide table fit."""
    excess = sum(column.width + 2 for column in columns) - 2 - WIDTH
    widest = max((one for one in columns if not one.numeric), key=lambda one: one.width, default=None)
    if widest is None or excess <= 0 or widest.width - excess < NARROWEST_FOLDED:
        return columns
    room = widest.width - excess
    folded = [
        textwrap.wrap(cell, room, subsequent_indent=" ", **_WHOLE_WORDS) or [""] for cell in widest.cells
    ]

    def lines(column: Column) -> Iterator[str]:
        for cell, parts in zip(column.cells, folded, strict=True):
            yield from parts if column is widest else [cell, *[""] * (len(parts) - 1)]

    return [replace(column, cells=list(lines(column))) for column in columns]


def _aligned(column: Column) -> list[str]:
    width = column.width

    def padded(cell: str) -> str:
        gap = " " * (width - cell_len(cell))
        return gap + cell if column.numeric else cell + gap

    return [padded(column.name), "-" * width, *map(padded, column.cells)]
