"""`Study.check`: right graphs pass, wrong ones are caught, and the fault is named."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import RENEWAL_BIF, RENEWAL_GRAPH
from networks import random_network, with_random_tables

import askcause as ac
from askcause.cli import main
from askcause.questions.check.estimation import holm

RENEWAL = ac.Network(RENEWAL_BIF, latent=["Loyalty"])
WITHOUT_USAGE = RENEWAL_GRAPH.replace("Usage -> Discount", "Discount")
FORK = "x <- z -> y"


def fails(columns, graph=FORK, **options):
    return ac.Study(pl.DataFrame(columns), graph, **options).check().table["violated"].any()


def test_the_true_renewal_graph_passes_in_at_least_90_of_100_samples():
    assert sum(not fails(RENEWAL.sample(20_000, seed=seed), RENEWAL_GRAPH) for seed in range(100)) >= 90


def test_a_forgotten_edge_is_named_alone_although_it_fails_many_tests():
    answer = ac.Study(RENEWAL.sample(20_000), WITHOUT_USAGE).check()
    assert answer.table.columns == ["x", "y", "given", "p_value", "strength", "violated"]
    assert answer.table["violated"].sum() > 3
    assert answer.table.row(0)[:3] == ("Discount", "Usage", [])
    assert "missing between Discount and Usage (a strong link: correlation 0.4)." in answer.finding


def test_it_says_which_direction_of_a_missing_edge_changes_the_plan():
    truth = with_random_tables([("Z", "T"), ("Z", "Y"), ("T", "Y"), ("W", "Z")])
    study = ac.Study(truth.counts(), "W -> Z -> T -> Y", counts="rows")
    answer = study.check(ac.Effect("T", on="Y"))
    assert "The plan for T on Y would change" in answer.finding
    assert "With Z -> Y, the plan changes: adjust for Z." in " ".join(str(answer).split())
    assert "stays valid whichever" in study.check(ac.Effect("W", on="T")).finding
    assert json.loads(answer.to_json())["rows"][0]["violated"]


@settings(max_examples=25, deadline=None)
@given(st.integers(0, 10**6))
def test_every_claim_holds_in_an_exact_table_with_latents(seed):
    network = random_network(seed, observed=6, density=0.3, most_states=3)
    table = ac.Study(network.counts(), network.graph, counts="rows").check().table
    assert (table["strength"] < 1e-5).all()
    assert not table["violated"].any()


@pytest.mark.parametrize(
    ("graph", "wrong"),
    [("A -- B -- C", False), ("A o-o B; B o-o C", False), ("A -> B <- C", True), ("A o-> B; C o-> B", True)],
)
def test_partly_directed_graphs_are_tested_by_what_all_their_members_imply(graph, wrong):
    chain = with_random_tables([("A", "B"), ("B", "C")]).counts()
    assert fails(chain, graph, counts="rows") == wrong


@pytest.mark.parametrize("graph", ["Usage -> Discount", "L [latent]; Usage <- L -> Discount; L -> Visits"])
def test_a_graph_that_implies_nothing_does_not_pass(graph):
    answer = ac.Study(RENEWAL.sample(100), graph).check()
    assert answer.table.is_empty()
    assert "nothing to test" in answer.finding
    assert "nothing to test" in answer.to_html()


def test_a_pair_that_the_separator_determines_is_not_counted_as_a_pass():
    z = np.arange(300) % 3
    answer = ac.Study(pl.DataFrame({"z": z, "x": z > 0, "y": np.arange(300) % 7}), FORK).check()
    assert "says nothing" in answer.finding
    assert [warning.code for warning in answer.warnings] == ["untested"]


def test_strength_is_the_correlation_of_two_binary_columns():
    table = pl.DataFrame({"x": [0, 0, 1, 1], "y": [0, 1, 0, 1], "n": [300, 200, 200, 300]})
    [row] = ac.Study(table, "x; y", counts="n").check().table.to_dicts()
    assert row["strength"] == pytest.approx(0.2)
    assert row["p_value"] == pytest.approx(2.59e-10, rel=0.02)  # chi-squared is 40 * 999 / 1000


def test_the_level_holds_in_sparse_strata_of_rare_events():
    def sparse(seed):
        random = np.random.default_rng(seed)
        stratum = random.integers(0, 100, 400)
        chance = random.beta(0.3, 3, 100)[stratum]
        return {"z": stratum.astype(str), "x": random.random(400) < chance, "y": random.random(400) < chance}

    tables = [sparse(seed) for seed in range(100)]
    assert sum(fails(table, types={"z": "category"}) for table in tables) <= 9
    assert sum(fails(table, "x; y") for table in tables[:20]) >= 10


SHAPES = {
    "sum": lambda z, w: z + w,
    "product": lambda z, w: z * w,
    "step": lambda z, w: 2.0 * (z > 0.3),
    "wave": lambda z, w: np.sin(2 * z) + w**2,
}


@pytest.mark.parametrize("shape", SHAPES)
def test_nonlinear_common_causes_are_held_fixed_and_a_u_shaped_edge_is_seen(shape):
    z, w, e, f = np.random.default_rng(0).normal(size=(4, 1500))
    shared, graph = SHAPES[shape](z, w), "x <- z -> y; x <- w -> y; z -> w"
    assert not fails({"z": z, "w": w, "x": shared + e / 2, "y": shared + f / 2}, graph)
    assert fails({"z": z, "w": w, "x": shared + e / 2, "y": shared + f / 2 + e**2 / 4}, graph)


def test_a_dependence_that_changes_sign_between_strata_is_seen():
    z, x, flip = np.random.default_rng(0).random((3, 1000)) < [[0.5], [0.5], [0.2]]
    assert fails({"z": z, "x": x, "y": z ^ x ^ flip})


def test_clusters_are_honoured():
    def clustered(seed):
        x, y = np.random.default_rng(seed).normal(size=(2, 60)).repeat(20, axis=1)
        return {"x": x, "y": y, "unit": np.arange(60).repeat(20)}

    assert sum(fails(clustered(seed), "x; y", cluster="unit") for seed in range(40)) <= 4
    assert sum(fails(clustered(seed), "x; y") for seed in range(10)) >= 8


def test_weights_undo_a_dependence_that_sampling_made():
    x, y, draw = np.random.default_rng(0).random((3, 8000))
    chance = np.where((x > 0.5) & (y > 0.5), 0.2, 1)
    table = pl.DataFrame({"x": x > 0.5, "y": y > 0.5, "w": 1 / chance}).filter(draw < chance)
    assert fails(table, "x; y")
    assert not fails(table, "x; y", weights="w")


def test_blanks_in_a_separator_do_not_fail_a_right_graph():
    z, e, f, draw = np.random.default_rng(0).normal(size=(4, 2000))
    table = pl.DataFrame({"z": np.where(draw > 0.5, np.nan, z), "x": z + e, "y": z + f})
    answer = ac.Study(table, FORK).check()
    assert not answer.table["violated"].any()
    assert [warning.code for warning in answer.warnings] == ["missing_values"]


def test_counts_and_the_order_of_rows_and_columns_change_nothing():
    rows = RENEWAL.sample(3000)
    counted = rows.reverse().select(rows.columns[::-1]).group_by(pl.all()).len()
    plain = ac.Study(rows, WITHOUT_USAGE).check().table
    assert plain.equals(ac.Study(counted, WITHOUT_USAGE, counts="len").check().table)


def test_a_wide_graph_is_tested_in_part_and_says_so():
    names = [f"v{number}" for number in range(50)]
    table = pl.DataFrame(np.random.default_rng(0).integers(0, 2, (100, 50)), schema=names)
    answer = ac.Study(table, "; ".join(names)).check()
    assert answer.table.height == 1000
    assert "Only the 1,000" in answer.warnings[0].message


def test_holm_by_hand():
    assert holm(np.array([0.01, 0.03, 0.04, 0.6])) == pytest.approx([0.04, 0.09, 0.09, 0.6])


def test_a_question_without_one_plan_is_refused_or_noted():
    study = ac.Study(RENEWAL.sample(500), "Usage -- Discount -- Visits")
    with pytest.raises(ac.InputError, match="one intervention"):
        study.check(ac.Drivers("Visits"))
    assert [warning.code for warning in study.check(ac.Effect("Discount", on="Visits")).warnings] == [
        "no_plan"
    ]


def test_the_command_prints_the_finding_and_draws(tmp_path, capsys):
    RENEWAL.sample(5000).write_csv(data := tmp_path / "customers.csv")
    question = ["--treatment", "Discount", "--on", "Renewal", "--plot", str(tmp_path / "check.svg")]
    assert main(["check", str(data), "--graph", WITHOUT_USAGE, *question]) == 0
    assert "contradicts the graph" in capsys.readouterr().out
    assert "Discount and Usage" in (tmp_path / "check.svg").read_text()
