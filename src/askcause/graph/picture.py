"""The graph as a picture, with each variable's role written in its box."""

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from askcause.core.kinds import Floats
from askcause.core.style import BLUE, GREY, RED, drawing
from askcause.core.words import label
from askcause.graph.layout import Layout, cut_down, lay_out, twins_in
from askcause.graph.looks import LINE_HEIGHT, NAME_SIZE, WORD_SIZE, Look, look_of, text_width
from askcause.graph.model import Edge, Mark, MixedGraph, Path
from askcause.graph.stage_picture import StageColumns
from askcause.graph.surgery import restricted

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Pair: TypeAlias = tuple[str, str]

_MARGIN, _NOTE_HEIGHT, _TITLE_HEIGHT = 8, 13, 26


@dataclass(frozen=True)
class _Box:
    text: str
    look: Look
    size: tuple[float, float]


@dataclass(frozen=True)
class _Stroke:
    colour: str
    width: float
    text: str


@dataclass(frozen=True)
class _Picture:
    boxes: Mapping[str, _Box]
    strokes: Mapping[Edge, _Stroke]
    layout: Layout
    notes: list[str]

    @property
    def size(self) -> Floats:
        return self.layout.size

    def paint(self, axes: "Axes") -> None:
        for edge, stroke in sorted(self.strokes.items(), key=lambda item: item[1].width):
            _paint_edge(axes, edge, self.layout.lines[edge], stroke)
        for node, box in self.boxes.items():
            _paint_box(axes, box, self.layout.centres[node])


def plot_graph(
    graph: MixedGraph,
    roles: Mapping[str, str] | None = None,
    *,
    marked: Iterable[Path] = (),
    edge_labels: Mapping[Pair, str] | None = None,
    edge_widths: Mapping[Pair, float] | None = None,
    title: str = "",
) -> "Figure":
    """A figure of the graph's own size. Stages are drawn as columns, unless some edges are to stand out.

    Args:
        roles: A plan's role for each variable, or any other word to write in its box.
        marked: Paths to draw thick and orange.
        edge_labels: Text for the edge between two variables.
        edge_widths: Widths in points, likewise.
    """
    roles, marked = {**(roles or {}), **dict.fromkeys(graph.latent, "latent")}, list(marked)
    with drawing() as figure:
        picture = (
            StageColumns(graph, roles)
            if graph.stages and not (marked or edge_labels or edge_widths)
            else _compose(graph, roles, marked, edge_labels or {}, edge_widths or {})
        )
        notes = picture.notes
        width = max([picture.size[0], 280, *(text_width(note, WORD_SIZE) for note in notes)]) + 2 * _MARGIN
        height = picture.size[1] + _NOTE_HEIGHT * (len(notes) + 0.7 * bool(notes)) + 2 * _MARGIN
        heading = label(title, int(width / 7), 2)
        whole = height + (_TITLE_HEIGHT + LINE_HEIGHT * heading.count("\n") if title else 0)
        figure.set_layout_engine("none")
        figure.set_size_inches(width / 72, whole / 72)
        axes = figure.add_axes((0, 0, 1, height / whole))
        axes.set_title(heading, x=_MARGIN / width)
        axes.set(xlim=(-_MARGIN, width - _MARGIN), ylim=(height - _MARGIN, -_MARGIN), aspect="equal")
        axes.set_axis_off()
        picture.paint(axes)
        for line, note in enumerate(notes, 1):
            axes.text(0, picture.size[1] + _NOTE_HEIGHT * (line + 0.6), note, size=WORD_SIZE, color=GREY)
    return figure


def _compose(
    graph: MixedGraph,
    roles: Mapping[str, str],
    marked: Iterable[Path],
    labels: Mapping[Pair, str],
    widths: Mapping[Pair, float],
) -> _Picture:
    ends = [[node for node in graph.nodes if roles.get(node) == role] for role in ("treatment", "outcome")]
    causal = graph.descendants(ends[0]) & graph.ancestors(ends[1])
    stressed = [step for path in marked for step in path.edges]
    named = [*ends[0], *ends[1], *(node for step in stressed for node in (step.a, step.b))]
    named += itertools.chain(*labels, *widths)
    twins = twins_in(graph, roles, set(named))
    folded = restricted(graph, set(graph.nodes).difference(*(crowd[1:] for crowd in twins.values())))
    seen = [node for node in graph.nodes if roles.get(node) in ("adjusted", "used", "mediator", "instrument")]
    shown = cut_down(folded, [*named, *seen, *sorted(causal)])

    def stroke(edge: Edge) -> _Stroke:
        colour, width = GREY, 1.1
        if edge in stressed or edge.flipped() in stressed:
            colour, width = RED, 3
        elif {edge.a, edge.b} <= causal and {edge.at_a, edge.at_b} == {Mark.TAIL, Mark.ARROW}:
            colour, width = BLUE, 2
        pair = (edge.a, edge.b) if (edge.a, edge.b) in {**labels, **widths} else (edge.b, edge.a)
        return _Stroke(colour, widths.get(pair, width), label(labels.get(pair, "")))

    boxes = {node: _box(twins.get(node, [node]), roles.get(node)) for node in shown.nodes}
    strokes = {edge: stroke(edge) for edge in shown.edges}
    layout = lay_out(shown, {node: box.size for node, box in boxes.items()}, gap=64 if labels else 46)
    notes = _notes(strokes, sum(len(twins.get(node, [node])) for node in shown.nodes), len(graph.nodes))
    return _Picture(boxes, strokes, layout, notes)


def _box(names: list[str], role: str | None) -> _Box:
    look = look_of(role)
    if len(names) == 1:
        text = label(names[0], 24)
    else:
        lines = [label(name, 28, 1) for name in names]
        text = "\n".join(lines if len(lines) <= 12 else [*lines[:10], f"and {len(lines) - 10:,} more"])
    width = max(text_width(text, NAME_SIZE), text_width(look.word, WORD_SIZE), 20)
    return _Box(text, look, (width + 18, LINE_HEIGHT * (text.count("\n") + 1 + bool(look.word)) + 14))


def _notes(strokes: Mapping[Edge, _Stroke], drawn: int, total: int) -> list[str]:
    symbols = {edge.symbol for edge in strokes}
    colours = {stroke.colour for stroke in strokes.values()}
    notes = {
        "Thick blue arrows carry the effect.": BLUE in colours,
        "Thick orange lines mark the path in question.": RED in colours,
        "A dashed arrow with two heads is a hidden common cause.": "<->" in symbols,
        "A line with no head is an edge whose direction is unknown.": "--" in symbols,
        "A circle is an end that may be a head or a tail.": any("o" in symbol for symbol in symbols),
        f"Only the {drawn:,} variables that matter most here are drawn, of {total:,}.": drawn < total,
    }
    return [note for note, needed in notes.items() if needed]


def _paint_box(axes: "Axes", box: _Box, centre: Floats) -> None:
    from matplotlib.patches import FancyBboxPatch

    (x, y), (width, height), look = centre, box.size, box.look
    shape = f"round,pad=0,rounding_size={look.corner}" if look.corner else "square,pad=0"
    outline = FancyBboxPatch((x - width / 2, y - height / 2), width, height, shape, zorder=3)
    outline.set(facecolor=look.fill, edgecolor=look.border, linestyle=look.dashes, linewidth=1.3)
    axes.add_patch(outline)
    style: dict[str, Any] = {"ha": "center", "va": "center", "color": look.ink, "zorder": 4}
    axes.text(x, y - LINE_HEIGHT / 2 * bool(look.word), box.text, size=NAME_SIZE, **style)
    axes.text(x, y + height / 2 - 11, look.word, size=WORD_SIZE, style="italic", **style)


def _paint_edge(axes: "Axes", edge: Edge, corners: Floats, stroke: _Stroke) -> None:
    line = corners.copy()
    line[0] = _paint_mark(axes, edge.at_a, corners[0], corners[1], stroke)
    line[-1] = _paint_mark(axes, edge.at_b, corners[-1], corners[-2], stroke)
    dashes = (0, (4, 2.5)) if edge.symbol == "<->" else "solid"
    axes.plot(*line.T, color=stroke.colour, linewidth=stroke.width, linestyle=dashes, solid_capstyle="butt")
    if stroke.text:
        longest = np.argmax(np.linalg.norm(np.diff(corners, axis=0), axis=1))
        x, y = corners[longest : longest + 2].mean(axis=0)
        behind = {"facecolor": "white", "edgecolor": "none", "pad": 1.2}
        axes.text(x, y, stroke.text, size=WORD_SIZE, ha="center", va="center", bbox=behind, zorder=5)


def _paint_mark(axes: "Axes", mark: Mark, tip: Floats, behind: Floats, stroke: _Stroke) -> Floats:
    """Draw one end of an edge, and return where its line stops."""
    from matplotlib.patches import Circle, Polygon

    back = (behind - tip) / (np.linalg.norm(behind - tip) or 1)
    if mark is Mark.CIRCLE:
        ring = Circle(tip + 4 * back, 3, facecolor="white", edgecolor=stroke.colour, linewidth=1.1, zorder=4)
        axes.add_patch(ring)
    if mark is not Mark.ARROW:
        return tip
    base = tip + (6 + 1.5 * stroke.width) * back
    wing = (2.2 + 0.8 * stroke.width) * np.array([-back[1], back[0]])
    axes.add_patch(Polygon([tip, base + wing, base - wing], facecolor=stroke.colour, linewidth=0, zorder=2))
    end: Floats = base - back
    return end
