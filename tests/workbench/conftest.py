import shutil

import httpx
import pytest

from tests.support.workbench import serving
from tests.workbench.plays import play_demo


@pytest.fixture
def demo(home, tmp_path_factory):
    """A home with the run `demo`, which is played once and copied for each test."""
    kept = tmp_path_factory.getbasetemp() / "workbench demo"
    if kept.exists():
        shutil.copytree(kept, home, dirs_exist_ok=True)
    else:
        play_demo()
        shutil.copytree(home, kept)


@pytest.fixture
def workbench():
    with serving() as served:
        yield served


@pytest.fixture
def api(workbench):
    headers = {"Authorization": f"Bearer {workbench.token}"}
    address = f"{workbench.origin}/api"
    with httpx.Client(base_url=address, headers=headers, timeout=90, trust_env=False) as client:
        yield client
