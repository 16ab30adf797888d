import gzip
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

import arcloom
from arcloom.arena.recordings import write_recording
from arcloom.forking import prepare_fork
from arcloom.log.events import Said
from arcloom.vision.perceiver import Perceiver
from arcloom.vision.words.describe import step_line
from arcloom.workbench.steps import PAGE
from tests.library.workbench.plays import KEYS, LEVEL, MARKUP, MISS
from tests.support.playing import log_of, solution, wait_until


def hexadecimal(board):
    return "".join(f"{cell:x}" for cell in board.flat)


def logged_steps(run="demo"):
    with log_of(run) as log:
        return list(log.steps())


def perceived(api, path):
    return wait_until(lambda: "reached" not in (reply := api.get(path).json()) and reply)


def test_a_run_shows_its_levels_tokens_and_cost(demo, api):
    (listed,) = api.get("/runs").json()["runs"]
    (game,) = api.get("/runs/demo").json()["games"]

    assert (listed["name"], listed["statuses"], listed["live"]) == ("demo", ["won"], False)
    assert listed["cost"] == game["cost"] > 0
    assert game["level_actions"] == [7, 18, 25]
    assert len(game["baselines"]) == 3
    assert game["board"] == hexadecimal(logged_steps()[-1].observation.board)


def test_the_list_follows_a_resume_and_outlives_a_damaged_run(demo, home, api):
    arcloom.play("keys", name="short", max_actions=2)
    (home / "runs" / "demo" / "run.json").write_text("{")
    listed = {run["name"]: run for run in api.get("/runs").json()["runs"]}
    assert "damaged" in listed["demo"]["error"]
    assert listed["short"]["actions"] == 2

    arcloom.resume("short", max_actions=4)
    assert api.get("/runs/short").json()["actions"] == 4


def test_the_timeline_marks_misses_and_levels(demo, api):
    timeline = api.get(f"{KEYS}/timeline").json()

    assert timeline["last"] == len(solution("keys"))
    assert timeline["marks"]["miss"] == [MISS]
    assert timeline["marks"]["held"] == [1]
    assert timeline["marks"]["level"] == [7, 25, 50]
    assert api.get(f"{KEYS}/timeline?start=26").json()["marks"]["level"] == [50]


def test_pages_hold_the_logged_boards(demo, api):
    boards = [hexadecimal(step.observation.board) for step in logged_steps()]
    first, second, beyond = (api.get(f"{KEYS}/steps/{page}").json() for page in range(3))

    assert [step["board"] for step in first["steps"] + second["steps"]] == boards
    assert (first["before"], second["before"]) == (None, boards[PAGE - 1])
    assert beyond["steps"] == []


def test_every_frame_of_an_animation_is_there(demo, api):
    frames = logged_steps()[LEVEL].observation.frames

    assert len(frames) > 1
    assert api.get(f"{KEYS}/frames/{LEVEL}").json() == list(map(hexadecimal, frames))


def test_a_step_comes_with_the_turn_that_played_it(demo, api):
    turn = api.get(f"{KEYS}/turn/2").json()
    said = [event for event in turn["events"] if event["kind"] == "Said"]

    assert (turn["first"], turn["last"], turn["open"]) == (0, MISS, False)
    assert [m["speaker"] for m in said] == ["system", "human", "ai", "tool", "ai", "tool"]
    assert said[2]["reasoning"] == MARKUP
    assert "prediction missed" in said[-1]["text"]
    assert api.get(f"{KEYS}/pictures/{said[1]['pictures'][0]}").content.startswith(b"\x89PNG")


def test_turns_share_out_all_steps_and_messages(demo, api):
    step, numbers = 0, []
    while step <= len(solution("keys")):
        turn = api.get(f"{KEYS}/turn/{step}").json()
        assert turn["first"] == step
        numbers += [event["number"] for event in turn["events"] if event["kind"] == "Said"]
        step = turn["last"] + 1
    with log_of("demo") as log:
        assert numbers == [said.number for said in log.events(Said)]


def test_overlays_are_what_perception_saw_in_any_order(demo, api):
    percepts = list(map(Perceiver().see, logged_steps()))
    late, early = perceived(api, f"{KEYS}/sight/1"), perceived(api, f"{KEYS}/sight/0")

    for sight, percept in zip(early["steps"] + late["steps"], percepts, strict=True):
        names = {int(id_): name for id_, name in sight["names"].items()}
        assert step_line(percept, names).endswith(f": {sight['line']}")
        assert [thing[:3] for thing in sight["things"]] == [
            [t.id, t.x, t.y] for t in percept.things
        ]
    assert early["steps"][0]["names"] == {}
    assert early["steps"][MISS]["names"] == {"1": "<i>wall"}
    assert perceived(api, f"{KEYS}/map/5")["cells"].count(".") < 64 * 64


def test_a_recording_is_found_or_sent_and_its_lost_actions_stay_unknown(demo, api):
    steps = logged_steps()
    Path("recordings/card").mkdir(parents=True)
    write_recording(Path("recordings/card/found.jsonl"), "keys-v1", steps)
    write_recording(Path("lost.jsonl"), "keys-v1", [replace(s, action=None) for s in steps])
    cut_short = gzip.compress(Path("lost.jsonl").read_bytes() + b'{"data": {"fra')
    api.put("/recordings/sent.jsonl.gz", content=cut_short).raise_for_status()

    names = {file["name"] for file in api.get("/runs").json()["recordings"]}
    assert names == {"found.jsonl", "sent.jsonl.gz"}
    assert api.get("/runs/~/found.jsonl/timeline").json()["marks"]["level"] == [7, 25, 50]
    assert api.get("/runs/~/found.jsonl/steps/0").json()["steps"][1]["action"] == "ACTION3"
    assert api.get("/runs/~/sent.jsonl.gz/steps/0").json()["steps"][1]["action"] is None
    (notice,) = api.get("/runs/~/sent.jsonl.gz/turn/0").json()["events"]
    assert "cut short" in notice["text"]


def test_a_file_that_is_no_recording_is_refused_by_its_name(api):
    reply = api.put("/recordings/notes.txt", content=b"one\ntwo\n")

    assert reply.json()["error"].startswith("notes.txt, line 1 is not JSON")
    assert api.get("/runs").json()["recordings"] == []


def test_two_recordings_of_one_file_name_are_both_shown(demo, api):
    for folder, length in (("one", 2), ("two", 3)):
        Path("recordings", folder).mkdir(parents=True)
        write_recording(Path("recordings", folder, "a.jsonl"), "keys-v1", logged_steps()[:length])
    names = sorted(file["name"] for file in api.get("/runs").json()["recordings"])

    assert names == ["a.jsonl", "a.jsonl (two)"]
    assert [api.get(f"/runs/~/{name}/timeline").json()["last"] for name in names] == [1, 2]


def test_an_absurd_count_of_levels_is_refused_by_its_line(demo, api):
    (first,) = logged_steps()[:1]
    absurd = replace(first, observation=replace(first.observation, levels_completed=10**30))
    write_recording(Path("absurd.jsonl"), "keys-v1", [absurd])
    reply = api.put("/recordings/absurd.jsonl", content=Path("absurd.jsonl").read_bytes())

    assert "absurd.jsonl, line 1: a count of levels" in reply.json()["error"]


@pytest.mark.parametrize("has_id", [True, False], ids=["now", "as version 0.2 stored it"])
def test_forks_of_two_runs_that_had_one_name_are_no_kin(home, api, has_id):
    for forks in (["old", "older"], ["new", "newer"]):
        shutil.rmtree(home / "runs/source", ignore_errors=True)
        arcloom.play("keys", name="source", max_actions=1)
        for name in forks:
            path = prepare_fork("source", step=0, name=name).run.folder / "run.json"
            if not has_id:
                path.write_text(re.sub(r'"run_id": "\w+",', "", path.read_text()))

    def kin(run):
        return [(b["run"], b["relation"]) for b in api.get(f"/runs/{run}/keys-0/branches").json()]

    assert kin("new") == [("source", "source"), ("newer", "sibling")]
    assert kin("old") == [("older", "sibling")]
