"""A table and a causal graph, ready for questions."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import Any, overload

from askcause import answers
from askcause.attribution import attribute
from askcause.audit import audit_model
from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.words import listed
from askcause.data import Rows, Table, open_table
from askcause.data.cluster import on_cluster, spread
from askcause.discovery.check import check_graph
from askcause.fit import CustomLearner
from askcause.graph import Graph, as_graph
from askcause.identify.plans import Plan
from askcause.infer.drivers import estimate_drivers
from askcause.infer.effect import estimate_effect
from askcause.infer.mediators.mediation import estimate_mediation
from askcause.infer.possible import estimate_possible_effects
from askcause.infer.response import estimate_response
from askcause.infer.sample import Settings
from askcause.infer.technique import Technique
from askcause.infer.uplift.estimation import estimate_uplift
from askcause.questions import (
    Attribution,
    Audit,
    Check,
    Drivers,
    Effect,
    Mediation,
    PossibleEffects,
    Question,
    Response,
    Uplift,
)
from askcause.questions.planning import plan
from askcause.results import Result

Adjust = str | Sequence[str]

_BY_ONE_PLAN: dict[type[Question], Callable[[Plan, Rows, Settings], Result]] = {
    Effect: estimate_effect,
    Response: estimate_response,
    Uplift: estimate_uplift,
    Mediation: estimate_mediation,
}
_ESTIMATORS: dict[type[Question], tuple[str, ...]] = {
    Effect: ("auto", "pdp"),
    Response: ("auto", "pdp"),
    Uplift: ("auto", "single_model", "two_models"),
    Mediation: ("auto",),
    Drivers: ("auto", "pdp"),
    PossibleEffects: ("auto", "pdp"),
    Attribution: ("auto",),
}


class Study:
    """Answers questions from a table, by the plans that a causal graph allows.

    Args:
        data: A path (CSV, TSV, Parquet, xlsx, gzipped text, a glob) or a frame (pandas, polars, Arrow,
            DuckDB, Dask, Spark).
        graph: A `Graph`, a graph file's path, graph text or a networkx graph.
        learner: A scikit-learn style estimator, or a (regressor, classifier) pair, in place of the default.
        counts: The column that says how many identical rows each row stands for.
        weights: The column of survey weights.
        cluster: The column that names the unit within which rows depend on each other.
        types: `{name: kind}` for columns to read as a `number`, a `category` or a `date`.
        sheet: The worksheet of an xlsx file.
        seed: Fixes every random choice.
        confidence: The share of intervals that should cover the truth.
        scheduler: The address of a Dask scheduler, whose workers then do the work. A Dask frame uses the
            current client without being told.
    """

    def __init__(
        self,
        data: Any,
        graph: Any,
        *,
        learner: Any = None,
        counts: str | None = None,
        weights: str | None = None,
        cluster: str | None = None,
        types: Mapping[str, str] | None = None,
        sheet: str | int | None = None,
        seed: int = 0,
        confidence: float = 0.95,
        scheduler: str | None = None,
    ) -> None:
        if not isinstance(seed, Integral) or not 0 <= seed < 2**31:
            raise InputError(f"seed must be a whole number from 0 to {2**31 - 1:,}, not {seed!r}.")
        if not isinstance(confidence, Real) or not 0 < confidence < 1 - 1e-12:
            raise InputError(f"confidence must lie between 0 and 1, as 0.95 does, not {confidence!r}.")
        custom = None if learner is None else CustomLearner.of(learner)
        self._settings: Settings = Settings(custom, int(seed), float(confidence))
        self.graph: Graph = as_graph(graph)
        _refuse_patterns(self.graph.observed)
        options = {"counts": counts, "weights": weights, "cluster": cluster, "types": types, "sheet": sheet}
        opened = partial(open_table, names=self.graph.observed, of_graph=True, **options)
        self._table: Table = opened(data)
        self._inputs: tuple[Path, ...] = self._table.paths
        self._scheduler: str | None = scheduler
        if scheduler is not None:
            self._table = opened(spread(data, self._inputs))
        if isinstance(graph, str | os.PathLike) and os.path.isfile(graph):  # noqa: PTH113 (Path raises on long text)
            self._inputs += (Path(graph).resolve(),)

    @overload
    def ask(
        self, question: Effect, *, adjust: Adjust = ..., estimator: str = ...
    ) -> answers.EffectAnswer: ...
    @overload
    def ask(
        self, question: Uplift, *, adjust: Adjust = ..., estimator: str = ...
    ) -> answers.UpliftAnswer: ...
    @overload
    def ask(self, question: Attribution, *, model: Any = ...) -> answers.AttributionAnswer: ...
    @overload
    def ask(
        self, question: Question, *, adjust: Adjust = ..., estimator: str = ..., model: Any = ...
    ) -> Any: ...
    def ask(
        self, question: Question, *, adjust: Adjust = "optimal", estimator: str = "auto", model: Any = None
    ) -> answers.Answer:
        """Plan the question, train its models, and answer it.

        Args:
            adjust: `optimal`, `minimal`, or a list of columns, which is checked against the graph.
            estimator: `auto` (doubly robust), `pdp`, or for `Uplift` `single_model` or `two_models`.
            model: For `Attribution`, the model to explain.
        """
        _check_options(question, adjust, estimator, model)
        settings = replace(self._settings, estimator=estimator)
        result = self._run(partial(_answered, question, self.graph, self._table, settings, adjust, model))
        if isinstance(question, Uplift):  # it can score the study's own rows
            return answers.UpliftAnswer(result, self._inputs, self._table)
        return answers.answer_for(result, self._inputs)

    def audit(self, model: Any = None, *, on: str, event: Value | None = None) -> answers.AuditAnswer:
        """Set what a model says about each variable beside its causal effect, and say why they differ.

        `model` is a fitted scikit-learn, XGBoost, LightGBM or CatBoost model, or a function of a frame. With
        none, the usual model of all observed variables is trained and audited.
        """
        question = Audit(on, event=event)
        result = self._run(partial(audit_model, question, self.graph, self._table, self._settings, model))
        return answers.AuditAnswer(result, self._inputs)

    def check(self, question: Question | None = None) -> answers.CheckAnswer:
        """Test the independences that the graph implies, and whether any failure matters for `question`."""
        seed, confidence = self._settings.seed, self._settings.confidence
        result = self._run(partial(check_graph, Check(question), self.graph, self._table, seed, confidence))
        if self._settings.learner:
            result = replace(result, method=(*result.method, "The tests do not use the study's learner."))
        return answers.CheckAnswer(result, self._inputs)

    def __repr__(self) -> str:
        return f"<Study of {listed(self.graph.observed)}>"

    def _run(self, work: Callable[[], Result]) -> Result:
        if self._scheduler is None and not self._table.in_dask:
            return work()
        return on_cluster(partial(_without_rows, work), self._scheduler)


def _answered(
    question: Question, graph: Graph, table: Table, settings: Settings, adjust: Adjust, model: Any
) -> Result:
    if isinstance(question, Attribution):
        return attribute(question, graph, table, settings, model)
    if isinstance(question, Drivers):
        return estimate_drivers(question, graph, table, settings, adjust)
    if isinstance(question, PossibleEffects):
        return estimate_possible_effects(question, graph, table, settings, adjust)
    chosen = plan(question, graph, adjust=adjust)
    return _BY_ONE_PLAN[type(question)](chosen, table.count(chosen.columns), settings)


def _without_rows(work: Callable[[], Result]) -> Result:
    """A fitted technique holds every row, and those must not follow the answer off a cluster."""
    result = work()
    return replace(result, fitted=None) if isinstance(result.fitted, Technique) else result


def _refuse_patterns(names: Sequence[str]) -> None:
    for name in names:
        if name.startswith("^") and name.endswith("$"):
            raise InputError(f"The tables' engine takes the name {name!r} for a pattern. Rename that column.")


def _check_options(question: Question, adjust: Adjust, estimator: str, model: Any) -> None:
    if type(question) not in _ESTIMATORS:
        raise InputError(f"ask takes a question, such as Effect('Discount', on='Renewal'), not {question!r}.")
    name, estimators = type(question).__name__, _ESTIMATORS[type(question)]
    if estimator not in estimators:
        raise InputError(f"For {name}, estimator must be {listed(estimators, 'or')}, not {estimator!r}.")
    if model is not None and not isinstance(question, Attribution):
        raise InputError(
            f"{name} trains a model of its own, so it takes no model. To see what yours says, use "
            "study.audit(model). To choose the kind of model that is trained, give Study a learner."
        )
    if isinstance(question, Attribution) and not (isinstance(adjust, str) and adjust == "optimal"):
        raise InputError(
            "Attribution asks many questions, and no one adjustment serves them all. Leave adjust out."
        )
