"""Rows that lack a needed value are left out; blanks elsewhere stay. Both are reported."""

from collections.abc import Sequence

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.words import counted, listed
from askcause.data.rows import Rows

# Rows differ if a column is this many standard errors, and this many standard deviations, from the rest.
CLEAR_DIFFERENCE = 3.0
REAL_DIFFERENCE = 0.1


def leave_out_blanks(rows: Rows, needed: Sequence[str]) -> tuple[Rows, tuple[Notice, ...]]:
    """The rows that have every one of `needed`, and what the user should know about blanks."""
    lacking = _blanks(rows, needed)
    warnings = []
    if lacking:
        out = np.any(list(lacking.values()), axis=0)
        if out.all():
            raise InputError(f"Every row asked about is blank in {listed(lacking, 'or')}. Fill some in.")
        warnings.append(Notice("missing_values", _left_out(rows, lacking, out)))
        rows = rows.take(~out)
    if kept := _blanks(rows, rows.frame.columns):
        warnings.append(
            Notice(
                "missing_values",
                f"Rows with blanks in {_tally(rows, kept)} stay in, with blank as a value of its own. "
                "This assumes that what a blank hides did not sway both the treatment and the outcome.",
            )
        )
    return rows, tuple(warnings)


def _blanks(rows: Rows, names: Sequence[str]) -> dict[str, Mask]:
    return {name: rows.frame[name].is_null().to_numpy() for name in names if rows.frame[name].null_count()}


def _tally(rows: Rows, blanks: dict[str, Mask]) -> str:
    return listed(f"{name} ({counted(rows.count[blank].sum(), 'row')})" for name, blank in blanks.items())


def _left_out(rows: Rows, lacking: dict[str, Mask], out: Mask) -> str:
    share = f"{rows.count[out].sum():,.0f} of {counted(rows.total, 'row')}"
    found = f"Left out {share} for blanks in {_tally(rows, lacking)}."
    if differing := [name for name in rows.columns if _differs(rows, name, out)]:
        return (
            f"{found} They differ from the rest in {listed(differing)}, so the answer may not hold for them."
        )
    return f"{found} This assumes that they are like the rest."


def _differs(rows: Rows, name: str, out: Mask) -> bool:
    column = rows.columns[name]
    values = column.encode(rows.frame[name])
    filled = ~np.isnan(values)
    values, count, out = values[filled], rows.count[filled], out[filled]
    if out.all() or not out.any():
        return False
    error = np.sqrt(1 / count[out].sum() + 1 / count[~out].sum())

    def apart(x: Floats) -> bool:
        spread = np.sqrt(np.average((x - np.average(x, weights=count)) ** 2, weights=count))
        gap = np.average(x[out], weights=count[out]) - np.average(x[~out], weights=count[~out])
        return bool(np.ptp(x) and abs(gap) > spread * max(CLEAR_DIFFERENCE * error, REAL_DIFFERENCE))

    if not column.categories:
        return apart(values)
    commonest = np.argsort(-np.bincount(values.astype(int), count), kind="stable")[:10]
    return any(apart((values == code).astype(float)) for code in commonest)
