"""The fields that every result has, as a sample or a network fills them in."""

from collections.abc import Iterable, Sequence
from typing import Any

from askcause.core.notices import Notice, condensed
from askcause.core.words import listed
from askcause.exact.means import Outcome
from askcause.infer.sample import Sample, design_notes
from askcause.questions.base import Question
from askcause.report.result import Row, tabulate

_COUNTING_ROWS = ("missing_values", "blank_confounder", "duplicates", "overlap", "few_rows", "no_interval")


def from_sample(
    sample: Sample, rows: Sequence[Row], method: Iterable[str], warnings: Iterable[Notice]
) -> dict[str, Any]:
    """For the answer of one plan, with all that the sample itself has to say."""
    plan = sample.plan
    return {
        "question": plan.question,
        "graph": plan.graph,
        "table": tabulate(rows),
        "plans": {listed(plan.estimand.treatments): plan},
        "warnings": condensed(_of_the_draw(one, sample) for one in (*sample.warnings, *warnings)),
        "event": sample.event,
        "confidence": sample.settings.confidence,
        "method": tuple(dict.fromkeys([*method, *_drawing(sample), *design_notes(sample.rows)])),
        "readings": {name: column.reading for name, column in sample.rows.columns.items()},
    }


def _drawing(sample: Sample) -> list[str]:
    if (whole := sample.rows.whole) is None:
        return []
    return [
        f"The models and the checks used a random draw of {sample.settings.fit_rows:,} of the "
        f"{whole.total:,} rows (fit_rows). The estimates then scored every row, part by part. To allow for "
        "the bias of those models, each standard error includes how far its estimate moves with models of a "
        "quarter of the draw."
    ]


def _of_the_draw(notice: Notice, sample: Sample) -> Notice:
    if sample.rows.whole is None or notice.code not in _COUNTING_ROWS:
        return notice
    return Notice(
        notice.code, f"{notice} (Found in the {sample.settings.fit_rows:,} rows drawn for fitting.)"
    )


def from_network(
    question: Question, outcome: Outcome, rows: Sequence[Row], warnings: Iterable[Notice] = ()
) -> dict[str, Any]:
    """For an exact answer."""
    return {
        "question": question,
        "graph": outcome.network.graph,
        "table": tabulate(rows),
        "warnings": tuple(warnings),
        "event": outcome.event,
        "exact": True,
        "method": ("Computed exactly from the network's probabilities, with no sampling error.",),
    }
