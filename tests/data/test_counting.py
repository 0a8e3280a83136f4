"""Counted rows: the same from every engine and in every order, and equal to a count by hand."""

import math
from collections import defaultdict

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askcause.core.errors import InputError
from askcause.data import open_table

RECORDS = st.lists(
    st.tuples(
        st.sampled_from([None, "a", "b", "c"]),
        st.sampled_from([None, -1.5, 0.0, 2.0]),
        st.integers(0, 3),
        st.sampled_from([0.0, 0.1, 0.7, 1e9 / 3]),
        st.sampled_from([30, 4, 100]),
    ),
    max_size=30,
).map(lambda records: [*records, ("a", 0.5, 1, 1.0, 4)])
SCHEMA = {"x": pl.String, "y": pl.Float64, "n": pl.Int64, "w": pl.Float64, "c": pl.Int64}
ROLES = {"counts": "n", "weights": "w", "cluster": "c"}


@settings(max_examples=25)
@given(RECORDS, st.randoms())
def test_counting_agrees_with_a_plain_loop_in_any_order(counted, records, random):
    weights = defaultdict(list)
    for x, y, times, weight, cluster in records:
        if times and weight:
            weights[x, y, cluster] += [weight] * times
    keys = sorted(weights, key=lambda key: [(value is not None, value) for value in key])
    found = counted(pl.DataFrame(records, SCHEMA, orient="row"), ["y", "x"], **ROLES)
    assert found["rows"] == [key[:2] for key in keys]
    assert found["cluster"] == [sorted({key[2] for key in keys}).index(key[2]) for key in keys]
    for power, tally in enumerate(found["tallies"]):
        assert tally == pytest.approx([math.fsum(weight**power for weight in weights[key]) for key in keys])

    expanded = [(x, y, 1, weight, cluster) for x, y, times, weight, cluster in records for _ in range(times)]
    random.shuffle(expanded)
    assert counted(pl.DataFrame(expanded, SCHEMA, orient="row"), ["x", "y"], **ROLES) == found


@settings(max_examples=20)
@given(RECORDS, st.sampled_from([[], ["x"], ["y"]]))
def test_selecting_equals_counting_fewer_columns(records, names):
    table = open_table(pl.DataFrame(records, SCHEMA, orient="row"), ["x", "y"], **ROLES)
    selected, direct = table.count(["x", "y"]).select(names), table.count(names)
    assert selected.frame.equals(direct.frame)
    np.testing.assert_array_equal(selected.count, direct.count)
    np.testing.assert_array_equal(selected.cluster, direct.cluster)
    np.testing.assert_allclose(selected.weight_squares, direct.weight_squares)


def test_rows_that_repeat_only_late_are_still_merged():
    values = np.random.default_rng(0).normal(size=6000)
    rows = open_table(pl.DataFrame({"x": np.tile(values, 2)}), ["x"]).count(["x"])
    np.testing.assert_array_equal(rows.frame["x"], np.sort(values))
    assert set(rows.count) == {2}


def duckdb_relation(frame):
    return pytest.importorskip("duckdb").from_arrow(frame.to_arrow())


def dask_frame(frame):
    return pytest.importorskip("dask.dataframe").from_pandas(frame.to_pandas(), npartitions=3)


ENGINES = {
    "lazy": pl.DataFrame.lazy,
    "categorical": lambda frame: frame.cast({pl.String: pl.Categorical}),
    "arrow": pl.DataFrame.to_arrow,
    "pandas": pl.DataFrame.to_pandas,
    "pandas nullable": lambda frame: frame.to_pandas().convert_dtypes(),
    "pandas on arrow": lambda frame: frame.to_pandas(use_pyarrow_extension_array=True),
    "pandas category": lambda frame: frame.to_pandas().astype("category"),
    "pandas objects": lambda frame: frame.to_pandas().astype(object),
    "pandas repeated index": lambda frame: frame.to_pandas().set_axis([7] * frame.height),
    "pandas named index": lambda frame: frame.to_pandas().set_index(frame.columns[:2]),
    "duckdb": duckdb_relation,
    "dask": dask_frame,
}


@pytest.mark.parametrize("engine", ENGINES)
def test_every_engine_gives_the_same_rows(engine, sample, counted):
    data = ENGINES[engine](sample.with_columns(w=pl.int_range(pl.len()) % 7 / 3, c=pl.col("id").str.tail(1)))
    local = sample.with_columns(w=pl.int_range(pl.len()) % 7 / 3, c=pl.col("id").str.tail(1)).reverse()
    assert counted(data) == counted(local)
    options = {"names": ["treated", "age"], "weights": "w", "cluster": "c"}
    assert counted(data, **options) == counted(local, **options)
    table = open_table(data, ["age"])
    assert table.read([table.count(["age"]).columns["age"]]).equals(sample.select("age"))
    assert table.original(["id"])["id"].to_list() == sample["id"].to_list()


@pytest.mark.parametrize("engine", ["lazy", "arrow", "pandas", "duckdb", "dask"])
def test_no_name_is_special(engine):
    names = ["*", "^a.*$", "rows", "len", "0", 'a "b".c', "1"]
    frame = pl.DataFrame({name: [position, position, 9] for position, name in enumerate(names)})
    rows = open_table(ENGINES[engine](frame), names).count(names)
    assert rows.take(np.array([0])).frame.row(0, named=True) == {name: names.index(name) for name in names}
    assert rows.select(["*"]).count.tolist() == [2, 1]


def test_unused_columns_may_hold_anything():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame({"x": [1, "2", 3.0, None], 5: [[1], {}, object(), np.inf], "z": [1j] * 4})
    assert open_table(frame, ["x"]).count(["x"]).frame["x"].to_list() == [None, 1, 2, 3]
    with pytest.raises(InputError, match="5 holds lists"):
        open_table(frame, ["x"]).count(["5"])


def test_only_so_many_rows_are_held(monkeypatch):
    for module in ("engines", "table"):
        monkeypatch.setattr(f"askcause.data.{module}.most_rows", lambda columns: 10)
    frame = pl.DataFrame({"few": [0, 1] * 50, "many": range(100)})
    for data in (frame, duckdb_relation(frame)):
        table = open_table(data, None)
        assert table.count(["few"]).total == 100
        with pytest.raises(InputError, match=r"every distinct row .* more than the 10 that fit"):
            table.count(["many"])
    with pytest.raises(InputError, match="more than the 10 that fit"):
        table.original()


def test_huge_counts_are_exact_and_zero_counts_leave_no_level():
    table = open_table(pl.DataFrame({"x": ["a", "a", "b"], "n": [10**12, 1, 0]}), None, counts="n")
    rows = table.count(table.names)
    assert (rows.total, rows.columns["x"].levels, rows.weighted) == (10**12 + 1, ("a",), False)


def test_long_cluster_labels_stay_apart():
    frame = pl.DataFrame({"x": [1, 1], "c": ["1" * 24 + "2", "1" * 24 + "3"]})
    assert open_table(frame, ["x"], cluster="c").count(["x"]).cluster.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([1, -2], {"counts": "z"}, "holds -2"),
        ([1, None], {"counts": "z"}, "holds a blank"),
        ([1.0, 2.5], {"counts": "z"}, "2.5.*weights"),
        ([1, 10**16], {"counts": "z"}, "limit"),
        ([0, 0], {"counts": "z"}, "none is left"),
        ([1.0, float("nan")], {"weights": "z"}, "holds a blank"),
        (["1", "heavy"], {"weights": "z"}, "'heavy'"),
        (["a", " "], {"cluster": "z"}, "blank in 1 row"),
        ([1, 2], {"weights": "x"}, "both the variable 'x' and the weights"),
        ([1, 2], {"weights": "z", "counts": "z"}, "both the counts and the weights"),
        ([1, 2], {"weights": [1, 2]}, "name of one column"),
        ([1, 2], {"cluster": "zz"}, "Did you mean 'z'"),
        ([1, 2], {"types": {"zz": "number"}}, "named in types"),
    ],
)
def test_bad_roles_are_refused(cells, options, message):
    with pytest.raises(InputError, match=message):
        open_table(pl.DataFrame({"x": [1, 2], "z": cells}), ["x"], **options).count(["x"])


@pytest.mark.parametrize("data", [None, np.zeros((2, 2)), pl.Series([1])])
def test_what_is_not_a_table_is_refused(data):
    with pytest.raises(InputError, match="not a table"):
        open_table(data, None)


def test_a_frame_changed_after_opening_is_not_misread():
    frame = pytest.importorskip("pandas").DataFrame({"x": [1]})
    table = open_table(frame, ["x"])
    frame.insert(0, "first", [2])
    assert table.count(["x"]).frame.item() == 1
