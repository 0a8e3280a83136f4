"""A network whose probabilities are known, and its distribution under interventions."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Value
from askcause.core.words import listed, suggestion
from askcause.exact.elimination import Factor, marginal
from askcause.graph import Graph
from askcause.graph.network_file import BayesNetwork

Settings = Mapping[tuple[str, str], Sequence[Value]]
"""For an edge (parent, child): the value that the child sees in each world, in place of the parent's own."""

_WORLD = "\0world"


@dataclass(frozen=True, eq=False)
class KnownNetwork:
    """`values` are typed and sorted, as in a table; `factors` hold P(name | parents), name last."""

    graph: Graph
    values: Mapping[str, tuple[Value, ...]]
    factors: Mapping[str, Factor]

    @classmethod
    def of(cls, network: BayesNetwork, graph: Graph) -> "KnownNetwork":
        typed = {name: _typed(states) for name, states in network.states.items()}
        order = {name: sorted(range(len(values)), key=values.__getitem__) for name, values in typed.items()}
        factors = {}
        for name in graph.nodes:
            names = (*network.parents[name], name)
            factors[name] = Factor(names, network.tables[name][np.ix_(*(order[axis] for axis in names))])
        return cls(graph, {name: tuple(typed[name][i] for i in order[name]) for name in typed}, factors)

    def distribution(self, names: Sequence[str]) -> Floats:
        """P(names), with an axis for each."""
        return np.asarray(self.worlds(names, {}, 1)[0])

    def worlds(self, names: Sequence[str], settings: Settings, count: int) -> Floats:
        """P(names) in each of `count` worlds, along the first axis.

        An intervention cuts the edges that leave the treatment. To all that follows, this is the same as
        cutting its parents; but the value that it would have taken is still there to be asked about.
        """
        factors = [self._rewired(name, settings) for name in sorted(self.graph.ancestors(names))]
        return marginal([*factors, Factor((_WORLD,), np.ones(count))], (_WORLD, *names))

    def _rewired(self, child: str, settings: Settings) -> Factor:
        factor = self.factors[child]
        cut = [name for name in factor.names if (name, child) in settings]
        if not cut:
            return factor
        rest = [name for name in factor.names if name not in cut]
        seen = tuple([self.values[name].index(value) for value in settings[name, child]] for name in cut)
        return Factor((_WORLD, *rest), factor.along([*cut, *rest])[seen])


def check_names(names: Iterable[str], known: Sequence[str]) -> None:
    for name in names:
        if name not in known:
            raise InputError(
                f"The network has no variable {name!r}. It has {listed(known, most=12)}."
                f"{suggestion(name, known)}"
            )


def _typed(states: Sequence[str]) -> Sequence[Value]:
    """Numbers, if all the states read as different ones."""
    for kind in (int, float):
        try:
            numbers = [kind(state.replace("_", " ")) for state in states]  # Python reads 1_4 as 14
        except ValueError:
            continue
        if len(set(numbers)) == len(states) and all(map(math.isfinite, numbers)):
            return numbers
    return states
