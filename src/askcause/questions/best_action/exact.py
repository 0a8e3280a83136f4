"""A `BestAction` from a known network: each combination of the context's values is a row."""

import math
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from askcause.core.errors import AskcauseError, InputError
from askcause.core.kinds import Floats
from askcause.core.values import names_in
from askcause.core.words import listed
from askcause.data.columns import encode
from askcause.data.rows import Rows
from askcause.exact.known import KnownNetwork, check_names
from askcause.exact.means import Outcome, intervening
from askcause.fit.cells import CellMeans
from askcause.graph.separation import separated
from askcause.graph.surgery import without_causes
from askcause.identify.problem import check_context
from askcause.infer.decision.chooser import Options
from askcause.infer.decision.trial import Trial
from askcause.infer.uplift.model import Anchor, Blend, Part, Scorer
from askcause.infer.uplift.reader import MOST_CELLS_KEPT, Reader, known_column
from askcause.questions.best_action.findings import Findings, check_cheapest
from askcause.questions.best_action.question import BestAction, BestActionResult, Fitted
from askcause.questions.best_action.terms import Terms
from askcause.questions.results import from_network


def exact_best_action(question: BestAction, network: KnownNetwork) -> BestActionResult:
    outcome, names = Outcome.of(network, str(question.on), question.event), _context(question, network)
    terms = Terms.of_levels(question, {name: network.values[name] for name in question.treatments})
    worlds = intervening(network, question.treatments, terms.arms)
    joint = network.worlds((*names, outcome.name), worlds, len(terms.arms))
    joint = joint.reshape(len(terms.arms), -1, len(outcome.numbers))
    possible = np.flatnonzero(joint[0].any(axis=1))
    chance = joint[0, possible].sum(axis=1)
    means = (joint[:, possible] @ outcome.numbers / joint[:, possible].sum(axis=2)).T
    places = np.unravel_index(possible, [len(network.values[name]) for name in names] or [1])
    frame = pl.DataFrame(
        [pl.Series(name, network.values[name]).gather(at) for name, at in zip(names, places, strict=False)]
    )
    frame = frame if names else pl.DataFrame({outcome.name: [None]})
    rows = Rows(
        frame, {name: known_column(name, network.values[name]) for name in names}, chance, chance, chance
    )
    scorer = Scorer(_blend(rows, means), Reader.of(rows, names), None if outcome.event is None else 1.0)
    amounts = tuple(rows.columns[name] for name in question.amounts)
    options = Options(terms.arms, scorer, amounts, terms.payoffs(terms.arms))
    menu, _ = options.menu(frame, chance, chance)
    check_cheapest(menu.cost, chance, question.budget, 1)
    found = Findings(question, options, Trial.known(rows, menu.expected.outcomes, menu, None), 1, 0)
    table = [row | {"n": None} for row in found.table()]
    return BestActionResult(
        **from_network(question, outcome, table, terms.warnings),
        **found.facts(),
        fitted=Fitted(found.chooser),
    )


def _context(question: BestAction, network: KnownNetwork) -> list[str]:
    """By default, what a study's would be, less all that says nothing more about the outcome."""
    graph, treatments, on = network.graph, question.treatments, str(question.on)
    check_names(question.amounts, graph.nodes)
    question.check_amounts(graph)
    check_context(question.estimand, graph)
    names: Sequence[str] = names_in(question.context)
    if question.context is None:
        names = sorted(set(graph.observed) - graph.descendants([*treatments, on]))
        with suppress(AskcauseError):
            names = question.planned(graph).context
        cut, held = without_causes(graph, treatments), {*names, *treatments, *question.amounts}
        for name in names:
            if separated(cut, [name], [on], held - {name}) and name not in question.amounts:
                held.remove(name)
        names = [name for name in names if name in held]
    names = sorted({*names, *question.amounts})
    if (size := math.prod(len(network.values[name]) for name in names)) > MOST_CELLS_KEPT:
        raise InputError(
            f"The context, {listed(names)}, has {size:,} combinations of values, and the limit for a network "
            f"is {MOST_CELLS_KEPT:,}. Name fewer variables in context."
        )
    return names


def _blend(rows: Rows, means: Floats) -> Blend:
    if not rows.columns:
        return Blend.constant(means[0])
    columns = list(rows.columns.values())
    cells, kinds, every = (
        encode(rows.frame, columns),
        tuple(one.categories for one in columns),
        tuple(range(len(columns))),
    )
    # Effects that differ only by the rounding of sums must tie.
    scale = float(np.abs(means).max()) or 1.0
    effects = scale * ((means[:, 1:] - means[:, :1]) / scale).round(13)
    base, *tables = (CellMeans(cells, one, rows.weight, kinds, 0) for one in (means[:, 0], *effects.T))
    parts = tuple(
        Part((table,), every, mark) for table, mark in zip(tables, np.eye(len(tables)), strict=True)
    )
    return Blend(parts, anchor=Anchor((base,), every))
