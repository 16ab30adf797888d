from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcloom.arena.types import Action
from arcloom.worlds.sandbox.inside.acting import action_of
from arcloom.worlds.sandbox.inside.grids import blobs, diff, find, text, tiles
from arcloom.worlds.sandbox.inside.paths import frozen, path, search
from arcloom.worlds.sandbox.output import HEAD_BYTES, TAIL_BYTES, Output

GRID = np.array([[0, 0, 9, 9], [0, 0, 9, 1], [5, 5, 0, 0], [5, 5, 0, 0]])
SEEDED = settings(derandomize=True, max_examples=60, deadline=None)


def test_ways_to_read_a_grid():
    assert text(GRID, 18, 9).splitlines() == [
        "x=18   8901",
        "y9     0099",
        "y10    0091",
        "y11-12 5500",
    ]
    assert tiles(GRID, 2).tolist() == [[0, 9], [5, 0]]
    assert tiles(GRID, 2, x=2).tolist() == [[9], [0]]
    assert [(blob.colour, blob.size) for blob in blobs(GRID) if blob.colour < 5] == [
        (0, 4),
        (1, 1),
        (0, 4),
    ]
    assert [blob.box for blob in blobs(GRID == 0, diagonal=True)] == [(0, 0, 4, 4)]
    assert find(GRID, 1) == [(3, 1)]
    assert find(GRID, [[9, -1], [0, 0]]) == [(2, 1)]
    assert diff(GRID, np.where(GRID == 1, 7, GRID)) == [(3, 1, 1, 7)]


def test_a_path_fits_the_body_and_ends_on_the_goal():
    free = np.ones((6, 6), bool)
    free[:3, 2:4] = False
    assert path(free, (1, 0), (4, 0)) == [2, 2, 2, 4, 4, 4, 1, 1, 1]
    assert path(free, (0, 0), (5, 1), step=2, size=2) == [2, 2, 4, 4, 1, 1]
    free[5, 2] = False
    assert path(free, (0, 0), (5, 1), step=2, size=2) is None
    assert path(free, (0, 0), (0, 0)) == []


@SEEDED
@given(st.sets(st.tuples(st.integers(0, 5), st.integers(0, 5)), max_size=12))
def test_a_star_is_as_short_as_breadth_first(walls):
    def successors(at):
        for dx, dy in ((0, 1), (1, 0), (0, -1), (-1, 0)):
            x, y = at[0] + dx, at[1] + dy
            if 0 <= x < 6 and 0 <= y < 6 and (x, y) not in walls:
                yield (dx, dy), (x, y)

    blind = search((0, 0), successors, (5, 5).__eq__)
    guided = search((0, 0), successors, (5, 5).__eq__, lambda at: 10 - sum(at))
    assert len(blind or []) == len(guided or [])


def test_states_may_be_made_of_anything():
    @dataclass
    class Plain:
        boxes: list

    class Bare:
        def __init__(self, at):
            self.at = at

    def states(n):
        return [{"a": [n, {n}]}, np.full(3, n), Plain([n]), Bare(n), (n, np.zeros(2)), (Bare(n),)]

    assert len({frozen(state) for state in states(1) + states(1) + states(2)}) == 12


@pytest.mark.parametrize(
    "written", [(12, 40), [12, 40], (6, 12, 40), ("ACTION6", 12, 40), " action6 12, 40 "]
)
def test_a_click_may_be_written_in_several_ways(written):
    assert action_of(written) == Action(6, 12, 40)


@SEEDED
@given(st.recursive(st.none() | st.integers() | st.text() | st.floats(), st.lists, max_leaves=4))
def test_anything_else_is_an_action_or_a_value_error(written):
    try:
        assert 0 <= action_of(written).id <= 7
    except ValueError as error:
        assert "is not an action" in str(error)


@SEEDED
@given(st.lists(st.binary(max_size=9).map(lambda piece: piece * 999), max_size=6))
def test_output_is_bounded_and_cannot_steer_a_terminal(pieces):
    output = Output()
    for piece in pieces:
        output.add(piece)
    taken = output.take()
    assert len(taken) < HEAD_BYTES + TAIL_BYTES + 50
    assert not set(taken) & set("\x1b\x9b\r\x07")
