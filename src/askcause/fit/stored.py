"""The default learner's models as a stored answer holds them. The structs are part of its format."""

from typing import Annotated, Literal, TypeAlias

import msgspec
import numpy as np
from msgspec import Meta, Struct

from askcause.fit.basis import Shape, Term, total_width
from askcause.fit.cells import CellMeans
from askcause.fit.default import Boosted
from askcause.fit.linear import Linear
from askcause.fit.task import Model
from askcause.fit.trees import Finite, Position, Trees, parsed_trees

MOST_COEFFICIENTS = 10_000


class CustomModelError(Exception):
    """A custom learner's model, which only pickle could hold."""


class _CellMeans(Struct, tag_field="kind", tag="cell_means"):
    cells: list[list[Finite | None]]
    means: list[Finite]
    units: list[Finite]
    categories: tuple[int, ...]
    treatments: Position


class _Shape(Struct):
    column: Position
    kind: Literal["line", "curve", "levels", "blank"]
    width: Annotated[int, Meta(ge=1)]
    points: tuple[Finite, ...]
    heights: tuple[Finite, ...]


class _Term(Struct):
    shapes: list[_Shape]
    family: str


class _Boosted(Struct, tag_field="kind", tag="boosted"):
    terms: list[_Term]
    coefficients: Annotated[list[Finite], Meta(max_length=MOST_COEFFICIENTS)]
    trees: Trees | None
    binary: bool
    shift: Finite
    scale: Finite


StoredModel: TypeAlias = _CellMeans | _Boosted


def stored_model(model: Model) -> StoredModel:
    if isinstance(model, CellMeans):
        cells = np.where(np.isnan(model.cells), None, model.cells).tolist()  # type: ignore[call-overload]
        return _CellMeans(
            cells, model.means.tolist(), model.units.tolist(), model.categories, model.treatments
        )
    if not isinstance(model, Boosted):
        raise CustomModelError
    terms = [_Term(list(map(_stored_shape, term.shapes)), term.family) for term in model.linear.terms]
    trees = msgspec.convert(parsed_trees(model.trees.model_to_string()), Trees) if model.trees else None
    return _Boosted(terms, model.linear.coefficients.tolist(), trees, model.binary, model.shift, model.scale)


def read_model(stored: StoredModel, width: int) -> Model:
    """The model, which is to be given rows of `width` columns."""
    if isinstance(stored, _CellMeans):
        cells, means, units = (np.array(one, float) for one in (stored.cells, stored.means, stored.units))
        if not cells.shape == (len(means), width) == (len(units), len(stored.categories)):
            raise ValueError("a model's cells do not match its means")
        return CellMeans(cells, means, units, stored.categories, stored.treatments)
    terms = tuple(Term(tuple(map(_read_shape, term.shapes)), term.family) for term in stored.terms)
    if total_width(terms) != len(stored.coefficients) or (stored.trees and stored.trees.features != width):
        raise ValueError("a model's parts do not match")
    trees = stored.trees.booster() if stored.trees else None
    linear = Linear(terms, np.array(stored.coefficients))
    return Boosted(linear, trees, stored.binary, stored.shift, stored.scale)


def _stored_shape(shape: Shape) -> _Shape:
    points, heights = (tuple(map(float, numbers)) for numbers in (shape.points, shape.heights))
    return _Shape(int(shape.column), shape.kind, int(shape.width), points, heights)


def _read_shape(shape: _Shape) -> Shape:
    return Shape(shape.column, shape.kind, shape.width, shape.points, shape.heights)
