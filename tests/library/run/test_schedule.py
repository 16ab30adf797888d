"""The schedule, on a clock that the test steps."""

import random
from collections import Counter

import pytest

from arcloom.arena.types import GameInfo
from arcloom.run.endings import Ending
from arcloom.run.runs import Play
from arcloom.run.schedule import Schedule
from arcloom.runtime.budget import SET_ASIDE, Budget, Totals

DEADLINE = 1_000


def seconds_played(paces, places, stuck=(), paused=(), down=()):
    """Game `n` wins a level for every `paces[n]` seconds that it plays, or never if that is 0."""
    plays = [Play(game=GameInfo("game-v1"), seed=seed) for seed in range(len(paces))]
    played, won, playing = Counter(), dict.fromkeys(plays, (0, 0.0)), {}

    def wins(play):
        return None if play.seed in paused else won[play]

    run = Budget(deadline=DEADLINE)
    schedule = Schedule(plays, places, run, wins, now=0, is_down=lambda: now in down)
    for now in range(DEADLINE):
        playing |= dict(schedule.update(now))
        assert len(playing) <= places + len(stuck)
        for play, budget in list(playing.items()):
            played[play.seed] += run.totals.server != "down"
            if paces[play.seed] and played[play.seed] % paces[play.seed] == 0:
                won[play] = (won[play][0] + 1, now)
            if budget.stop_by is not None and budget.stop_by <= now and play.seed not in stuck:
                del playing[play]
                schedule.stopped(play, Ending("out_of_time", SET_ASIDE))
    return [played[seed] for seed in range(len(paces))]


def test_games_that_all_stall_get_about_the_same_time():
    seconds = seconds_played([0] * 6, places=2)
    assert sum(seconds) == 2 * DEADLINE and max(seconds) <= 2 * min(seconds)


@pytest.mark.parametrize("winner", range(4))
def test_the_time_of_stalled_games_goes_to_one_that_wins_levels(winner):
    seconds = seconds_played([50 * (n == winner) for n in range(4)], places=1)
    assert seconds.pop(winner) > 2 * max(seconds)


@pytest.mark.parametrize("seed", range(20))
def test_every_game_gets_to_play_however_well_the_others_do(seed):
    chance = random.Random(seed)
    paces = chance.choices([0, 1, 5, 20, 100], k=chance.randint(2, 30))
    places = chance.randint(1, min(5, len(paces)))
    even = DEADLINE * places / len(paces)
    assert min(seconds_played(paces, places)) >= even / 4


def test_a_game_that_will_not_stop_loses_its_place():
    assert min(seconds_played([0] * 3, places=1, stuck={0})) > DEADLINE / 4


def test_a_game_that_a_person_has_paused_is_not_set_aside():
    assert seconds_played([0, 0], places=1, paused={0}) == [DEADLINE, 0]


@pytest.mark.parametrize("down", [range(600), range(100, 700)])
def test_an_outage_costs_no_game_its_share(down):
    seconds = seconds_played([0] * 6, places=2, down=down)
    assert sum(seconds) == 2 * (DEADLINE - len(down)) and max(seconds) <= 2 * min(seconds)


def test_the_last_quarter_is_shared_out_if_the_server_never_comes():
    seconds = seconds_played([0] * 6, places=2, down=range(DEADLINE))
    assert sum(seconds) == 2 * DEADLINE / 4 and max(seconds) <= 2 * min(seconds)


def test_while_the_model_loads_the_card_is_kept_by_opening_games():
    plays = [Play(game=GameInfo("game-v1"), seed=seed) for seed in range(6)]
    budget = Budget(deadline=30_000, totals=Totals(last_command=0))
    schedule = Schedule(plays, 5, budget, lambda _: (0, 0.0), 0, is_down=lambda: now < 1_500)
    opened = []
    for now in range(1_501):
        opened += [now for _ in schedule.update(now)]
    assert opened == [0, 600, 1_200, 1_500, 1_500]
