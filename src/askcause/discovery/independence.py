"""One test of conditional independence, for any mix of types: a generalised covariance measure.

If x and y are independent given z, then what z leaves unexplained of any score of x is uncorrelated with what
it leaves of any score of y, in all the rows and in any part of them that z picks out. The test looks for the
clearest such correlation, and pays for the search by Bonferroni's rule.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats
from askcause.data.columns import encode
from askcause.data.rows import Rows
from askcause.discovery.holding import Held
from askcause.discovery.scores import Scored
from askcause.fit import CrossFitter, Features

# Where the variables held fixed leave less than this share of a score's variance, they determine it.
_LEAST_VARIANCE = 1e-12


@dataclass(frozen=True)
class Dependence:
    """The clearest correlation found: `place` says in which window, and between which two scores."""

    log_p: float
    strength: float
    place: tuple[int, int, int]

    @property
    def p_value(self) -> float:
        return math.exp(min(self.log_p, 0))


class Tester:
    """Tests on one table. Each uses the rows that have all of its variables."""

    def __init__(self, rows: Rows, most_terms: int) -> None:
        self.rows, self._most_terms = rows, most_terms
        self._scored = {name: Scored.of(rows, name) for name in rows.columns}
        self._last: tuple[object, Held] | None = None

    def test(self, x: str, y: str, given: Sequence[str]) -> Dependence | None:
        """None where no two rows that agree on `given` differ in both `x` and `y`."""
        held = self._held(x, y, given)
        left_x, left_y = (held.residuals(self._scored[name].scores(held.residuals)) for name in (x, y))
        evidence, correlation = self._compare(left_x, left_y, held, held.windows)
        if np.isnan(evidence).all():
            return None
        log_p = _log_tail(evidence) + _log_search(evidence.shape)
        window, i, j = map(int, np.unravel_index(np.nanargmin(log_p), log_p.shape))
        return Dependence(float(log_p[window, i, j]), float(correlation[window, i, j]), (window, i, j))

    def retest(self, x: str, y: str, given: Sequence[str], found: Dependence, seed: int) -> Dependence:
        """The weaker of `found` and what is left of it when cross-fitted trees hold `given` fixed instead.

        Polynomials miss steps and kinks, and what they miss in both variables looks like dependence.
        """
        rows, held, (window, *which) = self.rows, self._held(x, y, given), found.place
        columns = [rows.columns[name] for name in given]
        features = Features(encode(rows.frame, columns), tuple(column.categories for column in columns))
        fitter = CrossFitter(rows.count, rows.weight, rows.cluster, None, seed)

        def residuals(lines: Floats) -> Floats:
            return np.array([fitter.fit(features, line, held.weight > 0).residuals() for line in lines])

        scores = [self._scored[name].scores(residuals) for name in (x, y)]
        left_x, left_y = (residuals(lines[[line]]) for lines, line in zip(scores, which, strict=True))
        evidence, correlation = self._compare(left_x, left_y, held, held.windows[[window]])
        search = _log_search((len(held.windows), *map(len, scores)))[window].item()
        log_p = _log_tail(np.nan_to_num(evidence)).item() + search
        return Dependence(log_p, correlation.item(), found.place) if log_p > found.log_p else found

    def _held(self, x: str, y: str, given: Sequence[str]) -> Held:
        """Tests in a row often hold the same variables fixed, and then share the work."""
        gappy = sorted(name for name in (x, y, *given) if not self._scored[name].filled.all())
        key = (tuple(given), gappy)
        if self._last is None or self._last[0] != key:
            kept = np.all([np.ones(len(self.rows), bool), *(self._scored[n].filled for n in gappy)], axis=0)
            self._last = key, Held([self._scored[n] for n in given], self.rows, kept, self._most_terms)
        return self._last[1]

    def _compare(self, x: Floats, y: Floats, held: Held, windows: Floats) -> tuple[Floats, Floats]:
        """For each window and pair of scores: the covariance in standard errors, and as a correlation."""

        def summed(of_x: Floats, of_y: Floats, weight: Floats) -> Floats:
            return np.array([(of_x * (weight * window)) @ of_y.T for window in windows])

        squares_x, squares_y, spread = x**2, y**2, held.weight_squares * held.widening
        covariance = summed(x, y, held.weight)
        # The observed variance is too small where a rare pair of values happens not to occur. The variance
        # that independence implies is too small where one does occur, or spreads vary. The larger is safe.
        observed = summed(squares_x, squares_y, spread)
        implied = summed(squares_x, held.stratum_means(squares_y), spread)
        variance = np.maximum(observed, implied)
        if self.rows.cluster is not None:
            variance = np.maximum(variance, self._between_clusters(x, y, held, windows))
        weight = windows * held.weight
        scale = (weight @ squares_x.T)[:, :, None] * (weight @ squares_y.T)[:, None, :]
        varies = (variance > 0) & (scale > _LEAST_VARIANCE * weight.sum(axis=1)[:, None, None] ** 2)
        size = np.abs(covariance)
        evidence = size / np.sqrt(np.where(varies, variance, np.nan))
        return evidence, np.minimum(size / np.sqrt(np.where(varies, scale, np.inf)), 1)

    def _between_clusters(self, x: Floats, y: Floats, held: Held, windows: Floats) -> Floats:
        from scipy.sparse import csr_array

        places = (self.rows.cluster, np.arange(len(self.rows)))
        products = np.ascontiguousarray((x[:, None] * y[None]).reshape(-1, len(self.rows)).T)
        weight = held.weight * np.sqrt(held.widening)
        sums = (csr_array((weight * window, places)) @ products for window in windows)
        return np.array([(part**2).sum(axis=0).reshape(len(x), len(y)) for part in sums])


def _log_tail(evidence: Floats) -> Floats:
    """The logarithm of the two-sided p-value, which still tells strong findings apart."""
    from scipy.special import log_ndtr

    return np.asarray(log_ndtr(-evidence) + math.log(2))


def _log_search(shape: Sequence[int]) -> Floats:
    """Bonferroni's factor for each window. The first, of all rows, gets half of the level."""
    windows, of_x, of_y = shape
    factors = [2] + [2 * (windows - 1)] * (windows - 1) if windows > 1 else [1]
    return np.asarray(np.log(np.array(factors, dtype=float) * of_x * of_y)).reshape(-1, 1, 1)
