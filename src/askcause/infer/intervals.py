"""The one interval routine. Estimates carry their influence, so arithmetic on them is the delta method."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import NormalDist
from typing import TypedDict

import numpy as np

from askcause.core.kinds import Floats
from askcause.data.rows import Rows


class Interval(TypedDict):
    """The four columns that state an estimate."""

    estimate: float
    std_error: float | None
    conf_low: float | None
    conf_high: float | None


@dataclass(frozen=True, eq=False)
class Estimate:
    """`influence` is how far `value` moves for one more unit of weight on each of `rows`.

    It is None for a number whose sampling error is unknown. Only estimates on the same rows combine.
    """

    value: float
    influence: Floats | None
    rows: Rows

    def __add__(self, other: "Estimate") -> "Estimate":
        return self._with(other, self.value + other.value, 1, 1)

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self._with(other, self.value - other.value, 1, -1)

    def __truediv__(self, other: "Estimate") -> "Estimate":
        return self._with(other, self.value / other.value, 1 / other.value, -self.value / other.value**2)

    def __mul__(self, factor: float) -> "Estimate":
        return self._with(self, factor * self.value, factor, 0)

    def log(self) -> "Estimate":
        return self._with(self, math.log(self.value), 1 / self.value, 0)

    def log_odds(self) -> "Estimate":
        odds = self.value / (1 - self.value)
        return self._with(self, math.log(odds), 1 / (self.value * (1 - self.value)), 0)

    def without_interval(self) -> "Estimate":
        return Estimate(self.value, None, self.rows)

    def _with(self, other: "Estimate", value: float, own_slope: float, other_slope: float) -> "Estimate":
        if self.influence is None or other.influence is None:
            return Estimate(value, None, self.rows)
        return Estimate(value, own_slope * self.influence + other_slope * other.influence, self.rows)


def mean(scores: Floats, rows: Rows, over: Floats | None = None) -> Estimate:
    """The mean of `scores`; with `over`, their mean weighted by it."""
    share = np.ones(len(rows)) if over is None else over
    share = share / (rows.weight * share).sum()
    value = float((rows.weight * share * scores).sum())
    # A row pulls the mean towards itself, which hides part of its own deviation: the n - 1 of a variance.
    leverage = np.minimum(share * rows.weight / rows.count, 0.5)
    return Estimate(value, share * (scores - value) / np.sqrt(1 - leverage), rows)


def interval(estimate: Estimate, confidence: float, *, logged: bool = False) -> Interval:
    """The columns `estimate`, `std_error`, `conf_low` and `conf_high`.

    With `logged`, the estimate is a logarithm: it and its bounds are turned back, but not its standard error.
    """
    return around(estimate.value, *standard_error(estimate), confidence, _exp if logged else float)


def around(
    value: float,
    error: float | None,
    freedom: float,
    confidence: float,
    back: Callable[[float], float] = float,
) -> Interval:
    """The same columns, for a value whose standard error is already known."""
    if error is None:
        return {"estimate": back(value), "std_error": None, "conf_low": None, "conf_high": None}
    margin = error and error * quantile(0.5 + confidence / 2, freedom)
    low, high = back(value - margin), back(value + margin)
    return {"estimate": back(value), "std_error": error, "conf_low": low, "conf_high": high}


def _exp(value: float) -> float:
    return math.exp(min(value, 700))  # any more overflows


def standard_error(estimate: Estimate) -> tuple[float | None, float]:
    """The sandwich standard error, and its degrees of freedom by Satterthwaite's rule.

    They are few where a few rows or clusters make most of the variance, which is then itself uncertain.
    """
    rows = estimate.rows
    if estimate.influence is None:
        return None, 0
    if not estimate.influence.any():
        return 0.0, math.inf
    if rows.cluster is None:
        times, squares = rows.count, estimate.influence**2 * rows.weight_squares / rows.count
    else:
        _, cluster = np.unique(rows.cluster, return_inverse=True)
        sums = np.bincount(cluster, rows.weight * estimate.influence)
        times, squares = np.ones(len(sums)), sums**2 * len(sums) / max(len(sums) - 1, 1)
    units, variance = float(times.sum()), float((times * squares).sum())
    if units < 2:
        return None, 0
    unevenness = float((times * (squares / (variance or 1) - 1 / units) ** 2).sum())
    return math.sqrt(variance), min(units - 1, 2 / max(unevenness, 1e-300))


def quantile(probability: float, freedom: float) -> float:
    """Student's quantile. Past 10,000 degrees of freedom the normal one spares SciPy's import."""
    if freedom > 10_000:
        return NormalDist().inv_cdf(probability)
    from scipy.special import stdtrit

    return float(stdtrit(freedom, probability))
