import gzip
import json
from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arcloom.arena.errors import UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.recordings import (
    Trace,
    read_actions,
    read_recording,
    read_with_reasons,
    recording_game_id,
    write_recording,
    write_trace,
)
from arcloom.arena.types import CLICK, RESET, Action, GameInfo, Step
from arcloom.games import FOLDER
from tests.support.solutions import SOLUTIONS

ACTIONS = tuple(SOLUTIONS["tile"][0])
TRACE = Trace("tile-v1", ACTIONS, levels=1)
seeded = settings(
    derandomize=True,
    max_examples=50,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


@pytest.fixture(scope="module")
def steps():
    session = LocalArena([FOLDER]).session(GameInfo("tile-v1"))
    return [Step(i, action, session.send(action)) for i, action in enumerate([RESET, *ACTIONS])]


@pytest.fixture
def path(tmp_path, steps):
    write_recording(path := tmp_path / "play.jsonl", "tile-v1", steps)
    return path


def plain(steps):
    return [
        (s.index, s.action, s.known, s.observation.frames.tobytes(), s.observation.levels_completed)
        for s in steps
    ]


def edit(path, change):
    """Rewrite a recording, with `change` working on the list of its lines' data."""
    lines = [json.loads(line)["data"] for line in path.read_text().splitlines()]
    path.write_text("".join(json.dumps({"data": data}) + "\n" for data in change(lines)))


@pytest.mark.parametrize("name", ["play.jsonl", "play.jsonl.gz"])
def test_what_is_written_is_read_back(tmp_path, steps, name):
    write_recording(path := tmp_path / name, "tile-v1", steps)
    assert plain(read_recording(path, pytest.fail)) == plain(steps)
    assert read_actions(path, pytest.fail) == TRACE
    assert recording_game_id(path) == "tile-v1"


def test_an_unknown_outcome_stays_unknown(path, steps):
    lost = [steps[0], replace(steps[1], observation=steps[0].observation, known=False), *steps[2:]]
    write_recording(path, "tile-v1", lost)
    warnings = []
    assert plain(read_recording(path, warnings.append)) == plain(lost)
    assert "line 2 has no frames" in warnings[0]


def test_a_run_of_nothing_but_resets_keeps_its_actions(path, steps):
    write_recording(path, "tile-v1", [replace(steps[0], index=index) for index in range(4)])
    assert read_actions(path, pytest.fail).actions == (RESET,) * 3


@pytest.mark.parametrize(
    "save",
    [
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\n" + data.replace(b"\n", b"  \n \n"),
        lambda data: data.replace(b"ACTION6", b"action6").rstrip(),
        lambda data: data.replace(b'"ACTION6"', b"6"),
        lambda data: b'{"data": {"tokens": 5}}\n' + data + b'{"data": {"cards": {}}}\n',
        gzip.compress,
    ],
    ids=["bom", "crlf", "blank lines", "case", "numbers", "other lines", "gzip by another name"],
)
def test_a_file_saved_another_way_reads_the_same(path, steps, save):
    path.write_bytes(save(path.read_bytes()))
    assert plain(read_recording(path, pytest.fail)) == plain(steps)


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_cut_short_loses_only_its_last_line(path, steps, pack):
    path.write_bytes(pack(path.read_bytes())[:-30])
    warnings = []
    assert plain(read_recording(path, warnings.append)) == plain(steps[:-1])
    assert "cut short" in warnings[0]


def test_actions_without_frames_can_be_replayed_but_not_shown(path):
    edit(path, lambda lines: [{k: v for k, v in d.items() if k != "frame"} for d in lines])
    assert read_actions(path, pytest.fail) == TRACE
    with pytest.raises(UserError, match="arcloom verify"):
        list(read_recording(path, pytest.fail))


def test_actions_that_a_finished_game_ignored_are_left_out(path):
    over = {"state": "GAME_OVER"}
    edit(path, lambda lines: [lines[0], lines[1] | over, lines[2] | over | {"frame": []}])
    warnings = []
    assert read_actions(path, warnings.append).actions == ACTIONS[:1]
    assert "line 3" in warnings[0]


def test_actions_all_labelled_reset_are_unknown(path):
    edit(path, lambda lines: [d | {"action_input": {"id": 0}, "full_reset": False} for d in lines])
    assert {step.action for step in read_recording(path, [].append)} == {None}
    with pytest.raises(UserError, match="labels every action RESET"):
        read_actions(path, pytest.fail)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "no frames and no actions"),
        (b"one\ntwo\n", "line 1 is not JSON"),
        ("{}\n".encode("utf-16"), "UTF-8"),
        (b"\x1f\x8b" + b"x" * 20, "Can't read"),
        (b'{"data": {"frame": [[1]], "state": "WIN"}}', "line 1: its frames are not 64x64"),
        (b'{"game_id": "a", "actions": [[6]]}', "action 1"),
        (b'{"game_id": "a", "actions": [], "version": 2}', "another version"),
        (b'{"actions": []}', "game_id"),
        (b'{"game_id": "a", "actions": [[1],]}', "not valid JSON.*line 1 column"),
    ],
)
def test_a_bad_file_gets_its_cause(path, content, cause):
    path.write_bytes(content)
    with pytest.raises(UserError, match=cause):
        list(read_recording(path, [].append))


def test_a_folder_is_refused(tmp_path):
    with pytest.raises(UserError, match="not a file"):
        read_actions(tmp_path, pytest.fail)


def test_a_trace_may_be_typed_by_hand(path):
    path.write_text('{\n"game_id": " tile ",\n"actions": [1, "action2", [6, 3, 4]]\n}')
    assert read_actions(path, pytest.fail) == Trace("tile", (Action(1), Action(2), Action(6, 3, 4)))


CELLS = st.integers(0, 63)
ANY_ACTION = st.builds(Action, st.sampled_from([0, 1, 5, 7])) | st.builds(
    Action, st.just(CLICK), CELLS, CELLS
)


@seeded
@given(st.lists(ANY_ACTION), st.none() | st.integers(0, 9))
def test_any_trace_is_read_back(path, actions, levels):
    write_trace(path, trace := Trace("tile-v1", tuple(actions), levels))
    assert read_actions(path, pytest.fail) == trace


@pytest.mark.slow
@seeded
@given(
    st.integers(0, 3),
    st.sampled_from(["frame", "state", "action_input", "game_id", "levels_completed"]),
    st.recursive(
        st.none() | st.integers() | st.floats() | st.text(max_size=3),
        lambda inner: st.lists(inner) | st.dictionaries(st.sampled_from(["id", "data"]), inner),
        max_leaves=4,
    ),
)
def test_any_damaged_field_is_survived_or_explained(path, steps, line, field, value):
    write_recording(path, "tile-v1", steps)
    edit(path, lambda lines: [d | {field: value} if i == line else d for i, d in enumerate(lines)])
    with suppress(UserError):
        assert len(list(read_recording(path, [].append))) >= len(steps) - 1
    with suppress(UserError):
        assert read_actions(path, [].append).actions[-1].id in range(8)


@pytest.mark.parametrize(
    ("reasoning", "reason"),
    [
        ("Left \ud83d", "Left ?"),
        ({"text": "Left."}, "Left."),
        ({"plan": "left", "tokens": 3}, "plan: left\ntokens: 3"),
        (None, ""),
    ],
)
def test_reasoning_of_any_shape_comes_with_its_step(path, reasoning, reason):
    given = {"action_input": {"id": 1, "reasoning": reasoning}}
    edit(path, lambda lines: [lines[0], lines[1] | given, {"assistant": "Up."}, lines[2]])

    assert [why for _, why in read_with_reasons(path, pytest.fail)] == ["", reason, "Up."]
