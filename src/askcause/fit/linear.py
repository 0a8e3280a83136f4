"""A linear or logistic model whose terms each get the ridge penalty that the data support.

Each term's coefficients have a normal prior. Its variance maximises the marginal likelihood (MacKay's fixed
point), drawn a little towards that of the term's family. So a few strong terms can stand out among many idle
ones, and a family with nothing to say, such as the treatment's modifiers, vanishes as a whole.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit.basis import Basis, Shape, Term, design, finer, total_width
from askcause.fit.products import called_for
from askcause.fit.steps import StepSearch
from askcause.fit.task import Task, logistic

COLUMN_BUDGET = (140, 400)
MOST_MULTIPLICATIONS = 2e9
SEARCHES = 2
FAMILY_PULL = 0.3
FIRST_VARIANCE = 0.02
FREE_VARIANCE = 100.0
IDLE = 0.05  # degrees of freedom
SMALL_CHANGE = 1.0  # of any row's log-odds
SATURATED = 0.5  # of a term's width
UNDERSMOOTHING = 6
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


def most_columns(rows: int) -> int:
    """How wide a design the model can afford."""
    return int(np.clip(np.sqrt(MOST_MULTIPLICATIONS / rows), *COLUMN_BUDGET))


def fit_linear(task: Task, terms: Sequence[Term], factors: Sequence[Shape]) -> Linear:
    """Fit `terms`, drop the idle ones, add what the residuals call for, and fit again.

    They may call for steps, for products of those and of `factors`, and for more waves in a product.
    A numeric target should have a spread near 1.
    """
    ridge, search, most = _Ridge(task), StepSearch(task), most_columns(len(task.target))
    ridge.fit(terms, steps=4)
    for _ in range(SEARCHES):
        kept, residual = ridge.working_terms(), task.target - ridge.fitted()
        steps = [step for step in search.steps(residual) if step not in factors]
        factors = [*factors, *steps]
        terms = [*kept, *(Term((step,), "step") for step in steps)]
        terms += called_for(task, residual, factors, terms, max(most - total_width(terms), most // 4))
        for term in ridge.saturated_products():
            if total_width([*terms, term.mapped(finer)]) - term.width <= most:
                terms[terms.index(term)] = term.mapped(finer)
        if terms == kept:
            break
        ridge.fit(terms, steps=2)
    if treatments := task.features.treatments:
        # Confounding that is shrunk away biases an effect, while noise in its place only averages out.
        confounding = [all(shape.column >= treatments for shape in term.shapes) for term in ridge.terms]
        ridge.variance[confounding] *= UNDERSMOOTHING
    ridge.fit(ridge.working_terms(), steps=1, updates=1)
    return Linear(ridge.terms, ridge.coefficients)


class _Ridge:
    """Penalised Newton steps, with updates of the penalties between them. Each fit starts from the last."""

    def __init__(self, task: Task) -> None:
        self.task = task
        self.basis = Basis(task.features.values, np.float32)  # twice as fast, in half the memory
        self.terms: tuple[Term, ...] = ()
        self.coefficients = self.variance = self.freedom = np.empty(0)
        self.noise = 1.0
        rate = (task.weight @ task.target + 0.5) / (task.weight.sum() + 1)
        self.scores = np.full(len(task.target), np.log(rate / (1 - rate)) if task.binary else 0.0)

    def fitted(self) -> Floats:
        return logistic(self.scores) if self.task.binary else self.scores

    def working_terms(self) -> list[Term]:
        pairs = zip(self.terms, self.freedom, strict=True)
        return [term for term, freedom in pairs if freedom > IDLE or term.family == "free"]

    def saturated_products(self) -> list[Term]:
        """Those that the penalty hardly holds back, fullest first: the data hold more detail than they do."""
        used = {term: freedom / term.width for term, freedom in zip(self.terms, self.freedom, strict=True)}
        full = [term for term in used if term.family == "product" and used[term] > SATURATED]
        return sorted(full, key=lambda term: -used[term])

    def fit(self, terms: Sequence[Term], steps: int, updates: int = 3) -> None:
        learnt = dict(zip(self.terms, self.variance, strict=True))
        first = [FREE_VARIANCE if term.family == "free" else FIRST_VARIANCE for term in terms]
        self.terms, self.variance = tuple(terms), np.array(list(map(learnt.get, terms, first)))
        matrix, target, weight = self.basis.design(terms), self.task.target, self.task.weight
        moved = True
        for _ in range(steps):
            fitted = self.fitted()
            if moved:  # the Gram matrix is the costly part, and an old one leads to the same fit
                curvature = weight * np.maximum(fitted * (1 - fitted), 1e-6) if self.task.binary else weight
                gram = _gram(matrix, curvature)
            moments = matrix @ (curvature * self.scores + weight * (target - fitted)).astype(np.float32)
            for _ in range(updates):
                self._solve_and_learn(gram / self.noise, moments / self.noise)
            change = self.coefficients.astype(np.float32) @ matrix - self.scores
            moved = self.task.binary and np.abs(change).max() > SMALL_CHANGE
            if self.task.binary:
                self.scores += np.clip(change, -3, 3)  # a full step overshoots where the target is rare
            else:
                self.scores += change
                spare = max(weight.sum() - self.freedom.sum(), 1)
                self.noise = max(weight @ (target - self.scores) ** 2 / spare, 1e-6)

    def _solve_and_learn(self, gram: Floats, moments: Floats) -> None:
        widths = np.array([term.width for term in self.terms])
        families = np.array([term.family for term in self.terms])
        term_of = np.repeat(np.arange(len(widths)), widths)
        spread = np.sqrt(self.variance[term_of])
        precision = np.eye(len(gram)) + gram * np.outer(spread, spread)
        root = _triangular_inverse(np.linalg.cholesky(precision))
        self.coefficients = spread * (root.T @ (root @ (spread * moments)))
        self.freedom = np.bincount(term_of, np.maximum(1 - (root**2).sum(axis=0), 1e-12)).astype(float)
        size = np.bincount(term_of, self.coefficients**2)
        _, family_of = np.unique(families, return_inverse=True)
        usual = (np.bincount(family_of, size) / np.bincount(family_of, self.freedom))[family_of]
        pull = FAMILY_PULL * self.freedom / widths
        learnt = np.clip((size + pull * usual) / (self.freedom + pull), 1e-12, FREE_VARIANCE)
        self.variance = np.where(families == "free", FREE_VARIANCE, learnt)


def _gram(matrix: Floats, weight: Floats) -> Floats:
    """The diagonal is raised past what single precision can lose."""
    gram = np.zeros((len(matrix), len(matrix)))
    for start in range(0, len(weight), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        part = matrix[:, rows] * np.sqrt(weight[rows], dtype=np.float32)
        gram += part @ part.T
    return gram + 3e-5 * np.diag(np.diag(gram))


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
