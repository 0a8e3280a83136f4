"""The complete identification algorithm (Tian and Pearl, 2002; Shpitser and Pearl, 2006).

The effect is a product with one factor for each district, a group of variables that hidden causes chain
together. A context is never a consequence of the treatment, so a conditional effect is the effect on outcome
and context together, over the context's own probability. That is all that the conditional algorithm adds.
"""

from collections.abc import Iterable, Iterator
from functools import cached_property

from askcause.graph.model import Mark, Path
from askcause.graph.projection import project
from askcause.graph.separation import Walks
from askcause.graph.surgery import without_effects
from askcause.identify.algebra import product, summed
from askcause.identify.covariates import treatment_reasons
from askcause.identify.criterion import trimmed
from askcause.identify.formula import Formula, P, averaged
from askcause.identify.plans import Plan
from askcause.identify.problem import Problem
from askcause.identify.reasons import Reason, question_reasons


def general_plan(problem: Problem) -> Plan | None:
    core, asked = problem.ancestral, problem.estimand.variables
    if Identification(core, core.dag.observed).hedge:
        return None
    # Each variable that the formula can do without makes its cells better filled. The far ones go first.
    nearest_first = Walks(core.dag, asked).reached
    others = [name for name in reversed(nearest_first) if name not in core.dag.latent]
    needed = trimmed(others, lambda kept: not Identification(core, kept.union(asked)).hedge)
    formula = Identification(core, needed.union(asked)).formula()
    return Plan.of(problem, "general", formula, _reasons(problem, formula), covariates=problem.context)


class Identification:
    """The algorithm at work on one question, when only the variables `shown` are observed."""

    def __init__(self, problem: Problem, shown: Iterable[str]) -> None:
        self.problem = problem
        self.seen = project(problem.dag, shown)
        self.targets = frozenset([problem.outcome, *problem.context])
        self.nodes = self.seen.ancestors(self.targets, frozenset(self.seen.parents))
        self.upstream = self.seen.ancestors(self.targets, self.nodes.difference(problem.treatments))

    @cached_property
    def hedge(self) -> frozenset[str]:
        """Variables so tied by hidden causes that no formula exists; none if one does."""
        tied = self.seen.district(self.nodes.intersection(self.problem.treatments), self.nodes)
        for district in self._districts(self.upstream & tied):
            *_, (_, ancestors) = self._narrowing(district)
            if ancestors != district:
                return ancestors
        return frozenset()

    def hedge_path(self) -> Path:
        """The chain of hidden causes from a treatment to a variable that it affects directly."""
        dag, hedge = self.problem.dag, self.hedge
        treatments = hedge.intersection(self.problem.treatments)
        chains = without_effects(dag, frozenset(dag.observed))
        paths = [
            Walks(chains, [treatment], colliders=hedge).nearest(
                {name for name in hedge - treatments if treatment in self.seen.parents[name]}
            )
            for treatment in sorted(treatments)
        ]
        return min(filter(None, paths), key=lambda path: len(path.edges))

    def formula(self) -> Formula:
        """P(outcome | do(treatments), context). There must be no hedge."""
        context, fixed = self.problem.context, self.problem.treatments + self.problem.context
        factors = [self._factor(district) for district in self._districts(self.upstream)]
        joint = summed(self.upstream - self.targets, product(factors))
        effect = product([joint], [P(context)] if context else [])
        return averaged(effect, P(tuple(sorted(effect.free.difference(self.targets, fixed))), fixed))

    def _districts(self, within: frozenset[str]) -> Iterator[frozenset[str]]:
        done: frozenset[str] = frozenset()
        for name in self._order:
            if name in within and name not in done:
                district = self.seen.district([name], within)
                done |= district
                yield district

    def _narrowing(self, district: frozenset[str]) -> Iterator[tuple[frozenset[str], frozenset[str]]]:
        """Ever smaller districts around `district`, each with the part of it that is ancestral to it."""
        ancestors = self.nodes
        while True:
            around = self.seen.district(district, ancestors)
            ancestors = self.seen.ancestors(district, around)
            yield around, ancestors
            if ancestors in (district, around):
                return

    def _factor(self, district: frozenset[str]) -> Formula:
        """The probability of `district` when all other variables are set."""
        (around, within), *steps = self._narrowing(district)
        factor = summed(
            around - within, product(self._observed(name) for name in self._order if name in around)
        )
        for around, ancestors in steps:
            # Each step conditions within the factor so far, not within the observed distribution.
            order = [name for name in self._order if name in within]
            places = [place for place, name in enumerate(order) if name in around]
            conditionals = product(
                [summed(order[place + 1 :], factor) for place in places],
                [summed(order[place:], factor) for place in places],
            )
            factor, within = summed(around - ancestors, conditionals), ancestors
        return factor

    def _observed(self, name: str) -> P:
        """P(name | all before it), without the conditions that the graph makes idle."""
        district = self.seen.district_so_far(name, self._order)
        return P((name,), tuple(sorted((district | self.seen.parents_of(district)) - {name})))

    @cached_property
    def _order(self) -> list[str]:
        return [name for name in self.problem.time_order if name in self.nodes]


def _reasons(problem: Problem, formula: Formula) -> dict[str, Reason]:
    upstream = Walks(problem.dag, [problem.outcome, *problem.context], only=Mark.ARROW)
    reasons = dict.fromkeys(
        problem.graph.nodes, Reason("unneeded", f"It is not a cause of {problem.outcome}")
    )
    for name in upstream.reached:
        reasons[name] = (
            Reason("used", "The formula needs it, and averages over it; it lies on", upstream.path_from(name))
            if name in formula.variables
            else Reason(
                "unneeded", "The formula holds without it, though it lies on", upstream.path_from(name)
            )
        )
    return reasons | question_reasons(problem) | treatment_reasons(problem)
