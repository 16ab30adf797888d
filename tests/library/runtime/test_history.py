import pytest

from arcloom.runtime import history
from arcloom.runtime.gate import Move
from arcloom.vision.words.describe import step_line
from tests.support.playing import game_context, solution


def test_steps_that_left_memory_read_the_same_when_replayed(tmp_path, monkeypatch):
    monkeypatch.setattr(history, "FRAMES_KEPT", 5)
    monkeypatch.setattr(history, "STEPS_KEPT", 3)
    with game_context(tmp_path, "trek") as context:
        lines = {}
        for action in solution("trek"):
            (played,) = context.gate.play([Move(action)], by="planner").played
            lines[played.percept.step.index] = step_line(played.percept, {})
        for index in (9, 10, 9, 2, 20, len(lines)):
            assert step_line(context.history.percept(index), {}) == lines[index]
        with pytest.raises(IndexError, match="no step 99"):
            context.history.percept(99)
