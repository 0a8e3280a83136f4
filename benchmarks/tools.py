"""Each tool's answer from a table with a treatment `t`, an outcome `y` and only valid confounders."""

import warnings
from typing import Any

import numpy as np
import polars as pl
from designs import confounded_by

import askcause as ac

Interval = tuple[float, float, float]

# The peers' learners name their features in one place and not in another.
warnings.filterwarnings("ignore", category=UserWarning)
warnings.filterwarnings("ignore", category=FutureWarning)


def study(table: pl.DataFrame) -> ac.Study:
    return ac.Study(table, confounded_by(table.drop("t", "y").columns))


def askcause_effect(table: pl.DataFrame) -> Any:
    return study(table).ask(ac.Effect("t", on="y"))


def askcause(table: pl.DataFrame) -> Interval:
    answer = askcause_effect(table)
    return answer.estimate, *answer.interval


def askcause_uplift(table: pl.DataFrame) -> np.ndarray:
    return study(table).ask(ac.Uplift("t", on="y")).predict()


def doubleml(table: pl.DataFrame) -> Interval:
    """The interactive model, with five folds and normalised weights."""
    from doubleml import DoubleMLData, DoubleMLIRM

    np.random.seed(0)  # noqa: NPY002 (DoubleML draws its folds from the global state)
    x, y, t = _arrays(table)
    fitted = DoubleMLIRM(DoubleMLData.from_arrays(x, y, t), *lightgbm(len(y)), normalize_ipw=True).fit()
    return float(fitted.coef[0]), *fitted.confint().to_numpy()[0]


def econml_tree(table: pl.DataFrame) -> Interval:
    """The doubly robust learner with single trees, which on a discrete table are cell means."""
    from econml.dr import LinearDRLearner
    from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

    x, y, t = _arrays(table)
    learner = LinearDRLearner(
        model_propensity=DecisionTreeClassifier(), model_regression=DecisionTreeRegressor(), random_state=0
    )
    learner.fit(y, t, W=x)
    return float(learner.ate()), *map(float, learner.ate_interval())


def causal_forest_uplift(table: pl.DataFrame) -> np.ndarray:
    from econml.dml import CausalForestDML

    x, y, t = _arrays(table)
    outcome, treatment = lightgbm(len(y))
    forest = CausalForestDML(
        model_y=outcome,
        model_t=treatment,
        discrete_treatment=True,
        cv=5,
        n_estimators=200,
        n_jobs=1,
        random_state=0,
    )
    return forest.fit(y, t, X=x).effect(x)


def line_for_each_arm(table: pl.DataFrame) -> float:
    from sklearn.linear_model import LinearRegression

    x, y, t = _arrays(table)
    untreated, treated = (LinearRegression().fit(x[t == arm], y[t == arm]).predict(x) for arm in (0, 1))
    return float(np.mean(treated - untreated))


def lightgbm(rows: int) -> tuple[Any, Any]:
    """On a small table LightGBM's defaults overfit the propensity, so it gets smaller trees and steps."""
    from lightgbm import LGBMClassifier, LGBMRegressor

    shared = {"n_jobs": 1, "verbosity": -1, "random_state": 0}
    if rows >= 50_000:
        return LGBMRegressor(**shared), LGBMClassifier(**shared)
    small = {"learning_rate": 0.05, "num_leaves": 8, **shared}
    return LGBMRegressor(n_estimators=400, **small), LGBMClassifier(n_estimators=100, **small)


def _arrays(table: pl.DataFrame) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    x = table.drop("t", "y").to_dummies(pl.selectors.string())
    return x.to_numpy().astype(float), table["y"].to_numpy().astype(float), table["t"].to_numpy()
