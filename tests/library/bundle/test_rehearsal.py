from pathlib import Path

import pytest

from arcloom import Action, UserError
from arcloom.bundle import rehearsal
from arcloom.worlds.sandbox.memory import Memory
from tests.support.model import Answer, Error, act, model_server


@pytest.fixture
def model(monkeypatch):
    with model_server(lambda _: act(*[Action(3), Action(4)] * 3)) as model:
        for name, value in (model.env | {"ARCLOOM_WORKERS": "2"}).items():
            monkeypatch.setenv(name, value)
        yield model


def test_it_ends_with_what_each_game_can_have(model):
    passed, measured, actions, *_ = rehearsal.rehearse(seconds=11_000)
    assert "with Python" in passed and "2 at once" in measured
    words = actions.replace(",", "").split()
    assert float(words[-6]) == pytest.approx(100 * float(words[0]), abs=2)


def test_a_node_that_fails_is_not_rolled_back(monkeypatch):
    Path("mine.py").write_text("def player(seen):\n    open('absent.npy')\n")
    monkeypatch.setenv("ARCLOOM_PLAYER", "mine.py:player")
    monkeypatch.setenv("ARCLOOM_FALLBACK", "explorer")
    with pytest.raises(UserError, match=r"absent\.npy"):
        list(rehearsal.rehearse(600))


@pytest.mark.parametrize(
    ("reply", "cause"), [(Answer("I would go left."), "no usable"), (Error(404, "No such."), "404")]
)
def test_a_model_that_calls_no_tool_fails_it(model, monkeypatch, reply, cause):
    monkeypatch.setenv("ARCLOOM_WORKERS", "1")
    model.script = lambda _: reply
    with pytest.raises(UserError, match=cause):
        list(rehearsal.rehearse(600))


def test_python_that_would_be_off_fails_it(model, monkeypatch):
    monkeypatch.setattr(rehearsal, "find_leak", lambda _: "it needs Landlock")
    with pytest.raises(UserError, match="Python would be off"):
        list(rehearsal.rehearse(600))


def test_too_little_memory_for_the_games_at_once_fails_it(model, monkeypatch):
    monkeypatch.setattr(rehearsal, "machine_memory", lambda: Memory(2**30, free=2**28))
    with pytest.raises(UserError, match="2 games at once need"):
        list(rehearsal.rehearse(600))
