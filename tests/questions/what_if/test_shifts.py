"""Shifts of numbers, against closed forms."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simulated import codes
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac
from askcause import Between, Shift, WhatIf
from askcause.data.columns import Column
from askcause.infer.changes.levers import Lever, interpolated

GRAPH = "Z -> A; Z -> Y; A -> Y"
LINEAR = (LinearRegression(), LogisticRegression())


def table(outcome, dose=lambda a: a, rows=5_200, seed=0):
    """Before `dose` has its say, A is normal with mean 10 and variance 2."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=rows)
    a = dose(10 + z + rng.normal(size=rows))
    return pl.DataFrame({"Z": z, "A": a, "Y": outcome(a) + 2 * z + rng.normal(size=rows)})


def ask(data, change, **options):
    return ac.Study(data, GRAPH, **options).ask(WhatIf({"A": change}, on="Y"))


def holds(answer, truth):
    return abs(answer.estimate - truth) < 3 * answer.table["std_error"][0]


def parabola(a):
    return -0.5 * (a - 10) ** 2


def test_a_shift_along_a_parabola():
    answer = ask(table(parabola), Shift(plus=0.6))
    assert holds(answer, -0.5 * 0.6**2)
    assert answer.table["std_error"][0] < 0.025
    assert not answer.warnings
    rows = answer.predict(pl.DataFrame({"Z": [0.0, 0.0], "A": [9.0, 11.0]}))
    assert rows.columns == ["now", "then", "change"]
    assert rows["change"].to_list() == pytest.approx([0.42, -0.78], abs=0.1)


@pytest.mark.parametrize("learner", [LINEAR, (DummyRegressor(), LogisticRegression())])
def test_the_weights_mend_a_wrong_outcome_model(learner):
    answer = ask(table(parabola), Shift(plus=0.6), learner=learner)
    assert holds(answer, -0.18)
    uncorrected = answer.predict(table(parabola).filter(pl.col("A").is_between(7, 12)))["change"].mean()
    assert abs(uncorrected + 0.18) > 0.1


def test_a_tiny_shift_has_an_interval_in_proportion():
    data = table(lambda a: 0.1 * a)
    small, tiny = (ask(data, Shift(plus=plus), learner=LINEAR) for plus in (0.1, 1e-5))
    assert holds(tiny, 1e-6)
    assert 1e4 * tiny.table["std_error"][0] == pytest.approx(small.table["std_error"][0], rel=0.2)
    assert ask(data, Shift(), learner=LINEAR).interval == (0, 0)


def test_whole_prices_move_between_their_values():
    data = table(lambda a: np.sin(a) - a, np.round)
    a = data["A"].to_numpy()
    answer = ask(data, Shift(times=1.02))
    assert holds(answer, np.mean(np.sin(1.02 * a) - np.sin(a) - 0.02 * a))
    assert any("interpolated" in line for line in answer.method)


def test_zeros_stay_zero_under_a_factor():
    data = table(lambda a: a + 3 * (a > 0), lambda a: np.where(a > 10.3, a - 9, 0))
    answer = ask(data, Shift(times=1.1), learner=LINEAR)
    assert holds(answer, 0.1 * data["A"].mean())
    assert answer.predict(data.filter(A=0))["change"].abs().max() == 0


def test_a_bounded_dose_warns_unless_the_shift_stops_at_its_end():
    data = table(lambda a: a, lambda a: a.clip(8, 11))
    free, stopped = (
        ask(data, Shift(plus=0.5, within=end), learner=LINEAR) for end in (None, Between(None, 11))
    )
    assert "outside the values seen, 8 to 11" in free.warnings[0].message
    assert "Be careful" in free.finding
    assert "overlap" not in codes(stopped)
    assert holds(stopped, (11 - data["A"]).clip(0, 0.5).mean())
    assert ask(data, Shift(plus=5), learner=LINEAR).interval == (None, None)


def test_a_value_within_the_range_may_be_unheard_of_for_the_row():
    z = np.random.default_rng(0).normal(size=5_200)
    data = table(lambda a: a).with_columns(A=pl.col("Z") * 3 + 0.1 * z)
    [warning] = ask(data, Shift(plus=0.5), learner=LINEAR).warnings[:1]
    assert "rows like them hardly ever have" in warning.message


def test_setting_one_number_agrees_with_the_response():
    study = ac.Study(table(parabola), GRAPH, learner=LINEAR)
    [then] = study.ask(WhatIf({"A": 11}, on="Y")).table["mean_then"]
    assert then == pytest.approx(study.ask(ac.Response("A", on="Y", at=[11])).estimate)


def test_weights_and_blank_outcomes():
    data = table(parabola, rows=8_000)
    rng, high = np.random.default_rng(1), (data["Z"] > 0).to_numpy()
    drawn = data.with_columns(w=np.where(high, 3.0, 1.0)).filter(~high | (rng.random(len(high)) < 1 / 3))
    assert holds(ask(drawn, Shift(plus=0.6), weights="w", learner=LINEAR), -0.18)
    assert not holds(ask(drawn, Shift(plus=0.6), learner=LINEAR), -0.18)
    # The linear outcome model is wrong, so that of the blanks must be right.
    unseen = rng.logistic(size=len(high)) < data["Z"].to_numpy() - 1
    blank = data.with_columns(Y=np.where(unseen, np.nan, data["Y"].to_numpy()))
    assert holds(ask(blank, Shift(plus=0.6), learner=LINEAR), -0.18)
    assert not holds(ask(blank.drop_nans(), Shift(plus=0.6), learner=LINEAR), -0.18)


def test_a_rows_bounds_hold_where_both_outcomes_are_known():
    rng = np.random.default_rng(0)
    z, own, other = rng.normal(size=20_000), *rng.logistic(size=(2, 20_000))
    a = z + rng.normal(size=len(z))
    data = pl.DataFrame({"Z": z, "A": a, "Y": 1 * (own < a - z / 2)})
    with pytest.warns(UserWarning, match="extrapolated"):
        rows = ask(data, Shift(plus=1), learner=LINEAR).predict()
    for luck in (own, other, -own):  # the same in both worlds, unrelated, and reversed
        differs = (luck < a + 1 - z / 2) != data["Y"].to_numpy()
        for _, part in rows.with_columns(differs=differs).group_by(data["Y"], data["A"] > 0):
            assert (
                part["differs_low"].mean() - 0.03
                < part["differs"].mean()
                < part["differs_high"].mean() + 0.03
            )


@given(st.lists(st.integers(1, 2), min_size=2, max_size=8), st.floats(-0.5, 1.5))
def test_rungs_carry_a_line_anywhere_and_a_parabola_between_even_ones(gaps, place):
    def read(rungs, shape):
        lever = Lever(Column("A", "number", None), Shift(), rungs[0], rungs[-1], rungs)
        value = np.array([[place * rungs[-1]]])
        return interpolated([lever], value, lambda at: shape(at[:, 0]) / np.isin(at[:, 0], rungs)), shape(
            value[0]
        )

    found, truth = read(np.cumsum([0.0, *gaps]), lambda a: 3 * a + 1)
    assert found == pytest.approx(truth, abs=1e-6)
    if 0 <= place <= 1:
        found, truth = read(np.arange(len(gaps) + 1.0), parabola)
        assert found == pytest.approx(truth, abs=1e-6)


@pytest.mark.parametrize("plus", [3, 20])
def test_a_shift_beyond_the_values_seen_does_not_run_wild(plus):
    answer = ask(table(lambda a: -a, lambda a: a.clip(8, 12)), Shift(plus=plus))
    assert "overlap" in codes(answer)
    assert -1.5 * plus < answer.estimate < -1


@pytest.mark.parametrize("on_sale", [0, 0.2])
def test_a_list_price_that_never_changed_shows_no_effect_of_changing_it(on_sale):
    rng = np.random.default_rng(0)
    product, listed = rng.integers(40, size=4_000), rng.uniform(10, 100, 40).round()
    cut = 2 * (rng.random(4_000) < on_sale)
    sold = 0.3 * listed[product] + cut + rng.normal(size=4_000)
    answer = ask(
        pl.DataFrame({"Z": [f"p{one}" for one in product], "A": listed[product] - cut, "Y": sold}),
        Shift(plus=-0.5),
    )
    if on_sale:
        assert not answer.warnings
        assert answer.estimate == pytest.approx(0.5, abs=0.1)
    else:
        assert answer.interval == (None, None)
        assert "A never varies among rows with the same Z" in str(answer.warnings[0])
