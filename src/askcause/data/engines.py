"""Tables held by another engine (DuckDB, Spark, Dask), which does the counting."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any

import polars as pl

from askcause.core.errors import InputError
from askcause.core.extras import optional
from askcause.data.frames import as_ordered, from_pandas
from askcause.data.source import TALLY, Source

MOST_FETCHED_ROWS = 10_000_000


class EngineSource(Source):
    def __init__(self, native: Any) -> None:
        self._native = native
        self.header = tuple(map(str, native.columns))

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        return self._fetch(positions, grouped=False).lazy()

    def tally(self, positions: Sequence[int]) -> pl.DataFrame:
        return self._fetch(positions, grouped=True)

    def row_of(self, position: int, cell: str) -> None:
        """These engines do not number their rows."""

    @abstractmethod
    def _select(self, positions: Sequence[int]) -> Any:
        """In the engine's own terms, since narwhals takes a name such as `a.b` or `*` for an expression."""

    def _run(self, cells: Any, grouped: bool, most: int) -> pl.DataFrame:
        import narwhals as nw

        query = nw.from_native(cells)
        if grouped:
            query = query.group_by(query.columns).agg(nw.len().alias(TALLY))
        return pl.DataFrame(query.head(most).collect().to_native())

    def _fetch(self, positions: Sequence[int], grouped: bool) -> pl.DataFrame:
        try:
            fetched = self._run(self._select(positions), grouped, MOST_FETCHED_ROWS + 1)
        except Exception as error:  # each engine has errors of its own
            raise InputError(f"Could not read {self.label}: {error}") from error
        if fetched.height > MOST_FETCHED_ROWS:
            fix = "Round its continuous columns, so that rows repeat," if grouped else "Pass it in parts,"
            raise InputError(
                f"This needs more than {MOST_FETCHED_ROWS:,} {'distinct ' * grouped}rows from {self.label}, "
                f"and no more are fetched, to spare this machine's memory. {fix} or pass a sample."
            )
        return fetched.with_columns(
            self._restored(position, fetched[str(position)]) for position in positions
        )

    def _restored(self, position: int, cells: pl.Series) -> pl.Series:
        """With what the column's type lost on its way to polars."""
        return cells


class DuckDBSource(EngineSource):
    label = "the DuckDB relation"

    def __init__(self, native: Any) -> None:
        optional("pyarrow", "duckdb")
        super().__init__(native.select("*"))  # after a join, positions would count the key that it hides
        self._types = self._native.types

    def _select(self, positions: Sequence[int]) -> Any:
        cells = {
            at: f"epoch_us(#{at + 1})" if self._types[at].id == "interval" else f"#{at + 1}"
            for at in positions
        }
        return self._native.project(", ".join(f'{cell} AS "{at}"' for at, cell in cells.items()))

    def _restored(self, position: int, cells: pl.Series) -> pl.Series:
        kind = self._types[position]
        if kind.id == "interval":
            return cells.cast(pl.Duration("us"))
        return as_ordered(cells, dict(kind.children)["values"]) if kind.id == "enum" else cells


class SparkSource(EngineSource):
    label = "the Spark frame"

    def _select(self, positions: Sequence[int]) -> Any:
        return self._native.toDF(*map(str, range(len(self.header)))).select(*map(str, positions))


class DaskSource(EngineSource):
    """Counted without narwhals, which has deprecated its support for Dask."""

    label = "the Dask frame"

    def __init__(self, native: Any) -> None:
        super().__init__(native.copy())

    def pandas_column(self, position: int) -> Any:
        return self._native[self._native.columns[position]].drop_duplicates().compute()

    def _select(self, positions: Sequence[int]) -> Any:
        names = {self._native.columns[position]: str(position) for position in positions}
        chosen = self._native[list(names)].rename(columns=names)
        # Dask fails to group by an ordered category.
        return chosen.astype({str(at): object for at in positions if self._is_ordered(at)})

    def _restored(self, position: int, cells: pl.Series) -> pl.Series:
        if not self._is_ordered(position) or cells.dtype != pl.String:
            return cells
        column = self._native[self._native.columns[position]]
        return as_ordered(cells, list(map(str, column.cat.as_known().cat.categories)))

    def _is_ordered(self, position: int) -> bool:
        return bool(getattr(self._native.dtypes.iloc[position], "ordered", False))

    def _run(self, cells: Any, grouped: bool, most: int) -> pl.DataFrame:
        if grouped:
            groups = cells.groupby(list(cells.columns), dropna=False, observed=True, sort=False)
            cells = groups.size().to_frame(TALLY).reset_index()
        # `head` would warn whenever there are fewer rows than asked for.
        first = cells.map_partitions(lambda part: part.iloc[:most]).repartition(npartitions=1)
        fetched = first.map_partitions(lambda part: part.iloc[:most]).compute()
        return pl.DataFrame({name: from_pandas(fetched[name]) for name in fetched.columns})
