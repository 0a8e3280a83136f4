"""Chromium against the real command. The tests share one server and one page, and each opens a table."""

import http.client
import json
import re
from pathlib import Path
from urllib.parse import urlsplit

import numpy as np
import polars as pl
import pytest
from app.harness import (
    CHROMIUM,
    Server,
    button,
    choose,
    chromium,
    downloaded,
    give_file,
    variable,
    watched_page,
)
from playwright.sync_api import expect

import askcause as ac

pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("home")) as server:
        yield server


@pytest.fixture(scope="module")
def tab(server):
    with chromium() as browser:
        page, faults = watched_page(browser, server)
        page.goto(server.address)
        yield page, faults


@pytest.fixture
def page(tab):
    page, faults = tab
    faults.clear()
    yield page
    assert faults == []


def open_table(page, file, frame=None, graph=None):
    if frame is not None:
        frame.write_csv(file)
    button(page, "Open another table").or_(button(page, "Choose a file")).first.wait_for()
    if button(page, "Open another table").count():
        button(page, "Open another table").click()
    give_file(page, "Choose a file", file)
    expect(page.get_by_role("heading", level=1)).to_contain_text(file.name)
    if graph is not None:
        button(page, "Graph").click()
        text_of(page).fill(graph)
        expect(button(page, "Save or export")).to_be_enabled()


def text_of(page):
    return page.get_by_label("The graph as text")


def expect_graph(page, text):
    expect(text_of(page)).to_have_value(str(ac.Graph.parse(text)))


def draw(page, cause, effect):
    variable(page, cause).locator(".handle").drag_to(variable(page, effect))


def test_from_an_empty_page_to_the_librarys_answer_and_through_a_crash(page, server, shop, tmp_path):
    open_table(page, file := tmp_path / "shop.csv", shop)
    expect(page.get_by_role("row").filter(has_text="Region")).to_contain_text("2 categories")
    button(page, "Next: what causes what").click()
    for stages, name in enumerate(("Age", "Offer", "Visits", "Bought"), 1):
        variable(page, name).drag_to(page.locator(".next-lane"))
        expect(page.locator(".lane")).to_have_count(stages)
    page.request.post(f"{server.address}upload/table?name=other.csv", data="A,B\n1,2\n")  # as another tab
    variable(page, "Region").drag_to(page.locator(".lane").first)
    expect_graph(page, stages := "stages { Age Region; Offer; Visits; Bought }")

    choose(page, "Treatment", "Offer")
    choose(page, "Outcome", "Bought")
    expect(variable(page, "Age")).to_contain_text("adjusted for")
    expect(variable(page, "Visits")).to_contain_text("kept out")
    variable(page, "Visits").click()
    expect(page.locator(".reason")).to_contain_text("between Offer and Bought")
    expect(page.locator(".path")).to_have_text("Offer → Visits → Bought")

    button(page, "Ask this question").click()
    button(page, "Get the answer").click()
    button(page, "Cancel").click()
    button(page, "Back to the question").click()
    choose(page, "Set it to", "Yes")
    button(page, "Get the answer").click()
    button(page, "Table").click()  # the page is usable meanwhile
    button(page, "Answers").click()
    truth = ac.Study(file, stages).ask(ac.Effect("Offer", on="Bought", level="Yes"))
    finding = page.frame_locator("iframe").locator(".finding")
    expect(finding).to_have_text(truth.finding)
    assert ac.load(downloaded(page, page.get_by_role("link", name="Stored"))).to_json() == truth.to_json()
    assert downloaded(page, page.get_by_role("link", name="Page")).read_text("utf-8") == truth.to_html()
    button(page, "Python and command").click()
    expect(page.locator("pre").last).to_contain_text("--treatment Offer --on Bought --level Yes")
    button(page, "Close").click()

    button(page, "Graph").click()
    page.get_by_role("button", name="Offer treatment").click()
    page.get_by_label("Randomised").check()
    expect(variable(page, "Offer")).to_contain_text("randomised")
    folder = Path(page.locator("footer code").inner_text())
    assert ac.Graph.read(folder / "graph.txt").randomised == {"Offer"}

    page.goto("about:blank")
    server.crash()
    server.start()
    page.goto(server.address)
    expect(variable(page, "Offer")).to_contain_text("treatment, randomised")
    button(page, "Answers").click()
    expect(finding).to_have_text(truth.finding)
    expect(page.locator(".entry").first).to_contain_text("Earlier graph")
    button(page, "Graph").click()
    button(page, "Undo").click()
    button(page, "Answers").click()
    expect(page.locator(".entry").first).not_to_contain_text("Earlier graph")


def test_a_plan_and_a_decision_are_asked_and_put_in_a_report(page, shop, tmp_path):
    stages = "stages { Age Region; Offer; Visits; Bought }"
    open_table(page, file := tmp_path / "plans.csv", shop, stages)
    button(page, "Ask").click()
    page.get_by_text("What would this plan do?").click()
    choose(page, "The changes to make", "Age")
    choose(page, "How Age changes", "changes by")
    page.get_by_label("Age changes by").fill("1")
    page.get_by_label("Age stays within: up to").fill("1")
    choose(page, "What happens to", "Bought")
    page.get_by_text("More options").click()
    choose(page, "Only for rows where", "Region")
    choose(page, "Region is", "South, far")
    button(page, "Get the answer").click()
    page.frame_locator("iframe").locator(".finding").wait_for()

    button(page, "Ask").click()
    page.get_by_text("What should we do?").click()
    choose(page, "What we can change", "Offer")
    choose(page, "The outcome that we care about", "Bought")
    page.get_by_label("Cost when Offer is Yes", exact=True).fill("2")
    page.get_by_label("Worth of one more unit of the outcome", exact=True).fill("30")
    button(page, "Get the answer").click()
    page.get_by_role("link", name="Scores").wait_for()

    button(page, "Make a report").click()
    page.get_by_label("Title").fill("Spring")
    page.get_by_label("Words for Bought").fill("Buying")
    made = downloaded(page, button(page, "Download the report")).read_text("utf-8")
    study, older = ac.Study(file, stages), ac.Shift(plus=1, within=ac.Between(None, 1))
    answers = [
        study.ask(ac.WhatIf({"Age": older}, on="Bought", where={"Region": "South, far"})),
        study.ask(ac.BestAction("Offer", on="Bought", costs={"Yes": 2}, value=30)),
    ]
    assert made == ac.report(answers, title="Spring", labels={"Bought": "Buying"}).to_html()
    button(page, "Make a report").click()
    expect(page.get_by_label("Words for Bought")).to_have_value("Buying")
    button(page, "Close").click()


def test_drawing_and_text_follow_each_other_and_the_table_mends_the_graph(page, shop, tmp_path):
    open_table(page, tmp_path / "drawn.csv", shop, "Age -> Offer -> Bought")
    draw(page, "Bought", "Age")
    expect(page.get_by_role("alert")).to_contain_text("The graph has a cycle")
    button(page, "Check against the table").click()
    button(page, "Add Age → Bought").click()
    expect_graph(page, "Age -> Offer -> Bought; Age -> Bought")

    page.locator('[data-edge="Offer -> Bought"]').dispatch_event("click")
    button(page, "Reverse Offer → Bought").click()
    expect_graph(page, "Age -> Bought -> Offer; Age -> Offer")
    page.keyboard.press("Control+z")
    variable(page, "Visits").drag_to(page.locator(".drawing"), target_position={"x": 90, "y": 40})
    expect(page.locator(".drawing .variable")).to_have_count(4)
    draw(page, "Visits", "Age")
    expect_graph(page, drawn := "Visits -> Age -> Offer -> Bought; Age -> Bought")

    choose(page, "Treatment", "Offer")
    choose(page, "Outcome", "Bought")
    variable(page, "Age").click()
    expect(page.locator(".path")).to_have_text("Offer ← Age → Bought")
    expect(page.locator(".edge.on-path")).to_have_count(2)
    button(page, "Add a hidden cause").click()
    page.get_by_label("Its name").fill("Mood")
    for name in ("Offer", "Bought"):
        page.get_by_role("checkbox", name=name).check()
    button(page, "Add it").click()
    expect(page.locator(".plan")).to_contain_text(re.compile("What would help.*Mood"))
    button(page, "Undo").click()

    button(page, "Save or export").click()
    saved = downloaded(page, button(page, "Graph file (DOT)"))
    assert ac.Graph.parse(saved.read_text()) == ac.Graph.parse(drawn)
    text_of(page).fill("Age -> ")
    expect(page.locator(".mistake")).to_contain_text("line 1")
    page.reload()
    expect(text_of(page)).to_have_value("Age -> ")
    expect(page.locator(".drawing .variable")).to_have_count(4)
    give_file(page, "Open graph", saved)
    expect_graph(page, drawn)


def test_a_graph_of_50_columns_is_made_from_the_keyboard_and_fits_the_screen(page, tmp_path):
    names = [f"column_{number}" for number in range(50)]
    open_table(
        page, tmp_path / "wide.csv", pl.DataFrame(np.random.default_rng(0).integers(0, 2, (20, 50)), names)
    )
    button(page, "Graph").press("Enter")
    variable(page, names[0]).focus()
    for key in "123":
        page.keyboard.press(key)
    expect_graph(page, "stages { column_0; column_1; column_2 }")
    button(page, "All to stage 1").press("Enter")
    expect(page.locator(".lane .variable")).to_have_count(50)
    variable(page, names[9]).press("ArrowRight")
    expect(page.locator(".lane").nth(1)).to_contain_text(names[9])
    expect(variable(page, names[9])).to_be_focused()
    for area in ("html", ".canvas"):
        assert page.locator(area).evaluate("area => area.scrollWidth <= area.clientWidth")
    assert page.locator(".lane b").evaluate_all("names => names.every(b => b.offsetHeight < 20)"), (
        "on one line"
    )

    button(page, "Arrows").press("Enter")
    variable(page, names[1]).press("Enter")
    page.get_by_label("Draw an arrow to").press_sequentially(names[9])
    button(page, "Draw").press("Enter")
    expect(text_of(page)).to_have_value(re.compile("column_1 -> column_9"))
    button(page, "Delete column_1 → column_9").press("Enter")
    expect(text_of(page)).not_to_have_value(re.compile("column_1 -> column_9"))


def test_names_and_cells_stay_text_and_bad_files_are_explained(page, tmp_path):
    name, cell = '<img src=x onerror="console.error(1)">', "<script>console.error(2)</script>"
    frame = pl.DataFrame({name: [cell, "b"] * 5, "constructor": ["1", "2", "3", "4", ""] * 2})
    open_table(page, tmp_path / "odd.csv", frame)
    expect(page.get_by_role("row").filter(has_text=name)).to_contain_text(cell)
    row = page.get_by_role("row").filter(has_text="constructor")
    expect(row).to_contain_text("2 (20%)")
    choose(page, "Type of constructor", "Category")
    expect(row).to_contain_text("4 categories, as declared")
    button(page, "Graph").click()
    text_of(page).fill(f"{json.dumps(name)} -> constructor")
    variable(page, "constructor").and_(page.locator(".drawing *")).click()
    expect(page.locator(".inspector")).to_contain_text(f"{name} → constructor")

    button(page, "Ask").click()
    page.get_by_text("Can I trust a model's story?").click()
    choose(page, "The outcome that the model predicts", "constructor")
    (pickled := tmp_path / "model.pkl").write_bytes(b"\x80\x04N.")
    give_file(page, "Model file", pickled)
    button(page, "Drop model.pkl").wait_for()
    button(page, "Get the answer").click()
    expect(page.locator(".refusal")).to_contain_text("model.pkl is a pickle")
    button(page, "Delete").click()
    button(page, "Delete it").click()
    expect(page.locator(".content")).to_contain_text("No answers yet")

    button(page, "Graph").click()
    (huge := tmp_path / "huge.dot").write_text("A -> B\n" * 800_000)
    give_file(page, "Open graph", huge)
    expect(page.get_by_role("alert")).to_contain_text("huge.dot holds more than 5 MB")
    (bad := tmp_path / "bad.csv").write_bytes(bytes(range(256)) * 9)
    open_table(page, bad)
    with pytest.raises(ac.InputError) as refusal:
        ac.Study(bad, "A -> B")
    expect(page.locator(".notice")).to_have_text(str(refusal.value))


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("GET", ""),
        ("GET", "main.js"),
        ("POST", "do/look"),
        ("POST", "upload/model"),
        ("GET", "export/graph.txt"),
    ],
)
def test_only_its_own_page_is_served(server, method, path):
    address = urlsplit(server.address)

    def status(token=address.path, **headers):
        connection = http.client.HTTPConnection("127.0.0.1", address.port)
        connection.request(method, token + path, "{}" if method == "POST" else None, headers)
        with connection.getresponse() as response:
            response.read()
            return response.status

    assert status() == status(Origin=f"http://{address.netloc}") == 200
    assert status("/") == status("/wrong/") == status(f"{address.path[:-2]}/") == 403
    assert status(Host=f"elsewhere.test:{address.port}") == 403
    assert (
        status(Origin="http://elsewhere.test")
        == status(Origin="null")
        == status(Origin="http://127.0.0.1:1")
        == 403
    )
