"""The real command in a process of its own, and a page in Chromium that is watched for faults."""

import shutil
import subprocess
import sys
from contextlib import contextmanager

CHROMIUM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
QUIET = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"]
QUIET += ["--disable-background-networking", "--disable-component-update"]
PATIENCE_MS = 60_000


class Server:
    def __init__(self, folder, *arguments):
        self.folder, self._arguments = folder, arguments
        self.start()

    def start(self):
        command = [sys.executable, "-m", "askcause", "open", "--no-browser", *self._arguments]
        self.process = subprocess.Popen(command, cwd=self.folder, stdout=subprocess.PIPE, text=True)
        self.address = self.process.stdout.readline().strip()
        assert self.address.startswith("http://127.0.0.1:")

    def crash(self):
        with self.process:
            self.process.kill()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.crash()


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET) as browser,
    ):
        yield browser


def watched_page(browser, server):
    """A page of 1280 by 720, and the list of its console errors and its requests to anywhere else."""
    page, faults = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.set_default_timeout(PATIENCE_MS)

    def note(request):
        if not request.url.removeprefix("blob:").startswith(server.address.rsplit("/", 2)[0] + "/"):
            faults.append(f"Request to {request.url}")

    page.on("request", note)
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    return page, faults


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def variable(page, name):
    return page.locator(".variable").filter(has=page.get_by_text(name, exact=True))


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).select_option(label=option)


def give_file(page, name, file):
    with page.expect_file_chooser() as chooser:
        button(page, name).click()
    chooser.value.set_files(file)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path()
