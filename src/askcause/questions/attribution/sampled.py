"""Sampled shares: every row is explained with the same background rows, orders and random numbers."""

import math
from collections.abc import Mapping

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Ints
from askcause.core.progress import tracked
from askcause.explain.walks import gains
from askcause.questions.attribution.background import GROUPS, draw_background
from askcause.questions.attribution.structure import Slot
from askcause.questions.attribution.variables import combinations
from askcause.questions.attribution.walks import Side, Walk
from askcause.questions.attribution.world import World

PREDICTIONS_A_ROW = 1_200
MOST_PREDICTIONS_A_WALK = 1_500
MOST_ROWS = 100_000
MOST_ROWS_KEPT = 1_000
# Where rows come in few kinds, each kind can have this many predictions divided by their number.
_PREDICTIONS_FOR_ALL_KINDS = 3_000_000
_MOST_PAIRS = 48
_MOST_BACKGROUND = 8_192
_CELLS_AT_ONCE = 8_000_000


class Sampled:
    """The background is cut into equal blocks, and each block is walked in its own pair of orders."""

    def __init__(self, world: World, walk: Walk, codes: Floats, weight: Floats, seed: int) -> None:
        if walk.cost > MOST_PREDICTIONS_A_WALK:
            raise InputError(
                f"Following all the graph's paths once costs {walk.cost:,.0f} predictions, and "
                f"the limit is {MOST_PREDICTIONS_A_WALK:,}. Draw fewer edges, or ask for Drivers."
            )
        self.world, self.walk = world, walk
        budget = max(PREDICTIONS_A_ROW, _PREDICTIONS_FOR_ALL_KINDS / combinations(world.variables.values()))
        size = int(np.clip(budget / (2 * walk.cost * world.target.price), GROUPS, _MOST_BACKGROUND))
        block = math.ceil(size / _MOST_PAIRS)
        pairs = round(size / block / GROUPS) * GROUPS
        size = pairs * block
        rng = np.random.default_rng([seed, 2])
        self.orders = walk.draw(pairs, rng)
        self.blocks = np.arange(size).reshape(pairs, -1)
        self.background = draw_background(world, codes, weight, size, seed)
        self.base = float(self.background.weights[0] @ self.background.predicted)
        # For the background's noise, and for the explained row's: evenly spread, and never quite 0 or 1.
        evenly = np.broadcast_to((np.arange(size)[:, None] + 0.5) / size, (2, size, len(world.mechanisms)))
        self.uniform = rng.permuted(evenly, axis=1)
        self._expected = world.expected(self.background.codes)
        self._known: dict[bytes, Floats] = {}

    def shares(self, codes: Floats) -> Floats:
        """[0, row, column] is a share. Each later layer is the same without one group of the background."""
        if len(codes) > MOST_ROWS:
            raise InputError(
                f"There are {len(codes):,} distinct rows to explain, each at many predictions. "
                f"The limit is {MOST_ROWS:,}. Explain a part of them."
            )
        # The rows behind an answer's table are often asked about again, with the rest of theirs.
        keys = [row.tobytes() for row in codes]
        known = np.array([key in self._known for key in keys])
        shares = np.empty((1 + GROUPS, len(codes), self.walk.width))
        for row in np.flatnonzero(known):
            shares[:, row] = self._known[keys[row]]
        if len(new := np.flatnonzero(~known)):
            shares[:, new] = self._sampled(codes[new])
        self._known |= {keys[row]: shares[:, row].copy() for row in new[: MOST_ROWS_KEPT - len(self._known)]}
        return shares

    def _sampled(self, codes: Floats) -> Floats:
        cells = len(codes) * self.blocks.shape[1] * self.walk.cost * codes.shape[1]
        batches = np.array_split(np.arange(len(codes)), min(len(codes), 1 + int(cells // _CELLS_AT_ONCE)))
        shares = np.zeros((1 + GROUPS, len(codes), self.walk.width))
        tasks = [(batch, pair) for batch in batches for pair in range(len(self.blocks))]
        expected = self.world.expected(codes)
        for batch, pair in tracked(tasks, "Sharing out"):
            block = self.blocks[pair]
            # Each explained row beside each background row of the block.
            others, own = np.tile(block, len(batch)), batch.repeat(len(block))
            start = self._side(self.background.codes, self._expected, others, self.uniform[0, others])
            end = self._side(codes, expected, own, self.uniform[1, others])
            at_start = self.background.predicted[others]
            both = sum(self._walked(order, start, end, at_start) for order in self.orders[pair])
            each = np.reshape(both, (-1, len(batch), len(block))) / 2
            shares[:, batch] += np.einsum("gb,crb->grc", self.background.weights[:, block], each)
        return shares

    def _side(self, codes: Floats, expected: Mapping[str, Floats], rows: Ints, uniform: Floats) -> Side:
        """Some `rows` as they are. `uniform` has a column for each mechanism."""
        state = self.world.state(codes[rows])
        noises = {
            name: mechanism.noise(state[Slot(name)], expected[name][rows], drawn)
            for (name, mechanism), drawn in zip(self.world.mechanisms.items(), uniform.T, strict=True)
        }
        return Side(state, noises)

    def _walked(self, order: Ints, start: Side, end: Side, at_start: Floats) -> Floats:
        steps, target = list(self.walk.steps(order, start, end)), self.world.target
        reached = target.at(np.hstack([step.inputs for step in steps])).reshape(len(steps), -1)
        aside = np.array([step.aside for step in steps])
        changes = gains(reached, at_start[None], np.zeros(len(steps), np.int64), aside)
        credits = np.zeros((self.walk.width, len(at_start)))
        for step, change in zip(steps, changes, strict=True):
            credits[list(step.credited)] += change
        return credits
