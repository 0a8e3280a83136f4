import io
import itertools

import matplotlib
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import RENEWAL_BIF, RENEWAL_GRAPH

from askcause import Effect, Graph, Network, Study, plan
from askcause.core.style import drawing
from askcause.core.words import label
from askcause.graph.layout import MOST_NODES, lay_out
from askcause.graph.picture import plot_graph
from askcause.report.plots import draw_beeswarm


def texts(figure):
    return [text.get_text() for axes in figure.axes for text in axes.texts]


def test_the_effect_plot_draws_the_tables_numbers_in_points(answer):
    effects, levels = answer().plot().axes
    assert effects.lines[-1].get_xdata() == pytest.approx([6.5])
    assert effects.collections[0].get_segments()[0][:, 0] == pytest.approx([4.1, 8.9])
    assert [line.get_xdata()[0] for line in levels.lines] == pytest.approx([50.4, 56.9])


def test_dollars_stay_text_when_the_user_saves_later(odd_answer):
    before = dict(matplotlib.rcParams)
    figure, svg = odd_answer.plot(), io.StringIO()
    figure.savefig(svg, format="svg", bbox_inches="tight")
    assert "$x^$" in svg.getvalue()
    assert figure._repr_png_().startswith(b"\x89PNG")
    assert dict(matplotlib.rcParams) == before


def test_roles_are_written_and_not_only_coloured():
    written = texts(plan(Effect("Discount", on="Renewal"), RENEWAL_GRAPH).plot())
    role_of = dict(itertools.pairwise(written))
    assert [role_of[name] for name in ("Discount", "Renewal", "Usage", "Visits", "Loyalty", "Economy")] == [
        "treatment", "outcome", "adjusted for", "× kept out", "not observed", "",
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("edge", "heads", "circles", "note"),
    [("->", 1, 0, None), ("<->", 2, 0, "hidden common"), ("--", 0, 0, "unknown"), ("@->", 1, 1, "circle")],
)
def test_each_mark_is_drawn_and_explained(edge, heads, circles, note):
    figure = plot_graph(Graph.parse(f"A {edge} B"))
    shapes = [type(patch).__name__ for patch in figure.axes[0].patches]
    assert (shapes.count("Polygon"), shapes.count("Circle")) == (heads, circles)
    assert note is None or note in texts(figure)[-1]


def test_a_marked_path_is_thick_and_an_edge_carries_its_label():
    found = plan(Effect("Discount", on="Renewal"), RENEWAL_GRAPH)
    figure = plot_graph(found.graph, marked=[found.paths["Visits"]], edge_labels={("Usage", "Renewal"): "+2"})
    [axes] = figure.axes
    widths = [line.get_linewidth() for line in axes.lines]
    assert widths.count(max(widths)) == 3
    assert "+2" in texts(figure)


def test_a_big_graph_is_cut_to_what_matters_and_says_so():
    chain = [(f"v{number}", f"v{number + 1}") for number in range(300)]
    written = texts(plan(Effect("v200", on="v203"), Graph.of(chain)).plot())
    assert {"v200", "v201", "v202", "v203"} <= set(written)
    assert sum(text.startswith("v") for text in written) <= MOST_NODES
    assert "of 301" in written[-1]


def test_confounders_that_are_alike_share_a_box():
    graph = Graph.of([("T", "Y"), *((f"c{number}", end) for number in range(50) for end in "TY")])
    figure = plan(Effect("T", on="Y"), graph).plot()
    assert len(figure.axes[0].lines) == 3
    assert any(text.endswith("and 40 more") for text in texts(figure))


def test_a_long_name_breaks_between_its_words():
    assert label("ConnectiveTissueDisorder", 20) == "ConnectiveTissue\nDisorder"


@settings(max_examples=25)
@given(
    st.sets(
        st.tuples(
            st.sampled_from(list(itertools.combinations("ABCDEFG", 2))), st.sampled_from(["->", "<->"])
        ),
        min_size=1,
    )
)
def test_boxes_never_overlap_and_each_line_joins_its_own_two(edges):
    graph = Graph.parse("; ".join(f"{a} {symbol} {b}" for (a, b), symbol in sorted(edges)))
    size = np.array([60, 30])
    layout = lay_out(graph, dict.fromkeys(graph.nodes, (60, 30)), gap=40)
    for one, other in itertools.combinations(layout.centres.values(), 2):
        assert (abs(one - other) >= size).any()
    for edge, line in layout.lines.items():
        assert (abs(line[0] - layout.centres[edge.a]) <= size / 2 + 9).all()
        assert (abs(line[-1] - layout.centres[edge.b]) <= size / 2 + 9).all()


def test_the_beeswarm_keeps_each_dot_at_its_share_and_in_its_row():
    shares = [np.random.default_rng(0).normal(size=300), np.zeros(300)]
    with drawing() as figure:
        axes = figure.subplots()
        draw_beeswarm(axes, shares, [shares[0], np.full(300, np.nan)])
    for row, dots in enumerate(axes.collections):
        x, y = np.asarray(dots.get_offsets()).T
        assert x == pytest.approx(shares[row])
        assert abs(y - row).max() < 0.5


def test_a_sensitivity_page_heads_the_effect_with_its_own_title():
    network = Network(RENEWAL_BIF, latent=["Loyalty"])
    effect = Study(network.sample(5000), network.graph).ask(Effect("Discount", on="Renewal"))
    assert "The effect of Discount on Renewal: 1 against 0" in effect.sensitivity(against=[]).to_html()
