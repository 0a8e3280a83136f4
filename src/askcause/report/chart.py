"""A chart's bars as positions along a line, in percent, for the page to draw at any width."""

from dataclasses import dataclass
from typing import TypeAlias

from askcause.report.brief import Bar, Chart, Tone

Span: TypeAlias = tuple[float, float]

MOST_BARS = 15
_MARGIN = 2
_MOST_STRETCH = 4


@dataclass(frozen=True)
class Drawn:
    """A bar that chance could explain is `open`."""

    name: str
    note: str
    size: str
    likely: str
    tone: Tone
    origin: float
    body: Span | None
    whisker: Span | None
    rival: float | None


def drawn(chart: Chart) -> list[Drawn]:
    bars = chart.bars[:MOST_BARS]
    scaled = [bar for bar in bars if not bar.doubtful and any(_ends(bar))] or bars
    numbers = [chart.origin, *(number for bar in scaled for number in (*_ends(bar), bar.low, bar.high))]
    numbers += [bar.rival for bar in bars]
    known = [number for number in numbers if number is not None]
    # A doubtful estimate can be wild, and would flatten the rest. Then it runs off the end.
    room = _MOST_STRETCH * (max(known) - min(known))
    known += [end for bar in bars for end in _ends(bar) if abs(end - chart.origin) <= room]
    least, width = min(known), max(known) - min(known)

    def place(number: float) -> float:
        share = (number - least) / width if width else 0.5
        return round(min(100, max(0, _MARGIN + (100 - 2 * _MARGIN) * share)), 2)

    def one(bar: Bar) -> Drawn:
        ends, likely = _ends(bar), None if bar.low is None or bar.high is None else (bar.low, bar.high)
        likely = None if bar.low == bar.high else likely
        body = sorted([chart.origin, *ends][-2:])
        reach = likely or ends
        is_open = bool(reach) and min(reach) <= chart.origin <= max(reach)
        return Drawn(
            bar.name,
            bar.note,
            " to ".join(map(chart.spell, ends)),
            " to ".join(map(chart.spell, likely or ())),
            "doubtful" if bar.doubtful else "open" if is_open else "firm",
            place(chart.origin),
            (place(body[0]), place(body[1])) if ends else None,
            likely and (place(likely[0]), place(likely[1])),
            None if bar.rival is None else place(bar.rival),
        )

    return list(map(one, bars))


def key_to(chart: Chart, confidence: float) -> str:
    """How to read what is drawn."""
    bars = drawn(chart)
    notes = {
        chart.caption: True,
        f"A thin line is the likely range ({100 * confidence:.6g}% interval).": any(b.whisker for b in bars),
        "Grey could be no change at all.": any(bar.tone == "open" and bar.whisker for bar in bars),
        "Orange is in doubt.": any(bar.tone == "doubtful" and bar.body for bar in bars),
        "A bar that reaches the edge runs on.": any({0, 100} & set(bar.body or ()) for bar in bars),
        f"Only the first {MOST_BARS} of {len(chart.bars):,} are drawn.": len(chart.bars) > MOST_BARS,
    }
    return " ".join(note for note, needed in notes.items() if note and needed)


def _ends(bar: Bar) -> tuple[float, ...]:
    return (
        bar.estimate if isinstance(bar.estimate, tuple) else () if bar.estimate is None else (bar.estimate,)
    )
