"""`Mediation`: how much of an effect passes through some variables."""

from dataclasses import KW_ONLY, dataclass, replace
from typing import TYPE_CHECKING, ClassVar, TypeAlias, cast

from askcause.core.errors import NotIdentifiable
from askcause.core.style import drawing
from askcause.core.values import names_in, plain
from askcause.core.words import counted, label, listed, shown
from askcause.exact.known import KnownNetwork
from askcause.exact.means import Outcome, comparison, contrast_cells, difference, exact_cells
from askcause.graph.model import Mark, MixedGraph, reach
from askcause.identify.estimand import Estimand
from askcause.identify.plans import Plan
from askcause.infer.contrast import choose_comparison
from askcause.infer.intervals import Estimate, interval
from askcause.infer.mediators.mediation import NaturalEffects
from askcause.infer.sample import draw_sample
from askcause.infer.technique import NoEffect
from askcause.questions.arguments import (
    Event,
    Level,
    Treatment,
    Variable,
    Variables,
)
from askcause.questions.base import Inquiry, Kind, TreatmentQuestion, plan
from askcause.questions.results import from_network, from_sample
from askcause.report import phrases
from askcause.report.answer import EstimateAnswer
from askcause.report.brief import Bar, Brief, change_chart, no_lever, quantity
from askcause.report.phrases import outcome
from askcause.report.plots import draw_intervals, headline, height_for, label_rows, part_drawn
from askcause.report.result import Result, Row
from askcause.report.view import Section, View, plan_sections

if TYPE_CHECKING:
    from matplotlib.figure import Figure


Split: TypeAlias = tuple[Row, Row, Row]

MOST_TOLD, MOST_DRAWN = 2, 10


@dataclass(frozen=True)
class Mediation(TreatmentQuestion):
    """How much of an effect passes through some variables (indirect), and how much does not (direct).

    Args:
        treatment: The variable to change.
        on: The outcome.
        through: The mediators, which count as one block. It must hold any variable that follows the treatment
            and acts on both a mediator and the outcome. In stages it holds whole stages, starting with the
            one after the treatment's.
        level: As for `Effect`.
        baseline: As for `Effect`.
        event: As for `Effect`.
    """

    title: ClassVar[str] = "mediation"
    treatment: Treatment
    on: Variable
    _: KW_ONLY
    through: Variables
    level: Level | None = None
    baseline: Level | None = None
    event: Event | None = None

    @property
    def estimand(self) -> Estimand:
        return replace(super().estimand, mediators=names_in(self.through))


@dataclass(frozen=True, eq=False, kw_only=True)
class MediationResult(Result):
    """For each level, the rows of the `term`s total, direct and indirect, in that order."""

    question: Mediation

    @property
    def zeros(self) -> list[tuple[str, str]]:
        if not self.plan or not self.plan.has_effect:
            return super().zeros
        (direct, indirect), treatment = _ways(self.plan), self.question.treatment
        moved, through = self.graph.descendants([treatment]), () if indirect else self.plan.mediators
        broken = [(name, self.on) if name in moved else (treatment, name) for name in through]
        return [(treatment, self.on)] * (not direct) + broken


def estimate_mediation(question: Mediation, inquiry: Inquiry) -> MediationResult:
    chosen, settings = plan(question, inquiry.graph, adjust=inquiry.adjust), inquiry.settings
    sample = draw_sample(chosen, inquiry.table.count(chosen.columns), settings)
    compared = choose_comparison(sample.rows, question.treatments, question.level, question.baseline)
    direct, indirect = _ways(chosen)
    technique = (NaturalEffects if direct or indirect else NoEffect)(sample, compared.arms)
    [group], baseline, table = sample.groups, compared.baseline, []
    for level in compared.levels:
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
    warnings = [*compared.warnings, *technique.warnings]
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


def exact_mediation(question: Mediation, network: KnownNetwork) -> MediationResult:
    """Each child of the treatment sees the value that belongs to its paths."""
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


class MediationView(View):
    result: MediationResult
    question: Mediation

    @property
    def _through(self) -> str:
        return listed(names_in(self.question.through))

    @property
    def _splits(self) -> list[Split]:
        """The total, direct and indirect rows of each level."""
        rows = self.result.table.to_dicts()
        return list(zip(rows[::3], rows[1::3], rows[2::3], strict=True))

    def title(self) -> str:
        return f"The effect of {self.question.treatment} on {self.question.on} through {self._through}"

    def finding(self) -> str:
        plan, splits = self.result.plan, self._splits
        if plan and not plan.has_effect:
            return phrases.no_path(
                self.result, self.question.treatment, f", through {self._through} or otherwise"
            )
        told = [self._told(split) for split in splits[:MOST_TOLD]]
        if untold := splits[MOST_TOLD:]:
            told.append(f"The table has {counted(len(untold), 'more level')}.")
        return phrases.with_cautions(self.result, " ".join(told))

    def brief(self) -> Brief:
        result, cause, splits = self.result, self.question.treatment, self._splits
        if result.plan and not result.plan.has_effect:
            return no_lever(result, cause)
        effect = f"the effect of {cause} on {quantity(result)}"
        if passes := [split for split in splits if self._sign(split[2])]:
            advice = f"Watch {self._through}: some of {effect} passes that way."
            indirect = passes[0][2]
            stakes = (
                f"With {cause} at {shown(indirect['level'])} rather than {shown(indirect['baseline'])}, that "
                f"part is {phrases.change(result, indirect['estimate'])}.{self._share(passes[0])}"
            )
        else:
            advice, stakes = f"Do not count on {self._through} to carry {effect}.", ""
        names = ("In all", "By other ways", f"Through {self._through}")
        bars = [
            Bar.of(name, row, phrases.contrast(row) if splits[1:] else "")
            for split in splits
            for name, row in zip(names, split, strict=True)
        ]
        return Brief(advice, stakes, clear=bool(passes), chart=change_chart(result, bars))

    def table_note(self) -> str:
        treatment = self.question.treatment
        return (
            f"direct is the effect of changing {treatment} with {self._through} left as at the baseline. "
            f"indirect is the further effect of letting {self._through} follow, with {treatment} at the "
            "level. They add up to total."
        )

    def sections(self) -> list[Section]:
        return plan_sections(self.result.plan)

    def caption(self) -> str:
        return f"{phrases.dots_and_bars(self.result)}The direct and indirect effects add up to the total."

    def plot(self) -> "Figure":
        splits = self._splits[:MOST_DRAWN]
        name, factor = phrases.change_axis(self.result)
        with drawing(7.5, height_for(4 * len(splits))) as figure:
            panels = figure.subplots(len(splits), sharex=True, squeeze=False)[:, 0]
            for axes, split in zip(panels, splits, strict=True):
                draw_intervals(axes, split, factor=factor)
                label_rows(axes, ["Total", "Direct: by other ways", f"Indirect: through {self._through}"])
                axes.set_title(label(phrases.contrast(split[0]), 60, 1), loc="left", size=10, weight="normal")
            panels[-1].set_xlabel(label(name, 56))
            headline(figure, self.title() + part_drawn(len(splits), len(self._splits), "levels"))
        return figure

    def _told(self, split: Split) -> str:
        total, direct, indirect = split
        level, baseline = shown(total["level"]), shown(total["baseline"])
        setting = f"Setting {self.question.treatment} to {level} rather than {baseline}"
        if self._sign(total):
            whole = phrases.moves(self.result, total, outcome(self.result))
        else:
            whole = f"has no {'' if self.result.exact else 'clear '}total effect on {outcome(self.result)}"
            whole += "" if self.result.exact else f": the estimate is {self._size(total)}"
        return (
            f"{setting} {whole}. The indirect effect, through {self._through}, is {self._size(indirect)}, "
            f"and the direct effect is {self._size(direct)}.{self._share(split)}"
        )

    def _share(self, split: Split) -> str:
        """A share means something only if the total is clear of 0, and neither part works against it."""
        total, direct, indirect = split
        if self._sign(direct) * self._sign(indirect) < 0:
            return " The two pull in opposite directions."
        if not self._sign(indirect) or self._sign(total) != self._sign(indirect):
            return ""
        share = indirect["estimate"] / total["estimate"]
        if not 0.005 <= share < 0.995:
            return ""
        about = "" if self.result.exact else "about "
        return f" So {about}{share:.0%} of the effect passes through {self._through}."

    def _size(self, row: Row) -> str:
        if self.result.exact:
            return phrases.change(self.result, row["estimate"])
        if row["estimate"] == row["std_error"] == 0:
            return "exactly 0"
        return phrases.estimated(self.result, row)

    def _sign(self, row: Row) -> int:
        """1 or -1 where the row's direction is clear, else 0."""
        low, high = (row["estimate"],) * 2 if self.result.exact else (row["conf_low"], row["conf_high"])
        return 0 if low is None else (low > 0) - (high < 0)


class MediationAnswer(EstimateAnswer):
    """Three rows for each level. Y(t, M(s)) is the outcome under t, with the mediators as under s.

    | `term` | Is the mean of |
    |---|---|
    | `direct` | Y(level, M(baseline)) − Y(baseline, M(baseline)): the pure direct effect |
    | `indirect` | Y(level, M(level)) − Y(level, M(baseline)), which holds any interaction |
    | `total` | Their sum |

    A part for which the graph has no path is exactly 0. The finding gives the share mediated only if the
    intervals of the total and the indirect effect exclude 0, and the share lies between 0 and 1.
    """

    _view_class = MediationView


KIND = Kind(Mediation, {MediationResult: MediationAnswer}, estimate_mediation, exact_mediation)
