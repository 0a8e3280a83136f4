"""Shapley shares as contrasts of mixed worlds. In a world, each mechanism is one side's."""

import math
from typing import NamedTuple

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.explain.walks import gains, with_reverses
from askcause.questions.attribution.orders import joining_probabilities, members

ALWAYS_EXACT, MOST_EXACT = 7, 12
FEWEST_PAIRS, MOST_PAIRS = 4, 32
WORLDS_AT_ONCE = 16


class Worlds(NamedTuple):
    """`switched[world, mechanism]` marks the level's. `contrasts[draw] @ means` is one draw of the shares.

    Every draw adds up to the whole change. An exact sum is a single draw.
    """

    switched: Mask
    contrasts: Floats

    def shares(self, means: Floats) -> Floats:
        return np.asarray((self.contrasts @ means).mean(axis=0))

    def errors(self, means: Floats) -> Floats:
        """The standard error that sampling the orders adds to each share."""
        draws = self.contrasts @ means
        return np.asarray(draws.std(axis=0, ddof=int(len(draws) > 1)) / math.sqrt(len(draws)))


def choose_worlds(size: int, affordable: int, seed: int) -> Worlds:
    """For so many mechanisms, where about `affordable` worlds cost little."""
    if size <= ALWAYS_EXACT or (size <= MOST_EXACT and 2**size <= affordable):
        return every_coalition(size)
    return _walked(size, int(np.clip(affordable // (2 * size), FEWEST_PAIRS, MOST_PAIRS)), seed)


def every_coalition(size: int) -> Worlds:
    joining = joining_probabilities(np.zeros((size, size), dtype=bool))
    # A coalition is credited to each member that joined it last, and charged to each that joins it next.
    without = np.arange(2**size)[:, None] ^ (1 << np.arange(size))
    return Worlds(members(size) == 1, (np.take_along_axis(joining, without, axis=0) - joining).T[None])


def _walked(size: int, pairs: int, seed: int) -> Worlds:
    orders = np.random.default_rng(seed).random((pairs, size)).argsort()
    turns = with_reverses(orders).reshape(-1, size).argsort()
    reached = (turns[:, None, :] <= np.arange(size)[:, None]).reshape(-1, size)
    switched, world = np.unique(np.vstack([np.zeros(size, dtype=bool), reached]), axis=0, return_inverse=True)
    marks = (world.reshape(-1, 1) == np.arange(len(switched))).astype(float)
    steps = gains(marks[1:], marks[[0] * len(turns)], np.arange(len(reached)) // size)
    credited = np.take_along_axis(steps.reshape(len(turns), size, -1), turns[:, :, None], axis=1)
    return Worlds(switched, credited.reshape(pairs, 2, size, -1).mean(axis=1))
