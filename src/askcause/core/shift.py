"""A change that starts from each row's own value."""

import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from numbers import Real
from typing import ClassVar, TypeAlias

import numpy as np

from askcause.core.between import Between
from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Value
from askcause.core.spec import Spec
from askcause.core.values import pairs
from askcause.core.words import listed, shown

_OPERATORS = ("+", "-", "*")
_LIKE_A_SHIFT = re.compile(r"[+*][\d.]+%?|-[\d.]+%")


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


def read_changes(
    tokens: Sequence[str], within: Sequence[str] | None, known: Collection[str]
) -> dict[str, Change]:
    """From `Plan=Annual` and `Price+=5%`. Several shifts of one variable are made in the order given."""
    changes: dict[str, Change] = {}
    for token in tokens:
        [(target, text)] = (pairs("--changes", [token], known) or {}).items()
        shifts = target.endswith(_OPERATORS) and target not in known
        name = target[:-1].strip() if shifts else target
        so_far = changes.get(name, Shift())
        if name in changes and not (shifts and isinstance(so_far, Shift)):
            raise InputError(f"--changes names {name} twice. Either set it or shift it.")
        if shifts and isinstance(so_far, Shift):
            changes[name] = _shifted(so_far, target[-1], text, token)
        elif _LIKE_A_SHIFT.fullmatch(text):
            raise InputError(
                f"{token} would set {name} to {text} in every row. "
                f"To shift it, write {name}{text[0]}={text[1:]}."
            )
        else:
            changes[name] = text
    for name, text in (pairs("--within", within, known) or {}).items():
        shift, limits = changes.get(name), Between.read(text)
        if not isinstance(shift, Shift) or not limits:
            raise InputError(
                f"--within takes a shifted variable and a range, as Dose=0..10, not {name}={text}."
            )
        changes[name] = replace(shift, within=limits)
    return changes


def _shifted(shift: Shift, operator: str, text: str, token: str) -> Shift:
    try:
        amount = float(text.removesuffix("%"))
    except ValueError:
        raise InputError(f"A shift takes a number, as in Price+=2.5 or Price-=5%, not {token!r}.") from None
    amount = -amount if operator == "-" else amount
    if text.endswith("%"):
        amount = (amount + 100 * (operator != "*")) / 100
    elif operator != "*":
        return replace(shift, plus=shift.plus + amount)
    return Shift(plus=shift.plus * amount, times=shift.times * amount)


def as_tokens(changes: Mapping[str, Change]) -> tuple[list[str], list[str]]:
    """The two lists that `read_changes` reads."""
    tokens, within = [], []
    for name, change in changes.items():
        if not isinstance(change, Shift):
            tokens.append(f"{name}={change}")
            continue
        tokens += [f"{name}*={change.times}"] * (change.times != 1)
        tokens += [f"{name}+={change.plus}"] * (change.plus != 0 or change.times == 1)
        within += [f"{name}={change.within.token}"] if change.within else []
    return tokens, within
