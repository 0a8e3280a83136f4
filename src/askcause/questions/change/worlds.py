"""Shapley shares from a few mixed worlds, in place of every coalition.

In a world, each mechanism is the level's with some chance, and otherwise the baseline's. The outcome's mean
is linear in each chance. A share is its slope in that mechanism's chance, averaged as all the chances rise
together from 0 to 1 (Owen, 1972). For K mechanisms that is a polynomial of degree K - 1, which Gauss's rule
integrates exactly from K / 2 points.
"""

import itertools
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from askcause.core.kinds import Floats
from askcause.questions.change.mechanisms import Mechanisms


class Worlds(NamedTuple):
    """`chances[world, step]` is that of the level's mechanism. `contrasts @ means` adds to the shares."""

    chances: Floats
    contrasts: Floats


def exact_points(mechanisms: Mechanisms) -> int:
    return (len(mechanisms.members) + 1) // 2


def shapley_worlds(mechanisms: Mechanisms, points: int) -> Iterator[Worlds]:
    """In batches. A mechanism of several steps must be of one side in all, so both sides are tried."""
    size, interrupted = len(mechanisms.members), mechanisms.interrupted
    whole = [one for one in range(size) if one not in interrupted]
    raised = np.arange(1, len(whole) + 1)
    places, weights = np.polynomial.legendre.leggauss(points)
    for chance, weight in zip((places + 1) / 2, weights / 2, strict=True):
        for sides in map(np.array, itertools.product((False, True), repeat=len(interrupted))):
            chances, slopes = np.full((len(whole) + 1, size), chance), np.zeros((size, len(whole) + 1))
            chances[:, interrupted], chances[raised, whole] = sides, 1
            slopes[whole, raised], slopes[whole, 0] = 1 / (1 - chance), -1 / (1 - chance)
            slopes[interrupted, 0] = np.where(sides, 1 / chance, -1 / (1 - chance))
            likelihood = np.where(sides, chance, 1 - chance).prod()
            yield Worlds(by_step(mechanisms, chances), weight * likelihood * slopes)


def by_step(mechanisms: Mechanisms, chances: Floats) -> Floats:
    """From a column for each mechanism to one for each step."""
    return chances[:, [step.mechanism for step in mechanisms.steps]]
