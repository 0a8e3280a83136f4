"""Runs a page's examples. As a script, it remakes the tutorial's pictures from the tutorial's own code."""

import io
import re
import shlex
import shutil
import sys
import tempfile
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path

from askcause.cli import main

ROOT = Path(__file__).parents[2]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
NOT_RUN = {"demo", "open", "paper"}  # each has tests of its own


def run_examples(text):
    """Each Python block and `askcause` line, in order, in the current folder."""
    names = {}
    for language, block in BLOCK.findall(text):
        assert language, "Name the block's language, so that no example goes unrun by mistake."
        block = block.replace("src/askcause/", f"{ROOT.as_posix()}/src/askcause/")
        if language == "python":
            exec(compile(block, "example", "exec"), names)
        elif language == "sh":
            for line in block.replace("\\\n", " ").splitlines():
                program, *arguments = shlex.split(line, comments=True)
                if program == "askcause" and arguments[0] not in NOT_RUN:
                    assert main(arguments) == 0, arguments


def misquoted(text):
    """Run the examples, and give each part of a quotation that they did not print. `[…]` parts them."""
    with redirect_stdout(io.StringIO()) as printed, redirect_stderr(printed):
        run_examples(text)
    output = " ".join(printed.getvalue().split())
    quotations = re.findall(r"(?:^> .*\n)+", text, re.MULTILINE)
    parts = [part for one in quotations for part in re.sub(r"(?m)^> ", "", one).split("[…]")]
    if wrong := [part for part in parts if " ".join(part.split()) not in output]:
        print(printed.getvalue())
    return wrong


def photograph(page, picture):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium") or shutil.which("google-chrome")
        )
        tab = browser.new_page(viewport={"width": 900, "height": 1000})
        tab.goto(Path(page).resolve().as_uri())
        tab.screenshot(path=picture)


if __name__ == "__main__":
    tutorial = (ROOT / "docs" / "tutorial.md").read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        outdated = misquoted(tutorial)
        photograph("retention.html", "report.png")
        for name in re.findall(r"\]\(tutorial/(.*?)\)", tutorial):
            shutil.copy(name, ROOT / "docs" / "tutorial")
    if outdated:
        sys.exit("\n".join(["The tutorial quotes what it no longer prints:", *outdated]))
