"""A smooth curve in the dose, fitted by a regression that holds the covariates level along it."""

from collections.abc import Sequence

import numpy as np

from askcause.estimate.intervals import Estimate, mean
from askcause.estimate.splines import Spline, heaps
from askcause.kinds import Floats
from askcause.table.rows import Rows

BENDS = 16
BENDS_OF_A_MODIFIER = 3
# Prior variances are this many times those that predict best, which leaves a bias well inside the interval.
UNDERSMOOTHING = 16
# However straight the data look, this many of the curve's directions are at least half free.
FREEST_DIRECTIONS = 2
ROUNDS = 30
FREE, LEVELLED, BEND, TILT, WARP = range(5)


class Curve:
    """A ridge regression of `target` on a spline of the dose, on the covariates, and on products of the two.

    Covariates are centred, so the spline alone is the mean over all rows. Read at a dose, the regression is a
    weighted sum of `target`. Its weights gather round that dose and balance the covariates, as inverse densities
    would; where no such weights exist they stay bounded, and the answer leans on the outcome model.

    Args:
        indices: Rows of numbers that say which doses each row tends to get.
        covariates: More rows of numbers to be held level.
        guide: What sets the penalties: the outcome, less what does not depend on the dose. A model's
            residuals would not do, since they look smooth exactly where it has followed the noise.
    """

    def __init__(
        self,
        rows: Rows,
        doses: Floats,
        indices: Sequence[Floats],
        covariates: Floats,
        target: Floats,
        guide: Floats,
    ) -> None:
        self.rows = rows
        # On the scale of independent rows of equal weight.
        weight = rows.weight * rows.weight.sum() / rows.weight_squares.sum()
        self.heaps = heaps(doses, weight)
        self.fine, self.coarse = (Spline.over(doses, weight, bends) for bends in (BENDS, BENDS_OF_A_MODIFIER))
        self.modifiers = _centred(_curves_of(indices, weight), weight)
        self.levelled = np.vstack([self.modifiers, _centred(covariates, weight)])
        blocks = self._blocks(doses, self.levelled, self.modifiers)
        family = np.repeat(np.arange(len(blocks)), [len(block) for block in blocks])
        self.matrix = np.vstack(blocks)
        del blocks
        gram = (self.matrix * weight) @ self.matrix.T
        spread = np.sqrt(_prior_variances(gram, self.matrix, guide, weight, family))
        self.inverse = _posterior(gram, spread)
        self.coefficients = self.inverse @ (self.matrix @ (weight * _centred(target, weight)))
        self.coefficients[0] += np.average(target, weights=weight)
        self.parts = [self.coefficients[family == one] for one in (LEVELLED, TILT, WARP)]
        self.freedom = float((self.inverse * gram).sum(axis=1)[np.isin(family, (FREE, BEND))].sum())
        leverage = ((self.inverse @ self.matrix) * self.matrix).sum(axis=0) * weight / rows.count
        residual = (target - self.coefficients @ self.matrix) / np.sqrt(1 - np.minimum(leverage, 0.9))
        self.pull = residual * weight / rows.weight

    def at(self, dose: float, offset: Floats) -> Estimate:
        """The mean over the rows of the curve at `dose`, plus `offset`."""
        one = np.array([dose])
        centre = np.zeros((len(self.levelled), 1)), np.zeros((len(self.modifiers), 1))
        column = np.vstack(self._blocks(one, *centre))[:, 0]
        own = offset + column @ self.coefficients + self.parts[0] @ self.levelled
        for part, shapes in zip(self.parts[1:], (self._plain(one), self.coarse.bends(one)), strict=True):
            own += shapes[:, 0] @ part.reshape(len(shapes), len(self.modifiers)) @ self.modifiers
        return mean(own, self.rows) + Estimate(0, column @ self.inverse @ self.matrix * self.pull, self.rows)

    def _plain(self, doses: Floats) -> Floats:
        return np.vstack([self.fine.line(doses), doses == self.heaps[:, None]])

    def _blocks(self, doses: Floats, levelled: Floats, modifiers: Floats) -> list[Floats]:
        plain = self._plain(doses)
        products = [
            (shapes[:, None] * modifiers).reshape(-1, len(doses))
            for shapes in (plain, self.coarse.bends(doses))
        ]
        return [np.vstack([np.ones(len(doses)), plain]), levelled, self.fine.bends(doses), *products]


def _curves_of(indices: Sequence[Floats], weight: Floats) -> Floats:
    curves = [np.empty((0, len(weight)))]
    for index in indices:
        spline = Spline.over(index, weight, BENDS_OF_A_MODIFIER)
        curves += [spline.line(index), spline.bends(index) / BENDS_OF_A_MODIFIER]
    return np.vstack(curves)


def _centred(values: Floats, weight: Floats) -> Floats:
    return np.asarray(values - (values @ weight / weight.sum())[..., None])


def _posterior(gram: Floats, spread: Floats) -> Floats:
    """The inverse of the penalised Gram matrix, scaled so that huge and tiny priors both invert well."""
    scale = 1 / np.sqrt(np.diag(gram) + 1 / spread**2)
    scaled = gram * np.outer(scale, scale)
    np.fill_diagonal(scaled, 1 + 1e-12)
    return np.asarray(np.linalg.inv(scaled) * np.outer(scale, scale))


def _prior_variances(gram: Floats, matrix: Floats, guide: Floats, weight: Floats, family: Floats) -> Floats:
    """Each coefficient's prior variance over the noise's: MacKay's fixed point for each family, made wider."""
    guide = _centred(guide, weight)
    moments, squares = matrix @ (weight * guide), weight @ guide**2
    least = np.array([1e6, 1e2, *(_least_variance(gram, family, one) for one in (BEND, TILT, WARP))])
    variance, learnt = least * UNDERSMOOTHING, np.arange(len(least)) >= BEND
    for _ in range(ROUNDS):
        inverse = _posterior(gram, np.sqrt(variance[family]))
        coefficients, freedom = inverse @ moments, (inverse * gram).sum(axis=1)
        unexplained = squares - 2 * coefficients @ moments + coefficients @ gram @ coefficients
        noise = max(unexplained, 1e-9 * squares, 1e-300) / max(weight.sum() - freedom.sum(), 1)
        size, used = (np.bincount(family, part, len(least)) for part in (coefficients**2, freedom))
        variance = np.where(learnt, np.clip(size / noise / np.maximum(used, 1e-9), least / 1e3, 1e6), least)
    return np.asarray(np.maximum(variance * np.where(learnt, UNDERSMOOTHING, 1), least)[family])


def _least_variance(gram: Floats, family: Floats, one: int) -> float:
    """The prior variance that half frees a family's best-measured directions, given the families before it."""
    own, earlier = family == one, family < one
    if not own.any():
        return 1.0
    shared = gram[np.ix_(earlier, own)]
    inverse = _posterior(gram[np.ix_(earlier, earlier)], np.where(family[earlier] < BEND, 1e2, 1e-9))
    information = np.linalg.eigvalsh(gram[np.ix_(own, own)] - shared.T @ inverse @ shared)
    return 1 / max(float(information[-FREEST_DIRECTIONS if one == BEND else -1 :][0]), 1e-2)
