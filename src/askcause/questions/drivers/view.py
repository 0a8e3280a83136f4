"""How the answer to `Drivers` is shown."""

import re
from collections.abc import Iterable
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from askcause.core.style import BLUE, GREY, ORANGE, drawing
from askcause.core.words import label, listed, rounded, shown
from askcause.graph.picture import plot_graph
from askcause.identify.plans import GRAPH_IS_RIGHT
from askcause.questions.drivers.question import DriversResult
from askcause.report import phrases
from askcause.report.phrases import outcome
from askcause.report.plots import draw_intervals, headline, height_for, label_rows, part_drawn
from askcause.report.result import Result, Row
from askcause.report.view import Section, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure


MOST_DRAWN, MOST_POINTS, MOST_NAMED = 30, 30, 4
_REMARKS = {
    "firm": None,
    "doubtful": "few to compare",
    "no_path": "no causal path",
    "no_estimate": "no estimate",
}
_LONG_NUMBER = re.compile(r"-?\d+\.\d{4,}")


class DriversView(View):
    result: DriversResult

    @property
    def _rows(self) -> list[dict[str, Any]]:
        return self.result.table.with_columns(standing=pl.Series(self.result.standing)).to_dicts()

    def title(self) -> str:
        return f"What drives {self.result.on}"

    def finding(self) -> str:
        rows = self._rows
        clear = [row for row in rows if _is_clear(row) and row["standing"] == "firm"]
        zero, lacking, doubtful = (
            _names(row for row in rows if row["standing"] == standing)
            for standing in ("no_path", "no_estimate", "doubtful")
        )
        doubtful = [name for name in doubtful if name not in _names(clear)]
        said = [
            self._largest(clear[0]) if clear else f"No variable is shown to move {outcome(self.result)}.",
            _about(_names(clear)[1:], "also moves it", "also move it"),
            _about(doubtful, "cannot be ranked", "cannot be ranked", ", for want of rows to compare"),
            _about(zero, "has no causal path to it", "have no causal path to it"),
            _about(lacking, "has no estimate", "have no estimate"),
        ]
        return " ".join(filter(None, said))

    def _largest(self, row: Row) -> str:
        tested = not self.result.exact and row["conf_low"] is not None
        lead = f"The largest {'clear ' * tested}effect is that of {row['treatment']}"
        deed = phrases.moves(self.result, row, outcome(self.result))
        return f"{lead}: setting it to {' rather than '.join(sides(row))} {deed}."

    def table(self) -> pl.DataFrame:
        remarks = pl.Series("note", [_REMARKS[standing] for standing in self.result.standing], pl.String)
        return super().table().with_columns(remarks)

    def table_note(self) -> str:
        unit = "" if self.result.event is None else " An estimate of 0.01 is one percentage point."
        return (
            f"Each estimate is the change in {outcome(self.result)} when that variable is set to the level "
            f"and not the baseline. One variable may act through another, so the rows do not add up.{unit}"
        )

    def sections(self) -> list[Section]:
        notes = [row for row in self._rows if row["standing"] in ("doubtful", "no_estimate")]
        picture = partial(plot_graph, self.result.graph, {self.result.on: "outcome"})
        return [
            Section("Notes", points=cut_short(said_of(notes, "note"))),
            Section("The graph", figure=picture),
            *plans_sections(self.result),
        ]

    def caption(self) -> str:
        return f"{phrases.dots_and_bars(self.result)}The upright line marks no effect."

    def plot(self) -> "Figure":
        rows = self._rows[:MOST_DRAWN]
        name, factor = phrases.change_axis(self.result)
        with drawing(7.5, height_for(len(rows)) + 0.3) as figure:
            axes = figure.subplots()
            for colour, standing in ((BLUE, "firm"), (ORANGE, "doubtful"), (GREY, "no_path")):
                chosen = [row if row["standing"] == standing else {} for row in rows]
                draw_intervals(axes, chosen, factor=factor, colour=colour)
            label_rows(axes, list(map(_row_name, rows)))
            beside = axes.get_yaxis_transform()
            for height, row in enumerate(rows):
                remark = _REMARKS[row["standing"]] or ""
                axes.text(1.02, height, remark, transform=beside, va="center", size=9, color=GREY)
            axes.set_xlabel(label(name, 48))
            part = part_drawn(len(rows), self.result.table.height, "rows", "largest")
            headline(figure, self.title() + part)
        return figure


def plans_sections(result: Result) -> list[Section]:
    """How each variable's effect was found, and what that assumes. Nothing for an exact answer."""
    if result.exact:
        return []
    fitted = {name: plan for name, plan in sorted(result.plans.items()) if plan.has_effect}
    ways = phrases.grouped({name: plan.method for name, plan in fitted.items()})
    assumed = dict.fromkeys(assumption for plan in fitted.values() for assumption in plan.assumptions)
    return [
        Section("Plans", points=cut_short([f"{listed(names)}: {way}" for way, names in ways.items()])),
        Section("Assumptions", points=[GRAPH_IS_RIGHT, *assumed]),
    ]


def said_of(rows: list[dict[str, Any]], column: str) -> list[str]:
    """Each text of a column once, after the variables of which it is said."""
    alike: dict[str, list[Row]] = {}
    for row in rows:
        alike.setdefault(row[column], []).append(row)
    return [f"{listed(_names(group), most=20)}: {text}" for text, group in alike.items()]


def sides(row: Row) -> tuple[str, str]:
    """The level and the baseline. A quartile's many decimals are cut, unless the two would look alike."""
    whole = shown(row["level"]), shown(row["baseline"])
    level, baseline = (rounded(float(text), 4) if _LONG_NUMBER.fullmatch(text) else text for text in whole)
    return whole if level == baseline else (level, baseline)


def cut_short(points: list[str]) -> list[str]:
    more = len(points) - MOST_POINTS
    return points if more <= 1 else [*points[:MOST_POINTS], f"{more:,} more are in the answer's JSON."]


def _names(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(row["treatment"] for row in rows))


def _row_name(row: Row) -> str:
    return str(row["treatment"]) + ("" if row["level"] is None else f": {' vs '.join(sides(row))}")


def _about(names: list[str], one: str, several: str, more: str = "") -> str:
    return f"{listed(names, most=MOST_NAMED)} {several if names[1:] else one}{more}." if names else ""


def _is_clear(row: Row) -> bool:
    """With no interval, as under `estimator="pdp"`, the estimate is all there is to go by."""
    return bool(row["estimate"]) and (row["conf_low"] is None or row["conf_low"] * row["conf_high"] > 0)
