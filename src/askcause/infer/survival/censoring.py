"""Scores that stand for an outcome which censoring hid, if either its hazard or that of censoring is right.

A row that was seen to end counts with the inverse chance of being followed so long. A censored row counts
with what was still to be expected of it. Each slot that a row outlasts takes back what censoring there would
have added (Robins and Rotnitzky, 1992). With a propensity they are the influence of Westling et al. (2023).
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.core.notices import Notice
from askcause.core.time_to import deadline
from askcause.core.words import counted, listed, rounded
from askcause.data.rows import Rows
from askcause.fit import CrossFitter, Features
from askcause.fit.cells import cell_numbers
from askcause.infer.overlap import LEAST_SHARE_TO_WARN_OF, extrapolations, least_divisor
from askcause.infer.regions import describe_region
from askcause.infer.survival.hazards import Grid, Hazard
from askcause.infer.survival.spans import Spans

LEAST_FOLLOWED = 0.05
FEWEST_IN_A_STRATUM = 100
FEWEST_SLOTS, HAZARDS_AT_ONCE = 64, 500_000


class Censoring:
    """The hazards of the event, of its competitors and of censoring, given `features`.

    Each arm has its own baseline. So has each cell of a discrete table, which then needs no model.
    """

    def __init__(
        self, spans: Spans, rows: Rows, names: Sequence[str], features: Features, fitter: CrossFitter
    ) -> None:
        """`names` are those of `features`, the treatments first."""
        self.spans, self._rows, self._names = spans, rows, names
        discrete = [rows.columns[name].levels is not None for name in names]
        self._levelled = [at for at in range(features.treatments) if discrete[at]]
        self._arm, first = cell_numbers(features.values[:, self._levelled])
        self._arms = features.values[first][:, self._levelled]
        self._cell = self._cells(features) if all(discrete) else None
        self._modelled = self._cell is None
        stratum = self._stratum(self._arm)
        kinds = len(rows) if self._modelled else stratum.max() + 1
        self.grid = grid = Grid.of(spans, rows.weight, max(HAZARDS_AT_ONCE // kinds, FEWEST_SLOTS))
        # Within a slot, events come before censoring.
        ended = spans.event | spans.competing
        self._hazards = (
            Hazard(grid, spans.event, grid.slot, stratum, rows.weight),
            Hazard(grid, spans.competing, grid.slot, stratum, rows.weight),
            Hazard(grid, ~ended, grid.slot - ended, stratum, rows.weight),
        )
        self._censored = ~ended & (grid.slot < len(grid.times))
        for hazard in self._hazards if self._modelled else ():
            hazard.learn(features, fitter)
        self._floor = least_divisor(rows.independent.sum()) if self._modelled else 1e-12

    @cached_property
    def outcome(self) -> Floats:
        """The score of the question's measure."""
        spans, grid, horizon = self.spans, self.grid, self.spans.on.horizon
        last = np.array([len(grid.times) - 1])
        if not self._censored.any():
            return spans.seen_outcome
        if spans.on.measure == "risk":
            return self.risk_scores(last)[:, 0]
        lost = np.where(spans.event, (horizon - spans.duration).clip(0, horizon), 0)
        events = self._rows.weight * spans.event
        sums, sizes = (
            np.bincount(grid.slot, one, len(grid.times) + 1)[:-1] for one in (events * lost, events)
        )
        return horizon - self._scores(last, sums / np.maximum(sizes, 1e-300), lost)[:, 0]

    def risk_scores(self, slots: Ints) -> Floats:
        """A column for the event by each of these slots."""
        return self._scores(slots, 1.0, self.spans.event.astype(float))

    def risks(self, slots: Ints, arm: Sequence[float]) -> Floats:
        """The hazards' own account of the same, were every row in this arm."""
        code = int(np.argmax((self._arms == np.array(arm)[self._levelled]).all(axis=1)))
        stratum, hazards = self._stratum(np.full(len(self._rows), code)), self._hazards[:2]
        risks = np.empty((len(self._rows), len(slots)), order="F")
        for rows, kind, chances in self._chances(hazards, stratum, [one.ratio_under(arm) for one in hazards]):
            risks[rows] = _incidence(*chances)[0].cumsum(axis=1)[:, slots][kind]
        return risks

    @property
    def notes(self) -> list[str]:
        censored, given = self._rows.count[self._censored].sum(), listed(self._names, most=12)
        if not censored:
            return [f"Every row was followed until it ended or to {deadline(self.spans.on)}."]
        how = (
            f"doubly robust scores, from cross-fitted hazards of ending and of censoring given {given}"
            if self._modelled
            else f"product-limit (Kaplan-Meier, Aalen-Johansen) estimates for each value of {given}"
        )
        notes = [
            f"{counted(censored, 'row')} left before {deadline(self.spans.on)}. They count through {how}."
        ]
        if self._modelled and (raised := self._rows.count[self._followed < self._floor].sum()):
            floor = rounded(self._floor, 2)
            notes.append(f"The chance of being followed was raised to {floor} in {counted(raised, 'row')}.")
        return notes

    @cached_property
    def warnings(self) -> list[Notice]:
        """If part of any arm is hardly ever followed to the horizon."""
        rows, lacking = self._rows, self._followed < LEAST_FOLLOWED
        shares = np.bincount(self._arm, rows.weight * lacking) / np.bincount(self._arm, rows.weight)
        if shares.max() <= LEAST_SHARE_TO_WARN_OF:
            return []
        region = "" if lacking.all() else describe_region(rows, self._names, lacking)
        percent = rounded(100 * np.average(lacking, weights=rows.weight), 2)
        gap = (
            f"Rows with under a {LEAST_FOLLOWED:.0%} chance of being followed to {deadline(self.spans.on)} "
            f"make up {percent}% of those asked about{region and f', mostly where {region}'}."
        )
        return extrapolations([gap], "Choose an earlier horizon.")

    @cached_property
    def _followed(self) -> Floats:
        """Each row's chance of not being censored before the horizon."""
        followed, hazard = np.empty(len(self._rows)), self._hazards[2]
        for rows, kind, [censoring] in self._chances([hazard], self._stratum(self._arm), [hazard.ratio]):
            followed[rows] = (1 - censoring).prod(axis=1)[kind]
        return followed

    def _scores(self, slots: Ints, payoff: Floats | float, own_payoff: Floats) -> Floats:
        """For what an event by each of `slots` pays: so much in each slot, and so much in each row."""
        scores, last = np.empty((len(self._rows), len(slots)), order="F"), len(self.grid.times) - 1
        ratios = [hazard.ratio for hazard in self._hazards]
        for rows, kind, chances in self._chances(self._hazards, self._stratum(self._arm), ratios):
            incidence, surviving = _incidence(*chances[:2])
            paid = (incidence * payoff).cumsum(axis=1)
            inverse = 1 / np.maximum(_before((1 - chances[2]).cumprod(axis=1), 1), self._floor)
            # What is still expected after slot s is (paid[t] - paid[s]) / surviving[s], for any t.
            step = np.diff(inverse, append=inverse[:, -1:]) / surviving
            taken, taken_paid = _before(step.cumsum(axis=1), 0), _before((step * paid).cumsum(axis=1), 0)
            kind, slot = kind[:, None], self.grid.slot[rows, None]
            until, own, in_all = (
                (kind, np.minimum(slot, slots)),
                (kind, slot.clip(max=last)),
                paid[kind, slots],
            )
            expected = (in_all - paid[own]) / surviving[own]
            at_exit = np.where(self._censored[rows, None], expected, own_payoff[rows, None]) * (slot <= slots)
            scores[rows] = inverse[own] * at_exit - (in_all * taken[until] - taken_paid[until])
        return scores

    def _chances(
        self, hazards: Sequence[Hazard], stratum: Ints, ratios: Sequence[Floats]
    ) -> Iterator[tuple[slice, Ints, list[Floats]]]:
        """Some rows, the kind of each, and every hazard for those kinds. With a model each row is a kind."""
        if not self._modelled:
            strata, kind = np.unique(stratum, return_inverse=True)
            yield slice(None), kind, [one.of(strata, np.ones((len(strata), 1))) for one in hazards]
            return
        size = HAZARDS_AT_ONCE // len(self.grid.times) + 1
        for rows in (slice(start, start + size) for start in range(0, len(stratum), size)):
            chances = [one.of(stratum[rows], ratio[rows]) for one, ratio in zip(hazards, ratios, strict=True)]
            yield rows, np.arange(len(stratum[rows])), chances

    def _cells(self, features: Features) -> Ints | None:
        """Each row's cell of the covariates, if there are none or all are well filled in every arm."""
        cell, first = cell_numbers(features.without_treatments().values)
        sizes = np.bincount(
            cell * len(self._arms) + self._arm, self._rows.independent, len(first) * len(self._arms)
        )
        return cell if len(first) == 1 or sizes.min() >= FEWEST_IN_A_STRATUM else None

    def _stratum(self, arm: Ints) -> Ints:
        return arm if self._cell is None else self._cell * len(self._arms) + arm


def _incidence(event: Floats, competing: Floats) -> tuple[Floats, Floats]:
    """The chance of the event in each slot, and that of outlasting the slot, which is safe to divide by."""
    either = np.maximum(event + competing, 1)
    surviving = (1 - (event + competing) / either).cumprod(axis=1)
    return event / either * _before(surviving, 1), np.maximum(surviving, 1e-9)


def _before(running: Floats, start: float) -> Floats:
    """Running totals as they stood just before each slot."""
    return np.pad(running[:, :-1], ((0, 0), (1, 0)), constant_values=start)
