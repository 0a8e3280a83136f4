"""An `Effect` by several instruments, or where the one or the treatment has more than two values."""

import math
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from typing import Any

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.values import Arm
from askcause.core.words import counted, listed, rounded
from askcause.identify.instrument import with_one_slope
from askcause.infer.anderson_rubin import Piece, as_interval
from askcause.infer.contrast import choose_comparison
from askcause.infer.groups import Group
from askcause.infer.instrument import WEAK
from askcause.infer.sample import Sample
from askcause.infer.slope import Slope, Slopes
from askcause.infer.thin import too_few
from askcause.questions.effect.question import Effect, EffectResult, FirstStage
from askcause.questions.results import from_sample

DISAGREE = 0.01


def needs_one_slope(sample: Sample) -> bool:
    """Whether the plan has instruments that give no local effect."""
    plan = sample.plan
    names = (*plan.instruments, *plan.estimand.treatments)
    return plan.route == "instrument" and (
        len(names) > 2 or any(sample.rows.frame[name].n_unique() > 2 for name in names)
    )


def slope_effect(sample: Sample) -> EffectResult:
    question: Effect = sample.plan.question
    [treatment], rows = question.treatments, sample.rows
    _check(sample, question)
    comparison = choose_comparison(rows, [treatment], question.level, question.baseline)
    dose = rows.columns[treatment].encode(rows.frame[treatment])
    fitted = Slopes(sample, dose)
    slopes = [fitted.slope(group) for group in sample.groups]
    warnings = [*comparison.warnings, *fitted.warnings, *fitted.model_bias(slopes)]
    for group, slope in zip(sample.groups, slopes, strict=True):
        warnings += _doubts(sample, group, slope)

    def cells(level: Arm, group: Group, slope: Slope) -> dict[str, Any]:
        [high], [low] = sample.codes(level), sample.codes(comparison.baseline)
        ends = sorted(end * (high - low) for end in as_interval(slope.accepted) or ())
        outcome, usual = (
            np.average(one[group.members], weights=group.rows.weight) for one in (sample.outcome, dose)
        )
        means = [float(outcome + slope.value * (at - usual)) for at in (high, low)]
        # A straight line can leave the outcome's range, and then only its slope is worth stating.
        possible = ends and np.nanmin(sample.recorded) <= min(means) <= max(means) <= np.nanmax(
            sample.recorded
        )
        return {
            "treatment": treatment,
            "level": level[0],
            "baseline": comparison.baseline[0],
            **group.cells,
            "estimate": slope.value * (high - low),
            "std_error": slope.error * abs(high - low),
            **dict(zip_longest(("conf_low", "conf_high"), ends)),
            "n": group.rows.total,
            **dict(zip_longest(("mean_level", "mean_baseline"), means if possible else ())),
        }

    pairs = list(zip(sample.groups, slopes, strict=True))
    table = [cells(level, *pair) for level in comparison.levels for pair in pairs]
    method = [*fitted.method, *(_told(*pair) for pair in pairs[:8])]
    if rows.columns[treatment].categories:
        method.append(f"Each step from one category of {treatment} to the next counts as one unit.")
    shared = from_sample(sample, table, method, warnings)
    shared["plans"] = {treatment: with_one_slope(sample.plan)}
    return EffectResult(**shared, first_stages=[_first_stage(*pair) for pair in pairs])


def _check(sample: Sample, question: Effect) -> None:
    [treatment], rows = question.treatments, sample.rows
    values = rows.frame[treatment]
    if rows.columns[treatment].categories and values.dtype != pl.Enum and values.n_unique() > 2:
        raise InputError(
            f"An instrument gives one slope along an ordered treatment, and {treatment} has "
            f"{counted(values.n_unique(), 'value')} in no order. Code them as numbers or as an ordered "
            "category, or ask for Bounds, which need no order."
        )
    if question.scale != "difference":
        raise InputError(
            f"Unless one instrument and the treatment both have two values, the effect is a slope, which has "
            f'no {question.scale.replace("_", " ")}. Use scale="difference".'
        )


def _spelled(pieces: Sequence[Piece]) -> str:
    if pieces == [(-math.inf, math.inf)]:
        return "unbounded: it holds every value"
    words = [
        f"up to {rounded(high)}"
        if low == -math.inf
        else f"from {rounded(low)} {'upwards' if high == math.inf else f'to {rounded(high)}'}"
        for low, high in pieces
    ]
    shape = ["unbounded"] * (not math.isfinite(pieces[0][0] + pieces[-1][1]))
    shape += [f"in {'two' if len(pieces) == 2 else len(pieces)} pieces"] * (len(pieces) > 1)
    return f"{listed(shape)}: it holds the values {listed(words)}"


def _doubts(sample: Sample, group: Group, slope: Slope) -> Iterator[Notice]:
    plan, level = sample.plan, f"{100 * sample.settings.confidence:.6g}%"
    names, [treatment] = listed(plan.instruments), plan.estimand.treatments
    if shortage := too_few(group.rows, sample.seen[group.members], f"{plan.estimand.on}{group.place}"):
        yield shortage
    if slope.strength < WEAK:
        yield Notice(
            "weak_instrument",
            f"The instrument is weak{group.place}: the sway of {names} over {treatment} is hard to tell from "
            f"chance (first-stage F = {slope.strength:.1f}, below {WEAK:.1f}). The estimate leans towards "
            "the confounded one, and its standard error misleads. The Anderson-Rubin set allows for that.",
        )
    if slope.agreement is not None and (slope.agreement < DISAGREE or not slope.accepted):
        which = names if len(plan.instruments) > 1 else f"the values of {names}"
        yield Notice(
            "instruments_disagree",
            f"The instruments disagree{group.place}: {which} give different slopes, by more than chance (p = "
            f"{max(slope.agreement, 1e-300):.1g}). Either one of them is no instrument, or the effect "
            "differs between the rows that each moves, as it does along a curve. Do not rely on one slope"
            f"{'; ask with each alone' * (len(plan.instruments) > 1)}.",
        )
    if not as_interval(slope.accepted):
        found = _spelled(slope.accepted) if slope.accepted else "empty: no one slope fits all the instruments"
        yield Notice(
            "no_interval",
            f"The table has no interval{group.place}. For the effect of one unit of {treatment}, the {level} "
            f"Anderson-Rubin set is {found}.",
        )


def _told(group: Group, slope: Slope) -> str:
    told = f"The first-stage F{group.place} is {slope.strength:,.1f}."
    if slope.agreement is None:
        return told
    return f"{told} The test that the instruments agree gives p = {max(slope.agreement, 1e-300):.2g}."


def _first_stage(group: Group, slope: Slope) -> FirstStage:
    return FirstStage(
        group=group.place.removeprefix(" where "),
        slope=slope.value,
        std_error=slope.error,
        f_statistic=slope.strength,
        agreement_p=slope.agreement,
        confidence_set=[[end if math.isfinite(end) else None for end in piece] for piece in slope.accepted],
    )
