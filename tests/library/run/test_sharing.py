"""What the games of a swarm share: time, model slots and the prefix cache."""

import json
from dataclasses import replace

import pytest

from arcloom import swarm
from arcloom.log.events import ModelCall, Started
from arcloom.runtime.budget import Budget
from tests.support.model import Error, model_server
from tests.support.playing import log_of
from tests.support.swarms import wandering


@pytest.mark.slow
def test_under_a_deadline_every_game_plays():
    games = swarm(max_time=9, workers=1, pace=0.05).games
    assert all(game.status == "out_of_time" and game.actions for game in games)


def test_only_as_many_conversations_go_on_at_once_as_the_cache_holds():
    with model_server(wandering()) as model:
        limits = {"cache_tokens": 60_000, "context_window": 32_000, "max_actions": 3}
        swarm(name="one", **limits, **model.settings)
    times = []
    for game in ("keys", "tile", "trek"):
        with log_of("one", game) as log:
            times += [call.time for call in log.events(ModelCall)]
    assert len(times) >= 9 and times == sorted(times)


@pytest.mark.slow
def test_a_stalled_conversation_is_set_aside_and_goes_on_later():
    with model_server(wandering()) as model:
        limits = {"model_slots": 1, "max_time": 12, "pace": 0.1}
        result = swarm(["keys"], seeds=2, name="two", **limits, **model.settings)
    assert [(game.status, game.reason) for game in result.games] == [("out_of_time", "")] * 2
    with log_of("two", "keys-0") as log:
        first, again, *_ = log.events(Started)
        assert first.step < again.step < log.last()


def test_the_game_that_has_had_least_gets_the_next_slot(monkeypatch):
    monkeypatch.setattr("arcloom.runtime.budget.WAKE_SECONDS", 0)
    budget = Budget(model_slots=1)
    with budget.slot(0, pytest.fail):
        rich, poor = budget.join_queue(had=900), replace(budget).join_queue(had=100)
        assert not budget.take_slot(poor)
    assert [budget.take_slot(place) for place in (rich, poor, rich)] == [False, True, False]
    budget.leave(poor)
    assert budget.take_slot(rich)


def test_a_game_that_is_paused_in_the_queue_holds_up_no_other(monkeypatch):
    monkeypatch.setattr("arcloom.runtime.budget.WAKE_SECONDS", 0)
    budget, served = Budget(model_slots=1), []
    busy = budget.join_queue(had=0)
    assert budget.take_slot(busy)

    def paused():
        budget.leave(busy)
        rich = budget.join_queue(had=900)
        served.append(budget.take_slot(rich))
        budget.leave(rich)

    with budget.slot(100, paused):
        assert served == [True]


def test_a_failing_game_takes_no_other_with_it():
    def script(request):
        clicks = "Available: ACTION6" in json.dumps(request)
        return Error(401, "Not this one.") if clicks else wandering()(request)

    with model_server(script) as model:
        result = swarm(max_actions=3, **model.settings)
    assert [game.status for game in result.games] == ["out_of_actions", "failed", "out_of_actions"]
    assert result.failed
