"""The workbench's server in a thread, and a browser to look at it with."""

import shutil
import threading
from contextlib import contextmanager

from arcloom.settings import Settings
from arcloom.workbench.server import open_workbench

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
# With these, Chromium makes no connections of its own.
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
LAPTOP = {"width": 1280, "height": 700}


@contextmanager
def serving(target=None):
    with open_workbench(Settings.load(), target, port=0) as workbench:
        thread = threading.Thread(target=workbench.run)
        thread.start()
        try:
            yield workbench
        finally:
            workbench.server.should_exit = True
            thread.join()


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
