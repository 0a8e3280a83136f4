"""The actions to be compared, as the models see them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.values import Arm
from askcause.data.columns import Column


@dataclass(frozen=True, eq=False)
class Contrast:
    """One way in which the actions `among` differ: each holds so much of it, and the baseline none."""

    amount: Floats
    among: Mask

    def slope(self, outcomes: Floats) -> Floats:
        """For each row, how its outcomes under the actions rise with the amount."""
        centred = (self.amount - self.amount[self.among].mean()) * self.among
        return np.asarray(outcomes @ (centred / (centred @ centred)))


@dataclass(frozen=True, eq=False)
class Actions:
    """The baseline comes first.

    Attributes:
        codes: For each action, a number for each treatment.
        categories: For each treatment, how many unordered codes it has, or 0 for a number.
        families: Each is one way to build every action's effect from contrasts: a step for each level of
            each treatment, or a line along each that is a number.
        continuous: Whether they are doses, so that rows have had others between them.
    """

    codes: Floats
    categories: tuple[int, ...]
    families: tuple[tuple[Contrast, ...], ...]
    continuous: bool

    @classmethod
    def of(cls, arms: Sequence[Arm], treatments: Sequence[Column]) -> "Actions":
        continuous = treatments[0].levels is None
        codes, categories, steps, lines = [], [], [], []
        for column, values in zip(treatments, zip(*arms, strict=True), strict=True):
            levels = list(dict.fromkeys(values))
            code = np.array([levels.index(value) for value in values], dtype=float)
            steps += [] if continuous else list(_steps(code))
            if ordered := continuous or (column.kind == "number" and len(levels) > 2):
                code = np.array(values, dtype=float)
                lines.append(Contrast((code - code[0]) / np.ptp(code), np.ones(len(code), dtype=bool)))
            codes.append(code)
            categories.append(0 if ordered or len(levels) < 3 else len(levels))
        families = tuple(tuple(family) for family in (steps, lines) if family)
        return cls(np.column_stack(codes), tuple(categories), families, continuous)

    def __len__(self) -> int:
        return len(self.codes)


def _steps(code: Floats) -> Iterator[Contrast]:
    for level in np.unique(code)[1:]:
        yield Contrast((code == level).astype(float), (code == level) | (code == 0))
