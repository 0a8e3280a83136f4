"""A graph from an order in time.

A variable may cause every variable of a later stage. Those of one stage, its peers, may share hidden causes
and do not cause each other. Nothing hidden links two stages, and a randomised variable has no causes.
"""

import shlex
from collections.abc import Collection, Iterable, Mapping, Sequence
from collections.abc import Set as AbstractSet

from askcause.core.errors import InputError
from askcause.core.words import listed, suggestion
from askcause.graph.draft import Draft, check_limit, refusal
from askcause.graph.model import Edge, Mark, MixedGraph
from askcause.graph.syntax import quoted

MOST_STAGED = 1_000
_MOST_SUGGESTED = 60

Placed = tuple[str, int | None]
"""A name, and the line of text that gave it."""


def add_stage(draft: Draft, names: Sequence[Placed], line: int | None = None) -> None:
    number = len(draft.stages) + 1
    if not names:
        after = f", after {listed(draft.stages[-1], most=4)}," if draft.stages else ""
        raise refusal(f"Stage {number}{after} is empty. Name its variables, or remove it.", line)
    stage: list[str] = []
    draft.stages.append(stage)
    for name, at in names:
        if name in draft.nodes:
            first = next(place for place, others in enumerate(draft.stages, 1) if name in others)
            raise refusal(
                f"{name} is in stage {number} twice. Name it once."
                if first == number
                else f"{name} is in stage {first} and again in stage {number}. Keep it in the stage in which "
                "it gets its value.",
                at,
            )
        draft.add_node(name, at)
        check_limit(len(draft.nodes), MOST_STAGED, "variables in stages")
        stage.append(name)


def draft_of_stages(stages: object, randomised: Iterable[str]) -> Draft:
    """From lists of names. A name alone is a stage of one."""
    if isinstance(stages, str | Mapping | AbstractSet) or not isinstance(stages, Iterable):
        hint = " For text, use Graph.parse." if isinstance(stages, str) else ""
        raise InputError(
            "Stages are a list of lists of names, earliest first, as in [['Age', 'Sex'], ['Drug']], "
            f"not a {type(stages).__name__}.{hint}"
        )
    draft = Draft(in_stages=True, randomised=set(randomised))
    for number, stage in enumerate(stages, 1):
        names = list(stage) if isinstance(stage, Iterable) and not isinstance(stage, str) else [stage]
        for name in (name for name in names if not isinstance(name, str | int)):
            raise InputError(f"Stage {number} holds {name!r}, which is not a column's name.")
        ordered = sorted(map(str, names)) if isinstance(stage, AbstractSet) else map(str, names)
        add_stage(draft, [(name, None) for name in ordered])
    check_stages(draft)
    return draft


def check_stages(draft: Draft, line: int | None = None) -> None:
    if len(draft.stages) < 2:
        raise refusal(
            f"There is {'only one' if draft.stages else 'no'} stage, so nothing could cause anything. Put "
            "the variables in time order, in two stages or more, as in stages { Age Sex; Drug; Cure }.",
            line,
        )
    for name in sorted(draft.randomised - draft.nodes):
        hint = suggestion(name, sorted(draft.nodes)) or " Put it in the stage in which it was assigned."
        raise InputError(f"randomised names {name!r}, which is in no stage.{hint}")


def edges_of(stages: Sequence[Sequence[str]], randomised: Collection[str]) -> tuple[Edge, ...]:
    """All the edges that the stages allow, sorted."""
    place = dict(sorted((name, at) for at, stage in enumerate(stages) for name in stage))
    caused = [(name, at) for name, at in place.items() if name not in randomised]
    tail, arrow = Mark.TAIL, Mark.ARROW
    return tuple(
        Edge(a, b, tail if at_a < at_b else arrow, arrow)
        for a, at_a in place.items()
        for b, at_b in caused
        if at_a < at_b or (at_a == at_b and a < b and a not in randomised)
    )


def how_to_split(graph: MixedGraph, a: str, b: str) -> str:
    """A sentence for two variables of one stage, and otherwise nothing."""
    if a not in graph.stage_of or graph.stage_of[a] != graph.stage_of.get(b):
        return ""
    return (
        f"{a} and {b} are peers in stage {graph.stage_of[a]}: they may share hidden causes, and do not cause "
        "each other. If one comes first, split that stage."
    )


def stages_wanted(columns: Sequence[str], *, command: bool = False) -> str:
    """Two lines for someone who gave a table and no graph, in Python or to a `command`."""
    names = [quoted(name) for name in columns]
    cut = f" (here are {_MOST_SUGGESTED} of the {len(names):,})" * (len(names) > _MOST_SUGGESTED)
    if len(names) < 2:
        names = ["Age", "Drug", "Cure"]
    text = f"stages {{ {' '.join(names[:-1][: _MOST_SUGGESTED - 1])}; {names[-1]} }}"
    return (
        f"A table alone cannot tell causes from effects, so give a graph. Put the columns{cut} in time "
        "order, with ; between earlier and later ones. End with the outcome, and leave out identifiers. "
        "Start from this:\n" + (f"--graph {shlex.quote(text)}" if command else f"Study(data, {text!r})")
    )


def places(graph: MixedGraph) -> dict[str, str]:
    """For each name in stages, a sentence to add to a message: ` The graph has it in stage 2, after Age.`"""
    return {
        name: f" The graph has it in stage {number}{f', after {stage[at - 1]}' if at else ''}."
        for number, stage in enumerate(graph.stages, 1)
        for at, name in enumerate(stage)
    }
