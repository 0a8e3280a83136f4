"""Which values of `between` make the baseline, and which the level."""

import calendar
import re
from collections.abc import Sequence
from dataclasses import dataclass

import polars as pl

from askcause.core.between import Between, Condition, described, meets
from askcause.core.errors import InputError
from askcause.core.kinds import Mask, Value
from askcause.core.notices import Notice
from askcause.core.values import as_number
from askcause.core.words import folded, listed, shown
from askcause.infer.groups import own_condition
from askcause.questions.change.question import Change

MOST_LISTED = 12
_EARLIER = re.compile(
    r"(before|old|older|pre|previous|prior|last|earlier|base|baseline|control|none)(?![a-z])"
)
_MONTHS = {name.lower(): n for n in range(1, 13) for name in (calendar.month_name[n], calendar.month_abbr[n])}


@dataclass(frozen=True, eq=False)
class Sides:
    """The baseline, then the level: which cells lie in each, and its name."""

    masks: tuple[Mask, Mask]
    names: tuple[str, str]
    warnings: tuple[Notice, ...] = ()


def choose_sides(question: Change, cells: pl.Series) -> Sides:
    """`cells` are those of `between`, in a table or a network."""
    name, values = question.between, cells.drop_nulls().unique().sort()
    if len(values) < 2:
        raise InputError(
            f"{name} is {listed(values) or 'blank'} in every row, so there is nothing to compare. "
            "Use a table that holds both periods or groups."
        )
    baseline, level = (_found(values, role, getattr(question, role)) for role in ("baseline", "level"))
    order, guessed = _in_order(values), baseline is None and len(values) > 2
    if level is None:
        if len(values) > 2:
            raise InputError(_level_wanted(values))
        guessed = baseline is None and order is None
        baseline = (order or values)[0] if baseline is None else baseline
        level = _rest(values, baseline)
    elif baseline is None:
        place = order.index(level) if order and level in order else 0
        baseline = order[place - 1] if order and place else _rest(values, level)
    masks = meets(cells, baseline), meets(cells, level)
    names = _named(name, baseline), _named(name, level)
    if (both := masks[0] & masks[1]).any():
        raise InputError(
            f"level and baseline both take in {name} {listed(cells.filter(both).unique().sort(), most=3)}. "
            "A row can be on one side only: name values or ranges that do not meet."
        )
    message = f"The rows with {names[1]} are compared with those with {names[0]}. Set baseline to choose."
    return Sides(masks, names, (Notice("baseline_guessed", message),) * guessed)


def _found(values: pl.Series, role: str, given: Condition | None) -> Condition | None:
    if given is None:
        return None
    condition = own_condition(values, given)
    if not meets(values, condition).any():
        raise InputError(
            f"No row has {values.name} {described(condition)}, so the {role} is empty. "
            f"It runs from {shown(values[0])} to {shown(values[-1])}."
        )
    return condition


def _rest(values: pl.Series, taken: Condition) -> Condition:
    rest = tuple(values.filter(~meets(values, taken)))
    if not rest:
        raise InputError(
            f"Every row has {values.name} {described(taken)}, so the other side is empty. Narrow that one."
        )
    return rest if len(rest) > 1 else rest[0]


def _named(name: str, side: Condition) -> str:
    """`Quarter = Q2`, or `Day between 1 and 7`."""
    if isinstance(side, Between):
        return f"{name} {side}"
    return f"{name} = {listed(side if isinstance(side, tuple) else [side], 'or', most=4)}"


def _level_wanted(values: pl.Series) -> str:
    name, ranged = values.name, values.dtype.is_numeric() or values.dtype.is_temporal()
    found = f"{name} has {len(values):,} values"
    if ranged and len(values) > MOST_LISTED:
        first, last, after, end = (str(values[at]) for at in (0, len(values) // 2 - 1, len(values) // 2, -1))
        return (
            f"{found}, from {first} to {end}, and a change compares two sides. Name them as ranges, as in "
            f"level='{after}..{end}' and baseline='{first}..{last}'."
        )
    *_, before, latest = map(shown, _in_order(values) or values)
    return (
        f"{found} ({listed(values, most=MOST_LISTED)}), and a change compares two. Name them, as in "
        f"level={latest!r} and baseline={before!r}."
    )


def _in_order(values: pl.Series) -> Sequence[Value] | None:
    """The sorted `values` from earliest to latest, or None if only the alphabet orders them."""
    given: list[Value] = values.to_list()
    if not isinstance(given[0], str):
        return given
    texts = [folded(str(value)) for value in given]
    earlier = [bool(_EARLIER.match(text)) or as_number(text) == 0 for text in texts]
    if len(given) == 2 and sum(earlier) == 1:
        return given if earlier[0] else given[::-1]
    timed = {_time_in(text): value for text, value in zip(texts, given, strict=True)}
    alike = len({re.sub(r"\d+", "", text) for text in texts}) == 1 or all(map(_month_in, texts))
    if alike and len(timed) == len(given) and _one_reading(list(timed)):
        return [timed[time] for time in sorted(timed)]
    return given if values.dtype == pl.Enum else None


def _time_in(text: str) -> tuple[int, ...]:
    """The year first, so that Q4 2023 comes before Q1 2024, and Week 9 before Week 10."""
    numbers = re.findall(r"\d+", text)
    years = [int(digits) for digits in numbers if len(digits) == 4]
    return (*years, _month_in(text), *map(int, numbers))


def _one_reading(times: Sequence[tuple[int, ...]]) -> bool:
    """Whether there is a year to go by, or else just one part varies and does not wrap round a year's end."""
    if all(time[0] > 12 for time in times):
        return True
    varying = [parts for parts in zip(*times, strict=False) if len(set(parts)) > 1]
    return len(varying) == 1 and set(varying[0]) not in ({1, 4}, {1, 12})


def _month_in(text: str) -> int:
    return next((_MONTHS[word] for word in re.findall(r"[a-z]+", text) if word in _MONTHS), 0)
