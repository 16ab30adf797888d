"""What one step showed."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from arena.types import Board, GameState, Step
from vision.bars import Bar
from vision.cells import Cells, Mask, mask_of
from vision.events import Change, Event, Move
from vision.things import Thing


@dataclass(frozen=True)
class Animation:
    frames: NDArray[np.uint8]


@dataclass(frozen=True, eq=False, slots=True, repr=False)
class Percept:
    step: Step
    board: Board
    before: Board | None
    noop: bool
    level_won: bool
    bars: tuple[Bar, ...]
    bar_cells: Cells
    key: int
    background: int
    things: tuple[Thing, ...]
    events: tuple[Event, ...]
    scroll: tuple[int, int] | None
    origin: tuple[int, int]
    seen_at: int | None

    @property
    def died(self) -> bool:
        return self.step.observation.state is GameState.GAME_OVER

    @property
    def bar_mask(self) -> Mask:
        return mask_of(self.bar_cells)

    @property
    def moves(self) -> tuple[Move, ...]:
        return tuple(
            Move(event.thing, event.dx, event.dy)
            for event in self.events
            if event.kind is Change.MOVED and event.thing
        )

    @property
    def animation(self) -> Animation | None:
        frames = self.step.observation.frames
        return Animation(frames) if len(frames) > 1 else None

    @property
    def solved(self) -> Board | None:
        frames = self.step.observation.frames
        return frames[-2] if self.level_won and len(frames) > 1 else None

    def thing_at(self, x: int, y: int) -> Thing | None:
        """None on a status bar or off the board."""
        return next((thing for thing in self.things if thing.covers(x, y)), None)
