"""From a table to the shares of a change."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.notices import condensed
from askcause.core.progress import tracked
from askcause.data.columns import Column
from askcause.data.rows import Rows
from askcause.fit import Features
from askcause.fit.threads import one_blas_thread
from askcause.identify.estimand import Estimand
from askcause.identify.formula import Mean
from askcause.identify.plans import Plan
from askcause.infer.features import dates_among, features_of
from askcause.infer.intervals import Estimate, Interval, around, mean, standard_error
from askcause.infer.sample import Sample, design_notes, draw_sample
from askcause.questions.base import Inquiry
from askcause.questions.change import doubts
from askcause.questions.change.chain import Chain, bounded_log_odds
from askcause.questions.change.mechanisms import Mechanisms, mechanisms_of
from askcause.questions.change.moves import Move, move_of, tabulated
from askcause.questions.change.question import Change, ChangeResult
from askcause.questions.change.sides import Sides, choose_sides
from askcause.questions.change.sieve import Cause, Sieve, basis_of, bearings, has_full_values
from askcause.questions.change.worlds import choose_worlds
from askcause.report.result import tabulate

# Worlds times steps times distinct rows: about a second's work.
AFFORDABLE = 10_000_000
MOST_ROWS_FOR_THREE_FOLDS = 20_000
ROUNDING = 1e-10


def estimate_change(question: Change, inquiry: Inquiry) -> ChangeResult:
    mechanisms = mechanisms_of(inquiry.graph, question.on, question.between)
    plan = _plan(question, mechanisms, inquiry)
    [side] = plan.estimand.treatments
    counted = inquiry.table.count({*plan.columns, question.between} - {side})
    sides = choose_sides(question, counted.frame[question.between])
    sample = draw_sample(plan, _within(sides, counted, side), inquiry.settings)
    for at, label in enumerate(sides.names):
        if not (sample.received((at,)) & sample.seen).any():
            raise InputError(f"{question.on} is blank in every row with {label}. Choose another side.")
    with one_blas_thread():
        fitted = Fitted(sample, mechanisms)
        before, after = (mean(sample.outcome, sample.rows, mask.astype(float)) for mask in fitted.masks)
        shares, order_errors = fitted.shares()
        moves = tabulated(zip(mechanisms.names, fitted.moves(), strict=True))
        warnings = condensed(
            [
                *sides.warnings,
                *doubts.about_rows(sample, counted, question.between, sides.names),
                *doubts.about_overlap(sample, mechanisms, sides.names, fitted.propensities),
                *doubts.about_graph(sample, mechanisms),
            ]
        )
    guesses, pairs = {one for one in warnings if one.code == "no_interval"}, len(fitted.worlds.contrasts)
    shares = [one.without_interval() for one in shares] if guesses else shares
    if guesses - {doubts.UNSPLIT}:
        before, after = before.without_interval(), after.without_interval()

    def stated(estimate: Estimate, order_error: float = 0) -> Interval:
        error, freedom = standard_error(estimate)
        if error is not None and error + order_error < ROUNDING * np.ptp(sample.outcome):
            error = 0
        elif error is not None and order_error:
            whole = math.hypot(error, order_error)
            freedom = 1 / ((error / whole) ** 4 / freedom + (order_error / whole) ** 4 / (pairs - 1))  # Welch
            error = whole
        return around(estimate.value, error, freedom, sample.settings.confidence)

    rows = zip(mechanisms.names, map(stated, shares, order_errors), strict=True)
    totals = {"baseline": stated(before), "level": stated(after), "change": stated(after - before)}
    totals["mix"] = stated(sum(shares[:-1], before * 0), order_errors[-1])
    return ChangeResult(
        question=question,
        graph=inquiry.graph,
        table=tabulate([{"variable": name, **cells} for name, cells in rows]),
        warnings=warnings,
        event=sample.event,
        confidence=sample.settings.confidence,
        method=(*fitted.method, *design_notes(counted)),
        readings={name: column.reading for name, column in counted.columns.items()},
        sides=sides.names,
        sizes=(fitted.sides[0].total, fitted.sides[1].total),
        mechanisms=mechanisms.members,
        totals=tabulate([{"term": term, **cells} for term, cells in totals.items()]),
        moves=moves,
    )


def _plan(question: Change, mechanisms: Mechanisms, inquiry: Inquiry) -> Plan:
    """A sample is drawn as for the effect of a row's side, adjusted for all the causes."""
    side, causes = f"the side of {question.between}", tuple(sorted(mechanisms.causes))
    estimand = Estimand((side,), question.on, event=question.event)
    formula, graph = Mean((question.on,), (side, *causes)), inquiry.graph
    return Plan(estimand, graph, "adjustment", formula, {}, {}, {}, causes, warnings=graph.warnings)


def _within(sides: Sides, rows: Rows, side: str) -> Rows:
    """The rows of the two sides, with a column that says which. Each side's weights have a mean of 1."""
    scale = np.ones(len(rows))
    for mask in sides.masks:
        scale[mask] = rows.count[mask].sum() / rows.weight[mask].sum()
    marked = replace(
        rows,
        frame=rows.frame.with_columns(pl.Series(side, sides.masks[1], pl.Int8)),
        columns={**rows.columns, side: Column(side, "number", (0, 1))},
        weight=rows.weight * scale,
        weight_squares=rows.weight_squares * scale**2,
    )
    return marked.take(sides.masks[0] | sides.masks[1])


class Fitted:
    """The models of one sample, and what they say."""

    def __init__(self, sample: Sample, mechanisms: Mechanisms) -> None:
        self.sample, self.mechanisms, rows = sample, mechanisms, sample.rows
        self.masks = [sample.received((side,)) for side in (0, 1)]
        self.members = [np.flatnonzero(mask) for mask in self.masks]
        self.sides = [rows.take(members) for members in self.members]
        self.room = min(side.effective_size() for side in self.sides)
        self.causes = {name: self._cause(rows.columns[name]) for name in mechanisms.causes}
        groups = [cause.codes for cause in self.causes.values() if not cause.ordered]
        self.fitter = sample.settings.fitter(rows, 3 if len(rows) <= MOST_ROWS_FOR_THREE_FOLDS else 2, groups)
        affordable = AFFORDABLE // (len(rows) * len(mechanisms.steps))
        self.worlds = choose_worlds(len(mechanisms.members), affordable, sample.settings.seed)

    @cached_property
    def propensities(self) -> list[Floats]:
        """The chance of being in the level, given the variables before each step but the first."""
        steps = tracked(range(1, len(self.mechanisms.steps)), "Comparing the sides")
        features = (self._features(self.mechanisms.before(step)) for step in steps)
        return [self.fitter.propensities(one, self.masks)[0][1] for one in features]

    def shares(self) -> tuple[list[Estimate], Floats]:
        """With the standard error that sampled orders add to each."""
        worlds, rows = self.worlds, self.sample.rows
        switched = self.mechanisms.by_step(worlds.switched)
        means, influences = self._chain.estimate(switched, worlds.contrasts.mean(axis=0))
        values = worlds.shares(means)
        values[abs(values) < ROUNDING * np.ptp(self.sample.outcome)] = 0
        shares = [Estimate(float(value), one, rows) for value, one in zip(values, influences, strict=True)]
        return shares, worlds.errors(means)

    @property
    def method(self) -> Iterator[str]:
        pairs = len(self.worlds.contrasts)
        orders = "every order of switching"
        if pairs > 1:
            orders = f"{pairs} random orders of switching and their reverses, whose error is in the intervals"
        yield (
            "Each share is a Shapley value: what switching that mechanism from the baseline's to the level's "
            f"adds, averaged over {orders}. The means are multiply robust: at each step, rows are reweighted "
            "by a model of their side, and what follows is regressed on what went before."
        )
        if len(self.mechanisms.steps) > 1:
            yield str(self.fitter)

    def moves(self) -> Sequence[Sequence[Move]]:
        """Those of each mechanism's variables."""
        mechanisms, rows = self.mechanisms, self.sample.rows
        found: list[list[Move]] = [[] for _ in mechanisms.members]
        masses = np.array(
            [rows.weight * mask / (rows.weight @ mask) for mask in [*self.masks, self.masks[0]]]
        )
        alone = self._chain.masses(mechanisms.by_step(np.eye(len(found), dtype=bool)))
        for at, (step, by_side) in enumerate(zip(mechanisms.steps, alone, strict=True)):
            for members, mass in zip(self.members, by_side, strict=True):
                masses[2, members] = mass[:, step.mechanism]
            drawn = [name for name in step.variables if name in self.causes]
            parts = self._bearings([*drawn, *mechanisms.carried(at)])
            found[step.mechanism] += [
                move_of(rows.columns[name], rows.frame[name], masses, part)
                for name, part in zip(drawn, parts, strict=False)
            ]
        return found

    @cached_property
    def _chain(self) -> Chain:
        rows = self.sample.rows
        usual = float(np.average(self.masks[1], weights=rows.weight))
        log_odds = [bounded_log_odds(one, usual, self.room) for one in self.propensities]
        # Centred, so that a large mean does not drown small shares in rounding.
        outcome = self.sample.outcome - (centre := np.average(self.sample.outcome, weights=rows.weight))
        predicted = [np.zeros(len(rows))] * 2
        if parents := self.mechanisms.steps[-1].given:
            features = self._features(parents, self.sample.plan.estimand.treatments)
            model = self.fitter.fit(features, self.sample.outcome)
            predicted = [model.held_out(arm=[side]) - centre for side in (0, 1)]
        return Chain(rows, self.members, list(self._sieves()), log_odds, predicted, outcome)

    def _sieves(self) -> Iterator[Sieve]:
        for step in range(len(self.mechanisms.steps)):
            names = self.mechanisms.carried(step)
            causes = [self.causes[name] for name in names]
            basis = basis_of(causes, self._bearings(names), self.sample.rows.weight, self.room)
            yield Sieve(list(basis), self.members, self.sides)

    def _bearings(self, names: Sequence[str]) -> Floats:
        return bearings([self.causes[name] for name in names], self._deviations, self.sample.rows.weight)

    @cached_property
    def _deviations(self) -> Floats:
        """The outcome less its side's mean."""
        outcome, weight = self.sample.outcome, self.sample.rows.weight
        before, after = (np.average(outcome, weights=weight * mask) for mask in self.masks)
        return np.asarray(outcome - np.where(self.masks[1], after, before))

    def _cause(self, column: Column) -> Cause:
        rows = self.sample.rows
        values = column.encode(rows.frame[column.name])
        discrete = column.levels is not None or has_full_values(values, self.room)
        return Cause(values, discrete, column.kind != "category", rows.weight, self.room)

    def _features(self, names: Sequence[str], treatments: Sequence[str] = ()) -> Features:
        """No rule assigns rows to periods, so only dates are worth a search for derived columns."""
        if dates_among(self.sample.rows, names):
            return self.sample.features(names, treatments)
        return features_of(self.sample.rows, names, treatments)
