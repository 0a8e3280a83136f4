import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import askcause as ac
from askcause.app import edits
from askcause.app.placing import HEIGHT, places_of, width_of
from askcause.app.sketch import Sketch

NAMES = ["A", "b c", 'say "x"', "stages", "é;{"]
name = st.sampled_from(NAMES)
names = st.lists(name, min_size=1, max_size=3, unique=True)
steps = st.one_of(
    st.tuples(st.just(edits.put_in_stage), names, st.integers(0, 4), st.booleans()),
    st.tuples(st.sampled_from([edits.add, edits.remove]), names),
    st.tuples(st.just(edits.connect), name, name, st.booleans()),
    st.tuples(st.just(edits.reverse), name, name),
    st.tuples(st.just(edits.mark_randomised), name, st.booleans()),
    st.tuples(st.just(edits.add_hidden_cause), st.just("U"), names),
)


def sketch_of(text):
    return Sketch().rewritten(text)


@settings(max_examples=40)
@given(st.lists(steps, max_size=10))
def test_any_edits_leave_a_graph_with_boxes_apart_and_no_cause_of_a_randomised_variable(steps):
    sketch = edits.add(Sketch(), NAMES)
    for edit, *arguments in steps:
        with contextlib.suppress(ac.InputError):
            sketch = edit(sketch, *arguments)
    graph, places = sketch.graph, places_of(sketch)
    assert sorted(places) == sorted(sum(sketch.stages, [])) == list(graph.nodes)  # noqa: RUF017
    assert not any(graph.parents[one] or graph.spouses[one] for one in sketch.randomised)
    for a, (x, y) in places.items():
        for b, (other_x, other_y) in places.items():
            assert a == b or abs(y - other_y) >= HEIGHT or abs(x - other_x) >= (width_of(a) + width_of(b)) / 2


def test_an_arrow_drawn_over_stages_keeps_all_that_they_said():
    staged = sketch_of("stages { A B; T [randomised]; Y [selected] }")
    drawn = edits.connect(staged, "A", "B")
    assert set(drawn.graph.edges) == {*staged.graph.edges, *ac.Graph.parse("A -> B").edges}
    assert (drawn.graph.selected, drawn.randomised) == ({"Y"}, {"T"})
    assert places_of(drawn) == places_of(staged)


def test_a_randomised_variable_loses_its_causes_and_takes_no_more():
    marked = edits.mark_randomised(sketch_of("A -> T -> Y; T <-> Y; A -> Y"), "T", True)
    assert marked.graph == ac.Graph.parse("T -> Y; A -> Y")
    with pytest.raises(ac.InputError, match="T is marked as randomised"):
        edits.reverse(marked, "T", "Y")
    assert not marked.rewritten("A -> T -> Y").randomised


def test_an_arrow_is_reversed_unless_that_makes_a_cycle():
    triangle = sketch_of("A -> B -> C; A -> C")
    assert edits.reverse(triangle, "A", "B").graph == ac.Graph.parse("B -> A -> C; B -> C")
    with pytest.raises(ac.InputError, match="cycle"):
        edits.reverse(triangle, "A", "C")


def test_an_arrow_settles_an_edge_of_unknown_direction():
    assert edits.connect(sketch_of("A -- B"), "B", "A").graph == ac.Graph.parse("B -> A")


def test_only_a_change_of_meaning_changes_the_fingerprint():
    first = sketch_of("stages { A; B; C }").fingerprint
    assert sketch_of("B -> C // note\nA -> {B C}").fingerprint == first
    assert sketch_of("A -> B -> C").fingerprint != first
    assert sketch_of("stages { A [latent]; B; C }").fingerprint != first
