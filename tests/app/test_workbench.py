"""The workbench without its page: what it keeps, and what it says of a table."""

import shutil
import sys
import time

import polars as pl
import pytest

import askcause as ac
from askcause.app.exports import exported
from askcause.app.job import Job
from askcause.app.keeping import keep_record, read_record, safe_name
from askcause.app.records import OUTCOME, Outcome
from askcause.app.workbench import FOLDER, Workbench
from askcause.cli import main


@pytest.fixture
def data(shop, tmp_path):
    (tmp_path / "work").mkdir()
    shop.write_csv(file := tmp_path / "work" / "shop.csv")
    return file


def started(data, graph=None):
    return Workbench.start(str(data), graph, None)


def table_of(workbench):
    while (state := workbench.state())["busy"]:
        time.sleep(0.01)
    return state["table"]


def text_of(workbench):
    return workbench.state()["graph"]["text"]


def test_the_same_command_does_not_undo_edits_and_another_graph_can_be_undone(data):
    started(data, "Age -> Offer").write("Age -> Offer -> Bought // mine")
    assert text_of(started(data, "Age -> Offer")) == "Age -> Offer -> Bought // mine"
    workbench = started(data, "Region -> Offer")
    assert workbench.project.sketch.graph == ac.Graph.parse("Region -> Offer")
    workbench.undo()
    assert text_of(workbench) == "Age -> Offer -> Bought // mine"
    workbench.redo()
    assert "Region" in text_of(workbench)


def test_the_graph_file_outlives_a_damaged_record_and_may_be_edited(data):
    folder = started(data, "Age -> Offer").project.folder
    (folder / "workbench.json").write_text('{"data": "sh')
    assert "Age -> Offer" in text_of(started(data))
    (folder / "graph.txt").write_text("Offer -> Bought")
    assert text_of(started(data)) == "Offer -> Bought"


def test_a_second_workbench_on_the_same_table_is_caught_up_with(data):
    first = started(data, "Age -> Offer")
    started(data).write("Age -> Offer -> Bought")
    first.look()
    assert text_of(first) == "Age -> Offer -> Bought"


def test_each_tab_works_on_its_own_table_and_on_the_graph_as_last_saved(data, shop, tmp_path):
    workbench = started(data, "Age -> Offer")
    first = workbench.project.folder
    shop.write_csv(other := tmp_path / "other.csv")
    workbench.receive("table", other)
    (first / "graph.txt").write_text("Region -> Offer")
    workbench.turn_to(first.name)
    workbench.edit("connect", a="Age", b="Region")
    assert ac.Graph.read(first / "graph.txt") == ac.Graph.parse("Age -> Region -> Offer")
    workbench.turn_to("other")
    assert text_of(workbench) == ""


def test_text_with_a_mistake_is_neither_drawn_over_nor_ignored(data):
    workbench = started(data, "Offer -> Bought")
    workbench.write(typed := "Age -> Offer -> Bought; Age ->")
    with pytest.raises(ac.InputError, match="has a mistake"):
        workbench.edit("move", name="Offer", place=(9, 9))
    with pytest.raises(ac.InputError, match="has a mistake"):
        workbench.ask("effect", {"treatment": "Offer", "on": "Bought"})
    assert text_of(workbench) == typed


@pytest.mark.parametrize("name", ["parts", "parts/*.parquet"])
def test_a_file_added_to_a_table_outdates_its_answers(name, shop, tmp_path):
    (tmp_path / "parts").mkdir()
    shop.write_parquet(tmp_path / "parts" / "1.parquet")
    workbench = Workbench.start(str(tmp_path / name), None, str(tmp_path / FOLDER))
    before = workbench.project.columns.fingerprint
    shop.write_parquet(tmp_path / "parts" / "2.parquet")
    workbench.look()
    assert table_of(workbench)["rows"] == 2 * shop.height
    assert workbench.project.columns.fingerprint != before


def test_a_crash_while_scoring_is_told_beside_the_finding(tmp_path):
    keep_record(tmp_path / OUTCOME, Outcome("It works."))
    job = Job(tmp_path)  # with no question to read, its process fails
    while job.running:
        time.sleep(0.01)
    outcome = read_record(tmp_path / OUTCOME, Outcome)
    assert outcome.finding == "It works."
    assert "ended unexpectedly" in outcome.problem


def test_work_moves_with_its_table_and_no_two_tables_share_it(data, shop, tmp_path):
    started(data, "Age -> Offer")
    moved = data.parent.rename(tmp_path / "moved")
    shop.write_parquet(moved / "shop.parquet")
    assert text_of(started(moved / "shop.parquet")) == ""
    workbench = started(moved / "shop.csv")
    assert "Age -> Offer" in text_of(workbench)
    workbench.receive("table", shutil.copy(moved / "shop.csv", tmp_path / "shop.csv"))
    assert "Age -> Offer" in text_of(workbench)
    shop.head(99).write_csv(tmp_path / "shop.csv")
    workbench.receive("table", tmp_path / "shop.csv")
    assert (text_of(workbench), table_of(workbench)["rows"]) == ("", 99)
    assert sorted(entry.name for entry in moved.iterdir()) == [FOLDER, "shop.csv", "shop.parquet"]


def test_text_from_the_page_never_names_a_file(data):
    (secret := data.with_name("other.dot")).write_text("digraph { Secret -> Thing }")
    workbench = started(data)
    workbench.write(str(secret))
    assert "Secret" not in workbench.project.sketch.graph.nodes


@pytest.mark.parametrize("name", ["../../x.csv", "..", "C:\\x\\y.csv", "/etc/x", "", "a\0b", "é" * 999])
def test_a_files_name_cannot_leave_its_folder(name, tmp_path):
    (file := tmp_path / safe_name(name)).touch()
    assert list(tmp_path.iterdir()) == [file]


def test_columns_are_described_by_counted_rows_and_follow_the_file(tmp_path):
    frame = {"Kind": ["a", "b", None] * 20, "Size": range(60), "ID": [f"x{row}" for row in range(60)]}
    pl.DataFrame(frame | {"N": [1, 3, 2] * 20}).write_csv(file := tmp_path / "t.csv")
    workbench = started(file)
    assert "like an identifier" in table_of(workbench)["columns"][2]["problem"]
    workbench.read_as(counts="N")
    kind, size, _ = table_of(workbench)["columns"]
    assert (kind["blanks"], kind["bars"]) == (40, [("a: 25.0%", 0.25), ("b: 75.0%", 0.75)])
    assert size["summary"] == "0 to 59"
    file.write_text("Kind,N\na,5\nb,2\n")
    workbench.look()
    assert table_of(workbench)["rows"] == 7
    workbench.read_as(counts="Kind")
    assert "Kind" in table_of(workbench)["problem"]


def test_the_example_opens_with_its_plan_whose_picture_has_a_legend(tmp_path):
    workbench = Workbench(tmp_path)
    workbench.open_example()
    assert workbench.state()["plan"]["roles"]["Visits"] == "barred"
    assert b"Kept out: it would bias the answer" in exported(workbench.project, "svg")


def test_a_dismissed_suggestion_stays_away(data):
    from askcause.app.graph_view import suggestions

    workbench = started(data, "Age -> Offer -> Bought")
    checks = [
        {"title": "check", "missing": [{"x": "Age", "y": "Bought", "strength": 0.2, "consequences": []}]}
    ]
    assert [one["arrows"] for one in suggestions(workbench.project.kept, checks)] == [[("Age", "Bought")]]
    workbench.dismiss("Age", "Bought")
    assert suggestions(started(data).project.kept, checks) == []


def test_the_command_explains_what_stops_it(data, capsys, monkeypatch):
    assert main(["open", str(data.with_name("shp.csv"))]) == 2
    assert "Did you mean 'shop.csv'" in capsys.readouterr().err
    assert main(["open", str(data), "--folder", str(data)]) == 2
    assert "Cannot keep your work" in capsys.readouterr().err
    monkeypatch.setitem(sys.modules, "tornado", None)
    assert main(["open"]) == 2
    assert 'pip install ".[app]"' in capsys.readouterr().err
