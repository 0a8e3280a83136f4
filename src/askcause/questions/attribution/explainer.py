"""What an answer keeps in order to explain more rows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.data import Table
from askcause.fit.cells import cell_numbers
from askcause.fit.threads import one_blas_thread
from askcause.questions.attribution.sampled import Sampled
from askcause.questions.attribution.summed import Summed
from askcause.questions.attribution.variables import Variable

BASE = "base"


class Credit(NamedTuple):
    """A variable or an edge that gets a share.

    Attributes:
        variable: The variable whose value goes with the share.
        position: Its column among the game's shares; None if it is no player.
        ends: An edge's cause and effect. A cause of None is the effect's own noise.
    """

    name: str
    variable: str
    position: int | None
    ends: tuple[str | None, str] | None = None


class Explained(NamedTuple):
    """Some rows' `shares`, and what goes with each: the table's `values`, and those as `numbers`."""

    shares: pl.DataFrame
    values: pl.DataFrame
    numbers: pl.DataFrame


@dataclass(frozen=True, eq=False)
class Explainer:
    """Differences below `negligible` are rounding errors, and count as 0."""

    game: Summed | Sampled
    variables: Mapping[str, Variable]
    credits: Sequence[Credit]
    split: bool
    negligible: float
    table: Table

    def read(self, table: Table) -> tuple[pl.DataFrame, int]:
        """The players' values in every row, and how many rows there are."""
        if not self.variables:
            return pl.DataFrame(), table.original().height
        frame = table.read([variable.column for variable in self.variables.values()])
        return frame, frame.height

    def explain(self, frame: pl.DataFrame, height: int) -> dict[str, Floats]:
        """The `total` shares, and any `direct` and `indirect` parts, as [layer, row, credit].

        Layer 0 is the answer. Sampled shares have further layers, whose spread measures the sampling's error.
        """
        if not height:
            raise InputError("There are no rows to explain. Give a table with data in it.")
        codes = codes_of(self.variables, frame, height)
        cell, first = cell_numbers(codes)
        with one_blas_thread():
            found = self.game.shares(codes[first])

        def arranged(offset: int) -> Floats:
            shares = np.zeros((*found.shape[:2], len(self.credits)))
            for column, credit in enumerate(self.credits):
                if credit.position is not None:
                    shares[..., column] = found[..., offset + credit.position]
            return shares

        parts = {"total": arranged(0)}
        if self.split:
            parts["direct"] = arranged(len(self.variables))
            parts["indirect"] = parts["total"] - parts["direct"]
        return {name: np.where(abs(part) > self.negligible, part, 0)[:, cell] for name, part in parts.items()}

    def framed(self, shares: Floats) -> pl.DataFrame:
        """A column for each credit, and the base."""
        names = distinct_names(credit.name for credit in self.credits)
        return pl.DataFrame(
            {**dict(zip(names, shares.T, strict=True)), BASE: np.full(len(shares), self.game.base)}
        )

    def beside_values(self, shares: Floats, frame: pl.DataFrame) -> Explained:
        framed, blank = self.framed(shares), pl.Series([None] * len(shares), dtype=pl.Float64)
        values, numbers = {}, {}
        for name, credit in zip(framed.columns, self.credits, strict=False):
            values[name] = numbers[name] = blank
            if variable := self.variables.get(credit.variable):
                values[name] = frame[credit.variable]
                numbers[name] = pl.Series(variable.column.encode(values[name]), nan_to_null=True)
        return Explained(framed, pl.DataFrame(values), pl.DataFrame(numbers))


def codes_of(variables: Mapping[str, Variable], frame: pl.DataFrame, height: int) -> Floats:
    """A column for each variable."""
    columns = [variable.codes(frame[name]) for name, variable in variables.items()]
    return np.reshape(columns, (len(columns), height)).T


def distinct_names(names: Iterable[str]) -> list[str]:
    """A name that is taken, as `base` is, gets the prefix `share_`."""
    names = list(names)
    given = [BASE]
    for name in names:
        free = name
        while free in given or (free != name and free in names):
            free = f"share_{free}"
        given.append(free)
    return given[1:]
