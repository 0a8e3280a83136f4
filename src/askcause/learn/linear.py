"""A linear or logistic model whose terms each get the ridge penalty that the data support.

Each term's coefficients have a normal prior. Its variance maximises the marginal likelihood (MacKay's
fixed point), drawn a little towards that of the term's family. So a few strong terms can stand out among
many idle ones, and a family with nothing to say, such as the treatment's modifiers, vanishes as a whole.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askcause.kinds import Floats
from askcause.learn.basis import Term, design
from askcause.learn.task import logistic

FAMILY_PULL = 0.3
PENALTY_ROUNDS = 12
NEWTON_STEPS = 6
FREE_VARIANCE = 100.0
PINNED = 0.01
ROWS_AT_ONCE = 8_192


@dataclass(frozen=True, eq=False)
class Linear:
    terms: tuple[Term, ...]
    coefficients: Floats

    def score(self, values: Floats) -> Floats:
        """The linear predictor: the mean, or the log-odds."""
        scores = np.empty(len(values))
        for start in range(0, len(values), ROWS_AT_ONCE):
            part = slice(start, start + ROWS_AT_ONCE)
            scores[part] = self.coefficients @ design(self.terms, values[part])
        return scores


def fit_linear(terms: Sequence[Term], matrix: Floats, target: Floats, weight: Floats, binary: bool) -> Linear:
    """`matrix` is `design(terms, ...)`. A numeric `target` should have a spread near 1."""
    prior = _Prior(terms)
    if binary:
        rate = (weight @ target + 0.5) / (weight.sum() + 1)
        scores = np.full(len(target), np.log(rate / (1 - rate)))
        for _ in range(NEWTON_STEPS):
            chance = logistic(scores)
            curvature = weight * np.maximum(chance * (1 - chance), 1e-6)
            gram, moments = (
                _gram(matrix, curvature),
                matrix @ (curvature * scores + weight * (target - chance)),
            )
            for _ in range(PENALTY_ROUNDS // NEWTON_STEPS):
                coefficients, _ = prior.fit_and_learn(gram, moments)
            before, scores = scores, coefficients @ matrix
            # A full Newton step overshoots where the target is rare.
            scores = before + np.clip(scores - before, -3, 3)
    else:
        gram, moments, squares = _gram(matrix, weight), matrix @ (weight * target), weight @ target**2
        noise = 1.0
        for _ in range(PENALTY_ROUNDS):
            coefficients, freedom = prior.fit_and_learn(gram / noise, moments / noise)
            unexplained = squares - 2 * coefficients @ moments + coefficients @ gram @ coefficients
            noise = max(unexplained / max(weight.sum() - freedom, 1), 1e-6)
    return Linear(tuple(terms), coefficients)


def _gram(matrix: Floats, weight: Floats) -> Floats:
    gram = np.zeros((len(matrix), len(matrix)))
    for start in range(0, len(weight), ROWS_AT_ONCE):
        part = matrix[:, start : start + ROWS_AT_ONCE] * np.sqrt(weight[start : start + ROWS_AT_ONCE])
        gram += part @ part.T
    return gram


class _Prior:
    """The variance of each term's coefficients."""

    def __init__(self, terms: Sequence[Term]) -> None:
        self.term_of = np.repeat(np.arange(len(terms)), [term.width for term in terms])
        _, self.family_of = np.unique([term.family for term in terms], return_inverse=True)
        self.free = np.array([term.family == "free" for term in terms])
        self.variance = np.where(self.free, FREE_VARIANCE, 0.02)

    def fit_and_learn(self, gram: Floats, moments: Floats) -> tuple[Floats, float]:
        """The coefficients and their degrees of freedom under this prior, which then moves one step."""
        spread = np.sqrt(self.variance[self.term_of])
        # Coefficients that the prior has pinned to 0 stay there, which makes later rounds cheap.
        live = np.flatnonzero(spread**2 * np.diag(gram) > PINNED)
        precision = gram[np.ix_(live, live)] * np.outer(spread[live], spread[live])
        # The factor keeps 10^12 collinear rows invertible.
        np.fill_diagonal(precision, 1 + np.diag(precision) * (1 + 1e-11))
        root = _triangular_inverse(np.linalg.cholesky(precision))
        coefficients = np.zeros(len(spread))
        coefficients[live] = spread[live] * (root.T @ (root @ (spread * moments)[live]))
        freedom = np.bincount(self.term_of[live], 1 - (root**2).sum(axis=0), len(self.variance)) + 1e-12
        size = np.bincount(self.term_of, coefficients**2)
        family = (np.bincount(self.family_of, size) / np.bincount(self.family_of, freedom))[self.family_of]
        pull = FAMILY_PULL * freedom / np.bincount(self.term_of)
        learnt = np.clip((size + pull * family) / (freedom + pull), 1e-12, FREE_VARIANCE)
        self.variance = np.where(self.free, FREE_VARIANCE, learnt)
        return coefficients, float(freedom.sum())


def _triangular_inverse(lower: Floats) -> Floats:
    """By blocks: NumPy has only the general inverse, which does six times the work."""
    half = len(lower) // 2
    if half < 24:
        return np.asarray(np.linalg.inv(lower), dtype=float)
    inverse = np.zeros_like(lower)
    inverse[:half, :half] = top = _triangular_inverse(lower[:half, :half])
    inverse[half:, half:] = bottom = _triangular_inverse(lower[half:, half:])
    inverse[half:, :half] = -bottom @ lower[half:, :half] @ top
    return inverse
