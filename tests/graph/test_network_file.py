"""Network files give the names and the probabilities that are written in them."""

import gzip
from importlib.resources import files

import numpy as np
import pytest
from known import RENEWAL_GRAPH

from askcause.core.errors import InputError
from askcause.graph import Graph
from askcause.graph.network_file import read_network

BIF = """network "a test" {
  property note = (anything) { at all };
}
variable B { type discrete [ 2 ] { no, yes }; }  // a comment (with brackets)
variable A { type discrete [ 2 ] { no, yes }; }
variable Y { type discrete [ 2 ] { no, yes }; }
probability ( B ) { table 0.5, 0.5; }
probability ( A ) { table 0.5, 0.5; }
probability ( Y | B, A ) {
  (no, no) 0.1, 0.9;
  (no, yes) 0.2, 0.8;
  (yes, no) 0.3, 0.7;
  (yes, yes) 0.4, 0.6;
}
"""
NUMBERS = "0.1 0.9 0.2 0.8 0.3 0.7 0.4 0.6"
STATES = "<PROPERTY/><OUTCOME>no</OUTCOME><OUTCOME>yes</OUTCOME>"
XMLBIF = f"""<?xml version="1.0"?><BIF VERSION="0.3"><NETWORK>
{"".join(f"<VARIABLE><NAME>{n}</NAME>{STATES}</VARIABLE>" for n in "BAY")}
{"".join(f"<DEFINITION><FOR>{n}</FOR><TABLE>0.5 0.5</TABLE></DEFINITION>" for n in "BA")}
<DEFINITION><FOR>Y</FOR><GIVEN>B</GIVEN><GIVEN>A</GIVEN><TABLE>{NUMBERS}</TABLE></DEFINITION>
</NETWORK></BIF>"""
NET = """net { }
node B { states = ("no" "yes"); }
node A { states = ("no" "yes"); }
node Y { states = ("no" "yes"); }
potential (B) { data = (0.5 0.5); }
potential (A) { data = (0.5 0.5); }
potential (Y | B A) { data = (((0.1 0.9)(0.2 0.8))((0.3 0.7)(0.4 0.6))); }
"""
DSL_NODE = """node {0} {{ TYPE = CPT; HEADER = {{ ID = {0}; NAME = "{0}"; }}; PARENTS = ({1});
DEFINITION = {{ NAMESTATES = (no, yes); PROBABILITIES = ({2}); }}; }};
"""
DSL_NODES = [("B", "", "0.5, 0.5"), ("A", "", "0.5, 0.5"), ("Y", "B, A", NUMBERS.replace(" ", ", "))]
DSL = "net test {\n" + "".join(DSL_NODE.format(*node) for node in DSL_NODES) + "};"


def read(tmp_path, content, name="n.bif"):
    (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return read_network(tmp_path / name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("n.bif", BIF),
        ("spaces.bif", BIF.replace(",", "").replace("yes", '"yes"')),
        ("windows.BIF", BIF.replace("\n", "\r\n").encode("utf-16")),
        ("n.bif.gz", gzip.compress(BIF.encode())),
        ("n.bifxml", XMLBIF),
        ("n.net", NET),
        ("n.dsl", DSL),
    ],
    ids=lambda value: value if len(value) < 15 else "",
)
def test_every_format_gives_the_written_numbers(tmp_path, name, content):
    network = read(tmp_path, content, name)
    assert network.parents == {"A": (), "B": (), "Y": ("A", "B")}
    assert network.states["Y"] == ("no", "yes")
    np.testing.assert_allclose(network.tables["Y"][..., 0], [[0.1, 0.3], [0.2, 0.4]], rtol=1e-14)


@pytest.mark.parametrize(
    "state", ["Asy/Patch", "<5", ">=7.5", "12+", "01", "very high", "élevé", "table", "a(b)"]
)
def test_names_are_kept_as_written(tmp_path, state):
    network = read(tmp_path, BIF.replace("yes", state).replace("Y", "p44/42"))
    assert network.states["p44/42"] == ("no", state)
    assert network.tables["p44/42"][1, 0, 0] == pytest.approx(0.2)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (BIF.replace("0.3, 0.7", "0.3, 0.3"), "Y given A = no and B = yes are 0.3 and 0.3"),
        (BIF.replace("(yes, no) 0.3, 0.7;", ""), "Y given A = no and B = yes"),
        (BIF.replace("probability ( A ) { table 0.5, 0.5; }", ""), "probabilities of A"),
        (BIF.replace("(yes, no)", "(maybe, no)"), "line 12: a variable or a state is used but not declared"),
        (BIF.replace("( B ) {", "( B | Y ) {"), "Cannot read"),
        (BIF[:-30], "Cannot read"),
        ("", "Cannot read"),
    ],
    ids=range(7),
)
def test_a_broken_network_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, content)


def test_only_network_files_are_opened(tmp_path):
    with pytest.raises(InputError, match="pickle"):
        read(tmp_path, b"", "n.pkl.gz")
    with pytest.raises(InputError, match="not named like a network file"):
        read(tmp_path, "A -> B", "n.dot")


def test_a_network_file_serves_as_a_graph():
    assert Graph.read(files("askcause.examples") / "renewal.bif").edges == Graph.parse(RENEWAL_GRAPH).edges


def test_a_small_file_cannot_declare_a_huge_table(tmp_path):
    states = ", ".join(f"s{i}" for i in range(300))
    variables = "".join(f"variable {name} {{ type discrete [ 300 ] {{ {states} }}; }}\n" for name in "YAB")
    path = tmp_path / "huge.bif"
    path.write_text(f"network huge {{ }}\n{variables}probability ( Y | A, B ) {{ table 1; }}\n")
    with pytest.raises(InputError, match=r"table of Y \| A, B, .* 25,000,000 probabilities"):
        read_network(path)
