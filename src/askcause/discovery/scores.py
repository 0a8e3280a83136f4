"""A column as the few bounded numbers through which its dependence on others is tested."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl
from numpy.polynomial.legendre import legvander

from askcause.core.kinds import Floats, Ints, Mask
from askcause.data.rows import Rows

MOST_LEVELS = 10
HIGHEST_DEGREE = 12
CONTINUOUS_SCORES = 3


@dataclass(frozen=True, eq=False)
class Scored:
    """`count` is 0 in rows where the column is blank. Each line of a matrix is a score of all the rows."""

    values: Floats
    count: Floats
    continuous: bool
    ordered: bool

    @classmethod
    def of(cls, rows: Rows, name: str) -> "Scored":
        column = rows.columns[name]
        values = column.encode(cells(rows, name))
        count = rows.count * ~np.isnan(values)
        return cls(np.nan_to_num(values), count, column.levels is None, column.kind != "category")

    @cached_property
    def filled(self) -> Mask:
        return self.count > 0

    @cached_property
    def codes(self) -> Ints:
        return np.unique(self.values, return_inverse=True)[1]

    @cached_property
    def rank(self) -> Floats:
        return ranks(self.values, self.count)

    @cached_property
    def parts(self) -> Floats:
        """Marks for the rows of each common value, or of each half of a continuous column."""
        if self.continuous:
            return np.array([self.rank < 0.5, self.rank >= 0.5], dtype=float)
        commonest = np.argsort(-np.bincount(self.codes, self.count), kind="stable")[:MOST_LEVELS]
        return np.array(self.codes == commonest[:, None], dtype=float)

    @cached_property
    def scales(self) -> Floats:
        """The column as it is and made bell-shaped, standardised. Relations are often straight in one."""
        from scipy.special import ndtri

        both = np.array([self.values, ndtri(np.clip(self.rank, 1e-9, 1 - 1e-9))])
        share = self.count / max(self.count.sum(), 1)
        both -= (both @ share)[:, None]
        return np.asarray(both * self.filled / np.maximum(np.sqrt(both**2 @ share), 1e-100)[:, None])

    @cached_property
    def curves(self) -> Floats:
        """Ever more wavy functions of a continuous column."""
        return np.vstack([self.scales, waves(self.rank, HIGHEST_DEGREE)])

    def scores(self, residuals: Callable[[Floats], Floats]) -> Floats:
        """A discrete column's values and any trend over them; a trend, a U and a wave for a continuous one.

        Those three are taken over the column's `residuals`, which leaves little else to explain.
        """
        if self.continuous:
            left = min(residuals(self.scales), key=lambda line: float(line**2 @ self.count))
            return waves(ranks(left.round(6), self.count), CONTINUOUS_SCORES)
        if len(self.parts) <= 2:
            return self.parts[:1]
        return np.vstack([self.rank, self.parts]) if self.ordered else self.parts


def cells(rows: Rows, name: str) -> pl.Series:
    """A column without its name, which polars might read as a pattern."""
    return rows.frame[name].alias("cells")


def ranks(values: Floats, count: Floats) -> Floats:
    """From 0 to 1. Ties share their middle rank."""
    codes = np.unique(values, return_inverse=True)[1]
    shares = np.bincount(codes, count) / (count.sum() or 1)
    return np.asarray((np.cumsum(shares) - shares / 2)[codes], dtype=float)


def waves(rank: Floats, degree: int) -> Floats:
    """Legendre's polynomials, from degree 1."""
    return np.ascontiguousarray(legvander(2 * rank - 1, degree).T[1:])
