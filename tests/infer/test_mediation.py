"""Natural direct and indirect effects, and how they are told."""

import json

import numpy as np
import polars as pl
import pytest
import routes
from hypothesis import given, settings
from hypothesis import strategies as st
from networks import Made, binary, random_network
from routes import MEDIATED, counted, drawn, network
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression

import askcause as ac

THROUGH_M = ac.Mediation("T", on="Y", through="M")
THROUGH_BOTH = ac.Mediation("T", on="Y", through=["A", "B"], level=1, baseline=0)


def assert_near(answer, truth, most_error):
    table = answer.table
    assert table["term"].to_list() == ["total", "direct", "indirect"]
    assert ((table["estimate"] - pl.Series(truth, dtype=pl.Float64)).abs() < 3 * table["std_error"]).all()
    assert table["std_error"].max() < most_error
    assert table["estimate"][0] == table["estimate"][1] + table["estimate"][2]


@settings(max_examples=80)
@given(st.integers(0, 10**6), st.sampled_from([["V2"], ["V3"], ["V2", "V3"]]))
def test_it_agrees_with_the_network(seed, through):
    known = random_network(seed, latents=1, density=0.7, most_states=3)
    question = ac.Mediation("V1", on="V4", through=through)
    try:
        ac.plan(question, known.graph)
    except ac.AskcauseError:
        return
    found = counted(known).ask(question).table["estimate"].to_list()
    assert found == pytest.approx(known.ask(question).table["estimate"], abs=1e-6)


@pytest.mark.parametrize("dose", [False, True])
def test_no_mediator_is_lost(dose):
    random = np.random.default_rng(0)
    t = random.normal(size=5_000) if dose else random.integers(0, 2, 5_000)
    a, b = t + random.normal(size=5_000), 2 * t + random.normal(size=5_000)
    rows = pl.DataFrame({"T": t, "A": a, "B": b, "Y": t + a + b + random.normal(0, 0.3, 5_000)})
    assert_near(ac.Study(rows, "T -> A -> Y; T -> B -> Y; T -> Y").ask(THROUGH_BOTH), [4, 1, 3], 0.12)


@pytest.mark.parametrize("dose", [False, True])
def test_curves_and_interaction(dose):
    answer = ac.Study(routes.curved_mediation(6_000, 0, dose=dose), routes.CURVED_MEDIATION).ask(THROUGH_BOTH)
    assert_near(answer, routes.curved_mediation_effects(), 0.12)
    assert any("rows within" in sentence for sentence in answer.method) == dose


def test_the_weights_make_up_for_useless_regressions():
    learner = (DummyRegressor(), LogisticRegression())
    study = ac.Study(routes.curved_mediation(20_000, 0), routes.CURVED_MEDIATION, learner=learner)
    assert study.ask(THROUGH_BOTH).table["estimate"].to_list() == pytest.approx(
        routes.curved_mediation_effects(), abs=0.15
    )


@pytest.mark.parametrize(
    ("edges", "absent"),
    [
        ("TM MY", ["direct"]),
        ("TM TY", ["indirect"]),
        ("TY MY", ["indirect"]),
        ("TM YM", ["total", "direct", "indirect"]),
    ],
)
def test_a_part_without_a_path_is_exactly_zero(edges, absent):
    known = network(edges)
    answer = counted(known, drawn(known.counts(), 500, 0)).ask(THROUGH_M)
    assert answer.table.filter(estimate=0, std_error=0)["term"].to_list() == absent
    assert "exactly 0" in answer.to_text()


def test_a_mediator_value_that_the_level_never_reaches_draws_a_warning():
    counts = MEDIATED.counts(5_000).filter((pl.col("T") == 0) | (pl.col("M") == 1))
    warnings = counted(MEDIATED, counts).ask(THROUGH_M).warnings
    [message] = [one.message for one in warnings if one.code == "overlap"]
    assert "T = 1 are all but absent where M = 0" in message
    assert "% of the comparable rows with T = 0)" in message


def additive(direct):
    """The indirect effect is 0.5 × 0.3."""
    outcome = binary([[0.3, 0.6], [0.3 + direct, 0.6 + direct]])
    return Made({"T": ([], binary(0.5)), "M": (["T"], binary([0.2, 0.7])), "Y": (["T", "M"], outcome)})


@pytest.mark.parametrize(
    ("direct", "rows", "ending"),
    [
        (0.05, 20_000, "So about 75% of the effect passes through M."),
        (-0.1, 20_000, "The two pull in opposite directions."),
        (-0.05, 200, ")."),
    ],
)
def test_a_share_is_told_only_where_it_means_something(direct, rows, ending):
    known = additive(direct)
    assert counted(known, known.counts(rows)).ask(THROUGH_M).finding.endswith(ending)


def test_an_exact_answer_is_told_without_doubt():
    finding = additive(0.05).ask(THROUGH_M).finding
    assert "is +15.0 percentage points, and the direct effect is +5.0" in finding
    assert finding.endswith("So 75% of the effect passes through M.")


def test_each_level_has_its_rows_and_its_panel():
    answer = counted(network("TM MY TY", sizes={"T": 4})).ask(THROUGH_M)
    assert [row["level"] for row in json.loads(answer.to_json())["rows"]] == [1] * 3 + [2] * 3 + [3] * 3
    assert [axes.get_title("left") for axes in answer.plot().axes] == [
        f"T: {level} vs 0" for level in (1, 2, 3)
    ]
    assert answer.finding.endswith("1 more level.")
    assert "add up to total" in answer.to_html()
