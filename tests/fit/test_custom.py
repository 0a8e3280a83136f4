"""Which learners can serve."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from sklearn.ensemble import StackingClassifier, StackingRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC, LinearSVC

import askcause as ac


def effect(learner):
    """The true effect is 0.2, and the plain difference about 0.36."""
    random = np.random.default_rng(0)
    cause = random.uniform(-1, 1, 3_000)
    treated = random.random(3_000) < expit(2 * cause)
    outcome = random.random(3_000) < 0.4 + 0.2 * treated + 0.3 * cause
    study = ac.Study(
        pl.DataFrame({"Z": cause, "T": treated, "Y": outcome}), "Z -> T -> Y <- Z", learner=learner
    )
    return study.ask(ac.Effect("T", on="Y")).estimate


def stack(final=None):
    return StackingClassifier([("logistic", LogisticRegression())], final, cv=2)


@pytest.mark.parametrize(
    "learner",
    [
        stack(),
        make_pipeline(stack()),
        (StackingRegressor([("line", LinearRegression())], cv=2), stack()),
        LinearRegression(),
    ],
    ids=["stack", "pipeline", "pair", "regression"],
)
def test_an_unfitted_stack_and_a_regression_serve(learner):
    assert effect(learner) == pytest.approx(0.2, abs=0.05)


@pytest.mark.parametrize("learner", [SVC(), stack(LinearSVC())], ids=["svc", "stack"])
def test_labels_are_refused(learner):
    with pytest.raises(ac.InputError, match="gives labels"):
        effect(learner)


class Percentages(LogisticRegression):
    def predict_proba(self, rows):
        return 100 * super().predict_proba(rows)


class Stretched(LogisticRegression):
    def predict_proba(self, rows):
        return 1.5 * super().predict_proba(rows) - 0.25


class LogOdds:
    def fit(self, rows, target):
        self.inner = LogisticRegression().fit(rows, target)

    def predict(self, rows):
        return self.inner.decision_function(rows)


@pytest.mark.parametrize("learner", [Percentages, Stretched, LogOdds])
def test_probabilities_outside_0_to_1_are_refused(learner):
    with pytest.raises(
        ac.InputError, match=f"{learner.__name__} gives probabilities from .* between 0 and 1"
    ):
        effect(learner())
