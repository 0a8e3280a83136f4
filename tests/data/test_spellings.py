"""Cells that a careless reader would take for something else."""

from datetime import date, datetime, time, timedelta

import openpyxl
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askcause.core.errors import InputError
from askcause.data import open_table


def read(data, name="x", **options):
    """The column's values row by row, how it was read, and the warnings."""
    table = open_table(data, [name], **options)
    rows = table.count([name])
    column = rows.columns[name]
    return table.read([column])[name].to_list(), column, [notice.message for notice in rows.warnings]


@pytest.fixture(params=[",", "\t", ";", "xlsx", "frame"])
def holding(request, saved, tmp_path):
    """A table whose column x holds these cells as text."""

    def holding(cells):
        frame = pl.DataFrame({"x": cells, "other": "a"})
        if request.param == "frame":
            return frame
        if request.param == "xlsx":
            return workbook(tmp_path, [frame.columns, *frame.rows()])
        return saved(frame.write_csv(separator=request.param))

    return holding


def workbook(folder, rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


@pytest.mark.parametrize("cells", [["900", "1.100"], ["900", "1.125"], ["12", "1.100", "NA"]])
def test_a_point_that_may_set_off_thousands_is_refused_and_the_advice_works(cells, holding):
    with pytest.raises(InputError, match=r"x holds '1\.1.*decimal_point.*decimal_comma"):
        read(holding(cells))
    assert read(holding(cells), types={"x": "decimal_point"})[0][1] == float(cells[1])
    assert read(holding(cells), types={"x": "decimal_comma"})[0][1] == int(cells[1].replace(".", ""))


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["900", "1.100", "1.200.000"], [900, 1100, 1_200_000]),
        (["900", "1.100", "2,5"], [900, 1100, 2.5]),
        (["900", "1.100", "0.125"], [900, 1.1, 0.125]),
        ([" 1,200.00 ", " -   ", " (3.00)"], [1200, 0, -3]),
        ([" $12.50 ", " $-   ", "$ -"], [12.5, 0, 0]),
        (["12,50 €", "-   €"], [12.5, 0]),
        ([" 33 ", " - "], [33, 0]),
        (["33", "-"], [33, None]),
        (["１２．５", "3"], [12.5, 3]),
        ([" 33 ", " 0 ", " - "], [33, 0, None]),
    ],
)
def test_the_column_settles_its_marks_and_dashes(cells, values, holding):
    assert read(holding(cells))[0] == values


def test_what_could_be_otherwise_is_read_the_usual_way_with_a_warning(saved):
    values, _, [warning] = read(saved("x\n1.100\n2.350\n"))
    assert values == [1.1, 2.35]
    assert "decimal_comma" in warning
    assert "If it means zero" in read(saved("x,y\n33,1\n-,2\n"))[2][0]


def test_three_decimals_are_decimals_where_the_other_variables_have_a_point(saved):
    rows = open_table(saved("x,y\n2,0.5\n1.125,1.5\n"), ["x", "y"]).count(["x"])
    assert (rows.frame["x"].to_list(), rows.warnings) == ([1.125, 2], ())


def test_hundreds_beside_a_comma_make_it_thousands(saved):
    assert read(saved('x,y\n980,1\n"1,234",2\n'))[0] == [980, 1234]


def test_cells_that_are_numbers_are_never_in_doubt(tmp_path):
    mixed = pytest.importorskip("pandas").DataFrame({"x": [900, 1.125]}, dtype=object)
    for data in (
        workbook(tmp_path, [["x"], [900], [1.125]]),
        mixed,
        pl.DataFrame({"x": [900, 1.125]}, strict=False),
    ):
        assert read(data)[::2] == ([900, 1.125], [])
    assert read(workbook(tmp_path, [["x"], [900], [1.125], ["unknown"]]))[0] == [900, 1.125, None]
    with pytest.raises(InputError, match="thousands or decimals"):
        read(workbook(tmp_path, [["x"], [900], ["1.100"]]))


@pytest.mark.parametrize(
    "spelling",
    [
        *["%A, %B %d, %Y", "%a %d %b %Y", "%a, %d %b %Y 00:00:00 GMT", "%a %d/%m/%Y", "%d%b%Y", "%b-%d-%Y"],
        *[
            "%d%b%Y:%H:%M:%S",
            "%Y年%m月%d日",
            "%Y년 %m월 %d일",
            "%Y-%b-%d",
            "%Y. %m. %d.",
            "%B %d, %Y at 12:00 AM",
        ],
    ],
)
def test_dates_in_any_spelling(spelling):
    days = [date(2022, 1, 31) + timedelta(29 * step) for step in range(13)]
    for case in (str, str.upper):
        assert read(pl.DataFrame({"x": [case(day.strftime(spelling)) for day in days]}))[0] == days


def test_durations_and_dated_headers_in_a_workbook(tmp_path):
    rows = [[timedelta(hours=36), time(6), datetime(1905, 1, 2)], ["n/a", time(18), datetime(1985, 1, 2)]]
    path = workbook(tmp_path, [["x", date(2022, 1, 31), "born"], *rows])
    values, column, _ = read(path)
    assert values == [1.5, None]
    assert "in days" in column.reading
    assert read(path, "2022-01-31")[0] == [0.25, 0.75]
    assert read(path, "born")[0] == [date(1905, 1, 2), date(1985, 1, 2)]


def test_durations_as_text_are_days_and_a_few_clock_times_are_labels():
    assert read(pl.DataFrame({"x": [f"{3 * step}:00:00" for step in range(60)]}))[0] == [
        s / 8 for s in range(60)
    ]
    shifts = pl.DataFrame({"x": ["06:00:00", "18:00:00"]})
    assert read(shifts)[1].kind == "category"
    assert read(shifts, types={"x": "number"})[0] == [0.25, 0.75]


def test_a_cross_or_an_empty_cell_are_two_values(holding):
    values, column, _ = read(holding(["x", None, "X", "x", " "]))
    assert values == ["x", "(empty)", "x", "x", "(empty)"]
    assert column.levels == ("(empty)", "x")
    assert open_table(pl.DataFrame({"x": [None]}), ["x"]).read([column]).item() == "(empty)"


@pytest.mark.parametrize(
    ("cells", "mark"), [(["Yes", None], "Yes"), ([1.0, None], "1"), ([True, None], "true")]
)
def test_any_other_mark_must_be_declared(cells, mark):
    assert read(pl.DataFrame({"x": cells}))[0][1] is None
    assert read(pl.DataFrame({"x": cells}), types={"x": "marked"})[0] == [mark, "(empty)"]


@pytest.mark.parametrize(
    "bands",
    [
        ["<5", "5-9", "10-19", "20+"],
        ["None", "1", "2 to 9", "10 or more", "Prefer not to say"],
        ["Under 5 years", "5–14 years", "15 years and over"],
        ["Less than $5,000", "$5,000 - $9,999", "$10,000 - $99,999", "$100,000+"],
        ["500-1k", "5-10k", "10k-50k", ">1M"],
        ["(-10, -2]", "(-2, 5]", "(5, 100]", "(100, 200]"],
        ["≤0.25", "0.25-0.5", "0.5-2", "2-10", "10", ">10"],
        ["0-9%", "9%-20%", "100%"],
    ],
)
def test_bands_are_in_order_of_their_numbers(bands):
    assert read(pl.DataFrame({"x": sorted(bands)}))[1].levels == tuple(bands)


@pytest.mark.parametrize(
    "labels", [["1-2 years", "6-11 months"], ["Store 10", "Store 2"], ["10-2", "9-5"], ["A-10", "A-2"]]
)
def test_other_labels_with_numbers_have_no_order(labels):
    assert open_table(pl.DataFrame({"x": labels}), ["x"]).count(["x"]).frame["x"].dtype == pl.String


@settings(max_examples=25)
@given(
    st.lists(st.integers(1, 10**7), min_size=2, max_size=8, unique=True).map(sorted),
    st.sampled_from(["", ","]),
)
def test_bands_between_any_edges(edges, commas):
    texts = [f"{edge:{commas}}" for edge in edges]
    bands = (f"<{texts[0]}", *(f"{a}-{b}" for a, b in zip(texts, texts[1:], strict=False)), f"{texts[-1]}+")  # noqa: RUF007
    assert read(pl.DataFrame({"x": sorted(bands)}))[1].levels == bands


@pytest.mark.parametrize(
    "cells",
    [["3.125", "4", "3.875"], ["99.875", "100", "101.125"], ["1.125", "1e-05"], ["1.125", "0.250", "900"]],
)
@pytest.mark.parametrize("separator", ",\t")
def test_three_decimals_among_whole_numbers_of_their_size_are_decimals(cells, separator, saved):
    path = saved(pl.DataFrame({"x": cells, "other": "a"}).write_csv(separator=separator))
    assert read(path)[0] == list(map(float, cells))


def test_labels_with_three_decimals_are_not_in_doubt(saved):
    path = saved("x,y\n1.100,1\n1.200,1\n2,1\n")
    assert read(path, types={"x": "category"})[::2] == ([1.1, 1.2, 2], [])
    assert open_table(path, ["y"], cluster="x").count(["y"]).cluster.tolist() == [0, 1, 2]
