"""Graph text, as people and programs write it."""

import contextlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import RENEWAL_GRAPH, graph_cases

from askcause.core.errors import InputError
from askcause.graph import Graph
from askcause.graph.model import Edge, Mark


def edges(text):
    return "; ".join(map(str, Graph.parse(text).edges))


def codes(graph):
    return [notice.code for notice in graph.warnings]


def test_the_renewal_graph():
    graph = Graph.parse(RENEWAL_GRAPH)
    assert (graph.kind, graph.latent, len(graph.edges), graph.warnings) == ("dag", {"Loyalty"}, 9, ())
    assert graph.parents["Renewal"] == ("Discount", "Loyalty", "Profile", "Usage")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("A->B<-C", "A -> B; C -> B"),
        ("B <-> A, A --> B", "A -> B; A <-> B"),
        ("A → B ← C ↔ D", "A -> B; C -> B; C <-> D"),
        ("A o-> B <-o C o-o D", "A o-> B; C o-> B; C o-o D"),
        ("pag { A @-> B <-@ C @-@ D }", "A o-> B; C o-> B; C o-o D"),
        ("Promo->o->other", "Promo -> o; o -> other"),
        ("A -> B  # why\n// C -> D\n/* E -> F\n*/ A -> B", "A -> B"),
        ("{A B} -> {C, D}", "A -> C; A -> D; B -> C; B -> D"),
        ("Größe -> 年齢 -> आय -> x.1 -> 2.5", "Größe -> 年齢; x.1 -> 2.5; आय -> x.1; 年齢 -> आय"),
        ("“Net income” -> 'a; b' -> \"c // d\"", "Net income -> a; b; a; b -> c // d"),
        ("graph -> node -> dag; edge -> subgraph", "edge -> subgraph; graph -> node; node -> dag"),
        ('// x\nstrict Digraph "my graph"\n{ a:e -> b:p:w\n-> c };', "a -> b; b -> c"),
        ('digraph{rankdir=LR; node [shape=box] graph [bb="1,2"] a -> b [w=-1.5e-3][color="#f00"]}', "a -> b"),
        ("digraph { a [label=<<b>a</b> -&gt; c>] a -> b }", "a -> b"),
        ("digraph { subgraph cluster_0 { label=x; a -> b } {rank=same b c} c -> b }", "a -> b; c -> b"),
        ("digraph { a -> b [dir=back]; c -> d [dir=both] }", "b -> a; c <-> d"),
        ("digraph { { edge [dir=both] a -> b } c -> d }", "a <-> b; c -> d"),
        ("digraph { a -> b [dir=none]; c -> d [arrowhead=none] }", "a -- b; c -- d"),
        ("digraph { a -> b [dir=both, arrowtail=odot, arrowhead=normal] }", "a o-> b"),
        ("graph { a -- b; c -- d [dir=forward] }", "a -- b; c -> d"),
        ('dag {\nbb="0,0,1,1"\nx [exposure,pos="1,2"]\nx -> y [pos="3,4"]\n}', "x -> y"),
        ("dag { x -> y y -> z }", "x -> y; y -> z"),
        ("Graph Nodes:\nA;B;C\n\nGraph Edges:\n1. A o-> B\n2. B --> C dd nl\n", "A o-> B; B -> C"),
        ("Graph Nodes:\nA a,B b\nGraph Edges:\n1. B b --- A a\n\nGraph Attributes:\nBIC: 3", "A a -- B b"),
        ('graph [directed 1 node [id 0 label "é"] node [id 1] edge [source 0 target 1]]', "é -> 1"),
    ],
)
def test_edges_are_read_as_meant(text, expected):
    assert edges(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "L -> A; L [latent]",
        "dag { L [unobserved] L -> A }",
        "digraph { L [latent=true, style=dashed]; A [latent=false]; L -> A }",
        'digraph { L [observed="no"]; A [observed="yes"]; L -> A }',
        "digraph { A; node [latent=true]; L -> A }",
        "digraph { { node [latent=true]; L } L -> A }",
        "Graph Nodes:\n(L);A\nGraph Edges:\n1. L --> A",
        'graph [directed 1 node [id "L" observed "no"] node [id "A"] edge [source "L" target "A"]]',
    ],
)
def test_ways_to_declare_a_latent(text):
    assert Graph.parse(text) == Graph.of([("L", "A")], latent=["L"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("A -> B\nB -> C\nX -> Y\nC -> A", r"cycle: A -> B -> C -> A \(lines 1, 2 and 4\)"),
        ("A -> B\nB -> B", "line 2: B -> B is a self-loop"),
        ("A -> B\n\nB => C", "line 3: '=>' is an unknown edge mark"),
        ("A ->> B", "'->>' is an unknown edge mark"),
        ("A –> B", "'–>' is an unknown edge mark"),
        ("net-income -> B", "double quotes"),
        ("Customer Profile -> Usage", "'Customer Profile' could be one name or two"),
        ("A -> Net income -> B", "'Net income' could be"),
        ("dag { Usage -> Net income }", "'Net income' could be"),
        ("digraph { subgraph { Net income -> B } }", "'Net income' could be"),
        ("digraph { Net income [latent=true] }", "'Net income' could be"),
        ("Customer's age -> Bob's", "Cannot read"),
        ("A, B -> C", "comma"),
        ("A -> B, C", "comma"),
        ("A, B [latent]", "comma"),
        ("A -> room#2", "Cannot read '#2'"),
        ("t:1 -> t:2", "colon"),
        ("A ->\nB -> C", "line 1: The edge -> needs a variable on each side"),
        ("pag { A -> B\n  o->C }", "line 2: The edge o-> needs"),
        ("A -> L [latent]", "statement of its own"),
        ("L [latnet]", "Did you mean 'latent'"),
        ("digraph { L [latent=perhaps] }", "true or false"),
        ("digraph { a -> b [dir=up] }", "dir='up'"),
        ("A -> B [stability=2]", "from 0 to 1"),
        ("digraph {\n a -> b\n", "line 2: The text stops short"),
        ('A -> "B', "Cannot read"),
        ('A -> ""', "empty name"),
        (" // nothing", "empty"),
        ("mag { A -> B }", "MAG"),
        ("dag { A @-> B }", "only a PAG"),
        ("A -- B; B <-> C", "assumes that nothing is hidden"),
        ("A -- B; L -> B; L [latent]", "assumes that nothing is hidden"),
        ("A -- B\nA -> B", "line 2: A -> B contradicts A -- B"),
        ("A -- B -- C -- D -- A", "No DAG fits"),
        ("pag { A -- B }", "selected"),
        ("pag { A -> B -> C; A <-> C }", "says that A does not cause C"),
        ("pag { A -> B -> C @-> A }", "says that A does not cause C"),
        ("pag { A @-> B; A [latent] }", "recorded variables only"),
        ("Graph Nodes:\nAge;B\nGraph Edges:\n1. Agee --> B", "line 4: .* Did you mean 'Age'"),
        ("Graph Nodes:\nA;B\nGraph Edges:\n1. A ==> B", "line 4: Cannot read"),
        ("graph [ node [ id 0 ]\n ) ]", "GML .* line 2"),
        ('graph [ node [id 0 label "A"] node [id 1 label "A"] ]', "2 nodes of the graph are named 'A'"),
    ],
)
def test_a_broken_graph_is_refused_with_its_cause(text, message):
    with pytest.raises(InputError, match=message):
        Graph.parse(text)


@pytest.mark.parametrize(
    ("text", "code"),
    [
        ("dag { A -> S; S [selected] }", "selected"),
        ("digraph { A -> Net income -> B }", "names_run_together"),
        ("digraph { A -> B [style=invis] }", "invisible_edge"),
        ("Age -> T; age -> Y", "similar_names"),
        ("A -> B -- C", "implied_arrows"),
        ("pdag { discovered=MIIC; A -- B }", "discovered_graph"),
    ],
)
def test_a_doubtful_reading_is_never_silent(text, code):
    assert codes(Graph.parse(text)) == [code]


def test_tetrad_text_with_a_hidden_cause_is_a_pag():
    assert Graph.parse("Graph Nodes:\nA;B;C\nGraph Edges:\n1. A <-> B\n2. B --> C").kind == "pag"


def test_limits():
    names = " ".join(f"v{i}" for i in range(300))
    for text, limit in [
        ("{" * 100_000, "50 levels"),
        (" " * 5_000_001, "5,000,000 characters"),
        ("\n".join(f"v{i}" for i in range(5_001)), "5,000 variables"),
        (f"{{{names}}} -> {{{names.replace('v', 'w')}}}", "50,000 edges"),
    ]:
        with pytest.raises(InputError, match=limit):
            Graph.parse(text)


def test_a_long_chain_needs_no_deep_recursion():
    assert len(Graph.parse(" -- ".join(f"v{i}" for i in range(3_000))).edges) == 2_999


def test_the_known_cases_are_already_closed():
    for case in graph_cases("admg", "cpdag", "mpdag"):
        graph = Graph.parse(case["graph"])
        assert (list(graph.nodes), graph.warnings) == (sorted(case["nodes"]), ())
        assert (graph.kind == "dag") == (case["kind"] == "admg")


NAMES = st.text(min_size=1).filter(str.strip) | st.sampled_from(
    ["o", "graph", "node", "a\\", 'a\\"', "1e3", "\r\nx"]
)


@given(
    st.lists(NAMES, min_size=4, max_size=4, unique=True),
    st.floats(0, 1),
    st.sampled_from(["dag", "pdag", "pag"]),
)
def test_text_parses_back_to_the_same_graph(names, stability, kind):
    a, b, c, d = names
    mark = {"dag": Mark.ARROW, "pdag": Mark.TAIL, "pag": Mark.CIRCLE}[kind]
    graph = Graph.of(
        [Edge(a, b, mark, mark, stability), Edge(a, c, stability=1.0)],
        nodes=[d],
        latent=[a] if kind == "dag" else [],
        discovered=d,
    )
    again = Graph.parse(str(graph))
    assert (again, again.kind, again.discovered) == (graph, kind, d)
    assert [edge.stability for edge in again.edges] == [edge.stability for edge in graph.edges]


PIECES = [
    *"ABCo1@{}[];,=:\"'\\#<>()\n",
    *["->", "<-", "<->", "--", "o->", "o-o", "//", "/*", "*/", "latent", "dir", "both", "node", "edge"],
    *["subgraph", "stability", "kind", "pag", "id", "source", "target", "label", "Graph Edges:\n"],
]
OPENINGS = ["", "digraph {", "dag {", "pdag {", "pag {", "graph [", "Graph Nodes:\nA;B\n"]


@settings(max_examples=600)
@given(
    st.sampled_from(OPENINGS),
    st.lists(st.sampled_from(PIECES) | st.text(max_size=2), max_size=12),
    st.sampled_from(["", " "]),
    st.sampled_from(["", "}", "]"]),
)
def test_any_text_gives_a_graph_or_an_input_error(opening, pieces, gap, closing):
    graph = None
    with contextlib.suppress(InputError):
        graph = Graph.parse(opening + gap.join(pieces) + closing)
    assert graph is None or Graph.parse(str(graph)) == graph


def test_too_many_variables_are_refused_before_the_rest_is_read():
    with pytest.raises(InputError, match="5,000 variables"):
        Graph.parse("\n".join(f"v{i}" for i in range(5_002)) + "\n] is unreadable")


def test_only_variables_count_towards_their_limit():
    names = "".join(f"v{i};" for i in range(5_000))
    text = f'digraph {{ {names} "v1":port -> v2 [label="x"]; node [shape=box]; "rankdir"="LR"; }}'
    assert len(Graph.parse(text).nodes) == 5_000
