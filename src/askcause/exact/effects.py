"""Exact effects, response curves and drivers."""

from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.kinds import Floats, Value
from askcause.core.notices import Notice
from askcause.core.values import Arm, all_arms, find_arm, find_value, group_column
from askcause.core.words import rounded
from askcause.exact.means import Outcome, comparison, contrast_cells, difference, exact_cells, intervening
from askcause.graph.model import MixedGraph
from askcause.questions import Drivers, Effect, Response

Findings: TypeAlias = tuple[list[dict[str, Any]], tuple[Notice, ...]]
"""An answer's rows and its warnings."""


def effect(outcome: Outcome, question: Effect) -> Findings:
    _refuse_what_needs_a_study(question)
    treatments = question.treatments
    compared = comparison(outcome.network, treatments, question.level, question.baseline)
    if question.among == "treated":
        _refuse_treatments_in_sequence(outcome.network.graph, treatments)
    rows = []
    for level in compared.levels:
        treated = dict(zip(treatments, level, strict=True)) if question.among == "treated" else {}
        for group, means in _group_means(outcome, question, (level, compared.baseline), treated):
            mean_level, mean_baseline = map(float, means)
            rows.append(
                contrast_cells(treatments, level, compared.baseline)
                | group
                | exact_cells(_on_scale(mean_level, mean_baseline, question.scale, outcome))
                | {"mean_level": mean_level, "mean_baseline": mean_baseline}
            )
    return rows, compared.warnings


def response(outcome: Outcome, question: Response) -> Findings:
    values = {name: outcome.network.values[name] for name in question.treatments}
    arms = (
        tuple(dict.fromkeys(find_arm(at, values) for at in question.at)) if question.at else all_arms(values)
    )
    groups = _group_means(outcome, question, arms, {})
    return [
        contrast_cells(question.treatments, arm, None) | group | exact_cells(float(means[world]))
        for world, arm in enumerate(arms)
        for group, means in groups
    ], ()


def drivers(outcome: Outcome, question: Drivers) -> Findings:
    names = question.treatments or [name for name in outcome.network.graph.observed if name != question.on]
    if not names:
        raise InputError(f"The network has no observed variable but {question.on}. Declare fewer latents.")
    findings = [_driver(outcome, name) for name in sorted(names)]
    rows = [row for found, _ in findings for row in found]
    rows.sort(key=lambda row: (row["estimate"] is None, -abs(row["estimate"] or 0)))
    return rows, tuple(warning for _, warnings in findings for warning in warnings)


def _driver(outcome: Outcome, name: str) -> Findings:
    network = outcome.network
    is_cause = name in network.graph.ancestors([outcome.name])
    try:
        compared = comparison(network, [name])
        sizes, note = [0.0] * len(compared.levels), f"No causal path leads from {name} to {outcome.name}."
        if is_cause:
            means = outcome.means(intervening(network, [name], compared.arms), len(compared.arms))[()]
            sizes = [difference(mean, means[0]) for mean in means[1:]]
    except InputError as error:
        return [
            {"treatment": name, "level": None, "baseline": None, **exact_cells(None), "note": str(error)}
        ], ()
    return [
        contrast_cells([name], level, compared.baseline)
        | exact_cells(size)
        | {"note": None if is_cause else note}
        for level, size in zip(compared.levels, sizes, strict=True)
    ], compared.warnings if is_cause else ()


def _group_means(
    outcome: Outcome, question: Effect | Response, arms: Sequence[Arm], treated: Mapping[str, Value]
) -> list[tuple[dict[str, Value], Floats]]:
    """Each group's cells in the table, with its mean under each arm."""
    network = outcome.network
    _refuse_later_context(network.graph, question)
    where = {
        name: find_value(name, value, network.values[name]) for name, value in (question.where or {}).items()
    }
    settings = intervening(network, question.treatments, arms)
    means = outcome.means(settings, len(arms), question.groups, {**where, **treated})
    return [
        (dict(zip(map(group_column, question.groups), group, strict=True)), means[group]) for group in means
    ]


def _on_scale(level: float, baseline: float, scale: str, outcome: Outcome) -> float:
    if scale == "difference":
        return difference(level, baseline)
    if scale == "odds_ratio" and outcome.event is None:
        raise InputError(
            f"An odds ratio needs a probability, and {outcome.name} is read as a number. "
            "Name an event, or choose another scale."
        )
    if min(level, baseline) <= 0 or (scale == "odds_ratio" and max(level, baseline) >= 1):
        needs = "between 0 and 1" if scale == "odds_ratio" else "above 0"
        raise InputError(
            f"The means of {outcome.name} are {rounded(level)} and {rounded(baseline)}, and scale={scale!r} "
            f"needs both to be {needs}. Use scale='difference'."
        )
    return level / baseline if scale == "ratio" else level * (1 - baseline) / (baseline * (1 - level))


def _refuse_later_context(graph: MixedGraph, question: Effect | Response) -> None:
    for treatment in question.treatments:
        if later := sorted(graph.descendants([treatment]).intersection(question.given)):
            raise InputError(
                f"{later[0]} follows the treatment {treatment}, so those with one value of {later[0]} "
                "would be different people in each arm. In by and where, name only what it cannot change."
            )


def _refuse_treatments_in_sequence(graph: MixedGraph, treatments: Sequence[str]) -> None:
    for first in treatments:
        if later := sorted(graph.descendants([first]).intersection(treatments) - {first}):
            raise NotIdentifiable(
                f"{later[0]} follows {first}. The effect among the treated then ties what happened "
                f"under one value of {first} to what would have happened under another, "
                "which the network's tables do not fix.",
                ["Ask with among='all'."],
            )


def _refuse_what_needs_a_study(question: Effect) -> None:
    if question.among == "overlap":
        raise InputError(
            "among='overlap' depends on an adjustment set, and an exact answer uses none. "
            "Ask with among='all' or 'treated', or put the question to a Study of the network's sample."
        )
    if question.instrument:
        raise InputError(
            f"A network's tables do not say whom {question.instrument} moves, so they fix no local effect. "
            "Leave instrument out, or put the question to a Study of the network's sample."
        )
