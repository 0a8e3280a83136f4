"""Each row's own curve: the outcome model's prediction for it at each value asked about (ICE)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from askcause.core.between import Condition
from askcause.core.spec import to_tagged
from askcause.core.values import plain
from askcause.core.words import shown
from askcause.data import Table
from askcause.fit import Model
from askcause.fit.crossfit import ROWS_AT_ONCE, predict_together
from askcause.fit.stored import CustomModelError, StoredModel, read_model, stored_model
from askcause.fit.trees import Finite
from askcause.infer.adjustment import Adjustment
from askcause.infer.dose.technique import DoseResponse
from askcause.infer.uplift.reader import Reader
from askcause.infer.uplift.stored import read_reader, stored_reader
from askcause.questions.asked_rows import asked_rows, for_all_rows, read_conditions
from askcause.questions.scoring import Scores, typed_rows


class _Curves(Struct):
    """Part of a stored answer's format."""

    reader: Any
    models: Annotated[list[StoredModel], Meta(min_length=1)]
    codes: Annotated[dict[str, list[Finite]], Meta(min_length=1)]
    where: dict[str, Any]
    of_event: bool


@dataclass(frozen=True, eq=False)
class Curves:
    """The `models` read an arm's `codes`, then the reader's columns. Each arm goes by its column's name."""

    reader: Reader
    models: Sequence[Model]
    codes: Mapping[str, list[float]]
    where: Mapping[str, Condition]
    of_event: bool

    @classmethod
    def of(cls, technique: Adjustment | DoseResponse) -> "Curves":
        sample = technique.sample
        model = technique.outcome_model if isinstance(technique, DoseResponse) else technique._model
        codes = {shown(plain(arm)): sample.codes(arm) for arm in technique.arms}
        reader = Reader.of(sample.rows, sample.plan.covariates)
        return cls(reader, model.models, codes, sample.where, sample.event is not None)

    def score(self, table: Table) -> Scores:
        frame = typed_rows(table, self.reader.columns)
        asked, notices = asked_rows(frame, self.where)
        values, unseen = self.reader.encoded(frame.filter(asked), range(len(self.reader.columns)))
        parts = np.array_split(values, len(values) // ROWS_AT_ONCE + 1)
        found = {}
        for name, codes in self.codes.items():
            settings = (
                np.column_stack([np.tile(codes, (len(part), 1)), part]) for part in parts if len(part)
            )
            means = np.concatenate([[], *(predict_together(self.models, one) for one in settings)])
            found[name] = means.clip(0, 1) if self.of_event else means
        return Scores(for_all_rows(found, asked), [*notices, *unseen])

    def stored(self) -> Any:
        """Plain values, or None if it has a custom learner's models."""
        try:
            models = list(map(stored_model, self.models))
        except CustomModelError:
            return None
        where = {name: to_tagged(one) for name, one in self.where.items()}
        return msgspec.to_builtins(
            _Curves(stored_reader(self.reader), models, dict(self.codes), where, self.of_event)
        )

    @classmethod
    def read(cls, given: Any) -> "Curves":
        stored = msgspec.convert(given, _Curves)
        reader = read_reader(stored.reader)
        trial = np.array([[*codes, *reader.usual] for codes in stored.codes.values()])
        models = [read_model(model, trial.shape[1]) for model in stored.models]
        predict_together(models, trial)  # models that do not fit the columns fail here, and not in use
        return cls(reader, models, stored.codes, read_conditions(stored.where, reader), stored.of_event)
