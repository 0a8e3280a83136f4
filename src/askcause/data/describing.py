"""What a typed column is, and whether it can be a variable at all."""

import math
import re

import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.words import counted, shown
from askcause.data.columns import Column, Kind, few_values
from askcause.data.dates import CLOCK, look_like_dates
from askcause.data.header import latent_advice
from askcause.data.numbers import look_like_numbers
from askcause.data.reading import Reading

MOST_CATEGORIES = 10_000

_FEWEST_IDENTIFIERS = 50
_NAMED_AS_ID = re.compile(r"(?i:(\b|_)id)$|[a-z]I[dD]$")


def describe(values: pl.Series, count: Floats, reading: Reading) -> Column:
    if values.null_count() == len(values):
        raise InputError(
            f"{reading.name} is blank in every row, so nothing can be learned from it. Fill it in."
            f"{latent_advice(reading.name)}"
        )
    dtype = values.dtype
    kind: Kind = reading.kind or (
        "number" if dtype.is_numeric() else "date" if dtype.is_temporal() else "category"
    )
    levels = values.drop_nulls().unique() if kind == "category" or few_values(values) else None
    summary = "whole numbers" if dtype.is_integer() else f"{kind}s"
    if kind == "category" and levels is not None:
        if len(levels) > min(MOST_CATEGORIES, max(_FEWEST_IDENTIFIERS, count.sum() / 2)):
            raise _identifier(reading, len(levels), count.sum())
        summary = f"{len(levels):,} categories" if len(levels) > 1 else "1 category"
    elif levels is None and kind == "number":
        named_as_id = dtype.is_integer() and not reading.declared and _NAMED_AS_ID.search(reading.name)
        if named_as_id and values.n_unique() > max(_FEWEST_IDENTIFIERS, count.sum() / 2):
            raise _identifier(reading, values.n_unique(), count.sum())
        _look_for_total(values, count, reading)
    how = "; ".join([f"{summary}, as declared" if reading.declared else summary, *reading.remarks])
    return Column(reading.name, kind, None if levels is None else tuple(levels.sort()), how)


def refuse_plain_identifier(cells: pl.Series, count: Floats, reading: Reading) -> None:
    """Refuse at a glance what `describe` would refuse only after millions of labels had been cleaned."""
    if cells.dtype == pl.String and len(cells) > 4 * MOST_CATEGORIES and reading.kind in (None, "category"):
        texts = cells.head(4 * MOST_CATEGORIES).unique().str.strip_chars()
        if (
            len(texts) > 3 * MOST_CATEGORIES
            and not (look_like_numbers(texts) | look_like_dates(texts) | texts.str.contains(CLOCK)).any()
        ):
            raise _identifier(reading, len(texts), count.sum(), "at least ")


def _identifier(reading: Reading, values: int, rows: float, bound: str = "") -> InputError:
    return InputError(
        f"{reading.name} has {bound}{values:,} different values in {counted(rows, 'row')}, like an "
        f"identifier, so few rows can be compared. The limit is {MOST_CATEGORIES:,} categories, and one for "
        "every two rows. Take it out of the graph (to keep a unit's rows together, pass it as cluster), "
        f"merge its values, or if it is a quantity {reading.declare('number')}."
    )


def _look_for_total(values: pl.Series, count: Floats, reading: Reading) -> None:
    """A row of totals gives itself away by its value, even with no label or in a frame."""
    total = float((values * pl.Series(count)).sum())
    largest = values.item(values.arg_max() if total > 0 else values.arg_min())
    if total and math.isclose(2 * largest, total, rel_tol=1e-6) and (values / largest > 0.5).sum() == 1:
        reading.warn(
            f"the value {shown(largest)} is the sum of all the others. If its row holds totals, remove it: "
            "it would distort the answer."
        )
