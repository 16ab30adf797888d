"""`arcloom runs compare`."""

import random

import pytest
from scipy import stats

import arcloom
from arcloom.lab.intervals import Sample, is_clear, more_plays, over_games, over_seeds
from tests.support.command import command


@pytest.mark.slow
def test_compare_shows_games_settings_and_cautions():
    short = arcloom.swarm(["keys", "tile"], seeds=2, max_actions=2, workers=1, name="short")
    long = arcloom.swarm(["tile"], seeds=2, max_actions=40, workers=1, fresh=True, name="long")
    found = command("runs", "compare", "short", "long", "--json").json
    [tile] = found["games"]
    assert (tile["game"], tile["plays"], tile["actions"]["difference"]) == ("tile", [2, 2], 38)
    assert tile["score"]["a"] == pytest.approx(sum(game.score for game in short.games[2:]) / 2)
    assert tile["score"]["b"] == pytest.approx(long.score)
    assert found["differences"]["max_actions"] == [2, 40] and "seeds" not in found["differences"]
    assert found["levels"][0]["won"] == [0, 2] and tile["seconds"]["a"] > 0
    text = command("runs", "compare", "short", "long", "--by-level").out
    assert "0/2 | 2/2" in text
    assert "only short played them: keys" in text and "short shared a journal" in text


def test_runs_with_no_game_in_common_compare_only_by_settings():
    arcloom.play("keys", max_actions=2, name="a")
    arcloom.play("tile", max_actions=2, name="b")
    said = command("runs", "compare", "a", "b")
    assert said.code == 0 and "only a played" in said.out and "one seed" in said.out


@pytest.mark.slow
def test_plays_are_paired_by_seed_where_they_can_be():
    given = {"max_actions": 12, "workers": 1, "fresh": True}
    for name, seed, seeds in (("a", 0, 3), ("b", 1, 2), ("c", 7, 1)):
        arcloom.swarm(["tile"], name=name, seed=seed, seeds=seeds, **given)
    found = command("runs", "compare", "a", "b", "--json").json
    assert found["mean"]["plays"] == [2, 2] and found["mean"]["score"]["difference"] == 0
    assert found["ahead"] is None and "level in score" in found["verdict"]
    found = command("runs", "compare", "a", "c", "--json").json
    assert found["mean"]["plays"] == [3, 1] and "Not paired" in str(found["cautions"])


def test_the_intervals_are_those_of_the_t_tests():
    a, b = [1, 20, 300, 7], [2, 23, 301, 12]
    welch = stats.ttest_ind(b, a, equal_var=False)
    for paired, test in ((True, stats.ttest_rel(b, a)), (False, welch)):
        found = over_seeds([Sample(a, b, paired)])
        assert found.difference + found.margin == pytest.approx(test.confidence_interval().high)
    games = [Sample([x], [y]) for x, y in zip(a, b, strict=True)]
    assert over_seeds(games).margin is None
    assert over_games(games) == over_seeds([Sample(a, b)])


def test_seeds_that_are_all_alike_give_no_margin_and_are_judged_by_sign():
    few, many = Sample([0] * 3, [5] * 3), Sample([0] * 6, [5] * 6)
    assert over_seeds([many]).margin is None
    assert is_clear([many]) and not is_clear([few])


def drawn(draw, games, seeds, gain):
    """Games and seeds differ far more than the players do."""
    lucks = [[10 * game + draw(0, 5) for _ in range(seeds)] for game in range(games)]
    return [
        Sample([x + draw(0, 1) for x in luck], [x + draw(gain, 1) for x in luck]) for luck in lucks
    ]


@pytest.mark.parametrize("games", [1, 6])
def test_a_player_differs_from_itself_about_5_times_in_100(games):
    draw = random.Random(0).gauss
    claims = sum(is_clear(drawn(draw, games, 4, gain=0)) for _ in range(400))
    assert 0.025 <= claims / 400 <= 0.075


def test_the_plays_that_are_said_to_settle_it_mostly_do():
    # The gains have a mean of 1 and a standard deviation of 2 ** 0.5, as those drawn below have.
    seen = [Sample([0, 0], [0, 2])]
    assert not is_clear(seen)
    draw, seeds = random.Random(0).gauss, 2 + more_plays(seen)
    assert 0.7 <= sum(is_clear(drawn(draw, 1, seeds, gain=1)) for _ in range(200)) / 200 <= 0.9
