import re

import numpy as np
import pytest

from arcloom.records.truth.plays import score_play
from arcloom.vision.layout.grid import Grid
from arcloom.vision.layout.grid_search import find_grid
from arcloom.vision.perceiver import Perceiver
from arcloom.vision.words.describe import scene
from arcloom.vision.words.exact import map_text
from arcloom.vision.words.tilemap import TileMap
from tests.library.vision.boards import Film, block, draw, scaled
from tests.library.vision.worlds import FLOORS, World

PERSON = "999/9b9/999"


def room(pitch, columns, rows, x, y, *pieces):
    """Floor with lines between its tiles, two blocks of wall, and a status strip below."""
    tiles = [(c, r, block(2, pitch - 1, pitch - 1)) for c in range(columns) for r in range(rows)]
    tiles += [(c, r, block(4, pitch - 1, pitch - 1)) for c, r in ((1, 0), (1, 1))]
    placed = [(x + c * pitch, y + r * pitch, rows) for c, r, rows in (*tiles, *pieces)]
    lines = x - 1, y - 1, block(1, columns * pitch + 1, rows * pitch + 1)
    return draw(lines, *placed, (3, 61, block(11, 50, 2)), (56, 61, "88.88/88.88"), floor=5)


@pytest.mark.parametrize(
    ("pitch", "columns", "rows", "x", "y"),
    [(4, 12, 11, 7, 5), (6, 9, 8, 4, 3), (13, 4, 4, 6, 2), (18, 3, 3, 5, 2)],
)
def test_the_grid_is_the_playfield_alone_and_aligned(pitch, columns, rows, x, y):
    percept = Film(room(pitch, columns, rows, x, y, (2, 1, scaled(PERSON, pitch // 4)))).first
    assert percept.grid == Grid(pitch, pitch - 1, x, y, columns, rows)
    assert max(map(len, TileMap(percept, percept.grid, {}).legend.values())) < 60


def test_a_map_numbers_its_rows_and_columns_and_places_its_rare_tiles():
    percept = Film(room(6, 7, 4, 10, 10, (5, 2, PERSON), (0, 3, "8"))).first
    hero, dot = percept.thing_at(40, 22).id, percept.thing_at(10, 28).id
    text = re.sub(r"(?<![\w#])[A-Zg-z](?= |$)", "X", scene(percept, {hero: "me"}), flags=re.M)
    assert text.splitlines()[1:9] == [
        "      c0          c5",
        "r0..1 . X . . . | . .",
        "r2    . . . . . | X .",
        "r3    X . . . . | . .",
        ". grey",
        f"X charcoal: #{percept.thing_at(16, 10).id} r0c1, #{percept.thing_at(16, 16).id} r1c1",
        f"X blue+yellow 3x3 {PERSON}: me#{hero} r2c5",
        f"X red 1x1: #{dot} r3c0",
    ]
    assert percept.grid.point(2, 5) == (42, 24)
    assert "x=12+6C, y=12+6R" in text


def test_moves_and_changes_are_told_by_tile():
    film = Film(room(6, 7, 4, 10, 10, (5, 2, PERSON)))
    hero = film.id_at(40, 22)
    assert film.tell(room(6, 7, 4, 10, 10, (4, 2, PERSON))) == f"#{hero} left to r2c4"
    gate = f"#{film.id_at(16, 16)} (charcoal 5x5)"
    opened = room(6, 7, 4, 10, 10, (0, 2, PERSON), (1, 1, block(2, 5, 5)))
    assert (
        film.tell(opened)
        == f"#{hero} left 4 tiles to r2c0; {gate} vanished from r1c1, leaving grey"
    )


def test_plain_tiles_that_merge_are_still_told_by_tile():
    cells = np.random.default_rng(3).choice(np.array([8, 9], np.uint8), (6, 6))

    def board():
        return np.pad(cells.repeat(8, 0).repeat(8, 1), 8, constant_values=5)

    film = Film(board(), keys=[6])
    cells[2, 2:4] = cells[2, 2]
    film.show(board())
    cells[2, 2:4] = 17 - cells[2, 2]
    assert re.fullmatch("(red→blue|blue→red) at r2c2 r2c3", film.tell(board()))


def test_tiles_keep_their_names_when_the_view_scrolls():
    grid = Grid(8, 8, 0, 0, 8, 7)
    moved = grid.scrolled((12, -8))
    assert moved.tile(3, 4)[:2] == (32 - 12, 24 + 8)
    assert (moved.first, moved.columns, moved.rows) == ((-1, 2), 7, 8)


@pytest.mark.parametrize("floor", FLOORS)
def test_no_floor_moves_and_sprites_that_turn_are_said_to_turn(floor):
    score = score_play(World(11, floor, pitch=6).play(12), Perceiver)
    assert (score.rate("moves found"), score.rate("moves false")) == (1, 0)
    assert score.rate("grids found") == 1


def test_a_level_that_scrolls_is_written_whole_under_the_same_names():
    pixels = np.full((64, 80), 3, np.int8)
    pixels[8:16, 72:80], pixels[:8, :8] = 8, -1
    view = Grid(8, 8, 0, 0, 8, 8).scrolled((16, 0))
    assert map_text(pixels, (0, 0), view, (16, 0)).splitlines()[1:4] == [
        "      c0          c5",
        "r0    ? . . . . | . . . . .",
        "r1    . . . . . | . . . . #",
    ]


def test_a_small_picture_of_the_goal_is_told_beside_the_map():
    def lamps(x, y, pitch, colours):
        return [
            (x + n % 3 * pitch, y + n // 3 * pitch, block(c, pitch - 1, pitch - 1))
            for n, c in enumerate(colours)
        ]

    board = draw(*lamps(6, 16, 9, [8, 9, 9] * 3), *lamps(44, 20, 4, [8, 8, 9, 9, 8, 9, 9, 9, 8]))
    percept = Film(board, keys=[6]).first
    assert percept.grid.pitch == 9
    assert "row by row:\n  red, red, blue\n  blue, red, blue\n  blue, blue, red" in scene(
        percept, {}
    )


YS, XS = np.mgrid[:64, :64]
TEXTURES = {
    "bricks": (YS % 3 == 0) | ((XS + YS // 3 % 2 * 3) % 6 == 0),
    "hatching": (XS + YS) % 4 == 0,
    "rules": YS % 4 == 0,
    "specks": np.random.default_rng(0).random((64, 64)) < 0.1,
}


@pytest.mark.parametrize("walls", TEXTURES)
@pytest.mark.parametrize("floor", TEXTURES)
def test_textures_with_their_own_rhythm_hide_neither_the_grid_nor_its_end(floor, walls):
    plan = ["...#...", ".#.#...", ".......", "##..#..", "....#..", "..#...."]
    room = np.zeros((64, 64), bool)
    room[12:54, 9:58] = (np.array([list(row) for row in plan]) == ".").repeat(7, 0).repeat(7, 1)
    board = np.where(room, 1 + TEXTURES[floor], 4 + TEXTURES[walls]).astype(np.uint8)
    for colour, (column, row) in enumerate([(0, 0), (5, 1), (2, 2), (6, 5), (1, 4)], start=8):
        board[13 + 7 * row :, 10 + 7 * column :][:5, :5] = colour
    board[2:6, 20:50] = 14
    assert find_grid(board) == Grid(7, 7, 9, 12, 7, 6)


def test_panels_that_are_out_of_step_share_no_grid():
    corners = [(4, 2), (39, 2), (4, 37), (39, 37)]
    lamps = [(x + n % 3 * 8, y + n // 3 * 8, block(8, 6, 6)) for x, y in corners for n in range(9)]
    assert find_grid(draw(*lamps)) is None


def test_a_thing_across_tiles_is_listed_whole_and_leaves_no_scraps_in_the_legend():
    arrow = (20, 32, "..f../.fff./fffff/..f../..f..")
    text = scene(Film(draw(arrow, on=room(6, 7, 4, 10, 10, (5, 2, PERSON)))).first, {})
    assert "map: " in text
    assert [line.split(" __")[0] for line in text.splitlines() if "purple" in line] == [
        "purple 5x5"
    ]


def test_like_buttons_of_two_colours_have_one_entry_in_the_legend():
    buttons = [(column, 3, "88888/8bbb8/8bbb8/8bbb8/88888") for column in (0, 2, 4, 6)]
    percept = Film(room(6, 7, 5, 10, 10, (5, 1, PERSON), *buttons)).first
    legend = TileMap(percept, percept.grid, {}).legend.values()
    assert sum("red" in entry for entry in legend) == 1
    assert len(legend) == 4


def test_specks_that_line_up_on_a_plain_floor_make_no_grid():
    specks = [(16 + 8 * n, 16 + 8 * n, block(3, 2, 2)) for n in range(4)]
    ends = (50, 12, block(11, 2, 2)), (12, 52, block(12, 2, 2))
    assert find_grid(draw((8, 8, block(5, 48, 48)), *specks, *ends, floor=4)) is None
