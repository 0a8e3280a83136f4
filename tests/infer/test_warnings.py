import numpy as np
import polars as pl
from simulated import codes, curved, effect, message, near, only, strata
from sklearn.linear_model import LinearRegression


def test_a_healthy_table_draws_no_warning():
    assert not effect(strata()).warnings
    assert not effect(curved()).warnings


def test_a_stratum_with_no_treated_rows_is_named():
    answer = effect(strata().filter((pl.col("X") > 0) | (pl.col("T") == 0)))
    assert "where X = 0" in message(answer, "overlap")
    assert 'among="overlap"' in message(answer, "overlap")


def test_a_stratum_with_no_treated_rows_does_not_trouble_the_effect_among_the_treated():
    answer = effect(strata().filter((pl.col("X") > 0) | (pl.col("T") == 0)), among="treated")
    assert "overlap" not in codes(answer)
    assert near(only(answer), (0.5 * 2 + 0.8 * 3) / 1.3)


def test_a_range_with_no_treated_rows_is_named():
    table = curved().with_columns(T=pl.when(pl.col("X") > 1).then(0).otherwise("T"))
    place = message(effect(table), "overlap").partition("where X > ")[2]
    assert abs(float(place.split()[0]) - 1) < 0.25


def test_a_rare_treatment_given_at_random_has_overlap():
    table = curved(6_000).with_columns(T=np.random.default_rng(1).binomial(1, 0.015, size=6_000))
    assert "overlap" not in codes(effect(table))


def test_a_raised_propensity_is_stated():
    table = curved().with_columns(T=pl.when(pl.col("X") > 1).then(pl.col("X") == pl.max("X")).otherwise("T"))
    assert any("was raised to" in sentence for sentence in effect(table).method)


def test_blanks_are_counted_and_an_unused_column_drops_no_row():
    def blank_in(name, row):
        return pl.when(pl.int_range(pl.len()) != row).then(pl.col(name))

    table = strata().with_columns(Unused=1)
    answer = effect(table.with_columns(blank_in(name, row) for row, name in enumerate(table.columns)))
    assert only(answer)["n"] == 1_999
    assert near(only(answer), 2)
    for part in ("Left out 1 of 2,000 rows", "T (1 row)", "Y is blank in 1 of", "X (1 row) stay in"):
        assert part in message(answer, "missing_values")
    assert "differ" not in message(answer, "missing_values")


def test_left_out_rows_that_differ_are_pointed_out():
    table = strata().with_columns(pl.when((pl.col("X") < 2) | (pl.int_range(pl.len()) % 2 == 0)).then("T"))
    assert "differ from the rest in X and Y" in message(effect(table), "missing_values")


def test_a_blank_that_confounds_is_adjusted_for():
    table = strata(6_000).with_columns(pl.when(pl.col("X") != 1).then("X"))
    assert near(only(effect(table)), 2)


def test_few_rows_events_or_clusters_are_pointed_out():
    assert "few_rows" in codes(effect(strata(30), "T -> Y"))
    assert "few_rows" in codes(effect(strata().with_columns(Y=pl.int_range(pl.len()) < 4), "T -> Y"))
    table = strata().with_columns(Town=pl.int_range(pl.len()) % 12)
    assert "12 clusters" in message(effect(table, study={"cluster": "Town"}), "few_clusters")


def test_a_group_whose_outcome_never_varies_gets_no_confident_effect():
    table = curved().with_columns(G=pl.int_range(pl.len()) < 60)
    table = table.with_columns(Y=pl.when("G").then(0).otherwise("Y"))
    answer = effect(table, "T <- X -> Y; T -> Y; G -> Y", by="G")
    assert answer.table.select("estimate", "conf_low").row(1) == (0, None)
    assert "Y never varies where G = True" in message(answer, "no_interval")


def test_nor_does_it_get_one_from_a_continuous_treatment():
    x, noise, other = np.random.default_rng(0).normal(size=(3, 1_500))
    still = np.arange(1_500) < 200
    table = pl.DataFrame({"X": x, "T": x + noise, "G": still, "Y": ~still * (2 * x + noise + other)})
    answer = effect(table, "T <- X -> Y; T -> Y; G -> Y", study={"learner": LinearRegression()}, by="G")
    assert answer.table.select("estimate", "conf_low").row(1) == (0, None)
    assert "Y never varies where G = True" in message(answer, "no_interval")
