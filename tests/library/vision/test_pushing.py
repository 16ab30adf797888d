"""Things that are known apart stay apart when they touch."""

import random

import pytest

from arcloom.arena.types import Action
from arcloom.vision.objects.events import Change
from tests.library.vision.boards import Film, block, draw

KEYS = {1: (0, -1), 2: (0, 1), 3: (-1, 0), 4: (1, 0)}
START = [(0, 3), (3, 3), (5, 3), (7, 3), (4, 5), (6, 1)]


def pushed(places, dx, dy):
    """The first place is the walker's. It pushes a whole file, which the edge stops."""
    file, (x, y) = [], places[0]
    while (x, y) in places:
        file.append((x, y))
        x, y = x + dx, y + dy
    if not (0 <= x < 10 and 0 <= y < 7):
        return places
    return [(x + dx, y + dy) if (x, y) in file else (x, y) for x, y in places]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(
    "crates",
    [
        [block(2, 6, 6)],
        [block(2, 4, 4)],
        ["cccccc/" + "cbbbbc/" * 4 + "cccccc"],
        [block(colour, 6, 6) for colour in (2, 8, 11)],
    ],
    ids=["plain", "small", "patterned", "unlike"],
)
def test_crates_that_are_pushed_in_file_each_move_and_keep_their_ids(crates, seed):
    looks = [block(9, 6, 6), *crates * 5]

    def board(places):
        pieces = zip(places, looks, strict=False)
        return draw(*[(2 + 6 * x, 8 + 6 * y, look) for (x, y), look in pieces], floor=5)

    def ids(places):
        return [film.id_at(2 + 6 * x, 8 + 6 * y) for x, y in places]

    film, places = Film(board(START)), START
    for key in [4] * 6 + random.Random(seed).choices(list(KEYS), k=150):
        before, known, places = places, ids(places), pushed(places, *KEYS[key])
        events = film.show(board(places), action=Action(key)).events
        moved = {id for id, was, now in zip(known, before, places, strict=True) if was != now}
        assert {(e.kind, e.subject.id) for e in events} == {(Change.MOVED, id) for id in moved}
        assert len(set(ids(places))) == len(places)
        assert ids(places) == known


def test_a_file_ends_at_the_boards_edge_though_a_twin_is_out_of_sight():
    def board(x, *crates):
        return draw(*[(*at, block(2, 6, 6)) for at in crates], (x, 8, block(9, 6, 6)), floor=5)

    film = Film(board(40, (58, 14), (52, 2)))
    film.show(board(46, (58, 8), (52, 8)))
    film.show(board(52, (58, 8)))
    assert [move.dx for move in film.show(board(58)).moves] == [6]
