import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import DISCOUNT_EFFECT, DISCOUNT_EFFECT_BY_PROFILE, ECONOMY_EFFECT, exact_counts, graph_cases
from simulated import codes, curved, effect, message, near, only, renewal, renewal_study, strata

import askcause as ac

DISCOUNT = ac.Effect("Discount", on="Renewal")


def test_the_graphs_columns_recover_the_discount_effect_and_all_columns_reverse_it():
    table = renewal().sample(100_000)
    row = only(ac.Study(table, renewal().graph).ask(DISCOUNT))
    assert near(row, DISCOUNT_EFFECT)
    assert row["mean_level"] == pytest.approx(0.569305, abs=0.01)
    assert row["mean_baseline"] == pytest.approx(0.504206, abs=0.01)
    everything = [f"Discount <- {name} -> Renewal" for name in ("Economy", "Profile", "Usage", "Visits")]
    assert ac.Study(table, "; ".join([*everything, "Discount -> Renewal"])).ask(DISCOUNT).interval[1] < 0


def test_an_effect_that_passes_through_another_variable():
    assert near(only(renewal_study(100_000).ask(ac.Effect("Economy", on="Renewal"))), ECONOMY_EFFECT)


@pytest.mark.parametrize("adjust", ["optimal", "minimal", ["Usage", "Economy"]])
def test_a_context_is_honoured_inside_the_adjustment_set_or_not(adjust):
    study = renewal_study(100_000)
    by = study.ask(ac.Effect("Discount", on="Renewal", by="Profile"), adjust=adjust).table.to_dicts()
    for row, (profile, truth) in zip(by, DISCOUNT_EFFECT_BY_PROFILE.items(), strict=True):
        assert row["Profile"] == profile
        assert near(row, truth)
        assert not near(row, DISCOUNT_EFFECT)
        where = only(
            study.ask(ac.Effect("Discount", on="Renewal", where={"Profile": profile}), adjust=adjust)
        )
        assert (where["estimate"], where["n"]) == pytest.approx((row["estimate"], row["n"]))


def test_every_adjustable_case_is_exact_on_its_exact_counts():
    cases = [case for case in graph_cases("admg") if case["route"] in ("adjustment", "no_effect")]
    assert len(cases) > 100
    for case in cases:
        study = ac.Study(exact_counts(case), case["graph"], counts="rows")
        answer = study.ask(ac.Effect(case["treatment"], on=case["outcome"]))
        assert answer.estimate == pytest.approx(case["do"][1] - case["do"][0], abs=1e-6), case["name"]


def test_cell_means_give_the_textbook_stratified_estimate_and_standard_error():
    table = strata(5_000)
    cells = table.group_by("X", "T").agg(mean=pl.mean("Y"), var=pl.var("Y"), n=pl.len()).sort("X", "T")
    means, variances, sizes = (cells[name].to_numpy().reshape(3, 2) for name in ("mean", "var", "n"))
    share, gaps = sizes.sum(axis=1) / 5_000, means[:, 1] - means[:, 0]
    variance = share**2 @ (variances / sizes).sum(axis=1) + share @ (gaps - share @ gaps) ** 2 / 5_000
    row = only(effect(table))
    assert row["estimate"] == pytest.approx(share @ gaps)
    assert row["std_error"] == pytest.approx(np.sqrt(variance), rel=0.002)


@pytest.mark.parametrize(
    ("among", "truth"), [("all", 2), ("treated", 2.4), ("overlap", (0.16 + 0.25 * 2 + 0.16 * 3) / 0.57)]
)
def test_each_population_has_its_own_effect(among, truth):
    assert near(only(effect(strata(20_000), among=among)), truth)


def test_the_overlap_population_leaves_out_rows_that_are_always_treated():
    table = strata(20_000).filter((pl.col("X") < 2) | (pl.col("T") == 1))
    answer = effect(table, among="overlap")
    assert near(only(answer), (0.16 + 0.25 * 2) / 0.41)
    assert "overlap" not in codes(answer)


@pytest.mark.parametrize("scale", ["ratio", "odds_ratio"])
def test_ratios_match_the_two_by_two_formulas(scale):
    table = pl.DataFrame({"T": [1, 1, 0, 0], "Y": [1, 0, 1, 0], "n": [3_000, 7_000, 1_000, 9_000]})
    value, variance = {
        "ratio": (3, 1 / 3_000 + 1 / 1_000 - 2 / 10_000),
        "odds_ratio": (27 / 7, 1 / 3_000 + 1 / 7_000 + 1 / 1_000 + 1 / 9_000),
    }[scale]
    answer = effect(table, "T -> Y", study={"counts": "n"}, scale=scale)
    assert answer.estimate == pytest.approx(value)
    assert answer.interval == pytest.approx(
        value * np.exp(np.array([-1.96, 1.96]) * np.sqrt(variance)), rel=1e-4
    )


def test_levels_are_not_fitted_as_a_line():
    rng = np.random.default_rng(0)
    x = rng.normal(size=2_000)
    t = np.clip(np.rint(2.5 + 0.4 * x + rng.normal(size=2_000)), 1, 4).astype(int)
    table = pl.DataFrame({"X": x, "T": t, "Y": np.array([0, 5, 1, 3])[t - 1] + x + rng.normal(size=2_000)})
    rows = effect(table).table.to_dicts()
    assert [(row["level"], row["baseline"]) for row in rows] == [(2, 1), (3, 1), (4, 1)]
    assert all(near(row, truth) for row, truth in zip(rows, [5, 1, 3], strict=True))
    assert near(only(effect(table, level=3, baseline=2)), -4)


def test_curved_confounding_is_removed_where_a_straight_line_fails():
    from sklearn.linear_model import LinearRegression, LogisticRegression

    assert near(only(effect(curved())), 1)
    assert not near(only(effect(curved(), study={"learner": (LinearRegression(), LogisticRegression())})), 1)


def test_a_right_propensity_model_rescues_a_useless_outcome_model():
    from sklearn.dummy import DummyRegressor
    from sklearn.tree import DecisionTreeClassifier

    study = {"learner": (DummyRegressor(), DecisionTreeClassifier())}
    assert near(only(effect(strata(5_000), study=study)), 2)
    assert effect(strata(5_000), study=study, ask={"estimator": "pdp"}).estimate == 0


def test_pdp_has_an_interval_only_with_cell_means():
    assert only(effect(strata(), ask={"estimator": "pdp"})) == only(effect(strata()))
    answer = effect(curved(), ask={"estimator": "pdp"})
    assert answer.estimate == pytest.approx(1, abs=0.2)
    assert answer.interval == (None, None)
    assert "no_interval" in codes(answer)


@pytest.mark.parametrize(("scale", "nothing"), [("difference", 0), ("ratio", 1)])
def test_no_causal_path_gives_exactly_no_effect(scale, nothing):
    answer = renewal_study().ask(ac.Effect("Visits", on="Renewal", scale=scale))
    assert (answer.estimate, *answer.interval) == (nothing, nothing, nothing)
    assert answer.plan.route == "no_effect"


def test_a_continuous_group_is_cut_at_its_quartiles():
    table = effect(curved(), by="X").table
    assert table["n"].to_list() == [750] * 4
    assert all(near(row, 1) for row in table.to_dicts())
    assert all(" to " in label for label in table["X"])


def test_a_group_named_like_a_column_of_the_answer_is_prefixed():
    table = effect(strata().rename({"X": "n"}), "T <- n -> Y; T -> Y", by="n").table
    assert table["by_n"].to_list() == [0, 1, 2]
    assert table["n"].sum() == 2_000


@pytest.mark.parametrize(
    ("labels", "baseline", "guessed"),
    [
        (["Mail", "No mail"], "No mail", False),
        (["A", "control"], "control", False),
        (["red", "blue"], "blue", True),
    ],
)
def test_the_baseline_is_the_value_that_reads_as_untreated(labels, baseline, guessed):
    answer = effect(strata().with_columns(T=pl.Series(labels).gather(strata()["T"])))
    assert only(answer)["baseline"] == baseline
    assert ("baseline_guessed" in codes(answer)) == guessed


def test_a_text_outcome_needs_an_event():
    table = strata().with_columns(Y=pl.when(pl.col("Y") > 8).then(pl.lit("gone")).otherwise(pl.lit("kept")))
    with pytest.raises(ac.InputError, match="gone and kept"):
        effect(table)
    assert effect(table, event="gone").estimate == pytest.approx(-effect(table, event="kept").estimate)


def test_a_group_without_treated_rows_gets_no_interval():
    answer = effect(strata().filter((pl.col("X") > 0) | (pl.col("T") == 0)), by="X")
    assert answer.table["std_error"].is_null().to_list() == [True, False, False]
    assert "X = 0" in message(answer, "no_interval")


@settings(max_examples=15)
@given(shift=st.floats(-1e4, 1e4), stretch=st.floats(0.01, 100), seed=st.integers(0, 100))
def test_the_outcomes_unit_and_origin_do_not_matter(shift, stretch, seed):
    table = strata(500, seed)
    plain, moved = only(effect(table)), only(effect(table.with_columns(Y=shift + stretch * pl.col("Y"))))
    assert moved["estimate"] == pytest.approx(stretch * plain["estimate"], rel=1e-6)
    assert moved["std_error"] == pytest.approx(stretch * plain["std_error"], rel=1e-6)


@settings(max_examples=6)
@given(rows=st.sampled_from([150, 5_000]), seed=st.integers(0, 100))
def test_counts_stand_for_repeated_rows(rows, seed):
    table = renewal().sample(rows, seed=seed)
    counted = table.group_by(table.columns).len()
    assert only(ac.Study(counted, renewal().graph, counts="len").ask(DISCOUNT)) == only(
        ac.Study(table, renewal().graph).ask(DISCOUNT)
    )


@pytest.mark.parametrize(
    ("table", "question", "says"),
    [
        (strata().with_columns(T=1), {}, "T is 1 in every row"),
        (strata().with_columns(Y=3), {}, "Y is 3 in every row"),
        (strata().with_columns(Y=None), {}, "blank|empty|no value"),
        (strata().head(0), {}, "no rows|empty"),
        (strata().head(0).vstack(strata().unique("T").sort("T")), {}, "too few rows"),
        (strata(), {"level": 7}, "no value 7. Its values are 0 and 1"),
        (strata(), {"level": 1, "baseline": 1}, "both 1"),
        (strata(), {"where": {"X": 9}}, "no value 9"),
        (strata(), {"scale": "odds_ratio"}, "no odds"),
        (strata().with_columns(pl.col("Y") - 8), {"scale": "ratio"}, "no ratio"),
        (strata(), {"event": 1}, "continuous"),
    ],
)
def test_bad_input_names_its_cause(table, question, says):
    with pytest.raises(ac.InputError, match=says):
        effect(table, **question)


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ({"study": {"confidence": 95}}, "between 0 and 1"),
        ({"study": {"seed": -1}}, "whole number"),
        ({"study": {"learner": "forest"}}, "fit and predict"),
        ({"ask": {"estimator": "two_models"}}, "auto or pdp"),
        ({"ask": {"model": object()}}, "takes no model"),
    ],
)
def test_no_option_is_ignored(options, says):
    with pytest.raises(ac.InputError, match=says):
        effect(strata(), **options)


def test_arms_with_unlike_surfaces_get_models_of_their_own():
    rng = np.random.default_rng(0)
    x, t = rng.normal(size=(6, 700)), rng.binomial(1, 0.2, size=700)
    treated, untreated = -x.sum(axis=0), 3 * np.exp(x.sum(axis=0) / 3)
    columns = {f"X{number}": column for number, column in enumerate(x)}
    table = pl.DataFrame({**columns, "T": t, "Y": np.where(t, treated, untreated) + rng.normal(size=700)})
    answer = effect(table, "; ".join(["T -> Y", *(f"{name} -> Y" for name in columns)]))
    assert any("model of its own" in sentence for sentence in answer.method)
    assert answer.estimate == pytest.approx(np.mean(treated - untreated), abs=0.4)
    assert not any("model of its own" in sentence for sentence in effect(curved()).method)


def test_a_small_experiment_gets_the_difference_in_means():
    table = pl.DataFrame({"T": [0, 0, 0, 0, 0, 1, 1, 1, 1], "Y": [1.0, 2, 3, 4, 5, 6, 8, 9, 13]})
    assert effect(table, "T -> Y").estimate == pytest.approx(9 - 3)
