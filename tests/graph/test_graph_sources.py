"""Graphs from files and from other libraries' objects."""

import gzip

import networkx as nx
import numpy as np
import pyagrum
import pytest

from askcause.core.errors import InputError
from askcause.graph import Graph, as_graph

WITH_PYAGRUM_3 = pytest.mark.skipif(not hasattr(pyagrum, "PAG"), reason="pyAgrum 2 has no such graphs")
TEXT = 'digraph {\n  Größe -> "Prix (€)"\n  Âge -> Größe\n}\n'


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_a_file_reads_alike_however_it_was_saved(tmp_path, encoding, newline):
    path = tmp_path / "graph.DOT"
    path.write_bytes(TEXT.replace("\n", newline).encode(encoding))
    assert as_graph(path) == as_graph(str(path)) == Graph.of([("Größe", "Prix (€)"), ("Âge", "Größe")])


@pytest.mark.parametrize("name", ["g.dot", "g.txt", "g.dagitty"])
@pytest.mark.parametrize(
    "text",
    [
        '"a \\"b\\"" -> 年齢 <-> node; L -> node; L [latent]; S [selected]; alone',
        "pdag { discovered=MIIC; A -- B [stability=0.25] }",
        "pdag { A -> B }",
        "A o-> B <-> C o-o D",
    ],
)
def test_a_saved_graph_reads_back(tmp_path, name, text):
    graph = Graph.parse(text)
    graph.save(tmp_path / name)
    again = Graph.read(tmp_path / name)
    assert (again, again.discovered, again.warnings) == (graph, graph.discovered, graph.warnings)
    assert [edge.stability for edge in again.edges] == [edge.stability for edge in graph.edges]


def test_short_utf8_is_not_taken_for_a_code_page(tmp_path):
    (tmp_path / "graph.txt").write_text('"½" -> "€"', encoding="utf-8")
    assert Graph.read(tmp_path / "graph.txt").nodes == ("½", "€")


def test_bad_files_are_refused_by_name(tmp_path):
    (tmp_path / "graph.dot").write_text("A -> B\nB -> B")
    (tmp_path / "big.dot.gz").write_bytes(gzip.compress(b" " * 6_000_000))
    (tmp_path / "fake.dot.gz").write_text("A -> B")
    (tmp_path / "picture.dot").write_bytes(bytes(range(256)))
    (tmp_path / "folder.dot").mkdir()
    for name, message in [
        ("graph.dot", "graph.dot, line 2"),
        ("grahp.dot", "no file .* Did you mean 'graph.dot'"),
        ("big.dot.gz", "more than 5 MB"),
        ("fake.dot.gz", "Cannot read"),
        ("picture.dot", "not text"),
        ("folder.dot", "Cannot read"),
        ("network.pkl", "pickle"),
    ]:
        with pytest.raises(InputError, match=message):
            as_graph(str(tmp_path / name))
    with pytest.raises(InputError, match="Cannot save"):
        Graph.parse("A -> B").save(tmp_path / "graph.bif")


def test_networkx():
    source = nx.MultiDiGraph([("L", 1), (1, 2)])
    source.add_edge(1, 2, dir="both")
    source.add_node("L", latent=np.True_)
    assert as_graph(source) == Graph.parse("L -> 1 -> 2; 1 <-> 2; L [latent]")
    assert as_graph(nx.path_graph("AB")) == Graph.parse("A -- B")


def gml(*edges, head='Creator "yFiles"', nodes='node [ id 0 label "A" ] node [ id 1 label "B" ]', directed=1):
    written = "".join(f"edge [ source 0 target 1 {edge} ]\n" for edge in edges)
    return f"{head}\ngraph\n[\ndirected {directed}\n{nodes}\n{written}]"


@pytest.mark.parametrize(
    ("drawing", "edge"),
    [
        ('targetArrow "standard"', "A -> B"),
        ('sourceArrow "delta"', "A <- B"),
        ('sourceArrow "standard" targetArrow "none"', "A <- B"),
        ('sourceArrow "standard" targetArrow "standard"', "A <-> B"),
        ('sourceArrow "transparent_circle" targetArrow "standard"', "A o-> B"),
        ('fill "#000000"', "A -- B"),
        ('arrow "last"', "A -> B"),
        ('arrow "first"', "A <- B"),
        ('arrow "both"', "A <-> B"),
    ],
)
def test_an_edge_of_yed_is_read_as_it_is_drawn(drawing, edge):
    assert Graph.parse(gml(f"graphics [ {drawing} ]")) == Graph.parse(edge)


def test_arrowheads_in_gml_of_other_makers():
    backwards = 'graphics [ sourceArrow "standard" ]'
    later_first = 'node [ id 1 label "B" ] node [ id 0 label "A" ]'
    assert Graph.parse(gml(backwards, head="", nodes=later_first, directed=0)) == Graph.parse("B -> A")
    assert Graph.parse(gml("graphics [ width 2 ]", head="")) == Graph.parse("A -> B")
    assert as_graph(nx.parse_gml(gml(backwards))) == Graph.parse("B -> A")


def test_gml_may_join_two_variables_twice():
    both = gml('graphics [ targetArrow "standard" ]', 'graphics [ sourceArrow "plain" targetArrow "plain" ]')
    assert Graph.parse(both) == Graph.parse("A -> B; A <-> B")


@pytest.mark.parametrize(
    ("about", "name"),
    [
        ('name "Größe"', "Größe"),
        ('name "n0" label "Age"', "Age"),
        ('label "" LabelGraphics [ text "Age" ]', "Age"),
        ('label "Monthly&#10;bill"', "Monthly bill"),
        ("", "0"),
    ],
)
def test_a_gml_node_has_its_label_or_its_name(about, name):
    nodes = f'node [ id 0 {about} ] node [ id 1 name "B" ]'
    assert Graph.parse(gml("", head='Creator "igraph"\nVersion 1', nodes=nodes)) == Graph.of([(name, "B")])


def test_a_group_of_yed_is_no_variable():
    nodes = 'node [ id 0 label "A" gid 2 ] node [ id 1 label "B" ] node [ id 2 label "Box" isGroup 1 ]'
    assert Graph.parse(gml("", nodes=nodes)).nodes == ("A", "B")
    with pytest.raises(InputError, match="ends at the group 'Box'"):
        Graph.parse(gml("", nodes=nodes).replace("target 1", "target 2"))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (gml("").replace("target 1", "target 7"), "ends at 7"),
        (gml("").replace("source 0", ""), "has no source"),
        (gml("").replace("id 1", "id 0"), "same id"),
        (gml("", nodes="node 1"), "not followed by"),
        (gml("") + " graph [ ]", "more than one graph"),
        (gml(nodes="node [ id 0 ] " * 5_001), "more than 5,000 variables"),
        (gml(*[""] * 50_001), "more than 50,000 edges"),
        (gml("a [ " * 2_000 + "] " * 2_000), "Cannot read the graph as GML"),
        ("Graph Nodes:\n" + ";".join(f"X{i}" for i in range(5_001)), "more than 5,000 variables"),
        (nx.empty_graph(5_001), "more than 5,000 variables"),
        (nx.complete_graph(320), "more than 50,000 edges"),
    ],
    ids=range(11),
)
def test_a_broken_or_oversized_graph_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        as_graph(text)


def test_pyagrum():
    network = pyagrum.fastBN("A->B->C<-D")
    assert as_graph(network) == Graph.parse("A -> B -> C <- D")
    assert as_graph(pyagrum.EssentialGraph(network)) == Graph.parse("A -- B -> C <- D")
    unnamed = pyagrum.DAG()
    unnamed.addNodes(2)
    with pytest.raises(InputError, match="without names"):
        as_graph(unnamed)


@WITH_PYAGRUM_3
def test_pyagrums_named_graphs():
    network = pyagrum.fastBN("A->B->C<-D")
    assert as_graph(network.dag()) == Graph.parse("A -> B -> C <- D")
    assert as_graph(pyagrum.EssentialGraph(network).pdag()) == Graph.parse("A -- B -> C <- D")
    model = pyagrum.CausalModel(network, [("U", ["A", "D"])])
    assert as_graph(model) == Graph.parse("A -> B -> C <- D; U -> {A D}; U [latent]")


@WITH_PYAGRUM_3
def test_a_pyagrum_pag_needs_names():
    pag = pyagrum.PAG()
    pag.addNodes(3)
    pag.addEdge(0, 1, pyagrum.EdgeMark_Circle, pyagrum.EdgeMark_Arrowhead)
    pag.addEdge(2, 1, pyagrum.EdgeMark_Arrowhead, pyagrum.EdgeMark_Tail)
    with pytest.raises(InputError, match="without names"):
        as_graph(pag)
    for node, name in enumerate("ABC"):
        pag.setName(node, name)
    assert as_graph(pag) == Graph.parse("A o-> B -> C")


def test_causal_learn():
    from causallearn.search.ConstraintBased.FCI import fci
    from causallearn.search.ConstraintBased.PC import pc
    from causallearn.search.ScoreBased.GES import ges

    a, b, c, d = np.random.default_rng(0).normal(size=(4, 2_000))
    data, names = np.column_stack([a, b, a + b + c, a + b + c + d]), list("ABCD")
    found = pc(data, 0.001, node_names=names, show_progress=False)
    for source, text, method in [
        (found, "A -> C <- B; C -> D", "PC"),
        (found.G, "A -> C <- B; C -> D", None),
        (ges(data, node_names=names), "A -> C <- B; C -> D", "GES"),
        (fci(data, alpha=0.001, node_names=names, show_progress=False), "A o-> C <-o B; C -> D", "FCI"),
    ]:
        graph = as_graph(source)
        assert (graph.edges, graph.discovered) == (Graph.parse(text).edges, method)


@pytest.mark.parametrize("source", [None, 3, b"A -> B", [("A", "B")], {"A": ["B"]}, (), np.eye(2)])
def test_other_values_are_refused(source):
    with pytest.raises(InputError, match=r"Cannot use .* as a graph"):
        as_graph(source)


def test_a_misspelt_latent_is_refused():
    with pytest.raises(InputError, match="Did you mean 'Loyalty'"):
        Graph.of([("Loyalty", "Renewal")], latent="Loyality")
