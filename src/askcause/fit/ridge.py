"""Ridge regression as a normal prior on the coefficients, from a Gram matrix."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints

MOST_CROSSED_GROUPS = 1_000
MOST_INVERTED_WHOLE = 64


@dataclass(frozen=True, eq=False)
class Posterior:
    """Its covariance is `root.T @ root`. `freedom` is each coefficient's share of the degrees of freedom."""

    root: Floats
    freedom: Floats

    @classmethod
    def of(cls, gram: Floats, variances: Floats) -> "Posterior":
        """Cholesky's factor is as exact for huge and tiny prior variances as for like ones."""
        from scipy.linalg.lapack import dpotrf

        precision = gram.T.copy(order="F")
        np.fill_diagonal(precision, (np.diag(gram) + 1 / variances) * (1 + 1e-10))
        factor, failed = dpotrf(precision, lower=True, overwrite_a=True)
        if failed:
            raise np.linalg.LinAlgError("A Gram matrix is not positive definite.")
        root = _inverse(factor)
        return cls(root, np.maximum(1 - np.einsum("ij,ij->j", root, root) / variances, 1e-12))

    def mean(self, moments: Floats) -> Floats:
        return np.asarray(self.root.T @ (self.root @ moments))


def _inverse(lower: Floats) -> Floats:
    """Of a triangular matrix, in place and by halves: matrix products are faster than LAPACK's routine."""
    from scipy.linalg.lapack import dtrtri

    if len(lower) <= MOST_INVERTED_WHOLE:
        lower[:] = dtrtri(lower, lower=True)[0]
    else:
        half = len(lower) // 2
        first, second = _inverse(lower[:half, :half]), _inverse(lower[half:, half:])
        lower[half:, :half] = -(second @ lower[half:, :half] @ first)
    return lower


class GroupEffects:
    """An intercept for each group of some columns, solved out of the normal equations by sparse algebra.

    Blanks, and the rarest groups of any column but the first, get none.

    Attributes:
        codes: Each row's group in each column, or -1.
        sizes: How many groups each column has.
    """

    def __init__(self, codes: Sequence[Ints], sizes: Sequence[int]) -> None:
        from scipy.sparse import csr_array, vstack

        blocks = []
        for place, (code, size) in enumerate(zip(codes, sizes, strict=True)):
            commonest = np.argsort(-np.bincount(code[code >= 0], minlength=size), kind="stable")
            rows = np.flatnonzero(np.isin(code, commonest[: MOST_CROSSED_GROUPS if place else None]))
            blocks.append(csr_array((np.ones(len(rows)), (code[rows], rows)), shape=(size, len(code))))
        self.marks, self.column_of = vstack(blocks).tocsr(), np.repeat(np.arange(len(sizes)), sizes)

    def weigh(self, design: Floats, weight: Floats) -> None:
        """Take the products of the groups' marks with themselves and with a transposed `design`."""
        weighted = self.marks.multiply(weight).tocsr()
        self.gram, self.cross = (weighted @ self.marks.T).tocsc(), weighted.astype(np.float32) @ design.T

    def absorbed(self, gram: Floats, moments: Floats, sums: Floats, ratios: Floats) -> tuple[Floats, Floats]:
        """The other coefficients' equations, given each column's prior variance over the noise's."""
        from scipy.sparse import diags_array
        from scipy.sparse.linalg import splu

        penalty, mass = 1 / ratios[self.column_of], self.gram.diagonal()
        solver = splu((self.gram + diags_array(penalty)).tocsc(), "MMD_AT_PLUS_A", diag_pivot_thresh=0)
        self._means, self._slopes = solver.solve(self.marks @ sums), solver.solve(self.cross.astype(float))
        self.freedom = np.bincount(self.column_of, mass / (mass + penalty))
        return gram - self.cross.T @ self._slopes, moments - self.cross.T @ self._means

    def given(self, coefficients: Floats) -> Floats:
        """The intercepts, once the equations that were last `absorbed` are solved."""
        return np.asarray(self._means - self._slopes @ coefficients)
