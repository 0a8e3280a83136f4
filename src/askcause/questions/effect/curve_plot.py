"""The picture of an effect on an outcome that takes time: each arm's risk, and the rows still followed."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from askcause.core.style import GREY, PALETTE, drawing
from askcause.core.time_to import TimeTo, clock
from askcause.core.words import label, shown
from askcause.report import phrases
from askcause.report.plots import headline, part_drawn
from askcause.report.result import Result

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 4


def plot_curves(result: Result, on: TimeTo, curves: pl.DataFrame, heading: str) -> "Figure":
    groups = curves.partition_by(*result.groups.values()) if result.groups else [curves]
    panels = groups[:MOST_PANELS]
    arms = min(len(_by_arm(panels[0])), len(PALETTE)) * curves["at_risk"].is_not_null().all()
    across, down = min(len(panels), 2), (len(panels) + 1) // 2
    with drawing(7 + 2 * (across - 1), 0.6 + down * (3.2 + 0.25 * arms)) as figure:
        cells = figure.add_gridspec(2 * down, across, height_ratios=[10, 1 + 0.9 * arms] * down)
        top = 105 * max(np.nanmax(curves.select("estimate", "conf_high").to_numpy()), 0.001)
        for place, panel in enumerate(panels):
            row, column = divmod(place, across)
            axes = figure.add_subplot(cells[2 * row, column], xlim=(0, on.horizon * 1.03), ylim=(0, top))
            _draw(axes, figure.add_subplot(cells[2 * row + 1, column], sharex=axes), panel, result)
            axes.set_title(
                label(phrases.conditions(phrases.group_of(result, panel.row(0, named=True))), 40, 2)
            )
            axes.set_xlabel(label(phrases.sentence(clock(on)) if clock(on) != on.time else on.time))
            axes.set_ylabel(label(f"Risk of {on} so far (%)", 30))
        headline(figure, heading + part_drawn(len(panels), len(groups), "groups"))
    return figure


def _by_arm(panel: pl.DataFrame) -> list[pl.DataFrame]:
    return [part.drop("_arm") for part in _numbered(panel).partition_by("_arm")]


def _numbered(panel: pl.DataFrame) -> pl.DataFrame:
    """Each arm's times start again. A joint level is a list, which cannot be grouped by."""
    return panel.with_columns(_arm=(pl.col("time").diff().fill_null(0) <= 0).cum_sum())


def _draw(axes: "Axes", counts: "Axes", panel: pl.DataFrame, result: Result) -> None:
    arms = _by_arm(panel)[: len(PALETTE)]
    treatment = result.table["treatment"][0]
    for line, (arm, colour) in enumerate(zip(arms, (GREY, *PALETTE), strict=False)):
        time, estimate, low, high = (
            np.r_[0, arm[name].cast(pl.Float64).to_numpy()]
            for name in ("time", "estimate", "conf_low", "conf_high")
        )
        level = shown(phrases.tupled(arm["level"].to_list()[0]))
        axes.fill_between(time, 100 * low, 100 * high, color=colour, alpha=0.16, linewidth=0)
        axes.plot(
            time, 100 * estimate, color=colour, linewidth=2, label=label(f"{treatment} = {level}", 30, 1)
        )
        if arm["at_risk"].has_nulls():
            continue
        wanted = np.array([tick for tick in axes.get_xticks() if 0 < tick <= time[-1]])
        for at in np.unique(np.abs(time[1:, None] - wanted).argmin(axis=0)).tolist():
            counts.text(
                time[at + 1],
                line + 1,
                f"{arm['at_risk'][at]:,}",
                color=colour,
                ha="center",
                va="center",
                size=9,
            )
    if not panel["at_risk"].has_nulls():
        counts.text(0, 0, "Still followed", color=GREY, va="center", size=9)
    counts.set_ylim(len(arms) + 0.5, -0.5)
    counts.set_axis_off()
    axes.grid(axis="y")
    axes.legend(loc="upper left")
