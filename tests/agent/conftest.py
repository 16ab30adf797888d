import os

import pytest


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Each test plays in an empty folder, without your settings, keys, runs or journal."""
    for name in list(os.environ):
        if name.startswith(("ARCLOOM_", "ARC_", "OPENAI_", "LANGSMITH_")):
            monkeypatch.delenv(name)
    monkeypatch.chdir(tmp_path)
