"""Counted rows: each distinct row once, sorted, with how many it stands for."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from askcause.kinds import Floats, Ints, Mask
from askcause.notices import Notice
from askcause.table.columns import Column


@dataclass(frozen=True, eq=False)
class Rows:
    """Typed rows, distinct in their values and cluster, in an order that depends on nothing but those.

    `count` says how many of the table's rows each stands for. `weight` is the sum of their survey weights and
    `weight_squares` the sum of the squares; without weights both equal `count`. `cluster` numbers the
    clusters from 0. Blanks are nulls, never NaN.
    """

    frame: pl.DataFrame
    columns: Mapping[str, Column]
    count: Floats
    weight: Floats
    weight_squares: Floats
    cluster: Ints | None = None
    warnings: tuple[Notice, ...] = ()

    def __len__(self) -> int:
        return len(self.count)

    @property
    def total(self) -> int:
        """The number of the table's rows that these stand for."""
        return round(float(self.count.sum()))

    @property
    def weighted(self) -> bool:
        return not np.array_equal(self.count, self.weight)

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
        )

    def select(self, names: Iterable[str]) -> "Rows":
        """The rows counted again over fewer columns: what `Table.count(names)` would have given."""
        kept = sorted(set(names))
        return self if kept == self.frame.columns else self._recounted(kept)

    def _recounted(self, kept: Sequence[str]) -> "Rows":
        keys = [self.frame[name] for name in kept] + (
            [] if self.cluster is None else [pl.Series(self.cluster)]
        )
        order, starts = _runs(keys, len(self))
        count, weight, squares = (
            np.add.reduceat(tally[order], starts) for tally in (self.count, self.weight, self.weight_squares)
        )
        first = order[starts]
        return Rows(
            pl.DataFrame({name: self.frame[name].gather(first) for name in kept}),
            {name: self.columns[name] for name in kept},
            count,
            weight,
            squares,
            None if self.cluster is None else self.cluster[first],
            self.warnings,
        )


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
    order, starts = _runs(keys, len(count))
    del keys
    count, first = np.add.reduceat(count[order], starts), order[starts]
    frame = pl.DataFrame({name: values.pop(name).gather(first) for name in list(values)})
    cluster = None if cluster is None else cluster[first]
    if weight is None:
        return Rows(frame, columns, count, count, count, cluster, warnings)
    # Counts add exactly. Weights do not, so they are added last and in sorted order, whatever the input's.
    weight = weight[first]
    return Rows(frame, columns, count, count * weight, count * weight**2, cluster, warnings)._recounted(
        frame.columns
    )


def _runs(keys: Sequence[pl.Series], size: int) -> tuple[Ints, Ints]:
    """The stable order that sorts rows by `keys`, and where in it each run of equal rows starts."""
    if not keys or not size:
        return np.arange(size), np.arange(min(size, 1))
    # Positions stand in for names, which polars could take for patterns.
    frame = pl.DataFrame({str(position): key for position, key in enumerate(keys)})
    order = frame.select(pl.arg_sort_by(frame.columns, maintain_order=True)).to_series()
    starts = np.arange(size) == 0
    for key in keys:
        ordered = key.gather(order)
        starts[1:] |= ordered[1:].ne_missing(ordered[:-1]).to_numpy()
        if starts.all():
            break
    return order.cast(pl.Int64).to_numpy(), np.flatnonzero(starts)
