"""What an answer tells a reader who will never open a plan: what to do, how much is at stake, and a chart."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from statistics import NormalDist
from typing import Literal, NamedTuple, TypeAlias

from askcause.core.notices import Notice
from askcause.core.values import as_number
from askcause.core.words import shown
from askcause.report import phrases
from askcause.report.result import Result, Row

Tone: TypeAlias = Literal["firm", "open", "doubtful"]


class Sureness(NamedTuple):
    tone: Tone
    verdict: str
    reason: str


@dataclass(frozen=True)
class Bar:
    """One line of a chart.

    Attributes:
        estimate: A number, or the two ends of a range that holds no best guess.
        note: A few words after the name, such as why there is no bar.
        doubtful: Whether it is drawn in the colour of a warning.
        rival: A second number to mark, which the chart's caption explains.
    """

    name: str
    estimate: float | tuple[float, float] | None
    low: float | None = None
    high: float | None = None
    note: str = ""
    doubtful: bool = False
    rival: float | None = None

    @classmethod
    def of(cls, name: str, row: Row, note: str = "", *, doubtful: bool = False) -> "Bar":
        return cls(name, row["estimate"], row.get("conf_low"), row.get("conf_high"), note, doubtful)


@dataclass(frozen=True)
class Chart:
    """Bars from `origin`, which fit a page of any width. `spell` writes a number in the `title`'s unit."""

    title: str
    bars: Sequence[Bar]
    spell: Callable[[float], str]
    origin: float = 0
    caption: str = ""


@dataclass(frozen=True)
class Brief:
    """Write variables by their names: the page puts in the user's labels.

    Attributes:
        advice: What to do, or else the upshot, in one plain sentence. It opens the report.
        stakes: Its size in a sentence: in counts where they help, and in money where a value was given.
        clear: Whether the intervals bear the advice out; None where chance has no part in it.
        points: A few plain lines to show beside the finding, such as the rules of a policy.
        chart: The picture, or a few; by default the view's plot, which is otherwise folded away.
        decides: Whether it is a decision, and so comes first in a report's opening.
        doubts: The warnings that bear on the advice; by default all.
        sureness: Where no interval tells how sure it is. A grave warning overrules it.
        follow_up: The Python that made it from the question's answer, such as `.policy(cost=2).answer`.
    """

    advice: str
    stakes: str = ""
    clear: bool | None = None
    points: Sequence[str] = ()
    chart: Chart | Sequence[Chart] | None = None
    decides: bool = False
    doubts: Sequence[Notice] | None = None
    sureness: Sureness | None = None
    follow_up: str = ""


def sign_of(row: Row, origin: float = 0) -> int:
    """1 or -1 where the row lies clear of `origin`, else 0. With no interval, the estimate decides."""
    low, high = (row["estimate"] if row.get(end) is None else row[end] for end in ("conf_low", "conf_high"))
    return 0 if low is None else int(low > origin) - int(high < origin)


def stands_out(rows: Sequence[Row], confidence: float, origin: float = 0) -> bool:
    """Whether any row is clear of `origin` even by Bonferroni's rule. Of twenty, one is clear by chance."""
    tested = max(1, sum(row.get("conf_low") != row.get("conf_high") for row in rows))
    one, all_at_once = (NormalDist().inv_cdf((1 - confidence) / (2 * tests)) for tests in (1, tested))
    scaled = math.log if origin else float  # a ratio's interval is even about its logarithm
    for row in rows:
        if sign := sign_of(row, origin):
            nearest = row.get("conf_low" if sign > 0 else "conf_high")
            size = scaled(row["estimate"]) if nearest else 1
            if not nearest or abs(size) > abs(size - scaled(nearest)) * all_at_once / one:
                return True
    return False


def quantity(result: Result) -> str:
    """The outcome in everyday words: `the chance of Churn`, or `average Spend`."""
    told = phrases.outcome(result)
    if told == f"the mean of {result.on}":
        return f"average {result.on}"
    if _is_yes(result):
        return f"the chance of {result.on}{phrases.by_when(result)}"
    return told.replace("the probability", "the chance", 1).replace("the mean time", "the average time", 1)


def worth_doing(result: Result, deed: str, sign: float, more: str = "") -> str:
    """Advice where no value was given, so that only the reader knows which way is up."""
    effect = f"{deed} {phrases.direction(sign)} {quantity(result)}{more}"
    return f"{effect}. Do it only if {'higher' if sign > 0 else 'lower'} is better."


def no_lever(result: Result, cause: str) -> Brief:
    """Where the graph alone makes the effect 0."""
    advice = f"Do not look to {cause} to change {quantity(result)}: by the graph, it cannot."
    return Brief(advice, chart=change_chart(result, [Bar(cause, 0.0)]))


def level_chart(result: Result, bars: Iterable[Bar]) -> Chart:
    """Values of the outcome."""
    return Chart(phrases.sentence(quantity(result)), list(bars), partial(phrases.outcome_level, result))


def change_chart(result: Result, bars: Iterable[Bar], caption: str = "") -> Chart:
    """Differences in the outcome, in the unit of the finding."""
    unit = phrases.unit_of_change(result)
    spell = partial(phrases.change, result, unit=False)
    return Chart(
        f"Change in {quantity(result)}{f', in {unit}' * bool(unit)}", list(bars), spell, caption=caption
    )


def in_counts(result: Result, row: Row, rows: float | None) -> str:
    """A difference in a probability as `about 80 fewer cases of Churn among these 1,470 (likely 60 to 100)`.

    It is a total too for an outcome that was written as money. It is empty for any other mean, whose total
    may have no meaning, and where the direction is unclear.
    """
    money = phrases.currency(result)
    if (
        not (phrases.in_points(result) or money)
        or not rows
        or not sign_of(row)
        or abs(row["estimate"]) * rows < 1.5
    ):
        return ""
    size, likely = total(row, rows, math.copysign(1, row["estimate"]), money)
    cases = f"cases of {result.on}" if _is_yes(result) else f"with {result.on} “{shown(result.event)}”"
    way = "more" if row["estimate"] > 0 else "less" if money else "fewer"
    amount = f"{size} {way} {result.on if money else cases}{phrases.by_when(result)}"
    # Weighted rows stand for a population, and not for themselves.
    among = "in every" if any("survey weights" in note for note in result.method) else "among these"
    return f"about {amount} {among} {rows:,.0f}{likely}"


def in_money(row: Row, rows: float) -> str:
    """A gain for each row as `about 12,000 over these 1,470 rows (likely 8,100 to 16,000)`."""
    size, likely = total(row, rows)
    return f"about {size} over these {rows:,.0f} rows{likely}"


def roughly(number: float) -> str:
    """To two digits, since a third would claim more than an estimate knows."""
    if abs(number) < 10:
        return f"{number:z.2g}"
    return f"{round(number, 1 - math.floor(math.log10(abs(number)))):,.0f}"


def total(row: Row, rows: float, sign: float = 1, money: str = "") -> tuple[str, str]:
    """A row's estimate over this many rows, and ` (likely 60 to 100)` if it has an interval."""

    def whole(share: float) -> str:
        amount = sign * share * rows
        return money + roughly(round(amount) if abs(row["estimate"] or 0) * rows >= 1.5 else amount)

    ends = sorted(end for name in ("conf_low", "conf_high") if (end := row.get(name)) is not None)
    likely = " to ".join(map(whole, ends if sign > 0 else ends[::-1]))
    return whole(row["estimate"] or 0), likely and f" (likely {likely})"


def _is_yes(result: Result) -> bool:
    return as_number(result.event) == 1
