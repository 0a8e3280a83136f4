"""Tables held by another engine (DuckDB, Dask, Spark), which does the counting."""

from collections.abc import Sequence
from typing import Any

import narwhals as nw
import polars as pl

from askcause.errors import InputError
from askcause.table.frames import from_pandas
from askcause.table.source import TALLY, Source

MOST_FETCHED_ROWS = 10_000_000


class EngineSource(Source):
    def __init__(self, native: Any) -> None:
        self._frame = nw.from_native(native)
        self.header = tuple(map(str, self._frame.columns))
        self.label = f"the {self._frame.implementation} table"

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        return self._fetch(self._select(positions), "rows").lazy()

    def tally(self, positions: Sequence[int]) -> pl.DataFrame:
        cells = self._select(positions)
        return self._fetch(cells.group_by(cells.columns).agg(nw.len().alias(TALLY)), "distinct rows")

    def row_of(self, position: int, cell: str) -> None:
        """These engines do not number their rows."""

    def _select(self, positions: Sequence[int]) -> Any:
        return self._frame.select(nw.nth(position).alias(str(position)) for position in positions)

    def _fetch(self, query: Any, what: str) -> pl.DataFrame:
        try:
            fetched = query.head(MOST_FETCHED_ROWS + 1).collect().to_native()
        except Exception as error:  # each engine has errors of its own
            raise InputError(f"Could not read {self.label}: {error}") from error
        if len(fetched) > MOST_FETCHED_ROWS:
            raise InputError(
                f"This needs more than {MOST_FETCHED_ROWS:,} {what} from {self.label}, which is the limit. "
                "Round the continuous columns there, so that rows repeat, or pass a sample."
            )
        if query.implementation.is_dask():
            return pl.DataFrame({name: from_pandas(fetched[name]) for name in fetched.columns})
        return pl.DataFrame(fetched)
