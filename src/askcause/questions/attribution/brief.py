"""Shapley shares, for the opening of a report."""

from functools import partial

from askcause.core.words import listed
from askcause.questions.attribution.question import AttributionResult
from askcause.report.brief import Bar, Brief, Chart, quantity
from askcause.report.phrases import change, in_points

MOST_NAMED = 3


def attribution_brief(result: AttributionResult) -> Brief:
    bars = list(map(Bar, result.table.to_series(), result.table["estimate"]))
    chief = listed(bar.name for bar in bars[:MOST_NAMED] if bar.estimate)
    of_model = result.question.kind != "do"
    what = f"the model's prediction of {result.on}" if of_model else quantity(result)
    title = f"Average share of {what}{', in percentage points' * in_points(result)}"
    return Brief(
        f"To see why {what} differs between rows, look at {chief}." if chief else f"Nothing moves {what}.",
        "These explain the model. Changing them need not change the real outcome." * of_model,
        chart=Chart(title, bars, partial(change, result, signed=False, unit=False)),
    )
