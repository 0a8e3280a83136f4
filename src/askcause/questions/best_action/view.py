"""How the answer to `BestAction`, and an evaluation of other actions, are shown."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

import polars as pl

from askcause.core.words import listed, percent, shown
from askcause.questions.best_action import wording
from askcause.questions.best_action.brief import decision_brief, evaluation_brief
from askcause.questions.best_action.plot import decision_plot, evaluation_plot
from askcause.questions.best_action.question import BestActionResult, EvaluationResult, GainResult
from askcause.questions.best_action.wording import baseline, gain_text, is_plain, setting
from askcause.report import phrases
from askcause.report.brief import Brief, sign_of
from askcause.report.tables import Unit
from askcause.report.view import Section, View, plan_sections

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class _GainView(View):
    result: GainResult

    def table(self) -> pl.DataFrame:
        return self._tidied(super().table().drop("treatment", "baseline"))

    def table_note(self) -> str:
        return (
            "share is the part of the rows that get the action, and cost what it costs for one of them. "
            "estimate is what they add to the gain of the average row, so the column adds up to that."
        )

    def units(self) -> Mapping[str, Unit]:
        return {**(super().units() if is_plain(self.result) else {}), "share": "share"}

    def sections(self) -> list[Section]:
        return [Section("Terms", [self._terms()]), *plan_sections(self.result.plan)]

    def _tidied(self, table: pl.DataFrame) -> pl.DataFrame:
        return table if self.result.question.costs else table.drop("cost")

    def _gained(self, subject: str) -> str:
        result = self.result
        gain, over = gain_text(result, result.gain, unit=True), f"Compared with {baseline(result)} for all"
        if is_plain(result):
            return f"{over}, {subject} changes {phrases.outcome(result)} by {gain}"
        return f"{over}, {subject} gains {gain}{' after costs' * bool(result.question.costs)}"

    def _terms(self) -> str:
        result, question = self.result, self.result.question
        value = question.value
        times = f"its {value} times " if isinstance(value, str) else f"{shown(value)} times " * (value != 1)
        told = f"A row is worth {times}{phrases.outcome(result)}"
        told += ", less the cost of its action." if question.costs else "."
        if value == 1:
            told += " So higher counts as better: if it is not, give a negative value."
        if not question.costs:
            return told
        whom = "the average row" if result.rows is None else f"the {result.rows:,} rows"
        told += f" These actions cost {wording.total(result.cost * (result.rows or 1))} for {whom}"
        return told + (
            "." if question.budget is None else f", and the budget is {wording.total(question.budget)}."
        )


class BestActionView(_GainView):
    result: BestActionResult

    def title(self) -> str:
        return f"Which {listed(self.result.question.treatments)} to give each row, for {self.result.on}"

    def finding(self) -> str:
        result = self.result
        if result.plan and not result.plan.has_effect:
            no_path = phrases.no_path(result, wording.lever(result))
            return f"{no_path} So only costs count: set {setting(result)}."
        if wording.changes_nothing(result):
            why = (
                "the budget leaves no room for another action that gains"
                if self._is_tied
                else "no other action"
            )
            shows = "" if self._is_tied else " gains more" if result.exact else " is shown to gain more"
            told = f"Leave {wording.lever(result)} at {baseline(result)} for all: {why}{shows}"
            return phrases.with_cautions(
                result, told + ("." if self._is_tied else ", for all rows or for some.")
            )
        judged = "" if result.exact else ", judged on rows that the rule did not learn from"
        lot = ", drawn by lot" * wording.is_by_lot(result)
        unclear = sign_of(result.gain) <= 0 and not result.exact
        deed = "No gain stands out from chance. The best guess is to set" if unclear else "Set"
        told = f"{deed} {setting(result)}{lot}. {self._gained('that')}{judged}. {self._against_single()}"
        return phrases.with_cautions(result, told)

    def caption(self) -> str:
        name = phrases.interval_name(self.result.confidence)
        bars = "" if self.result.exact else f" Bands and bars are {name}s."
        if self.result.curve is None:
            return f"Left: the gain of these choices, and of each action for all. Right: who gets what.{bars}"
        return (
            "Left: what each budget gains if it goes where it returns most, against the best single action "
            "shared out by lot. Where the curve levels off, more money buys nothing. "
            f"Right: who gets what.{bars}"
        )

    def brief(self) -> Brief:
        return decision_brief(self.result)

    def plot(self) -> "Figure":
        return decision_plot(self.result, self.title())

    def sections(self) -> list[Section]:
        result = self.result
        keep = "keep" if result.exact else "are expected to keep"
        rules = [f"These {keep} {percent(result.rules_keep or 0)} of the gain."] * bool(result.rules)
        for_all = self._tidied(result.for_all)
        for_all = for_all.drop("std_error", "conf_low", "conf_high") if result.exact else for_all
        everyone = for_all["share"].min() == 1
        note = "The gain for the average row" + ", whatever the budget" * (result.question.budget is not None)
        note += "." if everyone else ". share is the part of the rows that may have the action."
        return [
            Section("Short rules", rules, result.rules),
            Section("Each action for all", [note], table=for_all.drop("share") if everyone else for_all),
            *super().sections(),
        ]

    @property
    def _is_tied(self) -> bool:
        """Whether only the budget keeps every row at the baseline."""
        return self.result.curve is not None and self.result.question.budget is not None

    def _against_single(self) -> str:
        result = self.result
        best = f"The best single action is {baseline(result)}"
        if result.single["action"] != baseline(result):
            gain = gain_text(result, result.single["gain"])
            best = f"The best single action, {wording.single(result)}, gains {gain}"
        lead = gain_text(result, result.over_single)
        if result.personalised and result.single["action"] == baseline(result):
            return f"No one action for all is expected to beat {baseline(result)}."
        if result.personalised:
            shown_to = sign_of(result.over_single) > 0 or result.exact
            doubt = "" if shown_to else ", which could be chance"
            return f"{best}, and choosing row by row adds {lead}{doubt}."
        tried = f": it would add {gain_text(result, result.personalising)}" * bool(
            result.personalising["std_error"]
        )
        nothing = f"gains nothing{'' if result.exact else ' that this table can show'}{tried}"
        if not result.question.amounts or len(wording.given(result)) == 1:
            return f"Personalising {nothing}."
        return (
            f"{best}, and going by each row's {listed(result.question.amounts)} adds {lead}. Personalising "
            f"by how rows respond {nothing}."
        )


class EvaluationView(_GainView):
    result: EvaluationResult

    def title(self) -> str:
        return f"What {wording.their_rule(self.result)} gains, for {self.result.on}"

    def finding(self) -> str:
        result, name = self.result, wording.their_rule(self.result)
        gap = gain_text(result, result.gap)
        verdict = {1: "they do better", 0: "neither is shown to do better", -1: f"{name} does better"}
        compared = (
            f"On rows that they did not learn from, the recommended choices add {gap} to that: "
            f"{verdict[sign_of(result.gap)]}."
        )
        compared = (
            compared
            if result.gap["std_error"] or result.gap["estimate"]
            else "The recommended choices are the same."
        )
        over = (
            f" It costs more than the budget of {wording.total(result.question.budget or 0)}."
            * wording.overspends(result)
        )
        told = f"{phrases.sentence(name)} sets {setting(result)}. {self._gained('it')}.{over} {compared}"
        return phrases.with_cautions(result, told)

    def caption(self) -> str:
        return (
            f"Left: the gain, with its {phrases.interval_name(self.result.confidence)}. Right: who gets what."
        )

    def brief(self) -> Brief:
        return evaluation_brief(self.result)

    def plot(self) -> "Figure":
        return evaluation_plot(self.result, self.title())
