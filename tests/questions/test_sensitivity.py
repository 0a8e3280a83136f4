import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import RENEWAL_BIF, RENEWAL_GRAPH
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac
from askcause.cli import main
from askcause.infer.bound import strength

GRAPH = "X -> T -> Y; X -> Y"
EFFECT = ac.Effect("T", on="Y")
DISCOUNT = ac.Effect("Discount", on="Renewal")
LINEAR = (LinearRegression(), LogisticRegression())
COLUMNS = ["robustness_value", "robustness_of_interval", "bias_scale"]


def chance_of(x, hidden):
    return 0.2 + 0.2 * x + 0.35 * hidden


def confounded(rows=20_000, seed=0):
    """T adds 1 to Y, X adds 1 and U adds 2, over noise of variance 1."""
    rng = np.random.default_rng(seed)
    x, hidden = rng.integers(2, size=(2, rows))
    treated = (rng.random(rows) < chance_of(x, hidden)).astype(int)
    outcome = treated + x + 2 * hidden + rng.normal(size=rows)
    return pl.DataFrame({"X": x, "U": hidden, "T": treated, "Y": outcome})


def truth(among):
    """The bias scale of `confounded` and the two shares of U, by summing over the four kinds of row."""
    long = chance_of(*np.mgrid[:2, :2])
    short = long.mean(axis=1)
    explained = sum(4 * (arm.prod(axis=1) / arm.sum(axis=1)).sum() / 4 for arm in (long, 1 - long))
    with_it, without = (
        np.mean(1 / (e * (1 - e))) if among == "all" else np.mean(e / (1 - e)) / e.mean() ** 2
        for e in (long, short)
    )
    return np.sqrt((explained + 1) * without), explained / (explained + 1), 1 - without / with_it


def smooth(weights, rows=2_000):
    """Each column pulls on treatment and outcome by its weight."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(rows, len(weights)))
    treated = (rng.random(rows) < 1 / (1 + np.exp(-values @ weights))).astype(int)
    columns = {f"X{number}": column for number, column in enumerate(values.T)}
    graph = "T -> Y; " + "; ".join(f"T <- {name} -> Y" for name in columns)
    outcome = 0.5 * treated + values @ weights + rng.normal(size=rows)
    return ac.Study(pl.DataFrame({**columns, "T": treated, "Y": outcome}), graph, learner=LINEAR)


@pytest.fixture(scope="module")
def customers():
    return ac.Network(RENEWAL_BIF, latent=["Loyalty"]).sample(20_000)


@pytest.mark.parametrize(("among", "score"), [("all", "ATE"), ("treated", "ATTE")])
def test_it_agrees_with_doubleml_on_the_same_predictions(among, score):
    doubleml = pytest.importorskip("doubleml")
    answer = smooth([0.5, 0.3]).ask(ac.Effect("T", on="Y", among=among))
    [ours] = answer.sensitivity(against=[]).table.to_dicts()
    fitted = answer._result.fitted
    data = doubleml.DoubleMLData(fitted.sample.rows.frame.to_pandas(), "Y", "T")
    predictions = {
        "ml_g0": fitted.predicted[0,],
        "ml_g1": fitted.predicted[1,],
        "ml_m": fitted.propensity[1,],
    }
    model = doubleml.DoubleMLIRM(data, *LINEAR, score=score)
    model.fit(external_predictions={"T": {name: one[:, None] for name, one in predictions.items()}})
    elements = model.sensitivity_elements
    assert ours["bias_scale"] ** 2 == pytest.approx((elements["sigma2"] * elements["nu2"]).item(), rel=1e-9)
    # DoubleML's level is one-sided. Its weights are not normalised, which moves its estimate a little.
    gap = model.coef.item() - ours["estimate"]
    assert abs(gap) < 0.05 * ours["std_error"]
    theirs = model.sensitivity_analysis(level=0.975, null_hypothesis=gap).sensitivity_params
    assert ours["robustness_value"] == pytest.approx(theirs["rv"].item(), abs=2e-5)
    assert ours["robustness_of_interval"] == pytest.approx(theirs["rva"].item(), abs=2e-3)


@pytest.mark.parametrize("among", ["all", "treated"])
def test_the_bias_of_a_hidden_confounder_is_within_the_bound_for_its_true_strength(among):
    found = ac.Study(confounded(), GRAPH).ask(ac.Effect("T", on="Y", among=among)).sensitivity()
    scale, *shares = truth(among)
    assert found.table["bias_scale"].item() == pytest.approx(scale, rel=0.02)
    assert found.interval[0] > 1, "the plain interval misses the truth"
    assert found.estimate - 1 < found.table["bias_scale"].item() * strength(*shares)


def test_a_benchmark_recovers_the_gains_of_an_observed_confounder():
    found = ac.Study(confounded(), f"{GRAPH}; T <- U -> Y").ask(EFFECT).sensitivity()
    strongest, weakest, _ = found.benchmarks.to_dicts()
    assert (strongest["confounder"], weakest["confounder"]) == ("U", "X")
    outcome, treatment = (share / (1 - share) for share in truth("all")[1:])
    assert strongest["outcome_share"] == pytest.approx(outcome, rel=0.06)
    assert strongest["treatment_share"] == pytest.approx(treatment, rel=0.15)
    assert strongest["conf_low"] < found.interval[0] - 0.95 * strongest["most_bias"]


def test_only_the_strongest_few_confounders_are_refitted_unless_others_are_named():
    answer = smooth([0, 0.4, 0, 0.8, 0.4, 0, 0.4]).ask(EFFECT)
    found = answer.sensitivity()
    assert found.benchmarks["confounder"][0] == "X3"
    assert set(found.benchmarks["confounder"]) == {"X1", "X3", "X4", "X6", None}
    assert "the 4 of 7 columns" in found.method[-1]
    assert answer.sensitivity("X0").benchmarks["confounder"].to_list() == ["X0"]
    with pytest.raises(ac.InputError, match="'Y' is not one"):
        answer.sensitivity(["Y"])


def test_columns_that_stand_in_for_each_other_are_also_judged_together():
    table = confounded(2_000).with_columns(X="U")
    found = ac.Study(table, f"{GRAPH}; T <- U -> Y", learner=LINEAR).ask(EFFECT).sensitivity()
    *alone, together = found.benchmarks["most_bias"]
    assert max(alone) < 0.05 < 0.5 < together
    assert "all the observed confounders together" in found.finding


def test_each_level_and_group_is_judged_as_if_it_were_asked_alone():
    rng = np.random.default_rng(1)  # not the stream that drew X
    table = confounded(6_000).with_columns(T=pl.col("T") * rng.integers(1, 3, 6_000))
    graph = f"{GRAPH}; T <- U -> Y"
    together = ac.Study(table, graph).ask(ac.Effect("T", on="Y", by="X")).sensitivity()
    assert together.table.height == 4
    assert set(together.benchmarks["confounder"]) == {"U"}
    for row in together.table.to_dicts():
        question = ac.Effect("T", on="Y", level=row["level"], baseline=0, where={"X": row["X"]})
        alone = ac.Study(table, graph).ask(question).sensitivity(against=[])
        assert alone.table.select(COLUMNS).row(0) == pytest.approx([row[name] for name in COLUMNS])
    assert "the easiest to erase" in together.finding


@settings(max_examples=8)
@given(st.floats(0.01, 100), st.sampled_from([-1, 1]), st.floats(-100, 100))
def test_the_outcomes_unit_and_sign_do_not_matter(factor, sign, shift):
    table = confounded(500)
    plain, moved = (
        ac.Study(rows, GRAPH).ask(EFFECT).sensitivity(against=[]).table.select(COLUMNS[:2]).row(0)
        for rows in (table, table.with_columns(Y=pl.col("Y") * factor * sign + shift))
    )
    assert moved == pytest.approx(plain, abs=1e-6)
    assert 0 < plain[1] < plain[0] < 1


def test_counts_weights_clusters_and_confidence_are_honoured():
    def values(table, **options):
        return (
            ac.Study(table, GRAPH, **options).ask(EFFECT).sensitivity(against=[]).table.select(COLUMNS).row(0)
        )

    table = confounded(2_000).with_row_index("id").with_columns(k=1 + 4 * pl.col("U"))
    copied = table[np.repeat(np.arange(table.height), table["k"])]
    long = values(copied)
    assert values(table, counts="k") == pytest.approx(long)
    for wider in (values(table, weights="k"), values(copied, cluster="id"), values(copied, confidence=0.999)):
        assert wider[0] == pytest.approx(long[0], rel=0.01)
        assert wider[1] < long[1] - 0.005


def test_a_ratio_is_erased_when_the_difference_is(customers):
    study = ac.Study(customers, RENEWAL_GRAPH)
    ratio = study.ask(ac.Effect("Discount", on="Renewal", scale="ratio")).sensitivity()
    assert ratio.robustness_value == study.ask(DISCOUNT).sensitivity().robustness_value
    assert any("that of the difference" in line for line in ratio.method)


@pytest.mark.parametrize("treated", [[0, 1] * 30, [0] * 59 + [1]])
def test_a_constant_or_thin_group_gets_no_robustness(treated):
    table = pl.concat(
        [confounded(400).drop("U"), pl.DataFrame({"X": 2, "T": treated, "Y": 0.0})], how="vertical_relaxed"
    )
    found = ac.Study(table, GRAPH).ask(ac.Effect("T", on="Y", by="X")).sensitivity()
    assert found.table["robustness_value"][2] is None
    assert "no observed confounder" in found.finding
    assert "<svg" in found.to_html()


def test_one_huge_weight_does_not_pass_for_robustness():
    answer = ac.Study(confounded(2_000), GRAPH, learner=LINEAR).ask(EFFECT)
    usual, fitted = answer.sensitivity(against=[]), answer._result.fitted
    fitted.divisor[1,][np.flatnonzero(fitted.received[1,])[0]] = 0.005
    extreme = answer.sensitivity(against=[])
    assert extreme.robustness_value < usual.robustness_value
    assert any("not debiased" in line for line in extreme.method)


@pytest.mark.parametrize(
    ("graph", "question", "options", "words"),
    [
        ("T <- X -> Y", EFFECT, {}, "nothing to erase"),
        ("T -> X -> Y; T <-> Y", EFFECT, {}, "frontdoor route"),
        ("X -> T -> Y; T <-> Y", ac.Effect("T", on="Y", instrument="X"), {}, "instrument route"),
        ("X -> Y -> T; X -> T", ac.Effect("Y", on="T"), {}, "few levels"),
        (GRAPH, ac.Effect("T", on="Y", among="overlap"), {}, 'among="all"'),
        (GRAPH, EFFECT, {"estimator": "pdp"}, "without estimator"),
    ],
)
def test_what_the_bound_does_not_cover_is_refused(graph, question, options, words):
    answer = ac.Study(confounded(600), graph, learner=LINEAR).ask(question, **options)
    with pytest.raises(ac.InputError, match=words):
        answer.sensitivity()


def test_exact_and_stored_answers_are_refused(customers, tmp_path):
    with pytest.raises(ac.InputError, match="exact answer"):
        ac.Network(RENEWAL_BIF).ask(DISCOUNT).sensitivity()
    answer = ac.Study(customers, RENEWAL_GRAPH).ask(DISCOUNT)
    answer.save(tmp_path / "answer")
    with pytest.raises(ac.InputError, match="Ask the question again"):
        ac.load(tmp_path / "answer").sensitivity()


def test_the_command_gives_one_document_and_one_page(customers, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    customers.write_csv("customers.csv")
    command = [
        "effect",
        "customers.csv",
        "--graph",
        RENEWAL_GRAPH,
        "--treatment",
        "Discount",
        "--on",
        "Renewal",
    ]
    assert main([*command, "--sensitivity", "--json", "--report", "page.html", "--save", "kept"]) == 0
    document = json.loads(capsys.readouterr().out)
    answer = ac.Study(customers, RENEWAL_GRAPH).ask(DISCOUNT)
    assert document["finding"].startswith(answer.finding)
    assert document["rows"][0]["estimate"] == pytest.approx(answer.estimate)
    assert document["rows"][0]["robustness_value"] == pytest.approx(answer.sensitivity().robustness_value)
    assert document["facts"]["benchmarks"][0]["confounder"] == "Usage"
    page = (tmp_path / "page.html").read_text(encoding="utf-8")
    assert page.count("<html") == 1
    assert "as strong as Usage" in page
    assert json.loads(ac.load("kept").to_json()) == document
