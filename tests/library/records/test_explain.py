"""`arcloom runs explain`."""

import pytest

import arcloom
from arcloom.arena.types import RESET, Action
from tests.support.command import command
from tests.support.model import act, call, in_order, model_server
from tests.support.playing import solution

UP, DOWN, LEFT, RIGHT = map(Action, range(1, 5))
WON = solution("keys")[:7]


def explained(*replies, **settings):
    with model_server(in_order(*replies)) as model:
        [game] = arcloom.play("keys", **model.settings, **settings).games
    [found] = command("runs", "explain", "--json").json["games"]
    return game, found


def test_each_action_and_token_is_of_one_kind():
    wrong = call("act", steps=[{"action": WON[1].name, "expect": "noop"}])
    game, found = explained(
        act(*[LEFT, RIGHT] * 4),
        act(RESET),
        act(WON[0]),
        wrong,
        act(*WON[2:]),
        call("think", text="Stuck."),
    )
    first, second = found["levels"]
    actions = {kind: share["actions"] for kind, share in first["shares"].items()}
    assert actions == {"no_op": 0, "seen_before": 7, "died": 2, "missed": 1, "final_path": 6}
    assert first["shares"]["missed"]["first_step"] == 11
    loop = {"first_step": 1, "last_step": 8, "actions": ["ACTION3", "ACTION4"], "repeats": 4}
    assert first["loops"] == [loop]
    assert (first["stall"]["first_step"], first["stall"]["last_step"]) == (2, 10)
    assert (second["actions"], second["won"]) == (0, False) and second["idle_tokens"] > 0
    assert first["tokens"] + second["tokens"] == game.input_tokens + game.output_tokens
    lost = first["score_lost"] + second["score_lost"] + found["unreached_score"]
    assert lost == pytest.approx(100 - game.score) and found["worst"] == [2, 1]
    text = command("runs", "explain").out
    assert "A loop, steps 1 to 8" in text and "Never reached: level 3, worth 50.00" in text


def test_a_wall_is_a_no_op():
    _, found = explained(act(*[DOWN] * 6), max_actions=6)
    assert found["levels"][0]["shares"]["no_op"]["actions"] >= 4


def test_a_game_won_at_the_baseline_lost_nothing():
    keys = solution("keys")
    _, found = explained(act(*keys), act(*keys[7:]), act(*keys[25:]))
    assert [level["score_lost"] for level in found["levels"]] == [0, 0, 0]
    assert found["unreached"] == []
