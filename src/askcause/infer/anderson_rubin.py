"""The slopes that the instruments do not reject (Anderson and Rubin, 1949), however weak they are."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from askcause.core.kinds import Floats

Piece = tuple[float, float]
"""The two ends of a range, either of which may be infinite."""


@dataclass(frozen=True, eq=False)
class Moments:
    """How each instrument goes with the outcome, and with the treatment.

    At the true slope, `outcome - slope * treatment` is 0 but for chance. `covariance` is that of the two end
    to end, and has so many degrees of `freedom`.
    """

    outcome: Floats
    treatment: Floats
    covariance: Floats
    freedom: float

    def variance(self, slope: float | Floats) -> Floats:
        """The covariance of `outcome - slope * treatment`, for one slope or for each of many."""
        constant, linear, square = _in_powers(self.covariance)
        at = np.asarray(slope)[..., None, None]
        return np.asarray(constant + at * linear + at**2 * square)

    def statistic(self, slopes: Floats) -> Floats:
        gaps = self.outcome - slopes[:, None] * self.treatment
        return np.asarray(np.einsum("si,sij,sj->s", gaps, np.linalg.pinv(self.variance(slopes)), gaps))

    def accepted(self, confidence: float) -> list[Piece]:
        """The confidence set, in order. Its ends solve det(limit × variance - gap gap') = 0."""
        from scipy.linalg import eigvals
        from scipy.special import fdtri

        size = len(self.outcome)
        if (left := min(self.freedom, 1e6) - size + 1) <= 0:
            return [(-math.inf, math.inf)]
        # Hotelling's limit, since the covariance is itself estimated.
        limit = size * (left + size - 1) / left * fdtri(size, left, confidence)
        both = np.concatenate([self.outcome, self.treatment])
        powers = _in_powers(limit * self.covariance - np.outer(both, both))
        first, last = (np.abs(one).max() or 1 for one in powers[::2])
        unit = math.sqrt(first / last)
        constant, linear, square = (one * unit**power / first for power, one in enumerate(powers))
        zero, one = np.zeros((size, size)), np.eye(size)
        roots = eigvals(
            np.block([[zero, one], [-constant, -linear]]), np.block([[one, zero], [zero, square]])
        )
        ends = unit * np.unique(roots[np.isfinite(roots) & (abs(roots.imag) < 1e-9)].real)
        reach = 2 * np.abs(ends).max(initial=unit)
        inside = np.array([(low + high) / 2 for low, high in pairwise([-reach, *ends, reach])])
        pieces = pairwise([-math.inf, *ends.tolist(), math.inf])
        return [piece for piece, kept in zip(pieces, self.statistic(inside) <= limit, strict=True) if kept]

    def agreement(self, slope: float, error: float) -> float | None:
        """The p-value that one slope fits all the instruments (Hansen's J, continuously updated)."""
        from scipy.special import fdtrc

        spare = len(self.outcome) - 1
        if not spare or (left := min(self.freedom, 1e6) - spare + 1) <= 0:
            return None
        least = self.statistic(slope + error * np.tan(np.linspace(-1.57, 1.57, 401))).min()
        return float(fdtrc(spare, left, least * left / spare / (left + spare - 1)))


def as_interval(pieces: Sequence[Piece]) -> Piece | None:
    """None if a confidence set is empty, unbounded or in several pieces."""
    return pieces[0] if len(pieces) == 1 and all(map(math.isfinite, pieces[0])) else None


def _in_powers(matrix: Floats) -> tuple[Floats, Floats, Floats]:
    """[I, -slope I] matrix [I, -slope I]', as the factors of 1, the slope and its square."""
    size = len(matrix) // 2
    return matrix[:size, :size], -matrix[:size, size:] - matrix[size:, :size], matrix[size:, size:]
