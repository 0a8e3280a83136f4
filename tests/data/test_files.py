"""A table as people save it gives the rows of the clean one, or a message that names the cause."""

import csv
import gzip
import io
import unicodedata

import openpyxl
import polars as pl
import pytest

from askcause.core.errors import InputError
from askcause.data import open_table


def text(frame, separator=",", quoting=csv.QUOTE_MINIMAL, blank="", **spellings):
    out = io.StringIO()
    writer = csv.writer(out, delimiter=separator, quoting=quoting, lineterminator="\n")
    writer.writerow(frame.columns)
    for row in frame.iter_rows(named=True):
        writer.writerow(
            blank if cell is None else spellings.get(name, str)(cell) for name, cell in row.items()
        )
    return out.getvalue()


def with_line(frame, position, line):
    lines = text(frame).splitlines()
    lines.insert(position, line)
    return "\n".join(lines) + "\n"


def european(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


FORMS = {
    "plain": text,
    "tabs": lambda frame: text(frame, "\t"),
    "bars": lambda frame: text(frame, "|"),
    "gzip": lambda frame: gzip.compress(text(frame).encode()),
    "decimal commas": lambda frame: text(frame, ";", income=european, share=european),
    "quoted decimal commas": lambda frame: text(frame, income=european, share=european),
    "all quoted": lambda frame: text(frame, quoting=csv.QUOTE_ALL),
    "BOM": lambda frame: text(frame.drop("id")).encode("utf-8-sig"),
    "CRLF": lambda frame: text(frame).replace("\n", "\r\n"),
    "CR": lambda frame: text(frame).replace("\n", "\r"),
    "mixed line ends": lambda frame: text(frame).replace("\n", "\r", 1),
    "an unused document": lambda frame: text(frame).replace("00002", '"' + "words\n" * 30_000 + '"'),
    "no last line break": lambda frame: text(frame).rstrip(),
    "Windows": lambda frame: text(frame, income=lambda x: f"{x} €").encode("cp1252"),
    "UTF-16": lambda frame: text(frame, "\t").encode("utf-16"),
    "decomposed accents": lambda frame: unicodedata.normalize("NFD", text(frame)),
    "blank lines": lambda frame: "\n" + text(frame).replace("\n", "\n\n"),
    "a row of separators": lambda frame: with_line(frame, 9, ",,,,,,,"),
    "a rule": lambda frame: with_line(frame, 1, "--,--,--,--,--,--,--,--"),
    "a title": lambda frame: 'Customers, 2024\nsep=,\n"by age",,,,,,,\n\n' + text(frame),
    "the header again": lambda frame: with_line(frame, 30, ",".join(frame.columns)),
    "totals": lambda frame: text(frame) + "Total,,,4000,123456.5,40.1,,\n",
    "subtotals": lambda frame: with_line(frame, 9, "North total,,,9,9,9,,") + "Grand Total,,,99,99,9,,\n",
    "notes": lambda frame: text(frame) + "\nExported on Monday,,,,,,,\nSource: sales, audited\n",
    "padding": lambda frame: text(frame, ";", csv.QUOTE_ALL).replace(";", " ; "),
    "padding within": lambda frame: text(frame, age=" {} ".format, treated="{}\xa0".format),
    "closing separators": lambda frame: text(frame).replace("\n", ",\n").replace(",\n", "\n", 1),
    "shouted names": lambda frame: text(frame.rename(lambda name: f" {name.upper()} ")),
    "other order": lambda frame: text(frame.reverse().select(frame.columns[::-1])),
    "mixed case": lambda frame: text(frame).replace("yes", "YES", 3).replace(",no,", ",No,", 4),
    "dollars": lambda frame: text(frame, income=lambda x: f"${x:,.2f}" if x >= 0 else f"(${-x:,.2f})"),
    "spaced thousands": lambda frame: text(frame, income=lambda x: f"{x:,}".replace(",", "\u202f")),
    "percents": lambda frame: text(frame, share="{:.1%}".format),
    "whole numbers with a point": lambda frame: text(frame, age="{:.1f}".format),
    "day first": lambda frame: text(frame, joined="{:%d/%m/%Y}".format),
    "month first": lambda frame: text(frame, joined="{:%m/%d/%y}".format),
    "month names": lambda frame: text(frame, joined="{:%B %d, %Y}".format),
    "midnight": lambda frame: text(frame, joined="{:%d-%b-%Y} 12:00:00 AM".format),
    "unused lines of text": lambda frame: text(frame, id='{}\n"a", b'.format),
    "unused inches": lambda frame: text(frame).replace("00002", '5" disk').replace("00003", '8" disk'),
    **{
        f"{blank!r} for a blank": lambda frame, blank=blank: text(frame, blank=blank)
        for blank in [" ", "NA", "n/a", "NULL", "nan", "None", "#N/A", "?", "-", "unknown"]
    },
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_of_text_gives_the_clean_rows(form, sample, counted, saved):
    assert counted(saved(FORMS[form](sample))) == counted(sample)


@pytest.mark.parametrize("form", ["a title", "decimal commas", "tabs", "closing separators"])
def test_the_header_is_found_without_names(form, sample, saved):
    assert open_table(saved(FORMS[form](sample)), None).names == tuple(sample.columns)


def test_rows_that_are_left_out_are_reported(sample, saved):
    [warning] = open_table(saved(FORMS["totals"](sample)), ["age"]).count(["age"]).warnings
    assert warning.code == "rows_skipped"
    assert "'Total'" in warning.message


@pytest.mark.parametrize("last", ["Total,3", "Average,3", "Total Wine,3", "Note: late,3"])
def test_a_last_record_that_reads_like_a_total_stays(last, saved):
    assert open_table(saved(f"surgery,days\nTotal,9\nPartial,2\n{last}\n"), None).count(["days"]).total == 3


def test_a_row_blank_only_in_the_columns_asked_for_stays(saved):
    assert open_table(saved("a,b\n1,\n2,5\n"), None).count(["b"]).frame.rows() == [(None,), (5,)]


@pytest.mark.parametrize("word", ["€12 ±", "£ ÉTÉ", "Меде €12"])
def test_utf8_is_never_taken_for_windows_text(word, saved):
    assert open_table(saved(f"a,b\n{word},1\n\n"), None).count(["a"]).columns["a"].levels == (word,)


def test_a_late_fault_in_a_long_file_is_found(saved):
    with pytest.raises(InputError, match="Line 500,002"):
        open_table(saved("a,b,c\n" + "1,yes,123\n" * 500_000 + "1,no,1,234\n"), ["a"]).count(["a"])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("a,b\n", "no rows"),
        ("a,b\n,\n\n", "no rows"),
        ("a,b,c\n1,2,3\n1,2,3,4\n1,2,3\n", "Line 3 .* 4 cells and the header has 3"),
        ("a,b,c\n1,2,3\n1,2\n1,2,3\n", "Line 3 .* 2 cells"),
        ("a,b,c\n1,2,3,4\n1,2\n1,2,3\n", "Line 2 .* 4 cells"),
        ('a,b\n1,x\n2,"y\n3,z\n', "Line 3 .* quotation mark"),
        ("a,b,a\n1,2,3\n", "Columns 1 and 3 .* 'a'"),
        ("aa,b\n1,2\n", r"Did you mean 'aa'\?"),
        (b"PK\x03\x04\x14\x00", "not text"),
        (gzip.compress(b"a,b\n" + b"1,2\n" * 99)[:-12], "Could not read"),
        (b"PAR1\x15 and no more", "Could not read"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(content, message, saved):
    with pytest.raises(InputError, match=message):
        open_table(saved(content), ["a"]).count(["a"])


def test_repeated_names_matter_only_when_used(saved):
    table = open_table(saved("a,x,x,A\n1,2,3,4\n"), ["a", "A"])
    assert table.count(["a", "A"]).frame.rows(named=True) == [{"A": 4, "a": 1}]
    assert table.original().columns == ["a", "x", "x_3", "A"]


def test_a_wrong_path_suggests_the_nearest(saved):
    with pytest.raises(InputError, match=r"Did you mean 'table\.csv'"):
        open_table(saved("a\n1\n").with_name("tabel.csv"), None)


def test_a_pickle_is_not_opened(saved):
    with pytest.raises(InputError, match="not a CSV, Parquet or Excel"):
        open_table(saved(b"\x80\x04.", "table.pkl"), None)


def test_parquet_alone_and_in_partitions(sample, counted, tmp_path):
    sample.write_parquet(tmp_path / "table [1].parquet")
    for (value,), part in sample.partition_by("treated", as_dict=True, include_key=False).items():
        part.write_parquet(tmp_path / "parts" / f"treated={value}" / "0.parquet", mkdir=True)
    assert counted(tmp_path / "table [1].parquet") == counted(tmp_path / "parts") == counted(sample)


def test_a_pattern_stacks_files_by_column_name(sample, counted, saved, tmp_path):
    paths = (saved(text(sample[:40]), "1.csv"), saved(FORMS["other order"](sample[40:]), "2.csv"))
    assert counted(str(tmp_path / "*.csv")) == counted(sample)
    assert open_table(tmp_path / "*.csv", None).paths == paths
    saved(text(sample.drop("age")), "3.csv")
    with pytest.raises(InputError, match=r"3\.csv has none"):
        counted(str(tmp_path / "*.csv"))


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def test_a_workbook_gives_the_clean_rows_from_the_sheet_that_has_the_names(sample, counted, tmp_path):
    rows = [[], ["Customers"], [], sample.columns, *sample.rows(), [], ["Total", None, None, 4000]]
    path = workbook(tmp_path / "book.xlsx", Notes=[["Read me"]], Data=rows)
    assert counted(path) == counted(path, sheet="data") == counted(sample)
    assert open_table(path, ["age"]).original(["id"]).equals(sample.select("id"))


def test_a_workbook_keeps_every_digit_among_words(tmp_path):
    path = workbook(tmp_path / "book.xlsx", Data=[["x"], [0.1234567890123], ["n/a"], [2.5e-12], ["7"]])
    assert open_table(path, ["x"]).count(["x"]).frame["x"].to_list() == [None, 2.5e-12, 0.1234567890123, 7]


def test_a_sheet_is_never_guessed_or_ignored(saved, tmp_path):
    path = workbook(tmp_path / "book.xlsx", May=[["x"], [1]], June=[["x"], [2]])
    assert open_table(path, ["x"], sheet="June").count(["x"]).frame.item() == 2
    for data, sheet, message in [
        (path, None, "'May' and 'June'"),
        (path, "Jun", "Did you mean 'June'"),
        (saved("x\n1\n"), "May", "not a workbook"),
        (pl.DataFrame({"x": [1]}), "May", "not a workbook"),
        (saved("x\n1\n", "text.xlsx"), None, "does not open as a workbook"),
    ]:
        with pytest.raises(InputError, match=message):
            open_table(data, ["x"], sheet=sheet)


def test_a_file_changed_after_opening_is_not_misread(saved):
    table = open_table(saved("a,b\n1,2\n"), ["a"])
    saved("b,a\n20,10\n")
    with pytest.raises(InputError, match="has changed"):
        table.count(["a"])


def test_a_header_one_name_short_is_not_shifted_in_silence(saved):
    [warning] = open_table(saved("id;x\n1;5;a\n2;6;b\n"), ["x"]).count(["x"]).warnings
    assert "one name short" in warning.message
    assert not open_table(saved('"id";"x"\n"1";5;7\n"2";6;8\n'), ["x"]).count(["x"]).warnings
