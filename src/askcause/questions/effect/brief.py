"""An effect, for the opening of a report."""

from collections.abc import Callable, Sequence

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
    stands_out,
    worth_doing,
)
from askcause.report.phrases import change, conditions, group_of, outcome_level, sentence, tupled
from askcause.report.result import Row

MOST_NAMED, MOST_TOLD = 3, 2


def effect_brief(result: EffectResult, whom: str, row_name: Callable[[Row], str]) -> Brief:
    """`whom` opens a sentence on all the rows, and `row_name` tells one from the others."""
    rows, origin = result.table.to_dicts(), _origin(result)
    if result.plan and not result.plan.has_effect:
        return no_lever(result, listed(result.question.treatments))
    bars = [Bar.of(row_name(row) or f"{_at(row)} rather than {_at(row, 'baseline')}", row) for row in rows]
    ratio = f"{sentence(result.question.scale.replace('_', ' '))} for {quantity(result)}"
    changes = Chart(ratio, bars, rounded, origin) if origin else change_chart(result, bars)
    if clear := [row for row in rows if _sign(result, row)]:
        stakes = _stakes(result, max(clear, key=lambda row: abs(row["estimate"] - origin)))
    else:
        stakes = "" if rows[1:] else _leeway(result, rows[0])
    return Brief(
        sentence(whom + _advice(result, rows)),
        stakes,
        clear=bool(clear) and stands_out(rows, result.confidence, origin),
        chart=[*_outcomes(result, rows), changes],
    )


def _advice(result: EffectResult, rows: Sequence[Row]) -> str:
    cause, signs = listed(result.question.treatments), {_sign(result, row) for row in rows}
    if signs == {0}:
        why = "It makes no difference." if result.exact else "The data allow either direction."
        return f"do not count on {cause} to change {quantity(result)}. {why}"

    def setting(levels: Sequence[str]) -> str:
        return f"setting {cause} to {listed(levels, 'or', MOST_NAMED)} rather than {_at(rows[0], 'baseline')}"

    by_level: dict[str, list[Row]] = {}
    for row in rows:
        by_level.setdefault(_at(row), []).append(row)
    if len(signs) == 1:
        return worth_doing(
            result, setting(list(by_level)), max(signs), " in every group" * bool(result.groups)
        )
    deeds = phrases.grouped({level: _deed(result, its) for level, its in by_level.items()})
    first, *others = [f"{setting(levels)} {deed}." for deed, levels in deeds.items() if deed][:MOST_TOLD]
    return " ".join([first, *map(sentence, others)])


def _deed(result: EffectResult, rows: Sequence[Row]) -> str:
    """One level's rows as `raises it where Region is North, with no clear effect elsewhere`, or nothing."""
    told, target, signs = [], quantity(result), [_sign(result, row) for row in rows]
    for sign in (1, -1):
        if groups := [
            conditions(group_of(result, row)) for row, its in zip(rows, signs, strict=True) if its == sign
        ]:
            where = f" where {listed(groups, 'or', MOST_NAMED)}" * (len(groups) < len(rows))
            told.append(f"{phrases.direction(sign)} {target}{where}")
            target = "it"
    return ", and ".join(told) + ", with no clear effect elsewhere" * (bool(told) and 0 in signs)


def _stakes(result: EffectResult, row: Row) -> str:
    question, group = result.question, conditions(group_of(result, row))
    where = f"where {group}, " * bool(group)
    if row["mean_level"] is None or row["mean_baseline"] is None:
        return "" if _origin(result) else sentence(f"{where}the change is {change(result, row['estimate'])}.")
    after, before = (outcome_level(result, row[name]) for name in ("mean_level", "mean_baseline"))
    # Only then is the effect an average over the very rows that `n` counts.
    of_all = question.among == "all" and not question.instrument and not _origin(result)
    counts = in_counts(result, row, row["n"]) if of_all else ""
    told = f"it would be {after} with all at {_at(row)}, against {before} with all at {_at(row, 'baseline')}"
    return sentence(f"{where}{told}{f': {counts}' * bool(counts)}.")


def _leeway(result: EffectResult, row: Row) -> str:
    if _origin(result) or row["conf_low"] is None or result.exact:
        return ""
    low, high = change(result, row["conf_low"], unit=False), change(result, row["conf_high"])
    return f"The change could be anything from {low} to {high}."


def _outcomes(result: EffectResult, rows: Sequence[Row]) -> list[Chart]:
    """The outcome under each value, where all are means over the same rows."""
    means = {_at(row, side): row[f"mean_{side}"] for row in rows for side in ("baseline", "level")}
    if None in means.values() or result.groups or (rows[1:] and result.question.among != "all"):
        return []
    cause = listed(result.question.treatments)
    return [level_chart(result, [Bar(f"With {cause} at {value}", mean) for value, mean in means.items()])]


def _at(row: Row, side: str = "level") -> str:
    return shown(tupled(row[side]))


def _sign(result: EffectResult, row: Row) -> int:
    """Where an instrument gives no interval, the values that fit are endless or none."""
    return 0 if result.first_stages and row["conf_low"] is None else sign_of(row, _origin(result))


def _origin(result: EffectResult) -> int:
    return 0 if result.question.scale == "difference" else 1
