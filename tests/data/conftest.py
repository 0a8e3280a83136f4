import datetime

import numpy as np
import polars as pl
import pytest

from askcause.data import open_table


@pytest.fixture(scope="session")
def sample():
    """One column of every kind, with blanks, repeated rows and an identifier."""
    rng = np.random.default_rng(0)
    size = 60
    distinct = pl.DataFrame(
        {
            "Région": rng.choice(["Nord", "Île de France", "Süd, West"], size),
            "treated": rng.choice(["yes", "no"], size),
            "age": pl.Series(rng.integers(18, 80, size)).scatter([3, 7], None),
            "income": pl.Series(rng.integers(-50_000, 9_000_000, size) / 100).scatter([5], None),
            "share": rng.integers(0, 1000, size) / 1000,
            "joined": [
                datetime.date(2023, 1, 1) + datetime.timedelta(int(day)) for day in rng.integers(0, 400, size)
            ],
            "member": rng.random(size) < 0.5,
        }
    )
    rows = distinct[[*range(size), *range(20), *range(5)]]
    return rows.insert_column(0, pl.Series("id", [f"{row:05}" for row in range(rows.height)]))


@pytest.fixture(scope="session")
def counted(sample):
    """All that `count` returns for the sample's variables, in a form that compares exactly."""

    def counted(data, names=tuple(sample.columns[1:]), **options):
        rows = open_table(data, names, **options).count(names)
        return {
            "schema": rows.frame.schema,
            "rows": rows.frame.rows(),
            "columns": [(column.name, column.kind, column.levels) for column in rows.columns.values()],
            "tallies": [tally.tolist() for tally in (rows.count, rows.weight, rows.weight_squares)],
            "cluster": None if rows.cluster is None else rows.cluster.tolist(),
        }

    return counted


@pytest.fixture
def saved(tmp_path):
    def saved(content, name="table.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return saved
