"""Everything that the page can do, and the one state that it shows."""

import glob
import os
import tempfile
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any, Literal, TypeVar

import msgspec

from askcause.app import graph_view, records
from askcause.app.columns import Reading
from askcause.app.edits import EDITS
from askcause.app.forms import forms, question_of
from askcause.app.keeping import writing_in
from askcause.app.project import Project, ReportChoices
from askcause.app.repeating import as_command, as_python
from askcause.app.shelf import Shelf
from askcause.app.sketch import Sketch
from askcause.core.errors import InputError
from askcause.data import open_table
from askcause.graph import Graph, as_graph

FOLDER = "askcause-workbench"
_EXAMPLE_ROWS = 20_000

Method = TypeVar("Method", bound=Callable[..., Any])
ACTIONS: dict[str, Callable[..., Any]] = {}


def action(method: Method) -> Method:
    """The page may call this method by its name."""
    ACTIONS[method.__name__] = method
    return method


class Workbench:
    """One thread at a time may use it."""

    def __init__(self, root: Path) -> None:
        self.root, self._shelf = root, Shelf(root)
        self._opened: dict[Path, Project] = {}
        self._current: Project | None = None

    @classmethod
    def start(cls, data: str | None, graph: str | None, folder: str | None) -> "Workbench":
        """From the command line's arguments. Without a table it goes on with the last one."""
        table = None if data is None else _located(data)
        offered = None if graph is None else as_graph(graph)
        beside = table.parent if table and os.access(table.parent, os.W_OK) and table.exists() else Path()
        workbench = cls((Path(folder).expanduser() if folder else beside / FOLDER).resolve())
        if table is not None:
            workbench._open(*workbench._shelf.place_of(table))
        elif earlier := workbench._shelf.tables():
            workbench._open(*next(iter(earlier.items())))
        if offered is not None:
            workbench.project.offer(offered)
        return workbench

    @property
    def project(self) -> Project:
        if self._current is None:
            raise InputError("Open a table first.")
        return self._current

    def state(self) -> dict[str, Any]:
        if (project := self._current) is None:
            return {"folder": str(self.root), "busy": False}
        kept, columns = project.kept, project.columns
        busy = columns.busy or project.answers.busy  # first, or the page could miss the last news
        answers = project.answers.shown(kept.sketch.fingerprint, columns.fingerprint)
        table = {
            "key": project.folder.name,
            "name": project.data.name,
            "rows": columns.rows,
            "names": columns.names,
            "columns": columns.shown(),
            "reading": kept.reading,
            "problem": columns.problem,
            "warnings": columns.warnings,
        }
        return {
            "folder": str(project.folder),
            "busy": busy,
            "table": table,
            "graph": graph_view.drawing(kept, columns.variables),
            "plan": graph_view.live_plan(kept),
            "suggestions": graph_view.suggestions(kept, answers),
            "answers": answers,
        }

    def turn_to(self, key: str | None) -> None:
        """Before each request: to the table that its tab shows, as the disk has it now."""
        self._current = next((one for one in self._opened.values() if one.folder.name == key), self._current)
        self.look()

    def receive(self, what: str, file: Path) -> str | None:
        """Take a file that came through the page: a `table`, a `graph`, or a `model`, whose name it gives."""
        if what == "table":
            self._open(*self._shelf.take_in(file))
        elif what == "graph":
            self.project.draw(Sketch().rewritten(str(Graph.read(file))))
        else:
            return self.project.take_model(file)
        return None

    def answer_file(self, key: str, name: str) -> Path | None:
        return None if self._current is None else self._current.answers.file(key, name)

    def close(self) -> None:
        for project in self._opened.values():
            project.close()

    @action
    def look(self) -> None:
        """Only catch up with the disk: every reply carries the state."""
        if self._current:
            self._current.catch_up()

    @action
    def list_tables(self) -> list[str]:
        return [folder.name for folder in self._shelf.tables()]

    @action
    def list_forms(self) -> list[dict[str, Any]]:
        return forms()

    @action
    def reopen(self, name: str) -> None:
        for folder, data in self._shelf.tables().items():
            if folder.name == name:
                self._open(folder, data)

    @action
    def open_example(self) -> None:
        from askcause.examples.demo import QUESTION, renewal_network

        network = renewal_network()
        with writing_in(self.root), tempfile.TemporaryDirectory(dir=self.root, prefix=".") as folder:
            network.sample(_EXAMPLE_ROWS).write_csv(file := Path(folder, "example.csv"))
            self.receive("table", file)
        if not self.project.sketch.text:
            self.project.draw(Sketch(str(network.graph)))
            self.project.change(treatment=QUESTION.treatment, outcome=QUESTION.on)

    @action
    def read_as(self, **options: Any) -> None:
        self.project.read_as(msgspec.convert(self.project.kept.reading.options() | options, Reading))

    @action
    def set_type(self, column: str, kind: str | None) -> None:
        types = {**self.project.kept.reading.types, column: kind}
        self.read_as(types={name: kind for name, kind in types.items() if kind})

    @action
    def edit(self, how: str, **arguments: Any) -> None:
        self.project.draw(EDITS[how](self.project.agreed_sketch(), **arguments))

    @action
    def write(self, text: str) -> None:
        self.project.write(text)

    @action
    def undo(self) -> None:
        self.project.undo()

    @action
    def redo(self) -> None:
        self.project.redo()

    @action
    def focus(self, role: Literal["treatment", "outcome"], name: str | None) -> None:
        self.project.change(**{role: name})

    @action
    def dismiss(self, x: str, y: str) -> None:
        self.project.change(dismissed=(*self.project.kept.dismissed, (x, y)))

    @action
    def ask(self, title: str, values: dict[str, Any]) -> str:
        project, sketch = self.project, self.project.agreed_sketch()
        question_of(title, values)  # a mistake in the form is told at once
        if not sketch.text:
            raise InputError("A table alone cannot tell causes from effects. Draw the graph first.")
        asked = records.Asked(
            title,
            values,
            str(project.data),
            project.kept.reading,
            model=str(project.model(values["model"])) if values.get("model") else None,
            graph=sketch.fingerprint,
            table=project.columns.fingerprint,
            time=datetime.now().astimezone().isoformat(timespec="seconds"),
        )
        return project.answers.ask(asked, sketch.text)

    @action
    def cancel(self, key: str) -> None:
        self.project.answers.cancel(key)

    @action
    def delete(self, key: str) -> None:
        self.project.answers.delete(key)

    @action
    def repeat(self, key: str) -> dict[str, str]:
        answers = self.project.answers
        asked, graph = answers.asked(key), answers.folder / key / records.GRAPH
        return {"python": as_python(asked, graph), "command": as_command(asked, graph)}

    @action
    def report_choices(self) -> ReportChoices:
        return self.project.kept.report

    @action
    def choose_report(self, title: str, labels: dict[str, str], left_out: list[str]) -> None:
        words = {name: text.strip() for name, text in labels.items() if text.strip()}
        self.project.change(report=ReportChoices(title.strip(), words, tuple(left_out)))
        self.project.answers.stored(left_out)  # a report of nothing is refused while its dialog is open

    def _open(self, folder: Path, data: str) -> None:
        """The table that is left stays open too, so that its questions are still answered."""
        if folder not in self._opened:
            self._opened[folder] = Project(folder, data)
        self._current = self._opened[folder]
        self._current.change()  # its record's time says which table was the last


def _located(data: str) -> Path:
    path = Path(os.path.expanduser(data))  # noqa: PTH111 (the method raises for an unknown user)
    if not os.path.exists(path) and not glob.glob(str(path), recursive=True):  # noqa: PTH110, PTH207
        open_table(data, None)  # it says what is missing, and suggests a name
    return path.parent.resolve() / path.name
