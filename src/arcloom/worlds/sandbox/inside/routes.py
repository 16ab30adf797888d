"""Searches a world model for a win, or for the nearest thing that it doesn't know."""

import time
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import Any

import numpy as np

from arcloom.worlds.sandbox.inside.checker import Replay
from arcloom.worlds.sandbox.inside.grids import ANY
from arcloom.worlds.sandbox.inside.moments import Key, Moment
from arcloom.worlds.sandbox.inside.paths import frozen, search
from arcloom.worlds.sandbox.inside.rules import Ending

GOALS = {"win": Ending.WIN, "unknown": Ending.UNKNOWN}


class NoRoute(Exception):
    """The message says how far the search got."""


def find_route(
    replay: Replay,
    now: Moment,
    goal: Ending,
    seconds: float,
    advice: str,
    mind: Callable[[Any], None] | None = None,
) -> list[Key]:
    """From the present state. A* if the goal is a win and the model has a `distance`.

    `mind` is shown each state that is reached, and may raise MemoryError. `advice` is for a
    search that runs out of time or memory.
    """
    if isinstance(replay.state, Ending):
        raise NoRoute(
            "There is no state to search from: play an action, or RESET after a game over."
        )
    rules, deadline = replay.rules, time.monotonic() + seconds
    states = unknowns = 0

    def successors(state: Any) -> Iterator[tuple[Key, Any]]:
        nonlocal states, unknowns
        states += 1
        for action in rules.actions(state, now.available):
            if time.monotonic() > deadline:
                raise TimeoutError
            after = rules.step(state, action)
            if mind:
                mind(after)
            if after is Ending.UNKNOWN and (frozen(state), action) in replay.tried:
                continue
            unknowns += after is Ending.UNKNOWN
            if after is goal or not isinstance(after, Ending):
                yield action, after

    distance = rules.distance if goal is Ending.WIN else None
    try:
        route = search(replay.state, successors, lambda state: state is goal, distance)
    except (TimeoutError, MemoryError) as error:
        limit = "time" if isinstance(error, TimeoutError) else "memory"
        raise NoRoute(f"The search ran out of {limit} after {states:,} states. {advice}") from None
    if route is None:
        hint = ' Some actions are unknown: try find="unknown".' if unknowns else ""
        raise NoRoute(f"No {goal.name} among all {states:,} reachable states.{hint}")
    return route


def route_found(route: list[Key], now: Moment, goal: Ending) -> str:
    said = f"Route to {goal.name}, {len(route)} actions: {in_words(route)}"
    if lasts := [b.steps_left for b in now.bars if 0 < (b.steps_left or 0) < len(route)]:
        said += f"\nA status bar runs out in about {lasts[0]} actions, unless something fills it."
    return said


def with_claims(replay: Replay, now: Moment, route: list[Key]) -> list[tuple[Key, str]]:
    """Each step with an `expect`: the log then shows it, and a foreseen no-op doesn't stop it."""
    steps, state, board = [], replay.state, now.board
    for action in route:
        state = replay.rules.step(state, action)
        if isinstance(state, Ending):
            steps.append((action, "level+1" if state is Ending.WIN else "change"))
            break
        drawn = replay.render(state, now.level)
        known = drawn != ANY
        telling = np.argwhere(known & (drawn != board)).tolist() or np.argwhere(known)[:1].tolist()
        steps.append((action, "".join(f"cell {x},{y}={drawn[y, x]}" for y, x in telling[:1])))
        board = drawn
    return steps


def in_words(route: list[Key]) -> str:
    """Such as `ACTION1 ×3, ACTION6 4,9`."""
    words = []
    for key, same in groupby(route):
        name = f"ACTION{key}" if isinstance(key, int) else "ACTION6 {},{}".format(*key)
        words.append(name if (count := len(list(same))) == 1 else f"{name} ×{count}")
    return ", ".join(words)
