"""The omitted-variable bound of Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis, for an adjusted effect.

The bias is the covariance of two errors that a hidden confounder causes: one in the outcome model and one in
the weights. It is at most `bias_scale * strength(outcome_share, treatment_share)`.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from askcause.core.values import Arm
from askcause.infer.adjustment import Adjustment
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, interval, mean

MOST_SHARE = 0.99


def strength(outcome_share: Any, treatment_share: Any) -> Any:
    """The most bias that a confounder with these shares (numbers or arrays) can cause, in bias scales."""
    return np.sqrt(outcome_share * treatment_share / (1 - treatment_share))


@dataclass(frozen=True, eq=False)
class Bound:
    """One row of an effect, with the two variances that say how far a hidden confounder can move it.

    Attributes:
        effect: The difference of the two means.
        unexplained: The mean square of the residuals (sigma squared in the paper).
        plain: The mean square of the weights (nu squared).
        debiased: The same, corrected for errors in the propensities.
    """

    effect: Estimate
    unexplained: Estimate
    plain: Estimate
    debiased: Estimate

    @property
    def extreme(self) -> bool:
        """A few huge weights drag the debiased variance towards zero, which would pass for robustness."""
        return self.debiased.value < self.plain.value / 2

    @property
    def weight_variance(self) -> Estimate:
        return self.plain if self.extreme else self.debiased

    @property
    def scale(self) -> float:
        return math.sqrt(self.unexplained.value * self.weight_variance.value)

    def shifted(self, by: float) -> Estimate:
        """The effect plus `by` bias scales, with the sampling error of both."""
        if not self.scale:
            return self.effect
        doubt = (self.unexplained.log() + self.weight_variance.log()).influence
        assert doubt is not None
        return self.effect + Estimate(by * self.scale, by * self.scale * doubt / 2, self.effect.rows)

    def limits(self, force: float, confidence: float) -> tuple[float | None, float | None]:
        """The effect's interval, widened for a confounder of this `strength`."""
        low, high = (interval(self.shifted(by), confidence) for by in (-force, force))
        return low["conf_low"], high["conf_high"]

    def robustness(self) -> float:
        """The share, equal on both sides, at which the bias can be as large as the estimate."""
        size = abs(self.effect.value)
        return size and 2 * size / (size + math.hypot(size, 2 * self.scale))

    def interval_robustness(self, confidence: float) -> float:
        """The same for the end of the interval that is nearer to zero."""
        from scipy.optimize import brentq

        sign = math.copysign(1, self.effect.value)

        def clearance(share: float) -> float:
            ends = interval(self.shifted(-sign * strength(share, share)), confidence)
            return sign * (ends["conf_low" if sign > 0 else "conf_high"] or 0)

        most = min(self.robustness(), 1 - 1e-9)
        if clearance(0) <= 0:
            return 0.0
        return most if clearance(most) >= 0 else float(brentq(clearance, 0, most, xtol=1e-9))

    def shares(self, without: "Bound") -> tuple[float, float]:
        """The shares of a hidden confounder that adds as much as the one that `without` leaves out."""
        extreme = self.extreme or without.extreme
        weights = (self.plain, without.plain) if extreme else (self.debiased, without.debiased)
        pairs = (without.unexplained, self.unexplained), weights
        outcome, treatment = (
            min(max(more.value - less.value, 0) / max(less.value, 1e-300), MOST_SHARE) for more, less in pairs
        )
        return outcome, treatment


def bound_of(fitted: Adjustment, group: Group, arms: tuple[Arm, Arm]) -> Bound:
    members, rows = group.members, group.rows
    means = fitted.means(group, arms)
    assert means is not None
    # Rows at any third value of the treatment have no weight, so what is unexplained in them cannot matter.
    compared = (fitted.received[arms[0]] | fitted.received[arms[1]])[members]
    unexplained = mean(compared * fitted.residual[members] ** 2, rows)

    population, (level, baseline) = fitted.weights(members, arms)
    at_level, at_baseline = (1 / np.maximum(fitted.divisor[arm][members], 1e-12) for arm in arms)
    # The weight that each row would have at the level, plus the one that it would have at the baseline.
    if fitted.among == "treated":
        both = 1 + fitted.propensity[arms[0]][members] * at_baseline
    else:
        both = at_level + at_baseline
    squares = level**2 + baseline**2
    size = mean(population, rows)
    plain, debiased = (mean(one, rows) / size / size for one in (squares, 2 * population * both - squares))
    return Bound(means[0] - means[1], unexplained, plain, debiased)
