import json
import logging
import shutil
import zlib
from dataclasses import replace
from pathlib import Path
from uuid import uuid4

import pytest
from arcengine import GameAction
from hypothesis import given, settings
from hypothesis import strategies as st

import arcloom
from arcloom.arena.local import LocalArena
from arcloom.arena.recordings import Trace, write_recording, write_trace
from arcloom.arena.toolkit import toolkit_module
from arcloom.arena.types import RESET, Action, GameInfo, Step
from arcloom.games import FOLDER
from arcloom.records.reenact import Expected, reenact
from tests.support.command import command
from tests.support.playing import log_of, solution
from tests.support.proxy import Fault, fault_proxy
from tests.support.servers import arc_server

ARENA = LocalArena([FOLDER])
KEYS = solution("keys")


def new_keys():
    return ARENA.session(GameInfo("keys-v1"))


def steps_of(actions):
    game = new_keys()
    return [Step(i, action, game.send(action)) for i, action in enumerate([RESET, *actions])]


def recording(change=lambda lines: None, actions=KEYS[:12]):
    """`change` may edit the data of its lines."""
    write_recording(path := Path("play.jsonl"), "keys-v1", steps_of(actions))
    lines = [json.loads(line)["data"] for line in path.read_text().splitlines()]
    change(lines)
    path.write_text("".join(json.dumps({"data": data}) + "\n" for data in lines))
    return path


def with_lost_replies(fates):
    """The keys solution, where `fates` says of some actions whether they were applied unseen.

    One that wasn't is sent again.
    """
    record = []
    for step in steps_of(KEYS[:20]):
        applied = fates.get(step.index)
        if applied is not None:
            record.append(Expected(len(record), step.action, known=False))
        if not applied:
            record.append(replace(Expected.of(step), index=len(record)))
    return record


def test_a_run_keeps_its_verdict():
    arcloom.play("keys", max_actions=20, name="mine")
    assert "not run" in command("runs", "show").out
    assert command("verify", "mine").code == 0
    verdict = command("runs", "show", "--json").json["plays"][0]["verified"]
    assert (verdict["steps"], verdict["differs_at"]) == (20, None)
    arcloom.resume("mine", max_actions=25)
    assert "verified to step 20" in command("runs", "show").out


def test_a_log_that_was_altered_differs_at_that_step():
    arcloom.play("keys", max_actions=20, name="mine")
    with log_of("mine") as log:
        frames = next(log.steps(9)).observation.frames.copy()
        frames[0, 5, 3] ^= 1
        log.connection.execute(
            "UPDATE steps SET frames = ? WHERE step = 9", (zlib.compress(frames.tobytes()),)
        )
    said = command("verify", "mine")
    assert said.code == 1
    assert "differs at step 9" in said.out and "cell 3,5 " in said.out
    assert "differs at step 9" in command("runs", "show").out


@pytest.mark.slow
def test_a_remote_run_with_lost_replies_holds():
    lost = [Fault.NONE] * 3 + [Fault.DROP, Fault.NONE, Fault.ERROR, Fault.ERROR_AFTER, Fault.ERROR]
    with arc_server(FOLDER) as url, fault_proxy(url, lost) as proxy:
        arcloom.play("keys", api=proxy.url, max_actions=20, seed=3, name="far")
    said = command("verify", "far")
    assert said.code == 0
    assert "can't be checked: 4" in said.out and "Taken as not applied" in said.out
    assert "may never have been applied" in command("runs", "export", "--format", "all").err
    assert command("verify", "recordings/keys-v1.far.3.recording.jsonl").code == 0


@settings(derandomize=True, max_examples=8, deadline=None)
@given(st.dictionaries(st.integers(1, 19), st.booleans(), max_size=5))
def test_any_fate_of_lost_replies_holds_and_hides_no_later_difference(fates):
    record = with_lost_replies(fates)
    assert reenact(new_keys, lambda: record)[0].differs_at is None
    record[-1] = replace(record[-1], frames=record[-1].frames ^ 1)
    verdict = reenact(new_keys, lambda: record)[0]
    assert verdict.differs_at == record[-1].index and "Not every" not in verdict.detail


def test_a_search_that_gives_up_says_so():
    record = [Expected(index, Action(1), known=False) for index in range(1, 11)]
    record.append(Expected(11, Action(1), levels=3))
    assert "Not every reading" in reenact(new_keys, lambda: record)[0].detail


def test_a_recording_names_its_first_difference():
    assert command("verify", recording()).code == 0

    def swap_actions(lines):
        lines[3]["action_input"]["id"] = lines[9]["action_input"]["id"] = "ACTION4"

    said = command("verify", recording(swap_actions), "--json")
    assert (said.code, said.json["verified"], said.json["games"][0]["differs_at"]) == (1, False, 3)


def test_a_recording_may_leave_out_the_opening_reset():
    said = command("verify", recording(lambda lines: lines.pop(0)), "--json")
    assert (said.code, said.json["games"][0]["steps"]) == (0, 12)


def test_a_recording_without_frames_is_checked_by_its_levels():
    def strip(lines):
        for line in lines:
            del line["frame"]

    def strip_and_boast(lines):
        strip(lines)
        lines[4]["levels_completed"] = 1

    assert command("verify", recording(strip)).code == 0
    assert "differs at step 4" in command("verify", recording(strip_and_boast)).out


@pytest.mark.parametrize("echoed", [False, True])
def test_a_reset_that_competition_mode_ignored_holds(echoed):
    def insert_idle_resets(lines):
        lines[8:8] = [lines[7] | ({} if echoed else {"action_input": {"id": "RESET"}})] * 2

    said = command("verify", recording(insert_idle_resets))
    assert said.code == 0 and "competition mode" in said.out
    said = command("verify", recording(actions=[*KEYS[:7], RESET, *KEYS[:2]]))
    assert said.code == 0 and "It holds" not in said.out


def test_a_toolkit_recording_under_only_reset_levels_holds(monkeypatch):
    monkeypatch.setenv("ONLY_RESET_LEVELS", "true")
    environment = ARENA.environment(GameInfo("keys-v1"))
    game = toolkit_module("local_wrapper").LocalEnvironmentWrapper(
        environment, logging.getLogger(), "card", save_recording=True, recordings_dir="theirs"
    )
    for action in (*KEYS[:7], RESET, RESET, *KEYS[7:]):
        game.step(GameAction[action.name])
    said = command("verify", *Path("theirs").rglob("*.jsonl"))
    assert said.code == 0 and "Levels completed: 3. It holds under ONLY_RESET_LEVELS" in said.out


def test_a_recording_may_name_its_game_anywhere_or_be_told_it():
    def unnamed(lines):
        for line in lines:
            del line["game_id"]

    def in_the_action(lines):
        lines[1]["action_input"]["data"]["game_id"] = "keys-v1"
        unnamed(lines)

    assert command("verify", recording(in_the_action)).code == 0
    assert "names no game" in command("verify", path := recording(unnamed)).err
    assert command("verify", path, "--game", "Keys").code == 0
    assert command("verify", path.rename(f"keys-v1.random.{uuid4()}.recording.jsonl")).code == 0


def test_a_play_from_a_later_level_is_exported_and_verifies():
    arcloom.play("keys", level=2, max_actions=5)
    for path in command("runs", "export", "--format", "trace,recording").out.split():
        said = command("verify", path)
        assert said.code == 0 and "starts at level 2" in said.out


@pytest.mark.parametrize(
    ("actions", "levels", "code", "words"),
    [
        (KEYS, 3, 0, "Levels completed: 3"),
        (KEYS[:-1], 3, 1, "levels completed are 2, and 3 in the record"),
        ([*KEYS, Action(1)], 3, 1, f"differs at step {len(KEYS) + 1}, ACTION1: the game had ended"),
        ([], 1, 1, "differs at step 0"),
    ],
)
def test_a_trace_is_checked_by_its_levels(actions, levels, code, words):
    write_trace(Path("trace.json"), Trace("keys", tuple(actions), levels))
    said = command("verify", "trace.json")
    assert said.code == code and words in said.out


def test_games_that_have_moved_are_asked_for():
    shutil.copytree(FOLDER / "tile", "games/mine")
    metadata = Path("games/mine/v1/metadata.json")
    fields = {"game_id": "mine-v1", "class_name": "Tile"}
    metadata.write_text(json.dumps(json.loads(metadata.read_text()) | fields))
    arcloom.play("mine", games_dir="games", max_actions=5, name="moved")
    assert command("verify", "moved").code == 0
    Path("games").rename("elsewhere")
    said = command("verify", "moved")
    assert said.code == 2 and "--games-dir" in said.err
    assert command("verify", "moved", "--games-dir", "elsewhere").code == 0


def test_another_version_of_the_game_is_named():
    write_trace(Path("trace.json"), Trace("keys-v0", tuple(KEYS), 3))
    assert "another version of the game, keys-v1" in command("verify", "trace.json").out


def test_what_is_neither_a_run_nor_a_recording_is_refused():
    Path("notes.txt").write_text("Not a recording.\nNot at all.\n")
    for target in ("notes.txt", "nothing"):
        said = command("verify", target)
        assert (said.code, said.out, said.err.count("\n")) == (2, "", 1)


def test_a_disguised_run_verifies_and_is_exported_as_the_game_saw_it():
    arcloom.play("tile", max_actions=8, disguise=True, seed=3, name="masked")
    assert command("verify", "masked").code == 0
    for path in command("runs", "export", "--format", "recording,trace").out.splitlines():
        assert command("verify", path).code == 0
