"""How the cells of one column are understood."""

from datetime import date, datetime, timedelta
from decimal import Decimal

import numpy as np
import polars as pl
import pytest

from askcause.core.errors import InputError
from askcause.data import open_table
from askcause.data.columns import encode


def count(cells, kind=None):
    return open_table(pl.DataFrame({"x": cells}), ["x"], types=kind and {"x": kind}).count(["x"])


@pytest.mark.parametrize(
    ("cells", "kind", "values"),
    [
        ([0.0, 1.0, -0.0, float("nan")], None, [None, 0, 1]),
        ([0.5, -0.0], None, [0.0, 0.5]),
        (pl.Series([0.1, 0.2], dtype=pl.Float32), None, [0.1, 0.2]),
        ([Decimal("1.50"), Decimal("2.00")], None, [1.5, 2.0]),
        (pl.Series([2**63, 0], dtype=pl.UInt64), None, [0.0, 2.0**63]),
        ([timedelta(hours=36)], None, [1.5]),
        (["9007199254740993"], None, [9007199254740993]),
        (["1,234", "1,234,567"], None, [1234, 1234567]),
        (["1,234", "0,5"], None, [0.5, 1.234]),
        (["1,234"], "decimal_point", [1234]),
        (["1,234"], "decimal_comma", [1.234]),
        (["1.234"], "decimal_comma", [1234]),
        (["$1,234", "-$5", "$ -6", "7-", "−8"], None, [-8, -7, -6, -5, 1234]),
        (["12,34,567", "1'000"], None, [1000, 1234567]),
        (["12.3%", "0", "7 %"], None, [0.0, 0.07, 0.123]),
        (["yes", "No"], "number", [0, 1]),
        (["TRUE", "false", "None"], None, [None, False, True]),
        (["Yes", "Yes", "y", "1", "No", "No", "NO."], None, ["No", "Yes"]),
        (["0", "1", "2", "3+"], None, ["0", "1", "2", "3+"]),
        (["None", "Mild", "unknown", "n/a", ""], None, [None, "Mild", "None", "unknown"]),
        (["EU", "NA", "APAC"], None, ["APAC", "EU", "NA"]),
        (["M", "F", "NA"], None, [None, "F", "M"]),
        (["YES", "NO", "NA"], None, [None, "NO", "YES"]),
        (["+", "-"], None, ["+", "-"]),
        (["Europe", "NA"], "category", ["Europe", "NA"]),
        (["AA", "Aa", "aa"], "category", ["AA", "Aa", "aa"]),
        (["2", "10", "NA"], "category", [None, 2, 10]),
        (["1.1", "1.10"], "category", ["1.1", "1.10"]),
        (["1", "2", "other"], "category", ["1", "2", "other"]),
        ([date(2024, 2, 1)], "category", ["2024-02-01"]),
        (["01/02/2024"], "day_first", [date(2024, 2, 1)]),
        (["01/02/2024"], "month_first", [date(2024, 1, 2)]),
        (
            ["1 Feb 2024", "Sept 3rd, 99", "2024/2/2"],
            None,
            [date(1999, 9, 3), date(2024, 2, 1), date(2024, 2, 2)],
        ),
        ([20240201], "date", [date(2024, 2, 1)]),
        (["2024-02-01T10:30:00.5+01:30"], None, [datetime(2024, 2, 1, 9, 0, 0, 500_000)]),
        (["13.02.2024 1:05 pm"], None, [datetime(2024, 2, 13, 13, 5)]),
        (
            pl.Series([datetime(2024, 2, 1, 10)]).dt.replace_time_zone("Europe/Paris"),
            None,
            [datetime(2024, 2, 1, 9)],
        ),
    ],
)
def test_cells_are_read_as_their_writer_meant(cells, kind, values):
    rows = count(cells, kind)
    assert repr(rows.frame["x"].to_list()) == repr(values)
    assert repr(rows.columns["x"].levels) == repr(tuple(value for value in values if value is not None))


@pytest.mark.parametrize(
    ("cells", "kind", "message"),
    [
        (["12", "1,234"], None, r"'1,234'.*decimal_point.*row 2"),
        (["01/02/2024", "03/02/2024"], None, r"'01/02/2024'.*day_first.*row 1"),
        (["13/02/2024", "02/13/2024"], None, "day first.*month first"),
        (["2024-01-01", "9999-12-31"], None, "9999"),
        (["2023-02-30"], None, "not in the calendar"),
        (["2024-01-01", "2024-01-02", " soon"], None, "mostly dates.*'soon'.*row 3"),
        (
            [*map(str, range(1000)), "ten", "tbd"],
            None,
            r"mostly numbers.*'tbd' and 'ten'.*category.*row 1,002",
        ),
        ([*map(str, range(20)), *["refused"] * 50], None, "mostly numbers.*'refused'"),
        (["0", "1", "1", "l"], None, "mostly numbers.*'l'"),
        (["1.5", "2,5"], None, "decimal point.*decimal comma"),
        (["1.5"], "decimal_comma", "declared decimal_comma"),
        (["$5", "€5"], None, "one unit"),
        (["5%", "0.05"], None, "one unit"),
        ([1.0, float("inf")], None, "infinite"),
        (["1", "-Infinity"], None, "infinite"),
        (["red", "blue"], "number", "must hold numbers.*'blue' and 'red'"),
        ([3, 4], "date", "must hold dates"),
        ([1], "categorical", "Did you mean 'category'"),
        ([None, None], None, "blank in every row"),
        (["", "NA"], None, "blank in every row"),
        ([[1], [2]], None, "lists or other objects"),
        ([f"C{row}" for row in range(200)], None, "200 different values in 200 rows, like an identifier"),
        ([f"C{row % 10_001}" for row in range(30_003)], None, "limit is 10,000 categories"),
        ([f"C{row}" for row in range(50_000)], None, "at least 40,000 different"),
    ],
)
def test_doubtful_cells_are_refused_by_name(cells, kind, message):
    with pytest.raises(InputError, match=message):
        count(cells, kind)


def test_a_file_settles_its_decimal_mark_from_the_other_variables_only(saved):
    path = saved("a;b\n1.234;2,5\n")
    assert open_table(path, ["a", "b"]).count(["a"]).frame.item() == 1234
    with pytest.raises(InputError, match=r"'1\.234'.*thousands or decimals"):
        open_table(path, ["a"]).count(["a"])
    assert open_table(saved("a,b\n1.234,2\n"), ["a"]).count(["a"]).frame.item() == 1.234


@pytest.mark.parametrize(
    ("cells", "warning"),
    [
        (["Europe", "NA"], "'NA' was read as a blank"),
        (["EU", "NA"], "'NA' was read as a code"),
        (["None", "1", "2"], "If it means zero"),
        (["AA", "AA", "Aa"], "If case matters"),
        ([*range(20), 190], "190 is the sum of all the others"),
    ],
)
def test_a_judgement_that_could_be_wrong_is_a_warning(cells, warning):
    [notice] = count(cells).warnings
    assert warning in notice.message


def test_the_reading_says_what_was_done():
    reading = count(["1.234,5 €", "n/a"]).columns["x"].reading
    assert reading == "numbers; decimal comma; thousands separators; in €; 'n/a' as blank"
    assert count(["red", "red", "RED", "blue"]).columns["x"].reading == "2 categories; 'RED' as 'red'"


def test_a_numbered_identifier_is_refused_unless_declared_a_number():
    frame = pl.DataFrame({"customer_id": range(100), "paid": range(100)})
    assert open_table(frame, None).count(["paid"]).columns["paid"].levels is None
    with pytest.raises(InputError, match="like an identifier"):
        open_table(frame, None).count(["customer_id"])
    assert len(open_table(frame, None, types={"customer_id": "number"}).count(["customer_id"])) == 100


def test_new_rows_are_encoded_as_the_training_rows_were(sample, saved):
    columns = list(open_table(sample, None).count(sample.columns[1:]).columns.values())
    trained = encode(open_table(sample, None).read(columns), columns)
    assert (
        trained[:, [column.name for column in columns].index("share")].tolist() == sample["share"].to_list()
    )
    few = ((sample["Région"] == "Nord") & (sample["treated"] == "yes")).arg_true()
    new = sample[few].with_columns(
        pl.col("Région").str.to_uppercase(), pl.col("member").cast(pl.Int8), treated=True
    )
    for data in (new[:, ::-1], saved(new.write_csv())):
        np.testing.assert_array_equal(encode(open_table(data, None).read(columns), columns), trained[few])


@pytest.mark.parametrize(
    ("trained", "kind", "new", "values", "codes"),
    [
        (["a", "b", "c"], None, ["C ", "z", "n/a"], ["c", "z", None], [2, None, None]),
        (["0", "1", "2+"], None, [1.0, 5.0], ["1", "5"], [1, None]),
        (["EU", "NA"], None, ["NA"], ["NA"], [1]),
        ([10, 20, 30], "category", ["30", "2.5"], [30, 2.5], [2, None]),
        ([True, False], None, ["yes", ""], [True, None], [1, None]),
        ([True, False], None, [0, 2], [0, 2], [0, None]),
        ([0.5, 1.0], None, [1], [1.0], [1]),
        ([date(1970, 1, 3)], None, ["", None], [None, None], [None, None]),
        (["a", "b"], None, [None], [None], [None]),
    ],
)
def test_unseen_values_can_be_told_from_blanks(trained, kind, new, values, codes):
    column = count(trained, kind).columns["x"]
    read = open_table(pl.DataFrame({"x": new}), ["x"]).read([column])["x"]
    assert read.to_list() == values
    np.testing.assert_array_equal(column.encode(read), np.array(codes, dtype=float))


def test_original_keeps_identifiers_and_lines_up_with_read(saved):
    table = open_table(saved("Title\nid,code,x,note\n00123,1E5,2.5, Hi \n\n7,2E5,NA,\nTotal,,2.5,\n"), ["X"])
    assert table.original().rows() == [("00123", "1E5", 2.5, "Hi "), ("7", "2E5", None, None)]
    assert table.read([table.count(["X"]).columns["X"]])["X"].to_list() == [2.5, None]
