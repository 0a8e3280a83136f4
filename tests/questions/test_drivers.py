import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import DISCOUNT_EFFECT, RENEWAL_BIF
from networks import random_network, with_random_tables

import askcause as ac
from askcause.data import Table


@pytest.fixture(scope="module")
def renewal():
    return ac.Network(RENEWAL_BIF, latent=["Loyalty"])


def by_row(answer, column="estimate"):
    return {(row["treatment"], row["level"]): row[column] for row in answer.table.to_dicts()}


def by_name(answer, column):
    return dict(answer.table.select("treatment", column).rows())


def test_every_variable_gets_its_own_effect_from_one_reading(renewal, monkeypatch):
    readings, typed = [], Table._typed
    monkeypatch.setattr(Table, "_typed", lambda *given: readings.append(given) or typed(*given))
    answer = ac.Study(renewal.sample(400_000), renewal.graph).ask(ac.Drivers("Renewal"))
    assert by_row(answer) == pytest.approx(by_row(renewal.ask(ac.Drivers("Renewal"))), abs=0.008)
    assert len(readings) == 1
    assert answer.table["estimate"].abs().is_sorted(descending=True)
    assert answer.table.row(-1)[:7] == ("Visits", 1, 0, 0, 0, 0, 0)
    assert answer.plans["Discount"].adjustment == ("Profile", "Usage")
    assert "Visits has no causal path" in answer.finding


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 10_000))
def test_each_row_is_exact_or_says_why_not(seed):
    network = random_network(seed, most_states=3)
    answer = ac.Study(network.counts(), network.graph, counts="rows").ask(ac.Drivers("V4"))
    truth = by_row(network.ask(ac.Drivers("V4")))
    assert by_row(answer).keys() == truth.keys()
    for row in answer.table.to_dicts():
        if row["estimate"] is None:
            assert row["note"]
            with pytest.raises(ac.NotIdentifiable):
                ac.plan(ac.Effect(row["treatment"], "V4"), network.graph)
        else:
            assert row["estimate"] == pytest.approx(truth[row["treatment"], row["level"]], abs=1e-5)


def test_one_variables_trouble_stops_no_other(renewal):
    rows = renewal.sample(60_000)
    random = np.random.default_rng(0)
    rows = rows.with_columns(
        Same=1,
        Town=pl.Series(random.integers(150, size=rows.height)).cast(pl.String) + "ville",
        Ticket=pl.format("t{}", pl.int_range(pl.len())),
        Mood=pl.Series(random.integers(2, size=rows.height)),
    )
    graph = """Usage -> Discount -> Renewal <- Usage; Same -> Usage; Town -> Usage; Ticket -> Usage
        Mood -> Usage; Mood <-> Usage"""
    answer = ac.Study(rows, graph).ask(ac.Drivers("Renewal"), adjust="minimal")
    estimates, notes = by_name(answer, "estimate"), by_name(answer, "note")
    assert estimates["Discount"] == pytest.approx(DISCOUNT_EFFECT, abs=0.015)
    troubles = {"Same": "in every row", "Town": "150 ways", "Ticket": "identifier", "Mood": "hidden cause"}
    for name, words in troubles.items():
        assert estimates[name] is None
        assert words in notes[name]
        assert name in answer.warnings[-1].message
    assert "identifier" in answer.to_html()


def test_only_the_level_that_lacks_a_comparison_is_marked():
    network = with_random_tables([("Z", "T"), ("Z", "Y"), ("T", "Y")], sizes={"T": 3})
    rows = network.sample(4_000).filter((pl.col("T") != 2) | (pl.col("Z") == 0))
    answer = ac.Study(rows, network.graph).ask(ac.Drivers("Y", treatments=["T"]))
    notes = by_row(answer, "note")
    assert notes["T", 1] is None
    assert "T = 2 are all but absent where Z = 1" in notes["T", 2]
    [warning] = answer.warnings
    assert (warning.code, warning.message[:6]) == ("overlap", "For T,")


def test_an_interval_that_may_miss_neither_ranks_a_level_nor_judges_a_model():
    rows = pl.DataFrame({"T": [0, 0, 1, 1, 2, 2], "Y": [0, 1] * 3, "n": [500, 500, 400, 600, 98, 2]})
    study = ac.Study(rows, "T -> Y", counts="n")
    answer = study.ask(ac.Drivers("Y"))
    assert "2 events in 100" in by_row(answer, "note")["T", 2]
    assert answer.finding.startswith("The largest clear effect is that of T: setting it to 1 ")
    audit = study.audit(lambda f: 0.5 + 0.2 * f["T"], on="Y")
    assert by_row(audit, "verdict")["T", 2] == "inconclusive"
    assert "2 events in 100" in by_row(audit, "reason")["T", 2]


def test_a_zero_that_the_table_disputes_is_not_stated_as_certain():
    rows = pl.DataFrame({"T": [0, 0, 1, 1], "Y": [0, 1] * 2, "n": [800, 200, 200, 800]})
    study = ac.Study(rows, "T; Y", counts="n")
    for answer in study.ask(ac.Drivers("Y")), study.audit(on="Y"):
        assert "the table contradicts the graph" in answer.finding
    peers = ac.Study(rows.with_columns(A=0), "stages { A; T Y }", counts="n").ask(ac.Drivers("Y"))
    assert by_name(peers, "note")["T"] in " ".join(str(peers).split())


def test_like_warnings_are_few_and_name_every_variable():
    names = [f"V{i}" for i in range(6)]
    rows = pl.DataFrame(np.random.default_rng(0).integers(2, size=(3_000, 7)), schema=[*names, "Y"])
    rows = rows.with_columns(pl.when(pl.int_range(pl.len()) % 50 != i).then(n) for i, n in enumerate(names))
    answer = ac.Study(rows, "; ".join(f"{name} -> Y" for name in names)).ask(
        ac.Drivers("Y"), adjust="minimal"
    )
    assert 0 < len(answer.warnings) <= 3
    assert all(name in " ".join(map(str, answer.warnings)) for name in names)


def test_an_exact_answer_is_shown_without_doubt(renewal):
    answer = renewal.ask(ac.Drivers("Renewal"))
    assert "Usage: setting it to 4 rather than 0 raises" in answer.finding
    assert "interval" not in answer.to_text()
    assert answer.to_html().count("<figure") == 3
    assert json.loads(answer.to_json())["exact"]


@pytest.mark.parametrize(
    ("question", "options", "words"),
    [
        (ac.Drivers("Renewl"), {}, "Did you mean 'Renewal'"),
        (ac.Drivers("Renewal", treatments=["Loyalty"]), {}, "latent"),
        (ac.Drivers("Renewal", event=7), {}, "no value 7"),
        (ac.Drivers("Renewal"), {"adjust": ["Usage"]}, "set of its own"),
    ],
)
def test_a_mistake_in_the_question_is_refused_outright(renewal, question, options, words):
    with pytest.raises(ac.InputError, match=words):
        ac.Study(renewal.sample(500), renewal.graph).ask(question, **options)


def test_an_estimate_with_no_interval_is_never_called_clear():
    x, y = np.random.default_rng(0).normal(size=(2, 1_200))
    rows = pl.DataFrame({"Town": np.arange(1_200) % 40, "X": x, "Y": y}).with_columns(T=pl.col("Town") == 0)
    one_town = ac.Study(rows, "T -> Y", cluster="Town").ask(ac.Drivers("Y"))
    assert one_town.finding.startswith("No variable is shown to move the mean of Y. T cannot be ranked")
    biased = ac.Study(rows, "T -> Y <- X").ask(ac.Drivers("Y", treatments="T"), estimator="pdp")
    assert biased.finding.startswith("The largest effect is that of T")
