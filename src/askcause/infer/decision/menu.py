"""Some rows with what each action offers them, and the ways to choose among those."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.infer.decision.allocation import SAME_RATE, Cutoff, Ladder
from askcause.infer.decision.payoffs import Expected, Payoffs

LAST_RESORT = -1e200


@dataclass(frozen=True, eq=False)
class Menu:
    """A plan is a matrix: how much of each row gets each action. A budget here is for the average row.

    Attributes:
        numbers: The columns that a value or a cost is read from.
        allowed: Whether rows like each one have had each action.
        count: What a budget is spent on.
        weight: What a gain is averaged over.
    """

    expected: Expected
    payoffs: Payoffs
    numbers: Floats
    allowed: Mask
    count: Floats
    weight: Floats

    @cached_property
    def worth(self) -> Floats:
        return self.payoffs.worth(self.expected, self.numbers)

    @cached_property
    def cost(self) -> Floats:
        return self.payoffs.cost(self.numbers)

    @property
    def offered(self) -> Floats:
        """The worth of what is allowed. The baseline is left for rows that can have nothing else."""
        barred = np.where(np.arange(self.allowed.shape[1]), -np.inf, LAST_RESORT)
        return np.where(self.allowed, self.worth, barred)

    @cached_property
    def ladder(self) -> Ladder:
        return Ladder(self.offered, self.cost)

    def take(self, rows: Ints, share: Floats | float = 1.0) -> "Menu":
        count, weight = self.count[rows] * share, self.weight[rows] * share
        return Menu(
            self.expected.take(rows), self.payoffs, self.numbers[rows], self.allowed[rows], count, weight
        )

    def usual(self) -> Floats:
        """The mean outcome under each action, with each effect taken over the rows that may have it."""
        weight = self.weight[:, None] * (self.allowed | ~self.allowed.any(axis=0))
        effects = (weight * self.expected.effects).sum(axis=0) / weight.sum(axis=0)
        return np.asarray(np.average(self.expected.base, weights=self.weight) + effects)

    def alike(self, usual: Floats | None = None) -> "Menu":
        """The same rows if all had the `usual` outcomes, and differed only in their values and costs."""
        outcomes = np.broadcast_to(self.usual() if usual is None else usual, self.allowed.shape)
        return replace(self, expected=Expected.of_outcomes(outcomes))

    def cutoff(self, budget: float | None) -> Cutoff:
        return Cutoff() if budget is None else self.ladder.cutoff(self.count, budget * self.count.sum())

    def best(self, budget: float | None) -> Floats:
        """The plan that is expected to gain most."""
        return self.ladder.shares(self.cutoff(budget))

    def exceeds(self, budget: float | None) -> bool:
        """Whether the plan that gains most costs more than this."""
        return self.cutoff(budget) != Cutoff()

    def single(self, budget: float | None) -> tuple[int, float, Floats]:
        """The best one action for all, the share of rows that the budget reaches by lot, and that plan."""
        gain, spend = self._each_for_all
        cheapest = int(np.lexsort((-gain, spend))[0])  # for those who miss out
        extra, reach = spend - spend[cheapest], np.ones(len(gain))
        if budget is not None:
            spare = max(budget - spend[cheapest], 0)
            np.divide(spare, extra, out=reach, where=extra > spare * (1 + SAME_RATE))
        lead = reach * (gain - gain[cheapest])
        action = int(lead.argmax()) if lead.max() > 0 else cheapest
        share = float(reach[action])
        return action, share, share * self.for_all(action) + (1 - share) * self.for_all(cheapest)

    def for_all(self, action: int) -> Floats:
        """The plan that gives it to every row that may have it."""
        return np.eye(self.allowed.shape[1])[np.where(self.allowed[:, action], action, self._otherwise)]

    def reaching(self, goal: float) -> Ints:
        """Each row's cheapest action whose outcome is at least as good as `goal`, or -1."""
        way = np.where(self.payoffs.value(self.numbers) < 0, -1, 1)
        enough = self.allowed & (way * (self.expected.outcomes - goal) >= 0)
        cheapest = enough & (self.cost == np.min(self.cost, axis=1, where=enough, initial=np.inf)[:, None])
        best = np.where(cheapest[:, 0], 0, np.where(cheapest, self.worth, -np.inf).argmax(axis=1))
        return np.where(enough.any(axis=1), best, -1)

    def gain(self, plan: Floats) -> float:
        """What the average row is expected to gain."""
        return float(np.average((plan * self.worth).sum(axis=1), weights=self.weight))

    def spend(self, plan: Floats) -> float:
        """What the average row costs."""
        return float(np.average((plan * self.cost).sum(axis=1), weights=self.count))

    @cached_property
    def _each_for_all(self) -> Floats:
        """The gain and the spend of each action."""
        plans = map(self.for_all, range(self.allowed.shape[1]))
        return np.array([(self.gain(plan), self.spend(plan)) for plan in plans]).T

    @cached_property
    def _otherwise(self) -> Ints:
        """The baseline, or for a row that may not have it, the cheapest action that it may."""
        cheapest = np.where(self.allowed, self.cost, np.inf).argmin(axis=1)
        return np.where(self.allowed[:, 0], 0, cheapest)
