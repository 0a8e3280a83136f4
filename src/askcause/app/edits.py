"""What can be done to a sketch. Each edit gives a new one, or is refused and changes nothing."""

from collections.abc import Callable, Mapping, Sequence

from msgspec.structs import replace

from askcause.app.placing import places_of
from askcause.app.sketch import Place, Sketch, heads
from askcause.core.errors import InputError
from askcause.graph.model import Edge, Mark


def put_in_stage(sketch: Sketch, names: Sequence[str], stage: int, new: bool = False) -> Sketch:
    """Move or add variables to a stage, counted from 0, or to a `new` one before it."""
    stages = [[name for name in old if name not in names] for old in sketch.stages]
    if new or stage >= len(stages):
        stages.insert(stage, [])
    stages[min(stage, len(stages) - 1)] += names
    return sketch.with_stages(stages)


def turn_into_stages(sketch: Sketch) -> Sketch:
    return sketch.with_stages(sketch.stages)


def add(sketch: Sketch, names: Sequence[str], place: Place | None = None) -> Sketch:
    """Variables with no arrows yet, the first of them at `place`."""
    graph = sketch.graph
    added = sketch.with_arrows([*graph.nodes, *names], graph.edges)
    return _as_placed(added, sketch, {names[0]: place} if place else {})


def remove(sketch: Sketch, names: Sequence[str]) -> Sketch:
    graph = sketch.graph
    if graph.stages:
        return sketch.with_stages([name for name in stage if name not in names] for stage in graph.stages)
    edges = [edge for edge in graph.edges if edge.a not in names and edge.b not in names]
    return _as_placed(sketch.with_arrows(set(graph.nodes).difference(names), edges), sketch)


def connect(sketch: Sketch, a: str, b: str, hidden: bool = False) -> Sketch:
    """Draw `a -> b`, which settles an edge of unknown direction; or for a `hidden` cause, `a <-> b`."""
    new = Edge(a, b, Mark.ARROW if hidden else Mark.TAIL)
    if new in sketch.graph.edges_at.get(a, ()):
        return sketch
    kept = [edge for edge in sketch.graph.edges if {edge.a, edge.b} != {a, b} or edge.symbol in ("->", "<->")]
    return _redrawn(sketch, [*kept, new])


def reverse(sketch: Sketch, a: str, b: str) -> Sketch:
    return _redrawn(sketch, [Edge(b, a) if edge == Edge(a, b) else edge for edge in sketch.graph.edges])


def disconnect(sketch: Sketch, a: str, b: str, symbol: str) -> Sketch:
    kept = [edge for edge in sketch.graph.edges if (edge.a, edge.b, edge.symbol) != (a, b, symbol)]
    return _redrawn(sketch, kept)


def add_hidden_cause(sketch: Sketch, name: str, of: Sequence[str]) -> Sketch:
    graph, name = sketch.graph, name.strip()
    if name in graph.nodes:
        raise InputError(f"The graph already has {name}. Give the hidden cause a name of its own.")
    edges = [*graph.edges, *(Edge(name, effect) for effect in of)]
    _refuse_causes_of_randomised(sketch, edges)
    return _as_placed(sketch.with_arrows([*graph.nodes, name], edges, [name]), sketch)


def mark_randomised(sketch: Sketch, name: str, on: bool) -> Sketch:
    """Chance alone sets a randomised variable, so the arrows into it go."""
    graph = sketch.graph
    marked = replace(sketch, randomised=sketch.randomised | {name} if on else sketch.randomised - {name})
    if graph.stages:
        return marked.with_stages(marked.stages)
    return _redrawn(marked, [edge for edge in graph.edges if name not in heads(edge)])


def move(sketch: Sketch, name: str, place: Place) -> Sketch:
    return _as_placed(sketch, sketch, {name: place})


def tidy(sketch: Sketch) -> Sketch:
    return replace(sketch, places={})


EDITS: Mapping[str, Callable[..., Sketch]] = {
    edit.__name__: edit
    for edit in (
        *(put_in_stage, turn_into_stages, add, remove, connect, reverse, disconnect),
        *(add_hidden_cause, mark_randomised, move, tidy),
    )
}


def _redrawn(sketch: Sketch, edges: Sequence[Edge]) -> Sketch:
    _refuse_causes_of_randomised(sketch, edges)
    return _as_placed(sketch.with_arrows(sketch.graph.nodes, edges), sketch)


def _as_placed(new: Sketch, old: Sketch, moved: Mapping[str, Place] | None = None) -> Sketch:
    """Nothing jumps when the user draws: each variable stays where it was shown."""
    places = {**places_of(old), **{name: (x, y) for name, (x, y) in (moved or {}).items()}}
    return replace(new, places={name: places[name] for name in new.graph.nodes if name in places})


def _refuse_causes_of_randomised(sketch: Sketch, edges: Sequence[Edge]) -> None:
    for name in (name for edge in edges for name in heads(edge) if name in sketch.randomised):
        raise InputError(f"{name} is marked as randomised, so nothing causes it. Take that mark off first.")
