"""Of the exact accounts of a step the shortest is told, and its line hides nothing."""

import random
import re

import numpy as np
import pytest

from arcloom.arena.types import Action
from arcloom.vision.pictures.palette import COLOUR_NAMES
from arcloom.vision.words.batches import batch_lines
from arcloom.vision.words.lines import full_account
from tests.library.vision.boards import HERO, Film, block, draw

CLICK = Action(6, 5, 59)
RING = [(10 + 3 * n, 10) for n in range(6)] + [(28, 10 + 3 * n) for n in range(4)]
RING += [(28 - 3 * n, 22) for n in range(6)] + [(10, 22 - 3 * n) for n in range(4)]


def shifts(percept):
    return {(move.dx, move.dy) for move in percept.moves}


@pytest.mark.parametrize("seed", range(20))
def test_whatever_a_walker_leaves_behind_is_told_and_nothing_else_is(seed):
    rng = random.Random(seed)
    ground = draw((4, 16, block(1, 56, 32)), floor=5)
    look = rng.choice([block(9, 4, 4), "cccc/9999/9bb9/9999"])
    film = Film(draw((8, 28, look), on=ground))
    film.show(draw((12, 28, look), on=ground))
    for x in range(12, 52, 4):
        left = rng.choice([1, 1, 5, 8, 14])
        ground[28:32, x : x + 4] = left
        move, *rest = film.tell(draw((x + 4, 28, look), on=ground)).split("; ")
        assert shifts(film.latest) == {(4, 0)}, move
        assert [COLOUR_NAMES[left] in clause for clause in rest] == [True] * (left != 1)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("turn", "way"), [(1, "clockwise"), (-1, "anticlockwise")])
def test_beads_that_go_round_are_one_clause(seed, turn, way):
    inks = random.Random(seed).choices([8, 9, 11, 14], k=len(RING))

    def board(inks):
        return draw(*[(x, y, block(ink, 2, 2)) for (x, y), ink in zip(RING, inks, strict=True)])

    film = Film(board(inks), keys=[6])
    line = film.tell(board(np.roll(inks, turn)), action=CLICK)
    assert re.fullmatch(f"the loop of 20 things \\S+ \\S+ went one place {way}", line)
    assert shifts(film.latest) == {(3, 0), (0, 3), (-3, 0), (0, -3)}


def test_specks_are_followed_through_the_frames_past_each_other():
    def board(n):
        return draw((10 + 4 * n, 10 + 2 * n, "a"), (30 - 4 * n, 15 + n, "a"))

    percept = Film(board(0), keys=[6]).show(*map(board, range(1, 5)), action=CLICK)
    assert shifts(percept) == {(16, 8), (-16, 4)}


def room(seed):
    rng = random.Random(seed)
    places = rng.sample([(x, y) for x in range(2, 60, 5) for y in range(2, 52, 5)], 24)
    return draw(*[(x, y, block(rng.choice((8, 11, 15)), 3, 3)) for x, y in places])


def test_another_room_is_a_new_scene_and_is_described():
    percept = Film(room(0), keys=[6]).show(room(1), action=CLICK)
    line, scene = batch_lines([percept], {}, {})
    assert (line.split(": ")[1], percept.moves) == ("the scene is new", ())
    assert "purple" in scene


def test_a_long_jagged_thing_on_a_bare_board_is_no_new_scene():
    pieces = (4, 4, block(12, 2, 2)), (56, 56, block(11, 2, 2))
    beam = [(8 + n, 6 + n, "6") for n in range(45)]
    percept = Film(draw(*pieces), keys=[6]).show(draw(*pieces, *beam), action=CLICK)
    assert [(event.kind, event.cells.bit_count()) for event in percept.events] == [("appeared", 45)]


def test_what_has_no_room_in_a_line_is_summed_up_and_can_be_had_in_full():
    walls = [(x, 50, block(5, 2, 6)) for x in range(0, 64, 4)]
    pieces = [(4 + 6 * n, 10, block(6 + n, 2, 2)) for n in range(9)]
    film = Film(draw(*walls, *pieces))
    assert film.tell(draw(*walls)).endswith(
        "; also 4 yellow+orange+maroon+more vanished in 34:54,10:12"
    )
    assert sum("vanished" in clause for clause in full_account(film.latest, {})) == 9


def test_a_movers_end_is_news_though_a_thing_of_its_colour_went_before():
    def board(x, *more):
        return draw(*more, (x, 10, HERO))

    coin, guard = (40, 40, block(8, 2, 2)), block(8, 3, 3)
    film = Film(board(7, coin, (31, 10, guard)))
    for x in (10, 13, 16):
        film.show(board(x, (38 - x, 10, guard)), action=Action(4))
    assert "(red)" in film.show(board(19), action=Action(4)).news


def test_a_fold_keeps_the_holes_behind_a_walker():
    def board(x):
        return draw(
            (4, 16, block(1, 56, 32)), (12, 28, block(5, x - 12, 4)), (x, 28, HERO), floor=5
        )

    film = Film(board(8))
    percepts = [film.show(board(x), action=Action(4)) for x in range(12, 44, 4)]
    (line,) = batch_lines(percepts[-3:], {}, {})
    assert "light grey→black" in line


def test_a_gauge_that_rises_and_falls_back_gives_its_peak():
    frames = [draw((10, 30 - n, block(8, 2, n))) for n in (2, 6, 12, 6, 2)]
    line = Film(frames[0]).tell(*frames[1:])
    assert line == "no-op | 4 frames, briefly red growing to a peak of 10:12,18:28 and back"


def test_a_known_bar_gives_its_peak():
    def board(length):
        return draw((0, 63, block(5, 64, 1)), (0, 63, block(11, length, 1)))

    film = Film(board(64))
    film.show(board(60))
    film.show(board(30))
    assert "bar peaked at 45" in film.tell(board(38), board(45), board(30))


def test_a_mover_that_goes_out_of_sight_beside_a_piece_may_be_under_it():
    plate = (18, 10, block(11, 4, 4))
    film = Film(draw((10, 10, block(9, 4, 4)), plate))
    film.show(draw((14, 10, block(9, 4, 4)), plate))
    assert film.tell(draw(plate)).endswith(f"maybe under #{film.id_at(18, 10)} (yellow)")


def test_pieces_that_move_all_round_a_still_scene_are_not_the_edge_of_a_light():
    still = draw((22, 22, block(11, 20, 20)), (26, 26, HERO), floor=9)

    def board(y):
        return draw((14, y, block(4, 36, 2)), (14, y + 30, block(8, 36, 2)), on=still)

    film = Film(board(14))
    assert [len(film.show(board(y)).moves) for y in (16, 18, 16)] == [2, 2, 2]


def test_a_box_that_is_not_filled_has_a_count_and_holds_no_other_box():
    ground = draw((8, 8, block(5, 48, 48)))
    ringed = draw((10, 10, block(3, 40, 40)), (12, 12, block(5, 36, 36)), on=ground)
    line = Film(ground).tell(draw((28, 28, block(3, 4, 4)), on=ringed))
    assert line == "black→dark grey in 10:50,10:50 (320 cells)"
