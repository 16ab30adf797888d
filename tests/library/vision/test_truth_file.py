import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcloom.arena.errors import UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.types import RESET, GameInfo, Step
from arcloom.games import FOLDER
from arcloom.records.truth.carrying import carry
from arcloom.records.truth.file import Truth, read_truth, write_truth
from arcloom.records.truth.frames import Frame
from arcloom.vision.objects.cells import EVERYWHERE, Box, box_of
from arcloom.vision.perceiver import Perceiver
from tests.library.vision.boards import HERO, HOOK, Film, draw
from tests.support.playing import solution

BODY = Box(10, 10, 13, 13).cells


def walk():
    """The hero goes right, turns as it goes down, and is put back by a RESET."""
    film = Film(draw((10, 10, HERO), (40, 40, HOOK)))
    poses = (13, 10, HERO), (16, 10, HERO), (16, 13, "99c/b9c/99c")
    later = [film.show(draw(pose, (40, 40, HOOK))) for pose in poses]
    return [film.first, *later, film.show(film.first.board, action=RESET)]


def corrected(percept, body=BODY):
    return Frame.as_perceived(percept).painted(99, body)


def test_a_person_paints_splits_joins_and_marks():
    frame = corrected(walk()[0])
    assert [each.mask for each in frame.objects if each.mask & BODY] == [BODY]
    halves = frame.split(99, Box(0, 0, 11, 64).cells, 100)
    assert sorted(e.mask.bit_count() for e in halves.objects if e.mask & BODY) == [3, 6]
    assert halves.joined(99, 100) == frame
    assert not any(each.mask & BODY for each in frame.marked("status", BODY).objects)
    assert frame.marked("floor", BODY).floor == frame.floor | BODY
    assert frame.erased(BODY).labelled == EVERYWHERE ^ BODY


def test_a_correction_is_carried_until_the_board_is_laid_out_afresh():
    percepts = walk()
    truth = carry(Truth(frames=(corrected(percepts[0]),)), [p.step for p in percepts])
    heroes = [next(e for e in frame.objects if e.id == 99) for frame in truth.frames]
    assert [(box_of(hero.mask)[:2], hero.moved, hero.turned) for hero in heroes[1:]] == [
        ((13, 10), (3, 0), False),
        ((16, 10), (3, 0), False),
        ((16, 13), (0, 3), True),
    ]
    assert all(frame.labelled == EVERYWHERE for frame in truth.frames)


def test_carrying_goes_backwards_too_and_spares_a_persons_frame():
    percepts = walk()
    first, last = Frame.as_perceived(percepts[0]), corrected(percepts[2], Box(16, 10, 19, 13).cells)
    truth = carry(Truth(frames=(first, last)), [p.step for p in percepts[2::-1]])
    assert truth.at(0) == first
    assert [box_of(e.mask) for e in truth.at(1).objects if e.id == 99] == [(13, 10, 16, 13)]


@pytest.mark.parametrize(("game", "start", "moves"), [("tile", 5, []), ("trek", 0, [(8, 0)] * 2)])
def test_a_recolouring_or_a_scroll_is_not_carried_as_moves(game, start, moves):
    session, perceiver = LocalArena([FOLDER]).session(GameInfo(f"{game}-v1")), Perceiver()
    steps = [Step(n, a, session.send(a)) for n, a in enumerate([RESET, *solution(game)[:8]])]
    accepted = Frame.as_perceived([perceiver.see(step) for step in steps][start])
    carried = carry(Truth(frames=(accepted,)), steps[start:]).frames[1:]
    assert len(carried) == 2
    assert [e.moved for frame in carried for e in frame.objects if any(e.moved or ())] == moves


@settings(derandomize=True, deadline=None, max_examples=25, database=None)
@given(st.lists(st.tuples(st.integers(0, 3), *[st.integers(0, 64)] * 4), max_size=5))
def test_any_corrections_are_read_back_as_written(tmp_path_factory, strokes):
    frame, path = Frame(step=3), tmp_path_factory.getbasetemp() / "truth.json"
    for id, x0, y0, width, height in strokes:
        cells = Box(x0, y0, x0 + width, y0 + height).cells
        frame = frame.painted(id, cells) if id else frame.marked("floor", cells)
    write_truth(path, Truth(source="run", frames=(frame,)))
    assert read_truth(path) == Truth(source="run", frames=(frame,))


DOT = {"x": 1, "y": 1, "rows": ["#"]}


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("{", "not a truth file"),
        ({"version": 2, "novel": 1}, "not of version 1"),
        ({"frames": [{"step": 0}, {"step": 0}]}, "same step"),
        ({"frames": [{"step": 0, "floor": DOT, "status": DOT}]}, "share a cell"),
        ({"frames": [{"step": 0, "floor": DOT | {"x": 64}}]}, "past the board"),
        ({"frames": [{"step": 0, "floor": DOT | {"rows": ["x"]}}]}, "frames.0.floor"),
    ],
)
def test_a_bad_file_is_refused_in_one_line(tmp_path, content, words):
    path = tmp_path / "truth.json"
    path.write_text(content if isinstance(content, str) else json.dumps(content))
    with pytest.raises(UserError, match=words) as refusal:
        read_truth(path)
    assert "\n" not in str(refusal.value)
