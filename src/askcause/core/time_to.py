"""An outcome that takes time, and that some rows were not followed long enough to show."""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from numbers import Integral, Real
from typing import ClassVar, Literal, TypeAlias, get_args

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.spec import Spec
from askcause.core.values import names_in
from askcause.core.words import listed, shown, suggestion

Measure: TypeAlias = Literal["risk", "time"]

_UNIT = re.compile(r"(hour|day|week|month|quarter|year)s?", re.IGNORECASE)


@dataclass(frozen=True)
class TimeTo(Spec):
    """The time to an event, such as churn. It stands where `on` does.

    Args:
        ended: The graph's outcome variable: whether, or how, each row ended. It may be a date, which is blank
            while a row goes on.
        time: The column that says how long each row was followed, or a pair of date columns (start, stop).
            It need not be in the graph. A blank stop on an ongoing row is the table's last date.
        horizon: The time by which the outcome is judged; with dates, in days.
        measure: `risk`, the chance of the event by the horizon; or `time`, the mean time without it up to
            the horizon (the restricted mean).
        ongoing: The value of `ended` for a row that was still going when last seen: by default no, false or
            0, or else a blank. Several other values are competing events, of which `event` picks one.
    """

    title: ClassVar[str] = "time_to"
    ended: str
    _: KW_ONLY
    time: str | Sequence[str]
    horizon: float
    measure: Measure = "risk"
    ongoing: Value | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.ended, str):
            raise InputError(f"ended takes a variable's name as text, not {self.ended!r}.")
        times = names_in(self.time) if isinstance(self.time, Iterable) else ()
        if not 0 < len(set(times)) == len(times) <= 2 or not all(isinstance(one, str) for one in times):
            raise InputError(
                f"time takes a column of durations, or two of dates (start, stop), not {self.time!r}."
            )
        if self.ended == times[0]:
            raise InputError(
                f"{self.ended!r} is both ended and time. ended is the column that says whether a row ended, "
                "as in TimeTo('Churned', time='Months', horizon=12)."
            )
        horizon: object = self.horizon
        if isinstance(horizon, bool) or not isinstance(horizon, Real) or not 0 < float(horizon) < math.inf:
            raise InputError(f"horizon must be a number above 0 (with dates, of days), not {horizon!r}.")
        if self.measure not in (measures := get_args(Measure)):
            near = suggestion(str(self.measure), measures)
            raise InputError(f"measure must be {listed(measures, 'or')}, not {self.measure!r}.{near}")
        ongoing = self.ongoing.item() if isinstance(self.ongoing, np.generic) else self.ongoing
        if not isinstance(ongoing, Value | None):
            raise InputError(f"ongoing takes one value of {self.ended}, not {ongoing!r}.")
        object.__setattr__(self, "time", times[0] if len(times) == 1 else times)
        object.__setattr__(self, "horizon", int(horizon) if isinstance(horizon, Integral) else float(horizon))
        object.__setattr__(self, "ongoing", ongoing)

    def __str__(self) -> str:
        """Its variable's name, so that `str(question.on)` names any outcome."""
        return self.ended


def time_columns(on: object) -> tuple[str, ...]:
    """The duration, or the start and the stop. A plain outcome has none."""
    return names_in(on.time) if isinstance(on, TimeTo) else ()


def clock(on: TimeTo) -> str:
    """What time is counted in: `month`, `day`, or else the column's own name."""
    if not isinstance(on.time, str):
        return "day"
    return unit[1].lower() if (unit := _UNIT.fullmatch(on.time)) else on.time


def deadline(on: TimeTo) -> str:
    """`month 12`, or `tenure = 12`."""
    equals = " =" * (not _UNIT.fullmatch(clock(on)))
    return f"{clock(on)}{equals} {shown(int(on.horizon) if on.horizon % 1 == 0 else on.horizon)}"


def span_unit(on: TimeTo | None) -> str:
    """` months`, to follow a mean time; nothing for a risk, or where the column's name gives no unit."""
    return f" {clock(on)}s" if on and on.measure == "time" and _UNIT.fullmatch(clock(on)) else ""
