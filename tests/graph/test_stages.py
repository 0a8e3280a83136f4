import ast
import itertools
import shlex

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askcause import Effect, Graph, InputError, plan
from askcause.graph.stages import MOST_STAGED, stages_wanted
from askcause.graph.surgery import restricted, without_causes

STAGES = (("Age", "Region"), ("Plan",), ("Offer", "Call"), ("Churn",))
TEXT = "stages { Age Region; Plan; Offer [randomised] Call; Churn }"

names = st.lists(
    st.text(min_size=1, max_size=6).filter(str.strip) | st.sampled_from(["stages", "o", "node", "a;b", "1"]),
    min_size=2,
    max_size=6,
    unique=True,
)


def test_stages_stand_for_these_edges():
    drawn = Graph.parse(
        "Age <-> Region; {Age Region} -> Plan; {Age Region Plan} -> {Call Churn}; {Offer Call} -> Churn"
    )
    for graph in (Graph.staged(STAGES, randomised=["Offer"]), Graph.parse(TEXT)):
        assert graph == drawn
        assert (graph.stages, graph.randomised) == (STAGES, {"Offer"})


@pytest.mark.parametrize(
    "text",
    [
        "stages {\r\n Age Region\r\n Plan  # at sign-up\r\n\r\n Offer [randomised] Call\r\n Churn\r\n}",
        "Stages{Age, Region; Plan; Offer[randomized], 'Call'; Churn;}",
        "stages {\n Age,\n Region;\n Plan;\n Offer [randomised=true]\n   Call;\n Churn\n}",
        "// churn\nstages {\n Age Region\n Plan\n Offer [Randomised] Call\n Churn;\n}",
    ],
)
def test_stages_as_people_type_them(text):
    graph = Graph.parse(text)
    assert (graph.stages, graph.randomised, graph.warnings) == (STAGES, {"Offer"}, ())


def test_a_line_that_may_have_lost_its_semicolon_is_pointed_out():
    [warning] = Graph.parse("stages {\n Age;\n Plan\n Call;\n Churn\n}").warnings
    assert warning.code == "stage_spans_lines"
    assert "line 4: no ; stands before Call" in warning.message


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("stages {\n A B;\n C;\n D B\n}", "line 4: B is in stage 1 and again in stage 3"),
        ("stages { A A; C }", "line 1: A is in stage 1 twice"),
        ("stages {\n A B;\n ;\n C }", "line 3: Stage 2, after A and B, is empty"),
        ("stages { ; A; B }", "line 1: Stage 1 is empty"),
        ("stages { A, B, C }", "only one stage"),
        ("stages { }", "no stage"),
        ("stages { A;\n B -> C }", "line 2: Stage 2 holds more than names, at 'B -> C'"),
        ("stages { A; {B C} }", "Stage 2 holds more than names"),
        ("stages { A; x=1 }", "Stage 2 holds more than names"),
        ("stages { A [randomsed]; B }", "Did you mean 'randomised'"),
        ("stages { A; B }; B -> C", "'B -> C' comes after the brace that ends the graph"),
        ("stages { A; B", "close every {"),
    ],
)
def test_a_fault_in_the_text_is_shown_in_its_place(text, message):
    with pytest.raises(InputError) as error:
        Graph.parse(text)
    assert message in str(error.value)


@pytest.mark.parametrize(
    ("stages", "randomised", "message"),
    [
        ([["A", "B"], ["C"], ["B"]], (), "B is in stage 1 and again in stage 3"),
        ([["A"], [], ["B"]], (), "Stage 2, after A, is empty"),
        ([["Offer"], ["B"]], ["Ofer"], "'Ofer', which is in no stage. Did you mean 'Offer'"),
        ([["A"], [["B"]]], (), "Stage 2 holds ['B']"),
        ([["A"], None], (), "Stage 2 holds None"),
        (TEXT, (), "use Graph.parse"),
        ({"A", "B"}, (), "earliest first"),
        ([["A"], map(str, range(10 * MOST_STAGED))], (), "more than 1,000 variables"),
    ],
)
def test_a_fault_in_the_lists_is_shown_in_its_place(stages, randomised, message):
    with pytest.raises(InputError) as error:
        Graph.staged(stages, randomised=randomised)
    assert message in str(error.value)


@settings(max_examples=30)
@given(names, st.sampled_from([".txt", ".dot"]))
def test_stages_are_saved_and_read_as_stages(tmp_path_factory, names, suffix):
    graph = Graph.staged([names[1:], names[0]], randomised=names[1])
    path = tmp_path_factory.getbasetemp() / f"stages{suffix}"
    graph.save(path)
    again = Graph.read(path)
    assert (again, again.stages, again.randomised) == (graph, graph.stages, graph.randomised)


def test_a_graph_whose_edges_have_changed_has_no_stages(tmp_path):
    graph, path = Graph.parse(TEXT), tmp_path / "graph.dot"
    graph.save(path)
    path.write_text(path.read_text().replace("Age -> Plan", ""))
    edited = Graph.read(path)
    assert edited.parents["Plan"] == ("Region",)
    assert edited.stages == without_causes(graph, ["Plan"]).stages == restricted(graph, ["Age"]).stages == ()


@settings(max_examples=30)
@given(names)
def test_the_suggested_stages_parse_to_the_tables_own_names(names):
    _, call = stages_wanted(names).split("\n")
    _, flag = stages_wanted(names, command=True).split("\n")
    for text in (ast.parse(call).body[0].value.args[1].value, shlex.split(flag)[1]):
        assert Graph.parse(text).stages == (tuple(names[:-1]), (names[-1],))


@pytest.mark.parametrize("sizes", [(4, 3, 15, 7, 1), (70, 40, 20, 69, 1), (1,) * 40])
def test_the_picture_shows_every_name_clear_of_the_others(sizes):
    count = itertools.count()
    stages = [[f"column_{next(count)}" for _ in range(size)] for size in sizes]
    figure = plan(Effect(stages[2][0], on=stages[-1][0]), Graph.staged(stages)).plot()
    [axes] = figure.axes
    written = {text.get_text() for text in axes.texts}
    assert written >= {
        *itertools.chain(*stages),
        "Stage 1",
        f"Stage {len(sizes)}",
        "treatment",
        "adjusted for",
    }
    assert not axes.lines
    corners = [text.get_position() for text in axes.texts]
    assert all(abs(x - u) > 30 or abs(y - v) > 10 for (x, y), (u, v) in itertools.combinations(corners, 2))
    assert max(figure.get_size_inches()) < 13


@pytest.mark.parametrize("text", [TEXT, "A -> B"])
def test_a_notebook_shows_the_picture(text):
    assert Graph.parse(text)._repr_png_().startswith(b"\x89PNG")


def test_a_file_of_stages_is_read_in_the_encoding_given(tmp_path):
    (path := tmp_path / "stages.txt").write_bytes("stages { Płeć; Dochód }".encode("cp1250"))
    assert Graph.read(path, encoding="cp1250").stages == (("Płeć",), ("Dochód",))


@pytest.mark.parametrize("text", ["{ Age Sex; Cure }", "stage { Age; Cure }", "Age Sex; Cure"])
def test_stages_without_their_keyword_are_not_a_graph_in_which_nothing_has_an_effect(text):
    with pytest.raises(InputError, match="write stages"):
        Graph.parse(text)
    assert not Graph.parse("dag { Age; Cure }").edges
