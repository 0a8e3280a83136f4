"""Rows, which are held in polars, as the user's own kind of frame with its types, orders and zones."""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from askcause.data.frames import from_pandas
from askcause.explain.encoding import nearest, ranks


@dataclass(frozen=True, eq=False)
class OwnFrame:
    """`columns` are the user's own pandas Series by the table's names, if the table came from pandas."""

    in_polars: bool = False
    columns: Mapping[str, Any] = field(default_factory=dict)

    def to_pandas(self, frame: pl.DataFrame) -> Any:
        import pandas

        made = [self._makers.get(cells.name, _with_its_order)(cells) for cells in frame]
        return pandas.DataFrame({column.name: column for column in made})

    def with_nan_in(self, names: Collection[str]) -> "OwnFrame":
        """In pandas, with these columns of text plain. A category's blank is NaN already."""
        kept = {
            name: one
            for name, one in self.columns.items()
            if name not in names or one.dtype.name == "category"
        }
        return OwnFrame(columns=kept)

    @cached_property
    def _makers(self) -> dict[str, Callable[[pl.Series], Any]]:
        return {name: _PandasColumn(column).holding for name, column in self.columns.items()}


def plain_pandas(frame: pl.DataFrame) -> Any:
    """With numpy's types alone, and NaN for a blank. Needs no pyarrow."""
    import pandas

    return pandas.DataFrame({cells.name: _plain(cells) for cells in frame})


class _PandasColumn:
    """Undoes `from_pandas`. Labels are looked up among the column's own values, whatever objects they are."""

    def __init__(self, column: Any) -> None:
        self._own = column.iloc[:1] if column.dtype.kind in "biufmM" else column.drop_duplicates()
        self._cells = from_pandas(self._own)

    def holding(self, cells: pl.Series) -> Any:
        return self._typed(cells).reset_index(drop=True).rename(self._own.name)

    def _typed(self, cells: pl.Series) -> Any:
        own, held = self._own, self._cells.dtype
        if own.dtype.name == "category" and held.is_numeric() and cells.dtype.is_numeric():
            # It has no room for a number between two of its own.
            return own.iloc[nearest(*(one.cast(pl.Float64).to_numpy() for one in (self._cells, cells)))]
        if cells.dtype != held:
            return _plain(cells)
        if own.dtype.kind in "biufmM":
            made = _plain(cells)
            in_utc = getattr(own.dtype, "tz", None) and made.dt.tz is None
            return (made.dt.tz_localize("UTC") if in_utc else made).astype(own.dtype)
        _, firsts, repeats = np.unique(ranks(cells), return_index=True, return_inverse=True)
        places = [self._places.get(cell) for cell in cells[firsts]]
        if None in places:
            return type(own)([np.nan if cell is None else cell for cell in cells], dtype=object)
        return own.iloc[np.array(places, np.int64)[repeats]]

    @cached_property
    def _places(self) -> dict[Any, int]:
        return {cell: place for place, cell in enumerate(self._cells)}


def _with_its_order(cells: pl.Series) -> Any:
    import pandas

    if isinstance(cells.dtype, pl.Enum):
        return _plain(cells).astype(pandas.CategoricalDtype(cells.dtype.categories.to_list(), ordered=True))
    return _plain(cells)


def _plain(cells: pl.Series) -> Any:
    import pandas

    values = (cells.cast(pl.Float64) if cells.dtype.is_decimal() else cells).to_numpy()
    if values.dtype == object and cells.has_nulls():
        values = np.where(cells.rename("").is_null(), np.nan, values)
    made = pandas.Series(values, name=cells.name, copy=True)
    zone = getattr(cells.dtype, "time_zone", None)
    return made.dt.tz_localize("UTC").dt.tz_convert(zone) if zone else made
