import gzip
import json
import os
import sqlite3
import sys
import zlib
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image

from arcloom import play
from arcloom.arena.errors import UserError
from arcloom.arena.recordings import read_recording, write_recording
from arcloom.cli import main
from arcloom.records.story import parse_span
from arcloom.records.truth.carrying import carry
from arcloom.records.truth.file import Truth, write_truth
from arcloom.records.truth.frames import Frame
from arcloom.vision.objects.cells import Box
from arcloom.vision.perceiver import Perceiver
from tests.library.vision.boards import HERO, Film, draw
from tests.library.vision.test_properties import check


@pytest.fixture
def run(monkeypatch, capsys):
    """Runs the command line in this process, and gives its exit code, output and errors."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["arcloom", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code or 0, *capsys.readouterr()

    return run


@pytest.fixture
def recording(tmp_path):
    film = Film(draw((10, 10, HERO)))
    percepts = [film.first, *(film.show(draw((x, 10, HERO))) for x in (13, 13, 16))]
    write_recording(tmp_path / "walk.jsonl", "walk", [percept.step for percept in percepts])
    return tmp_path / "walk.jsonl"


def test_the_story_has_a_scene_and_then_a_line_a_step(run, recording):
    code, out, _ = run("inspect", recording)
    assert code == 0
    assert out.startswith("0 RESET: level 1 starts\n    large areas:")
    assert out.endswith("2 ACTION3: no-op\n3 ACTION4: #3 right 3 to 16,10\n")


def test_json_is_the_same_from_a_gzipped_file(run, recording):
    packed = recording.with_suffix(".gz")
    packed.write_bytes(gzip.compress(recording.read_bytes()))
    _, out, _ = run("inspect", "--json", packed)
    lines = [json.loads(line) for line in out.splitlines()]
    assert [(line["step"], line["noop"]) for line in lines] == list(enumerate([0, 0, 1, 0]))
    assert (lines[1]["action"], lines[1]["moves"][0]["dx"]) == ("ACTION2", 3)
    assert run("inspect", "--json", recording)[1] == out


def test_a_cut_last_line_costs_only_that_line(run, recording):
    recording.write_bytes(recording.read_bytes()[:-900])
    code, out, err = run("inspect", "--json", recording)
    assert (code, len(out.splitlines())) == (0, 3)
    assert "cut short" in err


def test_pictures_and_a_film_of_chosen_steps(run, recording):
    run("inspect", recording, "--steps", "1:3", "--pictures", "out", "--gif", "walk.gif")
    assert sorted(path.name for path in Path("out").iterdir()) == ["00001.png", "00002.png"]
    assert Image.open("walk.gif").n_frames == 2


def test_a_run_is_told_from_its_log(run):
    run("play", "keys", "--max-actions", 5, "--name", "mine", "--json")
    code, out, _ = run("inspect", "mine", "--json", "--details")
    lines = [json.loads(line) for line in out.splitlines()]
    assert (code, len(lines)) == (0, 6)
    assert lines[-1]["bars"] and lines[-1]["things"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["nothing.jsonl"], "is not a file"),
        (["nothing"], "There is no run"),
        (["empty.jsonl", "--gif", "film.gif"], "has no frames"),
        (["walk.jsonl", "--steps", "9"], "the last is 3"),
        (["walk.jsonl", "--game", "walk"], "has only one"),
        (["walk.jsonl", "--gif", "walk.jsonl"], "ends in .gif"),
        (["walk.jsonl", "--pictures", "walk.jsonl"], "Can't write"),
    ],
)
def test_bad_input_is_named_in_one_line(run, recording, arguments, words):
    Path("empty.jsonl").touch()
    code, out, err = run("inspect", *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert words in err
    assert not Path("film.gif").exists()


def test_spans_are_half_open():
    assert parse_span(" 3 : 5 ") == range(3, 5)
    assert parse_span("7") == range(7, 8)
    assert 10**9 in parse_span("4:")
    for text in ("5:5", "-1", "1-3", "a", "1:2:3", "9" * 30):
        with pytest.raises(UserError):
            parse_span(text)


@pytest.mark.parametrize("game", ["cn04", "s5i5", "vc33"])
def test_real_games_are_perceived_as_their_engine_knows_them(game):
    if not (shared := os.environ.get("ARCLOOM_TEST_SHARED")):
        pytest.skip("Set ARCLOOM_TEST_SHARED to the folder that holds tours/.")
    tours = Path(shared) / "tours"
    truth = json.loads((tours / f"{game}.truth.json").read_text())["steps"]
    percepts = map(Perceiver().see, read_recording(tours / f"{game}.jsonl.gz", pytest.fail))
    found = []
    for fact, percept in zip(truth, percepts, strict=True):
        check(percept)
        if fact:
            assert percept.noop == (fact["kind"] != "change")
            moves = [[move.dx, move.dy] for move in percept.moves]
            found += [move in moves for move in fact["moves"]]
    assert sum(found) / len(found) > 0.95


SEES_NOTHING = """
from arcloom import Percept

class Blind:
    last = None

    def see(self, step):
        self.last = Percept.plain(step, self.last)
        return self.last

class Deluded(Blind):
    def see(self, step):
        return super().see(step).with_thing(1, step.observation.board == 3, moved=(1, 0))

class Broken:
    def see(self, step):
        return 1 / 0
"""


@pytest.fixture
def truth(recording):
    steps = list(read_recording(recording, print))
    frame = Frame.as_perceived(Perceiver().see(steps[0])).painted(9, Box(10, 10, 13, 13).cells)
    path = recording.with_name("truth.json")
    write_truth(path, carry(Truth(source=recording.name, frames=(frame,)), steps))
    path.with_name("mine.py").write_text(SEES_NOTHING)
    return path


def test_any_perceiver_is_scored_on_a_truth_file_for_misses_and_for_false_claims(run, truth):
    def motion(*arguments):
        scores = json.loads(run("inspect", "--json", "--truth", truth, *arguments)[1])["motion"]
        return scores["moves_found"]["rate"], scores["moves_false"]["rate"]

    assert motion() == (1, 0)
    assert motion("--perceiver", f"{truth.parent}/mine.py:Blind") == (0, None)
    assert motion("--perceiver", f"{truth.parent}/mine.py:Deluded") == (0, 1)
    code, out, _ = run("inspect", "--truth", truth)
    assert code == 0
    assert " ".join(out.split("grouping")[1].split()[:7]) == "objects whole 75.0% 3 of 4 0"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--perceiver", "mine.py:Broken"], "step 0 raised ZeroDivisionError at line 17"),
        (["--perceiver", "mine.py:Absent"], "has no class 'Absent'"),
        (["--perceiver", "mine.py"], "FILE.py:"),
        (["--steps", "50:60"], "labels nothing"),
        (["--details"], "scores alone"),
        (["other.jsonl"], "labels another play"),
    ],
)
def test_what_cannot_be_scored_is_refused_in_one_line(run, truth, monkeypatch, arguments, words):
    monkeypatch.chdir(truth.parent)
    write_recording(Path("other.jsonl"), "other", [Film(draw()).first.step])
    code, out, err = run("inspect", "--truth", truth, *arguments)
    assert (code, out, len(err.splitlines())) == (2, "", 1)
    assert words in err


@pytest.mark.parametrize("frames", [b"junk", zlib.compress(b"short"), zlib.compress(b"")])
def test_a_corrupt_frame_in_a_run_gives_one_line(run, tmp_path, frames):
    play("keys", graph="explorer", max_actions=3, name="hurt", home=tmp_path)
    (log,) = tmp_path.rglob("log.db")
    with closing(sqlite3.connect(log)) as connection, connection:
        connection.execute("UPDATE steps SET frames = ? WHERE step = 2", (frames,))
    code, _, err = run("inspect", next(tmp_path.rglob("run.json")).parent)
    assert code
    assert len(err.splitlines()) == 1
    assert "damaged" in err
