"""Spending a budget where it gains most: the multiple-choice knapsack, by its linear relaxation.

Every row starts at its cheapest action. A step to a dearer one returns so much for each unit of cost, and
steps are bought in that order until the money runs out. That falls short of the best by at most one step.
"""

import math
from dataclasses import dataclass

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.words import counted, shown

# Sums and rates that differ by no more than these shares differ by rounding: 3,000 times 0.1 is 300.
SAME_SUM, SAME_RATE = 1e-13, 1e-9


@dataclass(frozen=True)
class Cutoff:
    """The steps that return more than `rate` are bought, and a `share` of those that return just that."""

    rate: float = 0.0
    share: float = 1.0


class Ladder:
    """Every row's steps along the upper hull of worth against cost, the best return first.

    Attributes:
        start: Each row's cheapest action, or the best of those. One that is worth minus infinity is barred.
    """

    def __init__(self, worth: Floats, cost: Floats, seed: int = 0) -> None:
        self._cost, everyone = cost, np.arange(len(worth))
        least = np.min(cost, axis=1, where=worth > -np.inf, initial=np.inf, keepdims=True)
        self.start: Ints = np.where(cost == least, worth, -np.inf).argmax(axis=1)
        rows, at, rate = everyone, self.start, np.full(len(worth), np.inf)
        steps: list[tuple[Ints, Ints, Ints, Floats]] = []
        while not steps or len(rows):
            target, steepest = _steepest(worth, cost, rows, at)
            going = target != at
            # Rounding must not put a row's later step before its earlier one.
            rows, source, at, rate = rows[going], at[going], target[going], np.minimum(rate, steepest)[going]
            steps.append((rows, source, at, rate))
        row, source, target, rate = map(np.concatenate, zip(*steps, strict=True))
        depth = np.repeat(np.arange(len(steps)), [len(step[0]) for step in steps])
        # Rows that tie are served by lot, since a file is often sorted by something.
        order = np.lexsort((np.random.default_rng(seed).random(len(worth))[row], depth, -rate))
        self.row, self.source, self.target, self.rate = row[order], source[order], target[order], rate[order]
        self.extra = cost[self.row, self.target] - cost[self.row, self.source]

    def spend(self, count: Floats, cutoff: Cutoff | None = None) -> float:
        """What it costs to buy up to `cutoff`; with none, what the cheapest plan costs."""
        least = float(np.sum(count * self._cost[np.arange(len(count)), self.start]))
        return least + (float(np.sum(self._bought(cutoff) * count[self.row] * self.extra)) if cutoff else 0)

    def cutoff(self, count: Floats, budget: float) -> Cutoff:
        """How far a budget goes, if rows may be split."""
        affordable = self.affordable(count, _generous(budget) - self.spend(count))
        if affordable == len(self.rate):
            return Cutoff()
        rate = float(self.rate[affordable])
        without, with_all = (self.spend(count, Cutoff(rate, share)) for share in (0, 1))
        return Cutoff(rate, float(np.clip((budget - without) / ((with_all - without) or 1), 0, 1)))

    def affordable(self, count: Floats, money: float) -> int:
        """How many of the first steps it pays for."""
        return int(np.cumsum(count[self.row] * self.extra, dtype=np.longdouble).searchsorted(money, "right"))

    def shares(self, cutoff: Cutoff) -> Floats:
        """How much of each row gets each action."""
        shares, bought = np.eye(self._cost.shape[1])[self.start], self._bought(cutoff)
        np.add.at(shares, (self.row, self.target), bought)
        np.subtract.at(shares, (self.row, self.source), bought)
        return np.asarray(shares.clip(0, 1))

    def _bought(self, cutoff: Cutoff) -> Floats:
        tied = np.isclose(self.rate, cutoff.rate, rtol=SAME_RATE, atol=0)
        return np.where(tied, cutoff.share, self.rate > cutoff.rate)


def allocate(worth: Floats, cost: Floats, count: Floats, budget: float | None, seed: int = 0) -> Ints:
    """One action for each row, at a total cost within `budget`. A row stands for `count` that go together."""
    ladder = Ladder(worth, cost, seed)
    check_budget(budget, ladder.spend(count), count.sum())
    chosen, rows, everyone = ladder.start.copy(), np.arange(len(worth)), np.arange(len(worth))
    left = math.inf if budget is None else _generous(budget) - ladder.spend(count)
    while len(rows):
        bought = slice(ladder.affordable(count[rows], left))
        chosen[rows[ladder.row[bought]]] = ladder.target[bought]  # of a row's steps, the last one stands
        if bought.stop == len(ladder.row):
            break
        left -= float(np.sum(count[rows[ladder.row[bought]]] * ladder.extra[bought]))
        # What is left may still pay for smaller steps, on the hull or beneath it.
        extra = count[:, None] * (cost - cost[everyone, chosen, None])
        within: Mask = (extra > 0) & (extra <= left) & (worth > worth[everyone, chosen, None])
        rows = np.flatnonzero(within.any(axis=1))
        within[everyone, chosen] = True
        ladder = Ladder(np.where(within[rows], worth[rows], -np.inf), cost[rows], seed)
    return chosen


def check_budget(budget: float | None, least: float, rows: float) -> None:
    if budget is not None and least > _generous(budget):
        raise InputError(
            f"The budget of {shown(float(budget))} is below the cheapest plan, which costs {shown(least)} "
            f"for {counted(rows, 'row')}. A budget is a total, and it pays for the baseline too. "
            "Raise it, or state each cost as what it adds to the baseline's."
        )


def _generous(budget: float) -> float:
    return budget + SAME_SUM * abs(budget)


def _steepest(worth: Floats, cost: Floats, rows: Ints, at: Ints) -> tuple[Ints, Floats]:
    """For these rows, the dearer action that returns most for its cost, and that return; else `at` and 0."""
    here, paid = worth[rows, at], cost[rows, at]
    target, best, height = at.copy(), np.zeros(len(rows)), here.copy()
    for action in range(worth.shape[1]):
        there, extra = worth[rows, action], cost[rows, action] - paid
        rate = np.divide(there - here, extra, out=np.zeros(len(rows)), where=extra > 0)
        better = (rate > best) | ((rate == best) & (rate > 0) & (there > height))
        target[better], best[better], height[better] = action, rate[better], there[better]
    return target, best
