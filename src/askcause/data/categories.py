"""Text as categories: which cells are blank, and which are spellings of one value."""

from collections.abc import Sequence

import polars as pl

from askcause.core.words import listed
from askcause.data.reading import Reading

BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "nat", "null", "(null)", "\\n", "(blank)"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "?", ".", "..", "-", "--", "–", "—"}
)
BLANKS_AMONG_NUMBERS = BLANKS | {"none", "unknown", "missing", "not available", "not applicable", "n/d"}
"""Among words these can be answers in their own right, so there they stay."""

EMPTY = "(empty)"
"""The level of an empty cell, in a column where that is an answer."""

_MARKS = {"x", "✓", "✔", "√"}
_TRUTHS = dict.fromkeys(["yes", "y", "true", "1.0"], "1") | dict.fromkeys(["no", "n", "false", "0.0"], "0")


def as_bits(texts: pl.Series) -> pl.Series | None:
    """Each text as "1" or "0", if every one is a way to say yes or no."""
    keys = _keys(texts)
    return keys.replace(_TRUTHS) if keys.is_in([*_TRUTHS, "0", "1"]).all() else None


def are_marks(texts: pl.Series) -> bool:
    """Whether the only thing ever written is a cross or a tick."""
    written = set(_keys(texts.head(100))) - BLANKS  # they are distinct, so more are not all blanks
    return len(written) == 1 and written <= _MARKS


def read_categories(texts: pl.Series, rows: pl.Series, reading: Reading) -> pl.Series:
    """Each text as the spelling of its value that the most rows use. True and false become booleans.

    A declared category keeps short codes as they are written: NA is a value, and Aa is not AA.
    """
    literal = reading.kind == "category"
    blank = _blanks(texts, reading)
    given = texts.set(blank, None)
    keys = bits = as_bits(given)
    if keys is None:
        keys = given.zip_with(given.str.len_chars() <= 2, _keys(given)) if literal else _keys(given)
    values = given if keys.n_unique() == given.n_unique() else _commonest(given, keys, rows)
    reading.note_blanks(texts.filter(blank))
    if bits is not None and _keys(values).is_in(["true", "false"]).all():
        return bits == "1"
    if merged := sorted(set(zip(given.filter(given != values), values.filter(given != values), strict=True))):
        reading.remarks.append(listed((f"{text!r} as {usual!r}" for text, usual in merged), most=4))
    if bits is None and not literal:
        for text, usual in [pair for pair in merged if len(pair[0]) <= 2][:1]:
            reading.warn(f"{text!r} was read as {usual!r}. If case matters, {reading.declare('category')}.")
    return values


def as_levels(texts: pl.Series, levels: Sequence[str]) -> pl.Series:
    """Each text as the level that it spells. Any other stays as it is, unless it is a blank."""
    known = pl.Series(levels, dtype=pl.String)
    keys, known_keys = _keys(texts), _keys(known)
    if (bits := as_bits(known)) is not None:
        keys, known_keys = keys.replace(_TRUTHS), bits
    unseen = texts.set(texts.str.to_lowercase().is_in(BLANKS), None)
    spelled = keys.replace_strict(
        dict(zip(known_keys, known, strict=True)), default=None, return_dtype=pl.String
    )
    return texts.zip_with(texts.is_in(levels), spelled.fill_null(unseen))


def _keys(texts: pl.Series) -> pl.Series:
    """The form in which two spellings of one value are equal."""
    return texts.str.normalize("NFKC").str.to_lowercase().str.strip_suffix(".")


def _blanks(texts: pl.Series, reading: Reading) -> pl.Series:
    """Which texts mean "no value". That depends on the company they keep."""
    lower = texts.str.to_lowercase()
    blank = lower.is_in(BLANKS)
    if lower.filter(~blank).is_in(["true", "false", "none"]).all() and "true" in lower:
        return blank | (lower == "none")
    if "+" in texts:
        blank &= texts != "-"
    if "NA" not in texts or as_bits(others := texts.filter(~blank)) is not None:
        return blank
    if reading.kind == "category":
        return blank & (texts != "NA")
    if others.str.contains("^[A-Z]{2,5}$").all():  # among EU and APAC, or US and ZA, it is a place
        reading.warn("'NA' was read as a code like the others. If it means no value, empty those cells.")
        return blank & (texts != "NA")
    reading.warn(
        f"'NA' was read as a blank. If it is a value (North America), {reading.declare('category')}."
    )
    return blank


def _commonest(texts: pl.Series, keys: pl.Series, rows: pl.Series) -> pl.Series:
    uses = pl.DataFrame({"text": texts, "key": keys, "rows": rows}).with_columns(pl.sum("rows").over("text"))
    return uses.select(pl.col("text").sort_by(-pl.col("rows"), "text").first().over("key")).to_series()
