"""Which values of the treatments to compare, given the rows."""

from collections.abc import Sequence

import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.values import Comparison, as_number, compare
from askcause.core.words import listed, shown
from askcause.data.rows import Rows
from askcause.infer.weighted import quantiles


def choose_comparison(
    rows: Rows, treatments: Sequence[str], level: object = None, baseline: object = None
) -> Comparison:
    """The levels and baseline that were named, and the usual ones for those that were not."""
    if not is_continuous(rows, treatments):
        ordered = [name for name in treatments if rows.frame[name].dtype == pl.Enum]
        return compare(treatment_values(rows, treatments), level, baseline, ordered)
    [name] = treatments
    low, high = _quartiles(rows, name)
    low = low if baseline is None else find_dose(rows, name, baseline)
    high = high if level is None else find_dose(rows, name, level)
    if low == high:
        raise InputError(f"level and baseline are both {shown(low)} for {name}. Name two different values.")
    return Comparison(((high,),), (low,))


def treatment_values(rows: Rows, treatments: Sequence[str]) -> dict[str, Sequence[Value]]:
    """The sorted values that each treatment takes in these rows."""
    return {name: rows.frame[name].drop_nulls().unique().sort().to_list() for name in treatments}


def is_continuous(rows: Rows, treatments: Sequence[str]) -> bool:
    """Whether the treatment is a number with many values. Such a one cannot be set with another."""
    continuous = [name for name in treatments if rows.columns[name].levels is None]
    if dates := [name for name in continuous if rows.columns[name].kind == "date"]:
        raise InputError(
            f"The treatment {dates[0]} holds dates. Turn it into a number, such as days since the start."
        )
    if continuous and len(treatments) > 1:
        raise InputError(
            f"A joint intervention needs discrete treatments, and {listed(continuous)} has many values. "
            "Cut it into a few levels, or ask about one treatment at a time."
        )
    return bool(continuous)


def find_dose(rows: Rows, name: str, given: object) -> float:
    """The number that `given` spells, in the column's own type where it fits."""
    number = as_number(given)
    if number is None:
        raise InputError(f"{name} is a number, so {given!r} is not one of its values.")
    return int(number) if rows.frame[name].dtype.is_integer() and number.is_integer() else number


def _quartiles(rows: Rows, name: str) -> tuple[float, float]:
    """The first and third. If they are equal, the second number is the median of the values beyond."""
    doses = rows.columns[name].encode(rows.frame[name])
    low, high = quantiles(doses, rows.weight, (0.25, 0.75))
    if low == high and (above := doses > low).any():
        [high] = quantiles(doses[above], rows.weight[above], (0.5,))
    elif low == high and (below := doses < low).any():
        [low] = quantiles(doses[below], rows.weight[below], (0.5,))
    return find_dose(rows, name, float(low)), find_dose(rows, name, float(high))
