"""Which of a plan's covariates a model of the treatment needs.

The optimal set holds causes of the outcome that are there only to narrow the interval. They tell nothing of
the treatment, so its model would spend most of its time on finding that out.
"""

from collections.abc import Sequence

import numpy as np

from askcause.core.kinds import Floats
from askcause.data.rows import Rows
from askcause.fit.additive import backfit, coded
from askcause.fit.cells import fit_cell_means
from askcause.fit.scores import LEAST_Z
from askcause.fit.task import Task, evenly
from askcause.graph.separation import blanket
from askcause.identify.plans import Plan
from askcause.infer.features import features_of

MOST_ROWS = 20_000


def linked_covariates(plan: Plan, rows: Rows, scores: Sequence[Floats]) -> tuple[str, ...]:
    """Those that the graph links to the treatments, and any that the table does, should it lack an arrow."""
    names, graph = plan.covariates, plan.graph
    if not plan.adjusts or not set(plan.estimand.treatments) <= set(graph.nodes):  # as the sides of a change
        return names
    by_graph = blanket(graph, plan.estimand.treatments, graph.selected.union(names))
    linked, others = ([name for name in names if (name in by_graph) == side] for side in (True, False))
    # Where a cause is blank, any column may stand in for it.
    if not others or any(rows.frame[name].has_nulls() for name in linked):
        return names
    features = features_of(rows, [*linked, *others])
    if fit_cell_means(Task(features, scores[0], rows.weight, 0), rows.independent, None):
        return names  # there is no model to spare
    few = evenly(len(rows), MOST_ROWS)
    part = features.take(few)
    codes = [coded(part, column) for column in range(len(names))]
    z = np.max([backfit(codes, score[few], rows.independent[few])[1] for score in scores], axis=0)
    by_table = {name for name, one in zip(others, z[len(linked) :], strict=True) if one > LEAST_Z}
    return tuple(name for name in names if name in by_graph or name in by_table)
