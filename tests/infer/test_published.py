"""Real tables from the causaldata package, against their published answers."""

import pandas as pd
import pytest
from causaldata import cps_mixtape, nhefs, nsw_mixtape
from simulated import codes, message, only

import askcause as ac


def confounded(treatment, outcome, names):
    return "; ".join(
        [f"{treatment} -> {outcome}", *(f"{treatment} <- {name} -> {outcome}" for name in names.split())]
    )


def test_quitting_smoking_adds_the_weight_that_hernan_and_robins_report():
    table = nhefs.load_pandas().data
    graph = confounded(
        "qsmk", "wt82_71", "sex race age education smokeintensity smokeyrs exercise active wt71"
    )
    answer = ac.Study(table, graph).ask(ac.Effect("qsmk", on="wt82_71"))
    assert answer.estimate == pytest.approx(3.44, abs=0.4)
    assert "blank in 63 of 1,629 rows" in message(answer, "missing_values")
    crude = ac.Study(table, "qsmk -> wt82_71").ask(ac.Effect("qsmk", on="wt82_71"))
    assert (crude.estimate, *crude.interval) == pytest.approx((2.54, 1.6, 3.5), abs=0.1)


def test_lalondes_experiment_is_recovered_from_survey_controls_but_only_among_the_treated():
    trained = nsw_mixtape.load_pandas().data.query("treat == 1")
    graph = confounded("treat", "re78", "age educ black hisp marr nodegree re74 re75")
    study = ac.Study(pd.concat([trained, cps_mixtape.load_pandas().data]), graph)
    row = only(study.ask(ac.Effect("treat", on="re78", among="treated")))
    assert row["conf_low"] < 1_794 < row["conf_high"]
    assert row["std_error"] < 1_200
    assert "overlap" in codes(study.ask(ac.Effect("treat", on="re78")))
