"""How the answer to `Drivers` is shown."""

from collections.abc import Iterable
from dataclasses import replace
from decimal import Decimal
from functools import partial
from typing import TYPE_CHECKING, Any

import polars as pl

from askcause.core.notices import Notice
from askcause.core.style import BLUE, GREY, ORANGE, drawing
from askcause.core.words import label, listed, rounded
from askcause.graph.picture import plot_graph
from askcause.identify.plans import GRAPH_IS_RIGHT
from askcause.questions.drivers.labels import contrast, inches_for, name_rows, sides
from askcause.questions.drivers.question import IMPACT_COLUMNS, DriversResult
from askcause.report import phrases
from askcause.report.brief import Bar, Brief, change_chart, in_counts, quantity, stands_out
from askcause.report.phrases import outcome
from askcause.report.plots import draw_intervals, headline, part_drawn
from askcause.report.result import Result, Row
from askcause.report.view import Section, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure


MOST_DRAWN, MOST_POINTS, MOST_NAMED = 30, 30, 4
_SHARED = ("graph_contradicted", "duplicates", "discovered_graph", "few_clusters", "selected")
_REMARKS = {
    "firm": None,
    "doubtful": "few to compare",
    "suspect": "in doubt",
    "no_path": "no causal path",
    "no_estimate": "no estimate",
}


class DriversView(View):
    result: DriversResult

    @property
    def _by_impact(self) -> bool:
        return self.result.question.rank == "impact"

    @property
    def _rows(self) -> list[dict[str, Any]]:
        """With the number that is ranked in the place of the estimate."""
        ranked = self.result.table.with_columns(**IMPACT_COLUMNS if self._by_impact else {})
        return ranked.with_columns(standing=pl.Series(self.result.standing)).to_dicts()

    def title(self) -> str:
        return f"What drives {self.result.on}"

    def finding(self) -> str:
        rows = self._rows
        clear = [row for row in rows if _is_clear(row) and row["standing"] == "firm"]
        zero, lacking, doubtful, suspect = (
            _names(row for row in rows if row["standing"] == standing)
            for standing in ("no_path", "no_estimate", "doubtful", "suspect")
        )
        doubtful, suspect = (
            [one for one in some if one not in _names(clear)] for some in (doubtful, suspect)
        )
        searched = " in the graph that was found, but a search often misses an arrow"
        said = [
            self._largest(clear[0]) if clear else f"No variable is shown to move {outcome(self.result)}.",
            _about(_names(clear)[1:], "also moves it", "also move it"),
            _about(doubtful, "cannot be ranked", "cannot be ranked", ", for want of rows to compare"),
            _about(
                suspect,
                "has an estimate that is in doubt",
                "have estimates that are in doubt",
                " (see the notes)",
            ),
            _about(
                zero,
                "has no causal path to it",
                "have no causal path to it",
                searched * bool(self.result.graph.discovered),
            ),
            _about(lacking, "has no estimate", "have no estimate"),
        ]
        return with_shared_cautions(self.result, " ".join(filter(None, said)))

    def _largest(self, row: Row) -> str:
        tested = not self.result.exact and row["conf_low"] is not None
        lead = f"The largest {'clear ' * tested}{self.result.question.rank} is that of {row['treatment']}"
        if not self._by_impact:
            deed = phrases.moves(self.result, row, outcome(self.result))
            return f"{lead}: setting it to {' rather than '.join(sides(row))} {deed}."
        level, baseline = sides(row)
        having = "another value" if row["treatment"] in (self.result.doses or ()) else level
        deed = phrases.moves(self.result, _undone(row), f"{outcome(self.result)}, over the whole table,")
        return (
            f"{lead}: setting it to {baseline} in the {_percent(row['share'])} of rows with {having} {deed}."
        )

    def brief(self) -> Brief:
        result, rows = self.result, self._rows
        clear = [row for row in rows if _is_clear(row) and row["standing"] == "firm"]
        first, *then = _names(clear)[:MOST_NAMED] or [""]
        advice = (
            f"To move {quantity(result)}, look first at {first}{f', then at {listed(then)}' * bool(then)}."
        )
        caption = (
            "Each is what the rows at the first value add to the whole table's outcome." * self._by_impact
        )
        above = _names(filter(_is_clear, rows[: rows.index(clear[0])] if clear else rows))
        unsure = _about(
            [name for name in above if name != first],
            f"may matter{' more' * bool(clear)}, but its estimate is in doubt",
            f"may matter{' more' * bool(clear)}, but their estimates are in doubt",
        )
        return Brief(
            advice if clear else f"None of these variables is shown to move {quantity(result)}.",
            f"{self._stakes(clear[0]) if clear else ''} {unsure}".strip(),
            clear=stands_out([row for row in rows if row["standing"] == "firm"], result.confidence),
            chart=change_chart(result, map(self._bar, rows), caption),
            doubts=shared_doubts(result),
        )

    def _stakes(self, row: Row) -> str:
        level, baseline = sides(row)
        deed = f"With {row['treatment']} at {level} for all rather than {baseline}"
        change = row
        if self._by_impact:
            deed, change = f"With {row['treatment']} at {baseline} for all rather than as it is", _undone(row)
        size = f"a change of {phrases.change(self.result, change['estimate'])}"
        return f"{deed}, expect {in_counts(self.result, change, row['n']) or size}."

    def _bar(self, row: Row) -> Bar:
        row = {**row, "level": self._moved(row)} if self._by_impact else row
        note = "; ".join(filter(None, [contrast(row), _REMARKS[row["standing"]]]))
        return Bar.of(row["treatment"], row, note, doubtful=row["standing"] in ("doubtful", "suspect"))

    def table(self) -> pl.DataFrame:
        remarks = pl.Series("note", [_REMARKS[standing] for standing in self.result.standing], pl.String)
        if not self._by_impact:
            return super().table().with_columns(remarks)
        result, unit = self.result, "" if self.result.event is None else " (points)"
        impact, low, high = in_units(result, "impact", "impact_low", "impact_high")
        return result.table.select(
            "treatment",
            pl.Series("level", map(self._moved, self._rows), pl.String),
            "baseline",
            pl.Series("rows moved", map(_percent, result.table["share"]), pl.String),
            impact.alias(f"impact{unit}"),
            *(
                ()
                if result.exact
                else (low.cast(pl.String).alias("conf_low"), high.cast(pl.String).alias("conf_high"))
            ),
            remarks,
        )

    def _moved(self, row: Row) -> str | None:
        """The level of the rows that are moved."""
        if row["level"] is None:
            return None
        return "any other" if row["treatment"] in (self.result.doses or ()) else sides(row)[0]

    def table_note(self) -> str:
        apart = "One variable may act through another, so the rows do not add up."
        if self._by_impact:
            return (
                f"An impact is how far {outcome(self.result)} would fall, over the whole table, if the rows "
                f"at the level were set to the baseline. {apart}"
            )
        return (
            f"Each estimate is the change in {outcome(self.result)} when that variable is set to the level "
            f"and not the baseline. {apart}"
        )

    def sections(self) -> list[Section]:
        # A peer of the outcome has no effect only because of how the stages were cut. Its note says so.
        peers = next((stage for stage in self.result.graph.stages if self.result.on in stage), ())
        notes = [
            row
            for row in self._rows
            if row["standing"] not in ("firm", "no_path") or row["treatment"] in peers
        ]
        picture = partial(plot_graph, self.result.graph, {self.result.on: "outcome"})
        return [
            Section("Notes", points=cut_short(said_of(notes, "note"))),
            Section("The graph", figure=picture),
            *plans_sections(self.result),
        ]

    def caption(self) -> str:
        impact = "Each is what the rows at the first value add to the whole table's outcome. "
        return (
            f"{phrases.dots_and_bars(self.result)}{impact * self._by_impact}The upright line marks no effect."
        )

    def plot(self) -> "Figure":
        rows = self._rows[:MOST_DRAWN]
        name, factor = phrases.change_axis(self.result)
        if self._by_impact:
            rows = [row | {"level": self._moved(row)} for row in rows]
            name = f"{name} over the whole table, due to the rows at the first value"
        with drawing(7.5, 1.5 + inches_for(rows)) as figure:
            axes = figure.subplots()
            for colour, standing in (
                (BLUE, "firm"),
                (ORANGE, "doubtful"),
                (ORANGE, "suspect"),
                (GREY, "no_path"),
            ):
                chosen = [row if row["standing"] == standing else {} for row in rows]
                draw_intervals(axes, chosen, factor=factor, colour=colour)
            name_rows(axes, rows)
            beside = axes.get_yaxis_transform()
            for height, row in enumerate(rows):
                share = f"{_percent(row['share'])} of rows" if row.get("share") else ""
                remark = _REMARKS[row["standing"]] or share
                axes.text(1.02, height, remark, transform=beside, va="center", size=9, color=GREY)
            axes.set_xlabel(label(name, 48))
            part = part_drawn(len(rows), self.result.table.height, "rows", "largest")
            headline(figure, self.title() + part)
        return figure


def shared_doubts(result: Result) -> tuple[Notice, ...]:
    """The warnings that bear on every row. One variable's trouble shows in its own."""
    return tuple(one for one in result.warnings if one.code in _SHARED)


def with_shared_cautions(result: Result, finding: str) -> str:
    return phrases.with_cautions(replace(result, warnings=shared_doubts(result)), finding)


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


def in_units(result: Result, *columns: str) -> list[pl.Series]:
    """In the finding's units, and all with the decimals that give the first two columns three digits."""
    table, factor = result.table, phrases.change_axis(result)[1]
    sizes = [abs(value) for column in columns[:2] for value in table[column].drop_nulls()]
    places = min(12, max(0, 2 - Decimal(factor * max(sizes, default=0)).adjusted()))
    return [
        pl.Series(
            [None if v is None else Decimal(f"{factor * v:z.{places}f}") for v in table[column]],
            dtype=pl.Decimal(38, places),
        )
        for column in columns
    ]


def said_of(rows: list[dict[str, Any]], column: str) -> list[str]:
    """Each text of a column once, after the variables of which it is said."""
    alike: dict[str, list[Row]] = {}
    for row in rows:
        alike.setdefault(row[column], []).append(row)
    return [f"{listed(_names(group), most=MOST_POINTS)}: {text}" for text, group in alike.items()]


def cut_short(points: list[str]) -> list[str]:
    more = len(points) - MOST_POINTS
    return points if more <= 1 else [*points[:MOST_POINTS], f"{more:,} more are in the answer's JSON."]


def _names(rows: Iterable[Row]) -> list[str]:
    return list(dict.fromkeys(row["treatment"] for row in rows))


def _percent(share: float | None) -> str | None:
    return None if share is None else f"{rounded(100 * share, 2)}%"


def _undone(row: Row) -> Row:
    """Going from the level to the baseline."""
    flipped = {"estimate": "estimate", "conf_low": "conf_high", "conf_high": "conf_low"}
    return {column: row[other] and -row[other] for column, other in flipped.items()}


def _about(names: list[str], one: str, several: str, more: str = "") -> str:
    return f"{listed(names, most=MOST_NAMED)} {several if names[1:] else one}{more}." if names else ""


def _is_clear(row: Row) -> bool:
    """With no interval, as under `estimator="pdp"`, the estimate is all there is to go by."""
    return bool(row["estimate"]) and (row["conf_low"] is None or row["conf_low"] * row["conf_high"] > 0)
