"""Numbers as people write them: 1,234.5 or 1.234,5, $12, 12%, (12)."""

import math
import re
from collections.abc import Iterable
from typing import cast

import polars as pl

from askcause.core.errors import InputError
from askcause.data.categories import BLANKS
from askcause.data.columns import few_values
from askcause.data.reading import DASHES, CellError, Reading

# Beyond this, or its inverse, boosted trees see a whole column as one value.
WIDEST = 1e30

_MARKS = {"decimal_point": ".", "decimal_comma": ","}
_UNIT = r"%|(?:US|NZ|HK|[RACS])?\p{Sc}|USD|EUR|GBP|CHF|JPY|CAD|AUD|INR|SEK|NOK|DKK|PLN|kr\.?|zł"
_WITH_POINT = (
    r"^[-+]?(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:[, '’][0-9]{3})+|[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3})"
    r"(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]{1,3})?$"
)
_WITH_COMMA = (
    r"^[-+]?(?:(?:[0-9]+|[1-9][0-9]{0,2}(?:[. '’][0-9]{3})+)(?:,[0-9]*)?|,[0-9]+)(?:[eE][-+]?[0-9]{1,3})?$"
)
_DIGITS = {".": _WITH_POINT, ",": _WITH_COMMA}
_TWO_WAYS = r"^[-+]?[1-9][0-9]{0,2}[.,][0-9]{3}$"
_SHOWS_ITS_MARK = re.compile(r"\W{0,3}(?:\d+(?:[., ]\d{3})*([.,])(?:\d\d?|\d{4,})|0([.,])\d+)\W{0,3}")


def decimal_mark(cells: Iterable[str], doubted: bool) -> str | None:
    """The decimal mark that these cells show: "?" if they show both, or none where a point is `doubted`."""
    marks = {match[1] or match[2] for cell in cells if (match := _SHOWS_ITS_MARK.fullmatch(cell.strip()))}
    return marks.pop() if len(marks) == 1 else "?" if marks or doubted else None


def in_doubt(texts: pl.Series) -> bool:
    """Whether some cell such as 1.100 could hold thousands, and none such as 2.5 shows that it does not."""
    for part in (texts.head(100), texts):
        two_ways = part.str.contains(_TWO_WAYS)
        if (part.str.contains(r"\.[0-9]") & ~two_ways).any():
            return False
    return bool(two_ways.any())


def plain_numbers(texts: pl.Series, reading: Reading) -> pl.Series | None:
    """The quick reading, for a column in which every cell is blank or a number as a program writes one."""
    for dtype in (pl.Int64, pl.Float64):
        for part in (texts.head(20), texts):
            numbers = part.cast(dtype, strict=False)
            others = part.filter(numbers.is_null()).drop_nulls().unique().str.strip_chars()
            if not others.str.to_lowercase().is_in(BLANKS - set(DASHES)).all():
                break
        else:
            settled = reading.typed or reading.declared == "decimal_point"
            if dtype == pl.Float64 and (
                reading.declared == "decimal_comma" or (not settled and in_doubt(texts))
            ):
                return None
            reading.note_blanks(others)
            return numbers
    return None


def accounting_zeros(raw: pl.Series, texts: pl.Series, reading: Reading) -> pl.Series:
    """`texts` with 0 for a dash that is padded or has a currency, which is how accounts write a zero."""
    dashes = texts.str.contains(rf"^(?:{_UNIT})? ?[-–—]\?* ?(?:{_UNIT})?$")
    padded = raw.str.contains(r"\s$") & ("0" not in texts)  # that format writes no zero in any other way
    zeros = dashes & (padded | texts.str.contains(_UNIT))
    if not zeros.any() or reading.kind not in (None, "number") or not look_like_numbers(texts).any():
        return texts
    return texts.set(zeros, "0")


def look_like_numbers(texts: pl.Series) -> pl.Series:
    return _bare(texts).str.contains(rf"{_WITH_POINT}|{_WITH_COMMA}|^[-+]?(?i:inf|infinity)$")


def parse_numbers(texts: pl.Series, reading: Reading) -> pl.Series:
    """Cells that all look like numbers."""
    unit, bare = _unit(texts, reading.name), _bare(texts)
    mark = _mark(
        texts, bare, reading, "." if unit in ("$", "£") and reading.decimal != "," else reading.decimal
    )
    digits = bare.str.replace_all(rf"[{',' if mark == '.' else '.'} '’]", "")
    remarks = {
        "decimal comma": mark == "," and bare.str.contains(",").any(),
        "thousands separators": (digits != bare).any(),
        "12% as 0.12" if unit == "%" else f"in {unit}": unit,
    }
    reading.remarks += [remark for remark, holds in remarks.items() if holds]
    digits = digits.str.replace(",", ".")
    if unit == "%":  # moving the point, unlike dividing, gives the very number that 0.123 spells
        return (digits + "e-2").cast(pl.Float64, strict=False).fill_null(digits.cast(pl.Float64) / 100)
    whole = digits.cast(pl.Int64, strict=False)
    return whole if whole.count() == digits.count() else digits.cast(pl.Float64)


def tidy_numbers(numbers: pl.Series, name: str) -> pl.Series:
    """Int64 if all are whole, else Float64 with no NaN and no negative zero."""
    if numbers.dtype == pl.Float32 and few_values(numbers):
        numbers = numbers.cast(pl.String)  # so that a single-precision 0.1 is the 0.1 that a question names
    elif numbers.dtype.is_integer():
        return numbers.cast(pl.Int64)
    numbers = numbers.cast(pl.Float64)
    if not math.isfinite(numbers.sum()):
        numbers = numbers.fill_nan(None)
        if numbers.is_infinite().any():
            raise InputError(
                f"{name} holds an infinite value, perhaps from a division by zero, and no mean or model can "
                "use it. Replace it with a number or a blank."
            )
    if (largest := cast(float | None, numbers.abs().max())) and not 1 / WIDEST <= largest <= WIDEST:
        raise InputError(
            f"{name} reaches {largest:.3g} in size, and models work with columns between {1 / WIDEST:.0e} "
            f"and {WIDEST:.0e}. If that stands for a missing value, leave the cell blank. Otherwise change "
            "the unit or take logarithms."
        )
    if all(((part == part.floor()) & (part.abs() <= 2**53)).all() for part in (numbers.head(100), numbers)):
        return numbers.cast(pl.Int64)
    zero = numbers == 0
    return numbers.set(zero, 0.0) if zero.any() else numbers


def _bare(texts: pl.Series) -> pl.Series:
    """Without the unit, and with an accountant's or a typesetter's minus as a plain one."""
    bare = texts.str.replace(_UNIT, "").str.strip_chars()
    if bare.str.contains(r"[(−–]|- |-$").any():
        bare = bare.str.replace(r"^\( ?(.*?) ?\)$|^(.*[0-9]) ?-$", "-${1}${2}").str.replace("^[-−–] ?", "-")
    return bare


def _unit(texts: pl.Series, name: str) -> str | None:
    if not texts.str.contains(_UNIT).any():
        return None
    units = texts.str.extract(_UNIT, 0)
    examples = [texts.filter(units == unit)[0] for unit in units.drop_nulls().unique().sort()]
    if "%" in units:
        examples += texts.filter(units.is_null() & texts.str.contains("[1-9]")).head(1).to_list()
    if len(examples) > 1:
        raise CellError(
            f"{name} holds both {examples[0]!r} and {examples[1]!r}, which may not be on one scale. "
            "Write the whole column in one unit.",
            examples[1],
        )
    return str(units.drop_nulls()[0])


def _mark(texts: pl.Series, bare: pl.Series, reading: Reading, usual: str | None) -> str:
    """The column's decimal mark: as declared, or as its own cells show, or else the `usual` one."""
    fits = {mark: bare.str.contains(digits) for mark, digits in _DIGITS.items()}
    points, commas = texts.filter(fits["."] & ~fits[","]), texts.filter(fits[","] & ~fits["."])
    if mark := _MARKS.get(str(reading.declared)):
        for cell in (commas if mark == "." else points).head(1):
            raise CellError(
                f"{reading.name} is declared {reading.declared} but holds {cell!r}. Correct one of them.",
                cell,
            )
        return mark
    if points.len() and commas.len():
        raise CellError(
            f"{reading.name} holds {points[0]!r}, with a decimal point, and {commas[0]!r}, with a decimal "
            "comma. One of them would be misread. Write the whole column in one way.",
            min(points, commas, key=len)[0],
        )
    if points.len() or commas.len() or reading.typed:
        return "," if commas.len() else "."
    return _doubtful_mark(texts, bare, reading, usual)


def _doubtful_mark(texts: pl.Series, bare: pl.Series, reading: Reading, usual: str | None) -> str:
    """For a column in which every mark, as in 1.100 or 1,234, stands before three digits."""
    has_mark = bare.str.contains("[.,]")
    marked, whole = texts.filter(has_mark), bare.filter(~has_mark & bare.str.contains("[1-9]"))
    if usual == "," or marked.is_empty():
        return "," if usual == "," else "."
    if bare.str.contains(",").any():
        has_hundreds = whole.str.contains(r"^[-+]?[0-9]{3}$").any()
        settled = usual == "." or (usual is None and has_hundreds and not bare.str.contains(r"\.").any())
    else:
        are_labels = reading.kind == "category"
        settled = usual != "?" and (are_labels or not _like_thousands(bare.filter(has_mark), whole))
        if settled and usual is None and not are_labels:
            reading.warn(
                f"{marked[0]!r} was read with a decimal point. If the point sets off thousands, "
                f"{reading.declare('decimal_comma')}."
            )
    if settled:
        return "."
    raise CellError(
        f"{reading.name} holds {marked[0]!r}, and no other cell shows whether that mark sets off thousands "
        f"or decimals. Name the decimal mark: {reading.declare('decimal_point')}, or 'decimal_comma'.",
        marked[0],
    )


def _like_thousands(pointed: pl.Series, whole: pl.Series) -> bool:
    """Whether the whole numbers beside cells such as 1.125 suggest that those are 1125."""
    if whole.is_empty() or whole.str.contains("[0-9]{5}|[eE '’]").any():
        return False
    if pointed.str.ends_with("0").any():  # a program that writes 12 with no decimals would write 1.1
        return True
    least = cast(float | None, pointed.cast(pl.Float64, strict=False).abs().min()) or math.inf
    return bool((whole.cast(pl.Float64).abs() > least * math.sqrt(1000)).any())  # nearer 1125, by ratio
