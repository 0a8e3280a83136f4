"""The rows that `where` picks, and the groups that `by` makes of them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from askcause.core.between import Between, Condition, described, meets, varying
from askcause.core.errors import InputError
from askcause.core.kinds import Ints, Mask, Value
from askcause.core.values import find_condition, group_columns
from askcause.core.words import listed, shown
from askcause.data.rows import Rows
from askcause.infer.weighted import quantiles

MOST_GROUPS = 1_000


@dataclass(frozen=True, eq=False)
class Group:
    """`rows` are those at `members` in the sample. `key` holds each `by` variable's value or range."""

    key: Mapping[str, Value | None]
    members: Ints
    rows: Rows

    @property
    def cells(self) -> dict[str, Value | None]:
        """The key, as columns of an answer."""
        return {column: self.key[name] for name, column in group_columns(self.key).items()}

    @property
    def place(self) -> str:
        """` where Profile = 1`, or nothing for the only group."""
        return f" where {spelled(self.key)}" if self.key else ""


def spelled(values: Mapping[str, Condition | None]) -> str:
    """`Profile = 1 and Region is blank and Age is at least 18`."""
    return " and ".join(
        f"{name} {'=' if isinstance(one, Value) else 'is'} {described(one)}" for name, one in values.items()
    )


def conditions(rows: Rows, where: Mapping[str, Condition]) -> dict[str, Condition]:
    """`where` in the table's own values. Some row must meet it."""
    found = {name: own_condition(rows.frame[name], given) for name, given in where.items()}
    if not matching(rows, found).any():
        if varying(found):
            raise InputError(f"The table has no row where {spelled(found)}. Widen or drop a condition.")
        raise InputError(f"No row has {spelled(found)}. Drop a condition from where.")
    return found


def own_condition(cells: pl.Series, given: Condition) -> Condition:
    if isinstance(given, Between) and (cells.dtype.is_numeric() or cells.dtype.is_temporal()):
        return given
    return find_condition(cells.name, given, cells.drop_nulls().unique().sort().to_list())


def matching(rows: Rows, values: Mapping[str, Condition]) -> Mask:
    found = np.ones(len(rows), dtype=bool)
    for name, value in values.items():
        found &= meets(rows.frame[name], value)
    return found


def groups_of(rows: Rows, by: Sequence[str], where: Mapping[str, Condition]) -> list[Group]:
    inside = np.flatnonzero(matching(rows, where))
    asked = rows if len(inside) == len(rows) else rows.take(inside)
    if not by:
        return [Group({}, inside, asked)]
    labels = pl.DataFrame({str(position): _labels(asked, name) for position, name in enumerate(by)})
    found = (
        labels.with_columns(member=inside)
        .group_by(labels.columns)
        .agg("member")
        .sort(labels.columns, nulls_last=True)
    )
    if found.height > MOST_GROUPS:
        raise InputError(
            f"Splitting by {listed(by)} makes {found.height:,} groups, and the limit is {MOST_GROUPS:,}. "
            "Split by fewer variables, or ask for Uplift, which gives each row its own effect."
        )
    members = [part.to_numpy() for part in found["member"]]
    keys = [dict(zip(by, key, strict=True)) for key in found.drop("member").rows()]
    return [Group(key, part, rows.take(part)) for key, part in zip(keys, members, strict=True)]


def _labels(rows: Rows, name: str) -> pl.Series:
    """A discrete column as it is; a continuous one as the range of its quarter."""
    column, values = rows.columns[name], rows.frame[name]
    if column.levels is not None or values.null_count() == len(values):
        return values
    numbers = column.encode(values)
    quarter = np.searchsorted(quantiles(numbers, rows.weight, (0.25, 0.5, 0.75)), numbers)
    ranges = {}
    for index in np.unique(quarter[~np.isnan(numbers)]).tolist():
        part = values.filter(quarter == index)
        ranges[index] = " to ".join(dict.fromkeys(map(shown, (part.min(), part.max()))))
    named = pl.Series(quarter).set(values.is_null(), None).replace_strict(ranges, default=None)
    return named.cast(pl.Enum(list(dict.fromkeys(ranges.values()))))
