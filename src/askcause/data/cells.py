"""Raw cells to typed values. Nothing is guessed in silence where two readings would give two answers."""

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.core.words import listed
from askcause.data.categories import (
    BLANKS_AMONG_NUMBERS,
    EMPTY,
    are_marks,
    as_bits,
    as_levels,
    read_categories,
)
from askcause.data.columns import MICROSECONDS_A_DAY, MOST_DISCRETE_VALUES, Column, Kind
from askcause.data.dates import clock_days, look_like_dates, parse_dates, tidy_dates
from askcause.data.numbers import (
    accounting_zeros,
    look_like_numbers,
    parse_numbers,
    plain_numbers,
    tidy_numbers,
)
from askcause.data.order import in_order, is_band
from askcause.data.reading import CellError, Reading
from askcause.data.source import not_values

_TOO_LONG_FOR_INT64 = (pl.UInt64, pl.Int128, pl.UInt128)


def read_cells(cells: pl.Series, reading: Reading, rows: Floats | None = None) -> pl.Series:
    """Int64, Float64, Boolean, Date, Datetime, String, or Enum for text that has an order.

    `rows` says how many rows each cell stands for.
    """
    dtype, kind = cells.dtype, reading.kind
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        raise not_values(reading.name)
    rows = np.ones(len(cells)) if rows is None else rows
    if reading.declared == "marked":
        return _read_texts(_as_texts(cells, reading), rows, reading)
    if dtype == pl.Boolean and kind != "date":
        return cells.cast(pl.Int64) if kind == "number" else cells
    if dtype == pl.Duration:
        reading.remarks.append("in days")
        return read_cells(cells.dt.total_microseconds() / MICROSECONDS_A_DAY, reading)
    if dtype.is_numeric() and dtype not in (pl.Decimal, *_TOO_LONG_FOR_INT64) and kind != "date":
        return tidy_numbers(cells, reading.name)
    if dtype in (pl.Date, pl.Datetime):
        cells = tidy_dates(cells, reading.name)
        if kind in (None, "date"):
            return cells
    texts = cells.cast(pl.String)
    reading.typed |= dtype.is_numeric()
    numbers = None if kind == "date" else plain_numbers(texts, reading)
    if numbers is not None and not _are_codes(texts, numbers, reading):
        return tidy_numbers(numbers, reading.name)
    return _read_texts(cells if dtype == pl.Enum else texts, rows, reading)


def read_cells_as(cells: pl.Series, reading: Reading, column: Column) -> pl.Series:
    """New cells, typed and spelled as `column` was. An unseen value stays as it is."""
    level = column.levels[0] if column.levels else None
    if isinstance(level, str):
        reading.declared = "category"
        texts = _as_texts(cells, reading)
        texts = texts.fill_null("") if level == EMPTY else texts
        distinct = texts.drop_nulls().unique()
        cleaned = _cleaned(distinct).replace("", EMPTY) if level == EMPTY else _cleaned(distinct)
        return _mapped(texts, distinct, as_levels(cleaned, list(map(str, column.levels or ()))))
    kind = "date" if column.kind == "date" else "number"
    reading.typed |= reading.kind == "category" and reading.decimal in (None, ".")  # labels such as 1.100
    if reading.kind != kind:
        reading.declared = kind
    values = read_cells(cells, reading)
    if isinstance(level, bool) and values.cast(pl.Float64).is_in([0.0, 1.0]).all():
        return values.cast(pl.Boolean)
    return values.cast(pl.Float64) if isinstance(level, float) else values


def _as_texts(cells: pl.Series, reading: Reading) -> pl.Series:
    """Text as it is, and other cells as they are written once typed: 1 for 1.0."""
    is_text = cells.dtype in (pl.String, pl.Categorical, pl.Enum)
    return (cells if is_text else read_cells(cells, Reading(reading.name, "category"))).cast(pl.String)


def _read_texts(texts: pl.Series, rows: Floats, reading: Reading) -> pl.Series:
    """Only distinct texts are looked at, and in sorted order, so that row order changes no message."""
    tally = pl.DataFrame({"raw": texts, "rows": rows}).drop_nulls().group_by("raw").sum().sort("raw")
    ordered, texts, raw = texts.dtype == pl.Enum, texts.cast(pl.String), tally["raw"].cast(pl.String)
    cleaned = _cleaned(raw)
    has_empties = texts.has_nulls() or "" in cleaned
    if reading.declared == "marked" or (reading.kind is None and has_empties and are_marks(cleaned)):
        marks = _read_marks(cleaned, tally["rows"], reading)
        return _mapped(texts, raw, marks).cast(pl.String).set(texts.is_null(), EMPTY).cast(marks.dtype)
    try:
        amounts = accounting_zeros(raw, cleaned, reading)
        values = _read_quantities(amounts, tally["rows"], reading)
    except CellError as error:
        error.cell = raw.filter(cleaned == error.cell).extend_constant(error.cell, 1)[0]
        raise
    if values is not None and not amounts.equals(cleaned):
        reading.remarks.append("an accountant's dash as 0")
    if values is None:
        values = read_categories(cleaned, tally["rows"], reading)
        if values.dtype == pl.String:
            values = in_order(values, values.drop_nulls().to_list() if ordered else None)
            reading.remarks += ["in order"] * (values.dtype == pl.Enum)
    return _mapped(texts, raw, values)


def _read_marks(texts: pl.Series, rows: pl.Series, reading: Reading) -> pl.Series:
    """Categories of which the first is the empty cell."""
    reading.remarks.append("an empty cell as unmarked")
    marks = read_categories(texts, rows, reading).cast(pl.String)
    return in_order(marks.set(texts == "", EMPTY), [EMPTY, *marks.drop_nulls().sort()])


def _read_quantities(texts: pl.Series, rows: pl.Series, reading: Reading) -> pl.Series | None:
    """Numbers or dates, or None if the texts are labels."""
    kind = reading.kind
    if kind in (None, "category") and not texts.str.contains("[0-9]").any():
        return None
    blank = texts.str.to_lowercase().is_in(BLANKS_AMONG_NUMBERS)
    given = texts.set(blank, None)
    if given.str.contains("[０-９]").any():
        given = given.str.normalize("NFKC")
    if kind == "number" and (bits := as_bits(given)) is not None:
        given = bits
    if kind in (None, "number") and (days := clock_days(given, reading)) is not None:
        return tidy_numbers(days, reading.name)
    if kind == "date":
        given = given.str.replace(r"^([0-9]{4})([0-9]{2})([0-9]{2})$", "$1-$2-$3")
    if kind != "date" and _all_are("number", given, look_like_numbers(given), rows, reading):
        numbers = parse_numbers(given, reading)
        if _are_codes(given, numbers, reading):
            return None
        values = tidy_numbers(numbers, reading.name)
    elif kind != "category" and _all_are("date", given, look_like_dates(given), rows, reading):
        values = tidy_dates(parse_dates(given, reading), reading.name)
    else:
        return None
    reading.note_blanks(
        texts.filter(blank), may_be_zero=values.dtype.is_numeric() and not (values == 0).any()
    )
    return values


def _all_are(kind: Kind, texts: pl.Series, fits: pl.Series, rows: pl.Series, reading: Reading) -> bool:
    """Whether every text fits this kind. It is an error if they should, and some do not."""
    strays = texts.filter(~fits)
    if strays.is_empty():
        return True
    if reading.kind == "category" or (reading.kind is None and _are_labels(texts, fits, rows)):
        return False
    examples = listed((repr(text[:40]) for text in strays.unique(maintain_order=True).head(1000)), most=5)
    otherwise = "" if reading.kind else f", or if the values are labels {reading.declare('category')}"
    raise CellError(
        f"{reading.name} {'must hold' if reading.kind else 'holds mostly'} {kind}s, but it also has "
        f"{examples}, which cannot be read as {kind}s. Correct or empty those cells{otherwise}.",
        strays[0],
    )


def _are_labels(texts: pl.Series, fits: pl.Series, rows: pl.Series) -> bool:
    """Whether a mixed column is a set of labels, such as 0, 1, 2, 3+, and not quantities with slips."""
    fitting, strays = texts.filter(fits), texts.filter(~fits)
    if fitting.len() > max(MOST_DISCRETE_VALUES, strays.len()):
        return False
    mostly_words = rows.filter(fits).sum() < rows.filter(~fits).sum()
    return mostly_words or all(map(is_band, strays)) or as_bits(texts) is not None


def _are_codes(texts: pl.Series, numbers: pl.Series, reading: Reading) -> bool:
    """Whether a declared category would lose values as numbers, as 1.1 and 1.10 or long serials do."""
    if reading.kind != "category" or numbers.dtype.is_integer():
        return False
    given = numbers.is_not_nan()
    return texts.filter(given).str.replace(r"[.,]0+$", "").n_unique() > numbers.filter(given).n_unique()


def _cleaned(texts: pl.Series) -> pl.Series:
    """Without padding, invisible marks, or the guards with which a spreadsheet keeps a cell as text."""
    if texts.str.contains(r"[^!-~]|^['=]").any():
        texts = texts.str.replace_all(r"[\x00\u200b\u200e\u200f\ufeff]", "").str.normalize("NFC")
        texts = texts.str.replace_all(r"\s+", " ").str.strip_chars()
        texts = texts.str.replace(r"""^'([-+=@].*|[0-9.,]+)$|^="(.*)"$""", "${1}${2}")
    return texts


def _mapped(cells: pl.Series, old: pl.Series, new: pl.Series) -> pl.Series:
    if old.is_empty():
        return new.extend_constant(None, len(cells))
    return cells.replace_strict(old, new, default=None, return_dtype=new.dtype)
