"""The user's own words for variables, put in place of their names in any sentence or picture."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

_AFTER_A_NAME = "is|has|and|or|on|to|in|as|at|by|for|from|with|also|gets|gives|went|cannot|really|set|up|down"
# A name may also be an ordinary word, as `treatment`, `A` and `Change` are. These are its ordinary uses.
_ORDINARY = (
    r"(?i:the|an?|each|every|this|its|their|no|one|any) [a-z]+",
    rf"(?:a|(?<![\w,] )A)(?= (?!(?:{_AFTER_A_NAME})\b)[a-z])",
    r"Change(?= (?:in|over) )",
)


class Labels:
    """Calling it relabels a text. `kept` are other names and values, inside which a name is left alone."""

    def __init__(self, words: Mapping[str, str], kept: Iterable[str] = ()) -> None:
        self.words = dict(words)
        # A label may hold its own name, and a text may pass here twice.
        whole = sorted({*words, *words.values(), *kept} - {""}, key=lambda text: (-len(text), text))
        self._pattern = re.compile(rf"(?<!\w)(?<!\d[.,])(?:{'|'.join(map(re.escape, whole))})(?!\w|[.,]\d)")

    def __call__(self, text: str) -> str:
        if not self.words:
            return text
        ordinary = {found.end() for use in _ORDINARY for found in re.finditer(rf"\b{use}", text)}

        def worded(found: re.Match[str]) -> str:
            is_ordinary = found[0].isalpha() and found.end() in ordinary
            return found[0] if is_ordinary else self.words.get(found[0], found[0])

        return self._pattern.sub(worded, text)


@dataclass(frozen=True)
class Lettering:
    """How pictures are lettered: in whose words, and on what share of their usual width."""

    labels: Labels
    squeeze: float = 1


LETTERING = ContextVar("lettering", default=Lettering(Labels({})))  # noqa: B039 (it never changes)


@contextmanager
def lettered(labels: Labels, squeeze: float = 1) -> Iterator[None]:
    """For the pictures that are drawn inside the block."""
    token = LETTERING.set(Lettering(labels, squeeze))
    try:
        yield
    finally:
        LETTERING.reset(token)
