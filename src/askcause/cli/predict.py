"""The command `predict`, and the `--out` of the questions that score rows."""

from collections.abc import Callable
from typing import Annotated, Any, TypeAlias

from askcause.cli import flags
from askcause.cli.flags import OUTPUT, QUESTION, flag
from askcause.cli.output import Output, check_targets
from askcause.cli.source import Source, files_named
from askcause.cli.terminal import tell, warn, working
from askcause.core.errors import InputError
from askcause.core.words import listed
from askcause.data import write_table
from askcause.data.writing import table_format
from askcause.questions.scoring import Scores, ScoringAnswer, scored_rows
from askcause.questions.stored import load
from askcause.report.answer import Answer

_OUT = flag(
    OUTPUT, "FILE", "Write the table's rows in order, each with its scores, as .csv, .tsv or .parquet."
)
Out: TypeAlias = Annotated[str | None, _OUT]


def predict(
    answer: Annotated[
        str, flag(QUESTION, "ANSWER", "What uplift, best-action or what-if wrote with --save.")
    ],
    data: Annotated[str, flag(QUESTION, "DATA", "A table with the columns that the answer reads.")],
    /,
    *,
    out: Annotated[str, _OUT],
    cost: Annotated[
        float | None, flag(QUESTION, "AMOUNT", "For uplift: the cost of treating one row, if not as saved.")
    ] = None,
    value: Annotated[
        float | None,
        flag(QUESTION, "AMOUNT", "For uplift, beside --cost: the worth of a unit of the outcome."),
    ] = None,
    budget: Annotated[
        float | None, flag(QUESTION, "AMOUNT", "For best-action: the most to spend on these rows in all.")
    ] = None,
    goal: Annotated[
        float | None,
        flag(
            QUESTION,
            "NUMBER",
            "For best-action: add the cheapest action whose expected outcome reaches this.",
        ),
    ] = None,
    counts: flags.Counts = None,
    types: flags.Types = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
) -> None:
    """Score new rows with a stored answer, keeping their own columns.

    Example: askcause predict offers.askcause next-month.csv --out list.csv
    """
    given = {"cost": cost, "value": value, "budget": budget, "goal": goal}
    options = {name: amount for name, amount in given.items() if amount is not None}
    check_targets([out], files_named(answer, data))
    table_format(out)
    with working():
        stored = _scoring(load(answer), answer, options)
        kinds = flags.pairs("--types", types, stored._reads)
        table = stored._open(data, counts=counts, types=kinds, sheet=sheet, encoding=encoding)
        scored = scored_rows(stored, table, **options)
    _write(scored, out)


def answer_and_score(
    work: Callable[[], Answer],
    source: Source,
    out: str | None,
    output: Output,
    follow_up: Callable[[Answer], Answer] | None = None,
) -> None:
    """As `Output.answer`, with the study's own rows scored in `out`. A `follow_up` is delivered instead."""
    output.check(source.inputs, out)
    if out is not None and source.graph is None:
        raise InputError(
            "--out scores a table's rows, so it needs a table and --graph. To score rows by a network, "
            "--save its answer and give that to `askcause predict`."
        )
    with working():
        answer = work()
        assert isinstance(answer, ScoringAnswer)
        scored = None if out is None else scored_rows(answer)
        shown = follow_up(answer) if follow_up else answer
    if scored and out:
        _write(scored, out)
    output.deliver(shown)


def _scoring(stored: Answer, path: str, options: dict[str, Any]) -> ScoringAnswer:
    asked = type(stored.question).__name__
    if not isinstance(stored, ScoringAnswer):
        raise InputError(
            f"{path} answers {asked}, which gives no number for each row. Save an answer with "
            "`askcause uplift --save`, or with best-action or what-if."
        )
    if unused := [f"--{name}" for name in options if name not in stored._scoring_options]:
        raise InputError(
            f"{path} answers {asked}, so {listed(unused)} would change nothing. Leave that out, or ask again."
        )
    return stored


def _write(scored: Scores, out: str) -> None:
    write_table(scored.frame, out)
    tell(f"Wrote {out}")
    warn(scored.notices)
