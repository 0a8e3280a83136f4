"""The risk by each time, under each arm."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.values import Arm, plain
from askcause.infer.adjustment import Adjustment
from askcause.infer.corrected import Corrected
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, interval
from askcause.infer.routes import fit_technique
from askcause.infer.technique import Technique

# Adjustment has the hazards for an outcome model at every time. Any other technique is fitted for each.
MOST_TIMES, MOST_REFITS = 40, 4

_Curve: TypeAlias = tuple[tuple[int, Arm], list[Estimate]]
"""The place of a group and an arm, with their risk by each time."""


def risk_curves(technique: Technique) -> list[dict[str, Any]]:
    """Rows of `level, time, estimate, conf_low, conf_high, std_error, at_risk`, then the group's cells."""
    sample = technique.sample
    censoring, adjusts = sample.censoring, isinstance(technique, Adjustment)
    slots = _slots(censoring.grid.times, MOST_TIMES if adjusts else MOST_REFITS)
    scores, times = censoring.risk_scores(slots), censoring.grid.times[slots]
    if isinstance(technique, Adjustment):
        curves = _corrected(technique, slots, scores)
    else:
        curves = _refitted(technique, scores)
    finals = _means(technique) if censoring.spans.on.measure == "risk" else {}
    rows = []
    for (place, arm), curve in curves:
        group = sample.groups[place]
        if final := finals.get((place, arm)):  # the table's own outcome model differs a little
            curve = [one + (final - curve[-1]) * _share(one, curve[-1]) for one in curve[:-1]] + [final]
        points = _monotone([dict(interval(one, sample.settings.confidence)) for one in curve])
        rows += [
            {"level": plain(arm), "time": float(time), **point, "at_risk": at_risk, **group.cells}
            for time, point, at_risk in zip(
                times, points, _at_risk(technique, group, arm, times), strict=True
            )
        ]
    return rows


def _slots(times: Floats, most: int) -> Ints:
    """Every slot if they are few, or else the last before each of some evenly spaced times."""
    if len(times) - 1 <= most:
        return np.arange(1, len(times))
    slots = np.searchsorted(times, np.linspace(0, times[-1], most + 1)[1:], side="right") - 1
    return np.unique(slots[slots > 0])


def _comparisons(technique: Technique) -> Iterator[tuple[int, tuple[Arm, Arm], Sequence[int]]]:
    """A group's place, a level with the baseline, and which of the two have a curve still to be drawn."""
    baseline, *levels = technique.arms
    # Among the treated, the baseline's curve is another for each level.
    shared = technique.among == "all" or len(levels) == 1
    for place in range(len(technique.sample.groups)):
        for level in levels:
            yield place, (level, baseline), (1, 0) if shared and level == levels[0] else (0,)


def _means(technique: Technique) -> dict[tuple[int, Arm], Estimate]:
    found: dict[tuple[int, Arm], Estimate] = {}
    for place, arms, sides in _comparisons(technique):
        if means := technique.means(technique.sample.groups[place], arms):
            found |= {(place, arms[side]): means[side] for side in sides}
    return found


def _corrected(technique: Adjustment, slots: Ints, scores: Floats) -> Iterator[_Curve]:
    sample = technique.sample
    for arm in technique.arms:
        risks = sample.censoring.risks(slots, sample.codes(arm))
        for place, arms, sides in _comparisons(technique):
            group = sample.groups[place]
            if arm not in [arms[side] for side in sides]:
                continue
            population, weights = technique.weights(group.members, arms)
            weight = weights[arms.index(arm)] * technique.corrected
            if population.any():
                pairs = (
                    (risk[group.members], score[group.members])
                    for risk, score in zip(risks.T, scores.T, strict=True)
                )
                corrected = (Corrected(risk, [(score - risk, weight)]) for risk, score in pairs)
                yield (place, arm), [one.mean_over(group.rows, population) for one in corrected]


def _refitted(technique: Technique, scores: Floats) -> Iterator[_Curve]:
    samples = (replace(technique.sample, recorded=score, spans=None) for score in scores.T)
    at_times = [_means(fit_technique(sample, technique.arms)) for sample in samples]
    for key in at_times[0]:
        yield key, [means[key] for means in at_times]


def _share(part: Estimate, whole: Estimate) -> float:
    return float(np.clip(part.value / whole.value, 0, 1)) if whole.value > 0 else 0.0


def _monotone(points: Sequence[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """The nearest rising curves within 0 and 1 that still end where they did."""
    from scipy.optimize import isotonic_regression

    columns: dict[str, Any] = {}
    for name in ("estimate", "conf_low", "conf_high"):
        values = [point[name] for point in points]
        if None not in values:
            rising = np.append(isotonic_regression(values).x[:-1], values[-1])
            values = np.minimum(rising, values[-1]).clip(0, 1).tolist()
        columns[name] = values
    return [
        {name: values[at] for name, values in columns.items()} | {"std_error": point["std_error"]}
        for at, point in enumerate(points)
    ]


def _at_risk(technique: Technique, group: Group, arm: Arm, times: Floats) -> Sequence[int | None]:
    """The arm's rows that were still followed at each time. A dose has no rows of its own."""
    sample = technique.sample
    if any(sample.rows.columns[name].levels is None for name in sample.plan.estimand.treatments):
        return [None] * len(times)
    count = group.rows.count * sample.received(arm)[group.members]
    duration = sample.censoring.spans.duration[group.members]
    return [round(count @ (duration >= time)) for time in times]
