"""A known network after some of its variables are set or shifted."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats
from askcause.core.shift import Change, Shift, category_shifted
from askcause.core.values import find_value
from askcause.core.words import listed
from askcause.exact.elimination import Factor
from askcause.exact.known import KnownNetwork


def changed(network: KnownNetwork, changes: Mapping[str, Change]) -> KnownNetwork:
    """Each variable takes the value that its parents give it, and is then moved. All else is as it was."""
    factors = dict(network.factors)
    for name, change in changes.items():
        factors[name] = Factor(factors[name].names, factors[name].table @ _moves(network, name, change))
    return replace(network, factors=factors)


def refuse_new_values(after: KnownNetwork, changes: Mapping[str, Change]) -> None:
    """A shift to a value that the network lacks shows as probability that has gone missing."""
    for name in sorted(changes, key=lambda name: len(after.graph.ancestors([name]))):
        if after.distribution([name]).sum() < 1 - 1e-9:
            values = after.values[name]
            raise InputError(
                f"The shift takes {name} to a value that the network lacks, so it has no exact answer. Its "
                f"values are {listed(values, most=12)}. Shift by whole steps, and stop at the ends with "
                f"within=Between({values[0]}, {values[-1]}) (--within)."
            )


def randomised(network: KnownNetwork, names: tuple[str, ...]) -> KnownNetwork:
    """With every value of these variables as likely as any other, whatever their parents."""
    even = {name: Factor((name,), np.ones(len(network.values[name]))) for name in names}
    return replace(network, factors={**network.factors, **even})


def _moves(network: KnownNetwork, name: str, change: Change) -> Floats:
    """From each value, a mark at the one that it becomes."""
    values = network.values[name]
    if not isinstance(change, Shift):
        return np.eye(len(values))[[values.index(find_value(name, change, values))] * len(values)]
    if isinstance(values[0], str):
        raise category_shifted(name, values)
    numbers = np.array(values, dtype=float)
    landed = np.isclose(change.applied(numbers)[:, None], numbers, rtol=0, atol=1e-9 * np.ptp(numbers))
    return np.asarray(landed, float)
