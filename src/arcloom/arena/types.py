"""The values of the game's world. The sandbox imports this file, so it needs numpy alone."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Self

import numpy as np
from numpy.typing import NDArray

SIZE = 64
INTERACT = 5
CLICK = 6
UNDO = 7
ACTION_NAMES = ("RESET", *(f"ACTION{number}" for number in range(1, 8)))

type Board = NDArray[np.uint8]
"""Colours 0-15, indexed `[y, x]`."""


class GameState(StrEnum):
    NOT_PLAYED = "NOT_PLAYED"
    NOT_FINISHED = "NOT_FINISHED"
    WIN = "WIN"
    GAME_OVER = "GAME_OVER"


@dataclass(frozen=True, slots=True)
class Action:
    """RESET is 0. Only a click has `x`, the column, and `y`, the row."""

    id: int
    x: int | None = None
    y: int | None = None

    @classmethod
    def named(cls, name: str, x: int | None = None, y: int | None = None) -> Self:
        """The action called `name`, in any letter case; ValueError if there is none."""
        tidy = name.strip().upper()
        if tidy not in ACTION_NAMES:
            raise ValueError(f"{name!r} is not an action: use RESET or ACTION1 to ACTION7")
        return cls(ACTION_NAMES.index(tidy), x, y)

    @property
    def name(self) -> str:
        return ACTION_NAMES[self.id]

    def __str__(self) -> str:
        return self.name if self.x is None else f"{self.name} {self.x},{self.y}"


RESET = Action(0)


@dataclass(frozen=True, slots=True, eq=False)
class Observation:
    """What one action showed. `frames` has the shape `(n, 64, 64)`, with n at least 1."""

    frames: NDArray[np.uint8]
    state: GameState
    levels_completed: int
    win_levels: int
    available: tuple[int, ...]

    @property
    def board(self) -> Board:
        """The settled board. After a level-up it is the next level's."""
        board: Board = self.frames[-1]
        return board


@dataclass(frozen=True, slots=True)
class Step:
    """An action and what followed. Step 0 is the opening RESET, which is free.

    `action` is None where a recording lost it. When `known` is false the reply was lost: the
    action may have been applied, and `observation` repeats the last board seen.
    """

    index: int
    action: Action | None
    observation: Observation
    known: bool = True


@dataclass(frozen=True, slots=True)
class GameInfo:
    """A game on offer. Agents never see this."""

    game_id: str
    title: str = ""
    tags: tuple[str, ...] = ()
    baselines: tuple[int, ...] | None = None

    @property
    def name(self) -> str:
        """The id without its version."""
        return self.game_id.split("-")[0]
