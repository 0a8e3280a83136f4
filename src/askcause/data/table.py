"""A table whose columns go by the graph's names, and are read only when a question needs them."""

import copy
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask
from askcause.data.beside import BesideSource
from askcause.data.cells import read_cells, read_cells_as
from askcause.data.columns import Column
from askcause.data.describing import describe, refuse_plain_identifier
from askcause.data.engines import DaskSource
from askcause.data.frames import PolarsSource
from askcause.data.header import Header, latent_advice
from askcause.data.memory import most_rows, too_many_to_hold
from askcause.data.numbers import plain_numbers
from askcause.data.opening import failures_explained, open_source
from askcause.data.parts import WITNESSES, Amounts, LongTable, Reader, Roles, drawn, sizes_of
from askcause.data.reading import CellError, Reading, checked_type
from askcause.data.roles import cluster_codes, cluster_keys, cluster_labels, read_counts, read_weights
from askcause.data.rows import Rows, merged, merged_beside
from askcause.data.source import TALLY, Source

Keep: TypeAlias = Callable[[Rows], Mask]

_NOTHING_COUNTS = "Every row has a count or a weight of 0, so none is left. Check that column."
_NOT_AS_A_PROGRAM_WRITES = r"^\+|^-?0[0-9]|^-?[0-9]{16}|[0-9][eE][0-9]"


def open_table(
    data: object,
    names: Iterable[str] | None,
    *,
    counts: str | None = None,
    weights: str | None = None,
    cluster: str | None = None,
    types: Mapping[str, str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    of_graph: bool = False,
    places: Mapping[str, str] | None = None,
    optional: frozenset[str] = frozenset(),
) -> "Table":
    """Find `names` in the header of a file or a frame. None means every column without another role.

    `of_graph` says that the names are a graph's, so that one which is missing may be latent. `places` has
    a sentence on where each name was written, to say instead. An `optional` name may be missing.
    """
    given = {"counts": counts, "weights": weights, "cluster": cluster}
    roles = {role: name for role, name in given.items() if name is not None}
    for role, name in roles.items():
        if not isinstance(name, str):
            raise InputError(f"{role} must be the name of one column, not a {type(name).__name__}.")
    if not isinstance(types, Mapping | None):
        raise InputError(f"types must pair columns with kinds, as in {{'Zip': 'category'}}, not {types!r}.")
    names = None if names is None else tuple(names)
    wanted = () if names is None else (*names, *roles.values())
    source = open_source(data, wanted, None if sheet is None else str(sheet), encoding)
    if names and optional:
        names = tuple(name for name in names if name not in optional or name in Header(source))
    advice = {name: (places or {}).get(name) or latent_advice(name) * of_graph for name in names or ()}
    return Table(source, names, roles, types or {}, advice)


class Table:
    """`names` are the variables, `header` the columns' own names, and `paths` the files that hold them."""

    def __init__(
        self,
        source: Source,
        names: Sequence[str] | None,
        roles: Mapping[str, str],
        types: Mapping[str, str],
        advice: Mapping[str, str],
    ) -> None:
        self._source, self._header = source, Header(source)
        self.header: tuple[str, ...] = source.header
        self.paths: tuple[Path, ...] = source.paths
        self.holds_only_text = source.holds_only_text
        self.in_dask = isinstance(source, DaskSource)
        self.in_polars = isinstance(source, PolarsSource) and not source.paths
        self._versions = _versions(self.paths)
        find = self._header.position
        self._roles = {role: find(name, f" It was given as {role}.") for role, name in roles.items()}
        if names is None:
            unused = [name for at, name in enumerate(self.header) if at not in self._roles.values()]
            names = [name.strip() for name in unused if name.strip()]
        self.names: tuple[str, ...] = tuple(dict.fromkeys(names))
        self._refuse_shared_columns({name: find(name, advice.get(name, "")) for name in self.names})
        self._types = {
            find(str(name), " It was named in types."): checked_type(name, kind)
            for name, kind in types.items()
        }

    def count(self, names: Iterable[str]) -> Rows:
        """Each distinct row of these columns once, typed and sorted, with how many it stands for."""
        positions = self._positions(names)
        with self._access():
            return self._typed(positions, *self._tally(positions.values()))[0]

    def draw(
        self, names: Iterable[str], most: int, seed: int, narrow: Callable[[Rows], Keep | None] | None = None
    ) -> Rows:
        """As `count`. But if more than `most` rows differ, so many at random, with the table as `whole`.

        `narrow` is shown such a draw, and may give a test of the rows to draw from instead.
        """
        positions = self._positions(names)
        read = self._with_roles(positions.values())
        with self._access():
            if (tally := self._source.tally(read, most)) is not None:
                return self._typed(positions, *self._counted(tally))[0]
            roles = Roles(self._roles, {at: self._known(at) for at in read})
            tallies = sorted(at for role, at in self._roles.items() if role != "cluster")
            sizes = sizes_of(self._source, tallies, roles.amounts) if tallies else self._source.lengths(read)
            rows, reader = self._drawn(positions, roles, roles.amounts, sizes, most, seed)
            if rows.whole and narrow and (keep := narrow(rows)):
                amounts = partial(reader.amounts, keep)
                sizes = sizes_of(self._source, read, amounts)
                rows, _ = self._drawn(positions, roles, amounts, sizes, most, seed)
        return rows

    def beside(self, cells: pl.Series) -> "Table":
        """The same table with one more column, whose name must be free."""
        wider = copy.copy(self)
        wider._source = BesideSource(self._source, cells)
        wider._header, wider.header = Header(wider._source), wider._source.header
        return wider

    def counts(self) -> Floats | None:
        """How many rows each stands for, row for row with `read`; None without a column of counts."""
        if (at := self._roles.get("counts")) is None:
            return None
        cells = self._cells({"counts": at})["counts"]
        with self._reading(at) as reading:
            return read_counts(cells, reading, np.ones(len(cells)))

    def read(self, columns: Sequence[Column]) -> pl.DataFrame:
        """Every row in order, typed as `columns` were. An unseen category is neither blank nor a level."""
        positions = {column.name: self._header.position(column.name) for column in columns}
        values, cells = {}, self._cells(positions)
        for column in columns:
            with self._access(), self._reading(positions[column.name], column.name) as reading:
                values[column.name] = read_cells_as(cells[column.name], reading, column)
        return pl.DataFrame(values)

    def original(self, names: Iterable[str] | None = None) -> pl.DataFrame:
        """The user's own columns, row for row with `read`. In a text file, plain numbers are numbers."""
        find = self._header.position
        positions = self._header.every_position() if names is None else {name: find(name) for name in names}
        cells = self._cells(positions)
        return pl.DataFrame({name: self._as_given(cells[name], at) for name, at in positions.items()})

    def originals(self) -> Iterator[pl.DataFrame]:
        """Every column of `original`, a few rows at a time. A text file's cells stay text."""
        names = {str(at): name for name, at in self._header.every_position().items()}
        with self._access():
            for part in self._source.parts(sorted(map(int, names))):
                yield part.rename(names)

    def variable_names(self) -> dict[str, str]:
        """Each column's own name, to its variable's, which may differ in case. Others keep their own."""
        variables = {self._header.position(name): name for name in self.names}
        return {own: variables.get(position, own) for own, position in self._header.every_position().items()}

    def pandas_column(self, name: str) -> Any:
        """The user's own Series for a key of `variable_names`, or None if the table is not from pandas."""
        return self._source.pandas_column(self._header.every_position()[name])

    def count_original(self, columns: Iterable[str]) -> tuple[Rows, pl.DataFrame]:
        """The distinct rows of `original(columns)`: typed and counted, and row for row as they were given.

        Both go by `variable_names`. A column that cannot be a variable, such as an identifier, is not typed.
        """
        names, places = self.variable_names(), self._header.every_position()
        positions = dict(sorted((names[own], places[own]) for own in columns))
        with self._access():
            raw, count, weight = self._tally(positions.values())
        values, described, given = {}, {}, {}
        for name, position in positions.items():
            given[name] = self._as_given(raw[str(position)], position)
            if name.startswith("^") and name.endswith("$"):  # polars would take it for a pattern
                continue
            with suppress(InputError), self._reading(position, name) as reading:
                typed = read_cells(raw[str(position)], reading, count)
                described[name], values[name] = describe(typed, count, reading), typed
        return merged_beside(values, described, given, count, weight)

    def _refuse_shared_columns(self, variables: Mapping[str, int]) -> None:
        """A cluster may also be a variable; nothing else may be two things."""
        uses = [(f"the variable {name!r}", position) for name, position in variables.items()]
        uses += [(f"the {role}", position) for role, position in self._roles.items() if role != "cluster"]
        first: dict[int, str] = {}
        for use, position in uses:
            if first.setdefault(position, use) != use:
                raise InputError(
                    f"The column {self.header[position]!r} is both {first[position]} and {use}. "
                    "Give each a column of its own."
                )

    def _cells(self, positions: Mapping[str, int]) -> dict[str, pl.Series]:
        with self._access():
            raw = self._source.scan(sorted(set(positions.values())) or [0]).collect()
        return {name: raw[str(position)] for name, position in positions.items()}

    def _positions(self, names: Iterable[str]) -> dict[str, int]:
        return {name: self._header.position(name) for name in sorted(set(names))}

    def _with_roles(self, positions: Iterable[int]) -> list[int]:
        return sorted({*positions, *self._roles.values()}) or [0]

    def _typed(
        self, positions: Mapping[str, int], raw: pl.DataFrame, count: Floats, weight: Floats | None
    ) -> tuple[Rows, pl.Series | None]:
        """The rows, and the label of each cluster. `raw` is emptied, so that no column is held twice."""
        values, columns, labels, warnings = {}, {}, None, list(self._source.warnings())
        if (at := self._roles.get("cluster")) is not None:
            with self._reading(at) as reading:
                labels = cluster_labels(raw[str(at)], reading, count)
        for name, position in positions.items():
            with self._reading(position, name) as reading:
                refuse_plain_identifier(raw[str(position)], count, reading)
                values[name] = read_cells(raw[str(position)], reading, count)
            columns[name] = describe(values[name], count, reading)
            warnings += reading.warnings
        for name in raw.columns:
            raw.drop_in_place(name)
        cluster = None if labels is None else cluster_codes(labels)
        return merged(values, columns, count, weight, cluster, tuple(warnings)), labels

    def _drawn(
        self,
        positions: Mapping[str, int],
        roles: Roles,
        amounts: Amounts,
        sizes: Sequence[int],
        most: int,
        seed: int,
    ) -> tuple[Rows, Reader]:
        if not sum(sizes):
            raise InputError(_NOTHING_COUNTS)
        raw = drawn(self._source, sorted(roles.readings), amounts, sizes, most, seed)
        witnesses = raw.gather_every(raw.height // WITNESSES + 1)
        weight = roles.tallies(raw)[1] if "weights" in self._roles else None
        rows, labels = self._typed(positions, raw, raw[TALLY].cast(pl.Float64).to_numpy(), weight)
        reader = Reader(positions, rows.columns, roles, witnesses)
        keys = None if labels is None else cluster_keys(labels.unique().sort())
        whole = LongTable(sum(sizes), keys, self._source, reader, self._access)
        return replace(rows, whole=whole if whole.total > most else None), reader

    def _tally(self, positions: Iterable[int]) -> tuple[pl.DataFrame, Floats, Floats | None]:
        read = self._with_roles(positions)
        if (raw := self._source.tally(read, most := most_rows(len(read)))) is None:
            raise too_many_to_hold(self._source.label, most)
        return self._counted(raw)

    def _counted(self, raw: pl.DataFrame) -> tuple[pl.DataFrame, Floats, Floats | None]:
        """The raw rows that count for something, how many each stands for, and the weight of one of those."""
        weight = None
        if raw.is_empty():
            raise InputError(f"There are no rows in {self._source.label}. Give a table with data in it.")
        count = raw[TALLY].cast(pl.Float64).to_numpy()
        if (at := self._roles.get("counts")) is not None:
            with self._reading(at) as reading:
                count = read_counts(raw[str(at)], reading, count)
        if (at := self._roles.get("weights")) is not None:
            with self._reading(at) as reading:
                weight = read_weights(raw[str(at)], reading)
        kept = count > 0 if weight is None else (count > 0) & (weight > 0)
        if kept.all():
            return raw, count, weight
        if not kept.any():
            raise InputError(_NOTHING_COUNTS)
        return raw.filter(kept), count[kept], None if weight is None else weight[kept]

    @contextmanager
    def _access(self) -> Iterator[None]:
        """Columns were found by position, so a file that has changed since could be misread."""
        with failures_explained(self._source.label):
            if _versions(self.paths) != self._versions:
                raise InputError(
                    f"{self._source.label} has changed since it was opened. Start a new study of it."
                )
            yield

    @contextmanager
    def _reading(self, position: int, name: str = "") -> Iterator[Reading]:
        """The reading of one column, in which a complaint about a cell says where that is."""
        try:
            yield self._known(position, name)
        except CellError as error:
            row = self._source.row_of(position, error.cell)
            where = f" See row {row:,} beneath the header of {self._source.label}." if row else ""
            raise InputError(f"{error}{where}") from None

    def _known(self, position: int, name: str = "") -> Reading:
        known = self._source.reading(position)
        return replace(known, name=name or known.name, declared=self._types.get(position))

    def _as_given(self, cells: pl.Series, position: int) -> pl.Series:
        """A file's text becomes numbers where that loses nothing: 00123 and 1E5 stay identifiers."""
        if not self._source.holds_only_text:
            return cells
        with self._reading(position) as reading:
            numbers = plain_numbers(cells, reading)
        if (
            numbers is None
            or not numbers.is_finite().any()
            or cells.str.contains(_NOT_AS_A_PROGRAM_WRITES).any()
        ):
            return cells
        return numbers


def _versions(paths: Iterable[Path]) -> list[tuple[int, int]]:
    return [(status.st_size, status.st_mtime_ns) for status in map(Path.stat, paths)]
