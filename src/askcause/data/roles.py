"""The columns that say how much a row stands for, and which rows belong together."""

import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.words import counted, shown
from askcause.data.cells import read_cells, read_cells_as
from askcause.data.columns import Column
from askcause.data.reading import Reading

MOST_ROWS = 10**15


def read_counts(cells: pl.Series, reading: Reading, rows: Floats) -> Floats:
    """How many rows each cell stands for, given that it occurs in `rows` of them."""
    counts = _amounts(cells, reading, "count")
    for fraction in sorted(counts[counts % 1 > 0])[:1]:
        raise InputError(
            f"The count {reading.name} holds {shown(fraction)}, which is not a whole number of rows. "
            "If these are survey weights, pass the column as weights."
        )
    counts = counts * rows
    if counts.sum() > MOST_ROWS:
        raise InputError(
            f"The counts in {reading.name} add up to {counts.sum():.3g} rows, and the limit is "
            f"{MOST_ROWS:.0e}. Check that this is the right column."
        )
    return counts


def read_weights(cells: pl.Series, reading: Reading) -> Floats:
    return _amounts(cells, reading, "weight")


def cluster_labels(cells: pl.Series, reading: Reading, rows: Floats | None = None) -> pl.Series:
    reading.declared = "category"
    labels = read_cells(cells, reading, rows)
    if labels.has_nulls():
        blank = "some rows" if rows is None else counted(rows[labels.is_null().to_numpy()].sum(), "row")
        raise InputError(
            f"The cluster {reading.name} is blank in {blank}, so it is not known which rows those depend on. "
            "Fill it in, or remove those rows."
        )
    return labels


def cluster_codes(labels: pl.Series) -> Ints:
    """Codes from 0, in the sorted order of the labels."""
    return (labels.rank("dense").cast(pl.Int64) - 1).to_numpy()


def cluster_keys(labels: pl.Series) -> Ints:
    """Numbers that depend on no other label, and so agree between the parts of a table."""
    return (labels.cast(pl.String).str.to_lowercase().hash() // 2).cast(pl.Int64).to_numpy()


def _amounts(cells: pl.Series, reading: Reading, role: str) -> Floats:
    amounts = read_cells_as(cells, reading, Column(reading.name, "number", None)).cast(pl.Float64)
    wrong = amounts.filter((amounts < 0).fill_null(True))
    for amount in wrong.sort().head(1):
        raise InputError(
            f"The {role} {reading.name} holds {'a blank' if amount is None else shown(amount)}, which "
            f"does not say how much its row stands for. Give every row a {role} of 0 or more."
        )
    return amounts.to_numpy()
