"""A predictor gives what the model's own method gives on its training frame, or refuses."""

import pickle

import catboost
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost
from scipy.special import expit
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder
from sklearn.svm import LinearSVC

from askcause.core.errors import InputError
from askcause.explain import as_predictor, read_model, shap_values

NUMBERS = ["monthly bill", "calls"]
HALVES = slice(300), slice(300, None)
LIGHT = {"n_estimators": 10, "verbose": -1, "n_jobs": 1, "min_data_per_group": 5}
XGB = {"n_estimators": 10, "enable_categorical": True, "n_jobs": 1}
CAT = {"iterations": 10, "cat_features": ["plan", "store"], "thread_count": 1}
CAT |= {"verbose": 0, "allow_writing_files": False}


def pipeline(last):
    return make_pipeline(
        make_column_transformer((OneHotEncoder(), ["plan", "store"]), remainder="passthrough"), last
    )


CLASSIFIERS = {
    "lightgbm": lambda: lightgbm.LGBMClassifier(**LIGHT),
    "xgboost": lambda: xgboost.XGBClassifier(**XGB),
    "catboost": lambda: catboost.CatBoostClassifier(**CAT),
    "search": lambda: GridSearchCV(lightgbm.LGBMClassifier(**LIGHT), {"num_leaves": [4]}, cv=2),
    "histogram": lambda: HistGradientBoostingClassifier(max_iter=5),
    "pipeline": lambda: pipeline(LogisticRegression()),
}


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_a_classifier_gives_the_probability_of_the_event(shop, kind):
    features, table = shop
    model = CLASSIFIERS[kind]().fit(features, (table["left"] == "Yes").to_numpy().astype(int))
    own = model.predict_proba(features)
    few = (table["plan"] == "plus").to_numpy()
    for event, chance in ((None, own[:, 1]), ("no", own[:, 0])):
        predictor = as_predictor(model, table, on="left", event=event)
        assert predictor.columns == tuple(features.columns)
        assert predictor.predict(table) == pytest.approx(chance, abs=1e-6)
        assert predictor.predict(table.filter(few)) == pytest.approx(chance[few], abs=1e-6)
        values = shap_values(predictor, table.head(5))
        total = values.base + values.shares.sum(axis=1)
        assert values.scale == ("probability" if kind in ("histogram", "pipeline") else "log-odds")
        assert (expit(total) if values.scale == "log-odds" else total) == pytest.approx(chance[:5], abs=1e-5)


@pytest.mark.parametrize("kind", CLASSIFIERS)
def test_several_classes_give_an_event_or_a_mean(shop, kind):
    features, table = shop
    model = CLASSIFIERS[kind]().fit(features, table["tier"].to_numpy())
    own = model.predict_proba(features)
    predictor = as_predictor(model, table, on="tier", event=2)
    assert predictor.predict(table) == pytest.approx(own[:, 2], abs=1e-6)
    assert shap_values(predictor, table.head(3)).scale == "probability"
    assert as_predictor(model, table, on="tier").predict(table) == pytest.approx(own @ [0, 1, 2], abs=1e-6)


@pytest.mark.parametrize(
    ("model", "scale"),
    [
        (lightgbm.LGBMRegressor(**LIGHT), "outcome"),
        (lightgbm.LGBMRegressor(**LIGHT, objective="poisson"), "log"),
        (lightgbm.LGBMRegressor(**LIGHT, linear_tree=True), "outcome"),
        (xgboost.XGBRegressor(**XGB), "outcome"),
        (xgboost.XGBRegressor(**XGB, objective="count:poisson"), "log"),
        (xgboost.XGBRegressor(**XGB, booster="dart", missing=0), "outcome"),
        (catboost.CatBoostRegressor(**CAT), "outcome"),
        (catboost.CatBoostRegressor(**CAT, loss_function="Poisson"), "log"),
    ],
)
def test_regressions(shop, model, scale):
    features, table = shop
    own = model.fit(features, table["spend"].abs().to_numpy()).predict(features)
    predictor = as_predictor(model, table, on="spend")
    assert predictor.predict(table) == pytest.approx(own, rel=1e-5)
    values = shap_values(predictor, table.head(5))
    assert values.scale == scale
    assert values.base + values.shares.sum(axis=1) == pytest.approx(
        np.log(own[:5]) if scale == "log" else own[:5], abs=1e-4
    )


@pytest.mark.parametrize("name", ["model.txt", "windows.txt", "model.json", "model.ubj"])
def test_model_files_keep_their_categories_and_best_round(shop, tmp_path, name):
    features, table = shop
    left, path = (table["left"] == "Yes").to_numpy(), tmp_path / name
    if name.endswith("txt"):
        model = lightgbm.LGBMClassifier(**LIGHT).fit(features, left)
        path.write_text(model.booster_.model_to_string(), newline="\r\n" if "windows" in name else "\n")
    else:
        model = xgboost.XGBClassifier(**XGB, early_stopping_rounds=2, learning_rate=1)
        model.fit(features[:400], left[:400], eval_set=[(features[400:], left[400:])], verbose=False)
        assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
        model.save_model(path)
    for form in (model, read_model(path)):
        predicted = as_predictor(form, table, on="left").predict(table)
        assert predicted == pytest.approx(model.predict_proba(features)[:, 1], abs=1e-6)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(InputError, match="damaged"):
        read_model(path)


def test_a_native_booster_uses_every_tree_as_its_own_predict_does(shop, tmp_path):
    features, table = shop
    rows, later = (xgboost.DMatrix(features[NUMBERS][part], table["spend"][part]) for part in HALVES)
    settings = {"eta": 1, "nthread": 1}
    booster = xgboost.train(
        settings, rows, 30, evals=[(later, "later")], early_stopping_rounds=5, verbose_eval=False
    )
    booster.save_model(tmp_path / "model.json")
    whole = xgboost.DMatrix(features[NUMBERS])
    own, best = (
        booster.predict(whole),
        booster.predict(whole, iteration_range=(0, booster.best_iteration + 1)),
    )
    assert abs(own - best).mean() > 0.2
    for form in (booster, read_model(tmp_path / "model.json")):
        predictor = as_predictor(form, table, on="spend")
        assert predictor.predict(table) == pytest.approx(own, abs=1e-5)
        assert "TreeSHAP" in shap_values(predictor, table.head(5)).method


@pytest.mark.parametrize("native", [False, True])
def test_the_number_that_stood_for_a_blank_can_be_given(shop, tmp_path, native):
    features, table = shop
    features = features[NUMBERS].assign(calls=features["calls"].where(table["spend"].to_numpy() < 2, -999))
    table = table.with_columns(calls=features["calls"].to_numpy())
    model = xgboost.XGBRegressor(**XGB, missing=-999).fit(features, table["spend"].to_numpy())
    own, booster, path = model.predict(features), model.get_booster().copy(), tmp_path / "model.json"
    (booster if native else model).save_model(path)
    untold = as_predictor(read_model(path), table, on="spend")
    assert abs(untold.predict(table) - own).max() > 0.2
    assert "--missing=-999" in untold.warnings[0].message
    assert not as_predictor(read_model(path, missing=np.nan), table, on="spend").warnings
    booster.set_attr(missing="-999")
    for form in (model, booster, read_model(path, missing=-999)):
        predictor = as_predictor(form, table, on="spend")
        assert (predictor.predict(table), predictor.warnings) == (pytest.approx(own, abs=1e-5), ())


def test_only_xgboost_takes_missing(tmp_path):
    (tmp_path / "model.txt").write_text("tree")
    with pytest.raises(InputError, match="only XGBoost's take missing"):
        read_model(tmp_path / "model.txt", missing=-999)


@pytest.mark.parametrize(
    ("content", "message"),
    [(pickle.dumps([1]), "pickle"), (b"", "neither"), (b"{}", "damaged"), (None, "path")],
)
def test_other_files_are_refused(tmp_path, content, message):
    if content is not None:
        (tmp_path / "model.json").write_bytes(content)
    with pytest.raises(InputError, match=message):
        read_model(tmp_path / "model.json")


@pytest.mark.parametrize("kind", ["lightgbm", "xgboost"])
def test_encodings_are_never_guessed(shop, kind):
    features, table = shop
    coded = CLASSIFIERS[kind]().fit(
        features.assign(plan=features["plan"].cat.codes), table["tier"].to_numpy()
    )
    with pytest.raises(InputError, match="how the values of plan were turned into numbers"):
        as_predictor(coded, table, on="tier")
    model = CLASSIFIERS[kind]().fit(features, table["tier"].to_numpy())
    with pytest.raises(InputError, match="knows store as 10, 20 and 30"):
        as_predictor(model, table.with_columns(pl.col("store") // 10), on="tier")
    with pytest.raises(InputError, match="predicts 0, 1 and 2, but tier holds 1, 2 and 3"):
        as_predictor(model, table.with_columns(pl.col("tier") + 1), on="tier", event=1)
    [warning] = as_predictor(
        model, table.with_columns(pl.col("plan").replace("zinc", "gold")), on="tier"
    ).warnings
    assert "plan = gold" in warning.message


@pytest.mark.parametrize("kind", ["lightgbm", "xgboost"])
def test_accents_blanks_and_ordered_categories(shop, kind):
    features, table = shop
    names = {"zinc": "été", "basic": "Zürich", "plus": None}
    plan = [names[name] for name in features["plan"]]
    features = features.assign(plan=pd.Categorical(plan, ["Zürich", "été"], ordered=True))
    table = table.with_columns(plan=pl.Series(plan))
    model = CLASSIFIERS[kind]().fit(features, table["tier"].to_numpy())
    predicted = as_predictor(model, table, on="tier", event=0).predict(table)
    assert predicted == pytest.approx(model.predict_proba(features)[:, 0], abs=1e-6)


def test_lightgbm_with_whole_numbers_declared_categorical(shop):
    features, table = shop
    features = features.astype({"store": int})
    model = lightgbm.LGBMRegressor(**LIGHT).fit(
        features, table["spend"].to_numpy(), categorical_feature=["plan", "store"]
    )
    assert as_predictor(model, table, on="spend").predict(table) == pytest.approx(model.predict(features))


def test_a_pipeline_gets_blanks_as_pandas_has_them(shop):
    features, table = shop
    features = features[["plan"]].astype(object).replace("plus", np.nan)
    model = make_pipeline(SimpleImputer(strategy="most_frequent"), OneHotEncoder(), LinearRegression())
    own = model.fit(features, table["spend"]).predict(features)
    table = table.with_columns(pl.col("plan").replace("plus", None))
    assert as_predictor(model, table, on="spend").predict(table) == pytest.approx(own)


def test_a_pipeline_gets_categories_if_it_needs_them(shop):
    features, table = shop
    features = features.drop(columns="store")
    model = make_pipeline(FunctionTransformer(), lightgbm.LGBMRegressor(**LIGHT)).fit(
        features, table["spend"].to_numpy()
    )
    assert as_predictor(model, table, on="spend").predict(table) == pytest.approx(model.predict(features))


@pytest.mark.parametrize("prefer", ["pandas", "polars"])
def test_a_function_gets_the_frame_that_it_can_read(shop, prefer):
    _, table = shop
    for function in (lambda rows: rows.eval("calls / 2"), lambda rows: rows.select(pl.col("calls") / 2)):
        predictor = as_predictor(function, table, on="spend", prefer=prefer)
        assert "spend" not in predictor.columns
        assert predictor.predict(table) == pytest.approx(table["calls"].to_numpy() / 2)
    kinds = set()
    as_predictor(lambda rows: kinds.add(type(rows)) or rows["calls"], table, on="spend", prefer=prefer)
    assert kinds == {pd.DataFrame if prefer == "pandas" else pl.DataFrame}


def test_a_regression_on_zero_and_one_gives_either_event(shop):
    features, table = shop
    model = LinearRegression().fit(features[NUMBERS], table["left"] == "Yes")
    predicted = as_predictor(model, table, on="left", event="No").predict(table)
    assert predicted == pytest.approx(1 - model.predict(features[NUMBERS]))


@pytest.mark.parametrize(
    "make", [LinearRegression, xgboost.XGBRegressor, lambda: lightgbm.LGBMRegressor(**LIGHT)]
)
def test_a_model_without_names_needs_a_single_column(shop, make):
    features, table = shop
    calls = features[["calls"]].to_numpy()
    model = make().fit(calls, table["spend"].to_numpy())
    with pytest.raises(InputError, match="no names"):
        as_predictor(model, table, on="spend")
    assert as_predictor(model, table["calls", "spend"], on="spend").predict(table) == pytest.approx(
        model.predict(calls)
    )


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda x, y: LinearSVC().fit(x, y), "no probabilities"),
        (lambda x, y: xgboost.XGBClassifier(objective="binary:hinge").fit(x, y), "scores or labels"),
        (lambda x, y: LogisticRegression(), "not been fitted"),
        (lambda x, y: lightgbm.LGBMClassifier(), "not been fitted"),
        (lambda x, y: xgboost.XGBClassifier(), "not been fitted"),
        (lambda x, y: catboost.CatBoostClassifier(), "not been fitted"),
        (lambda x, y: LogisticRegression, "not a fitted model"),
        (lambda x, y: x, "not a fitted model"),
        (
            lambda x, y: LogisticRegression().fit(x.rename(columns={"calls": "Call"}), y),
            "Did you mean 'calls'",
        ),
        (lambda x, y: LogisticRegression().fit(x.assign(left=y), y), "no model of left"),
        (lambda x, y: LogisticRegression().fit(x, np.where(y, "gone", "kept")), "would be a guess"),
        (lambda x, y: lambda rows: rows["calls"] > 2, "labels"),
        (lambda x, y: lambda rows: rows["monthly bill"] * 3, "not probabilities"),
        (lambda x, y: lambda rows: np.full((len(rows), 2), 0.5), "shape"),
        (lambda x, y: lambda rows: np.full(len(rows), np.nan), "blank"),
        (lambda x, y: lambda rows: rows["age"], "KeyError: 'age'"),
    ],
)
def test_refusals(shop, make, message):
    features, table = shop
    model = make(features[NUMBERS], (table["left"] == "Yes").to_numpy())
    with pytest.raises(InputError, match=message):
        as_predictor(model, table, on="left")
