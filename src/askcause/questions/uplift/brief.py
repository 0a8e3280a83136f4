"""An uplift or its policy, for the opening of a report."""

from collections.abc import Sequence
from dataclasses import replace

from askcause.core.words import listed, shown
from askcause.questions.uplift.question import PolicySummary, UpliftResult
from askcause.report.brief import Bar, Brief, change_chart, in_money, no_lever, quantity, sign_of
from askcause.report.phrases import change, direction

# The fifths hold only the rows that were ranked, so a total is given for a round number of rows.
ROWS = 1000
_FIFTHS = ("The fifth ranked highest", "Second", "Third", "Fourth", "The fifth ranked lowest")


def uplift_brief(result: UpliftResult) -> Brief:
    rows = result.table.to_dicts()
    cause, level = rows[0]["treatment"], shown(rows[0]["level"])
    if result.plan and not result.plan.has_effect:
        return no_lever(result, cause)
    chart = change_chart(
        result,
        [Bar.of("All rows", result.average), *map(Bar.of, _FIFTHS, rows)],
        "Rows are ranked by the change that a model expects, and then measured on rows that it had not seen.",
    )
    if result.policy:
        return replace(_decision(result.policy, cause, level, shown(rows[0]["baseline"])), chart=chart)
    average = change(result, result.average["estimate"])
    if result.flat or sign_of(result.top_less_bottom) <= 0:
        sign = sign_of(result.average)
        overall = (
            f"{direction(sign)} {quantity(result)}" if sign else f"has no clear effect on {quantity(result)}"
        )
        return Brief(
            f"Do not target {cause} yet: no group is shown to respond more than another.",
            f"On average, setting it to {level} {overall} ({average}).",
            clear=False,
            chart=chart,
        )
    top, bottom = (change(result, rows[end]["estimate"], unit=not end) for end in (0, -1))
    chief = listed(result.dependence.filter(result.dependence["spread"] > 0)["variable"].head(1))
    return Brief(
        f"Target {cause}: its effect on {quantity(result)} differs from row to row, most of all by {chief}.",
        f"Setting it to {level} makes a change of {top} in the fifth of rows ranked highest, and of {bottom} "
        "in the fifth ranked lowest.",
        clear=True,
        chart=chart,
    )


def _decision(policy: PolicySummary, cause: str, level: str, baseline: str) -> Brief:
    share, cost, value = policy["share"], shown(policy["cost"]), shown(policy["value"])
    over_none, over_all = policy["gains"]
    rules: Sequence[str] = ()
    if not share:
        advice, gains = f"Leave {cause} at {baseline} for all: {level} is not worth its cost.", [over_all]
    elif share == 1:
        advice, gains = f"Set {cause} to {level} for all: it is worth more than it costs.", [over_none]
    else:
        percent = min(99, max(1, round(100 * share)))
        advice = f"Set {cause} to {level} for the {percent}% of rows in which it is worth more than it costs."
        gains, rules = [over_none, over_all], policy["rules"]
    told = [f"{in_money(gain, ROWS, 'in every')} over {gain['against']}" for gain in gains]
    return Brief(
        advice,
        f"At a cost of {cost} and a value of {value}, that gains {', and '.join(told)}.",
        clear=sign_of(gains[0]) > 0,
        points=[f"As a rule of thumb, treat {rule}." for rule in rules[:1]]
        + [f"Also treat {rule}." for rule in rules[1:]],
        decides=True,
        follow_up=f".policy(cost={cost}, value={value}).answer",
    )
