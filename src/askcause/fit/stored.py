"""The default learner's models as a stored answer holds them. The structs are part of its format."""

from typing import Annotated, Literal, TypeAlias

import msgspec
import numpy as np
from msgspec import Meta, Struct

from askcause.fit.basis import Shape, Term, total_width
from askcause.fit.cells import CellMeans
from askcause.fit.default import Boosted
from askcause.fit.derived import Calendar, Derived, Form, Grouping, Input, Part, Rule
from askcause.fit.forest import Forest
from askcause.fit.linear import Linear
from askcause.fit.task import Deriving, Model
from askcause.fit.trees import Finite, Position, Trees

MOST_DENSE_COEFFICIENTS = 10_000
MOST_DERIVED = 1_000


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
    kind: Literal["line", "curve", "levels", "blank", "groups"]
    width: Annotated[int, Meta(ge=1)]
    points: tuple[Finite, ...]
    heights: tuple[Finite, ...]


class _Term(Struct):
    shapes: list[_Shape]


class _Calendar(Struct, tag_field="kind", tag="calendar"):
    column: Position
    part: Part


class _Grouping(Struct, tag_field="kind", tag="grouping"):
    column: Position
    values: Annotated[tuple[Finite, ...], Meta(min_length=1)]


class _Input(Struct):
    column: Position
    form: Form
    level: Finite
    weight: Finite


class _Rule(Struct, tag_field="kind", tag="rule"):
    inputs: Annotated[list[_Input], Meta(min_length=1, max_length=MOST_DERIVED)]
    cut: Finite
    ratio: bool


_Derived: TypeAlias = _Calendar | _Grouping | _Rule


class _Boosted(Struct, tag_field="kind", tag="boosted"):
    terms: list[_Term]
    coefficients: list[Finite]
    trees: Trees | None
    binary: bool
    shift: Finite
    scale: Finite
    treatments: Position = 0
    derived: Annotated[list[_Derived], Meta(max_length=MOST_DERIVED)] = []


StoredModel: TypeAlias = _CellMeans | _Boosted


def stored_model(model: Model) -> StoredModel:
    if isinstance(model, CellMeans):
        cells = np.where(np.isnan(model.cells), None, model.cells).tolist()  # type: ignore[call-overload]
        return _CellMeans(
            cells, model.means.tolist(), model.units.tolist(), model.categories, model.treatments
        )
    if isinstance(model, Deriving):
        derived = list(map(_stored_derived, model.derived))
        return msgspec.structs.replace(
            stored_model(model.model), treatments=model.treatments, derived=derived
        )
    if not isinstance(model, Boosted):
        raise CustomModelError
    terms = [_Term(list(map(_stored_shape, term.shapes))) for term in model.linear.terms]
    trees = model.forest.trees if model.forest else None
    return _Boosted(terms, model.linear.coefficients.tolist(), trees, model.binary, model.shift, model.scale)


def read_model(stored: StoredModel, width: int) -> Model:
    """The model, which is to be given rows of `width` columns."""
    if isinstance(stored, _CellMeans):
        cells, means, units = (np.array(one, float) for one in (stored.cells, stored.means, stored.units))
        if not cells.shape == (len(means), width) == (len(units), len(stored.categories)):
            raise ValueError("a model's cells do not match its means")
        return CellMeans(cells, means, units, stored.categories, stored.treatments)
    terms = tuple(Term(tuple(map(_read_shape, term.shapes))) for term in stored.terms)
    derived = tuple(map(_read_derived, stored.derived))
    read = [stored.treatments + column for one in derived for column in one.columns]
    dense, inputs = (
        [term for term in terms if not term.is_groups],
        width + sum(len(one.categories) for one in derived),
    )
    if (
        total_width(terms) != len(stored.coefficients)
        or total_width(dense) > MOST_DENSE_COEFFICIENTS
        or max(read, default=-1) >= width
        or (stored.trees and stored.trees.features != inputs)
    ):
        raise ValueError("a model's parts do not match")
    forest = Forest(stored.trees) if stored.trees else None
    model = Boosted(
        Linear(terms, np.array(stored.coefficients)), forest, stored.binary, stored.shift, stored.scale
    )
    return Deriving(model, stored.treatments, derived) if derived else model


def _stored_derived(one: Derived) -> _Derived:
    if isinstance(one, Rule):
        pairs = zip(one.inputs, one.weights, strict=True)
        inputs = [_Input(int(x.column), x.form, x.level, float(weight)) for x, weight in pairs]
        return _Rule(inputs, float(one.cut), one.ratio)
    return _Calendar(one.column, one.part) if isinstance(one, Calendar) else _Grouping(one.column, one.values)


def _read_derived(one: _Derived) -> Derived:
    if isinstance(one, _Rule):
        inputs = tuple(Input(x.column, x.form, x.level) for x in one.inputs)
        return Rule(inputs, tuple(x.weight for x in one.inputs), one.cut, one.ratio)
    return Calendar(one.column, one.part) if isinstance(one, _Calendar) else Grouping(one.column, one.values)


def _stored_shape(shape: Shape) -> _Shape:
    points, heights = (tuple(map(float, numbers)) for numbers in (shape.points, shape.heights))
    return _Shape(int(shape.column), shape.kind, int(shape.width), points, heights)


def _read_shape(shape: _Shape) -> Shape:
    return Shape(shape.column, shape.kind, shape.width, shape.points, shape.heights)
