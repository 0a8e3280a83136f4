"""`askcause uplift` and `askcause predict`."""

import json

import polars as pl
import pytest
from known import RENEWAL_BIF, RENEWAL_GRAPH

import askcause as ac
from askcause.cli import main

ASKING = ["customers.csv", "--graph", RENEWAL_GRAPH, "--treatment", "Discount", "--on", "Renewal"]


@pytest.fixture
def customers(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = ac.Network(RENEWAL_BIF, latent=["Loyalty"]).sample(50_000)
    rows = rows.insert_column(0, pl.Series("id", [f"{number:06}" for number in range(50_000, 0, -1)]))
    rows.write_csv("customers.csv")
    return rows


def test_scores_keep_the_input_and_a_stored_answer_repeats_them(customers, capsys):
    stakes = ["--cost", "4", "--value", "100"]
    assert not main(["uplift", *ASKING, *stakes, "--out", "scores.csv", "--save", "stored", "--json"])
    assert json.loads(capsys.readouterr().out)["facts"]["policy"]["cost"] == 4
    scores = pl.read_csv("scores.csv", schema_overrides={"id": pl.String})
    assert scores.drop("uplift", "treat").equals(customers)
    assert (scores["treat"] == (scores["uplift"] > 0.04)).all()
    assert (scores["treat"] == (scores["Profile"] == 0)).mean() > 0.8

    assert not main(["predict", "stored", "scores.csv", "--out", "again.parquet"])
    assert "the new one is new_uplift" in capsys.readouterr().err
    again = pl.read_parquet("again.parquet")
    assert again["new_uplift"].to_list() == scores["uplift"].to_list()
    assert again["new_treat"].to_list() == scores["treat"].to_list()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["uplift", *ASKING, "--out", "customers.csv"], "is an input"),
        (["uplift", *ASKING, "--value", "3"], "only beside --cost"),
        (["predict", "customers.csv", "customers.csv", "--out", "scores.csv"], "not an answer"),
        (["predict", "effect", "customers.csv", "--out", "scores.csv"], "answers Effect"),
    ],
)
def test_mistakes_are_refused(customers, capsys, arguments, message):
    ac.Study(customers, RENEWAL_GRAPH).ask(ac.Effect("Discount", on="Renewal")).save("effect")
    assert main(arguments) == 2
    assert message in " ".join(capsys.readouterr().err.split())


def test_a_positive_value_for_an_outcome_that_falls_is_pointed_out(customers):
    answer = ac.Study(customers, RENEWAL_GRAPH).ask(ac.Uplift("Discount", on="Renewal", event=0))
    assert "negative" in str(answer.policy(cost=1, value=100))
    assert "negative" not in str(answer.policy(cost=1, value=-100))
