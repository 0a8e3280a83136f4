"""A table and a causal graph, ready for questions."""

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from numbers import Integral, Real
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast, overload

from askcause.core.errors import InputError
from askcause.core.kinds import Value
from askcause.core.words import listed
from askcause.data import Table, open_table
from askcause.data.cluster import on_cluster, spread
from askcause.fit import CustomLearner
from askcause.graph import Graph, as_graph
from askcause.graph.stages import places, stages_wanted
from askcause.infer.sample import FIT_ROWS, Settings
from askcause.infer.technique import Technique
from askcause.questions.base import Inquiry, Kind, Question, answer_for, kind_of
from askcause.report.answer import Answer
from askcause.report.result import Result

if TYPE_CHECKING:
    from askcause.questions.attribution import Attribution, AttributionAnswer
    from askcause.questions.audit import AuditAnswer
    from askcause.questions.check import CheckAnswer
    from askcause.questions.effect import Effect, EffectAnswer
    from askcause.questions.uplift import Uplift, UpliftAnswer

Adjust = str | Sequence[str]

FEWEST_FIT_ROWS = 1_000


class Study:
    """Answers questions from a table, by the plans that a causal graph allows.

    Args:
        data: A path (CSV, TSV, Parquet, xlsx, gzipped text, a glob) or a frame (pandas, polars, Arrow,
            DuckDB, Dask, Spark).
        graph: A `Graph`, a graph file's path, graph text (such as `stages { Age; Drug; Cure }`) or a
            networkx graph. Without one, the error lists the table's columns as stages to put in order.
        learner: A scikit-learn style estimator, or a (regressor, classifier) pair, in place of the default.
        counts: The column that says how many identical rows each row stands for.
        weights: The column of survey weights.
        cluster: The column that names the unit within which rows depend on each other.
        types: `{name: kind}` for columns to read as a `number`, a `category` or a `date`.
        sheet: The worksheet of an xlsx file.
        encoding: That of the table's and the graph's text files, such as `cp1250`; by default it is detected.
        seed: Fixes every random choice.
        confidence: The share of intervals that should cover the truth.
        fit_rows: The most distinct rows to fit models on. Of a table with more, `Effect`, `Response` and
            `Drivers` fit on so many drawn at random, and then score all rows part by part. `Uplift` and
            `BestAction` rest on the draw alone.
        scheduler: The address of a Dask scheduler, whose workers then do the work. A Dask frame uses the
            current client without being told.
    """

    def __init__(
        self,
        data: Any,
        graph: Any = None,
        *,
        learner: Any = None,
        counts: str | None = None,
        weights: str | None = None,
        cluster: str | None = None,
        types: Mapping[str, str] | None = None,
        sheet: str | int | None = None,
        encoding: str | None = None,
        seed: int = 0,
        confidence: float = 0.95,
        fit_rows: int = FIT_ROWS,
        scheduler: str | None = None,
    ) -> None:
        if not isinstance(seed, Integral) or not 0 <= seed < 2**31:
            raise InputError(f"seed must be a whole number from 0 to {2**31 - 1:,}, not {seed!r}.")
        if not isinstance(confidence, Real) or not 0 < confidence < 1 - 1e-12:
            raise InputError(f"confidence must lie between 0 and 1, as 0.95 does, not {confidence!r}.")
        if not isinstance(fit_rows, Integral) or fit_rows < FEWEST_FIT_ROWS:
            raise InputError(
                f"fit_rows must be a whole number of {FEWEST_FIT_ROWS:,} or more, not {fit_rows!r}."
            )
        custom = None if learner is None else CustomLearner.of(learner)
        self._settings: Settings = Settings(custom, int(seed), float(confidence), fit_rows=int(fit_rows))
        options: dict[str, Any] = {
            "counts": counts,
            "weights": weights,
            "cluster": cluster,
            "types": types,
            "sheet": sheet,
            "encoding": encoding,
        }
        if graph is None:
            raise InputError(stages_wanted(open_table(data, None, **options).names))
        self.graph: Graph = as_graph(graph, encoding)
        _refuse_patterns(self.graph.observed)
        opened = partial(
            open_table,
            names=self.graph.observed,
            of_graph=True,
            places=places(self.graph),
            optional=self.graph.selected,
            **options,
        )
        self._table: Table = opened(data)
        if unrecorded := self.graph.selected.difference(self._table.names):
            self.graph = replace(self.graph, latent=self.graph.latent | unrecorded)
        self._inputs: tuple[Path, ...] = self._table.paths
        self._scheduler: str | None = scheduler
        if scheduler is not None:
            self._table = opened(spread(data, self._inputs))
        if isinstance(graph, str | os.PathLike) and os.path.isfile(graph):  # noqa: PTH113 (Path raises on long text)
            self._inputs += (Path(graph).resolve(),)

    @overload
    def ask(self, question: "Effect", *, adjust: Adjust = ..., estimator: str = ...) -> "EffectAnswer": ...
    @overload
    def ask(self, question: "Uplift", *, adjust: Adjust = ..., estimator: str = ...) -> "UpliftAnswer": ...
    @overload
    def ask(self, question: "Attribution", *, model: Any = ...) -> "AttributionAnswer": ...
    @overload
    def ask(
        self, question: Question, *, adjust: Adjust = ..., estimator: str = ..., model: Any = ...
    ) -> Any: ...
    def ask(
        self, question: Question, *, adjust: Adjust = "optimal", estimator: str = "auto", model: Any = None
    ) -> Answer:
        """Plan the question, train its models, and answer it.

        Args:
            question: Such as an `Effect`.
            adjust: `optimal`, `minimal`, or a list of columns, as for `plan`.
            estimator: `auto` is doubly robust. `pdp` is the outcome model's partial dependence, which has an
                interval only where that model is cell means. For `Uplift`, `single_model` reads one outcome
                model at both values and `two_models` fits one for each; they need a context that is a valid
                adjustment set, and shrink nothing.
            model: For `Attribution`, the model to explain, as for `audit`.
        """
        if not isinstance(question, Question):
            raise InputError(
                f"ask takes a question, such as Effect('Discount', on='Renewal'), not {question!r}."
            )
        kind = kind_of(question.title)
        _check_options(kind, adjust, estimator, model)
        inquiry = Inquiry(
            self.graph, self._table, replace(self._settings, estimator=estimator), adjust, model
        )
        return answer_for(self._run(partial(kind.answered, question, inquiry)), self._inputs, self._table)

    def audit(
        self,
        model: Any = None,
        *,
        on: str,
        event: Value | None = None,
        treatments: str | Sequence[str] | None = None,
    ) -> "AuditAnswer":
        """Set what a model says about each variable beside its causal effect, and say why they differ.

        A pipeline or a function gets the frame that the study got, with its types, the orders of its
        categories and its time zones. One that refuses it is offered plain pandas columns, then categories,
        then polars. From a file it gets what `pandas.read_csv` would give, unless its encoders list another
        spelling (`01` for 1), or it refuses or ignores that one. A value with several spellings is set to the
        commonest, and a category that a booster never saw is a blank.

        A native XGBoost `Booster` predicts with every tree, and a scikit-learn wrapper stops at its
        `best_iteration`; a file behaves as the one that saved it. Neither a `Booster` nor a file records
        `missing`: give it with `booster.set_attr(missing="-999")` or `--missing=-999`.

        Args:
            model: A scikit-learn estimator or pipeline fitted on named columns (a classifier needs
                `predict_proba`); an XGBoost, LightGBM or CatBoost model; or a function of a frame that gives
                the event's probability or the mean. By default, LightGBM trained on all observed variables.
            on: The outcome.
            event: As for `Effect`.
            treatments: Judge only these variables, which saves time on a wide table.
        """
        from askcause.questions.audit import Audit

        return cast("AuditAnswer", self.ask(Audit(on, event=event, treatments=treatments), model=model))

    def check(self, question: Question | None = None) -> "CheckAnswer":
        """Test the independences that the graph implies, and whether any failure matters for `question`.

        With a question, each edge that seems to be missing is added in every way that it could run (`->`,
        `<-`, `<->`), one at a time, and the answer says whether the default plan stays valid.
        """
        from askcause.questions.check import Check

        return cast("CheckAnswer", self.ask(Check(question)))

    def __repr__(self) -> str:
        return f"<Study of {listed(self.graph.observed)}>"

    def _run(self, work: Callable[[], Result]) -> Result:
        if self._scheduler is None and not self._table.in_dask:
            return work()
        return on_cluster(partial(_without_rows, work), self._scheduler)


def _without_rows(work: Callable[[], Result]) -> Result:
    """A fitted technique holds every row, and those must not follow the answer off a cluster."""
    result = work()
    return replace(result, fitted=None) if isinstance(result.fitted, Technique) else result


def _refuse_patterns(names: Sequence[str]) -> None:
    for name in names:
        if name.startswith("^") and name.endswith("$"):
            raise InputError(f"The tables' engine takes the name {name!r} for a pattern. Rename that column.")


def _check_options(kind: Kind, adjust: Adjust, estimator: str, model: Any) -> None:
    name, estimators = kind.question.__name__, kind.estimators
    if estimator not in estimators:
        raise InputError(f"For {name}, estimator must be {listed(estimators, 'or')}, not {estimator!r}.")
    if model is not None and not kind.takes_model:
        raise InputError(
            f"{name} trains a model of its own, so it takes no model. To see what yours says, use "
            "study.audit(model). To choose the kind of model that is trained, give Study a learner."
        )
    if not kind.takes_adjust and not (isinstance(adjust, str) and adjust == "optimal"):
        raise InputError(
            f"{name} asks many questions, and no one adjustment serves them all. Leave adjust out."
        )
