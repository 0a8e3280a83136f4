"""The rows of a `Mediation`: the total effect of each level, and its two parts."""

from typing import cast

from askcause.core.values import plain
from askcause.graph.model import Mark, reach
from askcause.identify.plans import Plan
from askcause.infer.contrast import choose_comparison
from askcause.infer.intervals import Estimate, interval
from askcause.infer.mediators.mediation import NaturalEffects
from askcause.infer.sample import draw_sample
from askcause.infer.technique import NoEffect
from askcause.questions.base import Inquiry, plan
from askcause.questions.mediation.question import Mediation, MediationResult
from askcause.questions.results import from_sample


def estimate_mediation(question: Mediation, inquiry: Inquiry) -> MediationResult:
    chosen, settings = plan(question, inquiry.graph, adjust=inquiry.adjust), inquiry.settings
    sample = draw_sample(chosen, inquiry.table.count(chosen.columns), settings)
    comparison = choose_comparison(sample.rows, question.treatments, question.level, question.baseline)
    direct, indirect = _ways(chosen)
    technique = (NaturalEffects if direct or indirect else NoEffect)(sample, comparison.arms)
    [group], baseline, table = sample.groups, comparison.baseline, []
    for level in comparison.levels:
        treated, untreated = cast(list[Estimate], technique.means(group, (level, baseline)))
        crossed = treated if direct else untreated
        if isinstance(technique, NaturalEffects) and direct and indirect:
            crossed = technique.crossed(level, baseline).mean(group)
        parts = {"direct": crossed - untreated, "indirect": treated - crossed}
        table += [
            {
                "treatment": question.treatment,
                "level": plain(level),
                "baseline": plain(baseline),
                "term": term,
                **interval(estimate, settings.confidence),
                "n": group.rows.total,
            }
            for term, estimate in {"total": parts["direct"] + parts["indirect"], **parts}.items()
        ]
    absent = [term for term, exists in (("direct", direct), ("indirect", indirect)) if not exists]
    method = [f"The graph has no path for the {term} effect, so it is exactly 0." for term in absent]
    warnings = [*comparison.warnings, *technique.warnings]
    return MediationResult(**from_sample(sample, table, technique.method + method, warnings))


def _ways(plan: Plan) -> tuple[bool, bool]:
    """Whether the graph allows a causal path round the mediators, and one through them."""
    if not plan.has_effect:
        return False, False
    graph, [treatment], on = plan.graph, plan.estimand.treatments, plan.estimand.on
    onward = {
        node: [edge.b for edge in edges if edge.at_a is not Mark.ARROW]
        for node, edges in graph.edges_at.items()
    }
    around = {node: set(ends).difference(plan.mediators) for node, ends in onward.items()}
    moved = reach([treatment], onward).intersection(plan.mediators)
    return on in reach([treatment], around), on in reach(moved, onward)
