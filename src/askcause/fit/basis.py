"""Features as the columns of a linear model: lines, curves, levels, blanks and their products."""

import functools
import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.sorting import few_values, interpolated, tallied
from askcause.fit.task import Features, evenly

MOST_LEVELS = 60
LEAST_SHARE_OF_A_LEVEL = 0.01  # among more than so many
KNOTS, ROWS_FOR_KNOTS = 41, 20_000
WAVES = 9
DECAY = 1.5
MOST_SHARED_ROWS = 250_000
FURTHEST = 4  # standard deviations

# Once a block so large has been freed, glibc reuses smaller ones instead of asking the system for each anew.
np.empty(31_000_000, np.uint8)


@dataclass(frozen=True)
class Shape:
    """One way to read one column as `width` numbers. A blank reads as 0 in all but `blank`.

    A `line` or a `curve` first maps the column from `points` to `heights`, and is flat beyond them. The line
    is that number. The curve is its first Chebyshev
    polynomials: cosine waves, each fainter than the last, so that one penalty favours smoothness. `levels`
    mark the codes in `points`, and `blank` marks NaN. `groups` mark every code: too many for a dense design.
    """

    column: int
    kind: Literal["line", "curve", "levels", "blank", "groups"]
    width: int = 1
    points: tuple[float, ...] = ()
    heights: tuple[float, ...] = ()

    def __hash__(self) -> int:
        """Shapes are looked up often, and these few fields nearly always tell them apart."""
        return hash((self.column, self.width, self.points[:1]))

    def codes(self, values: Floats) -> Ints:
        """Each row's group, or -1."""
        x = values[:, self.column]
        return np.where(x < self.width, x, -1).astype(np.int64)


@dataclass(frozen=True)
class Term:
    """A product of shapes, with one penalty: next to none if it is `free`. Searches extend a `product`."""

    shapes: tuple[Shape, ...]
    role: Literal["plain", "free", "product"] = "plain"

    @functools.cached_property
    def width(self) -> int:
        return math.prod(shape.width for shape in self.shapes)

    @property
    def is_groups(self) -> bool:
        return bool(self.shapes) and self.shapes[0].kind == "groups"

    def mapped(self, change: Callable[[Shape], Shape]) -> "Term":
        return replace(self, shapes=tuple(map(change, self.shapes)))


def total_width(terms: Sequence[Term]) -> int:
    return sum(term.width for term in terms)


class Basis:
    """Design matrices for some rows. Each shape is expanded once."""

    def __init__(self, values: Floats, precision: type = np.float64) -> None:
        self.values, self.precision = values, precision
        self._expanded: dict[object, Floats] = {}
        self._source: tuple[Basis, Ints | slice] | None = None

    def take(self, rows: Ints | slice) -> "Basis":
        """Some of the rows. Unless the table is huge, what one part expands is there for the others."""
        part = Basis(_taken(self.values.T, rows).T, self.precision)
        part._source = (self, rows) if len(self.values) <= MOST_SHARED_ROWS else None
        return part

    def design(self, terms: Sequence[Term], space: Floats | None = None) -> Floats:
        """The design matrix, transposed: one row for each coefficient. It is put in any `space` given."""
        width = total_width(terms)
        matrix = np.empty((width, len(self.values)), self.precision) if space is None else space[:width]
        end = 0
        for term in terms:
            start, end = end, end + term.width
            *stem, last = [self._expand(shape) for shape in term.shapes] or [np.ones((1, 1))]
            if not stem:
                matrix[start:end] = last
                continue
            left = functools.reduce(lambda a, b: (a[:, None] * b).reshape(len(a) * len(b), -1), stem)
            np.multiply(left[:, None], last, out=matrix[start:end].reshape(len(left), len(last), -1))
        return matrix

    def combined(self, terms: Sequence[Term], coefficients: Floats) -> Floats:
        """`coefficients @ design(terms)`, without making the design. Terms may be groups."""
        total, end = np.zeros(len(self.values)), 0
        for term in terms:
            start, end = end, end + term.width
            sums: Floats = coefficients[start:end].astype(self.precision)
            if term.is_groups:
                sums = np.append(sums, 0)[term.shapes[0].codes(self.values)]
            elif term.shapes:
                *stem, last = map(self._expand, term.shapes)
                sums = np.dot(sums.reshape(-1, len(last)), last)
                for factor in reversed(stem):
                    sums = np.einsum("ijn,jn->in", sums.reshape(-1, *factor.shape), factor)
            total += sums.ravel()
        return total

    def _expand(self, shape: Shape) -> Floats:
        # A curve of few waves is the top of the same curve with more.
        key = (shape.column, shape.kind, shape.points)
        if (found := self._expanded.get(key)) is None or len(found) < shape.width:
            found = self._expanded[key] = self._rows_of(shape).astype(self.precision, copy=False)
        return found[: shape.width]

    def _rows_of(self, shape: Shape) -> Floats:
        """One row for each of the shape's numbers, which keeps them contiguous."""
        if self._source:
            whole, rows = self._source
            return _taken(whole._expand(shape), rows)
        x = self.values[:, shape.column]
        if shape.kind == "blank":
            return np.isnan(x)[None]
        if shape.kind == "levels":
            return np.asarray(x == np.array(shape.points)[:, None])
        if shape.kind == "line":
            (least, greatest), (low, high) = shape.points, shape.heights
            expanded = low + (np.clip(x[None], least, greatest) - least) * ((high - low) / (greatest - least))
        else:
            expanded = np.empty((shape.width + 1, len(x)), self.precision)
            expanded[0], expanded[1] = 1, interpolated(x, np.array(shape.points), np.array(shape.heights))
            twice = 2 * expanded[1]
            for wave in range(2, shape.width + 1):
                np.multiply(twice, expanded[wave - 1], out=expanded[wave])
                expanded[wave] -= expanded[wave - 2]
            expanded = expanded[1:]
            expanded *= (2 / np.arange(1, shape.width + 1)[:, None] ** DECAY).astype(self.precision)
        if (blank := np.isnan(x)).any():
            expanded[:, blank] = 0
        return np.asarray(expanded)


def _taken(lines: Floats, rows: Ints | slice) -> Floats:
    """Unchecked bounds make it twice as fast."""
    return lines[:, rows] if isinstance(rows, slice) else lines.take(rows, axis=1, mode="clip")


def design(terms: Sequence[Term], values: Floats) -> Floats:
    return Basis(values).design(terms)


def choose_terms(shapes: Sequence[Shape], treatments: int, most_columns: int) -> tuple[Term, ...]:
    """The intercept and the straight terms; then squares, modifiers and curves, as room allows."""
    settable = [shape for shape in shapes if shape.column < treatments]
    others = [shape for shape in shapes if shape not in settable and shape.kind != "curve"]
    curves = [shape for shape in shapes if shape not in settable and shape.kind == "curve"]
    terms = [
        Term((), "free"),
        *(Term((shape,), "plain" if shape.kind == "curve" else "free") for shape in settable),
        *(Term((shape,)) for shape in others),
    ]

    def room() -> int:
        return most_columns - total_width(terms)

    bent = {shape.column for shape in shapes if shape.kind == "curve"}
    squares = [Term((tamed(shape),) * 2) for shape in shapes if shape.kind == "line" and shape.column in bent]
    straight = [shape for shape in settable if shape.kind != "curve"]
    pairs = [*itertools.combinations(straight, 2), *itertools.product(straight, others)]
    for family in (squares, [Term(pair) for pair in pairs]):
        if total_width(family) <= room():
            terms += family
    if curves and (waves := room() // len(curves)) > 2:
        terms += [Term((coarser(curve, waves),)) for curve in curves]
    return tuple(terms)


def groups_of(features: Features) -> list[Shape]:
    """The covariates with too many categories for a mark each, those with the most first."""
    sizes = list(enumerate(features.categories))[features.treatments :]
    many = [Shape(column, "groups", size) for column, size in sizes if size > MOST_LEVELS]
    return sorted(many, key=lambda shape: -shape.width)


def shapes_of(features: Features, weight: Floats, waves: int = 0, marks: int = 0) -> Iterator[Shape]:
    """Every dense shape that a column allows, with curves of up to `waves` waves. The target plays no part.

    Of a column of groups, the large ones get a mark, or as many as `marks` says.
    """
    for column, categories in enumerate(features.categories):
        x, mass = features.values[:, column], weight
        if not (filled := ~np.isnan(x)).all():
            x, mass = x[filled], weight[filled]
            if len(x):
                yield Shape(column, "blank")
        if len(x) > 2 * ROWS_FOR_KNOTS and not categories and not few_values(x):
            x, mass = _thinned(x, mass)
        distinct, mass = tallied(x, mass)
        if len(distinct) < 2:
            continue
        mass += 1e-12
        if categories:
            most = len(distinct)
            if column >= features.treatments and categories > MOST_LEVELS:
                most = marks or int(np.count_nonzero(mass > LEAST_SHARE_OF_A_LEVEL * mass.sum()))
            if commonest := sorted(distinct[np.argsort(-mass, kind="stable")[:most]].tolist()):
                yield Shape(column, "levels", len(commonest), tuple(commonest))
            continue
        yield _line(column, distinct, mass)
        if waves and len(distinct) > 2:
            yield _curve(column, distinct, mass, min(waves, len(distinct) - 1))


def _thinned(x: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """Evenly spaced rows, and the two extremes."""
    kept = np.append(evenly(len(x), ROWS_FOR_KNOTS), [x.argmin(), x.argmax()])
    return x[kept], weight[kept]


def tamed(shape: Shape) -> Shape:
    """A line that is flat beyond a few standard deviations: one outlier, squared, can outweigh a table."""
    if shape.kind != "line":
        return shape
    heights = np.clip(shape.heights, -FURTHEST, FURTHEST)
    points = np.interp(heights, shape.heights, shape.points)
    return replace(shape, points=tuple(points.tolist()), heights=tuple(heights.tolist()))


def coarser(shape: Shape, waves: int) -> Shape:
    """A curve with at most so many waves."""
    return replace(shape, width=min(shape.width, waves)) if shape.kind == "curve" else shape


def _line(column: int, distinct: Floats, mass: Floats) -> Shape:
    ends, mean = distinct[[0, -1]], np.average(distinct, weights=mass)
    spread = np.sqrt(np.average((distinct - mean) ** 2, weights=mass))
    if len(distinct) == 2:  # a rare mark must not count as a huge step
        spread = (ends[1] - ends[0]) / 2
    return Shape(column, "line", 1, tuple(ends.tolist()), tuple(((ends - mean) / spread).tolist()))


def _curve(column: int, distinct: Floats, mass: Floats, waves: int) -> Shape:
    """Waves run over a blend of the column's scale and its ranks, so skew and heaps do no harm."""
    rank = (np.cumsum(mass) - mass / 2) / mass.sum()
    knots = np.arange(len(distinct))
    if len(distinct) > KNOTS:
        shares = (1 - np.cos(np.linspace(0.05, np.pi - 0.05, KNOTS))) / 2
        found = np.searchsorted(np.cumsum(mass) / mass.sum(), shares)
        heaps = np.flatnonzero(mass > mass.sum() / KNOTS)
        knots = np.unique(np.clip([*found, *(heaps - 1), *(heaps + 1)], 0, len(distinct) - 1))
    points, rank = distinct[knots], rank[knots]
    place = ((points - points[0]) / np.ptp(points) + (rank - rank[0]) / np.ptp(rank)) / 2
    return Shape(column, "curve", waves, tuple(points.tolist()), tuple((-np.cos(np.pi * place)).tolist()))
