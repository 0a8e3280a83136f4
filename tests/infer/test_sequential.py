"""Treatments that follow each other."""

import numpy as np
import polars as pl
import pytest
from routes import SEQUENCE, counted, network
from sklearn.dummy import DummyRegressor
from sklearn.linear_model import LogisticRegression

import askcause as ac

GRAPH = "A -> L -> B -> Y; A -> Y; L <-> Y"


@pytest.mark.parametrize(
    "question",
    [
        ac.Effect(["A", "B", "C"], on="Y"),
        ac.Effect(["C", "A", "B"], on="Y", level=(1, 2, 0), by="X"),
        ac.Response(["B", "C", "A"], on="Y", where={"X": 0}),
    ],
)
def test_three_stages_are_exact_in_any_order(question):
    known = network("XA XY AL LB BK KC CY AY BY UL UK UY", sizes={"A": 3})
    answer = counted(known).ask(question)
    assert len(answer.plan.stages) == 3
    assert answer.table["estimate"].to_list() == pytest.approx(
        known.ask(question).table["estimate"], abs=1e-6
    )


def course(rows=8_000):
    """Setting both A and B raises Y by 1 + 2 + 0.5, and by 1 more through L."""
    random = np.random.default_rng(0)
    hidden, noise, other = random.normal(size=(3, rows))
    a = random.integers(0, 2, rows)
    level = a + 0.7 * hidden + 0.7 * noise
    b = (random.random(rows) < 1 / (1 + np.exp(0.5 - level))).astype(int)
    return pl.DataFrame({"A": a, "L": level, "B": b, "Y": a + 2 * b + 0.5 * a * b + level + hidden + other})


@pytest.mark.parametrize("learner", [None, (DummyRegressor(), LogisticRegression())])
def test_a_continuous_confounder_that_the_first_treatment_moves(learner):
    rows, question = course(), ac.Effect(["A", "B"], on="Y", level=(1, 1))
    row = ac.Study(rows, f"{GRAPH}; L -> Y", learner=learner).ask(question).table.row(0, named=True)
    assert abs(row["estimate"] - 4.5) < 3 * row["std_error"] < 0.4
    assert rows.filter(A=1, B=1)["Y"].mean() - rows.filter(A=0, B=0)["Y"].mean() > 5.2


def test_a_history_after_which_a_treatment_is_never_given_draws_a_warning():
    counts = SEQUENCE.counts(5_000).filter((pl.col("L") == 1) | (pl.col("B") == 0))
    warnings = counted(SEQUENCE, counts).ask(ac.Effect(["A", "B"], on="Y", level=(1, 1))).warnings
    assert any(
        one.code == "overlap" and "B = 1 are all but absent where L = 0" in one.message for one in warnings
    )


def test_a_course_that_nobody_took_has_no_interval():
    counts = SEQUENCE.counts(5_000).filter((pl.col("A") == 0) | (pl.col("B") == 0))
    answer = counted(SEQUENCE, counts).ask(ac.Effect(["A", "B"], on="Y", level=(1, 1)))
    assert answer.interval == (None, None)
    assert {"no_interval", "overlap"} <= {one.code for one in answer.warnings}


def test_an_event_that_never_followed_a_course_is_not_called_impossible():
    counts = SEQUENCE.counts(5_000).filter((pl.col("A") == 0) | (pl.col("B") == 0) | (pl.col("Y") == 0))
    answer = counted(SEQUENCE, counts).ask(ac.Response(["A", "B"], on="Y"))
    assert answer.table["conf_high"].is_null().to_list() == [False, False, False, True]


def test_a_context_whose_outcomes_are_all_blank_is_refused():
    rows = course(400).with_columns(G=pl.int_range(pl.len()) % 2).with_columns(pl.when(G=0).then("Y"))
    with pytest.raises(ac.InputError, match="Every row with G = 1 is blank"):
        ac.Study(rows, f"{GRAPH}; G -> Y").ask(ac.Effect(["A", "B"], on="Y", where={"G": 1}))
