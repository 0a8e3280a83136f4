"""Plans in the words of stages, which say in a sentence what would take a path for every variable."""

from collections.abc import Collection
from typing import Literal

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.words import counted, listed
from askcause.graph.model import MixedGraph
from askcause.graph.stages import how_to_split
from askcause.identify.problem import Problem

_MOST_NAMED = 4


def in_stages(problem: Problem) -> bool:
    """Whether the stages say all: nothing is latent or held, and every treatment may cause the outcome."""
    graph = problem.graph
    if (
        not graph.stages
        or graph.latent
        or problem.held
        or problem.also_held
        or problem.outcome in graph.randomised
    ):
        return False
    return all(graph.stage_of[name] < graph.stage_of[problem.outcome] for name in problem.treatments)


def confounders(graph: MixedGraph, treatments: Collection[str]) -> frozenset[str]:
    """What every valid set holds for treatments of one stage: the earlier stages and the peers."""
    if graph.randomised.issuperset(treatments):
        return frozenset()
    *earlier, own = graph.stages[: max(graph.stage_of[name] for name in treatments)]
    return frozenset(own).difference(treatments, graph.randomised).union(*earlier)


def stage_reason(
    problem: Problem, name: str, held: bool
) -> tuple[Literal["adjusted", "barred", "unneeded"], str]:
    """A variable's role and reason, where the plan does or does not hold it fixed."""
    graph, outcome = problem.graph, problem.outcome
    stage, last = graph.stage_of[name], graph.stage_of[outcome]
    if held:
        return "adjusted", _why_held(problem, name)
    if name not in problem.consequences:
        why = (
            f"it only helps to predict {outcome}" if stage < last else f"it comes too late to cause {outcome}"
        )
        return "unneeded", f"No bias comes of leaving it out: {why}"
    if stage < last:
        between = f"It is in a stage between {listed(problem.treatments, 'or')} and {outcome}"
        return "barred", f"{between}: holding it fixed would hide the part of the effect that passes it"
    if stage == last:
        peer = f"It follows the treatment and is a peer of {outcome} in stage {last}"
        return "barred", f"{peer}: holding it fixed would let a hidden cause of the two pass for an effect"
    return "barred", f"It is in a stage after {outcome}: holding a consequence fixed would distort the effect"


def _why_held(problem: Problem, name: str) -> str:
    graph, outcome, stage = problem.graph, problem.outcome, problem.graph.stage_of[name]
    causes = sorted({*problem.treatments, *problem.mediators} - graph.randomised)
    for cause in sorted(causes, key=graph.stage_of.__getitem__):
        if graph.stage_of[cause] > stage:
            return f"It is in a stage before {cause}, so it may cause both that and {outcome}"
        if graph.stage_of[cause] == stage and name not in graph.randomised:
            return f"It is held as it is: {cause}, its peer in stage {stage}, may share a hidden cause"
    if stage >= graph.stage_of[outcome]:
        return f"It is randomised, and comes too late to cause {outcome}: holding it fixed does no harm"
    randomised = "it" if name in graph.randomised else "the treatment"
    return f"Since {randomised} is randomised, it only helps to predict {outcome}, which narrows the interval"


def stage_assumptions(graph: MixedGraph, treatments: Collection[str], held: Collection[str]) -> list[str]:
    """What a plan takes from the stages. It names no variable, so that the plans of one answer share it."""
    assumptions = {
        "Nothing unrecorded causes variables of two different stages.": graph.stages and not graph.latent,
        "The treatment's peers, the others of its stage, are held as they are. If it changes one, that "
        "part of its effect is left out: split the stage to count it.": _peers(graph, treatments, held),
    }
    return [assumption for assumption, made in assumptions.items() if made]


def stage_method(graph: MixedGraph, treatments: Collection[str], held: Collection[str]) -> str | None:
    """An adjustment for whole stages in one sentence; None for any other."""
    numbers = {graph.stage_of.get(name) for name in treatments}
    if len(numbers) > 1 or not (number := numbers.pop()):
        return None
    earlier = [name for stage in graph.stages[: number - 1] for name in stage]
    peers = _peers(graph, treatments, held)
    if not held or not set(earlier).issubset(held):
        return None
    span = {2: "stage 1", 3: "stages 1 and 2"}.get(number, f"stages 1 to {number - 1}")
    adjusted = [f"{span} ({_some(earlier)})"] * bool(earlier)
    if others := sorted(set(held).difference(earlier, peers)):
        adjusted.append(listed(others))
    steps = [f"adjust for {' and for '.join(adjusted)}"] * bool(adjusted)
    steps += [f"hold the peers in stage {number} ({_some(peers)}) as they are"] * bool(peers)
    sentence = ", and ".join(steps)
    return f"{sentence[0].upper()}{sentence[1:]}."


def check_mediators(problem: Problem) -> None:
    """Stages split an effect only at all that lies from the treatment up to the end of some later stage."""
    graph, [treatment], mediators = problem.graph, problem.treatments, problem.mediators
    first, last = graph.stage_of[treatment], graph.stage_of[problem.outcome]
    for name in (name for name in mediators if not first < graph.stage_of[name] < last):
        split = how_to_split(graph, treatment, name) or how_to_split(graph, name, problem.outcome)
        raise InputError(
            f"A mediator must be in a stage between {treatment} (stage {first}) and {problem.outcome} (stage "
            f"{last}). {split or f'{name} is in stage {graph.stage_of[name]}: move it, or leave it out.'}"
        )
    latest = max((graph.stage_of[name] for name in mediators if name not in graph.randomised), default=first)
    passed = [name for stage in graph.stages[first:latest] for name in stage]
    others = [name for name in passed if name not in mediators and name not in graph.randomised]
    if not others:
        return
    move = f"Split stage {latest}, if" if latest == first + 1 else "Reorder the stages, if"
    raise NotIdentifiable(
        f"These stages do not split {problem.subject} at {listed(mediators)} alone. Beside or before that, "
        f"{treatment} may also act through {listed(others)}, and the data cannot tell those ways apart.",
        [
            f"Add {listed(others)} to the mediators: through={sorted([*mediators, *others])}.",
            f"{move} {listed(mediators)} can come before {listed(others)}.",
        ],
    )


def _peers(graph: MixedGraph, treatments: Collection[str], held: Collection[str]) -> list[str]:
    """Those of `held` that a treatment would cause, were it a stage earlier."""
    numbers = sorted({graph.stage_of[name] for name in treatments}) if graph.stages else []
    together = (name for number in numbers for name in graph.stages[number - 1])
    return [name for name in together if name in held and name not in graph.randomised]


def _some(names: Collection[str]) -> str:
    return listed(names) if len(names) <= _MOST_NAMED else counted(len(names), "variable")
