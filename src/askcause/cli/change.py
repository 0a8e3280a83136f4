"""The command `change`."""

from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from askcause.cli import flags
from askcause.cli.flags import QUESTION, flag
from askcause.cli.output import PRINTED, Output
from askcause.cli.source import Source, files_named
from askcause.core.errors import InputError
from askcause.core.words import folded
from askcause.data.opening import Labelled
from askcause.questions.change import Change


def change(
    source: Source,
    new: Annotated[
        str | None, Parameter(group=QUESTION, help="A second table, to compare with the first.")
    ] = None,
    *,
    on: flags.On,
    between: Annotated[
        str | None,
        flag(
            QUESTION, "NAME", "The column that splits the rows into periods or groups. Two tables need none."
        ),
    ] = None,
    level: Annotated[
        str | None,
        flag(
            QUESTION,
            "VALUE",
            "The later period, or the group to explain: a value, a list as Jul,Aug or a range as "
            "2024-07-01..2024-09-30.",
        ),
    ] = None,
    baseline: Annotated[
        str | None, flag(QUESTION, "VALUE", "What to compare with; by default the value before, or the rest.")
    ] = None,
    event: flags.Event = None,
    output: Output = PRINTED,
) -> None:
    """Why did the outcome change between two periods, groups or tables?

    Example: askcause change q2.csv q3.csv --graph churn.dot --on Churn
    """
    if new is None:
        if between is None:
            raise InputError(
                "A change compares two sides. Name the column that splits the rows, as in --between Quarter, "
                "or give two tables, as in `askcause change old.csv new.csv ...`."
            )
        sides = [None if side is None else flags.condition(side) for side in (level, baseline)]
        question = Change(on, between=between, level=sides[0], baseline=sides[1], event=event)
        output.answer(lambda: source.ask(question), source.inputs)
        return
    if (level, baseline, source.scheduler) != (None, None, None):
        raise InputError(
            "With two tables, the first is the baseline and the second the level, and both are read here. "
            "Leave out --level, --baseline and --scheduler, or give one table or pattern with --between."
        )
    tables = _labelled(source.data, new, between or ("file" if "file" not in source.variables else "table"))
    before, after = tables.tables
    question = Change(on, between=tables.column, level=after, baseline=before, event=event)
    output.answer(lambda: source.study(tables).ask(question), [*source.inputs, *files_named(new)])


def _labelled(old: str, new: str, column: str) -> Labelled:
    """By the files' names, or where those are alike, as old and new."""
    if Path(old).resolve() == Path(new).resolve():
        raise InputError(f"{old} is given twice, so there is nothing to compare. Name two tables.")
    names = [Path(path).name for path in (old, new)]
    before, after = names if folded(names[0]) != folded(names[1]) and all(names) else ("old", "new")
    return Labelled(column, {before: old, after: new})
