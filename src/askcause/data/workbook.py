"""One sheet of a spreadsheet, read as text so that it is typed exactly as a CSV file is."""

from collections.abc import Collection, Sequence
from functools import cached_property
from pathlib import Path
from typing import Literal

import fastexcel
import polars as pl

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.words import listed, suggestion
from askcause.data import layout
from askcause.data.columns import MICROSECONDS_A_DAY
from askcause.data.numbers import decimal_mark, in_doubt
from askcause.data.reading import Reading
from askcause.data.source import Source, by_position

_MOMENT = r"^[0-9]{4}-[0-9]{2}-[0-9]{2} [0-9]{2}:"
_LONGEST_DURATION = "1910"  # as text, a duration is that long after the last day of 1899


class WorkbookSource(Source):
    holds_only_text = True

    def __init__(self, path: Path, wanted: Collection[str], sheet: str | None) -> None:
        self.paths, self.label = (path,), path.name
        self._durations: set[int] = set()
        try:
            self._book = fastexcel.read_excel(path)
            self._sheet, rows = self._choose(wanted, sheet)
        except fastexcel.FastExcelError as error:
            raise InputError(
                f"{self.label} does not open as a workbook ({str(error).splitlines()[0]}). "
                "Save it again as .xlsx, without a password, or as CSV."
            ) from error
        self._header_row = layout.find_header(rows, wanted)
        self.header = tuple(name.removesuffix(" 00:00:00") for name in rows[self._header_row])
        # Cells typed as numbers come with a point, so a comma in the text of others settles nothing.
        texts = [cell for cell in layout.cells_beneath(rows, self._header_row, wanted) if "," in cell]
        self.decimal = "?" if decimal_mark(texts, doubted=False) in (",", "?") else None

    def scan(self, positions: Sequence[int]) -> pl.LazyFrame:
        return by_position(self._body[0].lazy(), positions)

    def reading(self, position: int) -> Reading:
        reading, cells = super().reading(position), self._body[0].to_series(position)
        reading.remarks += ["in days"] * (position in self._durations)
        # Telling text from numbers takes another pass over the sheet, so it is done only where it matters.
        doubtful = (
            self._text_cells.to_series(position) if in_doubt(cells) else cells.filter(cells.str.contains(","))
        )
        reading.typed = not doubtful.str.contains("[0-9][.,][0-9]").any()
        return reading

    def warnings(self) -> tuple[Notice, ...]:
        return tuple(self._body[1])

    def _choose(self, wanted: Collection[str], sheet: str | None) -> tuple[str, list[tuple[str, ...]]]:
        """The sheet that was named, or else the one that has the wanted columns, and its first rows."""
        sheets = self._book.sheet_names
        named = [name for name in sheets if sheet is None or layout.name_key(name) == layout.name_key(sheet)]
        if not named:
            raise InputError(
                f"{self.label} has no sheet {sheet!r}. Its sheets are {listed(map(repr, sheets))}."
                f"{suggestion(str(sheet), sheets)}"
            )
        heads = {
            name: self._texts(name, 2 * layout.MOST_ROWS_ABOVE_HEADER).fill_null("").rows() for name in named
        }
        found = {
            name: layout.names_found(rows[layout.find_header(rows, wanted)], wanted)
            for name, rows in heads.items()
            if rows
        }
        if not found:
            raise InputError(
                f"{self.label} is empty in {listed(map(repr, named))}. Give a sheet with a table."
            )
        best = [name for name in found if found[name] == max(found.values())]
        if len(best) > 1 and found[best[0]] == len(set(map(layout.name_key, wanted))):
            raise InputError(
                f"The sheets {listed(map(repr, best))} of {self.label} could each be the table. "
                f"Say which, as in sheet={best[0]!r} (--sheet)."
            )
        return best[0], heads[best[0]]

    def _texts(self, sheet: str, rows: int | None = None) -> pl.DataFrame:
        return pl.DataFrame(self._book.load_sheet(sheet, header_row=None, n_rows=rows, dtypes="string"))

    def _sheet_as(self, dtype: Literal["float", "boolean", "duration"]) -> pl.DataFrame:
        return pl.DataFrame(self._book.load_sheet(self._sheet, header_row=None, dtypes=dtype))

    @cached_property
    def _body(self) -> tuple[pl.DataFrame, list[Notice]]:
        columns = {}
        for position, (text, number) in enumerate(
            zip(self._texts(self._sheet), self._sheet_as("float"), strict=True)
        ):
            # As text a number comes rounded to nine decimals, so its digits come from the second reading.
            rounded = (text.cast(pl.Float64, strict=False) != number).fill_null(False)
            cells = number.cast(pl.String).zip_with(rounded, text)[self._header_row + 1 :]
            moments = cells.str.contains(_MOMENT).fill_null(False)
            if moments.any() and (cells.filter(moments) < _LONGEST_DURATION).all():
                spans = self._sheet_as("duration").to_series(position)[self._header_row + 1 :]
                days = spans.dt.total_microseconds() / MICROSECONDS_A_DAY
                cells = days.cast(pl.String).zip_with(moments & days.is_not_null(), cells)
                self._durations.add(position)
            columns[str(position)] = cells
        return layout.records(pl.DataFrame(columns), self.header, self.label)

    @cached_property
    def _text_cells(self) -> pl.DataFrame:
        """Only the cells that hold text: numbers, unlike text that spells one, can be read as truths."""
        both = zip(self._texts(self._sheet), self._sheet_as("boolean"), strict=True)
        return pl.DataFrame([text.set(truth.is_not_null(), None) for text, truth in both])[
            self._header_row + 1 :
        ]
