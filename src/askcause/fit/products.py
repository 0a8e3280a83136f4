"""The products of columns that a linear model's residuals call for."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit.basis import Basis, Shape, Term
from askcause.fit.task import Task

WAVES_IN_A_PRODUCT = 4
MOST_MULTIPLICATIONS = 4e8


def called_for(
    task: Task, basis: Basis, residual: Floats, shapes: Sequence[Shape], terms: Sequence[Term], room: int
) -> list[Term]:
    """The products that explain more of the residuals than chance would, in at most `room` columns.

    A candidate is one of `shapes`, or a product already among `terms`, times another column's shape.
    """
    if len(shapes) < 2:
        return []
    factors = [Term((shape,), "product") for shape in shapes]
    stems = [*factors, *(term for term in terms if term.role == "product")]
    z = _score_tests(task, basis, residual, stems, factors)
    # About the largest that so many idle candidates would give. A false one costs little: it gets a penalty.
    by_chance = np.sqrt(2 * np.log(z.size / 2)) - 0.5
    known = {frozenset(term.shapes) for term in terms}
    chosen: dict[frozenset[int], Term] = {}
    for stem, factor in sorted(np.argwhere(z > by_chance).tolist(), key=lambda at: -z[at[0], at[1]]):
        term = Term((*stems[stem].shapes, shapes[factor]), "product")
        columns = frozenset(shape.column for shape in term.shapes)
        new = (
            len(columns) == len(term.shapes) and columns not in chosen and frozenset(term.shapes) not in known
        )
        if new and term.width <= room:
            chosen[columns] = term
            room -= term.width
    return list(chosen.values())


def _score_tests(
    task: Task, basis: Basis, residual: Floats, stems: Sequence[Term], factors: Sequence[Term]
) -> Floats:
    """The score test of each stem times each factor, as a normal deviate, by two matrix products."""
    widths = [np.array([term.width for term in side]) for side in (stems, factors)]
    # Counted rows are sorted, so evenly spaced ones are a fair sample.
    rows = slice(
        None, None, int(len(residual) * widths[0].sum() * widths[1].sum() / MOST_MULTIPLICATIONS) + 1
    )
    weight, residual = task.weight[rows], residual[rows]
    left = basis.take(rows).design(stems)
    right = left[: widths[1].sum()]  # the stems begin with the factors
    # Halfway to the pooled variance: a row's own square is too noisy for a rare term.
    variance = (residual**2 + np.average(residual**2, weights=weight)) / 2
    scores = left @ (right * (weight * residual).astype(np.float32)).T
    left *= left
    left *= np.sqrt(weight * variance).astype(np.float32)
    variances = np.vstack([right @ right.T, left[len(right) :] @ right.T])  # symmetry halves the first
    squares = scores.astype(float) ** 2 / (variances.astype(float) + 1e-30)
    for axis, width in enumerate(widths):
        squares = np.add.reduceat(squares, np.cumsum(width) - width, axis=axis)
    # Wilson and Hilferty's cube root turns a chi-square into a normal deviate.
    freedom = np.outer(*widths)
    return np.asarray((np.cbrt(squares / freedom) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom)))
