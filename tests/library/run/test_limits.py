"""One game's limits on actions, tokens and time."""

from arcloom import play, resume, swarm
from arcloom.arena.types import Action
from tests.support.model import act, in_order, model_server
from tests.support.solutions import SOLUTIONS
from tests.support.swarms import wandering


def test_a_game_ends_after_so_many_actions_on_one_level():
    script = in_order(act(*SOLUTIONS["keys"][0]), then=lambda _: act(Action(4), Action(3)))
    with model_server(script) as model:
        (game,) = play("keys", max_level_actions=8, **model.settings).games
        assert (game.status, game.level_actions) == ("out_of_actions", [7, 8])
        assert "--max-level-actions" in game.reason
        assert resume().games == [game]
        assert resume(max_level_actions=11).games[0].level_actions == [7, 11]


def test_each_game_has_its_own_tokens_and_what_it_spent_counts_on_resume():
    with model_server(wandering()) as model:
        games = swarm(["keys", "trek"], max_game_tokens=1, **model.settings).games
        assert [(game.status, game.model_calls) for game in games] == [("out_of_budget", 1)] * 2
        assert [game.model_calls for game in resume(max_game_tokens=2).games] == [1, 1]
        assert all(game.actions == 9 for game in resume(fallback="explorer", max_actions=9).games)


def test_a_game_ends_when_it_has_had_its_time():
    (game,) = play("keys", max_game_time=0.3, pace=0.05).games
    assert game.status == "out_of_time" and "--max-game-time" in game.reason
    assert resume().games == [game]
    assert resume(max_game_time=600, max_actions=game.actions + 1).games[0].actions > game.actions
