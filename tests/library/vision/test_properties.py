"""What holds on any sequence of boards."""

import gc
import weakref

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import ndimage

from arcloom.arena.types import RESET
from arcloom.vision.objects.cells import box_of, cells_of, islands, mask_of, shifted
from arcloom.vision.pictures.boards import board_png
from arcloom.vision.words.describe import animation_lines, relations, scene, step_line
from tests.library.vision.boards import HERO, HOOK, Film, block, draw
from tests.library.vision.test_scrolling import WORLD

SHAPES = [HERO, HOOK, "8", "9.9", "888/8.8/888", block(8, 3, 3), block(3, 4, 2), block(5, 30, 20)]
places = st.integers(-2, 14) | st.integers(54, 63)
nudges = st.sampled_from([0, 0, 0, 1, -1, 3, -3, 9])
pieces = st.tuples(places, places, st.sampled_from(SHAPES))
edits = st.tuples(
    st.integers(0, 5), nudges, nudges, st.none() | st.none() | st.sampled_from(SHAPES)
)
scripts = st.lists(st.tuples(st.lists(edits, max_size=3), nudges, st.integers(0, 19)), max_size=8)


def play(start, script, scenery):
    """Pieces wander and change over a scrolling world or a plain one, while a bar runs down."""
    sprites, camera = list(start), 40

    def board(spent):
        ground = WORLD[:64, camera : camera + 64] if scenery else None
        bar = (0, 63, block(11, 64, 1)), (0, 63, block(5, spent, 1))
        return draw(*bar, *sprites, on=ground)

    film = Film(board(0))
    yield film.first
    for spent, (changes, pan, luck) in enumerate(script, 1):
        middle = board(spent)
        camera += pan
        for index, dx, dy, shape in changes:
            x, y, was = sprites[index % len(sprites)]
            sprites[index % len(sprites)] = x + dx, y + dy, shape or was
        frames = [middle, board(spent)] if luck % 3 == 0 else [board(spent)]
        yield film.show(*frames, action=RESET if luck == 19 else None, wins=luck == 18)


def check(percept):
    masks = np.array([thing.mask for thing in percept.things])
    assert (masks.sum(axis=0) + percept.bar_mask == 1).all(), "each cell belongs to one thing"
    assert len({thing.id for thing in percept.things} - {0}) == len(percept.things)
    for thing in percept.things:
        assert all((percept.board[mask_of(cells)] == c).all() for c, cells in thing.layers)
    if percept.restarted:
        return
    changed = (percept.board != percept.before) & ~percept.bar_mask
    wrong = (percept.replayed() != percept.board) & ~percept.bar_mask
    assert not wrong.any(), "the events turn the board before into this one"
    assert not (percept.noop and changed.any()), "no real change is hidden"
    line = step_line(percept, {})
    assert len(line) < 700
    assert "#0 " not in line
    assert "more change" not in line
    assert line.split(": ", 1)[1].split(" | ")[0].strip(), "a line always says something"


@settings(derandomize=True, deadline=None, max_examples=200, database=None)
@given(st.lists(pieces, min_size=1, max_size=6), scripts, st.booleans())
def test_things_cover_the_board_and_events_give_the_next_board(start, script, scenery):
    for percept in play(start, script, scenery):
        check(percept)


@settings(derandomize=True, deadline=None, max_examples=20, database=None)
@given(st.lists(pieces, min_size=1, max_size=6), scripts, st.booleans())
def test_the_same_steps_give_the_same_words_and_pictures(start, script, scenery):
    def output(percept):
        story = animation_lines(percept.animation, {}) if percept.animation else []
        return (
            step_line(percept, {}),
            story,
            relations(percept, {}),
            board_png(percept, percept.before),
        )

    first, second = (list(map(output, play(start, script, scenery))) for _ in range(2))
    assert first == second


def test_noise_still_reads_in_a_bounded_size():
    rng = np.random.default_rng(0)
    film = Film(draw())
    for scale in (1, 1, 4, 4, 8):
        board = rng.integers(16, size=(64 // scale,) * 2, dtype=np.uint8)
        percept = film.show(board.repeat(scale, 0).repeat(scale, 1))
        check(percept)
        assert len(scene(percept, {}) + "".join(relations(percept, {}))) < 4000


@settings(derandomize=True, deadline=None, max_examples=50, database=None)
@given(st.sets(st.tuples(places, places), min_size=1), st.integers(-70, 70), st.integers(-70, 70))
def test_sets_of_cells_shift_as_arrays_do(points, dx, dy):
    points = {(x % 64, y % 64) for x, y in points}
    cells = cells_of(draw(*[(x, y, "1") for x, y in points], floor=0) == 1)
    moved = draw(*[(x + dx, y + dy, "1") for x, y in points], floor=0) == 1
    xs, ys = zip(*points, strict=True)
    assert (mask_of(shifted(cells, dx, dy)) == moved).all()
    assert box_of(cells) == (min(xs), min(ys), max(xs) + 1, max(ys) + 1)


@settings(derandomize=True, deadline=None, max_examples=100, database=None)
@given(st.lists(pieces, min_size=1, max_size=4))
def test_a_patch_is_always_connected(sprites):
    for thing in Film(draw(*sprites)).first.things:
        assert len(list(islands(thing.cells))) == 1


def test_a_percept_keeps_no_earlier_frames_alive():
    film = Film(draw((10, 10, HERO)))
    frames = weakref.ref(film.show(draw(), draw((13, 10, HERO))).step.observation.frames)
    film.show(draw((16, 10, HERO)))
    gc.collect()
    assert frames() is None


@given(st.integers(0, 2**32), st.floats(0.05, 0.9))
@settings(max_examples=30, derandomize=True, deadline=None)
def test_islands_are_the_connected_groups_and_none_wraps_round_an_edge(seed, share):
    mask = np.random.default_rng(seed).random((64, 64)) < share
    labels, count = ndimage.label(mask, np.ones((3, 3)))
    assert list(islands(cells_of(mask))) == [cells_of(labels == n + 1) for n in range(count)]
