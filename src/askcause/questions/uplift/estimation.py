"""`Uplift`: a model of each row's effect, and an honest test of its ranking."""

from dataclasses import replace
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.values import Arm, Comparison
from askcause.core.words import listed, shown
from askcause.identify.plans import Plan
from askcause.infer.adjustment import Adjustment
from askcause.infer.contrast import choose_comparison, is_continuous
from askcause.infer.intervals import interval
from askcause.infer.sample import Sample, Settings
from askcause.infer.technique import NoEffect, Technique
from askcause.infer.uplift import ranking
from askcause.infer.uplift.evidence import Evidence, shortage
from askcause.infer.uplift.learners import ESTIMATORS, described
from askcause.infer.uplift.model import Blend, Scorer
from askcause.infer.uplift.ranking import Ranking
from askcause.infer.uplift.tree import MOST_ROWS
from askcause.questions.base import Inquiry, plan
from askcause.questions.drawn import drawn_sample
from askcause.questions.results import from_sample
from askcause.questions.uplift.policy import thresholds
from askcause.questions.uplift.question import Uplift, UpliftResult
from askcause.questions.uplift.segments import SHUFFLED_ROWS, dependence, segments_of


def estimate_uplift(question: Uplift, inquiry: Inquiry) -> UpliftResult:
    chosen, settings = plan(question, inquiry.graph, adjust=inquiry.adjust), inquiry.settings
    _check_plan(chosen, settings)
    sample, _, drawing = drawn_sample(chosen, inquiry)
    comparison = _comparison(question, sample)
    arms = (comparison.levels[0], comparison.baseline)
    technique: Technique
    if not chosen.has_effect:
        technique, blend, notes = NoEffect(sample, arms), Blend.constant(np.zeros(2)), []
        nothing = np.zeros(len(sample.rows))
        ranked = Ranking(sample.rows, nothing, nothing, nothing, nothing + 1)
    else:
        _check_size(sample, arms)
        technique = Adjustment(sample, comparison.arms)
        blend, ranked = _learn(technique, arms)
        notes = _method(sample)
    means = technique.means(sample.groups[0], arms)
    assert means is not None
    scorer = Scorer.of(replace(blend, anchor=None), sample)
    fifths = [ranked.between(place / 5, (place + 1) / 5) for place in range(5)]
    table = [_row(sample, arms, ranked, place, members) for place, members in enumerate(fifths, 1)]
    segments, bins = segments_of(scorer, sample.rows, settings.seed)
    return UpliftResult(
        **from_sample(
            sample, table, [*notes, *technique.method, *drawing], [*comparison.warnings, *technique.warnings]
        ),
        average=interval(means[0] - means[1], settings.confidence),
        top_less_bottom=interval(ranked.effect(fifths[0]) - ranked.effect(fifths[-1]), settings.confidence),
        flat=not scorer.blend.parts,
        qini=ranked.qini(settings.confidence),
        thresholds=thresholds(ranked),
        dependence=dependence(scorer, sample.rows, settings.seed),
        segments=segments,
        bins=bins,
        fitted=scorer,
    )


def _check_plan(plan: Plan, settings: Settings) -> None:
    if not plan.has_effect:
        return
    treatment = listed(plan.estimand.treatments)
    if not plan.adjusts:
        raise InputError(
            f"Uplift needs an adjustment set, and the effect of {treatment} takes the {plan.route} route. "
            "Ask for Effect with by to compare a few groups."
        )
    if not plan.context:
        raise InputError(
            f"The context is empty, so the uplift of {treatment} has nothing to depend on. Name a context, "
            "add columns that come before the treatment to the graph, or ask for Effect."
        )
    if settings.estimator != "auto" and plan.context != plan.covariates:
        missing = [name for name in plan.covariates if name not in plan.context]
        raise InputError(
            f'estimator="{settings.estimator}" would see only {listed(plan.context)}, and without '
            f"{listed(missing)} it would be confounded. Add that to the context, or leave estimator out."
        )


def _comparison(question: Uplift, sample: Sample) -> Comparison:
    if is_continuous(sample.rows, question.treatments):
        raise InputError(
            f"Uplift compares two values of a treatment, and {question.treatment} is a number with many. "
            "Cut it into a few levels, or ask for Effect or Response with by."
        )
    comparison = choose_comparison(sample.rows, question.treatments, question.level, question.baseline)
    if len(comparison.levels) > 1:
        levels = [level for (level,) in comparison.levels]
        raise InputError(
            f"Uplift compares one level with the baseline ({shown(comparison.baseline[0])}), and "
            f"{question.treatment} also takes {listed(levels)}. Choose one, as in level={levels[0]!r}."
        )
    return comparison


def _check_size(sample: Sample, arms: tuple[Arm, Arm]) -> None:
    for arm in arms:
        if found := shortage(sample.rows, sample.received(arm)):
            raise InputError(
                f"{sample.label(arm)} occurs in {found} to learn an uplift on some and test it on others. "
                "Ask for Effect, or get more."
            )


def _learn(technique: Adjustment, arms: tuple[Arm, Arm]) -> tuple[Blend, Ranking]:
    sample, (level, baseline) = technique.sample, arms
    evidence = Evidence.of(technique, (baseline, level))
    if not evidence.is_enough:
        raise InputError(
            f"The rows with {sample.label(level)} or those with {sample.label(baseline)} are nearly all "
            "alike, or in one cluster, so no uplift can be learnt on some and tested on others. "
            "Ask for Effect."
        )
    learn = ESTIMATORS[sample.settings.estimator]
    return learn(evidence), ranking.rank(evidence, learn)


def _row(
    sample: Sample, arms: tuple[Arm, Arm], ranked: Ranking, place: int, members: Floats
) -> dict[str, Any]:
    return {
        "treatment": sample.plan.estimand.treatments[0],
        "level": arms[0][0],
        "baseline": arms[1][0],
        "fifth": place,
        **interval(ranked.effect(members), sample.settings.confidence),
        "n": round(float((members * ranked.rows.count).sum())),
        "predicted": float(np.average(ranked.predicted, weights=members * ranked.rows.weight)),
    }


def _method(sample: Sample) -> list[str]:
    plan = sample.plan
    model = {
        "single_model": "the difference between two predictions of one model of the outcome.",
        "two_models": "the difference between a model of the outcome at the level and one at the baseline.",
        "auto": described(plan.context == plan.covariates),
    }[sample.settings.estimator]
    sampled = len(sample.rows) > MOST_ROWS
    return [
        f"Uplift, given {listed(plan.context)}, is {model}",
        f"The rows are dealt into {ranking.FOLDS} folds. Each but the first is ranked and cut into fifths "
        f"by a model of the folds before it{ranking.capped(sample.rows)}. Predictions for new rows come from "
        "a model of all the folds.",
        f"What the uplift depends on is measured on {SHUFFLED_ROWS:,} rows drawn at random"
        + (f", and the segments on {MOST_ROWS:,}." if sampled else "."),
    ]
