import numpy as np
import pytest

from arcloom.vision.layout.grid_search import find_grid
from arcloom.vision.objects.lookalikes import near_matches
from arcloom.vision.objects.things import Turn
from arcloom.vision.words.describe import board_text, lookalikes, relations, scene, step_line
from tests.library.vision.boards import HERO, HOOK, Film, block, draw, scaled

CLUE = "e6e/6e6/e6e"


def maze(size, x, y):
    rng = np.random.default_rng(size)
    tiles = [block(4, size, size), ".", ".", "/".join(["0" * size] + ["9"] * (size - 1))]
    places = [(left, top) for left in range(x, 60, size) for top in range(y, 60, size)]
    return draw(*[(left, top, tiles[rng.integers(4)]) for left, top in places])


def read_text(text):
    """What a careful reader of `board_text` would draw."""
    head, *lines = text.splitlines()
    size = int(head.split("x")[0]) if "tiles" in head else 1
    left = int(head.split("x=")[1].split(";")[0])
    legend = dict(line.split("=") for line in lines if "=" in line)
    sprites = []
    for line in (line for line in lines if "=" not in line):
        span, row = line[1:].split()
        y, last = int(span.split("-")[0]), int(span.split("-")[-1])
        top = y if y else (last + 1) % size - size if (last + 1) % size else 0
        for y in range(top, last + 1, size):
            for column, symbol in enumerate(row):
                tile = legend.get(symbol) or block(int(symbol, 16), size, size)
                x = left + column * size
                sprites.append((max(x, 0), max(y, 0), tile) if symbol in legend else (x, y, tile))
    return draw(*sprites, floor=15)


@pytest.mark.parametrize(("size", "x", "y"), [(3, 1, 2), (4, 0, 0), (5, 4, 0), (6, 2, 3)])
def test_tiles_are_found_and_their_text_loses_nothing(size, x, y):
    board = maze(size, x, y)
    grid = find_grid(board)
    assert (grid.pitch, grid.x % size, grid.y % size) == (size, x, y)
    assert len(board_text(board)) < 1000
    assert (read_text(board_text(board)) == board).all()


def test_a_board_without_tiles_is_written_row_by_row():
    board = np.random.default_rng(0).integers(16, size=(64, 64), dtype=np.uint8)
    assert find_grid(board) is None
    assert (read_text(board_text(board)) == board).all()


def test_a_key_is_matched_to_a_door_of_another_size_colour_and_heading():
    door = scaled(".eee/.e../ee..", 2)
    percept = Film(draw((5, 5, HOOK), (30, 30, door), (50, 5, block(9, 4, 4)))).first
    (match,) = lookalikes(percept)
    assert (match.turn, match.scale, match.recoloured) == (Turn.RIGHT, 2, True)
    assert relations(percept, {match.first.id: "key"}) == [
        "key#2 (red at 5,5) recurs as #4 at 30,30 (rotated 90 cw, ×2, in green)"
    ]


def test_a_glyph_of_loose_pieces_is_compared_whole():
    glyph, mirrored = "999/9../9.9", "999/..9/9.9"
    plates = (4, 4, block(5, 5, 5)), (30, 30, block(5, 10, 10))
    (match,) = lookalikes(Film(draw(*plates, (5, 5, glyph), (32, 32, scaled(mirrored, 2)))).first)
    assert (match.first.size, match.second.size, match.scale) == (6, 24, 2)


def test_an_emblem_is_still_compared_once_its_sprite_has_moved():
    def board(x):
        return draw((x, 9, block(12, 5, 6)), (x + 1, 10, HOOK), (40, 40, HOOK))

    (match,) = lookalikes(Film(board(10)).show(board(20)))
    assert {match.first.box, match.second.box} == {(21, 10, 24, 14), (40, 40, 43, 44)}


def test_panels_that_nearly_match_give_the_cells_that_do_not():
    model, copy = scaled("89e/e98/98b", 3), scaled("89e/e88/98b", 3)
    percept = Film(draw((4, 4, model), (30, 4, copy))).first
    assert near_matches(percept)[0].mismatch.bit_count() == 9
    line = "panel 30:39,4:13 equals panel 4:13,4:13 except at 33:36,7:10 (red, not blue)"
    assert line in relations(percept, {})


def test_a_board_seen_before_is_named_by_its_step():
    film = Film(draw((10, 10, HERO)))
    for x in (13, 16, 13):
        film.show(draw((x, 10, HERO)))
    assert relations(film.latest, {}) == ["same board as step 1"]


def test_what_is_new_on_a_level_is_pointed_out():
    film = Film(draw((10, 10, HOOK)))
    percept = film.show(draw((20, 20, HOOK), (40, 20, "eee/e6e/eee")), wins=True)
    assert relations(percept, {}) == ["new on this level: magenta+green 3x3 at 40,20"]


def test_twin_blocks_are_no_match_worth_telling():
    ring = "999/9.9/999"
    assert relations(Film(draw((10, 10, ring), (30, 30, ring))).first, {}) == []


def spaced(clue=CLUE):
    """Blocks of 6 by 6 that stand 8 apart, with a clue in the middle."""
    blocks = [(x, y, block(9, 6, 6)) for x in (20, 28, 36) for y in (14, 22, 30, 38)]
    return draw(*blocks, (28, 22, scaled(clue, 2)))


def test_a_patterned_tile_changes_as_one():
    assert Film(spaced(), keys=[6]).tell(spaced(CLUE.replace("e", "f"))) == "green→purple at r1c1"


def test_things_that_move_alike_are_each_told_with_their_place():
    film = Film(draw((10, 10, HOOK), (40, 40, "ee/e.")))
    line = film.tell(draw((15, 10, HOOK), (45, 40, "ee/e.")))
    assert line == "#2 right 5 to 15,10 and #3 to 45,40"


def test_a_scene_lists_pieces_and_only_counts_a_texture():
    dots = [(x, 50 + x * x % 23 % 8, "4") for x in range(2, 60, 2)]
    lines = scene(Film(draw((10, 10, HOOK), *dots)).first, {}).splitlines()
    assert lines[0] == "large areas: #1 dark grey 0:64,0:64"
    assert lines[-2:] == ["red 3x4 (6 cells): #2 10,10", "charcoal 1x1: 29 of them in 2:59,50:57"]


def test_a_name_cannot_break_a_line():
    film = Film(draw((10, 10, HOOK)))
    line = step_line(film.show(draw((20, 10, HOOK))), {2: "a\nb\x1b" + "c" * 999})
    assert line.isprintable()
    assert len(line) < 80


def test_clues_among_panels_of_lamps_are_spelled_out():
    def panel(x, y, clue):
        lamps = [(x + n % 3 * 8, y + n // 3 * 8, block(8 + n % 2, 6, 6)) for n in range(9)]
        return [*lamps, (x + 8, y + 8, scaled(clue, 2))]

    pieces = *panel(4, 2, "022/080/220"), *panel(39, 37, "202/080/020")
    text = scene(Film(draw(*pieces, (40, 8, scaled("200/282/002", 2))), keys=[6]).first, {})
    assert "blue, 022/080/220, blue" in text and "blue, 202/080/020, blue" in text
    assert "6x6 200/282/002: " in text


def test_a_plate_and_its_frame_are_ground_and_what_stands_on_them_is_not():
    lamps = [(22 + n % 3 * 6, 22 + n // 3 * 6, block(8 + n % 2, 5, 5)) for n in range(9)]
    board = draw((20, 20, block(1, 21, 21)), (21, 21, block(2, 19, 19)), *lamps, floor=5)
    assert Film(board, keys=[6]).first.floors == {1, 2, 5}
