import os
import re
import shutil
import subprocess

import pytest
from pages import Page

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")


def test_the_page_holds_the_whole_answer_and_loads_nothing(answer):
    found = answer(method=("Cell means.",))
    html = found.to_html()
    page = Page(html)
    for part in (
        found.finding,
        "4.1 to 8.9",
        "Discount -> Visits <- Loyalty",
        "Assumptions",
        "Cell means.",
    ):
        assert part in page.text
    assert page.tags.count("figure") == 4  # two charts, the plot and the graph
    assert "://" not in html
    assert html == found.to_html()


def test_each_picture_refers_only_to_its_own_parts(answer):
    html = answer().to_html()
    ids = [value for name, value in Page(html).attributes if name == "id"]
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'(?:href="|url\()#([\w-]+)', html)) <= set(ids)


def test_a_notebook_gets_no_style_that_reaches_its_other_cells(answer):
    [style] = re.findall(r"<style.*?>(.*?)</style>", answer()._repr_html_(), flags=re.DOTALL)
    selectors = [part for rule in re.findall(r"([^{}]+)\{", style) for part in rule.split(",")]
    assert all(selector.strip().startswith((".askcause", "@media")) for selector in selectors)


def test_odd_names_stay_text(odd_answer):
    page = Page(odd_answer.to_html())
    assert not {"script", "img", "i", "u"} & set(page.tags)
    for name in (
        "<script>",
        "<b>$a$</b>",
        "$x^$ [bold]",
        "</svg>{{7*7}}",
        "\\x1b[31m<img src=x>",
        "<i>warned</i>",
    ):
        assert name in page.text


@pytest.mark.skipif(CHROMIUM is None, reason="chromium is not on PATH")
def test_a_browser_shows_the_page_and_runs_nothing(odd_answer, tmp_path):
    file = tmp_path / "report.html"
    file.write_text(odd_answer.to_html(), encoding="utf-8")
    quiet = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
    quiet += ["--disable-component-update", "--disable-sync", f"--user-data-dir={tmp_path / 'profile'}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        quiet.append("--no-sandbox")
    command = [CHROMIUM, "--headless", *quiet, "--dump-dom", file.as_uri()]
    dom = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True).stdout
    page = Page(dom)
    assert "<title>The effect of &lt;script&gt;" in dom
    assert "script" not in page.tags
    assert page.tags.count("figure") == 3  # a chart of the groups, the plot and the graph
    assert odd_answer.finding.replace("\x1b", "\\x1b") in page.text
