"""Quantiles, normal scores and random draws of rows that differ in weight."""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats, Ints


def quantiles(values: Floats, weight: Floats, shares: Sequence[float] | Floats) -> Floats:
    """For each share, the least of the values with that share of the weight at or below it."""
    filled = ~np.isnan(values)
    return np.quantile(values[filled], shares, weights=weight[filled], method="inverted_cdf")


def drawn(weight: Floats, size: int, rng: np.random.Generator) -> Ints:
    """The positions of `size` rows, drawn with replacement in proportion to their weight."""
    return rng.choice(len(weight), size, p=weight / weight.sum())


def normal_scores(values: Floats, weight: Floats, of: Floats) -> Floats:
    """Where each of `of` would lie if `values` were a standard normal sample."""
    from scipy.special import ndtri

    distinct, position = np.unique(values, return_inverse=True)
    share = np.bincount(position, weight) / weight.sum()
    return np.asarray(ndtri(np.interp(of, distinct, np.cumsum(share) - share / 2).clip(1e-9, 1 - 1e-9)))
