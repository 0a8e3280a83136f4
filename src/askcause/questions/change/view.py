"""A change in words, and as a waterfall."""

import datetime
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
import polars as pl

from askcause.core.style import BLUE, GREY, INK, ORANGE, drawing
from askcause.core.words import counted, label, listed, rounded
from askcause.questions.change.question import Change, ChangeResult
from askcause.report import phrases
from askcause.report.assumptions import GRAPH_HOLDS
from askcause.report.brief import Bar, Brief, change_chart, in_counts, quantity, sign_of
from askcause.report.plots import headline, height_for, label_rows
from askcause.report.result import Row
from askcause.report.view import Section, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_TOLD, MOST_DRAWN, MOST_MOVES = 3, 14, 20
LARGE = 0.1  # of the greatest share
INHERITED = 0.25  # of a move, before it is worth saying that its causes account for some


class ChangeView(View):
    result: ChangeResult
    question: Change

    def title(self) -> str:
        before, after = self.result.sides
        return f"Why {self.question.on} changes from {before} to {after}"

    def finding(self) -> str:
        told = [self._whole(), *self._mix(), self._own()]
        return phrases.with_cautions(self.result, " ".join(told))

    def table(self) -> pl.DataFrame:
        return self.result.table.select("variable", "estimate") if self.result.exact else self.result.table

    def table_note(self) -> str:
        return (
            "Each row is the part of the difference that comes from a change in how that variable follows "
            f"from its own causes, with all that this passes on to {self.question.on}. The rows add up to "
            "the whole difference."
        )

    def sections(self) -> list[Section]:
        moves = self.result.moves.to_dicts()
        points = [f"{self._moved(move, 'The')}." for move in moves[:MOST_MOVES]]
        points += [f"{counted(len(moves) - MOST_MOVES, 'more variable')} are in moves."] * (
            len(moves) > MOST_MOVES
        )
        return [
            Section("What moved", points=points),
            Section("How to read the shares", points=self._readings()),
        ]

    def assumptions(self) -> list[str]:
        if self.result.exact:
            return super().assumptions()
        return [GRAPH_HOLDS, "Each column is recorded in the same way on both sides."]

    def brief(self) -> Brief:
        result, (*causes, own) = self.result, self._rows
        whole, mix = result.total("change"), result.total("mix")
        before, after = self._means()
        went = f"{phrases.sentence(quantity(result))} went from {before} to {after}"
        lead = max([mix, own], key=lambda row: abs(row["estimate"]))
        why = "the same kind of row behaves differently"
        if lead is mix:
            why = "the mix changed" + "".join(
                f", above all in {row['variable']}" for row in self._large()[:1]
            )
        if not sign_of(lead):
            advice = f"{went}, and no one cause of that stands out from chance."
        elif sign_of(mix) * sign_of(own) < 0:
            advice = (
                f"{went}: a change in the mix and a change in how the same kind of row behaves pull apart."
            )
        else:
            advice = f"{went}, mostly because {why}."
        counts = in_counts(result, whole, result.sizes and result.sizes[1])
        bars = [Bar.of(row["variable"], row, "mix") for row in self._fewer(causes)]
        bars += [Bar.of(own["variable"], own, "like for like"), Bar.of("In all", whole)]
        return Brief(
            advice,
            counts and f"With {self.result.sides[1]}, that is {counts}.",
            None if result.exact else bool(sign_of(lead)),
            [f"{self._moves_of(row, 'The')}." for row in self._large()],
            change_chart(result, bars),
        )

    def caption(self) -> str:
        lines = f" Thin lines are their {phrases.interval_name(self.result.confidence)}s." * (
            not self.result.exact
        )
        return f"Each bar starts where the one above it ends. They lead from one mean to the other.{lines}"

    def plot(self) -> "Figure":
        result, (*causes, own) = self.result, self._rows
        rows, factor = [*self._fewer(causes), own], phrases.change_axis(result)[1]
        start, end = (result.total(term)["estimate"] for term in ("baseline", "level"))
        sizes, lows, highs = (
            factor * np.array([row.get(column) for row in rows], dtype=float)
            for column in ("estimate", "conf_low", "conf_high")
        )
        edges = factor * start + np.concatenate([[0], np.cumsum(sizes)])
        starts, heights, last = edges[:-1], np.arange(1, len(rows) + 1), len(rows) + 1
        with drawing(7.5, height_for(last + 1) + 0.4) as figure:
            axes = figure.subplots()
            axes.vlines(edges, np.arange(last), np.arange(last) + 1, color=GREY, linewidth=0.8, zorder=1)
            if causes:
                axes.barh(heights[:-1], sizes[:-1], 0.6, starts[:-1], color=BLUE, label="The mix changed")
            axes.barh(
                last - 1, sizes[-1], 0.6, starts[-1], color=ORANGE, label="The same kind of row differs"
            )
            axes.hlines(heights, starts + lows, starts + highs, color=INK, linewidth=1.2)
            axes.plot(edges[[0, -1]], [0, last], "D", color=INK, markersize=8)
            names = [*(row["variable"] for row in rows[:-1]), f"{own['variable']}, like for like"]
            label_rows(axes, [self.result.sides[0], *names, self.result.sides[1]])
            shares = [phrases.change(result, row["estimate"], unit=False) for row in rows]
            numbers = [phrases.outcome_level(result, start), *shares, phrases.outcome_level(result, end)]
            margin = axes.secondary_yaxis("right")
            margin.set_ticks(range(last + 1), numbers)
            margin.tick_params(length=0)
            margin.spines["right"].set_visible(False)
            axes.use_sticky_edges = False
            axes.margins(x=0.05)
            axes.set_xlabel(label(phrases.sentence(phrases.outcome(result)) + " (%)" * (factor != 1), 56))
            figure.legend(loc="outside lower center", ncols=2)
            headline(figure, self.title())
        return figure

    @property
    def _rows(self) -> list[Row]:
        return list(self.result.table.to_dicts())

    def _means(self) -> list[str]:
        return [
            phrases.outcome_level(self.result, self.result.total(t)["estimate"])
            for t in ("baseline", "level")
        ]

    def _whole(self) -> str:
        whole, (before, after) = self.result.total("change"), self._means()
        chance = ", which chance could explain" * (not self.result.exact and not sign_of(whole))
        subject, (first, second) = phrases.sentence(phrases.outcome(self.result)), self.result.sides
        moved = f"from {before} with {first} to {after} with {second}"
        return f"{subject} goes {moved}: {self._size(whole)}{chance}."

    def _mix(self) -> list[str]:
        if len(self._rows) == 1:
            return []
        mix, large = self.result.total("mix"), self._large()
        shares = [
            f"{row['variable']} gives {self._size(row, unit=False)}: {self._moves_of(row)}." for row in large
        ]
        if not sign_of(mix):
            unclear = "nothing" if self.result.exact else f"nothing clear: {self._size(mix, unit=False)}"
            return [f"In all, the mix of rows accounts for {unclear}.", *shares]
        opening = f"The mix of rows changed, which accounts for {self._size(mix, unit=False)}"
        if large and len(self._rows) == 2:
            return [f"{opening}: {self._moves_of(large[0])}."]
        return [f"{opening}.", *shares]

    def _own(self) -> str:
        own, on = self._rows[-1], self.question.on
        size, rest = self._size(own, unit=False), "also holds whatever the graph leaves out"
        if peers := self.result.mechanisms[-1][:-1]:
            return (
                f"{on} shares a hidden cause with {listed(peers)}, so their changes cannot be told apart. "
                f"Together they give {size}, which {rest}."
            )
        if len(self._rows) == 1:
            return f"The graph gives {on} no observed cause, so all of this is its own share, which {rest}."
        if sign_of(own):
            return f"The same kind of row behaves differently, which accounts for {size}; this share {rest}."
        alike = "behaves as before" if self.result.exact else "shows no clear difference"
        return f"The same kind of row {alike}: the share of {on} itself, which {rest}, is {size}."

    def _large(self) -> list[Row]:
        """The causes whose shares are clear and not small, the greatest first."""
        least = LARGE * max(abs(row["estimate"]) for row in self._rows)
        large = [row for row in self._rows[:-1] if sign_of(row) and abs(row["estimate"]) >= least]
        return sorted(large, key=lambda row: -abs(row["estimate"]))[:MOST_TOLD]

    def _fewer(self, causes: Sequence[Row]) -> list[Row]:
        """In order, with the smallest of very many as one."""
        if len(causes) <= MOST_DRAWN:
            return list(causes)
        small = sorted(causes, key=lambda row: -abs(row["estimate"]))[MOST_DRAWN - 1 :]
        others = {"variable": f"{len(small)} others", "estimate": sum(row["estimate"] for row in small)}
        return [*(row for row in causes if row not in small), others]

    def _size(self, row: Row, *, unit: bool = True) -> str:
        if self.result.exact:
            return phrases.change(self.result, row["estimate"], unit=unit)
        return phrases.estimated(self.result, row, unit=unit)

    def _moves_of(self, row: Row, the: str = "the") -> str:
        first, *others = self.result.moves.filter(pl.col("row") == row["variable"]).to_dicts()
        return self._moved(first, the) + ", which of these variables seems to matter most" * bool(others)

    def _moved(self, move: Row, the: str) -> str:
        name, measure = move["variable"], move["measure"]
        before, after, alone = (_spelled(move, when) for when in ("before", "after", "alone"))
        subject = {"share": f"{name} = {move['value']}", "spread": f"{the} standard deviation of {name}"}
        went = f"went from {before} to {after}" if before != after else f"stayed at {before}"
        told = f"{subject.get(measure, f'{the} mean of {name}')} {went}{' of rows' * (measure == 'share')}"
        inherited = abs(move["after"] - move["alone"]) > INHERITED * abs(move["alone"] - move["before"])
        return told + f" ({alone} had its causes stayed as they were)" * (inherited and alone != after)

    def _readings(self) -> list[str]:
        on, between, graph = self.question.on, self.question.between, self.result.graph
        points = [
            self.table_note(),
            f"The row of {on} is the difference between rows that are alike in its causes. Any cause that "
            "the graph leaves out, and any change in how the outcome is recorded, ends up there.",
        ]
        if joint := [members for members in self.result.mechanisms if len(members) > 1]:
            why = (
                "are in one stage, and so may share hidden causes"
                if graph.stages
                else "are linked by hidden causes"
            )
            remedy = "split that stage" if graph.stages else "draw that in place of the hidden cause"
            points.append(
                f"Variables that {why}, such as {listed(joint[0])}, cannot be told apart and have one row. "
                f"If one comes first, {remedy}."
            )
        if between in graph.nodes:
            points.append(
                f"{between} is in the graph, but only splits the rows: what it does shows in the shares of "
                "the variables that it acts on. Causes of it that the split relates have one row together."
            )
        if self.result.sizes:
            (first, second), (before, after) = self.result.sizes, self.result.sides
            points.append(
                f"The table has {counted(first, 'row')} with {before}, and {second:,} with {after}."
            )
        return points


def _spelled(move: Row, when: str) -> str:
    """With the digits that it takes to show the move."""
    value, gap = move[when], abs(move["after"] - move["before"])
    if move["measure"] == "share":
        return f"{value:.{0 if gap >= 0.05 else 1}%}"
    if move["measure"] == "date":
        return str(datetime.date(1970, 1, 1) + datetime.timedelta(days=round(value)))
    return rounded(value, 3 if gap >= 0.05 * abs(move["before"]) else 4)
