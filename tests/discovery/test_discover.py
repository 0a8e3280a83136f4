"""`discover`: known graphs are found, knowledge is kept, and the result is always a usable graph."""

import itertools

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import Made, binary

import askcause as ac
from askcause.cli import main
from askcause.discovery.knowledge import Knowledge
from askcause.discovery.mending import as_pag, as_pdag
from askcause.graph.model import Edge, Mark
from askcause.graph.separation import member

METHODS = ["miic", "pc", "ges", "fci"]
NETWORK = Made(
    {
        "E": ([], binary(0.5)),
        "A": (["E"], binary([0.2, 0.8])),
        "B": ([], binary(0.5)),
        "C": (["A", "B"], binary([[0.1, 0.5], [0.5, 0.9]])),
        "D": (["C"], binary([0.2, 0.7])),
    }
)
ROWS = NETWORK.sample(3000)
FOUND = dict.fromkeys(METHODS, {"A -- E", "A -> C", "B -> C", "C -> D"})  # noqa: RUF024
FOUND["fci"] = {"A o-o E", "A o-> C", "B o-> C", "C -> D"}


def edges(data, **options):
    return set(map(str, ac.discover(data, resamples=0, **options).edges))


def messages(graph, code):
    return " ".join(warning.message for warning in graph.warnings if warning.code == code)


@pytest.mark.parametrize("method", METHODS)
def test_an_exact_table_gives_the_class_of_the_true_graph_in_silence(method, capfd):
    graph = ac.discover(NETWORK.counts(), counts="rows", method=method, resamples=1)
    assert set(map(str, graph.edges)) == FOUND[method]
    assert bool(messages(graph, "nothing_hidden")) == (method != "fci")
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("mixed", [False, True])
def test_continuous_and_mixed_columns(method, mixed):
    e, b, *noise = np.random.default_rng(0).normal(size=(5, 3000))
    a, b = 0.7 * e + noise[0], np.sign(b) if mixed else b
    c = 0.6 * a + 0.6 * b + noise[1]
    table = {
        "E": e,
        "A": a,
        "B": np.where(b > 0, "up", "down") if mixed else b,
        "C": c,
        "D": c / 2 + noise[2],
    }
    graph = ac.discover(pl.DataFrame(table), method=method, resamples=0)
    assert set(map(str, graph.edges)) == FOUND[method]
    assert bool(messages(graph, "binned")) == (method == "miic" or (method == "ges" and mixed))


def test_fci_sees_a_hidden_cause_that_the_others_warn_of():
    both = binary([[0.05, 0.5], [0.5, 0.95]])
    nodes = dict.fromkeys("ADL", ([], binary(0.5))) | {"B": (["A", "L"], both), "C": (["D", "L"], both)}
    table = Made(nodes, latent=["L"]).counts(1e5)
    assert edges(table, counts="rows", method="fci") == {"A o-> B", "B <-> C", "D o-> C"}
    assert "B <-> C" in messages(ac.discover(table, counts="rows", resamples=0), "hidden_cause")


@pytest.mark.parametrize("method", ["miic", "pc", "ges"])
def test_knowledge_is_kept_even_against_the_data(method):
    assert "E -> A" in edges(ROWS, method=method, tiers=["E", ["A", "B"]])
    assert "A -> E" in edges(ROWS, method=method, forbidden=[("E", "A")])
    assert "D -> C" in edges(ROWS, method=method, tiers=["D", "C"])
    found = edges(ROWS, method=method, required="B -> E", forbidden=["C -> D", "D -> C"])
    assert "B -> E" in found
    assert found.isdisjoint({"C -> D", "D -> C", "C -- D"})


def test_stability_tells_a_firm_edge_from_a_marginal_one():
    faint = Made({"A": ([], binary(0.5)), "B": (["A"], binary([0.1, 0.9])), "C": ([], binary(0.5))}).counts(
        2000
    )
    tilt = pl.when(pl.col("B") == pl.col("C")).then(1.08).otherwise(0.92)
    graph = ac.discover(faint.with_columns((pl.col("rows") * tilt).round()), counts="rows", resamples=50)
    stability = {frozenset((edge.a, edge.b)): edge.stability for edge in graph.edges}
    assert stability[frozenset("AB")] == 1
    assert 0 < stability[frozenset("BC")] < 0.8


@pytest.mark.parametrize("method", ["miic", "pc"])
def test_the_order_of_rows_and_columns_and_odd_names_change_nothing(method):
    names = {"A": "*", "B": "^a.*$", "C": 'say "when", then', "D": "count", "E": "Âge -> x"}
    rows = pl.DataFrame({new: ROWS[old] for old, new in names.items()})
    turned = pl.DataFrame({new: ROWS[old].reverse() for old, new in reversed(names.items())})
    graph = ac.discover(rows, method=method, resamples=3)
    assert str(graph) == str(ac.discover(turned, method=method, resamples=3))
    assert ac.Graph.parse(str(graph)) == graph
    assert len(graph.edges) == 4


def test_columns_that_are_no_variables_are_left_out_unless_named():
    number = pl.int_range(pl.len())
    rows = ROWS.with_columns(
        line=number, key="k" + number.cast(pl.String), same=1, empty=None, B=pl.when(number > 9).then("B")
    )
    graph = ac.discover(rows, resamples=0)
    assert graph.nodes == tuple("ABCDE")
    assert all(f"column {name}." in messages(graph, "left_out") for name in ("line", "key", "same", "empty"))
    assert "10 of 3,000 rows" in messages(graph, "missing_values")
    with pytest.raises(ac.InputError, match="same has one value only"):
        ac.discover(rows, columns=["A", "B", "same"])


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"method": "lingam"}, "method must be"),
        ({"method": "fci", "tiers": ["A", "B"]}, "fci takes no tiers"),
        ({"tiers": "A"}, "list of groups"),
        ({"tiers": [["A"], ["A", "B"]]}, "two tiers"),
        ({"tiers": ["a", "B"]}, "Did you mean 'A'"),
        ({"tiers": ["A", "B"], "required": ["B -> C -> A"]}, "against the tiers"),
        ({"required": [("A", "B"), ("B", "A")]}, "make a cycle"),
        ({"required": ["A -> B"], "forbidden": [("A", "B")]}, "both required and forbidden"),
        ({"required": ("A", "B")}, "list of arrows"),
        ({"forbidden": ["A -- B"]}, "list of arrows"),
        ({"columns": ["A"]}, "two variables"),
        ({"resamples": -1}, "whole number"),
    ],
)
def test_bad_options_are_refused(options, complaint):
    with pytest.raises(ac.InputError, match=complaint):
        ac.discover(ROWS, **options)


def test_tables_past_the_limits_are_refused():
    with pytest.raises(ac.InputError, match="at most 100"):
        ac.discover(pl.DataFrame(np.eye(101)))
    with pytest.raises(ac.InputError, match="at least 30"):
        ac.discover(ROWS.head(20))


NAMES = list("ABCDEF")
PAIRS = list(itertools.combinations(NAMES, 2))


def any_edges(*marks):
    ends = st.none() | st.tuples(st.sampled_from(marks), st.sampled_from(marks))
    chosen = st.lists(ends, min_size=len(PAIRS), max_size=len(PAIRS))
    return chosen.map(
        lambda all_ends: [Edge(*pair, *e) for pair, e in zip(PAIRS, all_ends, strict=True) if e]
    )


@settings(max_examples=150, deadline=None)
@given(any_edges(Mark.TAIL, Mark.ARROW), st.sets(st.sampled_from(list(itertools.permutations("CDEF", 2)))))
def test_any_marks_are_mended_into_a_graph_that_keeps_the_knowledge(found, forbidden):
    knowledge = Knowledge.of(["A", ["B", "C"]], ["B -> F"], forbidden)
    graph = ac.Graph.of(as_pdag(NAMES, found, knowledge)[0], nodes=NAMES, kind="pdag")
    assert not graph.warnings
    assert "F" in graph.children["B"]
    assert not any(b in graph.children[a] + graph.undirected[a] for a, b in knowledge.forbidden)


@settings(max_examples=150, deadline=None)
@given(any_edges(*Mark))
def test_any_marks_are_mended_into_a_pag_with_the_same_pairs(found):
    dag = member(ac.Graph.of(as_pag(NAMES, found)[0], nodes=NAMES, kind="pag"))
    assert {frozenset((e.a, e.b)) for e in dag.edges} == {frozenset((e.a, e.b)) for e in found}


def test_a_direction_that_had_to_be_chosen_is_stated():
    ring = [Edge(a, b, Mark.TAIL, Mark.TAIL) for a, b in ("AB", "BC", "CD", "AD")]
    mended, [notice] = as_pdag(list("ABCD"), ring, Knowledge.of(None, None, None))
    arrows = [str(edge) for edge in mended if edge.symbol == "->"]
    assert len(arrows) == 2
    assert all(arrow in notice.message for arrow in arrows)


def test_the_command_writes_a_file_to_edit_and_pass_back(tmp_path, capsys):
    ROWS.write_csv(data := tmp_path / "rows.csv")
    out = tmp_path / "found.txt"
    assert (
        main(["discover", str(data), "--tiers", "A,B", "C", "--required", "C -> D", "--out", str(out)]) == 0
    )
    assert capsys.readouterr().out == ""
    assert "  A -- E [stability=1.0]\n" in out.read_text()
    out.write_text(out.read_text().replace("A -- E", "E -> A"))
    answer = ac.Study(data, out).ask(ac.Effect("E", on="A"))
    assert answer.interval[0] < 0.6 < answer.interval[1]
    assert "leave out doubt about the graph" in messages(answer, "discovered_graph")
    assert main(["discover", str(data), "--out", str(data)]) == 2
