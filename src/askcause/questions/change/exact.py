"""The shares of a change in a known network, one of whose variables is `between`."""

from dataclasses import replace

import numpy as np
import polars as pl

from askcause.core.errors import InputError
from askcause.core.kinds import Floats, Mask
from askcause.data.columns import Column
from askcause.exact.elimination import Factor, marginal
from askcause.exact.known import KnownNetwork
from askcause.exact.means import Outcome, exact_cells
from askcause.questions.change.mechanisms import mechanisms_of
from askcause.questions.change.moves import Move, move_of, tabulated
from askcause.questions.change.question import Change, ChangeResult
from askcause.questions.change.sides import choose_sides
from askcause.questions.change.worlds import MOST_EXACT, WORLDS_AT_ONCE, every_coalition
from askcause.questions.results import from_network
from askcause.report.result import Row, tabulate

# Added to every probability, so that a mechanism is known even for parents that one side never has.
TRACE = 1e-20
ROUNDING = 1e-13
_WORLD = "\0world"


def exact_change(question: Change, network: KnownNetwork) -> ChangeResult:
    on, between = question.on, question.between
    outcome, mechanisms = Outcome.of(network, on, question.event), mechanisms_of(network.graph, on, between)
    sides = choose_sides(question, pl.Series(between, network.values[between]))
    for name, chance in zip(
        sides.names, np.array(sides.masks) @ network.distribution([between]), strict=True
    ):
        if not chance:
            raise InputError(f"The network gives probability 0 to {name}. Choose other values.")
    traced = replace(
        network, factors={n: Factor(f.names, f.table + TRACE) for n, f in network.factors.items()}
    )
    laws = []
    for step in mechanisms.steps:
        joint = np.tensordot(
            np.array(sides.masks), traced.distribution([between, *step.given, *step.variables]), 1
        )
        laws.append(joint / joint.sum(axis=tuple(range(-len(step.variables), 0)), keepdims=True))

    def distribution(switched: Mask, *names: str) -> Floats:
        factors = [
            Factor((_WORLD, *step.given, *step.variables), law[later.astype(np.int64)])
            for step, law, later in zip(mechanisms.steps, laws, mechanisms.by_step(switched).T, strict=True)
        ]
        return marginal(factors, (_WORLD, *names))

    event, size = outcome.event, len(mechanisms.members)
    numbers = np.array([value if event is None else value == event for value in network.values[on]], float)
    # A mechanism that is the same on both sides has no share, and no bearing on the others'.
    pairs = zip(mechanisms.steps, laws, strict=True)
    changed = sorted({step.mechanism for step, law in pairs if abs(law[1] - law[0]).max() > ROUNDING})
    if len(changed) > MOST_EXACT:
        raise InputError(
            f"{len(changed)} mechanisms differ between the sides, and the limit for an exact answer is "
            f"{MOST_EXACT}. Put the question to a Study of the network's sample."
        )
    coalitions, shares = every_coalition(len(changed)), np.zeros(size)
    switched = np.zeros((len(coalitions.switched), size), dtype=bool)
    switched[:, changed] = coalitions.switched
    batches = np.array_split(switched, len(switched) // WORLDS_AT_ONCE + 1)
    shares[changed] = coalitions.shares(np.concatenate([distribution(one, on) @ numbers for one in batches]))

    def worlds(mechanism: int) -> Mask:
        return np.array([np.zeros(size), np.ones(size), np.eye(size)[mechanism]], dtype=bool)

    def moved(name: str, mechanism: int) -> Move:
        values, joint = network.values[name], distribution(worlds(mechanism), name, on)
        column = Column(name, "category" if isinstance(values[0], str) else "number", values)
        bearing = joint[0] @ numbers / joint[0].sum(axis=1)
        return move_of(column, pl.Series(values), joint.sum(axis=2), bearing)

    def stated(key: str, name: str, value: float) -> Row:
        cells = exact_cells(float(value) if abs(value) > ROUNDING * abs(numbers).max() else 0.0)
        return {key: name} | {column: cell for column, cell in cells.items() if column != "n"}

    before, after, _ = distribution(worlds(0), on) @ numbers
    totals = {"baseline": before, "level": after, "change": after - before, "mix": shares[:-1].sum()}
    rows = [stated("variable", name, share) for name, share in zip(mechanisms.names, shares, strict=True)]
    return ChangeResult(
        **from_network(question, outcome, rows, sides.warnings),
        sides=sides.names,
        mechanisms=mechanisms.members,
        totals=tabulate([stated("term", term, value) for term, value in totals.items()]),
        moves=tabulated(
            (mechanisms.names[at], [moved(name, at) for name in members if name != on])
            for at, members in enumerate(mechanisms.members)
        ),
    )
