"""How a column was read, and its storable encoding as numbers."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from askcause.core.kinds import Floats, Value

Kind: TypeAlias = Literal["number", "category", "date"]

MOST_DISCRETE_VALUES = 10
MICROSECONDS_A_DAY = 86_400e6


@dataclass(frozen=True)
class Column:
    """`levels` are the values of a discrete column in order, without blanks; a continuous column has None.

    A category is always discrete; a number or a date is if it has at most `MOST_DISCRETE_VALUES` values.
    `reading` tells the user how the cells were understood.
    """

    name: str
    kind: Kind
    levels: tuple[Value, ...] | None
    reading: str = ""

    @property
    def categories(self) -> int:
        """How many unordered codes `encode` gives; 0 where they can be read as numbers."""
        return len(self.levels) if self.kind == "category" and self.levels and len(self.levels) > 2 else 0

    def encode(self, values: pl.Series) -> Floats:
        """Numbers as they are, dates as days, categories by position. Blank and unseen values are NaN."""
        if self._labels and values.dtype in (pl.String, pl.Enum):  # several times faster than what follows
            values = values.cast(self._labels, strict=False).to_physical()
        elif self.kind == "category" and self.levels:
            codes = {level: float(code) for code, level in enumerate(self.levels)}
            values = values.replace_strict(codes, default=None, return_dtype=pl.Float64)
        elif self.kind == "date":
            values = values.cast(pl.Datetime("us")).dt.epoch("us") / MICROSECONDS_A_DAY
        return values.cast(pl.Float64).to_numpy()

    @property
    def _labels(self) -> pl.Enum | None:
        is_text = self.kind == "category" and self.levels and isinstance(self.levels[0], str)
        return _enum(self.levels) if is_text else None


@lru_cache(256)
def _enum(levels: tuple[str, ...]) -> pl.Enum:
    return pl.Enum(levels)


def few_values(values: pl.Series) -> bool:
    """Whether numbers or dates are discrete. A glance settles it for most that are not."""
    return all(part.drop_nulls().n_unique() <= MOST_DISCRETE_VALUES for part in (values.head(1000), values))


def encode(frame: pl.DataFrame, columns: Sequence[Column]) -> Floats:
    """A matrix with one column for each of `columns`, matched by name."""
    matrix = np.empty((frame.height, len(columns)), order="F")
    for position, column in enumerate(columns):
        matrix[:, position] = column.encode(frame[column.name])
    return matrix
