"""Finding the table on a page that people have written on: a title above it, totals and notes below."""

import itertools
import re
from collections import Counter
from collections.abc import Collection, Sequence

import polars as pl

from askcause.core.notices import Notice
from askcause.core.words import counted, folded

MOST_ROWS_ABOVE_HEADER = 100

_TOTAL = re.compile(r"(?i)\s*((grand |sub-? ?)?totals?|sum|summe|gesamt|totale|totaal)\s*(:|\(.*\))?\s*")
_TOTAL_IF_GAPS = re.compile(r"(?i)\s*(totals?\b.*|.*\btotal|average|mean):?\s*")
_MOST_FOOTER_ROWS = 20


def name_key(name: str) -> str:
    """The form in which a name in a graph equals one in a header, which may be wrapped, or a date."""
    return " ".join(folded(name).lstrip("\ufeff'").removesuffix(" 00:00:00").split())


def filled(cells: Sequence[str | None]) -> list[str]:
    return [cell for cell in cells if cell and not cell.isspace()]


def usual_width(rows: Sequence[Sequence[str]]) -> int:
    """The most common number of cells in a row."""
    widths = Counter(len(row) for row in rows if filled(row))
    return max(widths, key=lambda width: (widths[width], width), default=0)


def names_found(row: Sequence[str], wanted: Collection[str]) -> int:
    return len(set(map(name_key, wanted)) & set(map(name_key, row)))


def cells_beneath(rows: Sequence[Sequence[str]], header: int, wanted: Collection[str]) -> list[str]:
    """The cells of the wanted columns, or of all if none is named."""
    keys = set(map(name_key, wanted))
    used = [not keys or name_key(name) in keys for name in rows[header]]
    return [cell for row in rows[header + 1 :] for cell in itertools.compress(row, used)]


def find_header(rows: Sequence[Sequence[str]], wanted: Collection[str]) -> int:
    """The row with the most of the wanted names; among equals, the first that is as full as the table."""
    keys, width = set(map(name_key, wanted)), usual_width(rows)
    fullest = max(len(filled(row)) for row in rows)

    def fit(position: int) -> tuple[int, bool, bool]:
        row = rows[position]
        found = len(keys.intersection(map(name_key, row))) if keys else 0
        return found, len(filled(row)) > fullest / 2, len(row) >= width - 1

    return max(range(min(len(rows), MOST_ROWS_ABOVE_HEADER + 1)), key=fit)


def is_note(cells: Sequence[str | None]) -> bool:
    """Whether a row is a remark, not a record: a lone phrase, or one that opens as remarks do."""
    texts = filled(cells)
    if not texts or texts[0] != cells[0]:
        return False
    lone_phrase = len(texts) == 1 and re.search(r"[^\W\d]\S*\s+\S|[^\W\d]:|^[-=_*`]{3}", texts[0])
    return bool(lone_phrase or re.match(r"(?i)\s*(#\s|(source|note)s?:)", texts[0]))


def is_footer(cells: Sequence[str | None]) -> bool:
    return _total_label(cells) is not None or (len(filled(cells)) < len(cells) / 2 and is_note(cells))


def records(cells: pl.DataFrame, header: Sequence[str], label: str) -> tuple[pl.DataFrame, list[Notice]]:
    """The text beneath a header, less blank or ruled rows, repeats of the header, totals and notes."""
    texts = [pl.col(name).fill_null("").str.strip_chars() for name in cells.columns]
    blank = pl.all_horizontal(text.str.strip_chars("-=") == "" for text in texts)
    repeat = pl.all_horizontal(text == name.strip() for text, name in zip(texts, header, strict=True))
    cells = cells.filter(~blank & ~repeat)
    notices = []
    for _ in range(_MOST_FOOTER_ROWS):
        if cells.height < 2 or not is_footer(last := cells.row(-1)):
            break
        kept = cells.head(-1)
        if (position := _total_label(last)) is not None:
            labels = kept.to_series(position).fill_null("")
            if (labels == last[position]).any():
                break  # a value like any other, as in Total and Partial
            kept = kept.filter(~labels.str.contains(r"(?i)\b(sub-?)?total\b"))
        notices.append(left_out(cells.height - kept.height, filled(last)[0], label))
        cells = kept
    return cells, notices


def left_out(rows: int, example: str, label: str) -> Notice:
    return Notice(
        "rows_skipped",
        f"Left out {counted(rows, 'row')} of totals or notes in {label}: see {example.strip()[:60]!r}.",
    )


def unnamed_first_column(label: str) -> Notice:
    return Notice(
        "reading",
        f"The header of {label} is one name short, so each row's first cell was read as its name, as R "
        "writes them. If another column lacks its name, add it: values have landed in the wrong columns.",
    )


def _total_label(cells: Sequence[str | None]) -> int | None:
    """The position of the row's first filled cell, if that says "Total" or the like."""
    texts = filled(cells)
    if texts and (
        _TOTAL.fullmatch(texts[0]) or (len(texts) < len(cells) and _TOTAL_IF_GAPS.fullmatch(texts[0]))
    ):
        return list(cells).index(texts[0])
    return None
