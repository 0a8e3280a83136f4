"""Walks that turn background rows into the explained ones step by step, and say whom each step credits."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Protocol, TypeAlias

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.questions.attribution.orders import draw_pairs
from askcause.questions.attribution.structure import Slot
from askcause.questions.attribution.world import SMALL_MODEL_PRICE, State, World

Link: TypeAlias = tuple[str | None, str | None]
"""A cause and its effect. A cause of None is the effect's own noise; an effect of None is the model."""


class Side(NamedTuple):
    """One end of a walk: rows as they are, and the noise that makes them so."""

    state: State
    noises: Mapping[str, Floats]


class Step(NamedTuple):
    """The columns `credited` gain the change in the explained function. A step `aside` is taken back."""

    inputs: Floats
    credited: Sequence[int]
    aside: bool = False


class Walk(Protocol):
    @property
    def width(self) -> int:
        """How many columns are credited."""

    @property
    def cost(self) -> float:
        """About how long one walk takes, in predictions of the explained function."""

    def draw(self, pairs: int, rng: np.random.Generator) -> Ints:
        """Pairs of orders."""

    def steps(self, order: Ints, start: Side, end: Side) -> Iterator[Step]: ...


@dataclass(frozen=True, eq=False)
class Joining:
    """Players are set one after another, and whatever is not yet set follows its mechanism.

    With `split`, each player's direct part comes after all the shares.
    """

    world: World
    before: Mask
    split: bool

    @property
    def width(self) -> int:
        return len(self.before) * (1 + self.split)

    @property
    def cost(self) -> float:
        structure = self.world.structure
        # A descendant is still unset in half of all orders, or in every one that puts causes first.
        knock_ons = sum(map(len, structure.ancestors.values())) * (1 if self.before.any() else 0.5)
        steps = len(self.before) + self.split * len(structure.seen.parents_of(structure.players))
        return steps + knock_ons * SMALL_MODEL_PRICE / self.world.target.price

    def draw(self, pairs: int, rng: np.random.Generator) -> Ints:
        return draw_pairs(self.before, pairs, rng)

    def steps(self, order: Ints, start: Side, end: Side) -> Iterator[Step]:
        target, names = self.world.target, list(self.world.variables)
        state, done = dict(start.state), set()
        for player in order.tolist():
            slot, direct = Slot(names[player]), [len(names) + player] * self.split
            state[slot] = end.state[slot]
            done.add(slot.name)
            alone = target.inputs(state)
            if not self._spread(state, slot, done, start.noises):
                yield Step(alone, [player, *direct])
                continue
            if self.split:
                yield Step(alone, direct, aside=True)
            yield Step(target.inputs(state), [player])

    def _spread(self, state: State, slot: Slot, done: set[str], noises: Mapping[str, Floats]) -> bool:
        """Pass a change on to all that follows from it, and say whether anything does."""
        changed = {slot}
        for name, mechanism in self.world.mechanisms.items():
            matters = name not in done or name in self.world.read_naturally
            if matters and not changed.isdisjoint(mechanism.function.reads):
                slots = [Slot(name, natural=True)] + [Slot(name)] * (name not in done)
                state.update(dict.fromkeys(slots, mechanism.value(state, noises[name])))
                changed.update(slots)
        return len(changed) > 1


@dataclass(frozen=True, eq=False)
class Flowing:
    """A depth-first search carries each source's change along every path to the model.

    A variable sees a cause's new value only once it has come down their edge. An order ranks the edges, and
    then the variables, whose ranks say when their own noise changes.
    """

    world: World

    @cached_property
    def links(self) -> list[Link]:
        mechanisms = self.world.mechanisms
        return [
            *((slot.name, name) for name in mechanisms for slot in mechanisms[name].function.reads),
            *((slot.name, None) for slot in sorted(self.world.target.reads)),
            *((None, name) for name in mechanisms),
        ]

    @property
    def width(self) -> int:
        return len(self.links)

    @property
    def cost(self) -> float:
        visits: dict[str | None, float] = {}
        for name in [*self.world.variables, None]:
            arriving = (visits[cause] for cause, effect in self.links if cause and effect == name)
            visits[name] = (name is not None) + sum(arriving)
        knock_ons = sum(visits[name] for name in self.world.mechanisms)
        return visits[None] + knock_ons * SMALL_MODEL_PRICE / self.world.target.price

    def draw(self, pairs: int, rng: np.random.Generator) -> Ints:
        ranked = self.width + len(self.world.variables)
        return draw_pairs(np.zeros((ranked, ranked), dtype=bool), pairs, rng)

    def steps(self, order: Ints, start: Side, end: Side) -> Iterator[Step]:
        world, ranked = self.world, [*self.links, *self.world.variables]
        leaving: dict[str | None, list[tuple[int, str | None]]] = {
            name: [] for name in ranked if isinstance(name, str)
        }
        sources = []
        for position in order.tolist():
            item = ranked[position]
            if isinstance(item, str):
                sources.append(item)
            else:
                leaving.setdefault(item[0], []).append((position, item[1]))
        seen = {name: dict(start.state) for name in [*world.mechanisms, None]}
        noises = dict(start.noises)

        def send(name: str, path: list[int]) -> Iterator[Step]:
            mechanism = world.mechanisms.get(name)
            value = mechanism.value(seen[name], noises[name]) if mechanism else end.state[Slot(name)]
            for position, effect in leaving[name]:
                seen[effect][Slot(name)] = value
                if effect is None:
                    yield Step(world.target.inputs(seen[None]), [*path, position])
                else:
                    yield from send(effect, [*path, position])

        for name in sources:
            if name in noises:
                noises[name] = end.noises[name]
            yield from send(name, [self.links.index((None, name))] if name in noises else [])
