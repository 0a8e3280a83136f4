"""Tables that hold less than their size suggests, and numbers at the edge of what arithmetic can do."""

import numpy as np
import polars as pl
import pytest
from routes import FRONT_DOOR, MEDIATED, counted, network
from simulated import codes, message

import askcause as ac

EFFECT = ac.Effect("T", on="Y")
ROUTES = [
    (EFFECT, "T -> Y"),
    (ac.Response("T", on="Y", at=[1]), "T -> Y"),
    (ac.Mediation("T", on="Y", through="M"), "T -> M -> Y; T -> Y"),
    (EFFECT, "T -> M -> Y; T <-> Y"),
    (ac.Effect("M", on="Y", instrument="T"), "T -> M -> Y; M <-> Y"),
]


def trial(size=600):
    rng = np.random.default_rng(0)
    t = np.arange(size) % 2
    m = rng.binomial(1, 0.2 + 0.6 * t)
    return pl.DataFrame({"T": t, "M": m, "Y": m + rng.normal(size=size), "row": range(size)})


def in_shops(treated):
    return trial().with_columns(
        shop=pl.when(T=1).then(pl.col("row") // 2 % treated).otherwise(100 + pl.col("row") % 99)
    )


@pytest.mark.parametrize(("question", "graph"), ROUTES)
def test_an_arm_in_one_cluster_has_no_interval(question, graph):
    answer = ac.Study(in_shops(1), graph, cluster="shop").ask(question)
    assert answer.table["conf_low"].is_null().all()
    assert "T = 1 lie in only 1 cluster" in message(answer, "no_interval")
    assert "no interval" in " ".join(str(answer).split())


def test_an_arm_in_few_clusters_draws_a_warning_however_many_the_other_has():
    few, many = (ac.Study(in_shops(shops), "T -> Y", cluster="shop").ask(EFFECT) for shops in (4, 40))
    assert "T = 1 lie in only 4 clusters" in message(few, "few_clusters")
    assert not many.warnings


@pytest.mark.parametrize(("weight", "code"), [(100, "few_rows"), (10**6, "no_interval")])
def test_a_row_that_outweighs_its_arm_draws_a_warning(weight, code):
    rows = trial().with_columns(weight=pl.when(row=1).then(weight).otherwise(1))
    answer = ac.Study(rows, "T -> Y", weights="weight").ask(EFFECT)
    assert "weights make the 300 rows with T = 1 worth" in message(answer, code)
    assert (answer.interval[0] is None) == (code == "no_interval")


@pytest.mark.parametrize(("alone", "warned"), [(250, True), (50, False)])
def test_a_confounder_whose_rows_are_alone_in_their_category_draws_a_warning(alone, warned):
    rows = trial().with_columns(Town=pl.format("town {}", pl.col("row").clip(upper_bound=alone)))
    assert ("rare_categories" in codes(ac.Study(rows, "T <- Town -> Y <- T").ask(EFFECT))) == warned


@pytest.mark.parametrize("baseline", [1e-5, 0.03])
def test_a_mean_that_may_be_negative_has_no_ratio(baseline):
    rows = trial().with_columns(pl.col("Y") - trial().filter(T=0)["Y"].mean() + baseline)
    with pytest.raises(ac.InputError, match="0 or less"):
        ac.Study(rows, "T -> Y").ask(ac.Effect("T", on="Y", scale="ratio"))


@pytest.mark.parametrize("unit", [1e-200, 1e-40, 1e160])
def test_numbers_too_small_or_large_to_model_are_refused(unit):
    with pytest.raises(ac.InputError, match="change the unit"):
        ac.Study(trial().with_columns(pl.col("Y") * unit), "T -> Y").ask(EFFECT)


def test_a_confidence_that_rounds_to_certainty_is_refused():
    with pytest.raises(ac.InputError, match="confidence"):
        ac.Study(trial(), "T -> Y", confidence=1 - 1e-16)


@pytest.mark.parametrize(
    ("known", "question"),
    [
        (MEDIATED, ac.Mediation("T", on="Y", through="M")),
        (FRONT_DOOR, EFFECT),
        (network("TM MY XY UT UY"), ac.Effect(["T", "X"], on="Y")),
    ],
)
def test_blanks_in_a_mediator_do_not_hide_its_part_of_the_effect(known, question):
    rows = known.counts()
    answer = counted(known, pl.concat([rows, rows.with_columns(M=None)], how="vertical_relaxed")).ask(
        question
    )
    assert answer.table["estimate"].to_list() == pytest.approx(
        known.ask(question).table["estimate"].to_list()
    )
    assert "Left out" in message(answer, "missing_values")


def test_a_check_on_rows_of_which_one_outweighs_the_rest_draws_a_warning():
    rows = trial().with_columns(weight=pl.when(row=1).then(10**6).otherwise(1))
    assert "worth 1," in message(ac.Study(rows, "T -> M -> Y", weights="weight").check(), "few_rows")


def test_a_curve_on_rows_of_which_one_outweighs_the_rest_has_no_interval():
    rows = trial().with_columns(weight=pl.when(row=1).then(10**6).otherwise(1))
    answer = ac.Study(rows, "row -> Y", weights="weight").ask(ac.Response("row", on="Y", at=[100, 300]))
    assert answer.table["conf_low"].is_null().all()
    assert "worth 1 row" in message(answer, "no_interval")


def test_an_arm_with_no_events_gets_no_interval_of_width_zero():
    answer = ac.Study(trial().with_columns(Y=pl.col("T") * pl.col("M")), "T -> Y").ask(
        ac.Response("T", on="Y")
    )
    assert answer.table["conf_high"].is_null().to_list() == [True, False]
    assert "T = 0" in message(answer, "no_interval")
