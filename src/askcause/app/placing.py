"""Where the drawing shows each variable. Lengths are in pixels, and a place is a box's centre."""

import itertools
import unicodedata
from functools import lru_cache

from askcause.app.sketch import Place, Sketch
from askcause.graph.layout import lay_out

HEIGHT = 40
_MARGIN, _GAP, _ROW = 24, 52, 58
_LONGEST_COLUMN = 10
_MOST_ROUTED = 80
"""With more edges, no layout keeps them apart, and looking for one takes longer than an edit may."""


def width_of(name: str) -> int:
    letters = sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in name)
    return min(max(8 * letters + 24, 92), 184)


def places_of(sketch: Sketch) -> dict[str, Place]:
    """The user's own places, and free ones for new variables. If most are new, all are laid out afresh."""
    nodes, places = sketch.graph.nodes, dict(sketch.places)
    if 2 * len(places) < len(nodes):
        return dict(_laid_out(sketch.text))
    for name in nodes:
        if name not in places:
            places[name] = _free_place(name, places)
    return places


@lru_cache(maxsize=4)
def _laid_out(text: str) -> dict[str, Place]:
    sketch = Sketch(text)
    graph = sketch.graph
    if graph.stages or not 0 < len(graph.edges) <= _MOST_ROUTED:
        return _in_columns(sketch.stages)
    centres = lay_out(graph, {name: (width_of(name), 2 * HEIGHT) for name in graph.nodes}, _GAP).centres
    return {name: (round(x) + _MARGIN, round(y) + _MARGIN) for name, (x, y) in centres.items()}


def _in_columns(stages: list[list[str]]) -> dict[str, Place]:
    rows = min(max(map(len, stages)), _LONGEST_COLUMN)
    places: dict[str, Place] = {}
    left = _MARGIN
    for stage in stages:
        for start in range(0, len(stage), rows):
            column = stage[start : start + rows]
            width, top = max(map(width_of, column)), _MARGIN + HEIGHT / 2 + (rows - len(column)) * _ROW / 2
            places |= {name: (left + width / 2, top + row * _ROW) for row, name in enumerate(column)}
            left += width + _MARGIN
        left += _GAP - _MARGIN
    return places


def _free_place(name: str, taken: dict[str, Place]) -> Place:
    def is_free(x: float, y: float) -> bool:
        return all(
            abs(y - other_y) >= _ROW or abs(x - other_x) >= (width_of(name) + width_of(other)) / 2 + _MARGIN
            for other, (other_x, other_y) in taken.items()
        )

    spots = ((120 + 220 * column, 48 + 90 * row) for row in itertools.count() for column in range(3))
    return next(spot for spot in spots if is_free(*spot))
