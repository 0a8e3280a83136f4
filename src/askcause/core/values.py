"""Which of a variable's values a question means: its levels, its baseline and its event."""

import csv
import itertools
import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from askcause.core.between import Between, Condition
from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.notices import Notice
from askcause.core.words import folded, listed, shown, suggestion

Arm: TypeAlias = tuple[Value, ...]
"""One value for each treatment."""

MOST_ARMS = 100
INTERVAL_COLUMNS = ("estimate", "std_error", "conf_low", "conf_high")
OWN_COLUMNS = {
    *("treatment", "level", "baseline", *INTERVAL_COLUMNS, "n"),
    *("mean_level", "mean_baseline", "band_low", "band_high", "mean_now", "mean_then"),
    *("level_low", "level_high", "rivals"),
}
"""The names that an answer's table keeps for itself."""

_YES = {"yes", "y", "true"}
_NO = {"no", "n", "false"}
_THOUSANDS = re.compile(r"\d{1,3}(,\d{3})+")
_UNTREATED = re.compile(r"(no|none|false|control)\b|n$")


@dataclass(frozen=True)
class Comparison:
    """Each of `levels` is set against `baseline`."""

    levels: tuple[Arm, ...]
    baseline: Arm
    warnings: tuple[Notice, ...] = ()

    @property
    def arms(self) -> tuple[Arm, ...]:
        return (self.baseline, *self.levels)


def names_in(names: Iterable[str] | None) -> tuple[str, ...]:
    """No name, one name or several, as a tuple."""
    return (names,) if isinstance(names, str) else tuple(names or ())


def group_columns(by: Collection[str]) -> dict[str, str]:
    """The table's column for each `by` variable: its own name unless that is taken."""
    columns = {name: name for name in by}
    for name in OWN_COLUMNS & columns.keys():
        while columns[name] in by:
            columns[name] = f"by_{columns[name]}"
    return columns


def as_number(value: object) -> float | None:
    """`1`, `"1.0"`, `True` and `"yes"` are all 1; other text is no number."""
    text = folded(str(value))
    if text in _YES | _NO:
        return float(text in _YES)
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def find_value(name: str, given: object, values: Sequence[Value]) -> Value:
    """The value of `name` that `given` spells, whether typed in Python or on a command line."""
    number = as_number(given)
    by_text = [value for value in values if folded(str(value)) == folded(str(given))]
    by_number = [value for value in values if number is not None and as_number(value) == number]
    if matches := by_text or by_number:
        return next((value for value in matches if value == given), matches[0])
    near = suggestion(str(given), [value for value in values if isinstance(value, str)])
    raise InputError(f"{name} has no value {given!r}. Its values are {listed(values, most=12)}.{near}")


def find_condition(name: str, given: Condition, values: Sequence[Value]) -> Condition:
    """A condition in the variable's own values. Text that is none of them may be `LOW..HIGH` or `A,B`."""
    if isinstance(given, Between):
        # A band may be named like a range.
        bands = (one for one in values if isinstance(one, str) and one.count("..") == 1)
        return next((band for band in bands if band.replace(" ", "") == given.token), given)
    if isinstance(given, tuple):
        found = tuple(dict.fromkeys(find_value(name, one, values) for one in given))
        return found if len(found) > 1 else found[0]
    try:
        return find_value(name, given, values)
    except InputError:
        if not isinstance(given, str):
            raise
        if between := Between.read(given):
            return between
        # 1,5 and 1,000 may each be one number.
        one_number = _THOUSANDS.fullmatch(given) or as_number(given.replace(",", ".")) in values
        if one_number or len(parts := split(given)) < 2:
            raise
        return find_condition(name, tuple(parts), values)


def split(token: str) -> list[str]:
    """The parts of `a, b`. A part that holds a comma goes in double quotes."""
    return [part.strip() for line in csv.reader(token.splitlines(), skipinitialspace=True) for part in line]


def pairs(option: str, tokens: Sequence[str] | None, known: Collection[str] = ()) -> dict[str, str] | None:
    """`NAME=VALUE` tokens. A name with `=` in it must be `known`."""
    found: dict[str, str] = {}
    for token in tokens or ():
        if "=" not in token:
            raise InputError(f"{option} takes a name, = and a value, not {token!r}.")
        starts = [name for name in known if token.startswith(f"{name}=")]
        name = max(starts, key=len, default=token.partition("=")[0])
        if name.strip() in found:
            raise InputError(f"{option} names {name} twice. Give it one value.")
        found[name.strip()] = token[len(name) + 1 :].strip()
    return found or None


def choose_event(name: str, values: Sequence[Value] | None, event: Value | None) -> Value | None:
    """The value whose probability is meant, or None for the mean. `values` is None if continuous."""
    if values is None:
        if event is not None:
            raise InputError(f"{name} is continuous, so event={event!r} has no probability. Leave event out.")
        return None
    if event is not None:
        return find_value(name, event, values)
    numbers = [as_number(value) for value in values]
    if 1 in numbers and set(numbers) <= {0, 1}:
        return values[numbers.index(1)]
    if all(isinstance(value, int | float) for value in values):
        return None
    raise InputError(
        f"The outcome {name} holds {listed(values, most=12)}, which have no mean. "
        f"Say whose probability you want, as in event={values[-1]!r}."
    )


def all_arms(values: Mapping[str, Sequence[Value]]) -> tuple[Arm, ...]:
    """Every combination of the treatments' values."""
    size = math.prod(map(len, values.values()))
    if size > MOST_ARMS:
        raise InputError(
            f"{listed(values)} can be set in {size:,} ways, and the limit is {MOST_ARMS}. "
            "Name the values to compare, or merge rare values."
        )
    return tuple(itertools.product(*values.values()))


def find_arm(given: object, values: Mapping[str, Sequence[Value]]) -> Arm:
    """The arm that `given` spells: a value, or for a joint intervention a tuple of them."""
    parts = given if isinstance(given, tuple) else (given,)
    if len(parts) != len(values):
        raise InputError(
            f"Give one value for {'each of ' * (len(values) > 1)}{listed(values)}, not {shown(given)}."
        )
    return tuple(
        find_value(name, part, known) for part, (name, known) in zip(parts, values.items(), strict=True)
    )


def compare(
    values: Mapping[str, Sequence[Value]],
    level: object = None,
    baseline: object = None,
    ordered: Collection[str] = (),
) -> Comparison:
    """What to compare, for discrete treatments with these `values`: sorted, unless named in `ordered`."""
    for name, known in values.items():
        if len(known) < 2:
            raise InputError(
                f"The treatment {name} is {listed(known) or 'blank'} in every row, so there is nothing "
                "to compare. Use a table in which it varies, or if an empty cell means untreated pass "
                f"types={{{name!r}: 'marked'}} (--types)."
            )
    chosen = None if level is None else find_arm(level, values)
    warnings: list[Notice] = []
    if baseline is not None:
        base = find_arm(baseline, values)
    elif chosen and len(values) == 1:
        [(name, known)] = values.items()
        base = (
            _default_baseline(
                name, [value for value in known if (value,) != chosen], name in ordered, warnings
            ),
        )
    else:
        base = tuple(
            _default_baseline(name, known, name in ordered, warnings) for name, known in values.items()
        )
    if chosen == base:
        raise InputError(f"level and baseline are both {shown(plain(base))}. Name two different values.")
    levels = (chosen,) if chosen else tuple(arm for arm in all_arms(values) if arm != base)
    return Comparison(levels, base, tuple(warnings))


def plain(arm: Arm) -> Value | Arm:
    """An arm as an answer shows it: a tuple only for a joint intervention."""
    return arm[0] if len(arm) == 1 else arm


def _default_baseline(name: str, values: Sequence[Value], ordered: bool, warnings: list[Notice]) -> Value:
    # An order of two values, or the alphabet's, may be an accident, so there "No" or "control" comes first.
    deliberate = ordered and len(values) > 2 and list(values) != sorted(values, key=str)
    deliberate &= "control" not in {folded(str(value)) for value in values}
    if len(values) == 1 or not isinstance(values[0], str) or deliberate:
        return values[0]
    texts = {folded(str(value)): value for value in values}
    untreated = [text for text in texts if _UNTREATED.match(text)]
    # "No" outranks "No phone service".
    one_word = [text for text in untreated if text.isalpha()]
    if len(best := one_word or untreated) == 1:
        return texts[best[0]]
    if ordered:
        return values[0]
    warnings.append(
        Notice(
            "baseline_guessed",
            f"No value of {name} clearly means 'untreated', so the others are compared with {values[0]!r}, "
            "the first in sorted order. Set baseline to choose.",
        )
    )
    return values[0]
