"""From two estimated bounds to an interval for the effect (Imbens and Manski, 2004)."""

from statistics import NormalDist
from typing import NamedTuple

from askcause.infer.intervals import Estimate, quantile, standard_error

FALSE_ALARMS = 0.005
_ROUNDING = 1e-7


class End(NamedTuple):
    """An estimated lower bound. `allowance` is for having picked the best of several that nearly tie."""

    value: float
    error: float | None = 0.0
    freedom: float = float("inf")
    allowance: float = 0.0

    @classmethod
    def of(cls, estimate: Estimate, allowance: float = 0.0) -> "End":
        return cls(estimate.value, *standard_error(estimate), allowance)

    def margin(self, probability: float) -> float:
        """How far below the estimate the true bound may lie."""
        if self.error is None:
            return float("inf")
        return self.allowance + (self.error and self.error * quantile(probability, self.freedom))

    @property
    def is_above_zero(self) -> bool:
        return self.value - self.margin(1 - FALSE_ALARMS) > _ROUNDING


class Span(NamedTuple):
    """The bounds, within the interval that adds sampling error."""

    bound_low: float
    bound_high: float
    conf_low: float
    conf_high: float

    @classmethod
    def between(cls, low: End, negated_high: End, confidence: float) -> "Span":
        """Chance can make estimated bounds cross. They then meet half way, and the interval holds both."""
        least, most = low.value, -negated_high.value
        error = max(low.error or 0, negated_high.error or 0)
        # The width is an estimate too, and counts only as far as it is clear (Stoye, 2009).
        probability = _one_sided(max((most - least) / error - 2, 0) if error else 0, confidence)
        interval = (
            min(least, most) - low.margin(probability),
            max(least, most) + negated_high.margin(probability),
        )
        middle = (least + most) / 2
        return cls(min(least, middle), max(most, middle), *interval)

    def within(self, wider: "Span") -> "Span":
        """No assumption widens what is known without it."""
        low, high = (min(max(one, wider.bound_low), wider.bound_high) for one in self[:2])
        return Span(
            low,
            high,
            min(max(self.conf_low, wider.conf_low), low),
            max(min(self.conf_high, wider.conf_high), high),
        )


def _one_sided(width: float, confidence: float) -> float:
    """The probability for each end: two-sided where the bounds meet, one-sided where they lie far apart."""
    normal, probability = NormalDist(), 0.5 + confidence / 2
    for _ in range(30):
        beyond_the_other = normal.cdf(-normal.inv_cdf(probability) - width)
        probability = (probability + confidence + beyond_the_other) / 2
    return probability
