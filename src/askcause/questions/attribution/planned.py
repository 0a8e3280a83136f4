"""`do` shares where hidden causes leave no one formula for all coalitions: each gets a plan of its own."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.kinds import Floats
from askcause.core.notices import Notice
from askcause.core.progress import tracked
from askcause.core.words import listed
from askcause.data.rows import Rows
from askcause.graph.model import MixedGraph
from askcause.identify.plans import Plan
from askcause.infer.formula.evaluation import Evaluation, Records
from askcause.infer.formula.technique import MOST_LEVERAGE_OF_EMPTY_CELLS
from askcause.infer.sample import Sample, Settings, draw_sample
from askcause.questions.attribution.orders import members
from askcause.questions.attribution.question import Attribution
from askcause.questions.attribution.structure import Structure
from askcause.questions.attribution.summed import MOST_CELLS, MOST_PLAYERS, can_sum
from askcause.questions.attribution.variables import Variable
from askcause.questions.base import plan
from askcause.questions.effect.question import Effect

Coalition = tuple[str, ...]


def spelled(coalition: Sequence[str]) -> str:
    return f"{{{', '.join(coalition)}}}"


def plan_coalitions(question: Attribution, graph: MixedGraph, structure: Structure) -> dict[Coalition, Plan]:
    """A plan for each distinct question. The small coalitions come first, so that a refusal names one."""
    plans, players = {}, structure.players
    for size in range(1, len(players) + 1):
        if size > 1 and len(players) > MOST_PLAYERS:
            raise _beyond_counting(structure, f"there are {len(players)} variables")
        for coalition in itertools.combinations(sorted(players), size):
            if _effective(coalition, structure, question.on) != coalition:
                continue
            try:
                plans[coalition] = plan(Effect(list(coalition), question.on, event=question.event), graph)
            except NotIdentifiable as refusal:
                raise NotIdentifiable(
                    f"The shares need the worth of the coalition {spelled(coalition)}: what {question.on} "
                    f"would be if that were set. {refusal.reason}",
                    refusal.remedies,
                ) from None
    return plans


def planned_worths(
    plans: Mapping[Coalition, Plan],
    structure: Structure,
    variables: Mapping[str, Variable],
    rows: Rows,
    settings: Settings,
) -> tuple[Floats, list[Notice]]:
    """The array of worths that `Summed` takes, and what is doubtful in it."""
    if continuous := [name for name, variable in variables.items() if not variable.discrete]:
        raise _beyond_counting(structure, f"{listed(continuous)} can take many values")
    if not can_sum(variables.values()):
        raise _beyond_counting(structure, "the variables have too many values together")
    if settings.learner:
        raise InputError(
            "With these hidden causes each coalition's formula is evaluated on frequencies, and no "
            "model is trained. Leave learner out."
        )
    found: dict[Coalition, Floats] = {}
    warnings: list[Notice] = []
    for coalition in tracked(plans, "Evaluating coalitions"):
        sample = draw_sample(plans[coalition], rows, settings)
        found[coalition] = _means(sample, variables, warnings)
    worths = np.empty([variable.size + 1 for variable in variables.values()])
    for inside in members(len(variables)):
        coalition = _effective(
            list(itertools.compress(variables, inside)), structure, sample.plan.estimand.on
        )
        place = tuple(slice(-1) if member else slice(-1, None) for member in inside)
        worths[place] = (
            found[coalition] if coalition else np.average(sample.outcome, weights=sample.rows.weight)
        )
    return worths, warnings


def _effective(coalition: Sequence[str], structure: Structure, outcome: str) -> Coalition:
    """The members that still have a causal path to the outcome once the others are set."""
    free = structure.seen.ancestors([outcome], frozenset(structure.order).difference(coalition))
    return tuple(sorted(structure.seen.parents_of(free).intersection(coalition)))


def _means(sample: Sample, variables: Mapping[str, Variable], warnings: list[Notice]) -> Floats:
    """The mean outcome at each setting of the plan's treatments, ready to broadcast over all the players."""
    records, estimand = Records(sample), sample.plan.estimand
    evaluation = Evaluation(records)
    distribution = evaluation.of(sample.plan.formula, {})
    names, shape = list(distribution.names), distribution.values.shape
    # A setting matters as far as the table's rows have it.
    often = np.bincount(records.cells(names), records.weight, distribution.values.size).reshape(shape)
    on = names.index(estimand.on)
    gradient = np.stack([np.zeros_like(often.sum(on)), often.sum(on) / often.sum()], axis=on)
    distribution.pull(gradient)
    lack = (
        f"The coalition {spelled(estimand.treatments)} needs rows where {evaluation.empty}, and "
        "the table has none"
    )
    if evaluation.empty.leverage > MOST_LEVERAGE_OF_EMPTY_CELLS:
        raise InputError(
            f"{lack}, so the shares would be largely a guess. Merge rare values, or get more rows."
        )
    if evaluation.empty.leverage:
        warnings.append(Notice("overlap", f"{lack}. The frequencies of the whole table stand in."))
    means = np.asarray(records.least + records.span * distribution.values.take(1, on))
    names.remove(estimand.on)
    for axis, name in enumerate(names):
        means = means.take([records.values[name].index(value) for value in variables[name].values], axis)
    means = means.transpose([names.index(name) for name in variables if name in names])
    return np.reshape(means, [variable.size if name in names else 1 for name, variable in variables.items()])


def _beyond_counting(structure: Structure, obstacle: str) -> InputError:
    parent, child = structure.entangled[0]
    return InputError(
        f"Hidden causes link {parent} to {child}, which it also affects directly, so each coalition needs a "
        f"formula of its own. That works for up to {MOST_PLAYERS} discrete variables with {MOST_CELLS:,} "
        f"settings, but {obstacle}. Cut numbers into bands, merge rare values, or ask for Drivers."
    )
