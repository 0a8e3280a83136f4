"""Writing a table that is safe to open in a spreadsheet."""

import csv
import gzip
import io
from collections.abc import Iterable
from pathlib import Path

import polars as pl

from askcause.core.errors import InputError
from askcause.core.files import PathLike, replacing

_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_FORMULA = r"^\s*[-+=@]|^[\t\r]"
_NUMBER = r"^\s*[-+]?[0-9.,]*[0-9]([eE][-+]?[0-9]+)?%?\s*$"


def table_format(path: PathLike) -> str:
    """`.csv`, `.tsv` or `.parquet`, by the file's name. Call it early to refuse a name before long work."""
    name = Path(path).name.lower()
    suffix = Path(name.removesuffix(".gz")).suffix or (".csv" if name.endswith(".gz") else "")
    if suffix not in _SEPARATORS and not name.endswith(".parquet"):
        raise InputError(f"Cannot tell how to write {path}. End its name in .csv, .tsv, .csv.gz or .parquet.")
    return suffix


def write_table(frame: pl.DataFrame, path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Write CSV, TSV (either may be gzipped) or Parquet, by suffix: atomically, and not over `inputs`."""
    suffix = table_format(path)
    with replacing(path, inputs) as draft:
        try:
            if suffix in _SEPARATORS:
                _write_text(frame, draft, _SEPARATORS[suffix], zipped=Path(path).suffix.lower() == ".gz")
            else:
                frame.write_parquet(draft)
        except pl.exceptions.PolarsError as error:
            raise InputError(f"Cannot write {path}: {error}. Parquet holds more kinds of column.") from error


def _write_text(frame: pl.DataFrame, path: Path, separator: str, zipped: bool) -> None:
    header = io.StringIO()
    names = _guarded(pl.Series(frame.columns, dtype=pl.String))
    csv.writer(header, delimiter=separator).writerow(names)
    cells = pl.DataFrame({str(position): _guarded(column) for position, column in enumerate(frame)})
    blank = '""' if cells.width == 1 else ""  # an empty line would be no row at all
    with gzip.GzipFile(path, "wb", compresslevel=6, mtime=0) if zipped else path.open("wb") as file:
        file.write(header.getvalue().removesuffix("\r\n").encode() + b"\n")
        for batch in cells.iter_slices(100_000):
            file.write(batch.write_csv(include_header=False, separator=separator, null_value=blank).encode())


def _guarded(cells: pl.Series) -> pl.Series:
    """An apostrophe before text that a spreadsheet would run as a formula."""
    if cells.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return cells
    texts = cells.cast(pl.String)
    formula = texts.str.contains(_FORMULA) & ~texts.str.contains(_NUMBER)
    return ("'" + texts).zip_with(formula.fill_null(False), texts)
