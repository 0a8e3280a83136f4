"""What a level adds to the whole table's outcome: its effect on the rows that have it, times their share."""

import numpy as np

from askcause.core.kinds import Mask, Value
from askcause.core.values import Arm
from askcause.infer.adjustment import Adjustment
from askcause.infer.intervals import Estimate, mean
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


def assumes_even_effect(technique: Technique) -> bool:
    return len(technique.arms) > 2 and not isinstance(technique, Adjustment)


def impact(technique: Technique, level: Value, baseline: Value) -> Estimate:
    """E[moved * (outcome - outcome under the baseline)]. Its error includes that of the share moved."""
    sample = technique.sample
    if isinstance(technique, Adjustment):
        return _attributable(technique, (level,), (baseline,))
    means = technique.means(sample.groups[0], [(level,), (baseline,)])
    assert means
    if not assumes_even_effect(technique):
        return mean(sample.outcome, sample.rows) - means[1]
    share, effect = mean(touched(sample, level, baseline).astype(float), sample.rows), means[0] - means[1]
    # The product rule: two terms that each have the product's value, less that value once.
    product = Estimate(share.value * effect.value, np.zeros(len(sample.rows)), sample.rows)
    return share * effect.value + effect * share.value - product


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
