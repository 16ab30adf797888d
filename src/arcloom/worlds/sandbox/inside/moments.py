"""The history, in the form that a model's code reads."""

import base64
import zlib
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.types import SIZE, Action, GameState, Observation, Step
from arcloom.vision.objects.things import Thing
from arcloom.vision.perceiver import Perceiver
from arcloom.vision.percept import Percept
from arcloom.vision.words.describe import step_line
from arcloom.vision.words.tilemap import TileMap

type Grid = NDArray[np.int64]
"""Wide and signed, so that arithmetic on colours doesn't wrap around and -1 fits."""
type Key = int | tuple[int, int]
"""An action as the model writes it: its number, or the x, y of a click."""


class Moment:
    """One step. Its arrays are fresh copies, so no code can spoil the history."""

    def __init__(self, percept: Percept, packed_frames: bytes) -> None:
        step, seen = percept.step, percept.step.observation
        assert step.action
        self.index = step.index
        self.action = key_of(step.action)
        self.known = step.known
        self.level = seen.levels_completed + 1
        self.available = [number for number in seen.available if number]
        self.noop, self.won, self.died = percept.noop, percept.level_won, percept.died
        self.restarted = percept.restarted
        self.things, self.events, self.moves = percept.things, percept.events, percept.moves
        self.bars, self.origin = percept.bars, percept.origin
        self.counters, self.grid, self.news = percept.counters, percept.grid, percept.news
        # Animations run to hundreds of frames, so they stay packed until they are asked for.
        self._packed = packed_frames
        self._percept = _with_frames(percept, percept.board[np.newaxis])

    @property
    def board(self) -> Grid:
        return self._percept.board.astype(np.int64)

    @property
    def before(self) -> Grid:
        before = self._percept.before
        return self.board if before is None else before.astype(np.int64)

    @property
    def frames(self) -> Grid:
        return _unpack(self._packed).astype(np.int64)

    @property
    def solved(self) -> Grid | None:
        solved = self.percept.solved
        return None if solved is None else solved.astype(np.int64)

    @property
    def bar_mask(self) -> NDArray[np.bool_]:
        return self._percept.bar_mask.copy()

    @property
    def map(self) -> NDArray[np.str_] | None:
        """The symbols of the map that a player reads, from the tile `grid.first` on."""
        if self.grid is None:
            return None
        return np.array([list(row) for row in TileMap(self._percept, self.grid, {}).rows])

    @property
    def legend(self) -> dict[str, str]:
        return TileMap(self._percept, self.grid, {}).legend if self.grid else {}

    @property
    def tiles(self) -> Grid | None:
        """The cells of each tile, indexed `[row, column, y, x]`."""
        return None if self.grid is None else self.grid.cut(self._percept.board).astype(np.int64)

    @property
    def percept(self) -> Percept:
        return _with_frames(self._percept, _unpack(self._packed))

    def thing_at(self, x: int, y: int) -> Thing | None:
        return self._percept.thing_at(int(x), int(y))

    def __repr__(self) -> str:
        return step_line(self.percept, {})


class Chronicle:
    """Perception is deterministic, so the ids here are those that the player was told."""

    def __init__(self) -> None:
        self.moments: list[Moment] = []
        self._perceiver = Perceiver()

    def add(self, sent: dict[str, Any]) -> None:
        packed = base64.b64decode(sent["frames"])
        seen = Observation(
            _unpack(packed),
            GameState(sent["state"]),
            sent["levels_completed"],
            sent["win_levels"],
            tuple(sent["available"]),
        )
        step = Step(sent["index"], Action(*sent["action"]), seen, sent["known"])
        self.moments.append(Moment(self._perceiver.see(step), packed))


def key_of(action: Action) -> Key:
    return action.id if action.x is None or action.y is None else (action.x, action.y)


def _unpack(packed: bytes) -> NDArray[np.uint8]:
    return np.frombuffer(zlib.decompress(packed), np.uint8).reshape(-1, SIZE, SIZE)


def _with_frames(percept: Percept, frames: NDArray[np.uint8]) -> Percept:
    seen = replace(percept.step.observation, frames=frames)
    return replace(percept, step=replace(percept.step, observation=seen))
