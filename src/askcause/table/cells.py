"""Raw cells to typed values. Nothing is guessed where two readings would give two answers."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from askcause.errors import InputError
from askcause.kinds import Floats, Value
from askcause.notices import Notice
from askcause.table import categories
from askcause.table.columns import MOST_DISCRETE_VALUES, Column, Kind
from askcause.table.dates import look_like_dates, parse_dates
from askcause.table.numbers import CellError, look_like_numbers, parse_numbers, plain_numbers
from askcause.words import listed, shown

TYPES: dict[str, Kind] = {
    "number": "number",
    "category": "category",
    "date": "date",
    "decimal_point": "number",
    "decimal_comma": "number",
    "day_first": "date",
    "month_first": "date",
}

_BAND = r"(?i)^([<>≤≥]=? ?\d+|\d+ ?(\+|or more|or less|(-|–|to) ?\d+))$"


@dataclass
class CellReader:
    """Reads one column and keeps `remarks` and `warnings` on how. `declared` is a key of `TYPES`."""

    name: str
    declared: str | None = None
    decimal: str | None = None
    remarks: list[str] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)

    @property
    def kind(self) -> Kind | None:
        return TYPES[self.declared] if self.declared else None

    def read(self, cells: pl.Series, rows: Floats | None = None) -> pl.Series:
        """Int64, Float64, Boolean, Date, Datetime or String. `rows` says how many rows each cell stands for."""
        dtype = cells.dtype
        if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
            raise not_values(self.name)
        if dtype == pl.Boolean and self.kind != "date":
            return cells.cast(pl.Int64) if self.kind == "number" else cells
        if dtype == pl.Duration:
            self.remarks.append("in days")
            return self.read(cells.dt.total_microseconds() / 86_400e6)
        if dtype.is_numeric() and self.kind != "date":
            return self._tidy_numbers(cells)
        if dtype in (pl.Date, pl.Datetime) and self.kind != "number":
            return _tidy_dates(cells)
        texts = cells.cast(pl.String)
        if self.kind != "date" and self.declared != "decimal_comma":
            numbers = plain_numbers(texts, "." if self.declared == "decimal_point" else self.decimal)
            if numbers is not None and not self._are_codes(texts, numbers):
                return self._tidy_numbers(numbers)
        return self._read_texts(texts, np.ones(len(cells)) if rows is None else rows)

    def read_as(self, cells: pl.Series, column: Column) -> pl.Series:
        """New cells, typed and spelled as `column` was. An unseen category stays as it is, where its type allows."""
        if column.kind != "category":
            self.declared = self.declared if self.kind == column.kind else column.kind
            values = self.read(cells)
            whole = column.levels is None or all(isinstance(level, int) for level in column.levels)
            return values if column.kind == "date" or whole else values.cast(pl.Float64)
        levels = column.levels or ()
        if levels and not isinstance(levels[0], str):
            self.declared = "number" if isinstance(levels[0], int | float) else "date"
            values = self.read(cells)
            if isinstance(levels[0], bool) and values.drop_nulls().cast(pl.Float64).is_in([0.0, 1.0]).all():
                return values.cast(pl.Boolean)
            return values.cast(pl.Float64) if isinstance(levels[0], float) else values
        texts = cells.cast(pl.String) if cells.dtype == pl.String else self.read(cells).cast(pl.String)
        distinct = texts.drop_nulls().unique()
        return _mapped(texts, distinct, pl.Series(_as_levels(_cleaned(distinct), levels), dtype=pl.String))

    def _are_codes(self, texts: pl.Series, numbers: pl.Series) -> bool:
        """Whether a declared category would lose values as numbers, as 1.1 and 1.10 or long serial numbers do."""
        return self.kind == "category" and bool(
            numbers.dtype.is_float() and texts.str.replace(r"\.0+$", "").n_unique() > numbers.n_unique()
        )

    def _read_texts(self, texts: pl.Series, rows: Floats) -> pl.Series:
        """Only the distinct texts are looked at, in sorted order so that examples do not depend on row order."""
        tally = pl.DataFrame({"raw": texts, "rows": rows}).drop_nulls().group_by("raw").sum().sort("raw")
        raw, cleaned = tally["raw"], _cleaned(tally["raw"])
        try:
            return _mapped(texts, raw, self._read_distinct(cleaned, tally["rows"]))
        except CellError as error:
            error.cell = raw.filter(cleaned == error.cell)[0]
            raise

    def _read_distinct(self, texts: pl.Series, rows: pl.Series) -> pl.Series:
        lower = texts.str.to_lowercase()
        blank = lower.is_in(categories.BLANKS_AMONG_NUMBERS)
        given = texts.set(blank, None)
        if self.kind == "number" and categories.is_yes_or_no(given.drop_nulls().head(100).to_list()):
            given = lower.replace({word: str(int(truth)) for word, truth in categories.TRUTHS.items()}).set(
                blank, None
            )
        if self.kind in ("number", "date") or given.str.contains(r"\d").any():
            if self.kind != "date" and self._all_are("number", given, look_like_numbers(given), rows):
                mark = {"decimal_point": ".", "decimal_comma": ","}.get(str(self.declared))
                values, remarks = parse_numbers(self.name, given, mark or self.decimal, declared=bool(mark))
                if not self._are_codes(given, values):
                    self._note(remarks, texts.filter(blank))
                    return self._tidy_numbers(values)
            elif self.kind != "category" and self._all_are("date", given, look_like_dates(given), rows):
                day_first = {"day_first": True, "month_first": False}.get(str(self.declared))
                values, remarks = parse_dates(self.name, given, day_first)
                self._note(remarks, texts.filter(blank))
                return _tidy_dates(values)
        return self._read_categories(texts, rows)

    def _all_are(self, kind: Kind, texts: pl.Series, fits: pl.Series, rows: pl.Series) -> bool:
        """Whether every text is of this kind. It is an error if they should be and a few are not."""
        strays, fitting = texts.filter(~fits), texts.filter(fits)
        if strays.is_empty() or self.kind == "category":
            return strays.is_empty()
        if self.kind is None:
            many = fitting.len() > MOST_DISCRETE_VALUES
            mostly = rows.filter(fits).sum() >= rows.filter(~fits).sum() or (
                many and fitting.len() > strays.len()
            )
            if not mostly or (
                not many and (strays.str.contains(_BAND).all() or categories.is_yes_or_no(texts.drop_nulls()))
            ):
                return False
        examples = listed((repr(text[:40]) for text in strays.unique(maintain_order=True)), most=5)
        raise CellError(
            f"{self.name} {'must hold' if self.kind else 'holds mostly'} {kind}s, but it also has {examples}, "
            f"which cannot be read as {kind}s. Correct or empty those cells"
            + (
                "."
                if self.kind
                else f", or if the values are labels pass types={{{self.name!r}: 'category'}} (--types)."
            ),
            strays[0],
        )

    def _read_categories(self, texts: pl.Series, rows: pl.Series) -> pl.Series:
        tally: dict[str, float] = {}
        for text, count in zip(texts.to_list(), rows.to_list(), strict=True):
            tally[text] = tally.get(text, 0) + count
        declared = self.kind == "category"
        blanks = categories.blanks_among(tally, declared)
        spelled = categories.spellings({text: tally[text] for text in tally if text not in blanks}, declared)
        values = pl.Series([spelled.get(text) for text in texts.to_list()], dtype=pl.String)
        if spelled and {text.casefold() for text in spelled.values()} <= {"true", "false"}:
            self._note([], sorted(blanks))
            return values.str.to_lowercase() == "true"
        merged = [f"{text!r} as {usual!r}" for text, usual in sorted(spelled.items()) if text != usual]
        self._note([listed(merged, most=4)] if merged else [], sorted(blanks))
        keep = f"pass types={{{self.name!r}: 'category'}} (--types)"
        if not declared and not categories.is_yes_or_no(spelled):
            if short := [text for text, usual in spelled.items() if text != usual and len(text) <= 2]:
                self._warn(f"{short[0]!r} was read as {spelled[short[0]]!r}. If case matters, {keep}.")
            if "NA" in blanks:
                self._warn(f"'NA' was read as a blank. If it is a value, such as North America, {keep}.")
            elif "NA" in spelled:
                self._warn(
                    "'NA' was read as a code like the others. If it means no value, empty those cells."
                )
        return values

    def _note(self, remarks: list[str], blanks: Sequence[str] | pl.Series) -> None:
        words = sorted(set(blanks) - {""})
        self.remarks += remarks + ([f"{listed(map(repr, words), most=4)} as blank"] if words else [])
        if any(word.casefold() == "none" for word in words):
            self._warn("'None' was read as a blank. If it means zero, write 0.")

    def _warn(self, message: str) -> None:
        self.warnings.append(Notice("reading", f"In {self.name}, {message}"))

    def _tidy_numbers(self, numbers: pl.Series) -> pl.Series:
        """Int64 if all are whole, else Float64 with no NaN and no negative zero."""
        if (
            numbers.dtype.is_integer()
            and (whole := numbers.cast(pl.Int64, strict=False)).count() == numbers.count()
        ):
            return whole
        if numbers.dtype.is_decimal() or numbers.dtype.is_integer():
            return self.read(numbers.cast(pl.String))
        if numbers.dtype != pl.Float64 and few_values(numbers):
            numbers = numbers.cast(
                pl.String
            )  # so that a single-precision 0.1 is the 0.1 that a question names
        numbers = numbers.cast(pl.Float64)
        if not math.isfinite(numbers.sum()):
            numbers = numbers.fill_nan(None)
            if numbers.is_infinite().any():
                raise InputError(
                    f"{self.name} holds an infinite value, perhaps from a division by zero, and no mean or model "
                    "can use it. Replace it with a number or a blank."
                )
        if all(
            ((part == part.floor()) & (part.abs() <= 2**53)).all() for part in (numbers.head(100), numbers)
        ):
            return numbers.cast(pl.Int64)
        zero = numbers == 0
        return numbers.set(zero, 0.0) if zero.any() else numbers


def not_values(name: str) -> InputError:
    return InputError(
        f"{name} holds lists or other objects, not numbers, dates or text. Give each cell one value."
    )


def few_values(values: pl.Series) -> bool:
    return all(part.drop_nulls().n_unique() <= MOST_DISCRETE_VALUES for part in (values.head(1000), values))


def _tidy_dates(moments: pl.Series) -> pl.Series:
    """Dates if no time of day is given, else moments without a zone, in UTC if they had one."""
    moments = moments.cast(pl.Datetime("us"))
    days = moments.cast(pl.Date)
    return days if (days.cast(pl.Datetime("us")) == moments).all() else moments


def _cleaned(texts: pl.Series) -> pl.Series:
    """Without padding, invisible marks, or the guards with which a spreadsheet keeps a cell as text."""
    return (
        texts.str.replace_all(r"[\u200b\u200e\u200f\ufeff]", "")
        .str.normalize("NFC")
        .str.replace_all(r"\s+", " ")
        .str.strip_chars()
        .str.replace(r"""^'([-+=@\d][^']*)$|^="(.*)"$""", "${1}${2}")
    )


def _mapped(cells: pl.Series, old: pl.Series, new: pl.Series) -> pl.Series:
    if old.is_empty():
        return new.extend_constant(None, len(cells))
    return cells.replace_strict(old, new, default=None, return_dtype=new.dtype)


def _as_levels(texts: pl.Series, levels: Sequence[Value]) -> list[str | None]:
    known = list(map(shown, levels))
    spelled: dict[str, str | None] = dict.fromkeys(categories.BLANKS)
    if categories.is_yes_or_no(known):
        truths = {categories.TRUTHS.get(level.casefold()): level for level in known}
        spelled |= {word: truths[truth] for word, truth in categories.TRUTHS.items() if truth in truths}
    spelled |= {level.casefold(): level for level in known}
    exact = set(known)
    return [text if text in exact else spelled.get(text.casefold(), text) for text in texts.to_list()]
