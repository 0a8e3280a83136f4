"""A source with one more column, which the user holds apart from the table."""

from collections.abc import Sequence

import polars as pl

from askcause.core.errors import InputError
from askcause.core.words import counted
from askcause.data.reading import Reading
from askcause.data.source import Source


class BesideSource(Source):
    """`cells` come last, under their own name, and match the source's rows by order."""

    def __init__(self, source: Source, cells: pl.Series) -> None:
        if (height := source.scan([0]).select(pl.len()).collect().item()) != len(cells):
            raise InputError(
                f"Got {counted(len(cells), 'value')} for the {counted(height, 'row')} of {source.label}. "
                "Give one for each row, in order."
            )
        self._source, self._cells, self._place = source, cells, len(source.header)
        self.header, self.label, self.paths = (*source.header, cells.name), source.label, source.paths
        self.decimal, self.holds_only_text = source.decimal, source.holds_only_text

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        own = self._source.scan([at for at in positions if at != self._place] or [0])
        added = self._cells.alias(str(self._place)).to_frame().lazy()
        return pl.concat([own, added], how="horizontal").select(map(str, positions))

    def reading(self, position: int) -> Reading:
        return Reading(self._cells.name) if position == self._place else self._source.reading(position)
