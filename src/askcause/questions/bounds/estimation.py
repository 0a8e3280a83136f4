"""`Bounds` from a table."""

from dataclasses import replace
from functools import partial

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.notices import Notice
from askcause.core.values import Arm, Comparison, compare
from askcause.core.words import counted, shown
from askcause.data.rows import Rows
from askcause.infer.blanks import blank_outcomes
from askcause.infer.contrast import choose_comparison, is_continuous, treatment_values
from askcause.infer.intervals import mean
from askcause.infer.partial.ends import End
from askcause.infer.partial.programme import Programme, Sides
from askcause.infer.partial.reading import Reading, read_instruments
from askcause.infer.sample import Sample, draw_sample, outcome_of
from askcause.infer.thin import too_few
from askcause.questions.base import Inquiry, plan
from askcause.questions.bounds.question import Bounds, BoundsResult
from askcause.questions.bounds.steps import Narrowing, check_size, effect_of, identified, limits_of
from askcause.questions.effect.estimation import effect_from
from askcause.questions.results import from_sample


def estimate_bounds(question: Bounds, inquiry: Inquiry) -> BoundsResult:
    chosen = plan(question, inquiry.graph, adjust=inquiry.adjust)
    table, settings = inquiry.table, inquiry.settings
    if chosen.route == "bounds":
        return _bounded(question, draw_sample(chosen, table.count(chosen.columns), settings))
    effect = effect_from(replace(chosen, question=effect_of(question)), table, settings)
    if question.limits:
        limits_of(question, *outcome_of(table.count([question.on]), question.on, question.event))
    return BoundsResult(**identified(question, effect))


def _bounded(question: Bounds, sample: Sample) -> BoundsResult:
    rows, comparison = sample.rows, _comparison(question, sample.rows)
    check_size(sample.plan, len(comparison.levels))
    low, high = limits = limits_of(question, sample.recorded, sample.event)
    outcome = (sample.recorded - low) / (high - low)
    is_discrete = rows.columns[question.on].levels is not None
    grid = np.union1d([0.0, 1.0], outcome[sample.seen]) if is_discrete else None
    warnings = [*comparison.warnings, *_outcome_notices(question, sample, limits)]
    # A blank outcome may be anything here, so the sample is not to model one.
    notices = tuple(one for one in sample.notices if one not in blank_outcomes(rows, question.on))
    sample = replace(sample, recorded=np.nan_to_num(sample.recorded, nan=low), notices=notices)

    found = Narrowing(sample.plan, limits, sample.settings.confidence)
    method = ["With no instrument, each outcome that was not seen is put at the worst and the best (Manski)."]
    for level in comparison.levels:
        arm = _arms(sample, level, comparison.baseline)
        reading = read_instruments(sample, arm, outcome, grid) if sample.plan.instruments else Reading(None)
        cells = {"treatment": question.treatment, "level": level[0], "baseline": comparison.baseline[0]}
        found.add(
            cells | {"n": rows.total}, partial(_alone, rows, arm, outcome), reading.ends, reading.losses
        )
        method += reading.method
    for one in comparison.arms:
        warnings += _few(sample, one)
    method.append(
        "The interval is Imbens and Manski's: it covers the effect, wherever in its bounds that lies."
    )
    return BoundsResult(
        **from_sample(sample, found.rows, method, [*warnings, *found.warnings]), **found.fields()
    )


def _comparison(question: Bounds, rows: Rows) -> Comparison:
    names, level, baseline = question.treatments, question.level, question.baseline
    if not is_continuous(rows, names):
        return choose_comparison(rows, names, level, baseline)
    if level is None or baseline is None:
        raise InputError(
            f"{question.treatment} is a number with many values. Bounds learn only from the rows that have "
            "just the two values compared, so name a level and a baseline that many rows have, or cut it "
            "into a few levels. With an instrument, Effect(..., instrument=) gives a slope."
        )
    return compare(treatment_values(rows, names), level, baseline)


def _arms(sample: Sample, level: Arm, baseline: Arm) -> Ints:
    """0 at the baseline, 1 at the level, and a further number for each other value."""
    others = ~(sample.received(level) | sample.received(baseline))
    [name] = sample.plan.estimand.treatments
    arm = sample.received(level).astype(np.int64)
    arm[others] = 1 + sample.rows.frame[name].filter(others).rank("dense").to_numpy()
    return arm


def _alone(rows: Rows, arm: Ints, outcome: Floats, sign: int) -> Sides[End]:
    programme = Programme(np.array([0.0, 1.0]), sign=sign)
    kinds = programme.kinds(arm, outcome)
    return Sides(*(End.of(mean(kinds @ scores, rows)) for scores in programme.alone))


def _few(sample: Sample, arm: Arm) -> list[Notice]:
    """A rare arm leaves bounds wide, and they keep their interval."""
    shortage = too_few(sample.rows, sample.received(arm), sample.label(arm))
    return [shortage] if shortage and shortage.code != "no_interval" else []


def _outcome_notices(question: Bounds, sample: Sample, limits: tuple[float, float]) -> list[Notice]:
    notices = []
    if question.limits is None and sample.event is None:
        message = (
            f"No limits were given, so {question.on} is taken to lie between {shown(limits[0])} and "
            f"{shown(limits[1])}, as it does in the table. If the other treatment could take a row beyond "
            "those, the bounds are too narrow. Set limits to its least and greatest possible values."
        )
        notices.append(Notice("limits_guessed", message))
    if blank := sample.rows.count[~sample.seen].sum():
        message = (
            f"{question.on} is blank in {counted(blank, 'row')}. They stay in, and the bounds allow for any "
            "value there."
        )
        notices.append(Notice("missing_values", message))
    return notices
