"""A Parquet file, or a folder of parts as Spark, Hive and pyarrow write one."""

import importlib.util
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from urllib.parse import unquote

import polars as pl

from askcause.core.errors import InputError
from askcause.data.frames import PolarsSource, arrow_order

_LOGS = {"Delta": "_delta_log/*", "Iceberg": "metadata/*.metadata.json", "Hudi": ".hoodie/*"}
_PARTITION = re.compile("([^/=]+)=([^/]*)/")
_BLANK_PARTITION = "__HIVE_DEFAULT_PARTITION__"
_MOST_CHECKED_CELLS = 100_000_000  # a second reading of more would be felt
_FILE = "\0file"


class ParquetSource(PolarsSource):
    def __init__(self, parts: list[Path], folder: Path | None = None) -> None:
        if folder is None:
            frame = pl.scan_parquet(parts, glob=False, hive_partitioning=False)
        else:
            frame = _with_partitions(parts, folder)
        super().__init__(frame, (folder or parts[0]).name, parts)
        self._orders: dict[str, list[str]] = {}

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        cells = super().scan(positions)
        types = {self.header[int(key)]: dtype for key, dtype in cells.collect_schema().items()}
        self._inspect({name: dtype for name, dtype in types.items() if name not in self._orders})
        return cells.with_columns(
            pl.col(str(position)).cast(pl.String).cast(pl.Enum(order))
            for position in positions
            if (order := self._orders.get(self.header[position]))
        )

    def _inspect(self, types: dict[str, pl.DataType]) -> None:
        """pyarrow finds a category's order, and raises at damage on which polars ends the process."""
        if not types or not importlib.util.find_spec("pyarrow"):
            return
        import pyarrow.parquet

        rows = sum(pl.scan_parquet(part, glob=False).select(pl.len()).collect().item() for part in self.paths)
        few = rows * len(types) <= _MOST_CHECKED_CELLS
        orders: dict[str, dict[str, None]] = {
            name: {} for name, dtype in types.items() if few or dtype == pl.Categorical
        }
        for part in self.paths if orders else ():
            try:
                with pyarrow.parquet.ParquetFile(part, page_checksum_verification=True) as file:
                    for batch in file.iter_batches(
                        columns=[name for name in orders if name in file.schema_arrow.names]
                    ):
                        for name in orders.keys() & set(batch.column_names):
                            orders[name] |= dict.fromkeys(arrow_order(batch[name]) or ())
            except NotImplementedError:  # a type that only polars has
                continue
            except (pyarrow.ArrowException, OSError, ValueError) as error:
                raise InputError(
                    f"Could not read {part.name}: {str(error).strip()}. It is damaged, so write it again."
                ) from error
        self._orders |= {name: list(order) for name, order in orders.items()}


def is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(5) == b"PAR1\x15" or path.suffix.lower() in {".parquet", ".pq"}


def open_folder(folder: Path) -> PolarsSource | None:
    """None if it holds no Parquet. What is named with a leading _ or . is a writer's own, and no part."""
    if (folder / "_delta_log").is_dir() and importlib.util.find_spec("deltalake"):
        try:
            return PolarsSource(pl.scan_delta(str(folder)), folder.name, [folder])
        except Exception as error:  # deltalake has errors of its own
            raise InputError(f"Could not read the Delta table {folder}: {error}") from error
    parts = [
        path
        for path in sorted(folder.rglob("*"))
        if not any(name.startswith(("_", ".")) for name in path.relative_to(folder).parts)
        and path.is_file()
        and is_parquet(path)
    ]
    refuse_logged_table(parts)
    return ParquetSource(parts, folder) if parts else None


def refuse_logged_table(files: Iterable[Path]) -> None:
    """Such a table keeps the files of its older versions, and only its log says which are current."""
    for folder in sorted({folder for file in files for folder in file.absolute().parents}):
        for kind, log in _LOGS.items():
            if any(folder.glob(log)):
                delta = " Install deltalake, and give the table's whole folder." * (kind == "Delta")
                raise InputError(
                    f"{folder} is a table in {kind} format, whose files may hold rows that have since been "
                    f"removed or replaced.{delta or f' Open it with a reader of {kind}, and pass the frame.'}"
                )


def _with_partitions(parts: list[Path], folder: Path) -> pl.LazyFrame:
    """A column for each `key=value` beneath the folder. polars would take those above it too."""
    frame = pl.scan_parquet(
        parts,
        glob=False,
        hive_partitioning=False,
        include_file_paths=_FILE,
        missing_columns="insert",
        extra_columns="ignore",
    )
    partitions = [
        {
            unquote(key): unquote(value)
            for key, value in _PARTITION.findall(part.relative_to(folder).as_posix())
        }
        for part in parts
    ]
    stored = frame.collect_schema()
    for key in dict.fromkeys(key for partition in partitions for key in partition if key not in stored):
        values = pl.Series([partition.get(key) for partition in partitions]).replace(_BLANK_PARTITION, None)
        whole = values.cast(pl.Int64, strict=False)
        values = whole if whole.count() == values.count() else values
        frame = frame.with_columns(pl.col(_FILE).replace_strict(list(map(str, parts)), values).alias(key))
    return frame.drop(_FILE)
