import pytest

from arcloom.models import request


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(request, "FIRST_WAIT", 0.01)
    monkeypatch.setattr(request, "POLL_SECONDS", 0.01)
