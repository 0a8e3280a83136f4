"""Each form's answer is the library's, and so are those of the Python and the command that it shows."""

import json
import shlex

import lightgbm
import polars as pl
import pytest

import askcause as ac
from askcause.app import records, wording
from askcause.app.columns import Reading
from askcause.app.forms import _typed, forms, question_of
from askcause.app.keeping import keep_record, read_record
from askcause.app.repeating import as_command, as_python, for_windows
from askcause.app.worker import work_in
from askcause.cli import main
from askcause.questions import QUESTIONS

GRAPH = "Age -> {Offer Bought}; Region -> Bought; Offer -> Visits -> Bought; Offer -> Bought"
EFFECT = {"treatment": "Offer", "on": "Bought"}


def spec(kind, **arguments):
    """As the page sends a range or a shift."""
    return {"$": {"kind": kind, "arguments": arguments}}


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
    (
        "effect",
        {**EFFECT, "where": {"Region": ["North", "South, far"], "Age": spec("between", low=-1, high=0)}},
    ),
    (
        "what_if",
        {
            "changes": {"Offer": "Yes", "Age": spec("shift", plus=-1, within=spec("between", low=-1)["$"])},
            "on": "Bought",
            "scores": True,
        },
    ),
    ("best_action", {**EFFECT, "costs": {"Yes": 2}, "value": 30, "budget": 500}),
    ("change", {"on": "Bought", "between": "Month", "level": spec("between", low=3), "baseline": [1, 2]}),
    ("bounds", {"treatment": "Offer", "on": "Age", "assume": "never_lowers", "limits": [-2, 2]}),
    ("mediation", {**EFFECT, "through": ["Visits"]}),
    ("drivers", {"on": "Bought", "treatments": ["Offer"], "baseline": {"Offer": "Yes"}, "rank": "impact"}),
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


def test_every_question_is_in_plain_words_with_a_control_for_each_argument():
    assert set(wording.QUESTIONS) == {title for title, _ in FILLED} == set(QUESTIONS)
    for form in forms():
        for field in form["fields"]:
            assert field["takes"] != "other", (form["title"], field["name"])
            assert {field["name"], (form["title"], field["name"])} & wording.LABELS.keys(), field


@pytest.mark.parametrize(("title", "values"), FILLED, ids=[title for title, _ in FILLED])
def test_the_python_and_the_command_repeat_the_answer(title, values, shop, tmp_path, capsys):
    asked, outcome = answered(tmp_path, shop, title, values)
    assert outcome.problem is None
    stored, names = ac.load(tmp_path / records.STORED), {}
    code = as_python(asked, tmp_path / records.GRAPH)
    assert "askcause." not in code, "only public names"
    exec(code, names)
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


@pytest.mark.parametrize("change", [None, spec("shift", times=None)])
def test_a_half_filled_field_is_named_too(change):
    with pytest.raises(ac.InputError, match="The changes to make” is only partly filled in"):
        question_of("what_if", {"changes": {"Age": change}, "on": "Bought"})


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\t.csv", r"C:\data\t.csv"),
        ("Dept=R&D", '"Dept=R&D"'),
        ("A->B|C", '"A->B|C"'),
        ('Size=5" & up', '"Size=5"" & up"'),
        ("my parts\\", '"my parts\\\\"'),
        ("", '""'),
    ],
)
def test_a_command_for_windows_quotes_what_its_shell_acts_on(word, quoted):
    assert for_windows(word) == quoted


def test_typed_arguments_are_values_and_never_code():
    assert _typed("{'A': ac.Effect('T', on='Y'), 2: [1.5]}") == {"A": ac.Effect("T", on="Y"), 2: [1.5]}
    for text in ("Unit price", "Price", "print(1)", "load('x')", "{**x}"):
        assert _typed(text) == text
