"""Which technique serves which plan."""

from collections.abc import Sequence

from askcause.core.errors import InputError
from askcause.core.values import Arm
from askcause.core.words import listed
from askcause.infer.adjustment import Adjustment
from askcause.infer.contrast import is_continuous
from askcause.infer.dose.technique import DoseResponse
from askcause.infer.formula.technique import PluggedFormula
from askcause.infer.instrument import Instrument
from askcause.infer.mediators.frontdoor import FrontDoor
from askcause.infer.sample import Sample
from askcause.infer.sequential import Sequential
from askcause.infer.technique import NoEffect, Technique

MOST_PREDICTIONS = 100_000_000


def fit_technique(sample: Sample, arms: Sequence[Arm]) -> Technique:
    """The plan's technique, fitted for these arms. In a comparison the baseline comes first."""
    plan, estimator = sample.plan, sample.settings.estimator
    if not plan.has_effect:
        return NoEffect(sample, arms)
    if estimator == "pdp" and not plan.adjusts:
        raise InputError(
            f'estimator="pdp" needs an adjustment set, and this question takes the {plan.route} route. '
            "Leave estimator out."
        )
    if len(arms) > 3 and len(arms) * len(sample.rows) > MOST_PREDICTIONS:
        raise InputError(
            f"{len(arms)} values of {listed(plan.estimand.treatments)} for {len(sample.rows):,} distinct "
            f"rows need more predictions than the limit of {MOST_PREDICTIONS:,}. "
            "Ask about fewer values at a time."
        )
    if plan.adjusts:
        continuous = is_continuous(sample.rows, plan.estimand.treatments)
        return DoseResponse(sample, arms) if continuous else Adjustment(sample, arms)
    if plan.is_general:
        return Sequential(sample, arms) if plan.stages else PluggedFormula(sample, arms)
    return FrontDoor(sample, arms) if plan.route == "frontdoor" else Instrument(sample, arms)
