"""The rules by which a treatment was given: cut-offs on a column, a ratio, a difference or a score.

Such a rule often moves the outcome too. Curves and trees blur its edge in both models alike, and errors that
the two share bias a doubly robust estimate. The search looks for jumps in what an additive fit leaves of the
treatment.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from askcause.core.kinds import Floats, Ints, Mask
from askcause.fit.additive import MOST_MARKS, Span, additive_lines, backfit, coded, hinges
from askcause.fit.derived import Input, Rule
from askcause.fit.jumps import JumpScan, cut_near
from askcause.fit.scores import LEAST_Z, Score
from askcause.fit.task import Features, evenly

MOST_COLUMNS = 14
MOST_RULES, MOST_UNCLEAR = 8, 3
FEWEST_VALUES = 11
MOST_UNDEFINED = 0.02  # of the rows: where more are 0 / 0, the ratio is no rule
KNOTS_ROUND_A_CUT = (-0.7, -0.25, 0, 0.25, 0.7)
# What a squared z-score must pass: on one column, on several, and more for each weight fitted to these rows.
EVIDENCE_FOR_A_CUT, LEAST_EVIDENCE, EVIDENCE_FOR_A_WEIGHT = 12, 20, 7


@dataclass(frozen=True)
class Found:
    """A rule, with its squared z-scores less what the search would give by chance.

    Attributes:
        gain: Against an additive model.
        sharpness: Against that and a smooth curve of the rule's own margin. Above 0, it may be a jump.
        jumps: Whether the rows close to the cut confirm that, so that the user can be told.
    """

    rule: Rule
    gain: float
    sharpness: float
    fitted_weights: int = 0
    jumps: bool = False


class RuleSearch:
    """For one treatment, as a number. Rules may read the `ordered` columns, or one of those `alone`.

    Attributes:
        residual: What the additive model and the rules found so far leave, times the root of the weights.
    """

    def __init__(
        self,
        features: Features,
        ordered: Sequence[int],
        alone: Sequence[int],
        dates: Sequence[int],
        target: Floats,
        weight: Floats,
        cluster: Ints | None,
    ) -> None:
        self.values, self.weight, self.cluster, self.dates = features.values, weight, cluster, dates
        self.categories = features.categories
        every = range(len(features.categories))
        parts, relevance = backfit([coded(features, column) for column in every], target, weight)
        relevance[list(dates)] = np.inf  # a gap between dates can matter while neither date does
        few = [column for column in (*ordered, *alone) if features.categories[column] <= MOST_MARKS]
        self.columns = sorted(sorted(few, key=lambda column: -relevance[column])[:MOST_COLUMNS])
        others = [column for column in every if column not in self.columns and relevance[column] > LEAST_Z]
        self.target = target
        self.additive = Span.of([*additive_lines(features, self.columns), *parts[others]], weight)
        self.residual = self.additive.residuals(self.target)
        sample = self.values[evenly(len(target), 2_000)]
        self.cuttable = [
            column
            for column in self.columns
            if not self.categories[column] and len(np.unique(sample[:, column])) >= FEWEST_VALUES
        ]
        self.columns = [column for column in self.columns if column not in alone]
        self.numbers = [column for column in self.cuttable if column not in alone]

    def find(self, known: Sequence[Rule] = ()) -> list[Found]:
        """The clearest jumps, one at a time, and perhaps a few rules whose edge is not clearly sharp."""
        if not self.cuttable:
            return []
        singles = [Rule((Input(column),), (1.0,), 1.0) for column in self.cuttable]
        scans = [self._scan(forms) for forms in (singles, list(self._pairs())) if forms]
        found: list[Found] = []
        while len(found) < MOST_RULES and sum(one.sharpness <= 0 for one in found) < MOST_UNCLEAR:
            rules = [*known, *(one.rule for one in found)]
            span = self._span(rules)
            self.residual = span.residuals(self.target)
            options = [self._judged(rule, span) for scan in scans for rule in self._best_cuts(*scan)]
            best = max(options, key=lambda one: one.sharpness)
            # A cut-off on one column that is sharper than any on two is not part of a score.
            if len(scans) > 1 and (len(best.rule.inputs) > 1 or best.sharpness <= 0):
                pair = max((one for one in options if len(one.rule.inputs) > 1), key=lambda one: one.gain)
                options += self._scores(pair.rule, span, rules)
                best = max(options, key=lambda one: one.sharpness)
            if best.sharpness <= 0:
                best = max(options, key=lambda one: one.gain)
            if best.gain <= 0:
                break
            found.append(best)
        return [self._beside_others(one, [*known, *(o.rule for o in found if o is not one)]) for one in found]

    def _span(self, rules: Sequence[Rule]) -> Span:
        """The additive model, with each rule's side and margin, and whether both of two rules are passed."""
        sides = self._sides(rules)
        margins = [rule.margin(self.values) for rule in rules if len(rule.inputs) > 1]
        both = [first * second for first, second in itertools.combinations(sides, 2)]
        return self.additive.including([*sides, *both, *itertools.chain(*map(hinges, margins))])

    def _sides(self, rules: Sequence[Rule]) -> list[Floats]:
        return [(rule.margin(self.values) > 0).astype(float) for rule in rules]

    def _pairs(self) -> Iterator[Rule]:
        """Each difference, sum, ratio and product that makes sense. Their cuts are still to be found."""
        spread, least = (dict(zip(self.numbers, of(self.values[:, self.numbers], axis=0), strict=True))
                         for of in (np.nanstd, np.nanmin))  # fmt: skip
        for a, b in itertools.combinations(self.numbers, 2):
            inputs, dates = (Input(a), Input(b)), (a in self.dates) + (b in self.dates)
            alike = not dates and 0.1 < spread[a] / spread[b] < 10
            if alike or dates == 2:
                yield Rule(inputs, (1.0, -1.0), 1.0)
            if alike:
                yield Rule(inputs, (1.0, 1.0), 1.0)
            undefined = np.mean((self.values[:, a] == 0) & (self.values[:, b] == 0))
            if not dates and min(least[a], least[b]) >= 0 and undefined < MOST_UNDEFINED:
                yield Rule(inputs, (1.0, -float(spread[a] / spread[b])), 0.0)
            if not dates and min(least[a], least[b]) > 0:
                yield Rule((Input(a, "log"), Input(b, "log")), (1.0, 1.0), 1.0)

    def _scan(self, forms: Sequence[Rule]) -> tuple[Sequence[Rule], JumpScan]:
        return forms, JumpScan((form.margin(self.values) for form in forms), self.weight)

    def _best_cuts(self, forms: Sequence[Rule], scan: JumpScan) -> Iterator[Rule]:
        scores = self.residual * np.sqrt(self.weight)
        for place, near, _ in scan.clearest(scores, 2):
            form = forms[place]
            cut = cut_near(form.margin(self.values), near, scores, self.weight)
            if form.cut:
                yield replace(form, cut=form.cut + cut or 1e-300)
            else:  # the margin is (a - k b) / (a + k b)
                yield replace(form, weights=(1.0, form.weights[1] * (1 + cut) / max(1 - cut, 1e-12)))

    def _scores(self, pair: Rule, span: Span, others: Sequence[Rule]) -> Iterator[Found]:
        """Weighted sums, of values or logarithms, that start from the best pair or from a straight fit."""
        plain = [one for column in self.columns for one in self._inputs(column)]
        logged = [
            replace(one, form="log")
            if one.column in self.numbers
            and one.column not in self.dates
            and np.nanmin(self.values[:, one.column]) > 0
            else one
            for one in plain
        ]
        unexplained = Span.of(self._sides(others), self.weight).residuals(self.target) / span.root_weight
        starts = [unexplained, np.nan_to_num(pair.margin(self.values))]
        for inputs in dict.fromkeys(map(tuple, (plain, logged))):
            rule = self._score(inputs, span, others).searched(starts)
            if rule and set(rule.columns).difference(self.dates):  # dates alone can only make a gap
                yield self._judged(rule, span, len(rule.inputs) - 1 - (not rule.cut))

    def _score(self, inputs: Sequence[Input], span: Span, others: Sequence[Rule]) -> Score:
        dated = [one.column in self.dates for one in inputs]
        return Score(self.values, inputs, dated, self.target, span, self._sides(others))

    def _inputs(self, column: int) -> list[Input]:
        if not self.categories[column]:
            return [Input(column)]
        return [Input(column, "level", float(code)) for code in range(1, self.categories[column])]

    def _beside_others(self, found: Found, others: Sequence[Rule]) -> Found:
        """A score is fitted again, since a rule found later may say where its jump is."""
        rule, span = found.rule, self._span(others)
        if found.fitted_weights and others:
            rule = self._score(rule.inputs, span, others).refitted(rule) or rule
        if found.sharpness <= 0:
            return replace(found, rule=rule)
        side, filled, rank = self._place(rule)
        bends = [np.maximum(rank - rank[side > 0].min(initial=1) - knot, 0) for knot in KNOTS_ROUND_A_CUT]
        self.residual = span.residuals(self.target)
        step, *curve = span.residuals(np.array([side, filled, rank, *bends]))
        return replace(found, rule=rule, jumps=self._evidence(step, np.array(curve)) > LEAST_EVIDENCE)

    def _place(self, rule: Rule) -> tuple[Floats, Mask, Floats]:
        """Which rows pass the rule, which have its inputs, and their rank in its margin, from -1 to 1."""
        margin = rule.margin(self.values)
        filled, rank = ~np.isnan(margin), np.zeros(len(margin))
        _, value, ties = np.unique(margin[filled], return_inverse=True, return_counts=True)
        rank[filled] = ((2 * ties.cumsum() - ties) / filled.sum() - 1)[value]
        return (margin > 0).astype(float), filled, rank

    def _judged(self, rule: Rule, span: Span, fitted_weights: int = 0) -> Found:
        side, filled, rank = self._place(rule)
        step, *curve = span.residuals(np.array([side, filled, rank, rank * rank, rank * rank * rank]))
        by_chance = LEAST_EVIDENCE + EVIDENCE_FOR_A_WEIGHT * fitted_weights
        by_chance = by_chance if len(rule.inputs) > 1 else EVIDENCE_FOR_A_CUT
        gain, sharpness = (
            self._evidence(step, np.array(beside)) - by_chance for beside in (curve[:1], curve)
        )
        return Found(rule, gain, min(gain, sharpness), fitted_weights)

    def _evidence(self, step: Floats, beside: Floats) -> float:
        """The squared score test of one more regressor, robust to unequal variances and to clusters."""
        both = np.array([step, self.residual])
        regressor, residual = (
            both - both @ beside.T @ np.linalg.inv(beside @ beside.T + 1e-3 * np.eye(len(beside))) @ beside
        )
        if regressor @ regressor < 0.1:  # less than a row's worth
            return 0.0
        scores = regressor * residual
        sums = scores if self.cluster is None else np.bincount(self.cluster, scores)
        return float(scores.sum() ** 2 / (sums @ sums + 1e-300))
