"""A column's values as codes, from which both a learner's numbers and the table's own values follow."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.words import listed
from askcause.data.columns import MICROSECONDS_A_DAY, Column


@dataclass(frozen=True, eq=False)
class Variable:
    """A discrete variable's code is a position in `values`, where blank is a value too.

    A continuous variable's code is its number, or NaN; `values` then holds only the blank, if there is one.
    """

    column: Column
    values: pl.Series

    @classmethod
    def of(cls, column: Column, cells: pl.Series) -> "Variable":
        kept = cells if column.levels is not None else cells.filter(cells.is_null())
        return cls(column, kept.unique().sort(nulls_last=True))

    @property
    def discrete(self) -> bool:
        return self.column.levels is not None

    @property
    def size(self) -> int:
        """How many values a discrete variable has."""
        return len(self.values)

    def codes(self, cells: pl.Series) -> Floats:
        numbers = self.column.encode(cells)
        blank = cells.is_null().to_numpy()
        known = ~blank | self.values.has_nulls()
        if self.discrete:
            order = np.argsort(self._numbers)
            found = order[np.searchsorted(self._numbers[order], numbers).clip(max=self.size - 1)]
            known &= blank | (self._numbers[found] == numbers)
            numbers = found.astype(float)
        if not known.all():
            strange = [
                "blank" if cell is None else cell for cell in cells.filter(~known).unique().sort().to_list()
            ]
            raise InputError(
                f"In some rows to explain, {self.column.name} is {listed(strange, 'or')}, which it never "
                "is in the study's table, so its effects are unknown. Leave those rows out."
            )
        return numbers

    def numbers(self, codes: Floats) -> Floats:
        """As a learner takes them."""
        return self._numbers[codes.astype(np.int64)] if self.discrete else codes

    def cells(self, codes: Floats) -> pl.Series:
        """As the table holds them."""
        if self.discrete:
            return self.values.gather(codes.astype(np.int64))
        numbers, kind = pl.Series(self.column.name, codes, nan_to_null=True), self.values.dtype
        if self.column.kind == "date":
            return (numbers * MICROSECONDS_A_DAY).round().cast(pl.Int64).cast(pl.Datetime("us")).cast(kind)
        return (numbers.round() if kind.is_integer() else numbers).cast(kind)

    @cached_property
    def _numbers(self) -> Floats:
        return self.column.encode(self.values)


def combinations(variables: Iterable[Variable]) -> float:
    """How many settings these variables have together."""
    return math.prod(float(variable.size) if variable.discrete else math.inf for variable in variables)


def every_setting(variables: Sequence[Variable]) -> Floats:
    """The codes of each combination of discrete variables: a row for each variable, the first the slowest."""
    sizes = [variable.size for variable in variables]
    return np.indices(sizes, dtype=float).reshape(len(sizes), math.prod(sizes))
