"""A table whose columns go by the graph's names, and are read only when a question needs them."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

import polars as pl

from askcause.errors import InputError
from askcause.kinds import Floats, Ints
from askcause.table.categories import BLANKS
from askcause.table.cells import TYPES, CellReader, few_values
from askcause.table.columns import Column, Kind
from askcause.table.layout import name_key
from askcause.table.numbers import CellError, plain_numbers
from askcause.table.opening import open_source, reading
from askcause.table.rows import Rows, merged
from askcause.table.source import TALLY, Source
from askcause.words import counted, folded, listed, shown, suggestion

MOST_CATEGORIES = 10_000
MOST_ROWS = 10**15


def open_table(
    data: object,
    names: Iterable[str] | None,
    *,
    counts: str | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    types: Mapping[str, str] | None = None,
    sheet: str | None = None,
) -> "Table":
    """Find `names` in the header of a file or a frame. None means every column without another role."""
    given = {"counts": counts, "weights": weights, "cluster": cluster}
    roles = {role: name for role, name in given.items() if name is not None}
    for role, name in roles.items():
        if not isinstance(name, str):
            raise InputError(f"{role} must be the name of one column, not a {type(name).__name__}.")
    if not isinstance(types, Mapping | None):
        raise InputError(f"types must pair columns with kinds, as in {{'Zip': 'category'}}, not {types!r}.")
    names = None if names is None else tuple(names)
    source = open_source(data, [*(names or ()), *roles.values()], None if sheet is None else str(sheet))
    return Table(source, names, roles, types or {})


class Table:
    """`names` are the variables, `header` all the columns' own names, and `paths` the files that hold them."""

    def __init__(
        self, source: Source, names: Sequence[str] | None, roles: Mapping[str, str], types: Mapping[str, str]
    ) -> None:
        self._source = source
        self.header: tuple[str, ...] = source.header
        self.paths: tuple[Path, ...] = source.paths
        self._positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.header):
            self._positions.setdefault(name_key(name), []).append(position)
        for name in names or ():
            self._position(name, f" If it was not measured, mark it so in the graph: {_latent(name)}.")
        self._roles = {
            role: self._position(name, f" It was given as {role}.") for role, name in roles.items()
        }
        if names is None:
            unused = [name for at, name in enumerate(self.header) if at not in self._roles.values()]
            names = [name.strip() for name in unused if name.strip()]
        self.names: tuple[str, ...] = tuple(dict.fromkeys(names))
        self._types = {
            self._position(str(name), " It was named in types."): _checked_type(name, kind)
            for name, kind in types.items()
        }
        self._refuse_shared_columns()

    def count(self, names: Iterable[str]) -> Rows:
        """Each distinct row of these columns once, typed and sorted, with how many it stands for."""
        positions = {name: self._position(name) for name in sorted(set(names))}
        with reading(self._source.label):
            raw = self._tally(sorted({*positions.values(), *self._roles.values()}) or [0])
            raw, count, weight = self._weighed(raw)
            values, columns, warnings = {}, {}, list(self._source.warnings())
            for name, position in positions.items():
                with self._reader(name, position) as reader:
                    values[name] = reader.read(raw[str(position)], count)
                columns[name] = _described(reader, values[name], count)
                warnings += reader.warnings
            cluster = self._clusters(raw) if "cluster" in self._roles else None
        del raw
        return merged(values, columns, count, weight, cluster, tuple(warnings))

    def read(self, columns: Sequence[Column]) -> pl.DataFrame:
        """Every row in order, typed as `columns` were. An unseen category is neither blank nor a level."""
        positions = {column.name: self._position(column.name) for column in columns}
        values = {}
        with reading(self._source.label):
            raw = self._source.scan(sorted(set(positions.values()))).collect()
            for column in columns:
                with self._reader(column.name, positions[column.name]) as reader:
                    values[column.name] = reader.read_as(raw[str(positions[column.name])], column)
        return pl.DataFrame(values)

    def original(self, names: Iterable[str] | None = None) -> pl.DataFrame:
        """The user's own columns, row for row with `read`. In a text file plain numbers become numbers."""
        if names is None:
            positions = dict(zip(_distinct(self.header), range(len(self.header)), strict=True))
        else:
            positions = {name: self._position(name) for name in names}
        with reading(self._source.label):
            raw = self._source.scan(sorted(set(positions.values()))).collect()
        cells = {name: raw[str(position)] for name, position in positions.items()}
        if self._source.holds_only_text:
            cells = {name: _numbers_if_plain(texts, self._source.decimal) for name, texts in cells.items()}
        return pl.DataFrame(cells)

    def _position(self, name: str, advice: str = "") -> int:
        matches = self._positions.get(name_key(name), [])
        matches = [
            position for position in matches if self.header[position].strip() == name.strip()
        ] or matches
        if not matches:
            columns = listed((repr(own[:40]) for own in self.header if own.strip()), most=12) or "none"
            near = suggestion(name, self.header) or f" Its columns are {columns}."
            raise InputError(f"There is no column {name!r} in {self._source.label}.{near}{advice}")
        if len(matches) > 1:
            raise InputError(
                f"Columns {listed(position + 1 for position in matches)} of {self._source.label} are all called "
                f"{name!r}, and they may differ. Rename or remove all but one."
            )
        return matches[0]

    def _refuse_shared_columns(self) -> None:
        """A cluster may also be a variable; nothing else may be two things."""
        uses = [(f"the variable {name!r}", self._position(name)) for name in self.names]
        uses += [(role, position) for role, position in self._roles.items() if role != "cluster"]
        first: dict[int, str] = {}
        for use, position in uses:
            if first.setdefault(position, use) != use:
                raise InputError(
                    f"The column {self.header[position]!r} is both {first[position]} and {use}. "
                    "Give each a column of its own."
                )

    def _tally(self, positions: list[int]) -> pl.DataFrame:
        raw = self._source.tally(positions)
        if raw.is_empty():
            raise InputError(
                f"There are no rows beneath the header of {self._source.label}. Give a table with data."
            )
        return raw

    @contextmanager
    def _reader(self, name: str, position: int, default: str | None = None) -> Iterator[CellReader]:
        """A reader for one column, whose complaints about a cell say where it is."""
        try:
            yield CellReader(name, self._types.get(position, default), self._source.decimal)
        except CellError as error:
            row = self._source.row_of(position, error.cell)
            where = f" See row {row:,} beneath the header of {self._source.label}." if row else ""
            raise InputError(f"{error}{where}") from None

    def _weighed(self, raw: pl.DataFrame) -> tuple[pl.DataFrame, Floats, Floats | None]:
        """The rows that count for something, how many each stands for, and the weight of each of those."""
        count = raw[TALLY].cast(pl.Float64).to_numpy()
        if "counts" in self._roles:
            count = count * self._amounts(raw, "counts")
        weight = self._amounts(raw, "weights") if "weights" in self._roles else None
        if count.sum() > MOST_ROWS:
            raise InputError(
                f"The counts add up to {count.sum():.3g} rows, and the limit is {MOST_ROWS:.0e}."
            )
        kept = count > 0 if weight is None else (count > 0) & (weight > 0)
        if kept.all():
            return raw, count, weight
        if not kept.any():
            raise InputError("Every row has a count or a weight of 0, so none is left. Check that column.")
        return raw.filter(kept), count[kept], None if weight is None else weight[kept]

    def _amounts(self, raw: pl.DataFrame, role: str) -> Floats:
        position = self._roles[role]
        name = self.header[position].strip()
        with self._reader(name, position, "number") as reader:
            amounts = reader.read_as(raw[str(position)], Column(name, "number", None)).cast(pl.Float64)
        wrong = amounts.is_null() | (amounts < 0) | (amounts > 1e100)
        if role == "counts":
            wrong |= amounts != amounts.floor()
        if wrong.any():
            example = amounts.filter(wrong).sort()[0]
            rule = (
                "a whole number of rows; for survey weights use weights" if role == "counts" else "a number"
            )
            raise InputError(
                f"The {role} column {name} holds {'a blank' if example is None else shown(example)}. "
                f"Every row needs 0 or more there, as {rule}. Correct or remove such rows."
            )
        return amounts.to_numpy()

    def _clusters(self, raw: pl.DataFrame) -> Ints:
        position = self._roles["cluster"]
        name = self.header[position].strip()
        with self._reader(name, position) as reader:
            reader.declared = "category"
            labels = reader.read(raw[str(position)])
        if labels.has_nulls():
            raise InputError(
                f"The cluster column {name} is blank in {counted(raw[TALLY].filter(labels.is_null()).sum(), 'row')}, "
                "so it is not known which rows those depend on. Fill it in, or remove those rows."
            )
        return (labels.rank("dense").cast(pl.Int64) - 1).to_numpy()


def _described(reader: CellReader, values: pl.Series, count: Floats) -> Column:
    name = reader.name
    if values.null_count() == len(values):
        raise InputError(
            f"{name} is blank in every row, so nothing can be learned from it. Fill it in, or if it was not "
            f"measured, mark it so in the graph: {_latent(name)}."
        )
    kind: Kind = reader.kind or (
        "number" if values.dtype.is_numeric() else "date" if values.dtype.is_temporal() else "category"
    )
    levels = values.drop_nulls().unique() if kind == "category" or few_values(values) else None
    named_as_id = (
        reader.kind is None and values.dtype.is_integer() and re.search(r"(?i:(\b|_)id)$|[a-z]I[dD]$", name)
    )
    if kind == "category" or named_as_id:
        _refuse_identifier(
            name, values.n_unique() if levels is None else len(levels), float(count.sum()), kind
        )
    what = {"number": "whole numbers" if values.dtype.is_integer() else "numbers", "date": "dates"}
    summary = what.get(kind) or f"{values.drop_nulls().n_unique():,} categories"
    reading = "; ".join([summary + (", as declared" if reader.declared else ""), *reader.remarks])
    return Column(name, kind, None if levels is None else tuple(levels.sort()), reading)


def _refuse_identifier(name: str, values: int, rows: float, kind: Kind) -> None:
    if (values > 50 and values > rows / 2) or (kind == "category" and values > MOST_CATEGORIES):
        raise InputError(
            f"{name} has {values:,} different values in {counted(rows, 'row')}, like an identifier, and rows that "
            f"share no value cannot be compared. A variable may have {MOST_CATEGORIES:,} categories, and one for "
            "every two rows. Take it out of the graph (to keep a unit's rows together, pass it as cluster), "
            f"merge its values, or if it is a quantity pass types={{{name!r}: 'number'}} (--types)."
        )


def _checked_type(name: str, kind: object) -> str:
    key = folded(str(kind)).replace("-", "_")
    if key not in TYPES:
        raise InputError(
            f"types gives {name} the kind {kind!r}. The kinds are {listed(TYPES)}.{suggestion(key, TYPES)}"
        )
    return key


def _latent(name: str) -> str:
    node = name if name.isidentifier() else f'"{name}"'
    return f"{node} [latent=true]"


def _distinct(header: Sequence[str]) -> list[str]:
    """The names, with a number after each repeat."""
    names: dict[str, None] = {}
    for position, name in enumerate(header):
        while name in names:
            name = f"{name}_{position + 1}"
        names[name] = None
    return list(names)


def _numbers_if_plain(texts: pl.Series, decimal: str | None) -> pl.Series:
    """Numbers where that loses nothing, so that 00123 and 1E5 stay the identifiers that they are."""
    given = texts.str.strip_chars()
    given = given.set(given.str.to_lowercase().is_in(BLANKS), None)
    plain = given.str.contains(r"^-?(0|[1-9][0-9]{0,14})(\.[0-9]+)?([eE][-+][0-9]+)?$")
    numbers = plain_numbers(given, decimal) if given.count() and plain.all() else None
    return texts if numbers is None else numbers
