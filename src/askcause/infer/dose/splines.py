"""A number as the columns of a smooth curve."""

from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats
from askcause.infer.weighted import quantiles

LEAST_HEAP = 0.05
HEAP_OVER_NEIGHBOURS = 3


@dataclass(frozen=True, eq=False)
class Spline:
    """A natural cubic spline with knots at quantiles: a line, and a bend at each inner knot.

    A bend is sized by the gap between its knots, so that equal penalties smooth over like shares of the
    rows, however skewed the number is.
    """

    knots: Floats

    @classmethod
    def over(cls, values: Floats, weight: Floats, bends: int) -> "Spline":
        rest = ~np.isin(values, heaps(values, weight))
        # Closer in share towards the ends, where rows are farther apart.
        shares = ((1 - np.cos(np.linspace(0, np.pi, bends + 2))) / 2).clip(0.002, 0.998)
        knots = np.unique(quantiles(values[rest], weight[rest], shares)) if rest.any() else values[:0]
        return cls(knots if len(knots) > 1 else np.unique([values.min(), values.max()]))

    def line(self, values: Floats) -> Floats:
        """One row, which rises by 2 from the first knot to the last."""
        return (values[None] - np.median(self.knots)) * 2 / (np.ptp(self.knots) or 1)

    def bends(self, values: Floats) -> Floats:
        """One row for each inner knot, whose second derivative is a triangle that peaks there."""
        from scipy.interpolate import BSpline

        knots, last = self.knots, self.knots[-1]
        before, at, after = knots[:-2, None], knots[1:-1, None], knots[2:, None]
        if not len(at):
            return np.empty((0, len(values)))
        gap, centre = (after - before) / 2, (before + at + after) / 3
        triangles = BSpline(np.pad(knots, 1, "edge"), np.eye(len(knots))[:, 1:-1] / gap.T, 1)
        # Integrated twice, each is a hinge at its centre, rounded off between its outer knots.
        hinge = triangles.antiderivative(2)(np.clip(values, knots[0], last)).T + np.maximum(values - last, 0)
        # Each is flat towards the middle, lest a long tail make them all alike.
        return np.asarray((hinge - (at < np.median(knots)) * (values - centre)) / gap)


def heaps(values: Floats, weight: Floats) -> Floats:
    """The values, such as an income of 0, that far more rows share than share those beside them."""
    distinct, position = np.unique(values, return_inverse=True)
    share = np.pad(np.bincount(position, weight) / weight.sum(), 1)
    beside = np.maximum(share[:-2], share[2:])
    return np.asarray(distinct[share[1:-1] > np.maximum(LEAST_HEAP, HEAP_OVER_NEIGHBOURS * beside)])
