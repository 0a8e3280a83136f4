"""Where a change takes a number beyond the values seen: in the table, or in rows of the same kind."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.shift import Shift
from askcause.core.words import listed, rounded, shown
from askcause.infer.changes.levers import Lever
from askcause.infer.dose.assignment import Assignment
from askcause.infer.dose.overlap import LEAST_SHARE_TO_WARN_OF as LEAST_SHARE_UNUSUAL
from askcause.infer.groups import Group
from askcause.infer.overlap import LEAST_SHARE_TO_WARN_OF as LEAST_SHARE_BEYOND
from askcause.infer.regions import describe_region
from askcause.infer.sample import Sample
from askcause.infer.weighted import quantiles

MOST_SHARE_WITH_AN_INTERVAL = 0.5
UNUSUAL = 0.005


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
        name, (beyond, told) = self.lever.column.name, self._beyond(group, weight)
        if beyond <= LEAST_SHARE_BEYOND:
            return self._unusual(group, weight) + self._between(group, weight)
        advice = "Choose a value in that range."
        if isinstance(self.lever.change, Shift):
            advice = "Shift by less, or stop the shift at that range with within."
        doubt = "There the answer is the model's extrapolation, and the interval leaves that doubt out."
        found = [Notice("overlap", f"{told} {doubt} {advice}")]
        if beyond > MOST_SHARE_WITH_AN_INTERVAL:
            message = (
                f"Most rows{group.place} would have a value of {name} never seen, so there is no interval."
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

    def _unusual(self, group: Group, weight: Floats) -> list[Notice]:
        if not self.assigned:
            return []
        members, followed, name = group.members, self.followed, self.lever.column.name
        usual = self.assigned.surprise(self.doses)[followed]
        low, high = quantiles(usual, self.sample.rows.weight[followed], (UNUSUAL, 1 - UNUSUAL))
        surprise = self.assigned.surprise(self.lever.moved(self.doses[members]), members)
        unusual = (surprise < low) | (surprise > high)
        if (share := np.average(unusual, weights=weight)) <= LEAST_SHARE_UNUSUAL:
            return []
        region = describe_region(group.rows, self.history, unusual)
        message = (
            f"The change gives {rounded(100 * share, 2)}% of the rows{group.place} a value of {name} that "
            f"rows like them hardly ever have{f', mostly where {region}' * bool(region)}. For them the "
            "answer is the model's extrapolation, and the interval leaves part of that doubt out. Ask about "
            "a smaller change."
        )
        return [Notice("overlap", message)]
