"""The outcome's exact mean under each intervention, and the rows that state it."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from askcause.core.between import Condition, described, meets
from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Value
from askcause.core.values import Arm, Comparison, choose_event, compare, find_condition, group_columns, plain
from askcause.core.words import listed
from askcause.data.columns import MOST_DISCRETE_VALUES
from askcause.exact.known import KnownNetwork, Settings


@dataclass(frozen=True)
class Outcome:
    """The probability that `name` is `event`; without an event, its mean."""

    network: KnownNetwork
    name: str
    event: Value | None

    @classmethod
    def of(cls, network: KnownNetwork, name: str, event: Value | None) -> "Outcome":
        return cls(network, name, choose_event(name, network.values[name], event))

    @property
    def numbers(self) -> Floats:
        """What each of its values counts as."""
        values = self.network.values[self.name]
        return np.array([one if self.event is None else one == self.event for one in values], dtype=float)

    def in_groups(
        self,
        treatments: Sequence[str],
        arms: Sequence[Arm],
        by: Sequence[str],
        where: Mapping[str, Condition],
        treated: Mapping[str, Value],
    ) -> list[tuple[dict[str, Value], Floats]]:
        """Each group's cells in a table, with its mean under each arm, among those who were so `treated`."""
        network = self.network
        found = checked_conditions(network, treatments, by, where)
        means = self.means(intervening(network, treatments, arms), len(arms), by, {**found, **treated})
        return [(dict(zip(group_columns(by).values(), group, strict=True)), means[group]) for group in means]

    def means(
        self,
        settings: Settings,
        worlds: int,
        by: Sequence[str] = (),
        where: Mapping[str, Condition] | None = None,
    ) -> dict[tuple[Value, ...], Floats]:
        """For each group that can occur, the mean in each world."""
        values, where = self.network.values, where or {}
        joint = within(self.network, settings, worlds, (*by, self.name), where)
        means = {}
        for cell in np.ndindex(joint.shape[1:-1]):
            if (shares := joint[:, *cell]).any():
                group = tuple(values[name][i] for name, i in zip(by, cell, strict=True))
                means[group] = (shares * self.numbers).sum(axis=1) / shares.sum(axis=1)
        if not means:
            conditions = listed(f"{name} = {described(one)}" for name, one in where.items())
            raise InputError(
                f"The network gives probability 0 to {conditions}, so there is nobody to ask about. "
                "Choose other values."
            )
        return means


def checked_conditions(
    network: KnownNetwork, treatments: Sequence[str], by: Sequence[str], where: Mapping[str, Condition]
) -> dict[str, Condition]:
    """`where` in the network's own values. No treatment may sort people into the groups."""
    for treatment in treatments:
        if later := sorted(network.graph.descendants([treatment]).intersection([*by, *where])):
            raise InputError(
                f"{later[0]} follows the treatment {treatment}, so those with one value of {later[0]} "
                "would be different people in each arm. In by and where, name only what it cannot change."
            )
    return {name: find_condition(name, given, network.values[name]) for name, given in where.items()}


def within(
    network: KnownNetwork,
    settings: Settings,
    worlds: int,
    names: Sequence[str],
    where: Mapping[str, Condition],
) -> Floats:
    """P(names, and that `where` holds) in each world."""
    others = [name for name in where if name not in names]
    axes = (*others, *names)
    joint = network.worlds(axes, settings, worlds)
    for name, condition in where.items():
        met = meets(pl.Series(name, network.values[name]), condition)
        joint = joint * met.reshape(-1, *[1] * (len(axes) - axes.index(name) - 1))
    return np.asarray(joint.sum(axis=tuple(range(1, 1 + len(others)))))


def intervening(network: KnownNetwork, treatments: Sequence[str], arms: Sequence[Arm]) -> Settings:
    """One world for each arm, in which every child of a treatment sees the arm's value."""
    return {
        (name, child): [arm[position] for arm in arms]
        for position, name in enumerate(treatments)
        for child in network.graph.children[name]
    }


def comparison(
    network: KnownNetwork, treatments: Sequence[str], level: object = None, baseline: object = None
) -> Comparison:
    """What a study of the network's rows would compare."""
    values = {name: network.values[name] for name in treatments}
    first = values[treatments[0]]
    if len(treatments) == 1 and len(first) > MOST_DISCRETE_VALUES and not isinstance(first[0], str):
        low, high = _quartiles(first, network.distribution(treatments))
        level, baseline = high if level is None else level, low if baseline is None else baseline
    return compare(values, level, baseline)


def _quartiles(values: Sequence[Value], shares: Floats) -> tuple[Value, Value]:
    """The first and third; if they are equal, that value and the median of those above it."""
    below = shares.cumsum()
    low, high = np.searchsorted(below, [0.25, 0.75])
    if low == high:
        high = np.searchsorted(below, (below[low] + below[-1]) / 2)
    return values[low], values[high]


def difference(mean: float, other: float) -> float:
    """Exactly 0 where only the rounding of sums tells the two apart."""
    return 0.0 if math.isclose(mean, other, rel_tol=1e-14) else float(mean - other)


def contrast_cells(treatments: Sequence[str], level: Arm, baseline: Arm | None) -> dict[str, Any]:
    return {
        "treatment": ", ".join(treatments),
        "level": plain(level),
        "baseline": baseline and plain(baseline),
    }


def exact_cells(estimate: float | None) -> dict[str, Any]:
    error = None if estimate is None else 0.0
    return {"estimate": estimate, "std_error": error, "conf_low": estimate, "conf_high": estimate, "n": None}
