import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import DISCOUNT_EFFECT, RENEWAL_BIF
from networks import Made, binary, random_network, with_random_tables
from sklearn.linear_model import LinearRegression

import askcause as ac
from askcause.core import progress
from askcause.questions.audit.faults import faults_of
from askcause.questions.audit.verdicts import judge


@pytest.fixture(scope="module")
def renewal():
    return ac.Network(RENEWAL_BIF, latent=["Loyalty"])


def rows_of(answer):
    return {row["treatment"]: row for row in answer.table.to_dicts()}


def perfect_model(counts, columns, on="Y"):
    """The exact mean of the outcome given `columns`."""
    mean = (pl.col(on) * pl.col("rows")).sum() / pl.col("rows").sum()
    means = counts.group_by(columns).agg(mean.alias("mean"))
    return lambda frame: (
        frame.select(columns).join(means, on=columns, maintain_order="left")["mean"].to_numpy()
    )


def exact_audit(network, columns):
    counts = network.counts()
    return ac.Study(counts, network.graph, counts="rows").audit(perfect_model(counts, columns), on="Y")


@pytest.mark.parametrize("trained", ["xgboost", "by askcause"])
def test_the_renewal_paradox(renewal, trained):
    rows, model = renewal.sample(50_000), None
    if trained == "xgboost":
        xgboost = pytest.importorskip("xgboost")
        model = xgboost.XGBClassifier(n_jobs=1).fit(
            rows.drop("Renewal").to_pandas(), rows["Renewal"].to_numpy()
        )
    answer = ac.Study(rows, renewal.graph).audit(model, on="Renewal")
    found, verdicts = rows_of(answer), answer.verdicts
    assert [verdicts[name] for name in ("Discount", "Visits", "Economy")] == [
        "reversed",
        "spurious",
        "hidden",
    ]
    assert found["Discount"]["model_effect"] == pytest.approx(-0.056830, abs=0.015)
    assert found["Discount"]["estimate"] == pytest.approx(DISCOUNT_EFFECT, abs=0.015)
    assert "Discount -> Visits <- Loyalty -> Renewal" in found["Discount"]["reason"]
    assert "columns Discount, Profile and Usage" in found["Discount"]["reason"]
    assert "mediator Usage" in found["Economy"]["reason"]
    assert answer.table["treatment"][0] == "Visits"
    assert "gets Discount backwards" in answer.finding


def test_a_good_model_of_independent_causes_agrees():
    random = np.random.default_rng(0)
    slopes = {"A": 1, "B": -0.5, "C": 0.1, "Dose": 0.7, "Noise": 0}
    rows = pl.DataFrame({name: random.integers(2, size=5_000) for name in "ABC"})
    rows = rows.with_columns(Dose=random.normal(size=5_000), Noise=random.normal(size=5_000))
    outcome = rows.to_numpy() @ list(slopes.values()) + random.normal(size=5_000)
    study = ac.Study(
        rows.with_columns(Y=outcome), "A -> Y; B -> Y; C -> Y; Dose -> Y; Noise", learner=LinearRegression()
    )
    model = LinearRegression().fit(rows, outcome)
    answer = study.audit(model, on="Y")
    assert set(answer.verdicts.values()) == {"agrees"}
    dose = rows_of(answer)["Dose"]
    level, baseline = float(dose["level"]), float(dose["baseline"])
    assert dose["model_effect"] == pytest.approx(model.coef_[3] * (level - baseline))
    assert level == pytest.approx(0.674, abs=0.06)


@pytest.mark.parametrize(
    ("model", "effect", "error", "is_cause", "verdict"),
    [
        (0.09, 0.10, 0.001, True, "agrees"),
        (0.05, 0.10, 0.04, True, "inconclusive"),
        (-0.042, -0.113, 0.06, True, "inconclusive"),
        (0.10, 0.10, 0.09, True, "inconclusive"),
        (0.01, 0, 0.2, False, "agrees"),
        (0.15, 0, 0.2, False, "inconclusive"),
        (0.004, -0.004, 0.001, True, "agrees"),
        (0.05, 0, 0.01, False, "spurious"),
        (0.20, 0.01, 0.02, True, "inconclusive"),
        (-0.01, 0.10, 0.01, True, "hidden"),
        (-0.06, 0.07, 0.05, True, "reversed"),
        (0.20, 0.10, 0.01, True, "overstated"),
        (0.05, 0.10, 0.01, True, "understated"),
    ],
)
def test_the_first_verdict_that_fits_wins_whatever_the_sign_or_unit(model, effect, error, is_cause, verdict):
    for unit in (1, -1, 1e4):
        assert (
            judge(model * unit, effect * unit, error * abs(unit), 0.5 * abs(unit), is_cause=is_cause)
            == verdict
        )


@given(st.floats(-1, 1), st.floats(-1, 1), st.floats(0, 1), st.floats(0, 1))
def test_a_wider_interval_never_clears_a_model_that_was_inconclusive(model, effect, error, more):
    if judge(model, effect, error, 0.5, is_cause=True) == "inconclusive":
        assert judge(model, effect, error + more, 0.5, is_cause=True) == "inconclusive"


@pytest.mark.parametrize("seed", range(10))
def test_a_model_that_lacks_a_cause_does_not_agree_in_a_small_noisy_table(seed):
    random = np.random.default_rng(seed)
    a, b = random.integers(2, size=(2, 60))
    rows = pl.DataFrame({"A": a, "B": b, "Y": a + b + random.normal(0, 3, 60)})
    study = ac.Study(rows, "A -> Y <- B", learner=LinearRegression())
    assert study.audit(lambda f: f["B"], on="Y", treatments="A").verdicts["A"] in ("inconclusive", "hidden")


def test_only_the_treatments_are_judged_and_long_work_names_each(renewal, monkeypatch, capsys):
    study = ac.Study(renewal.sample(5_000), renewal.graph)
    whole = study.audit(on="Renewal").table
    monkeypatch.setattr(progress, "SECONDS_OF_SILENCE", -1)
    capsys.readouterr()
    part = study.audit(on="Renewal", treatments=["Visits", "Discount"])
    assert part.table.equals(whole.filter(pl.col("treatment").is_in(["Visits", "Discount"])))
    assert capsys.readouterr().err == "Auditing: Discount (1 of 2)\nAuditing: Visits (2 of 2)\n"
    with pytest.raises(ac.InputError, match="Did you mean 'Visits'"):
        study.audit(on="Renewal", treatments="Visit")


def test_a_missing_confounder_is_named():
    network = Made(
        {
            "Z": ([], binary(0.5)),
            "T": (["Z"], binary([0.2, 0.8])),
            "Y": (["Z", "T"], binary([[0.1, 0.2], [0.6, 0.7]])),
        }
    )
    found = rows_of(exact_audit(network, ["T"]))
    assert (found["T"]["verdict"], found["T"]["model_effect"]) == ("overstated", pytest.approx(0.4))
    assert "lacks the confounder Z, so it credits T with what comes by T <- Z -> Y" in found["T"]["reason"]
    assert (found["Z"]["verdict"], found["Z"]["model_effect"], found["Z"]["shap"]) == ("hidden", 0, 0)
    assert "no column Z" in found["Z"]["reason"]
    assert exact_audit(network, ["T", "Z"]).verdicts["T"] == "agrees"


def test_a_consequence_of_the_outcome_leaks():
    network = Made(
        {"T": ([], binary(0.5)), "Y": (["T"], binary([0.3, 0.7])), "L": (["Y"], binary([0.02, 0.98]))}
    )
    found = rows_of(exact_audit(network, ["T", "L"]))
    assert (found["L"]["verdict"], found["T"]["verdict"]) == ("spurious", "hidden")
    assert "L is a consequence of Y, not a cause" in found["L"]["reason"]
    assert "reads L, a consequence of Y" in found["T"]["reason"]


@pytest.mark.parametrize(
    ("graph", "columns", "kind", "path"),
    [
        ("T -> Y; T <-> C; C <-> Y; C -> D", "TD", "collider", "T <-> C <-> Y"),
        ("T -> M -> Y; M -> D", "TD", "mediator", "T -> M -> D"),
        ("T -> M -> Y; T <-> Y", "T", "confounder", "T <-> Y"),
        ("Z -> T; Z -> Y", "TZ", "twin", "T <- Z -> Y"),
        ("pdag { A -- Z; Z -> T; Z -> Y; T -> Y; B -> T }", "T", "confounder", "T <- Z -> Y"),
    ],
)
def test_the_fault_shows_its_path(graph, columns, kind, path):
    [fault] = faults_of(ac.plan(ac.Effect("T", "Y"), graph), list(columns))
    assert (fault.kind, str(fault.path)) == (kind, path)


def test_a_missing_confounder_does_not_hide_a_collider(renewal):
    faults = faults_of(ac.plan(ac.Effect("Discount", "Renewal"), renewal.graph), ["Discount", "Visits"])
    assert [(fault.kind, *fault.culprits) for fault in faults] == [
        ("confounder", "Usage"),
        ("collider", "Visits"),
    ]


@settings(max_examples=150, deadline=None)
@given(st.integers(0, 10_000), st.sets(st.sampled_from(["V0", "V2", "V4", "V5"])))
def test_a_cause_has_a_fault_just_when_the_other_columns_are_no_valid_set(seed, others):
    graph, question = random_network(seed, observed=6).graph, ac.Effect("V1", "V3")
    if "V3" not in graph.descendants(["V1"]):
        return
    try:
        plan = ac.plan(question, graph)
    except ac.NotIdentifiable:
        return
    if faults_of(plan, ["V1", *sorted(others)]):
        with pytest.raises(ac.InputError):
            ac.plan(question, graph, adjust=sorted(others))
    else:
        assert set(ac.plan(question, graph, adjust=sorted(others)).adjustment) == others


def test_a_handful_of_rows_convicts_no_model():
    rows = pl.DataFrame({"T": [0, 0, 1, 1, 2], "Y": [0, 1, 0, 1, 1], "n": [5_000, 5_000, 5_000, 5_000, 6]})
    answer = ac.Study(rows, "T -> Y", counts="n").audit(lambda f: 0.5 + 0.001 * f["T"], on="Y")
    assert answer.table["verdict"].to_list() == ["agrees", "unknown"]
    assert "only 6 rows" in answer.table["reason"][1]


def test_what_cannot_be_judged_is_unknown():
    edges = [("U", "H"), ("U", "Y"), ("H", "Y"), ("Z", "T"), ("Z", "Y"), ("T", "Y")]
    network = with_random_tables(edges, latent=["U"])
    rows = network.sample(4_000).filter(pl.col("T") == pl.col("Z"))
    rows = rows.with_columns(Extra=pl.int_range(pl.len()) % 2, Unused=pl.lit("x"))
    answer = ac.Study(rows, network.graph).audit(lambda f: (f["H"] + f["T"] + f["Extra"]) / 4, on="Y")
    found = rows_of(answer)
    assert found.keys() == {"H", "T", "Z", "Extra"}
    for name, words in {"H": "hidden cause", "T": "no comparison", "Extra": "not in the graph"}.items():
        assert (found[name]["verdict"], found[name]["model_effect"]) == ("unknown", pytest.approx(0.25))
        assert words in found[name]["reason"]
    assert "not in the model" in answer.to_html()
