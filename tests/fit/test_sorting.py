"""The quick routines give what NumPy's own do."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from askcause.fit.cells import cell_numbers
from askcause.fit.sorting import interpolated, places_among, ranked, tallied


@st.composite
def columns(draw, rows=None):
    """Short and long, with few or many values, ties, blanks and rare values that a glance would miss."""
    rng = np.random.default_rng(draw(st.integers(0, 1_000)))
    rows = rows or draw(st.sampled_from([0, 1, 50, 3_000, 17_000]))
    x = rng.integers(draw(st.sampled_from([1, 3, 60, 300, 10**6])), size=rows) / 4 - 2
    x = np.where(rng.random(rows) < draw(st.sampled_from([0, 0.03])), rng.normal(size=rows), x)
    return np.where(rng.random(rows) < draw(st.sampled_from([0, 0.2, 1])), np.nan, x)


quick = settings(max_examples=40, deadline=None, derandomize=True)


@quick
@given(columns(), st.sampled_from([2, 41, 255, 256]))
def test_places_and_interpolation(x, size):
    points, heights = np.arange(size) / 4 - 1.5, np.sin(np.arange(size))
    assert (places_among(points, x) == np.searchsorted(points, x)).all()
    np.testing.assert_allclose(interpolated(x, points, heights), np.interp(x, points, heights), atol=1e-12)


@quick
@given(columns(), st.booleans())
def test_ranks_and_tallies(x, even):
    distinct, place = np.unique(x, return_inverse=True)
    np.testing.assert_equal(ranked(x), (distinct, place))
    weight = np.full(len(x), 3.0) if even else np.arange(len(x)) + 1.0
    np.testing.assert_equal(tallied(x, weight), (distinct, np.bincount(place, weight)))


@quick
@given(st.lists(columns(2_500), min_size=1, max_size=5))
def test_cells_are_numbered_in_sorted_order(values):
    values = np.transpose(values)
    _, first, cell = np.unique(np.nan_to_num(values, nan=1e9), axis=0, return_index=True, return_inverse=True)
    np.testing.assert_equal(cell_numbers(values), (cell.ravel(), first))


@pytest.mark.parametrize(("shape", "cell", "first"), [((0, 2), [], []), ((3, 0), [0, 0, 0], [0])])
def test_no_rows_make_no_cell_and_no_columns_make_one(shape, cell, first):
    assert [one.tolist() for one in cell_numbers(np.empty(shape))] == [cell, first]
