"""The paper's Figures 3 to 7, drawn again."""

from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from askcause.core.style import BLUE, GREEN, INK, RED, drawing
from askcause.examples.paper.claims import CORPORATE, RESIDENTIAL
from askcause.examples.paper.experiments import (
    ALL,
    ASKCAUSE,
    COUNT,
    EFFECT_ROWS,
    FEATURE_SETS,
    NO_VISITS,
    OUTCOME,
    TREATMENT,
    UPLIFT_ROWS,
    Findings,
    shap_sizes,
)
from askcause.explain import draw_rows
from askcause.graph.picture import plot_graph
from askcause.report.plots import draw_beeswarm, draw_intervals, headline, label_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

SWARM_DOTS = 1_500
COLOURS = {
    "minimal": GREEN,
    "compatible": GREEN,
    NO_VISITS: GREEN,
    "missing confounder": RED,
    ALL: RED,
    ASKCAUSE: BLUE,
}


def network_figure(findings: Findings) -> "Figure":
    roles = {TREATMENT: "treatment", OUTCOME: "outcome", "Loyalty": "latent"}
    return plot_graph(findings.network.graph, roles, title="Figure 3. The network (a reconstruction)")


def shap_figure(findings: Findings, model: str, number: int) -> "Figure":
    """The SHAP summary of one model, and beside it what each variable really does."""
    names = list(shap_sizes(findings.shap, model))
    parts = [findings.shap.filter(model=model, variable=name) for name in names]
    dots = [part[draw_rows(part[COUNT].cast(pl.Float64).to_numpy(), SWARM_DOTS)] for part in parts]
    overall = findings.causes.filter(pl.col("Profile").is_null())
    causes = [overall.filter(treatment=name).row(0, named=True) for name in names]
    with drawing(10, 4) as figure:
        swarm, effects = figure.subplots(1, 2, width_ratios=(3, 2))
        draw_beeswarm(
            swarm, *([part[name].cast(pl.Float64).to_numpy() for part in dots] for name in ("shap", "value"))
        )
        label_rows(swarm, names)
        swarm.set(
            title=f"Figure {number}. SHAP values of XGBoost, {model}",
            xlabel="SHAP value (log-odds of renewal)",
        )
        draw_intervals(effects, causes, factor=100, name="askcause, with its 95% interval")
        exact = [100 * row["exact"] for row in causes]
        effects.plot(
            exact, range(len(names)), "|", color=INK, markersize=18, markeredgewidth=1.5, label="exact"
        )
        label_rows(effects, [f"{row['treatment']}: {row['level']} vs {row['baseline']}" for row in causes])
        effects.set(title="The causal effects", xlabel="Change in renewal (percentage points)")
        figure.legend(loc="outside lower right", ncols=2)
    return figure


def effect_figure(findings: Findings) -> "Figure":
    effects = findings.effects
    labels = {method: f"{method}\n{_wrapped(features)}" for method, features in FEATURE_SETS.items()}
    labels[ASKCAUSE] = "askcause\nchooses from\nthe graph"
    with drawing(8.5, 4.6) as figure:
        axes = figure.subplots()
        for place, method in enumerate(labels):
            _box(axes, effects.filter(method=method), place, 0.5)
        exact = 100 * effects["exact"][0]
        axes.axhline(exact, color=INK, linestyle="--", linewidth=1, label=f"exact: {exact:+.1f}")
        axes.set_xticks(range(len(labels)), list(labels.values()))
        _finish(axes, "Effect of Discount on renewal (percentage points)")
        axes.legend(loc="lower right")
        axes.set_title(
            f"Figure 6. XGBoost's partial dependence by feature set, in {_samples(effects, EFFECT_ROWS)}"
        )
    return figure


def uplift_figure(findings: Findings) -> "Figure":
    from matplotlib.patches import Patch

    methods = {ALL: f"XGBoost, {ALL}", NO_VISITS: f"XGBoost, {NO_VISITS}", ASKCAUSE: ASKCAUSE}
    with drawing(10, 4.6) as figure:
        panels = figure.subplots(1, 2, sharey=True)
        for axes, (profile, name) in zip(
            panels, ((CORPORATE, "Corporate"), (RESIDENTIAL, "Residential")), strict=True
        ):
            cells = findings.uplifts.filter(Profile=profile)
            usages, exact = cells.select("Usage", "exact").unique().sort("Usage").to_numpy().T
            for usage in usages:
                for place, method in enumerate(methods):
                    _box(axes, cells.filter(Usage=usage, method=method), usage + 0.25 * (place - 1), 0.2)
            marks = axes.hlines(
                100 * exact, usages - 0.42, usages + 0.42, color=INK, linewidth=1.6, label="exact"
            )
            axes.set_xticks(usages, [f"{usage:.0f}" for usage in usages])
            axes.set(title=f"{name} customers", xlabel="Usage")
            _finish(axes, "Uplift from Discount (percentage points)" if profile == CORPORATE else "")
        keys = [Patch(color=COLOURS[method], alpha=0.6, label=name) for method, name in methods.items()]
        figure.legend(handles=[*keys, marks], loc="outside lower center", ncols=4)
        heading = f"Figure 7. Predicted and exact uplift, in {_samples(findings.uplifts, UPLIFT_ROWS)}"
        headline(figure, heading, 100)
    return figure


def _box(axes: "Axes", estimates: pl.DataFrame, place: float, width: float) -> None:
    colour = COLOURS[estimates["method"][0]]
    line = {"color": colour}
    axes.boxplot(
        100 * np.asarray(estimates["estimate"]),
        positions=[place],
        widths=width,
        patch_artist=True,
        boxprops={"facecolor": (colour, 0.35), "edgecolor": colour},
        medianprops={**line, "linewidth": 1.6},
        whiskerprops=line,
        capprops=line,
        flierprops={"markeredgecolor": colour, "markersize": 3},
    )


def _finish(axes: "Axes", name: str) -> None:
    axes.axhline(0, color=INK, linewidth=0.5)
    axes.grid(axis="y")
    axes.set_ylabel(name)


def _wrapped(features: tuple[str, ...]) -> str:
    return ",\n".join(", ".join(features[start : start + 2]) for start in range(0, len(features), 2))


def _samples(estimates: pl.DataFrame, rows: int) -> str:
    return f"{estimates['sample'].n_unique()} samples of {rows:,} rows"
