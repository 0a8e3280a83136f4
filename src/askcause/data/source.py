"""Where the cells live. Columns go by position, so that no engine takes a user's name for a pattern."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import polars as pl

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.data.reading import Reading

TALLY = "rows"

_GLANCE = 5_000


class Source(ABC):
    """A header and the raw cells beneath it. `decimal` is the mark that its text uses, if that is known."""

    header: tuple[str, ...]
    label = "the table"
    paths: tuple[Path, ...] = ()
    decimal: str | None = None
    holds_only_text = False

    @abstractmethod
    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        """Every row of these columns, in order. Each column is named after its position."""

    def tally(self, positions: Sequence[int]) -> pl.DataFrame:
        """Rows of raw cells in any order, each with how many it stands for. They need not be distinct."""
        cells = self.scan(positions)
        for name, dtype in cells.collect_schema().items():
            if dtype == pl.Object:
                raise not_values(self.header[int(name)])
        if _is_continuous(cells):  # grouping would cost time and a second copy, and save nothing
            return cells.with_columns(pl.lit(1, pl.UInt32).alias(TALLY)).collect()
        return cells.group_by(pl.all()).agg(pl.len().alias(TALLY)).collect(engine="streaming")

    def row_of(self, position: int, cell: str) -> int | None:
        """The first row, counted from 1, in which this column holds this text."""
        row = self.scan([position]).select(pl.first().cast(pl.String).index_of(cell) + 1).collect().item()
        return None if row is None else int(row)

    def reading(self, position: int) -> Reading:
        """What is known of a column before its cells are looked at."""
        return Reading(self.header[position].strip(), decimal=self.decimal)

    def pandas_column(self, position: int) -> Any:
        """A pandas Series with this column's own type and values, or None if it is not from pandas."""
        return None

    def warnings(self) -> tuple[Notice, ...]:
        """What was left out in reading."""
        return ()


def not_values(name: str) -> InputError:
    return InputError(
        f"{name} holds lists or other objects, not numbers, dates or text. Give each cell one value."
    )


def _is_continuous(cells: pl.LazyFrame) -> bool:
    """Whether the first rows all differ in their fractional numbers."""
    fractions = [name for name, dtype in cells.collect_schema().items() if dtype.is_float()]
    return bool(fractions) and cells.select(fractions).head(_GLANCE).collect().n_unique() == _GLANCE


def by_position(frame: pl.LazyFrame, positions: Sequence[int]) -> pl.LazyFrame:
    return frame.select(pl.nth(position).alias(str(position)) for position in positions)
