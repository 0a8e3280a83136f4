"""Intervals cover as often as they claim, and the tempting shortcuts do not."""

import numpy as np
import polars as pl
import pytest
from known import DISCOUNT_EFFECT
from scipy import stats
from simulated import coverage, curved, effect, only, renewal_study, strata

import askcause as ac


def within_chance_of(share, covered, samples):
    """Three standard errors: a right method fails one such check in 370."""
    return np.all(np.abs(covered - share) < 3 * np.sqrt(share * (1 - share) / samples))


def clustered(seed):
    """Sixty schools of twenty pupils. The school is treated as a whole, and has a level of its own."""
    rng = np.random.default_rng(seed)
    school, treated = np.repeat(np.arange(60), 20), rng.permutation(60) % 2
    outcome = (treated + rng.normal(size=60))[school] + rng.normal(size=1_200)
    return pl.DataFrame({"School": school, "T": treated[school], "Y": outcome})


def surveyed(seed):
    """Rows with X = 2 were sampled a tenth as often. In the population the effect is 2."""
    table = strata(3_000, seed).with_columns(Weight=pl.when(pl.col("X") == 2).then(10).otherwise(1))
    return table.filter(np.random.default_rng(seed + 10_000).random(3_000) < 1 / table["Weight"].to_numpy())


def test_two_groups_get_welchs_interval():
    rng = np.random.default_rng(0)
    treated, control = rng.normal(1, 3, size=400), rng.normal(size=900)
    table = pl.DataFrame({"T": [1] * 400 + [0] * 900, "Y": [*treated, *control]})
    welch = stats.ttest_ind(treated, control, equal_var=False).confidence_interval(0.9)
    assert effect(table, "T -> Y", study={"confidence": 0.9}).interval == pytest.approx(welch, abs=0.002)


def test_clustered_intervals_cover_and_unclustered_ones_do_not():
    tables = [clustered(seed) for seed in range(150)]
    honest = coverage([effect(table, "T -> Y", study={"cluster": "School"}) for table in tables], 1)
    assert within_chance_of(0.95, honest, 150)
    assert coverage([effect(table, "T -> Y") for table in tables[:50]], 1) < 0.75


def test_weighted_intervals_cover_and_weights_taken_for_counts_do_not():
    tables = [surveyed(seed) for seed in range(150)]
    assert within_chance_of(
        0.95, coverage([effect(table, study={"weights": "Weight"}) for table in tables], 2), 150
    )
    assert coverage([effect(table, study={"counts": "Weight"}) for table in tables[:60]], 2) < 0.8


def test_the_unit_of_the_weights_does_not_matter():
    table = curved(400).with_columns(Weight=1 + pl.col("X").abs())
    plain = only(effect(table, study={"weights": "Weight"}))
    scaled = only(effect(table.with_columns(pl.col("Weight") * 1024), study={"weights": "Weight"}))
    assert scaled == pytest.approx(plain)


def test_repeating_every_row_within_its_cluster_adds_no_certainty():
    table = curved(600).with_row_index("Person")
    once, fivefold = only(effect(table)), only(effect(pl.concat([table] * 5), study={"cluster": "Person"}))
    assert fivefold["std_error"] == pytest.approx(once["std_error"], rel=0.15)


QUESTIONS = [
    ({"by": "X"}, np.array([1, 2, 3])),
    ({"scale": "ratio"}, 9 / 7),
    ({"among": "treated"}, 2.4),
    ({"among": "overlap"}, 2),
]


@pytest.mark.parametrize("samples", [100, pytest.param(1_000, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("question", "truth"), QUESTIONS)
def test_groups_scales_and_populations_cover(question, truth, samples):
    covered = coverage([effect(strata(1_000, seed), **question) for seed in range(samples)], truth)
    assert within_chance_of(0.95, covered, samples)


@pytest.mark.slow
@pytest.mark.parametrize("rows", [1_000, 10_000])
def test_renewal_intervals_cover(rows):
    question = ac.Effect("Discount", on="Renewal")
    [covered] = coverage((renewal_study(rows, seed).ask(question) for seed in range(1_000)), DISCOUNT_EFFECT)
    print(f"{rows} rows: {covered:.1%} of 1,000 intervals cover")
    assert 0.93 <= covered <= 0.97
