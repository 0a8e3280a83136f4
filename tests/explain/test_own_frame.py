"""A model gets the user's own frame, so an audit reports the model's own predictions."""

import datetime
from decimal import Decimal

import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder

import askcause as ac
from askcause.data import open_table
from askcause.explain import partial_dependence, typed_predictor, users_subject

ROWS = 600
LIGHT = {"n_estimators": 30, "verbose": -1, "n_jobs": 1, "min_data_per_group": 5}
WHICH = np.arange(ROWS) % 3
HOURS = pd.Series(pd.date_range("2022-03-20", periods=ROWS, freq="7h", tz="Europe/Berlin"))


def of_three(*values, dtype=None):
    return pd.Series([values[which] for which in WHICH], dtype=dtype)


def subject_of(model, data):
    return users_subject(model, open_table(data, None), "Y", None, 0)


def effect(model, data, name, level, baseline):
    subject = subject_of(model, data)
    arms = [subject.spelling(name, value) for value in (baseline, level)]
    pdp = partial_dependence(subject.predictor, subject.given, name, arms, subject.rows.weight).pdp
    return pdp[1] - pdp[0]


def warned(model, data):
    return " ".join(warning.message for warning in subject_of(model, data).predictor.warnings)


def saved(frame, form, folder):
    if form == "pandas":
        return frame
    if form == "polars":
        return pl.DataFrame({name: frame[name].tolist() for name in frame})
    path = folder / f"table.{form}"
    getattr(frame, f"to_{form}")(path, index=False)
    return path


COLUMNS = {
    "ordered": of_three("low", "high", None, dtype=pd.CategoricalDtype(["low", "mid", "high"], ordered=True)),
    "unsorted": of_three("b", "c", "a", dtype=pd.CategoricalDtype(["c", "a", "b"])),
    "numbered": of_three(30, 10, None, dtype=pd.CategoricalDtype([30, 10, 20])),
    "numbered in order": of_three(30, 10, 20, dtype=pd.CategoricalDtype([30, 10, 20], ordered=True)),
    "bands": pd.Series(pd.cut(WHICH, [-1, 0, 1, 2])),
    "zoned": HOURS.where(WHICH > 0),
    "seconds": HOURS.dt.tz_localize(None).astype("datetime64[s]"),
    "days": HOURS.dt.date,
    "months": HOURS.dt.tz_localize(None).dt.to_period("M"),
    "durations": HOURS - HOURS[0],
    "small": of_three(1, 2, 3, dtype="uint8"),
    "single": of_three(0.1, 0.2, None, dtype="float32"),
    "nullable": of_three(1, None, 3, dtype="Int32"),
    "truths": of_three(True, None, False, dtype="boolean"),
    "loose truths": of_three(True, np.nan, False, dtype=object),
    "arrow": of_three(1, None, 3, dtype="int16[pyarrow]"),
    "text": of_three("a", None, "b", dtype="string"),
    "arrow text": of_three("a", None, "b", dtype="string[pyarrow]"),
    "untidy": of_three(" yes", "Yes", None, dtype=object),
    "codes": of_three("01", "02", "NA", dtype=object),
    "money": of_three(Decimal("1.10"), Decimal("2.50"), Decimal(3)),
    7: of_three(1, 2, 3),
}


def test_a_function_sees_every_column_exactly_as_the_user_has_it():
    frame, seen = pd.DataFrame({"row": np.arange(ROWS), **COLUMNS}), []

    def model(rows):
        seen.append(rows)
        return rows["row"] * 1.0

    subject_of(model, frame.assign(Y=WHICH * 1.5))
    pd.testing.assert_frame_equal(seen[0], frame.iloc[seen[0]["row"]].reset_index(drop=True))
    assert all(rows.dtypes.equals(frame.dtypes) for rows in seen)


@pytest.mark.parametrize("form", ["pandas", "polars", "csv", "parquet"])
@pytest.mark.parametrize("with_text", [False, True])
@pytest.mark.parametrize(
    "booster",
    [
        lightgbm.LGBMRegressor(**LIGHT),
        xgboost.XGBRegressor(n_estimators=20, enable_categorical=True, n_jobs=1),
    ],
    ids=["lightgbm", "xgboost"],
)
def test_a_pipeline_round_a_booster_keeps_its_numbered_categories(tmp_path, form, with_text, booster):
    """Read as codes, stores 1 and 2 would be stores 2 and 3, and the effect would have the other sign."""
    features = pd.DataFrame({"store": of_three(1, 2, 3, dtype="category"), "size": np.arange(ROWS) % 4})
    if with_text:
        features["plan"] = pd.Categorical(np.where(np.arange(ROWS) % 5, "b", "a"), ["b", "a"])
    outcome = 2.0 * (WHICH == 1) + features["size"]
    model = make_pipeline(FunctionTransformer(), booster).fit(features, outcome)
    own = [model.predict(features.assign(store=pd.Categorical([k] * ROWS, [1, 2, 3]))).mean() for k in (2, 1)]
    data = saved(features.assign(Y=outcome), form, tmp_path)
    assert effect(model, data, "store", 2, 1) == pytest.approx(own[0] - own[1], abs=1e-5)
    assert own[0] - own[1] > 1.5


def test_a_function_round_lightgbm_is_never_left_to_take_numbers_for_codes(tmp_path):
    features = pd.DataFrame({"store": of_three(1, 2, 3, dtype="category")})
    model = lightgbm.LGBMRegressor(**LIGHT).fit(features, 2.0 * (WHICH == 1))
    frame = features.assign(Y=2.0 * (WHICH == 1))
    assert effect(model.predict, frame, "store", 2, 1) == pytest.approx(2, abs=0.1)
    with pytest.raises(ac.InputError, match="categorical_feature"):
        subject_of(model.predict, saved(frame, "csv", tmp_path))


def coded(rows):
    return rows[["plan"]].apply(lambda column: column.cat.codes)


def test_codes_follow_the_frames_own_order(tmp_path):
    order = ["low", "mid", "high"]
    frame = pd.DataFrame({"plan": of_three(*order, dtype=pd.CategoricalDtype(order)), "Y": WHICH * 1.5})
    model = make_pipeline(FunctionTransformer(coded), LinearRegression()).fit(frame[["plan"]], frame["Y"])
    for data in (frame, saved(frame, "polars", tmp_path).cast({"plan": pl.Enum(order)})):
        assert effect(model, data, "plan", "high", "low") == pytest.approx(3)
        assert not warned(model, data)
    assert "order of the categories of plan" in warned(model, saved(frame, "csv", tmp_path))


def by_day(rows):
    return rows["at"].dt.hour.between(8, 19).to_frame() * 1.0


def shifts():
    """Noon and 4 at night in Tokyo, which in UTC are 3 at night and 7 in the evening."""
    moments = pd.to_datetime(["2022-01-01 04:00", "2022-01-01 12:00"] * (ROWS // 2)).tz_localize("Asia/Tokyo")
    frame = pd.DataFrame(
        {"at": moments, "Y": np.arange(ROWS) % 2 * 2 + np.random.default_rng(0).normal(0, 0.1, ROWS)}
    )
    return frame, make_pipeline(FunctionTransformer(by_day), LinearRegression()).fit(
        frame[["at"]], frame["Y"]
    )


@pytest.mark.parametrize("form", ["pandas", "polars", "parquet"])
def test_an_hour_is_that_of_the_frames_own_zone(tmp_path, form):
    frame, model = shifts()
    data = pl.from_pandas(frame) if form == "polars" else saved(frame, form, tmp_path)
    [row] = ac.Study(data, "at -> Y").audit(model, on="Y").table.to_dicts()
    assert (row["model_effect"], row["verdict"]) == (pytest.approx(2, abs=0.03), "agrees")


def test_a_text_file_has_offsets_but_no_zone_and_says_so(tmp_path):
    frame, model = shifts()
    assert "times of at in UTC" in warned(model, saved(frame, "csv", tmp_path))


@pytest.mark.parametrize("convert", [pd.DataFrame, pl.from_pandas], ids=["pandas", "polars"])
def test_values_that_the_table_lacks_keep_the_zone_the_unit_and_the_categories(convert):
    stores = pd.Categorical(np.arange(ROWS) % 20 * 10)
    frame = pd.DataFrame({"at": HOURS, "wait": HOURS - HOURS[0], "store": stores, "Y": WHICH * 1.5})
    table = open_table(convert(frame), None)

    def model(rows):
        rows = rows.to_pandas() if isinstance(rows, pl.DataFrame) else rows
        return rows["at"].dt.hour + rows["wait"].dt.total_seconds() / 36 + rows["store"].astype(int) * 1_000

    row = table.count(["at", "wait", "store"]).frame.head(1)
    row = row.with_columns(pl.col("at") + datetime.timedelta(hours=2), wait=1 / 24, store=30)
    assert typed_predictor(model, table, "Y", None, 0).predict(row) == pytest.approx([2 + 100 + 30_000])


def test_a_number_between_two_categories_becomes_the_nearest():
    frame = pd.DataFrame({"store": pd.Categorical(np.arange(ROWS) % 20 * 10), "Y": WHICH * 1.5})
    predictor = typed_predictor(
        lambda rows: rows["store"].cat.codes * 1.0, open_table(frame, None), "Y", None, 0
    )
    assert predictor.predict(pl.DataFrame({"store": [-5, 24, 26, 999]})).tolist() == [0, 2, 3, 19]


@pytest.mark.parametrize(
    ("cells", "function"),
    [
        (("01", "02"), lambda rows: (rows["T"] == "02") * 2.0),
        (("01", "02"), lambda rows: (rows["T"] == 2) * 2.0),
        (("01", "02"), lambda rows: rows["T"].str[1].astype(float) * 2),
        (("Gold", "None"), lambda rows: (rows["T"] == "None") * 2.0),
        (("Gold", "None"), lambda rows: rows["T"].isna() * 2.0),
        ((" a", " b"), lambda rows: (rows["T"] == "b") * 2.0),
        (("False", "True"), lambda rows: rows["T"] * 2.0),
        (("$1", "$3"), lambda rows: rows["T"] - 1.0),
        (("2022-01-01", "2022-01-03"), lambda rows: rows["T"].dt.day - 1.0),
        (("a", "b"), lambda rows: rows.select((pl.col("T") == "b") * 2.0)),
    ],
)
def test_a_function_of_a_file_gets_the_form_that_it_reads(tmp_path, cells, function):
    path = saved(pd.DataFrame({"T": cells * 50, "Y": [0.5, 2.5] * 50}), "csv", tmp_path)
    subject = subject_of(function, path)
    predicted, high = subject.predictor.predict(subject.given), (subject.rows.frame["Y"] > 1).to_numpy()
    assert predicted[high] - predicted[~high] == pytest.approx(2)


def test_a_form_in_doubt_is_named(tmp_path):
    path = saved(pd.DataFrame({"T": of_three("Gold", "None", "Tin"), "Y": WHICH * 1.5}), "csv", tmp_path)
    message = warned(lambda rows: rows["T"].isin(["Gold", "None"]) * 1.0, path)
    assert "given a blank, which it tells from 'None'" in message


@pytest.mark.parametrize("form", ["pandas", "csv"])
def test_each_column_has_its_own_form(tmp_path, form):
    cleaned = pd.DataFrame({"zip": of_three("01", "02", "03"), "area": of_three("07", "07", "08")})
    cleaned = cleaned.assign(price=np.arange(ROWS) % 4, fee=np.arange(ROWS) % 5)
    steps = make_column_transformer((OneHotEncoder(), ["zip", "area"]), remainder="passthrough")
    outcome = WHICH + 3.0 * cleaned["price"]
    model = make_pipeline(steps, LinearRegression()).fit(cleaned, outcome)
    written = cleaned.assign(
        **{name: "$" + cleaned[name].astype(str) for name in ("price", "fee")}, Y=outcome
    )
    assert effect(model, saved(written, form, tmp_path), "price", 2, 1) == pytest.approx(3)


@pytest.mark.parametrize("imputed", [False, True])
@pytest.mark.parametrize("fitted_on", ["pandas", "polars"])
def test_a_blank_in_text_is_the_one_that_the_encoder_knows(fitted_on, imputed):
    """To scikit-learn, NaN, None and pandas' NA are three values."""
    frame = pd.DataFrame({"T": of_three("a", "b", np.nan, dtype=object), "Y": WHICH * 1.5})
    in_polars = pl.from_pandas(frame)
    steps = [SimpleImputer(strategy="constant")] * imputed + [OneHotEncoder(handle_unknown="ignore")]
    model = make_pipeline(*steps, LinearRegression())
    model.fit((frame if fitted_on == "pandas" else in_polars)[["T"]], frame["Y"])
    for data in [in_polars] + [frame, frame.astype({"T": "string"})] * (fitted_on == "pandas"):
        subject = subject_of(model, data)
        assert subject.predictor.predict(subject.given) == pytest.approx(
            subject.rows.frame["Y"].to_numpy(), abs=1e-4
        )


def test_a_model_that_knows_an_empty_cell_as_empty_text_gets_that(tmp_path):
    frame = pd.DataFrame({"T": of_three("NA", "EU", ""), "Y": WHICH * 1.5})
    model = make_pipeline(OneHotEncoder(), LinearRegression()).fit(frame[["T"]], frame["Y"])
    subject = subject_of(model, saved(frame, "csv", tmp_path))
    assert subject.predictor.predict(subject.given) == pytest.approx(
        subject.rows.frame["Y"].to_numpy(), abs=1e-4
    )


def test_a_form_that_only_avoids_an_error_is_named(tmp_path):
    """As text, the stores are categories to LightGBM, but none that it knows."""
    frame = pd.DataFrame({"store": of_three("01", "02", "03"), "size": np.arange(ROWS) % 4, "Y": WHICH * 1.5})
    features = frame[["store", "size"]].astype(int).astype({"store": "category"})
    model = lightgbm.LGBMRegressor(**LIGHT).fit(features, frame["Y"] + frame["size"])
    assert "refuses store as it is, and ignores it" in warned(model.predict, saved(frame, "csv", tmp_path))


def test_a_number_in_a_file_means_to_the_model_what_it_means_to_the_study(tmp_path):
    (tmp_path / "table.csv").write_text("T;Y\n" + "900;0,5\n1.100;2,5\n" * 50)
    subject = subject_of(lambda rows: rows["T"] / 100, tmp_path / "table.csv")
    assert subject.predictor.predict(subject.given).tolist() == [9, 11]
