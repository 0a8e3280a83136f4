"""The rows of a `Response`: the mean outcome at each value of the treatment, in each group."""

import itertools
import math
from collections.abc import Mapping, Sequence
from statistics import NormalDist
from typing import Any

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.notices import Notice
from askcause.core.values import MOST_ARMS, Arm, all_arms, find_arm, plain
from askcause.core.words import listed
from askcause.exact.known import KnownNetwork
from askcause.exact.means import Outcome, contrast_cells, exact_cells
from askcause.infer.adjustment import Adjustment
from askcause.infer.contrast import find_dose, is_continuous, treatment_values
from askcause.infer.dose.splines import heaps
from askcause.infer.dose.technique import DoseResponse
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, interval, standard_error
from askcause.infer.routes import fit_technique
from askcause.infer.sample import Sample, draw_sample
from askcause.infer.sequential import Sequential
from askcause.infer.technique import Technique
from askcause.infer.weighted import drawn, quantiles
from askcause.questions.base import Inquiry, plan
from askcause.questions.budget import within_budget
from askcause.questions.response.best import extremes
from askcause.questions.response.question import Response, ResponseResult
from askcause.questions.results import from_network, from_sample
from askcause.report.result import Row

GRID_SHARES = tuple(share / 20 for share in range(1, 20))
ICE_CURVES = 40
BINS = 40
BOUNDED_COLUMNS = ("estimate", "conf_low", "conf_high", "band_low", "band_high")


def estimate_response(question: Response, inquiry: Inquiry) -> ResponseResult:
    chosen = plan(question, inquiry.graph, adjust=inquiry.adjust)
    if question.at and len(question.at) > MOST_ARMS:
        raise InputError(f"at names {len(question.at):,} values, and the limit is {MOST_ARMS}. Name fewer.")
    settings = inquiry.settings
    return within_budget(
        chosen, inquiry.table, settings, lambda rows: _response(question, draw_sample(chosen, rows, settings))
    )


def _response(question: Response, sample: Sample) -> ResponseResult:
    continuous = is_continuous(sample.rows, question.treatments)
    arms = (
        _doses(sample, question)
        if continuous
        else _levels(treatment_values(sample.rows, question.treatments), question)
    )
    technique = fit_technique(sample, arms)
    curves, means = zip(
        *(_curve(technique, group, banded=continuous and len(arms) > 1) for group in sample.groups),
        strict=True,
    )
    table = [row for at_one_arm in zip(*curves, strict=True) for row in at_one_arm]
    method = [*technique.method, *(_keep_within_bounds(table) if sample.event is not None else [])]
    if any(row.get("band_low") is not None for row in table):
        method.append(
            "Each interval holds for its own value. The wider band, band_low to band_high, holds for all the "
            "values of a curve at once."
        )
    return ResponseResult(
        **from_sample(sample, table, method, technique.warnings),
        continuous=continuous,
        ice=_ice(technique),
        doses=_histogram(sample) if continuous else None,
        extremes=_extremes(curves, means, sample.settings.confidence, sample.event, of_doses=continuous)
        if sample.plan.has_effect
        else None,
        fitted=technique,
    )


def exact_response(question: Response, network: KnownNetwork) -> ResponseResult:
    outcome = Outcome.of(network, str(question.on), question.event)
    arms = _levels({name: network.values[name] for name in question.treatments}, question)
    groups = outcome.in_groups(question.treatments, arms, question.groups, question.where or {}, {})
    rows = [
        contrast_cells(question.treatments, arm, None) | group | exact_cells(float(means[world]))
        for world, arm in enumerate(arms)
        for group, means in groups
    ]
    curves = [rows[place :: len(groups)] for place in range(len(groups))]
    best = _extremes(curves, [None] * len(curves), 1, outcome.event, of_doses=False)
    return ResponseResult(**from_network(question, outcome, rows), extremes=best)


def _extremes(
    curves: Sequence[Sequence[Row]],
    means: Sequence[Sequence[Estimate] | None],
    confidence: float,
    event: Value | None,
    *,
    of_doses: bool,
) -> pl.DataFrame | None:
    """Each group's records, which then name rows by their place in the whole table."""
    if len(curves[0]) < 2:
        return None
    records = [
        record | {"group": group}
        for group, (rows, own) in enumerate(zip(curves, means, strict=True))
        for record in extremes(rows, own, confidence, of_doses=of_doses)
    ]
    places, bounds = ("best", "below", "above"), ("conf_low", "conf_high")
    types = dict.fromkeys(places, pl.Int64) | dict.fromkeys(bounds, pl.Float64)
    return (
        pl.DataFrame(records, schema_overrides=types, infer_schema_length=None)
        .with_columns(
            pl.col(*places, "rivals") * len(curves) + pl.col("group"),
            pl.col(*bounds) if event is None else pl.col(*bounds).clip(0, 1),
        )
        .drop("group")
    )


def _levels(values: Mapping[str, Sequence[Value]], question: Response) -> tuple[Arm, ...]:
    return (
        tuple(dict.fromkeys(find_arm(at, values) for at in question.at)) if question.at else all_arms(values)
    )


def _doses(sample: Sample, question: Response) -> tuple[Arm, ...]:
    [name] = question.treatments
    doses = sorted({find_dose(sample.rows, name, at) for at in question.at or _grid(sample, name)})
    whole = all(isinstance(dose, int) for dose in doses)
    return tuple((dose if whole else float(dose),) for dose in doses)


def _grid(sample: Sample, name: str) -> list[float]:
    """Any heaps, and the 5th to the 95th percentile of the other rows in steps of 5, as round numbers."""
    doses, weight = sample.features([name]).values[:, 0], sample.rows.weight
    common = heaps(doses, weight)
    rest = ~np.isin(doses, common)
    grid = np.unique(quantiles(doses[rest], weight[rest], GRID_SHARES)) if rest.any() else common
    if len(grid) > 1:
        decimals = 1 - math.floor(math.log10(np.diff(grid).min() * 2))
        grid = np.clip(
            [round(dose, decimals) for dose in grid.tolist()], doses[rest].min(), doses[rest].max()
        )
    return [*common.tolist(), *grid.tolist()]


def _curve(
    technique: Technique, group: Group, *, banded: bool
) -> tuple[list[dict[str, Any]], list[Estimate]]:
    """The rows of one group, and their estimates."""
    sample = technique.sample
    confidence = sample.settings.confidence
    means = [one for arm in technique.arms for one in technique.means(group, [arm]) or ()]
    means = [_honest(one, technique, group, arm) for arm, one in zip(technique.arms, means, strict=True)]
    rows = [
        {
            "treatment": ", ".join(sample.plan.estimand.treatments),
            "level": plain(arm),
            "baseline": None,
            **group.cells,
            **interval(estimate, confidence),
            "n": technique.size(group),
        }
        for arm, estimate in zip(technique.arms, means, strict=True)
    ]
    if banded:
        stricter = _confidence_for_all(means, confidence)
        for row, estimate in zip(rows, means, strict=True):
            band = interval(estimate, stricter)
            row |= {"band_low": band["conf_low"], "band_high": band["conf_high"]}
    return rows, means


def _honest(estimate: Estimate, technique: Technique, group: Group, arm: Arm) -> Estimate:
    """Where an event never or always happened, the usual interval would call that certain."""
    sample = technique.sample
    if sample.event is None or not isinstance(technique, Adjustment | Sequential):
        return estimate
    if (
        len(np.unique(sample.recorded[group.members][(sample.received(arm) & sample.seen)[group.members]]))
        != 1
    ):
        return estimate
    rows = f"rows with {sample.label(arm)}{group.place}"
    message = f"{sample.plan.estimand.on} never varies among {rows}, so no interval can be given."
    technique.warnings.append(Notice("no_interval", message))
    return estimate.without_interval()


def _confidence_for_all(means: Sequence[Estimate], confidence: float) -> float:
    """The confidence that each interval along a curve needs, for all to hold at once with `confidence`.

    By Hotelling's tube formula, which needs only how much each estimate's error differs from the next one's.
    """
    known = [(estimate, error) for estimate in means if (error := standard_error(estimate)[0])]
    length = 0.0
    for (first, one), (second, other) in itertools.pairwise(known):
        apart = standard_error(first - second)[0] or 0.0
        length += math.acos(max(-1, min(1, (one**2 + other**2 - apart**2) / (2 * one * other))))
    normal = NormalDist()
    start = normal.inv_cdf(0.5 + confidence / 2)
    bound = next(
        z
        for z in itertools.count(start, 0.005)
        if 2 * normal.cdf(-z) + length / math.pi * math.exp(-z * z / 2) <= (1 - confidence) * (1 + 1e-9)
    )
    return 2 * normal.cdf(bound) - 1


def _keep_within_bounds(table: list[dict[str, Any]]) -> list[str]:
    """Cut probabilities at 0 and 1, and say so if that changed any."""
    beyond = [(row, name) for row in table for name in BOUNDED_COLUMNS if not 0 <= (row.get(name) or 0) <= 1]
    for row, name in beyond:
        row[name] = min(max(row[name], 0.0), 1.0)
    cut = [name for name in BOUNDED_COLUMNS if any(name == column for _, column in beyond)]
    return [f"Probabilities below 0 or above 1 were cut there, in {listed(cut)}."] if cut else []


def _ice(technique: Technique) -> pl.DataFrame | None:
    """The outcome model's predictions for a few rows. Each belongs beside a `row` of the answer."""
    sample = technique.sample
    if not isinstance(technique, Adjustment | DoseResponse) or not sample.plan.covariates:
        return None
    rng, groups = np.random.default_rng(sample.settings.seed), sample.groups
    each = ICE_CURVES // len(groups)
    chosen = [
        (index, member)
        for index, group in enumerate(groups)
        for member in group.members[drawn(group.rows.weight, each, rng)].tolist()
    ]
    points = [
        (curve, position * len(groups) + index, float(technique.predicted[arm][member]))
        for curve, (index, member) in enumerate(chosen)
        for position, arm in enumerate(technique.arms)
    ]
    return pl.DataFrame(points, ["curve", "row", "prediction"], orient="row") if points else None


def _histogram(sample: Sample) -> pl.DataFrame:
    """Where the doses lie, but for the farthest 1% on each side."""
    doses, weight = sample.features(sample.plan.estimand.treatments).values[:, 0], sample.rows.weight
    low, high = quantiles(doses, weight, (0.01, 0.99))
    bins = BINS
    if (doses == np.round(doses)).all():
        # Bins of equally many whole numbers, or some would look twice as full.
        width = math.ceil((high - low + 1) / BINS)
        bins = math.ceil((high - low + 1) / width)
        low, high = low - 0.5, low - 0.5 + width * bins
    mass, edges = np.histogram(doses, bins, (low, high), weights=weight)
    return pl.DataFrame({"low": edges[:-1], "high": edges[1:], "share": mass / weight.sum()})
