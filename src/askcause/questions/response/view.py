"""How the answer to `Response` is shown."""

from collections.abc import Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.core.style import FAINT, GREY, PALETTE, drawing
from askcause.core.words import label, listed, shown
from askcause.questions.response.brief import response_brief
from askcause.questions.response.question import Response, ResponseResult
from askcause.report.brief import Brief
from askcause.report.phrases import (
    conditions,
    group_of,
    interval_name,
    interval_text,
    no_path,
    outcome,
    outcome_level,
    sentence,
    tupled,
    with_cautions,
)
from askcause.report.plots import part_drawn
from askcause.report.result import Row
from askcause.report.tables import Unit
from askcause.report.view import Section, View, plan_sections

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


MOST_GROUPS_TOLD, MOST_VALUES_TOLD, MOST_TICKS = 3, 3, 25


class ResponseView(View):
    result: ResponseResult
    question: Response

    def title(self) -> str:
        return f"The response of {self.question.on} to {listed(self.question.treatments)}"

    def finding(self) -> str:
        if (plan := self.result.plan) and not plan.has_effect:
            return no_path(self.result, self._treatment, " at any value")
        return with_cautions(self.result, " ".join([self._found(), *self._best()]))

    def _found(self) -> str:
        curves = self._curves()
        if len(curves) <= MOST_GROUPS_TOLD:
            return " ".join(self._told(rows, first=not place) for place, rows in enumerate(curves))
        low, *_, high = sorted(self.result.table.to_dicts(), key=lambda row: row["estimate"])
        ends = [f"{self._point(row)} where {conditions(group_of(self.result, row))}" for row in (low, high)]
        told = sentence(
            f"{self._whom({})}with {self._treatment} set for every row, {outcome(self.result)} would range "
            f"over {len(curves):,} groups from {ends[0]} to {ends[1]}."
        )
        if self.result.exact:
            return told
        return f"{told} Chance alone spreads estimates apart, so the two ends tend to overstate the range."

    def _best(self) -> list[str]:
        """Where the outcome is highest, and where it is lowest if a dose turns there."""
        highest, lowest = self.result.best("highest"), self.result.best("lowest")
        if not highest or len(highest) > MOST_GROUPS_TOLD or len(self._curves()[0]) <= 2:
            return []
        told = []
        for high, low in zip(highest, lowest, strict=True):
            goal, row = ("lowest", low) if _is_peak(low) and not _is_peak(high) else ("highest", high)
            group = conditions(group_of(self.result, row))
            opening = f"where {group}, " * bool(group)
            told.append(
                sentence(f"{opening}it is {goal} at {shown(tupled(row['level']))}{self._doubt(row)}.")
            )
        return told

    def _doubt(self, best: Row) -> str:
        low, high, rivals = best["level_low"], best["level_high"], list(map(tupled, best["rivals"]))
        if best["conf_low"] is None:
            return ", with no interval for that"
        if not self._continuous:
            how = "ties with it" if self.result.exact else "may do as well"
            return f", though {listed(rivals, 'or', most=5)} {how}" if rivals else ""
        if low is None and high is None:
            return ", but the data allow that to be at any value"
        ends = f"{shown(low)} to {shown(high)}"
        if low is None or high is None:
            ends = f"{shown(high)} or less" if low is None else f"{shown(low)} or more"
        return f" ({interval_name(self.result.confidence)} for that value: {ends})"

    def brief(self) -> Brief:
        return response_brief(self.result, self._curves(), self._whom({}))

    def units(self) -> Mapping[str, Unit]:
        return dict.fromkeys([*super().units(), "band_low", "band_high"], "level")

    def table(self) -> pl.DataFrame:
        return super().table().drop("baseline")

    def table_note(self) -> str:
        return (
            f"estimate is {outcome(self.result)} if every row were given that level. "
            "To compare two levels, with an interval for their difference, ask for an Effect."
        )

    def sections(self) -> list[Section]:
        result, many = self.result, len(self._curves()) > MOST_GROUPS_TOLD
        rows = [
            {name: shown(one) for name, one in group_of(result, row).items()}
            | {"highest at": f"{shown(tupled(row['level']))}{self._doubt(row)}"}
            for row in (result.best("highest") if many else ())
        ]
        best = [Section("The best value in each group", table=pl.DataFrame(rows))] if rows else []
        return [*best, *plan_sections(result.plan)]

    def caption(self) -> str:
        table, name, notes = self.result.table, interval_name(self.result.confidence), []
        if not self.result.exact and table["conf_low"].is_not_null().any():
            notes.append(
                f"The darker band is the {name} at each value alone; the lighter one holds for all the "
                "marked values at once."
                if self._continuous
                else f"Dots are estimates, and bars their {name}s."
            )
        if self.result.ice is not None:
            notes.append(
                "Thin lines are the outcome model's predictions for a few rows drawn at random (ICE curves)."
            )
        if any(map(_is_peak, self.result.best("highest"))):
            notes.append(f"A ring marks a peak, and the level bar its {name}.")
        if self._continuous:
            notes.append("The bars below show where the rows lie.")
        return " ".join(notes)

    def plot(self) -> "Figure":
        curves = self._curves()
        with drawing(7.5, 4.8) as figure:
            if self._continuous:
                axes, below = figure.subplots(2, sharex=True, height_ratios=(7, 1))
            else:
                axes = below = figure.subplots()
            drawn = curves[: len(PALETTE)]
            for place, rows in enumerate(drawn):
                self._draw_curve(axes, rows, place, len(drawn))
            if self._continuous:
                self._draw_doses(below)
            else:
                self._name_levels(axes, curves[0])
            below.set_xlabel(label(f"{self._treatment}, set for every row", 70))
            axes.set_ylabel(label(sentence(outcome(self.result)) + " (%)" * (self._factor == 100), 44))
            axes.grid(axis="y")
            self._frame(axes, drawn)
            if self.result.groups:
                figure.legend(loc="outside right center")
            heading = sentence(f"{self._whom({})}t{self.title()[1:]}")
            axes.set_title(label(heading + part_drawn(len(drawn), len(curves), "groups"), 70))
        return figure

    @property
    def _treatment(self) -> str:
        return listed(self.question.treatments)

    @property
    def _continuous(self) -> bool:
        """Whether there is a curve to draw, rather than separate levels."""
        return bool(self.result.continuous) and self.result.table["level"].n_unique() > 1

    @property
    def _factor(self) -> int:
        return 1 if self.result.event is None else 100

    def _curves(self) -> list[list[Row]]:
        """The rows of each group. Each holds its `position` in the table and its `group`."""
        curves: dict[tuple[Any, ...], list[Row]] = {}
        for position, row in enumerate(self.result.table.to_dicts()):
            group = group_of(self.result, row)
            curves.setdefault(tuple(group.values()), []).append(row | {"position": position, "group": group})
        return list(curves.values())

    def _draw_curve(self, axes: "Axes", rows: list[Row], place: int, groups: int) -> None:
        def column(name: str) -> Floats:
            return np.asarray(self._factor * np.array([row[name] for row in rows], dtype=float))

        colour, name = PALETTE[place], label(conditions(rows[0]["group"]), 24)
        if self._continuous:
            x = np.array([row["level"] for row in rows], dtype=float)
            for bounds, alpha in (("band", 0.12), ("conf", 0.25)):
                axes.fill_between(
                    x,
                    column(f"{bounds}_low"),
                    column(f"{bounds}_high"),
                    color=colour,
                    alpha=alpha,
                    linewidth=0,
                )
            style: dict[str, Any] = {"markersize": 3.5}
        else:
            x = np.arange(len(rows)) + 0.06 * (place - (groups - 1) / 2)
            axes.vlines(x, column("conf_low"), column("conf_high"), color=colour, linewidth=2.2, zorder=3)
            # A line would suggest an order that categories lack.
            ordered = isinstance(rows[0]["level"], int | float)
            style = {"markersize": 8, "markeredgecolor": "white", "linestyle": "-" if ordered else "none"}
        axes.plot(x, column("estimate"), marker="o", color=colour, linewidth=2, label=name, zorder=4, **style)
        if self._continuous and (best := self.result.best("highest")):
            _mark_peak(axes, best[place], self._factor, colour)
        if (ice := self.result.ice) is not None:
            own = ice.filter(pl.col("row").is_in([row["position"] for row in rows]))
            lines = np.unique(own["prediction"].to_numpy().reshape(-1, len(rows)), axis=0)
            axes.plot(
                x,
                self._factor * lines.T,
                color=colour if groups > 1 else GREY,
                alpha=0.3,
                linewidth=0.6,
                zorder=1,
            )

    def _frame(self, axes: "Axes", curves: list[list[Row]]) -> None:
        """Let the farthest ICE curves run off the picture, lest they flatten the answer."""
        if (ice := self.result.ice) is None:
            return
        bounds = ("estimate", "conf_low", "conf_high", "band_low", "band_high")
        own = [row[name] for rows in curves for row in rows for name in bounds if row.get(name) is not None]
        seen = self._factor * np.array([*own, *np.quantile(ice["prediction"].to_numpy(), (0.1, 0.9))])
        if margin := 0.08 * np.ptp(seen):
            axes.set_ylim(seen.min() - margin, seen.max() + margin)

    def _draw_doses(self, axes: "Axes") -> None:
        bins = self.result.doses
        assert bins is not None
        left, right = axes.get_xlim()
        axes.bar(
            bins["low"],
            bins["share"],
            bins["high"] - bins["low"],
            align="edge",
            color=FAINT,
            edgecolor=GREY,
            linewidth=0.3,
        )
        axes.set(xlim=(left, right), yticks=[], ylabel="Rows")
        axes.spines["left"].set_visible(False)

    def _name_levels(self, axes: "Axes", rows: list[Row]) -> None:
        step = -(-len(rows) // MOST_TICKS)
        names = [label(shown(tupled(row["level"])), 16, 2) for row in rows[::step]]
        crowded = max(map(len, names)) * len(names) > 70
        axes.set_xticks(range(0, len(rows), step), names, rotation=90 if crowded else 0)
        axes.set_xlim(-0.4, len(rows) - 0.6)

    def _told(self, rows: list[Row], *, first: bool) -> str:
        subject = outcome(self.result) if first else "it"
        opening = (
            f"{self._whom(rows[0])}with {self._treatment} set for every row, "
            if first
            else self._whom(rows[0])
        )
        if len(rows) <= MOST_VALUES_TOLD:
            return sentence(f"{opening}{subject} would be {listed(map(self._point, rows))}.")
        low, *_, high = sorted(rows, key=lambda row: row["estimate"])
        if not self._continuous:
            told = f"{subject} would range from {self._point(low)} to {self._point(high)}"
        else:
            told = (
                f"{subject} would go from {self._point(rows[0])} to {self._point(rows[-1])}{self._turn(rows)}"
            )
        return sentence(f"{opening}{told}.")

    def _turn(self, rows: list[Row]) -> str:
        """A peak or a trough, if the band sets it clear of both ends."""
        known = [row for row in rows if row["band_low"] is not None]
        if len(known) < 3:
            return ""
        ends, (low, *_, high) = (known[0], known[-1]), sorted(known, key=lambda row: row["estimate"])
        turns = []
        if all(high["band_low"] > end["band_high"] for end in ends):
            turns.append(f"a peak of {self._point(high)}")
        if all(low["band_high"] < end["band_low"] for end in ends):
            turns.append(f"a trough of {self._point(low)}")
        return f", by way of {listed(turns)}" if turns else ""

    def _point(self, row: Row) -> str:
        """`56.9% at 1 (95% interval 55.0% to 58.8%)`."""
        point = f"{outcome_level(self.result, row['estimate'])} at {shown(tupled(row['level']))}"
        doubt = interval_text(self.result, row, partial(outcome_level, self.result))
        return point if self.result.exact else f"{point} ({doubt})"

    def _whom(self, row: Row) -> str:
        given = conditions({**(self.question.where or {}), **row.get("group", {})})
        return f"where {given}, " if given else ""


def _is_peak(best: Row) -> bool:
    return best["level_low"] is not None and best["level_high"] is not None


def _mark_peak(axes: "Axes", best: Row, factor: int, colour: str) -> None:
    if _is_peak(best):
        height = factor * best["estimate"]
        axes.plot(
            [best["level_low"], best["level_high"]], [height] * 2, "|-", linewidth=1, color=colour, zorder=5
        )
        axes.plot(best["level"], height, "o", markersize=10, fillstyle="none", color=colour, zorder=5)
