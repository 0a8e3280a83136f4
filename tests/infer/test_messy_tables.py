"""Tables as they really come give the right number, or say why they may not."""

import messy
import numpy as np
import polars as pl
import pytest
from scipy.special import expit
from simulated import codes, message
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac

EFFECT = ac.Effect("T", on="Y")
STRAIGHT = (LinearRegression(), LogisticRegression())


def drawn(name, *size):
    return messy.CASES[name](np.random.default_rng(0), *size)


def crude(case):
    return ac.Study(case.table, "T -> Y").ask(ac.Effect("T", on="Y", **case.contrast))


def covers(answer, truth):
    return answer.interval[0] <= truth <= answer.interval[1]


@pytest.mark.parametrize(
    ("name", "told"),
    [
        ("debt_ratio", "where debt / income passes 0.40"),
        ("scorecard", "where age + 0.7"),
        ("two_ratios", "where (debt + rent) / income passes 0."),
        ("body_mass", "where mass / height^"),
        ("tiers", "where balance / limit passes 0.70"),
        ("trial_period", "where ordered - joined passes 30.5 days"),
        ("weekends", ""),
        ("month_end", ""),
    ],
)
def test_a_rule_or_a_calendar_is_adjusted_for_and_told(name, told):
    case = drawn(name, 10_000 if name == "two_ratios" else 6_000)
    answer = case.ask()
    assert abs(case.distance(answer)) < 0.75
    assert abs(case.distance(crude(case))) > 3
    assert told in " ".join(str(answer).partition("\n\n")[0].split())
    assert "model_bias" not in codes(answer)


def test_a_dose_follows_a_rule_too():
    case = drawn("low_stock_price", 8_000)
    answer = case.ask()
    assert covers(answer, case.truth)
    assert not covers(crude(case), case.truth)
    assert any("stock" in sentence and "changes sharply" in sentence for sentence in answer.method)


def test_a_custom_learner_gets_the_rule():
    case = drawn("trial_period", 2_000)
    assert abs(case.distance(case.ask(learner=STRAIGHT))) < 0.75


def test_a_stored_uplift_scores_new_rows_by_the_rule(tmp_path):
    rng = np.random.default_rng(0)
    income, debt = rng.lognormal(size=(2, 5_500))
    high = debt / income > 0.4
    t = rng.binomial(1, 0.25 + 0.5 * high)
    table = pl.DataFrame({"income": income, "debt": debt, "T": t, "Y": rng.normal(high + 3 * t * high)})
    answer = messy.Case(table, 0).study().ask(ac.Uplift("T", on="Y"))
    answer.save(tmp_path / "uplift.askcause")
    new = pl.DataFrame({"income": [0.5, 0.5, 3, 3], "debt": [0.19, 0.21, 1.14, 1.26]})
    scored = ac.load(tmp_path / "uplift.askcause").predict(new)
    assert scored == pytest.approx(answer.predict(new))
    assert scored == pytest.approx([0, 3, 0, 3], abs=0.6)


def test_a_smooth_treatment_is_told_no_rule():
    case = drawn("many_weak_causes", 5_500)
    answer = case.ask()
    assert abs(case.distance(answer)) < 0.75
    assert not answer.warnings
    assert "sharply" not in str(answer)


@pytest.mark.parametrize(
    "name",
    [
        "store_is_cluster",
        "city_is_cluster",
        "many_stores",
        "store_numbers",
        "store_prices",
        "store_purchases",
    ],
)
def test_groups_are_adjusted_for_as_by_fixed_effects(name):
    case = drawn(name)
    answer = case.ask()
    assert covers(answer, case.ideal)
    assert not covers(crude(case), case.ideal)
    assert answer.table["std_error"][0] < 1.5 * crude(case).table["std_error"][0]


def test_a_number_that_marks_the_clusters_that_were_treated_is_not_read_as_groups():
    rng = np.random.default_rng(0)
    store = rng.integers(80, size=1_200)
    size = rng.choice(1_000, 80, replace=False)[store]
    t = rng.binomial(1, 0.5, 80)[store]
    table = pl.DataFrame({"store": store, "size": size, "T": t, "Y": rng.normal(size / 500 + t)})
    answer = ac.Study(table, "T <- size -> Y <- T", cluster="store", learner=STRAIGHT).ask(EFFECT)
    assert covers(answer, 1)
    assert not answer.warnings


def test_blank_outcomes_are_stood_in_for_by_rows_like_them():
    case = drawn("blank_outcomes")
    answer = case.ask()
    assert covers(answer, 2)
    assert "given T and young" in message(answer, "missing_values")
    assert not covers(messy.Case(case.table.drop_nulls(), 2).ask(), 2)


@pytest.mark.parametrize(
    ("graph", "question"),
    [
        ("T <- X -> Y; T -> M -> Y <- T; X -> M", ac.Mediation("T", on="Y", through="M")),
        ("X -> T -> M -> Y <- X; T <-> Y; X -> M", EFFECT),
        ("X -> Y <- M <- T; M <-> Y; T <- X -> M", ac.Effect("M", on="Y", instrument="T")),
        ("T <- X -> Y <- T", ac.Response("T", on="Y")),
    ],
    ids=["mediation", "front door", "instrument", "response"],
)
def test_blank_outcomes_move_no_route(graph, question):
    rng = np.random.default_rng(0)
    x = rng.binomial(1, 0.5, 40_000)
    t = rng.binomial(1, 0.3 + 0.4 * x)
    m = rng.binomial(1, 0.2 + 0.6 * t)
    whole = pl.DataFrame({"X": x, "T": t, "M": m, "Y": rng.binomial(1, 0.1 + 0.1 * x + 0.7 * m * x)})
    gappy = whole.with_columns(pl.when(pl.Series(rng.random(len(x)) > 0.7 * x)).then("Y"))
    full, kept, dropped = (
        ac.Study(table, graph).ask(question).table["estimate"].to_numpy()
        for table in (whole, gappy, gappy.drop_nulls())
    )
    assert np.abs(kept - full).max() < 0.02 < 0.07 < np.abs(dropped - full).max()


def test_a_kind_of_row_whose_outcome_is_never_seen_is_named():
    table = drawn("blank_outcomes", 600).table.with_columns(pl.when(young=0).then("Y"))
    answer = messy.Case(table, 2).ask(learner=STRAIGHT)
    assert "Y filled in are all but absent where young = 1" in message(answer, "overlap")


@pytest.mark.parametrize(("confounds", "warned"), [(1, True), (0, False)])
def test_the_finding_says_when_blanks_in_a_confounder_can_bias_it(confounds, warned):
    rng = np.random.default_rng(0)
    x = rng.normal(size=2_000)
    hidden = {"x": np.where(rng.random(2_000) < 0.3, np.nan, x)}
    answer = messy.two_arms(rng, hidden, expit(confounds * x), 2 * x, 1).ask(learner=STRAIGHT)
    assert ("blanks in a confounder" in str(answer).partition("\n\n")[0].replace("\n", " ")) == warned
    assert covers(answer, 1) != warned


def test_an_arm_without_buyers_is_cautioned_in_the_finding():
    answer = drawn("arm_without_buyers").ask()
    assert "T = 1" in message(answer, "few_rows")
    assert "few rows" in " ".join(str(answer).partition("\n\n")[0].split())


def test_a_skewed_outcome_is_covered_or_cautioned():
    rng, honest, covered = np.random.default_rng(0), 0, 0
    for _ in range(100):
        t = np.arange(1_000) < rng.choice([30, 100, 400])
        y = (rng.random(1_000) < 0.05) * rng.lognormal(size=1_000)
        answer = ac.Study(pl.DataFrame({"T": t * 1, "Y": y}), "T -> Y").ask(EFFECT)
        covered += covers(answer, 0)
        honest += covers(answer, 0) or "few_rows" in codes(answer)
    assert covered < 90 < 95 <= honest


@pytest.mark.parametrize("dose", [False, True])
def test_copies_move_no_estimate_and_draw_a_warning(dose):
    table = messy.taken_once(np.random.default_rng(0), 300).table
    table = table.with_columns(pl.col("T") + pl.int_range(pl.len()) % 17 / 17) if dose else table
    once, thrice = (messy.Case(pl.concat([table] * times), 5).ask(learner=STRAIGHT) for times in (1, 3))
    # A knot at a quantile can fall on either side of an exact tie.
    assert thrice.estimate == pytest.approx(once.estimate, rel=1e-3 if dose else 1e-6)
    assert codes(thrice) - codes(once) == {"duplicates"}
    assert "1.73 times as wide" in message(thrice, "duplicates")


def test_a_join_that_fans_out_is_noticed():
    rng = np.random.default_rng(0)
    table = messy.taken_once(rng, 300).table
    fanned = table[np.repeat(np.arange(300), rng.geometric(0.5, 300))]
    assert codes(messy.Case(fanned, 5).ask(learner=STRAIGHT)) == {"duplicates"}


@pytest.mark.parametrize("times", [1, 2])
def test_rows_that_repeat_by_chance_are_no_copies(times):
    rng = np.random.default_rng(0)
    spent = np.maximum(np.round(rng.lognormal(4, 1, 4_000)), 30)
    t = rng.binomial(1, 0.5, 4_000)
    table = pl.DataFrame({"spent": spent, "T": t, "Y": rng.binomial(1, 0.05 + 0.05 * t)})
    answer = messy.Case(pl.concat([table] * times), 0.05).ask(learner=STRAIGHT)
    assert ("duplicates" in codes(answer)) == (times == 2)


def test_what_both_models_miss_draws_a_warning():
    rng = np.random.default_rng(0)
    a, b, c = rng.uniform(-1, 1, size=(3, 4_000))
    odd = a * b * c > 0
    case = messy.two_arms(rng, {"a": a, "b": b, "c": c}, 0.25 + 0.5 * odd, 2.0 * odd, 1)
    answer = case.ask(learner=STRAIGHT)
    assert not covers(answer, 1)
    assert all(
        name in message(answer, "model_bias").partition("that bears")[0].split() for name in ("and", "c")
    )
    assert "Be careful" in str(answer).partition("\n\n")[0].replace("\n", " ")


def test_what_one_model_alone_misses_draws_none():
    rng = np.random.default_rng(0)
    a, b, c = rng.uniform(-1, 1, size=(3, 4_000))
    case = messy.two_arms(rng, {"a": a, "b": b, "c": c}, expit(a), 2.0 * (a * b * c > 0), 1)
    assert not case.ask(learner=STRAIGHT).warnings


def test_intervals_cover_where_a_rule_gives_the_treatment():
    """The control is the textbook's: a regression on the same columns."""
    covered = controlled = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        a, b = rng.normal(size=(2, 600))
        case = messy.two_arms(rng, {"a": a, "b": b}, 0.2 + 0.6 * (a > b), 2.0 * (a > b), 1)
        covered += covers(case.ask(learner=STRAIGHT), 1)
        design = np.column_stack([case.table["T"], a, b, np.ones(600)])
        slopes, [squares], *_ = np.linalg.lstsq(design, case.table["Y"].to_numpy(), rcond=None)
        controlled += abs(slopes[0] - 1) < 1.96 * np.sqrt(
            squares / 596 * np.linalg.inv(design.T @ design)[0, 0]
        )
    assert controlled < 20 < 35 <= covered


def test_the_default_learner_s_intervals_cover():
    """Straight models on the same rows are the control."""
    covered = controlled = 0
    for seed in range(20):
        rng = np.random.default_rng(seed)
        x = rng.uniform(-2, 2, 5_100)
        case = messy.two_arms(rng, {"x": x}, expit(np.cos(2 * x)), np.cos(2 * x), 1)
        covered += covers(case.ask(), 1)
        controlled += covers(case.ask(learner=STRAIGHT), 1)
    assert controlled < 10 < 17 <= covered


def test_numbered_customers_of_two_rows_each_are_groups():
    rng = np.random.default_rng(0)
    customer = np.arange(5_200) // 2
    keen = rng.normal(size=2_600)[customer]
    case = messy.two_arms(rng, {"customer": customer}, expit(0.6 * keen), 2 * keen, 1, cluster="customer")
    assert covers(case.ask(), 1)
    assert not covers(crude(case), 1)


def test_a_weekend_in_another_zone_is_found():
    rng = np.random.default_rng(0)
    local = np.datetime64("2024-01-01T00:00:00", "ms") + rng.integers(0, 364 * 86_400, 5_200) * 1_000
    weekend, moment = ~np.is_busday(local.astype("datetime64[D]")), pl.Series(local)
    case = messy.two_arms(
        rng, {"at": moment.dt.replace_time_zone("Asia/Tokyo")}, 0.25 + 0.5 * weekend, 3 * weekend, 1
    )
    assert abs(case.distance(case.ask(learner=STRAIGHT))) < 0.75


def test_uneven_copies_are_told_by_their_outcome_where_covariates_repeat():
    rng = np.random.default_rng(0)
    table = messy.two_arms(rng, {"age": rng.integers(20, 70, 400)}, np.full(400, 0.5), 0, 1).table
    fanned = table[np.repeat(np.arange(400), rng.integers(1, 5, 400))]
    assert "duplicates" in codes(messy.Case(fanned, 1).ask(learner=STRAIGHT))


def test_a_store_s_rows_that_share_a_treatment_and_a_rare_outcome_are_no_copies():
    rng = np.random.default_rng(0)
    store = rng.integers(400, size=5_000)
    columns = {"size": rng.normal(size=400)[store], "T": rng.integers(2, size=400)[store]}
    table = pl.DataFrame({**columns, "Y": rng.binomial(1, 0.01, 5_000)})
    assert "duplicates" not in codes(messy.Case(table, 0).ask(learner=STRAIGHT))


def test_blanks_do_not_lend_an_interval_to_an_arm_that_never_varies():
    row = np.arange(1_000)
    y = np.where(row % 20 == 7, np.nan, (row >= 100) & (row % 10 == 0))
    table = pl.DataFrame({"T": (row < 100) * 1, "Y": y}, nan_to_null=True)
    assert ac.Study(table, "T -> Y").ask(ac.Response("T", on="Y")).table["conf_high"][1] is None
