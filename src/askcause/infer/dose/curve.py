"""A smooth curve in the dose, fitted by a regression that balances the covariates along it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.data.rows import Rows
from askcause.fit.ridge import Posterior
from askcause.infer.dose.splines import Spline, heaps
from askcause.infer.intervals import Estimate, mean

MOST_BENDS, BENDS_OF_A_MODIFIER = 60, 3
# Prior variances are this many times those that predict best, which keeps the bias well inside the interval.
UNDERSMOOTHING = 16
# However straight the data look, this many of the curve's shapes are at least half free.
FREEST_SHAPES = 2
ROUNDS = 30
ROWS_AT_ONCE = 8_192
# The families of columns, each with one penalty. The last two are products of dose and covariates.
LINE, BALANCED, BEND, LINE_BY_INDEX, BEND_BY_INDEX = range(5)


class DoseDesign:
    """A spline of the dose, the covariates, and products of the two. It keeps no rows, and serves any.

    The covariates are centred, so the spline alone gives the mean over all rows.

    Args:
        indices: Numbers that say which doses each row tends to get. The curve may differ along them.
        covariates: More rows of numbers, to be balanced.
    """

    def __init__(
        self, doses: Floats, indices: Sequence[Floats], covariates: Floats, weight: Floats, bends: int
    ) -> None:
        self.heaps, self.has_covariates = heaps(doses, weight), len(covariates) > 0
        self.fine, self.coarse = (Spline.over(doses, weight, one) for one in (bends, BENDS_OF_A_MODIFIER))
        self._splines = [Spline.over(index, weight, BENDS_OF_A_MODIFIER) for index in indices]
        uncentred = self._uncentred(indices, covariates)
        self._centre = (uncentred @ weight / weight.sum())[:, None]
        self.modifiers = len(uncentred) - len(covariates)
        sizes = [len(block) for block in self._blocks(doses[:1], self._centre)]
        self.family = np.repeat(np.arange(len(sizes)), sizes)

    def balanced(self, indices: Sequence[Floats], covariates: Floats) -> Floats:
        return np.asarray(self._uncentred(indices, covariates) - self._centre)

    def parts(self, doses: Floats, balanced: Floats) -> Iterator[tuple[slice, Floats]]:
        """Some rows at a time, with their design matrix transposed."""
        for start in range(0, len(doses), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            yield part, np.vstack(self._blocks(doses[part], balanced[:, part]))

    def at(self, doses: Floats) -> Floats:
        """For each dose, the mean column of all the rows if they had it."""
        return np.vstack(self._blocks(doses, np.zeros((len(self._centre), len(doses)))))

    def departures(self, coefficients: Floats, dose: float, balanced: Floats) -> Floats:
        """How far each row's fitted value at `dose` lies from their mean."""
        width = len(balanced)
        # A fitted value is linear in the covariates, so one step along each gives its slope.
        steps = np.vstack(self._blocks(np.full(width, dose), np.eye(width))) - self.at(np.array([dose]))
        return np.asarray(coefficients @ steps @ balanced)

    def _uncentred(self, indices: Sequence[Floats], covariates: Floats) -> Floats:
        pairs = zip(self._splines, indices, strict=True)
        curves = [
            np.vstack([one.line(index), one.bends(index) / BENDS_OF_A_MODIFIER]) for one, index in pairs
        ]
        return np.vstack([*curves, covariates])

    def _blocks(self, doses: Floats, balanced: Floats) -> list[Floats]:
        plain, modifiers = (
            np.vstack([self.fine.line(doses), doses == self.heaps[:, None]]),
            balanced[: self.modifiers],
        )
        products = [
            (shapes[:, None] * modifiers).reshape(len(shapes) * len(modifiers), len(doses))
            for shapes in (plain, self.coarse.bends(doses))
        ]
        return [np.vstack([np.ones(len(doses)), plain]), balanced, self.fine.bends(doses), *products]


class DoseBasis:
    """Some rows, and the design that suits them."""

    def __init__(self, rows: Rows, doses: Floats, indices: Sequence[Floats], covariates: Floats) -> None:
        self.rows, self.doses = rows, doses
        # On the scale of independent rows of equal weight.
        copies = rows.count / rows.independent
        self.weight = rows.weight * rows.weight.sum() / (rows.weight_squares @ copies)
        bends = min(round(5 * rows.independent.sum() ** 0.2), MOST_BENDS)
        self.design = DoseDesign(doses, indices, covariates, self.weight, bends)
        self.balanced, self.family = self.design.balanced(indices, covariates), self.design.family

    def parts(self) -> Iterator[tuple[slice, Floats]]:
        return self.design.parts(self.doses, self.balanced)


@dataclass(frozen=True, eq=False)
class Regression:
    """A fitted ridge regression, with its coefficients' prior `variances` and the Gram matrix of its rows."""

    design: DoseDesign
    level: float
    coefficients: Floats
    gram: Floats
    variances: Floats

    def scores(self, asked: Floats, doses: Floats, balanced: Floats, target: Floats, growth: float) -> Floats:
        """For each dose `asked`, scores whose mean over a table `growth` times as long is its own curve.

        That mean is one Newton step from this fit towards the table's, whose prior weighs so much less.
        """
        design, coefficients = self.design, self.coefficients
        columns, size = design.at(asked).T, self.gram[0, 0]
        kernel = size * columns @ _covariance(self.gram, self.variances * growth)
        scores = np.array([design.departures(coefficients, dose, balanced) for dose in asked])
        for part, matrix in design.parts(doses, balanced):
            scores[:, part] += kernel @ matrix * (target[part] - self.level - coefficients @ matrix)
        return np.asarray(scores + (self.level + columns @ coefficients)[:, None])


@dataclass(frozen=True, eq=False)
class Curve:
    """The mean at each dose asked about, the curve's degrees of freedom, and the doses given a step."""

    means: list[Estimate]
    freedom: float
    heaps: Floats
    regression: Regression


def fit_curve(
    basis: DoseBasis, target: Floats, guide: Floats, offsets: Sequence[tuple[float, Floats]]
) -> Curve:
    """A ridge regression of `target`, averaged over the rows at each dose of `offsets`, plus its offset.

    Read at a dose, the regression is a weighted sum of `target`. Its weights gather round that dose and
    balance the covariates, as inverse densities would. Where no such weights exist they stay bounded, and
    the answer leans on the outcome model.

    The penalties leave room for the shapes of `guide` too: the outcome, less what does not depend on the
    dose. A model's residuals alone would not do, since they look plain where it has followed the noise.
    """
    rows, weight = basis.rows, basis.weight
    level = np.average(target, weights=weight)
    targets = np.array([target - level, guide - np.average(guide, weights=weight)])
    gram, moments = np.zeros((len(basis.family),) * 2), np.zeros((2, len(basis.family)))
    for part, matrix in basis.parts():
        weighted = matrix * weight[part]
        gram += weighted @ matrix.T
        moments += targets[:, part] @ weighted.T
    least = _least_variances(gram, basis.family)
    wanted = [
        _best_variances(gram, one, float(squares), float(weight.sum()), basis.family, least)
        for one, squares in zip(moments, targets**2 @ weight, strict=True)
    ]
    variances = np.maximum(UNDERSMOOTHING * np.max(wanted, axis=0), least)[basis.family]
    inverse, design = _covariance(gram, variances), basis.design
    coefficients, columns = inverse @ moments[0], design.at(np.array([dose for dose, _ in offsets])).T
    influences = np.empty((len(offsets), len(rows)))
    for part, matrix in basis.parts():
        pull = inverse @ matrix * weight[part]
        leverage = np.minimum((pull * matrix).sum(axis=0) / rows.count[part], 0.9)
        residual = (targets[0, part] - coefficients @ matrix) / np.sqrt(1 - leverage)
        influences[:, part] = columns @ pull * residual / rows.weight[part]
    means = [
        mean(offset + design.departures(coefficients, dose, basis.balanced), rows)
        + Estimate(float(value), influence, rows)
        for (dose, offset), value, influence in zip(
            offsets, level + columns @ coefficients, influences, strict=True
        )
    ]
    freedom = (inverse * gram).sum(axis=1)[np.isin(basis.family, (LINE, BEND))].sum()
    regression = Regression(design, float(level), coefficients, gram, variances)
    return Curve(means, float(freedom), design.heaps, regression)


def _covariance(gram: Floats, variances: Floats) -> Floats:
    root = Posterior.of(gram, variances).root
    return root.T @ root


def _best_variances(
    gram: Floats, moments: Floats, squares: float, rows: float, family: Ints, least: Floats
) -> Floats:
    """Each penalised family's prior variance over the noise's, by MacKay's fixed point; 0 for the others."""
    variances, learnt = least * UNDERSMOOTHING, np.arange(len(least)) >= BEND
    for _ in range(ROUNDS):
        posterior = Posterior.of(gram, np.where(learnt, variances, least)[family])
        coefficients, freedom = posterior.mean(moments), posterior.freedom
        unexplained = squares - 2 * coefficients @ moments + coefficients @ gram @ coefficients
        noise = max(float(unexplained), 1e-9 * squares, 1e-300) / max(rows - freedom.sum(), 1)
        size, used = (np.bincount(family, part, len(least)) for part in (coefficients**2, freedom))
        variances = np.clip(size / noise / np.maximum(used, 1e-9), least / 1e3, 1e6)
    return np.asarray(variances * learnt)


def _least_variances(gram: Floats, family: Ints) -> Floats:
    """For a penalised family, the prior variance that half frees the shapes that the data measure best."""
    free = family < BEND
    least = [1e6, 1e2]
    inverse = _covariance(gram[np.ix_(free, free)], np.array(least)[family[free]])
    for one, shapes in ((BEND, FREEST_SHAPES), (LINE_BY_INDEX, 1), (BEND_BY_INDEX, 1)):
        own = family == one
        shared = gram[np.ix_(free, own)]
        information = np.linalg.eigvalsh(gram[np.ix_(own, own)] - shared.T @ inverse @ shared)
        least.append(1 / max(float(information[-shapes:][0]) if own.any() else 0, 1e-2))
    return np.array(least)
