"""Numbers as people write them: 1,234.5 or 1.234,5, $12, 12%, (12)."""

import re
from collections.abc import Iterable

import polars as pl

from askcause.errors import InputError

_CURRENCY = r"(?:US|[RACS]|NZ|HK)?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł"
_UNIT = rf"%|{_CURRENCY}"
_DIGITS = {
    mark: rf"^[-+]?(?:(?:\d+|[1-9]\d{{0,2}}(?:[{group} '’]\d{{3}})+|[1-9]\d?(?:,\d\d)+,\d{{3}})(?:[{mark}]\d*)?"
    rf"|[{mark}]\d+)(?:[eE][-+]?\d+)?$"
    for mark, group in (".,", ",.")
}
_TWO_WAYS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"


class CellError(InputError):
    """A cell that cannot be read. The table adds where it is."""

    def __init__(self, message: str, cell: str = "") -> None:
        super().__init__(message)
        self.cell = cell


def decimal_mark(cells: Iterable[str], doubted: bool) -> str | None:
    """The decimal mark that a file's cells show: "?" if they show both, or none where a point is `doubted`."""
    sure = re.compile(r"\W{0,3}(?:\d+[.,]\d{3}(?=[.,]\d\d?\b)|\d+)([.,])(?:\d\d?|\d{4,})\W{0,3}|-?0([.,])\d+")
    marks = {match[1] or match[2] for cell in cells if (match := sure.fullmatch(cell.strip()))}
    return marks.pop() if len(marks) == 1 else "?" if marks or doubted else None


def plain_numbers(texts: pl.Series, decimal: str | None) -> pl.Series | None:
    """The quick reading, for a column in which every cell is a number as a program writes one."""
    for dtype in (pl.Int64, pl.Float64):
        if _all_cast(texts.head(20), dtype) is not None and (numbers := _all_cast(texts, dtype)) is not None:
            doubt = dtype == pl.Float64 and decimal in (",", "?")
            return None if doubt and texts.str.contains(_TWO_WAYS).any() else numbers
    return None


def _all_cast(texts: pl.Series, dtype: type[pl.DataType]) -> pl.Series | None:
    numbers = texts.cast(dtype, strict=False)
    return numbers if numbers.null_count() == texts.null_count() else None


def look_like_numbers(texts: pl.Series) -> pl.Series:
    return _bare(texts).str.contains("|".join([*_DIGITS.values(), r"(?i)^[-+]?inf(inity)?$"]))


def parse_numbers(
    name: str, texts: pl.Series, decimal: str | None, declared: bool
) -> tuple[pl.Series, list[str]]:
    """Cells that all look like numbers, and remarks on how they were read.

    The column's own cells decide its decimal mark. Where they cannot, `decimal` does.
    """
    unit = _unit(name, texts)
    bare = _bare(texts)
    if declared:
        mark = str(decimal)
        if (unfit := texts.filter(~bare.str.contains(_DIGITS[mark]))).len():
            raise CellError(
                f"{name} holds {unfit[0]!r}, which is not a number with {mark!r} as its decimal mark. "
                "Correct the cell or the column's type.",
                unfit[0],
            )
    else:
        mark = _mark(name, texts, bare, "." if unit in ("$", "£") and decimal != "," else decimal)
    digits = bare.str.replace_all(rf"[{',' if mark == '.' else '.'} '’]", "")
    remarks = ["decimal comma"] if mark == "," and bare.str.contains(",").any() else []
    if (digits != bare).any():
        remarks.append("thousands separators")
    digits = digits.str.replace(",", ".")
    if unit:
        remarks.append("12% read as 12" if unit == "%" else f"in {unit}")
    whole = _all_cast(digits, pl.Int64)
    return digits.cast(pl.Float64) if whole is None else whole, remarks


def _bare(texts: pl.Series) -> pl.Series:
    """Without the unit, and with an accountant's or a typesetter's minus as a plain one."""
    return (
        texts.str.replace(_UNIT, "")
        .str.replace(r"^\s*\((.*)\)\s*$|^(.*\d)\s*-$", "-${1}${2}")
        .str.strip_chars()
        .str.replace(r"^[-−–]\s*", "-")
    )


def _unit(name: str, texts: pl.Series) -> str | None:
    units = texts.str.extract(f"({_UNIT})")
    examples = [texts.filter(units == unit)[0] for unit in units.drop_nulls().unique().sort()]
    if "%" in units:
        examples += texts.filter(units.is_null() & texts.str.contains("[1-9]")).head(1).to_list()
    if len(examples) > 1:
        raise CellError(
            f"{name} holds both {examples[0]!r} and {examples[1]!r}, which may not be on one scale. "
            "Write the whole column in one unit.",
            examples[1],
        )
    return units.drop_nulls()[0] if examples else None


def _mark(name: str, texts: pl.Series, bare: pl.Series, decimal: str | None) -> str:
    point, comma = (bare.str.contains(_DIGITS[mark]) for mark in ".,")
    points, commas = texts.filter(point & ~comma), texts.filter(comma & ~point)
    if points.len() and commas.len():
        raise CellError(
            f"{name} holds {points[0]!r}, with a decimal point, and {commas[0]!r}, with a decimal comma. "
            "One of them would be misread. Write the whole column in one way.",
            min(points, commas, key=len)[0],
        )
    if points.len() or commas.len():
        return "." if points.len() else ","
    if decimal in (".", ","):
        return decimal
    doubtful = texts.filter(bare.str.contains("[.,]" if decimal else ","))
    if doubtful.is_empty():
        return "."
    raise CellError(
        f"{name} holds {doubtful[0]!r}, and no other cell shows whether that mark sets off thousands or decimals. "
        f"Say which mark is the decimal one: types={{{name!r}: 'decimal_point'}} or 'decimal_comma' (--types).",
        doubtful[0],
    )
