"""Tables in this process: polars, pandas and Arrow. Only the columns asked for are converted."""

import datetime
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from askcause.data.source import Source, by_position

_PLAIN_KINDS = ({bool}, {float}, {datetime.date}, {datetime.timedelta})


class PolarsSource(Source):
    def __init__(self, frame: pl.LazyFrame, label: str = Source.label, paths: Sequence[Path] = ()) -> None:
        self._frame, self.label, self.paths = frame, label, tuple(paths)
        self.header = tuple(frame.collect_schema().names())

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        return by_position(self._frame, positions)


class ArrowSource(Source):
    def __init__(self, table: Any) -> None:
        self._table = table
        self.header = tuple(table.column_names)

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        chosen = self._table.select(list(positions)).rename_columns(list(map(str, positions)))
        cells = zip(pl.DataFrame(chosen), chosen.columns, strict=True)
        return pl.LazyFrame([as_ordered(column, arrow_order(own)) for column, own in cells])


class PandasSource(Source):
    """A named index counts as a column."""

    def __init__(self, frame: Any) -> None:
        self._frame = frame.copy(deep=False)  # its columns keep their places whatever the user does next
        self._levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
        self.header = tuple(map(str, [*self._levels, *frame.columns]))

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        return pl.LazyFrame(
            {str(position): from_pandas(self.pandas_column(position)) for position in positions}
        )

    def pandas_column(self, position: int) -> Any:
        if position < len(self._levels):
            return self._frame.index.get_level_values(self._levels[position]).to_series()
        return self._frame.iloc[:, position - len(self._levels)]


def from_pandas(column: Any) -> pl.Series:
    """Needs no pyarrow, and takes a column of mixed objects as text."""
    if getattr(column.dtype, "storage", None) == "pyarrow":
        return pl.Series(column.array.__arrow_array__())
    if getattr(column.dtype, "ordered", False) and column.dtype.name == "category":
        levels = from_pandas(column.dtype.categories.to_series())
        cells = levels.extend_constant(None, 1).gather(column.cat.codes.to_numpy().astype(np.int64))
        return as_ordered(cells, levels.to_list() if levels.dtype == pl.String else None)
    kind = column.dtype.kind
    if kind == "M":
        naive = column if column.dt.tz is None else column.dt.tz_convert(None)
        return pl.Series(naive.to_numpy("datetime64[us]"))
    if kind == "m":
        return pl.Series(column.to_numpy("timedelta64[us]"))
    if kind in "biuf" and isinstance(column.dtype, np.dtype):
        return pl.Series(column.to_numpy())
    if kind in "biuf" and hasattr(column.dtype, "numpy_dtype"):
        filled = pl.Series(
            column.to_numpy(column.dtype.numpy_dtype, na_value=column.dtype.numpy_dtype.type(0))
        )
        return filled.set(pl.Series(column.isna().to_numpy()), None)
    try:
        codes, distinct = column.factorize()
    except (TypeError, NotImplementedError):  # lists and the like, which cannot be hashed
        return pl.Series(column.tolist(), dtype=pl.Object)
    values = [
        value.item() if isinstance(value, np.number | np.bool_) else value for value in distinct.tolist()
    ]
    kinds = set(map(type, values))
    if kinds in ({int, float}, {Decimal}) and all(abs(float(value)) < 2**53 for value in values):
        values = list(map(float, values))
    elif kinds not in _PLAIN_KINDS and not all(map(_is_int64, values)):
        values = list(map(str, values))
    return pl.Series([*values, None]).gather(codes)  # the code of a blank is -1


def as_ordered(cells: pl.Series, order: Sequence[str] | None) -> pl.Series:
    return cells if order is None else cells.cast(pl.String).cast(pl.Enum(list(dict.fromkeys(order))))


def arrow_order(column: Any) -> list[str] | None:
    """The values of an ordered dictionary of text, whose order polars does not keep."""
    if not getattr(column.type, "ordered", False) or "string" not in str(column.type.value_type):
        return None
    return [
        level
        for chunk in getattr(column, "chunks", [column])
        for level in chunk.dictionary.drop_null().to_pylist()
    ]


def _is_int64(value: object) -> bool:
    return type(value) is int and abs(value) < 2**63
