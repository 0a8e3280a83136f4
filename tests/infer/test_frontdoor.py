"""The front door, against exact networks and simulated interventions."""

import polars as pl
import pytest
import routes
from routes import FRONT_DOOR, counted, network
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression

import askcause as ac

EFFECT = ac.Effect("T", on="Y", level=1, baseline=0)


@pytest.mark.parametrize(
    "question",
    [
        ac.Effect("T", on="Y"),
        ac.Effect("T", on="Y", level=2, baseline=1, by="X", scale="ratio"),
        ac.Effect("T", on="Y", where={"X": 1}, event=2),
        ac.Response("T", on="Y", at=[2]),
    ],
)
def test_several_mediators_and_levels_are_exact(question):
    known = network("XT XM XY UT UY TM TN MN MY NY", sizes={"T": 3, "M": 3, "Y": 3})
    answer = counted(known).ask(question)
    assert answer.plan.route == "frontdoor"
    assert answer.table["estimate"].to_list() == pytest.approx(
        known.ask(question).table["estimate"], abs=1e-6
    )


def test_the_standard_error_is_that_of_the_plugged_formula():
    """On discrete data the two are one estimator, whose slopes a table of nudged counts shows."""
    counts = FRONT_DOOR.counts(1e9)
    answer, variance = counted(FRONT_DOOR, counts).ask(EFFECT), 0
    for row, times in enumerate(counts["rows"]):
        nudged = counts.with_columns(counts["rows"].clone().scatter(row, times + 1_000))
        variance += (
            times * ((counted(FRONT_DOOR, nudged).ask(EFFECT).estimate - answer.estimate) / 1_000) ** 2
        )
    assert answer.table["std_error"][0] == pytest.approx(variance**0.5, rel=1e-3)


@pytest.mark.parametrize("dose", [False, True])
def test_continuous_variables(dose):
    rows, truth = routes.curved_front_door(6_000, 0, dose=dose), routes.curved_front_door_effect()
    row = ac.Study(rows, routes.CURVED_FRONT_DOOR).ask(EFFECT).table.row(0, named=True)
    assert abs(row["estimate"] - truth) < 3 * row["std_error"] < 0.3
    adjusted = ac.Study(rows, "X -> T -> Y; X -> Y").ask(EFFECT)
    assert adjusted.estimate > truth + 0.8


def test_the_weights_make_up_for_useless_regressions():
    learner = (DummyRegressor(), LogisticRegression())
    rows, truth = routes.curved_front_door(20_000, 0), routes.curved_front_door_effect()
    answer = ac.Study(rows, routes.CURVED_FRONT_DOOR, learner=learner).ask(EFFECT)
    assert answer.estimate == pytest.approx(truth, abs=0.1)


def test_a_mediator_value_that_only_one_arm_reaches_draws_a_warning():
    counts = FRONT_DOOR.counts(5_000).filter((pl.col("T") == 1) | (pl.col("M") == 0))
    warnings = counted(FRONT_DOOR, counts).ask(EFFECT).warnings
    assert any(
        one.code == "overlap" and "T = 0 are all but absent where M = 1" in one.message for one in warnings
    )


def test_a_dose_outside_the_table_is_refused():
    study = ac.Study(routes.curved_front_door(200, 0, dose=True), routes.CURVED_FRONT_DOOR)
    with pytest.raises(ac.InputError, match="cannot show what happens at 50"):
        study.ask(ac.Effect("T", on="Y", level=50, baseline=0))


def test_too_many_levels_are_refused():
    rows = pl.DataFrame({"T": [f"t{i % 40}" for i in range(200)], "M": range(200), "Y": range(200)})
    with pytest.raises(ac.InputError, match="the limit is 30"):
        ac.Study(rows, "T -> M -> Y; T <-> Y").ask(ac.Effect("T", on="Y"))
