"""Rows drawn from a known network."""

from graphlib import TopologicalSorter
from numbers import Integral
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from askcause.core.errors import InputError
from askcause.exact.known import KnownNetwork

MOST_CELLS = 1_000_000_000


def sample(network: KnownNetwork, rows: int, seed: int) -> pl.DataFrame:
    """`rows` independent draws of the observed variables."""
    _check_whole("rows", rows, least=1)
    _check_whole("seed", seed, least=0)
    if rows * len(network.values) > MOST_CELLS:
        raise InputError(
            f"{rows:,} rows of {len(network.values):,} variables are more than the {MOST_CELLS:,} cells that "
            "one sample may hold. Draw several smaller samples, each with its own seed."
        )
    random = np.random.default_rng(seed)
    drawn: dict[str, NDArray[Any]] = {}
    for name in TopologicalSorter(network.graph.parents).static_order():
        factor = network.factors[name]
        states = factor.table.shape[-1]
        situation = np.ravel_multi_index([drawn[p] for p in factor.names[:-1]], factor.table.shape[:-1])
        uniform = random.random(rows)
        drawn[name] = np.zeros(rows, np.min_scalar_type(states))
        for threshold in factor.table.reshape(-1, states).cumsum(axis=1).T[:-1]:
            drawn[name] += uniform >= threshold[situation]
    observed = [name for name in network.values if name not in network.graph.latent]
    return pl.DataFrame({name: pl.Series(network.values[name]).gather(drawn[name]) for name in observed})


def _check_whole(argument: str, given: object, least: int) -> None:
    if isinstance(given, bool) or not isinstance(given, Integral) or int(given) < least:
        raise InputError(f"{argument} must be a whole number, {least} or more, not {given!r}.")
