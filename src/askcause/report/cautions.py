"""How sure an answer is, and its warnings, for a reader who passes no arguments."""

import re
from collections.abc import Sequence

from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.report.assumptions import is_experiment
from askcause.report.brief import Brief, Sureness
from askcause.report.phrases import CAUTIONS, sentence
from askcause.report.result import Result

# What is the matter, and what follows from it. A code that is not here keeps its own message.
_PLAIN = {
    "overlap": (
        "part of the table has little to compare with",
        "There the answer is a model's guess. A trial would settle it.",
    ),
    "model_bias": (
        "the comparison seems to miss something that sways both who is treated and how they fare",
        "The truth may lie outside the range given.",
    ),
    "blank_confounder": (
        "some blank cells hide something that matters to the comparison",
        "The truth may lie outside the range given.",
    ),
    "few_rows": ("part of the answer rests on very few rows", "It may be less certain than it looks."),
    "few_clusters": ("the rows come from only a few groups", "The answer may be less certain than it looks."),
    "duplicates": (
        "many rows seem to be copies of each other",
        "If they are, there is less evidence than it seems.",
    ),
    "rare_categories": (
        "many rows are the only one of their kind",
        "They have none to compare with, and are taken to respond as the rest do.",
    ),
    "graph_contradicted": (
        "the table shows a link that the graph, the analyst's map of what causes what, leaves out",
        "The answer may change once the graph is mended.",
    ),
    "discovered_graph": (
        "what causes what was guessed from the table by a search",
        "Such searches often err, and the ranges leave that doubt out.",
    ),
    "selected": (
        "the rows are a selected group",
        "How they came to be in the table may distort the answer.",
    ),
    "weak_instrument": (
        "the nudge that stands in for an experiment hardly changes who is treated",
        "The answer may be far off.",
    ),
    "impossible_mean": ("one of the figures is outside what is possible", "Do not rely on it."),
    "no_interval": ("no honest range can be given for some or all of the figures", "Take those as guesses."),
    "instruments_disagree": (
        "the nudges that stand in for an experiment give different answers",
        "One of them may be unsound, or the effect differs between rows.",
    ),
    "assumption_contradicted": (
        "the table rules out the assumption that the effect only ever goes one way",
        "The answer does not use it.",
    ),
    "limits_guessed": (
        "the outcome is taken to stay within the range seen in the table",
        "If it could go beyond that, the bounds are too narrow.",
    ),
    "no_causal_path": (
        "the graph rules out some or all of this effect",
        "A figure far from 0 speaks against it.",
    ),
    "rare_action": (
        "some actions were too seldom tried to be judged, for some kinds of rows or for all",
        "Such rows are not given them.",
    ),
    "defiers": (
        "the nudge that stands in for an experiment pushes some rows one way and some the other",
        "The answer may be far off, even in its direction.",
    ),
    "competing_events": (
        "some rows ended in another way first",
        "They count as spared, so whatever brings that ending forward looks helpful.",
    ),
    "in_sample": (
        "the choices were judged on the very rows that they were learned from",
        "That flatters their gain.",
    ),
}
# Every finding names what it compares with.
_UNSAID = ("baseline_guessed",)
_GRAVE = {*CAUTIONS, "discovered_graph", "few_clusters"}
_SENTENCE_END = re.compile(r"(?<=[.?])\s+(?=[A-Z])")
_FOR_PROGRAMMERS = re.compile(r"\w=\S|(?<!\S)--[a-z]|`|\bJSON\b|\b(?:answer|plan|study)\.[a-z]")


def sureness(result: Result, brief: Brief) -> Sureness:
    """The gravest doubt decides."""
    doubts = result.warnings if brief.doubts is None else brief.doubts
    if grave := list(dict.fromkeys(one.code for one in doubts if one.code in _GRAVE)):
        troubles = (_PLAIN[code][0] if code in _PLAIN else CAUTIONS[code] for code in grave)
        return Sureness("doubtful", "Doubtful: check before acting", f"{sentence('; '.join(troubles))}.")
    if brief.sureness:
        return brief.sureness
    if result.exact:
        return Sureness(
            "firm", "Exact", "It is worked out from a known network, so chance has no part in it."
        )
    if result.plan and not result.plan.has_effect:
        return Sureness("open", "Assumed", "It follows from the graph alone, and not from the table.")
    if "conf_low" in result.table and result.table["conf_low"].is_null().all():
        if any(one.code == "no_interval" for one in doubts):
            return Sureness("doubtful", "Unknown", "There is no telling how far off it may be.")
    elif brief.clear is False:
        return Sureness("open", "Not settled", "The evidence is too weak to say.")
    if not brief.clear:
        return Sureness("open", "As sure as its assumptions", "They are listed with the finding.")
    if result.plan and is_experiment(result.plan):
        return Sureness(
            "firm", "Clear", "It comes from an experiment, and is more than chance would explain."
        )
    return Sureness("firm", "Clear, if its assumptions hold", "It is more than chance would explain.")


def plain_warnings(result: Result) -> list[str]:
    """One for each kind of trouble, the grave ones first."""
    by_code: dict[str, list[Notice]] = {}
    for warning in sorted(result.warnings, key=lambda one: one.code not in _GRAVE):
        by_code.setdefault(warning.code, []).append(warning)
    told = []
    for code, warnings in by_code.items():
        if code in _PLAIN:
            matter, upshot = _PLAIN[code]
            told.append(f"{sentence(matter)}{_concerned(result, warnings)}. {_where(warnings)}{upshot}")
        elif code not in _UNSAID:
            told += [without_arguments(warning.message) for warning in warnings]
    return list(dict.fromkeys(filter(None, told)))


def without_arguments(message: str) -> str:
    """The sentences that do not tell a programmer what to pass."""
    return " ".join(part for part in _SENTENCE_END.split(message) if not _FOR_PROGRAMMERS.search(part))


def _where(warnings: Sequence[Notice]) -> str:
    """The rows that lack others to compare with, which a warning of overlap names first."""
    firsts = (_SENTENCE_END.split(warning.message)[0] for warning in warnings)
    return "".join(f"{first} " for first in firsts if first.startswith("Rows with "))


def _concerned(result: Result, warnings: Sequence[Notice]) -> str:
    """Where each variable has a plan of its own, a warning begins by naming those that it is about."""
    leads = " ".join(warning.message.partition(": ")[0] for warning in warnings)
    names = [name for name in result.plans if re.search(rf"(?<!\w){re.escape(name)}(?!\w)", leads)]
    return f" (for {listed(sorted(names))})" if result.plan_per_row and names else ""
