"""How the answer to `Attribution` is shown."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from askcause.core.style import BLUE, GREY, INK, RED, drawing
from askcause.core.words import counted, label, listed, shown
from askcause.graph.model import Edge, MixedGraph
from askcause.graph.picture import plot_graph
from askcause.identify.plans import GRAPH_IS_RIGHT
from askcause.questions.attribution.brief import attribution_brief
from askcause.questions.attribution.question import AttributionResult
from askcause.report.brief import Brief
from askcause.report.phrases import change, change_axis, outcome, outcome_level, sentence
from askcause.report.plots import draw_beeswarm, height_for, label_rows
from askcause.report.tables import Unit
from askcause.report.view import Section, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_DRAWN = 15
_NAMES = {
    "do": "do-Shapley values",
    "causal": "Causal Shapley values",
    "asymmetric": "Asymmetric Shapley values",
    "flow": "Shapley flow",
}


class AttributionView(View):
    result: AttributionResult

    def title(self) -> str:
        on, kind = self.result.on, self.result.question.kind
        return f"{_NAMES[kind]} for {on if kind == 'do' else f'a model of {on}'}"

    def finding(self) -> str:
        result, on, kind = self.result, self.result.on, self.result.question.kind
        sizes = list(zip(result.table.to_series(), result.table["estimate"], strict=True))
        start = (
            f"Shares lead from {outcome_level(result, result.base)}, {outcome(result)} "
            f"{'over all rows' if kind == 'do' else 'as the model has it on average'}, to each row's own."
        )
        (first, most), *others = sizes
        if not most:
            return f"{start} Every share is 0."
        then = listed(
            f"{name} ({change(result, size, signed=False, unit=False)})" for name, size in others[:2] if size
        )
        finding = f"{start} {first} has the largest, {change(result, most, signed=False)} on average"
        finding += f", then {then}." if then else "."
        if idle := [name for name, size in sizes if not size]:
            finding += f" {listed(idle)} {'gets' if len(idle) == 1 else 'get'} exactly 0."
        return finding + f" These explain the model, and need not be effects on {on}." * (kind != "do")

    def brief(self) -> Brief:
        return attribution_brief(self.result)

    def units(self) -> Mapping[str, Unit]:
        return {**super().units(), "direct": "change", "indirect": "change"}

    @property
    def _drawn(self) -> bool:
        return bool(self.result.table["std_error"].abs().sum())

    def table(self) -> pl.DataFrame:
        return self.result.table.drop("cause", "effect", *["std_error"] * (not self._drawn), strict=False)

    def table_note(self) -> str:
        error = ", and std_error the error of the draws behind it" if self._drawn else ""
        note = f"estimate is the mean absolute share{error}."
        if "direct" in self.result.table.columns:
            note += " direct and indirect are the mean absolute parts, which may cancel within a row."
        return note

    def plot(self) -> "Figure":
        result, names = self.result, self.result.columns[:MOST_DRAWN]
        axis, factor = change_axis(self.result)
        with drawing(height=height_for(len(names)) + 0.4) as figure:
            axes = figure.subplots()
            draw_beeswarm(
                axes,
                [factor * result.shares[name].to_numpy() for name in names],
                [result.numbers[name].to_numpy() for name in names],
            )
            label_rows(axes, self.result.table.to_series().head(MOST_DRAWN).to_list())
            axes.set_xlabel(label(axis, 70))
            largest = f": the {len(names)} largest" * (self.result.table.height > len(names))
            axes.set_title(label(self.title() + largest, 56))
        return figure

    def caption(self) -> str:
        rows = counted(self.result.shares.height, "row")
        whose = "the edge's cause" if self.result.question.kind == "flow" else "the variable"
        return f"A dot is the share of one of {rows}, coloured by the value of {whose} in that row."

    def sections(self) -> list[Section]:
        formulas = [f"{coalition}: {plan.formula}" for coalition, plan in self.result.plans.items()]
        return [
            Section("Credit on the graph", figure=partial(plot_credit, self.result)),
            Section(
                "Formulas",
                points=formulas[:MOST_DRAWN] + ["The rest are in the JSON."] * (len(formulas) > MOST_DRAWN),
            ),
            Section("Assumptions", points=[GRAPH_IS_RIGHT]),
        ]


def adding_up(result: AttributionResult) -> list[str]:
    """The columns of shares that lead from the base to a row's value: for flow, the edges into the model."""
    on, kind = result.on, result.question.kind
    rows = zip(result.columns, result.table.iter_rows(named=True), strict=True)
    return [name for name, row in rows if kind != "flow" or row["effect"] == on]


def plot_waterfall(
    result: AttributionResult, shares: Mapping[str, float], values: Mapping[str, Any]
) -> "Figure":
    """One row's shares end to end, the largest first."""
    names = sorted(adding_up(result), key=lambda name: -abs(shares[name]))
    titles = dict(
        zip(
            result.columns,
            result.table["cause" if "cause" in result.table.columns else "variable"],
            strict=True,
        )
    )
    labels = [titles[name] + ("" if values[name] is None else f" = {_brief(values[name])}") for name in names]
    steps = [shares[name] for name in names]
    if len(names) > MOST_DRAWN:
        labels[MOST_DRAWN - 1 :] = [f"{len(names) - MOST_DRAWN + 1:,} others"]
        steps[MOST_DRAWN - 1 :] = [sum(steps[MOST_DRAWN - 1 :])]
    _, factor = change_axis(result)
    reached = shares["base"] + np.cumsum([0, *steps])
    heights = np.arange(len(steps))
    with drawing(height=height_for(len(steps)) + 0.3) as figure:
        axes = figure.subplots()
        colours = [RED if step > 0 else BLUE for step in steps]
        axes.barh(heights, factor * np.array(steps), 0.6, factor * reached[:-1], color=colours)
        axes.vlines(factor * reached[1:-1], heights[:-1] - 0.3, heights[1:] + 0.3, color=GREY, linewidth=0.8)
        for height, step in enumerate(steps):
            right = factor * reached[height : height + 2].max()
            text = change(result, step, unit=False)
            axes.annotate(text, (right, height), (4, 0), textcoords="offset points", va="center")
        axes.axvline(factor * reached[0], color=GREY, linewidth=0.8, linestyle="--", zorder=0.8)
        axes.plot(factor * reached[-1], len(steps) - 0.55, "^", color=INK, clip_on=False)
        axes.use_sticky_edges = False
        axes.margins(x=0.15)
        label_rows(axes, labels)
        axes.set_xlabel(label(sentence(outcome(result)) + " (%)" * (factor != 1), 60))
        start, end = (outcome_level(result, float(value)) for value in reached[[0, -1]])
        axes.set_title(f"From the base, {start}, to this row's {end}")
    return figure


def plot_credit(result: AttributionResult) -> "Figure":
    """The graph with each mean absolute share."""
    on, kind, rows = result.on, result.question.kind, result.table.to_dicts()
    title = "Mean absolute shares" + " (percentage points)" * (result.event is not None)

    def size(row: Mapping[str, Any]) -> str:
        return change(result, row["estimate"], signed=False, unit=False)

    if kind != "flow":
        roles = {row["variable"]: f"share {size(row)}" for row in rows}
        return plot_graph(result.graph, roles | {on: "outcome"}, title=title)
    edges = {(row["cause"], row["effect"]): row for row in rows if row["cause"] is not None}
    roles = {row["effect"]: f"other causes {size(row)}" for row in rows if row["cause"] is None}
    nodes = tuple(sorted({name for ends in edges for name in ends}))
    largest = max(row["estimate"] for row in edges.values()) or 1
    return plot_graph(
        MixedGraph(nodes, tuple(Edge(*ends) for ends in sorted(edges))),
        roles | {on: "the model's prediction"},
        edge_labels={ends: size(row) for ends, row in edges.items()},
        edge_widths={ends: 0.6 + 4 * row["estimate"] / largest for ends, row in edges.items()},
        title=title,
    )


def _brief(value: object) -> str:
    return shown(float(f"{value:.4g}") if isinstance(value, float) else value)
