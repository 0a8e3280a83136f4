"""An audit's picture: the SHAP beeswarm beside the causal effects and the model's own."""

from typing import TYPE_CHECKING, Any

import numpy as np

from askcause.core.style import BLUE, GREEN, GREY, INK, RED, drawing
from askcause.core.words import label
from askcause.questions.audit.question import AuditResult
from askcause.questions.audit.wording import MISLEADING, is_starred, misleading, summaries
from askcause.questions.drivers.labels import inches_for, name_rows
from askcause.report import phrases
from askcause.report.plots import draw_beeswarm, draw_intervals, label_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_DRAWN = 30
_BAND = "#fdf0e7"
_OFFSET = 0.14


def drawn_rows(result: AuditResult) -> list[dict[str, Any]]:
    """In the table's order. Where there are too many, those that mislead keep their places."""
    rows = summaries(result)
    kept = list(dict.fromkeys(row["name"] for row in (*misleading(result), *rows)))[:MOST_DRAWN]
    return [row for row in rows if row["name"] in kept]


def plot_audit(result: AuditResult) -> "Figure":
    rows = drawn_rows(result)
    with drawing(8, 1.5 + inches_for(rows)) as figure:
        shap, truth = figure.subplots(1, 2, sharey=True, gridspec_kw={"wspace": 0.06})
        _draw_shap(shap, result, rows)
        _draw_truth(truth, result, rows)
        label_rows(truth, [""] * len(rows))
        name_rows(shap, rows)
        for axes in (shap, truth):
            for height, row in enumerate(rows):
                if row["verdict"] in MISLEADING:
                    axes.axhspan(height - 0.47, height + 0.47, color=_BAND, linewidth=0, zorder=0)
        for height, row in enumerate(rows):
            _give_verdict(truth, height, row["verdict"])
    return figure


def _draw_shap(axes: "Axes", result: AuditResult, rows: list[dict[str, Any]]) -> None:
    dots = result.shap
    parts = [dots.filter(dots["variable"] == row["name"]) for row in rows]
    if any(map(len, parts)):
        shares, values = ([part[column].to_numpy() for part in parts] for column in ("share", "value"))
        draw_beeswarm(axes, shares, values, key=False)
    for height, part in enumerate(parts):
        if part.is_empty():
            axes.annotate(
                "not in the model",
                (0, height),
                (5, 0),
                textcoords="offset points",
                va="center",
                size=8,
                color=GREY,
            )
    for colour, name in ((BLUE, "low value"), (RED, "high value")):
        axes.plot([], [], "o", color=colour, markersize=5, label=name)
    scale = result.shap_scale.replace("outcome", "the outcome's units")
    axes.locator_params(axis="x", nbins=5)
    axes.set_title("What SHAP shows", pad=20)
    axes.set_xlabel(f"SHAP value ({scale})")
    _legend(axes)


def _draw_truth(axes: "Axes", result: AuditResult, rows: list[dict[str, Any]]) -> None:
    name, factor = phrases.change_axis(result)
    # An extrapolated effect is no yardstick, and its interval would set the scale for all.
    trusted = [{} if row["verdict"] == "unknown" else row for row in rows]
    draw_intervals(axes, trusted, factor=factor, colour=GREEN, offset=_OFFSET, name="causal effect")
    model = factor * np.array([row["model_effect"] for row in rows], dtype=float)
    axes.plot(model, np.arange(len(rows)) - _OFFSET, "D", color=INK, markersize=5.5, label="the model says")
    axes.set_title("What changing it would do", pad=20)
    axes.set_xlabel(label(name, 34, 5) + "\n* in the rows where both values occur" * is_starred(rows))
    _legend(axes)


def _legend(axes: "Axes") -> None:
    place: dict[str, Any] = {
        "loc": "lower left",
        "bbox_to_anchor": (0, 1),
        "borderaxespad": 0,
        "borderpad": 0.1,
    }
    axes.legend(ncols=3, handletextpad=0.2, handlelength=1.2, columnspacing=1.2, **place)


def _give_verdict(axes: "Axes", height: int, verdict: str) -> None:
    colour, weight = (
        (RED, "bold") if verdict in MISLEADING else (INK if verdict == "agrees" else GREY, "normal")
    )
    axes.text(
        1.03, height, verdict, transform=axes.get_yaxis_transform(), va="center", color=colour, weight=weight
    )
