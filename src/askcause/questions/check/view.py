"""How the answer to `Check` is shown."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import polars as pl

from askcause.core.style import GREY, RED, drawing
from askcause.core.words import counted, label, listed
from askcause.questions.check.question import CheckResult
from askcause.report.brief import Bar, Brief, Chart, Sureness
from askcause.report.phrases import grouped
from askcause.report.plots import headline, height_for, label_rows, part_drawn
from askcause.report.view import Section, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_TOLD, MOST_SHOWN = 3, 15
_STRENGTHS = ((0.05, "very weak"), (0.1, "weak"), (0.3, "moderate"), (float("inf"), "strong"))


class CheckView(View):
    result: CheckResult

    def title(self) -> str:
        return "The graph against the table"

    def finding(self) -> str:
        tests, failed = self.result.table.height, int(self.result.table["violated"].sum())
        if not self.result.implied:
            return (
                "This graph implies no independence among its observed variables, so there is nothing to "
                "test. The table can neither contradict nor support it."
            )
        if not tests:
            return "This table can test nothing that the graph implies, so it says nothing about the graph."
        if not failed:
            return (
                f"The table does not contradict the graph: no failure in {counted(tests, 'test')} of the "
                "independences that it implies. That does not prove it right: the tests cannot see a hidden "
                "common cause of two joined variables, nor many reversed arrows."
            )
        pairs = [f"{_pair(edge)} ({_strength(edge['strength'])})" for edge in self.result.missing[:MOST_TOLD]]
        more = len(self.result.missing) - MOST_TOLD
        rest = f"; and in {counted(more, 'more place')}" if more > 0 else ""
        return (
            f"The table contradicts the graph in {failed:,} of {counted(tests, 'test')}. An edge seems to be "
            f"missing between {'; between '.join(pairs)}{rest}.{self._verdict()}"
        )

    def brief(self) -> Brief:
        tests, graph = self.result.table.height, "the graph, the map of what causes what"
        bars = [
            Bar(
                _claim(row),
                row["strength"],
                note="contradicts the graph" if row["violated"] else "may be chance",
            )
            for row in self.result.table.to_dicts()
        ]
        chart = (
            Chart("Links that the graph says are 0, on a scale up to 1", bars, "{:.2f}".format)
            if bars
            else None
        )
        if self.result.table["violated"].any():
            pairs = "; ".join(map(_pair, self.result.missing[:MOST_TOLD]))
            return Brief(
                f"Mend {graph}: the table shows links that it leaves out.",
                f"The clearest: {pairs}.{self._verdict()}",
                chart=chart,
                sureness=Sureness("firm", "Clear", "It is more than chance would explain."),
            )
        return Brief(
            f"Keep {graph}: the table shows no link that it leaves out."
            if tests
            else f"Judge {graph}, by what you know: the table cannot test it.",
            chart=chart,
            sureness=Sureness(
                "open", "No proof", "A table can show a graph to be wrong, but never to be right."
            ),
        )

    def assumptions(self) -> list[str]:
        return []

    def _verdict(self) -> str:
        """Whether it matters for the question asked."""
        plan = self.result.plan
        if plan is None:
            return ""
        subject = f"plan for {listed(plan.estimand.treatments)} on {plan.estimand.on}"
        ways = [way for edge in self.result.missing for way in edge["consequences"]]
        if not (changing := [way["edge"] for way in ways if way["changes"]]):
            if all(edge["consequences"] for edge in self.result.missing):
                return f" The {subject} stays valid whichever one of these edges is added."
            return f" Whether the {subject} stays valid cannot be told until the graph is mended."
        if len(changing) == len(ways):
            return f" The {subject} would change, so mend the graph before you trust its answer."
        return f" The {subject} would change if the graph had {listed(changing, 'or')}."

    def table(self) -> pl.DataFrame:
        rows = self.result.table.head(MOST_SHOWN)
        given = [", ".join(names) or "nothing" for names in rows["given"].to_list()]
        p_values = ["< 0.0001" if p < 1e-4 else f"{p:.2g}" for p in rows["p_value"]]
        return rows.with_columns(
            given=pl.Series(given, dtype=pl.String),
            p_value=pl.Series(p_values, dtype=pl.String),
            strength=pl.Series([f"{strength:.3f}" for strength in rows["strength"]], dtype=pl.String),
            violated=pl.when("violated").then(pl.lit("yes")).otherwise(pl.lit("no")),
        )

    def table_note(self) -> str:
        return (
            "The graph says that x and y are unrelated once given is held fixed. strength is the clearest "
            "correlation that remains between them, from 0 to 1. p_value allows for the number of tests."
        )

    def sections(self) -> list[Section]:
        sections = []
        if self.result.missing:
            advice = (
                "A failed test shows that two variables are linked, not which way: by an arrow, by a hidden "
                "common cause (<->), or because an arrow nearby is reversed."
            )
            points = [_told(edge) for edge in self.result.missing]
            explained = sum(1 + len(edge["accounts_for"]) for edge in self.result.missing)
            if (left := int(self.result.table["violated"].sum()) - explained) > 0:
                points.append(f"These edges leave {counted(left, 'failure')} unexplained.")
            sections.append(Section("Missing edges", [advice], points))
        if plan := self.result.plan:
            sections.append(Section("The plan as the graph stands", [plan.method]))
        if (more := self.result.table.height - MOST_SHOWN) > 0:
            rest = f"The answer's table and its JSON hold {counted(more, 'more test')}, with weaker evidence."
            sections.append(Section("Other tests", [rest]))
        return sections

    def caption(self) -> str:
        if self.result.table.is_empty():
            return ""
        return "The graph says that each of these correlations is zero, but for chance."

    def plot(self) -> "Figure":
        rows = self.result.table.head(MOST_SHOWN).to_dicts()
        with drawing(7.5, height_for(len(rows)) + 0.4) as figure:
            axes = figure.subplots()
            if not rows:
                axes.set_axis_off()
                axes.text(0.5, 0.5, label(self.finding(), 70, 5), ha="center", va="center")
                return figure
            for violated, colour, name in (
                (True, RED, "contradicts the graph"),
                (False, GREY, "may be chance"),
            ):
                if bars := {
                    at: row["strength"] for at, row in enumerate(rows) if row["violated"] == violated
                }:
                    axes.barh(list(bars), list(bars.values()), 0.6, color=colour, label=name)
            label_rows(axes, [_claim(row) for row in rows])
            axes.set_xlim(0, max(0.2, 1.05 * max(row["strength"] for row in rows)))
            axes.set_xlabel("Correlation that remains (the graph says 0)")
            axes.legend(loc="lower left", bbox_to_anchor=(0, 1), ncols=2, borderaxespad=0)
            part = part_drawn(len(rows), self.result.table.height, "tests", "clearest")
            headline(figure, self.title() + part)
        return figure


def _pair(row: Mapping[str, Any]) -> str:
    return f"{row['x']} and {row['y']}"


def _claim(row: Mapping[str, Any]) -> str:
    return _pair(row) + f", given {listed(row['given'], most=3)}" * bool(row["given"])


def _strength(strength: float) -> str:
    word = next(word for bound, word in _STRENGTHS if strength < bound)
    return f"a {word} link: correlation {strength:.2g}"


def _told(edge: Mapping[str, Any]) -> str:
    sentences = [f"{_pair(edge)} ({_strength(edge['strength'])})."]
    if others := [f"{x} with {y}" for x, y in edge["accounts_for"]]:
        sentences.append(f"An edge here could also account for {listed(others, most=4)}.")
    ways = {way["edge"]: way["becomes"] or "" for way in edge["consequences"]}
    for becomes, edges in sorted(grouped(ways).items()):
        outcome = f"changes: {becomes[0].lower()}{becomes[1:]}" if becomes else "stays valid."
        sentences.append(f"With {listed(edges, 'or')}, the plan {outcome}")
    return " ".join(sentences)
