import numpy as np
import pytest

from arcloom.arena.types import RESET, Action
from arcloom.vision.words.describe import scene
from tests.library.vision.boards import HERO, Film, block, draw, scaled
from tests.library.vision.worlds import FONT, number

ROUND = "25552 26227 61247 61216 55711 74616 34757 71222 75757 75716".split()  # noqa: SIM905
TALL = "7555557 1111111 7117447 7117117 5557111 7447117 7447557 7111111 7557557 7557117".split()  # noqa: SIM905


def showing(value, x=4, y=2, colour=11, on=None, **font):
    board, mask = draw((30, 30, HERO)) if on is None else on.copy(), number(value, **font)
    board[y : y + mask.shape[0], x : x + mask.shape[1]][mask] = colour
    return board


def pips(count, lit=8, unlit=None, total=3):
    colours = [lit] * count + [unlit] * (total - count)
    row = [(4 + 3 * n, 2, block(c, 2, 2)) for n, c in enumerate(colours) if c is not None]
    return draw((30, 30, HERO), *row)


@pytest.mark.parametrize("font", [{}, {"font": ROUND}, {"font": TALL}, {"scale": 2}])
def test_every_value_is_read_in_any_font(font):
    film = Film(showing(112, **font))
    for value in range(111, -1, -1):
        (counter,) = film.show(showing(value, **font)).counters
        assert (counter.value, counter.change) == (value, -1)
        assert not film.latest.moves


def test_a_font_of_five_by_seven_is_read():
    two = ".bbb./b...b/....b/...b./..b../.b.../bbbbb"
    five = "bbbbb/b..../bbbb./....b/....b/b...b/.bbb."
    film = Film(draw((20, 20, five), (26, 20, two)))
    assert film.tell(draw((20, 20, two), (26, 20, five))) == "counter 52→25 at 20,20"


def test_digits_that_trade_places_have_not_moved():
    film = Film(showing(5, on=showing(3, 40, 20)))
    assert "yellow number 5 at 4,2; yellow number 3 at 40,20" in scene(film.first, {})
    line = film.tell(showing(3, on=showing(5, 40, 20)))
    assert line == "counter 5→3 at 4,2 | counter 3→5 at 40,20"
    assert not film.latest.moves
    assert not film.latest.noop


def test_a_budget_in_digits_is_status_through_a_change_of_colour_and_a_reset():
    film = Film(showing(12))
    assert film.tell(showing(11)) == "no-op | counter 12→11 at 4,2"
    assert film.tell(showing(10, colour=8)) == "no-op | counter 11→10 at 4,2 (~10 actions left)"
    assert film.show(showing(9, colour=8)).steps_left == 9
    assert film.latest.seen_at == 0
    key = film.latest.key
    assert film.show(showing(12), action=RESET).key == key


def test_a_number_that_the_player_sets_is_no_clock():
    clicked, dialled = Film(showing(30)), Film(showing(3))
    assert not any(clicked.show(showing(n), action=Action(6, 5, 3)).noop for n in (29, 28, 27))
    turns = [(4, 1), (3, 2), (4, 1), (5, 1), (6, 3)]
    assert not any(dialled.show(showing(n), action=Action(key)).noop for n, key in turns)


def test_a_mirrored_clock_is_status_and_is_given_no_false_value():
    film = Film(np.fliplr(showing(39)))
    percepts = [film.show(np.fliplr(showing(value))) for value in range(38, 20, -1)]
    assert all(percept.noop for percept in percepts[5:])
    assert not any(percept.counters for percept in percepts)


def test_a_piece_in_the_shape_of_a_digit_still_moves():
    film = Film(showing(2, 20, 20))
    assert [film.show(showing(2, x, 20)).moves[0].dx for x in (21, 22, 26)] == [1, 1, 4]
    assert not film.latest.counters


@pytest.mark.parametrize("unlit", [None, 5])
def test_lives_are_a_value_and_a_real_change(unlit):
    film = Film(pips(3))
    assert film.tell(pips(2, unlit=unlit)) == "red pips 3→2 at 4,2"
    assert film.tell(pips(3)) == "red pips 2→3 at 4,2"


def test_a_long_row_of_pips_is_a_clock_through_a_change_of_colour():
    film = Film(pips(14, total=14))
    assert film.tell(pips(13, total=14)) == "no-op | red pips 14→13 at 4,2"
    assert film.tell(pips(12, lit=11, total=14)) == "no-op | yellow pips 13→12 at 4,2"


def test_coins_and_floor_tiles_at_the_border_are_no_pips():
    coins = [(4 + 4 * n, 2, block(11, 3, 3)) for n in range(8)]
    film = Film(draw(*coins, (36, 2, block(9, 3, 3))))
    for left in (7, 6, 5):
        percept = film.show(draw(*coins[:left], (4 + 4 * left, 2, block(9, 3, 3))))
        assert (percept.counters, percept.bar_cells, percept.moves[0].dx) == ((), 0, -4)


def test_something_drawn_over_a_clock_is_a_real_change():
    film = Film(showing(30))
    film.show(showing(29))
    assert not film.show(draw((3, 1, scaled("8", 9)), on=showing(28))).noop
    assert not film.show(showing(27, font=FONT)).noop


def test_a_tally_is_read_from_its_second_pip_and_after_a_reset_from_its_first():
    film = Film(pips(0))
    film.show(pips(1))
    assert film.tell(pips(2)) == "red pips 1→2 at 4,2"
    assert film.tell(pips(3)) == "red pips 2→3 at 4,2"
    assert film.show(pips(0), action=RESET).counters == ()
    assert film.tell(pips(1)) == "red pips 0→1 at 4,2"


def test_a_piece_that_paces_along_the_border_is_no_clock():
    def at(x):
        return draw((x, 58, "...8./..888/88888/..888/...8."))

    film = Film(at(48))
    for n, x in enumerate(range(43, 3, -5)):
        assert film.show(at(x), action=Action(1 + n % 4)).moves[0].dx == -5


def test_pips_that_touch_a_mark_by_their_corners_still_count():
    def board(count):
        row = [(1 + 2 * n, 62, "b" if n < count else "2") for n in range(5)]
        return draw((30, 30, HERO), (1, 61, "72"), (1, 63, block(9, 20, 1)), *row, floor=5)

    film = Film(board(0))
    for count in range(5):
        assert film.tell(board(count + 1)) == f"yellow pips {count}→{count + 1} at 1,62"
