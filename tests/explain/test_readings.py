"""Dependence, importance and SHAP values against scikit-learn, shap and closed forms."""

import numpy as np
import polars as pl
import pytest
import shap
import xgboost
from hypothesis import given, settings
from hypothesis import strategies as st
from known import RENEWAL_BIF
from sklearn import inspection
from sklearn.ensemble import RandomForestRegressor

from askcause.data.columns import Column
from askcause.explain import (
    as_predictor,
    partial_dependence,
    permutation_importance,
    shap_values,
    usual_model,
)
from askcause.network import Network

NUMBERS = ["monthly bill", "calls", "member"]


@pytest.fixture(scope="module")
def forest(shop):
    features, table = shop
    features = features[NUMBERS].astype(float)
    model = RandomForestRegressor(10, max_depth=5, random_state=0).fit(features, table["spend"])
    return model, features, table, as_predictor(model, table, on="spend")


def test_dependence_equals_scikit_learn(forest):
    model, features, table, predictor = forest
    theirs = inspection.partial_dependence(model, features, ["calls"], grid_resolution=4, kind="both")
    weights, values = np.arange(600.0), theirs["grid_values"][0].tolist()
    ours = partial_dependence(predictor, table, "calls", values, weights)
    assert ours.ice == pytest.approx(theirs["individual"][0])
    assert ours.pdp == pytest.approx(weights @ theirs["individual"][0] / weights.sum())
    assert np.ptp(partial_dependence(predictor, table, "plan", ["basic", "plus"]).pdp) == 0


def test_importance_is_near_scikit_learn(forest):
    model, features, table, predictor = forest
    theirs = inspection.permutation_importance(
        model, features, table["spend"], scoring="neg_mean_squared_error", n_repeats=30, random_state=0
    )
    ours = permutation_importance(predictor, table, table["spend"].to_numpy(), draws=60_000)
    assert list(ours.rises.values()) == pytest.approx(theirs.importances_mean, rel=0.08)


def test_importance_counts_rows_by_weight():
    table = pl.DataFrame({"x": [0.0, 2.0], "unused": [1, 2], "y": [0.0, 2.0]})
    predictor = as_predictor(lambda rows: rows["x"], table, on="y")
    rises = permutation_importance(predictor, table, table["y"].to_numpy(), np.array([900.0, 100.0])).rises
    assert rises == {"x": pytest.approx(2 * 4 * 0.9 * 0.1, rel=0.05), "unused": 0}


def test_walks_are_near_exact_shapley_values(forest):
    model, features, table, predictor = forest
    exact = shap.TreeExplainer(model, shap.maskers.Independent(features, max_samples=600))(features[:40])
    ours = shap_values(predictor, table.head(40), table)
    assert abs(ours.shares - exact.values).mean() < 0.05 * abs(exact.values).mean()
    assert ours.base == pytest.approx(exact.base_values[0], abs=0.01)


def test_tree_shap_equals_shap(forest):
    _, features, table, _ = forest
    model = xgboost.XGBClassifier(n_estimators=10).fit(features, table["left"] == "Yes")
    ours = shap_values(as_predictor(model, table, on="left"), table)
    assert ours.shares == pytest.approx(shap.TreeExplainer(model).shap_values(features), abs=1e-5)


@settings(max_examples=15)
@given(st.integers(0, 1000), st.integers(1, 12), st.permutations(["*", "^a.*$", "count", "b"]))
def test_shares_add_up_whatever_the_names_and_their_order(seed, height, names):
    random = np.random.default_rng(seed)
    columns = {name: random.integers(3, size=height).astype(float) for name in sorted(names)}
    table = pl.DataFrame({name: columns[name] for name in names} | {"y": random.normal(size=height)})

    def model(rows):
        return rows["*"] * rows["^a.*$"] * np.exp(rows["count"])

    predictor = as_predictor(model, table, on="y")
    values = shap_values(predictor, table, seed=seed)
    assert values.base + values.shares.sum(axis=1) == pytest.approx(model(columns))
    assert values.sizes()["b"] == 0
    in_order = as_predictor(model, pl.DataFrame(columns | {"y": table["y"]}), on="y")
    assert shap_values(in_order, table, seed=seed).sizes() == pytest.approx(values.sizes())
    assert [partial_dependence(predictor, table, name, [0]).pdp[0] for name in ("*", "^a.*$")] == [0, 0]
    assert permutation_importance(predictor, table, model(columns), draws=50).rises["b"] == 0


def test_the_usual_model_tells_the_wrong_story_about_discounts():
    rows = Network(RENEWAL_BIF, latent="Loyalty").sample(500_000).group_by(pl.all()).len().sort(pl.all())
    columns = [Column(name, "number", None) for name in rows.columns if name not in ("Renewal", "len")]
    counts = rows["len"].to_numpy().astype(float)
    predictor = usual_model(rows, columns, rows["Renewal"].to_numpy(), counts)
    without, given_one = partial_dependence(predictor, rows, "Discount", [0, 1], counts).pdp
    assert given_one - without == pytest.approx(-0.05683, abs=0.005)
    values = shap_values(predictor, rows)
    assert values.scale == "log-odds"
    assert max(values.sizes(counts), key=values.sizes(counts).get) == "Visits"


def test_the_usual_model_learns_categories_from_few_counted_rows():
    means = np.array([0.0, 5, 1, 3, 9, 2, 7])
    rows = pl.DataFrame({"shop": list("abcdefg")})
    counts = np.array([50_000.0, 300, 20_000, 500, 400, 900, 10_000])
    predictor = usual_model(rows, [Column("shop", "category", tuple("abcdefg"))], means, counts)
    assert predictor.predict(rows) == pytest.approx(means, abs=0.05)


def test_the_usual_model_stops_before_it_learns_noise():
    random = np.random.default_rng(0)
    rows = pl.DataFrame({"x": random.normal(size=2000), "z": random.normal(size=2000)})
    predictor = usual_model(rows, [Column(name, "number", None) for name in "xz"], random.normal(size=2000))
    assert predictor.predict(rows).std() < 0.15
