"""The plan for bounds, where no formula gives the effect: the graph's instruments, and what they need.

Bounds ask less of an instrument than a local effect does. It need not cause the treatment; it must only say
nothing, given the covariates, of what the outcome would be under each treatment.
"""

from collections.abc import Collection
from functools import cached_property

from askcause.core.errors import InputError
from askcause.core.words import listed
from askcause.graph.model import Path
from askcause.graph.projection import project
from askcause.graph.separation import Walks, minimal_separator, open_path
from askcause.graph.surgery import without_effects
from askcause.identify.covariates import treatment_reasons
from askcause.identify.formula import P
from askcause.identify.plans import Plan
from askcause.identify.problem import Problem
from askcause.identify.reasons import Reason, question_reasons

MOST_TRIED = 30


def bounds_plan(problem: Problem) -> Plan:
    [treatment], outcome, search = problem.treatments, problem.outcome, _Search(problem)
    instruments = search.instruments()
    covariates = tuple(sorted(search.covariates(instruments))) if instruments else ()
    spare = (
        "The bounds hold without it" if instruments else "It is no instrument, so the bounds do not use it"
    )
    reasons = dict.fromkeys(problem.graph.nodes, Reason("unneeded", spare)) | question_reasons(problem)
    for name in covariates:
        if path := search.leak(instruments, set(covariates) - {name}):
            reasons[name] = Reason(
                "adjusted", "The instrument is one only with it held fixed, to close", path
            )
        else:
            reasons[name] = Reason("adjusted", "Bounds found within its values can only be narrower")
    for name in instruments:
        text = f"It goes with {outcome} only through {treatment}, which it is tied to by"
        reasons[name] = Reason("instrument", text, search.tie(name, {*instruments, *covariates}))
    if problem.graph.kind == "dag":
        reasons |= treatment_reasons(problem)
    shown = P((treatment, outcome), (*instruments, *covariates))
    return Plan.of(problem, "bounds", shown, reasons, covariates=covariates)


def unused_structure(plan: Plan) -> list[str]:
    """Why the graph may allow narrower bounds than the plan's; nothing where it cannot."""
    graph, [treatment], outcome = plan.graph, plan.estimand.treatments, plan.estimand.on
    if graph.kind != "dag":
        other = " (PossibleEffects does use them)" * (graph.kind == "pdag")
        return [f"they make no use of the arrows of a partly directed graph{other}"]
    if graph.selected:
        return ["they do not use all that the graph says of how the rows were selected"]
    seen = project(graph, graph.observed)
    others = seen.ancestors([outcome], frozenset(graph.observed)) - {treatment, outcome}
    # The programme is sharp for the graph in which each of these has every arrow that its role allows.
    free = seen.parents[outcome] - graph.descendants([treatment])
    if plan.instruments:
        free = seen.parents[treatment] & free.intersection(plan.covariates).union(plan.instruments)
        free |= others - graph.descendants(plan.instruments) - seen.ancestors([outcome], others - free)
    if unused := sorted(others - free):
        return [f"they do not use all that the graph says of {listed(unused)}"]
    if outcome not in seen.spouses[treatment]:
        return [f"they do not use that no hidden cause joins {treatment} and {outcome} directly"]
    return []


class _Search:
    def __init__(self, problem: Problem) -> None:
        self.problem = problem
        self.cut = without_effects(problem.dag, problem.treatments)
        self.held = frozenset(problem.held)

    @cached_property
    def allowed(self) -> frozenset[str]:
        problem = self.problem
        return frozenset(problem.dag.observed).difference(problem.consequences, self.held, [problem.outcome])

    def instruments(self) -> tuple[str, ...]:
        """Those nearest the treatment first, while each adds something and all hold together."""
        problem, found = self.problem, list[str]()
        if problem.graph.kind != "dag" or problem.dag.selected & problem.consequences:
            return ()
        named = problem.adjust if isinstance(problem.adjust, tuple) else ()
        beside = {*named, *(edge.b for edge in self.cut.edges_at[problem.outcome])}
        near = Walks(self.cut, problem.treatments, colliders=self.allowed | self.held).reached
        for name in [name for name in near if name in self.allowed and name not in beside][:MOST_TRIED]:
            needed = self._fewest([*found, name])
            if needed is not None and self.tie(name, needed.union(found)):
                found.append(name)
        return tuple(sorted(found))

    def covariates(self, instruments: Collection[str]) -> frozenset[str]:
        """By default all that bears on the outcome, unless holding that fixed leaves an instrument idle."""
        problem, fewest = self.problem, self._fewest(instruments)
        assert fewest is not None
        if isinstance(problem.adjust, tuple):
            return self._checked(instruments, frozenset(problem.adjust) | self._required(instruments), fewest)
        ancestors = problem.dag.ancestors([problem.outcome, *instruments, *self.held, *fewest])
        widest = (ancestors & self.allowed).difference(instruments)
        bearing = Walks(self.cut, [problem.outcome], widest | self.held, ancestors).reached
        rich = fewest | widest.intersection(bearing)
        serves = not self.leak(instruments, rich) and all(self.tie(name, rich) for name in instruments)
        return rich if serves and problem.adjust == "optimal" else fewest

    def leak(self, instruments: Collection[str], covariates: Collection[str]) -> Path | None:
        """A path to the outcome beside the treatment's effect."""
        return open_path(self.cut, instruments, [self.problem.outcome], self.held.union(covariates))

    def tie(self, name: str, given: Collection[str]) -> Path | None:
        return open_path(self.cut, [name], self.problem.treatments, self.held.union(given) - {name})

    def _required(self, instruments: Collection[str]) -> frozenset[str]:
        return frozenset(self.problem.also_held).difference(instruments)

    def _fewest(self, instruments: Collection[str]) -> frozenset[str] | None:
        required = self.held | self._required(instruments)
        found = minimal_separator(
            self.cut, instruments, [self.problem.outcome], required=required, allowed=self.allowed
        )
        return None if found is None else found - self.held

    def _checked(
        self, instruments: Collection[str], named: frozenset[str], fewest: frozenset[str]
    ) -> frozenset[str]:
        advice = f"A valid set is adjust={sorted(fewest)}; leave adjust out to have one chosen."
        if barred := sorted(named - self.allowed - self.held):
            raise InputError(
                f"Bounds need covariates that precede the treatment, not {listed(barred)}. {advice}"
            )
        if path := self.leak(instruments, named):
            raise InputError(
                f"Adjusting for {listed(sorted(named)) or 'nothing'} leaves the path {path} open, so "
                f"{path.nodes[0]} would be no instrument. {advice}"
            )
        return named
