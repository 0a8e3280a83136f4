"""The audited model, with the table's rows as that model knows them."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from askcause.audit.spellings import choose_spellings, unheeded_text
from askcause.errors import InputError
from askcause.estimate.drivers import with_outcome
from askcause.estimate.sample import outcome_of
from askcause.explain import Predictor, as_predictor, model_columns, usual_model
from askcause.explain.encoding import ranks
from askcause.explain.features import is_function
from askcause.explain.frames import FrameKind
from askcause.explain.predictor import only
from askcause.kinds import Floats, Value
from askcause.notices import Notice
from askcause.table import Rows, Table
from askcause.table.originals import count_originals, is_polars_frame, variable_names


@dataclass(frozen=True, eq=False)
class Subject:
    """`given` is what the predictor reads, and `rows` the same rows, typed. Both go by the graph's names."""

    predictor: Predictor
    given: pl.DataFrame
    rows: Rows
    outcome: Floats
    warnings: Sequence[Notice] = ()

    def spelling(self, name: str, value: Value) -> Value:
        """How the model knows a typed value: as most rows have it."""
        having = self.rows.frame[name].eq_missing(value).to_numpy()
        if not having.any():
            return value
        spellings = self.given[name].filter(having)
        codes = ranks(spellings)
        commonest = np.bincount(codes, self.rows.weight[having]).argmax()
        found: Value = spellings[int((codes == commonest).argmax())]
        return found


def usual_subject(rows: Rows, on: str, event: Value | None, seed: int) -> Subject:
    """The model that an analyst would fit, on every column of `rows`."""
    rows = with_outcome(rows, on)
    outcome, _ = outcome_of(rows, on, event)
    columns = [column for name, column in rows.columns.items() if name != on]
    predictor = usual_model(rows.frame, columns, outcome, rows.weight, seed, counts=rows.count)
    return Subject(predictor, rows.frame, rows, outcome)


def users_subject(model: Any, table: Table, on: str, event: Value | None, seed: int) -> Subject:
    """A function names no columns, so it is offered all of the table's, and then the graph's alone."""
    refusals = []
    for names in _offers(model, variable_names(table), table.names):
        try:
            return _connected(model, table, names, on, event, seed)
        except InputError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def _offers(model: Any, names: dict[str, str], variables: Sequence[str]) -> Iterator[dict[str, str]]:
    yield names
    if is_function(model) and len(variables) < len(names):
        yield {own: name for own, name in names.items() if name in variables}


def _connected(
    model: Any, table: Table, names: Mapping[str, str], on: str, event: Value | None, seed: int
) -> Subject:
    """`names` gives the variable of each column on offer."""
    [outcome_column] = [own for own, name in names.items() if name == on]
    columns = {own: names[own] for own in model_columns(model, names, on=outcome_column)}
    own, rows = count_originals(table, [outcome_column, *columns])
    known = rows.frame[on].is_not_null()
    own, rows = only(own, list(columns.values())).filter(known), rows.take(known.to_numpy())
    outcome, _ = outcome_of(rows, on, event)
    prefer: FrameKind = "polars" if is_polars_frame(table) else "pandas"

    def connect(given: pl.DataFrame) -> Predictor:
        data = _renamed(given, columns).with_columns(rows.frame[on].alias(outcome_column))
        found = as_predictor(model, data, on=outcome_column, event=event, prefer=prefer)
        return _behind(found, list(columns.values()), lambda frame: _renamed(frame, columns))

    trial, warnings = choose_spellings(connect, own, rows, seed)
    predictor, given = trial.predictor, trial.given
    if is_function(model):
        predictor = _narrowed(predictor, given, list(filter(trial.heeds, given.columns)))
    elif predictor.connection.tree_shap is None:  # a booster's own categories have been checked
        warnings += unheeded_text(trial)
    return Subject(predictor, given, rows, outcome, (*predictor.warnings, *warnings))


def _renamed(frame: pl.DataFrame, columns: Mapping[str, str]) -> pl.DataFrame:
    return pl.DataFrame([frame[name].alias(own) for own, name in columns.items()])


def _narrowed(predictor: Predictor, given: pl.DataFrame, heeded: Sequence[str]) -> Predictor:
    """A function's columns are those that move its predictions. Any value will do for the others."""
    if not heeded:
        raise InputError(
            "The function returns the same prediction whatever a row holds, so there is nothing to audit. "
            "Check that it uses the frame that it is given."
        )

    def widened(frame: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame(
            [frame[one.name] if one.name in heeded else one.new_from_index(0, frame.height) for one in given]
        )

    return _behind(predictor, heeded, widened)


def _behind(
    predictor: Predictor, columns: Sequence[str], prepare: Callable[[pl.DataFrame], pl.DataFrame]
) -> Predictor:
    """A predictor of `columns`, from which `prepare` makes the frame that the model reads."""
    outputs, tree_shap = predictor.connection.outputs, predictor.connection.tree_shap
    connection = replace(
        predictor.connection,
        outputs=lambda frame: outputs(prepare(frame)),
        tree_shap=None if tree_shap is None else lambda frame: tree_shap(prepare(frame)),
    )
    return replace(predictor, columns=tuple(columns), connection=connection)
