"""The rows of a `Check`: the graph's claims of independence, each tested against the table."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import polars as pl

from askcause.core.errors import InputError, NotIdentifiable
from askcause.core.kinds import Floats
from askcause.core.notices import Notice, condensed
from askcause.core.progress import tracked
from askcause.core.words import counted, listed
from askcause.data import Rows
from askcause.discovery.implied import MOST_PAIRS, Claim, implied_claims
from askcause.discovery.independence import Dependence, Tester
from askcause.discovery.missing import consequences, missing_edges
from askcause.discovery.scores import MOST_LEVELS
from askcause.discovery.thinning import thinned
from askcause.fit.threads import one_blas_thread
from askcause.graph.model import MixedGraph
from askcause.identify.plans import Plan
from askcause.questions.base import Inquiry, Question, TreatmentQuestion, plan
from askcause.questions.check.question import Check, CheckResult, MissingEdge

FEWEST_ROWS, MOST_ROWS, MOST_ROWS_TIMES_TESTS = 20_000, 100_000, 4_000_000
MOST_TERMS = 150
MOST_RETESTS = 12
FEW_UNITS = 50

_COLUMNS: dict[str, Any] = {
    "x": pl.String,
    "y": pl.String,
    "given": pl.List(pl.String),
    "p_value": pl.Float64,
    "strength": pl.Float64,
    "violated": pl.Boolean,
}


def check_graph(question: Check, inquiry: Inquiry) -> CheckResult:
    graph, table, settings = inquiry.graph, inquiry.table, inquiry.settings
    seed, confidence = settings.seed, settings.confidence
    chosen, unplanned = _plan_for(question.question, graph)
    claims, complete = implied_claims(graph, question.question.variables if question.question else ())
    whole = table.count({name for x, y, given in claims for name in (x, y, *given)})
    most_rows = min(max(MOST_ROWS_TIMES_TESTS // max(len(claims), 1), FEWEST_ROWS), MOST_ROWS)
    rng = np.random.default_rng(seed)
    rows = whole if len(whole) <= most_rows else thinned(whole, most_rows / whole.total, rng)
    found, unconfirmed = _tested(claims, rows, 1 - confidence, seed)
    p_values = holm(np.array([dependence.p_value for dependence in found.values()])).tolist()
    tests = [
        (x, y, list(given), p_value, dependence.strength, p_value < 1 - confidence)
        for ((x, y, given), dependence), p_value in zip(found.items(), p_values, strict=True)
    ]
    failed = [claim for claim, test in zip(found, tests, strict=True) if test[-1]]
    missing: list[MissingEdge] = [
        {
            "x": claim.x,
            "y": claim.y,
            "strength": found[claim].strength,
            "accounts_for": [[other.x, other.y] for other in others],
            "consequences": consequences(chosen, claim) if chosen else [],
        }
        for claim, others in missing_edges(graph, failed).items()
    ]
    untested = [claim for claim in claims if claim not in found]
    warnings = _cautions(rows, untested, unconfirmed, complete)
    method = list(_method(found, rows, whole.total, confidence)) if found else []
    if settings.learner:
        method.append("The tests do not use the study's learner.")
    return CheckResult(
        question=question,
        graph=graph,
        table=pl.DataFrame(tests, schema=_COLUMNS, orient="row"),
        plans={listed(chosen.estimand.treatments): chosen} if chosen else {},
        warnings=condensed([*graph.warnings, *rows.warnings, *unplanned, *warnings]),
        confidence=confidence,
        method=tuple(method),
        readings={name: column.reading for name, column in rows.columns.items()},
        implied=len(claims),
        missing=missing,
    )


def holm(p_values: Floats) -> Floats:
    """Holm's correction of p-values that are in rising order."""
    return np.minimum(np.maximum.accumulate(p_values * np.arange(len(p_values), 0, -1)), 1)


def _plan_for(question: Question | None, graph: MixedGraph) -> tuple[Plan | None, list[Notice]]:
    if question is None:
        return None, []
    if not isinstance(question, TreatmentQuestion):
        raise InputError(
            "check says whether a fault would change one plan, so it takes a question about one "
            f"intervention, such as Effect('Discount', on='Renewal'), or none. It was given {question!r}."
        )
    try:
        return plan(question, graph), []
    except NotIdentifiable as refusal:
        return None, [
            Notice("no_plan", f"The question has no plan that a fault could change. {refusal.reason}")
        ]


def _tested(
    claims: Sequence[Claim], rows: Rows, level: float, seed: int
) -> tuple[dict[Claim, Dependence], list[Claim]]:
    """What could be tested, clearest first, and the failures that were due a second test and had none."""
    tester, found = Tester(rows, MOST_TERMS), {}
    with one_blas_thread():
        for claim in tracked(sorted(claims, key=lambda claim: (claim.given, claim)), "Testing the graph"):
            if dependence := tester.test(*claim):
                found[claim] = dependence
    found = _clearest_first(found)
    p_values = holm(np.array([dependence.p_value for dependence in found.values()]))
    doubtful = [c for c, p in zip(found, p_values, strict=True) if p < level and _holds_continuous(c, rows)]
    for claim in tracked(doubtful[:MOST_RETESTS], "Testing failures again"):
        found[claim] = tester.retest(*claim, found[claim], seed)
    return _clearest_first(found), doubtful[MOST_RETESTS:]


def _clearest_first(found: Mapping[Claim, Dependence]) -> dict[Claim, Dependence]:
    return dict(sorted(found.items(), key=lambda item: (round(item[1].log_p, 9), item[0])))


def _holds_continuous(claim: Claim, rows: Rows) -> bool:
    return any(rows.columns[name].levels is None for name in claim.given)


def _cautions(
    rows: Rows, untested: Sequence[Claim], unconfirmed: Sequence[Claim], complete: bool
) -> Iterator[Notice]:
    if not complete:
        yield Notice(
            "untested",
            f"Only the {MOST_PAIRS:,} unjoined pairs nearest each other in the graph were looked at. "
            "To test the others, check a part of the graph at a time.",
        )
    if untested:
        yield Notice(
            "untested",
            f"The table cannot test {listed(f'{x} with {y}' for x, y, _ in untested)}: among rows that "
            "agree on what must be held fixed, the two never both vary.",
        )
    if unconfirmed:
        yield Notice(
            "unconfirmed",
            f"Only the {MOST_RETESTS} clearest failures with a continuous variable held fixed were tested "
            f"again, so a sharp step could be behind the other {len(unconfirmed):,}. Mend the graph and "
            "check again.",
        )
    if gappy := [name for name in rows.columns if rows.frame[name].null_count()]:
        yield Notice(
            "missing_values",
            f"There are blanks in {listed(gappy)}. Each test leaves out the rows that lack one of its "
            "variables, which can itself make a dependence if blanks are not random.",
        )
    if rows.columns and (size := rows.effective_size()) < FEW_UNITS <= rows.total:
        yield Notice(
            "few_rows",
            f"Uneven weights make the {rows.total:,} rows worth {size}, too few to trust any test.",
        )
    units, noun = (rows.total, "row") if rows.cluster is None else (len(np.unique(rows.cluster)), "cluster")
    if rows.columns and units < FEW_UNITS:
        yield Notice(
            f"few_{noun}s", f"With only {counted(units, noun)}, even a wrong graph will seldom fail."
        )


def _method(found: Mapping[Claim, Dependence], rows: Rows, total: int, confidence: float) -> Iterator[str]:
    yield (
        "Each pair that the graph separates is tested once, for a correlation that remains when the "
        "separating variables are held fixed: in all rows, and within each value or half of those variables."
    )
    yield (
        f"The p-values are corrected for {counted(len(found), 'test')} by Holm's method: a right graph "
        f"should fail in at most {100 * (1 - confidence):.6g}% of tables."
    )
    if any(_holds_continuous(claim, rows) for claim in found):
        yield (
            "Continuous variables are held fixed by polynomials of their ranks. A failure must also survive "
            "holding them fixed by cross-fitted boosted trees."
        )
    if many := [name for name, column in rows.columns.items() if column.categories > MOST_LEVELS]:
        yield f"Dependence on {listed(many)} is looked for in the {MOST_LEVELS} commonest values only."
    if rows.total < total:
        yield f"The tests use a random {rows.total:,} of the {counted(total, 'row')}."
    if rows.weighted:
        yield "Rows carry survey weights."
    if rows.cluster is not None:
        yield f"The tests allow for dependence within {counted(len(np.unique(rows.cluster)), 'cluster')}."
