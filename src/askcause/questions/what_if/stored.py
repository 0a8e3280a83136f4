"""A what-if's scorer as a stored answer holds it. The structs are part of its format."""

from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct

from askcause.core.shift import Shift
from askcause.core.spec import from_tagged, to_tagged
from askcause.data.columns import Column, Kind
from askcause.fit.stored import CustomModelError, StoredModel, read_model, stored_model
from askcause.fit.trees import Finite, Position
from askcause.infer.changes.expectations import Turn
from askcause.infer.changes.levers import Lever
from askcause.infer.uplift.stored import read_reader, stored_reader
from askcause.questions.asked_rows import read_conditions
from askcause.questions.what_if.scorer import Scorer


class _Lever(Struct):
    change: Any
    least: Finite
    greatest: Finite
    rungs: list[Finite]


class _Turn(Struct):
    levers: Annotated[list[_Lever], Meta(min_length=1)]
    columns: list[Position]
    models: Annotated[list[StoredModel], Meta(min_length=1)]
    later: list[StoredModel]


class _Outcome(Struct):
    name: str
    kind: Kind
    levels: list[Any] | None
    reading: str


class _Scorer(Struct):
    reader: Any
    turns: Annotated[list[_Turn], Meta(min_length=1)]
    where: dict[str, Any]
    outcome: _Outcome | None
    event: Any
    has_effect: bool


def stored_scorer(scorer: Scorer) -> Any:
    """Plain values, or None if it has a custom learner's models."""
    try:
        turns = list(map(_stored_turn, scorer.turns))
    except CustomModelError:
        return None
    where, on = {name: to_tagged(one) for name, one in scorer.where.items()}, scorer.outcome
    outcome = _Outcome(on.name, on.kind, to_tagged(on.levels), on.reading) if on else None
    return msgspec.to_builtins(
        _Scorer(
            stored_reader(scorer.reader), turns, where, outcome, to_tagged(scorer.event), scorer.has_effect
        )
    )


def read_scorer(plain: Any) -> Scorer:
    stored = msgspec.convert(plain, _Scorer)
    reader, on = read_reader(stored.reader), stored.outcome
    turns = [_read_turn(turn, reader.columns) for turn in stored.turns]
    where = read_conditions(stored.where, reader)
    outcome = Column(on.name, on.kind, from_tagged(on.levels), on.reading) if on else None
    scorer = Scorer(reader, turns, where, outcome, from_tagged(stored.event), stored.has_effect)
    for turn in turns:  # models that do not fit the columns fail here, and not in use
        turn.now(np.array([reader.usual]))
    return scorer


def _stored_turn(turn: Turn) -> _Turn:
    levers = [
        _Lever(to_tagged(one.change), one.least, one.greatest, one.rungs.tolist()) for one in turn.levers
    ]
    return _Turn(
        levers, list(turn.columns), *(list(map(stored_model, one)) for one in (turn.models, turn.later))
    )


def _read_turn(turn: _Turn, columns: tuple[Column, ...]) -> Turn:
    if len(turn.levers) > len(turn.columns) or max(turn.columns) >= len(columns):
        raise ValueError("its models read columns that it lacks")
    levers = []
    for one, place in zip(turn.levers, turn.columns, strict=False):
        change = from_tagged(one.change)
        change = change if isinstance(change, Shift) else float(change)
        levers.append(Lever(columns[place], change, one.least, one.greatest, np.unique(one.rungs)))
    models, later = (
        [read_model(one, len(turn.columns)) for one in part] for part in (turn.models, turn.later)
    )
    return Turn(levers, turn.columns, models, later)
