"""The rows of an `Effect`: each level against the baseline, in each group, on the scale asked for."""

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.values import plain
from askcause.core.words import rounded
from askcause.data import Rows, Table
from askcause.identify.plans import Plan
from askcause.infer.contrast import choose_comparison
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, Interval, interval, standard_error
from askcause.infer.routes import fit_technique
from askcause.infer.sample import Sample, Settings, draw_sample
from askcause.questions.base import Inquiry, plan
from askcause.questions.budget import within_budget
from askcause.questions.effect.question import Effect, EffectResult
from askcause.questions.effect.risk_curves import risk_curves
from askcause.questions.effect.slope import needs_one_slope, slope_effect
from askcause.questions.results import from_sample
from askcause.report.result import tabulate


def estimate_effect(question: Effect, inquiry: Inquiry) -> EffectResult:
    chosen = plan(question, inquiry.graph, adjust=inquiry.adjust)
    return effect_from(chosen, inquiry.table, inquiry.settings)


def effect_from(chosen: Plan, table: Table, settings: Settings) -> EffectResult:
    return within_budget(chosen, table, settings, lambda rows: effect_by(chosen, rows, settings))


def effect_by(chosen: Plan, rows: Rows, settings: Settings) -> EffectResult:
    """The answer to the `Effect` that was planned, from rows that are already counted."""
    question: Effect = chosen.question
    sample = draw_sample(chosen, rows, settings)
    if needs_one_slope(sample):
        return slope_effect(sample)
    if question.scale == "odds_ratio" and sample.event is None:
        raise InputError(
            f'{question.on} is a number, which has no odds. Use scale="ratio", or name an event.'
        )
    comparison = choose_comparison(sample.rows, question.treatments, question.level, question.baseline)
    technique = fit_technique(sample, comparison.arms)
    table, warnings = [], list(comparison.warnings)
    for level in comparison.levels:
        for group in sample.groups:
            means = technique.means(group, (level, comparison.baseline))
            if means is None:
                nobody = f'No row{group.place} is among="{question.among}" for {sample.label(level)}.'
                warnings.append(Notice("overlap", nobody))
                continue
            table.append(
                {
                    "treatment": ", ".join(question.treatments),
                    "level": plain(level),
                    "baseline": plain(comparison.baseline),
                    **group.cells,
                    **_contrast(means[0], means[1], question, sample, group),
                    "n": technique.size(group),
                    "mean_level": means[0].value,
                    "mean_baseline": means[1].value,
                }
            )
    if not table:
        raise InputError(f"{warnings[-1]} No kind of row has both values, so this table holds no comparison.")
    return EffectResult(
        **from_sample(sample, table, technique.method, [*warnings, *technique.warnings]),
        rules=list(sample.derivation.findings) or None,
        curves=tabulate(risk_curves(technique)) if sample.spans else None,
        fitted=technique,
    )


def _contrast(
    level: Estimate, baseline: Estimate, question: Effect, sample: Sample, group: Group
) -> Interval:
    confidence, scale = sample.settings.confidence, question.scale
    if scale == "difference" or level is baseline:
        return interval(level - baseline, confidence, logged=scale != "difference")
    upper = 1 - 1e-12 if scale == "odds_ratio" else float("inf")
    if not all(
        1e-12 * abs(sample.recorded[sample.seen]).max() < one.value < upper for one in (level, baseline)
    ):
        raise InputError(
            f"The mean of {question.on}{group.place} is {rounded(level.value)} against "
            f"{rounded(baseline.value)}, and those have no {scale.replace('_', ' ')} with an interval. "
            'Use scale="difference".'
        )
    if (sample.recorded < 0).any() and any(map(_may_be_negative, (level, baseline))):
        raise InputError(
            f"The mean of {question.on}{group.place} is {rounded(level.value)} against "
            f"{rounded(baseline.value)}, and one of those could as well be 0 or less, so their ratio could "
            'be anything. Use scale="difference".'
        )
    logarithm = Estimate.log_odds if scale == "odds_ratio" else Estimate.log
    return interval(logarithm(level) - logarithm(baseline), confidence, logged=True)


def _may_be_negative(estimate: Estimate) -> bool:
    return estimate.value < 2 * (standard_error(estimate)[0] or 0)
