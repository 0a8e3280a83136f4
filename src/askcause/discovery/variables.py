"""The part of a table that a search can use, and its columns as a few values each."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Ints
from askcause.core.notices import Notice
from askcause.core.words import counted, listed
from askcause.data import Column, Rows, Table
from askcause.data.readable import count_readable
from askcause.data.rows import merged
from askcause.discovery.scores import Scored, cells

FEWEST_ROWS = 30
MOST_VALUES = 12


def usable_rows(table: Table, named: Collection[str]) -> Rows:
    """The complete rows of the columns that can be variables. One that the user `named` is never left out."""
    rows, unread = count_readable(table, table.names)
    faults = {name: f"{fault.partition('. ')[0]}." for name, fault in unread.items()}
    faults |= {name: fault for name in rows.columns if (fault := _fault(rows, name))}
    for name in sorted(faults.keys() & named):
        raise InputError(f"{faults[name]} It cannot be searched, so do not name it.")
    notices = [Notice("left_out", f"Left out the column {name}. {faults[name]}") for name in sorted(faults)]
    rows = rows.select(name for name in rows.columns if name not in faults)
    if len(rows.columns) < 2:
        found = f"A graph needs two variables or more, and the table gives {len(rows.columns)}."
        raise InputError(" ".join([found, *map(str, notices[:3])]))
    rows = _complete(replace(rows, warnings=(*rows.warnings, *notices)))
    for name in (name for name in rows.columns if cells(rows, name).n_unique() < 2):
        raise InputError(
            f"{name} has one value only in the rows that have no blanks, so its edges cannot be seen. "
            "With columns, leave out either it or the columns that have blanks."
        )
    return rows


def coarsened(rows: Rows) -> Rows:
    """Every column as a few codes from 0: continuous ones cut at quantiles, and rare categories merged."""
    # More bins keep more of a relation, and need more rows.
    bins = int(np.clip(round(rows.total ** (1 / 6)), 3, 8))
    codes = {name: pl.Series(_codes(Scored.of(rows, name), bins)) for name in rows.columns}
    notices = []
    if cut := [name for name, column in rows.columns.items() if column.levels is None]:
        message = (
            f"For the search, {listed(cut)} {'was' if len(cut) == 1 else 'were'} cut at quantiles into "
            f'{bins} bins, which can hide a weak edge or add a false one. method="pc" needs no bins.'
        )
        notices.append(Notice("binned", message))
    if many := [name for name, column in rows.columns.items() if column.categories > MOST_VALUES]:
        message = (
            f"For the search, all but the {MOST_VALUES - 1} commonest values of {listed(many)} were merged."
        )
        notices.append(Notice("binned", message))
    columns = {name: Column(name, "number", tuple(range(codes[name].n_unique()))) for name in codes}
    return merged(codes, columns, rows.count, None, None, (*rows.warnings, *notices))


def _codes(variable: Scored, bins: int) -> Ints:
    if not variable.continuous:
        place = np.argsort(np.argsort(-np.bincount(variable.codes, variable.count), kind="stable"))
        return np.minimum(place, MOST_VALUES - 1)[variable.codes]
    return np.unique(np.floor(variable.rank * bins), return_inverse=True)[1]


def _fault(rows: Rows, name: str) -> str | None:
    values = cells(rows, name)
    distinct = values.drop_nulls().unique().sort()
    if len(distinct) < 2:
        return f"{name} has one value only."
    if rows.count[values.is_null().to_numpy()].sum() > rows.total / 2:
        return f"{name} is blank in most rows."
    one_each = values.dtype.is_integer() and len(distinct) == rows.total >= FEWEST_ROWS
    if one_each and distinct[-1] - distinct[0] < 2 * rows.total:
        return f"{name} numbers the rows, like an identifier."
    return None


def _complete(rows: Rows) -> Rows:
    blanks = {name: cells(rows, name).is_null().to_numpy() for name in rows.columns}
    kept = rows.take(~np.any(list(blanks.values()), axis=0))
    gappy = listed(name for name in blanks if blanks[name].any())
    if kept.total < FEWEST_ROWS:
        cause = f" without a blank in {gappy}" if gappy else ""
        raise InputError(
            f"The table has {counted(kept.total, 'row')}{cause}, and a search needs at least {FEWEST_ROWS}. "
            f"Get more{', or leave out columns that have many blanks' if gappy else ''}."
        )
    if not gappy:
        return rows
    message = f"Left out {rows.total - kept.total:,} of {counted(rows.total, 'row')} for blanks in {gappy}."
    return replace(kept, warnings=(*rows.warnings, Notice("missing_values", message)))
