"""A decision, or the user's own rule, for the opening of a report."""

from collections.abc import Sequence

from askcause.core.words import percent
from askcause.questions.best_action import wording
from askcause.questions.best_action.question import BestActionResult, EvaluationResult, GainResult
from askcause.report import phrases
from askcause.report.brief import (
    Bar,
    Brief,
    Chart,
    change_chart,
    in_counts,
    in_money,
    no_lever,
    quantity,
    roughly,
    sign_of,
)
from askcause.report.result import Row

MOST_BARS = 6
ROWS_OF_A_NETWORK = 1000


def decision_brief(result: BestActionResult) -> Brief:
    lever, baseline = wording.lever(result), wording.baseline(result)
    if result.plan and not result.plan.has_effect:
        return no_lever(result, lever)
    if wording.changes_nothing(result):
        rivals = (
            result.for_all.sort("estimate", descending=True, maintain_order=True).head(MOST_BARS).to_dicts()
        )
        within = " within the budget" * (result.question.budget is not None)
        return Brief(
            f"Leave {lever} at {baseline} for all: no other action is shown to gain more{within}.",
            clear=all(sign_of(row) < 0 for row in rivals),
            chart=_gains(result, [Bar.of(f"{wording.action(row)} for all", row) for row in rivals]),
            decides=True,
        )
    clear, given = sign_of(result.gain) > 0, wording.given(result)
    bars, charts = [Bar.of("These choices", result.gain)], []
    stakes = f"Compared with {baseline} for all, that {_gained(result, result.gain)}."
    if len(given) > 1:
        shares = [Bar(wording.action(row), row["share"]) for row in given[:MOST_BARS]]
        charts.append(Chart(f"Who gets which {lever}", shares, percent))
    if result.over_single["estimate"] and result.single["action"] != baseline:
        bars.append(Bar.of(wording.single(result), result.single["gain"], "the best single action"))
    if not result.personalised:
        stakes += " No group is shown to respond so differently that it should get something else."
    elif sign_of(result.over_single) <= 0:
        stakes += f" It is not shown to beat {wording.single(result)}."
    if result.question.costs:
        stakes += f" The actions cost about {roughly(result.cost * _rows(result))}."
    kept = [f"These rules of thumb keep about {percent(result.rules_keep or 0)} of the gain."] * bool(
        result.rules
    )
    deed = f"{'Set' if clear else 'In a trial first, set'} {wording.setting(result)}"
    deed += ", drawn by lot" * wording.is_by_lot(result) + ", if higher is better" * wording.is_plain(result)
    return Brief(
        f"{deed}.",
        stakes,
        clear=clear,
        points=[*(f"{rule}." for rule in result.rules), *kept],
        chart=[_gains(result, bars), *charts],
        decides=True,
    )


def evaluation_brief(result: EvaluationResult) -> Brief:
    name, sign = wording.their_rule(result), sign_of(result.gap)
    advice = {
        1: f"Replace {name}: the recommended choices of {wording.lever(result)} gain more.",
        0: f"The recommended choices of {wording.lever(result)} are not shown to beat {name}.",
        -1: f"{phrases.sentence(name)} gains more than the recommended choices of {wording.lever(result)}.",
    }
    over = " It costs more than the budget." * wording.overspends(result)
    return Brief(
        advice[sign],
        f"Compared with {wording.baseline(result)} for all, it {_gained(result, result.gain)}.{over} "
        f"Switching {_gained(result, result.gap)}.",
        clear=bool(sign),
        chart=_gains(
            result, [Bar.of(phrases.sentence(name), result.gain), Bar.of("Switching adds", result.gap)]
        ),
        decides=True,
        follow_up=f".evaluate({repr(result.assignment) if result.assignment else 'actions'})",
    )


def _rows(result: GainResult) -> int:
    return result.rows or ROWS_OF_A_NETWORK


def _gained(result: GainResult, gain: Row) -> str:
    """In money where a value or a cost was given."""
    if wording.is_plain(result):
        counts = in_counts(result, gain, result.rows)
        change = phrases.change(result, gain["estimate"])
        return f"changes {quantity(result)} by {change}{counts and f': {counts}'}"
    if result.exact:
        return f"gains {roughly(gain['estimate'] * _rows(result))} for every {_rows(result):,} rows"
    return f"gains {in_money(gain, _rows(result))}{', after costs' * bool(result.question.costs)}"


def _gains(result: GainResult, bars: Sequence[Bar]) -> Chart:
    if wording.is_plain(result):
        return change_chart(result, bars)
    title = f"Gain over {_rows(result):,} rows{', after costs' * bool(result.question.costs)}"
    return Chart(title, bars, lambda gain: roughly(gain * _rows(result)))
