"""Dates as people write them, with or without a time of day."""

import polars as pl

from askcause.core.errors import InputError
from askcause.data.reading import CellError, Reading

_MONTH = (
    r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)(?:uary|ruary|ch|il|e|y|ust|t|tember|ober|ember)?\.?"
)
_DAY, _YEAR = r"(\d\d?)(?:st|nd|rd|th|\.)?", r"([1-9]\d{3}|\d\d)"
_WEEKDAY = r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? )?"
_TIME = (
    r"(?:(?:[t:]|,? (?:at )?)(\d\d?:\d\d)(:\d\d(?:\.\d+)?)? ?([ap]m)? ?(z|utc|gmt|[-+]\d\d(?::?\d\d)?)?)?$"
)
_YEAR_LAST = rf"^{_WEEKDAY}(\d\d?)[-/.](\d\d?)[-/.]{_YEAR}"
# Each spelling, and how its parts make year-month-day. polars reads that, and checks the calendar.
_SPELLINGS = {
    rf"^{_WEEKDAY}([1-9]\d{{3}})[-/.年년] ?(\d\d?)[-/.月월] ?(\d\d?)[日일.]?": "$1-$2-$3",
    rf"^{_WEEKDAY}([1-9]\d{{3}})[- /]{_MONTH}[- /]{_DAY}": "$1-$2-$3",
    rf"^{_WEEKDAY}{_DAY}(?:[- /]| of )?{_MONTH}[-, /]*{_YEAR}": "$3-$2-$1",
    rf"^{_WEEKDAY}{_MONTH}[- /]{_DAY}(?:[-/]|,? ){_YEAR}": "$3-$1-$2",
}
_ANY = "(?i)(?:" + "|".join([_YEAR_LAST, *_SPELLINGS]) + ")" + _TIME
_MOST_CLOCK_LABELS = 50

CLOCK = r"^(-?)([0-9]{1,6}):([0-5][0-9]):([0-5][0-9](?:\.[0-9]+)?)$"


def clock_days(texts: pl.Series, reading: Reading) -> pl.Series | None:
    """Durations such as 36:15:00, in days. A few of them are labels, such as shifts, unless declared."""
    many = reading.kind == "number" or texts.count() > _MOST_CLOCK_LABELS
    if not (
        many and texts.count() and all(part.str.contains(CLOCK).all() for part in (texts.head(20), texts))
    ):
        return None
    sign, *parts = texts.str.extract_groups(CLOCK).struct.unnest()
    hours, minutes, seconds = (part.cast(pl.Float64) for part in parts)
    reading.remarks.append("in days")
    return (hours * 3600 + minutes * 60 + seconds) / 86_400 * (1 - 2 * (sign == "-").cast(pl.Int8))


def look_like_dates(texts: pl.Series) -> pl.Series:
    return texts.str.contains(_ANY)


def parse_dates(texts: pl.Series, reading: Reading) -> pl.Series:
    """Cells that all look like dates."""
    lower = texts.str.to_lowercase()
    written = lower.str.replace(_TIME, "")
    distinct = written.drop_nulls().unique()
    days, spellings = distinct, _SPELLINGS
    if distinct.str.contains(_YEAR_LAST).any():
        day_first = _is_day_first(texts, reading)
        spellings = _SPELLINGS | {_YEAR_LAST: "$3-$2-$1" if day_first else "$3-$1-$2"}
        reading.remarks.append("day first" if day_first else "month first")
    for pattern, ordered in spellings.items():
        days = days.str.replace(pattern + "$", f"={ordered}")  # the sign keeps later patterns off it
    if days.str.contains(r"^=\d\d-").any():
        days = days.str.replace(r"^=([0-5]\d|6[0-8])-", "=20$1-").str.replace(r"^=(\d\d)-", "=19$1-")
        reading.remarks.append("two-digit years as 1969 to 2068")
    numbered, named = (
        days.str.to_datetime(f"=%Y-{month}-%d", time_unit="us", strict=False) for month in ("%m", "%b")
    )
    midnights = written.replace_strict(distinct, numbered.fill_null(named), default=None)
    moments = midnights + _since_midnight(lower)
    for cell in texts.filter(moments.is_null() & texts.is_not_null()).head(1):
        otherwise = "the column's type" if reading.kind else f"for labels {reading.declare('category')}"
        raise CellError(
            f"{reading.name} holds {cell!r}, which is not in the calendar. Correct it, or {otherwise}.", cell
        )
    return moments


def tidy_dates(moments: pl.Series, name: str) -> pl.Series:
    """Dates if no time of day is given, else moments without a zone, in UTC if they had one."""
    if not moments.dt.year().is_between(2, 9998).fill_null(moments.is_null()).all():
        raise InputError(
            f'{name} holds a date in the year 1, 9999 or beyond. Databases write those for "never" or '
            '"not known", and a model would take them at their word. Empty those cells.'
        )
    moments = moments.cast(pl.Datetime("us"))
    days = moments.cast(pl.Date)
    return days if (days.cast(pl.Datetime("us")) == moments).all() else moments


def _since_midnight(texts: pl.Series) -> pl.Series:
    """The time of day, in UTC where a zone is given."""
    parts = texts.str.extract_groups(_TIME).struct.rename_fields(["clock", "seconds", "half", "zone"])
    clock = pl.col("clock").fill_null("0:00") + pl.col("seconds").fill_null(":00")
    time = pl.coalesce(
        (clock + pl.col("half")).str.to_time("%I:%M:%S%.f%p", strict=False),
        clock.str.to_time("%H:%M:%S%.f", strict=False),
    )
    zone = pl.col("zone").str.replace(":", "").str.pad_end(5, "0").cast(pl.Int64, strict=False).fill_null(0)
    offset = zone.sign() * (zone.abs() // 100 * 60 + zone.abs() % 100)
    since = pl.duration(microseconds=time.cast(pl.Int64) // 1000, minutes=-offset, time_unit="us")
    return parts.struct.unnest().select(since).to_series()


def _is_day_first(texts: pl.Series, reading: Reading) -> bool:
    if reading.declared in ("day_first", "month_first"):
        return reading.declared == "day_first"
    name = reading.name
    first, second = (
        texts.str.extract(f"(?i){_YEAR_LAST}", group).cast(pl.Int64, strict=False) for group in (1, 2)
    )
    day_first, month_first = texts.filter(first > 12), texts.filter(second > 12)
    if day_first.len() and month_first.len():
        raise CellError(
            f"{name} holds {day_first[0]!r}, with the day first, and {month_first[0]!r}, with the month "
            "first, so its other dates could be either. Write them all as year-month-day.",
            min(day_first, month_first, key=len)[0],
        )
    doubtful = texts.filter(first != second)
    if day_first.len() or month_first.len() or doubtful.is_empty():
        return month_first.is_empty()
    raise CellError(
        f"{name} holds {doubtful[0]!r}, and no other cell shows whether the day or the month comes first. "
        f"Say which: {reading.declare('day_first')}, or 'month_first'.",
        doubtful[0],
    )
