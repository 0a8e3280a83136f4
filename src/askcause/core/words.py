"""Names, lists and numbers as they read in a sentence."""

import difflib
import math
import re
import textwrap
import unicodedata
from collections.abc import Iterable
from typing import Any

from askcause.core.labels import LETTERING
from askcause.core.notices import Notice

WIDTH = 100
# Characters that steer a terminal or reorder a line, and those that no encoding can write.
_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_INNER_WORD = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=_)")
_KEEP_TABS: dict[str, Any] = {"expand_tabs": False, "replace_whitespace": False}


def folded(text: str) -> str:
    """The form in which two spellings of one name or value are equal."""
    return unicodedata.normalize("NFKC", text).strip().casefold()


def listed(items: Iterable[object], joiner: str = "and", most: int = 8) -> str:
    """`a, b and c`, cut short after `most` items."""
    texts = [shown(item) for item in items]
    if len(texts) > most:
        texts = [*texts[: most - 1], f"{len(texts) - most + 1:,} more"]
    if len(texts) < 2:
        return "".join(texts)
    return f"{', '.join(texts[:-1])} {joiner} {texts[-1]}"


def suggestion(name: str, known: Iterable[str]) -> str:
    """` Did you mean 'Age'?`, or nothing where no known name is near."""
    by_folded = {folded(candidate): candidate for candidate in known}
    nearest = difflib.get_close_matches(folded(name), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""


def counted(number: float, noun: str) -> str:
    """`1 row`, `1,200 rows`."""
    return f"{number:,.0f} {noun}{'' if round(number) == 1 else 's'}"


def shown(value: object) -> str:
    """A table's value as its owner would type it."""
    if isinstance(value, tuple):
        return f"({', '.join(map(shown, value))})"
    return f"{value:.10g}" if isinstance(value, float) else str(value)


def rounded(number: float, digits: int = 3) -> str:
    """An estimate to about `digits` significant digits, in plain notation unless it is tiny."""
    if number == 0 or not math.isfinite(number) or abs(number) < 1e-5:
        return f"{number + 0.0:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(number))))
    return f"{number:,.{decimals}f}"


def percent(share: float) -> str:
    """`37%`, with a decimal where it would read as none or all."""
    if 0 < share < 0.0005:
        return "under 0.1%"
    return f"{100 * share:.0f}%" if 0.005 < share < 0.995 or share == 1 else f"{100 * share:.1f}%"


def inert(text: object) -> str:
    """One line in which control characters, such as a terminal's escape codes, are spelled out."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), str(text))


def wrapped(text: str, lead: str = "", hang: int = 0) -> str:
    """One paragraph, with `lead` before its first line and the others aligned under it."""
    return textwrap.fill(
        inert(text),
        WIDTH,
        initial_indent=lead,
        subsequent_indent=" " * (len(lead) + hang),
        break_long_words=False,
        break_on_hyphens=False,
    )


def label(text: object, width: int = 28, lines: int = 3) -> str:
    """A name or a phrase, in the user's labels and folded to fit in a picture."""
    lettering = LETTERING.get()
    text = lettering.labels(str(text))
    width, lines = max(1, round(width * lettering.squeeze)), math.ceil(lines / lettering.squeeze)
    # A name that is too long for a line breaks between the words inside it.
    words = [_INNER_WORD.sub("\t", word) if len(word) > width else word for word in inert(text).split(" ")]
    folded = [line.replace("\t", "") for line in textwrap.wrap(" ".join(words), width, **_KEEP_TABS)] or [""]
    return "\n".join(folded if len(folded) <= lines else [*folded[: lines - 1], f"…{folded[-1]}"])


def titled(title: str, paragraphs: Iterable[str], points: Iterable[str]) -> str:
    """A heading, with its paragraphs and points wrapped beneath it."""
    prose = [wrapped(paragraph, "  ") for paragraph in paragraphs]
    return "\n".join([inert(title), *prose, *(wrapped(point, "  - ") for point in points)])


def warnings_text(warnings: Iterable[Notice]) -> str:
    return "\n".join(wrapped(f"Warning ({warning.code}): {warning.message}", hang=2) for warning in warnings)
