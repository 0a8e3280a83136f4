"""The user's own actions, read from a column or a sequence and matched to the rows that were judged."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.values import Arm, as_number, find_arm
from askcause.core.words import listed, shown
from askcause.data import Rows, Table
from askcause.data.columns import encode
from askcause.fit.cells import cell_numbers
from askcause.infer.contrast import is_continuous, treatment_values
from askcause.infer.sample import Sample
from askcause.questions.best_action.terms import named

_GIVEN = "askcause assignment"


@dataclass(frozen=True, eq=False)
class Assignment:
    """The sample's rows, split where their actions differ.

    Attributes:
        source: The row of the sample that each comes from.
        arms: The answer's actions; if `as_it_was`, also any other that rows had.
        mix: How much of each of those a row gets. A dose between two is a mix of them.
        as_it_was: Whether every row is given just what it had.
    """

    rows: Rows
    source: Ints
    arms: Sequence[Arm]
    mix: Floats
    as_it_was: bool


@dataclass(frozen=True, eq=False)
class AssignmentReader:
    """It holds an action as a number: a dose itself, or else a position in `_known`."""

    sample: Sample
    arms: Sequence[Arm]

    def read(self, table: Table, given: Any) -> Assignment:
        if isinstance(given, str) and (given,) == self._names:
            rows, source, places = self.sample.rows, np.arange(len(self._own)), self._own
        else:
            cells = self._cells(table, given)
            distinct = {cell: self._place(cell) for cell in dict.fromkeys(cells)}
            rows, source = self._split(table.beside(pl.Series(_GIVEN, map(distinct.get, cells), pl.Float64)))
            places = rows.frame[_GIVEN].cast(pl.Float64).to_numpy()
        as_it_was = np.array_equal(places, self._own[source])
        arms = self._known if as_it_was and not self._are_doses else self.arms
        points = np.array(arms, dtype=float)[:, 0] if self._are_doses else np.arange(len(arms))
        if not as_it_was and len(beyond := places[(places < points.min()) | (places > points.max())]):
            raise self._no_action(float(beyond[0]) if self._are_doses else named(self._known[int(beyond[0])]))
        return Assignment(rows, source, arms, _mix(places, points), as_it_was)

    @property
    def _names(self) -> tuple[str, ...]:
        return self.sample.plan.estimand.treatments

    @cached_property
    def _are_doses(self) -> bool:
        return is_continuous(self.sample.rows, self._names)

    @cached_property
    def _known(self) -> list[Arm]:
        """The actions, then any other that rows had."""
        had = self.sample.rows.frame.select(self._names).unique().sort(self._names).rows()
        return list(dict.fromkeys([*self.arms, *had]))

    @cached_property
    def _own(self) -> Floats:
        if self._are_doses:
            return self.sample.rows.frame[self._names[0]].cast(pl.Float64).to_numpy()
        return np.asarray(np.argmax([self.sample.received(arm) for arm in self._known], axis=0), float)

    def _cells(self, table: Table, given: Any) -> list[Any]:
        plan = self.sample.plan
        if isinstance(given, str):
            if given in plan.graph.descendants([*self._names, plan.estimand.on]):
                raise InputError(
                    f"{given} is not known until {listed(self._names)} is set, so no rule has it."
                )
            given = table.original([given])[given]
        if not isinstance(given, Iterable) or isinstance(given, Mapping | bytes) or hasattr(given, "columns"):
            raise InputError(
                "evaluate takes a column's name, or a sequence with an action for each row, not a "
                f"{type(given).__name__}."
            )
        cells = given.to_list() if isinstance(given, pl.Series) else given
        return [tuple(cell) if isinstance(cell, list | np.ndarray) else cell for cell in cells]

    def _place(self, cell: Any) -> float:
        cell = cell.item() if isinstance(cell, np.generic) else cell
        if cell is None or (isinstance(cell, float) and np.isnan(cell)):
            raise InputError(f"The assignment has a blank. For the baseline, write {named(self.arms[0])}.")
        if self._are_doses:
            if (dose := as_number(cell)) is None:
                raise self._no_action(cell)
            return dose
        spelled = {named(arm): arm for arm in self._known}
        try:
            arm = spelled.get(cell) or find_arm(cell, treatment_values(self.sample.rows, self._names))
            return self._known.index(arm)
        except (InputError, ValueError):
            raise self._no_action(cell) from None

    def _no_action(self, cell: object) -> InputError:
        if self._are_doses:
            ends = " to ".join(shown(pick(self.arms)[0]) for pick in (min, max))
            return InputError(
                f"The assignment holds {cell!r}, and the doses that were judged run from {ends}."
            )
        actions = listed(map(named, self.arms), most=12)
        return InputError(f"The assignment holds {cell!r}, and the actions that were judged are {actions}.")

    def _split(self, table: Table) -> tuple[Rows, Ints]:
        """Less the rows that the sample left out."""
        whole = self.sample.rows
        finer = table.count([*whole.columns, _GIVEN])
        keys = [
            np.column_stack([encode(one.frame, [*whole.columns.values()]), *_clusters(one)])
            for one in (whole, finer)
        ]
        cell, first = cell_numbers(np.vstack(keys))
        source = first[cell[len(whole) :]]
        return finer.take(source < len(whole)), source[source < len(whole)]


def _clusters(rows: Rows) -> list[Ints]:
    return [] if rows.cluster is None else [rows.cluster]


def _mix(places: Floats, points: Floats | Ints) -> Floats:
    """The weights of the two points beside each place, which draw a line through them."""
    order, rows = np.argsort(points), np.arange(len(places))
    upper = np.searchsorted(points[order], places).clip(1, len(points) - 1)
    below, above = order[upper - 1], order[upper]
    mix = np.zeros((len(places), len(points)))
    mix[rows, above] = (places - points[below]) / (points[above] - points[below])
    mix[rows, below] = 1 - mix[rows, above]
    return mix
