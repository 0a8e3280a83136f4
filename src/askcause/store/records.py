"""An answer's values as JSON, and back.

An array is a tuple. An object has one key, which says what it is. Only the kinds named here can be built, and
their fields are listed here too, so that renaming one in the code cannot change the format unnoticed.
"""

import datetime
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from askcause.core.notices import Notice
from askcause.data.columns import Column
from askcause.fit.stored import from_plain, to_plain
from askcause.graph import Graph
from askcause.graph.model import Edge, Mark, MixedGraph, Path
from askcause.identify import formula
from askcause.identify.plans import Plan, Stage
from askcause.infer.uplift.model import Blend, Part, Scorer
from askcause.questions import QUESTIONS, Question
from askcause.results import Result

RECORDS: dict[str, tuple[type, str]] = {
    "answer": (
        Result,
        "question graph table plans warnings event confidence exact method readings details facts fitted",
    ),
    "warning": (Notice, "code message"),
    "graph": (Graph, "nodes edges latent kind warnings selected discovered"),
    "mixed_graph": (MixedGraph, "nodes edges latent kind warnings"),
    "edge": (Edge, "a b at_a at_b stability"),
    "path": (Path, "edges"),
    "plan": (
        Plan,
        "question graph route formula reasons roles paths covariates mediators stages "
        "assumptions warnings context",
    ),
    "stage": (Stage, "treatment covariates"),
    "probability": (formula.P, "of given at"),
    "mean": (formula.Mean, "of given at"),
    "sum": (formula.Sum, "over body"),
    "product": (formula.Product, "factors"),
    "fraction": (formula.Fraction, "numerator denominator"),
    "difference": (formula.Difference, "left right"),
    "scorer": (Scorer, "blend columns usual knows_blanks limit"),
    "blend": (Blend, "parts average centre trust"),
    "part": (Part, "models columns weight contrast"),
    "column": (Column, "name kind levels reading"),
}
_TAGS = {kind: tag for tag, (kind, _) in RECORDS.items()}
_MOMENTS: dict[str, Any] = {"datetime": datetime.datetime, "date": datetime.date, "time": datetime.time}


class _CustomModelError(Exception):
    """A model that only pickle could hold."""


class Writer:
    """It sets the `tables` aside. The answer's `graph`, which every plan may repeat, is written once."""

    def __init__(self, graph: MixedGraph) -> None:
        self.tables: list[pl.DataFrame] = []
        self._graph = graph

    def answer(self, result: Result) -> dict[str, Any]:
        written = self._fields(replace(result, fitted=None))
        written["graph"] = self._record(result.graph)
        if isinstance(result.fitted, Scorer):
            try:
                written["fitted"] = self._value(result.fitted)
            except _CustomModelError:
                written["fitted"] = None
        return written

    def _value(self, value: Any) -> Any:
        if isinstance(value, np.generic | np.ndarray):
            value = value.tolist()
        if value is None or isinstance(value, bool | int | float | str):
            return value
        if value is self._graph:
            return {"the_graph": None}
        if isinstance(value, tuple):
            return [self._value(item) for item in value]
        if isinstance(value, list):
            return {"list": self._value(tuple(value))}
        if isinstance(value, set | frozenset):
            return {"set": self._value(tuple(sorted(value)))}
        if isinstance(value, Mapping):
            return {"map": self._value(tuple(value.items()))}
        for tag, kind in _MOMENTS.items():
            if isinstance(value, kind):
                return {tag: value.isoformat()}
        if isinstance(value, Mark):
            return {"mark": value.value}
        if isinstance(value, pl.DataFrame):
            self.tables.append(value)
            return {"table": len(self.tables) - 1}
        if isinstance(value, Question):
            return {"question": [value.title, self._value(value.arguments())]}
        if hasattr(value, "predict") and type(value) not in _TAGS:
            if (plain := to_plain(value)) is None:
                raise _CustomModelError
            return {"model": plain}
        return self._record(value)

    def _record(self, record: Any) -> dict[str, Any]:
        return {_TAGS[type(record)]: self._fields(record)}

    def _fields(self, record: Any) -> dict[str, Any]:
        return {name: self._value(getattr(record, name)) for name in RECORDS[_TAGS[type(record)]][1].split()}


class Reader:
    """`table` gives the table that was set aside under a number."""

    def __init__(self, table: Callable[[int], pl.DataFrame]) -> None:
        self._graph = None
        self._makers: dict[str, Callable[[Any], Any]] = {
            "the_graph": lambda _: self._graph,
            "list": lambda items: list(self._value(items)),
            "set": lambda items: frozenset(self._value(items)),
            "map": lambda pairs: dict(self._value(pairs)),
            "mark": Mark,
            "table": table,
            "question": lambda asked: QUESTIONS[asked[0]](**self._value(asked[1])),
            "model": _model,
            **{tag: kind.fromisoformat for tag, kind in _MOMENTS.items()},
        }

    def answer(self, written: dict[str, Any]) -> Result:
        self._graph = self._value(written["graph"])
        result: Result = self._value({"answer": written | {"graph": {"the_graph": None}}})
        kinds = {"question": Question, "graph": MixedGraph, "table": pl.DataFrame, "fitted": Scorer | None}
        for name, kind in kinds.items():
            if not isinstance(getattr(result, name), kind):
                raise TypeError(f"its {name} is of the wrong kind")
        return result

    def _value(self, written: Any) -> Any:
        if isinstance(written, list):
            return tuple(map(self._value, written))
        if not isinstance(written, dict):
            return written
        [(tag, content)] = written.items()
        if tag in self._makers:
            return self._makers[tag](content)
        kind, names = RECORDS[tag]
        given = {name: self._value(content[name]) for name in names.split()}
        return Plan(given["question"].estimand, **given) if kind is Plan else kind(**given)


def _model(plain: dict[str, Any]) -> Any:
    try:
        return from_plain(plain)
    except Exception as error:  # LightGBM's own class would cost its import
        raise ValueError(f"a model in it cannot be read: {error}") from error
