"""The rows for a question that learns a model of each row's effect, and tests it on later folds."""

from dataclasses import replace

from askcause.identify.plans import Plan
from askcause.infer.sample import Sample, draw_sample
from askcause.questions.base import Inquiry


def drawn_sample(plan: Plan, inquiry: Inquiry) -> tuple[Sample, int, list[str]]:
    """At most `fit_rows` distinct rows, how many the table has, and a sentence if they are a draw of it."""
    settings = inquiry.settings
    rows = inquiry.table.draw(plan.columns, settings.fit_rows, settings.seed)
    if rows.whole is None:
        return draw_sample(plan, rows, settings), rows.total, []
    note = (
        f"The models, the estimates and their counts are those of a random draw of {rows.total:,} of the "
        f"{rows.whole.total:,} rows (fit_rows). A larger one would narrow the intervals."
    )
    return draw_sample(plan, replace(rows, whole=None), settings), rows.whole.total, [note]
