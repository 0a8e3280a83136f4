"""`PossibleEffects`: an `Effect` for each way to direct the graph, each by its own plan."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from askcause.core.errors import InputError
from askcause.core.notices import Notice, merged, sources_of
from askcause.core.progress import tracked
from askcause.core.style import drawing
from askcause.core.words import label, shown
from askcause.graph import as_graph
from askcause.graph.picture import plot_graph
from askcause.identify.partial import ways_to_direct
from askcause.identify.plans import GRAPH_IS_RIGHT, Plan
from askcause.identify.problem import check_names, checked_adjust
from askcause.questions.arguments import (
    Event,
    Level,
    Treatment,
    Variable,
)
from askcause.questions.base import Inquiry, Kind, TreatmentQuestion, plan
from askcause.questions.effect.estimation import effect_by
from askcause.questions.effect.question import Effect
from askcause.report import phrases
from askcause.report.answer import ManyPlansAnswer
from askcause.report.brief import Bar, Brief, Sureness, change_chart, quantity, sign_of, worth_doing
from askcause.report.phrases import outcome
from askcause.report.plots import draw_intervals, headline, height_for, label_rows, part_drawn
from askcause.report.result import Result, Row
from askcause.report.view import Section, View, plan_sections

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_WAYS = 64
MOST_TOLD, MOST_DRAWN = 3, 40


@dataclass(frozen=True)
class PossibleEffects(TreatmentQuestion):
    """The effects that a partly directed graph allows: one for each way to direct the edges that matter.

    More than 64 ways, or a PAG, is refused.

    Args:
        treatment: The variable to change.
        on: The outcome.
        level: As for `Effect`.
        baseline: As for `Effect`.
        event: As for `Effect`.
    """

    title: ClassVar[str] = "possible_effects"
    treatment: Treatment
    on: Variable
    _: KW_ONLY
    level: Level | None = None
    baseline: Level | None = None
    event: Event | None = None


@dataclass(frozen=True, eq=False, kw_only=True)
class PossibleEffectsResult(Result):
    """The rows of an effect for each of the `plans`, whose key is in the column `assuming`."""

    plan_per_row: ClassVar[bool] = True
    question: PossibleEffects


def possible_plans(
    question: PossibleEffects, graph: object, *, adjust: str | Iterable[str] = "optimal"
) -> dict[str, Plan]:
    """One plan for each way to direct the edges that matter, under the text of what it assumes."""
    drawn, effect = as_graph(graph), Effect(**question.arguments())
    check_names(question.variables, drawn)
    if drawn.kind == "pag":
        raise InputError(
            "PossibleEffects needs a graph of -> and -- edges. This one is a PAG: it allows hidden causes, "
            "with which the effect may be anything, however its edges are directed. Ask for the Effect, "
            "which is answered where an adjustment set exists."
        )
    ways = list(islice(ways_to_direct(effect.estimand, drawn), MOST_WAYS + 1))
    if len(ways) > MOST_WAYS:
        raise InputError(
            f"The edges at {question.treatment} can be directed in more than {MOST_WAYS} ways that matter, "
            "each with a model of its own. Direct some of them first."
        )
    adjust = checked_adjust(adjust)
    return {
        ", ".join(map(str, assumed)) or "the graph as drawn": plan(effect, directed, adjust=adjust)
        for assumed, directed in ways
    }


def estimate_possible_effects(question: PossibleEffects, inquiry: Inquiry) -> PossibleEffectsResult:
    graph, table, settings = inquiry.graph, inquiry.table, inquiry.settings
    plans = possible_plans(question, graph, adjust=inquiry.adjust)
    rows = table.count({name for plan in plans.values() for name in plan.columns})
    results = {
        assuming: effect_by(plans[assuming], rows, settings)
        for assuming in tracked(plans, "Estimating each way to direct the graph")
    }
    tables = [
        result.table.insert_column(3, pl.lit(assuming).alias("assuming"))
        for assuming, result in results.items()
    ]

    def attributed(remark: Notice | str, ways: list[str]) -> str:
        """With the assumptions under which it was made, unless it was made under all."""
        more = f" (and in {len(ways) - 2} more ways)" if len(ways) > 2 else ""
        return (
            str(remark) if len(ways) == len(plans) else f"Assuming {'; or '.join(ways[:2])}{more}: {remark}"
        )

    method = sources_of({assuming: result.method for assuming, result in results.items()})
    return PossibleEffectsResult(
        question=question,
        graph=graph,
        table=pl.concat(tables, how="vertical_relaxed"),
        plans=plans,
        warnings=merged({assuming: result.warnings for assuming, result in results.items()}, attributed),
        event=next(iter(results.values())).event,
        confidence=settings.confidence,
        method=tuple(attributed(sentence, ways) for sentence, ways in method.items()),
        readings={name: column.reading for name, column in rows.columns.items()},
    )


class PossibleEffectsView(View):
    result: PossibleEffectsResult
    question: PossibleEffects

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

    def brief(self) -> Brief:
        result, cause, levels = self.result, self.question.treatment, self._by_level()
        rows = [row for level in levels for row in level]
        signs, baseline = set(map(sign_of, rows)), shown(rows[0]["baseline"])
        clear, sureness = signs in ({1}, {-1}), None
        advice = f"Do not count on {cause} to change {quantity(result)}"
        if clear:
            level = "another value" if levels[1:] else shown(rows[0]["level"])
            always = ", whichever way the uncertain arrows point" * (len(result.plans) > 1)
            advice = worth_doing(
                result, f"Setting {cause} to {level} rather than {baseline}", max(signs), always
            )
        elif len(result.plans) > 1 and signs != {0}:
            advice += " until you know which way the uncertain arrows of the graph point."
            sureness = Sureness("open", "Not settled", "More rows of this kind would not settle it.")
        else:
            advice += "."
        bars = [Bar.of(", ".join(self._lines(row, with_level=len(levels) > 1)), row) for row in rows]
        chart = change_chart(result, bars, "An arrow means “causes”.")
        return Brief(advice, clear=clear, chart=chart, sureness=sureness)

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
        return not self.result.plans[row["assuming"]].has_effect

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
        names = [
            "\n".join(label(line, 44, 2) for line in self._lines(row, with_level=len(levels) > 1))
            for row in rows
        ]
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

    def _lines(self, row: Row, *, with_level: bool) -> list[str]:
        """One line for each arrow."""
        arrows = f"if {row['assuming']}".split(", ") if len(self.result.plans) > 1 else ["as drawn"]
        return [f"set to {shown(row['level'])}"] * with_level + arrows


class PossibleEffectsAnswer(ManyPlansAnswer):
    """A row for each level and each way to direct the edges, which `assuming` names.

    Each has its own plan, models and interval. The finding says that they agree in sign only if every
    interval does.
    """

    _view_class = PossibleEffectsView


KIND = Kind(
    PossibleEffects,
    {PossibleEffectsResult: PossibleEffectsAnswer},
    estimate_possible_effects,
    estimators=("auto", "pdp"),
)
