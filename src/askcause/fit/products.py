"""The products of columns that a linear model's residuals call for."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit.basis import Basis, Shape, Term
from askcause.fit.task import Task

WAVES_IN_A_PRODUCT = 4
MOST_MULTIPLICATIONS = 4e8
ROWS_AT_ONCE = 4_096  # so that they stay in the processor's cache


def called_for(
    task: Task,
    basis: Basis,
    residual: Floats,
    shapes: Sequence[Shape],
    terms: Sequence[Term],
    room: int,
    pairs: bool,
) -> list[Term]:
    """The products that explain more of the residuals than chance would, in at most `room` columns.

    A candidate is a product already among `terms` or, with `pairs`, one of `shapes`, times another shape.
    """
    factors = [Term((shape,), "product") for shape in shapes]
    products = [term for term in terms if term.role == "product"]
    stems = [*factors, *products] if pairs else products
    if len(shapes) < 2 or not stems:
        return []
    z = _score_tests(task, basis, residual, factors, products, pairs)
    # About the largest that so many idle candidates would give. A false one costs little: it gets a penalty.
    by_chance = np.sqrt(2 * np.log((len(factors) + len(products)) * len(factors) / 2)) - 0.5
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
    task: Task, basis: Basis, residual: Floats, factors: Sequence[Term], products: Sequence[Term], pairs: bool
) -> Floats:
    """The score test of each stem times each factor, as a normal deviate, by two matrix products."""
    stems = [*factors, *products] if pairs else products
    widths = [np.array([term.width for term in side]) for side in (stems, factors)]
    height, width = (int(side.sum()) for side in widths)
    # Counted rows are sorted, so evenly spaced ones are a fair sample.
    stride = int(len(residual) * height * width / MOST_MULTIPLICATIONS) + 1
    # Halfway to the pooled variance: a row's own square is too noisy for a rare term.
    variance = (residual**2 + np.average(residual**2, weights=task.weight)) / 2
    pull, spread = np.array([task.weight * residual, np.sqrt(task.weight * variance)], np.float32)
    scores, variances = np.zeros((2, height, width))
    for start in range(0, len(residual), stride * ROWS_AT_ONCE):
        rows = slice(start, start + stride * ROWS_AT_ONCE, stride)
        lines = basis.take(rows).design([*factors, *products])
        right, further = lines[:width], lines[width:]
        scores += lines[-height:] @ (right * pull[rows]).T
        lines *= lines
        lines *= spread[rows]
        variances[height - len(further) :] += further @ right.T
        if pairs:  # a symmetric product takes half the time
            variances[:width] += right @ right.T
    squares = scores**2 / (variances + 1e-30)
    for axis, side in enumerate(widths):
        squares = np.add.reduceat(squares, np.cumsum(side) - side, axis=axis)
    # Wilson and Hilferty's cube root turns a chi-square into a normal deviate.
    freedom = np.outer(*widths)
    return np.asarray((np.cbrt(squares / freedom) - 1 + 2 / (9 * freedom)) / np.sqrt(2 / (9 * freedom)))
