"""A user's perceiver, on top of ours or in its place."""

import numpy as np
import pytest

from arcloom import Perceiver, Percept
from arcloom.arena.types import RESET
from arcloom.vision.pictures.boards import board_png
from arcloom.vision.words.describe import relations, scene
from tests.library.vision.boards import HERO, HOOK, Film, draw
from tests.library.vision.test_properties import check


class CountsRed(Perceiver):
    def see(self, step):
        percept = super().see(step)
        return percept.with_lines(f"{(percept.board == 8).sum()} red cells")


class FollowsRed:
    last = corner = None

    def see(self, step):
        red = step.observation.board == 8
        corner = np.argwhere(red).min(axis=0)[::-1]
        moved = (0, 0) if self.last is None else corner - self.corner
        self.last, self.corner = Percept.plain(step, self.last).with_thing(1, red, moved), corner
        return self.last


def test_a_subclass_adds_words_to_a_step():
    film = Film(draw((10, 10, HOOK)), CountsRed())
    assert film.tell(draw((15, 10, HOOK))) == "#2 right 5 to 15,10 | 6 red cells"


def test_a_replacement_needs_only_masks_and_shifts():
    film = Film(draw((10, 10, HOOK), (40, 40, HERO)), FollowsRed())
    assert film.tell(draw((15, 10, HOOK), (40, 40, HERO))) == "#1 right 5 to 15,10"
    assert film.tell(draw((15, 10, HOOK), (40, 40, HERO))) == "no-op"
    assert film.tell(draw((15, 10, HOOK))) == "9 cells redrawn in 40:43,40:43"
    check(film.latest)
    assert "#1 15,10" in scene(film.latest, {})
    assert relations(film.latest, {}) == []
    assert board_png(film.latest).startswith(b"\x89PNG")
    assert film.show(draw((10, 10, HOOK)), action=RESET).restarted


def test_a_thing_of_ones_own_takes_its_cells_from_the_others():
    percept = Film(draw((10, 10, HERO))).first
    joined = percept.with_thing(percept.thing_at(10, 11).id, percept.board != 3)
    check(joined)
    assert joined.thing_at(10, 10) == joined.thing_at(11, 12)
    with pytest.raises(ValueError, match="64 by 64"):
        percept.with_thing(1, np.ones((3, 3)))
