"""How the answer to `Uplift`, and a policy made from it, are shown."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import polars as pl

from askcause.core.style import BLUE, GREY, INK, ORANGE, drawing
from askcause.core.words import label, listed, percent, rounded, shown
from askcause.questions.uplift.brief import uplift_brief
from askcause.questions.uplift.question import UpliftResult
from askcause.report import phrases
from askcause.report.brief import Brief
from askcause.report.phrases import change, estimated, outcome
from askcause.report.plots import draw_intervals, headline, height_for, label_rows
from askcause.report.view import Section, View, plan_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_DRAWN = 8
# A column is named in the finding if it moves the uplift this much, relative to the one that moves it most.
LEAST_NAMED = 0.25
_FIFTHS = ("Top fifth", "Second", "Third", "Fourth", "Bottom fifth")


class UpliftView(View):
    result: UpliftResult

    def title(self) -> str:
        return f"For whom {self._first['treatment']} changes {self.result.on}"

    def finding(self) -> str:
        result, first = self.result, self._first
        if self._has_no_effect:
            return phrases.no_path(result, first["treatment"], " for any row")
        average = result.average
        overall = (
            f"On average, setting {first['treatment']} to {shown(first['level'])} rather than "
            f"{shown(first['baseline'])} changes {outcome(result)} by {estimated(result, average)}."
        )
        return phrases.with_cautions(result, f"{overall} {self._verdict()}")

    def table(self) -> pl.DataFrame:
        return self.result.table.drop("treatment", "level", "baseline")

    def table_note(self) -> str:
        return (
            "Fifth 1 holds the rows with the highest predicted uplift. estimate is the effect measured on "
            "those rows, which the model that ranked them never saw; predicted is what that model expected."
        )

    def brief(self) -> Brief:
        return uplift_brief(self.result)

    def caption(self) -> str:
        name = phrases.interval_name(self.result.confidence)
        return (
            f"Left: the effect measured in each fifth of predicted uplift, with its {name}; a real ranking "
            "slopes. Middle: the gain from treating the highest uplift first; a real ranking keeps its "
            "band above the dashed line. Right: how far the predicted uplift moves with each column."
        )

    def sections(self) -> list[Section]:
        nodes = self.result.segments.with_row_index()
        leaves = nodes.filter(~pl.col("index").is_in(nodes["parent"].drop_nulls().to_list()))
        points = [
            f"Where {leaf['rule']} ({percent(leaf['share'])} of rows): {change(self.result, leaf['uplift'])}"
            for leaf in leaves.sort("uplift", descending=True, maintain_order=True).to_dicts()
        ]
        # Segments of a ranking that failed its test would only dress up noise.
        told = len(points) > 1 and self._is_real
        return [
            *([policy_section(self.result)] if self.result.policy else []),
            Section("Predicted uplift by segment", points=points * told),
            *plan_sections(self.result.plan),
        ]

    def plot(self) -> "Figure":
        with drawing(12, height_for(5) + 0.7) as figure:
            fifths, qini, dependence = figure.subplots(1, 3)
            self._draw_fifths(fifths)
            self._draw_qini(qini)
            self._draw_dependence(dependence)
            headline(figure, self.title(), 110)
        return figure

    @property
    def _first(self) -> dict[str, Any]:
        return self.result.table.row(0, named=True)

    @property
    def _has_no_effect(self) -> bool:
        return self.result.plan is not None and not self.result.plan.has_effect

    @property
    def _is_real(self) -> bool:
        return bool((self.result.top_less_bottom["conf_low"] or 0) > 0)

    def _verdict(self) -> str:
        result, gap = self.result, self.result.top_less_bottom
        top, bottom = (change(result, result.table["estimate"][at], unit=False) for at in (0, -1))
        evidence = (
            f"on rows that the model had not seen, the effect is {top} in the fifth that it ranks highest "
            f"and {bottom} in the lowest, a gap of {estimated(result, gap, unit=False)}."
        )
        if result.flat:
            if self._is_real:
                return (
                    f"There is a hint that the effect varies: {evidence} But the model of all rows did not "
                    "confirm it, so every row gets the same prediction."
                )
            return f"No real ranking was found: {evidence} Every row gets the same prediction."
        if not self._is_real:
            return (
                f"The ranking is not shown to be real: {evidence} Its differences between rows may be noise."
            )
        spreads = result.dependence
        chief = spreads.filter(pl.col("spread") >= LEAST_NAMED * pl.col("spread").max())["variable"].head(4)
        return f"The ranking is real: {evidence} The uplift depends most on {listed(chief)}."

    def _draw_fifths(self, axes: "Axes") -> None:
        name, factor = phrases.change_axis(self.result)
        table = self.result.table
        draw_intervals(axes, table.to_dicts(), factor=factor, name="measured")
        axes.plot(factor * table["predicted"], range(5), "|", color=ORANGE, ms=16, mew=2, label="predicted")
        axes.axvline(factor * self.result.average["estimate"], color=GREY, ls="--", lw=1, label="average")
        label_rows(axes, _FIFTHS)
        axes.set_xlabel(label(name, 44))
        _head(axes, "Effect by fifth of predicted uplift")

    def _draw_qini(self, axes: "Axes") -> None:
        factor = phrases.change_axis(self.result)[1]
        curve = self.result.qini
        shares, at_random = 100 * curve["share"], factor * curve["at_random"]
        lead, low, high = (at_random + factor * curve[name] for name in ("lead", "conf_low", "conf_high"))
        axes.axhline(0, color=INK, linewidth=0.8)
        axes.fill_between(shares, low, high, color=BLUE, alpha=0.18, linewidth=0)
        axes.plot(shares, lead, color=BLUE, label="highest uplift first")
        axes.plot(shares, at_random, color=GREY, linestyle="--", linewidth=1, label="at random")
        axes.set_xlim(0, 100)
        axes.set_xlabel("Rows treated (%)")
        axes.set_ylabel(label(f"Change over all rows{self._unit}", 24))
        _head(axes, "Qini curve")

    def _draw_dependence(self, axes: "Axes") -> None:
        spreads = self.result.dependence.filter(pl.col("spread") > 0).head(MOST_DRAWN)
        axes.set_title("What it depends on", pad=22)
        if spreads.is_empty():
            axes.text(0.5, 0.5, "Nothing: it is the same for every row", ha="center", color=GREY)
            axes.set_axis_off()
            return
        factor = phrases.change_axis(self.result)[1]
        axes.barh(
            range(spreads.height), factor * spreads["spread"], 0.6, color=BLUE if self._is_real else GREY
        )
        label_rows(axes, [label(name, 20, 2).replace("\n", " ") for name in spreads["variable"]])
        axes.set_ylim(max(spreads.height, 5) - 0.4, -0.6)
        axes.set_xlabel(
            label(f"Standard deviation of the uplift as that column alone varies{self._unit}", 44)
        )

    @property
    def _unit(self) -> str:
        return "" if self.result.event is None else " (percentage points)"


def _head(axes: "Axes", title: str) -> None:
    axes.set_title(title, pad=22)
    axes.legend(
        loc="lower left", bbox_to_anchor=(0, 1), ncols=3, borderaxespad=0, borderpad=0.2, columnspacing=1
    )


def policy_section(result: UpliftResult) -> Section:
    first, policy = result.table.row(0, named=True), result.policy
    assert policy
    cost, value, share = policy["cost"], policy["value"], policy["share"]
    paragraphs = [
        f"Set {first['treatment']} to {shown(first['level'])} where the predicted uplift is "
        f"{'above' if value > 0 else 'below'} {change(result, cost / value)}: {_how_many(share)}.",
        _gains_told(policy["gains"], result.confidence),
    ]
    if value > 0 and (result.average["conf_high"] or 0) < 0:
        paragraphs.append(
            f"On average the treatment lowers {outcome(result)}, and a positive value counts that as a loss. "
            "If lower is better, make the value negative."
        )
    rules = policy["rules"] if 0 < share < 1 else []
    if rules:
        paragraphs.append(
            f"These rules make the same choice for about {percent(policy['agreement'])} of rows:"
        )
    title = f"Policy at a cost of {shown(cost)} and a value of {shown(value)}"
    return Section(title, paragraphs, [f"treat {rule}" for rule in rules])


def _how_many(share: float) -> str:
    return "no row" if not share else "every row" if share == 1 else f"about {percent(share)} of rows"


def _gains_told(gains: Sequence[Mapping[str, Any]], confidence: float) -> str:
    told = [
        f"{rounded(gain['estimate'])} over {gain['against']} ({phrases.interval_name(confidence)} "
        f"{rounded(gain['conf_low'])} to {rounded(gain['conf_high'])})"
        for gain in gains
    ]
    return f"On held-out rows, the net gain for each row of the table is {' and '.join(told)}."
