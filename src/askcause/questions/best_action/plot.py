"""The picture of a decision: gain against budget, and who gets what."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from askcause.core.style import BLUE, GREY, INK, ORANGE, drawing
from askcause.core.words import label, percent
from askcause.questions.best_action import wording
from askcause.questions.best_action.question import BestActionResult, EvaluationResult, GainResult
from askcause.report import phrases
from askcause.report.plots import draw_intervals, headline, height_for, label_rows, part_drawn
from askcause.report.result import Row

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_DRAWN = 12


def decision_plot(result: BestActionResult, title: str) -> "Figure":
    with drawing(10, max(4, height_for(min(result.table.height, MOST_DRAWN)))) as figure:
        gains, shares = figure.subplots(1, 2, width_ratios=(3, 2))
        if result.curve is None:
            best = result.for_all.sort("estimate", descending=True, maintain_order=True).head(MOST_DRAWN - 1)
            rivals = [(f"{wording.action(row)} for all", row) for row in best.to_dicts()]
            _draw_gains(gains, result, [("Recommended", result.gain), *rivals])
        else:
            _draw_curve(gains, result)
        _draw_shares(shares, result)
        headline(figure, title, 100)
    return figure


def evaluation_plot(result: EvaluationResult, title: str) -> "Figure":
    with drawing(10, max(3, height_for(min(result.table.height, MOST_DRAWN)))) as figure:
        gains, shares = figure.subplots(1, 2, width_ratios=(3, 2))
        name = phrases.sentence(wording.their_rule(result))
        _draw_gains(gains, result, [(name, result.gain), ("What the recommended choices add", result.gap)])
        _draw_shares(shares, result)
        headline(figure, title, 100)
    return figure


def _draw_gains(axes: "Axes", result: GainResult, gains: Sequence[tuple[str, Row]]) -> None:
    name, factor = phrases.change_axis(result) if wording.is_plain(result) else ("For the average row", 1)
    draw_intervals(axes, [row for _, row in gains], factor=factor)
    label_rows(axes, [name for name, _ in gains])
    axes.set_xlabel(label(name, 56))
    axes.set_title(label(f"Gain over {wording.baseline(result)} for all", 44))


def _draw_curve(axes: "Axes", result: BestActionResult) -> None:
    assert result.curve is not None
    rows, curve = result.rows or 1, result.curve
    budget, gain, low, high, single = (
        rows * curve[name].to_numpy() for name in ("budget", "estimate", "conf_low", "conf_high", "single")
    )
    axes.axhline(0, color=INK, linewidth=0.8)
    axes.fill_between(budget, low, high, color=BLUE, alpha=0.18, linewidth=0)
    axes.plot(budget, gain, color=BLUE, label="best return first")
    axes.plot(budget, single, color=GREY, linestyle="--", linewidth=1.2, label="best single action, by lot")
    ours = (rows * result.cost, rows * result.gain["estimate"])
    axes.plot(*ours, "o", color=ORANGE, markersize=9, markeredgecolor="white", label="recommended")
    whom = f"all {rows:,} rows" if result.rows else "the average row"
    axes.set_xlabel(f"Budget for {whom}")
    axes.set_ylabel(label(f"Gain over {wording.baseline(result)} for all, after costs", 40))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(lambda amount, _: f"{amount:z,.10g}")
    axes.locator_params(nbins=6)
    axes.grid(axis="y")
    axes.set_title("Gain against budget", pad=22)
    axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, columnspacing=1)


def _draw_shares(axes: "Axes", result: GainResult) -> None:
    table = result.table.with_row_index()
    rows = table.sort("share", descending=True, maintain_order=True).head(MOST_DRAWN).sort("index")
    rows = rows.sort("level") if rows["level"].dtype.is_numeric() else rows
    shares, colours = rows["share"].to_numpy(), np.where(rows["index"] == 0, GREY, BLUE)
    bars = axes.barh(range(rows.height), 100 * shares, 0.6, color=colours.tolist())
    axes.bar_label(bars, [percent(share) if share else "none" for share in shares], padding=3)
    label_rows(axes, [wording.action(row) for row in rows.to_dicts()])
    axes.set_xlim(0, 118 * shares.max())
    axes.set_xlabel(f"Rows (%){part_drawn(rows.height, table.height, 'actions', 'commonest')}")
    axes.set_title(label(f"Who gets which {wording.lever(result)}", 34))
