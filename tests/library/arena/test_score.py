import pytest

from arcloom.arena.score import baselines_in, game_score


@pytest.mark.parametrize(
    ("spent", "completed", "score"),
    [
        ([10, 20], 2, 100),
        ([20, 20], 2, (25 + 2 * 100) / 3),
        ([1, 40], 2, (115 + 2 * 25) / 3),
        ([1, 500], 1, 100 / 3),  # Capped by the share completed.
        ([500], 0, 0),
        ([], 0, 0),
    ],
)
def test_levels_are_scored_by_squared_efficiency_and_weighted_by_number(spent, completed, score):
    assert game_score([10, 20], spent, completed, 2) == pytest.approx(score)


@pytest.mark.parametrize("baselines", [None, [], [10, 0], [-1, -1], [10], [10, 20, 30]])
def test_there_is_no_score_without_a_baseline_for_each_level(baselines):
    assert game_score(baselines, [10, 20], 2, 2) is None


def test_a_scorecard_without_baselines_gives_none():
    card = {"environments": [{"id": "a", "runs": [{"level_baseline_actions": [-1]}, {}]}]}
    assert baselines_in(card) == baselines_in({}) == {}
