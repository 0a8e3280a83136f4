"""The orders in which players join. `before[i, j]` says that player i must come before player j."""

import math

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.explain.walks import with_reverses
from askcause.questions.attribution.structure import Structure


def precedence(structure: Structure, kind: str) -> Mask:
    """Asymmetric shares allow only the orders that put causes first. The other kinds allow any."""
    players = structure.players
    before = [[kind == "asymmetric" and a in structure.ancestors[b] for b in players] for a in players]
    return np.array(before, dtype=bool).reshape(len(players), len(players))


def members(players: int) -> Ints:
    """Row s marks the players of coalition s: those whose bits are set in s."""
    return (np.arange(2**players)[:, None] >> np.arange(players)) & 1


def joining_probabilities(before: Mask) -> Floats:
    """[s, i] is the share of the allowed orders in which player i finds exactly coalition s before it."""
    inside = members(len(before))
    may_join = (inside == 0) & ((1 - inside) @ before == 0)
    grown = np.arange(len(inside))[:, None] | (1 << np.arange(len(before)))
    ways_in, ways_on = np.zeros((2, len(inside)))
    ways_in[0] = ways_on[-1] = 1
    for coalition in range(len(inside)):
        ways_in[grown[coalition, may_join[coalition]]] += ways_in[coalition]
    for coalition in reversed(range(len(inside) - 1)):
        ways_on[coalition] = ways_on[grown[coalition, may_join[coalition]]].sum()
    return np.asarray(may_join * ways_in[:, None] * ways_on[grown] / ways_on[0])


def draw_pairs(before: Mask, pairs: int, rng: np.random.Generator) -> Ints:
    """Allowed orders, all equally likely, in pairs. The players must be numbered in an allowed order."""
    players = len(before)
    orders = np.tile(np.arange(players), (2 * pairs, 1))
    if not before.any():
        return with_reverses(rng.permuted(orders[:pairs], axis=1))
    # Picking any free player next would favour some orders. Swaps of neighbours settle on all alike.
    for sweep in range(50 + math.ceil(players**2 * math.log(players))):
        left, right = orders[:, sweep % 2 : -1 : 2], orders[:, sweep % 2 + 1 :: 2]
        swap = ~before[left, right] & (rng.random(left.shape) < 0.5)
        left[swap], right[swap] = right[swap], left[swap]
    return orders.reshape(pairs, 2, players)
