"""The fields that every result has, as a sample or a network fills them in."""

from collections.abc import Iterable, Sequence
from typing import Any

from askcause.core.notices import Notice, condensed
from askcause.core.words import listed
from askcause.exact.means import Outcome
from askcause.infer.sample import Sample, design_notes
from askcause.questions.base import Question
from askcause.report.result import Row, tabulate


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
        "warnings": condensed([*sample.warnings, *warnings]),
        "event": sample.event,
        "confidence": sample.settings.confidence,
        "method": tuple(dict.fromkeys([*method, *design_notes(sample.rows)])),
        "readings": {name: column.reading for name, column in sample.rows.columns.items()},
    }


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
