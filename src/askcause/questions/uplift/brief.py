"""An uplift or its policy, for the opening of a report."""

from askcause.core.words import listed, shown
from askcause.questions.uplift.question import PolicySummary, UpliftResult
from askcause.report.brief import (
    Bar,
    Brief,
    Chart,
    change_chart,
    no_lever,
    quantity,
    roughly,
    sign_of,
    total,
)
from askcause.report.phrases import change, direction

# The fifths hold only the rows that were ranked, so a total is given for a round number of rows.
ROWS = 1000


def uplift_brief(result: UpliftResult) -> Brief:
    rows = result.table.to_dicts()
    cause, level = rows[0]["treatment"], shown(rows[0]["level"])
    if result.plan and not result.plan.has_effect:
        return no_lever(result, cause)
    top, bottom = _ends(result)
    names = (f"The fifth expected to {top}", "Second", "Third", "Fourth", f"The fifth expected to {bottom}")
    chart = change_chart(
        result,
        [Bar.of("All rows", result.average), *map(Bar.of, names, rows)],
        "A model sorted the rows by the change to expect. It was then measured on rows that it had not seen.",
    )
    if result.policy:
        return _decision(result.policy, cause, level, shown(rows[0]["baseline"]), chart)
    if result.flat or sign_of(result.top_less_bottom) <= 0:
        sign, average = sign_of(result.average), change(result, result.average["estimate"])
        return Brief(
            f"Do not target {cause} yet: no group is shown to respond more than another.",
            f"On average, setting it to {level} {direction(sign) if sign else 'has no clear effect on'} "
            f"{quantity(result)} ({average}).",
            clear=False,
            chart=chart,
        )
    first, last = (change(result, rows[end]["estimate"], unit=not end) for end in (0, -1))
    chief = listed(result.dependence["variable"].head(1))
    return Brief(
        f"Target {cause}: its effect on {quantity(result)} differs from row to row, most of all by {chief}.",
        f"Setting it to {level} makes a change of {first} in the fifth of rows expected to {top}, and of "
        f"{last} in the fifth expected to {bottom}.",
        clear=True,
        chart=chart,
    )


def _ends(result: UpliftResult) -> tuple[str, str]:
    """What the highest and the lowest uplift mean. Where it is below 0, the highest is the weakest."""
    highest, lowest = (result.table["predicted"][end] for end in (0, -1))
    return "rise most" if highest > 0 else "fall least", "fall most" if lowest < 0 else "rise least"


def _decision(policy: PolicySummary, cause: str, level: str, baseline: str, fifths: Chart) -> Brief:
    share, cost, value = policy["share"], shown(policy["cost"]), shown(policy["value"])
    gains = [gain for gain, same in zip(policy["gains"], (0, 1), strict=True) if share != same]
    clear, rules = sign_of(gains[0]) > 0, policy["rules"] if 0 < share < 1 else []
    deed = f"{'Set' if clear else 'In a trial first, set'} {cause} to {level}"
    if not share:
        advice = f"Leave {cause} at {baseline} for all: {level} is not shown to be worth its cost."
    elif share == 1:
        advice = f"{deed} for all."
    else:
        whom = f"mainly {rules[0]}" if len(rules) == 1 else "those in which it should repay its cost"
        advice = f"{deed} for {min(99, max(1, round(100 * share)))}% of rows: {whom}."
    told = [
        f"{size}{likely} over {gain['against']}" for gain in gains for size, likely in [total(gain, ROWS)]
    ]
    money = Chart(
        f"Gain for every {ROWS:,} rows, after costs",
        [Bar.of(f"Over {gain['against']}", gain) for gain in gains],
        lambda gain: roughly(ROWS * gain),
    )
    return Brief(
        advice,
        f"At a cost of {cost} and a value of {value}, every {ROWS:,} rows gain about {', and '.join(told)}.",
        clear=clear,
        points=[
            f"{'Also' if place else 'As a rule of thumb,'} treat {rule}." for place, rule in enumerate(rules)
        ],
        chart=[money, fifths],
        decides=True,
        follow_up=f".policy(cost={cost}, value={value}).answer",
    )
