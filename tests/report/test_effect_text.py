import datetime
import json

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from known import RENEWAL_BIF
from simulated import CONFOUNDED, strata

from askcause import Effect, Graph, InputError, Mediation, Network, Response, Study, Uplift
from askcause.core.notices import Notice
from askcause.core.words import inert, label
from askcause.report.tables import MOST_ROWS, text_table

NO_BOUNDS = {"std_error": None, "conf_low": None, "conf_high": None}


def test_the_finding_says_what_was_compared_both_levels_and_the_interval(answer):
    assert answer().finding == (
        "Setting Discount to 1 rather than 0 raises the probability that Renewal is 1 by 6.5 percentage "
        "points (95% interval 4.1 to 8.9), from 50.4% to 56.9%."
    )


def test_a_mean_is_not_read_in_percentage_points(answer):
    row = {"estimate": -3.44, "conf_low": -4.5, "conf_high": -2.4, "mean_level": 1.7, "mean_baseline": 5.14}
    finding = answer(row, event=None, confidence=0.9).finding
    assert "lowers the mean of Renewal by 3.44 (90% interval 2.40 to 4.50), from 5.140 to 1.700" in finding


@pytest.mark.parametrize(
    ("scale", "row"),
    [
        ("difference", {"conf_low": -0.01}),
        ("difference", {"estimate": 0.0, **NO_BOUNDS}),
        ("ratio", {"estimate": 1.1, "conf_low": 0.9, "conf_high": 1.3}),
        ("odds_ratio", {"estimate": 0.8, "conf_low": 0.6, "conf_high": 1.1}),
    ],
)
def test_no_direction_is_claimed_when_the_interval_allows_no_effect(answer, scale, row):
    finding = answer(row, question=Effect("Discount", on="Renewal", scale=scale)).finding
    assert "no clear effect" in finding
    assert "raises" not in finding
    assert "lowers" not in finding


def test_a_ratio_under_one_lowers(answer):
    row = {"estimate": 0.8, "conf_low": 0.7, "conf_high": 0.9, "mean_level": 0.4, "mean_baseline": 0.5}
    finding = answer(row, question=Effect("Discount", on="Renewal", scale="ratio")).finding
    assert "lowers the probability that Renewal is 1 by a ratio of 0.800 (95% interval 0.700" in finding


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ({"where": {"Profile": 0}}, "Where Profile is 0, setting"),
        ({"among": "treated"}, "Among those for whom Discount really was 1, setting"),
        ({"among": "overlap"}, "Among those who could well have had either value, setting"),
    ],
)
def test_the_finding_names_its_population(answer, options, start):
    assert answer(question=Effect("Discount", on="Renewal", **options)).finding.startswith(start)


def test_an_instrument_speaks_only_for_those_it_moves(answer):
    question = Effect("T", on="Y", instrument="Z")
    found = answer(
        {"mean_level": None, "mean_baseline": None}, question=question, graph="Z -> T -> Y; T <-> Y"
    )
    assert found.finding.startswith("For those whose T is moved by Z")
    assert "mean_level" not in str(found)
    assert len(found.plot().axes) == 1


def test_missing_bounds_are_said_and_are_null_in_json(answer):
    found = answer(NO_BOUNDS)
    assert "(no interval)" in found.finding
    assert found.interval == (None, None)
    assert json.loads(found.to_json())["rows"][0]["conf_low"] is None


@pytest.mark.parametrize("code", ["overlap", "weak_instrument", "impossible_mean"])
def test_a_finding_quoted_alone_carries_the_warnings_that_can_overturn_it(answer, code):
    assert "Be careful" in answer(warnings=(Notice(code, "Thin."),)).finding


@pytest.mark.parametrize(
    "question", [Uplift("T", on="Y"), Response("T", on="Y"), Mediation("T", on="Y", through="M")]
)
def test_so_does_that_of_any_question_about_one_treatment(question):
    table = strata().filter((pl.col("X") > 0) | (pl.col("T") == 0)).with_columns(M=pl.col("Y").rank() % 2)
    assert "Be careful" in Study(table, f"{CONFOUNDED}; T -> M -> Y").ask(question).finding


def test_no_causal_path_is_credited_to_the_graph(answer):
    finding = answer({"estimate": 0.0}, question=Effect("Visits", on="Renewal")).finding
    assert "no effect on Renewal" in finding
    assert "from the graph alone" in finding


def test_many_rows_are_told_by_their_ends(answer):
    rows = [{"Usage": usage, "estimate": usage / 100, "conf_low": usage / 100 - 0.015} for usage in range(5)]
    found = answer(*rows, question=Effect("Discount", on="Renewal", by="Usage"))
    assert "to +4.0 percentage points (Usage is 4" in found.finding
    assert "clear in 3 of the 5 rows" in found.finding
    with pytest.raises(InputError, match="5 rows"):
        _ = found.estimate


def test_exact_and_joint_findings():
    network = Network(RENEWAL_BIF)
    by_profile = network.ask(Effect("Discount", on="Renewal", by="Profile")).finding
    assert "by 10.0 percentage points" in by_profile
    assert "Where Profile is 1, it leaves the outcome unchanged." in by_profile
    joint = network.ask(Effect(["Discount", "Usage"], on="Renewal", level=(1, 2), baseline=(0, 0)))
    assert joint.finding.startswith("Setting Discount and Usage to (1, 2) rather than (0, 0)")
    assert json.loads(joint.to_json())["rows"][0]["level"] == [1, 2]


def test_fifty_confounders_take_a_few_lines(answer):
    names = [f"c{number}" for number in range(50)]
    graph = Graph.of([("T", "Y"), *((name, end) for name in names for end in "TY")])
    text = str(answer(question=Effect("T", on="Y"), graph=graph))
    assert len(text.splitlines()) < 25
    assert set(names) <= set(text.replace(",", " ").replace(".", " ").split())


def test_json_is_strict_and_keeps_groups_apart(answer):
    day = datetime.date(2024, 1, 31)
    found = answer(
        {"Profile": day, "n": float("inf")},
        question=Effect("Discount", on="Renewal", by="Profile"),
        warnings=(Notice("overlap", "Thin."),),
    )
    document = json.loads(found.to_json(), parse_constant=pytest.fail)
    assert document["format"] == 1
    assert (
        document["question"].items() >= {"kind": "effect", "treatment": "Discount", "on": "Renewal"}.items()
    )
    assert document["plan"]["adjustment"] == ["Profile", "Usage"]
    assert document["rows"][0].items() >= {"group": {"Profile": "2024-01-31"}, "estimate": 0.065}.items()
    assert "Profile" not in document["rows"][0]
    assert document["rows"][0]["n"] is None
    assert document["warnings"] == [{"code": "overlap", "message": "Thin."}]


def test_odd_names_reach_a_terminal_as_text(odd_answer):
    for text in (str(odd_answer), odd_answer.to_json()):
        assert "[bold]" in text
        assert all(line.isprintable() for line in text.split("\n"))


def test_a_table_rounds_estimates_to_their_error_and_never_a_group():
    frame = pl.DataFrame({"dose": [0.12345], "estimate": [1794.34], "std_error": [671.0], "note": [None]})
    assert text_table(frame).split() == [
        "dose",
        "estimate",
        "std_error",
        "-" * 7,
        "-" * 8,
        "-" * 9,
        "0.12345",
        "1,794",
        "671",
    ]


def test_a_wide_table_folds_its_longest_text_and_loses_none():
    contrast = "Credit card (automatic) vs Bank transfer (automatic)"
    numbers = {f"number {place}".rjust(20, "_"): [1, 2] for place in range(3)}
    _, _, *lines = text_table(pl.DataFrame({"contrast": [contrast, "short"], **numbers})).splitlines()
    assert [len(line) <= 100 for line in lines] == [True] * 3
    assert " ".join(line[:34].strip() for line in lines) == f"{contrast} short"


def test_a_long_table_says_what_it_leaves_out():
    assert "7 more rows" in text_table(pl.DataFrame({"x": range(MOST_ROWS + 7)}))


@given(st.text(st.characters()))
def test_any_text_becomes_one_line_and_a_label_that_fits(text):
    assert len(inert(text).splitlines()) <= 1
    assert "\x1b" not in inert(text)
    lines = label(text, 12, 3).split("\n")
    assert len(lines) <= 3
    assert max(map(len, lines)) <= 13
