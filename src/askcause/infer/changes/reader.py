"""New rows as the matrix that fitted models read."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl
from msgspec import Struct

from askcause.core.kinds import Floats
from askcause.core.notices import Notice
from askcause.core.spec import from_tagged, to_tagged
from askcause.core.words import counted
from askcause.data.columns import Column, Kind, encode
from askcause.data.rows import Rows
from askcause.fit.trees import Finite
from askcause.infer.weighted import quantiles


@dataclass(frozen=True, eq=False)
class Reader:
    """`usual` stands in for a value that the models never met."""

    columns: tuple[Column, ...]
    usual: tuple[float, ...]
    knows_blanks: tuple[bool, ...]

    @classmethod
    def of(cls, rows: Rows, names: Sequence[str]) -> "Reader":
        columns = tuple(rows.columns[name] for name in names)
        codes = encode(rows.frame, columns).T
        usual = [
            0.0 if np.isnan(one).all() else float(quantiles(one, rows.weight, [0.5])[0]) for one in codes
        ]
        return cls(columns, tuple(usual), tuple(rows.frame[name].has_nulls() for name in names))

    def encoded(self, frame: pl.DataFrame, used: Iterable[int]) -> tuple[Floats, list[Notice]]:
        values, notices = encode(frame, self.columns), []
        for at in used:
            name = self.columns[at].name
            unknown = np.isnan(values[:, at]) & ~(self.knows_blanks[at] & frame[name].is_null().to_numpy())
            if unknown.any():
                values[unknown, at] = self.usual[at]
                message = f"{name} holds a value never seen in {counted(unknown.sum(), 'row')}."
                notices.append(Notice("unseen_values", message))
        return values, notices


class StoredReader(Struct):
    columns: list[tuple[str, Kind, list[Any] | None, str]]
    usual: tuple[Finite, ...]
    knows_blanks: tuple[bool, ...]


def stored_reader(reader: Reader) -> StoredReader:
    columns = [(one.name, one.kind, to_tagged(one.levels), one.reading) for one in reader.columns]
    return StoredReader(columns, reader.usual, reader.knows_blanks)


def read_reader(stored: StoredReader) -> Reader:
    columns = tuple(
        Column(name, kind, from_tagged(levels), how) for name, kind, levels, how in stored.columns
    )
    return Reader(columns, stored.usual, stored.knows_blanks)
