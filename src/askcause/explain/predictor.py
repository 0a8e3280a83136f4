"""Any fitted model, seen as a function from rows to numbers on the outcome's scale."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
import polars as pl

from askcause.core.errors import AskcauseError, InputError
from askcause.core.kinds import Floats
from askcause.core.notices import Notice

Scale: TypeAlias = Literal["probability", "outcome", "log-odds", "log"]

BATCH_ROWS = 100_000
USE_A_FUNCTION = (
    "Fit it on the table's own columns, in a pipeline if they need preparing, "
    "or pass a function that takes a frame of them and returns one number for each row."
)


@dataclass(frozen=True)
class Connection:
    """How to call one library's model.

    `outputs` gives a number for each row, or the probability of each of `classes`. `tree_shap` gives a
    share for each column and then the base, on the model's raw scale.
    """

    outputs: Callable[[pl.DataFrame], Any]
    classes: Sequence[Any] | None = None
    tree_shap: Callable[[pl.DataFrame], Any] | None = None
    warnings: tuple[Notice, ...] = ()


@dataclass(frozen=True, eq=False)
class Predictor:
    """`columns` are those that the model reads, as the table names them. `worth` values each class."""

    description: str
    columns: tuple[str, ...]
    scale: Literal["probability", "outcome"]
    connection: Connection
    worth: Floats | None = None

    @property
    def warnings(self) -> tuple[Notice, ...]:
        return self.connection.warnings

    def predict(self, frame: pl.DataFrame) -> Floats:
        """For each row, the probability of the event or the outcome's mean."""
        batches = only(frame, self.columns).iter_slices(BATCH_ROWS)
        return np.concatenate([np.empty(0), *map(self._predict_batch, batches)])

    def predict_with(self, frame: pl.DataFrame, column: pl.Series, usual: Floats) -> Floats:
        """With one column replaced. A row that this leaves as it was keeps its `usual` prediction."""
        changed = column.rename("").ne_missing(frame[column.name])  # a name may read as a pattern
        predicted = usual.copy()
        predicted[changed.to_numpy()] = self.predict(frame.with_columns(column).filter(changed))
        return predicted

    def behind(self, columns: Iterable[str], prepare: Callable[[pl.DataFrame], pl.DataFrame]) -> "Predictor":
        """A predictor of `columns`, from which `prepare` makes the frame that this one reads."""
        outputs, tree_shap = self.connection.outputs, self.connection.tree_shap
        connection = replace(
            self.connection,
            outputs=lambda frame: outputs(prepare(frame)),
            tree_shap=None if tree_shap is None else lambda frame: tree_shap(prepare(frame)),
        )
        return replace(self, columns=tuple(columns), connection=connection)

    def warning_of(self, notices: Iterable[Notice]) -> "Predictor":
        return replace(self, connection=replace(self.connection, warnings=(*self.warnings, *notices)))

    def _predict_batch(self, frame: pl.DataFrame) -> Floats:
        with model_errors():
            outputs = np.asarray(self.connection.outputs(frame), np.float64)
        width = 1 if self.worth is None else len(self.worth)
        if outputs.shape[:1] != (frame.height,) or outputs.size != frame.height * width:
            raise InputError(
                f"The model returned an array of shape {outputs.shape} for {frame.height:,} rows, not one "
                "number for each. Pass a function that picks the one you mean, such as "
                "lambda rows: model.predict_proba(rows)[:, 1]."
            )
        if not np.isfinite(outputs).all():
            raise InputError(
                "The model returned a blank or infinite prediction for some rows, so no average of its "
                "predictions exists. Make it handle blanks and rare values, or leave those rows out."
            )
        return outputs.ravel() if self.worth is None else (outputs * self.worth).sum(axis=1)


def only(frame: pl.DataFrame, names: Sequence[str]) -> pl.DataFrame:
    """These columns in this order. `select` would read some names as patterns."""
    return pl.DataFrame([frame.get_column(name) for name in names])


@contextmanager
def model_errors() -> Iterator[None]:
    """Whatever the user's model raises becomes an InputError."""
    try:
        yield
    except AskcauseError:
        raise
    except Exception as error:
        said = " ".join(str(error).partition("Stack trace:")[0].split())[:400]
        raise InputError(
            f"The model could not predict from the table's rows ({type(error).__name__}: {said}). "
            f"{USE_A_FUNCTION}"
        ) from error
