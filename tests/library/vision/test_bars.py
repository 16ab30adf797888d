import numpy as np
import pytest

from arcloom.arena.types import RESET, Action
from tests.library.vision.boards import HERO, Film, block, draw


def strip(x, y, length, thickness, spent, colours=(11, 5)):
    return (x, y, block(colours[0], length, thickness)), (x, y, block(colours[1], spent, thickness))


@pytest.mark.parametrize("turns", range(4))
@pytest.mark.parametrize(
    "place", [(0, 63, 64, 1), (12, 61, 40, 2), (0, 50, 64, 1), (16, 0, 32, 1), (0, 60, 64, 4)]
)
def test_a_long_bar_is_known_from_its_first_tick(place, turns):
    def board(spent):
        return np.rot90(draw(*strip(*place, spent)), turns)

    film, length = Film(board(0)), place[2]
    assert film.tell(board(2)) == f"no-op | bar {length}→{length - 2}"
    assert film.latest.bar_mask.sum() == length * place[3]
    assert film.latest.seen_at == 0


def test_a_bar_tells_its_rate_and_what_is_left():
    film = Film(draw(*strip(0, 63, 64, 1, 0)))
    for spent in (0, 1, 1, 2):
        film.show(draw(*strip(0, 63, 64, 1, spent)))
    (bar,) = film.latest.bars
    assert (bar.box, bar.value, bar.rate, bar.steps_left) == ((0, 63, 64, 64), 62, 0.5, 124)
    assert film.tell(draw(*strip(0, 63, 64, 1, 40))) == "no-op | bar 62→24 (~3 actions left)"


def test_two_bars_at_once():
    def board(spent):
        return draw(*strip(0, 0, 64, 1, spent), *strip(0, 63, 64, 1, 2 * spent, (8, 0)))

    assert Film(board(0)).tell(board(1)) == "no-op | bar1 64→63 | bar2 64→62"


def test_a_short_bar_inside_the_board_must_tick_for_several_actions():
    film = Film(draw(*strip(20, 30, 16, 2, 0)))
    noops = [film.show(draw(*strip(20, 30, 16, 2, spent))).noop for spent in range(1, 6)]
    assert noops == [False, False, True, True, True]


def test_a_rod_that_one_button_shortens_is_no_bar():
    film = Film(draw(*strip(20, 30, 30, 2, 0)))
    for spent in range(1, 9):
        assert not film.show(draw(*strip(20, 30, 30, 2, spent)), action=Action(6, 5, 5)).noop


def test_a_marker_that_slides_along_an_edge_is_not_hidden():
    film = Film(draw(*strip(0, 63, 64, 1, 0)))
    film.show(draw(*strip(0, 63, 64, 1, 1)))
    for x in range(1, 6):
        assert not film.show(draw(*strip(0, 63, 64, 1, 0), (x, 63, "5"))).noop


def test_something_drawn_over_a_bar_is_a_real_change():
    film = Film(draw(*strip(0, 63, 64, 1, 0)))
    ticked = film.show(draw(*strip(0, 63, 64, 1, 1)))
    covered = film.show(draw(*strip(0, 63, 64, 1, 2), (30, 63, "88")))
    assert not covered.noop
    assert covered.key != ticked.key
    assert covered.thing_at(30, 63).colour == 8


def test_a_bar_may_run_a_second_lap_in_other_colours():
    film = Film(draw(*strip(0, 0, 64, 1, 0)))
    for spent in range(8, 65, 8):
        film.show(draw(*strip(0, 0, 64, 1, spent)))
    assert film.tell(draw(*strip(0, 0, 64, 1, 1, (5, 9)))) == (
        "no-op | bar 64→63 (ran out and started again)"
    )
    film.show(draw(*strip(0, 0, 64, 1, 0)), action=RESET)
    assert film.tell(draw(*strip(0, 0, 64, 1, 56))) == "no-op | bar 64→8"
    assert film.tell(draw(*strip(0, 0, 64, 1, 57))) == "no-op | bar 8→7"
    assert film.latest.bars[0].wraps


def test_a_known_bar_is_masked_from_the_first_board_after_a_reset():
    def board(x, spent):
        return draw((x, 10, HERO), *strip(0, 63, 64, 1, spent))

    film = Film(board(10, 0))
    film.show(board(13, 1))
    back = film.show(board(10, 2))
    assert film.show(board(10, 0), action=RESET).key == back.key
    assert not film.show(draw((5, 5, HERO)), wins=True).bars


def test_a_refill_does_not_lower_the_rate():
    film = Film(draw(*strip(0, 63, 64, 1, 0)))
    for spent in (2, 4, 6, 0):
        film.show(draw(*strip(0, 63, 64, 1, spent)))
    assert [bar.steps_left for bar in film.latest.bars] == [32]


@pytest.mark.parametrize("place", [(1, 0, 60, 1), (10, 58, 40, 2)])
def test_a_bar_is_followed_through_changes_of_colour(place):
    x, y, length, thickness = place

    def board(left):
        return draw((x, y, block(14 if left > 30 else 11 if left > 15 else 8, left, thickness)))

    film = Film(board(length))
    lines = [film.tell(board(left)) for left in range(length - 1, 11, -1)]
    assert lines[2:] == [f"no-op | bar {n + 1}→{n}" for n in range(length - 3, 11, -1)]
    assert film.tell(board(length)) == f"no-op | bar 12→{length}"
    assert film.show(board(length), action=RESET).bars[0].value == length
