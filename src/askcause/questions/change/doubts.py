"""The warnings of a change. `labels` name the baseline and the level, as `Quarter = Q2`."""

from collections.abc import Iterator, Sequence

import numpy as np

from askcause.core.kinds import Floats, Mask
from askcause.core.notices import Notice
from askcause.core.words import counted, listed, rounded, shown
from askcause.data.rows import Rows
from askcause.discovery.implied import Claim
from askcause.discovery.independence import Dependence, Tester
from askcause.discovery.thinning import thinned
from askcause.infer.blanks import blank_outcomes
from askcause.infer.overlap import MOST_SHARE_WITH_AN_INTERVAL, find_gap
from askcause.infer.sample import Sample
from askcause.infer.thin import few_events, too_few
from askcause.questions.change.mechanisms import Mechanisms

MOST_CLAIMS, MOST_TESTED_ROWS, MOST_TERMS = 200, 4_000, 60
FALSE_ALARMS, LEAST_CORRELATION = 0.001, 0.1
# A sample's words on these speak of a treatment.
_RETOLD = ("missing_values", "blank_confounder", "rare_categories")
_DOUBT = "The whole change stands, but its split is partly extrapolated, and the intervals leave that out."
UNSPLIT = Notice(
    "no_interval",
    "Most rows of one side have none like them on the other, so the shares are guesses and have no "
    "interval. Leave out of the graph what sets the sides apart, and its part goes to the outcome's own.",
)


def about_rows(sample: Sample, whole: Rows, between: str, labels: Sequence[str]) -> Iterator[Notice]:
    """Blanks, and sides with too little in them. `whole` is the table before the sides were picked."""
    rows, on = sample.rows, sample.plan.estimand.on
    said = sample.notices if sample.seen.all() else sample.warnings
    yield from (notice for notice in said if notice.code not in _RETOLD)
    if unplaced := whole.count @ whole.frame[between].is_null().to_numpy():
        yield Notice("missing_values", f"Left out {counted(unplaced, 'row')} in which {between} is blank.")
    if blanks := [name for name in sample.plan.covariates if rows.frame[name].has_nulls()]:
        yield Notice(
            "missing_values",
            f"Rows with blanks in {listed(blanks)} stay in, with blank as a value of its own. So a change in "
            "how often a variable is recorded counts as a change in it.",
        )
    for notice in blank_outcomes(rows, on):
        yield Notice(notice.code, f"{notice} So the two means may differ from those of the filled rows.")
    [everyone] = sample.groups
    for side, label in enumerate(labels):
        inside = sample.received((side,)) & sample.seen
        if shortage := too_few(rows, inside, label):
            yield shortage
        elif found := few_events(sample, everyone, inside):
            yield Notice(
                "few_rows",
                f"Few rows with {label} carry the spread of {on} ({found}), so intervals may be too narrow.",
            )


def about_overlap(
    sample: Sample, mechanisms: Mechanisms, labels: Sequence[str], propensities: Sequence[Floats]
) -> Iterator[Notice]:
    """The kinds of row that only one side has: first categories by name, then any other region."""
    rows, names = sample.rows, mechanisms.before(len(mechanisms.steps) - 1)
    masks = [sample.received((side,)) for side in (0, 1)]
    for side, label in enumerate(labels if names else ()):
        own, told = masks[side], np.zeros(len(rows), dtype=bool)
        for name in (name for name in names if rows.columns[name].kind == "category"):
            lone, values = _only_in(rows, name, own)
            if values:
                told |= lone
                percent = rounded(100 * rows.weight[lone].sum() / rows.weight[own].sum(), 2)
                yield Notice(
                    "overlap",
                    f"{name} is {listed(values, 'or', most=5)} only with {label} "
                    f"({counted(rows.count[lone].sum(), 'row')}, {percent}% of that side). With "
                    f"{labels[1 - side]}, such rows are taken to stand out just as much. {_DOUBT}",
                )
        other = propensities[-1] if side == 0 else 1 - propensities[-1]
        if (asked := own & ~told).any() and (gap := find_gap(rows, names, ~own, other, asked)):
            absent = gap.told(rows, labels[1 - side], asked, f"those with {label}")
            yield Notice("overlap", f"{absent} {_DOUBT}")
            told |= gap.lacking
        if rows.weight[told].sum() > MOST_SHARE_WITH_AN_INTERVAL * rows.weight[own].sum():
            yield UNSPLIT


def _only_in(rows: Rows, name: str, side: Mask) -> tuple[Mask, list[str]]:
    """The rows whose category the other side lacks, and those categories, the commonest first."""
    cells = rows.frame[name]
    _, first, codes = np.unique(rows.columns[name].encode(cells), return_index=True, return_inverse=True)
    lone = (np.bincount(codes, ~side) == 0) & cells.gather(first).is_not_null().to_numpy()
    order = np.argsort(-np.bincount(codes, rows.count), kind="stable")
    return lone[codes], [shown(value) for value in cells.gather(first[order[lone[order]]])]


def about_graph(sample: Sample, mechanisms: Mechanisms) -> Iterator[Notice]:
    """A variable that follows an earlier one which the graph does not give it. Order then decides a share."""
    rows, seed = sample.rows, sample.settings.seed
    claims = [
        Claim(other, name, (*sample.plan.estimand.treatments, *step.given))
        for at, step in enumerate(mechanisms.steps)
        for name in step.variables
        for other in mechanisms.before(at)
        if other not in step.given
    ][:MOST_CLAIMS]
    if not claims:
        return
    if rows.total > MOST_TESTED_ROWS:
        rows = thinned(rows, MOST_TESTED_ROWS / rows.total, np.random.default_rng(seed))
    tester = Tester(rows, MOST_TERMS)

    def fails(found: Dependence) -> bool:
        return found.p_value < FALSE_ALARMS / len(claims) and found.strength >= LEAST_CORRELATION

    failed = {claim: found for claim in claims if (found := tester.test(*claim)) and fails(found)}
    for claim in sorted(failed, key=lambda claim: failed[claim].log_p)[:1]:
        found = failed[claim]
        if any(rows.columns[name].levels is None for name in claim.given):
            found = tester.retest(*claim, found, seed)
        if fails(found):
            more = f" So it is with {counted(len(failed) - 1, 'more pair')}." * (len(failed) > 1)
            yield Notice(
                "graph_contradicted",
                f"The graph has no arrow between {claim.x} and {claim.y}, yet within each side they are "
                f"related beyond what it allows (correlation {found.strength:.2f}).{more} Their shares "
                f"would be different if {claim.y} had been taken first. Draw the arrow, or join the two "
                "with <-> or put them in one stage.",
            )
