"""The covariates that a model of the treatment reads, and the chances of several levels."""

import numpy as np
import polars as pl
import pytest
from scipy.special import softmax
from simulated import effect, near, only

import askcause as ac
from askcause.fit import CrossFitter, Features

GRAPH = "X -> T -> Y; {X V W} -> Y"


def drawn(from_w=0, rows=5_100):
    rng = np.random.default_rng(0)
    x, v, w, noise = rng.normal(size=(4, rows))
    t = rng.logistic(size=rows) < x + from_w * w**2 - from_w
    return pl.DataFrame({"X": x, "V": v, "W": w, "T": t, "Y": t + x + v + w**2 + noise})


def linked(answer):
    return answer._result.fitted.assigned.names


def test_causes_of_the_outcome_alone_are_left_out_at_no_loss():
    answer, with_all = (effect(drawn(), graph) for graph in (GRAPH, f"{GRAPH}; {{V W}} -> T"))
    assert (linked(answer), linked(with_all)) == (("X",), ("V", "W", "X"))
    assert answer.estimate == pytest.approx(with_all.estimate, abs=0.2 * only(answer)["std_error"])
    assert only(answer)["std_error"] == pytest.approx(only(with_all)["std_error"], rel=0.02)


def test_one_that_the_table_links_stays_though_the_graph_lacks_its_arrow():
    answer = effect(drawn(from_w=0.4), GRAPH)
    assert linked(answer) == ("W", "X")
    assert near(only(answer), 1, errors=3)


def test_a_covariate_that_shares_an_effect_with_the_treatments_cause_is_linked():
    graph = "X <-> T; V -> X; T -> Y; {X V W} -> Y"
    assert linked(effect(drawn(), graph)) == ("V", "X")


def test_chances_of_several_levels_add_up_to_one_and_are_the_true_ones():
    rng = np.random.default_rng(0)
    x = rng.normal(size=8_000)
    true = softmax([0 * x, x, 0.5 - x, x**2 / 4 - 1], axis=0)
    level = (true.cumsum(axis=0) < rng.random(len(x))).sum(axis=0)
    fitter = CrossFitter(np.ones(len(x)), np.ones(len(x)), None, None, 0)
    chances, fits = fitter.propensities(Features(x[:, None], (0,)), [level == at for at in range(4)])
    assert np.sum(chances, axis=0) == pytest.approx(1)
    assert np.abs(chances - true).mean() < 0.015
    assert np.array([fit.held_out() for fit in fits]) == pytest.approx(np.array(chances))


def test_a_studys_next_question_reuses_its_fits_and_gives_what_a_new_study_would(monkeypatch):
    study, question = ac.Study(drawn(), GRAPH), ac.Effect("T", on="Y", among="treated")
    expected = ac.Study(drawn(), GRAPH).ask(question).table
    study.ask(ac.Effect("T", on="Y"))
    monkeypatch.setattr("askcause.fit.default.fit_linear", lambda *_: pytest.fail("it fitted again"))
    assert study.ask(question).table.equals(expected)
