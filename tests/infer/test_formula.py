"""General formulas, against exact networks."""

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import exact_counts, graph_cases
from networks import random_network
from routes import NAPKIN, codes, counted, drawn, network
from sklearn.linear_model import LinearRegression

import askcause as ac

EFFECT = ac.Effect("T", on="Y")
NAPKIN_EDGES = "WZ ZT TY UW UT VW VY"


def test_every_case_beyond_adjustment_has_its_exact_value():
    cases = [case for case in graph_cases("admg") if case["route"] in ("frontdoor", "general")]
    assert len(cases) == 80
    for case in cases:
        study = ac.Study(exact_counts(case), case["graph"], counts="rows")
        row = study.ask(ac.Effect(case["treatment"], on=case["outcome"])).table.row(0, named=True)
        assert [row["mean_baseline"], row["mean_level"]] == pytest.approx(case["do"], abs=1e-6)


@settings(max_examples=150)
@given(st.integers(0, 10**6), st.sampled_from([["V1"], ["V2"], ["V1", "V3"], ["V2", "V1"]]), st.booleans())
def test_any_route_agrees_with_the_network(seed, treatments, with_context):
    known = random_network(seed, latents=3, density=0.6, most_states=3)
    question = ac.Effect(treatments, on="V4", by="V0" if with_context else None)
    try:
        answer = counted(known).ask(question)
    except ac.NotIdentifiable:
        return
    assert answer.table["estimate"].to_list() == pytest.approx(
        known.ask(question).table["estimate"], abs=1e-6
    )


def test_the_napkin_is_not_the_plain_difference():
    truth, counts = NAPKIN.ask(EFFECT).estimate, NAPKIN.counts()
    low, high = (np.average(part["Y"], weights=part["rows"]) for part in counts.sort("T").partition_by("T"))
    answer = counted(NAPKIN).ask(EFFECT)
    assert answer.plan.route == "general"
    assert answer.estimate == pytest.approx(truth, abs=1e-9)
    assert abs(high - low - truth) > 1e-3


def test_the_standard_error_is_that_of_numerical_derivatives():
    counts = NAPKIN.counts(1e9)
    answer, times, step = counted(NAPKIN, counts).ask(EFFECT), counts["rows"].to_numpy(), 1_000
    nudged = (counts.with_columns(rows=times + step * one) for one in np.eye(len(times), dtype=int))
    slopes = (
        np.array([counted(NAPKIN, table).ask(EFFECT).estimate - answer.estimate for table in nudged]) / step
    )
    assert answer.table["std_error"][0] == pytest.approx(np.sqrt(times @ slopes**2), rel=1e-3)


def test_where_is_one_group_of_by():
    known = network(f"{NAPKIN_EDGES} CY CT")
    sample = counted(known, drawn(known.counts(), 5_000, 0))
    groups, one = (
        sample.ask(ac.Effect("T", on="Y", **how)).table for how in ({"by": "C"}, {"where": {"C": 1}})
    )
    assert one.row(0) == pytest.approx(groups.drop("C").row(1))
    assert groups["estimate"][0] != groups["estimate"][1]


def test_a_continuous_outcome_needs_no_bands():
    rows = NAPKIN.sample(20_000)
    noise = np.random.default_rng(0).normal(size=len(rows))
    answer = ac.Study(rows.with_columns(Y=100 + 10 * pl.col("Y") + noise), NAPKIN.graph).ask(EFFECT)
    plain = ac.Study(rows, NAPKIN.graph).ask(EFFECT).table
    assert answer.estimate == pytest.approx(10 * plain["estimate"][0], abs=0.06)
    assert answer.table["mean_level"][0] == pytest.approx(100 + 10 * plain["mean_level"][0], abs=0.06)
    assert answer.table["std_error"][0] == pytest.approx(10 * plain["std_error"][0], rel=0.1)


def test_weights_move_the_estimate_and_clusters_the_interval():
    counts = NAPKIN.counts()
    weighted = ac.Study(counts.with_columns(times=100), NAPKIN.graph, counts="times", weights="rows")
    assert weighted.ask(EFFECT).estimate == pytest.approx(NAPKIN.ask(EFFECT).estimate)
    rows = NAPKIN.sample(2_000).with_row_index("unit")
    once = ac.Study(rows, NAPKIN.graph).ask(EFFECT).table["std_error"][0]
    copied = ac.Study(pl.concat([rows] * 4), NAPKIN.graph, cluster="unit").ask(EFFECT).table["std_error"][0]
    assert copied == pytest.approx(once, rel=0.02)


def test_a_continuous_variable_is_refused_by_name_until_it_is_called_a_category():
    known = network(NAPKIN_EDGES, sizes={"W": 12})
    with pytest.raises(ac.InputError, match=r"W has many values.*types="):
        counted(known).ask(EFFECT)
    answer = counted(known, types={"W": "category"}).ask(EFFECT)
    assert answer.estimate == pytest.approx(known.ask(EFFECT).estimate, abs=1e-6)


def test_a_learner_is_refused():
    with pytest.raises(ac.InputError, match="Leave learner out"):
        counted(NAPKIN, learner=LinearRegression()).ask(EFFECT)


def test_an_empty_cell_that_matters_is_an_error_that_names_it():
    counts = NAPKIN.counts().filter((pl.col("W") == 1) | (pl.col("Z") == 0))
    with pytest.raises(ac.InputError, match=r"needs rows .*where W = 0 and Z = 1"):
        counted(NAPKIN, counts).ask(EFFECT)


@pytest.mark.parametrize(("times", "told"), [(2, "has none"), (0, None)])
def test_an_empty_cell_that_hardly_matters_is_a_warning(times, told):
    counts = NAPKIN.counts(2_000)
    rare = counts.filter(W=0, Z=0).with_columns(W=pl.lit(2, pl.Int64), rows=pl.lit(times, pl.Int64))
    answer = counted(NAPKIN, pl.concat([counts, rare])).ask(EFFECT)
    assert answer.estimate == pytest.approx(NAPKIN.ask(EFFECT).estimate, abs=0.02)
    assert codes(answer) == ({"overlap"} if told else set())
    assert all(
        "W = 2 and Z = 1" in warning.message and told in warning.message for warning in answer.warnings
    )


def test_thin_cells_draw_a_warning():
    counts = NAPKIN.counts(2_000)
    thin = (pl.col("W") == 1) & (pl.col("Z") == 1)
    answer = counted(NAPKIN, counts.with_columns(rows=pl.when(thin).then(1).otherwise("rows"))).ask(EFFECT)
    assert any("fewer than 5" in warning.message for warning in answer.warnings)


def test_too_many_cells_are_refused():
    row = np.arange(15_000)
    rows = pl.DataFrame({"W": row // 3, "Z": row // 3, "T": row % 2, "Y": row // 2 % 2})
    with pytest.raises(ac.InputError, match="past the limit"):
        ac.Study(rows, NAPKIN.graph, types={"W": "category", "Z": "category"}).ask(EFFECT)


def test_a_blank_is_a_value_of_its_own():
    blanked = NAPKIN.counts().with_columns(pl.col("W").replace(1, None))
    answer = counted(NAPKIN, blanked).ask(EFFECT)
    assert answer.estimate == pytest.approx(NAPKIN.ask(EFFECT).estimate)
    assert codes(answer) == {"missing_values"}
