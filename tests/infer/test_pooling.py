"""Tables longer than `fit_rows`: models from a draw, and estimates from every row."""

import datetime

import dask.dataframe as dd
import duckdb
import numpy as np
import polars as pl
import pytest
from simulated import CONFOUNDED, codes, curved, effect, message, near, only, strata
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor

import askcause as ac
from askcause.data import Rows, open_table
from askcause.infer.intervals import mean, standard_error
from askcause.infer.pooling.sums import Layout, Sums

DRAWN = {"fit_rows": 4_000}
LINEAR = {"learner": (LinearRegression(), LogisticRegression())}
GROUPED = f"{CONFOUNDED}; G -> Y"


@pytest.fixture(autouse=True)
def small_parts(monkeypatch):
    for module in ("source", "engines"):
        monkeypatch.setattr(f"askcause.data.{module}.ROWS_IN_A_PART", 7_000)


@pytest.fixture(scope="module")
def long():
    """Sorted, so that no part is like another. Each of 200 stores has an effect of its own."""
    rng, size = np.random.default_rng(1), 30_000
    store, region = rng.integers(200, size=size), rng.choice(["N", "S"], size)
    table = strata(size).with_columns(G=region, store=store, w=rng.uniform(0.2, 3, size), n=1 + store % 3)
    return table.with_columns(pl.col("Y") + pl.col("T") * pl.Series(rng.normal(size=200)[store])).sort(
        "T", "X"
    )


def assert_as_if_held(drawn, held, columns=("estimate", "std_error")):
    estimate, error = columns
    assert "random draw" in " ".join(drawn.method)
    assert "random draw" not in " ".join(held.method)
    assert drawn.table["n"].equals(held.table["n"])
    assert ((drawn.table[estimate] - held.table[estimate]).abs() <= 0.6 * held.table[error]).all()
    # The draw alone would give errors 2.7 times as large.
    assert drawn.table[error].to_numpy() == pytest.approx(held.table[error].to_numpy(), rel=0.35)


@pytest.mark.parametrize("clustered", [False, True])
@pytest.mark.parametrize("seed", range(5))
def test_sums_over_any_parts_give_the_interval_of_the_rows(seed, clustered):
    rng, size = np.random.default_rng(seed), 3_000
    count, each = rng.integers(1, 4, size).astype(float), rng.uniform(0.5, 2, size)
    cluster = rng.integers(50, size=size) if clustered else None
    rows = Rows(pl.DataFrame({"x": count}), {}, count, count * each, count * each**2, cluster)
    scores, over = rng.normal(10.0 ** rng.integers(9), 1, (2, size)), rng.uniform(size=(2, size))
    means = {side: [(scores[side], over[side])] for side in (0, 1)}
    sums = Sums(Layout.of(means), 1, clustered)
    for part in np.array_split(rng.permutation(size), rng.integers(1, 9)):
        sums.add(rows.take(part), np.zeros(len(part), dtype=int), sums.layout.terms(means)[:, part])
    pooled, shifted = (sums.estimates(0, np.array(shifts)) for shifts in ([0.0, 0.0], [0.5, 0.2]))
    plain = mean(scores[0], rows, over[0]) - mean(scores[1], rows, over[1])
    error = standard_error(plain)[0]
    assert (pooled[0] - pooled[1]).value == pytest.approx(plain.value, abs=1e-6)
    assert standard_error(pooled[0] - pooled[1])[0] == pytest.approx(error, rel=1e-3)
    assert standard_error(shifted[0] - shifted[1])[0] == pytest.approx(np.hypot(error, 0.3), rel=1e-3)


@pytest.mark.parametrize(
    ("study", "question"),
    [
        ({}, {"by": "G"}),
        ({}, {"where": {"G": "N"}, "scale": "ratio"}),
        ({"weights": "w"}, {"among": "treated"}),
        ({"counts": "n"}, {"among": "overlap"}),
        ({"cluster": "store"}, {"by": "G"}),
    ],
    ids=str,
)
def test_an_effect_is_as_if_every_row_had_been_held(long, study, question):
    assert_as_if_held(*(effect(long, GROUPED, study | budget, **question) for budget in (DRAWN, {})))


def test_drivers_and_their_impacts_are_too(long):
    question = ac.Drivers(on="Y", rank="impact", treatments=["T", "X"])
    drawn, held = (ac.Study(long, CONFOUNDED, **budget).ask(question) for budget in (DRAWN, {}))
    assert_as_if_held(drawn, held)
    assert_as_if_held(drawn, held, ("impact", "impact_std_error"))
    assert drawn.table["share"].to_numpy() == pytest.approx(held.table["share"].to_numpy())


def test_an_uplift_learns_from_the_draw_says_so_and_scores_every_row(long):
    answer = ac.Study(long, CONFOUNDED, **DRAWN).ask(ac.Uplift("T", on="Y"))
    assert "random draw of 4,000 of the 30,000 rows" in " ".join(answer.method)
    assert answer.predict() == pytest.approx(1 + long["X"].to_numpy(), abs=0.35)


def test_with_no_causal_path_the_mean_is_that_of_every_row(long):
    row = only(effect(long, "T <- X -> Y", DRAWN))
    assert (row["estimate"], row["n"], row["mean_level"]) == (0, long.height, pytest.approx(long["Y"].mean()))


def test_the_default_learner_removes_curved_confounding():
    row = only(effect(curved(40_000), study={"fit_rows": 5_100}))
    assert near(row, 1)
    assert row["std_error"] < 0.016  # 0.031 from the draw alone


def test_the_bias_of_the_draws_models_widens_the_interval(monkeypatch):
    """So many neighbours smooth the confounding away, and less so the more rows there are."""
    study = {"learner": (KNeighborsRegressor(150), KNeighborsClassifier(150)), "fit_rows": 1_000}
    table = curved(12_000).with_columns(pl.col("Y") + 8 * pl.col("X") ** 2)
    assert near(only(answer := effect(table, study=study)), 1, errors=2)
    assert "Raise fit_rows" in message(answer, "model_bias")
    monkeypatch.setattr("askcause.infer.pooling.pool.ratios_of", lambda totals: totals[::2] * 0)
    assert not near(only(effect(table, study=study)), 1, errors=2)


def test_blank_outcomes_are_reweighted_in_every_part(long):
    lost = np.random.default_rng(2).random(long.height) < 0.1 + 0.3 * long["X"].to_numpy()
    table = long.with_columns(Y=long["Y"].set(pl.Series(lost), None))
    drawn = effect(table, study=DRAWN)
    assert_as_if_held(drawn, effect(table))
    assert not near(only(effect(table.drop_nulls())), drawn.estimate)
    assert "drawn for fitting" in message(drawn, "missing_values")


def test_a_dose_has_its_curve_from_every_row():
    rng = np.random.default_rng(0)
    x, dose, noise = rng.normal(size=(3, 30_000))
    table = pl.DataFrame({"X": x, "T": dose + x / 2, "Y": np.sin(dose + x / 2) + x + noise})
    question = ac.Response("T", on="Y", at=[-1, 0, 1])
    rows = ac.Study(table, CONFOUNDED, **DRAWN, **LINEAR).ask(question).table.to_dicts()
    assert all(near(row, np.sin(row["level"]), errors=3) and row["n"] == 30_000 for row in rows)


def test_every_engine_and_file_gives_one_answer(long, tmp_path):
    options = DRAWN | {"weights": "w", "cluster": "store"}
    long.write_csv(tmp_path / "long.csv")
    long.write_parquet(tmp_path / "long.parquet")
    expected = effect(long, GROUPED, options, by="G").table.select("estimate", "std_error", "n").to_numpy()
    frames = [long.to_pandas(), duckdb.from_arrow(long.to_arrow()), dd.from_pandas(long.to_pandas(), 3)]
    for data in (*frames, *tmp_path.iterdir()):
        found = effect(data, GROUPED, options, by="G").table.select("estimate", "std_error", "n").to_numpy()
        assert found == pytest.approx(expected, rel=1e-9)


def test_a_row_that_repeats_is_drawn_in_proportion():
    x = np.r_[np.zeros(20_000), np.random.default_rng(0).uniform(1, 2, 20_000)]
    for frame, options in [
        ({"x": x}, {}),
        ({"x": x[19_999:], "n": [20_000] + [1] * 20_000}, {"counts": "n"}),
    ]:
        rows = open_table(pl.DataFrame(frame), ["x"], **options).draw(["x"], 1_000, seed=0)
        assert (rows.total, rows.count[0], rows.whole.total) == (1_000, 500, 40_000)


def test_a_long_table_with_few_distinct_rows_is_counted_whole(long):
    rows = open_table(long, ["T", "X"]).draw(["T", "X"], 1_000, seed=0)
    assert (len(rows), rows.total, rows.whole) == (6, long.height, None)


def test_a_part_is_read_as_the_draw_was():
    """Every day of the first part could as well be a month."""
    days = [datetime.date(2024, 3, 1) + datetime.timedelta(row // 1_000) for row in range(20_000)]
    frame = pl.DataFrame({"day": [f"{day:%d/%m/%Y}" for day in days], "x": np.arange(20_000) / 3})
    whole = open_table(frame, None).draw(["day", "x"], 1_000, seed=0).whole
    [found] = whole.map(lambda parts: pl.concat(part.rows.frame["day"] for part in parts))
    assert found.to_list() == days


def test_values_too_rare_to_be_drawn_are_reported_and_can_be_asked_about(long):
    rare = pl.int_range(pl.len()).is_in([1, 2, 29_001, 29_002])
    table = long.with_columns(G=pl.when(rare).then(pl.lit("E")).otherwise("G"))
    study = {"fit_rows": 1_000}
    assert "Left out 4 rows" in message(effect(table, GROUPED, study, by="G"), "rare_categories")
    assert only(effect(table, "T -> Y <- G", study, where={"G": "E"}))["n"] == 4


def test_a_narrow_question_draws_from_its_own_rows(long):
    table = long.with_columns(G=pl.col("store") < 20)
    drawn, held = (effect(table, GROUPED, budget, where={"G": True}) for budget in (DRAWN, {}))
    assert only(drawn) == pytest.approx(only(held))


def test_other_routes_hold_every_row_or_refuse(long, monkeypatch):
    study = ac.Study(long, "X -> T -> Y; T <-> Y", **DRAWN)
    assert only(study.ask(ac.Effect("T", on="Y", instrument="X")))["n"] == long.height
    monkeypatch.setattr("askcause.data.table.most_rows", lambda columns: 10_000)
    with pytest.raises(ac.InputError, match="more than the 10,000 that fit"):
        study.ask(ac.Effect("T", on="Y", instrument="X"))
    assert not codes(effect(long, study=DRAWN))
    with pytest.raises(ac.InputError, match="T has no value 7"):
        effect(long, study=DRAWN, level=7)


@pytest.mark.parametrize("given", [999, 1e6, None, "many"])
def test_the_budget_is_a_whole_number_of_rows(long, given):
    with pytest.raises(ac.InputError, match="fit_rows must be a whole number of 1,000 or more"):
        ac.Study(long, CONFOUNDED, fit_rows=given)
