"""How a variable of each role is drawn. Lengths are in points."""

from dataclasses import dataclass
from typing import Any

from askcause.core.style import BLUE, GREEN, GREY, INK, ORANGE, PURPLE, RED, any_glyphs
from askcause.core.words import label

NAME_SIZE, WORD_SIZE, LINE_HEIGHT = 10, 8, 12.5


@dataclass(frozen=True)
class Look:
    word: str
    border: str
    fill: str = "white"
    ink: str = INK
    dashes: Any = "solid"
    corner: float = 7


PLAIN = Look("", GREY)
_LOOKS = {
    "treatment": Look("treatment", BLUE, BLUE, "white"),
    "outcome": Look("outcome", INK, INK, "white"),
    "adjusted": Look("adjusted for", GREEN, "#dff3ec", corner=0),
    "used": Look("used", GREEN, "#dff3ec"),
    "mediator": Look("mediator", ORANGE, "#fcf1d9"),
    "instrument": Look("instrument", PURPLE, "#f8e9f1"),
    "barred": Look("× kept out", RED, "#fdf0e7"),
    "latent": Look("not observed", GREY, ink=GREY, dashes=(0, (3, 2)), corner=14),
}


def look_of(role: str | None) -> Look:
    """A plan's role has a look of its own. Any other word is written in a plain box."""
    return PLAIN if role in (None, "unneeded") else _LOOKS.get(role, Look(label(role, 22, 1), GREY))


def text_width(text: str, size: float) -> float:
    from matplotlib.font_manager import FontProperties
    from matplotlib.textpath import text_to_path

    font = FontProperties(size=size)
    with any_glyphs():
        return max(
            text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")
        )
