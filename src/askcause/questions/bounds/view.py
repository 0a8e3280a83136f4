"""How the answer to `Bounds` is shown."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from askcause.core.style import BLUE, GREY, INK, drawing
from askcause.core.words import label, listed, shown
from askcause.identify.plans import SUCH_ROWS
from askcause.questions.bounds.question import Bounds, BoundsResult, Given, Step
from askcause.report import phrases
from askcause.report.brief import Bar, Brief, change_chart, no_lever, quantity, sign_of, worth_doing
from askcause.report.plots import headline, height_for, label_rows, part_drawn
from askcause.report.result import Row
from askcause.report.tables import Unit
from askcause.report.view import Section, View, plan_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_TOLD, MOST_DRAWN = 3, 6


class BoundsView(View):
    result: BoundsResult
    question: Bounds

    def title(self) -> str:
        return f"Bounds on the effect of {self.question.treatment} on {self.question.on}"

    def finding(self) -> str:
        result, rows = self.result, self.result.table.to_dicts()
        if result.plan and not result.plan.has_effect:
            return phrases.no_path(result, self.question.treatment)
        told = [self._told(place, row) for place, row in enumerate(rows[:MOST_TOLD])]
        if len(rows) > MOST_TOLD:
            told.append(f"The table has the other {len(rows) - MOST_TOLD:,} of the {len(rows):,} levels.")
        if result.identified:
            told.append("The graph identifies the effect, so both bounds are its estimate.")
        elif not result.sharp:
            told.append("These bounds are valid, but perhaps not sharp: narrower ones may exist.")
        if result.graph.selected:
            told.append(f"This is about {SUCH_ROWS}.")
        codes = {warning.code for warning in result.warnings}
        if "limits_guessed" in codes:
            told.append(f"They take it that {self._limits}, as in the table.")
        if "assumption_contradicted" in codes:
            told.append("The table contradicts what was assumed, so that was set aside.")
        return phrases.with_cautions(result, " ".join(told))

    def table(self) -> pl.DataFrame:
        return super().table().drop("treatment", "estimate", "std_error", strict=False)

    def table_note(self) -> str:
        note = "The average effect lies between bound_low and bound_high"
        return note + ("." if self.result.exact else "; the interval adds sampling error.")

    def units(self) -> Mapping[str, Unit]:
        return {**super().units(), "bound_low": "change", "bound_high": "change"}

    def brief(self) -> Brief:
        result, treatment = self.result, self.question.treatment
        if result.plan and not result.plan.has_effect:
            return no_lever(result, treatment)
        rows = result.table.to_dicts()
        row = max(rows, key=lambda row: abs(sign_of(row)))
        change = f"{treatment} to {shown(row['level'])} rather than {shown(row['baseline'])}"
        moves = "changes" if self._took("assumption") else "raises or lowers"
        advice = f"This table cannot tell whether setting {change} {moves} {quantity(result)}."
        if sign := sign_of(row):
            advice = worth_doing(result, f"Setting {change}", sign)
        size = self._range(row["bound_low"], row["bound_high"])
        stakes = f"However strong the unrecorded influences, the change is in the range {size}."
        bars = [
            Bar(
                self._name(step), (step["bound_low"], step["bound_high"]), step["conf_low"], step["conf_high"]
            )
            for step in result.steps
        ]
        chart = change_chart(result, bars, "Each bar is the range left open, given its line and those above.")
        return Brief(advice, "" if result.identified else stakes, bool(sign), chart=chart)

    def assumptions(self) -> list[str]:
        if self.result.identified or self.result.exact:
            return super().assumptions()
        assert self.result.plan
        treatment, on, plan = self.question.treatment, self.question.on, self.result.plan
        said = [f"Unrecorded things may sway both {treatment} and {on}, however strongly."]
        if self._took("instruments"):
            said.append(
                f"The influence of {listed(plan.instruments)} on {on} is as good as random, and runs only "
                f"through {treatment}."
            )
        return [*said, *plan.assumptions, *self._assumed]

    def sections(self) -> list[Section]:
        result = self.result
        if result.identified:
            return plan_sections(result.plan)
        sharpness = "The bounds are sharp: some world that fits the table and the graph has each of them."
        if not result.sharp:
            sharpness = f"Narrower bounds may exist, since {listed(result.losses)}."
        points = [
            f"{self._name(step)}: {self._range(step['bound_low'], step['bound_high'])}"
            for step in result.steps
        ]
        route, assumed = plan_sections(result.plan)
        return [
            Section("What each assumption buys", [sharpness], points),
            route,
            Section(assumed.title, assumed.paragraphs, [*assumed.points, *self._assumed]),
        ]

    def caption(self) -> str:
        lines = (
            ""
            if self.result.exact
            else f", and thin lines their {phrases.interval_name(self.result.confidence)}s"
        )
        return (
            f"Each row adds to the one above. Bars are the bounds{lines}. The upright line marks no effect."
        )

    def plot(self) -> "Figure":
        steps = [step for step in self.result.steps if self.result.identified or step["row"] < MOST_DRAWN]
        with drawing(7.5, height_for(len(steps)) + 0.6) as figure:
            axes = figure.subplots()
            self._draw(axes, steps)
            label_rows(axes, [self._name(step) for step in steps])
            drawn = part_drawn(steps[-1]["row"] + 1, self.result.table.height, "levels")
            headline(figure, f"{self.title()}: {self._compared}{drawn}")
        return figure

    def _draw(self, axes: "Axes", steps: list[Step]) -> None:
        name, factor = phrases.change_axis(self.result)
        last = {step["row"]: height for height, step in enumerate(steps)}.values()
        axes.axvline(0, color=INK, linewidth=0.8)
        for height, step in enumerate(steps):
            colour = BLUE if height in last else GREY
            low, high = factor * step["bound_low"], factor * step["bound_high"]
            if step["conf_low"] is not None and step["conf_high"] is not None:
                axes.hlines(
                    height, factor * step["conf_low"], factor * step["conf_high"], colour, linewidth=1.2
                )
            axes.hlines(height, low, high, colour, linewidth=9)
            axes.plot([low, high], [height] * 2, "|", color=colour, markersize=13, markeredgewidth=1.5)
            axes.annotate(
                self._range(step["bound_low"], step["bound_high"], unit=False),
                (1, height),
                (6, 0),
                xycoords=("axes fraction", "data"),
                textcoords="offset points",
                va="center",
                weight="bold" if height in last else "normal",
            )
        axes.margins(x=0.04)
        axes.set_xlabel(label(name, 50))

    def _told(self, place: int, row: Row) -> str:
        result, question = self.result, self.question
        setting = f"etting {question.treatment} to {shown(row['level'])} rather than {shown(row['baseline'])}"
        target = "the outcome" if place else phrases.outcome(result)
        doubt = phrases.interval_text(result, row, partial(phrases.change, result, unit=False))
        assumed = any(step["given"] == "assumption" and step["row"] == place for step in result.steps)
        opening = f"If it never {self._verb}s {question.on} in any row, s" if assumed else "S"
        low, high = row["bound_low"], row["bound_high"]
        size = phrases.change(result, low) if low == high else f"between {self._range(low, high, 'and')}"
        told = f"{opening}{setting} changes {target} by {size} ({doubt})."
        if row["conf_low"] is not None and row["conf_low"] < 0 < row["conf_high"]:
            told += " The data allow either direction."
        return told

    def _range(self, low: float, high: float, joiner: str = "to", *, unit: bool = True) -> str:
        end = phrases.change(self.result, high, unit=unit)
        return end if low == high else f"{phrases.change(self.result, low, unit=False)} {joiner} {end}"

    def _name(self, step: Step) -> str:
        plan = self.result.plan
        instruments, covariates = (plan.instruments, plan.covariates) if plan else ((), ())
        noun = "an instrument" if len(instruments) == 1 else "instruments"
        name = {
            "limits": "The outcome's limits alone",
            "table": "With the table",
            "instruments": f"With {listed(instruments, most=3)} as {noun}"
            + f", given {listed(covariates, most=3)}" * bool(covariates),
            "assumption": f"If it never {self._verb}s {self.question.on}",
            "graph": "Identified by the graph",
        }[step["given"]]
        level = shown(self.result.table["level"][step["row"]])
        return name if self.result.table.height == 1 else f"At {level}: {name[0].lower()}{name[1:]}"

    def _took(self, given: Given) -> bool:
        return any(step["given"] == given for step in self.result.steps)

    @property
    def _assumed(self) -> list[str]:
        """What the question adds to the plan's assumptions."""
        said = [f"Under either treatment, {self._limits}."] * (self.result.event is None)
        if self._took("assumption"):
            said.append(f"In no row does the level, in place of the baseline, {self._verb} {self.result.on}.")
        return said

    @property
    def _compared(self) -> str:
        level, baseline = (shown(self.result.table[column][0]) for column in ("level", "baseline"))
        return f"{level if self.result.table.height == 1 else 'each level'} against {baseline}"

    @property
    def _verb(self) -> str:
        return "lower" if self.question.sign > 0 else "raise"

    @property
    def _limits(self) -> str:
        return f"{self.question.on} lies between {listed(self.result.limits or ())}"
