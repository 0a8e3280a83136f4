"""From a file to a scored list, and from a stored answer to another."""

import json

import numpy as np
import polars as pl
import pytest

import askcause as ac
from askcause.cli import main

GRAPH = "Age -> {Offer Spend}; Offer -> Spend"
QUESTION = ["--graph", GRAPH, "--treatment", "Offer", "--on", "Spend"]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A call works on the old, and a gift on the young."""
    rng, folder = np.random.default_rng(0), tmp_path_factory.mktemp("lists")
    age, offer = rng.uniform(20, 80, 5_100).round(1), rng.choice(["No offer", "Call", "Free gift"], 5_100)
    spend = age / 10 + 3 * (offer == "Call") * (age > 50) + 4 * (offer == "Free gift") * (age < 35)
    table = pl.DataFrame({"Id": [f"{at:05}" for at in range(5_100)], "Age": age, "Offer": offer})
    table.with_columns(Spend=spend + rng.normal(size=5_100), Today=pl.lit("Call")).write_csv(
        folder / "old.csv"
    )
    terms = ["--costs", "Call=1", "Free gift=2", "--budget", "3000"]
    files = ["--out", str(folder / "list.csv"), "--save", str(folder / "stored")]
    assert main(["best-action", str(folder / "old.csv"), *QUESTION, *terms, *files]) == 0
    return folder


def test_one_command_gives_a_list_within_the_budget_with_the_files_own_columns(folder):
    scored = pl.read_csv(folder / "list.csv", schema_overrides={"Id": pl.String})
    assert scored.columns[:6] == ["Id", "Age", "Offer", "Spend", "Today", "action"]
    assert scored["Id"][7] == "00007"
    assert 2_998 < scored["cost"].sum() <= 3_000
    assert scored.filter(action="Call")["Age"].quantile(0.02) > 50
    assert scored.filter(action="Free gift")["Age"].quantile(0.98) < 35


def test_a_stored_answer_scores_new_rows_as_the_fresh_one_did(folder, tmp_path):
    stored, listed = ac.load(folder / "stored"), pl.read_csv(folder / "list.csv")
    assert stored.choose(folder / "old.csv", budget=3_000).tolist() == listed["action"].to_list()
    (tmp_path / "new.csv").write_text("Name,age\nAnn,25\nBo,42\nCy,70\n")
    command = ["predict", str(folder / "stored"), str(tmp_path / "new.csv"), "--out", str(tmp_path / "o.csv")]
    assert main([*command, "--budget", "10", "--goal", "5"]) == 0
    scored = pl.read_csv(tmp_path / "o.csv")
    assert scored["action"].to_list() == ["Free gift", "No offer", "Call"]
    assert scored["cheapest"].to_list() == ["Free gift", None, "No offer"]
    with pytest.raises(ac.InputError, match="needs the study's rows"):
        stored.evaluate("Today")


def test_the_command_judges_a_column_of_actions(folder, capsys):
    options = ["--costs", "Call=1", "--evaluate", "Today", "--json"]
    assert main(["best-action", str(folder / "old.csv"), *QUESTION, *options]) == 0
    facts = json.loads(capsys.readouterr().out)["facts"]
    assert facts["gain"]["estimate"] == pytest.approx(0.5, abs=0.12)
    assert facts["gap"]["estimate"] == pytest.approx(1.5, abs=0.15)


@pytest.mark.parametrize("costs", [["Call="], ["=3"], ["Call=1", "Call=2"], ["No", "offer=0"]])
def test_mistyped_costs_are_named(folder, capsys, costs):
    assert main(["best-action", str(folder / "old.csv"), *QUESTION, "--costs", *costs]) == 2
    assert "--costs" in capsys.readouterr().err
