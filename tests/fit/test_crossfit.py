import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import effect, near, only, renewal_study, strata
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC

import askcause as ac
from askcause.fit import CrossFitter, CustomLearner, Features
from askcause.fit.calibration import calibrate
from askcause.fit.folds import split
from askcause.fit.stored import StoredModel, read_model, stored_model
from askcause.fit.task import logistic


def fitter(rows, learner=None, cluster=None):
    return CrossFitter(np.ones(rows), np.ones(rows), cluster, learner and CustomLearner.of(learner), seed=0)


def numbers(values):
    return Features(values, (0,) * values.shape[1])


@given(st.lists(st.integers(1, 10**12), min_size=1, max_size=30), st.integers(2, 5), st.integers(0, 100))
def test_folds_share_out_every_row_once(counts, folds, seed):
    shares = np.zeros(len(counts))
    for fold in split(np.array(counts, float), None, folds, np.random.default_rng(seed)):
        shares[fold.rows] += fold.share
    assert shares == pytest.approx(1)


def test_a_count_is_split_as_separate_rows_would_be():
    first, *_ = split(np.full(4_000, 100.0), None, 5, np.random.default_rng(0))
    assert (100 * first.share).var() == pytest.approx(100 * 0.2 * 0.8, rel=0.1)


@given(st.lists(st.integers(0, 20), min_size=1, max_size=60), st.integers(0, 100))
def test_clusters_stay_whole(clusters, seed):
    cluster = np.array(clusters)
    folds = split(np.ones(len(cluster)), cluster, 5, np.random.default_rng(seed))
    assert sorted(one for fold in folds for one in set(cluster[fold.rows])) == sorted(set(clusters))


def test_a_learner_that_memorises_gains_nothing_on_held_out_rows():
    rng = np.random.default_rng(0)
    values, noise = rng.normal(size=(500, 2)), rng.normal(size=500)
    fit = fitter(500, KNeighborsRegressor(1)).fit(numbers(values), noise)
    assert abs(np.corrcoef(fit.held_out(), noise)[0, 1]) < 0.2
    assert np.corrcoef(fit.predict(values), noise)[0, 1] > 0.9


@pytest.mark.parametrize(
    "truth",
    [
        lambda x: 2 * x[0] - x[1],
        lambda x: 2 * np.sin(2 * x[0]),
        lambda x: 2 * x[0] * np.tanh(2 * x[1]),
        lambda x: 4.0 * ((x[0] > 0.3) & (x[1] < 0.5)),
    ],
    ids=["line", "curve", "product", "corner"],
)
def test_the_default_learner_finds_the_mean(truth):
    rng = np.random.default_rng(0)
    values = rng.normal(size=(6_000, 4))
    mean = truth(values.T)
    fit = fitter(6_000).fit(numbers(values), mean + rng.normal(size=6_000))
    assert np.mean((fit.held_out() - mean) ** 2) < 0.05 * mean.var()


def test_the_default_learner_makes_little_of_noise():
    rng = np.random.default_rng(0)
    assert (
        fitter(1_000).fit(numbers(rng.normal(size=(1_000, 8))), rng.normal(size=1_000)).held_out().std() < 0.2
    )


def test_calibration_repairs_overconfidence():
    rng = np.random.default_rng(0)
    log_odds = rng.normal(size=20_000)
    happened = rng.binomial(1, logistic(log_odds)).astype(float)
    overconfident = logistic(3 * log_odds + 1)
    repaired = calibrate(overconfident, happened, np.ones(20_000))(overconfident)
    assert np.abs(repaired - logistic(log_odds)).max() < 0.03


def test_an_unseen_cell_borrows_from_the_nearest():
    values = np.repeat([[0.0], [1], [2]], 40, axis=0)
    fit = fitter(120).fit(numbers(values), 10 * values[:, 0])
    assert fit.cell_means
    assert fit.predict(np.array([[1], [7], [np.nan]])).tolist() == [10, 20, 10]


@pytest.mark.parametrize("discrete", [True, False])
def test_a_stored_model_predicts_the_same(discrete):
    rng = np.random.default_rng(0)
    values = rng.integers(3, size=(1_500, 2)) + (0 if discrete else rng.random((1_500, 2)))
    values = np.where(rng.random(values.shape) < 0.1, np.nan, values)
    target = 3.0 * (values[:, 0] > 0.5) * (values[:, 1] > 1.5) + rng.normal(size=1_500)
    model = fitter(1_500).fit(numbers(values), target).models[0]
    again = read_model(msgspec.json.decode(msgspec.json.encode(stored_model(model)), type=StoredModel), 2)
    assert again.predict(values) == pytest.approx(model.predict(values))


@pytest.mark.parametrize(
    "learner",
    [HistGradientBoostingClassifier(max_iter=40), make_pipeline(StandardScaler(), LogisticRegression())],
)
def test_a_classifier_gives_its_probabilities_and_sees_counted_rows_as_many(learner):
    question = ac.Effect("Discount", on="Renewal")
    reading = renewal_study(6_000, learner=learner).ask(question, estimator="pdp")
    assert reading.estimate == pytest.approx(renewal_study(6_000).ask(question).estimate, abs=0.015)


def test_a_regressor_serves_for_both_models_and_is_seeded_and_left_unfitted():
    forest = RandomForestRegressor(5, min_samples_leaf=20)
    first, second = (only(effect(strata(600), study={"learner": forest})) for _ in range(2))
    assert near(first, 2)
    assert first == second
    assert not hasattr(forest, "estimators_")


@pytest.mark.parametrize(
    ("learner", "says"), [(LinearSVC(), "gives labels"), (LogisticRegression(), "regressor")]
)
def test_a_learner_that_cannot_serve_is_refused(learner, says):
    with pytest.raises(ac.InputError, match=says):
        effect(strata(), study={"learner": learner})


def test_one_far_outlier_is_not_predicted_by_its_square():
    rng = np.random.default_rng(0)
    values = np.append(rng.normal(size=2_000), 40)[:, None]
    fit = fitter(2_001).fit(numbers(values), np.minimum(values[:, 0] ** 2, 16) + rng.normal(size=2_001))
    assert fit.held_out()[-1] < 40


def test_a_long_tail_gets_no_chance_near_zero():
    rng = np.random.default_rng(0)
    values = np.append(rng.normal(size=5_000), 30)[:, None]
    happened = rng.binomial(1, logistic(-np.minimum(values[:, 0], 3)))
    assert fitter(5_001).fit(numbers(values), happened).held_out()[-1] > 0.002
    assert LogisticRegression().fit(values, happened).predict_proba(values[-1:])[0, 1] < 1e-9


def test_a_fitter_describes_the_folds_that_it_used():
    values = np.random.default_rng(0).normal(size=(100, 1))
    quick = CrossFitter(np.ones(100), np.ones(100), None, None, seed=0, folds=3)
    assert len(quick.fit(numbers(values), values[:, 0]).models) == 3
    assert "over 3 folds (seed 0)" in str(quick)
