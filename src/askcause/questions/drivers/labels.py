"""A row's variable and contrast, in a sentence and beside a plot."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from askcause.core.style import GREY
from askcause.core.words import label, rounded, shown
from askcause.report.plots import label_rows
from askcause.report.result import Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes

NAME_WIDTH, CONTRAST_WIDTH, MOST_LINES = 30, 40, 3
_NAME_POINTS, _CONTRAST_POINTS, _POINTS_BETWEEN = 12, 9.6, 8
_LONG_NUMBER = re.compile(r"-?\d+\.\d{4,}")


def sides(row: Row) -> tuple[str, str]:
    """The level and the baseline. A quartile's many decimals are cut, unless the two would look alike."""
    whole = shown(row["level"]), shown(row["baseline"])
    level, baseline = (rounded(float(text), 4) if _LONG_NUMBER.fullmatch(text) else text for text in whole)
    return whole if level == baseline else (level, baseline)


def contrast(row: Row) -> str:
    """`Yes vs No`, starred if it was compared on part of the table."""
    return "" if row["level"] is None else " vs ".join(sides(row)) + " *" * bool(row.get("among"))


def inches_for(rows: Sequence[Row]) -> float:
    """The height of these rows, each with room for the longest label."""
    return max(len(rows), 3) * (max(_points(*_lines(row)) for row in rows) + _POINTS_BETWEEN) / 72


def name_rows(axes: "Axes", rows: Sequence[Row]) -> None:
    """Each variable's name, and beneath it the contrast."""
    label_rows(axes, [""] * len(rows))
    for height, row in enumerate(rows):
        name, compared = _lines(row)
        between = _points(name, compared) / 2 - _points(name, [])
        for lines, style in ((name, {"va": "bottom"}), (compared, {"va": "top", "size": 8, "color": GREY})):
            axes.annotate(
                "\n".join(lines),
                (0, height),
                (-6, between),
                xycoords=axes.get_yaxis_transform(),
                textcoords="offset points",
                ha="right",
                **style,
            )


def _lines(row: Row) -> tuple[list[str], list[str]]:
    whole = contrast(row)
    level = len(sides(row)[0]) if len(whole) > CONTRAST_WIDTH else len(whole)
    compared = [
        line for part in (whole[:level], whole[level + 1 :]) for line in _folded(part, CONTRAST_WIDTH)
    ]
    return _folded(row["treatment"], NAME_WIDTH), compared


def _folded(text: str, width: int) -> list[str]:
    """Whole, unless it is a paragraph. Then it loses its end."""
    lines = label(text, width, len(text) + 1).splitlines()
    return lines if len(lines) <= MOST_LINES else [*lines[: MOST_LINES - 1], f"{lines[MOST_LINES - 1]}…"]


def _points(name: Sequence[str], compared: Sequence[str]) -> float:
    return _NAME_POINTS * len(name) + _CONTRAST_POINTS * len(compared)
