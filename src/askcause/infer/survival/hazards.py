"""Discrete-time hazards: a baseline for each stratum, times a cross-fitted ratio for each row and period.

With no ratio the baseline is Kaplan and Meier's. The ratio is learnt by a classifier that tells the rows'
exits from their time at risk, whose odds are in proportion to it. So any learner can serve.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.fit import CrossFitter, Features, Fit
from askcause.infer.survival.spans import Spans
from askcause.infer.weighted import quantiles

PERIODS = 3
FEWEST_EXITS = 20  # with fewer, the baseline is all that can be learnt


@dataclass(frozen=True, eq=False)
class Grid:
    """The `times` at which rows can leave, from minus infinity to the horizon, and the `slot` of each row.

    A row that outlasts the horizon has the slot after the last.
    """

    times: Floats
    slot: Ints

    @classmethod
    def of(cls, spans: Spans, weight: Floats, most: int) -> "Grid":
        """Every time at which a row left, or `most` of their quantiles."""
        duration, horizon = spans.duration, spans.on.horizon
        inside = (duration >= 0) & (duration < horizon)
        if len(times := np.unique(duration[inside])) > most:
            times = np.unique(quantiles(duration[inside], weight[inside], np.linspace(0, 1, most)))
        times = np.concatenate([[-np.inf], times, [horizon]])
        # Censoring goes to the nearer time, so that on average no time at risk is gained or lost.
        nearest = np.searchsorted((times[:-1] + times[1:]) / 2, duration)
        censored = np.where(nearest == len(times) - 1, len(times), nearest)
        return cls(times, np.where(spans.event | spans.competing, np.searchsorted(times, duration), censored))


class Hazard:
    """The chance of one way of leaving, in each slot, for a row that is still at risk of it."""

    def __init__(self, grid: Grid, exits: Mask, last_at_risk: Ints, stratum: Ints, weight: Floats) -> None:
        self._slots, self._strata = len(grid.times), int(stratum.max()) + 1
        self._slot, self._stratum, self._weight = grid.slot, stratum, weight
        self._exits = exits & (grid.slot < self._slots)
        self._end = np.minimum(last_at_risk + 1, self._slots)
        self._period = np.zeros(self._slots, dtype=np.int64)
        self._model: tuple[Fit, Features] | None = None
        self.ratio = np.ones((len(weight), 1))
        self._baseline = self._breslow()

    def learn(self, features: Features, fitter: CrossFitter) -> None:
        """Let it depend on `features`, in a way that may differ from period to period."""
        exits = np.flatnonzero(self._exits)
        if fitter.count[exits].sum() < FEWEST_EXITS:
            return
        ends = quantiles(
            self._slot[exits].astype(float), self._weight[exits], np.arange(1, PERIODS) / PERIODS
        )
        ends = np.unique(ends[ends < self._slot[exits].max()])
        self._period = np.searchsorted(ends, np.arange(self._slots))
        exposure = self._exposure()
        at_risk, period = np.nonzero(exposure)
        # Time at risk weighs twice the rows, which leaves nearly all the information of the exits.
        scale = 2 / np.average(exposure.sum(axis=1), weights=self._weight)
        source = np.concatenate([exits, at_risk])
        stacked, folds = fitter.for_records(
            source, np.r_[np.ones(len(exits)), scale * exposure[at_risk, period]]
        )
        records = _in_period(features.take(source), np.r_[self._period[self._slot[exits]], period])
        fit = stacked.fit(records, (np.arange(len(source)) < len(exits)).astype(float), smooth=True)
        self._model = replace(fit, folds=folds), features
        self.ratio = self.ratio_under(None)
        self._baseline = self._breslow()

    def ratio_under(self, arm: Sequence[float] | None) -> Floats:
        """The held-out ratio in each period, with the treatments set to `arm` or as they are."""
        if self._model is None:
            return self.ratio
        fit, features = self._model
        periods = range(self._period[-1] + 1)
        chance = np.column_stack([fit.held_out(_in_period(features, one), arm=arm) for one in periods])
        chance = chance.clip(1e-6, 0.99)
        return chance / (1 - chance)

    def of(self, stratum: Ints, ratio: Floats) -> Floats:
        """A row of chances for each of these strata and ratios."""
        return np.minimum(self._baseline[stratum] * ratio[:, self._period], 1)

    def _exposure(self) -> Floats:
        """The baseline hazard that each row lived through in each period."""
        so_far = np.pad(self._baseline.cumsum(axis=1), ((0, 0), (1, 0)))
        edges = np.searchsorted(self._period, np.arange(self._period[-1] + 2))
        return np.diff(so_far[self._stratum[:, None], np.minimum(edges, self._end[:, None])])

    def _breslow(self) -> Floats:
        """Exits over the ratios of the rows at risk. A stratum that has none left borrows from the others."""

        def by_slot(slot: Ints, values: Floats) -> Floats:
            sums = np.bincount(
                self._stratum * (self._slots + 1) + slot, values, self._strata * (self._slots + 1)
            )
            return sums.astype(float).reshape(self._strata, -1)

        exits = by_slot(self._slot, self._weight * self._exits)[:, :-1]
        at_risk = np.zeros_like(exits)
        for period, ratio in enumerate(self.ratio.T):
            later = by_slot(self._end, self._weight * ratio)[:, :0:-1].cumsum(axis=1)[:, ::-1]
            at_risk[:, self._period == period] = later[:, self._period == period]
        pooled = exits.sum(axis=0) / np.maximum(at_risk.sum(axis=0), 1e-300)
        return np.where(at_risk > 0, exits / np.maximum(at_risk, 1e-300), pooled)


def _in_period(features: Features, period: Ints | int) -> Features:
    column = np.broadcast_to(period, len(features.values))
    values = np.asfortranarray(np.column_stack([features.values, column]))
    return replace(features, values=values, categories=(*features.categories, 0))
