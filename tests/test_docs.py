"""The manual is true: its examples run, its links lead somewhere, and it explains every name and warning."""

import ast
import inspect
import re
import runpy
import shutil
from pathlib import Path

import pytest

import askcause as ac
from askcause.examples.subscribers import subscribers, true_effects

ROOT = Path(__file__).parent.parent
DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
EXAMPLES = runpy.run_path(DOCS / "tools" / "examples.py")
BLOCK = EXAMPLES["BLOCK"]
ROWS = 6_000  # in place of the pages' 20,000; a smaller table would be fitted three times over


def text_of(page):
    return page.read_text(encoding="utf-8")


def links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", text_of(page)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    """The one file that the pages take for granted."""
    path = tmp_path_factory.mktemp("manual") / "subscribers.csv"
    subscribers(ROWS).write_csv(path)
    return path


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples_run_in_order(page, table, tmp_path, monkeypatch):
    shutil.copy(table, tmp_path)
    monkeypatch.chdir(tmp_path)
    EXAMPLES["run_examples"](text_of(page).replace("--rows 20000", f"--rows {ROWS}"))


@pytest.mark.slow
@pytest.mark.parametrize("page", [PAGES[0], DOCS / "tutorial.md"], ids=lambda page: page.name)
def test_quotations_are_what_the_examples_print(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert not EXAMPLES["misquoted"](text_of(page))


def test_the_tutorial_states_the_true_effects():
    stated = re.findall(
        r"^\| (\w+): (.*?), not (.*?) \| (\S+) \|", text_of(DOCS / "tutorial.md"), re.MULTILINE
    )
    true = {contrast: f"{100 * effect:+.1f}" for contrast, effect in true_effects().items()}
    assert {tuple(row[:3]): row[3] for row in stated} == true


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    """`make docs` checks the anchors that come from docstrings."""
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor.startswith("askcause.") or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links(PAGES[0]))


@pytest.mark.parametrize("name", ac.__all__)
def test_the_reference_has_every_name_and_explains_its_arguments(name):
    assert f"\n::: askcause.{name}\n" in text_of(DOCS / "reference.md")
    thing = getattr(ac, name)
    if name in ("Answer", "Graph", "Plan") or (inspect.isclass(thing) and issubclass(thing, Exception)):
        return  # users never call these
    for argument in inspect.signature(thing).parameters:
        assert re.search(rf"^ +{argument}: |`{argument}`", inspect.getdoc(thing), re.MULTILINE), argument


def test_troubleshooting_explains_each_warning_once_and_no_other():
    raised = {
        node.args[0].value
        for source in (ROOT / "src").rglob("*.py")
        for node in ast.walk(ast.parse(text_of(source)))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith(("Notice", "warn_once"))
        and isinstance(node.args[0], ast.Constant)
    }
    tables = text_of(DOCS / "troubleshooting.md").partition("\n## Warnings")[2]
    first_cells = re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", " ".join(first_cells))) == sorted(raised)
