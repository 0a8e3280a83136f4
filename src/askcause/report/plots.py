"""What the plots of several kinds of answer share: headings, labelled rows, intervals and the beeswarm."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from askcause.core.kinds import Floats
from askcause.core.style import BLUE, GREY, INK, RED
from askcause.core.words import label

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def height_for(rows: int) -> float:
    """The inches that a plot of this many labelled rows needs."""
    return 1.4 + 0.42 * rows


def headline(figure: "Figure", text: str, width: int = 72) -> None:
    """A heading over all the panels."""
    figure.suptitle(label(text, width), x=0.01, ha="left", weight="bold", size=11)


def part_drawn(drawn: int, total: int, noun: str, which: str = "first") -> str:
    """` (the first 40 of 90 rows)`, or nothing where all are drawn."""
    return f" (the {which} {drawn:,} of {total:,} {noun})" if drawn < total else ""


def label_rows(axes: "Axes", labels: Sequence[str]) -> None:
    """Name the rows at y = 0, 1, 2 and so on, from the top down."""
    axes.set_yticks(range(len(labels)), [label(text, 34, 2) for text in labels])
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")


def draw_intervals(
    axes: "Axes",
    rows: Sequence[Mapping[str, Any]],
    *,
    factor: float = 1,
    reference: float = 0,
    colour: str = BLUE,
    offset: float = 0,
    name: str | None = None,
) -> None:
    """A dot at each row's `estimate` and a bar over its interval, either of which may be null.

    `offset` shifts a second series off the first, and `name` is its entry in a legend.
    """
    estimate, low, high = (
        factor * np.array([row.get(column) for row in rows], dtype=float)
        for column in ("estimate", "conf_low", "conf_high")
    )
    heights = np.arange(len(rows)) + offset
    axes.axvline(reference, color=INK, linewidth=0.8)
    axes.hlines(heights, low, high, color=colour, linewidth=2.2)
    axes.plot(estimate, heights, "o", color=colour, markersize=7, markeredgecolor="white", label=name)
    axes.margins(x=0.08)


def draw_beeswarm(
    axes: "Axes", shares: Sequence[Floats], values: Sequence[Floats], *, key: bool = True
) -> None:
    """A row of dots for each variable, placed by `shares` and coloured by `values` (grey where NaN)."""
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LinearSegmentedColormap, Normalize

    shades = LinearSegmentedColormap.from_list("value", [BLUE, "#b9a3c9", RED]).with_extremes(bad=GREY)
    bin_width = float(np.ptp(np.concatenate(shares))) / 80 or 1
    axes.axvline(0, color=INK, linewidth=0.8)
    for row, (share, value) in enumerate(zip(shares, values, strict=True)):
        heights = row + _swarm(np.round(share / bin_width))
        # Thousands of dots would swell a page if each were a shape of its own.
        axes.scatter(share, heights, c=shades(_low_to_high(value)), s=9, linewidths=0, rasterized=True)
    if key:
        bar = axes.figure.colorbar(ScalarMappable(Normalize(0, 1), shades), ax=axes, aspect=35, pad=0.02)
        bar.set_ticks([0, 1], labels=["low", "high"])
        bar.set_label("The variable's value", labelpad=-14)
        bar.ax.spines["outline"].set_visible(False)


def _swarm(bins: Floats) -> Floats:
    """Offsets that spread the dots of each bin evenly, the fullest bin filling the row."""
    _, which, sizes = np.unique(bins, return_inverse=True, return_counts=True)
    order = np.lexsort((np.random.default_rng(0).random(len(bins)), which))
    rank = np.empty(len(bins))
    rank[order] = np.arange(len(bins)) - (np.cumsum(sizes) - sizes)[which[order]]
    offsets: Floats = 0.72 * (rank - (sizes[which] - 1) / 2) / sizes.max(initial=8)
    return offsets


def _low_to_high(values: Floats) -> Floats:
    known = values[np.isfinite(values)]
    if not known.size:
        return values
    low, high = np.percentile(known, [5, 95])
    if low == high:
        low, high = known.min(), known.max()
    scaled: Floats = np.clip((values - low) / ((high - low) or 1), 0, 1)
    return scaled
