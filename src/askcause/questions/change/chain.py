"""The outcome's mean in any mixed world, multiply robust (Quintas-Martinez and others, 2024).

Forwards, each step weights the rows of both sides so that they stand for the world so far. Backwards, each
step regresses what follows on what went before. At every step one of the two must be right, not both. The
learner gives the odds of a row's side after each step, and the outcome's model: one fit for each step,
however many worlds there are.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.data.rows import Rows
from askcause.infer.intervals import Estimate
from askcause.questions.change.sieve import BySide, Sieve
from askcause.questions.change.worlds import Worlds


@dataclass(frozen=True, eq=False)
class Chain:
    """The fitted steps.

    Attributes:
        members: The places of the baseline's rows, and of the level's.
        log_odds: For each step but the last, those of being in the level given all variables so far, less
            those of any row.
        predicted: Each row's outcome by the baseline's model and by the level's.
    """

    rows: Rows
    members: Sequence[Ints]
    sieves: Sequence[Sieve]
    log_odds: Sequence[Floats]
    predicted: Sequence[Floats]
    outcome: Floats

    def masses(self, chances: Floats) -> Iterator[BySide]:
        """After each step, the weights with which the rows stand for each world. They add up to 1."""
        weights = [self.rows.weight[rows] for rows in self.members]
        tilted = [(weight / weight.sum())[:, None] for weight in weights]
        masses: BySide = []
        for at, (sieve, chance) in enumerate(zip(self.sieves, chances.T, strict=True)):
            own = (1 - chance, chance)
            guess = [tilt * part for tilt, part in zip(tilted, own, strict=True)]
            yield (masses := sieve.balanced(guess, masses or guess, chance))
            if at < len(self.log_odds):
                ratio = self.log_odds[at] - (self.log_odds[at - 1] if at else 0)
                others = [
                    np.exp(sign * ratio[rows])[:, None]
                    for sign, rows in zip((1, -1), self.members, strict=True)
                ]
                tilted = [guess[side] + tilted[side] * others[side] * own[1 - side] for side in (0, 1)]

    def shares(self, batches: Iterable[Worlds], size: int) -> list[Estimate]:
        """The contrasts of the worlds' means. A row's influence at a step is its mass times its residual."""
        values, pulls = np.zeros(size), [np.zeros((len(rows), size)) for rows in self.members]
        for chances, contrasts in batches:
            masses = list(self.masses(chances))
            targets: BySide = [
                (self.outcome - own)[rows, None]
                for own, rows in zip(self.predicted, self.members, strict=True)
            ]
            values += contrasts @ _total(masses[-1], targets)
            for at in reversed(range(len(self.sieves))):
                sieve, mass = self.sieves[at], masses.pop()
                residuals, targets = sieve.regress(targets, chances[:, at])
                for side in (0, 1):
                    pulls[side] += (
                        (mass[side] * residuals[side]) @ contrasts.T * sieve.widening[side][:, None]
                    )
                if masses and at == len(self.sieves) - 1:
                    modelled = self._modelled(chances[:, at])
                    values += contrasts @ _total(masses[-1], modelled)
                    targets = [target + model for target, model in zip(targets, modelled, strict=True)]
        influence = np.empty((size, len(self.rows)))
        for rows, pull in zip(self.members, pulls, strict=True):
            weight = self.rows.weight[rows]
            influence[:, rows] = pull.T / weight - pull.sum(axis=0)[:, None] / weight.sum()
        return [Estimate(float(value), one, self.rows) for value, one in zip(values, influence, strict=True)]

    def _modelled(self, chance: Floats) -> BySide:
        before, after = self.predicted
        return [before[rows, None] + np.outer((after - before)[rows], chance) for rows in self.members]


def bounded_log_odds(propensity: Floats, usual: float, room: float) -> Floats:
    """Kept within odds of sqrt(n) log(n) / 5 either way, the bound that an effect's weights have."""
    room = max(room, 100)
    bound = math.log(math.sqrt(room) * math.log(room) / 5)
    propensity = propensity.clip(1e-15, 1 - 1e-15)
    return np.asarray(np.clip(np.log(propensity / (1 - propensity) * (1 - usual) / usual), -bound, bound))


def _total(masses: BySide, values: BySide) -> Floats:
    return np.asarray(sum((mass * value).sum(axis=0) for mass, value in zip(masses, values, strict=True)))
