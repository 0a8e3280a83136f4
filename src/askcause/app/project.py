"""The work on one table, and the folder that keeps it. Every change is on disk before it is shown."""

import itertools
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
from msgspec.structs import replace

from askcause.app.answers import Answers
from askcause.app.columns import Columns, Reading
from askcause.app.keeping import keep, keep_record, read_record, safe_name, versions_of, writing_in
from askcause.app.sketch import Sketch
from askcause.core.errors import InputError
from askcause.graph import Graph
from askcause.graph.draft import MOST_CHARACTERS
from askcause.graph.sources import read_text

RECORD, GRAPH = "workbench.json", "graph.txt"
_MOST_UNDONE = 50


class ReportChoices(msgspec.Struct, frozen=True):
    """`left_out` are the keys of answers, so that a new answer joins the report by itself."""

    title: str = ""
    labels: dict[str, str] = {}
    left_out: tuple[str, ...] = ()


class Kept(msgspec.Struct, frozen=True):
    """All that is not in the graph file or an answer.

    Attributes:
        data: The table's path, from the parent of the workbench's folder if it lies beneath that.
        typed: The graph's text while it has a mistake in it.
        dismissed: The suggested pairs that the user has turned down.
        given: The fingerprint of the last graph that came from the command line.
    """

    data: str
    reading: Reading = Reading()
    sketch: Sketch = Sketch()
    past: tuple[Sketch, ...] = ()
    future: tuple[Sketch, ...] = ()
    typed: str | None = None
    treatment: str | None = None
    outcome: str | None = None
    dismissed: tuple[tuple[str, str], ...] = ()
    given: str | None = None
    report: ReportChoices = ReportChoices()


class Project:
    def __init__(self, folder: Path, data: str) -> None:
        self.folder, self.data = folder, folder.parent.parent / data
        self.kept = read_record(folder / RECORD, Kept) or Kept(data)
        self._take_graph_file()
        self.change()
        self.columns = Columns(self.data, self.kept.reading)
        self.answers = Answers(folder / "answers")

    @property
    def sketch(self) -> Sketch:
        return self.kept.sketch

    def agreed_sketch(self) -> Sketch:
        """While the text has a mistake, an edit would discard it and an answer would ignore it."""
        if self.kept.typed is not None:
            raise InputError("The graph's text has a mistake. Under Graph, mend it or press Undo first.")
        return self.sketch

    def change(self, **fields: Any) -> None:
        kept = replace(self.kept, **fields)
        if kept.sketch.text != self.sketch.text or not (self.folder / GRAPH).exists():
            keep(self.folder / GRAPH, kept.sketch.text.encode())
        keep_record(self.folder / RECORD, kept)
        self.kept, self._versions = kept, versions_of(self.folder / RECORD, self.folder / GRAPH)

    def catch_up(self) -> None:
        """With what an editor or a second workbench has saved: the graph, or the table itself."""
        reading = self.kept.reading
        if versions_of(self.folder / RECORD, self.folder / GRAPH) != self._versions:
            self.kept = read_record(self.folder / RECORD, Kept) or self.kept
            self._take_graph_file()
            self._versions = versions_of(self.folder / RECORD, self.folder / GRAPH)
        if self.columns.outdated or self.kept.reading != reading:
            self.read_as(self.kept.reading)

    def read_as(self, reading: Reading) -> None:
        self.change(reading=reading)
        self.columns.stop()
        self.columns = Columns(self.data, reading, self.columns)

    def draw(self, sketch: Sketch) -> None:
        """One step that can be undone."""
        if sketch != self.sketch:
            self.change(past=(*self.kept.past, self.sketch)[-_MOST_UNDONE:], future=(), sketch=sketch)
        if self.kept.typed is not None:
            self.change(typed=None)

    def write(self, text: str) -> None:
        """Text with a mistake is kept too, while the drawing stays as it last made sense."""
        try:
            sketch = self.sketch.rewritten(text)
        except InputError:
            self.change(typed=text)
        else:
            self.draw(sketch)

    def offer(self, graph: Graph) -> None:
        """Take the command line's graph once, so that the same command does not undo later edits."""
        sketch = Sketch().rewritten(str(graph))
        if sketch.fingerprint != self.kept.given:
            self.draw(sketch)
            self.change(given=sketch.fingerprint)

    def undo(self) -> None:
        past, future = self.kept.past, self.kept.future
        if self.kept.typed is not None:
            self.change(typed=None)
        elif past:
            self.change(past=past[:-1], sketch=past[-1], future=(self.sketch, *future))

    def redo(self) -> None:
        past, future = self.kept.past, self.kept.future
        if future:
            self.change(past=(*past, self.sketch), sketch=future[0], future=future[1:], typed=None)

    def take_model(self, file: Path) -> str:
        """Keep a model file under a name of its own, since earlier answers name theirs."""
        names = (
            f"{file.stem}-{number}{file.suffix}" if number > 1 else file.name for number in itertools.count(1)
        )
        name = next(name for name in names if not self.model(name).exists())
        with writing_in(self.model(name).parent):
            file.replace(self.model(name))
        return name

    def model(self, name: str) -> Path:
        return self.folder / "models" / safe_name(name)

    def close(self) -> None:
        self.columns.stop()
        self.answers.close()

    def _take_graph_file(self) -> None:
        """The file is ahead of the record if another program edited it, or after a crash between the two."""
        with suppress(InputError):
            if (text := read_text(self.folder / GRAPH, MOST_CHARACTERS, "utf-8")) != self.sketch.text:
                self.write(text)
