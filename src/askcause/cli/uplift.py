"""The commands `uplift` and `predict`."""

import warnings
from typing import Annotated, Any, TypeAlias

import polars as pl

from askcause.cli import flags
from askcause.cli.flags import OUTPUT, QUESTION, flag
from askcause.cli.output import PRINTED, Output, check_targets
from askcause.cli.source import Source, files_named
from askcause.cli.terminal import tell, warn, working
from askcause.core.errors import InputError
from askcause.core.notices import Notice
from askcause.data import open_table, write_table
from askcause.data.writing import table_format
from askcause.questions.stored import load
from askcause.questions.uplift import Uplift, UpliftAnswer, checked_stakes, stakes_of
from askcause.questions.uplift.policy import Stakes

_OUT_HELP = "Write the table's rows in order, each with its uplift, as .csv, .tsv or .parquet."

Cost: TypeAlias = Annotated[
    float | None, flag(QUESTION, "AMOUNT", "The cost of treating one row: decide whom to treat.")
]
UnitValue: TypeAlias = Annotated[
    float | None,
    flag(
        QUESTION, "AMOUNT", "What one more unit of the outcome is worth: 1 by default, negative to avoid it."
    ),
]


def uplift(
    source: Source,
    *,
    treatment: flags.Treatment,
    on: flags.On,
    level: Annotated[
        str | None, flag(QUESTION, "VALUE", "The treatment's value to ask about, if it has more than two.")
    ] = None,
    baseline: flags.Baseline = None,
    event: flags.Event = None,
    context: Annotated[
        list[str] | None, flag(QUESTION, "NAME", "What the effect may depend on.", several=True)
    ] = None,
    cost: Cost = None,
    value: UnitValue = None,
    adjust: flags.Adjust = None,
    estimator: Annotated[str, flag(flags.METHOD, "NAME", "auto, single_model or two_models.")] = "auto",
    out: Annotated[str | None, flag(OUTPUT, "FILE", _OUT_HELP)] = None,
    output: Output = PRINTED,
) -> None:
    """For whom does a treatment work?

    Example: askcause uplift customers.csv --graph customers.dot --treatment Discount --on Renewal --cost 6
    --value 100 --out scores.csv
    """
    question = Uplift(
        treatment, on, level=level, baseline=baseline, context=source.names(context), event=event
    )
    stakes = _stakes(cost, value)
    output.check(source.inputs, out)
    with working():
        answer = source.ask(question, adjust=adjust, estimator=estimator)
        assert isinstance(answer, UpliftAnswer)
        if stakes:
            answer = answer.policy(stakes.cost, stakes.value).answer
        if out is not None:
            scored = _scored(
                answer, stakes, source.data, source.types, sheet=source.sheet, encoding=source.encoding
            )
    if out is not None:
        _write(scored, out)
    output.deliver(answer)


def predict(
    answer: Annotated[str, flag(QUESTION, "ANSWER", "A file that `askcause uplift --save` wrote.")],
    data: Annotated[str, flag(QUESTION, "DATA", "A table with the columns that the uplift depends on.")],
    /,
    *,
    out: Annotated[str, flag(OUTPUT, "FILE", _OUT_HELP)],
    cost: Cost = None,
    value: UnitValue = None,
    types: flags.Types = None,
    sheet: flags.Sheet = None,
    encoding: flags.Encoding = None,
) -> None:
    """Score new rows with a stored uplift answer. One saved with --cost also says whom to treat."""
    stakes = _stakes(cost, value)
    check_targets([out], files_named(answer, data))
    table_format(out)
    with working():
        stored = load(answer)
        if not isinstance(stored, UpliftAnswer):
            raise InputError(
                f"{answer} answers {type(stored.question).__name__}, which gives no number for each row. "
                "Save an answer with `askcause uplift --save`."
            )
        scored = _scored(stored, stakes or stakes_of(stored), data, types, sheet=sheet, encoding=encoding)
    _write(scored, out)


def _stakes(cost: float | None, value: float | None) -> Stakes | None:
    if cost is None and value is not None:
        raise InputError("--value decides whom to treat only beside --cost. Give that too; it may be 0.")
    return None if cost is None else checked_stakes(cost, 1 if value is None else value)


def _scored(
    answer: UpliftAnswer, stakes: Stakes | None, data: str, types: list[str] | None, **reading: Any
) -> tuple[pl.DataFrame, list[Notice]]:
    """The user's own columns, then `uplift` and perhaps `treat`, under names that are still free."""
    context = answer.plan.context if answer.plan else ()
    reading["types"] = flags.pairs("--types", types, context)
    with warnings.catch_warnings(record=True) as raised:
        warnings.simplefilter("always", UserWarning)
        uplift = answer.predict(data, **reading)
    notices = [Notice("scoring", str(warning.message)) for warning in raised]
    frame = open_table(data, context, **reading).original()
    for wanted, values in {
        "uplift": uplift,
        **({"treat": stakes.should_treat(uplift)} if stakes else {}),
    }.items():
        name = wanted
        while name in frame.columns:
            name = f"new_{name}"
        if name != wanted:
            notices.append(Notice("scoring", f"The table has a column {wanted}, so the new one is {name}."))
        frame = frame.hstack([pl.Series(name, values)])
    return frame, notices


def _write(scored: tuple[pl.DataFrame, list[Notice]], out: str) -> None:
    frame, notices = scored
    write_table(frame, out)
    tell(f"Wrote {out}")
    warn(notices)
