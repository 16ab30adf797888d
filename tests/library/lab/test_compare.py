"""`arcloom runs compare`."""

import random
import shutil
from pathlib import Path

import pytest
from scipy import stats

import arcloom
from arcloom.lab.intervals import Sample, is_ahead, more_plays, over_games, over_seeds
from tests.support.command import command
from tests.support.learner import LESSON, learner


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
    assert "short's keys" in text


def test_runs_with_no_game_in_common_compare_only_by_settings():
    arcloom.play("keys", max_actions=2, name="a")
    arcloom.play("tile", max_actions=2, name="b")
    said = command("runs", "compare", "a", "b")
    assert said.code == 0 and "a's keys" in said.out and "one seed" in said.out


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


def test_a_changed_file_is_named():
    Path("moves_of_mine.py").write_text("KEY = 1")
    Path("mine.py").write_text(
        "import arcloom, moves_of_mine\ndef walk(seen): return arcloom.Action(moves_of_mine.KEY)"
    )
    for name in "abc":
        arcloom.play("keys", player="mine.py:walk", max_actions=1, name=name)
        Path("moves_of_mine.py").write_text("KEY = 2")
    assert "\nmoves_of_mine.py  " in command("runs", "compare", "a", "b", "c").out
    assert "The settings are the same." in command("runs", "compare", "b", "c").out


@pytest.mark.slow
def test_a_gain_from_the_journal_is_credited_to_it_and_to_nothing_else():
    given = {"model": learner(), "seeds": 6, "max_actions": 7, "sandbox": "off"}
    before = arcloom.swarm(["keys"], name="before", workers=1, **given)
    assert before.score == 0 and LESSON in command("journal", "list").out
    arcloom.swarm(["keys"], name="after", **given)
    arcloom.swarm(["keys"], name="hot", temperature=1, **given)
    found = arcloom.compare("before", "after")
    assert list(found.differences) == ["journal", "workers"]
    assert found.best == "after" and "The journal did it: after read" in found.verdict
    found = arcloom.compare("before", "hot")
    assert found.best is found.ahead is None and "arcloom sweep" in found.verdict


def test_runs_of_the_last_release_compare_with_new_ones(home):
    shutil.copytree(Path(__file__).parents[1] / "stored/release_2", home.parent, dirs_exist_ok=True)
    arcloom.fork("planned", step=1, graph="explorer", max_actions=2, name="new")
    found = arcloom.compare("planned", "forked", "new")
    assert "code_version" in found.differences and "level" not in found.differences
    assert not [name for name in found.differences if name.startswith("file")]
    assert found.arms[0].curve[-1][1] == found.arms[0].score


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
    assert is_ahead([many]) and not is_ahead([few])


def drawn(draw, games, seeds, gain):
    """Games and seeds differ far more than the players do."""
    lucks = [[10 * game + draw(0, 5) for _ in range(seeds)] for game in range(games)]
    return [
        Sample([x + draw(0, 1) for x in luck], [x + draw(gain, 1) for x in luck]) for luck in lucks
    ]


@pytest.mark.parametrize("games", [1, 6])
def test_a_player_differs_from_itself_about_5_times_in_100(games):
    draw = random.Random(0).gauss
    claims = sum(is_ahead(drawn(draw, games, 4, gain=0)) for _ in range(2000))
    assert 0.035 <= 2 * claims / 2000 <= 0.065


def test_the_plays_that_are_said_to_settle_it_mostly_do():
    # The gains have a mean of 1 and a standard deviation of 2 ** 0.5, as those drawn below have.
    seen = [Sample([0, 0], [0, 2])]
    assert not is_ahead(seen)
    draw, seeds = random.Random(0).gauss, 2 + more_plays(seen)
    assert 0.7 <= sum(is_ahead(drawn(draw, 1, seeds, gain=1)) for _ in range(200)) / 200 <= 0.9
