"""A change in a table's own terms, and how a model is read between the values that the table holds."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask
from askcause.core.shift import Change, Shift, category_shifted
from askcause.core.values import find_value
from askcause.core.words import listed, shown
from askcause.data.columns import Column
from askcause.data.rows import Rows
from askcause.infer.contrast import find_dose, is_continuous
from askcause.infer.weighted import quantiles

RUNG_SHARES = np.linspace(0.0025, 0.9975, 200)
MOST_READINGS = 81


@dataclass(frozen=True, eq=False)
class Lever:
    """One changed variable.

    Attributes:
        change: The shift, or the code of the value to set.
        least: With `greatest`, the range of the values seen.
        rungs: The values that a coarse number takes, such as whole prices; empty for a fine one. Trees are
            flat from one rung to the next, so a model is read only on them, and interpolated between.
    """

    column: Column
    change: float | Shift
    least: float
    greatest: float
    rungs: Floats

    @classmethod
    def of(cls, rows: Rows, name: str, change: Change, every_value: bool) -> "Lever":
        """`change` is from `own_change`. With `every_value`, each value seen is a rung."""
        column = rows.columns[name]
        values, rungs = column.encode(rows.frame[name]), np.empty(0)
        if isinstance(change, Shift) or column.levels is None:
            rungs = np.unique(values) if every_value or column.levels else _rungs(values, rows)
        coded = change if isinstance(change, Shift) else float(column.encode(pl.Series([change]))[0])
        return cls(column, coded, float(values.min()), float(values.max()), rungs)

    @property
    def is_dose(self) -> bool:
        """Whether it is moved along a scale, as opposed to set to one of a few levels."""
        return isinstance(self.change, Shift) or self.column.levels is None

    def moved(self, values: Floats) -> Floats:
        return (
            self.change.applied(values)
            if isinstance(self.change, Shift)
            else np.full(len(values), self.change)
        )

    def beyond(self, values: Floats) -> Mask:
        """Which values lie outside those seen."""
        slack = 1e-9 * (self.greatest - self.least)
        return (values < self.least - slack) | (values > self.greatest + slack)

    def stencil(self, values: Floats) -> list[tuple[Floats, Floats]]:
        """Rungs and their weights: a parabola through three between the rungs, and a line beyond them."""
        rungs, last = self.rungs, len(self.rungs) - 1
        if last < 1:
            return [(values, np.ones(len(values)))]
        above = np.searchsorted(rungs, values).clip(1, last)
        near = np.where(2 * values > rungs[above] + rungs[above - 1], above, above - 1)
        far = 2 * above - 1 - near
        # A line runs on no farther than it ran within.
        mirrored = 2 * rungs[near] - values
        far = np.where(
            values > rungs[-1], (np.searchsorted(rungs, mirrored, "right") - 1).clip(0, last - 1), far
        )
        far = np.where(values < rungs[0], np.searchsorted(rungs, mirrored).clip(1, last), far)
        third = np.where((near == 0) | (near == last), 2 * far - near, 2 * near - far).clip(0, last)
        along, other = ((one - rungs[near]) / (rungs[far] - rungs[near]) for one in (values, rungs[third]))
        along = along.round(9)
        # A third rung that is close to one of the two would magnify their noise.
        bends = (along > 0) & (np.abs(other - 0.5) >= 1)
        bend = bends * along * (along - 1) / np.where(bends, other * (other - 1), 1)
        weights = (1 - along - bend * (1 - other), along - bend * other, bend)
        return [(rungs[at], one) for at, one in zip((near, far, third), weights, strict=True) if one.any()]


def own_change(rows: Rows, name: str, change: Change) -> Change:
    """The change, checked against the column, with a value in the column's own type."""
    column, values = rows.columns[name], rows.frame[name].drop_nulls().unique().sort()
    if isinstance(change, Shift) and column.kind == "date":
        raise InputError(
            f"{name} holds dates. To shift it, turn it into a number, such as days since the start."
        )
    if isinstance(change, Shift) and column.kind != "number":
        raise category_shifted(name, values)
    if len(values) < 2:
        raise InputError(
            f"{name} is {shown(values[0]) if len(values) else 'blank'} in every row asked about, so these "
            "rows cannot show what a change would do. Use rows in which it varies."
        )
    if isinstance(change, Shift):
        return change
    return (
        find_dose(rows, name, change)
        if is_continuous(rows, [name])
        else find_value(name, change, values.to_list())
    )


def moved(levers: Sequence[Lever], values: Floats) -> Floats:
    """The levers' columns, which come first in `values`, after the changes."""
    return np.column_stack([lever.moved(values[:, at]) for at, lever in enumerate(levers)])


def readings(levers: Sequence[Lever], settings: Floats) -> Iterator[tuple[Floats, Floats]]:
    """Settings of the levers that lie on their rungs, with weights that add up to each row's own."""
    stencils = [lever.stencil(settings[:, at]) for at, lever in enumerate(levers)]
    if math.prod(map(len, stencils)) > MOST_READINGS:
        between = [lever.column.name for lever, one in zip(levers, stencils, strict=True) if len(one) > 1]
        raise InputError(
            f"The changes take {listed(between)} between the values that the table holds, and at most four "
            "such variables can be changed together. Change fewer, or move them by whole steps."
        )
    for corner in itertools.product(*stencils):
        values, weights = zip(*corner, strict=True)
        yield np.column_stack(values), np.prod(weights, axis=0)


def interpolated(levers: Sequence[Lever], settings: Floats, read: Callable[[Floats], Floats]) -> Floats:
    """What `read` gives at `settings`, from its values on the rungs. Its last axis is that of the rows."""
    return np.asarray(sum(weight * read(values) for values, weight in readings(levers, settings)))


def _rungs(values: Floats, rows: Rows) -> Floats:
    """Quantiles fall on the values that many rows share. They are rungs if most rows stand on a few."""
    rungs = np.unique(quantiles(values, rows.weight, RUNG_SHARES))
    few = 1 < len(rungs) <= min(0.75 * len(RUNG_SHARES), rows.independent.sum() / 4)
    return rungs if few and np.average(np.isin(values, rungs), weights=rows.weight) > 0.5 else np.empty(0)
