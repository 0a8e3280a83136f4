"""`PossibleEffects`: one row for each way to direct the graph, against exact answers."""

import numpy as np
import polars as pl
import pytest
from known import exact_counts, graph_cases
from networks import Made, binary, with_random_tables

import askcause as ac

QUESTION = ac.PossibleEffects("T", on="Y")
OPEN = "Z -- T; Z -> Y; T -> Y"


def test_all_partly_directed_cases():
    cases = graph_cases("cpdag", "mpdag")
    assert len(cases) == 140
    for case in cases:
        study = ac.Study(exact_counts(case), case["graph"], counts="rows")
        names = case["treatment"], case["outcome"]
        estimates = study.ask(ac.PossibleEffects(*names)).table["estimate"]
        assert sorted(estimates) == pytest.approx(sorted(case["possible"]), abs=1e-7), case["graph"]
        if case["identifiable"]:
            truth = case["do"][1] - case["do"][0]
            assert study.ask(ac.Effect(*names)).estimate == pytest.approx(truth, abs=1e-7)
        else:
            with pytest.raises(ac.NotIdentifiable):
                study.ask(ac.Effect(*names))


def triangle(outcome):
    nodes = {"Z": ([], binary(0.5)), "T": (["Z"], binary([0.2, 0.8])), "Y": (["Z", "T"], binary(outcome))}
    return Made(nodes).counts(1e5)


def test_each_row_is_the_effect_in_the_graph_that_it_assumes():
    table = triangle([[0.2, 0.3], [0.6, 0.7]])
    answer = ac.Study(table, OPEN, counts="rows").ask(QUESTION)
    assert {way: plan.adjustment for way, plan in answer.plans.items()} == {"T -> Z": (), "Z -> T": ("Z",)}
    assert answer.table["estimate"].to_list() == pytest.approx([0.34, 0.1])
    for row in answer.table.to_dicts():
        drawn = ac.Study(table, OPEN.replace("Z -- T", row["assuming"]), counts="rows")
        assert drawn.ask(ac.Effect("T", on="Y")).interval == pytest.approx(
            (row["conf_low"], row["conf_high"])
        )
    assert "All agree in sign: the effect is positive." in answer.finding
    assert "if Z -&gt; T" in answer.to_html()


@pytest.mark.parametrize(
    ("outcome", "graph", "words"),
    [
        ([[0.3, 0.2], [0.7, 0.6]], OPEN, "disagree in sign"),
        ([[0.3, 0.301], [0.7, 0.701]], OPEN, "not settled"),
        ([[0.7, 0.2], [0.7, 0.2]], "T -- Y", "Where there is an effect at all, it is negative."),
    ],
)
def test_agreement_in_sign_is_claimed_only_where_it_holds(outcome, graph, words):
    finding = ac.Study(triangle(outcome), graph, counts="rows").ask(QUESTION).finding
    assert words in finding
    assert "All agree" not in finding


def test_a_directed_graph_gives_one_row_by_any_route():
    network = with_random_tables([("T", "M"), ("M", "Y"), ("L", "T"), ("L", "Y")], latent=["L"])
    answer = ac.Study(network.counts(), network.graph, counts="rows").ask(QUESTION)
    assert answer.table["estimate"].to_list() == pytest.approx([network.ask(ac.Effect("T", on="Y")).estimate])
    assert "one answer only" in answer.finding


def test_every_level_gets_a_row_for_every_way():
    network = with_random_tables([("Z", "T"), ("Z", "Y"), ("T", "Y")], sizes={"T": 3})
    answer = ac.Study(network.counts(), OPEN, counts="rows").ask(ac.PossibleEffects("T", on="Y", baseline=2))
    truth = network.ask(ac.Effect("T", on="Y", baseline=2)).table["estimate"].to_list()
    assert answer.table.filter(assuming="Z -> T")["estimate"].to_list() == pytest.approx(truth)
    assert len(answer.plot().axes[0].get_yticks()) == 4


def test_a_warning_of_one_way_says_which():
    random = np.random.default_rng(0)
    z = random.integers(0, 3, 900)
    table = pl.DataFrame({"Z": z, "T": (z > 0) & (random.random(900) < 0.5), "Y": random.random(900) < 0.5})
    warnings = [w.message for w in ac.Study(table, OPEN).ask(QUESTION).warnings if w.code == "overlap"]
    assert warnings
    assert all(message.startswith("Assuming Z -> T: ") for message in warnings)
