"""Tables held by another engine (DuckDB, Spark, Dask), which counts them or hands them over in parts."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, TypeVar

import polars as pl

from askcause.core.errors import AskcauseError, InputError
from askcause.core.extras import optional
from askcause.data.frames import as_ordered, from_pandas
from askcause.data.memory import TooManyRows, most_rows
from askcause.data.source import ROWS_IN_A_PART, TALLY, Source

Outcome = TypeVar("Outcome")

_MOST_IN_A_LIMIT = 2**31 - 1  # Spark takes no more


class EngineSource(Source):
    def __init__(self, native: Any) -> None:
        self._native = native
        self.header = tuple(map(str, native.columns))

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        fetched = self._fetch(positions, False, (most := most_rows(len(positions))) + 1)
        if fetched.height > most:
            raise TooManyRows(
                f"This needs every row of {self.label} at once, and there are more than the {most:,} that "
                "fit in this machine's memory. Pass it in parts, or pass a sample."
            )
        return fetched.lazy()

    def head(self, positions: Sequence[int], rows: int) -> pl.DataFrame:
        return self._fetch(positions, False, rows)

    def parts(self, positions: Sequence[int]) -> Iterator[pl.DataFrame]:
        with self._explained():
            for batch in self._batches(self._select(positions)):
                yield from self.restored(batch).iter_slices(ROWS_IN_A_PART)

    def lengths(self, positions: Sequence[int]) -> list[int]:
        with self._explained():
            return self._lengths(self._select(positions[:1]))

    def restored(self, cells: pl.DataFrame) -> pl.DataFrame:
        return cells.with_columns(self._restored(int(one.name), one) for one in cells if one.name != TALLY)

    def tally(self, positions: Sequence[int], most: int) -> pl.DataFrame | None:
        if self._plainly_more_than(most, positions) and sum(self.lengths(positions)) > most:
            return None
        fetched = self._fetch(positions, True, most + 1)
        return fetched if fetched.height <= most else None

    def row_of(self, position: int, cell: str) -> None:
        """These engines do not number their rows."""

    @abstractmethod
    def _select(self, positions: Sequence[int]) -> Any:
        """In the engine's own terms, since narwhals takes a name such as `a.b` or `*` for an expression."""

    @abstractmethod
    def _batches(self, cells: Any) -> Iterator[pl.DataFrame]:
        """In order, with no more than a partition in memory."""

    @abstractmethod
    def _lengths(self, cells: Any) -> list[int]: ...

    def _run(self, cells: Any, grouped: bool, most: int) -> pl.DataFrame:
        import narwhals as nw

        query = nw.from_native(cells)
        if grouped:
            query = query.group_by(query.columns).agg(nw.len().alias(TALLY))
        return pl.DataFrame(query.head(most).collect().to_native())

    def _fetch(self, positions: Sequence[int], grouped: bool, most: int) -> pl.DataFrame:
        with self._explained():
            return self.restored(self._run(self._select(positions), grouped, min(most, _MOST_IN_A_LIMIT)))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AskcauseError:
            raise
        except Exception as error:  # each engine has errors of its own
            raise InputError(f"Could not read {self.label}: {error}") from error

    def _restored(self, position: int, cells: pl.Series) -> pl.Series:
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

    def _batches(self, cells: Any) -> Iterator[pl.DataFrame]:
        import pyarrow

        return map(pl.DataFrame, pyarrow.RecordBatchReader.from_stream(cells))

    def _lengths(self, cells: Any) -> list[int]:
        return [len(cells)]

    def _restored(self, position: int, cells: pl.Series) -> pl.Series:
        kind = self._types[position]
        if kind.id == "interval":
            return cells.cast(pl.Duration("us"))
        return as_ordered(cells, dict(kind.children)["values"]) if kind.id == "enum" else cells


class SparkSource(EngineSource):
    label = "the Spark frame"

    def _select(self, positions: Sequence[int]) -> Any:
        return self._native.toDF(*map(str, range(len(self.header)))).select(*map(str, positions))

    def _batches(self, cells: Any) -> Iterator[pl.DataFrame]:
        """Spark streams only rows, one by one. So each of those carries a whole batch, in Arrow's format."""

        def packed(batches: Iterator[Any]) -> Iterator[Any]:  # a local function needs no askcause there
            import pyarrow

            for batch in batches:
                sink = pyarrow.BufferOutputStream()
                with pyarrow.ipc.new_stream(sink, batch.schema) as stream:
                    stream.write(batch)
                yield pyarrow.record_batch({"batch": [sink.getvalue().to_pybytes()]})

        for [batch] in cells.mapInArrow(packed, "batch binary").toLocalIterator():
            yield pl.read_ipc_stream(bytes(batch))

    def _lengths(self, cells: Any) -> list[int]:
        return [cells.count()]


class DaskSource(EngineSource):
    """Counted without narwhals, which has deprecated its support for Dask."""

    label = "the Dask frame"

    def __init__(self, native: Any) -> None:
        super().__init__(native.copy())

    def pandas_column(self, position: int) -> Any:
        return self._native[self._native.columns[position]].drop_duplicates().compute()

    def head(self, positions: Sequence[int], rows: int) -> pl.DataFrame:
        with self._explained():
            return self._run(self._select(positions).partitions[0], False, rows)

    def map_partitions(
        self, positions: Sequence[int], work: Callable[[int, Iterator[pl.DataFrame]], Outcome]
    ) -> list[Outcome]:
        import dask

        shared = dask.delayed(partial(_on_partition, work), pure=False, traverse=False)
        with self._explained():
            partitions = self._select(positions).to_delayed()
            return list(dask.compute(*(dask.delayed(_call)(shared, *one) for one in enumerate(partitions))))

    def _batches(self, cells: Any) -> Iterator[pl.DataFrame]:
        return (_in_polars(partition.compute()) for partition in cells.to_delayed())

    def _lengths(self, cells: Any) -> list[int]:
        return list(map(int, cells.map_partitions(len).compute()))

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
        return _in_polars(first.map_partitions(lambda part: part.iloc[:most]).compute())


def _in_polars(frame: Any) -> pl.DataFrame:
    return pl.DataFrame({name: from_pandas(frame[name]) for name in frame.columns})


def _on_partition(work: Callable[[int, Iterator[pl.DataFrame]], Outcome], index: int, frame: Any) -> Outcome:
    starts = range(0, len(frame), ROWS_IN_A_PART)
    return work(index, (_in_polars(frame.iloc[start : start + ROWS_IN_A_PART]) for start in starts))


def _call(work: Callable[..., Outcome], *arguments: Any) -> Outcome:
    """Dask sends `work` to each worker once only if it is an argument."""
    return work(*arguments)
