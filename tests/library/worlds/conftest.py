import pytest

from tests.support.playing import game_context
from tools.python import python


@pytest.fixture
def context(tmp_path):
    with game_context(tmp_path) as context:
        yield context


@pytest.fixture
def run(context):
    return lambda code: python(context, code).text
