"""Exact natural effects: each child of the treatment sees the value that belongs to its paths."""

from askcause.core.errors import NotIdentifiable
from askcause.core.values import names_in
from askcause.core.words import listed
from askcause.exact.known import KnownNetwork
from askcause.exact.means import Outcome, comparison, contrast_cells, difference, exact_cells
from askcause.graph.model import MixedGraph, reach
from askcause.questions.mediation.question import Mediation, MediationResult
from askcause.questions.results import from_network


def exact_mediation(question: Mediation, network: KnownNetwork) -> MediationResult:
    outcome, treatment = Outcome.of(network, question.on, question.event), question.treatment
    direct = _direct_children(network.graph, question)
    compared = comparison(network, [treatment], question.level, question.baseline)
    [baseline] = compared.baseline
    rows = []
    for [level] in compared.levels:
        settings = {
            (treatment, child): [baseline, level if child in direct else baseline, level]
            for child in network.graph.children[treatment]
        }
        untreated, crossed, treated = outcome.means(settings, 3)[()]
        terms = {
            "total": (treated, untreated),
            "direct": (crossed, untreated),
            "indirect": (treated, crossed),
        }
        cells = contrast_cells([treatment], (level,), compared.baseline)
        rows += [cells | {"term": term} | exact_cells(difference(*means)) for term, means in terms.items()]
    return MediationResult(**from_network(question, outcome, rows, compared.warnings))


def _direct_children(graph: MixedGraph, question: Mediation) -> frozenset[str]:
    """The treatment's children with a path round the mediators. None may also have one through them."""
    treatment, mediators = question.treatment, names_in(question.through)
    other_parents = {node: set(parents).difference(mediators) for node, parents in graph.parents.items()}
    direct = reach([question.on], other_parents).intersection(graph.children[treatment])
    indirect = graph.ancestors(graph.ancestors([question.on]).intersection(mediators))
    if witnesses := sorted(direct & indirect):
        raise NotIdentifiable(
            f"{witnesses[0]} is a recanting witness: {treatment} changes it, and it reaches {question.on} "
            f"both through {listed(mediators, 'or')} and by another way. Splitting the effect needs its "
            "value with and without the treatment in one person, which the network's tables do not fix.",
            [f"Count it among the mediators: through={[*mediators, *witnesses]!r}."],
        )
    return direct
