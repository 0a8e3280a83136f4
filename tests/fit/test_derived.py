import datetime

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from askcause.fit import Features
from askcause.fit.derived import Calendar, Grouping, Input, Rule
from askcause.fit.folds import split
from askcause.fit.ridge import GroupEffects, Posterior


@given(st.datetimes(datetime.datetime(1900, 1, 1), datetime.datetime(2100, 1, 1)))
def test_calendar_parts_are_those_of_the_standard_library(moment):
    moment = moment.replace(microsecond=0)
    next_month = (moment.replace(day=28) + datetime.timedelta(4)).replace(day=1)
    hour = moment.hour + moment.minute / 60 + moment.second / 3_600
    parts = {
        "weekday": moment.weekday(),
        "month": moment.month - 1,
        "day_of_month": moment.day - 1,
        "days_to_month_end": (next_month - moment).days,
        "day_of_year": moment.timetuple().tm_yday - 1,
        "hour": hour,
        "hour_of_week": 24 * moment.weekday() + hour,
    }
    days = np.array([[(moment - datetime.datetime(1970, 1, 1)) / datetime.timedelta(1)], [np.nan]])
    for part, expected in parts.items():
        assert Calendar(0, part).compute(days)[0] == pytest.approx([expected, np.nan], nan_ok=True)


@given(st.lists(st.tuples(st.integers(0, 1_000), st.integers(1, 1_000)), min_size=1, max_size=20))
def test_a_ratio_is_a_sum_with_a_cut_of_zero(pairs):
    values = np.array(pairs, dtype=float)
    ratio = values[:, 0] / values[:, 1]
    side, margin = Rule((Input(0), Input(1)), (1, -0.375), ratio=True).compute(values)
    assert side.tolist() == (ratio > 0.375).tolist()
    assert (np.diff(margin[np.argsort(ratio)]) > -1e-12).all()


def test_derived_columns_follow_their_inputs_or_go():
    values = np.array([[1.0, 7, 2], [np.nan, 8, 2], [3, 9, 2]])
    rule, grouping = Rule((Input(0), Input(2)), (1, -1), 0.5), Grouping(1, (7, 9))
    features = Features(values, (0, 0, 0), 0, (rule, grouping))
    np.testing.assert_array_equal(
        features.expanded().values[:, 3:], [[0, -1.5, 0], [np.nan] * 3, [1, 0.5, 1]]
    )
    fewer = features.select([2, 0]).with_treatment(np.ones(3)).expanded()
    np.testing.assert_array_equal(fewer.values[:, 3:], features.expanded().values[:, 3:5])


@given(st.integers(0, 100))
def test_absorbed_groups_give_the_ridge_fit_with_a_mark_for_each(seed):
    rng = np.random.default_rng(seed)
    codes, design = [rng.integers(-1, 8, 60), rng.integers(3, size=60)], rng.normal(size=(2, 60))
    target, weight, variances = rng.normal(size=60), rng.uniform(0.5, 2, 60), np.array([2.0, 0.5])
    groups = GroupEffects(codes, [8, 3])
    groups.weigh(design, weight)
    gram, moments = groups.absorbed(
        design * weight @ design.T, design * weight @ target, weight * target, variances
    )
    slopes = Posterior.of(gram, np.ones(2)).mean(moments)
    whole = np.vstack([design, codes[0] == np.arange(8)[:, None], codes[1] == np.arange(3)[:, None]])
    penalty = np.diag(1 / np.repeat([1, *variances], [2, 8, 3]))
    plain = np.linalg.solve(whole * weight @ whole.T + penalty, whole * weight @ target)
    assert np.append(slopes, groups.given(slopes)) == pytest.approx(plain, abs=1e-5)


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(1, 3)), min_size=1, max_size=15), st.integers(0, 100)
)
def test_no_fold_holds_the_whole_of_a_small_group(rows, seed):
    strata, count = np.array(rows).T
    sizes = np.bincount(strata, count)
    for fold in split(count.astype(float), None, 5, np.random.default_rng(seed), strata):
        held = np.bincount(strata[fold.rows], fold.held_weight(count), len(sizes))
        assert (held <= np.ceil(sizes / 5) + 1e-9).all()
