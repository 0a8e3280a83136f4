"""Quick ways to place and tally a column's values, for which NumPy would search or sort each row."""

import numpy as np

from askcause.core.kinds import Floats, Ints

FEW_EDGES = 64
FEWEST_ROWS = 500


def places_among(edges: Floats, x: Floats) -> Ints:
    """`np.searchsorted` for edges with no NaN. Comparing with each of a few is faster than bisecting."""
    if len(edges) > FEW_EDGES or len(x) < FEWEST_ROWS:
        return np.searchsorted(edges, x)
    not_passed = (np.ascontiguousarray(x) <= edges[:, None]).view(np.uint8)
    return np.asarray(len(edges) - not_passed.sum(axis=0, dtype=np.uint8), np.int64)


def interpolated(x: Floats, points: Floats, heights: Floats) -> Floats:
    """`np.interp`, for two points or more."""
    if len(x) < FEWEST_ROWS:
        return np.asarray(np.interp(x, points, heights))
    x = np.clip(x, points[0], points[-1])
    piece = places_among(points[1:-1], x)
    slopes = np.diff(heights) / np.diff(points)
    return np.asarray(heights[piece] + (x - points[piece]) * slopes[piece])


def ranked(x: Floats) -> tuple[Floats, Ints]:
    """The distinct values in order, with any NaN last, and each row's place among them."""
    if len(np.unique(x[:: len(x) // FEWEST_ROWS + 1])) > FEW_EDGES:
        return np.unique(x, return_inverse=True)
    distinct = np.unique(x)
    return distinct, places_among(distinct[~np.isnan(distinct)], x)


def tallied(x: Floats, weight: Floats) -> tuple[Floats, Floats]:
    """The distinct values in order, and the weight of each."""
    if len(x) and not np.ptp(weight):
        distinct, rows = np.unique(x, return_counts=True)
        return distinct, rows * float(weight[0])
    distinct, place = ranked(x)
    return distinct, np.bincount(place, weight).astype(float)
