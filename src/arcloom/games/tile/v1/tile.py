"""Click the tiles until they show the small pattern above them, before your clicks run out.

ACTION6 on a tile gives it the next colour. Where tiles are joined, its neighbours change too.
"""

from dataclasses import dataclass

import numpy as np
from arcengine import ARCBaseGame, Camera, GameAction, Level, RenderableUserDisplay, Sprite
from numpy.typing import NDArray

type Pixels = NDArray[np.int8]
type Cell = tuple[int, int]

LIGHT_GREY, GREY, DARK_GREY, BLACK, RED, BLUE, YELLOW, ORANGE = 1, 3, 4, 5, 8, 9, 11, 12
COLOURS = (BLUE, RED, YELLOW)
TILE, PITCH, BOARD_CENTRE = 10, 14, (32, 39)
SWATCH, SWATCH_PITCH, TARGET_CENTRE = 3, 4, (32, 9)
CLICKS = 64


@dataclass(frozen=True)
class Puzzle:
    """`target` gives each tile's colour as an index into COLOURS; a dot is a gap."""

    target: str
    colours: int = 2
    joined: bool = True

    def wanted(self) -> dict[Cell, int]:
        rows = enumerate(self.target.split())
        return {(x, y): int(mark) for y, row in rows for x, mark in enumerate(row) if mark != "."}

    def corner(self, cell: Cell, centre: Cell, pitch: int, side: int) -> Cell:
        """Where a cell's square begins when the whole pattern is laid out around `centre`."""
        rows = self.target.split()
        width, height = (pitch * (count - 1) + side for count in (len(rows[0]), len(rows)))
        return centre[0] - width // 2 + cell[0] * pitch, centre[1] - height // 2 + cell[1] * pitch


PUZZLES = (
    Puzzle("10 11", joined=False),
    Puzzle("101 101"),
    Puzzle(".1. 010 .1."),
    Puzzle("12 .0", colours=3),
)


@dataclass(frozen=True)
class Position:
    """All that changes within a level. `shown` is in reading order."""

    shown: tuple[int, ...]
    clicks: int = CLICKS


def block(width: int, height: int, colour: int) -> Pixels:
    return np.full((height, width), colour, np.int8)


def build_level(puzzle: Puzzle) -> Level:
    wanted = puzzle.wanted()
    sprites = [Sprite(block(17, 15, BLACK), "panel", 24, 2)]
    for (column, row), colour in wanted.items():
        x, y = puzzle.corner((column, row), TARGET_CENTRE, SWATCH_PITCH, SWATCH)
        sprites.append(Sprite(block(SWATCH, SWATCH, COLOURS[colour]), "swatch", x, y, layer=1))
        x, y = puzzle.corner((column, row), BOARD_CENTRE, PITCH, TILE)
        sprites.append(Sprite(block(TILE, TILE, COLOURS[0]), "tile", x, y, layer=1))
        sprites.append(Sprite(block(TILE + 2, TILE + 2, LIGHT_GREY), "rim", x - 1, y - 1))
        if puzzle.joined and (column + 1, row) in wanted:
            sprites.append(Sprite(block(4, 4, LIGHT_GREY), "joint", x + TILE, y + 3))
        if puzzle.joined and (column, row + 1) in wanted:
            sprites.append(Sprite(block(4, 4, LIGHT_GREY), "joint", x + 3, y + TILE))
    return Level(sprites)


class StatusBar(RenderableUserDisplay):
    """The clicks left."""

    def __init__(self, game: "Tile") -> None:
        self.game = game

    def render_interface(self, frame: Pixels) -> Pixels:
        frame[63] = GREY
        frame[63, : self.game.position.clicks] = ORANGE
        return frame


class Tile(ARCBaseGame):
    def __init__(self) -> None:
        camera = Camera(background=DARK_GREY, interfaces=[StatusBar(self)])
        levels = [build_level(puzzle) for puzzle in PUZZLES]
        super().__init__("tile", levels, camera, available_actions=[6])

    def on_set_level(self, level: Level) -> None:
        self.puzzle = PUZZLES[self.level_index]
        self.wanted = self.puzzle.wanted()
        self.tiles = dict(zip(self.wanted, level.get_sprites_by_name("tile"), strict=True))
        self.position = Position((0,) * len(self.wanted))

    def step(self) -> None:
        if self.action.id == GameAction.ACTION6:
            self.position = self.clicked(self.action.data.get("x", 0), self.action.data.get("y", 0))
            for tile, colour in zip(self.tiles.values(), self.position.shown, strict=True):
                tile.pixels = block(TILE, TILE, COLOURS[colour])
            if self.position.shown == tuple(self.wanted.values()):
                self.next_level()
            elif self.position.clicks == 0:
                self.lose()
        self.complete_action()

    def clicked(self, x: int, y: int) -> Position:
        changed = self.changed_by(x, y)
        shown = (
            (colour + 1) % self.puzzle.colours if cell in changed else colour
            for cell, colour in zip(self.tiles, self.position.shown, strict=True)
        )
        return Position(tuple(shown), self.position.clicks - 1)

    def changed_by(self, x: int, y: int) -> list[Cell]:
        reach = 1 if self.puzzle.joined else 0
        for (column, row), tile in self.tiles.items():
            if tile.x <= x < tile.x + TILE and tile.y <= y < tile.y + TILE:
                return [(c, r) for c, r in self.tiles if abs(c - column) + abs(r - row) <= reach]
        return []
