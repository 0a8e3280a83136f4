"""Natural direct and indirect effects, multiply robust (Tchetgen Tchetgen and Shpitser, 2012)."""

from collections.abc import Sequence
from typing import cast

from askcause.core.values import Arm, plain
from askcause.core.words import listed
from askcause.data.rows import Rows
from askcause.graph.model import Mark, reach
from askcause.identify.plans import Plan
from askcause.infer.contrast import choose_comparison
from askcause.infer.effect import sample_result
from askcause.infer.groups import Group
from askcause.infer.intervals import Estimate, interval
from askcause.infer.mediators.crossing import Crossing, Exposure, exposed_to
from askcause.infer.propensities import Corrected
from askcause.infer.sample import Sample, Settings, draw_sample
from askcause.infer.technique import NoEffect, Technique
from askcause.infer.thin import thin_arms
from askcause.questions import Mediation
from askcause.results import Result


def estimate_mediation(plan: Plan, rows: Rows, settings: Settings) -> Result:
    question = plan.question
    assert isinstance(question, Mediation)
    sample = draw_sample(plan, rows, settings)
    comparison = choose_comparison(sample.rows, question.treatments, question.level, question.baseline)
    direct, indirect = _ways(plan)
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
    return sample_result(
        sample, table, technique.method + method, [*comparison.warnings, *technique.warnings]
    )


class NaturalEffects(Technique):
    """Mean outcomes under one arm with the mediators as under another, or under the same.

    Each stays right if any two of three parts are: the outcome's model, the mediators' (the average over
    them, and the treatment's chances given them), and the treatment's chances given the covariates.
    """

    def __init__(self, sample: Sample, arms: Sequence[Arm]) -> None:
        super().__init__(sample, arms)
        self.exposed, near = exposed_to(sample, arms)
        self.exposure, self.crossing = Exposure(sample, self.exposed), Crossing(sample, arms)
        self.method += [
            f"Multiply robust: a model of the outcome, averaged over {listed(sample.plan.mediators)} by a "
            "second model, and corrected by the weighted residuals of both.",
            *near,
            str(sample.fitter),
            *self.exposure.notes,
        ]
        self.warnings += self.exposure.before.lacking()

    def estimate(self, group: Group, arms: Sequence[Arm]) -> list[Estimate]:
        self.warnings += thin_arms(self.sample, group, {arm: self.exposure.received[arm] for arm in arms})
        return [self.crossed(arm, arm).mean(group) for arm in arms]

    def crossed(self, arm: Arm, mediators_as: Arm) -> Corrected:
        exposure, crossing = self.exposure, self.crossing
        weight = shifted = exposure.weights(mediators_as)
        if arm != mediators_as:
            shifted = exposure.reweighted(arm, exposure.density(mediators_as))
            self.warnings += exposure.lacking(arm, self.exposed[mediators_as])
        corrections = [(crossing.nested_residual[arm], weight), (crossing.residual, shifted)]
        return Corrected(crossing.crossed(arm, mediators_as), corrections)


def _ways(plan: Plan) -> tuple[bool, bool]:
    """Whether the graph allows a causal path round the mediators, and one through them."""
    if plan.route == "no_effect":
        return False, False
    graph, [treatment], on = plan.graph, plan.estimand.treatments, plan.estimand.on
    onward = {
        node: [edge.b for edge in edges if edge.at_a is not Mark.ARROW]
        for node, edges in graph.edges_at.items()
    }
    around = {node: set(ends).difference(plan.mediators) for node, ends in onward.items()}
    moved = reach([treatment], onward).intersection(plan.mediators)
    return on in reach([treatment], around), on in reach(moved, onward)
