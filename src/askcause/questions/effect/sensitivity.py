"""The sensitivity of an effect: the bound for each of its rows, set against the observed confounders."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.progress import tracked
from askcause.core.values import Arm
from askcause.core.words import listed, suggestion
from askcause.infer.adjustment import Adjustment
from askcause.infer.bound import MOST_SHARE, Bound, bound_of, strength
from askcause.infer.groups import Group
from askcause.infer.weighted import quantiles
from askcause.questions.effect.question import Benchmark, EffectResult, SensitivityResult

MOST_BENCHMARKS = 4


def estimate_sensitivity(
    effect: EffectResult, against: str | Sequence[str] | None = None
) -> SensitivityResult:
    fitted, confidence = _adjustment_of(effect), effect.confidence
    hidden, choice = _choose_benchmarks(fitted, against)
    rows = list(_rows(fitted))
    bounds = [bound_of(fitted, *row) for row in rows]
    judged = [number for number, bound in enumerate(bounds) if bound.effect.influence is not None]
    if not judged:
        raise InputError(
            "This effect rests on too few rows to have an interval, so its bias cannot be bounded either. "
            "Ask about larger groups, or values of the treatment that more rows have."
        )
    benchmarks: list[Benchmark] = []
    for name in tracked(list(hidden), "Refitting without each confounder"):
        short = _without(fitted, hidden[name])
        benchmarks += [
            _benchmark(row, name, bounds[row], bound_of(short, *rows[row]), confidence) for row in judged
        ]
    benchmarks.sort(key=lambda one: (one["row"], one["confounder"] is None, -one["most_bias"]))
    columns = pl.DataFrame([_robustness(bound, confidence) for bound in bounds], infer_schema_length=None)
    if taken := set(columns.columns) & set(effect.table.columns):
        raise InputError(f"The sensitivity has a column {listed(sorted(taken))} of its own. Rename yours.")
    method = (*effect.method, *_method(effect, bounds, benchmarks), choice)
    shared = replace(effect, table=effect.table.hstack(columns), method=method, fitted=None)
    return SensitivityResult(**vars(shared), benchmarks=benchmarks)


def _adjustment_of(effect: EffectResult) -> Adjustment:
    """The live models of an effect that the bound applies to."""
    plan, fitted = effect.plan, effect.fitted
    if plan is None:
        raise InputError(
            "An exact answer comes from a network that shows all its confounders, so there is "
            "no hidden bias to bound. Ask a Study of a table, such as the network's sample, instead."
        )
    treatments = listed(plan.estimand.treatments)
    if not plan.has_effect:
        raise InputError(
            f"The graph has no causal path from {treatments} to {plan.estimand.on}, so the effect is 0 "
            "and there is nothing to erase. If you doubt that, add the arrow and ask again."
        )
    if not plan.adjusts:
        raise InputError(
            f"Sensitivity bounds the bias of an adjustment, and this effect takes the {plan.route} route, "
            "which rests on other assumptions. To test those, add the confounder that you fear to the "
            "graph, as A <-> B, and see whether the question still has a plan."
        )
    if effect.time_to:
        raise InputError(
            "Sensitivity cannot take a TimeTo outcome, since a hidden cause could also sway who is followed. "
            "Ask about whether the event came by a time to which every row was followed."
        )
    if fitted is None:
        raise InputError(
            "A stored answer holds neither rows nor models, nor does one from a Dask cluster, and "
            "sensitivity needs both. Ask the question again on this machine, and use that answer."
        )
    if not isinstance(fitted, Adjustment):
        raise InputError(
            f"Sensitivity needs a treatment with a few values, and {treatments} has many. "
            "Cut it into a few levels, such as low and high, and ask again."
        )
    if not fitted.corrected:
        raise InputError(
            'A partial dependence (estimator="pdp") keeps a bias of its own, which this bound leaves out. '
            "Ask again without estimator."
        )
    if fitted.among == "overlap":
        raise InputError(
            'With among="overlap" the confounders decide who is asked about, so a hidden one would change '
            'the question too. Ask with among="all" or "treated", narrowed by where if need be.'
        )
    return fitted


def _rows(fitted: Adjustment) -> Iterator[tuple[Group, tuple[Arm, Arm]]]:
    """The group and the two arms of each row of the effect's table."""
    baseline, *levels = fitted.arms
    for level in levels:
        for group in fitted.sample.groups:
            if fitted.weights(group.members, (level, baseline))[0].any():
                yield group, (level, baseline)


def _robustness(bound: Bound, confidence: float) -> dict[str, float | None]:
    if bound.effect.influence is None:
        return dict.fromkeys(("robustness_value", "robustness_of_interval", "bias_scale"))
    return {
        "robustness_value": bound.robustness(),
        "robustness_of_interval": bound.interval_robustness(confidence),
        "bias_scale": bound.scale,
    }


def _benchmark(row: int, name: str | None, bound: Bound, without: Bound, confidence: float) -> Benchmark:
    outcome, treatment = bound.shares(without)
    force = float(strength(outcome, treatment))
    low, high = bound.limits(force, confidence)
    return {
        "row": row,
        "confounder": name,
        "outcome_share": outcome,
        "treatment_share": treatment,
        "most_bias": force * bound.scale,
        "conf_low": low,
        "conf_high": high,
    }


def _without(fitted: Adjustment, names: Sequence[str]) -> Adjustment:
    """The same models, on the same rows and folds, with some confounders hidden."""
    sample = fitted.sample
    kept = tuple(other for other in sample.plan.covariates if other not in names)
    return Adjustment(replace(sample, plan=replace(sample.plan, covariates=kept)), fitted.arms)


def _choose_benchmarks(fitted: Adjustment, against: object) -> tuple[dict[str | None, list[str]], str]:
    """The columns that each benchmark hides, and a sentence on the choice. The key None hides them all."""
    plan = fitted.sample.plan
    candidates = [name for name in plan.covariates if name not in plan.estimand.given]
    names, why = candidates, ""
    if against is not None:
        names = _checked(against, candidates)
    elif len(candidates) > MOST_BENCHMARKS:
        names = sorted(candidates, key=lambda name: -_promise(fitted, name))[:MOST_BENCHMARKS]
        why = f" (the {len(names)} of {len(candidates):,} columns most tied to both treatment and outcome)"
    hidden: dict[str | None, list[str]] = {name: [name] for name in names}
    if not hidden:
        return hidden, "No column served as a benchmark."
    told = f"Benchmarks: the models were refitted without {'each of ' * (len(names) > 1)}{listed(names)}{why}"
    if against is None and len(candidates) > 1:
        # Columns that stand in for each other all look harmless when they are left out one at a time.
        return {**hidden, None: candidates}, f"{told}, and without all {len(candidates):,} together."
    return hidden, f"{told}."


def _checked(against: object, candidates: Sequence[str]) -> list[str]:
    names = list(against) if isinstance(against, list | tuple) else [against]
    for name in names:
        if name not in candidates:
            raise InputError(
                "against takes columns that were adjusted for, apart from those in by and where, and "
                f"{name!r} is not one.{suggestion(str(name), candidates)} "
                f"This effect has {listed(candidates) or 'none'}."
            )
    return [str(name) for name in names]


def _promise(fitted: Adjustment, name: str) -> float:
    """A guess at a confounder's strength, with no refit: how closely the predictions follow it."""
    rows = fitted.sample.rows
    values = fitted.sample.features([name]).values[:, 0]
    if rows.columns[name].levels is None and not np.isnan(values).all():
        deciles = quantiles(values, rows.weight, [tenth / 10 for tenth in range(1, 11)])
        values = np.searchsorted(deciles, values).astype(float)
    _, part = np.unique(values, return_inverse=True)

    def spread(predictions: Floats) -> float:
        centred = rows.weight * (predictions - np.average(predictions, weights=rows.weight))
        return float((np.bincount(part, centred) ** 2 / np.bincount(part, rows.weight)).sum())

    return sum(map(spread, fitted.predicted.values())) * sum(map(spread, fitted.propensity.values()))


def _method(effect: EffectResult, bounds: Sequence[Bound], benchmarks: Sequence[Benchmark]) -> Iterator[str]:
    yield (
        "Sensitivity: the omitted-variable bound of Chernozhukov, Cinelli, Newey, Sharma and Syrgkanis, "
        "for a confounder that acts in the most harmful way."
    )
    if effect.question.scale != "difference":
        yield "A ratio is 1 just when the difference is 0, so the sensitivity is that of the difference."
    if extreme := sum(bound.extreme for bound in bounds):
        yield (
            f"In {extreme:,} of the answer's rows a few weights are extreme, so their variance was not "
            "debiased. That makes the robustness values smaller."
        )
    if any(MOST_SHARE in (one["outcome_share"], one["treatment_share"]) for one in benchmarks):
        yield f"A benchmark's share was capped at {MOST_SHARE:.0%}, so its bias could be larger still."
