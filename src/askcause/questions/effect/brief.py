"""An effect, for the opening of a report."""

from collections.abc import Callable, Sequence
from functools import partial

from askcause.core.words import listed, rounded, shown
from askcause.questions.effect.question import EffectResult
from askcause.report import phrases
from askcause.report.brief import (
    Bar,
    Brief,
    Chart,
    change_chart,
    in_counts,
    level_chart,
    no_lever,
    quantity,
    sign_of,
    worth_doing,
)
from askcause.report.phrases import outcome_level, sentence, tupled
from askcause.report.result import Row

MOST_NAMED = 3


def effect_brief(result: EffectResult, whom: str, row_name: Callable[[Row], str]) -> Brief:
    """`whom` opens a sentence on all the rows, and `row_name` tells one from the others."""
    question, rows = result.question, result.table.to_dicts()
    cause, origin = listed(question.treatments), int(question.scale != "difference")
    if result.plan and not result.plan.has_effect:
        return no_lever(result, cause)
    baseline = shown(tupled(rows[0]["baseline"]))
    levels = list(dict.fromkeys(shown(tupled(row["level"])) for row in rows))
    level = levels[0] if len(levels) == 1 else "another value"
    setting = f"{whom}setting {cause} to {level} rather than {baseline}"
    signs = [sign_of(row, origin) for row in rows]
    if not any(signs):
        shown_none = "It makes no difference." if result.exact else "The data allow either direction."
        advice = f"{whom}do not count on {cause} to change {quantity(result)}. {shown_none}"
    elif len(set(signs)) == 1:
        always = " in every group" * bool(result.groups)
        advice = worth_doing(result, setting, signs[0], always)
    else:
        advice = f"{setting} {_mixed(result, [row_name(row) for row in rows], signs)}."
    bars = [Bar.of(row_name(row) or f"{level} rather than {baseline}", row) for row in rows]
    ratio = f"{sentence(question.scale.replace('_', ' '))} for {quantity(result)}"
    changes = Chart(ratio, bars, rounded, origin) if origin else change_chart(result, bars)
    if rows[1:]:
        return Brief(sentence(advice), clear=any(signs), chart=changes)
    return Brief(
        sentence(advice),
        _stakes(result, rows[0], level, baseline),
        clear=any(signs),
        chart=[*_both_ways(result, rows[0], cause), changes],
    )


def _mixed(result: EffectResult, names: Sequence[str], signs: Sequence[int]) -> str:
    """`raises it where Region is North, and has no clear effect elsewhere`."""
    told, target = [], quantity(result)
    for sign in (1, -1):
        if some := [name for name, its in zip(names, signs, strict=True) if its == sign]:
            where = "when" if some[0].startswith("set to") else "where"
            told.append(f"{phrases.direction(sign)} {target} {where} {listed(some, 'or', MOST_NAMED)}")
            target = "it"
    return ", and ".join([*told, *["has no clear effect otherwise"] * (0 in signs)])


def _stakes(result: EffectResult, row: Row, level: str, baseline: str) -> str:
    question = result.question
    if question.scale == "difference" and not sign_of(row) and row["conf_low"] is not None:
        low, high = (
            phrases.change(result, row["conf_low"], unit=False),
            phrases.change(result, row["conf_high"]),
        )
        return f"The change could be anything from {low} to {high}."
    if row["mean_level"] is None or row["mean_baseline"] is None:
        return f"The change is about {phrases.change(result, row['estimate'])}." * (
            question.scale == "difference"
        )
    after, before = (outcome_level(result, row[name]) for name in ("mean_level", "mean_baseline"))
    # Only then is the effect an average over the very rows that `n` counts.
    of_all = question.among == "all" and not question.instrument and question.scale == "difference"
    counts = in_counts(result, row, row["n"]) if of_all else ""
    told = f"It would be {after} with all at {level}, against {before} with all at {baseline}"
    return f"{told}: {counts}." if counts else f"{told}."


def _both_ways(result: EffectResult, row: Row, cause: str) -> list[Chart]:
    sides = {side: row[f"mean_{side}"] for side in ("baseline", "level")}
    if None in sides.values():
        return []
    name = partial("With {} at {}".format, cause)
    return [level_chart(result, [Bar(name(shown(tupled(row[side]))), mean) for side, mean in sides.items()])]
