"""A staged graph as labelled columns of names. Lengths are in points, and y grows downwards."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from askcause.core.style import FAINT, GREY
from askcause.core.words import label
from askcause.graph.looks import LINE_HEIGHT, NAME_SIZE, PLAIN, WORD_SIZE, Look, look_of, text_width
from askcause.graph.model import MixedGraph

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_PAD, _HEADING, _ARROW = 6, 20, 26
_MOST_LINES = 25
_WIDEST = 860
_HINTING = 1.05  # small text is set a little wider than its outline


@dataclass(frozen=True)
class _Card:
    """Names that share a stage and a role, under the role's word."""

    text: str
    look: Look

    @property
    def width(self) -> float:
        widest = max(text_width(self.text, NAME_SIZE), text_width(self.look.word, WORD_SIZE), 36)
        return _HINTING * widest + 2 * _PAD

    @property
    def lines(self) -> int:
        return self.text.count("\n") + 1 + bool(self.look.word)

    @property
    def height(self) -> float:
        return LINE_HEIGHT * self.lines + 2 * _PAD


class _Panel:
    """One stage: its cards, in as many columns as keep it short."""

    def __init__(self, number: int, cards: Sequence[_Card]) -> None:
        self.number, self.x, self.y = number, 0.0, 0.0
        self.columns: list[list[_Card]] = [[]]
        for card in cards:
            if sum(other.lines for other in self.columns[-1]) + card.lines > _MOST_LINES + 1:
                self.columns.append([])
            self.columns[-1].append(card)
        self.columns = [column for column in self.columns if column]
        self.widths = [max(card.width for card in column) for column in self.columns]
        self.width = sum(self.widths) + _PAD * (len(self.widths) + 1)
        self.height = _HEADING + max(sum(card.height + _PAD for card in column) for column in self.columns)


class StageColumns:
    """The stages from left to right, and on in further rows where they are many."""

    def __init__(self, graph: MixedGraph, roles: Mapping[str, str]) -> None:
        self._panels = [
            _Panel(number, _cards(graph, stage, roles)) for number, stage in enumerate(graph.stages, 1)
        ]
        x = y = bottom = right = 0.0
        for panel in self._panels:
            if x and x + panel.width > _WIDEST:
                x, y = _ARROW, bottom + 2 * _PAD
            panel.x, panel.y = x, y
            x += panel.width + _ARROW
            right, bottom = max(right, panel.x + panel.width), max(bottom, y + panel.height)
        self.size = (right, bottom)
        notes = {
            "A variable may cause every variable of a later stage.": True,
            "Those of one stage may share hidden causes, and do not cause each other.": any(
                len(set(stage) - graph.randomised) > 1 for stage in graph.stages
            ),
            "A randomised variable has no causes.": bool(graph.randomised),
        }
        self.notes = [note for note, needed in notes.items() if needed]

    def paint(self, axes: "Axes") -> None:
        for panel in self._panels:
            _paint_frame(axes, panel.x, panel.y, panel.width, panel.height, Look("", FAINT, "#f3f5f7"))
            middle = panel.y + _HEADING / 2 + 1
            axes.text(panel.x + 2 * _PAD, middle, f"Stage {panel.number}", size=9, weight="bold", va="center")
            if panel.number > 1:
                head = {"width": 2, "head_width": 8, "head_length": 7, "length_includes_head": True}
                axes.arrow(panel.x - _ARROW + 4, middle, _ARROW - 8, 0, color=GREY, linewidth=0, **head)
            x = panel.x + _PAD
            for column, width in zip(panel.columns, panel.widths, strict=True):
                y = panel.y + _HEADING
                for card in column:
                    _paint_card(axes, card, x, y, width)
                    y += card.height + _PAD
                x += width + _PAD


def _cards(graph: MixedGraph, stage: Sequence[str], roles: Mapping[str, str]) -> list[_Card]:
    by_look: dict[Look, list[str]] = {}
    for name in stage:
        text = label(name, 30).replace("\n", "\n  ") + " (randomised)" * (name in graph.randomised)
        by_look.setdefault(look_of(roles.get(name)), []).append(text)
    cards = []
    for look, names in sorted(by_look.items(), key=lambda item: (item[0] is PLAIN, len(item[1]))):
        lines = sum(name.count("\n") + 1 for name in names)
        size = math.ceil(len(names) / math.ceil(lines / _MOST_LINES))
        cards += [_Card("\n".join(names[at : at + size]), look) for at in range(0, len(names), size)]
    return cards


def _paint_card(axes: "Axes", card: _Card, x: float, y: float, width: float) -> None:
    _paint_frame(axes, x, y, width, card.height, card.look)
    lines = [(card.look.word, WORD_SIZE, "italic")] if card.look.word else []
    lines += [(line, NAME_SIZE, "normal") for line in card.text.split("\n")]
    for row, (line, size, style) in enumerate(lines):
        axes.text(
            x + _PAD, y + _PAD + LINE_HEIGHT * (row + 0.78), line, size=size, style=style, c=card.look.ink
        )


def _paint_frame(axes: "Axes", x: float, y: float, width: float, height: float, look: Look) -> None:
    from matplotlib.patches import FancyBboxPatch

    frame = FancyBboxPatch((x, y), width, height, "round,pad=0,rounding_size=4", clip_on=False)
    frame.set(facecolor=look.fill, edgecolor=look.border, linestyle=look.dashes, linewidth=1)
    axes.add_patch(frame)
