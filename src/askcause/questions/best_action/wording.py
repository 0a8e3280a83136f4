"""A gain and the actions behind it, as they read in a sentence."""

from askcause.core.words import listed, percent, rounded, shown
from askcause.questions.best_action.question import BestActionResult, EvaluationResult, GainResult
from askcause.report import phrases
from askcause.report.result import Row

MOST_NAMED = 4


def is_plain(result: GainResult) -> bool:
    """Whether a gain is just a change in the outcome, since no value or cost was given."""
    return result.question.value == 1 and not result.question.costs


def amount(result: GainResult, gain: float, *, unit: bool = False) -> str:
    return phrases.change(result, gain, unit=unit).removeprefix("+") if is_plain(result) else rounded(gain)


def gain_text(result: GainResult, row: Row, *, unit: bool = False) -> str:
    """`4.20 a row (95% interval 3.10 to 5.30)`."""
    doubt = phrases.interval_text(result, row, lambda end: amount(result, end))
    each = " a row" * (unit and not (is_plain(result) and phrases.in_points(result)))
    return f"{amount(result, row['estimate'], unit=unit)}{each} ({doubt})"


def action(row: Row, column: str = "level") -> str:
    return shown(phrases.tupled(row[column]))


def baseline(result: GainResult) -> str:
    return action(result.table.row(0, named=True))


def lever(result: GainResult) -> str:
    names = result.question.treatments
    return shown(names) if len(names) > 1 else names[0]


def given(result: GainResult) -> list[Row]:
    """The actions that some rows get: the commonest first, and the baseline last."""
    first, *others = result.table.to_dicts()
    return [row for row in (*sorted(others, key=lambda row: -row["share"]), first) if row["share"]]


def setting(result: GainResult) -> str:
    """`Offer to Call for 20% of rows, Discount for 30% and No offer for 50%`."""
    rows = given(result)
    if len(rows) == 1:
        return f"{lever(result)} to {action(rows[0])} for all"
    if len(rows) > MOST_NAMED:
        rows = sorted(rows, key=lambda row: -row["share"])
    named, rest = (rows, []) if len(rows) <= MOST_NAMED else (rows[: MOST_NAMED - 1], rows[MOST_NAMED - 1 :])
    parts = [
        f"{action(row)} for {percent(row['share'])}{' of rows' * (not at)}" for at, row in enumerate(named)
    ]
    parts += [f"{len(rest)} others for the rest"] * bool(rest)
    return f"{lever(result)} to {listed(parts)}"


def changes_nothing(result: GainResult) -> bool:
    return not result.table["share"][1:].sum()


def is_by_lot(result: BestActionResult) -> bool:
    """Whether only chance decides who gets what."""
    shared_out = result.question.budget is not None and len(given(result)) > 1
    return shared_out and not (result.personalised or result.question.amounts or result.rules)


def single(result: BestActionResult) -> str:
    """`Call for all`, or `Call for 30% of rows, drawn by lot`."""
    one = result.single
    return f"{one['action']} for {'all' if one['reach'] == 1 else percent(one['reach']) + ' of rows by lot'}"


def total(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 100 else shown(float(rounded(number)))


def their_rule(result: EvaluationResult) -> str:
    if (result.assignment,) == result.question.treatments:
        return "the practice in the table"
    return f"the rule in {result.assignment}" if result.assignment else "your rule"


def overspends(result: GainResult) -> bool:
    budget = result.question.budget
    return budget is not None and result.cost * (result.rows or 1) > budget + 1e-9 * abs(budget)
