import os
from pathlib import Path

import pytest


def _folder(variable):
    if not os.environ.get(variable):
        pytest.skip(f"{variable} doesn't name a folder")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def official_games():
    return _folder("ARCLOOM_TEST_GAMES")


@pytest.fixture(scope="session")
def shared():
    return _folder("ARCLOOM_TEST_SHARED")
