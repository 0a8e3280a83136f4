"""The thresholds at which a linear model's residuals jump.

Rules such as "from 12 months on" often decide both who is treated and the outcome. Curves blur such a step
in both models alike, and errors that the two share bias a doubly robust estimate.
"""

from collections.abc import Iterator

import numpy as np

from askcause.kinds import Floats
from askcause.learn.basis import Shape
from askcause.learn.task import Task

WINDOW = 0.05  # of the rows, on each side: about what a curve's finest wave blurs
BY_CHANCE = 3  # standard errors. A false step costs little: it gets a penalty.
MOST_IN_A_COLUMN = 3


def steps_in(task: Task, residual: Floats) -> Iterator[Shape]:
    """A step for each clear jump along a numeric column that is not a treatment."""
    features, weight = task.features, task.weight
    variance = (residual**2 + np.average(residual**2, weights=weight)) / 2
    tallies = np.stack([weight, weight * residual, weight * variance])
    for column in range(features.treatments, len(features.categories)):
        if not features.categories[column]:
            yield from _steps(column, features.values[:, column], tallies)


def _steps(column: int, x: Floats, tallies: Floats) -> Iterator[Shape]:
    """Compare the residuals just above each gap between two values with those just below it."""
    order = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
    x = x[order]
    gaps = np.flatnonzero(np.diff(x, prepend=-np.inf, append=np.inf))
    if len(gaps) < 5:
        return
    mass, score, variance = (np.concatenate([[0], np.cumsum(one[order])])[gaps] for one in tallies)
    share = mass / mass[-1]

    def at(offset: float, total: Floats) -> Floats:
        return np.asarray(np.interp(share + offset, share, total))

    jump = at(WINDOW, score) - 2 * score + at(-WINDOW, score)
    surprise = np.abs(jump) / np.sqrt(at(WINDOW, variance) - at(-WINDOW, variance) + 1e-30)
    surprise[[0, -1]] = 0
    for _ in range(MOST_IN_A_COLUMN):
        if surprise[best := surprise.argmax()] < BY_CHANCE:
            return
        surprise[np.abs(share - share[best]) < 1.5 * WINDOW] = 0
        below, above = x[gaps[best] - 1 : gaps[best] + 1].tolist()
        yield Shape(column, "line", 1, (below, above), (2 * float(share[best]) - 2, 2 * float(share[best])))
