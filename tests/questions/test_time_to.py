"""An outcome that takes time, against product-limit estimates and closed forms."""

import datetime
import json

import numpy as np
import polars as pl
import pytest
import survival
from hypothesis import given, settings
from hypothesis import strategies as st
from known import RENEWAL_BIF
from lifelines import AalenJohansenFitter, KaplanMeierFitter
from lifelines.utils import restricted_mean_survival_time
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac
from askcause.cli import main

LINEAR = (LinearRegression(), LogisticRegression())
GRAPH = "Offer -> Churned"
CHURN = ac.TimeTo("Churned", time="Months", horizon=12)
MONTHS_KEPT = ac.TimeTo("Churned", time="Months", horizon=12, measure="time")


def trial(rows=4_000, seed=0, rates=(0.04, 0.02), followed=(30, 15), whole_months=False):
    rng = np.random.default_rng(seed)
    offer = rng.integers(2, size=rows)
    ends = rng.exponential(1 / np.take(rates, offer))
    leaves = rng.uniform(0, np.take(followed, offer))
    if whole_months:
        ends, leaves = np.ceil(ends), np.ceil(leaves)
    return pl.DataFrame({"Offer": offer, "Churned": ends <= leaves, "Months": np.minimum(ends, leaves)})


def ask(rows, on=CHURN, graph=GRAPH, **options):
    return ac.Study(rows, graph).ask(ac.Effect("Offer", on=on, **options))


def codes(answer):
    return {warning.code for warning in answer.warnings}


def near(answer, truth, errors=3):
    return abs(answer.estimate - truth) < errors * answer.table["std_error"][0]


@pytest.mark.parametrize("whole_months", [False, True])
def test_with_no_covariates_it_is_kaplan_meier(whole_months):
    rows = trial(whole_months=whole_months)
    risk, kept, variance = ask(rows), [], 0
    for (level,), arm in rows.sort("Offer").group_by("Offer", maintain_order=True):
        fitted = KaplanMeierFitter().fit(arm["Months"].to_numpy(), arm["Churned"].to_numpy())
        curve = risk.curves.filter(level=level)
        surviving = fitted.predict(curve["time"].to_numpy()).to_numpy()
        events = fitted.event_table.query("observed > 0")
        steps = events.observed / events.at_risk / (events.at_risk - events.observed)
        greenwood = surviving * np.sqrt([steps[steps.index <= time].sum() for time in curve["time"]])
        assert curve["estimate"].to_numpy() == pytest.approx(1 - surviving, abs=1e-9)
        assert curve["std_error"].to_numpy() == pytest.approx(greenwood, rel=2e-3, abs=1e-9)
        assert curve["at_risk"].to_list() == [(arm["Months"] >= time).sum() for time in curve["time"]]
        kept.append(restricted_mean_survival_time(fitted, 12))
        variance += greenwood[-1] ** 2
    assert risk.table["std_error"][0] == pytest.approx(np.sqrt(variance), rel=2e-3)
    assert ask(rows, MONTHS_KEPT).estimate == pytest.approx(kept[1] - kept[0], abs=1e-9)


def test_the_restricted_mean_has_the_textbook_standard_error():
    rows, variance = trial(whole_months=True), 0
    for _, arm in rows.group_by("Offer"):
        fitted = KaplanMeierFitter().fit(arm["Months"].to_numpy(), arm["Churned"].to_numpy())
        surviving, events = fitted.predict(np.arange(12)).to_numpy(), fitted.event_table.loc[:11]
        beyond = surviving[::-1].cumsum()[::-1][events.index.astype(int)]
        variance += (beyond**2 * events.observed / events.at_risk / (events.at_risk - events.observed)).sum()
    assert ask(rows, MONTHS_KEPT).table["std_error"][0] == pytest.approx(np.sqrt(variance), rel=2e-3)


def test_competing_events_give_aalen_johansen():
    rows = trial(1_200, rates=(0.1, 0.06))
    why = np.random.default_rng(1).choice([1, 2], len(rows)) * rows["Churned"].to_numpy()
    rows = rows.with_columns(Churned=np.array(["active", "left", "died"])[why], code=why)
    on = ac.TimeTo("Churned", time="Months", horizon=12, ongoing="active")
    curves = (answer := ask(rows, on, event="left")).curves
    assert codes(answer) == {"competing_events"}
    for (level,), arm in rows.group_by("Offer"):
        fitted = AalenJohansenFitter().fit(arm["Months"].to_numpy(), arm["code"].to_numpy(), 1)
        last = curves.filter(level=level).row(-1, named=True)
        assert last["estimate"] == pytest.approx(fitted.cumulative_density_.loc[:12].iloc[-1, 0], abs=1e-9)
        assert last["std_error"] == pytest.approx(np.sqrt(fitted.variance_.loc[:12].iloc[-1]), rel=0.01)
        as_if_censored = KaplanMeierFitter().fit(arm["Months"].to_numpy(), (arm["code"] == 1).to_numpy())
        assert 1 - as_if_censored.predict(12) > last["conf_high"]
    with pytest.raises(ac.InputError, match="Say which is meant"):
        ask(rows, on)


def test_shorter_follow_up_is_no_effect():
    rows = trial(8_000, rates=(0.05, 0.05), followed=(40, 14))
    assert ask(rows, "Churned").estimate < -0.2
    assert near(ask(rows), 0)
    assert "allow either direction" in ask(rows).finding


@pytest.mark.parametrize("measure", ["risk", "time"])
def test_intervals_cover_and_dropping_censored_rows_does_not(measure):
    truth = survival.truth(measure, discrete=True)
    tables = [survival.table(6_000, seed, discrete=True) for seed in range(12)]
    distances = [
        (one.estimate - truth) / one.table["std_error"][0]
        for one in (survival.effect(rows, measure) for rows in tables)
    ]
    assert abs(np.mean(distances)) < 3 / np.sqrt(len(tables))
    assert 0.5 < np.std(distances) < 1.6
    assert not near(survival.without_censored(pl.concat(tables), measure), truth, 4)


def test_continuous_covariates_and_a_curve_that_ends_at_the_answer():
    answer = survival.effect(survival.table(12_000, 0), "risk")
    assert near(answer, survival.truth("risk"))
    for level, column in ((0, "mean_baseline"), (1, "mean_level")):
        curve = answer.curves.filter(level=level)
        assert curve["estimate"][-1] == pytest.approx(answer.table[column][0])
        assert all(curve[name].is_sorted() for name in ("estimate", "conf_low", "conf_high"))
    assert answer.finding.startswith("By month 12, the risk of Churned would be")
    assert "% with Offer and " in answer.finding


def frail(rows=30_000):
    """Frailty brings both the event and leaving forward, and has nothing to do with the offer."""
    rng = np.random.default_rng(0)
    offer, frailty = rng.integers(2, size=(2, rows))
    ends = rng.exponential(1 / (0.02 + 0.15 * frailty))
    leaves = rng.exponential(1 / (0.01 + 0.2 * frailty * offer))
    return pl.DataFrame(
        {"Offer": offer, "Frail": frailty, "Churned": ends <= leaves, "Months": np.minimum(ends, leaves)}
    )


def test_the_other_causes_of_the_outcome_are_used_even_by_a_minimal_set():
    answer = ac.Study(frail(), "Offer -> Churned <- Frail").ask(
        ac.Effect("Offer", on=CHURN), adjust="minimal"
    )
    assert answer.plan.adjustment == ()
    assert answer.plan.roles["Frail"] == "used"
    assert near(answer, 0)
    assert not near(ask(frail()), 0, 6)


def test_a_blank_outcome_is_a_row_that_was_never_followed():
    rows = frail()
    blank = (
        np.random.default_rng(1).random(len(rows)) < (0.6 * rows["Frail"] * (1 - rows["Offer"])).to_numpy()
    )
    answer = ask(
        rows.with_columns(Churned=pl.when(~pl.Series(blank)).then("Churned")),
        graph="Offer -> Churned <- Frail",
    )
    assert near(answer, 0)
    assert "missing_values" in codes(answer)


def test_with_no_censoring_it_is_the_plain_effect():
    rows = survival.table(5_200, 0).with_columns(Churned=True)
    plain = ac.Study(rows.with_columns(Churned=pl.col("Months") <= 12), survival.graph(), learner=LINEAR)
    timed, expected = (
        survival.effect(rows, "risk", learner=LINEAR),
        plain.ask(ac.Effect("Offer", on="Churned")),
    )
    assert timed.estimate == pytest.approx(expected.estimate, abs=0.15 * expected.table["std_error"][0])


@settings(max_examples=10, deadline=None, derandomize=True)
@given(st.integers(0, 1_000), st.floats(0.01, 1_000))
def test_the_unit_of_time_and_counting_change_nothing(seed, unit):
    rows = trial(600, seed, whole_months=True)
    counted = rows.group_by(rows.columns).len().with_columns(pl.col("Months") * unit)
    on = ac.TimeTo("Churned", time="Months", horizon=12 * unit, measure="time")
    answer = ac.Study(counted, GRAPH, counts="len").ask(ac.Effect("Offer", on=on))
    assert np.array(answer.interval) / unit == pytest.approx(ask(rows, MONTHS_KEPT).interval)


def test_weights_and_clusters():
    rows = trial(1_500).with_row_index("id").with_columns(w=1 + pl.col("id") % 3)
    weighted = ac.Study(rows, GRAPH, weights="w").ask(ac.Effect("Offer", on=CHURN))
    arms = [rows.filter(Offer=level).to_pandas() for level in (0, 1)]
    surviving = [KaplanMeierFitter().fit(arm.Months, arm.Churned, weights=arm.w).predict(12) for arm in arms]
    assert weighted.estimate == pytest.approx(surviving[0] - surviving[1])
    thrice = ac.Study(pl.concat([rows] * 3), GRAPH, cluster="id").ask(ac.Effect("Offer", on=CHURN))
    assert thrice.interval == pytest.approx(ask(rows).interval, abs=2e-4)


RISKS = 1 - np.exp(-12 * np.array([0.04, 0.02]))


def test_other_questions_and_options_take_it():
    rows = trial(6_000).with_columns(Region=np.arange(6_000) % 2)
    study, truth = ac.Study(rows, "Offer -> Churned <- Region"), RISKS[1] - RISKS[0]
    response = study.ask(ac.Response("Offer", on=CHURN)).table
    assert (abs(response["estimate"] - RISKS) < 3 * response["std_error"]).all()
    ratio = study.ask(ac.Effect("Offer", on=CHURN, scale="ratio", by="Region"))
    assert ratio.table["estimate"].to_numpy() == pytest.approx(RISKS[1] / RISKS[0], abs=0.1)
    assert ratio.curves["Region"].n_unique() == 2
    assert len(ratio.plot().axes) == 4
    drivers = study.ask(ac.Drivers(CHURN)).table
    assert drivers["treatment"].to_list() == ["Offer", "Region"]
    assert drivers["estimate"][0] == pytest.approx(truth, abs=0.04)
    uplift = study.ask(ac.Uplift("Offer", on=CHURN))
    assert uplift.predict().mean() == pytest.approx(truth, abs=0.04)
    assert uplift.policy(cost=1, value=-100).share > 0.9


def test_a_dose():
    rng = np.random.default_rng(0)
    price = rng.uniform(0, 2, 6_000)
    ends, leaves = rng.exponential(1 / (0.02 + 0.03 * price)), rng.exponential(1 / (0.01 + 0.04 * price))
    rows = pl.DataFrame({"Offer": price, "Churned": ends <= leaves, "Months": np.minimum(ends, leaves)})
    answer = ac.Study(rows, GRAPH, learner=LINEAR).ask(ac.Effect("Offer", on=CHURN, level=1.5, baseline=0.5))
    assert near(answer, np.exp(-12 * 0.035) - np.exp(-12 * 0.065))
    curve = answer.curves.filter(level=1.5)
    assert curve["estimate"].to_numpy() == pytest.approx(
        1 - np.exp(-0.065 * curve["time"].to_numpy()), abs=0.04
    )
    halved = ac.Study(rows, GRAPH).ask(ac.WhatIf({"Offer": ac.Shift(times=0.5)}, on=CHURN))
    assert near(halved, np.mean(np.exp(-12 * (0.02 + 0.03 * price)) - np.exp(-12 * (0.02 + 0.015 * price))))
    assert halved.predict().columns == ["now", "then", "change"]


def test_the_front_door():
    rng = np.random.default_rng(0)
    hidden = rng.integers(2, size=30_000)
    offer = rng.random(len(hidden)) < 0.2 + 0.6 * hidden
    used = rng.random(len(hidden)) < 0.2 + 0.6 * offer
    rates = np.array([[0.04, 0.02], [0.1, 0.05]])
    ends, leaves = rng.exponential(1 / rates[hidden, used * 1]), rng.uniform(0, 40 - 20 * offer)
    rows = pl.DataFrame(
        {"Offer": offer, "Used": used, "Churned": ends <= leaves, "Months": np.minimum(ends, leaves)}
    )
    answer = ask(rows, graph="Offer -> Used -> Churned; Offer <-> Churned")
    assert near(answer, 0.6 * np.diff(1 - np.exp(-12 * rates)).mean())


def dated():
    rows, last = (
        trial(2_000, followed=(900, 700), rates=(0.002, 0.001), whole_months=True),
        datetime.date(2025, 6, 30),
    )
    days = pl.duration(days="Months")
    return rows.with_columns(Joined=pl.lit(last) - days, Left=pl.when("Churned").then(pl.lit(last)))


@pytest.mark.parametrize("ended", ["Churned", "Left"])
def test_dates_with_blank_stops(ended, tmp_path):
    dated().write_csv(path := tmp_path / "rows.csv")
    answer = ask(path, ac.TimeTo(ended, time=("Joined", "Left"), horizon=365), f"Offer -> {ended}")
    assert answer.interval == pytest.approx(
        ask(dated(), ac.TimeTo("Churned", time="Months", horizon=365)).interval
    )
    assert "the table's last date, 2025-06-30" in answer.readings["Left"]
    assert "By day 365" in answer.finding


def test_a_placeholder_for_a_blank_stop_is_refused():
    rows = dated().with_columns(pl.col("Left").fill_null(datetime.date(2199, 12, 31)))
    with pytest.raises(ac.InputError, match="Left lies in the future"):
        ask(rows, ac.TimeTo("Churned", time=("Joined", "Left"), horizon=365))


def test_a_reason_that_is_blank_while_a_row_goes_on():
    answer = ask(trial().with_columns(Churned=pl.when("Churned").then(pl.lit("price"))))
    assert answer.interval == pytest.approx(ask(trial()).interval)
    assert "a blank is ongoing" in answer.readings["Churned"]


def test_an_arm_that_is_never_followed_to_the_horizon_warns():
    answer = ask(trial(rates=(0.04, 0.04), followed=(30, 8)))
    [warning] = [one.message for one in answer.warnings if one.code == "overlap"]
    assert "under a 5% chance of being followed to month 12" in warning
    assert "Offer = 1" in warning
    assert abs(answer.estimate) < 0.05
    assert answer.interval == (None, None)
    assert answer.plot().axes
    assert "overlap" not in codes(ask(trial()))


def test_the_time_column_is_never_held_fixed():
    assert ask(trial(), graph="Offer -> Churned <- Months").interval == ask(trial()).interval
    with pytest.raises(ac.InputError, match="Months says when each row ended"):
        ask(trial(), graph="stages { Months; Offer; Churned }")


def changed(rows, column, value):
    return rows.with_columns(
        pl.when(pl.int_range(pl.len()) == rows["Churned"].arg_max())
        .then(value)
        .otherwise(column)
        .alias(column)
    )


BY_DATES = ac.TimeTo("Churned", time=["Joined", "Left"], horizon=365)
MISTAKES = {
    "Months is negative in 1 row": lambda: ask(changed(trial(), "Months", -1)),
    "Months is blank in 1 row": lambda: ask(changed(trial(), "Months", None)),
    "Left is before Joined": lambda: ask(changed(dated(), "Left", datetime.date(2000, 1, 1)), BY_DATES),
    "Left is blank though": lambda: ask(changed(dated(), "Left", None), BY_DATES),
    "longer than 30 in Months": lambda: ask(
        trial(whole_months=True), ac.TimeTo("Churned", time="Months", horizon=40)
    ),
    r"give time=\(start": lambda: ask(dated(), ac.TimeTo("Churned", time="Left", horizon=9)),
    "Say which value": lambda: ask(trial().with_columns(pl.col("Churned") + 1)),
    r"TimeTo\('Churned', time='Months'": lambda: ask(trial(), "Months", "Offer -> Months", event="Churned"),
    "horizon must be": lambda: ac.TimeTo("Churned", time="Months", horizon=0),
    "Did you mean 'risk'": lambda: ac.TimeTo("Churned", time="Months", horizon=1, measure="rsk"),
    "Mediation cannot take a TimeTo": lambda: ac.Mediation("Offer", on=CHURN, through="Used"),
    "Sensitivity cannot take a TimeTo": lambda: ask(trial()).sensitivity(),
    "A network has no time": lambda: ac.Network(RENEWAL_BIF).ask(ac.Effect("Discount", on=CHURN)),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_mistakes_are_named(message):
    with pytest.raises(ac.InputError, match=message):
        MISTAKES[message]()


def test_the_command_and_the_stored_answer(tmp_path, capsys):
    trial().write_csv(path := tmp_path / "rows.csv")
    words = f"effect {path} --treatment Offer --on Churned --time Months --json".split()
    stored = tmp_path / "answer.askcause"
    assert (
        main([*words, "--graph", GRAPH, "--horizon", "12", "--measure", "time", "--save", str(stored)]) == 0
    )
    expected, loaded = ask(trial(), MONTHS_KEPT), ac.load(stored)
    assert json.loads(capsys.readouterr().out)["rows"][0]["estimate"] == pytest.approx(expected.estimate)
    assert loaded.question == expected.question
    assert loaded.curves["estimate"].to_list() == pytest.approx(expected.curves["estimate"].to_list())
    assert "mean time without Churned up to month 12" in loaded.to_html()
    assert main([*words, "--graph", GRAPH]) == 2
