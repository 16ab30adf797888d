import re
from pathlib import Path

import pytest

from arcloom.arena.errors import UserError
from arcloom.redaction import with_private_part
from arcloom.settings import Settings

EXAMPLE = Path(__file__).parents[3] / ".env.example"


def test_flags_beat_the_environment_which_beats_the_file(monkeypatch):
    Path(".env").write_text("ARCLOOM_SEED=1\nARCLOOM_SEEDS=1\nARCLOOM_WORKERS=1\nARC_API_KEY=file")
    monkeypatch.setenv("ARCLOOM_SEED", "2")
    monkeypatch.setenv("ARCLOOM_SEEDS", "2")
    monkeypatch.setenv("ARC_API_KEY", "environment")
    settings = Settings.load(seed=3, seeds=None, arc_api_key="flag")
    assert (settings.seed, settings.seeds, settings.workers) == (3, 2, 1)
    assert settings.arc_api_key.get_secret_value() == "flag"


def test_a_file_as_people_save_it_reads_as_a_clean_one():
    saved = (
        '\ufeffoperation_mode = Offline \r\n\r\nexport ARC_API_KEY=" abc "\r\nARCLOOM_MODEL=\r\n'
    )
    Path(".env").write_bytes(saved.encode())
    settings = Settings.load()
    assert (settings.operation_mode, settings.model) == ("offline", None)
    assert settings.arc_api_key.get_secret_value() == "abc"


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b"OPERATION_MODE=ofline", "OPERATION_MODE should be 'normal', 'offline'"),
        (b"ARCLOOM_MAX_ACTIONS=many", "ARCLOOM_MAX_ACTIONS should be a valid integer"),
        (b"ARCLOOM_BUDGET=hunter2", "no setting 'ARCLOOM_BUDGET'"),
        (b"ARCLOOM_MAX_TOKENS=100.000", "ARCLOOM_MAX_TOKENS can be read in two ways"),
        (b"ARCLOOM_MAX_TIME=3.600", "ARCLOOM_MAX_TIME can be read in two ways"),
        (b"ARCLOOM_MAX_COST=0", "ARCLOOM_MAX_COST should be greater than 0"),
        (b"ARCLOOM_MAX_COST=nan", "ARCLOOM_MAX_COST should be a finite number"),
        (b"ARCLOOM_ROLE_MODELS={", "ARCLOOM_ROLE_MODELS should be a JSON object"),
        (b"OPENAI_BASE_URL=http://me:hunter2@127.0.0.1", "can't hold a password"),
        ("ARC_API_KEY=\u201chunter2\u201d".encode(), "ARC_API_KEY holds a character"),
        (b"ARCLOOM_SEED=1\n\nARCLOOM_MAX_COST: hunter2", "Line 3 of .env"),
        (b"set ARCLOOM_MAX_COST=hunter2", "Line 1 of .env"),
        (b"$env:ARCLOOM_MAX_COST=hunter2", "Line 1 of .env"),
        (b"# Mine\r\nARCLOOM_MAX_COST:hunter2", "Line 2 of .env"),
        (b"ARCLOOM_MAX_COST hunter2", "Line 1 of .env"),
        ("ARCLOOM_SEED=1".encode("utf-16"), "UTF-8"),
    ],
)
def test_a_bad_line_is_named_and_its_value_is_not_shown(line, message):
    Path(".env").write_bytes(line)
    with pytest.raises(UserError, match=message) as refused:
        Settings.load()
    assert "hunter2" not in str(refused.value)


def test_the_example_documents_every_setting_and_sets_none():
    lines = EXAMPLE.read_text().splitlines()
    named = {found[1] for line in lines if (found := re.match(r"# ([A-Z_]+)=", line))}
    read_by_libraries = {name for name in named if name.startswith(("ANTHROPIC", "GOOGLE", "LANG"))}
    assert named - read_by_libraries == set(map(Settings.variable, Settings.model_fields))
    assert all(line.startswith("#") for line in lines if line)


def test_a_tilde_is_the_home_folder(monkeypatch):
    monkeypatch.delenv("ARCLOOM_HOME")
    Path(".env").write_text("ARCLOOM_HOME=~/arc\nARCLOOM_JOURNAL=~/j.db\nRECORDINGS_DIR=~")
    settings = Settings.load()
    assert (settings.home, settings.recordings_dir) == (Path.home() / "arc", Path.home())
    assert settings.journal_location == str(Path.home() / "j.db")


def test_of_a_models_arguments_only_the_secrets_stay_out_of_the_record():
    public = {"temperature": 0.6, "max_tokens": 9, "extra_body": {"top_k": 20}}
    arguments = public | {
        "default_headers": {"X-Mine": "Bearer hunter2a"},
        "extra_body": {"top_k": 20, "api_key": "hunter2b"},
        "openai_proxy": "http://me:hunter2c@127.0.0.1:1",
    }
    settings = Settings.load(model_arguments=arguments)
    recorded = settings.model_dump(mode="json")["model_arguments"]
    assert recorded == public
    assert with_private_part(recorded, arguments | {"temperature": 1}) == arguments
    assert "hunter2" not in settings.redact(f"hunter2a hunter2b {arguments['openai_proxy']}")
