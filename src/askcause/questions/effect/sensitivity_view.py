"""How the sensitivity of an effect is shown: the effect's own view, and what could overturn it."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from askcause.core.style import BLUE, GREY, ORANGE, RED, drawing
from askcause.core.words import label, listed, rounded
from askcause.infer.bound import strength
from askcause.questions.effect.question import SensitivityResult
from askcause.questions.effect.view import MOST_TOLD, EffectView
from askcause.report.brief import Brief, Sureness
from askcause.report.phrases import change, change_axis, interval_name
from askcause.report.plots import headline, part_drawn
from askcause.report.result import Row
from askcause.report.tables import Unit
from askcause.report.view import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_PANELS = 6
_MARKERS = "Ds^vP*X<>p"


class SensitivityView(EffectView):
    result: SensitivityResult

    def title(self) -> str:
        return f"Could a hidden confounder erase {self._subject}?"

    def finding(self) -> str:
        rows = self._rows
        if self.result.table.height <= MOST_TOLD:
            told = [self._judged(row, first=row is rows[0]) for row in rows]
        elif clear := [row for row in rows if row["robustness_of_interval"]]:
            frailest = min(clear, key=lambda row: row["robustness_value"])
            told = [
                "Of the rows whose direction is clear, this is the easiest to erase.",
                self._judged(frailest),
            ]
            if erasable := sum(map(_erasable, clear)):
                told.append(
                    f"One as strong as a single column could erase {erasable:,} of those {len(clear):,}."
                )
        else:
            told = ["Every interval already holds no effect, with no hidden confounder at all."]
        return " ".join([super().finding(), *told])

    def brief(self) -> Brief:
        """The effect's own advice, as sure as the frailest of its clear rows."""
        brief = super().brief()
        tried = [row for row in self._rows if row["robustness_of_interval"] and row["benchmarks"]]
        if not tried:
            return brief
        row = min(tried, key=lambda row: abs(row["difference"]) - row["benchmarks"][0]["most_bias"])
        strongest = row["benchmarks"][0]
        hidden = f"Something unrecorded that mattered as much as {_name(strongest)} does"
        if strongest["conf_low"] <= 0 <= strongest["conf_high"]:
            harm = "erase the effect" if _erasable(row) else "leave its direction in doubt"
            return replace(brief, sureness=Sureness("doubtful", "Fragile", f"{hidden} could {harm}."))
        return replace(brief, sureness=Sureness("firm", "Robust", f"{hidden} could not overturn it."))

    def units(self) -> Mapping[str, Unit]:
        return {**super().units(), "robustness_value": "share", "robustness_of_interval": "share"}

    def table(self) -> pl.DataFrame:
        return super().table().drop("n", "mean_level", "mean_baseline", "bias_scale")

    def table_note(self) -> str:
        return (
            "A hidden confounder with a share of robustness_value in both treatment and outcome could erase "
            "the estimate. With robustness_of_interval it could bring the interval to no effect."
        )

    def sections(self) -> list[Section]:
        reading = [
            "The outcome share is the part of the outcome's unexplained variance that a confounder would "
            "explain. The treatment share says how much it would add to knowing who is treated: the part "
            "of the variance of the propensity weights that would be due to it.",
            "The bound is a worst case. A confounder that strong could erase the effect, but need not, and "
            "nothing here says whether one exists.",
            "A benchmark counts only what a column adds to the others, so columns that resemble each other "
            "each look weak, and show their strength only together.",
        ]
        return [
            *self._benchmark_section(),
            Section("How to read this", points=reading),
            Section("The effect itself", figure=super().plot, caption=super().caption()),
            *super().sections(),
        ]

    def caption(self) -> str:
        return (
            "Each point is a hidden confounder of some strength, and the grey lines give the estimate after "
            "the most bias that it could cause. Beyond the red line it could erase the effect."
        )

    def plot(self) -> "Figure":
        rows = self._rows[:MOST_PANELS]
        across = min(len(rows), 2)
        down = -(-len(rows) // across)
        with drawing(6.5 if across == 1 else 8.5, 5.4 if across == 1 else 1.6 + 3.1 * down) as figure:
            for place, row in enumerate(rows, 1):
                self._draw_panel(figure.add_subplot(down, across, place), row)
            key = {
                line.get_label(): line for axes in figure.axes for line in axes.get_legend_handles_labels()[0]
            }
            figure.legend(
                list(key.values()), list(map(str, key)), loc="outside lower center", ncols=across + 1
            )
            headline(figure, self.title() + part_drawn(len(rows), len(self._rows), "rows"), 66)
        return figure

    @cached_property
    def _rows(self) -> list[dict[str, Any]]:
        """The rows that have a bound. Their `benchmarks` go from strong to weak, then all together."""
        table = self.result.table
        rows: list[dict[str, Any]] = [
            {
                **{name: row[name] for name in ("robustness_value", "robustness_of_interval", "bias_scale")},
                "difference": row["mean_level"] - row["mean_baseline"],
                "name": self._row_name(row),
                "benchmarks": [],
            }
            for row in table.iter_rows(named=True)
        ]
        for benchmark in self.result.benchmarks:
            rows[benchmark["row"]]["benchmarks"].append(benchmark)
        return [row for row in rows if row["robustness_value"] is not None]

    def _judged(self, row: Row, *, first: bool = True) -> str:
        where = f" ({row['name']})" if row["name"] else ""
        share, lesser = _percent(row["robustness_value"]), _percent(row["robustness_of_interval"])
        if not row["robustness_of_interval"]:
            return f"No hidden confounder is needed to doubt the effect{where}: its interval allows for none."
        treatment, *others = self.question.treatments
        both = f"both {'the treatments' if others else treatment} and {self.question.on}" if first else "both"
        told = (
            f"To erase the effect{where}, a hidden confounder would have to explain {share} of what is still "
            f"unexplained in {both}; {lesser} would leave its direction in doubt."
        )
        if not row["benchmarks"]:
            return f"{told} That was compared with no observed confounder."
        strongest, last = row["benchmarks"][0], row["benchmarks"][-1]
        subject = f"One as strong as {strongest['confounder']}"
        if (tried := sum(one["confounder"] is not None for one in row["benchmarks"])) > 1:
            subject += f", the strongest of the {tried} columns tried,"
        told += f" {subject} {self._verdict(row, strongest)}."
        if last["confounder"] is None and not _erasable(row):
            told += f" One as strong as all the observed confounders together {self._verdict(row, last)}."
        return told

    def _verdict(self, row: Row, benchmark: Row) -> str:
        if benchmark["most_bias"] >= abs(row["difference"]):
            return "could erase it"
        moved = "it" if self.question.scale == "difference" else "the difference"
        bias = change(self.result, benchmark["most_bias"], signed=False)
        verdict = "would leave its direction clear"
        if benchmark["conf_low"] <= 0 <= benchmark["conf_high"]:
            verdict = "would not erase it, but would leave its direction in doubt"
        return f"could move {moved} by up to {bias}, which {verdict}"

    def _benchmark_section(self) -> list[Section]:
        cells = [
            {
                "row": row["name"] or None,
                "confounder": _name(one),
                **{name: f"{one[name]:.1%}" for name in ("outcome_share", "treatment_share")},
                "most_bias": change(self.result, one["most_bias"], signed=False, unit=False),
                interval_name(self.result.confidence): " to ".join(
                    change(self.result, one[end], unit=False) for end in ("conf_low", "conf_high")
                ),
            }
            for row in self._rows
            for one in row["benchmarks"]
        ]
        if not cells:
            return []
        unit = "" if self.result.event is None else ", in percentage points"
        note = (
            f"The most bias that it could cause in the difference, and the interval that allows for it{unit}."
        )
        table = pl.DataFrame(cells)
        return [Section("If a hidden confounder were as strong as an observed one", [note], table=table)]

    def _draw_panel(self, axes: "Axes", row: Row) -> None:
        from matplotlib.ticker import MaxNLocator

        marks = row["benchmarks"]
        width, height = (
            min(0.995, max(0.01, 2 * row["robustness_value"], *(1.2 * one[side] for one in marks)))
            for side in ("treatment_share", "outcome_share")
        )
        self._draw_contours(axes, row, width, height)
        for place, one in enumerate(sorted(marks, key=_name)):
            name, spot = label(_name(one), 22, 1), (one["treatment_share"], one["outcome_share"])
            marker = _MARKERS[place % len(_MARKERS)]
            axes.plot(
                *spot,
                marker,
                color=BLUE,
                mec="white",
                ms=9,
                clip_on=False,
                zorder=5,
                label=f"as strong as {name}",
            )
        axes.set(xlim=(0, width), ylim=(0, height))
        axes.set_xlabel(label(f"Share explained of {listed(self.question.treatments)}", 44, 2))
        axes.set_ylabel(label(f"Share explained of {self.question.on}", 36, 2))
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            axis.set_major_formatter(lambda share, _: f"{100 * share:.6g}%")
        estimate = f"estimate {change(self.result, row['difference'])}"
        axes.set_title(
            label(": ".join(filter(None, [row["name"], estimate])), 46, 2), weight="normal", size=10
        )

    def _draw_contours(self, axes: "Axes", row: Row, width: float, height: float) -> None:
        from matplotlib.ticker import MaxNLocator

        # The lines bend sharply near the axes, so the grid is finest there.
        steps = np.linspace(0, 1, 120) ** 2
        across, up = width * steps, height * steps
        force = strength(up[:, None], across)
        _, factor = change_axis(self.result)
        worst = factor * (row["difference"] - np.copysign(row["bias_scale"] * force, row["difference"]))
        ends = sorted([worst[0, 0], worst[-12, -12]])
        # Zero has the red line, and a line near the estimate itself would hug the axes.
        ticks, span = np.array(MaxNLocator(7).tick_values(*ends)), ends[1] - ends[0]
        apart = (abs(ticks) > 1e-9 * span) & (abs(ticks - worst[0, 0]) > 0.08 * span)
        if levels := [level for level in ticks[apart] if ends[0] < level < ends[1]]:
            lines = axes.contour(across, up, worst, levels, colors=GREY, linewidths=0.6, linestyles="solid")
            axes.clabel(lines, fmt=lambda value: f"{value:+,.6g}", fontsize=8)
        for share, colour, style, name in (
            (row["robustness_value"], RED, "-", "the estimate is erased"),
            (
                row["robustness_of_interval"],
                ORANGE,
                "--",
                f"the {interval_name(self.result.confidence)} reaches 0",
            ),
        ):
            if 0 < share < 1:
                needed = strength(share, share) ** 2 * (1 - across[1:]) / across[1:]
                axes.plot(across[1:], needed, style, color=colour, linewidth=2, label=name)


def _erasable(row: Row) -> bool:
    return any(one["most_bias"] >= abs(row["difference"]) for one in row["benchmarks"][:1])


def _name(benchmark: Row) -> str:
    return str(benchmark["confounder"] or "all together")


def _percent(share: float) -> str:
    return f"{rounded(100 * share, 2)}%"
