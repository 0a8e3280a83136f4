"""`where` with ranges and lists."""

import datetime
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from networks import with_random_tables
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac
from askcause.cli import flags
from askcause.core.values import find_condition

GRAPH = "Z -> T; Z -> Y; T -> Y"


def counted(network):
    return ac.Study(network.counts(), network.graph, counts="rows")


def test_a_range_is_still_adjusted_for():
    rng = np.random.default_rng(0)
    z = rng.uniform(0, 4, 12_000)
    t = rng.random(len(z)) < 1 / (1 + np.exp(3 - z))
    table = pl.DataFrame({"Z": z, "T": t * 1, "Y": t * z + 5 * z + rng.normal(size=len(z))})
    study = ac.Study(table, GRAPH, learner=(LinearRegression(), LogisticRegression()))
    answer = study.ask(ac.Effect("T", on="Y", where={"Z": ac.Between(2, None)}))
    assert answer.estimate == pytest.approx(3, abs=0.12)
    assert answer.table["n"][0] == (z >= 2).sum()
    assert "Z is at least 2" in answer.finding
    crude = np.diff(table.filter(pl.col("Z") >= 2).group_by("T").agg(pl.mean("Y")).sort("T")["Y"])
    assert crude > 4


@pytest.mark.parametrize("condition", [[1, 3], ac.Between(1, 2), "2..", "0,3"])
def test_a_study_and_a_network_agree(condition):
    network = with_random_tables([("Z", "T"), ("Z", "Y"), ("T", "Y")], sizes={"Z": 4})
    question = ac.Effect("T", on="Y", where={"Z": condition})
    each = network.ask(ac.Effect("T", on="Y", by="Z")).table["estimate"].to_numpy()
    inside = {"[1, 3]": [1, 3], "between 1 and 2": [1, 2], "2..": [2, 3], "0,3": [0, 3]}[str(condition)]
    shares = network._known.distribution(["Z"])
    exact = network.ask(question).estimate
    assert exact == pytest.approx(np.average(each[inside], weights=shares[inside]))
    assert counted(network).ask(question).estimate == pytest.approx(exact)


def test_a_general_formula_is_averaged_over_a_list():
    napkin = [("W", "R"), ("R", "T"), ("T", "Y"), ("U", "W"), ("U", "T"), ("V", "W"), ("V", "Y")]
    network = with_random_tables([*napkin, ("Z", "Y")], latent=["U", "V"], sizes={"Z": 3})
    question = ac.Effect("T", on="Y", where={"Z": [0, 2]})
    answer = counted(network).ask(question)
    assert answer.plan.route == "general"
    assert answer.estimate == pytest.approx(network.ask(question).estimate)


def test_by_splits_what_where_leaves():
    network = with_random_tables([("Z", "T"), ("Z", "Y"), ("T", "Y")], sizes={"Z": 4})
    question = ac.Effect("T", on="Y", where={"Z": [1, 3]}, by="Z")
    for asked in (network, counted(network)):
        assert asked.ask(question).table["Z"].to_list() == [1, 3]


def test_conditions_are_stored_and_worded(tmp_path):
    network = with_random_tables([("Z", "Y"), ("R", "Y"), ("T", "Y")], sizes={"Z": 4, "R": 3})
    question = ac.Response("T", on="Y", where={"Z": ac.Between(None, 2), "R": [0, 2]})
    network.ask(question).save(tmp_path / "a.askcause")
    stored = ac.load(tmp_path / "a.askcause")
    assert {stored.question} == {question}
    assert "Z is at most 2 and R is 0 or 2" in stored.finding
    where = json.loads(stored.to_json())["question"]["where"]
    assert where == {"Z": {"kind": "between", "high": 2}, "R": [0, 2]}


ENDS = st.none() | st.integers(-9, 9) | st.floats(-9, 9)


@given(ENDS, ENDS, st.lists(st.none() | st.integers(-9, 9), min_size=1))
def test_a_range_holds_its_ends_and_no_blank(low, high, cells):
    least, most = -99 if low is None else low, 99 if high is None else high
    if least > most or low is high is None:
        with pytest.raises(ac.InputError):
            ac.Between(low, high)
        return
    between = ac.Between(low, high)
    assert ac.Between.read(between.token) == between
    wanted = [cell is not None and least <= cell <= most for cell in cells]
    assert between.mask(pl.Series(cells, dtype=pl.Int64)).tolist() == wanted


def test_a_date_includes_its_whole_day():
    moments = pl.Series([datetime.datetime(2024, 6, 30, 23, 59), datetime.datetime(2024, 7, 1)])
    assert flags.condition("..2024-06-30").mask(moments).tolist() == [True, False]


def test_a_value_that_looks_like_a_range_or_a_list_is_that_value():
    assert find_condition("Band", flags.condition("1..5"), ["1..5", "6..9"]) == "1..5"
    assert find_condition("City", "Paris, TX", ["Paris", "Paris, TX", "TX"]) == "Paris, TX"
    assert find_condition("City", '"Paris, TX",TX', ["Paris", "Paris, TX", "TX"]) == ("Paris, TX", "TX")
    for text in ("1,5", "1,000"):
        with pytest.raises(ac.InputError, match="has no value"):
            find_condition("Dose", text, [0, 1, 1.5, 5])


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ({"R": ac.Between(1, 2)}, "holds categories"),
        ({"Z": ac.Between("2024-01-01", None)}, "holds numbers"),
        ({"Z": ac.Between(50, None)}, "no row where Z is at least 50"),
        ({"R": ["N", "West"]}, "has no value 'West'"),
        ({"R": []}, "a list of its values"),
        ({"Z": [1, None]}, "Between"),
    ],
)
def test_a_bad_condition_is_refused(where, message):
    table = pl.DataFrame({"Z": [0, 1] * 20, "R": ["N"] * 20 + ["S"] * 20, "T": [0, 0, 1, 1] * 10})
    study = ac.Study(table.with_columns(Y=np.arange(40)), f"{GRAPH}; R -> Y")
    with pytest.raises(ac.InputError, match=message):
        study.ask(ac.Effect("T", on="Y", where=where))
