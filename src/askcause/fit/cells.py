"""Cell means: the exact model of a discrete table with enough rows in every cell."""

from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.fit.sorting import ranked
from askcause.fit.task import Task

FEWEST_IN_A_CELL = 5
FEWEST_ON_AVERAGE = 25
FEW_ARMS = 10


@dataclass(frozen=True, eq=False)
class CellMeans:
    """`units` counts the rows, or the clusters, behind each cell's mean."""

    cells: Floats
    means: Floats
    units: Floats
    categories: tuple[int, ...]
    treatments: int

    def predict(self, values: Floats) -> Floats:
        return self._look_up(self.means, values)

    def units_behind(self, values: Floats) -> Floats:
        return self._look_up(self.units, values)

    def _look_up(self, by_cell: Floats, values: Floats) -> Floats:
        both = np.vstack([self.cells, values])
        cell, first = cell_numbers(both)
        known = first < len(self.cells)
        found = np.empty(len(first))
        found[known] = by_cell[first[known]]
        found[~known] = [self._nearest(by_cell, row) for row in both[first[~known]]]
        return found[cell[len(self.cells) :]]

    def _nearest(self, by_cell: Floats, row: Floats) -> float:
        """For a new row in no known cell: the average of the cells most like it, at the same treatment."""
        gaps = np.nan_to_num(np.abs(self.cells - row))
        spans = np.maximum(gaps.max(axis=0), 1e-12)
        gaps = np.where(np.array(self.categories) > 0, gaps > 0, gaps / spans)
        gaps[:, : self.treatments] *= 1e6
        distance = gaps.sum(axis=1)
        closest = distance <= distance.min() + 1e-9
        return float(np.average(by_cell[closest], weights=self.units[closest]))


def fit_cell_means(task: Task, count: Floats, cluster: Ints | None) -> CellMeans | None:
    """The cell means, or None unless every cell is well filled at every value of the treatments."""
    values, treatments = task.features.values, task.features.treatments
    learnt_from = np.where(task.weight > 0, count, 0)
    # With nothing to adjust for, a few arms' plain means are the textbook answer however small the table.
    only_arms = values.shape[1] == treatments
    most_cells = max(learnt_from.sum() / FEWEST_ON_AVERAGE, FEW_ARMS if only_arms else 1)
    if any(len(np.unique(column)) > most_cells for column in values.T):
        return None
    cell, first = cell_numbers(values)
    cells = values[first]
    arms, strata = (len(cell_numbers(part)[1]) for part in (cells[:, :treatments], cells[:, treatments:]))
    if len(cells) > most_cells or len(cells) < arms * strata:
        return None
    if cluster is None:
        units = np.bincount(cell, learnt_from)
    else:
        pairs = np.unique(np.column_stack([cell, cluster])[learnt_from > 0], axis=0)
        units = np.bincount(pairs[:, 0], minlength=len(cells))
    if units.min() < (2 if only_arms else FEWEST_IN_A_CELL) and len(cells) > 1:
        return None
    means = np.bincount(cell, task.weight * task.target) / np.bincount(cell, task.weight)
    return CellMeans(cells, means, units.astype(float), task.features.categories, treatments)


def cell_numbers(values: Floats) -> tuple[Ints, Ints]:
    """A number for each row that equal rows share, and the first row of each number. NaN equals NaN."""
    cell, span = np.zeros(len(values), dtype=np.int64), 1
    for column in values.T:
        if span > len(values):
            cell, span = _renumbered(cell, span)
        distinct, place = ranked(column)
        cell, span = cell * len(distinct) + place, span * len(distinct)
    cell, span = _renumbered(cell, span)
    first = np.full(span, len(cell))
    np.minimum.at(first, cell, np.arange(len(cell)))
    return cell, first


def _renumbered(cell: Ints, span: int) -> tuple[Ints, int]:
    """Numbers below `span` in the same order with no gaps, and how many there are."""
    if span > 8 * len(cell):
        distinct, cell = np.unique(cell, return_inverse=True)
        return cell, len(distinct)
    used = np.bincount(cell) > 0
    return (used.cumsum() - 1)[cell], int(used.sum())
