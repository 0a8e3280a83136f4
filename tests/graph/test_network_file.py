"""Network files give the names and the probabilities that are written in them."""

import gzip
import json
from importlib.resources import files

import msgpack
import numpy as np
import pyagrum
import pytest
from known import RENEWAL_GRAPH

import askcause as ac
from askcause.core.errors import InputError
from askcause.graph import Graph
from askcause.graph.network_file import read_network, read_parents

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
XDSL_STATES = '<state id="no"/><state id="yes"/>'
XDSL = f"""<?xml version="1.0" encoding="ISO-8859-1"?>
<smile version="1.0" id="test"><nodes>
<cpt id="B">{XDSL_STATES}<probabilities>0.5 0.5</probabilities></cpt>
<cpt id="A">{XDSL_STATES}<probabilities>0.5 0.5</probabilities></cpt>
<cpt id="Y">{XDSL_STATES}<parents>B A</parents><probabilities>{NUMBERS}</probabilities></cpt>
</nodes></smile>"""
JGUM = json.dumps(
    {
        "type": "BN",
        "nodes": [f"{name}{{no|yes}}" for name in "BAY"],
        "parents": {"A": [], "B": [], "Y": ["A", "B"]},
        "cpt": {"A": [0.5, 0.5], "B": [0.5, 0.5], "Y": list(map(float, NUMBERS.split()))},
    }
)
TEXTS = {"bif": BIF, "bifxml": XMLBIF, "net": NET, "dsl": DSL, "xdsl": XDSL, "jgum": JGUM}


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
        ("n.xdsl", XDSL),
        ("n.jgum", JGUM),
        ("utf16.xdsl", XDSL.encode("utf-16")),
        ("dtd.xmlbif", XMLBIF.replace("<BIF ", "<!DOCTYPE BIF [<!ELEMENT BIF (NETWORK)*>]><BIF ")),
        ("hugin.net", NET.replace("node A {", 'discrete node A { % states = (a b);\nlabel = "}; 5% \\"";')),
        ("costs.dsl", DSL.removesuffix("};") + "OBSERVATION_COST = { node A { COSTS = (0); }; }; };"),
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


@pytest.mark.parametrize("suffix", [*TEXTS, "bgum"])
def test_what_pyagrum_writes_reads_as_its_network(tmp_path, suffix):
    if suffix not in pyagrum.availableBNExts():
        pytest.skip("this pyAgrum does not write the format")
    pyagrum.initRandom(1)
    own = pyagrum.fastBN("C{a|b|c|d}->Y{no|yes}<-A{x|y|z};B{no|yes}->Y;A->C")
    pyagrum.saveBN(own, str(tmp_path / f"n.{suffix}"))
    network = read_network(tmp_path / f"n.{suffix}")
    assert network.parents["Y"] == ("A", "B", "C")
    for a, b, c in np.ndindex(3, 2, 4):
        assert network.tables["Y"][a, b, c] == pytest.approx(own.cpt("Y")[{"A": a, "B": b, "C": c}], abs=1e-5)


def test_an_xdsl_of_a_later_pyagrum_is_not_guessed_at(tmp_path):
    stamped = XDSL.replace("<smile", "<!-- This network was created by pyAgrum 99.0.0 -->\n<smile")
    with pytest.raises(InputError, match="write BIF instead"):
        read(tmp_path, stamped, "n.xdsl")


def test_asia_in_xdsl_has_the_effect_of_its_tables(tmp_path):
    """Bronchitis raises the chance of dyspnoea from 0.1 to 0.8, or with either disease from 0.7 to 0.9."""

    def node(name, parents, table, kind="cpt", tag="probabilities"):
        return f'<{kind} id="{name}">{XDSL_STATES}<parents>{parents}</parents><{tag}>{table}</{tag}></{kind}>'

    nodes = [
        node("asia", "", "0.99 0.01"),
        node("smoke", "", "0.5 0.5"),
        node("tub", "asia", "0.99 0.01 0.95 0.05"),
        node("lung", "smoke", "0.99 0.01 0.9 0.1"),
        node("bronc", "smoke", "0.7 0.3 0.4 0.6"),
        node("either", "lung tub", "no yes yes yes", "deterministic", "resultingstates"),
        node("dysp", "bronc either", "0.9 0.1 0.3 0.7 0.2 0.8 0.1 0.9"),
    ]
    (tmp_path / "asia.xdsl").write_text(f"<smile><nodes>{''.join(nodes)}</nodes></smile>")
    either = 1 - (1 - 0.0104) * (1 - 0.055)
    effect = ac.Network(tmp_path / "asia.xdsl").ask(ac.Effect("bronc", on="dysp"))
    assert effect.estimate == pytest.approx((1 - either) * 0.7 + either * 0.2)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        (
            "n.xdsl",
            XDSL.replace('<cpt id="Y"', '<deterministic id="Y"').replace(
                f"<probabilities>{NUMBERS}</probabilities></cpt>",
                "<resultingstates>no no yes no</resultingstates></deterministic>",
            ),
        ),
        (
            "n.dsl",
            DSL.replace("Y { TYPE = CPT", "Y { TYPE = TRUTHTABLE").replace(
                f"PROBABILITIES = ({DSL_NODES[2][2]})", "RESULTINGSTATES = (no, no, yes, no)"
            ),
        ),
    ],
    ids=["xdsl", "dsl"],
)
def test_a_deterministic_node_is_certain_of_its_state(tmp_path, name, content):
    assert read(tmp_path, content, name).tables["Y"][..., 1].tolist() == [[0, 1], [0, 0]]
    with pytest.raises(InputError, match="results in maybe"):
        read(tmp_path, content.replace("yes no<", "maybe no<").replace("yes, no)", "maybe, no)"), name)


@pytest.mark.parametrize(
    ("suffix", "old", "new", "kind"),
    [
        *(
            ("xdsl", "</nodes>", f'<{kind} id="N"><parents>Y</parents></{kind}></nodes>', kind)
            for kind in ("noisymax", "noisyadder", "equation", "decision", "utility")
        ),
        ("net", "net { }", "net { } continuous node N { } potential (N | Y) { }", "continuous"),
        ("net", "net { }", "net { } utility N { } potential (N | Y) { data = (1 2); }", "utility"),
        (
            "dsl",
            "test {",
            "test { node N { TYPE = NOISY_MAX; PARENTS = (Y); DEFINITION = { }; };",
            "noisy_max",
        ),
        (
            "bifxml",
            "<NETWORK>",
            '<NETWORK><VARIABLE TYPE="utility"><NAME>N</NAME></VARIABLE>'
            "<DEFINITION><FOR>N</FOR><GIVEN>Y</GIVEN></DEFINITION>",
            "utility",
        ),
    ],
    ids=range(9),
)
def test_other_kinds_of_node_are_refused_by_name_but_keep_their_arrows(tmp_path, suffix, old, new, kind):
    with pytest.raises(InputError, match=rf"no table of probabilities for N \({kind}\)"):
        read(tmp_path, TEXTS[suffix].replace(old, new), f"n.{suffix}")
    assert read_parents(tmp_path / f"n.{suffix}")["N"] == ["Y"]


def test_an_xdsl_variable_goes_by_its_shown_name_if_that_is_its_alone(tmp_path):
    def shown(a, b):
        nodes = (
            f'<node id="A"><name>{a}</name></node><submodel><node id="B"><name>{b}</name></node></submodel>'
        )
        return XDSL.replace("</smile>", f"<extensions><genie>{nodes}</genie></extensions></smile>")

    assert read(tmp_path, shown("Smoker?", "Age"), "n.xdsl").parents["Y"] == ("Age", "Smoker?")
    assert read(tmp_path, shown("Test", "Test"), "n.xdsl").parents["Y"] == ("A", "B")


@pytest.mark.parametrize("suffix", ["bif", "bifxml", "net", "xdsl", "jgum"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_state_keeps_its_accents_and_spaces(tmp_path, suffix, encoding):
    content = TEXTS[suffix].replace("yes", "très élevé").replace("\n", "\r\n").encode(encoding)
    assert read(tmp_path, content, f"n.{suffix}").states["Y"] == ("no", "très élevé")


@pytest.mark.parametrize(
    ("suffix", "old", "new", "message"),
    [
        ("net", "(0.4 0.6)", "(0.4 0.6)(0.5 0.5)", "table of Y has 10 values, and needs 8"),
        ("net", "potential (A)", "potential (B)", "B has two tables"),
        ("net", "0.3 0.7", "0.3 O.7", "in the table of Y"),
        ("net", "net { }", "net { } instance one : Other () { }", "flat network"),
        ("dsl", "(B, A)", "(B, C)", "parent C, which is not declared"),
        ("dsl", "(B, A)", "(B, B)", "a parent twice"),
        ("xdsl", 'id="A"', 'id="B"', "B is declared twice"),
        ("xdsl", 'id="yes"', 'id="no"', "a name of its own"),
        ("xdsl", "</smile>", '<dynamic numslices="3"/></smile>', "dynamic network"),
        ("xdsl", "<smile ", '<!DOCTYPE smile [<!ENTITY a "b">]><smile ', "entities"),
        ("bifxml", "BIF", "graphml", "outermost element"),
        ("bifxml", "<FOR>A", "<FOR>C", "C has two tables, or is not declared"),
        ("jgum", '"BN"', '"ID"', "not a Bayesian network"),
        ("jgum", "Y{no|yes}", "Y[2000000000]", "more states than probabilities"),
        ("jgum", '"nodes"', '"knots"', "not laid out"),
    ],
    ids=range(15),
)
def test_a_fault_is_named(tmp_path, suffix, old, new, message):
    with pytest.raises(InputError, match=message):
        read(tmp_path, TEXTS[suffix].replace(old, new), f"n.{suffix}")


@pytest.mark.parametrize("suffix", [*TEXTS, "bgum"])
def test_a_file_that_is_cut_short_is_never_read_as_less(tmp_path, suffix):
    whole = TEXTS[suffix].strip().encode() if suffix in TEXTS else bytes(8) + msgpack.packb(json.loads(JGUM))
    for length in range(0, len(whole), 17):
        with pytest.raises(InputError):
            read(tmp_path, whole[:length], f"n.{suffix}")


def declared(suffix, parents):
    """A network of two-valued variables, each with a table of two numbers whatever its parents."""
    if suffix in ("jgum", "bgum"):
        network = {"type": "BN", "nodes": list(parents), "parents": parents}
        network["cpt"] = {name: [1, 0] for name in parents}
        return json.dumps(network) if suffix == "jgum" else bytes(8) + msgpack.packb(network)
    whole, node, parent, between = {
        "bif": (
            "network n {{ }} {}",
            "variable {0} {{ type discrete [2] {{ a, b }}; }} probability ({0} | {1}) {{ table 1, 0; }}\n",
            "{}",
            ", ",
        ),
        "bifxml": (
            "<BIF><NETWORK>{}</NETWORK></BIF>",
            f"<VARIABLE><NAME>{{0}}</NAME>{STATES}</VARIABLE><DEFINITION><FOR>{{0}}</FOR>{{1}}</DEFINITION>",
            "<GIVEN>{}</GIVEN>",
            "",
        ),
        "net": ("net {{ }} {}", "node {0} {{ states = (a b); }} potential ({0} | {1}) {{ }}\n", "{}", " "),
        "dsl": ("net n {{ {} }};", DSL_NODE.replace("{2}", "1, 0"), "{}", ", "),
        "xdsl": (
            "<smile><nodes>{}</nodes></smile>",
            f'<cpt id="{{0}}">{XDSL_STATES}<parents>{{1}}</parents></cpt>',
            "{}",
            " ",
        ),
    }[suffix]
    return whole.format(
        "".join(node.format(n, between.join(map(parent.format, parents[n]))) for n in parents)
    )


@pytest.mark.parametrize("suffix", [*TEXTS, "bgum"])
@pytest.mark.parametrize(
    ("size", "parents", "limit"),
    [(5_001, 0, "5,000 variables"), (1_500, 35, "50,000 edges"), (41, 40, "25,000,000 probabilities")],
)
def test_every_format_has_the_same_limits(tmp_path, suffix, size, parents, limit):
    names = [f"V{i}" for i in range(size)]
    content = declared(suffix, {name: names[max(0, i - parents) : i] for i, name in enumerate(names)})
    with pytest.raises(InputError, match=f"more than {limit}"):
        read(tmp_path, content, f"n.{suffix}")


@pytest.mark.parametrize("suffix", ["xdsl", "bgum"])
def test_a_zipped_file_is_measured_unzipped(tmp_path, suffix):
    with pytest.raises(InputError, match="more than 50 MB"):
        read(tmp_path, gzip.compress(bytes(1_000_000)) * 51, f"n.{suffix}.gz")


@pytest.mark.parametrize("saved_in", ["cp1250", "utf-8", "utf-16"])
def test_a_named_encoding_serves_any_file_but_one_in_unicode(tmp_path, saved_in):
    (tmp_path / "n.bif").write_bytes(BIF.replace("yes", "Łódź").encode(saved_in))
    assert read_network(tmp_path / "n.bif", "cp1250").states["Y"] == ("no", "Łódź")


def test_an_accent_is_the_same_whole_or_apart(tmp_path):
    mixed = BIF.replace("yes", "e\u0301", 1).replace("yes", "\u00e9")
    assert read(tmp_path, mixed).states["B"] == ("no", "\u00e9")
