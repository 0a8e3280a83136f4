"""The rules by which a treatment was given: cut-offs on a column, a ratio, a difference or a score.

Such a rule often moves the outcome too. Curves and trees blur its edge in both models alike, and errors that
the two share bias a doubly robust estimate. The search looks for jumps in what an additive fit leaves of the
treatment.
"""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from askcause.core.kinds import Floats
from askcause.fit.additive import MOST_MARKS, Span, Target, additive_lines, hinges
from askcause.fit.derived import Input, Rule
from askcause.fit.jumps import JumpScan, cut_near
from askcause.fit.scores import LEAST_Z, Score
from askcause.fit.sorting import ranked
from askcause.fit.task import evenly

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


class _Explained(NamedTuple):
    """The additive model with some rules, the rows that pass each, and what it leaves of the target."""

    span: Span
    sides: list[Floats]
    residual: Floats


class RuleSearch:
    """For one target. Rules may read the `ordered` columns, or one of those `alone`."""

    def __init__(
        self, target: Target, ordered: Sequence[int], alone: Sequence[int], dates: Sequence[int]
    ) -> None:
        self.target, self.dates, features = target, dates, target.features
        self.values, self.categories, self.weight = features.values, features.categories, target.weight
        every, (parts, relevance) = range(len(self.categories)), target.backfitted
        # A gap between dates can matter while neither date does.
        relevance = np.where(np.isin(every, dates), np.inf, relevance)
        few = [column for column in (*ordered, *alone) if features.categories[column] <= MOST_MARKS]
        self.modelled = sorted(sorted(few, key=lambda column: -relevance[column])[:MOST_COLUMNS])
        self.others = parts[[at for at in every if at not in self.modelled and relevance[at] > LEAST_Z]]
        sample = self.values[evenly(len(self.values), 2_000)]
        self.cuttable = [
            column
            for column in self.modelled
            if not self.categories[column] and len(np.unique(sample[:, column])) >= FEWEST_VALUES
        ]
        self.columns = [column for column in self.modelled if column not in alone]
        self.numbers = [column for column in self.cuttable if column not in alone]

    def find(self, known: Sequence[Rule] = ()) -> list[Found]:
        """The clearest jumps, one at a time, and perhaps a few rules whose edge is not clearly sharp."""
        if not self.cuttable:
            return []
        span = Span.of([*additive_lines(self.target.features, self.modelled), *self.others], self.weight)
        given = self._with(known, _Explained(span, [], span.residuals(self.target.values)))
        found, kept = self._one_at_a_time(given), []
        for one in found:
            confirmed = one
            if one.sharpness > 0 and (one.fitted_weights or not self.target.is_outcome):
                others = self._with([other.rule for other in found if other is not one], given)
                confirmed = self._beside(others, one)
            # Weights fitted to these same rows would pass off the bend of a logistic curve as a rule.
            if confirmed.jumps or not one.fitted_weights:
                kept.append(replace(confirmed, jumps=confirmed.jumps and not self.target.is_outcome))
        return kept

    def _one_at_a_time(self, explained: _Explained) -> list[Found]:
        singles = [Rule((Input(column),), (1.0,)) for column in self.cuttable]
        scans = [self._scan(forms) for forms in (singles, list(self._pairs())) if forms]
        found: list[Found] = []
        while len(found) < MOST_RULES and sum(one.sharpness <= 0 for one in found) < MOST_UNCLEAR:
            explained = self._with([one.rule for one in found[-1:]], explained)
            cuts = [rule for scan in scans for rule in self._best_cuts(*scan, explained.residual)]
            options = [self._judged(rule, explained) for rule in cuts]
            best = max(options, key=lambda one: one.sharpness)
            # A cut-off on one column that is sharper than any on two is not part of a score.
            if len(scans) > 1 and (len(best.rule.inputs) > 1 or best.sharpness <= 0):
                pair = max((one for one in options if len(one.rule.inputs) > 1), key=lambda one: one.gain)
                options += self._scores(pair.rule, explained)
                best = max(options, key=lambda one: one.sharpness)
            if best.sharpness <= 0:
                best = max(options, key=lambda one: one.gain)
            if best.gain <= 0:
                break
            found.append(best)
        return found

    def _with(self, rules: Sequence[Rule], explained: _Explained) -> _Explained:
        """Each further rule brings its side and margin, and whether it and another are both passed."""
        if not rules:
            return explained
        sides, lines = list(explained.sides), []
        for rule in rules:
            side = ((margin := rule.margin(self.values)) > 0).astype(float)
            lines += [side, *(side * other for other in sides), *(hinges(margin) if rule.inputs[1:] else ())]
            sides.append(side)
        span = explained.span.including(lines)
        return _Explained(span, sides, span.residuals(self.target.values))

    def _pairs(self) -> Iterator[Rule]:
        """Each difference, sum, ratio and product that makes sense. Their cuts are still to be found."""
        spread, least = (dict(zip(self.numbers, of(self.values[:, self.numbers], axis=0), strict=True))
                         for of in (np.nanstd, np.nanmin))  # fmt: skip
        for a, b in itertools.combinations(self.numbers, 2):
            inputs, dates = (Input(a), Input(b)), (a in self.dates) + (b in self.dates)
            alike = not dates and 0.1 < spread[a] / spread[b] < 10
            if alike or dates == 2:
                yield Rule(inputs, (1.0, -1.0))
            if alike:
                yield Rule(inputs, (1.0, 1.0))
            undefined = np.mean((self.values[:, a] == 0) & (self.values[:, b] == 0))
            if not dates and min(least[a], least[b]) >= 0 and undefined < MOST_UNDEFINED:
                yield Rule(inputs, (1.0, -float(spread[a] / spread[b])), ratio=True)
            if not dates and min(least[a], least[b]) > 0:
                yield Rule((Input(a, "log"), Input(b, "log")), (1.0, 1.0))

    def _scan(self, forms: Sequence[Rule]) -> tuple[Sequence[Rule], JumpScan]:
        return forms, JumpScan((form.margin(self.values) for form in forms), self.weight)

    def _best_cuts(self, forms: Sequence[Rule], scan: JumpScan, residual: Floats) -> Iterator[Rule]:
        scores = residual * np.sqrt(self.weight)
        for place, near, _ in scan.clearest(scores, 2):
            form = forms[place]
            cut = cut_near(form.margin(self.values), near, scores, self.weight)
            if form.ratio:  # the margin is (a - k b) / (a + k b)
                yield replace(form, weights=(1.0, form.weights[1] * (1 + cut) / max(1 - cut, 1e-12)))
            else:
                yield replace(form, cut=cut)

    def _scores(self, pair: Rule, explained: _Explained) -> Iterator[Found]:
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
        by_rules = Span.of(explained.sides, self.weight)
        unexplained = by_rules.residuals(self.target.values) / by_rules.root_weight
        starts = [unexplained, np.nan_to_num(pair.margin(self.values))]
        for inputs in dict.fromkeys(map(tuple, (plain, logged))):
            rule = self._score(inputs, explained).searched(starts)
            if rule and set(rule.columns).difference(self.dates):  # dates alone can only make a gap
                yield self._judged(rule, explained, len(rule.inputs) - 1 - rule.ratio)

    def _score(self, inputs: Sequence[Input], explained: _Explained) -> Score:
        dated = [one.column in self.dates for one in inputs]
        return Score(self.values, inputs, dated, explained.span, explained.residual, explained.sides)

    def _inputs(self, column: int) -> list[Input]:
        if not self.categories[column]:
            return [Input(column)]
        return [Input(column, "level", float(code)) for code in range(1, self.categories[column])]

    def _beside(self, others: _Explained, found: Found) -> Found:
        """Whether it jumps. A score is fitted again, since a rule found later may say where its jump is."""
        rule = found.rule
        if found.fitted_weights and others.sides:
            rule = self._score(rule.inputs, others).refitted(rule) or rule
        side, filled, rank = self._place(rule)
        bends = [np.maximum(rank - rank[side > 0].min(initial=1) - knot, 0) for knot in KNOTS_ROUND_A_CUT]
        lines = others.span.residuals([side, filled, rank, *bends])
        return replace(found, rule=rule, jumps=self._evidence(lines, others.residual) > LEAST_EVIDENCE)

    def _place(self, rule: Rule) -> tuple[Floats, Floats, Floats]:
        """Which rows pass the rule, which have its inputs, and their rank in its margin, from -1 to 1."""
        margin = rule.margin(self.values)
        filled, rank = ~np.isnan(margin), np.zeros(len(margin))
        _, value = ranked(margin[filled])
        ties = np.bincount(value)
        rank[filled] = ((2 * ties.cumsum() - ties) / filled.sum() - 1)[value]
        return (margin > 0).astype(float), filled.astype(float), rank

    def _judged(self, rule: Rule, explained: _Explained, fitted_weights: int = 0) -> Found:
        side, filled, rank = self._place(rule)
        lines = explained.span.residuals([side, filled, rank, rank * rank, rank * rank * rank])
        by_chance = LEAST_EVIDENCE + EVIDENCE_FOR_A_WEIGHT * fitted_weights
        by_chance = by_chance if len(rule.inputs) > 1 else EVIDENCE_FOR_A_CUT
        gain, sharpness = (self._evidence(one, explained.residual) - by_chance for one in (lines[:2], lines))
        return Found(rule, gain, min(gain, sharpness), fitted_weights)

    def _evidence(self, lines: Floats, residual: Floats) -> float:
        """The squared score test of the first line beside the rest, robust to unequal noise and clusters."""
        beside, cluster = lines[1:], self.target.cluster
        inverse = np.linalg.inv(beside @ beside.T + 1e-3 * np.eye(len(beside)))
        regressor, residual = (one - np.dot(inverse @ (beside @ one), beside) for one in (lines[0], residual))
        if regressor @ regressor < 0.1:  # less than a row's worth
            return 0.0
        scores = regressor * residual
        sums = scores if cluster is None else np.bincount(cluster, scores)
        return float(scores.sum() ** 2 / (sums @ sums + 1e-300))
