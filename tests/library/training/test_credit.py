"""Results say who played, and all that a score should be read with."""

import pytest

import arcloom
from arcloom import Action, Move, edited, edits
from arcloom.log.events import Hinted, ModelCall
from tests.support.command import command
from tests.support.model import Error, act, in_order, model_server
from tests.support.playing import log_of, solution


def me(state, runtime):
    if state["step"] == 3:
        raise RuntimeError("out of ideas")
    runtime.context.gate.play([Move(Action(1))], by="me")


def test_the_explorers_work_is_not_credited_to_a_player_that_raised():
    graph = edited("explorer", edits.Replace(name="explore", node=me))
    [game] = arcloom.play(
        "keys", graph=graph, max_actions=80, name="mine", fallback="explorer"
    ).games
    assert game.actions_by == {"me": 3, "explorer": 77} and game.levels_by == {"explorer": 1}
    arcloom.play("keys", max_actions=3, name="other")
    compared = command("runs", "compare", "other", "mine").out
    for text in (command("runs", "show", "mine").out, compared.partition("\n\n")[0]):
        assert "me 3, explorer 77" in text and "Fallback to the explorer at step 3" in text
        assert "out of ideas" in text


def test_a_fallback_is_said_with_the_result():
    with model_server(in_order(act(*solution("keys")[:7]), Error(401, "No credit."))) as model:
        flags = ("--fallback", "explorer", "--max-actions", 9, "--model", "openai:scripted")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("OPENAI_BASE_URL", model.url)
            said = command("play", "keys", *flags)
    assert "planner 7, explorer 2. Levels won by: planner 1." in said.out
    assert "Fallback to the explorer at step 7" in said.out


def test_a_plain_run_has_no_caveats():
    result = arcloom.play("keys", max_actions=5)
    assert result.caveats == [] and result.games[0].actions_by == {"explorer": 5}


def test_a_hint_and_a_seat_as_version_1_logged_them():
    with model_server(in_order(act(Action(1)), act(Action(2), Action(1)), act(Action(3)))) as model:
        arcloom.play("keys", max_actions=4, name="old", **model.settings)
    with log_of("old") as log:
        second = log.events(ModelCall)[1].number
        seat = "UPDATE events SET data = json_set(data, '$.model', 'seat') WHERE number = ?"
        log.connection.execute(seat, (second,))
        log.add(Hinted(text="Go left."))
    [game] = command("runs", "show", "--json").json["games"]
    assert game["actions_by"] == {"planner": 2, "seat": 2} and game["model_calls"] == 2
    assert "1 live hint" in game["caveats"][0] and "seat played 2 actions" in game["caveats"][1]
