"""A closed range of numbers or dates, and the conditions that pick rows: a value, a range or a list."""

import contextlib
import datetime
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, TypeAlias

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Mask, Value
from askcause.core.spec import Spec
from askcause.core.words import listed, shown

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True)
class Between(Spec):
    """The numbers or dates from `low` to `high`, both included. A blank lies in no range.

    On a command line it is `20000..50000`, `20000..` or `..2024-06-30`.

    Args:
        low: The least, or None for no limit. Text is read as a number or as an ISO date.
        high: The greatest, or None for no limit. A date includes the whole of its day.
    """

    title: ClassVar[str] = "between"

    low: Value | None = None
    high: Value | None = None

    def __post_init__(self) -> None:
        ends = [_end(self.low), _end(self.high)]
        object.__setattr__(self, "low", ends[0])
        object.__setattr__(self, "high", ends[1])
        if ends == [None, None]:
            raise InputError("Between needs at least one end, as in Between(20_000, None).")
        if None in ends:
            return
        if isinstance(ends[0], datetime.date) != isinstance(ends[1], datetime.date):
            raise InputError(f"The ends of a range are two numbers or two dates, not {listed(ends)}.")
        low, high = self._limits
        if low > high:
            raise InputError(f"The range from {shown(ends[0])} to {shown(ends[1])} is empty. Swap its ends.")

    @classmethod
    def read(cls, token: str) -> "Between | None":
        """The range that `LOW..HIGH` spells, or None if the text is something else."""
        low, dots, high = token.partition("..")
        ends = [_read(end) if end.strip() else None for end in (low, high)]
        if not dots or ends == [None, None] or any(isinstance(end, str) for end in ends):
            return None
        return cls(*ends)

    @property
    def token(self) -> str:
        """As it is typed on a command line."""
        return "..".join("" if end is None else str(end) for end in (self.low, self.high))

    def __str__(self) -> str:
        """It follows `is`: `between 1 and 5`, `at least 1`, `2024-06-30 or earlier`."""
        low, high = shown(self.low), shown(self.high)
        if self.high is None:
            return f"{low} or later" if self.of_dates else f"at least {low}"
        if self.low is None:
            return f"{high} or earlier" if self.of_dates else f"at most {high}"
        return f"between {low} and {high}"

    def mask(self, values: "pl.Series") -> Mask:
        """Which cells of a typed column lie in the range. An error names the column by the series' name."""
        import polars as pl

        name, dates = values.name, values.dtype in (pl.Date, pl.Datetime)
        if not dates and not values.dtype.is_numeric():
            known = listed(values.drop_nulls().unique().sort(), most=12)
            raise InputError(
                f"{name} holds categories, so the range {self.token} has no meaning for it. "
                f"List the values that you want. It has {known}."
            )
        if dates != self.of_dates:
            holds, example = ("dates", "2024-01-01..2024-06-30") if dates else ("numbers", "10..20")
            raise InputError(f"{name} holds {holds}, so give a range such as {example}, not {self.token}.")
        if dates:
            values = values.cast(pl.Datetime("us")) if values.dtype == pl.Date else values
            values = values.dt.replace_time_zone(None)
        inside = values.is_not_null() if dates else values.fill_nan(None).is_not_null()
        low, high = self._limits
        inside = inside if low is None else inside & (values >= low)
        inside = inside if high is None else inside & (values <= high)
        return inside.to_numpy()

    @property
    def of_dates(self) -> bool:
        return isinstance(self.high if self.low is None else self.low, datetime.date)

    @property
    def _limits(self) -> tuple[Any, Any]:
        """The ends, with a day as its first or last moment."""
        return _moment(self.low, datetime.time.min), _moment(self.high, datetime.time.max)


Condition: TypeAlias = Value | Between | Sequence[Value]
"""What a variable must be: this value, within this range, or any of these."""


def meets(values: "pl.Series", condition: Condition | None) -> Mask:
    """Which cells meet a condition that is in the column's own values. None asks for the blanks."""
    if isinstance(condition, Between):
        return condition.mask(values)
    if isinstance(condition, tuple):
        return np.logical_or.reduce([meets(values, one) for one in condition])  # type: ignore[no-any-return]
    return values.eq_missing(condition).to_numpy()


def described(condition: Condition | None) -> str:
    """It follows `is`: `North`, `North or South`, `at least 20000`, `blank`."""
    if isinstance(condition, tuple):
        return listed(condition, "or")
    return "blank" if condition is None else shown(condition)


def varying(conditions: Mapping[str, Any]) -> list[str]:
    """The variables that their conditions do not hold at one value."""
    return [name for name, one in conditions.items() if isinstance(one, Between | tuple)]


def _end(given: object) -> Any:
    if isinstance(given, np.datetime64):
        given = str(given)
    end = given.item() if isinstance(given, np.generic) else given
    end = _read(end) if isinstance(end, str) else end
    if isinstance(end, datetime.datetime):
        return datetime.datetime.combine(end.date(), end.time())  # the clock's time, as a table's are read
    if end is None or isinstance(end, datetime.date):
        return end
    if isinstance(end, bool) or not isinstance(end, int | float) or not math.isfinite(end):
        raise InputError(
            f"An end of a range is a number, a date such as 2024-06-30, or None, not {given!r}. "
            "For categories, give a list of them."
        )
    return end


def _read(text: str) -> Value:
    for kind in (int, float, datetime.date.fromisoformat, datetime.datetime.fromisoformat):
        with contextlib.suppress(ValueError):
            return kind(text.strip())
    return text


def _moment(end: Value | None, time: datetime.time) -> Value | None:
    return datetime.datetime.combine(end, time) if type(end) is datetime.date else end
