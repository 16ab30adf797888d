import numpy as np
import pytest

from arcloom.arena.types import RESET, Action, GameState
from arcloom.vision.objects.cells import Box
from arcloom.vision.objects.events import Change
from arcloom.vision.objects.things import thing_of
from tests.library.vision.boards import HERO, HOOK, Film, block, draw


def test_patches_that_move_together_become_one_sprite():
    film = Film(draw((10, 10, HERO)))
    assert len(film.first.things) == 4

    (move,) = film.show(draw((13, 10, HERO))).moves

    assert (move.dx, move.dy, move.thing.box) == (3, 0, (13, 10, 16, 13))
    assert move.thing.colours == (9, 12, 11)
    assert move.thing.mask.sum() == move.thing.size == 9
    assert film.latest.thing_at(*move.thing.point) == move.thing


def test_a_line_names_the_mover_and_not_the_floor():
    film = Film(draw((10, 10, HERO)))
    hero = film.id_at(10, 11)
    line = film.tell(draw((10, 7, HERO)), names={hero: "me"})
    assert line == f"me#{hero} up 3 to 10,7"


def test_a_sprite_is_found_against_a_wall_of_its_own_colour():
    wall = (19, 0, block(9, 8, 64))
    film = Film(draw(wall, (10, 10, HERO)))
    film.show(draw(wall, (13, 10, HERO)))
    hero = film.id_at(13, 10)
    assert film.tell(draw(wall, (16, 10, HERO))) == f"#{hero} right 3 to 16,10"


def test_a_sprite_keeps_its_id_under_a_bridge_and_off_the_edge():
    bridge = (57, 5, block(14, 2, 20))
    film = Film(draw((50, 10, HERO), bridge))
    film.show(draw((53, 10, HERO), bridge))
    hero = film.id_at(53, 10)
    for x, dx in ((56, 3), (59, 3), (62, 3), (59, -3)):
        moves = film.show(draw((x, 10, HERO), bridge)).moves
        assert [(move.thing.id, move.dx, move.dy) for move in moves] == [(hero, dx, 0)]


def test_ids_last_through_a_reset_and_a_new_level():
    coin = block(14, 2, 2)
    start = draw((10, 10, HERO), (30, 30, coin), (40, 30, coin))
    film = Film(start)
    film.show(draw((13, 10, HERO), (30, 30, coin), (40, 30, coin)))
    ids = [film.id_at(13, 10), film.id_at(30, 30), film.id_at(40, 30)]

    film.show(start, action=RESET)
    assert [film.id_at(10, 10), film.id_at(30, 30), film.id_at(40, 30)] == ids

    upside_down = "/".join(reversed(HERO.split("/")))
    film.show(start, draw((50, 50, upside_down)), wins=True)
    assert film.latest.thing_at(50, 50).size == 9
    assert film.id_at(50, 50) == ids[0]


def test_a_pattern_that_changes_on_the_way_is_told():
    film = Film(draw((10, 10, HERO)))
    film.show(draw((13, 10, HERO)))
    assert film.tell(draw((16, 10, "ccc/999/b99"))).endswith("right 3 to 16,10, changed pattern")


def test_a_pushed_box_stays_a_thing_of_its_own():
    box = block(8, 3, 3)
    film = Film(draw((7, 10, HERO), (13, 10, box)))
    film.show(draw((10, 10, HERO), (13, 10, box)))
    ids = {film.id_at(10, 10), film.id_at(13, 10)}
    moves = film.show(draw((13, 10, HERO), (16, 10, box))).moves
    assert {(move.thing.id, move.dx) for move in moves} == {(id, 3) for id in ids}


def test_floor_tiles_do_not_move_when_they_are_walked_on():
    tiles = draw(*[(x, y, block(0, 3, 3)) for x in range(4, 40, 4) for y in (4, 8)])
    film = Film(draw((4, 4, block(8, 3, 3)), on=tiles))
    walker = film.id_at(4, 4)
    for x, way in ((8, "right"), (12, "right"), (8, "left")):
        assert (
            film.tell(draw((x, 4, block(8, 3, 3)), on=tiles))
            == f"#{walker} {way} to r0c{x // 4 - 1}"
        )


@pytest.mark.parametrize("picked_up", [True, False])
def test_what_was_walked_over_is_missed_only_if_it_is_gone(picked_up):
    coin = (14, 11, block(14, 2, 2))
    film = Film(draw(coin, (10, 10, HERO)))
    hero, gem = film.id_at(10, 11), film.id_at(14, 11)
    assert (
        film.tell(draw(coin, (13, 10, HERO))) == f"#{hero} right 3 to 13,10; covers #{gem} (green)"
    )

    line = film.tell(draw(*([] if picked_up else [coin]), (16, 10, HERO)))

    lost = f"; #{gem} (green 2x2) vanished from 14,11"
    assert line == f"#{hero} right 3 to 16,10" + lost * picked_up
    assert picked_up or film.id_at(14, 11) == gem


@pytest.mark.parametrize("opens", [True, False])
def test_a_door_right_beside_a_move_is_told(opens):
    wall, gap = (0, 9, block(5, 40, 1)), [(14, 9, "33")]
    film = Film(draw(wall, *gap * (not opens), (7, 10, HERO)))
    film.show(draw(wall, *gap * (not opens), (10, 10, HERO)))
    assert "(black)" in film.tell(draw(wall, *gap * opens, (13, 10, HERO)))


def test_paint_left_under_a_sprite_is_told():
    film = Film(draw((10, 10, HERO)))
    film.show(draw((13, 10, HERO)))
    assert "(pink 3x3) appeared at 13,10" in film.tell(
        draw((13, 10, block(7, 3, 3)), (16, 10, HERO))
    )


@pytest.mark.parametrize(
    ("before", "after", "told"),
    [
        (HOOK, ".888/.8../88..", "rotated 90 cw at 20,20"),
        (HOOK, "..8/..8/888/8..", "mirrored left-right at 20,20"),
        (HOOK, HOOK.replace("8", "e"), "red→green at 20,20"),
        (HOOK, ".", "(red 3x4) vanished from 20,20"),
        (".", HOOK, "(red 3x4) appeared at 20,20"),
        (block(8, 3, 3), block(8, 6, 3), "(red) grew to 20:26,20:23"),
        (block(8, 6, 3), block(8, 3, 3), "(red) shrank to 20:23,20:23"),
        ("888/8../888", "888/..8/8.8", "(red) grew at 22,21"),
    ],
)
def test_each_kind_of_change(before, after, told):
    line = Film(draw((20, 20, before))).tell(draw((20, 20, after)))
    assert told in line.split("; ")[0] or line.endswith(told)
    assert line.count(";") <= 1


def test_a_door_slides_along_its_wire():
    wire, door = (10, 22, block(8, 30, 1)), "88888/.8888/88888/.8888/88888"
    film = Film(draw(wire, (15, 20, door)))
    assert film.tell(draw(wire, (25, 20, door))).endswith("right 10 to 25,20")


def test_lamps_that_trade_colours_have_not_moved():
    def lamps(*colours):
        return draw(*[(8 * i, 8, block(colour, 6, 6)) for i, colour in enumerate(colours, 1)])

    percept = Film(lamps(8, 9, 8, 9)).show(lamps(9, 8, 8, 9))
    assert [event.kind for event in percept.events] == [Change.RECOLOURED] * 2


def test_patterned_tiles_that_clicks_toggle_have_not_moved():
    faces = "eeeee/e1eee/e1e1e/e111e/eeeee", "88888/88818/88818/81118/88888"
    lit = np.random.default_rng(0).integers(0, 2, (4, 4))

    def tiles():
        return draw(*[(8 + 7 * x, 8 + 7 * y, faces[on]) for (y, x), on in np.ndenumerate(lit)])

    film, (rows, columns) = Film(tiles(), keys=[6]), np.indices(lit.shape)
    for y, x in np.ndindex(lit.shape):
        lit ^= abs(rows - y) + abs(columns - x) <= 1
        assert not film.show(tiles(), action=Action(6, 10 + 7 * x, 10 + 7 * y)).moves


def test_layers_that_overlap_make_a_thing_of_the_first_ones_colour():
    thing = thing_of(1, [(8, Box(3, 2, 4, 3).cells), (9, Box(3, 2, 4, 3).cells)])
    assert (thing.box, thing.colours) == (Box(3, 2, 4, 3), (8,))


def test_a_highlight_that_passes_to_a_clicked_twin_is_no_move():
    lit, unlit = block(9, 6, 2), block(8, 6, 2)
    film = Film(draw((10, 10, lit), (30, 40, unlit)))
    film.show(draw((10, 12, lit), (30, 40, unlit)))
    line = film.tell(draw((10, 12, unlit), (30, 40, lit)), action=Action(6, 31, 41))
    assert sorted(line.split("; ")) == ["#2 blue→red at 10,12", "#3 red→blue at 30,40"]


def test_the_clicked_peg_is_the_one_that_jumps():
    peg = block(14, 3, 3)
    film = Film(draw((10, 10, peg), (16, 10, peg)))
    jumper = film.id_at(10, 10)
    film.show(film.first.board, action=Action(6, 11, 11))
    (move,) = film.show(draw((22, 10, peg)), action=Action(6, 23, 11)).moves
    assert (move.thing.id, move.dx) == (jumper, 12)


def test_a_diagonal_line_is_one_thing_and_a_chessboard_is_many():
    percept = Film(draw((5, 5, "8../.8./..8"), (20, 20, "99../99../..99/..99"))).first
    assert sorted(thing.size for thing in percept.things if not thing.backdrop) == [3, 4, 4]


def test_a_lost_reply_teaches_nothing():
    film = Film(draw((10, 10, HERO)))
    assert "reply was lost" in film.tell(film.first.board, known=False)
    assert not film.latest.noop
    assert [(m.dx, m.dy) for m in film.show(draw((16, 10, HERO))).moves] == [(6, 0)]


def test_a_level_up_keeps_the_solved_board_apart():
    solved, following = draw((13, 10, HERO)), draw((40, 40, HOOK))
    film = Film(draw((10, 10, HERO)))
    assert film.tell(solved, following, wins=True) == "LEVEL 1 WON, new board"
    assert (film.latest.solved == solved).all()
    assert (film.latest.board == following).all()

    last = draw((43, 40, HOOK))
    assert film.tell(last, wins=True, state=GameState.WIN) == "LEVEL 2 WON, GAME WON"
    assert (film.latest.solved == last).all()


def test_a_death_is_marked():
    film = Film(draw((10, 10, HOOK)))
    assert film.tell(draw(), state=GameState.GAME_OVER).endswith("| GAME OVER")
    assert film.latest.died
