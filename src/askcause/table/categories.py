"""Text as categories: which cells are blank, and which are spellings of one value."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

BLANKS = frozenset(
    {"", "na", "n/a", "n.a.", "n.a", "#n/a", "#na", "<na>", "nan", "nat", "null", "(null)", "\\n", "(blank)"}
    | {"#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!", "?", ".", "..", "-", "--", "–", "—"}
)
BLANKS_AMONG_NUMBERS = BLANKS | {"none", "unknown", "missing", "not available", "not applicable", "n/d"}
"""Among words these can be answers in their own right, so there they stay."""

TRUTHS = {
    "yes": True,
    "y": True,
    "true": True,
    "1": True,
    "no": False,
    "n": False,
    "false": False,
    "0": False,
}


def is_yes_or_no(texts: Collection[str]) -> bool:
    return {text.casefold() for text in texts} - BLANKS <= TRUTHS.keys()


def blanks_among(texts: Collection[str], declared: bool) -> set[str]:
    """The cells that mean "no value"."""
    blanks = {text for text in texts if text.casefold() in BLANKS}
    others = set(texts) - blanks
    if {text.casefold() for text in others} == {"true", "false", "none"}:
        return blanks | {text for text in others if text.casefold() == "none"}
    if "+" in others:
        blanks.discard("-")
    # Among EU and APAC, or US and ZA, NA is a place.
    if not is_yes_or_no(others) and (declared or all(re.fullmatch("[A-Z]{2,5}", text) for text in others)):
        blanks.discard("NA")
    return blanks


def spellings(rows: Mapping[str, float], declared: bool) -> dict[str, str]:
    """Each text, to the commonest spelling of its value. A declared category keeps Aa apart from AA."""
    yes_or_no = is_yes_or_no(rows)
    groups: defaultdict[object, list[str]] = defaultdict(list)
    for text in sorted(rows, key=lambda text: (-rows[text], text)):
        key = text.casefold()
        groups[TRUTHS.get(key, key) if yes_or_no else text if declared and len(text) <= 2 else key].append(
            text
        )
    return {text: group[0] for group in groups.values() for text in group}
