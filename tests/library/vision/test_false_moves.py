"""What looks like a move and is none, and moves that look like something else."""

import numpy as np
import pytest

from arcloom.arena.types import Action
from tests.library.vision.boards import HERO, Film, block, draw

GUARD = "880/888/880"


def shifts(percept):
    return sorted((move.dx, move.dy) for move in percept.moves)


def test_a_part_in_the_colour_of_a_wall_turns_with_its_sprite():
    wall = (0, 0, block(5, 64, 10))
    east, south = "bbb55/bbb55/bbb55/bbb55/bbb5.", "bbbbb/bbbbb/bbbbb/55555/.5555"
    film = Film(draw(wall, (10, 10, east)))
    assert film.show(draw(wall, (15, 10, east))).moves[0].thing.size == 24
    assert shifts(film.show(draw(wall, (15, 15, south)))) == [(0, 5)]


def test_twins_that_pass_each_other_keep_their_ids():
    def board(x, other):
        return draw((x, 10, GUARD), (other, 10, "088/888/088"))

    film = Film(board(10, 30))
    film.show(board(14, 26))
    left, right = film.id_at(14, 10), film.id_at(27, 10)
    film.show(board(18, 22))
    film.show(board(22, 18))
    assert (film.id_at(22, 10), film.id_at(19, 10)) == (left, right)


def test_twins_in_file_each_take_a_step():
    film = Film(draw((10, 10, GUARD), (22, 10, GUARD)))
    film.show(draw((14, 10, GUARD), (18, 10, GUARD)))
    assert shifts(film.show(draw((18, 10, GUARD), (22, 10, GUARD)))) == [(4, 0), (4, 0)]


def test_the_colours_of_the_chosen_body_pass_to_another_with_no_move():
    idle = "777/666/646"
    film = Film(draw((7, 10, HERO), (40, 10, idle)))
    film.show(draw((10, 10, HERO), (40, 10, idle)))
    assert not film.show(draw((10, 10, idle), (40, 10, HERO)), action=Action(5)).moves


def test_a_sprite_that_is_dyed_as_it_steps_keeps_its_id():
    film = Film(draw((7, 10, HERO)))
    (first,) = film.show(draw((10, 10, HERO))).moves
    (second,) = film.show(draw((13, 10, "777/666/646"))).moves
    assert (second.thing.id, second.dx) == (first.thing.id, 3)


def test_the_corners_of_a_cursor_are_one_thing():
    cursor = "ee...ee/e.....e/......./......./......./e.....e/ee...ee"
    film = Film(draw((10, 10, cursor)))
    for x in (18, 26):
        (move,) = film.show(draw((x, 10, cursor))).moves
        assert (move.thing.size, move.dx) == (12, 8)


def test_two_brackets_jump_to_the_next_line_together():
    def brackets(x, y):
        return draw((x, y, "00000/0...0"), (x, y + 11, "0...0/00000"))

    assert shifts(Film(brackets(49, 2)).show(brackets(10, 14))) == [(-39, 12)] * 2


def test_only_the_bearer_of_a_light_moves():
    tiles = draw(*[(x, y, block(1, 3, 3)) for x in range(1, 64, 5) for y in range(1, 64, 5)])
    world = draw((16, 36, block(14, 3, 3)), (0, 24, block(0, 64, 1)), on=tiles)

    def lit(x):
        ys, xs = np.indices((64, 64))
        is_lit = (xs - x - 1) ** 2 + (ys - 32) ** 2 < 15**2
        return np.where(is_lit, draw((x, 31, HERO), on=world), 5).astype(np.uint8)

    film = Film(lit(16))
    for x in range(21, 50, 5):
        percept = film.show(lit(x))
        assert (percept.scroll, shifts(percept)) == (None, [(5, 0)])


@pytest.mark.parametrize(("after", "moved"), [("e89b", [-24, 8, 8, 8]), ("9e8b", [])])
def test_a_row_goes_round_only_if_every_tile_bears_it_out(after, moved):
    def board(row):
        rows = enumerate((row, "b8e9", "9eb8", "8b9e"))
        tiles = [(16 + 8 * x, 16 + 8 * y, c) for y, cs in rows for x, c in enumerate(cs)]
        return draw(*[(x, y, block(int(c, 16), 7, 7)) for x, y, c in tiles])

    percept = Film(board("89be"), keys=[6]).show(board(after), action=Action(6, 4, 19))
    assert [dx for dx, _ in shifts(percept)] == moved
