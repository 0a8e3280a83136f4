"""How the answer to `WhatIf` is shown."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from askcause.core.shift import change_text
from askcause.core.style import BLUE, FAINT, GREY, drawing
from askcause.core.words import label, listed
from askcause.questions.what_if.question import WhatIf, WhatIfResult
from askcause.report import phrases
from askcause.report.brief import Bar, Brief, change_chart, in_counts, level_chart, quantity, sign_of
from askcause.report.phrases import conditions, group_of, outcome, outcome_level, sentence
from askcause.report.plots import draw_intervals, headline, height_for, label_rows, part_drawn
from askcause.report.result import Row
from askcause.report.view import Section, View, plan_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

MOST_TOLD, MOST_DRAWN, MOST_SPREADS_DRAWN = 3, 40, 3


class WhatIfView(View):
    result: WhatIfResult
    question: WhatIf

    def title(self) -> str:
        return f"What if: {self._changes}"

    def finding(self) -> str:
        rows, plan = self.result.table.to_dicts(), self.result.plan
        if plan and not plan.has_effect:
            return phrases.no_path(self.result, listed(self.question.changes, "or"))
        opening = sentence(f"{self._whom}with {self._changes}")
        if len(rows) > MOST_TOLD:
            told = f"{opening}, {self._summary(rows)}"
        else:
            subjects = [outcome(self.result), "it", "it"]
            clauses = [self._told(row, subject) for row, subject in zip(rows, subjects, strict=False)]
            told = " ".join([f"{opening}, {clauses[0]}", *map(sentence, clauses[1:])])
        return " ".join([phrases.with_cautions(self.result, told), *self._idle()])

    def table_note(self) -> str:
        return f"mean_now and mean_then are {outcome(self.result)} as it is, and after the changes."

    def units(self) -> Mapping[str, Any]:
        return {**super().units(), "mean_now": "level", "mean_then": "level"}

    def brief(self) -> Brief:
        result, rows = self.result, self.result.table.to_dicts()
        signs = {sign_of(row) for row in rows}
        deed = "make no clear difference to" if signs == {0} else "have mixed or unclear effects on"
        deed = "raise" if list(signs) == [1] else "lower" if list(signs) == [-1] else deed
        charts = [change_chart(result, [Bar.of(self._name(row), row) for row in rows[:MOST_DRAWN]])]
        if len(rows) == 1:
            levels = [Bar("As it is", rows[0]["mean_now"]), Bar("After the changes", rows[0]["mean_then"])]
            charts.insert(0, level_chart(result, levels))
        return Brief(
            sentence(f"{self._whom}having {self._changes} would {deed} {quantity(result)}."),
            self._stakes(rows[0]) if len(rows) == 1 else "",
            clear=None if result.exact else len(signs) == 1 and signs != {0},
            chart=charts,
        )

    def _stakes(self, row: Row) -> str:
        if sign_of(row):
            cases = in_counts(self.result, row, row["n"])
            return f"It would go {self._from_to(row)}{f': {cases}' * bool(cases)}."
        if not row["std_error"]:
            return ""
        low = phrases.change(self.result, row["conf_low"], unit=False)
        return f"The change could be anything from {low} to {phrases.change(self.result, row['conf_high'])}."

    def sections(self) -> list[Section]:
        paragraphs = [
            "For each row, predict gives now, then and change. They are averages over rows like it, and the "
            "row itself may respond quite otherwise."
        ]
        if self.result.event is not None and not self.result.time_to:
            paragraphs.append(
                "Whether one row would have ended the other way cannot be known. Where its outcome is "
                "recorded, differs_low and differs_high bound that chance."
            )
        return [
            *[Section("One row", paragraphs)] * bool(self.result.fitted),
            *plan_sections(self.result.plan),
        ]

    def caption(self) -> str:
        told = f"{phrases.dots_and_bars(self.result)}On the right is the outcome now and after the changes."
        if self.result.spreads is None:
            return told
        return (
            f"{told} Below is where all, nine in ten and half of the rows lie, before and after the shift. "
            "The table holds no value outside the shading."
        )

    def plot(self) -> "Figure":
        rows, spreads = self.result.table.head(MOST_DRAWN).to_dicts(), self.result.spreads
        shifted = [] if spreads is None else spreads.partition_by("variable")[:MOST_SPREADS_DRAWN]
        heights = [height_for(len(rows)) + 0.2, *[1.3] * bool(shifted)]
        with drawing(7.5, sum(heights) + 0.4) as figure:
            above, *below = figure.subfigures(len(heights), height_ratios=heights, squeeze=False)[:, 0]
            self._draw_changes(above.subplots(), rows)
            if shifted:
                panels = below[0].subplots(1, len(shifted), sharey=True, squeeze=False)[0]
                for axes, spread in zip(panels, shifted, strict=True):
                    _draw_spread(axes, spread)
            whom = f", {self._whom.removesuffix(', ')}" * bool(self._whom)
            headline(figure, self.title() + whom + part_drawn(len(rows), self.result.table.height, "groups"))
        return figure

    def _draw_changes(self, axes: "Axes", rows: list[dict[str, Any]]) -> None:
        name, factor = phrases.change_axis(self.result)
        draw_intervals(axes, rows, factor=factor)
        label_rows(axes, [self._name(row) for row in rows])
        axes.set_xlabel(label(name, 75))
        levels = axes.secondary_yaxis("right")
        levels.set_ticks(range(len(rows)), [" → ".join(self._levels(row)) for row in rows])
        levels.tick_params(length=0)
        levels.spines["right"].set_visible(False)

    @property
    def _changes(self) -> str:
        return listed(change_text(name, change) for name, change in self.question.changes.items())

    @property
    def _whom(self) -> str:
        return f"where {conditions(self.question.where)}, " if self.question.where else ""

    def _name(self, row: Row) -> str:
        return conditions(group_of(self.result, row)) or ("These rows" if self._whom else "All rows")

    def _levels(self, row: Row) -> list[str]:
        return [outcome_level(self.result, row[name]) for name in ("mean_now", "mean_then")]

    def _from_to(self, row: Row) -> str:
        return f"from {' to '.join(self._levels(row))}"

    def _told(self, row: Row, subject: str) -> str:
        result, group = self.result, conditions(group_of(self.result, row))
        subject = f"{subject} where {group}" if group and subject != "it" else subject
        opening = f"where {group}, it" if subject == "it" else subject
        if row["estimate"] == 0 and not row["std_error"]:
            return f"{opening} would stay at {outcome_level(result, row['mean_now'])}."
        if not sign_of(row):
            size = phrases.change(result, row["estimate"])
            doubt = phrases.interval_text(result, row, partial(phrases.change, result, unit=False))
            return (
                f"{opening} would not clearly change: the estimate is {size}, {self._from_to(row)}, but the "
                f"data allow either direction ({doubt})."
            )
        return f"{opening} would go {self._from_to(row)}, a change of {phrases.estimated(result, row)}."

    def _summary(self, rows: list[dict[str, Any]]) -> str:
        low, *_, high = sorted(rows, key=lambda row: row["estimate"])
        ends = [f"{phrases.estimated(self.result, row)} where {self._name(row)}" for row in (low, high)]
        told = f"the change in {outcome(self.result)} runs from {ends[0]} to {ends[1]}."
        if self.result.exact:
            return told
        return f"{told} Chance alone spreads estimates apart, so the two ends tend to overstate the range."

    def _idle(self) -> list[str]:
        if not (idle := self.result.idle):
            return []
        on, unlinked = self.result.on, [name for name, _ in self.result.zeros]
        why = (
            "it has no causal path to" if set(idle) <= set(unlinked) else "with the rest set, it cannot reach"
        )
        return [f"By the graph, the change of {listed(idle, 'or')} plays no part: {why} {on}."]


def _draw_spread(axes: "Axes", spread: pl.DataFrame) -> None:
    """Bars that thicken towards the median, over the range that the table holds."""
    axes.axvspan(spread["now"][0], spread["now"][-1], color=FAINT, alpha=0.6, linewidth=0)
    for height, (ends, colour) in enumerate([(spread["now"], GREY), (spread["then"], BLUE)]):
        axes.hlines([height] * 3, ends[:3], ends.reverse()[:3], color=colour, linewidth=[1, 4, 10])
        axes.plot(ends[3], height, "|", color="white", markersize=10, markeredgewidth=2)
    label_rows(axes, ["now", "shifted"])
    axes.set_xlabel(label(spread["variable"][0], 30, 1))
