"""The official score, by the toolkit's calculator."""

from collections.abc import Mapping, Sequence
from typing import Any

from arcloom.arena.toolkit import toolkit_module


def game_score(
    baselines: Sequence[int] | None,
    level_actions: Sequence[int],
    levels_completed: int,
    win_levels: int,
    first_level: int = 1,
) -> float | None:
    """From 0 to 100, over the levels from `first_level`; None unless each has a usable baseline.

    `level_actions` has an entry for each level reached, the unfinished one included.
    `win_levels` is 0 where it isn't known, as for a game that never opened.
    """
    usable = usable_baselines(baselines)
    if usable is None or win_levels not in (0, len(usable)) or levels_completed > len(usable):
        return None
    calculator = toolkit_module("scorecard").EnvironmentScoreCalculator()
    for index, baseline in list(enumerate(usable))[first_level - 1 :]:
        calculator.add_level(
            level_index=index + 1,
            completed=index < levels_completed,
            actions_taken=level_actions[index] if index < len(level_actions) else 0,
            baseline_actions=baseline,
        )
    return float(calculator.to_score().score)


def level_score(baseline: int | None, actions: int) -> float:
    """Of a level that was won: 1 at its baseline or with none, and at most 1.15."""
    calculator = toolkit_module("scorecard").EnvironmentScoreCalculator()
    calculator.add_level(1, True, actions, baseline or actions)
    return float(calculator.level_scores[0]) / 100


def usable_baselines(given: object) -> tuple[int, ...] | None:
    """Servers and third-party games say "none" with an empty list, zeros or -1."""
    if isinstance(given, list | tuple) and given and all(type(n) is int and n > 0 for n in given):
        return tuple(given)
    return None


def baselines_in(scorecard: Mapping[str, Any]) -> dict[str, tuple[int, ...]]:
    """The baselines that a server's closing scorecard used, by game id."""
    return {
        game["id"]: baselines
        for game in scorecard.get("environments") or ()
        for run in game.get("runs") or ()
        if (baselines := usable_baselines(run.get("level_baseline_actions")))
    }
