"""`Drivers` with a baseline for each variable, and ranked by what acting would change."""

import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import RENEWAL_BIF
from networks import Made, binary, random_network
from sklearn.linear_model import LinearRegression

import askcause as ac
from askcause.cli import main

IMPACT = ac.Drivers("Y", rank="impact")


@pytest.fixture(scope="module")
def renewal():
    return ac.Network(RENEWAL_BIF, latent=["Loyalty"])


def by_row(answer, column):
    return {(row["treatment"], row["level"]): row[column] for row in answer.table.to_dicts()}


def test_a_common_small_cause_outranks_a_rare_large_one(tmp_path):
    tables = {"Rare": ([], binary(0.02)), "Common": ([], binary(0.5))}
    network = Made({**tables, "Y": (["Rare", "Common"], binary([[0.1, 0.2], [0.6, 0.7]]))})
    assert network.ask(ac.Drivers("Y")).table["treatment"].to_list() == ["Rare", "Common"]
    for answer in network.ask(IMPACT), ac.Study(network.counts(), network.graph, counts="rows").ask(IMPACT):
        found = answer.table.select("share", "impact").to_numpy()
        assert found == pytest.approx(np.array([[0.5, 0.05], [0.02, 0.01]]), abs=1e-6)
        assert "Common: setting it to 0 in the 50% of rows with 1 lowers" in answer.finding
        answer.save(tmp_path / "drivers")
        assert ac.load(tmp_path / "drivers").to_html() == answer.to_html()


def test_an_impact_is_that_on_the_rows_moved_and_not_on_all():
    """Those who get T are those whom it helps: 0.4 * 0.5. The average effect would give 0.25 * 0.5."""
    outcome = binary([[0.1, 0.1], [0.2, 0.7]])
    network = Made({"Z": ([], binary(0.5)), "T": (["Z"], binary([0.2, 0.8])), "Y": (["Z", "T"], outcome)})
    for answer in network.ask(IMPACT), ac.Study(network.counts(), network.graph, counts="rows").ask(IMPACT):
        assert by_row(answer, "impact")["T", 1] == pytest.approx(0.2, abs=1e-6)
        assert by_row(answer, "estimate")["T", 1] == pytest.approx(0.25, abs=1e-6)


@settings(max_examples=12, deadline=None)
@given(st.integers(0, 10_000))
def test_a_variables_impacts_add_up_to_the_change_if_every_row_had_the_baseline(seed):
    network = random_network(seed, most_states=3)
    counts = network.counts()
    question = ac.Drivers("V4", treatments="V1", baseline={"V1": 1}, rank="impact", event=1)
    exact = network.ask(question)
    then = network.ask(ac.Effect("V1", "V4", baseline=1, event=1)).table["mean_baseline"][0]
    now = counts.filter(V4=1)["rows"].sum() / counts["rows"].sum()
    assert exact.table["impact"].sum() == pytest.approx(now - then, abs=1e-5)
    estimated = ac.Study(counts, network.graph, counts="rows").ask(question)
    if not estimated.table["impact"].has_nulls() and "assumes that the effect" not in estimated.to_json():
        assert by_row(estimated, "impact") == pytest.approx(by_row(exact, "impact"), abs=1e-5)


def test_the_interval_of_an_impact_allows_for_the_share():
    """With no noise in the outcome, the share of rows is all that is in doubt."""
    rows = pl.DataFrame({"T": [0, 1], "Y": [0, 3], "n": [8_000, 2_000]})
    [row] = ac.Study(rows, "T -> Y", counts="n").ask(IMPACT).table.to_dicts()
    assert (row["impact"], row["impact_std_error"]) == pytest.approx((0.6, 3 * 0.004), rel=1e-3)


def test_an_impact_needs_overlap_only_for_the_rows_moved():
    rows = pl.DataFrame({"Z": [0, 0, 1, 1, 1, 1], "T": [0, 0, 0, 0, 1, 1], "Y": [0, 1] * 3})
    study = ac.Study(rows.with_columns(n=pl.Series([9, 1, 4, 1, 2, 3]) * 500), "Z -> T -> Y <- Z", counts="n")
    taking = study.ask(ac.Drivers("Y", treatments="T", rank="impact"))
    assert taking.table["impact"][0] == pytest.approx(0.25 * 0.4, abs=0.002)
    assert taking.finding.startswith("The largest clear impact is that of T")
    giving = study.ask(ac.Drivers("Y", treatments="T", baseline={"T": 1}, rank="impact"))
    assert "T cannot be ranked" in giving.finding


def test_a_dose_is_moved_in_every_row():
    random = np.random.default_rng(0)
    dose = random.integers(41, size=3_000)
    rows = pl.DataFrame({"Dose": dose, "Y": dose / 10 + random.normal(size=3_000)})
    third = int(np.quantile(dose, 0.75, method="inverted_cdf"))
    question = ac.Drivers("Y", baseline={"Dose": third}, rank="impact")
    answer = ac.Study(rows, "Dose -> Y", learner=LinearRegression()).ask(question)
    [row] = answer.table.to_dicts()
    assert (row["baseline"], row["level"]) == (third, pytest.approx(10, abs=1))
    assert row["impact"] == pytest.approx((20 - third) / 10, abs=0.12)
    assert row["impact_low"] < row["impact"] < row["impact_high"] < 0
    assert "of rows with another value raises" in answer.finding


def test_a_baseline_gives_the_rows_of_that_effect(renewal):
    study = ac.Study(renewal.sample(5_000), renewal.graph)
    for asked in study, renewal:
        found = asked.ask(ac.Drivers("Renewal", baseline={"Usage": "2"})).table
        alone = asked.ask(ac.Effect("Usage", "Renewal", baseline=2)).table
        columns = "level", "baseline", "estimate", "std_error"
        assert found.filter(treatment="Usage").sort("level")[columns].equals(alone[columns])
        assert found.filter(treatment="Discount")["baseline"].to_list() == [0]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"baseline": 0}, "a value for each variable"),
        ({"baseline": {"Usage": [1, 2]}}, "one value"),
        ({"baseline": {"Usag": 1}}, "Did you mean 'Usage'"),
        ({"baseline": {"Usage": 1}, "treatments": "Discount"}, "not among the variables"),
        ({"baseline": {"Usage": 9}}, "no value 9"),
        ({"rank": "impcat"}, "Did you mean 'impact'"),
    ],
)
def test_a_mistaken_baseline_or_rank_is_refused(renewal, arguments, words):
    for asked in ac.Study(renewal.sample(500), renewal.graph), renewal:
        with pytest.raises(ac.InputError, match=words):
            asked.ask(ac.Drivers("Renewal", **arguments))


def test_the_command_takes_both(renewal, capsys):
    options = ["--baseline", "Usage=4", "Discount=1", "--rank", "impact", "--latent", "Loyalty", "--json"]
    assert main(["drivers", str(RENEWAL_BIF), "--on", "Renewal", *options]) == 0
    question = ac.Drivers("Renewal", baseline={"Usage": 4, "Discount": 1}, rank="impact")
    assert json.loads(capsys.readouterr().out)["rows"] == json.loads(renewal.ask(question).to_json())["rows"]
