"""Stored answers: every kind comes back whole, an old file still reads, and a bad one is refused."""

import datetime
import hashlib
import json
import zipfile
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import RENEWAL_BIF, RENEWAL_GRAPH
from sklearn.linear_model import LinearRegression, LogisticRegression

import askcause as ac
from askcause.core.spec import from_tagged, to_tagged
from askcause.questions import QUESTIONS

CASES = Path(__file__).parents[1] / "cases"
FORMAT_1 = CASES / "format-1" / "uplift-trees.askcause"
AS_SHOWN = {
    f"{folder}/{one['name']}": one
    for folder in ("format-1", "format-2")
    for one in map(json.loads, (CASES / folder / "as-shown.jsonl").read_text("utf-8").splitlines())
}
NETWORK = ac.Network(RENEWAL_BIF, latent=["Loyalty"])
ROWS = NETWORK.sample(5_000)
EFFECT = ac.Effect("Discount", on="Renewal", by="Profile", where={"Economy": 1})
DECISION = ac.BestAction("Discount", on="Renewal", costs={1: 5}, value=100, budget=2_000)
HIDDEN = "Usage -> Discount -> Renewal; Discount <-> Renewal"


def asked(question, graph=RENEWAL_GRAPH):
    return ac.Study(ROWS, graph).ask(question)


KINDS = {
    "effect": lambda: asked(EFFECT),
    "exact": lambda: NETWORK.ask(EFFECT),
    "sensitivity": lambda: asked(EFFECT).sensitivity(),
    "staged": lambda: asked(EFFECT, "stages { Profile Economy; Usage; Discount [randomised]; Renewal }"),
    "joint": lambda: asked(ac.Effect(["Discount", "Profile"], on="Renewal")),
    "front door": lambda: asked(
        ac.Effect("Economy", on="Renewal"), "Economy -> Discount -> Renewal; Economy <-> Renewal"
    ),
    "response": lambda: asked(ac.Response("Usage", on="Renewal", at=[0, 2])),
    "uplift": lambda: asked(ac.Uplift("Discount", on="Renewal")).policy(0.05).answer,
    "best_action": lambda: asked(DECISION),
    "exact decision": lambda: NETWORK.ask(DECISION),
    "evaluation": lambda: asked(DECISION).evaluate("Discount"),
    "what_if": lambda: asked(ac.WhatIf({"Usage": ac.Shift(plus=1, within=ac.Between(0, 4))}, on="Renewal")),
    "change": lambda: asked(
        ac.Change("Renewal", between="Usage", level=ac.Between(3, None), baseline=[0, 1])
    ),
    "bounds": lambda: asked(ac.Bounds("Discount", on="Renewal", assume="never_lowers"), HIDDEN),
    "slope": lambda: asked(ac.Effect("Discount", on="Renewal", instrument="Usage"), HIDDEN),
    "time": lambda: asked(
        ac.Effect("Discount", ac.TimeTo("Renewal", time="Usage", horizon=2)), "Discount -> Renewal"
    ),
    "mediation": lambda: asked(ac.Mediation("Profile", on="Renewal", through=["Usage", "Discount"])),
    "drivers": lambda: asked(ac.Drivers("Renewal", treatments=["Discount", "Economy"])),
    "attribution": lambda: asked(ac.Attribution("Renewal"), "Profile -> Renewal <- Discount"),
    "possible_effects": lambda: asked(
        ac.PossibleEffects("Discount", on="Renewal"), "pdag { Usage -- Discount -> Renewal <- Usage }"
    ),
    "audit": lambda: ac.Study(ROWS, "Profile -> Renewal <- Discount").audit(on="Renewal"),
    "check": lambda: ac.Study(ROWS, RENEWAL_GRAPH).check(EFFECT),
}


def rewritten(source, target, change, *, checksums=False):
    with zipfile.ZipFile(source) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    members = {name: change(name, content) for name, content in members.items()}
    if checksums:
        sums = {name: hashlib.sha256(content).hexdigest() for name, content in members.items()}
        del sums["askcause.json"]
        members["askcause.json"] = json.dumps({**json.loads(members["askcause.json"]), "sha256": sums})
    with zipfile.ZipFile(target, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return target


def test_every_kind_of_question_is_tried():
    assert QUESTIONS.keys() <= KINDS.keys()


@pytest.mark.parametrize("kind", KINDS)
def test_an_answer_comes_back_whole(kind, tmp_path):
    answer = KINDS[kind]()
    answer.save(tmp_path / "stored")
    loaded = ac.load(tmp_path / "stored")
    assert type(loaded) is type(answer)
    assert (loaded.question, loaded.to_json(), str(loaded)) == (
        answer.question,
        answer.to_json(),
        str(answer),
    )
    before, after = answer._result, loaded._result
    assert (after.graph, after.plans, after.table.schema) == (before.graph, before.plans, before.table.schema)
    assert (after.graph.stages, after.graph.randomised) == (before.graph.stages, before.graph.randomised)
    assert after.own()[0] == before.own()[0]
    assert all(frame.equals(getattr(after, name)) for name, frame in before.own()[1].items())
    loaded.save(tmp_path / "again")
    assert ac.load(tmp_path / "again").to_json() == answer.to_json()


def holds(new, old):
    """Whether `new` has all of `old`: later releases may add keys."""
    if isinstance(old, dict):
        return all(key in new and holds(new[key], part) for key, part in old.items())
    if isinstance(old, list):
        return len(new) == len(old) and all(map(holds, new, old))
    return new == old


@pytest.mark.parametrize("name", AS_SHOWN)
def test_a_kept_file_opens_whole(name, tmp_path):
    """as-shown.jsonl has each file's JSON when it was saved, and for format 1 the text of release 1.0.0."""
    answer = ac.load(CASES / f"{name}.askcause")
    assert holds(json.loads(answer.to_json()), AS_SHOWN[name]["json"])
    if "text" in AS_SHOWN[name]:
        assert str(answer) == AS_SHOWN[name]["text"]
    if name in ("format-1/audit", "format-1/response-dose", "format-2/attribution-flow"):  # these have frames
        assert answer.plot().axes
    answer.save(tmp_path / "anew")
    assert ac.load(tmp_path / "anew").to_json() == answer.to_json()


@pytest.mark.parametrize("folder", ["format-1", "format-2"])
@pytest.mark.parametrize("name", ["uplift-cells", "uplift-blanks"])
def test_a_kept_uplift_scores_rows_as_release_1_did(name, folder):
    rows, answer = (
        pl.read_csv(CASES / "format-1" / f"{name}.csv"),
        ac.load(CASES / folder / f"{name}.askcause"),
    )
    assert rows["uplift"].n_unique() > 1
    assert answer.predict(rows) == pytest.approx(rows["uplift"].to_numpy(), abs=1e-12)


@pytest.mark.parametrize("name", ["best-action", "what-if"])
def test_a_kept_scorer_predicts_as_it_did(name):
    rows = pl.read_csv(CASES / "format-2" / f"{name}.csv")
    predicted = ac.load(CASES / "format-2" / f"{name}.askcause").predict(rows)
    assert predicted.to_numpy() == pytest.approx(rows.select("^predicted .*$").to_numpy(), abs=1e-12)


@given(
    st.recursive(
        st.none()
        | st.booleans()
        | st.integers()
        | st.floats(allow_nan=False)
        | st.text()
        | st.dates()
        | st.datetimes().map(lambda moment: moment.replace(fold=0)),
        lambda inner: st.lists(inner).map(tuple) | st.dictionaries(st.text() | st.integers(), inner),
        max_leaves=6,
    )
)
def test_plain_values_keep_their_types(value):
    written = json.dumps(to_tagged(value))
    assert repr(from_tagged(json.loads(written))) == repr(value)


def test_a_file_of_format_1_still_predicts():
    """It has trees, from 2,000 simulated rows with an effect of 3 in the North where a > 0, else 0."""
    answer = ac.load(FORMAT_1)
    new = pl.DataFrame({"a": [-1.0, 1.0, 1.0], "b": ["North", "North", "West"]})
    assert answer.predict(new) == pytest.approx([0.1291667825, 3.261641844, -0.0169383272], abs=1e-9)
    assert answer.plan.adjustment == ("a", "b")
    assert answer.policy(1.5).treat(new).tolist() == [False, True, False]
    assert "The ranking is real" in answer.to_html()
    with pytest.raises(ac.InputError, match="none of the study's rows"):
        answer.predict()


def test_a_stored_uplift_scores_dates_and_blanks_alike_and_holds_no_rows(tmp_path):
    rng = np.random.default_rng(0)
    days, t, noise = rng.integers(0, 300, 1_000), rng.random(1_000) < 0.5, rng.normal(size=1_000)
    joined = [datetime.date(2020, 1, 1) + datetime.timedelta(int(day)) if day > 30 else None for day in days]
    data = pl.DataFrame({"joined": joined, "t": t, "y": t * days / 50 + noise})
    answer = ac.Study(data, "joined -> y <- t").ask(ac.Uplift("t", on="y"))
    answer.save(tmp_path / "stored")
    loaded = ac.load(tmp_path / "stored")
    assert (loaded.predict(data) == answer.predict(data)).all()
    assert str(loaded.policy(3)) == str(answer.policy(3))
    assert "joined is above 2020-0" in str(loaded.policy(3))
    assert max(frame.height for frame in loaded._result.own()[1].values()) <= 202


def test_a_custom_learner_is_not_stored(tmp_path):
    data = ROWS.with_columns(pl.col("Renewal") * 0 + pl.col("Discount") * pl.col("Profile"))
    study = ac.Study(
        data, "Profile -> Renewal <- Discount", learner=(LinearRegression(), LogisticRegression())
    )
    answer = study.ask(ac.Uplift("Discount", on="Renewal"), estimator="two_models")
    answer.save(tmp_path / "stored")
    loaded = ac.load(tmp_path / "stored")
    assert str(loaded.policy(0.5)) == str(answer.policy(0.5))
    with pytest.raises(ac.InputError, match="custom learner"):
        loaded.predict(data)


def test_an_input_is_never_written_over(tmp_path):
    ROWS.write_csv(tmp_path / "rows.csv")
    with pytest.raises(ac.InputError, match="is an input"):
        ac.Study(tmp_path / "rows.csv", RENEWAL_GRAPH).ask(EFFECT).save(tmp_path / "rows.csv")


def test_a_newer_file_says_to_upgrade(tmp_path):
    newer = rewritten(
        FORMAT_1, tmp_path / "newer", lambda _, text: text.replace(b'"format": 1', b'"format": 3')
    )
    with pytest.raises(ac.InputError, match=r"format 3.*Upgrade"):
        ac.load(newer)


def test_an_edited_file_is_refused(tmp_path):
    edited = rewritten(
        FORMAT_1, tmp_path / "edited", lambda _, text: text.replace(b"num_leaves=", b"num_leaves=9")
    )
    with pytest.raises(ac.InputError, match="has changed since it was saved"):
        ac.load(edited)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        (b"left_child=", b"left_child=99 "),
        (b"right_child=-", b"right_child="),
        (b"split_feature=", b"split_feature=7"),
        (b"max_feature_idx=", b"max_feature_idx=9"),
        (b"leaf_value=", b"leaves="),
        (b'"width": 1', b'"width": 1000000000'),
        (b'"column": 0', b'"column": 9'),
    ],
)
def test_a_broken_model_is_refused_whatever_its_checksum(tmp_path, old, new):
    def change(name, text):
        assert name != "answer.json" or old in text
        return text.replace(old, new) if name == "answer.json" else text

    with pytest.raises(ac.InputError, match="damaged"):
        ac.load(rewritten(FORMAT_1, tmp_path / "broken", change, checksums=True))


@pytest.mark.parametrize(
    "content", [b"[]", b'{"graph": {"os.system": {}}}', b"[" * 100_000, b"\xff"], ids=range(4)
)
def test_a_foreign_document_is_refused_whatever_its_checksum(tmp_path, content):
    def change(name, text):
        return content if name == "answer.json" else text

    with pytest.raises(ac.InputError, match="damaged"):
        ac.load(rewritten(FORMAT_1, tmp_path / "foreign", change, checksums=True))


def test_a_cut_or_corrupted_file_is_refused_or_reads_the_same(tmp_path):
    whole, expected = FORMAT_1.read_bytes(), ac.load(FORMAT_1).to_json()
    for at in [*range(0, len(whole) - 600, len(whole) // 30), *range(len(whole) - 600, len(whole), 17)]:
        for content in (whole[:at], whole[:at] + bytes([whole[at] ^ 0xFF]) + whole[at + 1 :]):
            (tmp_path / "bad").write_bytes(content)
            try:
                loaded = ac.load(tmp_path / "bad")
            except ac.InputError:
                continue
            assert loaded.to_json() == expected


def test_a_question_that_names_a_pandas_timestamp_is_stored(tmp_path):
    import pandas as pd

    noon, night = pd.Timestamp("2024-01-01 12:00"), pd.Timestamp("2024-01-01 23:00")
    data = pd.DataFrame({"Sent": [noon, night] * 100, "Opened": [1, 0, 0, 0] * 50})
    answer = ac.Study(data, "Sent -> Opened").ask(ac.Effect("Sent", on="Opened", level=noon))
    answer.save(tmp_path / "sent.answer")
    assert ac.load(tmp_path / "sent.answer").question == answer.question
