"""Columns computed from a row's own covariates, which a learner would otherwise have to approximate.

Each is a function of what the plan already allows a model to see, so it cannot change what is identified.
Their `column`s count from the first covariate.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias, get_args

import numpy as np

from askcause.core.kinds import Floats

Part: TypeAlias = Literal[
    "weekday", "month", "day_of_month", "days_to_month_end", "day_of_year", "hour", "hour_of_week"
]
Form: TypeAlias = Literal["value", "log", "level", Part]


@dataclass(frozen=True)
class Calendar:
    """One part of a date, which is given in days since 1970."""

    column: int
    part: Part

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    @property
    def categories(self) -> tuple[int, ...]:
        return ({"weekday": 7, "month": 12}.get(self.part, 0),)

    def moved(self, places: Mapping[int, int]) -> "Calendar":
        return replace(self, column=places[self.column])

    def compute(self, covariates: Floats) -> list[Floats]:
        moment = covariates[:, self.column]
        return [np.where(np.isnan(moment), np.nan, self._of(np.nan_to_num(moment)))]

    def _of(self, moment: Floats) -> Floats:
        seconds = np.rint(moment * 86_400).astype(np.int64) + 3 * 86_400  # since a Monday
        if self.part in ("hour", "hour_of_week"):
            return np.asarray(seconds % (86_400 if self.part == "hour" else 7 * 86_400) / 3_600)
        if self.part == "weekday":
            return np.asarray(seconds // 86_400 % 7, dtype=float)
        day = (seconds // 86_400 - 3).astype("datetime64[D]")
        month, year = day.astype("datetime64[M]"), day.astype("datetime64[Y]")
        start, end = {
            "month": (year, month),
            "day_of_month": (month, day),
            "days_to_month_end": (day, month + 1),
            "day_of_year": (year, day),
        }[self.part]
        return np.asarray((end - start).astype(np.int64), dtype=float)


def calendar_parts(covariates: Floats, column: int) -> Iterator[Calendar]:
    """Those that vary in these rows."""
    timed = bool(np.nansum(covariates[:, column] % 1))
    for part in (Calendar(column, name) for name in get_args(Part) if timed or "hour" not in name):
        [values] = part.compute(covariates)
        if np.fmin.reduce(values) < np.fmax.reduce(values):
            yield part


@dataclass(frozen=True)
class Grouping:
    """Numbers, such as a store's, or days, read as unordered groups. Any other value is blank."""

    column: int
    values: tuple[float, ...]

    @property
    def columns(self) -> tuple[int, ...]:
        return (self.column,)

    @property
    def categories(self) -> tuple[int, ...]:
        return (len(self.values),)

    def moved(self, places: Mapping[int, int]) -> "Grouping":
        return replace(self, column=places[self.column])

    def compute(self, covariates: Floats) -> list[Floats]:
        known, x = np.array(self.values), covariates[:, self.column]
        x = x if (known % 1).any() else np.floor(x)  # a moment belongs to its day
        code = np.searchsorted(known, x).clip(max=len(known) - 1)
        return [np.where(known[code] == x, code, np.nan)]


@dataclass(frozen=True)
class Input:
    """A column as a rule reads it: its value, its logarithm, a calendar part, or whether it is `level`."""

    column: int
    form: Form = "value"
    level: float = 0.0

    def read(self, covariates: Floats) -> Floats:
        x = covariates[:, self.column]
        if self.form == "level":
            return np.where(np.isnan(x), np.nan, x == self.level)
        if self.form == "log":
            return np.log(np.maximum(x, 1e-300))
        return x if self.form == "value" else Calendar(self.column, self.form).compute(covariates)[0]


@dataclass(frozen=True)
class Rule:
    """Whether a weighted sum passes a cut, and by what margin. A blank input leaves both blank.

    One form serves for scores, differences and ratios: a / b > 0.4 is a - 0.4 b > 0. The margin of such a
    `ratio` is relative, and so in its order. A product is a sum of logarithms.
    """

    inputs: tuple[Input, ...]
    weights: tuple[float, ...]
    cut: float = 0.0
    ratio: bool = False

    @property
    def columns(self) -> tuple[int, ...]:
        return tuple(dict.fromkeys(one.column for one in self.inputs))

    @property
    def categories(self) -> tuple[int, ...]:
        return (0,) if len(self.inputs) == 1 else (0, 0)

    def moved(self, places: Mapping[int, int]) -> "Rule":
        return replace(self, inputs=tuple(replace(one, column=places[one.column]) for one in self.inputs))

    def margin(self, covariates: Floats) -> Floats:
        terms = [weight * one.read(covariates) for one, weight in zip(self.inputs, self.weights, strict=True)]
        margin = sum(terms) - self.cut
        return np.asarray(margin / np.maximum(sum(map(np.abs, terms)), 1e-300) if self.ratio else margin)

    def compute(self, covariates: Floats) -> list[Floats]:
        """The margin of a single column would only repeat that column."""
        margin = self.margin(covariates)
        return [np.heaviside(margin, 0), margin][: len(self.categories)]


Derived: TypeAlias = Calendar | Grouping | Rule


def within(derived: Sequence[Derived], places: Mapping[int, int]) -> tuple[Derived, ...]:
    """Those that read only the columns that have new `places`."""
    return tuple(one.moved(places) for one in derived if places.keys() >= set(one.columns))


def with_derived(values: Floats, treatments: int, derived: Sequence[Derived]) -> Floats:
    """The matrix, with each derived column after its own."""
    if not derived:
        return values
    return np.vstack([values.T, *(one.compute(values[:, treatments:]) for one in derived)]).T
