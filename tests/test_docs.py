"""The manual is true: its examples run, its links lead somewhere, and it explains every warning."""

import ast
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import polars as pl
import pytest
from known import RENEWAL_BIF

import askcause as ac
from askcause.cli import main

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
TOO_SLOW = {"paper"}  # test_paper.py runs it

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def text_of(page):
    return page.read_text(encoding="utf-8")


def links(page):
    return re.findall(r"\]\((?!https?:)([^)]+)\)", BLOCK.sub("", text_of(page)))


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", text_of(page)), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def telco(rows=800):
    """A stand-in for the tutorial's file, with the columns and values that it uses."""
    rng = np.random.default_rng(0)
    internet = rng.choice(["DSL", "Fiber optic", "No"], rows)
    contract = rng.choice(["Month-to-month", "One year", "Two year"], rows, p=[0.5, 0.3, 0.2])
    monthly, fibre = contract == "Month-to-month", internet == "Fiber optic"
    tenure = rng.integers(0, np.where(monthly, 50, 73))
    bill = (rng.uniform(20, 70, rows) + 40 * fibre).round(2)
    columns = {
        "customerID": [f"{row:04}-ABCDE" for row in range(rows)],
        "SeniorCitizen": rng.integers(0, 2, rows),
        "Partner": rng.choice(["Yes", "No"], rows),
        "Dependents": rng.choice(["Yes", "No"], rows),
        "tenure": tenure,
        "InternetService": internet,
        "Contract": contract,
        "MonthlyCharges": bill,
        "TotalCharges": np.where(tenure > 0, (tenure * bill).round(2).astype(str), " "),
        "Churn": np.where(rng.random(rows) < 0.1 + monthly * (0.2 + 0.4 * fibre), "Yes", "No"),
    }
    return pl.DataFrame(columns)


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    """The files that the pages take for granted."""
    folder = tmp_path_factory.mktemp("examples")
    network = ac.Network(RENEWAL_BIF, latent=["Loyalty"])
    network.sample(20_000).write_csv(folder / "customers.csv")
    network.sample(100, seed=1).write_csv(folder / "next-month.csv")
    network.graph.save(folder / "customers.dot")
    telco().write_csv(folder / "telco.csv")
    shutil.copy(RENEWAL_BIF, folder)
    return folder


def commands(block):
    """The arguments of each `askcause` line. Paths into the source are those of a clone."""
    for line in block.replace("\\\n", " ").splitlines():
        words = shlex.split(line, comments=True)
        if words[:1] == ["askcause"] and words[1] not in TOO_SLOW:
            yield [str(ROOT / word) if word.startswith("src/") else word for word in words[1:]]


@each_page
def test_examples_run_in_order(page, examples, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(examples, tmp_path / "work"))
    names = {}
    for language, block in BLOCK.findall(text_of(page)):
        assert language, "Name the block's language, so that no example goes unrun by mistake."
        if language == "python":
            exec(compile(block, page.name, "exec"), names)
        elif language == "dot":
            Path(block.splitlines()[0].removeprefix("// ")).write_text(block)
        elif language == "sh":
            for arguments in commands(block):
                assert main(arguments) == 0, arguments


@each_page
def test_links_lead_somewhere(page):
    for link in links(page):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


def test_the_readme_lists_every_page():
    assert {f"docs/{page.name}" for page in PAGES[1:]} <= set(links(PAGES[0]))


def test_troubleshooting_explains_each_warning_once_and_no_other():
    raised = {
        node.args[0].value
        for source in (ROOT / "src").rglob("*.py")
        for node in ast.walk(ast.parse(text_of(source)))
        if isinstance(node, ast.Call)
        and ast.unparse(node.func).endswith(("Notice", "warn_once"))
        and isinstance(node.args[0], ast.Constant)
    }
    tables = text_of(ROOT / "docs" / "troubleshooting.md").partition("\n## Warnings")[2]
    first_cells = re.findall(r"^\| (`.*?) \|", tables, re.MULTILINE)
    assert sorted(re.findall(r"`(\w+)`", " ".join(first_cells))) == sorted(raised)
