import csv

import polars as pl
import pytest

from askcause.core.errors import InputError
from askcause.data import open_table, write_table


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
