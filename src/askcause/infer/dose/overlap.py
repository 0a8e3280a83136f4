"""Which doses each kind of row tends to get, and what to tell the user about those that it does not."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.values import Arm
from askcause.core.words import counted, listed, rounded, shown
from askcause.fit import Fit
from askcause.infer.dose.assignment import Assignment
from askcause.infer.groups import Group
from askcause.infer.regions import describe_region
from askcause.infer.sample import Sample
from askcause.infer.thin import FEW_ROWS, few_events
from askcause.infer.weighted import normal_scores, quantiles

# A dose lacks overlap in a row where it is this much less likely than in the table as a whole.
LEAST_SHARE_OF_USUAL_DENSITY = 0.05
LEAST_SHARE_TO_WARN_OF = 0.1
# Rows are near a dose within this share of the range of the middle 90% of doses.
NEAR = 0.1
FAR_SHARE = 0.01


class DoseModel:
    """Where the doses lie, in each group and for each kind of row.

    Attributes:
        indices: Those of the `Assignment`, if any covariate is linked to the dose.
        residuals: Likewise.
        fits: Likewise.
    """

    def __init__(self, sample: Sample, doses: Floats) -> None:
        self.sample, self.doses = sample, doses
        [self.name] = sample.plan.estimand.treatments
        self.fits: list[Fit] = []
        self.indices: list[Floats] = []
        self.residuals: list[Floats] = []
        seen = {group: doses[group.members][sample.seen[group.members]] for group in sample.groups}
        self._ranges = {
            group: (one.min(initial=np.inf), one.max(initial=-np.inf)) for group, one in seen.items()
        }
        if sample.linked:
            assigned = Assignment(sample, sample.linked, doses)
            self.indices, self.residuals, self._heap = assigned.indices, assigned.residuals, assigned.heap
            self.fits = assigned.fits

    def covers(self, group: Group, arm: Arm) -> bool:
        """Whether the group has the rows for a curve of its own, and the dose lies within theirs."""
        least, greatest = self._ranges[group]
        return bool(self._size(group) >= FEW_ROWS and least <= self.sample.codes(arm)[0] <= greatest)

    def warnings(self, arms: Sequence[Arm]) -> list[Notice]:
        found = [notice for group in self.sample.groups for notice in self._gaps(group, arms)]
        return found + self._lack_of_overlap([arm for arm in arms if self._within(arm)])

    def _size(self, group: Group) -> int:
        return group.rows.effective_size(self.sample.seen[group.members])

    def _within(self, arm: Arm) -> bool:
        return bool(self.doses.min() <= self.sample.codes(arm)[0] <= self.doses.max())

    def _gaps(self, group: Group, arms: Sequence[Arm]) -> list[Notice]:
        if (size := self._size(group)) < FEW_ROWS:
            rows = "weights worth " * group.rows.weighted + counted(size, "row")
            return [
                Notice(
                    "no_interval",
                    f"With {rows}{group.place}, the estimate is a model's guess and has no interval.",
                )
            ]
        found = []
        if outside := [arm for arm in arms if not self.covers(group, arm)]:
            least, greatest = (shown(float(f"{end:.6g}")) for end in self._ranges[group])
            beyond = f"{self._spelled(outside)}{group.place}"
            message = (
                f"The data do not reach {beyond}: they run from {least} to {greatest}. "
                "There the estimate is a model's guess. Ask about values in that range."
            )
            found += [Notice("overlap", message), Notice("no_interval", f"There is no interval at {beyond}.")]
        return found + self._thin(group, [arm for arm in arms if arm not in outside])

    def _thin(self, group: Group, arms: Sequence[Arm]) -> list[Notice]:
        """Warnings for the doses that have few rows near them, or few events."""
        doses, count = self.doses[group.members], group.rows.count
        first, low, high, last = quantiles(doses, count, (FAR_SHARE, 0.05, 0.95, 1 - FAR_SHARE))
        sparse, uneventful, found = [], [], []
        for arm in arms:
            [dose] = self.sample.codes(arm)
            near = (np.abs(doses - dose) <= NEAR * (high - low)) & self.sample.seen[group.members]
            if count @ near < FEW_ROWS or not first <= dose <= last:
                sparse.append(arm)
            elif few_events(self.sample, group, near):
                uneventful.append(arm)
        if sparse:
            message = (
                f"Few rows lie near {self._spelled(sparse)}{group.place}. "
                "There the curve is drawn from farther rows, and its interval may be too narrow."
            )
            found.append(Notice("overlap", message))
        if uneventful:
            on = self.sample.plan.estimand.on
            message = (
                f"Few rows carry the spread of {on} near {self._spelled(uneventful)}"
                f"{group.place}, so the interval there may be too narrow."
            )
            found.append(Notice("few_rows", message))
        return found

    def _lack_of_overlap(self, arms: Sequence[Arm]) -> list[Notice]:
        if not self.indices:
            return []
        rows = self.sample.rows
        shares = {arm: float(np.average(self._unlikely(arm), weights=rows.weight)) for arm in arms}
        lacking = [arm for arm in arms if shares[arm] > LEAST_SHARE_TO_WARN_OF]
        if not lacking:
            return []
        worst = max(lacking, key=shares.__getitem__)
        region = describe_region(rows, self.sample.plan.covariates, self._unlikely(worst))
        place = f", mostly where {region}" if region else ""
        message = (
            f"Some kinds of rows hardly ever come near {self._spelled(lacking)}. At {shown(worst[0])} they "
            f"are {rounded(100 * shares[worst], 2)}% of all{place}. For them the answer is the model's "
            "extrapolation, and the interval leaves part of that doubt out. Ask about more usual values, "
            "or narrow the question with where."
        )
        return [Notice("overlap", message)]

    def _unlikely(self, arm: Arm) -> Mask:
        [dose], weight, rest = self.sample.codes(arm), self.sample.rows.weight, self.doses != self._heap
        centre, spread, *heaped = self.indices
        in_heap, usual = heaped[0] if heaped else 0.0, np.average(~rest, weights=weight)
        if dose == self._heap:
            return np.asarray(in_heap / usual < LEAST_SHARE_OF_USUAL_DENSITY)
        [score] = normal_scores(self.doses[rest], weight[rest], np.array([dose]))
        density = np.exp((score**2 - ((score - centre) / spread) ** 2) / 2) / spread
        return np.asarray(density * (1 - in_heap) / (1 - usual) < LEAST_SHARE_OF_USUAL_DENSITY)

    def _spelled(self, arms: Sequence[Arm]) -> str:
        return f"{self.name} = {listed((arm[0] for arm in arms), 'or', most=6)}"
