"""The look of every picture."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from askcause.core.labels import LETTERING

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, RED = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY = "#cc79a7", "#56b4e9"
INK, GREY, FAINT = "#1f2933", "#6b7580", "#e1e5ea"
PALETTE = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)

SETTINGS: dict[Any, Any] = {
    "text.parse_math": False,
    "text.usetex": False,
    "svg.hashsalt": "askcause",
    "svg.fonttype": "none",
    "font.family": "sans-serif",
    "font.size": 10,
    "text.color": INK,
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.prop_cycle": f"cycler(color={list(PALETTE)})",
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 11,
    "axes.titleweight": "bold",
    "axes.axisbelow": True,
    "axes.formatter.use_mathtext": False,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "savefig.dpi": 150,
}


@contextmanager
def any_glyphs() -> Iterator[None]:
    """For text that is only measured, or set by a browser, the font need not have every character."""
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield


@contextmanager
def drawing(width: float = 7, height: float = 4) -> Iterator["Figure"]:
    """A new figure, sized in inches. Draw on it inside the block, where the style is in force."""
    import matplotlib

    from askcause.core.figure import StyledFigure

    with matplotlib.rc_context(SETTINGS):
        yield StyledFigure(SETTINGS, figsize=(width * LETTERING.get().squeeze, height), layout="constrained")
