"""Whether the table disputes an effect that the graph makes exactly 0."""

from collections.abc import Iterator, Sequence

import numpy as np

from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.core.words import listed
from askcause.data import Table
from askcause.discovery.implied import Claim, claim_for
from askcause.discovery.independence import Dependence, Tester
from askcause.discovery.thinning import thinned
from askcause.fit.threads import one_blas_thread
from askcause.graph.model import MixedGraph
from askcause.graph.separation import member

# Over all the zeros of one answer.
FALSE_ALARMS = 0.01
MOST_ROWS, MOST_TERMS = 20_000, 150


def disputed_zeros(
    pairs: Sequence[tuple[str, str]], graph: MixedGraph, table: Table, seed: int
) -> Iterator[Notice]:
    """A warning for each (cause, outcome) that the graph separates and the table does not.

    A pair that shares a hidden cause, or whose arrow runs the other way, implies nothing to test.
    """
    dag = member(graph) if pairs else graph
    claims = {pair: claim for pair in pairs if (claim := claim_for(dag, pair))}
    for (cause, outcome), claim in claims.items():
        if found := _dependence(claim, table, FALSE_ALARMS / len(claims), seed):
            given = f" once {listed(claim.given)} {'is' if len(claim.given) == 1 else 'are'} held fixed"
            yield Notice(
                "graph_contradicted",
                f"The graph has no arrow from {cause} to {outcome}, and makes the two unrelated"
                f"{given * bool(claim.given)}. In the table they are related (correlation "
                f"{found.strength:.2f}, p = {max(found.p_value, 1e-300):.1g}). An arrow or a shared cause is "
                f"missing. If {cause} may act on {outcome}, draw that and ask again.",
            )


def _dependence(claim: Claim, table: Table, level: float, seed: int) -> Dependence | None:
    try:
        rows = table.count({claim.x, claim.y, *claim.given})
    except InputError:  # a column that the answer itself does not need must not stop it
        return None
    if len(rows) > MOST_ROWS:
        rows = thinned(rows, MOST_ROWS / rows.total, np.random.default_rng(seed))
    tester = Tester(rows, MOST_TERMS)
    with one_blas_thread():
        found = tester.test(*claim)
    if found and found.p_value < level and any(rows.columns[name].levels is None for name in claim.given):
        try:
            found = tester.retest(*claim, found, seed)
        except InputError:  # too few rows or clusters to confirm it
            return None
    return found if found and found.p_value < level else None
