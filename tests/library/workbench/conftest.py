import os
import re
import shutil
from contextlib import closing
from types import SimpleNamespace

import httpx
import pytest
from playwright.sync_api import expect

from arcloom.workbench import overlays
from tests.library.workbench.plays import play_demo
from tests.support.workbench import CHROMIUM, LAPTOP, chromium, serving

# Only so that a broken test doesn't hang.
PATIENCE = 60_000


@pytest.fixture
def demo(home, tmp_path_factory):
    """A home with the run `demo`, which is played once and copied for each test."""
    kept = tmp_path_factory.getbasetemp() / "workbench demo"
    if kept.exists():
        shutil.copytree(kept, home, dirs_exist_ok=True)
    else:
        play_demo()
        shutil.copytree(home, kept)


@pytest.fixture(scope="session")
def seer():
    """Perception's process takes seconds to start, so the tests' workbenches share one."""
    with closing(overlays.Seer()) as shared:
        yield SimpleNamespace(ask=shared.ask, close=lambda: None)


@pytest.fixture
def workbench(seer, monkeypatch):
    monkeypatch.setattr(overlays, "Seer", lambda: seer)
    with serving() as served:
        yield served


@pytest.fixture
def api(workbench):
    headers = {"Authorization": f"Bearer {workbench.token}"}
    address = f"{workbench.origin}/api"
    with httpx.Client(base_url=address, headers=headers, timeout=90, trust_env=False) as client:
        yield client


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("There is no chromium on PATH.")
    expect.set_options(timeout=PATIENCE)
    with chromium() as launched:
        yield launched


@pytest.fixture
def visit(browser, workbench):
    """Opens a route. Any error in the console, or request to another origin, fails the test."""
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(PATIENCE)
    errors, addresses = [], []
    page.on("pageerror", lambda error: errors.append(error.stack))
    page.on("console", lambda message: message.type == "error" and errors.append(message.text))
    page.on("request", lambda request: addresses.append(request.url.removeprefix("blob:")))

    def go(route="/", token=workbench.token):
        page.goto(f"{workbench.origin}/?token={token}#{route}")
        expect(page.locator("main > :not(.loading, noscript)")).to_be_visible()
        return page

    yield go
    page.close()
    assert [error for error in errors if not re.search("status of 40[01]", error)] == []
    assert all(address.startswith(workbench.origin) for address in addresses)
