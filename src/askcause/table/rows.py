"""Counted rows: each distinct row once, sorted, with how many it stands for."""

from collections.abc import Iterable, Mapping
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
        if kept == self.frame.columns:
            return self
        # Positions stand in for names, so that no name of the user's can clash with a tally's.
        keys = {str(position): self.frame[name] for position, name in enumerate(kept)}
        if self.cluster is not None:
            keys["cluster"] = pl.Series(self.cluster)
        tallies = {"count": self.count, "weight": self.weight, "squares": self.weight_squares}
        merged = pl.DataFrame({**keys, **tallies}).group_by(list(keys)).sum().sort(list(keys))
        return replace(
            self,
            frame=pl.DataFrame({name: merged[str(position)] for position, name in enumerate(kept)}),
            columns={name: self.columns[name] for name in kept},
            count=merged["count"].to_numpy(),
            weight=merged["weight"].to_numpy(),
            weight_squares=merged["squares"].to_numpy(),
            cluster=None if self.cluster is None else merged["cluster"].to_numpy(),
        )
