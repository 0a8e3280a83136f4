"""Features as the columns of a linear model: lines, curves, levels, blanks and their products."""

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from askcause.kinds import Floats
from askcause.learn.task import Features

MOST_LEVELS = 60
RAMPS = 8


@dataclass(frozen=True)
class Shape:
    """One way to read one column.

    A `line` is the column standardised, and its `points` are the least value, the mean, the spread and the
    greatest value. `ramps` each rise from 0 to 1 between neighbouring points. `levels` mark the codes in
    `points`, and `blank` marks NaN.
    """

    column: int
    kind: Literal["line", "ramps", "levels", "blank"]
    points: tuple[float, ...] = ()

    @cached_property
    def width(self) -> int:
        return {"ramps": len(self.points) - 1, "levels": len(self.points)}.get(self.kind, 1)

    def expand(self, values: Floats) -> Floats:
        """One row for each of this shape's columns, which keeps them contiguous."""
        x, points = values[:, self.column], np.array(self.points)[:, None]
        if self.kind == "blank":
            return np.isnan(x)[None].astype(float)
        if self.kind == "levels":
            return np.equal(x, points).astype(float)
        if self.kind == "line":
            least, mean, spread, greatest = self.points
            expanded = (np.clip(x[None], least, greatest) - mean) / spread
        else:
            # Centred, so that a product with the treatment says little about the treatment's own effect.
            below = (np.arange(self.width)[:, None] + 0.5) / self.width
            expanded = np.clip((x - points[:-1]) / np.diff(points, axis=0), 0, 1) - (1 - below)
        expanded[:, np.isnan(x)] = 0
        return expanded


@dataclass(frozen=True)
class Term:
    """A product of shapes, whose coefficients share one penalty. Terms of a `family` borrow from each other."""

    shapes: tuple[Shape, ...]
    family: str

    @cached_property
    def width(self) -> int:
        return math.prod(shape.width for shape in self.shapes)


def design(terms: Sequence[Term], values: Floats) -> Floats:
    """The design matrix, transposed: one row for each coefficient."""
    expanded = {shape: shape.expand(values) for shape in {shape for term in terms for shape in term.shapes}}
    matrix = np.empty((sum(term.width for term in terms), len(values)))
    row = 0
    for term in terms:
        for factors in itertools.product(*(expanded[shape] for shape in term.shapes)):
            matrix[row] = factors[0] if factors else 1
            for factor in factors[1:]:
                matrix[row] *= factor
            row += 1
    return matrix


def choose_terms(features: Features, weight: Floats, most_columns: int) -> tuple[Term, ...]:
    """The intercept and the plain terms, then each richer family for which there is room."""
    shapes = list(shapes_of(features, weight))
    curves = [shape for shape in shapes if shape.kind == "ramps"]
    plain = [shape for shape in shapes if shape.kind != "ramps"]
    treatments = [shape for shape in plain if shape.column < features.treatments]
    others = [shape for shape in plain if shape.column >= features.treatments]
    bent = {shape.column for shape in curves}
    lines = [shape for shape in plain if shape.kind == "line"]
    terms = [
        Term((), "free"),
        *(Term((shape,), "free") for shape in treatments),
        *(Term((shape,), "plain") for shape in others),
        *(Term((shape,), "dose") for shape in curves if shape.column < features.treatments),
    ]
    other_curves = [shape for shape in curves if shape.column >= features.treatments]
    richer = {
        "square": [(shape, shape) for shape in lines if shape.column in bent],
        "modifier": [*itertools.combinations(treatments, 2), *itertools.product(treatments, others)],
        "curve": [(shape,) for shape in other_curves],
        "pair": list(itertools.combinations([shape for shape in lines if shape in others], 2)),
        "curved modifier": list(itertools.product(treatments, other_curves)),
    }
    for family, products in richer.items():
        added = [Term(product, family) for product in products]
        if sum(term.width for term in [*terms, *added]) <= most_columns:
            terms += added
    return tuple(terms)


def shapes_of(features: Features, weight: Floats) -> Iterator[Shape]:
    """Every shape that a column allows. The target plays no part, so one basis serves all folds."""
    for column, categories in enumerate(features.categories):
        x = features.values[:, column]
        filled = ~np.isnan(x)
        if filled.any() and not filled.all():
            yield Shape(column, "blank")
        distinct, position = np.unique(x[filled], return_inverse=True)
        if len(distinct) < 2:
            continue
        mass = np.bincount(position, weight[filled]) + 1e-12
        if categories:
            most = len(distinct) if column < features.treatments else MOST_LEVELS
            commonest = np.sort(distinct[np.argsort(-mass, kind="stable")[:most]])
            yield Shape(column, "levels", tuple(commonest.tolist()))
            continue
        mean = float(np.average(distinct, weights=mass))
        spread = float(np.sqrt(np.average((distinct - mean) ** 2, weights=mass)))
        if len(distinct) == 2:  # a rare mark must not count as a huge step
            spread = float(distinct[1] - distinct[0]) / 2
        yield Shape(column, "line", (float(distinct[0]), mean, spread, float(distinct[-1])))
        if len(distinct) > 2:
            yield Shape(column, "ramps", _knots(distinct, mass))


def _knots(distinct: Floats, mass: Floats) -> tuple[float, ...]:
    if len(distinct) <= RAMPS + 2:
        return tuple(distinct.tolist())
    at = np.searchsorted(np.cumsum(mass) / mass.sum(), np.linspace(0.005, 0.995, RAMPS + 1))
    # A value that many rows share, such as an income of 0, gets a step of its own.
    heaps = np.flatnonzero(mass[:-1] > mass.sum() / RAMPS)
    return tuple(distinct[np.unique([*at, *heaps, *(heaps + 1)])].tolist())
