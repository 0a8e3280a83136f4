"""Any input gives sound rows or an InputError."""

import contextlib
import random

import numpy as np
import polars as pl
import pytest

from askcause.core.errors import InputError
from askcause.data import open_table
from askcause.data.columns import encode
from askcause.data.delimited import DelimitedSource
from askcause.data.reading import TYPES

CELLS = [
    *["", " ", "0", "1", "-7", "2.5", "2,5", "1,234", "1.234", "1e999", "1e-3", "9" * 20, "007", "١٢", "nan"],
    *["$5", "5%", "(5)", "%", "NA", "None", "-", "yes", "No", "true", "Total", "a b", "é", "'=1", "3+", "x"],
    *["2024-01-31", "01/02/2024", "31.12.99", "3 May 2020 25:61", "9999-12-31T23:59-05:00", "0000-00-00"],
]
NOISE = [*(mark.encode() for mark in ',;\t|"\n\r\0 \ufeffé'), b"\r\n", b'""', b"\xff", b"\x81", b"\x1f\x8b"]


def check(data, names, **options):
    table = open_table(data, names, **options)
    rows = table.count(table.names)
    columns = list(rows.columns.values())
    read = table.read(columns)
    assert not np.isinf(encode(read, columns)).any()
    if columns:
        assert rows.total == read.height == table.original().height
        assert set(read.rows()) == set(rows.frame.rows())
    return rows.frame.rows(), rows.count.tolist()


def damaged_file(rng):
    pools = [rng.sample(CELLS, rng.randint(1, 2)) for _ in "abc"]
    rows = ["abc", *([rng.choice(pool) for pool in pools] for _ in range(rng.randint(0, 6)))]
    separator = rng.choice(",;\t")
    lines = [separator.join(f'"{cell}"' if "," in cell else cell for cell in row) for row in rows]
    content = bytearray("\n".join(lines).encode())
    for _ in range(rng.randint(0, 3)):
        start = rng.randint(0, len(content))
        content[start : start + rng.randint(0, 2)] = rng.choice(NOISE)
    return bytes(content)


def outcome(path, names):
    try:
        return check(path, names)
    except InputError:
        return "refused"


@pytest.mark.parametrize("seed", range(2))
def test_damaged_files_read_alike_streamed_and_line_by_line(seed, saved, monkeypatch):
    rng = random.Random(seed)
    for _ in range(60):
        content, names = damaged_file(rng), rng.choice([None, ["a"], ["b", "c"]])
        streamed = outcome(saved(content), names)
        with monkeypatch.context() as patch:
            patch.setattr(DelimitedSource, "_is_regular", lambda self: False)
            assert outcome(saved(content), names) == streamed, content


@pytest.mark.parametrize("seed", range(2))
def test_any_mix_of_cells_under_any_type(seed):
    rng = random.Random(seed)
    for _ in range(100):
        frame = pl.DataFrame({"x": rng.choices(rng.sample(CELLS, rng.randint(1, 3)), k=5)})
        with contextlib.suppress(InputError):
            check(frame, ["x"], types=rng.choice([None, {"x": rng.choice(list(TYPES))}]))
