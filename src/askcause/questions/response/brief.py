"""A response, for the opening of a report."""

from collections.abc import Sequence
from operator import itemgetter

from askcause.core.words import listed, rounded, shown
from askcause.questions.response.question import ResponseResult
from askcause.report.brief import Bar, Brief, level_chart, no_lever, quantity
from askcause.report.phrases import conditions, group_of, outcome_level, sentence, tupled
from askcause.report.result import Row

MOST_NAMED = 3


def response_brief(result: ResponseResult, curves: Sequence[Sequence[Row]], whom: str) -> Brief:
    """`curves` are the rows of each group, and `whom` opens a sentence on them all."""
    cause = listed(result.question.treatments)
    if result.plan and not result.plan.has_effect:
        return no_lever(result, cause)
    bars = [
        Bar.of(
            ", ".join(filter(None, [f"With {cause} at {_value(row)}", conditions(group_of(result, row))])),
            row,
        )
        for rows in curves
        for row in rows
    ]
    chart = None if result.continuous and len(curves[0]) > 1 else level_chart(result, bars)
    if len(curves[0]) == 1:
        return Brief(sentence(f"{whom}{_expected(result, curves, cause)}"), chart=chart)
    ends = [pair for pair in map(_ends, curves) if _differ(*pair)]
    if not ends:
        advice = f"{whom}no value of {cause} is shown to do more for {quantity(result)} than another."
        return Brief(sentence(advice), clear=False, chart=chart)
    highest, lowest = (_places(result, [pair[end] for pair in ends], len(curves)) for end in (1, 0))
    advice = f"{whom}{quantity(result)} is highest with {cause} at {highest}, and lowest at {lowest}."
    low, high = (outcome_level(result, row["estimate"]) for row in ends[0])
    stakes = f"It would be {high} at the one and {low} at the other. " * (len(curves) == 1)
    near = "Values that come close to these may do as well." * (len(curves[0]) > 2 and not result.exact)
    if near and len(best := result.best("highest")) == 1:
        near = _rivals(result, best[0])
    return Brief(sentence(advice), f"{stakes}{near}".strip(), clear=True, chart=chart)


def _rivals(result: ResponseResult, best: Row) -> str:
    rivals = [_value({"level": level}) for level in best["rivals"]]
    if result.continuous and best["level_low"] is not None and best["level_high"] is not None:
        low, high = (_value({"level": best[end]}) for end in ("level_low", "level_high"))
        return f"The peak likely lies between {low} and {high}."
    if result.continuous:
        return "It may be higher still beyond the values tried."
    return f"It may be as high at {listed(rivals, 'or', most=MOST_NAMED + 1)}." if rivals else ""


def _expected(result: ResponseResult, curves: Sequence[Sequence[Row]], cause: str) -> str:
    estimates = sorted(row["estimate"] for [row] in curves)
    ends = dict.fromkeys(outcome_level(result, estimate) for estimate in (estimates[0], estimates[-1]))
    expected = " to ".join(ends) + ", depending on the group" * (len(ends) > 1)
    return f"with {cause} at {_value(curves[0][0])}, expect {quantity(result)} to be {expected}."


def _ends(rows: Sequence[Row]) -> tuple[Row, Row]:
    """The lowest and the highest. A value with no interval is a guess, and no ground for advice."""
    known = [row for row in rows if row["conf_low"] is not None] or rows
    return min(known, key=itemgetter("estimate")), max(known, key=itemgetter("estimate"))


def _differ(low: Row, high: Row) -> bool:
    """By the band where there is one, since the two were picked from many."""

    def edge(row: Row, side: str) -> float:
        return float(
            next(
                row[name]
                for name in (f"band_{side}", f"conf_{side}", "estimate")
                if row.get(name) is not None
            )
        )

    return edge(high, "low") > edge(low, "high")


def _places(result: ResponseResult, rows: Sequence[Row], groups: int) -> str:
    if len(rows) == groups and len(set(map(_value, rows))) == 1:
        return _value(rows[0])
    return listed(
        (f"{_value(row)} where {conditions(group_of(result, row))}" for row in rows), most=MOST_NAMED
    )


def _value(row: Row) -> str:
    whole = shown(tupled(row["level"]))
    return min(whole, rounded(row["level"], 4), key=len) if isinstance(row["level"], float) else whole
