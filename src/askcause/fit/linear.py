"""A linear or logistic model whose terms each get the ridge penalty that the data support.

Each term's coefficients have a normal prior. Its variance maximises the marginal likelihood (MacKay's fixed
point). So a few strong terms can stand out among many idle ones, which vanish.
"""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Mask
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
SMALL_GAIN = 0.02  # of the squared residuals
SEPARATED = 0.1  # the furthest that any row's probability is from what happened
ROWS_MULTIPLIED_AT_ONCE = 2_048  # so that they stay in the processor's cache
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
    """Fit `terms`, add what the residuals call for, and fit again. Idle terms are dropped on the way.

    They may call for products of `factors`. A numeric target should have a spread near 1.
    """
    most = most_columns(len(task.target))
    ridge = _Ridge(task, basis, most)
    ridge.fit(terms, steps=4)
    settled = 0.0  # with more than this left unexplained, a search for pairs would find what the last did
    for _ in range(SEARCHES):
        residual = task.target - ridge.fitted()
        if task.binary and np.abs(residual).max() < SEPARATED:  # nothing is left to find, only to sharpen
            ridge.fit((), steps=2)
            continue
        room, unexplained = max(most - total_width(ridge.terms), most // 4), float(task.weight @ residual**2)
        pairs = not settled or unexplained < settled
        if not (products := called_for(task, basis, residual, factors, ridge.terms, room, pairs)):
            break
        ridge.fit(products, steps=2)
        settled = (1 - SMALL_GAIN) * unexplained if total_width(products) < room / 2 else 0.0
    if task.features.treatments:  # what is shrunk from a group's intercept would be left to confound
        ridge.group_variance[:] = FREE_VARIANCE
    ridge.fit((), steps=1, updates=1)
    return ridge.model()


class _Ridge:
    """Penalised Newton steps, with updates of the penalties between them. Each fit starts from the last.

    The transposed design is the first lines of `space`, in any order: `term_of` gives each line's term, and
    `place` its place in that term. So a term can be dropped or added without writing the others again.
    """

    def __init__(self, task: Task, basis: Basis, most: int) -> None:
        self.task, self.basis = task, basis
        self.space: Floats = np.empty((most * 3 // 2, len(task.target)), np.float32)
        self.terms: list[Term] = []
        self.term_of = self.place = np.empty(0, np.int64)
        self.coefficients = self.variance = self.freedom = self.intercepts = self.moments = np.empty(0)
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

    def model(self) -> Linear:
        groups = [Term((shape,)) for shape in self.group_shapes]
        ordered = self.coefficients[np.lexsort((self.place, self.term_of))]
        return Linear((*self.terms, *groups), np.append(ordered, self.intercepts))

    def fit(self, added: Sequence[Term], steps: int, updates: int = 3) -> None:
        target, weight, binary = self.task.target, self.task.weight, self.task.binary
        self._add(added)
        for _ in range(steps):
            matrix, fitted = self.space[: len(self.term_of)], self.fitted()
            if self.moved:  # the Gram matrix is the costly part, and an old one leads to the same fit
                self.curvature, self.gram = weight * np.maximum(fitted * (1 - fitted), 1e-6), np.empty((0, 0))
            if len(self.gram) < len(matrix):
                self.gram = _gram(matrix, self.curvature, self.gram)
                if self.groups:
                    self.groups.weigh(matrix, self.curvature)
            sums = self.curvature * self.scores + weight * (target - fitted)
            known = self.moments[: 0 if binary else None]  # a numeric target's sums never change
            self.moments = np.append(known, matrix[len(known) :] @ sums.astype(np.float32))
            change = self._newton(matrix, sums, updates) - self.scores
            self.moved = binary and np.abs(change).max() > SMALL_CHANGE
            if binary:
                self.scores += np.clip(change, -3, 3)  # a full step overshoots where the target is rare
            else:
                self.scores += change
                used = self.freedom.sum() + (self.groups.freedom.sum() if self.groups else 0)
                self.noise = max(weight @ (target - self.scores) ** 2 / max(weight.sum() - used, 1), 1e-6)
            if updates > 1:
                self._drop_idle()

    def _add(self, terms: Sequence[Term]) -> None:
        start, widths = len(self.term_of), [term.width for term in terms]
        if start + sum(widths) > len(self.space):
            self.space = np.pad(self.space[:start], ((0, sum(widths)), (0, 0)))
        self.basis.design(terms, self.space[start:])
        self.term_of = np.append(self.term_of, np.repeat(len(self.terms) + np.arange(len(terms)), widths))
        self.place = np.concatenate([self.place, *map(np.arange, widths)])
        first = [FREE_VARIANCE if term.role == "free" else FIRST_VARIANCE for term in terms]
        self.terms, self.variance = [*self.terms, *terms], np.append(self.variance, first)

    def _drop_idle(self) -> None:
        """The last lines that are kept move into the gaps."""
        working = (self.freedom > IDLE) | self._free()
        if working.all():
            return
        kept = working[self.term_of]
        lines = np.arange(kept.sum())
        gaps = np.flatnonzero(~kept[lines])
        lines[gaps] = len(lines) + np.flatnonzero(kept[len(lines) :])
        for gap in gaps:
            self.space[gap] = self.space[lines[gap]]
        self.terms = list(itertools.compress(self.terms, working))
        self.variance, self.freedom = self.variance[working], self.freedom[working]
        self.term_of, self.place = (working.cumsum() - 1)[self.term_of[lines]], self.place[lines]
        self.gram, self.moments = self.gram[lines][:, lines], self.moments[lines]
        if self.groups:
            self.groups.cross = self.groups.cross[:, lines]

    def _free(self) -> Mask:
        return np.array([term.role == "free" for term in self.terms])

    def _newton(self, matrix: Floats, sums: Floats, updates: int) -> Floats:
        """The scores of a weighted least-squares fit, where `sums` are its weights times its target."""
        gram, moments = self.gram.copy(), self.moments
        np.fill_diagonal(gram, np.diag(gram) * (1 + 3e-5))  # past what single precision can lose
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
        free = self._free()
        for _ in range(updates):
            posterior = Posterior.of(gram, self.variance[self.term_of])
            self.coefficients = posterior.mean(moments)
            self.freedom = np.bincount(self.term_of, posterior.freedom).astype(float)
            learnt = np.bincount(self.term_of, self.coefficients**2) / self.freedom
            self.variance = np.where(free, FREE_VARIANCE, np.clip(learnt, 1e-12, FREE_VARIANCE))


def _gram(matrix: Floats, weight: Floats, known: Floats) -> Floats:
    """That of the first lines of `matrix` is `known`."""
    old, root = len(known), np.sqrt(weight, dtype=np.float32)
    gram, even = np.zeros((len(matrix), len(matrix))), not np.ptp(root)
    for start in range(0, len(weight), ROWS_MULTIPLIED_AT_ONCE):
        rows = slice(start, start + ROWS_MULTIPLIED_AT_ONCE)
        part = matrix[:, rows] if even else matrix[:, rows] * root[rows]
        gram[old:, old:] += part[old:] @ part[old:].T  # a symmetric product takes half the time
        gram[old:, :old] += part[old:] @ part[:old].T
    if even:
        gram *= weight[0]
    gram[:old, :old], gram[:old, old:] = known, gram[old:, :old].T
    return gram
