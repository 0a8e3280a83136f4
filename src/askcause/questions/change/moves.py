"""How a cause moved from one side to the other, in the one number that best tells it."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.core.values import as_number
from askcause.core.words import shown
from askcause.data.columns import Column

_SCHEMA = dict.fromkeys(("row", "variable", "measure", "value"), pl.String) | dict.fromkeys(
    ("before", "after", "alone"), pl.Float64
)


class Move(NamedTuple):
    """`size` is roughly what it does to the outcome. The rest are columns of the answer's `moves`."""

    size: float
    variable: str
    measure: str
    value: str | None
    before: float
    after: float
    alone: float


def move_of(column: Column, cells: pl.Series, masses: Floats, bearing: Floats) -> Move:
    """`masses` weight the `cells` before, after, and with this mechanism alone changed.

    `bearing` is the part of the outcome that goes with each cell.
    """
    values, name = column.encode(cells), column.name
    blank, pull = np.isnan(values), (masses[2] - masses[0]) * (bearing - masses[0] @ bearing)
    size = abs(float(pull.sum()))
    filled = masses[:, ~blank].sum(axis=1)
    if (filled < 1e-9).any() or abs(pull[blank].sum()) > abs(pull[~blank].sum()):
        return Move(size, name, "share", "blank", *(masses @ blank).clip(0, 1))
    if column.kind == "category" or len(column.levels or ()) in (1, 2):
        _, first, codes = np.unique(values, return_index=True, return_inverse=True)
        levels = cells.gather(first).to_list()
        yes = [at for at, level in enumerate(levels) if as_number(level) == 1]
        telling = (
            np.bincount(codes, masses[2] - masses[0]) if len(levels) == 2 else abs(np.bincount(codes, pull))
        )
        at = yes[0] if yes and len(levels) == 2 else int(np.argmax(telling))
        value = "blank" if levels[at] is None else shown(levels[at])
        return Move(size, name, "share", value, *(masses @ (codes == at)).clip(0, 1))
    weights, values = masses[:, ~blank] / filled[:, None], values[~blank]
    means = weights @ values
    spreads = np.sqrt(np.maximum((weights * (values - means[:, None]) ** 2).sum(axis=1), 0))
    if column.kind != "date" and abs(spreads[2] - spreads[0]) > 3 * abs(means[2] - means[0]):
        return Move(size, name, "spread", None, *spreads)
    return Move(size, name, "date" if column.kind == "date" else "mean", None, *means)


def tabulated(moves: Iterable[tuple[str, Iterable[Move]]]) -> pl.DataFrame:
    """From each row of the answer's table, with the moves of its variables."""
    rows = [(row, *move[1:]) for row, own in moves for move in sorted(own, key=lambda move: -move.size)]
    return pl.DataFrame(rows, _SCHEMA, orient="row")
