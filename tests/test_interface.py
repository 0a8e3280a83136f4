"""The promises of docs/reference.md. A later release may add to these lists, but never change or drop."""

import inspect
import json
import re
from operator import attrgetter
from pathlib import Path

import polars as pl
import pytest
from known import RENEWAL_BIF

import askcause as ac
from askcause.cli import main

REFERENCE = (Path(__file__).parent.parent / "docs" / "reference.md").read_text(encoding="utf-8")

CALLS = [
    "Study(data, graph=None, *, learner=None, counts=None, weights=None, cluster=None, types=None, "
    "sheet=None, encoding=None, seed=0, confidence=0.95, fit_rows=1000000, scheduler=None)",
    "Study.ask(question, *, adjust='optimal', estimator='auto', model=None)",
    "Study.audit(model=None, *, on, event=None, treatments=None)",
    "Study.check(question=None)",
    "Network(path, *, latent=(), encoding=None)",
    "Network.ask(question)",
    "Network.sample(rows, seed=0)",
    "Graph.parse(text)",
    "Graph.read(path, *, encoding=None)",
    "Graph.staged(stages, *, randomised=())",
    "Graph.plot()",
    "Graph.of(edges, *, nodes=(), latent=(), kind=None, discovered=None)",
    "Graph.save(path)",
    "plan(question, graph, *, adjust='optimal')",
    "discover(data, *, method='miic', stages=None, tiers=None, required=None, forbidden=None, columns=None, "
    "counts=None, types=None, sheet=None, encoding=None, resamples=None, seed=0)",
    "load(path)",
    "Effect(treatment, on, *, level=None, baseline=None, by=None, where=None, among='all', "
    "scale='difference', instrument=None, event=None)",
    "Response(treatment, on, *, at=None, by=None, where=None, event=None)",
    "Uplift(treatment, on, *, level=None, baseline=None, context=None, event=None)",
    "Mediation(treatment, on, *, through, level=None, baseline=None, event=None)",
    "Drivers(on, *, treatments=None, baseline=None, rank='effect', event=None)",
    "Attribution(on, *, kind='do', event=None)",
    "PossibleEffects(treatment, on, *, level=None, baseline=None, event=None)",
    "BestAction(treatment, on, *, costs=None, value=1, budget=None, context=None, at=None, baseline=None, "
    "event=None)",
    "WhatIf(changes, on, *, by=None, where=None, event=None)",
    "Change(on, *, between, level=None, baseline=None, event=None)",
    "Bounds(treatment, on, *, level=None, baseline=None, assume=None, limits=None, event=None)",
    "TimeTo(ended, *, time, horizon, measure='risk', ongoing=None)",
    "Shift(*, plus=0, times=1, within=None)",
    "Between(low=None, high=None)",
    "report(answers, *, title=None, labels=None)",
    "read_model(path, *, missing=None)",
]
OTHER_NAMES = {"Answer", "Plan", "AskcauseError", "InputError", "NotIdentifiable"}

# In the lists below, a bar parts members that may hold spaces, and a space parts plain names.
EVERY_ANSWER = (
    "question | finding | table | warnings | method | readings | plot() | to_text(*, warnings=True) | "
    "to_json() | to_html() | save(path)"
)
READING = "types=None, sheet=None, encoding=None"
OWN_MEMBERS = {
    "effect": "plan | estimate | interval | curves | first_stage | sensitivity(against=None)",
    "sensitivity": "plan | estimate | interval | robustness_value | benchmarks",
    "response": f"plan | estimate | interval | best(goal='highest') | predict(data=None, *, {READING})",
    "best_action": "plan | estimate | interval | personalised | rules | evaluate(assignment) | "
    f"choose(data=None, *, budget=None, counts=None, {READING}) | predict(data=None, *, {READING}) | "
    f"cheapest(data, goal, *, {READING})",
    "evaluation": "plan | estimate | interval | gap | gap_interval",
    "what_if": f"plan | estimate | interval | predict(data=None, *, {READING})",
    "change": "estimate | interval | totals | moves",
    "bounds": "plan | estimate | interval | bounds | sharp | steps",
    "mediation": "plan | estimate | interval",
    "uplift": f"plan | predict(data=None, *, {READING}) | policy(cost, value=1)",
    "drivers": "plans",
    "possible_effects": "plans",
    "attribution": f"plans | shares(rows=None, *, part='total', {READING}) | waterfall(row) | "
    "plot_graph() | to_shap(rows=None)",
    "audit": "plans | verdicts | to_summary()",
    "check": "",
}
OTHER_MEMBERS = {
    "study": "graph",
    "network": "graph",
    "policy": f"cost | value | share | rules | agreement | gains | answer | treat(data=None, *, {READING})",
    "plan": "question | route | method | adjustment | covariates | mediators | context | stages | features | "
    "formula | roles | reasons | paths | assumptions | warnings | alternatives(limit=10) | plot()",
    "graph": "nodes | edges | observed | latent | kind | parents | children | discovered | warnings | "
    "stages | randomised | removed",
    "edge": "a | symbol | b | stability",
    "warning": "code | message",
    "refusal": "reason | remedies",
    "report": "to_html() | save(path)",
}

SHARED_FLAGS = (
    "data graph latent counts weights cluster types sheet encoding seed confidence fit-rows scheduler "
    "json report plot save"
)
TIME_FLAGS = "time horizon measure ongoing"
QUESTION_FLAGS = {
    "effect": "treatment on level baseline event by where among scale instrument sensitivity "
    f"adjust estimator {TIME_FLAGS}",
    "response": f"treatment on at event by where adjust estimator out {TIME_FLAGS}",
    "uplift": f"treatment on level baseline event context cost value adjust estimator out {TIME_FLAGS}",
    "best-action": "treatment on costs value budget context at baseline event evaluate adjust out "
    + TIME_FLAGS,
    "what-if": f"changes within on by where event adjust out {TIME_FLAGS}",
    "change": "new on between level baseline event",
    "bounds": "treatment on level baseline assume limits event adjust",
    "mediation": "treatment on through level baseline event adjust",
    "drivers": f"on treatments baseline rank event adjust estimator {TIME_FLAGS}",
    "possible-effects": "treatment on level baseline event adjust estimator",
    "attribution": "on kind model missing event out",
    "audit": "on model missing treatments event",
    "check": "treatment on",
}
OTHER_FLAGS = {
    "demo": "report json",
    "open": "graph folder port no-browser",
    "plan": "graph latent encoding treatment on by where through instrument adjust alternatives json plot",
    "predict": "out cost value budget goal counts types sheet encoding",
    "report": "out title labels",
    "discover": "out stages tiers required forbidden method resamples seed columns counts types sheet "
    "encoding",
    "simulate": "rows out latent encoding seed",
    "paper": "out quick",
}

ANSWER_KEYS = "format question finding plan plans rows warnings event confidence exact method readings facts"
PLAN_KEYS = "route adjustment features mediators formula reasons roles assumptions"
EFFECT_KEYS = "treatment level baseline estimate std_error conf_low conf_high n"
ROW_KEYS = {
    "effect": f"{EFFECT_KEYS} mean_level mean_baseline",
    "sensitivity": f"{EFFECT_KEYS} mean_level mean_baseline bias_scale "
    "robustness_value robustness_of_interval",
    "response": f"{EFFECT_KEYS} band_low band_high",
    "mediation": f"{EFFECT_KEYS} term",
    "uplift": f"{EFFECT_KEYS} fifth predicted",
    "drivers": f"{EFFECT_KEYS} note",
    "possible_effects": f"{EFFECT_KEYS} assuming mean_level mean_baseline",
    "attribution": "variable estimate std_error",
    "audit": f"{EFFECT_KEYS} shap importance model_effect verdict reason among",
    "best_action": f"{EFFECT_KEYS} share cost",
    "evaluation": f"{EFFECT_KEYS} share cost",
    "what_if": "estimate std_error conf_low conf_high n mean_now mean_then",
    "change": "variable estimate std_error conf_low conf_high",
    "bounds": f"{EFFECT_KEYS} bound_low bound_high",
    "check": "x y given p_value strength violated",
}
FACT_KEYS = {
    "uplift": "average top_less_bottom policy",
    "sensitivity": "benchmarks",
    "attribution": "base",
    "best_action": "gain personalised rules",
    "evaluation": "gain gap",
    "bounds": "sharp steps",
}


@pytest.fixture(scope="module")
def objects():
    """One of each thing that a user can get hold of."""
    network = ac.Network(RENEWAL_BIF, latent=["Loyalty"])
    table = network.sample(3000)
    study = ac.Study(table, network.graph)
    effect = study.ask(ac.Effect("Discount", on="Renewal"))
    policy = study.ask(ac.Uplift("Discount", on="Renewal")).policy(0.05)
    doses = {"Dose": [row / 7 for row in range(200)], "Gain": [row % 13 for row in range(200)]}
    decision = study.ask(ac.BestAction("Discount", on="Renewal", costs={1: 0.05}))
    return {
        "best_action": decision,
        "evaluation": decision.evaluate("Discount"),
        "what_if": study.ask(ac.WhatIf({"Discount": 1}, on="Renewal")),
        "change": study.ask(ac.Change("Renewal", between="Economy")),
        "bounds": study.ask(ac.Bounds("Discount", on="Renewal")),
        "report": ac.report([effect]),
        "effect": effect,
        "sensitivity": effect.sensitivity(),
        "response": ac.Study(pl.DataFrame(doses), "Dose -> Gain").ask(ac.Response("Dose", on="Gain")),
        "mediation": study.ask(ac.Mediation("Usage", on="Renewal", through="Discount", level=4)),
        "uplift": policy.answer,
        "drivers": study.ask(ac.Drivers("Renewal")),
        "possible_effects": study.ask(ac.PossibleEffects("Discount", on="Renewal")),
        "attribution": study.ask(ac.Attribution("Renewal")),
        "audit": study.audit(on="Renewal"),
        "check": study.check(),
        "study": study,
        "network": network,
        "policy": policy,
        "plan": effect.plan,
        "graph": network.graph,
        "edge": network.graph.edges[0],
        "warning": ac.Graph.parse("A -> B -- C").warnings[0],
        "refusal": ac.NotIdentifiable("No."),
    }


def call(name, function):
    """As CALLS writes it: without `self` or annotations."""
    parameters = inspect.signature(function).parameters.values()
    bare = [one.replace(annotation=one.empty) for one in parameters if one.name != "self"]
    return f"{name}{inspect.Signature(bare)}"


def members(thing):
    found = {name: inspect.getattr_static(thing, name) for name in dir(thing) if not name.startswith("_")}
    return {call(name, member) if inspect.isfunction(member) else name for name, member in found.items()}


def promised(*lists):
    return {name for text in lists for name in text.split(" | ") if name}


def keys(text):
    names = set(text.split())
    assert not {name for name in names if f"`{name}`" not in REFERENCE}
    return names


def test_exported_names():
    assert set(ac.__all__) == {re.match(r"\w+", text)[0] for text in CALLS} | promised(*OTHER_NAMES)
    assert issubclass(ac.InputError, ac.AskcauseError)
    assert issubclass(ac.NotIdentifiable, ac.AskcauseError)


@pytest.mark.parametrize("text", CALLS, ids=lambda text: text.partition("(")[0])
def test_signatures(text):
    name = text.partition("(")[0]
    assert call(name, attrgetter(name)(ac)) == text


@pytest.mark.parametrize("kind", OWN_MEMBERS)
def test_an_answer_shows_only_its_public_members(objects, kind):
    assert isinstance(objects[kind], ac.Answer)
    assert members(objects[kind]) == promised(EVERY_ANSWER, OWN_MEMBERS[kind])


@pytest.mark.parametrize("kind", OTHER_MEMBERS)
def test_members_of_other_objects(objects, kind):
    assert members(objects[kind]) >= promised(OTHER_MEMBERS[kind])


def helped(capsys, monkeypatch, *command):
    """The first cell of each line of a help page."""
    monkeypatch.setenv("COLUMNS", "300")
    assert main([*command, "--help"]) == 0
    return re.findall(r"^[│|] [ *]{0,3}(\S.*?)  ", capsys.readouterr().out, re.MULTILINE)


def test_commands(capsys, monkeypatch):
    listed = {cell for cell in helped(capsys, monkeypatch) if not cell.startswith("-")}
    assert listed == {*QUESTION_FLAGS, *OTHER_FLAGS}


@pytest.mark.parametrize(("command", "own"), (QUESTION_FLAGS | OTHER_FLAGS).items())
def test_flags(command, own, capsys, monkeypatch):
    shared = SHARED_FLAGS.split() if command in QUESTION_FLAGS else []
    found = re.findall(r"--([\w-]+)", " ".join(helped(capsys, monkeypatch, command)))
    assert set(found) == {*own.split(), *shared}


@pytest.mark.parametrize("kind", ROW_KEYS)
def test_json_of_an_answer(objects, kind):
    document = json.loads(objects[kind].to_json())
    assert set(document) == keys(ANSWER_KEYS)
    assert document["format"] == 1
    assert document["question"]["kind"] == {"sensitivity": "effect", "evaluation": "best_action"}.get(
        kind, kind
    )
    assert set(document["rows"][0]) == keys(f"group {ROW_KEYS[kind]}")
    assert set(objects[kind].table.columns) == keys(ROW_KEYS[kind])
    assert set(document["facts"]) >= keys(FACT_KEYS.get(kind, ""))
    for plan in filter(None, [document["plan"], *document["plans"].values()]):
        assert set(plan) == keys(PLAN_KEYS)


def planned(capsys, graph):
    status = main(["plan", "--graph", graph, "--treatment", "B", "--on", "C", "--json"])
    return status, json.loads(capsys.readouterr().out)


def test_json_of_a_plan(capsys):
    status, document = planned(capsys, "A -> B -- C")
    assert status == 0
    assert set(document) == keys("format question plan warnings")
    assert set(document["plan"]) == keys(f"{PLAN_KEYS} alternatives")
    assert set(document["warnings"][0]) == keys("code message")


@pytest.mark.parametrize(
    ("graph", "expected", "kind"), [("A -> B", 2, "input"), ("B -> C; B <-> C", 3, "not_identifiable")]
)
def test_json_and_status_of_a_refusal(capsys, graph, expected, kind):
    status, document = planned(capsys, graph)
    assert (status, document["error"]["kind"]) == (expected, kind)
    assert set(document) == keys("format error")
    assert set(document["error"]) == keys("kind message remedies")


@pytest.mark.parametrize("name", ["answer.askcause", "answer.json", "model.bin", "answer"])
def test_an_answer_is_stored_under_the_users_name(objects, tmp_path, name):
    objects["effect"].save(tmp_path / name)
    assert ac.load(tmp_path / name).estimate == objects["effect"].estimate
