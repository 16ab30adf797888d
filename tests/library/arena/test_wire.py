from contextlib import suppress

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from arcloom.arena.rest.wire import parse_action, parse_observation
from arcloom.arena.types import CLICK, Action, GameState

GRID = [[0] * 64] * 64
FRAME = {"frame": [GRID], "state": "NOT_FINISHED"}
FIELDS = [*FRAME, "levels_completed", "score", "win_levels", "win_score", "available_actions"]
ANY_JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(),
    lambda inner: st.lists(inner) | st.dictionaries(st.text(), inner),
    max_leaves=5,
)
seeded = settings(derandomize=True, deadline=None)


def test_the_names_of_2025_and_of_the_specification_are_understood():
    old = {"state": "NOT_STARTED", "score": 2, "win_score": 7, "available_actions": ["ACTION6", 1]}
    seen = parse_observation(FRAME | old)
    assert (seen.state, seen.levels_completed, seen.win_levels) == (GameState.NOT_PLAYED, 2, 7)
    assert seen.available == (6, 1)


@seeded
@given(st.integers(0, 2**32), st.integers(1, 3))
def test_frames_come_through_unchanged(seed, count):
    frames = np.random.default_rng(seed).integers(0, 16, (count, 64, 64))
    seen = parse_observation(FRAME | {"frame": frames.tolist()})
    assert np.array_equal(seen.frames, frames)
    assert np.array_equal(seen.board, frames[-1])


def test_stray_colours_that_the_engine_lets_through_become_the_nearest():
    board = parse_observation(FRAME | {"frame": [[[-1, 16] * 32] * 64]}).board
    assert board[0, :2].tolist() == [0, 15]


@pytest.mark.parametrize(
    "frames",
    [
        [],
        GRID,
        [GRID[1:]],
        [[[0] * 63] * 64],
        [[[0.5] * 64] * 64],
        [[[300] * 64] * 64],
        [["0" * 64] * 64],
    ],
    ids=["none", "flat", "short", "narrow", "fractions", "huge", "text"],
)
def test_what_is_not_a_list_of_grids_is_refused(frames):
    with pytest.raises(ValueError, match="64x64"):
        parse_observation(FRAME | {"frame": frames})


@seeded
@given(st.sampled_from(FIELDS), ANY_JSON)
def test_any_value_gives_an_observation_or_a_value_error(field, value):
    with suppress(ValueError):
        seen = parse_observation(FRAME | {field: value})
        assert seen.frames.shape == (1, 64, 64)
        assert type(seen.levels_completed) is int
        assert set(seen.available) <= set(range(8))


@pytest.mark.parametrize("label", [6, "6", "ACTION6", " action6 "])
def test_an_action_goes_by_name_or_number(label):
    assert parse_action(label, 3, 4) == Action(CLICK, 3, 4)


@pytest.mark.parametrize("given", [(8,), (-1,), (True,), ("JUMP",), (6,), (6, 1.5, 2)])
def test_what_is_no_action_is_refused(given):
    with pytest.raises(ValueError, match="ACTION"):
        parse_action(*given)
