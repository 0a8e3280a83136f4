"""Quick ways to place and tally a column's values, for which NumPy would search or sort each row."""

import numpy as np

from askcause.core.kinds import Floats, Ints

FEW_EDGES, FEW_VALUES = 255, 64
FEWEST_ROWS = 2_000
ROWS_AT_ONCE = 16_384  # so that they stay in the processor's cache
GLANCE = 200  # rows


def places_among(edges: Floats, x: Floats) -> Ints:
    """`np.searchsorted` for edges with no NaN. Comparing with each of a few is faster than bisecting."""
    if len(edges) > FEW_EDGES or len(x) < FEWEST_ROWS:
        return np.searchsorted(edges, x)
    places = np.empty(len(x), np.int64)
    for start in range(0, len(x), ROWS_AT_ONCE):
        rows = slice(start, start + ROWS_AT_ONCE)
        not_passed = (np.ascontiguousarray(x[rows]) <= edges[:, None]).view(np.uint8)
        places[rows] = len(edges) - not_passed.sum(axis=0, dtype=np.uint8)
    return places


def interpolated(x: Floats, points: Floats, heights: Floats) -> Floats:
    """`np.interp`, for two points or more."""
    if len(x) < FEWEST_ROWS:
        return np.asarray(np.interp(x, points, heights))
    x = np.clip(x, points[0], points[-1])
    piece = places_among(points[1:-1], x)
    slopes = np.diff(heights) / np.diff(points)
    return np.asarray(heights[piece] + (x - points[piece]) * slopes[piece])


def few_values(x: Floats) -> bool:
    """At a glance."""
    return len(np.unique(x[:: len(x) // GLANCE + 1])) <= FEW_VALUES


def ranked(x: Floats) -> tuple[Floats, Ints]:
    """The distinct values in order, with any NaN last, and each row's place among them."""
    if not few_values(x):
        return np.unique(x, return_inverse=True)
    distinct = np.unique(x)
    return distinct, places_among(distinct[~np.isnan(distinct)], x)


def tallied(x: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The distinct values in order, and the weight of each."""
    if len(x) and not np.ptp(weight):
        distinct, rows = np.unique(x, return_counts=True)
        return distinct, rows.astype(float) * weight[0]
    distinct, place = ranked(x)
    return distinct, np.bincount(place, weight).astype(float)
