import os
from pathlib import Path
from unittest.mock import patch

import pytest

from arcloom.arena.errors import UserError
from arcloom.models.providers import Providers


@pytest.fixture(autouse=True)
def own_environment():
    pytest.importorskip("langchain")
    kept = {name: value for name, value in os.environ.items() if not name.startswith("AZURE_")}
    with patch.dict(os.environ, kept, clear=True):
        yield


def test_another_providers_key_is_found_in_the_env_file_whenever_its_model_joins():
    Path(".env").write_text(
        "AZURE_OPENAI_API_KEY=azure-123456\n"
        "AZURE_OPENAI_ENDPOINT=http://127.0.0.1:1\n"
        "OPENAI_API_VERSION=1\n"
    )
    model = Providers().connect("azure_openai:mine")
    assert model.openai_api_key.get_secret_value() == "azure-123456"


@pytest.mark.parametrize(
    ("name", "arguments", "cause"),
    [
        ("azure_openai:mine", {}, "credentials"),
        ("openai:mine", {"temperature": "hot", "api_key": "secret-123456"}, "temperature"),
    ],
)
def test_a_model_that_cannot_be_made_is_explained_in_one_line(name, arguments, cause):
    with pytest.raises(UserError, match=cause) as refused:
        Providers(openai_url="http://127.0.0.1:1", arguments=arguments).connect(name)
    assert "\n" not in str(refused.value)
    assert "secret" not in str(refused.value)
