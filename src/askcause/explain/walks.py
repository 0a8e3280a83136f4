"""Shapley values by sampled orders. A walk changes a background row in steps, and credits each."""

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask


def with_reverses(orders: Ints) -> Ints:
    """[pair, 0] is an order and [pair, 1] its reverse. The two split any pairwise interaction exactly."""
    return np.stack([orders, orders[:, ::-1]], axis=1)


def gains(reached: Floats, at_start: Floats, walk: Ints, aside: Mask | None = None) -> Floats:
    """How far each step moves the value, from `at_start[walk]` on. A step `aside` is taken back.

    The steps run along the first axis, with those of one `walk` together and in order.
    """
    steps = np.arange(len(walk))
    last_kept = np.maximum.accumulate(steps if aside is None else np.where(aside, -1, steps))
    previous = np.concatenate([[-1], last_kept])[:-1]
    follows = (previous >= 0) & (walk[previous] == walk)
    before = at_start[walk]
    before[follows] = reached[previous[follows]]
    return reached - before
