"""An `Effect` from a known network."""

from collections.abc import Sequence

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.words import listed, rounded
from askcause.exact.known import KnownNetwork
from askcause.exact.means import Outcome, comparison, contrast_cells, difference, exact_cells
from askcause.graph.model import MixedGraph
from askcause.questions.effect.question import Effect, EffectResult
from askcause.questions.results import from_network


def exact_effect(question: Effect, network: KnownNetwork) -> EffectResult:
    outcome = Outcome.of(network, str(question.on), question.event)
    _refuse_what_needs_a_study(question)
    treatments = question.treatments
    compared = comparison(network, treatments, question.level, question.baseline)
    if question.among == "treated":
        _refuse_treatments_in_sequence(network.graph, treatments)
    rows = []
    for level in compared.levels:
        treated = dict(zip(treatments, level, strict=True)) if question.among == "treated" else {}
        arms = (level, compared.baseline)
        for group, means in outcome.in_groups(
            treatments, arms, question.groups, question.where or {}, treated
        ):
            mean_level, mean_baseline = map(float, means)
            rows.append(
                contrast_cells(treatments, level, compared.baseline)
                | group
                | exact_cells(_on_scale(mean_level, mean_baseline, question.scale, outcome))
                | {"mean_level": mean_level, "mean_baseline": mean_baseline}
            )
    return EffectResult(**from_network(question, outcome, rows, compared.warnings))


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
            f"A network's tables do not say whom {listed(question.estimand.instruments)} moves, so they fix "
            "no local effect. Leave instrument out, or put the question to a Study of the network's sample."
        )
