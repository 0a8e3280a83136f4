"""Which actions the rows had, and what that leaves in doubt about giving them others."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.core.notices import Notice
from askcause.core.values import Arm
from askcause.core.words import counted, listed, percent
from askcause.data.rows import Rows
from askcause.infer.intervals import mean, standard_error
from askcause.infer.overlap import MOST_WARNINGS, extrapolations, lack_of_overlap
from askcause.infer.regions import describe_region
from askcause.infer.sample import Sample
from askcause.infer.thin import thin_arms

# A link must pass both: in a long table, the propensities' own small errors are far beyond chance.
CLEAR_LINK, LEAST_CORRELATION = 4.0, 0.03


@dataclass(frozen=True, eq=False)
class History:
    """For each row and action, whether it was `received`, and the `propensity` of that."""

    sample: Sample
    arms: Sequence[Arm]
    received: Mask
    propensity: Floats

    def withheld(self, allowed: Mask) -> list[Notice]:
        """One warning for the actions that some rows may not have."""
        rows, barred = self.sample.rows, ~allowed
        shares = np.average(barred, axis=0, weights=rows.count)
        if not (actions := [action for action in np.argsort(-shares, kind="stable") if shares[action]]):
            return []
        told = []
        for action in actions[:MOST_WARNINGS]:
            region = describe_region(rows, self.sample.plan.context, barred[:, action])
            extent = f"{counted(rows.count[barred[:, action]].sum(), 'row')} ({percent(shares[action])})"
            told.append(f"{self._label(action)} from {extent}{f', mostly where {region}' * bool(region)}")
        others = [self._label(action) for action in sorted(actions[MOST_WARNINGS:])]
        told += [f"{listed(others)} from fewer"] * bool(others)
        message = (
            f"No row is given an action that rows like it hardly ever had. That keeps {'; '.join(told)}."
        )
        return [Notice("rare_action", message)]

    def doubts(self, plan: Floats | None) -> list[Notice]:
        """Where a plan's gain over the baseline rests on few rows, or on none. None is the plan as it was."""
        sample = self.sample
        needed = {0: ~self.received[:, 0] if plan is None else np.asarray(plan[:, 1:].any(axis=1))}
        needed |= {} if plan is None else dict(enumerate(plan.T[1:] > 0, 1))
        needed = {action: rows for action, rows in needed.items() if rows.any()}
        gaps = (
            lack_of_overlap(
                sample.rows,
                sample.plan.covariates,
                self._label(action),
                self.received[:, action],
                self.propensity[:, action],
                rows,
                "those who would get it" if action else "those who would get another action",
            )
            for action, rows in needed.items()
        )
        # To change nothing is a verdict on every action.
        had = {self.arms[action]: self.received[:, action] for action in needed or range(len(self.arms))}
        return [*extrapolations(gaps), *thin_arms(sample, sample.groups[0], had)]

    def goes_with(self, values: Floats, rows: Rows | None = None, source: Ints | slice = slice(None)) -> bool:
        """Whether the values tell what a row had, beyond its covariates. `rows` may split the sample's."""
        rows = rows or self.sample.rows
        centred = values - np.average(values, weights=rows.weight)
        for surprise in (self.received - self.propensity)[source].T if np.ptp(values) else ():
            link = mean(centred * surprise, rows)
            scale = np.sqrt(mean(centred**2, rows).value * mean(surprise**2, rows).value)
            if abs(link.value) > max(
                CLEAR_LINK * (standard_error(link)[0] or np.inf), LEAST_CORRELATION * scale
            ):
                return True
        return False

    def _label(self, action: int) -> str:
        return self.sample.label(self.arms[action])
