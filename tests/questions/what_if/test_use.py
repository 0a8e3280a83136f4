"""A what-if as it is typed, stored, applied to new rows and refused."""

import datetime
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from polars.testing import assert_frame_equal

import askcause as ac
from askcause import Between, Shift, WhatIf
from askcause.cli import main
from askcause.core.shift import as_tokens, read_changes

GRAPH = "Age -> Plan -> Price -> Churn; Age -> Churn; Plan -> Churn; Day -> Churn"
QUESTION = WhatIf({"Price": Shift(times=1.05), "Plan": "Annual"}, on="Churn", where={"Age": Between(1, None)})


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    age = rng.integers(0, 3, 5_400)
    annual = rng.random(len(age)) < 0.3 + 0.15 * age
    price = np.round(30 - 2 * annual + 4 * rng.normal(size=len(age)))
    churn = rng.logistic(size=len(age)) < 0.2 * (price - 30) - annual
    day = [datetime.date(2024, 1, 1 + int(one)) for one in rng.integers(0, 2, len(age))]
    plan, left = np.where(annual, "Annual", "Monthly"), np.where(churn, "Yes", "No")
    return pl.DataFrame({"Age": age, "Plan": plan, "Price": price, "Day": day, "Churn": left})


@pytest.fixture(scope="module")
def answer(table):
    return ac.Study(table, GRAPH).ask(QUESTION)


@pytest.fixture(scope="module")
def usual(table):
    return table.filter(pl.col("Age") > 0, pl.col("Price").is_between(25, 33)).head(50)


def test_it_is_told_in_plain_words(answer):
    assert answer.finding.startswith(
        "Where Age is at least 1, with Price up 5% and Plan set to Annual, the prob"
    )
    assert "averages over rows like it" in answer.to_text()
    assert "shifted from the value that it would take" in " ".join(answer.plan.assumptions)
    assert json.loads(answer.to_json())["question"]["changes"]["Price"]["times"] == 1.05
    assert "<svg" in answer.to_html() or "<img" in answer.to_html()


def test_a_stored_answer_scores_as_the_live_one(answer, usual, tmp_path):
    answer.save(tmp_path / "a.askcause")
    stored = ac.load(tmp_path / "a.askcause")
    assert (stored.question, stored.to_text()) == (QUESTION, answer.to_text())
    assert_frame_equal(stored.predict(usual), answer.predict(usual), abs_tol=1e-6)
    usual.with_row_index("id").write_csv(tmp_path / "new.csv")
    assert not main(
        [
            "predict",
            *(str(tmp_path / one) for one in ("a.askcause", "new.csv")),
            "--out",
            str(tmp_path / "o.csv"),
        ]
    )
    scored = pl.read_csv(tmp_path / "o.csv")
    assert scored.columns == ["id", *usual.columns, "now", "then", "change", "differs_low", "differs_high"]
    assert scored["change"].to_list() == pytest.approx(answer.predict(usual)["change"].to_list(), abs=1e-6)


def test_rows_that_cannot_be_scored_are_null_and_named(answer, usual):
    assert answer.predict(usual.drop("Churn")).columns == ["now", "then", "change"]
    odd = usual.head(4).with_columns(
        Age=pl.Series([0, 1, 1, 1]),
        Plan=pl.Series(["Annual", "Weekly", "Annual", "Annual"]),
        Churn=pl.Series(["No", "No", None, "No"]),
    )
    with pytest.warns(UserWarning, match="1 other row|'Weekly'") as raised:
        rows = answer.predict(odd)
    assert len(raised) == 2
    assert rows["then"].is_null().to_list() == [True, True, False, False]
    assert rows["differs_low"].is_null().to_list() == [True, True, True, False]
    with pytest.warns(UserWarning, match="1 other row"):
        assert answer.predict(odd.head(1))["now"].to_list() == [None]
    with pytest.raises(ac.InputError, match="no column 'Price'"):
        answer.predict(usual.drop("Price"))


def test_the_command_gives_what_python_does(table, answer, tmp_path, capsys):
    table.write_csv(tmp_path / "t.csv")
    words = ["--changes", "Price+=5%", "Plan=annual", "--on", "Churn", "--where", "Age=1..", "--json"]
    assert not main(["what-if", str(tmp_path / "t.csv"), "--graph", GRAPH, *words])
    assert json.loads(capsys.readouterr().out)["rows"][0]["estimate"] == pytest.approx(answer.estimate)


NUMBERS = st.integers(-9, 9) | st.floats(-9, 9)


@given(st.builds(Shift, plus=NUMBERS, times=NUMBERS, within=st.none() | st.builds(Between, NUMBERS)))
def test_a_shift_survives_the_command_line(shift):
    changes = {"A b": shift, "C+": "x=y"}
    assert read_changes(*as_tokens(changes), changes) == changes


@pytest.mark.parametrize(
    ("tokens", "within", "message"),
    [
        (["Price=+5%"], None, r"write Price\+=5%"),
        (["Price+=much"], None, "takes a number"),
        (["Price+=nan"], None, "finite number"),
        (["Price"], None, "a name, = and a value"),
        (["Price=1", "Price+=1"], None, "twice"),
        (["Price=1"], ["Price=0..9"], "a shifted variable and a range"),
    ],
)
def test_bad_flags(tokens, within, message):
    with pytest.raises(ac.InputError, match=message):
        read_changes(tokens, within, ["Price"])


@pytest.mark.parametrize(
    ("changes", "options", "message"),
    [
        ({"Plan": Shift(plus=1)}, {}, "Plan is a category, so it cannot be shifted"),
        ({"Day": Shift(plus=1)}, {}, "Day holds dates"),
        ({"Plan": "Anual"}, {}, "Did you mean 'Annual'"),
        ({"Price": "dear"}, {}, "Price is a number"),
        ({"Prize": 1}, {}, "Did you mean 'Price'"),
        ({"Price": [1, 2]}, {}, "one value to set"),
        ({"Price": None}, {}, "one value to set"),
        ({}, {}, "changes must be like"),
        ("Price", {}, "changes must be like"),
        ({"Churn": "No"}, {}, "in both changes and on"),
        ({"Plan": "Annual"}, {"by": "Price"}, "Price is a consequence of Plan"),
        ({"Price": Shift(plus=1)}, {"where": {"Price": Between(1, 30)}}, "in both changes and where"),
    ],
)
def test_bad_questions(table, changes, options, message):
    with pytest.raises(ac.InputError, match=message):
        ac.Study(table, GRAPH).ask(WhatIf(changes, on="Churn", **options))


@pytest.mark.parametrize("arguments", [{"plus": "5%"}, {"times": np.inf}, {"plus": True}, {"within": (0, 1)}])
def test_bad_shifts(arguments):
    with pytest.raises(ac.InputError, match="A shift's"):
        Shift(**arguments)
