"""Where the cells live. Columns go by position, so that no engine takes a user's name for a pattern."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.data.reading import Reading

TALLY = "rows"

ROWS_IN_A_PART = 100_000

_GLANCE, _LONG_GLANCE = 5_000, 50_000

Outcome = TypeVar("Outcome")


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

    def parts(self, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        """The same rows, a few at a time. No part is empty."""
        return filter(len, self.scan(positions).collect_batches(chunk_size=ROWS_IN_A_PART, lazy=True))

    def map_partitions(
        self, positions: Sequence[int], work: Callable[[int, Iterator[pl.DataFrame]], Outcome]
    ) -> list[Outcome]:
        """`work` of each partition's number and parts, where it lies. Only Dask has more than one."""
        return [work(0, self.parts(positions))]

    def lengths(self, positions: Sequence[int]) -> list[int]:
        """The lines in each partition."""
        return [_length(self.scan(positions))]

    def restored(self, cells: pl.DataFrame) -> pl.DataFrame:
        """With what the columns' types lost on their way to polars."""
        return cells

    def tally(self, positions: Sequence[int], most: int) -> pl.DataFrame | None:
        """Rows of raw cells in any order, each with how many it stands for. They need not be distinct.

        None if more than `most` of them differ.
        """
        cells = self.scan(positions)
        for name, dtype in cells.collect_schema().items():
            if dtype == pl.Object:
                raise not_values(self.header[int(name)])
        if _length(cells) > most:
            return None if self._plainly_more_than(most, positions) else self._tally_up_to(most, positions)
        if _is_continuous(cells):  # grouping would cost time and a second copy, and save nothing
            return cells.with_columns(pl.lit(1, pl.UInt32).alias(TALLY)).collect()
        return _grouped(cells).collect(engine="streaming")

    def head(self, positions: Sequence[int], rows: int) -> pl.DataFrame:
        return self.scan(positions).head(rows).collect()

    def _plainly_more_than(self, most: int, positions: Sequence[int]) -> bool:
        """Whether the first rows repeat too seldom for so few to differ, by Chao's (1984) lower bound."""
        times = _grouped(self.head(positions, _LONG_GLANCE).lazy()).collect()[TALLY]
        return bool(int((times == 1).sum()) ** 2 / (2 * int((times == 2).sum()) + 2) > 2 * most)

    def _tally_up_to(self, most: int, positions: Sequence[int]) -> pl.DataFrame | None:
        def summed(tallies: list[pl.DataFrame]) -> pl.DataFrame:
            return pl.concat(tallies).group_by(pl.exclude(TALLY)).agg(pl.sum(TALLY))

        tallies: list[pl.DataFrame] = []
        for part in self.parts(positions):
            tallies.append(_grouped(part.lazy()).cast({TALLY: pl.Int64}).collect())
            if sum(map(len, tallies)) > 2 * max(len(tallies[0]), ROWS_IN_A_PART):
                tallies = [summed(tallies)]
            if len(tallies[0]) > most:
                return None
        tally = summed(tallies)
        return tally if len(tally) <= most else None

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


def _length(cells: pl.LazyFrame) -> int:
    return int(cells.select(pl.len()).collect(engine="streaming").item())


def _grouped(cells: pl.LazyFrame) -> pl.LazyFrame:
    return cells.group_by(pl.all()).agg(pl.len().alias(TALLY))


def _is_continuous(cells: pl.LazyFrame) -> bool:
    """Whether the first rows all differ in their fractional numbers."""
    fractions = [name for name, dtype in cells.collect_schema().items() if dtype.is_float()]
    return bool(fractions) and cells.select(fractions).head(_GLANCE).collect().n_unique() == _GLANCE


def by_position(frame: pl.LazyFrame, positions: Sequence[int]) -> pl.LazyFrame:
    return frame.select(pl.nth(position).alias(str(position)) for position in positions)
