"""Weights that make the rows as they are stand for the rows as the changes would leave them.

They are the density ratio of Díaz and van der Laan (2012), found without a density: as the smallest weights
that give a set of columns the means that the changes would (Riesz regression; Chernozhukov et al., 2022). A
classifier of shifted against unshifted rows would shrink a small shift's faint signal away, and with it the
correction and most of the interval.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations

import numpy as np

from askcause.core.kinds import Floats, Ints
from askcause.data.columns import MOST_DISCRETE_VALUES
from askcause.data.rows import Rows
from askcause.fit import Features
from askcause.fit.cells import cell_numbers
from askcause.infer.changes.levers import Lever, interpolated, moved, readings
from askcause.infer.dose.assignment import Assignment
from askcause.infer.dose.curve import BENDS_OF_A_MODIFIER, ROWS_AT_ONCE
from askcause.infer.dose.splines import Spline, heaps

UNITS_FOR_EACH_COLUMN = 12
MOST_BENDS = 20


@dataclass(frozen=True, eq=False)
class Balance:
    """The `weight` of each row, and a regression of the residuals on the columns that were balanced.

    Attributes:
        own: Its fit to each row.
        moved: Its fit to each row after the changes.
        leverage: How much of its own residual each row's fit has taken.
    """

    weight: Floats
    own: Floats | float = 0.0
    moved: Floats | float = 0.0
    leverage: Floats | float = 0.0


class Dose:
    """The columns that describe one shifted or continuous variable, at `place` among the levers."""

    def __init__(
        self, place: int, lever: Lever, doses: Floats, rows: Rows, assigned: Assignment | None
    ) -> None:
        self.place, self.assigned, weight = place, assigned, rows.weight
        self.seen = lever.least, lever.greatest
        few = 0 < len(lever.rungs) <= MOST_DISCRETE_VALUES
        self.steps = lever.rungs[2:] if few else heaps(doses, weight)
        bends = 0 if few else min(round(1.5 * rows.independent.sum() ** 0.2), MOST_BENDS)
        self.spline = Spline.over(doses, weight, bends)
        if assigned:
            self.of_surprise = Spline.over(assigned.surprise(doses), weight, BENDS_OF_A_MODIFIER)

    def tiers(self, settings: Floats, which: Ints, modifiers: Sequence[Floats]) -> list[list[Floats]]:
        """Columns, from those that no estimate should lack to those that a small group does without."""
        doses = settings[:, self.place]
        # Beyond the doses seen only the line runs on: a curve would multiply the noise of its last rows.
        held = doses.clip(*self.seen)
        [line], steps, bends = self.spline.line(doses), doses == self.steps[:, None], self.spline.bends(held)
        if not self.assigned:
            return [[line], [*steps, *bends], [shape * one for shape in (line, *steps) for one in modifiers]]
        surprise = self.assigned.surprise(held, which)
        centre, spread, *heaped = (index[which] for index in self.assigned.indices)
        # To first order a shift's weight is 1 plus a multiple of this: the score of a normal density.
        score, [held_line] = surprise / spread, self.spline.line(held)
        products = [shape * one for shape in (line, *steps) for one in (centre, *heaped, *modifiers)]
        return [
            [line, score, centre],
            [*steps, *heaped, score * held_line, *bends, surprise, spread, *self.of_surprise.bends(surprise)],
            [
                *products,
                centre**2,
                score * centre,
                *(score * one for one in modifiers),
                *(bends * centre)[::2],
            ],
        ]


@dataclass(frozen=True, eq=False)
class Balancing:
    """What is balanced for one turn of changes. Its arrays cover the whole sample.

    Attributes:
        features: The levers' columns first.
        covariates: Rows of numbers, whose means the weights leave as they are.
        indices: Further numbers along which the doses' weights may differ.
        base: The inverse propensity of all the levels set so far, which the doses tilt.
        base_before: The same as of the turn before.
        residual: What the turn's outcome model leaves.
    """

    levers: Sequence[Lever]
    features: Features
    doses: Sequence[Dose]
    covariates: Floats
    indices: Sequence[Floats]
    base: Floats
    base_before: Floats
    residual: Floats

    def in_cells(self, members: Ints, rows: Rows, earlier: Floats) -> Balance:
        """Where every cell is well filled: the weight that would be in a row's cell, over that which is."""
        own, arriving = self.features.values[members], np.zeros(len(members))
        for setting, share in readings(self.levers, moved(self.levers, own)):
            there = np.column_stack([setting, own[:, len(self.levers) :]])
            source, target = np.split(cell_numbers(np.vstack([own, there]))[0], 2)
            arriving += np.bincount(target, rows.weight * earlier * share, source.max() + 1)[source]
        return Balance(arriving / np.bincount(source, rows.weight)[source])

    def by_regression(self, members: Ints, rows: Rows, earlier: Floats) -> Balance:
        """`earlier` are the weights of the turn before, which say whom these changes start from."""
        base, before, residual = (one[members] for one in (self.base, self.base_before, self.residual))
        if not (mass := rows.weight * base).any():
            return Balance(mass)
        tilt = np.divide(earlier, before, out=np.zeros(len(base)), where=before > 0)
        room = max(rows.units(base > 0) // UNITS_FOR_EACH_COLUMN, 2 + 3 * len(self.doses))
        parts = np.array_split(np.arange(len(members)), len(members) // ROWS_AT_ONCE + 1)

        def designs(part: Ints) -> list[Floats]:
            own = self.features.values[members[part], : len(self.levers)]
            columns = partial(self._columns, which=members[part], tilt=tilt[part], room=room)
            return [interpolated(self.levers, one, columns) for one in (own, moved(self.levers, own))]

        gram = wanted = moments = np.zeros(())
        for part in parts:
            own, there = designs(part)
            gram = gram + own * mass[part] @ own.T
            wanted = wanted + there @ (rows.weight * earlier)[part]
            moments = moments + own @ (mass * residual)[part]
        inverse = _penalised_inverse(gram, rows.independent[base > 0].sum())
        slopes, found = inverse @ moments, np.empty((4, len(members)))
        cluster = None if rows.cluster is None else np.unique(rows.cluster, return_inverse=True)[1]
        sums = np.zeros((0 if cluster is None else cluster.max() + 1, len(slopes)))
        for part in parts:
            own, there = designs(part)
            leverage = (inverse @ own * own).sum(axis=0) * (mass / rows.count)[part]
            found[:, part] = base[part] * (inverse @ wanted @ own), slopes @ own, slopes @ there, leverage
            if cluster is not None:
                np.add.at(sums, cluster[part], (own * mass[part]).T)
        if cluster is not None:  # the noise that a cluster shares is taken as that of one heavy row
            found[3] = ((sums @ inverse * sums).sum(axis=1) / np.maximum(sums[:, 0], 1e-300))[cluster]
        return Balance(*found)

    def _columns(self, settings: Floats, which: Ints, tilt: Floats, room: int) -> Floats:
        modifiers = [tilt, *(index[which] for index in self.indices)]
        of_doses = [dose.tiers(settings, which, modifiers) for dose in self.doses]
        first, second, third = ([one for tiers in of_doses for one in tiers[at]] for at in range(3))
        pairs = [
            a * b
            for one, other in combinations(of_doses, 2)
            for a, b in zip(one[0][:2], other[0], strict=False)
        ]
        columns = [np.ones(len(which)), tilt, *first, *modifiers[1:], *second, *pairs, *third]
        return np.array([*columns, *self.covariates[:, which]][:room])


def _penalised_inverse(gram: Floats, rows: float) -> Floats:
    """With a ridge worth one row on each column but the first, a constant. Other constants are left out."""
    squares = np.diag(gram)
    spread = squares - gram[0] ** 2 / gram[0, 0]
    varies = spread > 1e-10 * squares
    scale = np.where(varies | (np.arange(len(gram)) == 0), 1 / np.sqrt(squares + 1e-300), 0)
    ridge = np.diag(varies * spread * max(1 / rows, 1e-9))
    scaled = (gram + ridge) * scale * scale[:, None] + np.diag(scale == 0)
    return np.asarray(np.linalg.pinv(scaled, 1e-14, hermitian=True) * scale * scale[:, None])
