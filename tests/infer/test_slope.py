"""One slope from any instruments, against linearmodels and ivmodels; and effects in selected rows."""

import numpy as np
import polars as pl
import pytest
from hidden_causes import curved, holds, judged, selected, slope_of, sloped
from ivmodels.tests import inverse_anderson_rubin_test
from linearmodels.iv import IV2SLS
from simulated import codes, message, near, only
from sklearn.linear_model import LinearRegression

import askcause as ac

GRAPH = "{a b} -> t -> y; t <-> y; x -> {a t y}"


def drawn(strength=0.3, direct=0, rows=2_000):
    a, b, x, hidden, noise = np.random.default_rng(0).normal(size=(5, rows))
    a += x
    t = strength * (a + b) + x + hidden
    y = 2 * t - x + hidden + noise + direct * b
    return pl.DataFrame({"a": a, "b": b, "x": x, "t": t, "y": y, "unit": np.arange(rows) // 10})


def ask(table, instrument, graph=GRAPH, **options):
    study = ac.Study(table, graph, learner=LinearRegression(), **options)
    return study.ask(ac.Effect("t", on="y", instrument=instrument, level=1, baseline=0))


@pytest.mark.parametrize("instruments", [["a"], ["a", "b"]])
@pytest.mark.parametrize("cluster", [None, "unit"])
def test_a_linear_learner_gives_two_stage_least_squares(instruments, cluster):
    frame = (table := drawn()).to_pandas().assign(one=1)
    errors = {"cov_type": "clustered", "clusters": frame["unit"]} if cluster else {"cov_type": "robust"}
    answer = ask(table, instruments, cluster=cluster)
    held = frame[["one", *answer.plan.covariates]]
    known = IV2SLS(frame["y"], held, frame["t"], frame[instruments]).fit(**errors)
    assert answer.estimate == pytest.approx(known.params["t"], abs=0.1 * known.std_errors["t"])
    assert only(answer)["std_error"] == pytest.approx(known.std_errors["t"], rel=0.02)
    strength = known.first_stage.diagnostics["f.stat"]["t"] / len(instruments)
    assert answer.first_stage["f_statistic"][0] == pytest.approx(strength, rel=0.03)
    assert "one slope" in answer.finding
    crude = ac.Study(table, "x -> t -> y; x -> y").ask(ac.Effect("t", on="y", level=1, baseline=0))
    assert crude.interval[0] > 2.5


def test_the_interval_is_anderson_and_rubins():
    table = drawn(0.1)
    low, high = (answer := ask(table, "a")).interval
    z, t, x = (table.select(names).to_numpy() for names in ("a", "t", answer.plan.covariates))
    slopes = np.linspace(0, 4, 4_001)
    inside = inverse_anderson_rubin_test(z, t, table["y"].to_numpy(), C=x)(slopes[:, None]) <= 0
    known = slopes[inside][[0, -1]]
    assert (low, high) == pytest.approx(known, abs=0.05 * (high - low))
    assert answer.estimate - low > 1.3 * (high - answer.estimate)  # a Wald interval would be even


def test_an_unbounded_set_is_told_and_is_no_interval():
    answer = ask(drawn(0.01), "a")
    assert answer.interval == (None, None)
    assert "weak_instrument" in codes(answer)
    assert "Anderson-Rubin set" in message(answer, "no_interval")


def test_instruments_that_disagree_are_warned_of():
    assert ask(drawn(), ["a", "b"]).first_stage["agreement_p"][0] > 0.01
    answer = ask(drawn(direct=0.5), ["a", "b"])
    assert answer.first_stage["agreement_p"][0] < 1e-6
    assert "instruments_disagree" in codes(answer)


def test_one_slope_through_a_curve_is_warned_of():
    straight = drawn(1)
    assert "instruments_disagree" not in codes(ask(straight, "a"))
    curve = ask(straight.with_columns(pl.col("y") + 0.3 * pl.col("t") ** 2), "a")
    assert "along a curve" in message(curve, "instruments_disagree")


@pytest.mark.parametrize("strength", [1, 100])
def test_sets_cover_however_weak_the_instrument(strength):
    rng = np.random.default_rng(0)
    assert sum(holds(slope_of(sloped(rng, strength)), 1) for _ in range(100)) >= 91


def test_covariates_are_adjusted_for_along_curves():
    world = curved(np.random.default_rng(0), 400)
    flexible, straight = (
        slope_of(world._replace(options={"learner": one})) for one in (None, LinearRegression())
    )
    assert flexible.first_stage["slope"][0] == pytest.approx(1, abs=0.15)
    assert straight.first_stage["slope"][0] > 2


def test_many_judges_are_one_instrument():
    answer = slope_of(judged(np.random.default_rng(0), 10))
    assert holds(answer, 1)
    assert "jackknife" in " ".join(answer.method)


def test_an_instrument_that_the_graph_forbids_is_refused_with_the_path():
    with pytest.raises(ac.InputError, match="b -> y"):
        ask(drawn(), ["a", "b"], f"{GRAPH}; b -> y")


def test_a_path_that_selection_opens_is_closed():
    world = selected(np.random.default_rng(0), 8_000)
    answer, crude = (
        ac.Study(world.table, one).ask(ac.Effect("t", on="y")) for one in (world.graph, "t -> y")
    )
    assert answer.plan.adjustment == ("a",)
    assert near(only(answer), 1, errors=3)
    assert not near(only(crude), 1)
    assert "rows like the table's" in str(answer).replace("\n   ", "").replace("\n", " ")
    assert "selected" not in codes(answer)


def test_selection_that_nothing_undoes_is_warned_of_with_its_path():
    study = ac.Study(selected(np.random.default_rng(0), 500).table, "t -> y -> s; t -> s; s [selected]")
    assert "t -> y -> s" in message(study.ask(ac.Effect("t", on="y")), "selected")


@pytest.mark.parametrize(("sway", "warns"), [(-0.4, True), (0, False), (0.2, False)])
def test_an_instrument_that_moves_a_group_the_other_way_is_warned_of(sway, warns):
    rng = np.random.default_rng(0)
    x, z = rng.integers(2, size=(2, 4_000))
    t = rng.random(4_000) < np.where(x, 0.1 + 0.8 * z, 0.6 + sway * z)
    table = pl.DataFrame({"x": x, "z": z, "t": t, "y": t * (4 - 3 * x) + rng.normal(size=4_000)})
    answer = ac.Study(table, "x -> {t y}; z -> t -> y; t <-> y").ask(ac.Effect("t", on="y", instrument="z"))
    assert ("defiers" in codes(answer)) == warns
    assert (answer.estimate < 0) == warns  # though every row's effect is 1 or 4
