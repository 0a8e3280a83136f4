"""Each source gives the rows that its own library would."""

import contextlib
import io
import sys

import polars as pl
import pytest

from askcause.core.errors import InputError
from askcause.data import open_table
from askcause.data.cluster import spread

ORDER = ["low", "medium", "high"]


def rows(data, names=None, **options):
    return open_table(data, names, **options).original(names).rows()


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1251", ["Москва", "Казань"]),
        ("cp1251", ["да", "нет"]),
        ("cp1252", ["café", "thé"]),
        ("cp1252", ["£ a head", "don’t know"]),
        ("cp1252", ["à", "de"]),
        ("gbk", ["已婚", "未婚"]),
        ("cp1253", ["Αθήνα", "Πάτρα"]),
        ("shift_jis", ["東京", "大阪"]),
        ("gbk", ["男", "女"]),
        ("euc_kr", ["서울", "부산"]),
        ("utf-16-le", ["Москва", "Казань"]),
        ("utf-32", ["Москва", "東京"]),
    ],
)
@pytest.mark.parametrize("plain_rows", [0, 15_000])
def test_text_in_any_common_encoding(encoding, words, plain_rows, saved):
    lines = [
        "id,x,spend",
        *["0,,12345.5"] * plain_rows,
        *(f"{row},{words[row % 2]},{row / 8}" for row in range(200)),
    ]
    column = open_table(saved("\n".join(lines).encode(encoding)), ["x"]).count(["x"]).columns["x"]
    assert column.levels == tuple(sorted(words))
    assert "from text in" in column.reading


def test_a_named_encoding_is_obeyed(saved):
    path = saved("Město\nPlzeň\nŁódź\n".encode("cp1250"))
    column = open_table(path, ["Město"], encoding="cp1250").count(["Město"]).columns["Město"]
    assert (column.levels, column.reading) == (("Plzeň", "Łódź"), "2 categories; from text in cp1250")
    for encoding, message in [
        ("utf-8", "not text in utf-8"),
        ("cp125", "no encoding"),
        ("hex", "no encoding"),
    ]:
        with pytest.raises(InputError, match=message):
            rows(path, encoding=encoding)
    assert open_table(saved("x\né\n"), ["x"]).count(["x"]).columns["x"].reading == "1 category"
    assert rows(saved("x\né\n"), encoding="latin-1") == [("Ã©",)]


@pytest.mark.parametrize(
    "content",
    [
        '"a" "b"\n"1" "x, y" 2.5\n"2" "z" NA\n',
        '"a" "b"\n"x, y" 2.5\n"z" NA\n',
        '"a"\t"b"\n"1"\t"x, y"\t2.5\n"2"\t"z"\tNA\n',
        "a\tb\nMazda\tx, y\t2.5\nFiat\tz\tNA\n",
        '"a","b"\n"1","x, y",2.5\n"2","z",NA\n',
        '"","a","b"\n"1","x, y",2.5\n"2","z",NA\n',
    ],
)
def test_what_r_writes(content, saved):
    assert rows(saved(content), ["a", "b"]) == [("x, y", 2.5), ("z", None)]
    assert open_table(saved(content), None).names == ("a", "b")


def test_spaces_separate_only_where_nothing_else_does(saved):
    assert rows(saved("a b\n1 5 6\n2 7 8\n"), ["a", "b"]) == [(5, 6), (7, 8)]
    assert rows(saved("first name\nAnn Lee\n")) == [("Ann Lee",)]
    with pytest.raises(InputError, match="3 cells and the header has 2"):
        rows(saved("a,b\n1,2,5\n2,3,7\n"), ["a", "b"])


@pytest.mark.parametrize("name", ["x^2", "xڀ", "BMI", "PAR1"])
def test_a_header_is_not_taken_for_another_format(name, saved):
    assert rows(saved(f"{name},b\n1,2\n"), [name]) == [(1,)]


def test_a_duckdb_join_and_interval():
    connection = pytest.importorskip("duckdb").connect()
    left = connection.sql("select range id, range * 2 a from range(3)").set_alias("l")
    right = connection.sql(
        "select range id, range * 3 b, to_hours(range * 36) c, 7 d from range(3)"
    ).set_alias("r")
    joined = left.join(right, "id")
    counted = open_table(joined, ["b", "c", "d"]).count(["b", "c", "d"])
    assert counted.frame.rows() == [(0, 0, 7), (3, 1.5, 7), (6, 3, 7)]
    assert counted.frame.equals(open_table(joined.df(), None).count(["b", "c", "d"]).frame)


@pytest.mark.parametrize("source", ["pandas", "polars", "arrow", "parquet", "duckdb", "dask"])
def test_an_ordered_category_keeps_its_order(source, tmp_path):
    pandas = pytest.importorskip("pandas")
    cells = ["high", None, "low", "medium", "high"]
    frame = pandas.DataFrame({"x": pandas.Categorical(cells, [*ORDER, "unused"], ordered=True)})
    data = {
        "pandas": lambda: frame,
        "polars": lambda: pl.DataFrame({"x": cells}, {"x": pl.Enum(ORDER)}),
        "arrow": lambda: pytest.importorskip("pyarrow").Table.from_pandas(frame),
        "parquet": lambda: frame.to_parquet(tmp_path / "t.parquet") or tmp_path / "t.parquet",
        "duckdb": lambda: pytest.importorskip("duckdb").from_df(frame),
        "dask": lambda: pytest.importorskip("dask.dataframe").from_pandas(frame, npartitions=2),
    }[source]()
    table = open_table(data, ["x"])
    counted = table.count(["x"])
    column = counted.columns["x"]
    assert (column.levels, counted.frame["x"].to_list()) == (tuple(ORDER), [None, *ORDER])
    assert column.encode(table.read([column])["x"].drop_nulls()).tolist() == [2, 0, 1, 2]


def test_a_parquet_folder_is_read_as_pyarrow_reads_it(tmp_path):
    folder = tmp_path / "a=7" / "parts"
    for name, a in {
        "k=1/s=N%2FE/0.parquet": 1,
        "k=2/s=__HIVE_DEFAULT_PARTITION__/000000_0": 2,
        "_temporary/0/k=1/s=W/0.parquet": 3,
        "k=1/.ipynb_checkpoints/0.parquet": 4,
        "k=1/s=N%2FE/._0.parquet": 5,
    }.items():
        pl.DataFrame({"a": [a]}).write_parquet(folder / name, mkdir=True)
    (folder / "_SUCCESS").touch()
    theirs = pytest.importorskip("pyarrow.dataset").dataset(folder, partitioning="hive").to_table()
    assert rows(folder) == pl.DataFrame(theirs).rows() == [(1, 1, "N/E"), (2, 2, None)]
    assert rows(folder / "k=1/s=N%2FE/0.parquet") == rows(f"{folder}/**/0.parquet") == [(1,)]


def test_a_cluster_reads_the_same_parts(tmp_path):
    pytest.importorskip("dask.dataframe")
    folder = tmp_path / "a=7" / "parts"
    for a, name in enumerate(["k=1/0.parquet", "k=2/0.parquet", "_temporary/k=1/0.parquet"]):
        pl.DataFrame({"a": [a]}).write_parquet(folder / name, mkdir=True)
    for data, expected in [(folder, [(0, 1), (1, 2)]), (f"{folder}/**/0.parquet", [(0,), (1,)])]:
        assert rows(spread(data, open_table(data, None).paths)) == expected


@pytest.mark.parametrize(
    ("kind", "log"),
    [("Delta", "_delta_log/0.json"), ("Iceberg", "metadata/v1.metadata.json"), ("Hudi", ".hoodie/a")],
)
def test_the_files_of_a_table_with_a_log_are_not_stacked(kind, log, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "deltalake", None)
    pl.DataFrame({"a": [1]}).write_parquet(tmp_path / "data" / "0.parquet", mkdir=True)
    (tmp_path / log).parent.mkdir()
    (tmp_path / log).touch()
    for data in (tmp_path, tmp_path / "data", f"{tmp_path}/*/*.parquet"):
        with pytest.raises(InputError, match=f"in {kind} format"):
            rows(data)


def test_a_delta_table_is_its_current_version(tmp_path):
    pytest.importorskip("deltalake")
    for a in (1, 2):
        pl.DataFrame({"a": [a]}).write_delta(tmp_path, mode="overwrite")
    assert rows(tmp_path) == [(2,)]


def test_a_name_that_leads_nowhere_is_a_clear_error(tmp_path):
    (tmp_path / "loop.csv").symlink_to(tmp_path / "loop.csv")
    for name, message in [
        ("loop.csv", "symbolic links"),
        ("a" * 300 + ".csv", "no file|too long"),
        ("a\0", "no file"),
    ]:
        with pytest.raises(InputError, match=message):
            rows(tmp_path / name)


def test_a_damaged_page_of_parquet_does_not_end_the_process(saved):
    pytest.importorskip("pyarrow")
    whole = io.BytesIO()
    pl.DataFrame({"a": [0, 1] * 150}).write_parquet(whole)
    for position in range(4, 60):  # the pages' headers: an odd number there is a negative count
        damaged = bytearray(whole.getvalue())
        damaged[position] |= 1
        with contextlib.suppress(InputError):
            assert len(rows(saved(damaged, "t.parquet"))) == 300


def test_a_large_parquet_file_is_checked_in_the_columns_used(saved):
    pytest.importorskip("pyarrow")
    whole = io.BytesIO()
    frame = pl.DataFrame({"a": [0, 1] * 150, "unused": [f"{row:120000}" for row in range(300)]})
    frame.write_parquet(whole, compression="uncompressed", statistics=False)
    damaged = bytearray(whole.getvalue())
    damaged[4:12] = b"\x15" + b"\xff" * 7
    assert len(damaged) > 35e6
    with pytest.raises(InputError, match="It is damaged"):
        rows(saved(damaged, "t.parquet"), ["a"])
