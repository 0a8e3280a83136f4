"""What a level adds to the whole table's outcome: its effect on the rows that have it, times their share."""

import numpy as np

from askcause.core.kinds import Mask, Value
from askcause.core.values import Arm
from askcause.infer.adjustment import Adjustment
from askcause.infer.intervals import Estimate, mean
from askcause.infer.pooling.adjusted import SHARE
from askcause.infer.pooling.scoring import OUTCOME
from askcause.infer.sample import Sample
from askcause.infer.technique import Technique

DEFINITION = (
    "An impact is the table's mean outcome, less what it would be if the rows at the level were set to the "
    "baseline. For a continuous variable, every row is."
)
EVEN_EFFECT = (
    "With several levels and no adjustment set, an impact assumes that the effect on the rows at a level is "
    "that on all."
)


def touched(sample: Sample, level: Value, baseline: Value) -> Mask:
    """The rows that acting would move."""
    [name] = sample.plan.estimand.treatments
    return sample.received((level,)) if sample.rows.columns[name].levels else ~sample.received((baseline,))


def share_moved(technique: Technique, level: Value, moved: Mask) -> float:
    if technique.pool and isinstance(technique, Adjustment):
        return technique.pool.estimates(technique.sample.groups[0])[SHARE, (level,)].value
    return float(np.average(moved, weights=technique.sample.rows.weight))


def assumes_even_effect(technique: Technique) -> bool:
    return len(technique.arms) > 2 and not isinstance(technique, Adjustment)


def impact(technique: Technique, level: Value, baseline: Value) -> Estimate:
    """E[moved * (outcome - outcome under the baseline)]. Its error includes that of the share moved."""
    sample = technique.sample
    if isinstance(technique, Adjustment):
        own = _attributable(technique, (level,), (baseline,))
        if not technique.pool:
            return own
        pooled = technique.pool.estimates(sample.groups[0])
        effect = pooled["treated", (level,), 0] - pooled["treated", (level,), 1]
        whole = _product(pooled[SHARE, (level,)], effect)
        return whole.without_interval() if own.influence is None else whole
    means = technique.means(sample.groups[0], [(level,), (baseline,)])
    assert means
    if assumes_even_effect(technique):
        return _product(
            mean(touched(sample, level, baseline).astype(float), sample.rows), means[0] - means[1]
        )
    if technique.pool:
        return technique.pool.estimates(sample.groups[0])[OUTCOME] - means[1]
    return mean(sample.outcome, sample.rows) - means[1]


def _product(one: Estimate, other: Estimate) -> Estimate:
    """The product rule: two terms that each have the product's value, less that value once."""
    product = Estimate(one.value * other.value, np.zeros(len(one.rows)), one.rows)
    return one * other.value + other * one.value - product


def _attributable(technique: Adjustment, level: Arm, baseline: Arm) -> Estimate:
    """Doubly robust. The baseline's rows are weighted to resemble the level's, so only those need overlap."""
    rows, moved = technique.sample.rows, technique.received[level]
    predicted = mean(moved * (technique.predicted[level] - technique.predicted[baseline]), rows)
    if not technique.corrected:
        return predicted.without_interval()
    odds = technique.received[baseline] * technique.propensity[level] / technique.divisor[baseline]
    if min(rows.units(moved), rows.units(odds > 0)) < 2:
        return predicted.without_interval()
    share = float(np.average(moved, weights=rows.weight))
    own, others = (mean(technique.residual, rows, weight) for weight in (moved.astype(float), odds))
    return predicted + (own - others) * share
