"""What a manager reads: advice, sureness, labels and one unit."""

import re
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from known import RENEWAL_BIF
from pages import Page

import askcause as ac
from askcause.cli import main
from askcause.core.labels import Labels
from askcause.core.notices import Notice
from askcause.examples.subscribers import subscribers
from askcause.report import page as pages
from askcause.report.brief import Bar, Chart
from askcause.report.cautions import without_arguments
from askcause.report.chart import drawn

LABELS = {"Discount": "Price cut", "Renewal": "Staying on", "Usage": "Hours of use"}
UNCLEAR = {"estimate": 0.01, "conf_low": -0.02, "conf_high": 0.04}


@pytest.fixture
def read(monkeypatch):
    """The page without its figures, which are slow to draw."""
    monkeypatch.setattr(pages.Part, "pictures", lambda *_, **__: [])
    return lambda answers, **options: Page(ac.report(answers, **options).to_html())


@pytest.fixture(scope="module")
def network():
    return ac.Network(RENEWAL_BIF)


@pytest.fixture(scope="module")
def subscribed():
    return ac.Study(subscribers(2000), "stages { Age Channel; Plan; Cancelled }")


def test_it_opens_with_advice_counts_and_sureness(answer, read):
    opening = read(answer()).shown.partition("What was found")[0]
    assert "Setting Discount to 1 rather than 0 raises the chance of Renewal." in opening
    # 6,500 rows times 0.065, 0.041 and 0.089
    assert "about 420 more cases of Renewal among these 6,500 (likely 270 to 580)" in opening
    assert "Clear, if its assumptions hold" in opening


def test_a_fall_is_counted_as_fewer(answer, read):
    fall = {"estimate": -0.054, "conf_low": -0.07, "conf_high": -0.04, "n": 1470}
    told = "about 79 fewer with Renewal “Left” among these 1,470 (likely 59 to 100)"
    assert told in read(answer(fall, event="Left")).shown


def test_nothing_is_counted_where_the_rows_are_not_those_of_the_effect(answer, read):
    assert (
        "among these" not in read(answer(question=ac.Effect("Discount", on="Renewal", among="treated"))).shown
    )
    assert "in every 6,500" in read(answer(method=("Rows carry survey weights.",))).shown


def test_an_unclear_effect_advises_no_action(answer, read):
    shown = read(answer(UNCLEAR)).shown
    assert "Do not count on Discount" in shown
    assert "Not settled" in shown
    assert "cases of" not in shown


def test_one_clear_group_in_twenty_is_not_called_clear(answer, read):
    question = ac.Effect("Discount", on="Renewal", by="Economy")
    others = [UNCLEAR | {"Economy": group} for group in range(1, 20)]
    barely = {"Economy": 0, "estimate": 0.033, "conf_low": 0.003, "conf_high": 0.063}
    assert "Not settled" in read(answer(barely, *others, question=question)).shown
    assert "Clear" in read(answer(barely, question=question)).shown
    shown = read(answer({"Economy": 0}, *others, question=question)).shown
    assert "raises the chance of Renewal where Economy is 0, with no clear effect elsewhere" in shown
    assert "Clear" in shown


def test_levels_that_pull_apart_are_told_apart(answer, read):
    lower = {"level": 2, "estimate": -0.1, "conf_low": -0.12, "conf_high": -0.08, "mean_level": 0.404}
    shown = read(answer({}, lower, UNCLEAR | {"level": 3})).shown
    assert "Setting Discount to 1 rather than 0 raises the chance of Renewal. Setting Discount to 2" in shown
    assert "40.4% with all at 2, against 50.4% with all at 0: about 650 fewer cases" in shown


def test_an_outcome_in_money_has_a_total_and_another_mean_has_none(answer, read):
    rise = {"estimate": 13.14, "conf_low": 9.97, "conf_high": 16.3, "mean_level": 1240.5, "mean_baseline": -2}
    shown = read(answer(rise, event=None, readings={"Renewal": "numbers; in $"})).shown
    assert "about $85,000 more Renewal among these 6,500 (likely $65,000 to $110,000)" in shown
    assert "by $13.14 (95% interval $9.97 to $16.30), from -$2.00 to $1,240" in shown
    assert "among these" not in read(answer(event=None, readings={"Renewal": "numbers; in kg"})).shown


def test_an_outcome_that_takes_time_is_counted_by_its_horizon_or_measured_in_its_unit(subscribed, read):
    def shown(**measure):
        on = ac.TimeTo("Cancelled", time="Months", horizon=18, **measure)
        return read(subscribed.ask(ac.Effect("Plan", on=on, level="Annual", baseline="Monthly"))).shown

    assert "fewer cases of Cancelled by month 18 among these 2,000" in shown()
    assert re.search(r"would be [\d.]+ months with .* by [\d.]+ months \(95%", shown(measure="time"), re.S)


def test_stages_are_spelled_out_for_the_reader_to_dispute(subscribed, read):
    shown = read(subscribed.ask(ac.Drivers("Cancelled", treatments=["Plan", "Age"]))).shown
    assert "in this order: Age and Channel; then Plan; then Cancelled." in shown


def test_a_labelled_outcome_is_a_phrase_in_the_finding_too(answer, read):
    shown = read(answer(), labels=LABELS).shown
    assert "raises the chance of Staying on by 6.5 percentage points" in shown
    assert "Staying on is 1" not in shown


def test_an_experiment_is_called_one(answer, read):
    assert "comes from an experiment" in read(answer(graph="stages { Discount [randomised]; Renewal }")).shown
    assert "experiment" not in read(answer()).shown


def test_a_grave_warning_overrules_a_clear_interval_and_names_no_argument(answer, read):
    message = 'Rows with Discount = 1 are all but absent where Usage = 0. Pass among="overlap" (--among).'
    page = read(answer(warnings=(Notice("overlap", message),)), labels=LABELS)
    assert "Doubtful" in page.shown
    assert "all but absent where Hours of use = 0" in page.shown
    assert "among=" not in page.shown
    assert message in page.text


def test_a_warning_without_plain_words_loses_only_its_advice_to_programmers():
    message = "Age has 3 blanks. Pass types={'Age': 'number'}. Or use --types. They were left out."
    assert without_arguments(message) == "Age has 3 blanks. They were left out."


@pytest.mark.parametrize(
    ("question", "event", "cells"),
    [
        (None, 1, "estimate (points)|std_error (points)|95% interval (points)|n|mean_level (%)"),
        (None, 1, "|6.5|1.2|4.1 to 8.9|6,500|56.90|50.40|"),
        (None, None, "|0.065|0.012|0.041 to 0.089|6,500|0.5690|0.5040|"),
        (ac.Effect("Discount", on="Renewal", scale="ratio"), 1, "|0.065|0.012|0.041 to 0.089|6,500|56.90|"),
    ],
)
def test_the_table_is_in_the_unit_of_the_finding(answer, read, question, event, cells):
    assert cells in read(answer(question=question, event=event)).tabled


def test_labels_reach_sentences_pictures_and_tables(network):
    answers = [
        network.ask(ac.Effect("Discount", on="Renewal", by="Economy")),
        network.ask(ac.Drivers("Renewal", treatments=["Discount", "Usage"])),
    ]
    labels = LABELS | {"Economy": "Market"}
    page = Page(ac.report(answers, labels=labels, title="Q3 & after").to_html())
    for part in (page.shown, page.drawn, page.tabled):
        assert not [name for name in labels if name in part]
        assert all(words in part for words in ("Price cut", "Market", "Hours of use"))
    assert "Q3 & after" in page.shown
    assert "ac.Drivers(on='Renewal'" in page.text
    assert "Price cut" not in answers[0].plot().get_suptitle()


def test_labels_and_titles_stay_text(answer):
    odd = "<script>x()</script> $a^$ {{7*7}} \\1"
    page = Page(ac.report(answer(), title=odd, labels={"Discount": odd}).to_html())
    assert "script" not in page.tags
    assert page.shown.count(odd) > 3
    assert "$a^$" in page.drawn


@pytest.mark.parametrize(
    ("words", "text", "expected"),
    [
        (
            {"Age": "Age in years"},
            "Age, Age in years, Age2, Age band",
            "Age in years, Age in years, Age2, Age band",
        ),
        ({"X": "Y", "Y": "X"}, "X on Y", "Y on X"),
        ({"Offer": "Gift"}, "Offer to No Offer", "Gift to No Offer"),
        ({"treatment": "Pill"}, "Set treatment: the treatment works", "Set Pill: the treatment works"),
        ({"A": "Pill"}, "A has an effect. A model of A errs.", "Pill has an effect. A model of Pill errs."),
        ({"1": "First"}, "1 by 1.5 or 2,1", "First by 1.5 or 2,1"),
    ],
)
def test_only_a_name_is_relabelled(words, text, expected):
    assert Labels(words, kept=["Age band", "No Offer"])(text) == expected


def test_one_answers_page_is_its_report(answer, read):
    found = answer()
    assert found.to_html() == ac.report([found]).to_html()


def test_a_decision_leads_the_opening_with_its_money(answer, read, network):
    rows = network.sample(5200, seed=1)
    study = ac.Study(rows, network.graph)
    policy = study.ask(ac.Uplift("Discount", on="Renewal", context=["Usage"])).policy(cost=0.5, value=100)
    page = read([answer(), policy])
    assert page.shown.index("Finding\xa02") < page.shown.index("Finding\xa01")
    gain = 1000 * policy.gains["estimate"][0]
    assert f"every 1,000 rows gain about {float(f'{gain:.2g}'):,.0f}" in page.shown
    assert ".policy(cost=0.5, value=100).answer" in page.text


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ([], {}, "at least one"),
        ("a.askcause", {}, "askcause.load"),
        ([ac.Effect("A", on="B")], {}, "study.ask"),
        (None, {"labels": ["Discount"]}, "labels must be like"),
        (None, {"labels": {"Discount": " "}}, "some words"),
        (None, {"title": 3}, "title must be text"),
    ],
)
def test_mistakes_are_named(answer, given, options, message):
    with pytest.raises(ac.InputError, match=message):
        ac.report(answer() if given is None else given, **options)


def test_a_misspelt_label_is_pointed_out_and_another_columns_is_not(answer, read):
    with pytest.warns(UserWarning, match="Did you mean 'Discount'") as caught:
        page = read(answer(), labels={"Discuont": "Cut", "Postcode": "Area", "renewal": "Staying"})
    assert len(caught) == 1
    assert "chance of Staying" in page.shown


def test_the_command_writes_the_librarys_page_and_spares_other_files(answer, read, tmp_path, capsys):
    answers, page = [answer(), answer(UNCLEAR)], tmp_path / "page.html"
    stored = [str(tmp_path / name) for name in ("a.askcause", "b.askcause")]
    for one, path in zip(answers, stored, strict=True):
        one.save(path)
    assert (
        main(["report", *stored, "--out", str(page), "--title", "T", "--labels", "Discount=Price cut"]) == 0
    )
    assert (
        page.read_text("utf-8") == ac.report(answers, title="T", labels={"Discount": "Price cut"}).to_html()
    )
    assert main(["report", *stored, "--out", stored[1]]) == 2
    assert main(["report", str(page), "--out", str(tmp_path / "other.html")]) == 2
    assert ac.load(stored[1]).finding == answers[1].finding
    with pytest.raises(ac.InputError, match=r"end .* in \.html"):
        ac.report(answers).save(tmp_path / "page.pdf")


def test_the_name_is_the_functions_whatever_was_imported_first():
    code = "import askcause.report.result; from askcause import report; assert callable(report)"
    subprocess.run([sys.executable, "-c", code], check=True)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.floats(-1e6, 1e6)] * 3).map(sorted), min_size=1, max_size=5))
def test_bars_fit_their_line_and_keep_their_order(rows):
    bars = drawn(Chart("", [Bar("", middle, low, high) for low, middle, high in rows], str))
    for bar, (low, middle, high) in zip(bars, rows, strict=True):
        tip, (left, right) = bar.body[middle > 0], bar.whisker or (0, 100)
        assert 0 <= left <= tip <= right <= 100
        assert bar.body[middle <= 0] == bar.origin
        assert (bar.tone == "open") == (low <= 0 <= high)


def test_a_doubtful_bar_is_drawn_to_scale_unless_it_is_wild():
    def widths(size):
        bars = [Bar("", 1, 0.5, 1.5), Bar("", size, doubtful=True)]
        return [bar.body[1] - bar.body[0] for bar in drawn(Chart("", bars, str))]

    assert widths(5)[1] == pytest.approx(5 * widths(5)[0])
    assert widths(500)[0] > 50


def test_a_larger_driver_that_is_in_doubt_is_named_beside_the_advice():
    rng = np.random.default_rng(0)
    z, small = rng.integers(4, size=2_000), rng.random(2_000) < 0.5
    large = (z > 0) & (rng.random(2_000) < 0.5)
    rows = pl.DataFrame(
        {"Z": z, "Large": large, "Small": small, "Y": 5 * large + small + rng.normal(size=2_000)}
    )
    question = ac.Drivers("Y", treatments=["Large", "Small"])
    page = ac.Study(rows, "Z -> {Large Y}; {Large Small} -> Y").ask(question).to_html()
    assert "look first at Small" in page
    assert "Large may matter more, but its estimate is in doubt" in page
