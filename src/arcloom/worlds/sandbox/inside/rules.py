"""A world model: the player's own rules of the game, as the functions of one file."""

import linecache
import pickle
import sys
from collections.abc import Callable
from copy import deepcopy
from enum import Enum
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np

from arcloom.arena.types import CLICK, SIZE, UNDO
from arcloom.worlds.sandbox.inside.acting import action_of
from arcloom.worlds.sandbox.inside.moments import Grid, Key, Moment, key_of
from arcloom.worlds.sandbox.inside.paths import frozen

FILE = Path("world.py")
REQUIRED = {"start": "board, level", "step": "state, action", "render": "state"}


class Ending(Enum):
    """What `step` may return in place of a state."""

    WIN = "the level won"
    DEAD = "a game over"
    UNKNOWN = "unknown"


class BadModel(Exception):
    """The file doesn't have the form of a world model."""


class Rules:
    def __init__(self, source: str) -> None:
        """The source becomes the module `world`, so that other code can try its functions."""
        self.source = source
        self._module = sys.modules[FILE.stem] = ModuleType(FILE.stem)
        name = str(FILE.absolute())
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        exec(compile(source, name, "exec"), vars(self._module))
        for function, parameters in REQUIRED.items():
            if not callable(getattr(self._module, function, None)):
                raise BadModel(f"{FILE} must define {function}({parameters}).")
        self.distance: Callable[[Any], float] | None = getattr(self._module, "distance", None)

    def start(self, moment: Moment) -> Any:
        return _returned("start", self._module.start(moment.board, moment.level))

    def step(self, state: Any, action: Key) -> Any:
        """A state that could be changed in place is copied, for players' code often does that."""
        own = state if frozen(state) is state else _copy(state)
        return _returned("step", self._module.step(own, action))

    def render(self, state: Any) -> Grid:
        drawn = np.array(_returned("render", self._module.render(state)), np.int64)
        if drawn.shape != (SIZE, SIZE):
            raise BadModel(f"render must return {SIZE}x{SIZE} cells, not {drawn.shape}.")
        # In an unsigned array, -1 is 255.
        return np.where((drawn < 0) | (drawn > 15), -1, drawn)

    def actions(self, state: Any, available: list[int]) -> list[Key]:
        if hasattr(self._module, "actions"):
            return [key_of(action_of(action)) for action in self._module.actions(state)]
        simple: list[Key] = [number for number in available if number not in (CLICK, UNDO)]
        if not simple:
            raise BadModel("Define actions(state), which lists the clicks (x, y) worth trying.")
        return simple


def _copy(state: Any) -> Any:
    try:
        # Several times as fast as deepcopy, but a local class or a lambda defeats it.
        return pickle.loads(pickle.dumps(state))
    except (pickle.PicklingError, AttributeError):
        return deepcopy(state)


def _returned(function: str, value: Any) -> Any:
    if value is None:
        raise BadModel(f"{function} returned None.")
    return value
