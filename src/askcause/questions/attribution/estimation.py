"""Shapley values that respect the graph: of the outcome itself (`do`), or of one model's predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.notices import Notice, condensed
from askcause.core.words import counted, listed
from askcause.data import Rows, Table
from askcause.explain import model_variables, typed_predictor, usual_model
from askcause.fit.threads import one_blas_thread
from askcause.graph.model import MixedGraph
from askcause.identify.plans import Plan
from askcause.identify.problem import check_names
from askcause.infer.blanks import leave_out_blanks
from askcause.infer.copies import mark_copies
from askcause.infer.sample import Settings, outcome_of
from askcause.questions.attribution.explainer import Credit, Explainer, codes_of
from askcause.questions.attribution.notes import (
    DEFINITIONS,
    WHICH_ERROR,
    design_notes,
    game_notes,
    related_roots,
    unseen_settings,
    world_notes,
)
from askcause.questions.attribution.orders import precedence
from askcause.questions.attribution.planned import Coalition, plan_coalitions, planned_worths, spelled
from askcause.questions.attribution.question import Attribution, AttributionResult
from askcause.questions.attribution.sampled import Sampled
from askcause.questions.attribution.structure import Slot, Structure, refuse_confounding, structure_of
from askcause.questions.attribution.summary import summarise
from askcause.questions.attribution.summed import Summed, can_sum, sum_over
from askcause.questions.attribution.variables import Variable
from askcause.questions.attribution.walks import Flowing, Joining
from askcause.questions.attribution.world import Function, Modeller, World
from askcause.questions.base import Inquiry
from askcause.report.result import tabulate

OTHER_CAUSES = "(other causes)"


def attribute(question: Attribution, inquiry: Inquiry) -> AttributionResult:
    graph, table, settings, model = inquiry.graph, inquiry.table, inquiry.settings, inquiry.model
    on, kind = question.on, question.kind
    _check(question, graph, settings, model)
    inputs = () if kind == "do" else _inputs(model, graph, table, on)
    structure = structure_of(graph, inputs or [on], on)
    if kind != "do":
        refuse_confounding(structure, kind, graph)
    plans = plan_coalitions(question, graph, structure) if structure.entangled else {}
    rows, blanks = leave_out_blanks(table.count([*structure.players, on]), [on])
    rows, copies = mark_copies(rows, [on])
    outcome, event = outcome_of(rows, on, question.event)
    variables = {name: Variable.of(rows.columns[name], rows.frame[name]) for name in structure.players}
    work = _Work(question, structure, variables, table, rows, outcome, settings)
    with one_blas_thread():
        game = work.by_plans(plans) if plans else work.by_mechanisms(inputs, model)
    credits = work.edges or [
        Credit(name, name, structure.players.index(name) if name in variables else None)
        for name in graph.observed
        if name != on
    ]
    negligible = 1e-12 * max(float(np.ptp(outcome)), abs(game.base) / 100)
    explainer = Explainer(game, variables, credits, kind == "causal", negligible, table)
    summary, explained, drawn, rough = summarise(explainer, rows, settings.seed)
    columns = tuple(row.pop("column") for row in summary)
    method = [DEFINITIONS[kind], *work.method, *game_notes(game, rows, kind, settings.seed)]
    return AttributionResult(
        question=question,
        graph=graph,
        table=tabulate(summary),
        plans={spelled(coalition): plan for coalition, plan in plans.items()},
        warnings=condensed([*graph.warnings, *rows.warnings, *blanks, *copies, *work.warnings, *rough]),
        event=event,
        method=(*method, *drawn, WHICH_ERROR, *design_notes(rows)),
        readings={name: column.reading for name, column in rows.columns.items()},
        base=game.base,
        columns=columns,
        **explained._asdict(),
        fitted=explainer,
    )


def _check(question: Attribution, graph: MixedGraph, settings: Settings, model: Any) -> None:
    check_names([question.on], graph)
    if len(graph.observed) < 2:
        raise InputError(
            f"The graph has no observed variable but {question.on}, so none to credit. Add some."
        )
    if question.kind == "do" and model is not None:
        raise InputError(
            'kind="do" explains the outcome itself, with models of its own, so it takes no model. To explain '
            'yours, use the kind "causal", "asymmetric" or "flow".'
        )
    if settings.confidence != Settings.confidence:
        raise InputError("Shares come with no interval, so confidence would change nothing. Leave it out.")


def _inputs(model: Any, graph: MixedGraph, table: Table, on: str) -> tuple[str, ...]:
    """The variables that the model reads."""
    if model is None:
        return tuple(name for name in graph.observed if name != on)
    columns = model_variables(model, table, on)
    if outside := [name for name in columns if name not in graph.observed]:
        raise InputError(
            f"The model reads {listed(outside)}, which the graph lacks or calls latent. Credit follows the "
            "graph, so add each with its causes and effects; one that has none may stand alone."
        )
    return columns


@dataclass(eq=False)
class _Work:
    """Sets up the game. It adds to `method` and `warnings` as it goes, and for flow lists the `edges`."""

    question: Attribution
    structure: Structure
    variables: Mapping[str, Variable]
    table: Table
    rows: Rows
    outcome: Floats
    settings: Settings
    method: list[str] = field(default_factory=list)
    warnings: list[Notice] = field(default_factory=list)
    edges: list[Credit] = field(default_factory=list)

    def by_plans(self, plans: Mapping[Coalition, Plan]) -> Summed:
        worths, doubts = planned_worths(plans, self.structure, self.variables, self.rows, self.settings)
        self.warnings += doubts
        self.method.append(
            f"Given the hidden causes, each of {counted(len(plans), 'distinct coalition')} has its own "
            "formula, evaluated on the table's frequencies."
        )
        return Summed(worths, precedence(self.structure, "do"))

    def by_mechanisms(self, inputs: tuple[str, ...], model: Any) -> Summed | Sampled:
        rows, kind = self.rows, self.question.kind
        modeller = Modeller(rows, self.variables, self.settings.fitter(rows))
        target = self._target(modeller, inputs, model)
        world = World(self.structure, self.variables, modeller.mechanisms(self.structure), target)
        codes = codes_of(self.variables, rows.frame, len(rows))
        self.method += world_notes(world, modeller, self.settings)
        self.warnings += unseen_settings(world, codes, rows.weight)
        if kind == "asymmetric":
            self.warnings += related_roots(world, codes, rows)
        if kind == "flow":
            self.edges = self._edges(world)
            # With no edge among the inputs, flow is the plain Shapley value.
            if world.mechanisms:
                return Sampled(world, Flowing(world), codes, rows.weight, self.settings.seed)
        before, split = precedence(self.structure, kind), kind == "causal"
        if can_sum(self.variables.values(), (self.variables[name] for name in world.read_naturally)):
            return sum_over(world, codes, rows.weight, before, split)
        return Sampled(world, Joining(world, before, split), codes, rows.weight, self.settings.seed)

    def _target(self, modeller: Modeller, inputs: tuple[str, ...], model: Any) -> Function:
        on, rows, settings = self.question.on, self.rows, self.settings
        if not inputs:
            return modeller.learnt(on, self.structure.reads(on), self.outcome)
        if model is None and settings.learner:
            self.method.append(f"The model explained is your learner's, of {on} on all the other variables.")
            return modeller.learnt(on, tuple(map(Slot, inputs)), self.outcome)
        if settings.learner and self.structure.roots == self.structure.players:
            raise InputError(
                "Your model is fitted and its inputs have no causes to model, so learner would change "
                "nothing. Leave it out."
            )
        if model is None:
            columns = [rows.columns[name] for name in inputs]
            predictor = usual_model(
                rows.frame, columns, self.outcome, rows.weight, settings.seed, counts=rows.independent
            )
            self.method.append(f"The model explained is the usual LightGBM, of {on} on all other variables.")
        else:
            predictor = typed_predictor(model, self.table, on, self.question.event, settings.seed)
            self.method.append(f"The model explained is your {predictor.description}, of {listed(inputs)}.")
        self.warnings += predictor.warnings
        return modeller.given(predictor)

    def _edges(self, world: World) -> list[Credit]:
        edges = []
        for position, (cause, effect) in enumerate(Flowing(world).links):
            end = effect or self.question.on
            edges.append(Credit(f"{cause or OTHER_CAUSES} -> {end}", cause or end, position, (cause, end)))
        return edges
