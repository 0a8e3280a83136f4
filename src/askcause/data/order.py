"""The order of a category's values, where it has one: that of its type, or that of bands such as 5-9."""

import re
from collections.abc import Sequence

import polars as pl

_NUMBER = re.compile(r"((?<![\w.)+%])(?<![\w%] )-)?(\d+(?:[,. ]\d{3}\b)*)(?:[.,](\d+))?(?: ?([km])\b)?")
_BELOW = r"[<≤]=?|\b(?:under|below|(?:less|fewer) than|up to|or (?:less|fewer|under|younger)|and under)\b"
_ABOVE = r"[>≥]=?|\+|\b(?:(?:or |and )?(?:over|above)|more than|at least|or (?:more|older)|and up|plus)\b"
_RANGE = r"[-–—,]|\bto\b"
_NOTHING = re.compile(r"(no|none|never|control)\b")
_MOST_BANDS = 200
_SCALES = {"k": 1e3, "m": 1e6}


def in_order(values: pl.Series, given: Sequence[str] | None) -> pl.Series:
    """Text as an Enum if it has an order, so that whatever sorts it later finds that order."""
    order = _band_order(values.drop_nulls().unique().sort().to_list()) if given is None else given
    return values.cast(pl.Enum(list(dict.fromkeys(order)))) if order else values


def is_band(text: str) -> bool:
    return (
        _band(text) is not None
        and re.search(rf"{_BELOW}|{_ABOVE}|\d.*(?:{_RANGE}).*\d", text.lower()) is not None
    )


def _band_order(levels: Sequence[str]) -> list[str] | None:
    """Bands in one unit by their numbers, after "None" and before other words such as "Unknown"."""
    if len(levels) > _MOST_BANDS:
        return None
    bands = {level: _band(level) for level in levels if re.search("[0-9]", level)}
    places = {level: band[0] for level, band in bands.items() if band}
    units = {band[1] for band in bands.values() if band} - {""}
    if len(places) < max(2, len(bands), len(levels) / 2) or len(units) > 1 or not any(map(is_band, places)):
        return None
    words = [level for level in levels if level not in places]
    first = [word for word in words if _NOTHING.match(word.lower())]
    return [*first, *sorted(places, key=places.__getitem__), *(word for word in words if word not in first)]


def _band(text: str) -> tuple[tuple[float, int, float], str] | None:
    """Where a label lies on the number line, and its unit: `Under 5 years`, `$10-20k`, `(0, 10]`, `3`."""
    text = re.sub(r"(?<=\d), (?=-?\d)", ",,", text.lower())  # between an interval's ends
    found = _NUMBER.findall(text)
    if len(found) not in (1, 2):
        return None
    ends = [_value(sign, whole, fraction) * _SCALES.get(scale, 1) for sign, whole, fraction, scale in found]
    low, high = ends[0], ends[-1]
    if not found[0][3] and (scaled := low * _SCALES.get(found[-1][3], 1)) <= high:
        low = scaled
    rest = _NUMBER.sub(" ", text)
    side = 0 if len(ends) == 2 else -1 if re.search(_BELOW, rest) else 1 if re.search(_ABOVE, rest) else 0
    unit = {
        word.rstrip("s") for word in re.findall(r"[^\W\d]+", re.sub(f"{_BELOW}|{_ABOVE}|{_RANGE}", " ", rest))
    }
    if low > high:
        return None
    return (low, side, high), " ".join(sorted(unit))


def _value(sign: str, whole: str, fraction: str) -> float:
    digits = whole.replace(",", ".") if re.fullmatch(r"0[.,]\d+", whole) else re.sub(r"\D", "", whole)
    return float(sign + digits + (f".{fraction}" if fraction and "." not in digits else ""))
