"""Holding variables fixed: what is left of a score once they have explained what they can."""

from collections.abc import Callable, Sequence

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.data.rows import Rows
from askcause.discovery.scores import Scored, ranks, waves
from askcause.fit.cells import cell_numbers

ROWS_PER_TERM = 10
INDEX_DEGREE = 7
_ROUNDING = 1e-7


class Held:
    """Discrete variables are held by strata, which is exact however thin those are; continuous ones by
    least squares, within the strata, on products of polynomials. Rows outside `kept` count for nothing.
    """

    def __init__(self, given: Sequence[Scored], rows: Rows, kept: Mask, most_terms: int) -> None:
        self.weight, self.weight_squares = rows.weight * kept, rows.weight_squares * kept
        discrete = [variable.codes for variable in given if not variable.continuous]
        self._stratum = cell_numbers(np.array(discrete, dtype=float).reshape(-1, len(rows)).T)[0]
        self._stratum_weight = np.maximum(np.bincount(self._stratum, self.weight), 1e-300)
        units = _units(self._stratum, rows, kept)
        free = float(np.maximum(np.bincount(self._stratum, rows.count * kept) - 1, 0).sum())
        self._terms = _terms(given, min(most_terms, int(free / ROWS_PER_TERM)), len(rows))
        self._terms -= self.stratum_means(self._terms)
        self._fit = _least_squares(self._terms, self.weight)
        straight = [variable.scales[0] for variable in given if variable.continuous]
        self._straight = np.array(straight) if 1 < len(straight) < len(self._terms) else None
        self.widening: Floats = (units / np.maximum(units - 1, 1))[self._stratum]
        """Residuals are smaller than errors, since their own rows were fitted. This restores the variance."""
        self.widening /= 1 - len(self._terms) / max(free, 1)
        self.windows = np.vstack([np.ones(len(rows)), *(variable.parts for variable in given)])
        """All the rows, then each part of each variable, since a dependence may change sign with those."""

    def residuals(self, scores: Floats) -> Floats:
        left = self._unexplained(scores)
        if self._straight is not None:
            # A curve of a weighted sum, as a logistic model is, would take very many products.
            index = _least_squares(self._straight, self.weight)(scores[:1] - self.stratum_means(scores[:1]))
            curves = self._unexplained(waves(ranks(index[0].round(9), self.weight), INDEX_DEGREE))
            left -= _least_squares(curves, self.weight)(left)
        return np.where(np.abs(left) > _ROUNDING, left, 0)

    def _unexplained(self, scores: Floats) -> Floats:
        left = scores - self.stratum_means(scores)
        return np.asarray(left - self._fit(left))

    def stratum_means(self, scores: Floats) -> Floats:
        sums = np.array([np.bincount(self._stratum, self.weight * score) for score in scores])
        means = sums.reshape(-1, len(self._stratum_weight)) / self._stratum_weight
        return np.asarray(means.take(self._stratum, axis=1))


def _least_squares(terms: Floats, weight: Floats) -> Callable[[Floats], Floats]:
    """The function that gives, for each line of a matrix, its nearest combination of `terms`."""
    scaled = terms * np.sqrt(weight)
    inverse = np.linalg.pinv(scaled @ scaled.T, 1e-11, hermitian=True)
    return lambda lines: (lines * weight) @ terms.T @ inverse @ terms


def _units(stratum: Ints, rows: Rows, kept: Mask) -> Floats:
    """How many independent rows, or clusters, each stratum has."""
    if rows.cluster is None:
        return np.bincount(stratum, rows.count * kept).astype(float)
    strata = stratum.max() + 1
    present = np.unique((rows.cluster * strata + stratum)[kept]) % strata
    return np.bincount(present, minlength=strata).astype(float)


def _terms(given: Sequence[Scored], most: int, size: int) -> Floats:
    """The `most` simplest products that hold a curve. The costs of a product's factors multiply."""
    products: list[tuple[int, tuple[Floats, ...]]] = []
    for variable in sorted(given, key=lambda variable: not variable.continuous):
        if variable.continuous:
            factors, bases = list(enumerate(variable.curves, start=2)), [(1, ()), *products]
        else:
            factors, bases = [(2, part) for part in variable.parts[1:]], products
        longer = [(cost * more, (*base, factor)) for cost, base in bases for more, factor in factors]
        products = sorted(products + longer, key=lambda product: product[0])[:most]
    terms = np.ones((len(products), size))
    for term, (_, parts) in zip(terms, products, strict=True):
        for part in parts:
            term *= part
    return terms
