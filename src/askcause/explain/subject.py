"""A user's model, with the table's rows as that model knows them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.data import Rows, Table
from askcause.data.columns import MICROSECONDS_A_DAY
from askcause.explain.adapter import as_predictor
from askcause.explain.draws import draw_rows
from askcause.explain.encoding import nearest, ranks
from askcause.explain.features import is_function, model_columns, unwrapped
from askcause.explain.forms import accepted, changes, forms_of
from askcause.explain.predictor import Predictor, only
from askcause.explain.recorded import share_known
from askcause.explain.trial import TRIAL_ROWS, Trial, unheeded_text


@dataclass(frozen=True, eq=False)
class Subject:
    """`given` is what the predictor reads, and `rows` the same rows, typed. Both go by the graph's names."""

    predictor: Predictor
    given: pl.DataFrame
    rows: Rows

    def spelling(self, name: str, value: Value | None) -> Value:
        """How the model knows a typed value: as most rows have it."""
        having = self.rows.frame[name].eq_missing(value).to_numpy()
        if value is not None and not having.any():
            unheld: Value = self.between(pl.Series(name, [value])).item()
            return unheld
        spellings = self.given[name].filter(having)
        codes = ranks(spellings)
        commonest = np.bincount(codes, self.rows.weight[having]).argmax()
        found: Value = spellings[int((codes == commonest).argmax())]
        return found

    def between(self, typed: pl.Series) -> pl.Series:
        """Numbers or times that the table may lack, in the type that the model reads, if it can hold them."""
        given, held = self.given[typed.name], self.rows.frame[typed.name]
        if not given.dtype.is_temporal() and given.dtype not in (pl.Enum, pl.Categorical):
            return typed
        encode = self.rows.columns[typed.name].encode
        places = nearest(encode(held), encode(typed))
        if not given.dtype.is_temporal():
            return given[places]
        # As far from the nearest row's own cell as from its typed value, so that the zone and the unit stay.
        apart = pl.Series((encode(typed) - encode(held[places])) * MICROSECONDS_A_DAY, nan_to_null=True)
        return (given[places] + apart.round().cast(pl.Int64).cast(pl.Duration("us"))).cast(given.dtype)


def model_variables(model: Any, table: Table, on: str) -> tuple[str, ...]:
    """What the model reads, by the graph's names. A function reads the graph's variables."""
    return tuple(_columns(model, _offers(model, table)[-1], on).values())


def users_subject(model: Any, table: Table, on: str, event: Value | None, seed: int) -> Subject:
    """The model on the table's rows. A function's columns are those that move its predictions."""
    refusals = []
    for names in _offers(model, table):
        try:
            trial, rows = _connected(model, table, names, on, event, seed)
            return Subject(_narrowed(trial) if is_function(model) else trial.predictor, trial.given, rows)
        except InputError as refusal:
            refusals.append(refusal)
    raise refusals[0]


def typed_predictor(model: Any, table: Table, on: str, event: Value | None, seed: int) -> Predictor:
    """A predictor of `model_variables` that takes typed values, so that it can be given simulated rows."""
    trial, rows = _connected(model, table, _offers(model, table)[-1], on, event, seed)
    subject, spellings = Subject(trial.predictor, trial.given, rows), {}
    for given in trial.given:
        name, typed = given.name, rows.frame[given.name]
        if given.equals(typed, check_dtypes=True):
            continue
        if rows.columns[name].levels is not None:
            values = typed.unique()
            known = [subject.spelling(name, value) for value in values]
            spellings[name] = values, pl.Series(name, known, given.dtype)
        elif given.dtype == pl.String and not trial.is_unmoved_by(typed):
            raise InputError(
                f"The model knows {name} only as it is written, such as {given.drop_nulls()[0]!r}, so it "
                f"cannot be given values that the table lacks. If they are labels, pass types={{{name!r}: "
                f"'category'}} (--types). Otherwise fit it on plain {rows.columns[name].kind}s."
            )

    def spelled(cells: pl.Series) -> pl.Series:
        if cells.name not in spellings:
            return cells if rows.columns[cells.name].levels is not None else subject.between(cells)
        typed, given = spellings[cells.name]
        return given.gather(cells.replace_strict(typed, range(len(typed)), return_dtype=pl.Int64))

    predictor = trial.predictor
    return predictor.behind(predictor.columns, lambda frame: pl.DataFrame(list(map(spelled, frame))))


def _offers(model: Any, table: Table) -> list[dict[str, str]]:
    """A function names no columns, so it is offered all of the table's, and then the graph's alone."""
    names = table.variable_names()
    if is_function(model) and len(table.names) < len(names):
        return [names, {own: name for own, name in names.items() if name in table.names}]
    return [names]


def _columns(model: Any, names: Mapping[str, str], on: str) -> dict[str, str]:
    """The part of `names` that the model reads, in its order."""
    return {own: names[own] for own in model_columns(model, names, on=_own_name(on, names))}


def _own_name(variable: str, names: Mapping[str, str]) -> str:
    return next(own for own, name in names.items() if name == variable)


def _connected(
    model: Any, table: Table, names: Mapping[str, str], on: str, event: Value | None, seed: int
) -> tuple[Trial, Rows]:
    """The model on the rows that have an outcome. `names` gives the variable of each column on offer."""
    columns, outcome = _columns(model, names, on), _own_name(on, names)
    rows, own = table.count_original([outcome, *columns])
    seen = rows.frame[on].is_not_null()
    own, rows = only(own, list(columns.values())).filter(seen), rows.take(seen.to_numpy())
    prefer: Literal["pandas", "polars"] = "polars" if table.in_polars else "pandas"
    series = {column: found for column in columns if (found := table.pandas_column(column)) is not None}

    def renamed(frame: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame([frame[name].alias(column) for column, name in columns.items()])

    def attempt(given: pl.DataFrame) -> Trial:
        data = renamed(given).with_columns(rows.frame[on].alias(outcome))
        found = as_predictor(model, data, on=outcome, event=event, prefer=prefer, own=series)
        return Trial(found.behind(columns.values(), renamed), given, draw_rows(rows.weight, TRIAL_ROWS, seed))

    forms = [
        forms_of(own[name], rows.frame, table.holds_only_text, partial(share_known, unwrapped(model), column))
        for column, name in columns.items()
    ]
    trial, warnings = accepted(attempt, forms, table.holds_only_text)
    warnings += [notice for cells in own for notice in changes(cells, trial.given[cells.name])]
    # A function may ignore most columns, and a booster's own categories have been checked.
    if not is_function(model) and trial.predictor.connection.tree_shap is None:
        warnings += unheeded_text(trial)
    return Trial(trial.predictor.warning_of(warnings), trial.given, trial.drawn), rows


def _narrowed(trial: Trial) -> Predictor:
    """A predictor of the columns that move a function's predictions. Any value will do for the others."""
    heeded = list(filter(trial.heeds, trial.given.columns))
    if not heeded:
        raise InputError(
            "The function returns the same prediction whatever a row holds, so there is nothing to audit. "
            "Check that it uses the frame that it is given."
        )

    def widened(frame: pl.DataFrame) -> pl.DataFrame:
        return pl.DataFrame(
            [
                frame[one.name] if one.name in heeded else one.new_from_index(0, frame.height)
                for one in trial.given
            ]
        )

    return trial.predictor.behind(heeded, widened)
