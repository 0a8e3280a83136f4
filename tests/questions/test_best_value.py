"""The best value of a response, and each row's own curve."""

import numpy as np
import polars as pl
import pytest
from networks import with_random_tables
from polars.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac

GRAPH = "Z -> A; Z -> Y; A -> Y; G -> Y"
LINEAR = (LinearRegression(), LogisticRegression())


def doses(outcome, rows=5_200):
    rng = np.random.default_rng(0)
    z, g = rng.normal(size=rows), rng.integers(0, 2, rows)
    a = 5 + z + 1.5 * rng.normal(size=rows)
    return pl.DataFrame({"Z": z, "G": g, "A": a, "Y": outcome(a, g) + 2 * z + rng.normal(size=rows)})


@pytest.fixture(scope="module")
def peaked():
    table = doses(lambda a, g: -0.4 * (a - 4 - 2 * g) ** 2)
    return table, ac.Study(table, GRAPH).ask(ac.Response("A", on="Y", by="G"))


def test_each_group_has_its_own_peak(peaked):
    table, answer = peaked
    for row, peak in zip(answer.best().to_dicts(), (4, 6), strict=True):
        assert row["level_low"] < peak < row["level_high"] < row["level_low"] + 2.5
        assert row["conf_low"] < 0 < row["conf_high"]
    assert "for that value" in answer.finding
    crude = np.polyfit(*table.filter(G=0)["A", "Y"].to_numpy().T, 2)
    assert -crude[1] / 2 / crude[0] > 4.6


def test_a_curve_that_keeps_rising_has_an_open_end():
    answer = ac.Study(doses(lambda a, g: a), GRAPH, learner=LINEAR).ask(ac.Response("A", on="Y"))
    [highest], [lowest] = (answer.best(goal).to_dicts() for goal in ("highest", "lowest"))
    assert (highest["level"], highest["level_high"]) == (answer.table["level"].max(), None)
    assert (lowest["level"], lowest["level_low"]) == (answer.table["level"].min(), None)
    assert "or more)" in answer.finding


def test_the_truly_best_level_is_seldom_ruled_out_though_seldom_first():
    means, first, kept = np.array([0, 0, 0, 0, 0.03, -1]), [], []
    for seed in range(40):
        rng = np.random.default_rng(seed)
        a = rng.integers(0, 6, 600)
        study = ac.Study(pl.DataFrame({"A": a, "Y": means[a] + rng.normal(size=600)}), "A -> Y")
        [best] = study.ask(ac.Response("A", on="Y")).best().to_dicts()
        assert 5 not in best["rivals"]
        first.append(best["level"] == 4)
        kept.append(4 in [best["level"], *best["rivals"]] and best["conf_low"] < 0.03 < best["conf_high"])
    assert np.mean(first) < 0.6
    assert np.mean(kept) >= 0.9


def test_a_network_names_its_best_exactly():
    network = with_random_tables([("A", "Y"), ("B", "Y"), ("G", "Y")], sizes={"A": 3, "G": 4})
    answer = network.ask(ac.Response(["A", "B"], on="Y", by="G"))
    wanted = answer.table.sort("estimate").group_by("G").last().sort("G")
    assert_frame_equal(answer.best()["G", "level", "estimate"], wanted["G", "level", "estimate"])
    assert answer.best()["rivals"].list.len().max() == 0
    assert "The best value in each group" in answer.to_text()
    with pytest.raises(ac.InputError, match="goal must be"):
        answer.best("most")
    with pytest.raises(ac.InputError, match="no best value"):
        network.ask(ac.Response("A", on="Y", at=[1])).best()


def test_each_rows_curve_is_data(peaked, tmp_path):
    table, answer = peaked
    curves = answer.predict()
    levels = answer.table["level"].unique().sort().to_numpy()
    assert list(map(float, curves.columns)) == levels.tolist()
    z, g = (table[name].to_numpy()[:, None] for name in "ZG")
    assert np.abs(curves.to_numpy() - 2 * z + 0.4 * (levels - 4 - 2 * g) ** 2).mean() < 0.2
    answer.save(tmp_path / "a.askcause")
    stored = ac.load(tmp_path / "a.askcause")
    assert_frame_equal(stored.predict(table["Z", "G"].head(9)), curves.head(9), abs_tol=1e-5)
    assert_frame_equal(stored.best(), answer.best())
