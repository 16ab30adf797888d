"""Carry a key through a maze, and turn it until it fits the door, before your energy runs out.

ACTION1 to ACTION4 move up, down, left and right. Every action costs one unit of energy.
"""

from dataclasses import dataclass, replace

import numpy as np
from arcengine import ARCBaseGame, Camera, GameAction, Level, RenderableUserDisplay, Sprite
from numpy.typing import NDArray

type Pixels = NDArray[np.int8]
type Cell = tuple[int, int]

# White, grey, dark grey, black, blue, yellow, orange, green, purple, and see-through.
INK = {"w": 0, "g": 3, "d": 4, "k": 5, "b": 9, "y": 11, "o": 12, "n": 14, "p": 15, ".": -1}
TILE = 8
MARGIN = 4
FULL_ENERGY = 44
MOVES = {
    GameAction.ACTION1: (0, -1),
    GameAction.ACTION2: (0, 1),
    GameAction.ACTION3: (-1, 0),
    GameAction.ACTION4: (1, 0),
}


def picture(rows: str) -> Pixels:
    return np.array([[INK[letter] for letter in row] for row in rows.split()], np.int8)


FLOOR = np.full((TILE, TILE), INK["g"], np.int8)
ROTATOR = picture("........ ..pppp.. .pp..pp. .p..pppp .p...pp. .pp..... ..pppp.. ........")
REFILL = picture("........ ...yy... ..yyyy.. ..ykky.. ..yyyy.. ..ykky.. ..yyyy.. ........")


@dataclass(frozen=True)
class Maze:
    """In `plan`, # is wall, S the start, R a rotator, + a refill and D the door.

    M is a door that never opens: it wants the key's mirror image.
    """

    plan: str
    key: str
    turns: int

    def cells(self) -> dict[Cell, str]:
        rows = enumerate(self.plan.split())
        return {(x, y): mark for y, row in rows for x, mark in enumerate(row) if mark != "#"}


MAZES = (
    Maze(
        """
        #######
        ###D###
        #R...##
        #.##.##
        #..S.##
        #######
        """,
        key="www .w. .w.",
        turns=1,
    ),
    Maze(
        """
        #######
        S..#..D
        ##.#.##
        ##.+.##
        ####.##
        ####.R#
        """,
        key="w.. w.. www",
        turns=2,
    ),
    Maze(
        """
        S.#R..M
        #.##.##
        #.##...
        #.##.#.
        #..+.#.
        ######D
        """,
        key=".ww ww. .w.",
        turns=3,
    ),
)


@dataclass(frozen=True)
class Position:
    """All that changes within a level."""

    cell: Cell
    turns: int = 0
    energy: int = FULL_ENERGY
    refilled: bool = False


def badge(shape: Pixels, ground: str) -> Pixels:
    """A tile with a 3x3 shape on it, at twice the size."""
    pixels = np.pad(shape.repeat(2, 0).repeat(2, 1), 1, constant_values=INK["."])
    return np.where(pixels < 0, INK[ground], pixels).astype(np.int8)


def turned(key: str, turns: int) -> Pixels:
    return np.rot90(picture(key), -turns)


def corner(cell: Cell) -> Cell:
    return MARGIN + cell[0] * TILE, MARGIN + cell[1] * TILE


def build_level(maze: Maze) -> Level:
    lock = turned(maze.key, maze.turns)
    things = {
        "S": badge(picture(maze.key), "o"),
        "D": badge(lock, "b"),
        "M": badge(np.fliplr(lock), "b"),
        "R": ROTATOR,
        "+": REFILL,
    }
    sprites = []
    for cell, mark in maze.cells().items():
        sprites.append(Sprite(FLOOR, "floor", *corner(cell), tags=["sys_static"]))
        if mark in things:
            sprites.append(Sprite(things[mark], mark, *corner(cell), layer=2 if mark == "S" else 1))
    return Level(sprites)


class StatusBar(RenderableUserDisplay):
    """The energy left, and a lamp for each level."""

    def __init__(self, game: "Keys") -> None:
        self.game = game

    def render_interface(self, frame: Pixels) -> Pixels:
        frame[60:] = INK["k"]
        frame[61:63, MARGIN : MARGIN + FULL_ENERGY] = INK["g"]
        frame[61:63, MARGIN : MARGIN + self.game.position.energy] = INK["y"]
        for index in range(len(MAZES)):
            left = 52 + 3 * index
            frame[61:63, left : left + 2] = INK["n" if index <= self.game.level_index else "g"]
        return frame


class Keys(ARCBaseGame):
    def __init__(self) -> None:
        camera = Camera(background=INK["d"], interfaces=[StatusBar(self)])
        levels = [build_level(maze) for maze in MAZES]
        super().__init__("keys", levels, camera, available_actions=[1, 2, 3, 4])

    def on_set_level(self, level: Level) -> None:
        self.maze = MAZES[self.level_index]
        self.cells = self.maze.cells()
        self.position = Position(next(cell for cell, mark in self.cells.items() if mark == "S"))

    def step(self) -> None:
        if self.action.id in MOVES:
            self.position = self.moved(*MOVES[self.action.id])
            self.draw()
            if self.cells[self.position.cell] == "D":
                self.next_level()
            elif self.position.energy == 0:
                self.lose()
        self.complete_action()

    def moved(self, dx: int, dy: int) -> Position:
        now = replace(self.position, energy=self.position.energy - 1)
        ahead = (now.cell[0] + dx, now.cell[1] + dy)
        match self.cells.get(ahead):
            case None | "M":
                return now
            case "D" if now.turns != self.maze.turns:
                return now
            case "R":
                return replace(now, cell=ahead, turns=(now.turns + 1) % 4)
            case "+" if not now.refilled:
                return replace(now, cell=ahead, energy=FULL_ENERGY, refilled=True)
            case _:
                return replace(now, cell=ahead)

    def draw(self) -> None:
        [player] = self.current_level.get_sprites_by_name("S")
        player.pixels = badge(turned(self.maze.key, self.position.turns), "o")
        player.set_position(*corner(self.position.cell))
        for refill in self.current_level.get_sprites_by_name("+"):
            refill.set_visible(not self.position.refilled)
