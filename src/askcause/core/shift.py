"""A change that starts from each row's own value."""

from collections.abc import Iterable
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar, TypeAlias

import numpy as np

from askcause.core.between import Between
from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Value
from askcause.core.spec import Spec
from askcause.core.words import listed, shown


@dataclass(frozen=True, kw_only=True)
class Shift(Spec):
    """For `WhatIf`: a number becomes its own value, multiplied by `times`, with `plus` added.

    Args:
        plus: What is added, in the variable's own units.
        times: The factor: 1.05 is 5% more. A zero stays zero.
        within: A `Between` at whose ends the shift stops, such as the highest dose. A row that is already
            beyond an end moves no farther out.
    """

    title: ClassVar[str] = "shift"

    plus: float = 0
    times: float = 1
    within: Between | None = None

    def __post_init__(self) -> None:
        for name, given in (("plus", self.plus), ("times", self.times)):
            if isinstance(given, bool) or not isinstance(given, Real) or not abs(given) < 1e100:
                raise InputError(f"A shift's {name} must be a finite number, not {given!r}.")
            object.__setattr__(self, name, given if type(given) is int else float(given))
        within = self.within
        if within is not None and not (isinstance(within, Between) and not within.of_dates):
            raise InputError(f"A shift's within is a range of numbers, as in Between(0, 10), not {within!r}.")

    def applied(self, values: Floats) -> Floats:
        """The values after the shift."""
        moved = values * self.times + self.plus
        if self.within is None:
            return moved
        low, high = np.array([self.within.low, self.within.high], dtype=float)
        # An open end is NaN, which fmax and fmin pass over.
        return np.asarray(np.fmin(np.fmax(moved, np.minimum(low, values)), np.maximum(high, values)))

    def __str__(self) -> str:
        """It follows a name: `up 5%`, `down 2`, `times 3, plus 1`."""
        way = "up" if self.times > 1 or (self.times == 1 and self.plus > 0) else "down"
        if self.times == 1:
            told = f"{way} {shown(abs(self.plus))}" if self.plus else "as it is"
        elif not self.plus and 0 < self.times < 2:
            told = f"{way} {shown(100 * abs(self.times - 1.0))}%"
        else:
            told = f"times {shown(self.times)}"
            told += f", {'plus' if self.plus > 0 else 'minus'} {shown(abs(self.plus))}" * bool(self.plus)
        return f"{told} (kept {self.within})" if self.within else told


Change: TypeAlias = Value | Shift
"""A value to set, or a shift."""


def change_text(name: str, change: Change) -> str:
    """`Price up 5%`, or `Plan set to Annual`."""
    return f"{name} {change}" if isinstance(change, Shift) else f"{name} set to {shown(change)}"


def category_shifted(name: str, values: Iterable[Value]) -> InputError:
    return InputError(
        f"{name} is a category, so it cannot be shifted. Set it to one of its values: "
        f"{listed(values, 'or', most=12)}."
    )
