"""A user's scikit-learn style learner in place of the default one."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.progress import tracked
from askcause.core.tasks import as_tasks
from askcause.core.words import rounded
from askcause.fit.basis import MOST_LEVELS, Term, design, shapes_of
from askcause.fit.task import Fold, Task

MOST_TRAINING_ROWS = 1_000_000
MOST_MARKS = 30_000_000  # for one column of categories, over all rows
_TRIAL_ROWS, _MOST_STRAYS = 500, 0.05
_ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class CustomModel:
    terms: tuple[Term, ...]
    estimator: Any
    binary: bool

    def predict(self, values: Floats) -> Floats:
        matrix = design(self.terms, values).T
        predicted = _predicted(self.estimator, matrix, self.binary)
        return np.clip(predicted, 0, 1) if self.binary else predicted


@dataclass(frozen=True, eq=False)
class CustomLearner:
    """The `classifier` learns two-valued targets, and the `regressor` all others. One can stand for both."""

    regressor: Any
    classifier: Any

    @classmethod
    def of(cls, given: object) -> "CustomLearner":
        pair = tuple(given) if isinstance(given, tuple | list) else (given, given)
        # A stack has no predict until it is fitted, though its class has.
        usable = [
            hasattr(one, "fit")
            and (hasattr(one, "predict") or hasattr(type(one), "predict"))
            and not isinstance(one, type)
            for one in pair
        ]
        if len(pair) != 2 or not all(usable):
            raise InputError(
                "learner must be an estimator with fit and predict, or a (regressor, classifier) pair, "
                f"not {given!r}."
            )
        _refuse_labels(pair[1])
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
        marks = int(MOST_MARKS / min(task.weight.sum(), MOST_TRAINING_ROWS))
        shapes = shapes_of(task.features, task.weight, marks=max(marks, MOST_LEVELS))
        terms = tuple(Term((shape,)) for shape in shapes) or (Term((), "free"),)
        rng = np.random.default_rng(task.seed)

        def fitted(rows: Ints) -> CustomModel:
            matrix = design(terms, task.features.values[rows]).T
            return CustomModel(terms, _fitted(estimator, matrix, task.target[rows], task), task.binary)

        each = tracked(folds, f"Fitting {type(estimator).__name__}")
        return as_tasks(fitted, (_repeated(*fold.training(task.weight), rng) for fold in each))


def _classifies(estimator: Any) -> bool:
    from sklearn.base import is_classifier

    return hasattr(estimator, "predict_proba") or (
        hasattr(estimator, "__sklearn_tags__") and is_classifier(estimator)
    )


def _refuse_labels(estimator: Any) -> None:
    if _classifies(estimator) and hasattr(estimator, "predict") and not hasattr(estimator, "predict_proba"):
        raise InputError(
            f"The learner {type(estimator).__name__} gives labels, and effects need probabilities. "
            "Use a classifier with predict_proba, or wrap it in CalibratedClassifierCV."
        )


def _predicted(estimator: Any, matrix: Floats, binary: bool) -> Floats:
    gives_chances = binary and hasattr(estimator, "predict_proba")
    outputs = np.asarray(
        (estimator.predict_proba if gives_chances else estimator.predict)(matrix), dtype=float
    )
    if not np.isfinite(outputs).all():
        raise InputError("The learner predicted NaN or infinity. Check its settings, or leave learner out.")
    if not gives_chances:
        return outputs.reshape(len(matrix))
    if (abs(outputs - 0.5) > 0.5 + _ROUNDING).any():
        raise _no_probabilities(estimator, outputs)
    return outputs if outputs.ndim == 1 else outputs[:, -1]  # classes are sorted, so 1 is the last


def _no_probabilities(estimator: Any, outputs: Floats) -> InputError:
    return InputError(
        f"The learner {type(estimator).__name__} gives probabilities from {rounded(outputs.min())} to "
        f"{rounded(outputs.max())}, and they must lie between 0 and 1. Make it return probabilities, not "
        "scores or percentages, or leave learner out."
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
    if task.binary:
        _refuse_labels(fresh)
        # A regression on 0 and 1 strays a little outside them, and is clipped; scores stray far.
        outputs = _predicted(fresh, matrix[:_TRIAL_ROWS], binary=True)
        if (abs(outputs - 0.5) > 1).mean() > _MOST_STRAYS:
            raise _no_probabilities(fresh, outputs)
    return fresh
