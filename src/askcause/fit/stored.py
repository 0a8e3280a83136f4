"""The default learner's models as plain values that JSON can hold, and back."""

import dataclasses
from typing import Any

import numpy as np

from askcause.fit.basis import Shape, Term
from askcause.fit.cells import CellMeans
from askcause.fit.default import Boosted
from askcause.fit.linear import Linear
from askcause.fit.task import Model


def to_plain(model: Model) -> dict[str, Any] | None:
    """None for a custom learner's model, which only pickle could hold."""
    if isinstance(model, CellMeans):
        return {
            "kind": "cell_means",
            "cells": np.where(np.isnan(model.cells), None, model.cells).tolist(),  # type: ignore[call-overload]
            "means": model.means.tolist(),
            "units": model.units.tolist(),
            "categories": list(model.categories),
            "treatments": model.treatments,
        }
    if isinstance(model, Boosted):
        return {
            "kind": "boosted",
            "terms": [dataclasses.asdict(term) for term in model.linear.terms],
            "coefficients": model.linear.coefficients.tolist(),
            "trees": model.trees and model.trees.model_to_string(),
            "binary": model.binary,
            "shift": model.shift,
            "scale": model.scale,
        }
    return None


def from_plain(plain: dict[str, Any]) -> Model:
    if plain["kind"] == "cell_means":
        cells, means, units = (np.array(plain[key], dtype=float) for key in ("cells", "means", "units"))
        return CellMeans(cells, means, units, tuple(plain["categories"]), plain["treatments"])
    import lightgbm

    terms = tuple(Term(tuple(map(_shape, term["shapes"])), term["family"]) for term in plain["terms"])
    trees = lightgbm.Booster(model_str=plain["trees"]) if plain["trees"] else None
    return Boosted(
        Linear(terms, np.array(plain["coefficients"])), trees, plain["binary"], plain["shift"], plain["scale"]
    )


def _shape(plain: dict[str, Any]) -> Shape:
    return Shape(
        plain["column"], plain["kind"], plain["width"], tuple(plain["points"]), tuple(plain["heights"])
    )
