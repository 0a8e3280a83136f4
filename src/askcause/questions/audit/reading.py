"""What the model says: its effect for a contrast, its SHAP values and its importances."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import polars as pl

from askcause.core.kinds import Floats
from askcause.core.notices import Notice
from askcause.core.words import counted
from askcause.explain import Subject, draw_rows, partial_dependence, permutation_importance, shap_values
from askcause.report.result import Row

MOST_AVERAGED, EXPLAINED = 10_000, 300


class ModelReading:
    def __init__(self, subject: Subject, outcome: Floats, seed: int) -> None:
        self.subject, self.outcome = subject, outcome
        predictor, given, weight = subject.predictor, subject.given, subject.rows.weight
        self._averaged, self._weight = np.arange(len(weight)), weight
        if len(weight) > MOST_AVERAGED:
            self._averaged, self._weight = draw_rows(weight, MOST_AVERAGED, seed), np.ones(MOST_AVERAGED)
        self._explained = draw_rows(weight, EXPLAINED, seed)
        self.shap = shap_values(predictor, given[self._explained], given, weight, seed=seed)
        self.importance = permutation_importance(predictor, given, outcome, weight, seed=seed)
        self._usual = predictor.predict(self._frame)

    def effects(
        self, name: str, rows: Sequence[Row], shares: Sequence[Floats | None]
    ) -> Sequence[float | None]:
        """The partial dependence at each level, less that at the baseline, where `name` is not blank.

        For each contrast, `shares` say how much of each of the subject's rows it concerns; None is all.
        """
        subject = self.subject
        if name not in subject.predictor.columns:
            return [0.0] * len(rows)
        if rows[0]["level"] is None:
            return [None]
        arms = [
            subject.spelling(name, value) for value in (rows[0]["baseline"], *(row["level"] for row in rows))
        ]
        filled = self._weight * subject.rows.frame[name].is_not_null().to_numpy()[self._averaged]
        filled = filled if filled.any() else self._weight
        ice = partial_dependence(subject.predictor, self._frame, name, arms, filled, self._usual).ice
        weights = [filled if share is None else filled * share[self._averaged] for share in shares]
        return [
            float(np.average(curve - ice[:, 0], weights=weight)) if weight.any() else None
            for curve, weight in zip(ice.T[1:], weights, strict=True)
        ]

    def dots(self, name: str, row: Row) -> pl.DataFrame:
        """A row of the beeswarm. Where categories have no order, the baseline is low and the level high."""
        if name not in self.shap.columns:
            return pl.DataFrame(schema={"variable": pl.String, "share": pl.Float64, "value": pl.Float64})
        rows, shares = self.subject.rows, self.shap.shares[:, self.shap.columns.index(name)]
        values: Floats = np.full(len(shares), np.nan)
        if name in rows.columns:
            cells, column = rows.frame[name][self._explained], rows.columns[name]
            if column.kind != "category" or cells.dtype == pl.Enum:
                values = column.encode(cells)
            elif row["level"] is not None:
                codes = {row["baseline"]: 0.0, row["level"]: 1.0}
                values = np.array([codes.get(value, np.nan) for value in cells])
        return pl.DataFrame({"variable": name, "share": shares.astype(float), "value": values})

    @property
    def method(self) -> list[str]:
        drawn = len(self.subject.rows) > MOST_AVERAGED
        over = f"{counted(MOST_AVERAGED, 'row')} drawn from the table" if drawn else "the table's rows"
        return [
            f"The model's effect is its mean prediction at the level less that at the baseline, over {over}.",
            f"{self.shap.method} They explain {EXPLAINED} drawn rows, on the {self.shap.scale} scale.",
            self.importance.method,
        ]

    @property
    def warnings(self) -> list[Notice]:
        """A model that is worse than none was most likely not given what it expects."""
        outcome = self.outcome[self._averaged]
        guesses = self._usual, np.average(outcome, weights=self._weight)
        own, blind = (np.average((outcome - guess) ** 2, weights=self._weight) for guess in guesses)
        message = (
            "On these rows the model predicts worse than the outcome's plain average does. Check that it "
            "predicts this outcome and event, in these units, from values spelled as in the table. If it was "
            "fitted with class weights, its probabilities and their differences are distorted."
        )
        poor = [Notice("poor_model", message)] if own > 1.02 * blind else []
        return [*self.subject.predictor.warnings, *poor]

    @cached_property
    def _frame(self) -> pl.DataFrame:
        return self.subject.given[self._averaged]
