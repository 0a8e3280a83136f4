"""A scorer as a stored answer holds it. The structs are part of its format."""

from typing import Any, TypeAlias

import msgspec
import numpy as np
from msgspec import Struct

from askcause.core.spec import from_tagged, to_tagged
from askcause.data.columns import Column, Kind
from askcause.fit.stored import CustomModelError, StoredModel, read_model, stored_model
from askcause.fit.trees import Finite, Position
from askcause.infer.uplift.model import Anchor, Blend, Part, Scorer
from askcause.infer.uplift.reader import Reader

_ByEffect: TypeAlias = Finite | list[Finite]
"""A number for each action but the baseline, or one for them all."""


class _Part(Struct):
    models: list[StoredModel]
    columns: tuple[Position, ...]
    weight: _ByEffect
    contrast: bool
    codes: tuple[tuple[Finite, ...], ...] = ((0,), (1,))


class _Anchor(Struct):
    models: list[StoredModel]
    columns: tuple[Position, ...]
    codes: tuple[Finite, ...]
    action: Position
    level: Finite


class _Blend(Struct):
    parts: list[_Part]
    average: _ByEffect
    centre: _ByEffect
    trust: Finite
    anchor: _Anchor | None = None


class _Column(Struct):
    name: str
    kind: Kind
    levels: list[Any] | None
    reading: str


class _Reader(Struct):
    columns: list[_Column]
    usual: tuple[Finite, ...]
    knows_blanks: tuple[bool, ...]


class _Scorer(Struct):
    """Beside the keys of its reader."""

    blend: _Blend
    limit: Finite | None


def stored_reader(reader: Reader) -> Any:
    columns = [_Column(one.name, one.kind, to_tagged(one.levels), one.reading) for one in reader.columns]
    return msgspec.to_builtins(_Reader(columns, reader.usual, reader.knows_blanks))


def read_reader(plain: Any) -> Reader:
    stored = msgspec.convert(plain, _Reader)
    if not len(stored.columns) == len(stored.usual) == len(stored.knows_blanks):
        raise ValueError("its scorer's columns do not match")
    columns = (Column(one.name, one.kind, from_tagged(one.levels), one.reading) for one in stored.columns)
    return Reader(tuple(columns), stored.usual, stored.knows_blanks)


def stored_scorer(scorer: Scorer) -> Any:
    """Plain values, or None if it has a custom learner's models."""
    blend = scorer.blend
    try:
        parts = list(map(_stored_part, blend.parts))
        anchor = _stored_anchor(blend.anchor) if blend.anchor else None
    except CustomModelError:
        return None
    average, centre = (np.asarray(numbers).tolist() for numbers in (blend.average, blend.centre))
    stored = _Scorer(_Blend(parts, average, centre, float(blend.trust), anchor), scorer.limit)
    return msgspec.to_builtins(stored) | stored_reader(scorer.reader)


def read_scorer(plain: Any) -> Scorer:
    stored, reader = msgspec.convert(plain, _Scorer), read_reader(plain)
    blend = stored.blend
    parts, anchor = tuple(map(_read_part, blend.parts)), _read_anchor(blend.anchor) if blend.anchor else None
    scorer = Scorer(
        Blend(parts, np.array(blend.average), np.array(blend.centre), blend.trust, anchor),
        reader,
        stored.limit,
    )
    scorer.predict(np.array([reader.usual]))  # models that do not fit the columns fail here, and not in use
    return scorer


def _stored_part(part: Part) -> _Part:
    codes = () if part.codes is None else tuple(map(tuple, part.codes.tolist()))
    return _Part(list(map(stored_model, part.models)), part.columns, part.weight.tolist(), bool(codes), codes)


def _read_part(part: _Part) -> Part:
    codes = np.array(part.codes, dtype=float) if part.contrast else None
    width = len(part.columns) + (0 if codes is None else codes.shape[1])
    return Part(
        tuple(read_model(model, width) for model in part.models), part.columns, np.array(part.weight), codes
    )


def _stored_anchor(anchor: Anchor) -> _Anchor:
    return _Anchor(
        list(map(stored_model, anchor.models)), anchor.columns, anchor.codes, anchor.action, anchor.level
    )


def _read_anchor(anchor: _Anchor) -> Anchor:
    models = tuple(read_model(model, len(anchor.codes) + len(anchor.columns)) for model in anchor.models)
    return Anchor(models, anchor.columns, anchor.codes, anchor.action, anchor.level)
