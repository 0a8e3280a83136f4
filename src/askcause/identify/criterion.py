"""Which sets of covariates are valid: the complete adjustment criterion, and searches within it."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from askcause.graph.model import Mark, MixedGraph, Path
from askcause.graph.projection import project
from askcause.graph.separation import Walks, minimal_separator, open_path
from askcause.graph.surgery import without_effects


@dataclass(frozen=True)
class BackDoor:
    """The paths that would be mistaken for the effect of `causes` on `effects`. `held` stays fixed."""

    graph: MixedGraph
    causes: tuple[str, ...]
    effects: tuple[str, ...]
    held: tuple[str, ...] = ()

    @cached_property
    def on_the_way(self) -> frozenset[str]:
        """The variables after the causes on their causal paths, the effects included."""
        upstream = Walks(self.graph, self.effects, self.causes, only=Mark.ARROW).reached
        return (
            self.graph.descendants(self.causes)
            .intersection([*upstream, *self.effects])
            .difference(self.causes)
        )

    @cached_property
    def forbidden(self) -> frozenset[str]:
        return self.graph.descendants(self.on_the_way).union(self.causes, self.effects)

    @cached_property
    def cut(self) -> MixedGraph:
        """The graph without the first edge of each causal path: all that is left open in it is bias."""
        return without_effects(self.graph, self.causes, on=self.on_the_way)

    def open_path(self, covariates: frozenset[str]) -> Path | None:
        return open_path(self.cut, self.causes, self.effects, covariates.union(self.held))


@dataclass(frozen=True)
class Criterion:
    """A valid set holds all of `required`, adds only from `allowed`, and closes all `doors`."""

    doors: tuple[BackDoor, ...]
    required: frozenset[str]
    allowed: frozenset[str]

    @classmethod
    def closing(cls, *doors: BackDoor, required: Iterable[str], barred: frozenset[str]) -> "Criterion":
        allowed = frozenset(doors[0].graph.observed).difference(barred, *(door.forbidden for door in doors))
        return cls(doors, frozenset(required), allowed)

    def open_path(self, covariates: frozenset[str]) -> Path | None:
        return next((path for door in self.doors if (path := door.open_path(covariates))), None)

    def holds(self, covariates: frozenset[str]) -> bool:
        return self.required <= covariates <= self.allowed and self.open_path(covariates) is None

    @cached_property
    def widest(self) -> frozenset[str]:
        """The allowed ancestors. If any set is valid, this one is."""
        ends = [name for door in self.doors for name in door.causes + door.effects + door.held]
        return (self.doors[0].graph.ancestors([*ends, *self.required]) & self.allowed) | self.required

    @cached_property
    def can_be_met(self) -> bool:
        return self.holds(self.widest)

    def minimal(self) -> frozenset[str]:
        """A valid set from which nothing can be dropped. There must be a valid set."""
        if len(self.doors) > 1:
            spare = sorted(self.widest - self.required)
            return self.required | trimmed(spare, lambda kept: self.holds(self.required | kept))
        [door] = self.doors
        required = self.required.union(door.held)
        found = minimal_separator(
            door.cut, door.causes, door.effects, required=required, allowed=self.allowed
        )
        assert found is not None
        return found.difference(door.held)

    def optimal(self) -> frozenset[str]:
        """The valid set that says most about the effects and least about the causes (Runge, 2021).

        It holds the parents of the variables on the causal paths, and those that hidden causes chain to
        them, with their own parents. There must be a valid set.
        """
        graph = self.doors[0].graph
        seen = project(graph, graph.observed)
        causes = {name for door in self.doors for name in door.causes}
        tied = Walks(graph, causes, self.widest, self.widest).reached
        harmless = self.widest | self.allowed.difference(tied)
        targets = (
            frozenset().union(*(door.on_the_way.union(door.effects) for door in self.doors)) - graph.latent
        )
        district = seen.district(targets, harmless)
        found = ((district | seen.parents_of(district)) & self.allowed) | self.required
        return found if self.holds(found) else self.widest

    def valid_sets(self) -> Iterator[frozenset[str]]:
        """Every valid set once, the lean ones first. Each costs at most one search per variable."""
        waiting = deque([iter([self])])
        while waiting:
            narrower = next(waiting[0], None)
            if narrower is None:
                waiting.popleft()
            elif narrower.can_be_met:
                found = narrower.minimal()
                yield found
                waiting.appendleft(narrower._lacking_some(found))
                waiting.append(narrower._adding_to(found))

    def _lacking_some(self, found: frozenset[str]) -> Iterator["Criterion"]:
        """Criteria that share out the sets which lack a member of `found`."""
        members = sorted(found - self.required)
        for place, name in enumerate(members):
            yield replace(self, required=self.required.union(members[:place]), allowed=self.allowed - {name})

    def _adding_to(self, found: frozenset[str]) -> Iterator["Criterion"]:
        """Criteria that share out the sets which hold `found` and more."""
        others = sorted(self.allowed - found, key=lambda name: (name not in self.widest, name))
        for place, name in enumerate(others):
            yield replace(self, required=found | {name}, allowed=self.allowed.difference(others[:place]))


@dataclass(frozen=True)
class StagedCriterion(Criterion):
    """The criterion for treatments of one stage, which needs no search of the stages' many edges.

    A set is valid just when it holds all the `confounders` and nothing that follows the treatments.
    """

    confounders: frozenset[str]

    def holds(self, covariates: frozenset[str]) -> bool:
        return self.required | self.confounders <= covariates <= self.allowed

    def minimal(self) -> frozenset[str]:
        return self.required | self.confounders

    def optimal(self) -> frozenset[str]:
        """Every allowed ancestor of the outcome is a parent of it."""
        return self.widest


def trimmed(names: Sequence[str], enough: Callable[[frozenset[str]], bool]) -> frozenset[str]:
    """A part of `names` that is still `enough`. Ever smaller blocks are dropped, the first names first."""
    kept = frozenset(names)
    blocks = [names] if names else []
    while blocks:
        block = blocks.pop()
        if enough(kept.difference(block)):
            kept = kept.difference(block)
        elif half := len(block) // 2:
            blocks += [block[half:], block[:half]]
    return kept
