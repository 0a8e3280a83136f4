"""How the answer to `PossibleEffects` is shown."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, cast

import polars as pl

from askcause.core.style import drawing
from askcause.core.words import label, shown
from askcause.graph.picture import plot_graph
from askcause.identify.outline import GRAPH_IS_RIGHT
from askcause.questions import PossibleEffects
from askcause.render import phrases
from askcause.render.phrases import outcome
from askcause.render.plan import plan_sections
from askcause.render.plots import draw_intervals, headline, height_for, label_rows, part_drawn
from askcause.render.view import Section, View
from askcause.results import Row

if TYPE_CHECKING:
    from matplotlib.figure import Figure


MOST_TOLD, MOST_DRAWN = 3, 40


class PossibleEffectsView(View):
    @property
    def question(self) -> PossibleEffects:
        return cast(PossibleEffects, self.result.question)

    def title(self) -> str:
        return f"The possible effects of {self.question.treatment} on {self.question.on}"

    def finding(self) -> str:
        ways, levels = len(self.result.plans), self._by_level()
        if ways == 1:
            told = ["The graph allows one answer only."]
        else:
            told = [
                f"The graph can be directed in {ways} ways that matter. The data cannot choose among them, "
                "so do not average their effects."
            ]
        told += [self._told(rows) for rows in levels[:MOST_TOLD]]
        if len(levels) > MOST_TOLD:
            told.append("The table has the other levels.")
        return phrases.with_cautions(self.result, " ".join(told))

    def _by_level(self) -> list[list[Row]]:
        levels: dict[Any, list[Row]] = {}
        for row in self.result.table.to_dicts():
            levels.setdefault(row["level"], []).append(row)
        return list(levels.values())

    def _told(self, rows: Sequence[Row]) -> str:
        ordered = sorted(rows, key=lambda row: row["estimate"])
        change = (
            f"Setting {self.question.treatment} to {shown(rows[0]['level'])} rather than "
            f"{shown(rows[0]['baseline'])} changes {outcome(self.result)} by"
        )
        if len(rows) == 1:
            return f"{change} {self._size(rows[0])}."
        low, high = (f"{self._size(row)} if {row['assuming']}" for row in (ordered[0], ordered[-1]))
        span = f"one of {len(rows)} amounts. The lowest is {low}. The highest is {high}"
        if len(rows) == 2:
            span = f"{low}, or by {high}"
        return f"{change} {span}. {self._signs(rows)}"

    def _size(self, row: Row) -> str:
        if self._is_zero(row):
            return "0 (no causal path)"
        return phrases.estimated(self.result, row)

    def _is_zero(self, row: Row) -> bool:
        return self.result.plans[row["assuming"]].route == "no_effect"

    def _signs(self, rows: Sequence[Row]) -> str:
        """A zero that the graph dictates has no sign. An estimate has one only if its interval does."""
        others = [row for row in rows if not self._is_zero(row)]
        if len({row["estimate"] > 0 for row in others}) != 1:
            return "The estimates disagree in sign."
        sign = "positive" if others[0]["estimate"] > 0 else "negative"
        agreed = f"All agree in sign: the effect is {sign}"
        if len(others) < len(rows):
            agreed = f"Where there is an effect at all, it is {sign}"
        if any(row["conf_low"] is None for row in others):
            return f"{agreed}, by estimates that have no interval."
        if any(row["conf_low"] <= 0 <= row["conf_high"] for row in others):
            return f"The estimates lean {sign}, but the sign is not settled: an interval includes 0."
        return f"{agreed}."

    def table(self) -> pl.DataFrame:
        return self.result.table.drop("treatment", "mean_level", "mean_baseline")

    def table_note(self) -> str:
        return "Each row is the effect if the arrows under assuming are right."

    def sections(self) -> list[Section]:
        plans = self.result.plans
        if len(plans) == 1:
            return plan_sections(self.result.plan)
        roles = {self.question.treatment: "treatment", self.question.on: "outcome"}
        assumptions = dict.fromkeys(text for plan in plans.values() for text in plan.assumptions)
        return [
            Section(
                "Plans",
                ["If you know which way these edges run, draw them so and ask for the Effect."],
                [f"If {assuming}: {plan.method}" for assuming, plan in plans.items()],
                figure=partial(plot_graph, self.result.graph, roles),
            ),
            Section("Assumptions", points=[GRAPH_IS_RIGHT, *assumptions]),
        ]

    def caption(self) -> str:
        return f"{phrases.dots_and_bars(self.result)}Each row holds only if its arrows are right."

    def plot(self) -> "Figure":
        levels = self._by_level()
        rows = [row for level in levels for row in level][:MOST_DRAWN]
        name, factor = phrases.change_axis(self.result)
        names = [self._row_name(row, with_level=len(levels) > 1) for row in rows]
        lines = max(name.count("\n") + 1 for name in names)
        with drawing(7.5, height_for(len(rows)) + 0.4 + 0.17 * len(rows) * max(lines - 2, 0)) as figure:
            axes = figure.subplots()
            draw_intervals(axes, rows, factor=factor)
            label_rows(axes, names)
            axes.set_yticks(range(len(names)), names)  # unfolded, since every arrow sets a row apart
            axes.set_xlabel(label(name, 70))
            level = shown(rows[0]["level"]) if len(levels) == 1 else "each level"
            heading = f"{self.title()}: {level} against {shown(rows[0]['baseline'])}"
            headline(figure, heading + part_drawn(len(rows), self.result.table.height, "rows"))
        return figure

    def _row_name(self, row: Row, *, with_level: bool) -> str:
        """One line for each arrow."""
        arrows = f"if {row['assuming']}".split(", ") if len(self.result.plans) > 1 else ["as drawn"]
        lines = [f"set to {shown(row['level'])}"] * with_level + arrows
        return "\n".join(label(line, 44, 2) for line in lines)
