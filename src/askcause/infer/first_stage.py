"""Least squares on covariates and instruments, and many instruments made into one."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.words import listed
from askcause.data.rows import Rows
from askcause.fit.folds import lies_within
from askcause.infer.features import features_of
from askcause.infer.weighted import quantiles

MOST_CATEGORIES = 2_000
ROWS_FOR_A_CATEGORY = 5
BANDS = 10
_RIDGE = 1e-9
_CELLS_AT_ONCE = 2_000_000


class LeastSquares:
    """A weighted regression on a sparse matrix, whose columns may repeat each other."""

    def __init__(self, matrix: Any, weight: Floats) -> None:
        self.matrix, self._weight = matrix, weight
        gram = (matrix.T @ matrix.multiply(weight[:, None])).toarray()
        scale = np.outer(*[np.sqrt(np.where(gram.diagonal() > 0, gram.diagonal(), 1))] * 2)
        self.inverse: Floats = np.linalg.inv(gram / scale + _RIDGE * np.eye(len(gram))) / scale
        self.rank = round(float((self.inverse * gram).sum()))

    @classmethod
    def on(cls, rows: Rows, covariates: Sequence[str]) -> "LeastSquares":
        """On a constant, each number, and a mark for each category, while there are rows enough for those."""
        from scipy import sparse

        room = min(MOST_CATEGORIES, rows.independent.sum() / ROWS_FOR_A_CATEGORY)
        blocks = [sparse.csr_array(np.ones((len(rows), 1)))]
        for name in sorted(covariates, key=lambda name: rows.columns[name].categories):
            values = _values(rows, name)
            block = _marks(_codes(values)) if rows.columns[name].categories else _line(values)
            if (room := room - block.shape[1]) >= 0:
                blocks.append(block)
        return cls(sparse.hstack(blocks, format="csr"), rows.weight)

    def fitted(self, target: Floats) -> Floats:
        return np.asarray(self.matrix @ (self.inverse @ (self.matrix.T @ (self._weight * target))))


class Jackknife:
    """What the instruments add to the covariates in predicting a row, learnt from the other rows.

    For judges this is their leniency in their other cases. With its own row in, a prediction would hold some
    of what confounds that row (Angrist, Imbens and Krueger, 1999; Kolesár, 2013). A row's whole cluster is
    left out too, unless the instrument's categories lie within clusters.
    """

    def __init__(self, rows: Rows, instruments: Sequence[str], covariates: LeastSquares) -> None:
        from scipy import sparse

        codes = [_groups(rows, name) for name in instruments]
        if (categories := sum(int(code.max()) + 1 for code in codes)) > MOST_CATEGORIES:
            raise InputError(
                f"As an instrument, {listed(instruments)} has {categories:,} categories, and the limit is "
                f"{MOST_CATEGORIES:,}. Merge similar ones, or use a number that describes them."
            )
        lines = [_line(_values(rows, name)) for name in instruments if not rows.columns[name].categories]
        self._matrix = sparse.hstack([covariates.matrix, *lines, *map(_marks, codes)], format="csr")
        both, shared = LeastSquares(self._matrix, rows.weight), len(covariates.inverse)
        self._added = both.inverse - np.pad(covariates.inverse, (0, len(both.inverse) - shared))
        self.columns = both.rank - covariates.rank
        self._weight, cluster = rows.weight, rows.cluster
        if cluster is None or any(lies_within(code, cluster, rows.count) for code in codes):
            self._unit, self._own = np.arange(len(rows)), rows.weight / rows.independent
        else:
            self._unit, self._own = _codes(cluster), rows.weight

    def fitted(self, target: Floats) -> Floats:
        """With each row's own part left in."""
        return np.asarray(self._matrix @ (self._added @ (self._matrix.T @ (self._weight * target))))

    def held_out(self, target: Floats) -> Floats:
        """`target` is a residual, from which the covariates' part has been taken."""
        matrix, unit = self._matrix, self._unit
        totals = _marks(unit).T.tocsr() @ matrix.multiply((self._own * target)[:, None]).tocsr()
        batches = np.array_split(np.arange(len(unit)), len(unit) * len(self._added) // _CELLS_AT_ONCE + 1)
        own = [totals[unit[batch]].multiply(matrix[batch] @ self._added).sum(axis=1) for batch in batches]
        return np.asarray(self.fitted(target) - np.concatenate(own))


def _groups(rows: Rows, name: str) -> Ints:
    """Categories, whole numbers that may be codes for them, or else bands of a number."""
    values = _values(rows, name)
    codes, room = _codes(values), min(MOST_CATEGORIES / 2, rows.independent.sum() / ROWS_FOR_A_CATEGORY / 2)
    if rows.columns[name].levels is not None or (codes.max() < room and (values % 1 == 0).all()):
        return codes
    return _codes(np.searchsorted(quantiles(values, rows.weight, np.arange(1, BANDS) / BANDS), values))


def _values(rows: Rows, name: str) -> Floats:
    return features_of(rows, [name]).values[:, 0]


def _codes(values: Floats | Ints) -> Ints:
    return np.unique(values, return_inverse=True)[1]


def _marks(codes: Ints) -> Any:
    from scipy import sparse

    return sparse.csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))


def _line(values: Floats) -> Any:
    """The number about its mean, with a mark for any blanks."""
    from scipy import sparse

    blank = np.isnan(values)
    centred = np.where(blank, 0, values - (0 if blank.all() else np.nanmean(values)))
    return sparse.csr_array(np.column_stack([centred, blank] if blank.any() else [centred]))
