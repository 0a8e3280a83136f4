"""A scorer as a stored answer holds it. The structs are part of its format."""

from typing import Any

import msgspec
import numpy as np
from msgspec import Struct

from askcause.core.spec import from_tagged, to_tagged
from askcause.data.columns import Column, Kind
from askcause.fit.stored import CustomModelError, StoredModel, read_model, stored_model
from askcause.fit.trees import Finite, Position
from askcause.infer.uplift.model import Blend, Part, Scorer


class _Part(Struct):
    models: list[StoredModel]
    columns: tuple[Position, ...]
    weight: Finite
    contrast: bool


class _Blend(Struct):
    parts: list[_Part]
    average: Finite
    centre: Finite
    trust: Finite


class _Column(Struct):
    name: str
    kind: Kind
    levels: list[Any] | None
    reading: str


class _Scorer(Struct):
    blend: _Blend
    columns: list[_Column]
    usual: tuple[Finite, ...]
    knows_blanks: tuple[bool, ...]
    limit: Finite | None


def stored_scorer(scorer: Scorer) -> Any:
    """Plain values, or None if it has a custom learner's models."""
    blend = scorer.blend
    try:
        parts = [
            _Part(list(map(stored_model, part.models)), part.columns, float(part.weight), part.contrast)
            for part in blend.parts
        ]
    except CustomModelError:
        return None
    stored = _Blend(parts, blend.average, blend.centre, float(blend.trust))
    columns = [_Column(one.name, one.kind, to_tagged(one.levels), one.reading) for one in scorer.columns]
    return msgspec.to_builtins(_Scorer(stored, columns, scorer.usual, scorer.knows_blanks, scorer.limit))


def read_scorer(plain: Any) -> Scorer:
    stored = msgspec.convert(plain, _Scorer)
    if not len(stored.columns) == len(stored.usual) == len(stored.knows_blanks):
        raise ValueError("its scorer's columns do not match")
    parts = tuple(map(_read_part, stored.blend.parts))
    blend = Blend(parts, stored.blend.average, stored.blend.centre, stored.blend.trust)
    columns = tuple(
        Column(one.name, one.kind, from_tagged(one.levels), one.reading) for one in stored.columns
    )
    scorer = Scorer(blend, columns, stored.usual, stored.knows_blanks, stored.limit)
    scorer.predict(np.array([stored.usual]))  # models that do not fit the columns fail here, and not in use
    return scorer


def _read_part(part: _Part) -> Part:
    models = tuple(read_model(model, len(part.columns) + part.contrast) for model in part.models)
    return Part(models, part.columns, part.weight, part.contrast)
