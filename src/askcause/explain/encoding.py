"""A table's values as the numbers that a booster was trained on."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.notices import Notice
from askcause.core.values import as_number
from askcause.core.words import folded, listed


@dataclass(frozen=True)
class Encoding:
    """Each categorical column's values, in the order in which training numbered them."""

    categories: Mapping[str, Sequence[Any]]

    def matrix(self, frame: pl.DataFrame) -> Floats:
        return np.column_stack([self._numbers(column) for column in frame])

    def check(self, data: pl.DataFrame) -> tuple[Notice, ...]:
        """Refuse what would have to be guessed, and warn of values that training never saw."""
        refuse_uncoded(name for name in text_columns(data) if name not in self.categories)
        warnings = []
        for name, known in self.categories.items():
            values = distinct(data[name])
            found = positions(values, known)
            if values and not found:
                raise InputError(
                    f"The model knows {name} as {listed(known)}, but the table holds {listed(values)}. "
                    "Spell the column's values as they were in training."
                )
            if unseen := [value for value in values if value not in found]:
                message = f"The model never saw {name} = {listed(unseen, 'or')}, and is given a blank there."
                warnings.append(Notice("unseen_values", message))
        return tuple(warnings)

    def _numbers(self, column: pl.Series) -> Floats:
        if column.name not in self.categories:
            return column.cast(pl.Float64).to_numpy()
        values = distinct(column)
        found = positions(values, self.categories[column.name])
        codes = np.array([np.nan, *(found.get(value, np.nan) for value in values)])
        return codes[ranks(column)]


def distinct(column: pl.Series) -> list[Any]:
    """The sorted values, without blanks."""
    return column.rename("").drop_nulls().unique().sort().to_list()


def ranks(column: pl.Series) -> Ints:
    """Each row's place among the `distinct` values, from 1; a blank is 0."""
    return column.rename("").rank("dense").fill_null(0).to_numpy().astype(np.int64)


def nearest(held: Floats, wanted: Floats) -> Ints:
    """For each wanted number, the position of the nearest that is held; for NaN, of a NaN."""
    order = np.argsort(held)  # NaN comes last
    filled = held[order][: np.count_nonzero(~np.isnan(held))]
    places = np.searchsorted((filled[1:] + filled[:-1]) / 2, wanted)
    return np.asarray(order[np.where(np.isnan(wanted), -1, places)], np.int64)


def positions(values: Iterable[Any], known: Sequence[Any]) -> dict[Any, int]:
    """Where each value stands in `known`, if it does. `1`, `"1"` and `"Yes"` are spellings of one value."""
    exact = {value: position for position, value in enumerate(known)}
    spelt = {_spelling(value): position for position, value in enumerate(known)}
    found = {value: exact.get(value, spelt.get(_spelling(value))) for value in values}
    return {value: position for value, position in found.items() if position is not None}


def text_columns(data: pl.DataFrame) -> list[str]:
    return [name for name, kind in data.schema.items() if not (kind.is_numeric() or kind == pl.Boolean)]


def refuse_uncoded(names: Iterable[str]) -> None:
    if names := list(names):
        raise InputError(
            f"The model does not record how the values of {listed(names)} were turned into numbers, and a "
            "guess could give a wrong answer. Put those numbers in the table, train on pandas categories "
            "with a current version of the library, or pass a function that encodes a frame and predicts."
        )


def _spelling(value: object) -> float | str:
    number = as_number(value)
    return folded(str(value)) if number is None else number
