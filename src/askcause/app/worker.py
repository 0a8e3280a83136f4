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
from askcause.app.forms import question_of
from askcause.app.keeping import keep, keep_record, read_record
from askcause.app.records import Asked, Outcome
from askcause.core.progress import tracked, watched_by
from askcause.data import open_table, write_table
from askcause.questions.scoring import ScoringAnswer, scored_rows


def work_in(folder: Path) -> None:
    """Answer what the folder asks. The outcome is written once the answer is whole, and before the scores."""
    asked, outcome = read_record(folder / records.ASKED, Asked), Outcome()
    assert asked
    try:
        for _ in tracked([asked], "Fitting the models"):
            answer = _answer(asked, folder / records.GRAPH)
        for _ in tracked([answer], "Drawing the answer"):
            outcome = _keep(answer, folder)
        if asked.values.get("scores"):
            for _ in tracked([answer], "Scoring every row"):
                write_table(_scores(answer, asked), folder / records.SCORES, [asked.data])
    except ac.NotIdentifiable as refusal:
        keep_record(folder / records.OUTCOME, Outcome(problem=refusal.reason, remedies=refusal.remedies))
    except ac.AskcauseError as error:
        keep_record(folder / records.OUTCOME, replace(outcome, problem=str(error)))


def _answer(asked: Asked, graph: Path) -> Any:
    values = asked.values
    study = ac.Study(asked.data, graph, **asked.reading.options())
    model = None if asked.model is None else ac.read_model(asked.model, missing=values.get("missing"))
    answer = study.ask(question_of(asked.title, values), model=model)
    if values.get("sensitivity"):
        answer = answer.sensitivity()
    if stakes := records.stakes_of(asked):
        answer = answer.policy(**stakes).answer
    return answer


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


def _scores(answer: Any, asked: Asked) -> pl.DataFrame:
    """The user's own columns, then the scores or an attribution's shares under names that are still free."""
    if isinstance(answer, ScoringAnswer):
        return scored_rows(answer).frame
    frame = open_table(asked.data, None, **asked.reading.options()).original()
    for column in answer.shares():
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
