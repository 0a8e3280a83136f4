"""The process that answers one question. Being a process, it can be stopped at any moment."""

import json
import os
import sys
import threading
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import polars as pl
from msgspec.structs import replace

import askcause as ac
from askcause.app import records
from askcause.app.forms import SCORING_METHODS, question_of
from askcause.app.keeping import keep, keep_record, read_record
from askcause.app.records import Asked, Outcome
from askcause.core.progress import tracked, watched_by
from askcause.data import open_table, write_table
from askcause.explain import read_model


def work_in(folder: Path) -> None:
    """Answer what the folder asks. The outcome is written once the answer is whole, and before the scores."""
    asked, outcome = read_record(folder / records.ASKED, Asked), Outcome()
    assert asked
    try:
        for _ in tracked([asked], "Fitting the models"):
            answer, policy = _answer(asked, folder / records.GRAPH)
        for _ in tracked([answer], "Drawing the answer"):
            outcome = _keep(answer, folder)
        if asked.values.get("scores"):
            for _ in tracked([answer], "Scoring every row"):
                write_table(_scores(answer, policy, asked), folder / records.SCORES, [asked.data])
    except ac.NotIdentifiable as refusal:
        keep_record(folder / records.OUTCOME, Outcome(problem=refusal.reason, remedies=refusal.remedies))
    except ac.AskcauseError as error:
        keep_record(folder / records.OUTCOME, replace(outcome, problem=str(error)))


def _answer(asked: Asked, graph: Path) -> tuple[Any, Any]:
    """The answer, and the policy if a cost was given."""
    values, policy = asked.values, None
    study = ac.Study(asked.data, graph, **asked.reading.options())
    model = None if asked.model is None else read_model(asked.model, values.get("missing"))
    answer = study.ask(question_of(asked.title, values), model=model)
    if values.get("sensitivity"):
        answer = answer.sensitivity()
    if stakes := records.stakes_of(asked):
        policy = answer.policy(**stakes)
        answer = policy.answer
    return answer, policy


def _keep(answer: ac.Answer, folder: Path) -> Outcome:
    answer.save(folder / records.STORED)
    keep(folder / records.PAGE, answer.to_html().encode())
    lists = pl.selectors.list().cast(pl.List(pl.String)).list.join(", ")
    write_table(answer.table.with_columns(lists), folder / records.NUMBERS)
    missing = (
        json.loads(answer.to_json())["facts"].get("missing", []) if answer.question.title == "check" else []
    )
    outcome = Outcome(answer.finding, len(answer.warnings), missing)
    keep_record(folder / records.OUTCOME, outcome)
    return outcome


def _scores(answer: Any, policy: Any, asked: Asked) -> pl.DataFrame:
    """The user's own columns, then the scores under names that are still free."""
    scores = next(getattr(answer, name) for name in SCORING_METHODS if hasattr(answer, name))()
    columns = list(scores) if isinstance(scores, pl.DataFrame) else [pl.Series(asked.title, scores)]
    if policy is not None:
        columns.append(pl.Series("treat", policy.treat()))
    frame = open_table(asked.data, None, **asked.reading.options()).original()
    for column in columns:
        while column.name in frame.columns:
            column = column.alias(f"{asked.title}_{column.name}")
        frame = frame.hstack([column])
    return frame


def _report(steps: Collection[Any], label: str) -> Iterator[Any]:
    for done, step in enumerate(steps):
        print(json.dumps([label, done, len(steps)]), flush=True)
        yield step


def _end_with_the_server() -> None:
    """The server holds the other end of standard input, however it comes to stop."""
    with suppress(OSError):
        os.read(sys.stdin.fileno(), 1)
    os._exit(1)


if __name__ == "__main__":
    threading.Thread(target=_end_with_the_server, daemon=True).start()
    with watched_by(_report):
        work_in(Path(sys.argv[1]))
