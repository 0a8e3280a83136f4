"""The rows of an `Effect`: each level against the baseline, in each group, on the scale asked for."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from askcause.core.errors import InputError
from askcause.core.notices import Notice, condensed
from askcause.core.values import plain
from askcause.core.words import listed, rounded
from askcause.data.rows import Rows
from askcause.identify.plans import Plan
from askcause.infer.contrast import choose_comparison
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, interval, standard_error
from askcause.infer.routes import fit_technique
from askcause.infer.sample import Sample, Settings, design_notes, draw_sample
from askcause.questions import Effect
from askcause.results import Result, tabulate


def estimate_effect(plan: Plan, rows: Rows, settings: Settings) -> Result:
    question = plan.question
    assert isinstance(question, Effect)
    sample = draw_sample(plan, rows, settings)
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
                    "n": group.rows.total,
                    "mean_level": means[0].value,
                    "mean_baseline": means[1].value,
                }
            )
    if not table:
        raise InputError(f"{warnings[-1]} No kind of row has both values, so this table holds no comparison.")
    return sample_result(sample, table, technique.method, [*warnings, *technique.warnings], fitted=technique)


def _contrast(
    level: Estimate, baseline: Estimate, question: Effect, sample: Sample, group: Group
) -> dict[str, Any]:
    confidence, scale = sample.settings.confidence, question.scale
    if scale == "difference" or level is baseline:
        return interval(level - baseline, confidence, logged=scale != "difference")
    upper = 1 - 1e-12 if scale == "odds_ratio" else float("inf")
    if not all(1e-12 * abs(sample.outcome).max() < one.value < upper for one in (level, baseline)):
        raise InputError(
            f"The mean of {question.on}{group.place} is {rounded(level.value)} against "
            f"{rounded(baseline.value)}, and those have no {scale.replace('_', ' ')} with an interval. "
            'Use scale="difference".'
        )
    if sample.outcome.min() < 0 and any(map(_may_be_negative, (level, baseline))):
        raise InputError(
            f"The mean of {question.on}{group.place} is {rounded(level.value)} against "
            f"{rounded(baseline.value)}, and one of those could as well be 0 or less, so their ratio could "
            'be anything. Use scale="difference".'
        )
    logarithm = Estimate.log_odds if scale == "odds_ratio" else Estimate.log
    return interval(logarithm(level) - logarithm(baseline), confidence, logged=True)


def _may_be_negative(estimate: Estimate) -> bool:
    return estimate.value < 2 * (standard_error(estimate)[0] or 0)


def sample_result(
    sample: Sample,
    rows: Sequence[Mapping[str, Any]],
    method: Iterable[str],
    warnings: Iterable[Notice],
    **more: Any,
) -> Result:
    """The answer with these rows, and with all that the sample itself has to say."""
    return Result(
        sample.plan.question,
        sample.plan.graph,
        tabulate(rows),
        plans={listed(sample.plan.estimand.treatments): sample.plan},
        warnings=condensed([*sample.warnings, *warnings]),
        event=sample.event,
        confidence=sample.settings.confidence,
        method=tuple(dict.fromkeys([*method, *design_notes(sample.rows)])),
        readings={name: column.reading for name, column in sample.rows.columns.items()},
        **more,
    )
