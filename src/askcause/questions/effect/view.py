"""How the answer to `Effect` is shown."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from askcause.core.style import BLUE, FAINT, GREY, drawing
from askcause.core.values import as_number
from askcause.core.words import label, listed, rounded, shown
from askcause.identify.plans import SUCH_ROWS
from askcause.questions.effect.brief import effect_brief
from askcause.questions.effect.curve_plot import plot_curves
from askcause.questions.effect.question import Effect, EffectResult
from askcause.report import phrases
from askcause.report.brief import Brief
from askcause.report.phrases import conditions, group_of, outcome, outcome_level, sentence, tupled
from askcause.report.plots import draw_intervals, headline, height_for, label_rows, part_drawn
from askcause.report.result import Row
from askcause.report.tables import Unit
from askcause.report.view import Section, View, plan_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


MOST_TOLD, MOST_DRAWN = 3, 40


class EffectView(View):
    result: EffectResult
    question: Effect

    def title(self) -> str:
        return sentence(self._subject)

    def finding(self) -> str:
        rows, plan = self.result.table.to_dicts(), self.result.plan
        if plan and not plan.has_effect:
            return phrases.no_path(self.result, listed(self.question.treatments))
        told = [self._told(row, rows[:place]) for place, row in enumerate(rows[:MOST_TOLD])]
        found = " ".join(told) if len(rows) <= MOST_TOLD else self._summary(rows)
        return " ".join(
            [
                phrases.with_cautions(self.result, found + self._one_slope),
                *(self.result.rules or ())[:MOST_TOLD],
            ]
        )

    def brief(self) -> Brief:
        brief = effect_brief(self.result, self._whom({}), self._row_name)
        return brief if self.result.curves is None else replace(brief, chart=None)

    def units(self) -> Mapping[str, Unit]:
        is_ratio = self.question.scale != "difference"
        return {name: unit for name, unit in super().units().items() if unit == "level" or not is_ratio}

    def table(self) -> pl.DataFrame:
        return super().table().drop("treatment")

    def table_note(self) -> str:
        notes = [f"mean_level and mean_baseline are {outcome(self.result)} under each of the two settings."]
        if self.question.scale != "difference" and not self.result.exact:
            notes.append("std_error is that of the estimate's logarithm.")
        return " ".join(notes[self.result.table["mean_level"].is_null().all() :])

    def sections(self) -> list[Section]:
        return plan_sections(self.result.plan)

    def caption(self) -> str:
        if self.result.curves is not None:
            band = phrases.interval_name(self.result.confidence)
            return f"Each line is the risk so far if every row had that value, with a {band} at each time."
        return f"{phrases.dots_and_bars(self.result)}The upright line marks no effect."

    def plot(self) -> "Figure":
        if (on := self.result.time_to) and self.result.curves is not None:
            return plot_curves(
                self.result, on, self.result.curves, sentence(f"{self._whom({})}{self._subject}")
            )
        rows = self.result.table.head(MOST_DRAWN).to_dicts()
        with_levels = all(row["mean_level"] is not None and row["mean_baseline"] is not None for row in rows)
        with drawing(8 if with_levels else 7, height_for(len(rows)) + 0.6) as figure:
            panels = figure.subplots(
                1, 1 + with_levels, sharey=True, squeeze=False, gridspec_kw={"wspace": 0.08}
            )[0]
            self._draw_effects(panels[0], rows)
            if with_levels:
                self._draw_levels(panels[1], rows)
            for axes in panels:
                label_rows(axes, [self._row_name(row) for row in rows])
            heading = sentence(f"{self._whom({})}{self._subject}: {self._compared}")
            headline(figure, heading + part_drawn(len(rows), self.result.table.height, "rows"))
        return figure

    def _draw_effects(self, axes: "Axes", rows: list[dict[str, Any]]) -> None:
        name, factor = phrases.change_axis(self.result)
        if self.question.scale != "difference":
            name, factor = f"{sentence(self.question.scale.replace('_', ' '))} for {outcome(self.result)}", 1
        draw_intervals(axes, rows, factor=factor, reference=self._no_effect)
        axes.set_xlabel(label(name, 36))

    def _draw_levels(self, axes: "Axes", rows: list[dict[str, Any]]) -> None:
        factor, unit = (1, "") if self.result.event is None else (100, " (%)")
        before, after = ([factor * row[column] for row in rows] for column in ("mean_baseline", "mean_level"))
        heights = range(len(rows))
        names = shown(tupled(rows[0]["baseline"])), self._level or "each level"
        axes.hlines(heights, before, after, color=FAINT, linewidth=4)
        axes.plot(before, heights, "s", color=GREY, fillstyle="none", label=label(f"at {names[0]}", 22, 1))
        axes.plot(after, heights, "D", color=BLUE, label=label(f"at {names[1]}", 22, 1))
        axes.margins(x=0.15)
        axes.set_xlabel(label(sentence(outcome(self.result)) + unit, 36))
        axes.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, borderaxespad=0, handletextpad=0)

    def _row_name(self, row: Row) -> str:
        """What sets a row apart from the others."""
        level = "" if self._level else f"set to {shown(tupled(row['level']))}"
        return ", ".join(filter(None, [level, conditions(group_of(self.result, row))]))

    @property
    def _subject(self) -> str:
        return f"the effect of {listed(self.question.treatments)} on {self.question.on}"

    @property
    def _level(self) -> str:
        """The level that all rows share, if they do."""
        levels = {shown(tupled(level)) for level in self.result.table["level"].to_list()}
        return levels.pop() if len(levels) == 1 else ""

    @property
    def _compared(self) -> str:
        baseline = shown(tupled(self.result.table["baseline"].to_list()[0]))
        return f"{self._level or 'each level'} against {baseline}"

    @property
    def _one_slope(self) -> str:
        """What instruments that give no local effect assume, and how strong they are."""
        if not (stages := self.result.first_stages):
            return ""
        if len(stages) > 1:
            return " This assumes one slope for every row of a group."
        size = f"{phrases.change(self.result, stages[0]['slope'])} for each unit of {self.question.treatment}"
        strength = f"first-stage F = {stages[0]['f_statistic']:,.1f}"
        return f" This assumes one slope for every row: {size} ({strength})."

    @property
    def _no_effect(self) -> float:
        return 0 if self.question.scale == "difference" else 1

    def _told(self, row: Row, earlier: list[dict[str, Any]]) -> str:
        """One row in full. What an earlier row has named is `it`."""
        repeated = bool(earlier) and earlier[-1]["level"] == row["level"]
        subject = "it" if repeated else self._setting(row)
        target = "the outcome" if earlier else outcome(self.result)
        if self.result.exact and row["estimate"] == self._no_effect:
            return sentence(f"{self._whom(row)}{subject} leaves {target} unchanged.")
        if self.result.first_stages and row["conf_low"] is None:
            return sentence(
                f"{self._whom(row)}the data do not show what {self._setting(row)} does to {target}: the "
                f"estimate is {self._size(row)}, but it has no interval."
            )
        levels = ""
        if row["mean_level"] is not None and row["mean_baseline"] is not None:
            before, after = (
                outcome_level(self.result, row[name]) for name in ("mean_baseline", "mean_level")
            )
            levels = f", from {before} to {after}"
            if self.result.time_to and self.result.event is not None and not earlier:
                return self._told_in_time(row, before, after)
        if self._allows_no_effect(row):
            return sentence(
                f"{self._whom(row)}{subject} has no clear effect on {target}: the estimate is "
                f"{self._size(row)}{levels}, but the data allow either direction ({self._interval(row)})."
            )
        if self.question.scale == "difference":
            deed = phrases.moves(self.result, row, target)
        else:
            verb = phrases.direction(row["estimate"] - 1)
            deed = f"{verb} {target} by {self._size(row)} ({self._interval(row)})"
        return sentence(f"{self._whom(row)}{subject} {deed}{levels}.")

    def _told_in_time(self, row: Row, before: str, after: str) -> str:
        result, treatments = self.result, listed(self.question.treatments)
        level, baseline = (tupled(row[column]) for column in ("level", "baseline"))
        arms = f"with {treatments} at {shown(level)}", f"with it at {shown(baseline)}"
        if len(self.question.treatments) == 1 and (as_number(level), as_number(baseline)) == (1, 0):
            arms = f"with {treatments}", "without"
        event = result.on if as_number(result.event) == 1 else f"{result.on} = {shown(result.event)}"
        unclear = ", so the data allow either direction" * self._allows_no_effect(row)
        return sentence(
            f"{self._whom(row)}{phrases.by_when(result).strip()}, the risk of {event} would be {after} "
            f"{arms[0]} and {before} {arms[1]}: {self._size(row)} ({self._interval(row)}){unclear}."
        )

    def _summary(self, rows: list[dict[str, Any]]) -> str:
        """Many rows, by their two ends."""
        low, *_, high = sorted(rows, key=lambda row: row["estimate"])
        ends = [f"{self._size(row)} ({self._row_name(row)}; {self._interval(row)})" for row in (low, high)]
        effect = (
            f"the effect of {listed(self.question.treatments)} on {outcome(self.result)} ({self._compared})"
        )
        told = sentence(f"{self._whom({})}{effect} runs from {ends[0]} to {ends[1]}.")
        if self.result.exact or any(row["conf_low"] is None for row in rows):
            return told
        clear = len(rows) - sum(map(self._allows_no_effect, rows))
        share = {0: "none", len(rows): "all"}.get(clear, f"{clear:,}")
        return (
            f"{told} Its direction is clear in {share} of the {len(rows):,} rows. "
            "Chance alone spreads estimates apart, so the two ends tend to overstate the range."
        )

    def _setting(self, row: Row) -> str:
        level, baseline = (shown(tupled(row[column])) for column in ("level", "baseline"))
        return f"setting {listed(self.question.treatments)} to {level} rather than {baseline}"

    def _whom(self, row: Row) -> str:
        """`where Profile is 0, `, or nothing for everyone. An empty row stands for all the rows."""
        question = self.question
        parts = []
        if given := conditions({**(question.where or {}), **(group_of(self.result, row) if row else {})}):
            parts.append(f"where {given}")
        if question.among == "treated":
            level = shown(tupled(row["level"])) if row else "at the level compared"
            parts.append(f"among those for whom {listed(question.treatments)} really was {level}")
        if question.among == "overlap":
            parts.append("among those who could well have had either value")
        if question.instrument and not self.result.first_stages:
            parts.append(f"for those whose {listed(question.treatments)} is moved by {question.instrument}")
        if self.result.graph.selected:
            parts.append(f"for {SUCH_ROWS}")
        return "".join(f"{part}, " for part in parts)

    def _allows_no_effect(self, row: Row) -> bool:
        if row["conf_low"] is None:
            return bool(row["estimate"] == self._no_effect)
        return bool(row["conf_low"] <= self._no_effect <= row["conf_high"])

    def _size(self, row: Row) -> str:
        if self.question.scale == "difference":
            return phrases.change(self.result, row["estimate"])
        return (
            f"{'a ratio' if self.question.scale == 'ratio' else 'an odds ratio'} of {_ratio(row['estimate'])}"
        )

    def _interval(self, row: Row) -> str:
        if self.question.scale != "difference":
            return phrases.interval_text(self.result, row, _ratio)
        return phrases.interval_text(self.result, row, partial(phrases.change, self.result, unit=False))


def _ratio(value: float) -> str:
    """With a further digit near 1, so that a bound is not read as 1 when it is not."""
    return rounded(value, 4 if 0 < abs(value - 1) < 0.02 else 3)
