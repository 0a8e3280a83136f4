"""The local effect, where the compliers' means are known."""

import re

import numpy as np
import polars as pl
import pytest
from routes import codes, compliers, counted

import askcause as ac

STRONG, WEAK = compliers(0.5), compliers(0.04)
LOCAL = ac.Effect("T", on="Y", instrument="Z")


@pytest.mark.parametrize("reversed_instrument", [False, True])
def test_the_means_are_those_of_compliers(reversed_instrument):
    counts = STRONG.counts().with_columns(Z=pl.col("Z") != int(reversed_instrument))
    answer = counted(STRONG, counts).ask(LOCAL)
    assert answer.table.select("mean_baseline", "mean_level", "estimate").row(0) == pytest.approx(
        (0.3, 0.5, 0.2)
    )
    assert STRONG.ask(ac.Effect("T", on="Y")).estimate == pytest.approx(0.1)
    assert not answer.warnings
    assert "opposite way" in answer.to_text()


def test_groups_scales_and_baselines():
    question = ac.Effect("T", on="Y", instrument="Z", by="X", scale="ratio", baseline=1)
    assert counted(STRONG).ask(question).table["estimate"].to_list() == pytest.approx([0.2 / 0.4, 0.4 / 0.6])


def test_a_continuous_covariate_and_outcome():
    random = np.random.default_rng(0)
    x, hidden, noise = random.normal(size=(3, 5_000))
    z = random.random(5_000) < 1 / (1 + np.exp(-x))
    t = z & (hidden > -0.5)
    rows = pl.DataFrame({"X": x, "Z": z, "T": t, "Y": 2 * t + x + np.sin(2 * x) + hidden + noise})
    graph = "X -> Z -> T -> Y; X -> Y; T <-> Y"
    row, shifted = (
        ac.Study(rows.with_columns(pl.col("Y") + shift), graph).ask(LOCAL).table.row(0, named=True)
        for shift in (0, 1_000)
    )
    assert abs(row["estimate"] - 2) < 3 * row["std_error"] < 0.25
    assert shifted["mean_level"] - 1_000 == pytest.approx(row["mean_level"], abs=1e-3)
    assert ac.Study(rows, "X -> T -> Y; X -> Y").ask(ac.Effect("T", on="Y")).estimate > 2.4


def test_a_weak_instrument_has_no_interval_but_that_of_anderson_and_rubin():
    counts = WEAK.counts(8_000)
    answer = counted(WEAK, counts).ask(LOCAL)
    assert answer.interval == (None, None)
    assert codes(answer) == {"weak_instrument", "no_interval"}
    bounds = re.search(r"between (\S+) and (\S+)\.$", answer.warnings[0].message).groups()
    for bound in map(float, bounds):
        # At each bound, the instrument's effect on what the treatment leaves is just significant.
        left = counts.with_columns(Y=pl.col("Y") - bound * pl.col("T"))
        row = ac.Study(left, "X -> Z -> Y; X -> Y", counts="rows").ask(ac.Effect("Z", on="Y")).table
        assert abs(row["estimate"][0] / row["std_error"][0]) == pytest.approx(1.96, abs=0.02)


def test_a_very_weak_instrument_puts_no_bounds_on_the_effect():
    assert "no bounds" in counted(WEAK, WEAK.counts(600)).ask(LOCAL).warnings[0].message


def test_a_mean_that_no_probability_could_be_draws_a_warning():
    counts = STRONG.counts(5_000).with_columns(Y=pl.col("Z"))
    assert "impossible_mean" in codes(counted(STRONG, counts).ask(LOCAL))


def test_a_stratum_with_one_value_of_the_instrument():
    study = counted(STRONG, STRONG.counts(5_000).filter((pl.col("X") == 1) | (pl.col("Z") == 0)))
    assert any("Z = 1 are all but absent where X = 0" in one.message for one in study.ask(LOCAL).warnings)
    with pytest.raises(ac.InputError, match="0 rows with Z = 1 where X = 0"):
        study.ask(ac.Effect("T", on="Y", instrument="Z", by="X"))


def test_an_instrument_that_moves_nobody_is_refused():
    rows = pl.DataFrame({"Z": [0, 0, 1, 1] * 50, "T": [0, 1] * 100, "Y": range(200)})
    with pytest.raises(ac.InputError, match="does not move T at all"):
        ac.Study(rows, "Z -> T -> Y; T <-> Y").ask(LOCAL)
