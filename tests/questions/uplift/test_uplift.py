"""Uplift against known effects: its predictions, its ranking and its refusals."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import RENEWAL_BIF, RENEWAL_GRAPH
from networks import Made, binary
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac
from askcause.data.rows import Rows
from askcause.infer.sample import Settings
from askcause.infer.uplift import ranking

GRAPH = "a -> t -> y; a -> y; b -> y"
DISCOUNT = ac.Uplift("Discount", on="Renewal")
CELLS = pl.DataFrame(
    [(economy, profile, usage) for economy in (0, 1) for profile in (0, 1) for usage in range(5)],
    schema=["Economy", "Profile", "Usage"],
    orient="row",
)
EXACT = ((1 - CELLS["Profile"]) * (0.14 - 0.02 * CELLS["Usage"])).to_numpy()


@pytest.fixture(scope="module")
def renewal():
    return ac.Study(ac.Network(RENEWAL_BIF, latent=["Loyalty"]).sample(1_000_000), RENEWAL_GRAPH)


@pytest.fixture(scope="module")
def answer(renewal):
    return renewal.ask(DISCOUNT)


def constant_effect(seed, rows=6_000):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(0, 4, rows), rng.integers(0, 3, rows)
    t = rng.random(rows) < 0.25 + 0.15 * a
    return pl.DataFrame({"a": a, "b": b, "t": t, "y": rng.random(rows) < 0.2 + 0.1 * a + 0.1 * t})


def by_region(rows=1_500):
    """The effect is 3 in the North and 0 elsewhere, and `a` confounds it."""
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=rows), rng.choice(["North", "South", "West"], rows)
    t = rng.random(rows) < 1 / (1 + np.exp(-a))
    return pl.DataFrame({"a": a, "b": b, "t": t, "y": 2 * a + 3 * t * (b == "North") + rng.normal(size=rows)})


@pytest.fixture(scope="module")
def regional():
    return ac.Study(by_region(), GRAPH).ask(ac.Uplift("t", on="y"))


def facts(answer):
    return json.loads(answer.to_json())["facts"]


@pytest.mark.parametrize("estimator", ["auto", "single_model", "two_models"])
def test_a_million_renewal_rows_give_each_cell_its_uplift(renewal, estimator):
    predicted = renewal.ask(DISCOUNT, estimator=estimator).predict(CELLS)
    error = CELLS.with_columns(error=predicted - EXACT).group_by("Profile", "Usage").mean()["error"]
    assert error.abs().max() < 0.02


def test_the_table_has_a_row_for_each_fifth_and_the_finding_trusts_it(answer):
    table = answer.table
    assert table.columns[:4] == ["treatment", "level", "baseline", "fifth"]
    assert table["fifth"].to_list() == [1, 2, 3, 4, 5]
    assert table["n"].max() - table["n"].min() <= 1
    assert table["estimate"][0] == pytest.approx(0.13, abs=0.01)
    assert table["estimate"][4] == pytest.approx(0, abs=0.01)
    assert "The ranking is real" in answer.finding
    assert "depends most on Profile and Usage" in answer.finding
    assert len(answer.plot().axes) == 3


def test_a_context_that_is_no_valid_set_is_still_unconfounded(renewal):
    question = ac.Uplift("Discount", on="Renewal", context="Profile")
    predicted = renewal.ask(question).predict(pl.DataFrame({"Profile": [0, 1]}))
    # A model of Profile alone would add about 0.05 to both.
    assert predicted == pytest.approx([0.100152, 0], abs=0.008)
    with pytest.raises(ac.InputError, match="without Usage it would be confounded"):
        renewal.ask(question, estimator="two_models")


def test_an_endless_table_gives_the_exact_uplift():
    outcome = binary([[[0.1, 0.5], [0.3, 0.2]], [[0.6, 0.6], [0.2, 0.9]]])
    tables = {"a": ([], binary(0.4)), "b": ([], binary(0.5)), "t": (["a"], binary([0.2, 0.7]))}
    counts = Made({**tables, "y": (["a", "b", "t"], outcome)}).counts()
    answer = ac.Study(counts, GRAPH, counts="rows").ask(ac.Uplift("t", on="y"))
    cells = pl.DataFrame({"a": [0, 0, 1, 1], "b": [0, 1, 0, 1]})
    assert answer.predict(cells) == pytest.approx([0.4, -0.1, 0, 0.7], abs=1e-4)


def test_a_modifier_is_found_among_many_idle_columns():
    rng = np.random.default_rng(0)
    x, t = rng.normal(size=(800, 14)), rng.random(800) < 0.5
    effect = 2 * np.sign(x[:, 11])
    data = pl.DataFrame(x).with_columns(t=t, y=x[:, 2] + (t - 0.5) * effect + rng.normal(size=800))
    graph = "t -> y;" + "".join(f"column_{column} -> y;" for column in range(14))
    answer = ac.Study(data, graph).ask(ac.Uplift("t", on="y"))
    assert np.sqrt(np.mean((answer.predict(data) - effect) ** 2)) < 0.35 * effect.std()


def test_a_constant_effect_gets_nearly_flat_predictions_where_cell_means_do_not():
    spreads = []
    for seed in range(3):
        data = constant_effect(seed)
        study = ac.Study(data, GRAPH)
        answers = [study.ask(ac.Uplift("t", on="y"), estimator=name) for name in ("auto", "two_models")]
        spreads.append([answer.predict(data).std() for answer in answers])
    auto, cell_means = np.mean(spreads, axis=0)
    assert auto < 0.01 < 0.03 < cell_means


@pytest.mark.slow
@pytest.mark.parametrize("estimator", ["auto", "two_models"])
@pytest.mark.parametrize("weighted", [False, True])
def test_with_a_constant_effect_the_fifths_differ_in_one_sample_in_twenty(estimator, weighted):
    differ = 0
    for seed in range(100):
        data = constant_effect(seed).with_columns(w=np.random.default_rng([seed, 1]).lognormal(size=6_000))
        study = ac.Study(data, GRAPH, weights="w" if weighted else None)
        gap = facts(study.ask(ac.Uplift("t", on="y"), estimator=estimator))["top_less_bottom"]
        differ += not gap["conf_low"] <= 0 <= gap["conf_high"]
    assert differ <= 11  # exceeded with a chance of 0.4% at a rate of 5%


def test_folds_of_unevenly_weighted_rows_share_no_noise():
    weights = np.random.default_rng(0).lognormal(size=(4_000, 200))
    sums = weights.sum(axis=1), (weights**2).sum(axis=1)
    rows = Rows(pl.DataFrame({"a": range(4_000)}), {}, np.full(4_000, 200.0), *sums)
    first, second = (fold.held_weight(rows.weight) for fold in Settings().fitter(rows, 2).folds)
    # Equal rows would add the noise of a Poisson count, which is what makes two halves independent.
    assert np.var(first - second) == pytest.approx(sums[1].mean(), rel=0.1)


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(1, 50)), min_size=1, max_size=12))
def test_fifths_are_equal_and_treat_ties_alike(pairs):
    merit, weight = np.array(pairs, dtype=float).T
    ranked = ranking.Ranking(None, merit, merit, *ranking._places(merit, weight))
    fifths = np.array([ranked.between(place / 5, (place + 1) / 5) for place in range(5)])
    assert fifths @ weight == pytest.approx([weight.sum() / 5] * 5)
    assert fifths.sum(axis=0) == pytest.approx(1)
    assert (np.diff(fifths @ (weight * merit)) <= 1e-9).all()
    assert all(np.ptp(fifths[:, merit == tied], axis=1).max() == 0 for tied in merit)


def test_row_order_and_counting_change_nothing():
    data = constant_effect(0).with_columns(y=pl.col("y") | (pl.col("t") & (pl.col("b") == 0)))
    counted = data.group_by(data.columns).len().select("len", "y", "b", "t", "a")
    one, other = ac.Study(data, GRAPH), ac.Study(counted, GRAPH, counts="len")
    assert one.ask(ac.Uplift("t", on="y")).to_json() == other.ask(ac.Uplift("t", on="y")).to_json()


def test_clusters_widen_the_intervals_of_the_fifths():
    rng = np.random.default_rng(0)
    unit = np.repeat(np.arange(60), 20)
    a, t, shock = rng.integers(0, 2, 60)[unit], (np.arange(60) % 2)[unit], rng.normal(size=60)[unit]
    data = pl.DataFrame({"a": a, "t": t, "y": t + shock + 0.1 * rng.normal(size=1_200), "unit": unit})
    apart, together = (
        ac.Study(data, "a -> y <- t", cluster=cluster).ask(ac.Uplift("t", on="y"), estimator="two_models")
        for cluster in (None, "unit")
    )
    assert together.table["std_error"].mean() > 2 * apart.table["std_error"].mean()


def test_a_row_gets_one_prediction_whatever_surrounds_it(regional, tmp_path):
    new = pl.DataFrame({"a": [0.0, 0.5, -1.0], "b": ["West", "North", "South"]})
    predicted = regional.predict(new)
    assert predicted == pytest.approx([0, 3, 0], abs=0.4)
    (tmp_path / "one.csv").write_text("id;b;a\n7; north;0,5\n")
    assert regional.predict(tmp_path / "one.csv") == pytest.approx(predicted[1:2], abs=1e-12)
    assert regional.predict(new.reverse().to_pandas()) == pytest.approx(predicted[::-1], abs=1e-12)
    assert regional.predict(new.clear()).shape == (0,)


def test_without_data_the_study_s_own_rows_are_scored_in_order(regional):
    assert (regional.predict() == regional.predict(by_region())).all()
    assert (regional.policy(1.5).treat() == (by_region()["b"] == "North").to_numpy()).all()


def test_unseen_values_are_scored_with_a_warning(regional):
    with pytest.warns(UserWarning, match="b holds a blank or 'East' in 2 rows"):
        predicted = regional.predict(pl.DataFrame({"a": [0.0] * 3, "b": ["East", None, "North"]}))
    assert np.isfinite(predicted).all()
    with pytest.raises(ac.InputError, match="no column 'b'"):
        regional.predict(pl.DataFrame({"a": [0.0]}))


@pytest.mark.parametrize("learner", [LogisticRegression(), (LinearRegression(), LogisticRegression())])
def test_a_custom_learner_is_used(learner):
    data = by_region().with_columns(y=pl.col("y") > 0)
    answer = ac.Study(data, GRAPH, learner=learner).ask(ac.Uplift("t", on="y"))
    north, south = answer.predict(pl.DataFrame({"a": [-0.5, -0.5], "b": ["North", "South"]}))
    assert north > 0.4 > 0.2 > south
    assert "LogisticRegression" in " ".join(answer.method)


def test_one_of_several_levels_is_compared_with_the_baseline():
    rng = np.random.default_rng(0)
    a, t = rng.integers(0, 2, 3_000), rng.choice(["none", "mail", "call"], 3_000)
    y = (t == "mail") * a + 5 * (t == "call") + rng.integers(0, 2, 3_000)
    study = ac.Study(pl.DataFrame({"a": a, "t": t, "y": y}), "a -> y <- t")
    with pytest.raises(ac.InputError, match="also takes call and mail"):
        study.ask(ac.Uplift("t", on="y"))
    predicted = study.ask(ac.Uplift("t", on="y", level="mail")).predict(pl.DataFrame({"a": [0, 1]}))
    assert predicted == pytest.approx([0, 1], abs=0.1)


def test_no_causal_path_gives_exactly_zero(renewal):
    answer = renewal.ask(ac.Uplift("Visits", on="Renewal", level=1))
    assert answer.table["estimate"].to_list() == answer.table["std_error"].to_list() == [0] * 5
    assert answer.predict(CELLS).tolist() == [0] * len(CELLS)
    assert "no causal path" in answer.finding
    assert answer.policy(2).gains["estimate"].to_list() == pytest.approx([0, 2])
    assert "<svg" in answer.to_html()


@pytest.mark.parametrize(
    ("graph", "rows", "question", "message"),
    [
        ("b -> y <- a", 500, ac.Uplift("a", on="y"), "a is a number with many"),
        ("t -> y", 500, ac.Uplift("t", on="y"), "nothing to depend on"),
        (GRAPH, 30, ac.Uplift("t", on="y"), "occurs in only"),
        ("t -> b -> y; t <-> y; a -> y", 500, ac.Uplift("t", on="y"), "adjustment set"),
        ("t -> b -> y; a -> y", 500, ac.Uplift("t", on="y", context="b"), "b"),
    ],
)
def test_what_cannot_be_served_is_refused(graph, rows, question, message):
    with pytest.raises(ac.AskcauseError, match=message):
        ac.Study(by_region(rows), graph).ask(question)


def test_a_policy_treats_the_right_cells_and_knows_its_gain(answer):
    rows = ac.Network(RENEWAL_BIF).sample(200_000, seed=1)
    net = (100 * (1 - rows["Profile"]) * (0.14 - 0.02 * rows["Usage"]) - 9).to_numpy()
    policy = answer.policy(cost=9, value=100)
    assert (policy.treat(CELLS) == (EXACT > 0.09)).all()
    assert policy.rules == ["where Profile is 0 and Usage is at most 2"]
    assert policy.share == pytest.approx(np.mean(net > 0), abs=0.01)
    truth = [np.maximum(net, 0).mean(), np.maximum(-net, 0).mean()]
    assert ((policy.gains["estimate"] - pl.Series(truth)).abs() < 3 * policy.gains["std_error"]).all()
    assert "treat where Profile is 0" in str(policy)


def test_a_negative_value_serves_an_outcome_to_avoid(renewal, answer):
    churn = renewal.ask(ac.Uplift("Discount", on="Renewal", event=0)).policy(cost=9, value=-100)
    keep = answer.policy(cost=9, value=100)
    assert churn.rules == keep.rules
    assert churn.gains["estimate"].to_list() == pytest.approx(keep.gains["estimate"].to_list(), abs=0.05)


def test_a_policy_that_treats_all_gains_the_average_effect_less_the_cost(answer):
    policy = answer.policy(cost=-50, value=100)
    over_none, over_all = policy.gains.to_dicts()
    assert (policy.share, over_all["estimate"], over_all["std_error"]) == (1, 0, 0)
    assert over_none["estimate"] == pytest.approx(56.51, abs=0.4)
    # The gain is measured on four fifths of the rows.
    expected = 100 * facts(answer)["average"]["std_error"] * np.sqrt(5 / 4)
    assert over_none["std_error"] == pytest.approx(expected, rel=0.02)


@pytest.mark.parametrize(("cost", "value"), [("5", 1), (float("nan"), 1), (1, 0), (1, None)])
def test_a_policy_needs_real_amounts(answer, cost, value):
    with pytest.raises(ac.InputError):
        answer.policy(cost, value)
