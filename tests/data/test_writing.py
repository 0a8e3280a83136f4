import contextlib
import csv
from pathlib import Path

import polars as pl
import pytest

from askcause.core.errors import InputError
from askcause.data import open_table, write_table
from askcause.graph import Graph


@pytest.mark.parametrize("name", ["t.csv", "t.TSV", "t.csv.gz", "t.tsv.gz", "t.gz", "t.parquet"])
def test_what_is_written_reads_back(name, sample, counted, tmp_path):
    write_table(sample, tmp_path / name)
    assert counted(tmp_path / name) == counted(sample)
    assert open_table(tmp_path / name, None).original()["id"].equals(sample["id"])
    assert [path.name for path in tmp_path.iterdir()] == [name]


def test_formulas_stay_text_and_negative_numbers_stay_numbers(tmp_path):
    texts = ["=1+1", "@SUM(A1)", "-2+3", "+A1", " =A1", "-5", "a=b"]
    frame = pl.DataFrame({"=name": pl.Series(texts, dtype=pl.Categorical), "*": [-1.5] * 7})
    write_table(frame, tmp_path / "t.csv")
    header, *rows = csv.reader((tmp_path / "t.csv").read_text().splitlines())
    assert header == ["'=name", "*"]
    assert rows == [[f"'{text}", "-1.5"] for text in texts[:5]] + [["-5", "-1.5"], ["a=b", "-1.5"]]


def test_a_lone_blank_cell_keeps_its_row(tmp_path):
    write_table(pl.DataFrame({"score": [1.5, None, 2.5]}), tmp_path / "t.csv")
    assert list(csv.reader((tmp_path / "t.csv").read_text().splitlines())) == [
        ["score"],
        ["1.5"],
        [""],
        ["2.5"],
    ]


def test_a_refused_or_failed_write_leaves_the_old_file(saved, tmp_path):
    path = saved("a\n1\n")
    with pytest.raises(InputError, match="is an input"):
        write_table(pl.DataFrame({"a": [2]}), path, open_table(path, None).paths)
    with pytest.raises(InputError, match="Cannot write"):
        write_table(pl.DataFrame({"a": [[2]]}), path)
    with pytest.raises(InputError, match="End its name in"):
        write_table(pl.DataFrame({"a": [2]}), tmp_path / "t.docx")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_text() == "a\n1\n"


ROWS = pl.DataFrame({"a": [2]})


@pytest.mark.parametrize(
    ("source", "target", "allowed"),
    [
        ("parts", "parts/1.parquet", "parts.parquet"),
        ("parts", "parts/k=1/new.parquet", "new.parquet"),
        ("parts", "link/new.parquet", "parts2.csv"),
        ("parts/*.csv", "parts/new.csv", "parts/new.tsv"),
        ("link/*.csv", "parts/new.csv", "parts/k=1/new.csv"),
        ("parts/**/*.csv", "parts/k=1/new.csv", "new.csv"),
        ("parts/**", "parts/k=1/new.csv", "new.csv"),
        ("*.csv", "new.csv", "parts/new.csv"),
        ("par*", "parts/new.parquet", "new.parquet"),
    ],
)
def test_an_output_may_not_replace_or_join_an_input(source, target, allowed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("parts/k=1").mkdir(parents=True)
    Path("link").symlink_to("parts")
    write_table(ROWS, "parts/1.parquet")
    with pytest.raises(InputError, match="input"):
        write_table(ROWS, target, [source])
    write_table(ROWS, allowed, [source])
    assert Path(allowed).is_file()


@pytest.mark.parametrize(
    ("name", "content", "is_graph"),
    [
        ("notes.txt", "Call Ann.\nPrice -> ask Bob\n", False),
        ("data.csv", "a,b\n1,2\n", False),
        ("data", "a,b\n1,2\n", False),
        ("g.txt", "# mine\nA -> B\n\nB -> C\n", True),
        ("g.txt", "A -> B <- L\n# not recorded\nL [latent]\n", True),
        ("notes.txt", "# Notes\n## To do", False),
        ("g.txt", "dag {\n A\n}", True),
        ("g.dot", "half a gra", True),
        ("empty.txt", "", True),
    ],
)
def test_a_graph_replaces_only_a_graph(name, content, is_graph, saved):
    path, graph = saved(content, name), Graph.parse("X -> Y")
    with contextlib.nullcontext() if is_graph else pytest.raises(InputError, match="is not a graph"):
        graph.save(path)
    assert (path.read_text() != content) == is_graph


def test_a_replaced_file_keeps_its_permissions_and_its_links(saved, tmp_path):
    path, link = saved("a\n1\n"), tmp_path / "link.csv"
    path.chmod(0o640)
    link.symlink_to(path)
    write_table(ROWS, link)
    assert (path.stat().st_mode & 0o777, path.read_text(), link.is_symlink()) == (0o640, "a\n2\n", True)


def test_a_name_that_cannot_be_written_is_a_clear_error(tmp_path):
    (tmp_path / "loop.csv").symlink_to(tmp_path / "loop.csv")
    for name, message in [("loop.csv", "symbolic links"), ("a" * 300 + ".csv", "too long")]:
        with pytest.raises(InputError, match=message):
            write_table(ROWS, tmp_path / name)
    write_table(ROWS, tmp_path / ("a" * 250 + ".csv"))
