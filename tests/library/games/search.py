"""Breadth-first search on the real engine, which tries every action in every position."""

import runpy
from collections import deque

from arcengine import ActionInput, GameAction, GameState

from arcloom.arena.rest.wire import click_data
from arcloom.arena.types import CLICK, Action
from arcloom.games import FOLDER

MOVES = [Action(number) for number in range(1, 5)]
# Closer together than the smallest tile is wide, so every tile and the background are hit.
CLICKS = [Action(CLICK, x, y) for y in range(7, 64, 9) for x in range(0, 64, 9)]


def load(name):
    return runpy.run_path(str(FOLDER / name / "v1" / f"{name}.py"))[name.title()]()


def shortest_solution(name, level):
    game = load(name)

    def restart():
        game.full_reset()
        game.set_level(level)

    restart()
    paths = {game.position: []}
    queue = deque(paths)
    while queue:
        position = queue.popleft()
        for action in CLICKS if name == "tile" else MOVES:
            game.position = position
            sent = ActionInput(id=GameAction[action.name], data=click_data(action))
            reply = game.perform_action(sent, raw=True)
            if reply.levels_completed:
                return [*paths[position], action]
            if reply.state == GameState.GAME_OVER:
                restart()
            elif game.position not in paths:
                paths[game.position] = [*paths[position], action]
                queue.append(game.position)
    raise AssertionError(f"level {level + 1} of {name} can't be won")
