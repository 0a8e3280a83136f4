"""Rows drawn in proportion to their weights."""

import numpy as np

from askcause.core.kinds import Floats, Ints


def draw_rows(weights: Floats, size: int, seed: int = 0) -> Ints:
    """`size` positions in order, one from each equal slice of the weight: steadier than independent draws."""
    ends = np.cumsum(weights, dtype=np.float64)
    points = (np.arange(size) + np.random.default_rng(seed).random(size)) / size * ends[-1]
    return np.asarray(np.searchsorted(ends[:-1], points, side="right"), np.int64)
