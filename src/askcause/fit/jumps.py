"""Where residuals jump along an index: roughly for many indices at once, then exactly for a few."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit.task import evenly

BINS = 192
WINDOWS = (3, 6, 15, 36)  # bins on each side
NEAR = 0.08  # of the rows, on each side


class Jump(NamedTuple):
    """On which index, about where, and its squared z-score."""

    place: int
    near: float
    evidence: float


class JumpScan:
    """Indices are binned once, by a squashing map that needs no sort, and then serve any residuals."""

    def __init__(self, indices: Iterable[Floats], weight: Floats) -> None:
        self.codes, self.scales, sample = [], [], evenly(len(weight), 500)
        for index in indices:
            ordered = np.sort(index[sample])
            ordered = np.append(ordered[~np.isnan(ordered)], 0.0)
            low, middle, high = ordered[np.array([1, 3, 5]) * (len(ordered) - 1) // 6]
            spread = (high - low) / 2 or np.ptp(ordered) / 4 or 1.0
            z = ((index - middle) / spread).astype(np.float32).clip(-1e3, 1e3)
            self.codes.append(np.fmin((1 + z / (1 + np.abs(z))) * (BINS / 2), BINS).astype(np.uint8))
            self.scales.append((middle, spread))
        self.weight, self.masses = weight, self._windows(weight)

    def clearest(self, scores: Floats, most: int) -> Iterator[Jump]:
        """The clearest jumps in the weighted residuals `scores`, no two on one index."""
        (below, above), (few, many) = self._windows(scores), self.masses + 1e-9
        noise = np.mean(scores**2 / self.weight)
        squares = ((above / many - below / few) ** 2 / (1 / few + 1 / many)).max(axis=0)
        for place in np.argsort(-squares.max(axis=1), kind="stable")[:most].tolist():
            squashed, (middle, spread) = (squares[place].argmax() + 1) / (BINS / 2) - 1, self.scales[place]
            near = middle + spread * squashed / (1 - abs(squashed))
            yield Jump(place, float(near), float(squares[place].max() / (noise or 1)))

    def _windows(self, tally: Floats) -> Floats:
        """Sums below and above, in each window, for each index, at each inner edge."""
        sums = np.array([np.bincount(code, tally, BINS + 1)[:BINS] for code in self.codes])
        total, edges = np.pad(sums.cumsum(axis=1), ((0, 0), (1, 0))), np.arange(1, BINS)
        below = [total[:, edges] - total[:, (edges - width).clip(min=0)] for width in WINDOWS]
        above = [total[:, (edges + width).clip(max=BINS)] - total[:, edges] for width in WINDOWS]
        return np.array([below, above])


def cut_near(index: Floats, near: float, scores: Floats, weight: Floats) -> float:
    """The change point: the gap in `index`, close to `near`, that best splits the rows around it."""
    order = np.argsort(index)[: np.count_nonzero(~np.isnan(index))]
    middle, half = np.searchsorted(index[order], near), max(int(NEAR * len(order)), 20)
    ordered = index[order]
    # Out to the ends of any ties, and one value further.
    low, high = (ordered[place] for place in np.clip([middle - half, middle + half], 0, len(order) - 1))
    order = order[max(np.searchsorted(ordered, low) - 1, 0) : np.searchsorted(ordered, high, "right") + 1]
    ordered, mass, total = index[order], weight[order].cumsum(), scores[order].cumsum()
    gaps = np.flatnonzero(np.diff(ordered) > 0)
    if not len(gaps):
        return near
    share = mass[gaps] / mass[-1]
    best = gaps[np.argmax((total[gaps] - share * total[-1]) ** 2 / (share * (1 - share) + 0.05))]
    return float(ordered[best : best + 2].mean())
