import pytest

from arcloom.journal.stores import open_journal


@pytest.fixture
def journal(tmp_path):
    with open_journal(str(tmp_path / "journal.db")) as opened:
        yield opened
