"""A table too long to hold: a random draw of its rows, and all of them one part at a time.

Rows are drawn by their place, not by their values, or a row that repeats would come all at once or never.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from functools import partial
from typing import TypeAlias, TypeVar

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Ints, Mask
from askcause.data.cells import read_cells_as
from askcause.data.columns import Column
from askcause.data.reading import Reading
from askcause.data.roles import cluster_keys, cluster_labels, read_counts, read_weights
from askcause.data.rows import Part, Rows
from askcause.data.source import TALLY, Source

Outcome = TypeVar("Outcome")
Amounts: TypeAlias = Callable[[pl.DataFrame], Floats]
"""How many of the table's rows each line of raw cells stands for."""

WITNESSES = 1_000


@dataclass(frozen=True, eq=False)
class Roles:
    """Where the counts, weights and clusters are, and what is known of every column that is read."""

    positions: Mapping[str, int]
    readings: Mapping[int, Reading]

    def reading(self, position: int) -> Reading:
        return replace(self.readings[position], remarks=[], warnings=[])

    def tallies(self, raw: pl.DataFrame) -> tuple[Floats, Floats]:
        """Each line's count, which is 0 if it has no weight, and the weight of one of its rows."""
        count = weight = np.ones(raw.height)
        if (at := self.positions.get("counts")) is not None:
            count = read_counts(raw[str(at)], self.reading(at), count)
        if (at := self.positions.get("weights")) is not None:
            weight = read_weights(raw[str(at)], self.reading(at))
        return count * (weight > 0), weight

    def amounts(self, raw: pl.DataFrame) -> Floats:
        return self.tallies(raw)[0]


@dataclass(frozen=True, eq=False)
class Reader:
    """Types any part as the drawn rows were typed. It holds no table, so it can go to where the rows lie.

    Text is read together with some drawn `witnesses`, since one part may not show whether 1/2/2020 puts the
    day first, or 1,250 has a decimal comma.
    """

    positions: Mapping[str, int]
    columns: Mapping[str, Column]
    roles: Roles
    witnesses: pl.DataFrame

    def rows(self, raw: pl.DataFrame, count: Floats, weight: Floats) -> Rows:
        frame = pl.DataFrame(
            {
                name: self._read(raw, at, partial(read_cells_as, column=self.columns[name]))
                for name, at in self.positions.items()
            }
        )
        at = self.roles.positions.get("cluster")
        cluster = None if at is None else cluster_keys(self._read(raw, at, cluster_labels))
        return Rows(frame, self.columns, count, count * weight, count * weight**2, cluster)

    def parts(self, raws: Iterator[pl.DataFrame], start: int) -> Iterator[Part]:
        for raw in raws:
            count, weight = self.roles.tallies(raw)
            if len(kept := np.flatnonzero(count)):
                counted = raw if len(kept) == raw.height else raw[kept]
                yield Part(self.rows(counted, count[kept], weight[kept]), start + kept)
            start += raw.height

    def amounts(self, keep: Callable[[Rows], Mask], raw: pl.DataFrame) -> Floats:
        amounts = np.zeros(raw.height)
        for rows, lines in self.parts(iter([raw]), 0):
            amounts[lines] = rows.count * keep(rows)
        return amounts

    def _read(self, raw: pl.DataFrame, at: int, read: Callable[[pl.Series, Reading], pl.Series]) -> pl.Series:
        cells, witnesses = raw[str(at)], self.witnesses[str(at)]
        if cells.dtype == witnesses.dtype == pl.String:
            cells = pl.concat([cells, witnesses])
        return read(cells, self.roles.reading(at)).head(raw.height)


@dataclass(frozen=True, eq=False)
class LongTable:
    """The `Whole` that a source holds. It is read only inside `access`."""

    total: int
    cluster_keys: Ints | None
    source: Source
    reader: Reader
    access: Callable[[], AbstractContextManager[None]]

    def map(self, work: Callable[[Iterator[Part]], Outcome]) -> list[Outcome]:
        reader, positions = self.reader, sorted(self.reader.roles.readings)
        with self.access():
            starts = np.cumsum([0, *self.source.lengths(positions)]).tolist()
            return self.source.map_partitions(
                positions, lambda index, raws: work(reader.parts(raws, starts[index]))
            )


def sizes_of(source: Source, positions: Sequence[int], amounts: Amounts) -> list[int]:
    """The rows in each partition."""
    return source.map_partitions(positions, lambda _, raws: round(sum(amounts(raw).sum() for raw in raws)))


def drawn(
    source: Source, positions: Sequence[int], amounts: Amounts, sizes: Sequence[int], most: int, seed: int
) -> pl.DataFrame:
    """One row at random from each of `most` equal stretches of the table, as `Source.tally` gives rows."""
    starts = np.cumsum([0, *sizes])
    total = int(starts[-1])

    def take(index: int, raws: Iterator[pl.DataFrame]) -> list[pl.DataFrame]:
        edges = np.linspace(0, total, min(most, total) + 1).round().astype(np.int64)
        # The second number keeps this draw apart from that of the folds.
        places = np.random.default_rng((seed, 2)).integers(edges[:-1], edges[1:])
        start, taken = starts[index], []
        for raw in raws:
            ends = start + np.cumsum(amounts(raw).astype(np.int64))
            first, last = np.searchsorted(places, [start, ends[-1]])
            lines, times = np.unique(np.searchsorted(ends, places[first:last], "right"), return_counts=True)
            # Text is copied, or a few of its cells would keep their whole part alive.
            packed = raw[lines].with_columns(pl.Series(TALLY, times)).write_ipc(None)
            taken.append(pl.read_ipc(packed.getvalue()))
            start = ends[-1]
        return taken

    parts = [part for taken in source.map_partitions(positions, take) for part in taken]
    return source.restored(pl.concat(parts, how="vertical_relaxed", rechunk=True))
