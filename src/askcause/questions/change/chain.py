"""The outcome's mean in any mixed world, multiply robust (Quintas-Martinez and others, 2024).

Forwards, each step weights the rows of both sides so that they stand for the world so far. Backwards, each
step regresses what follows on what went before. At every step one of the two must be right, not both. The
learner gives the odds of a row's side after each step, and the outcome's model: one fit for each step,
however many worlds there are.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.progress import tracked
from askcause.data.rows import Rows
from askcause.questions.change.sieve import BySide, Sieve
from askcause.questions.change.worlds import WORLDS_AT_ONCE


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

    def masses(self, switched: Mask) -> Iterator[BySide]:
        """After each step, the weights with which the rows stand for each world. They add up to 1.

        `switched[world, step]` marks the steps that are the level's.
        """
        weights = [self.rows.weight[rows] for rows in self.members]
        tilted = [(weight / weight.sum())[:, None] for weight in weights]
        masses: BySide = []
        for at, (sieve, later) in enumerate(zip(self.sieves, switched.T, strict=True)):
            own = (~later, later)
            guess = [tilt * part for tilt, part in zip(tilted, own, strict=True)]
            yield (masses := sieve.balanced(guess, masses or guess, later))
            if at < len(self.log_odds):
                ratio = self.log_odds[at] - (self.log_odds[at - 1] if at else 0)
                tilted = [
                    np.where(part, tilt, tilt * np.exp(sign * ratio[rows, None]))
                    for part, tilt, sign, rows in zip(own, tilted, (1, -1), self.members, strict=True)
                ]

    def estimate(self, switched: Mask, contrasts: Floats) -> tuple[Floats, Floats]:
        """The mean in each world, and each row's influence on the `contrasts` of those means."""
        means, pulls = (
            np.zeros(len(switched)),
            [np.zeros((len(rows), len(contrasts))) for rows in self.members],
        )
        for start in tracked(range(0, len(switched), WORLDS_AT_ONCE), "Sharing out the change"):
            batch = slice(start, start + WORLDS_AT_ONCE)
            means[batch], own = self._in_worlds(switched[batch])
            for pull, more in zip(pulls, own, strict=True):
                pull += more @ contrasts[:, batch].T
        influence = np.empty((len(contrasts), len(self.rows)))
        for rows, pull in zip(self.members, pulls, strict=True):
            weight = self.rows.weight[rows]
            influence[:, rows] = pull.T / weight - pull.sum(axis=0)[:, None] / weight.sum()
        return means, influence

    def _in_worlds(self, switched: Mask) -> tuple[Floats, BySide]:
        """The means, and each row's pull on them: at each step, its mass times its residual."""
        masses, (before, after) = list(self.masses(switched)), self.predicted
        left: BySide = [
            (self.outcome - own)[rows, None] for own, rows in zip(self.predicted, self.members, strict=True)
        ]
        means, targets = _total(masses[-1], left), left
        pulls = [np.zeros((len(rows), len(switched))) for rows in self.members]
        for at in reversed(range(len(self.sieves))):
            sieve, mass = self.sieves[at], masses.pop()
            residuals, targets = sieve.regress(targets, switched[:, at])
            for side in (0, 1):
                pulls[side] += mass[side] * residuals[side] * sieve.widening[side][:, None]
            if masses and at == len(self.sieves) - 1:
                modelled = [
                    np.where(switched[:, at], after[rows, None], before[rows, None]) for rows in self.members
                ]
                means += _total(masses[-1], modelled)
                targets = [target + model for target, model in zip(targets, modelled, strict=True)]
        return means, pulls


def bounded_log_odds(propensity: Floats, usual: float, room: float) -> Floats:
    """Kept within odds of sqrt(n) log(n) / 5 either way, the bound that an effect's weights have."""
    room = max(room, 100)
    bound = math.log(math.sqrt(room) * math.log(room) / 5)
    propensity = propensity.clip(1e-15, 1 - 1e-15)
    return np.asarray(np.clip(np.log(propensity / (1 - propensity) * (1 - usual) / usual), -bound, bound))


def _total(masses: BySide, values: BySide) -> Floats:
    return np.asarray(sum((mass * value).sum(axis=0) for mass, value in zip(masses, values, strict=True)))
