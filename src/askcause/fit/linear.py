"""A linear or logistic model whose terms each get the ridge penalty that the data support.

Each term's coefficients have a normal prior. Its variance maximises the marginal likelihood (MacKay's fixed
point). So a few strong terms can stand out among many idle ones, which vanish.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.basis import Basis, Shape, Term, groups_of, total_width
from askcause.fit.products import called_for
from askcause.fit.ridge import GroupEffects, Posterior
from askcause.fit.task import Task, logistic

COLUMN_BUDGET = (140, 400)
MOST_MULTIPLICATIONS = 2e9
SEARCHES = 2
FIRST_VARIANCE = 0.02
FREE_VARIANCE = 100.0
IDLE = 0.05  # degrees of freedom
SMALL_CHANGE = 1.0  # of any row's log-odds
SEPARATED = 0.1  # the furthest that any row's probability is from what happened
ROWS_MULTIPLIED_AT_ONCE = 1_024  # so that they stay in the processor's cache
ROWS_SCORED_AT_ONCE = 8_192


@dataclass(frozen=True, eq=False)
class Linear:
    terms: tuple[Term, ...]
    coefficients: Floats

    def score(self, values: Floats, basis: Basis | None = None) -> Floats:
        """The linear predictor: the mean, or the log-odds. `basis` is one of these same rows."""
        scores = np.empty(len(values))
        for start in range(0, len(values), ROWS_SCORED_AT_ONCE):
            rows = slice(start, start + ROWS_SCORED_AT_ONCE)
            part = basis.take(rows) if basis else Basis(values[rows])
            scores[rows] = part.combined(self.terms, self.coefficients)
        return scores


def most_columns(rows: int) -> int:
    """How wide a design the model can afford."""
    return int(np.clip(np.sqrt(MOST_MULTIPLICATIONS / rows), *COLUMN_BUDGET))


def fit_linear(task: Task, basis: Basis, terms: Sequence[Term], factors: Sequence[Shape]) -> Linear:
    """Fit `terms`, drop the idle ones, add what the residuals call for, and fit again.

    They may call for products of `factors`. A numeric target should have a spread near 1.
    """
    most = most_columns(len(task.target))
    ridge = _Ridge(task, basis, most)
    ridge.fit(terms, steps=4)
    for _ in range(SEARCHES):
        kept, residual = ridge.working_terms(), task.target - ridge.fitted()
        if task.binary and np.abs(residual).max() < SEPARATED:  # nothing is left to find, only to sharpen
            ridge.fit(kept, steps=2)
            continue
        room = max(most - total_width(kept), most // 4)
        if not (products := called_for(task, basis, residual, factors, kept, room)):
            break
        ridge.fit([*kept, *products], steps=2)
    if task.features.treatments:  # what is shrunk from a group's intercept would be left to confound
        ridge.group_variance[:] = FREE_VARIANCE
    ridge.fit(ridge.working_terms(), steps=1, updates=1)
    groups = [Term((shape,)) for shape in ridge.group_shapes]
    return Linear((*ridge.terms, *groups), np.append(ridge.coefficients, ridge.intercepts))


class _Ridge:
    """Penalised Newton steps, with updates of the penalties between them. Each fit starts from the last."""

    def __init__(self, task: Task, basis: Basis, most: int) -> None:
        self.task, self.basis = task, basis
        # Fresh memory is slow to touch, so one design is written over another.
        self.space: Floats = np.empty((most * 3 // 2, len(task.target)), np.float32)
        self.terms: tuple[Term, ...] = ()
        self.coefficients = self.variance = self.freedom = self.intercepts = np.empty(0)
        self.noise, self.gram, self.curvature = 1.0, np.empty((0, 0)), task.weight
        self.moved = task.binary
        rate = (task.weight @ task.target + 0.5) / (task.weight.sum() + 1)
        self.scores = np.full(len(task.target), np.log(rate / (1 - rate)) if task.binary else 0.0)
        self.group_shapes = shapes = groups_of(task.features)
        self.group_variance = np.full(len(shapes), 0.3)
        codes, sizes = [shape.codes(basis.values) for shape in shapes], [shape.width for shape in shapes]
        self.groups = GroupEffects(codes, sizes) if shapes else None

    def fitted(self) -> Floats:
        return logistic(self.scores) if self.task.binary else self.scores

    def working_terms(self) -> list[Term]:
        pairs = zip(self.terms, self.freedom, strict=True)
        return [term for term, freedom in pairs if freedom > IDLE or term.role == "free"]

    def fit(self, terms: Sequence[Term], steps: int, updates: int = 3) -> None:
        learnt, earlier = dict(zip(self.terms, self.variance, strict=True)), self._earlier_places(terms)
        first = [FREE_VARIANCE if term.role == "free" else FIRST_VARIANCE for term in terms]
        self.terms, self.variance = tuple(terms), np.array(list(map(learnt.get, terms, first)))
        matrix, target, weight = self.basis.design(terms, self.space), self.task.target, self.task.weight
        for step in range(steps):
            fitted = self.fitted()
            if self.moved:  # the Gram matrix is the costly part, and an old one leads to the same fit
                self.curvature, earlier = weight * np.maximum(fitted * (1 - fitted), 1e-6), earlier * 0 - 1
            if self.moved or not step:
                self.gram = _gram(matrix, self.curvature, self.gram, earlier)
                if self.groups:
                    self.groups.weigh(matrix, self.curvature)
            change = self._newton(matrix, self.curvature * self.scores + weight * (target - fitted), updates)
            change -= self.scores
            self.moved = self.task.binary and np.abs(change).max() > SMALL_CHANGE
            if self.task.binary:
                self.scores += np.clip(change, -3, 3)  # a full step overshoots where the target is rare
            else:
                self.scores += change
                used = self.freedom.sum() + (self.groups.freedom.sum() if self.groups else 0)
                self.noise = max(weight @ (target - self.scores) ** 2 / max(weight.sum() - used, 1), 1e-6)

    def _earlier_places(self, terms: Sequence[Term]) -> Ints:
        """Where each of these terms' columns stood in the last fit, or -1."""
        widths = [term.width for term in self.terms]
        start = dict(zip(self.terms, np.cumsum(widths) - widths, strict=True))
        places = [
            start[term] + np.arange(term.width) if term in start else [-1] * term.width for term in terms
        ]
        return np.concatenate(places)

    def _newton(self, matrix: Floats, sums: Floats, updates: int) -> Floats:
        """The scores of a weighted least-squares fit, where `sums` are its weights times its target."""
        # The diagonal is raised past what single precision can lose.
        gram, moments = self.gram + 3e-5 * np.diag(np.diag(self.gram)), matrix @ sums.astype(np.float32)
        if groups := self.groups:
            gram, moments = groups.absorbed(gram, moments, sums, self.group_variance / self.noise)
        self._solve_and_learn(gram / self.noise, moments / self.noise, updates)
        scores: Floats = (self.coefficients.astype(np.float32) @ matrix).astype(float)
        if groups:
            self.intercepts = groups.given(self.coefficients)
            size = np.bincount(groups.column_of, self.intercepts**2)
            self.group_variance = np.clip(size / np.maximum(groups.freedom, 1e-12), 1e-12, FREE_VARIANCE)
            scores += self.intercepts @ groups.marks
        return scores

    def _solve_and_learn(self, gram: Floats, moments: Floats, updates: int) -> None:
        term_of = np.repeat(np.arange(len(self.terms)), [term.width for term in self.terms])
        free = [term.role == "free" for term in self.terms]
        for _ in range(updates):
            posterior = Posterior.of(gram, self.variance[term_of])
            self.coefficients = posterior.mean(moments)
            self.freedom = np.bincount(term_of, posterior.freedom).astype(float)
            learnt = np.clip(np.bincount(term_of, self.coefficients**2) / self.freedom, 1e-12, FREE_VARIANCE)
            self.variance = np.where(free, FREE_VARIANCE, learnt)


def _gram(matrix: Floats, weight: Floats, known: Floats, places: Ints) -> Floats:
    """The rows of `matrix` that have `places` in a `known` Gram matrix are not multiplied again."""
    old, new = np.flatnonzero(places >= 0), np.flatnonzero(places < 0)
    products = np.zeros((len(new), len(matrix)))
    for start in range(0, len(weight) if len(new) else 0, ROWS_MULTIPLIED_AT_ONCE):
        rows = slice(start, start + ROWS_MULTIPLIED_AT_ONCE)
        if len(old):
            products += (matrix[new, rows] * weight[rows].astype(np.float32)) @ matrix[:, rows].T
        else:  # a symmetric product takes half the time
            part = matrix[:, rows] * np.sqrt(weight[rows], dtype=np.float32)
            products += part @ part.T
    gram = np.empty((len(matrix), len(matrix)))
    gram[np.ix_(old, old)] = known[np.ix_(places[old], places[old])]
    gram[new], gram[:, new] = products, products.T
    return gram
