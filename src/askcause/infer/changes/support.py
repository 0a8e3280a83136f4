"""Where a change takes a number beyond the values seen: in the table, or in rows of the same kind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.shift import Shift
from askcause.core.words import listed, rounded, shown
from askcause.infer.changes.levers import Lever
from askcause.infer.dose.assignment import Assignment
from askcause.infer.dose.overlap import LEAST_SHARE_TO_WARN_OF as LEAST_SHARE_UNUSUAL
from askcause.infer.features import strata_of
from askcause.infer.groups import Group
from askcause.infer.overlap import LEAST_SHARE_TO_WARN_OF as LEAST_SHARE_BEYOND
from askcause.infer.overlap import MOST_SHARE_WITH_AN_INTERVAL, extrapolations
from askcause.infer.regions import describe_region
from askcause.infer.sample import Sample
from askcause.infer.weighted import quantiles

UNUSUAL = 0.005
BY_CHANCE = 0.001


@dataclass(frozen=True, eq=False)
class Support:
    """What one lever's `doses` can show, in the rows that have `followed` every level set so far.

    The methods take the `weight` of each of a group's rows, once the earlier turns are made.
    """

    sample: Sample
    lever: Lever
    doses: Floats
    followed: Mask
    history: Sequence[str]
    assigned: Assignment | None

    def warnings(self, group: Group, weight: Floats) -> list[Notice]:
        name, (unseen, told) = self.lever.column.name, self._beyond(group, weight)
        advice = "Choose a value in that range."
        if isinstance(self.lever.change, Shift):
            advice = "Shift by less, or stop the shift at that range with within."
        if (fixed := self._fixed(group, weight))[0] > max(unseen, LEAST_SHARE_UNUSUAL):
            (unseen, told), advice = fixed, f"Use rows in which {name} was changed."
        if unseen <= LEAST_SHARE_BEYOND:
            unseen, found = self._unusual(group, weight)
            found += self._between(group, weight)
        else:
            found = extrapolations([told], advice)
        if unseen > MOST_SHARE_WITH_AN_INTERVAL:
            message = (
                f"Most rows{group.place} would have a value of {name} that no row like them had, so there "
                "is no interval."
            )
            found.append(Notice("no_interval", message))
        return found

    def notes(self, group: Group, weight: Floats) -> list[str]:
        """The same shortcuts, where they are too slight to warn of."""
        beyond, told = self._beyond(group, weight)
        notes = (
            [f"{told} They are extrapolated."] if 0 < beyond <= LEAST_SHARE_BEYOND and not group.key else []
        )
        if self._off_rungs(group, weight):
            name = self.lever.column.name
            notes.append(
                f"Between the values that {name} takes, the outcome is interpolated along a parabola."
            )
        return notes

    def _beyond(self, group: Group, weight: Floats) -> tuple[float, str]:
        """The share of the group that would lie outside its own range, and a sentence on it."""
        doses, followed = self.doses[group.members], self.followed[group.members]
        seen = doses[followed] if followed.any() else doses
        lever = replace(self.lever, least=float(seen.min()), greatest=float(seen.max()))
        share = float(np.average(lever.beyond(lever.moved(doses)), weights=weight))
        least, greatest = (shown(float(f"{end:.6g}")) for end in (lever.least, lever.greatest))
        among = "" if followed.all() else " beside the levels that are set"
        return share, (
            f"The change takes {lever.column.name} outside the values seen{among}, {least} to {greatest}, in "
            f"{rounded(100 * share, 2)}% of the rows{group.place}."
        )

    def _fixed(self, group: Group, weight: Floats) -> tuple[float, str]:
        """The share of the group that is moved from the only value of its kind, and a sentence on it."""
        shares = {
            names: float(np.average(fixed[group.members], weights=weight))
            for names, fixed in self._fixed_by.items()
        }
        names = max(shares, key=shares.__getitem__, default=None)
        if names is None:
            return 0, ""
        return shares[names], (
            f"{self.lever.column.name} never varies among rows with the same {listed(names)}, for "
            f"{rounded(100 * shares[names], 2)}% of the rows{group.place}."
        )

    @cached_property
    def _fixed_by(self) -> dict[tuple[str, ...], Mask]:
        """For each discrete covariate and all together, the moved rows whose dose it fixes, as a list price.

        A model of the doses cannot tell: it takes its own small errors for variation.
        """
        rows = self.sample.rows
        discrete = tuple(one for one in self.history if rows.columns[one].levels is not None)
        dose = np.unique(self.doses, return_inverse=True)[1]
        usual = (np.bincount(dose, rows.independent) / rows.independent.sum())[dose]
        moved, found = self.lever.moved(self.doses) != self.doses, {}
        for names in [*((one,) for one in discrete), *[discrete] * (len(discrete) > 1)]:
            stratum, first = strata_of(rows, names)
            alike = np.bincount(stratum, dose != dose[first][stratum]) == 0
            by_chance = usual[first] ** (np.bincount(stratum, rows.independent) - 1)
            found[names] = (alike & (by_chance < BY_CHANCE))[stratum] & moved
        return found

    def _off_rungs(self, group: Group, weight: Floats) -> float:
        """The share of the group that the change takes from a rung to between two."""
        doses = self.doses[group.members]
        after = self.lever.moved(doses)
        [(_, on_nearest), *_] = self.lever.stencil(after)
        off = (on_nearest != 1) & (after != doses) & ~self.lever.beyond(after)
        return float(np.average(off, weights=weight))

    def _between(self, group: Group, weight: Floats) -> list[Notice]:
        """A few levels say little of what lies between them."""
        column = self.lever.column
        if column.levels is None or self._off_rungs(group, weight) <= LEAST_SHARE_BEYOND:
            return []
        message = (
            f"{column.name} is only ever {listed(column.levels, 'or', most=10)}, and the change takes it "
            "between those. There the answer is interpolated, and the interval leaves that doubt out."
        )
        return [Notice("overlap", message)]

    def _unusual(self, group: Group, weight: Floats) -> tuple[float, list[Notice]]:
        """The share of the group whose new value is a surprise for its kind, and any warning."""
        if not self.assigned:
            return 0, []
        members, followed, name = group.members, self.followed, self.lever.column.name
        usual = self.assigned.surprise(self.doses)[followed]
        low, high = quantiles(usual, self.sample.rows.weight[followed], (UNUSUAL, 1 - UNUSUAL))
        surprise = self.assigned.surprise(self.lever.moved(self.doses[members]), members)
        unusual = (surprise < low) | (surprise > high)
        if (share := float(np.average(unusual, weights=weight))) <= LEAST_SHARE_UNUSUAL:
            return share, []
        region = describe_region(group.rows, self.history, unusual)
        message = (
            f"The change gives {rounded(100 * share, 2)}% of the rows{group.place} a value of {name} that "
            f"rows like them hardly ever have{f', mostly where {region}' * bool(region)}. For them the "
            "answer is the model's extrapolation, and the interval leaves part of that doubt out. Ask about "
            "a smaller change."
        )
        return share, [Notice("overlap", message)]
