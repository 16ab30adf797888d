import io

import numpy as np
import pytest
from PIL import Image

from arcloom.vision.pictures.boards import SCALE, board_png, grid_png, write_gif
from arcloom.vision.pictures.canvas import HIGHLIGHT, MARGIN
from arcloom.vision.pictures.palette import HIGH_CONTRAST, PALETTE
from tests.library.vision.boards import HERO, HOOK, Film, block, draw, scaled


def cells_area(png):
    return np.array(Image.open(io.BytesIO(png)))[MARGIN - 6 : -6, MARGIN:-6]


@pytest.mark.parametrize("palette", [PALETTE, HIGH_CONTRAST])
def test_all_sixteen_colours_are_drawn_true(palette):
    board = np.arange(16, dtype=np.uint8).repeat(256).reshape(64, 64)
    png = board_png(Film(board).first, palette=palette)
    picture = Image.open(io.BytesIO(png))
    drawn = [picture.convert("RGB").getpixel((300, MARGIN + 10 + 32 * row)) for row in range(16)]
    assert picture.mode == "P"
    assert len(png) < 12_000
    assert len(set(palette)) == 16
    assert drawn == list(palette)


def test_outlines_and_labels_leave_every_cell_readable():
    board = draw((10, 10, HERO), (14, 10, HOOK), (0, 0, "89/98"), (40, 40, block(9, 8, 8)))
    percept = Film(board).first
    pixels = cells_area(board_png(percept, names={percept.thing_at(14, 10).id: "hook"}))
    own = pixels.reshape(64, SCALE, 64, SCALE) == board[:, None, :, None]
    assert own.mean(axis=(1, 3)).min() > 0.4
    assert not own.all()


def test_a_name_changes_the_label():
    percept = Film(draw((10, 10, HOOK))).first
    assert board_png(percept, names={2: "鍵 key"}) != board_png(percept)


def test_a_change_is_ringed_from_outside_so_that_a_small_glyph_stays_legible():
    percept = Film(draw((40, 30, "999/9../999"))).show(draw((40, 30, "999/..9/999")))
    pixels = cells_area(board_png(percept, percept.before))
    ys, xs = np.nonzero(pixels == HIGHLIGHT)
    assert (xs.min(), xs.max(), ys.min(), ys.max()) == (319, 344, 239, 264)
    assert (pixels[240:264, 320:344] == percept.board[30:33, 40:43].repeat(8, 0).repeat(8, 1)).all()


def test_floor_tiles_get_no_labels():
    tiles = [(x, y, block(9, 6, 6)) for x in range(4, 60, 7) for y in range(4, 60, 7)]
    board = draw(*tiles)
    assert (cells_area(board_png(Film(board).first)) == board.repeat(8, 0).repeat(8, 1)).all()


@pytest.mark.parametrize("array", [[[1]], np.eye(5, dtype=bool), [[-1, 99]], np.ones((64, 200))])
def test_any_small_array_can_be_drawn(array):
    assert max(Image.open(io.BytesIO(grid_png(array))).size) < 1100


@pytest.mark.parametrize("array", [[], [1, 2], np.zeros((2, 2, 2)), np.zeros((1, 5000))])
def test_other_arrays_are_refused_by_their_shape(array):
    with pytest.raises(ValueError, match="2D array"):
        grid_png(array)


def test_a_film_shows_each_board_in_true_colours():
    film, file = Film(draw(floor=8)), io.BytesIO()
    write_gif(file, [film.first, film.show(draw(floor=9)), film.show(draw(floor=14))])
    gif, seen = Image.open(file), []
    for index in range(gif.n_frames):
        gif.seek(index)
        seen.append(gif.convert("RGB").getpixel((200, 200)))
    assert seen == [PALETTE[8], PALETTE[9], PALETTE[14]]


def test_a_small_pattern_and_common_tiles_are_left_clear_and_a_rare_one_is_labelled():
    tiles = [(x, y, block(9, 6, 6)) for x in range(4, 44, 8) for y in range(4, 44, 8)]
    board = draw(*tiles, (20, 20, scaled("e6e/6e6/e6e", 2)), (36, 36, block(8, 6, 6)))
    pixels = cells_area(board_png(Film(board, keys=[6]).first))
    own = (pixels.reshape(64, SCALE, 64, SCALE) == board[:, None, :, None]).all(axis=(1, 3))
    assert own[20:26, 20:26].all() and own[4:18, 4:18].all()
    assert not own[37:41, 37:41].all()


def test_a_label_covers_no_small_thing_though_it_has_a_floors_colour():
    specks = [(x, y, block(5, 2, 2)) for x in (26, 31, 36) for y in (26, 36)]
    board = draw((0, 0, block(5, 64, 12)), (30, 30, block(9, 3, 3)), *specks)
    pixels = cells_area(board_png(Film(board).first)).reshape(64, SCALE, 64, SCALE)
    own = (pixels == board[:, None, :, None]).all(axis=(1, 3))
    assert own[31, 31] and own[20:][board[20:] == 5].all()
    assert not own[board == 3].all()
