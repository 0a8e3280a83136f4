"""A `WhatIf` from a known network."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
import polars as pl

from askcause.core.between import Condition
from askcause.core.errors import AskcauseError
from askcause.core.kinds import Floats
from askcause.core.shift import Change, Shift
from askcause.core.values import find_value, group_columns
from askcause.data.columns import Column
from askcause.exact.changes import changed, randomised, refuse_new_values
from askcause.exact.known import KnownNetwork
from askcause.exact.means import Outcome, checked_conditions, difference, exact_cells
from askcause.fit.cells import CellMeans
from askcause.identify.changes import idle_changes, turns_of
from askcause.infer.changes.expectations import Turn
from askcause.infer.changes.levers import Lever
from askcause.infer.uplift.reader import Reader
from askcause.questions.results import from_network
from askcause.questions.what_if.question import WhatIf, WhatIfResult
from askcause.questions.what_if.scorer import Scorer

MOST_CELLS_KEPT = 50_000


def exact_what_if(question: WhatIf, network: KnownNetwork) -> WhatIfResult:
    outcome, by = Outcome.of(network, str(question.on), question.event), question.groups
    where = checked_conditions(network, question.treatments, by, question.where or {})
    refuse_new_values(after := changed(network, question.changes), question.changes)
    now, then = (
        Outcome(world, outcome.name, outcome.event).means({}, 1, by, where) for world in (network, after)
    )
    rows = [
        dict(zip(group_columns(by).values(), group, strict=True))
        | exact_cells(difference(then[group][0], now[group][0]))
        | {"mean_now": float(now[group][0]), "mean_then": float(then[group][0])}
        for group in now
    ]
    idle = idle_changes(question.estimand, question.changes, network.graph)
    return WhatIfResult(
        **from_network(question, outcome, rows), idle=idle or None, fitted=_scorer(question, outcome, where)
    )


def _scorer(question: WhatIf, outcome: Outcome, where: Mapping[str, Condition]) -> Scorer | None:
    """The tables that a study's models would tend to; None if it would have none, or they are huge."""
    network = outcome.network
    try:
        plan = question.planned(network.graph)
    except AskcauseError:
        return None
    names = [*plan.estimand.treatments, *plan.covariates]
    has_models = plan.adjusts or plan.stages or not plan.has_effect
    if not has_models or math.prod(len(network.values[name]) for name in names) > MOST_CELLS_KEPT:
        return None
    turns, earlier = [], list[str]()
    later = {name: question.changes[name] for name in plan.estimand.treatments}
    for turn, covariates in turns_of(plan, question.changes):
        read, levers = (
            [*turn, *earlier, *covariates],
            [_lever(network, name, later.pop(name)) for name in turn],
        )
        # The plan makes seeing the turn's values as good as setting them, which leaves no cell empty.
        worlds = (changed(network, later), network)
        (cells, then), (_, now) = (
            _means(randomised(world, turn) if plan.has_effect else world, outcome, read) for world in worlds
        )
        categories = tuple(_column(network, name).categories for name in read)
        tables = [
            CellMeans(cells, one, np.ones(len(one)), categories, len(turn)) for one in (then, then - now)
        ]
        turns.append(Turn(levers, list(map(names.index, read)), tables[:1], tables[1:] if later else ()))
        earlier += turn
    usual = tuple(float(_codes(network, name)[network.distribution([name]).argmax()]) for name in names)
    reader = Reader(tuple(_column(network, name) for name in names), usual, (False,) * len(names))
    return Scorer(reader, turns, where, _column(network, outcome.name), outcome.event, plan.has_effect)


def _means(world: KnownNetwork, outcome: Outcome, names: Sequence[str]) -> tuple[Floats, Floats]:
    """The codes of each cell of `names` that can occur, and the outcome's mean in it."""
    joint = world.distribution([*names, outcome.name])
    grid = np.stack(np.meshgrid(*(_codes(world, name) for name in names), indexing="ij"), axis=-1)
    possible = joint.any(axis=-1)
    return grid[possible], joint[possible] @ outcome.numbers / joint[possible].sum(axis=-1)


def _column(network: KnownNetwork, name: str) -> Column:
    values = network.values[name]
    return Column(name, "category" if isinstance(values[0], str) else "number", values)


def _codes(network: KnownNetwork, name: str) -> Floats:
    return _column(network, name).encode(pl.Series(network.values[name]))


def _lever(network: KnownNetwork, name: str, change: Change) -> Lever:
    values, codes = network.values[name], _codes(network, name)
    coded = (
        change if isinstance(change, Shift) else float(codes[values.index(find_value(name, change, values))])
    )
    return Lever(_column(network, name), coded, float(codes[0]), float(codes[-1]), np.empty(0))
