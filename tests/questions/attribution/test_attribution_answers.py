"""Attribution as its users meet it: the renewal example, refusals, pictures and the command."""

import itertools
import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from known import RENEWAL_BIF, RENEWAL_GRAPH
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import askcause as ac
from askcause.cli import main
from askcause.questions.attribution import sampled

KINDS = ["do", "causal", "asymmetric", "flow"]


@pytest.fixture(scope="module")
def customers():
    return ac.Network(RENEWAL_BIF, latent=["Loyalty"]).sample(100_000)


@pytest.fixture(scope="module")
def answers(customers):
    study = ac.Study(customers, RENEWAL_GRAPH)
    return {kind: study.ask(ac.Attribution("Renewal", kind=kind)) for kind in KINDS}


def exact_sizes(customers):
    """Mean absolute do-shares, from the network's own answers."""
    network, causes = ac.Network(RENEWAL_BIF, latent=["Loyalty"]), ["Discount", "Economy", "Profile", "Usage"]
    kinds = customers.group_by(causes).len()
    worth = {}
    for size in range(1, 5):
        for names in itertools.combinations(causes, size):
            table = network.ask(ac.Response(list(names), on="Renewal")).table
            means = {tuple(np.ravel(level)): mean for level, mean in table.select("level", "estimate").rows()}
            worth[frozenset(names)] = np.array([means[row] for row in kinds.select(names).rows()])
    worth[frozenset()] = np.average(worth[frozenset(causes)], weights=kinds["len"])
    orders, sizes = list(itertools.permutations(causes)), {}
    for name in causes:
        befores = [frozenset(order[: order.index(name)]) for order in orders]
        shares = np.mean([worth[before | {name}] - worth[before] for before in befores], axis=0)
        sizes[name] = np.average(abs(shares), weights=kinds["len"])
    return sizes


def test_renewal(answers, customers):
    shares = answers["do"].shares()
    assert (shares["Visits"] == 0).all()
    assert shares["Discount"].filter((customers["Profile"] == 0) & (customers["Discount"] == 1)).min() > 0
    sizes = dict(answers["do"].table.select("variable", "estimate").rows())
    assert sizes == pytest.approx(shares.drop("base").select(pl.all().abs().mean()).row(0, named=True))
    assert sizes == pytest.approx(exact_sizes(customers) | {"Visits": 0}, abs=0.002)
    flat = ac.Study(customers, "; ".join(f"{name} -> Renewal" for name in sizes))
    plain = flat.ask(ac.Attribution("Renewal", kind="causal")).shares()
    assert plain["Economy"].abs().mean() < sizes["Economy"] / 2
    assert answers["do"].table["std_error"].max() == 0


@pytest.mark.parametrize("kind", KINDS)
def test_an_answer_is_shown_and_stored(answers, kind, tmp_path):
    answer = answers[kind]
    assert answer.waterfall(3).axes[0].get_title(loc="left").startswith("From the base")
    answer.save(tmp_path / "shares.answer")
    loaded = ac.load(tmp_path / "shares.answer")
    assert str(loaded) == str(answer)
    assert json.loads(loaded.to_json())["rows"][0]["estimate"] == answer.table["estimate"].max()
    assert loaded.plot().axes
    assert loaded.plot_graph().axes
    with pytest.raises(ac.InputError, match="not its models"):
        loaded.shares()


def test_weights_count_as_rows_do(customers):
    weighted = customers.with_columns(w=1 + 2 * pl.col("Profile"))
    tables = [
        ac.Study(weighted, RENEWAL_GRAPH, **role).ask(ac.Attribution("Renewal")).table["estimate"].to_list()
        for role in ({"weights": "w"}, {"counts": "w"}, {})
    ]
    assert tables[0] == pytest.approx(tables[1])
    assert tables[0] != pytest.approx(tables[2], abs=1e-3)


def test_odd_names_blanks_and_text():
    rng = np.random.default_rng(0)
    data = pl.DataFrame({"base": rng.choice(["a", "b", "c", None], 600).tolist(), "*": rng.normal(size=600)})
    data = data.with_columns(Y=data["*"] + (data["base"] == "a").fill_null(False))
    answer = ac.Study(data, '"base" -> "*" -> Y; "base" -> Y').ask(ac.Attribution("Y"))
    shares = answer.shares(data.head(20))
    assert shares.columns == ["*", "share_base", "base"]
    assert np.median(abs(shares.to_numpy().sum(axis=1) - data["Y"].head(20).to_numpy())) < 0.05
    with pytest.raises(ac.InputError, match="base is d, which it never"):
        answer.shares({"base": "d", "*": 0.0})
    with pytest.raises(ac.InputError, match="no rows"):
        answer.shares(data.head(0))


def test_too_few_draws_bring_a_warning(monkeypatch):
    data = pl.DataFrame(np.random.default_rng(0).normal(size=(100, 3)), ["A", "B", "Y"])

    def codes():
        question = ac.Attribution("Y", kind="causal")
        answer = ac.Study(data, "A -> Y <- B").ask(
            question, model=lambda rows: np.sin(9 * rows["A"] * rows["B"])
        )
        return [warning.code for warning in answer.warnings]

    assert not codes()
    monkeypatch.setattr(sampled, "PREDICTIONS_A_ROW", 1)
    assert codes() == ["rough_shares"]


def test_a_learner_fits_the_models(customers):
    study = ac.Study(customers.head(2_000), RENEWAL_GRAPH, learner=LogisticRegression())
    assert "LogisticRegression" in " ".join(study.ask(ac.Attribution("Renewal")).method)


@pytest.mark.parametrize(
    ("graph", "kind", "error", "said"),
    [
        ("dag { Usage -> Renewal; Usage <-> Renewal }", "do", ac.NotIdentifiable, r"coalition \{Usage\}"),
        (
            "pdag { Usage -- Discount; Discount -> Renewal; Usage -> Renewal }",
            "do",
            ac.NotIdentifiable,
            "Discount -- Usage",
        ),
        ("pag { Usage o-> Renewal }", "flow", ac.NotIdentifiable, "PAG"),
        (
            "dag { Usage -> Discount -> Renewal; Usage <-> Discount }",
            "causal",
            ac.NotIdentifiable,
            r"\{Usage\}",
        ),
        ("dag { Usage -> Renewal <- Profile; Usage <-> Profile }", "asymmetric", ac.InputError, "latent"),
    ],
)
def test_graphs_that_a_kind_cannot_handle(customers, graph, kind, error, said):
    with pytest.raises(error, match=said):
        ac.Study(customers, graph).ask(ac.Attribution("Renewal", kind=kind))


def test_models_that_cannot_be_used(customers):
    model = LinearRegression().fit(customers.select("Usage", "Visits"), customers["Renewal"])
    study = ac.Study(customers, "Usage -> Renewal")
    with pytest.raises(ac.InputError, match="takes no model"):
        study.ask(ac.Attribution("Renewal"), model=model)
    with pytest.raises(ac.InputError, match="reads Visits"):
        study.ask(ac.Attribution("Renewal", kind="causal"), model=model)


@pytest.mark.parametrize(
    ("spellings", "reading"),
    [
        (["01", "02", "03"], {"dtype": {"plan": str}}),
        (["01", "02", "03"], {}),
        ([" no", " yes", "?"], {}),
        (["False", "True", "?"], {}),
        (["None", "Gold", ""], {}),
    ],
)
def test_a_model_gets_the_names_and_spellings_that_it_was_fitted_on(tmp_path, spellings, reading):
    """Its encoder takes any other spelling without complaint, and would give every row the same share."""
    path = tmp_path / "table.csv"
    pd.DataFrame({"plan": spellings * 100, "Y": [0.0, 2.0, 7.0] * 100}).to_csv(path, index=False)
    frame = pd.read_csv(path, **reading)
    model = make_pipeline(OneHotEncoder(handle_unknown="ignore"), LinearRegression())
    predicted = model.fit(frame[["plan"]], frame["Y"]).predict(frame[["plan"]])
    shares = ac.Study(path, "Plan -> Y").ask(ac.Attribution("Y", kind="causal"), model=model).shares()
    assert shares["Plan"].to_numpy() == pytest.approx(predicted - predicted.mean(), abs=1e-6)


def test_a_function_gets_a_frames_own_types():
    data = pl.DataFrame({"T": ["b", "a", None] * 50, "D": [1, 2] * 75, "Y": [1.0, 0.0, 0.5] * 50}).cast(
        {"T": pl.Enum(["b", "a"]), "D": pl.Duration("ms")}
    )

    def model(rows):
        return rows["T"].to_physical().fill_null(5) + rows["D"].dt.total_milliseconds() / 2

    answer = ac.Study(data, "T -> Y <- D").ask(ac.Attribution("Y", kind="causal"), model=model)
    assert answer.shares().sum_horizontal().to_numpy() == pytest.approx(model(data).to_numpy())


def test_a_continuous_column_of_text_is_given_as_numbers_or_refused():
    numbers = np.arange(100) / 4
    data = pd.DataFrame({"Price": [f"${number}" for number in numbers], "Y": numbers})
    study, question = ac.Study(data, "Price -> Y"), ac.Attribution("Y", kind="causal")
    answer = study.ask(question, model=lambda rows: rows["Price"].astype(str).str.strip("$").astype(float))
    assert answer.shares({"Price": 3.1}).sum_horizontal().item() == pytest.approx(3.1)
    with pytest.raises(ac.InputError, match="knows Price only as it is written"):
        study.ask(question, model=lambda rows: (rows["Price"] == "$1.0") * 1.0)


def test_the_command_writes_each_rows_shares(customers, tmp_path):
    import lightgbm

    rows, names = customers.head(2_000), ["Usage", "Discount"]
    rows.write_csv(tmp_path / "rows.csv")
    matrix = rows.select(names).to_numpy()
    booster = lightgbm.train(
        {"objective": "binary", "verbose": -1},
        lightgbm.Dataset(matrix, rows["Renewal"].to_numpy(), feature_name=names),
        10,
    )
    booster.save_model(tmp_path / "model.txt")
    files = [str(tmp_path / name) for name in ("rows.csv", "model.txt", "shares.csv")]
    flags = ["--graph", RENEWAL_GRAPH, "--on", "Renewal", "--kind", "causal"]
    assert main(["attribution", files[0], *flags, "--model", files[1], "--out", files[2]]) == 0
    shares = pl.read_csv(files[2])
    assert shares.sum_horizontal().to_numpy() == pytest.approx(booster.predict(matrix))
    assert shares["Economy"].abs().max() > 0  # the model never reads it, but reads its effects
