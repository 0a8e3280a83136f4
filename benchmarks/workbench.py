"""How soon the workbench is ready, and how soon a plan follows an edit.

It needs the extra `test` and Chromium. With `--picture`, it makes the manual's screenshot instead.
"""

import argparse
import statistics
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil

ROOT = Path(__file__).parent.parent
sys.path.insert(0, str(ROOT / "tests"))

from app.harness import Server, button, choose, chromium, variable, watched_page  # noqa: E402

NAMES = [f"v{number:02}" for number in range(30)]
STARTS, EDITS = 3, 20
# From a key or a click to the frame that shows the new plan, by the page's own clock.
TIMED_EDIT = """([selector, key]) => new Promise((done) => {
    const plan = document.querySelector(".plan"), start = performance.now();
    const stop = () => done((performance.now() - start) / 1000);
    const drawn = () => requestAnimationFrame(() => setTimeout(stop));
    new MutationObserver(drawn).observe(plan, {childList: true});
    const control = document.querySelector(selector);
    if (key) control.dispatchEvent(new KeyboardEvent("keydown", {key})); else control.click();
})"""


def arrows() -> str:
    """Every variable but the last two confounds them, and a third of those have causes of their own."""
    *causes, treatment, outcome = NAMES
    edges = [f"{name} -> {{{treatment} {outcome}}}" for name in causes]
    edges += [f"{causes[at]} -> {causes[at + 1]}" for at in range(0, 27, 3)]
    return "\n".join([*edges, f"{treatment} -> {outcome}"])


def cpu_seconds() -> float:
    """Of the server and the browser together."""
    total = 0.0
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:2]) * ("playwright/driver/node" not in process.exe())
    return total


def show(what: str, walls: list[float], cpu: float) -> None:
    print(
        f"| {what} | {statistics.median(walls):.2f} | {max(walls):.2f} | {cpu / len(walls):.2f} |", flush=True
    )


def time_starts(browser, folder: Path) -> None:
    walls, cpu = [], 0.0
    for _ in range(STARTS):
        page = browser.new_page()
        page.wait_for_timeout(4000)  # the browser's own start is not the workbench's
        before, start = cpu_seconds(), time.perf_counter()
        with Server(folder, "table.csv", "--graph", arrows()) as server:
            page.goto(server.address)
            variable(page, NAMES[-1]).wait_for()
            walls.append(time.perf_counter() - start)
            cpu += cpu_seconds() - before
        page.close()
    show("From the command to the drawn graph", walls, cpu)


def time_edits(browser, folder: Path, what: str, graph: str, edit, selected: str | None = None) -> None:
    """Each edit makes a graph that has not been seen, so that no plan comes from a cache."""
    with Server(folder, "table.csv", "--graph", graph) as server:
        page, _ = watched_page(browser, server)
        page.goto(server.address)
        choose(page, "Treatment", NAMES[-2])
        choose(page, "Outcome", NAMES[-1])
        button(page, "Ask this question").wait_for()
        if selected:
            variable(page, selected).press("Enter")
        page.wait_for_timeout(2000)  # the columns are still being read
        before = cpu_seconds()
        walls = [page.evaluate(TIMED_EDIT, edit(name)) for name in NAMES[EDITS:0:-1]]
        show(what, walls, cpu_seconds() - before)
        page.close()


def measure(browser, folder: Path) -> None:
    pl.DataFrame(np.random.default_rng(0).normal(size=(10_000, 30)).round(3), NAMES).write_csv(
        folder / "table.csv"
    )
    print("| Seconds | Median | Longest | CPU, mean |\n|---|---|---|---|")
    time_starts(browser, folder)
    treatment = NAMES[-2]
    time_edits(
        browser,
        folder,
        "From reversing an arrow to the plan",
        arrows(),
        lambda name: [f'[aria-label="Reverse {name} → {treatment}"]', None],
        treatment,
    )
    stages = f"stages {{ {' '.join(NAMES[:-3])}; {treatment}; {NAMES[-3]}; {NAMES[-1]} }}"
    time_edits(
        browser,
        folder,
        "From a change of stage to the plan",
        stages,
        lambda name: [f'[data-name="{name}"]', "3"],
    )


def picture(browser, folder: Path) -> None:
    with Server(folder) as server:
        page, _ = watched_page(browser, server)
        page.goto(server.address)
        button(page, "Try the example").click()
        variable(page, "Visits").click()
        page.mouse.move(0, 0)
        above_the_footer = {"x": 0, "y": 0, "width": 1280, "height": 694}  # it names a temporary folder
        page.screenshot(clip=above_the_footer, path=ROOT / "docs" / "workbench.png")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", action="store_true")
    work = picture if parser.parse_args().picture else measure
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        work(browser, Path(folder))
