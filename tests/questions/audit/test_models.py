"""The audited model gets the rows as it knows them, and they weigh what the Study says."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import askcause as ac

ROWS = 1_200


def effects(answer):
    return {(row["treatment"], str(row["level"])): row["model_effect"] for row in answer.table.to_dicts()}


def codes(answer):
    return [warning.code for warning in answer.warnings]


def written(tmp_path, spellings):
    """A file in which T takes these spellings in turn. The last half of them add 2 to Y."""
    which = np.arange(ROWS) % len(spellings)
    outcome = 2 * (which >= len(spellings) / 2) + np.random.default_rng(0).normal(0, 0.1, ROWS)
    path = tmp_path / "table.csv"
    pd.DataFrame({"T": np.array(spellings)[which], "Y": outcome}).to_csv(path, index=False)
    return path


def lenient_model(frame):
    """It predicts without complaint from values that it has never seen."""
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_pipeline(encoder, LinearRegression()).fit(frame[["T"]], frame["Y"])


@pytest.mark.filterwarnings("ignore:Found unknown categories")
@pytest.mark.parametrize(
    ("spellings", "reading"),
    [
        (["01", "02"], {"dtype": {"T": str}}),
        (["01", "02"], {}),
        (["False", "True"], {}),
        ([" no", " yes"], {}),
        ([" no", " yes"], {"skipinitialspace": True}),
        (["None", "Gold"], {}),
        (["None", "Gold"], {"keep_default_na": False}),
        (["No", "No", "no", "Yes", "Yes", "yes"], {}),
    ],
)
def test_a_model_gets_the_spellings_that_it_was_fitted_on(tmp_path, spellings, reading):
    path = written(tmp_path, spellings)
    answer = ac.Study(path, "T -> Y").audit(lenient_model(pd.read_csv(path, **reading)), on="Y")
    [row] = answer.table.to_dicts()
    assert (row["model_effect"], row["verdict"]) == (pytest.approx(2, abs=0.03), "agrees")
    assert "poor_model" not in codes(answer)


def test_a_model_of_cleaned_values_gets_them_with_a_warning(tmp_path):
    path = written(tmp_path, ["No", "No", "no", "Yes", "Yes", "yes"])
    cleaned = pd.read_csv(path).assign(T=lambda frame: frame["T"].str.title())
    answer = ac.Study(path, "T -> Y").audit(lenient_model(cleaned), on="Y")
    assert answer._result.shap["share"].round(6).n_unique() == 2
    assert codes(answer) == ["spellings"]


def test_codes_that_the_table_lacks_are_not_passed_over_in_silence(tmp_path):
    path = written(tmp_path, ["a", "b"])
    recoded = pd.read_csv(path).replace({"a": "first", "b": "second"})
    assert "spellings" in codes(ac.Study(path, "T -> Y").audit(lenient_model(recoded), on="Y"))


def test_a_pipeline_is_audited_alike_from_its_frame_and_from_the_file(tmp_path):
    random = np.random.default_rng(0)
    plan, paid = random.choice(["basic", "plus"], ROWS), random.integers(1, 5, ROWS) * 1.5
    left = np.where(random.random(ROWS) < 0.2 + 0.4 * (plan == "plus"), "Yes", "No")
    charges = np.where(np.arange(ROWS) % 100, paid.astype(str), " ")
    path = tmp_path / "table.csv"
    table = {"id": [f"c{i}" for i in range(ROWS)], "plan": plan, "Charges": charges, "Left": left}
    pd.DataFrame(table).to_csv(path, index=False)
    frame = pd.read_csv(path).assign(Charges=lambda rows: pd.to_numeric(rows["Charges"], errors="coerce"))
    steps = make_column_transformer((OneHotEncoder(), ["plan"]), (SimpleImputer(), ["Charges"]))
    model = make_pipeline(steps, LinearRegression()).fit(frame.drop(columns="Left"), left == "Yes")
    graph = "Plan -> Left; Plan -> Charges"
    from_file, from_frame = (ac.Study(data, graph).audit(model, on="Left") for data in (path, frame))
    assert_frame_equal(from_file.table, from_frame.table)
    by_hand = [model.predict(frame.drop(columns="Left").assign(plan=one)).mean() for one in ("plus", "basic")]
    assert effects(from_file)["Plan", "plus"] == pytest.approx(by_hand[0] - by_hand[1])
    assert from_file.verdicts["id"] == "unknown"


@pytest.mark.parametrize("role", ["counts", "weights"])
def test_the_models_effect_is_averaged_with_the_rows_weights(role):
    rows = pl.DataFrame({"T": [0, 1, 0, 1], "Z": [0, 0, 1, 1], "Y": [0.0, 1, 0, 11], "w": [9, 9, 1, 1]})
    rows = pl.concat([rows.with_columns(pl.col("Y") + shift) for shift in np.linspace(-1, 1, 50)])
    answer = ac.Study(rows, "T -> Y <- Z", **{role: "w"}).audit(
        lambda f: f["T"] * (1.0 + 10 * f["Z"]), on="Y"
    )
    assert effects(answer)["T", "1"] == pytest.approx(2)  # unweighted, it would be 6
    assert answer.verdicts == {"T": "agrees", "Z": "agrees"}


def test_the_order_of_rows_and_columns_changes_nothing():
    random = np.random.default_rng(0)
    rows = pl.DataFrame(random.integers(3, size=(ROWS, 3)), schema=["A", "B", "Y"])
    first, second = (
        ac.Study(data, "A -> Y <- B").audit(lambda f: 0.1 * f["A"] * f["B"], on="Y").to_json()
        for data in (rows, rows.reverse().select("Y", "B", "A"))
    )
    assert first == second


def test_a_model_of_the_other_event_draws_a_warning():
    rows = pl.DataFrame({"T": [0, 0, 1, 1], "Y": [0, 1, 0, 1], "n": [80, 20, 20, 80]})
    study = ac.Study(rows, "T -> Y", counts="n")
    assert codes(study.audit(lambda f: 0.8 - 0.6 * f["T"], on="Y")) == ["poor_model"]
    assert study.audit(lambda f: 0.8 - 0.6 * f["T"], on="Y", event=0).verdicts == {"T": "agrees"}


@pytest.mark.parametrize(
    ("model", "words"),
    [
        ("model.json", "not a fitted model"),
        (lambda f: np.zeros(len(f)), "nothing to audit"),
        (lambda f: f["X"], "X"),
    ],
)
def test_what_is_no_model_of_the_table_is_refused(tmp_path, model, words):
    with pytest.raises(ac.InputError, match=words):
        ac.Study(written(tmp_path, ["a", "b"]), "T -> Y").audit(model, on="Y")
