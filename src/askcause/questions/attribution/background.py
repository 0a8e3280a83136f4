"""The few rows that stand for the whole table when shares are sampled."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.explain import draw_rows
from askcause.questions.attribution.world import World

GROUPS = 8
POOL_ROWS = 20_000
_ROWS_A_BALANCE = 3
_MOST_UNEVENNESS = 1.6


@dataclass(frozen=True, eq=False)
class Background:
    """Rows in random order. `weights[0]` averages them; each later row of it leaves out one run of them."""

    codes: Floats
    weights: Floats
    predicted: Floats


def draw_background(world: World, codes: Floats, weight: Floats, size: int, seed: int) -> Background:
    """Rows spread over the predictions, and weighted so that their means are the table's own.

    That makes the shares of a linear model exact, and leaves others only the error of what is not linear.
    """
    if len(codes) > POOL_ROWS:
        codes, weight = codes[draw_rows(weight, POOL_ROWS, seed)], np.ones(POOL_ROWS)
    weight = weight / weight.sum()
    predicted = world.target(world.state(codes))
    rising = np.argsort(predicted, kind="stable")
    drawn = np.random.default_rng([seed, 1]).permutation(rising[draw_rows(weight[rising], size, seed)])
    gaps = np.empty((size, 0))
    for family in _families(world, codes, weight, predicted, size // _ROWS_A_BALANCE):
        wider = np.column_stack([gaps, *(column[drawn] - weight @ column for column in family)])
        if size * (_balanced(wider, np.arange(size)) ** 2).sum() <= _MOST_UNEVENNESS:
            gaps = wider
    group = np.arange(size) * GROUPS // size
    weights = np.array([_balanced(gaps, np.flatnonzero(group != out)) for out in range(-1, GROUPS)])
    return Background(codes[drawn], weights, predicted[drawn])


def _families(
    world: World, codes: Floats, weight: Floats, predicted: Floats, room: int
) -> Iterator[list[Floats]]:
    """What to balance, the most useful first, as far as there is room."""

    def standard(column: Floats) -> Floats:
        blank = np.isnan(column)
        column = np.where(blank, 0, column - np.average(column[~blank], weights=weight[~blank]))
        return np.asarray(column / (np.sqrt(weight @ column**2) or 1))

    columns = list(zip(world.variables.values(), codes.T, strict=True))
    lines = [standard(column) for variable, column in columns if not variable.column.categories]
    marks = (
        standard((column == code).astype(float))
        for variable, column in columns
        if variable.column.categories
        for code in range(1, variable.size)
    )
    squares, products = (line**2 for line in lines), (a * b for a, b in itertools.combinations(lines, 2))
    for family in ([standard(predicted)], lines, marks, squares, products):
        if len(found := list(itertools.islice(family, room + 1))) <= room:
            room -= len(found)
            yield found


def _balanced(gaps: Floats, kept: Ints) -> Floats:
    """The most even weights on the rows `kept` that add up to 1 and make each column of `gaps` average 0."""
    means = gaps[kept].mean(axis=0)
    weights = np.zeros(len(gaps))
    weights[kept] = 1 / len(kept) - np.linalg.lstsq((gaps[kept] - means).T, means, rcond=1e-8)[0]
    return weights
