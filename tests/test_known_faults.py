"""Kinds of fault that users of similar tools have reported, each tried through the public interface."""

import datetime
import gzip
import itertools
import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from known import DISCOUNT_EFFECT, RENEWAL_BIF, RENEWAL_GRAPH
from networks import Made, binary, with_random_tables
from polars.testing import assert_frame_equal
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.svm import LinearSVC

import askcause as ac

CONFOUNDED = "Z -> T -> Y; Z -> Y"
EFFECT = ac.Effect("T", on="Y")
RENEWAL = ac.Network(RENEWAL_BIF, latent=["Loyalty"])


def confounded(size=600, seed=0):
    """T adds 1 to Y. The plain difference in means is about 2.7."""
    rng = np.random.default_rng(seed)
    z = rng.normal(size=size)
    t = rng.binomial(1, 1 / (1 + np.exp(-z)))
    return pl.DataFrame({"Z": z, "T": t, "Y": t + 2 * z + rng.normal(size=size)})


def discrete(size=2000, seed=0):
    """T adds 0.2 to the chance of Y."""
    rng = np.random.default_rng(seed)
    z = rng.integers(0, 3, size)
    t = rng.binomial(1, 0.25 + 0.25 * z)
    return pl.DataFrame({"Z": z, "T": t, "Y": rng.binomial(1, 0.15 + 0.2 * t + 0.25 * z)})


def said(answer, code):
    return " ".join(warning.message for warning in answer.warnings if warning.code == code)


def exactly(network, graph=None):
    return ac.Study(network.counts(), graph or network.graph, counts="rows")


@pytest.mark.parametrize(
    ("graph", "path"),
    [
        ("T -> M -> Y", "T -> M -> Y"),
        ("T -> Y; T -> M <- Y", "Y -> M"),
        ("T -> Y; T <- A -> M <- B -> Y", "T <- A -> M <- B -> Y"),
        ("T -> Y; T <- A -> C <- B -> Y; C -> M", "T <- A -> C <- B -> Y"),
    ],
)
@pytest.mark.parametrize("question", [ac.Effect, ac.Response, ac.Uplift, ac.PossibleEffects])
def test_a_bad_set_is_refused_with_the_variable_and_the_path(graph, path, question):
    study = ac.Study(discrete().with_columns(M="Z", A="Z", B="Z", C="Z"), graph)
    arguments = {"context": []} if question is ac.Uplift else {}
    with pytest.raises(ac.InputError, match=path) as refusal:
        study.ask(question("T", on="Y", **arguments), adjust=["M"])
    assert "M" in str(refusal.value)


@pytest.mark.parametrize("context", ["Z", "Modifier", "Lever", "Proxy"])
@pytest.mark.parametrize("adjust", ["optimal", "minimal"])
def test_a_context_is_honoured_inside_the_adjustment_set_or_not(context, adjust):
    edges = [("Z", "T"), ("Z", "Y"), ("T", "Y"), ("Modifier", "Y"), ("Lever", "Z"), ("Modifier", "Proxy")]
    network = with_random_tables(edges)
    study, grouped = exactly(network), ac.Effect("T", on="Y", by=context)
    truth = network.ask(grouped).table["estimate"].to_list()
    assert abs(truth[0] - truth[1]) > 1e-4
    assert study.ask(grouped, adjust=adjust).table["estimate"].to_list() == pytest.approx(truth)
    narrowed = ac.Effect("T", on="Y", where={context: 1})
    assert study.ask(narrowed, adjust=adjust).estimate == pytest.approx(truth[1])


@pytest.mark.parametrize(
    "question",
    [
        ac.Effect("Discount", on="Renewal", by="Visits"),
        ac.Effect("Discount", on="Renewal", where={"Visits": 1}),
        ac.Response("Discount", on="Renewal", by="Visits"),
        ac.Uplift("Discount", on="Renewal", context=["Usage", "Visits"]),
    ],
)
def test_a_context_that_follows_the_treatment_is_refused(question):
    with pytest.raises(ac.InputError, match="Discount -> Visits"):
        ac.Study(RENEWAL.sample(500), RENEWAL_GRAPH).ask(question)


def test_no_causal_path_gives_exactly_zero_and_the_reason():
    rows = confounded().select(A="Z", B="T", C="Y")
    answer = ac.Study(rows, "A -> C <- B").ask(ac.Effect("C", on="A"))
    assert (answer.estimate, answer.interval, answer.plan.route) == (0, (0, 0), "no_effect")
    assert "no causal path" in " ".join(str(answer).lower().split())


def test_no_mediator_is_lost():
    rng = np.random.default_rng(0)
    t = rng.binomial(1, 0.5, 3000)
    a, b = t + rng.normal(size=3000), 2 * t + rng.normal(size=3000)
    study = ac.Study(
        pl.DataFrame({"T": t, "A": a, "B": b, "Y": t + a + b}), "T -> A -> Y; T -> B -> Y; T -> Y"
    )
    table = study.ask(ac.Mediation("T", on="Y", through=["A", "B"])).table
    assert dict(table["term", "estimate"].rows()) == pytest.approx(
        {"total": 4, "direct": 1, "indirect": 3}, abs=0.15
    )


def test_the_napkin_gets_its_exact_value():
    tables = {
        "U": ([], binary(0.5)),
        "V": ([], binary(0.5)),
        "W": (["U", "V"], binary([[0.1, 0.8], [0.3, 0.95]])),
        "Z": (["W"], binary([0.1, 0.9])),
        "X": (["U", "Z"], binary([[0.1, 0.7], [0.3, 0.9]])),
        "Y": (["V", "X"], binary([[0.1, 0.3], [0.6, 0.8]])),
    }
    network, question = Made(tables, latent=["U", "V"]), ac.Effect("X", on="Y")
    assert exactly(network, "W -> Z -> X -> Y; W <-> X; W <-> Y").ask(question).estimate == pytest.approx(0.2)
    assert exactly(network, "X -> Y").ask(question).estimate > 0.3


def test_a_typo_makes_no_latent():
    with pytest.raises(ac.InputError, match=r"(?s)Agee.*\bAge\b.*latent"):
        ac.Study(discrete().rename({"Z": "Age"}), "Agee -> T -> Y; Agee -> Y").ask(EFFECT)


def test_a_mistyped_file_name_makes_no_variable():
    with pytest.raises(ac.InputError, match=r"a graph file ends in \.dot"):
        ac.Study(discrete(), "churn.dto")


@pytest.mark.parametrize(
    ("fault", "shown"), [("Y -> Z", "Z -> T|Y -> Z"), ("Y -> Y", "Y -> Y"), ("Z => Y", "=>"), ("Z ~> Y", "~")]
)
def test_a_broken_graph_is_shown_with_its_line(fault, shown):
    with pytest.raises(ac.InputError, match=shown) as refusal:
        ac.Study(discrete(), f"Z -> T\nT -> Y\n{fault}")
    assert "line" in str(refusal.value).lower()
    assert "3" in str(refusal.value)


@pytest.mark.parametrize("learner", [None, LinearRegression()])
def test_levels_are_not_fitted_as_a_line(learner):
    rng = np.random.default_rng(0)
    z = rng.normal(size=1500)
    t = np.digitize(z / 2 + rng.normal(size=1500), [-0.7, 0, 0.7])
    rows = pl.DataFrame({"Z": z, "T": t + 1, "Y": np.array([0, 5, 1, 3])[t] + z + rng.normal(0, 0.3, 1500)})
    table = ac.Study(rows, CONFOUNDED, learner=learner).ask(EFFECT).table
    assert dict(table["level", "estimate"].rows()) == pytest.approx({2: 5, 3: 1, 4: 3}, abs=0.1)


@pytest.mark.parametrize("made", [discrete, confounded])
def test_spellings_of_one_treatment_give_one_answer(made):
    rows = made().to_pandas()
    t, words = rows["T"], rows["T"].map({0: "no", 1: "yes"})
    backwards = pd.Categorical(words, ["yes", "maybe", "no"])
    usual = ac.Study(rows, CONFOUNDED).ask(EFFECT)
    for spelled in [*map(t.astype, (bool, float, "Int64", "category", str)), words, backwards]:
        answer = ac.Study(rows.assign(T=spelled), CONFOUNDED).ask(EFFECT)
        assert (answer.estimate, *answer.interval) == pytest.approx((usual.estimate, *usual.interval))


def test_encodings_do_not_drift(tmp_path):
    rng = np.random.default_rng(0)
    region, t, age = (
        rng.choice(["east", "north", "west"], 900),
        rng.binomial(1, 0.5, 900),
        rng.integers(2, size=900),
    )
    rows = pl.DataFrame({"Region": region, "Age": age, "T": t, "Y": t * (3 * (region == "west") + age)})
    answer = ac.Study(rows, "Region -> Y <- Age; T -> Y").ask(ac.Uplift("T", on="Y"))
    answer.save(tmp_path / "uplift.askcause")
    west = rows.filter(Region="west")
    expected = answer.predict(rows)[region == "west"]
    assert expected == pytest.approx(3 + west["Age"].to_numpy(), abs=0.1)
    recoded = west.to_pandas().astype({"Region": pd.CategoricalDtype(["west", "alps"]), "Age": float})
    for model in (answer, ac.load(tmp_path / "uplift.askcause")):
        assert model.predict(west["Age", "Region"]) == pytest.approx(expected)
        assert model.predict(recoded) == pytest.approx(expected)
        with pytest.warns(UserWarning, match="alps"):
            scored = model.predict(pl.concat([west[:1].with_columns(Region=pl.lit("alps")), west]))
        assert scored[1:] == pytest.approx(expected)
        with pytest.raises(ac.InputError, match="no column 'Age'") as refusal:
            model.predict(west.select("Region"))
        assert "latent" not in str(refusal.value)


@pytest.mark.parametrize("made", [discrete, confounded])
@pytest.mark.parametrize("blank", [None, float("nan")])
def test_blanks_are_counted_and_never_give_nan(made, blank):
    rows = made(600).with_columns(Unused="Z").cast(pl.Float64)
    rows = rows.with_columns(rows[name].scatter(row, blank) for row, name in enumerate(rows.columns))
    answer = ac.Study(rows, CONFOUNDED).ask(EFFECT)
    assert answer.estimate == pytest.approx(ac.Study(made(600), CONFOUNDED).ask(EFFECT).estimate, abs=0.05)
    assert answer.table["n"][0] == 599
    assert all(f"{name} (1 row)" in said(answer, "missing_values") for name in "ZT")
    assert "Y is blank in 1 of" in said(answer, "missing_values")
    assert "Unused" not in str(answer)


@pytest.mark.parametrize("learner", [None, LogisticRegression()])
def test_a_stratum_with_no_treated_rows_is_named(learner):
    study = ac.Study(discrete().filter((pl.col("Z") != 1) | (pl.col("T") == 0)), CONFOUNDED, learner=learner)
    warning = said(study.ask(EFFECT), "overlap")
    assert "Z = 1" in warning
    assert 'among="overlap"' in warning
    low, high = study.ask(ac.Effect("T", on="Y", among="overlap")).interval
    assert low < 0.2 < high


def test_intervals_do_not_lie():
    """A brief run. Those over groups, scales, weights and clusters are in estimate/test_intervals.py."""
    question, covered = ac.Effect("Discount", on="Renewal"), 0
    for seed in range(100):
        low, high = (
            ac.Study(RENEWAL.sample(2000, seed), RENEWAL.graph).ask(question, adjust="minimal").interval
        )
        covered += low < DISCOUNT_EFFECT < high
    assert 89 <= covered <= 99


class WithoutLabels(LogisticRegression):
    def predict(self, rows):
        raise AssertionError("labels were asked for")


def test_a_classifiers_probabilities_are_used_and_not_its_labels():
    rows = discrete()
    answer = ac.Study(rows, CONFOUNDED, learner=WithoutLabels()).ask(EFFECT, estimator="pdp")
    assert answer.estimate == pytest.approx(0.2, abs=0.05)
    model = WithoutLabels().fit(rows["Z", "T"].to_pandas(), rows["Y"].to_numpy())
    audited = ac.Study(rows, CONFOUNDED).audit(model, on="Y").table.filter(treatment="T")
    assert audited["model_effect"][0] == pytest.approx(0.2, abs=0.05)
    with pytest.raises(ac.InputError, match="probabilities"):
        ac.Study(rows, CONFOUNDED, learner=LinearSVC())


RUN = """
import sys
import askcause as ac
import pandas as pd

rows, edges = pd.read_parquet(sys.argv[1]), ["Z -> T", "T -> Y", "Z -> Y", "Region -> Y", "T -> M", "M -> Y"]
if sys.argv[2] != "1":
    rows = rows.sample(frac=1, random_state=0).iloc[:, ::-1].set_axis([7] * len(rows))
    edges.reverse()
study = ac.Study(rows, "; ".join(edges), weights="Weight")
for question in (ac.Effect("T", "Y", by="Region"), ac.Mediation("T", "Y", through="M")):
    print(study.ask(question).to_json())
print(study.check().to_json())
"""


def test_runs_do_not_differ(tmp_path):
    rng = np.random.default_rng(0)
    rows = confounded(300).with_columns(
        Region=rng.choice(["north", "south"], 300), M=rng.integers(2, size=300), Weight=rng.uniform(1, 2, 300)
    )
    pl.concat([rows, rows[:50]]).write_parquet(tmp_path / "rows.parquet")
    settings = ("PYTHONHASHSEED", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")
    one, other = (
        subprocess.check_output(
            [sys.executable, "-c", RUN, tmp_path / "rows.parquet", number],
            env=os.environ | dict.fromkeys(settings, number),
            text=True,
        )
        for number in "13"
    )
    assert "cross-fitted" in one
    assert one == other


def test_identification_does_not_hang():
    """Trying subsets would take 2^200 steps here, and trying paths 2^48."""
    names = [f"Z{index:03}" for index in range(200)]
    wide = ac.plan(EFFECT, "T -> Y; " + "; ".join(f"T <- {name} -> Y" for name in names))
    assert wide.adjustment == tuple(names)
    assert list(wide.alternatives()) == []
    dense = "; ".join(f"{cause} -> {effect}" for cause, effect in itertools.combinations(names[:50], 2))
    question = ac.Effect(names[25], on=names[49])
    assert ac.plan(question, dense, adjust="minimal").adjustment == tuple(names[:25])
    with pytest.raises(ac.NotIdentifiable):
        ac.plan(question, f"{dense}; {names[25]} <-> {names[49]}")


@pytest.mark.parametrize(("name", "values"), [("T", 500), ("Z", 20_000)])
@pytest.mark.parametrize("question", [EFFECT, ac.Response("T", on="Y"), ac.Uplift("T", on="Y")])
def test_memory_does_not_explode(name, values, question):
    rows = discrete(20_000).with_columns(pl.format("id{}", pl.int_range(20_000) % values).alias(name))
    tracemalloc.start()
    try:
        with pytest.raises(ac.InputError, match=f"{name} .*{values:,}"):
            ac.Study(rows, CONFOUNDED).ask(question)
        assert tracemalloc.get_traced_memory()[1] < 50e6  # a column for each value would take 80 MB or more
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: ac.Effect("T", on="Y", by="T"),
        lambda: ac.Effect("T", on="T"),
        lambda: ac.Response("T", on="Y", where={"Y": 1}),
        lambda: ac.Uplift("T", on="Y", context=["Z", "T"]),
        lambda: ac.Mediation("T", on="Y", through="T"),
        lambda: ac.Drivers("Y", treatments=["Y"]),
        lambda: ac.plan(EFFECT, CONFOUNDED, adjust=["Z", "T"]),
        lambda: ac.Study(discrete(), CONFOUNDED, weights="Y").ask(EFFECT),
    ],
)
def test_one_column_cannot_play_two_roles(attempt):
    with pytest.raises(ac.InputError, match=r"\b[TY]\b"):
        attempt()


def test_no_shortcut_is_silent():
    rows = confounded().with_columns(T=(pl.col("Z") > 0) | (pl.int_range(600) < 4))
    study = ac.Study(rows, CONFOUNDED)
    clipped = study.ask(ac.Effect("T", on="Y", by="Z"))
    assert "was raised to" in " ".join(clipped.method)
    assert all(" to " in band for band in clipped.table["Z"])
    doses = study.ask(ac.Effect("Z", on="Y"))
    assert doses.table["baseline", "level"].row(0) == pytest.approx((-0.67, 0.67), abs=0.1)
    heavy = ac.Study(discrete().with_columns(rows=1100), CONFOUNDED, counts="rows", learner=FirstRows())
    assert "a sample of 1,000,000 rows" in " ".join(heavy.ask(EFFECT).method)


class FirstRows(LinearRegression):
    def fit(self, rows, target):
        return super().fit(rows[:500], target[:500])


def shop():
    rng = np.random.default_rng(0)
    region, offer = rng.choice(["Nord", "Île", "Süd, West"], 900), rng.choice(["yes", "no"], 900)
    spend = pl.Series(900 + 200 * (offer == "yes") + 300 * (region == "Nord") + rng.integers(0, 999, 900) / 4)
    days = [datetime.date(2024, 1, 31), datetime.date(2024, 2, 1)]
    return pl.DataFrame(
        {
            "Région": region,
            "Offer": offer,
            "Rate": rng.choice([0.05, 0.125], 900),
            "Joined": [days[day] for day in rng.integers(2, size=900)],
            "Spend": spend.scatter(range(7), None),
        }
    )


def rewritten(name, change):
    return lambda rows: rows.with_columns(pl.col(name).map_elements(change, pl.String)).write_csv()


TEXTS = {
    "csv": lambda rows: rows.write_csv(),
    "tsv": lambda rows: rows.write_csv(separator="\t"),
    "csv.gz": lambda rows: gzip.compress(rows.write_csv().encode()),
    "semicolons.csv": lambda rows: rows.write_csv(separator=";", decimal_comma=True),
    "bom.csv": lambda rows: rows.write_csv().encode("utf-8-sig"),
    "crlf.csv": lambda rows: rows.write_csv(line_terminator="\r\n"),
    "windows.csv": lambda rows: rows.write_csv().encode("cp1252"),
    "blank rows.csv": lambda rows: rows.write_csv(line_terminator="\n\n,,,,\n"),
    "title.csv": lambda rows: "Spring offers, all shops\n\n" + rows.write_csv(),
    "header.csv": lambda rows: rows.rename({"Région": "Re\u0301gion", "Offer": " OFFER "}).write_csv(),
    "padded.csv": lambda rows: rows.select(
        pl.format(" {} ", name).alias(name) for name in rows.columns
    ).write_csv(),
    "case.csv": lambda rows: rows.with_columns(
        Offer=pl.when(pl.int_range(900) % 3 == 0).then(pl.col("Offer").str.to_uppercase()).otherwise("Offer")
    ).write_csv(),
    **{
        f"blank {n}.csv": lambda rows, word=word: rows.write_csv(null_value=word)
        for n, word in enumerate(["NA", "#N/A", "?", " "])
    },
    "percent.csv": rewritten("Rate", "{:.1%}".format),
    "currency.csv": rewritten("Spend", "${:,.2f}".format),
    "day first.csv": rewritten("Joined", "{:%d/%m/%Y}".format),
    "month first.csv": rewritten("Joined", "{:%m/%d/%Y}".format),
}


@pytest.mark.parametrize("form", [*TEXTS, "parquet", "xlsx", "to_pandas", "to_arrow", "lazy"])
def test_a_table_gives_one_answer_in_every_form(form, tmp_path):
    rows, source, sheet = shop(), tmp_path / f"shop.{form}", None
    if form in TEXTS:
        content = TEXTS[form](rows)
        source.write_bytes(content.encode() if isinstance(content, str) else content)
    elif form == "parquet":
        rows.write_parquet(source)
    elif form == "xlsx":
        rows.write_excel(source, worksheet=(sheet := "Spring"))
    else:
        source = getattr(rows, form)()
    graph = '"Région" -> Spend; Offer -> Spend; Rate -> Spend; Joined -> Spend'
    question = ac.Effect("Offer", on="Spend", by=["Région", "Rate", "Joined"])
    clean, answer = ac.Study(rows, graph).ask(question), ac.Study(source, graph, sheet=sheet).ask(question)
    assert_frame_equal(answer.table, clean.table)
    assert answer.warnings == clean.warnings
