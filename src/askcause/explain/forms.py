"""The form in which a model is given a column of text: `01` or 1, `$5` or 5, `None` or a blank.

A frame's cells are given as they are. A text file has no types, so its cells are given as `pandas.read_csv`
reads them. The column as written, or as askcause reads it, stands in where the model's encoders list that
form, where the model refuses the first, or where it ignores a file's.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import TypeAlias

import polars as pl

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.explain.trial import Trial

Attempt: TypeAlias = Callable[[pl.DataFrame], Trial]

_MOSTLY = 0.9  # rows that a model was not fitted on may hold a few new values
_BLANKS_OF_PANDAS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "None")
_ZONED = r":\d\d(\.\d+)? ?[+-]\d\d(:?\d\d)?$"
_TO_BE_SURE = "To be sure, give the Study the frame that the model was fitted on."


def forms_of(
    own: pl.Series, typed: pl.DataFrame, in_file: bool, share_known: Callable[[pl.Series], float]
) -> list[pl.Series]:
    """The likeliest first. One that the model lists stands alone."""
    if own.name not in typed or own.dtype.is_numeric() or own.dtype in (pl.Date, pl.Datetime):
        return [own]
    if in_file and own.dtype == pl.String and share_known(pl.Series([""])):
        own = own.rename("").fill_null("").rename(own.name)
    found = [own, typed[own.name]]
    if own.dtype == pl.String:
        read = _as_pandas_reads(own)
        # Where both are numbers, askcause has settled what `1.100` means.
        found.insert(
            0 if in_file else 1, found[1] if read.dtype.is_numeric() and found[1].dtype.is_numeric() else read
        )
    forms = [form for at, form in enumerate(found) if not any(_alike(form, other) for other in found[:at])]
    if len(forms) == 1:
        return forms
    best = max(forms, key=lambda form: (share_known(form), _alike(form, own)))
    return [best] if share_known(best) >= _MOSTLY else forms


def accepted(
    attempt: Attempt, columns: Sequence[Sequence[pl.Series]], in_file: bool
) -> tuple[Trial, list[Notice]]:
    """`columns` holds each one's forms."""
    try:
        trial = attempt(pl.DataFrame([forms[0] for forms in columns]))
        if not in_file:
            return trial, []
    except InputError as refusal:
        trial = _stand_in(attempt, columns, refusal)
    doubts = []
    for form in (form for forms in columns for form in forms if not _alike(form, trial.given[form.name])):
        with suppress(InputError):
            rival = attempt(trial.given.with_columns(form))
            if rival.heeds(form.name) and not trial.heeds(form.name):
                trial = rival
            elif rival.heeds(form.name) and not trial.agrees_with(rival):
                ours, theirs = _first_difference(trial.given[form.name], form)
                doubts.append(f"In {form.name} the model is given {ours}, which it tells from {theirs}.")
    for first, *_ in columns:
        if not _alike(first, trial.given[first.name]) and not trial.heeds(first.name):
            doubts.append(f"The model refuses {first.name} as it is, and ignores it in another form.")
    return trial, [Notice("spellings", f"{doubt} {_TO_BE_SURE}") for doubt in doubts]


def changes(own: pl.Series, given: pl.Series) -> Iterator[Notice]:
    """Those to the user's cells that a reader of files would not have made."""
    if own.dtype != pl.String:
        return
    if given.dtype.is_temporal() and own.rename("").str.contains(_ZONED).any():
        yield Notice("spellings", f"The model is given the times of {own.name} in UTC. {_TO_BE_SURE}")
    elif given.dtype == pl.String and (own.rename("") != given.rename("")).any():
        written, known = _first_difference(own.filter(given.is_not_null()), given.drop_nulls())
        yield Notice("spellings", f"In {own.name} the model is given {known} for {written}. {_TO_BE_SURE}")


def _as_pandas_reads(own: pl.Series) -> pl.Series:
    texts = own.rename("")  # a name may read as a pattern
    texts = texts.set(texts.is_in(_BLANKS_OF_PANDAS).fill_null(False), None)
    numbers = [texts.str.strip_chars().cast(kind, strict=False) for kind in (pl.Int64, pl.Float64)]
    truths = texts.str.to_lowercase().replace_strict({"true": True, "false": False}, default=None)
    whole = (form for form in (*numbers, truths) if form.null_count() == texts.null_count() < len(texts))
    return next(whole, texts).rename(own.name)


def _stand_in(attempt: Attempt, columns: Sequence[Sequence[pl.Series]], refusal: InputError) -> Trial:
    """One column in another form; else every column in its last, or all but one."""
    first, last = (pl.DataFrame([forms[end] for forms in columns]) for end in (0, -1))
    offers = [first.with_columns(form) for forms in columns for form in forms[1:]]
    if sum(len(forms) > 1 for forms in columns) > 1:
        offers += [last, *(last.with_columns(form) for forms in columns for form in forms[:-1])]
    for given in offers:
        with suppress(InputError):
            return attempt(given)
    raise refusal


def _first_difference(first: pl.Series, second: pl.Series) -> list[str]:
    at = first.rename("").cast(pl.String).ne_missing(second.cast(pl.String)).arg_max() or 0
    return ["a blank" if cells[at] is None else repr(cells[at]) for cells in (first, second)]


def _alike(first: pl.Series, second: pl.Series) -> bool:
    first, second = (
        one.cast(pl.String) if one.dtype in (pl.Enum, pl.Categorical) else one for one in (first, second)
    )
    return first.equals(second, check_dtypes=True)
