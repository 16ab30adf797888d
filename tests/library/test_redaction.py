from pathlib import Path

import pytest

import arcloom
from arcloom.settings import Settings

SECRET = "sword\\fish-42"


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *((name, SECRET) for name in ("A_KEY", "a_token", "PGPASSWORD", "SECRET_KEY_BASE")),
        ("MY_SECRET", f" {SECRET} "),
        ("DATABASE_URL", f"postgresql://me:{SECRET}@127.0.0.1/db"),
        ("OTEL_EXPORTER_OTLP_HEADERS", f"x-api-key={SECRET}"),
    ],
)
def test_a_secret_variable_is_hidden_whatever_it_is_called(name, value, monkeypatch):
    monkeypatch.setenv(name, value)
    assert Settings.load().redact(f"{SECRET} and {SECRET!r}") == "[key] and '[key]'"


def test_what_only_looks_like_one_stays(monkeypatch, tmp_path):
    plain = {"GIT_AUTHOR_NAME": "Somebody", "SSH_AUTH_SOCK": str(tmp_path), "MAX_TOKENS": "1000000"}
    for name, value in plain.items():
        monkeypatch.setenv(name, value)
    assert Settings.load().redact(str(plain)) == str(plain)


def test_a_password_in_an_exception_reaches_no_file(home):
    Path(".env").write_text("DB_PASSWORD=swordfish")

    def player(seen):
        raise ConnectionError("Refused: " + "SWORDFISH".lower())

    assert "Refused: [key]" in arcloom.play(player=player, strict=True).games[0].reason
    assert not any(b"swordfish" in path.read_bytes() for path in home.rglob("*.*"))
