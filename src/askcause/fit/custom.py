"""A user's scikit-learn style learner in place of the default one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.progress import tracked
from askcause.fit.basis import Term, design, shapes_of
from askcause.fit.task import Fold, Task

MOST_TRAINING_ROWS = 1_000_000


@dataclass(frozen=True, eq=False)
class CustomModel:
    terms: tuple[Term, ...]
    estimator: Any
    binary: bool

    def predict(self, values: Floats) -> Floats:
        matrix = design(self.terms, values).T
        if self.binary and hasattr(self.estimator, "predict_proba"):
            # Classes are sorted, so 1 is the last.
            predicted = np.asarray(self.estimator.predict_proba(matrix), dtype=float)[:, -1]
        else:
            predicted = np.asarray(self.estimator.predict(matrix), dtype=float).reshape(len(values))
        if not np.isfinite(predicted).all():
            raise InputError(
                "The learner predicted NaN or infinity. Check its settings, or leave learner out."
            )
        return np.clip(predicted, 0, 1) if self.binary else predicted


@dataclass(frozen=True, eq=False)
class CustomLearner:
    """The `classifier` learns two-valued targets, and the `regressor` all others. One can stand for both."""

    regressor: Any
    classifier: Any

    @classmethod
    def of(cls, given: object) -> "CustomLearner":
        pair = tuple(given) if isinstance(given, tuple | list) else (given, given)
        usable = [
            hasattr(one, "fit") and hasattr(one, "predict") and not isinstance(one, type) for one in pair
        ]
        if len(pair) != 2 or not all(usable):
            raise InputError(
                "learner must be an estimator with fit and predict, or a (regressor, classifier) pair, "
                f"not {given!r}."
            )
        if _classifies(pair[1]) and not hasattr(pair[1], "predict_proba"):
            raise InputError(
                f"The learner {type(pair[1]).__name__} gives labels, and effects need probabilities. "
                "Use a classifier with predict_proba, or wrap it in CalibratedClassifierCV."
            )
        return cls(*pair)

    def __str__(self) -> str:
        return " and ".join(dict.fromkeys(type(one).__name__ for one in (self.regressor, self.classifier)))

    def fit(self, task: Task, folds: Sequence[Fold]) -> list[CustomModel]:
        """One model for each fold. It sees standardised numbers, a mark for each category, and no blanks."""
        estimator = self.classifier if task.binary else self.regressor
        if not task.binary and _classifies(estimator):
            raise InputError(
                f"The learner {type(estimator).__name__} is a classifier, but this question also needs "
                "a model of a number. Give learner=(regressor, classifier)."
            )
        shapes = shapes_of(task.features, task.weight)
        terms = tuple(Term((shape,), "straight") for shape in shapes) or (Term((), "free"),)
        rng = np.random.default_rng(task.seed)
        models = []
        for fold in tracked(folds, f"Fitting {type(estimator).__name__}"):
            rows = _repeated(*fold.training(task.weight), rng)
            matrix = design(terms, task.features.values[rows]).T
            models.append(
                CustomModel(terms, _fitted(estimator, matrix, task.target[rows], task), task.binary)
            )
        return models


def _classifies(estimator: Any) -> bool:
    from sklearn.base import is_classifier

    return hasattr(estimator, "predict_proba") or (
        hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)
    )


def _repeated(rows: Ints, weight: Floats, rng: np.random.Generator) -> Ints:
    """Each row as often as it weighs. Given weights, a learner would size its leaves by the distinct rows."""
    edges = np.cumsum(weight) * min(1, MOST_TRAINING_ROWS / weight.sum())
    times = np.diff(np.floor(edges + 0.5), prepend=0).astype(np.int64)
    return rng.permutation(np.repeat(rows, times))


def _fitted(estimator: Any, matrix: Floats, target: Floats, task: Task) -> Any:
    from sklearn.base import clone
    from sklearn.dummy import DummyRegressor

    if np.ptp(target) == 0:
        return DummyRegressor().fit(matrix, target)
    fresh = clone(estimator, safe=False)
    settings = fresh.get_params() if hasattr(fresh, "set_params") else {}
    if unseeded := [
        name for name, value in settings.items() if name.endswith("random_state") and value is None
    ]:
        fresh.set_params(**dict.fromkeys(unseeded, task.seed))
    try:
        fresh.fit(matrix, target.astype(int) if task.binary else target)
    except Exception as error:
        raise InputError(
            f"The learner {type(estimator).__name__} failed on a matrix of {matrix.shape[0]:,} rows and "
            f"{matrix.shape[1]} numeric columns: {error}"
        ) from error
    return fresh
