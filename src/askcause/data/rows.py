"""Counted rows: each distinct row once, sorted, with how many it stands for."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple, Protocol, TypeVar

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.notices import Notice
from askcause.data.columns import Column

Outcome = TypeVar("Outcome")


class Whole(Protocol):
    """A table too long to hold, from which some rows were drawn."""

    @property
    def total(self) -> int:
        """How many rows they were drawn from."""

    @property
    def cluster_keys(self) -> Ints | None:
        """For each cluster of the drawn rows, its key in the parts."""

    def map(self, work: Callable[[Iterator["Part"]], Outcome]) -> list[Outcome]:
        """What `work` makes of the parts of each partition, done where that lies."""


@dataclass(frozen=True, eq=False)
class Rows:
    """Typed rows, distinct in their values and cluster, in an order that depends on nothing but those.

    `count` says how many of the table's rows each stands for. `weight` is the sum of their survey weights and
    `weight_squares` the sum of the squares; without weights both equal `count`. `cluster` numbers the
    clusters from 0. Blanks are nulls, never NaN. Where rows seem to have been copied, `copies` says how many
    times each stands. Rows that were drawn at random from a longer table have that as their `whole`.
    """

    frame: pl.DataFrame
    columns: Mapping[str, Column]
    count: Floats
    weight: Floats
    weight_squares: Floats
    cluster: Ints | None = None
    warnings: tuple[Notice, ...] = ()
    copies: Floats | None = None
    whole: Whole | None = None

    def __len__(self) -> int:
        return len(self.count)

    @property
    def total(self) -> int:
        """The number of the table's rows that these stand for."""
        return round(float(self.count.sum()))

    @property
    def independent(self) -> Floats:
        """The counts, less any copies."""
        return self.count if self.copies is None else self.count / self.copies

    @property
    def weighted(self) -> bool:
        return not np.array_equal(self.count, self.weight)

    def effective_size(self, which: Mask | slice = slice(None)) -> int:
        """How many rows of equal weight these, or some of them, are worth (Kish's effective size)."""
        weight = self.weight[which].sum()
        return round(float(weight / self.weight_squares[which].sum() * weight)) if weight else 0

    def units(self, which: Mask) -> int:
        """The most independent observations that some of these can amount to. A variance takes two."""
        size = self.effective_size(which)
        return size if self.cluster is None else min(size, len(np.unique(self.cluster[which])))

    def take(self, which: Mask | Ints) -> "Rows":
        """Some of the rows. `columns` still describes the whole table."""
        positions = np.flatnonzero(which) if which.dtype == bool else which
        return replace(
            self,
            frame=self.frame[positions],
            count=self.count[positions],
            weight=self.weight[positions],
            weight_squares=self.weight_squares[positions],
            cluster=None if self.cluster is None else self.cluster[positions],
            copies=None if self.copies is None else self.copies[positions],
        )

    def select(self, names: Iterable[str]) -> "Rows":
        """The rows counted again over fewer columns: what `Table.count(names)` would have given."""
        kept = sorted(set(names))
        return self if kept == self.frame.columns else self._recounted(kept)

    def _recounted(self, kept: Sequence[str]) -> "Rows":
        keys = [self.frame[name] for name in kept] + (
            [] if self.cluster is None else [pl.Series(self.cluster)]
        )
        ranks, first = _ranks(keys, len(self))
        count, weight, squares = (
            _sums(ranks, tally) for tally in (self.count, self.weight, self.weight_squares)
        )
        return Rows(
            pl.DataFrame({name: self.frame[name].gather(first) for name in kept}),
            {name: self.columns[name] for name in kept},
            count,
            weight,
            squares,
            None if self.cluster is None else self.cluster[first],
            self.warnings,
            whole=self.whole,
        )


class Part(NamedTuple):
    """Some `lines` of a table, as rows that are neither distinct nor sorted. All parts share cluster keys."""

    rows: Rows
    lines: Ints


def thinned(rows: Rows, share: float, rng: np.random.Generator) -> Rows:
    """Each of the table's rows is kept with probability `share`, as if none had been counted together."""
    count = rng.binomial(np.rint(rows.count).astype(np.int64), share).astype(np.float64)
    kept = count / rows.count
    fewer = replace(rows, count=count, weight=rows.weight * kept, weight_squares=rows.weight_squares * kept)
    return fewer.take(count > 0)


def merged(
    values: dict[str, pl.Series],
    columns: Mapping[str, Column],
    count: Floats,
    weight: Floats | None,
    cluster: Ints | None,
    warnings: tuple[Notice, ...],
) -> Rows:
    """Rows from typed `values` in any order, each standing for `count` rows of one `weight`.

    `values` is emptied as it is copied, so that a large table is never held twice.
    """
    keys = [*values.values(), *(pl.Series(key) for key in (cluster, weight) if key is not None)]
    ranks, first = _ranks(keys, len(count))
    count = _sums(ranks, count)
    del keys, ranks
    frame = pl.DataFrame({name: values.pop(name).rechunk().gather(first) for name in list(values)})
    cluster = None if cluster is None else cluster[first]
    if weight is None:
        return Rows(frame, columns, count, count, count, cluster, warnings)
    # Counts add exactly. Weights do not, so they are added last and in sorted order, whatever the input's.
    weight = weight[first]
    return Rows(frame, columns, count, count * weight, count * weight**2, cluster, warnings)._recounted(
        frame.columns
    )


def merged_beside(
    values: Mapping[str, pl.Series],
    columns: Mapping[str, Column],
    beside: Mapping[str, pl.Series],
    count: Floats,
    weight: Floats | None,
) -> tuple[Rows, pl.DataFrame]:
    """As `merged`, but rows stay apart where the cells `beside` them differ. Those come back row for row."""
    # Sorted by the typed values first, a file's rows fall in the same order as a frame's.
    both = {f"{place:09}": cells for place, cells in enumerate([*values.values(), *beside.values()])}
    rows = merged(both, {key: Column(key, "category", None) for key in both}, count, weight, None, ())
    parts = rows.frame.get_columns()
    typed = pl.DataFrame(dict(zip(values, parts, strict=False)))
    others = pl.DataFrame(dict(zip(beside, parts[len(values) :], strict=True)))
    return replace(rows, frame=typed, columns=columns), others


def _ranks(keys: Sequence[pl.Series], size: int) -> tuple[Ints, Ints]:
    """Each row's place among the distinct rows, sorted by `keys` with blanks first, and a row for each place.

    The keys are packed into one integer, which sorts several times faster than they do.
    """
    packed, span = np.zeros(size, dtype=np.int64), 1
    for key in keys:
        digits, base = _dense(key)
        packed, span = packed * base + digits, span * base
        if span >= size:
            packed, span = _dense(pl.Series(packed))
            if span == size:
                break
    else:
        packed, span = _dense(pl.Series(packed))
    first = np.empty(span, dtype=np.int64)
    first[packed] = np.arange(size)
    return packed, first


def _dense(key: pl.Series) -> tuple[Ints, int]:
    """Codes from 0 in sorted order, and how many there are."""
    if key.dtype == pl.String:  # only the distinct texts need sorting
        key = key.cast(pl.Enum(key.drop_nulls().unique().sort())).to_physical()
    elif key.dtype == pl.Enum:
        key = key.to_physical()
    least, most = key.min(), key.max()
    if isinstance(least, int) and isinstance(most, int) and most - least < len(key):  # no sort is needed
        offsets = (key.cast(pl.Int64) - int(least) + 1).fill_null(0).to_numpy()
        places = np.cumsum(np.bincount(offsets) > 0)
        return (places - 1)[offsets], int(places[-1])
    codes = key.rank("dense").fill_null(0).to_numpy().astype(np.int64) - (not key.has_nulls())
    return codes, int(codes.max(initial=-1)) + 1


def _sums(ranks: Ints, tally: Floats) -> Floats:
    """Added one by one in the order given, so that the thread count cannot change the last digit."""
    return np.bincount(ranks, tally).astype(np.float64, copy=False)
