"""Rows that repeat more than chance allows, as after a bad join.

A model would learn a copy by heart from its twin in another fold. So copies count as one row for fitting,
with their joint weight. Intervals still count them all, since only the user can know that they are copies.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.words import rounded
from askcause.data.rows import Rows
from askcause.fit.cells import cell_numbers
from askcause.infer.features import features_of

FEWEST_REPEATED = 10
FEWEST_CELLS = 100  # with fewer, a column may simply determine the others
MOST_COPIES = 50
# Rows with equal covariates are copies if they differ in the rest this much less often than by chance.
MOST_SHARE_OF_CHANCE = 0.25
LEAST_WIDENING = 1.02


def mark_copies(rows: Rows, drawn: Sequence[str]) -> tuple[Rows, list[Notice]]:
    """The rows with their `copies`. `drawn` are the columns that chance decides, the outcome last."""
    repeated = rows.count > 1
    if repeated.sum() < FEWEST_REPEATED or all(column.levels is not None for column in rows.columns.values()):
        return rows, []
    # Either the covariates or the outcome may be what tells rows apart.
    others = [name for name in rows.columns if name != drawn[-1]]
    alone = _alone_though_repeated(rows, drawn, drawn[-1:]) | _alone_though_repeated(rows, others, others)
    times = _common_multiple(rows.count)
    if not alone.any() and times == 1:
        return rows, []
    independent = np.where(alone, 1, np.maximum(np.rint(rows.count / times), 1))
    rows = replace(rows, copies=rows.count / independent)
    widening = np.sqrt(np.average(rows.count / independent, weights=rows.count))
    if rows.cluster is not None or widening < LEAST_WIDENING:
        return rows, []
    message = (
        f"Rows repeat far more than chance allows: {rows.total - independent.sum():,.0f} of {rows.total:,} "
        f"look like copies of others in every column used. If they are, the interval should be about "
        f"{rounded(widening)} times as wide, and copied rows weigh too much. Drop the copies, or name the "
        "column that identifies a row with cluster."
    )
    return rows, [Notice("duplicates", message)]


def _alone_though_repeated(rows: Rows, drawn: Sequence[str], telling: Sequence[str]) -> Mask:
    """The rows that no other matches outside `drawn`, if independent draws could not be so alike.

    A treatment may well be the same in all of a store's rows, so those `telling` must be too alike too.
    """
    given = [column for name, column in rows.columns.items() if name not in drawn]
    if not drawn or all(column.levels is not None for column in given):
        return np.zeros(len(rows), dtype=bool)
    values = features_of(rows, [column.name for column in given]).values
    cell, _ = cell_numbers(values if rows.cluster is None else np.column_stack([values, rows.cluster]))
    kinds = np.bincount(cell)[cell]
    if (1 / kinds).sum() < FEWEST_CELLS:
        return np.zeros(len(rows), dtype=bool)
    repeated = (kinds > 1) | (rows.count > 1)
    cells, mixed = float((1 / kinds)[repeated].sum()), float((1 / kinds)[kinds > 1].sum())

    def by_chance(names: Sequence[str]) -> float:
        """How many of the cells would be mixed in these columns, at the least."""
        values = pl.DataFrame({str(at): rows.frame[name] for at, name in enumerate(names)})
        shares = values.with_columns(share=1 / kinds).filter(repeated).group_by(values.columns).sum()["share"]
        return cells - float((shares**2).sum()) / cells

    copied = by_chance(drawn) >= FEWEST_REPEATED and mixed < MOST_SHARE_OF_CHANCE * by_chance(telling)
    return np.asarray((kinds == 1) & (rows.count <= MOST_COPIES) & copied)


def _common_multiple(count: Floats) -> int:
    """How many times the table was stacked, or 1.

    Let f(k) distinct rows occur k times. For independent draws from any law, k! f(k) is log-convex.
    """
    frequency = np.bincount(np.rint(count[count <= MOST_COPIES]).astype(np.int64), minlength=MOST_COPIES + 2)
    least, most = (frequency - 3 * np.sqrt(frequency)).clip(min=0), frequency + 3 * np.sqrt(frequency) + 3
    k = np.arange(2, MOST_COPIES + 1)
    # Copies of some rows leave the rest as they are.
    peaks = k[(k * least[k] ** 2 > (k + 1) * most[k - 1] * most[k + 1]) & (frequency[k] > frequency[1])]
    return int(peaks[0]) if len(peaks) else 1
