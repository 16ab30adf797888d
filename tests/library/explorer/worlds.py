"""Tiny games, drawn from text, that each isolate one thing to learn."""

import numpy as np

from arcloom.arena.types import CLICK, RESET, GameState, Observation, Step
from arcloom.explorer.brain import Explorer
from arcloom.vision.perceiver import Perceiver

TILE, MARGIN = 4, 8
COLOURS = {"#": 5, ".": 1, "@": 9, "*": 14, "!": 8, "o": 11}
STEPS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}


class Maze:
    """Walk `@` to `*`. `#` is a wall and `!` kills. With `fuel`, a bar runs down and kills."""

    available = (1, 2, 3, 4)

    def __init__(self, *levels, fuel=None, steps=STEPS):
        self.levels = [level.split() for level in levels]
        self.fuel, self.steps, self.level = fuel, steps, 0
        self.restart()

    def restart(self):
        rows = self.levels[self.level]
        self.tiles = {(x, y): tile for y, row in enumerate(rows) for x, tile in enumerate(row)}
        self.at = next(place for place, tile in self.tiles.items() if tile == "@")
        self.tiles[self.at], self.spent = ".", 0

    def act(self, action):
        (x, y), (dx, dy) = self.at, self.steps[action.id]
        self.spent += 1
        if self.tiles.get((x + dx, y + dy), "#") != "#":
            self.at = x + dx, y + dy
        if self.tiles[self.at] == "*":
            return "won"
        return "died" if self.tiles[self.at] == "!" or self.spent == self.fuel else None

    def draw(self):
        board = np.full((64, 64), COLOURS["#"], np.uint8)
        for (x, y), tile in {**self.tiles, self.at: "@"}.items():
            left, top = MARGIN + TILE * x, MARGIN + TILE * y
            board[top : top + TILE, left : left + TILE] = COLOURS[tile]
        if self.fuel:
            board[63] = 11
            board[63, : 64 * self.spent // self.fuel] = 3
        return board


class Panels:
    """Click the lamps of the right panel until it equals the left one."""

    available = (CLICK,)

    def __init__(self, *levels):
        self.levels, self.level = levels, 0
        self.restart()

    def restart(self):
        self.lit = set()

    def act(self, action):
        x, y = (action.x - 36) // 5, (action.y - 20) // 5
        if 0 <= x < 4 and 0 <= y < 4:
            self.lit ^= {(x, y)}
        return "won" if self.lit == self.levels[self.level] else None

    def draw(self):
        board = np.full((64, 64), 5, np.uint8)
        for left, lit in ((6, self.levels[self.level]), (36, self.lit)):
            board[19:40, left - 1 : left + 20] = 2
            for x, y in np.ndindex(4, 4):
                lamp = board[20 + 5 * y : 24 + 5 * y, left + 5 * x : left + 5 * x + 4]
                lamp[:] = 11 if (x, y) in lit else 9
        return board


class Table:
    """An explorer at a world."""

    def __init__(self, world, seed=0, without=(), dispositions=None):
        self.world, self.brain = world, Explorer(seed, frozenset(without), dispositions)
        self.moves, self.level_actions, self.deaths = [], [0], 0
        self.won = False
        self._perceiver = Perceiver()
        self._show(RESET, [world.draw()], GameState.NOT_FINISHED)

    def play(self, actions, barred=frozenset()):
        while actions and not self.won:
            self.moves.append(self.brain.choose(barred))
            self.send(self.moves[-1].action)
            actions -= 1
        return self

    def send(self, action):
        world, state = self.world, GameState.NOT_FINISHED
        self.level_actions[-1] += 1
        result = world.restart() if action == RESET else world.act(action)
        frames = [world.draw()]
        if result == "died":
            self.deaths, state = self.deaths + 1, GameState.GAME_OVER
        elif result == "won":
            self.level_actions.append(0)
            if world.level + 1 == len(world.levels):
                self.won, state = True, GameState.WIN
            else:
                world.level += 1
                world.restart()
                frames.append(world.draw())
        self._show(action, frames, state)

    def _show(self, action, frames, state):
        levels, total = len(self.level_actions) - 1, len(self.world.levels)
        seen = Observation(np.array(frames), state, levels, total, self.world.available)
        self.brain.learn(self._perceiver.see(Step(sum(self.level_actions), action, seen)))
