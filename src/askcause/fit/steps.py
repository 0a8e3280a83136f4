"""The thresholds at which a linear model's residuals jump.

Rules such as "from 12 months on" often decide both who is treated and the outcome. Curves blur such a step
in both models alike, and errors that the two share bias a doubly robust estimate.
"""

from collections.abc import Iterator

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit.basis import Shape
from askcause.fit.task import Task, evenly, row_variances

WINDOW = 0.05  # of the rows, on each side: about what a curve's finest wave blurs
BY_CHANCE = 3  # standard errors. A false step costs little: it gets a penalty.
MOST_IN_A_COLUMN = 3
FEWEST_VALUES = 4
MOST_GAPS = 5_000


class StepSearch:
    """Looks along each numeric column that is not a treatment. The columns are sorted only once."""

    def __init__(self, task: Task) -> None:
        features, self.weight = task.features, task.weight
        self.columns = [
            _Gaps(column, features.values[:, column])
            for column in range(features.treatments, len(features.categories))
            if not features.categories[column]
        ]

    def steps(self, residual: Floats) -> list[Shape]:
        """A step for each clear jump."""
        variance = row_variances(residual, self.weight)
        tallies = [self.weight, self.weight * residual, self.weight * variance]
        return [step for gaps in self.columns for step in gaps.steps(tallies)]


class _Gaps:
    """The gaps between a column's neighbouring values, with one before the first and one after the last."""

    def __init__(self, column: int, x: Floats) -> None:
        order = np.argsort(x)[: np.count_nonzero(~np.isnan(x))]
        ordered = x[order]
        places = np.flatnonzero(np.diff(ordered, prepend=-np.inf, append=np.inf))
        places = places[evenly(len(places), MOST_GAPS)]
        self.column = column
        self.sides = np.column_stack([ordered[places[1:-1] - 1], ordered[places[1:-1]]])
        # The gaps below each row: none below a blank.
        self.below = np.zeros(len(x), dtype=np.int16)
        self.below[order] = np.repeat(np.arange(1, len(places)), np.diff(places))

    def steps(self, tallies: list[Floats]) -> Iterator[Shape]:
        """Compare the residuals just above each gap with those just below it."""
        if len(self.sides) + 1 < FEWEST_VALUES:
            return
        mass, score, variance = (np.append(0, np.bincount(self.below, one)[1:].cumsum()) for one in tallies)
        share = mass / mass[-1]

        def at(offset: float, total: Floats) -> Floats:
            return np.asarray(np.interp(share + offset, share, total))

        jump = at(WINDOW, score) - 2 * score + at(-WINDOW, score)
        z = np.abs(jump) / np.sqrt(at(WINDOW, variance) - at(-WINDOW, variance) + 1e-30)
        z[[0, -1]] = 0
        for _ in range(MOST_IN_A_COLUMN):
            if z[best := z.argmax()] < BY_CHANCE:
                return
            z[np.abs(share - share[best]) < 1.5 * WINDOW] = 0
            height = 2 * float(share[best])
            yield Shape(self.column, "line", 1, tuple(self.sides[best - 1].tolist()), (height - 2, height))
