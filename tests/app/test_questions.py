"""Each form's answer is the library's, and so are those of the Python and the command that it shows."""

import json
import shlex

import lightgbm
import polars as pl
import pytest

import askcause as ac
from askcause.app import records
from askcause.app.columns import Reading
from askcause.app.forms import _typed, forms, question_of
from askcause.app.keeping import keep_record, read_record
from askcause.app.repeating import as_command, as_python
from askcause.app.worker import work_in
from askcause.cli import main
from askcause.questions import QUESTIONS

GRAPH = "Age -> {Offer Bought}; Region -> Bought; Offer -> Visits -> Bought; Offer -> Bought"
EFFECT = {"treatment": "Offer", "on": "Bought"}
FILLED = [
    ("effect", {**EFFECT, "where": {"Region": "South, far"}, "among": "all", "sensitivity": True}),
    (
        "effect",
        {
            "treatment": ["Age", "Region"],
            "on": "Bought",
            "level": [1, "South, far"],
            "baseline": [-1, "North"],
        },
    ),
    ("response", {"treatment": "Age", "on": "Bought", "at": [-1, 1], "by": ["Region"], "event": "No"}),
    ("uplift", {**EFFECT, "cost": 3, "value": 10}),
    ("mediation", {**EFFECT, "through": ["Visits"]}),
    ("drivers", {"on": "Bought", "treatments": ["Offer"]}),
    ("possible_effects", EFFECT),
    ("audit", {"on": "Bought", "model": "model.txt", "treatments": ["Age"]}),
    ("attribution", {"on": "Visits", "kind": "do"}),
    ("check", EFFECT),
]


@pytest.fixture(autouse=True)
def _without_pages(monkeypatch):
    """They are slow to draw, and the browser's test compares one."""
    monkeypatch.setattr(ac.Answer, "to_html", lambda _: "")


def answered(folder, shop, title, values, graph=GRAPH):
    shop.write_csv(data := folder / "my shop.csv")
    (folder / records.GRAPH).write_text(graph)
    if model := values.get("model") and str(folder / values["model"]):
        rows = lightgbm.Dataset(
            shop.select("Age", "Visits").to_pandas(), (shop["Bought"] == "Yes").to_numpy()
        )
        lightgbm.train({"objective": "binary", "verbose": -1, "num_threads": 1}, rows, 3).save_model(model)
    asked = records.Asked(title, values, str(data), Reading(types={"Region": "category"}), model, "", "", "")
    keep_record(folder / records.ASKED, asked)
    work_in(folder)
    return asked, read_record(folder / records.OUTCOME, records.Outcome)


def test_every_question_has_a_form():
    assert [form["title"] for form in forms()] == list(QUESTIONS)


@pytest.mark.parametrize(("title", "values"), FILLED, ids=[title for title, _ in FILLED])
def test_the_python_and_the_command_repeat_the_answer(title, values, shop, tmp_path, capsys):
    asked, outcome = answered(tmp_path, shop, title, values)
    assert outcome.problem is None
    stored, names = ac.load(tmp_path / records.STORED), {}
    exec(as_python(asked, tmp_path / records.GRAPH), names)
    assert names["answer"].to_json() == stored.to_json()
    assert outcome.finding == stored.finding
    capsys.readouterr()
    assert main([*shlex.split(as_command(asked, tmp_path / records.GRAPH))[1:], "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["rows"] == json.loads(stored.to_json())["rows"]


def test_scores_stand_beside_the_users_own_rows(shop, tmp_path):
    asked, _ = answered(tmp_path, shop, "uplift", {**EFFECT, "scores": True, "cost": 0.3})
    scores = pl.read_csv(tmp_path / records.SCORES)
    truth = ac.load(tmp_path / records.STORED).predict(asked.data)
    assert scores.select(shop.columns).equals(shop)
    assert scores["uplift"].to_list() == truth.tolist()
    assert scores["treat"].to_list() == (truth > 0.3).tolist()


def test_a_refusal_keeps_its_remedies(shop, tmp_path):
    _, outcome = answered(tmp_path, shop, "effect", EFFECT, graph := "Offer -> Bought; Offer <-> Bought")
    with pytest.raises(ac.NotIdentifiable) as refusal:
        ac.plan(ac.Effect(**EFFECT), graph)
    assert (outcome.problem, outcome.remedies) == (refusal.value.reason, refusal.value.remedies)


def test_a_missing_field_is_named_as_the_form_names_it():
    with pytest.raises(ac.InputError, match="Passing through"):
        question_of("mediation", {**EFFECT, "through": []})


def test_typed_arguments_are_values_and_never_code():
    assert _typed("{'A': ac.Effect('T', on='Y'), 2: [1.5]}") == {"A": ac.Effect("T", on="Y"), 2: [1.5]}
    for text in ("Unit price", "Price", "print(1)", "load('x')", "{**x}"):
        assert _typed(text) == text
