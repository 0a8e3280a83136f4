"""The rows of `PossibleEffects`: an `Effect` for each way to direct the graph, each by its own plan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

import polars as pl

from askcause.core.notices import Notice, condensed
from askcause.core.progress import tracked
from askcause.data import Table
from askcause.graph.model import MixedGraph
from askcause.infer.effect import estimate_effect
from askcause.infer.sample import Settings
from askcause.questions import PossibleEffects
from askcause.questions.planning import possible_plans
from askcause.results import Result

Said = TypeVar("Said", str, Notice)


def estimate_possible_effects(
    question: PossibleEffects,
    graph: MixedGraph,
    table: Table,
    settings: Settings,
    adjust: str | Sequence[str],
) -> Result:
    plans = possible_plans(question, graph, adjust=adjust)
    rows = table.count({name for plan in plans.values() for name in plan.columns})
    results = {
        assuming: estimate_effect(plans[assuming], rows, settings)
        for assuming in tracked(plans, "Estimating each way to direct the graph")
    }
    tables = [
        result.table.insert_column(3, pl.lit(assuming).alias("assuming"))
        for assuming, result in results.items()
    ]
    warnings = _attributed({assuming: result.warnings for assuming, result in results.items()})
    method = _attributed({assuming: result.method for assuming, result in results.items()})
    return Result(
        question,
        graph,
        pl.concat(tables, how="vertical_relaxed"),
        plans=plans,
        warnings=condensed(replace(notice, message=f"{scope}{notice}") for scope, notice in warnings),
        event=next(iter(results.values())).event,
        confidence=settings.confidence,
        method=tuple(f"{scope}{sentence}" for scope, sentence in method),
        readings={name: column.reading for name, column in rows.columns.items()},
    )


def _attributed(said: Mapping[str, Sequence[Said]]) -> Iterator[tuple[str, Said]]:
    """Each remark once, with the assumptions under which it was made unless it was made under all."""
    for remark in dict.fromkeys(remark for remarks in said.values() for remark in remarks):
        ways = [assuming for assuming, remarks in said.items() if remark in remarks]
        more = f" (and in {len(ways) - 2} more ways)" if len(ways) > 2 else ""
        yield "" if len(ways) == len(said) else f"Assuming {'; or '.join(ways[:2])}{more}: ", remark
