"""From whatever the user passed as data to its source."""

import csv
import glob
import os
import zlib
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import polars as pl

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.words import listed, suggestion
from askcause.data.delimited import DelimitedSource
from askcause.data.engines import DaskSource, DuckDBSource, SparkSource
from askcause.data.frames import ArrowSource, PandasSource, PolarsSource
from askcause.data.layout import name_key
from askcause.data.parquet import ParquetSource, is_parquet, open_folder, refuse_logged_table
from askcause.data.reading import Reading
from askcause.data.source import Source

# By package and class name, so that none of these libraries need be installed.
_FRAMES: dict[tuple[str, str], Callable[[Any], Source]] = {
    ("pandas", "DataFrame"): PandasSource,
    ("pyarrow", "Table"): ArrowSource,
    ("pyarrow", "RecordBatch"): ArrowSource,
    ("duckdb", "DuckDBPyRelation"): DuckDBSource,
    ("pyspark", "DataFrame"): SparkSource,
    ("dask", "DataFrame"): DaskSource,
}
_FAILURES = (
    OSError,
    EOFError,
    zlib.error,
    csv.Error,
    pl.exceptions.PolarsError,
    pl.exceptions.PanicException,
)
_WORKBOOKS = {".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"}
_OTHER_FORMATS = {
    ".json",
    ".jsonl",
    ".pkl",
    ".pickle",
    ".zip",
    ".dta",
    ".sav",
    ".sas7bdat",
    ".rds",
    ".feather",
}


@dataclass(frozen=True)
class Labelled:
    """Several tables as one. `column` holds each row's key in `tables`, in place of any of that name."""

    column: str
    tables: Mapping[str, Any]


def open_source(data: Any, wanted: Collection[str], sheet: str | None, encoding: str | None) -> Source:
    """`wanted` are names that the header should hold, by which it is found."""
    if isinstance(data, Labelled):
        own = [name for name in wanted if name != data.column]
        opened = {key: open_source(table, own, sheet, encoding) for key, table in data.tables.items()}
        return _Stack([_WithLabel(one, data.column, key) for key, one in opened.items()], listed(opened))
    if isinstance(data, str | os.PathLike):
        parts = [_open_file(path.absolute(), wanted, sheet, encoding) for path in _files(os.fspath(data))]
        return parts[0] if len(parts) == 1 else _Stack(parts, os.fspath(data))
    _refuse_sheet(sheet, "a frame")
    if isinstance(data, pl.DataFrame | pl.LazyFrame):
        with failures_explained(Source.label):
            return PolarsSource(data.lazy())
    for kind in type(data).__mro__:
        if source := _FRAMES.get((kind.__module__.lstrip("_").partition(".")[0], kind.__name__)):
            return source(data)
    raise InputError(
        f"The data is of type {type(data).__name__}, which is not a table. Give a file's path, or a "
        "pandas, polars, Arrow, DuckDB, Dask or Spark frame."
    )


@contextmanager
def failures_explained(label: str) -> Iterator[None]:
    """Turn the failure of a library to read into a message."""
    try:
        yield
    except _FAILURES as error:
        cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
        raise InputError(f"Could not read {label}: {cause}. Check that it is whole and readable.") from error


def _files(pattern: str) -> list[Path]:
    path = Path(os.path.expanduser(pattern))  # noqa: PTH111 (the method raises for an unknown user)
    with failures_explained(pattern[:200]):
        if pattern and os.path.lexists(path):
            path.stat()  # raises for a link that leads nowhere, or in a loop
            return [path]
        if matches := [Path(match) for match in sorted(glob.glob(str(path), recursive=True))]:  # noqa: PTH207
            files = [match for match in matches if match.is_file() and "_temporary" not in match.parts]
            refuse_logged_table(filter(is_parquet, files))
            return files or matches
        nearby = [other.name for other in path.parent.glob("*")]
    advice = "Download it first." if "://" in pattern else "Check the name and the folder."
    raise InputError(f"There is no file {pattern!r}. {advice}{suggestion(path.name, nearby)}")


def _open_file(path: Path, wanted: Collection[str], sheet: str | None, encoding: str | None) -> Source:
    with failures_explained(path.name):
        if path.suffix.lower() in _WORKBOOKS and path.is_file():
            from askcause.data.workbook import WorkbookSource

            return WorkbookSource(path, wanted, sheet)
        _refuse_sheet(sheet, path.name)
        if path.is_dir() and (parts := open_folder(path)):
            return parts
        if path.suffix.lower() in _OTHER_FORMATS or not path.is_file():
            raise InputError(
                f"{path} is not a CSV, Parquet or Excel file. Save the table as one of those, or pass a "
                "frame. For several files, give a pattern such as 'sales/*.csv'."
            )
        return ParquetSource([path]) if is_parquet(path) else DelimitedSource(path, wanted, encoding)


def _refuse_sheet(sheet: str | None, label: str) -> None:
    if sheet is not None:
        raise InputError(f"sheet={sheet!r} was given, but {label} is not a workbook. Leave sheet out.")


class _Stack(Source):
    """Several files, one beneath another. Their columns are matched by name."""

    def __init__(self, parts: Sequence[Source], label: str) -> None:
        self._parts, self.label, self.header = parts, label, parts[0].header
        self.paths = tuple(path for part in parts for path in part.paths)
        self.holds_only_text = all(part.holds_only_text for part in parts)
        marks = {part.decimal for part in parts} - {None}
        self.decimal = marks.pop() if len(marks) == 1 else "?" if marks else None

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        scans = []
        for part in self._parts:
            own = {self._position_in(part, position): str(position) for position in positions}
            scans.append(part.scan(list(own)).select(pl.col(str(old)).alias(new) for old, new in own.items()))
        return pl.concat(scans, how="vertical_relaxed")

    def reading(self, position: int) -> Reading:
        own = [part.reading(self._position_in(part, position)) for part in self._parts]
        remarks = list(dict.fromkeys(remark for reading in own for remark in reading.remarks))
        typed = all(reading.typed for reading in own)
        return replace(super().reading(position), typed=typed, remarks=remarks)

    def warnings(self) -> tuple[Notice, ...]:
        return tuple(notice for part in self._parts for notice in part.warnings())

    def _position_in(self, part: Source, position: int) -> int:
        if part.header == self.header:
            return position
        name = self.header[position]
        matches = [own for own, other in enumerate(part.header) if name_key(other) == name_key(name)]
        if len(matches) != 1:
            raise InputError(
                f"{self._parts[0].label} has a column {name!r} and {part.label} has "
                f"{len(matches) or 'none'}, so they are not one table. Mend the header, or leave a file out."
            )
        return matches[0]


class _WithLabel(Source):
    """A table with one more column, which holds the same text in every row."""

    def __init__(self, table: Source, column: str, text: str) -> None:
        self._table, self._text, self._last = table, text, len(table.header)
        self.header = (*("" if name_key(name) == name_key(column) else name for name in table.header), column)
        self.label, self.paths = table.label, table.paths
        self.decimal, self.holds_only_text = table.decimal, table.holds_only_text

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        own = self._table.scan([position for position in positions if position != self._last] or [0])
        return own.with_columns(pl.lit(self._text).alias(str(self._last))).select(map(str, positions))

    def reading(self, position: int) -> Reading:
        return super().reading(position) if position == self._last else self._table.reading(position)

    def warnings(self) -> tuple[Notice, ...]:
        return self._table.warnings()
