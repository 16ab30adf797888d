"""Rewiring from outside: the command line, and what the workbench calls."""

import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import pytest
from typer.testing import CliRunner

from arcloom import UserError, edited, play
from arcloom.api import prepare
from arcloom.cli import app
from arcloom.control import rewiring
from arcloom.log.events import Hinted, Notice, Turn
from arcloom.log.facts import PAUSED, SEAT_WAITING
from arcloom.log.inbox import SEAT_CALL
from arcloom.rewiring.edits import Insert, SetModel
from arcloom.rewiring.spec.files import read_spec
from tests.support.model import Answer, following, model_server, offers, texts
from tests.support.playing import arcloom, log_of, solution, started, wait_until

COUNTER = """
def count(state):
    turns = state["scratch"].get("count", 0) + 1
    return {"briefing": [f"Count {turns}."], "scratch": {"count": turns}}
def other(state):
    return {"briefing": ["The other node."]}
def broken(state):
    raise ValueError("No good.")
def _private(state): pass
def helper(board): pass
"""


def command(*arguments):
    """In this process, which is quicker. Returns the exit code and all that was printed."""
    result = CliRunner().invoke(app, arguments)
    if isinstance(result.exception, UserError):
        return 2, str(result.exception)
    assert isinstance(result.exception, SystemExit | None), result.exception
    return result.exit_code, result.output


def told(model):
    """The message of each of the planner's turns."""
    last = [texts(request)[-1] for request in list(model.requests) if offers(request, "act")]
    return [message for message in last if "You have won the game" not in message]


GOOD = [
    ("insert", "count", "--after", "delta", "--node", "mine.py:count"),
    ("preset", "classic"),
    ("undo",),
    ("insert", "goal", "--after", "compare", "--prompt", "Where is the goal?"),
    ("insert", "spare", "--before", "delta", "--node", "mine.py:count"),
    ("replace", "spare", "--node", "mine.py:other"),
    ("disable", "vision"),
    ("enable", "vision"),
    ("remove", "compare"),
    ("edge", "goal", "--when", "level_won"),
    ("prompt", "planner", "Play well."),
    ("model", "openai:second"),
]
BAD = {
    ("insert", "x", "--after", "delta", "--node", "missing.py:f"): "No such file",
    ("insert", "x", "--after", "delta", "--node", "syntax.py:f"): "syntax error",
    ("replace", "spare", "--node", "mine.py:absent"): "no function 'absent'",
    ("remove", "tools"): "no way to act",
    ("disable", "plan"): "nothing would choose",
    ("enable", "nothing"): "no node",
    ("edge", "goal", "vision"): "never end",
    ("prompt", "planner", "{{ secret }}"): "uses secret",
    ("preset", "best"): "neither a file",
    ("model", "nameless"): "PROVIDER:NAME",
    ("undo", "--to", "99"): "not 99",
}


@pytest.mark.slow
def test_a_game_is_rewired_from_another_process_killed_and_resumed(monkeypatch, tmp_path):
    Path("mine.py").write_text(COUNTER)
    Path("syntax.py").write_text("def f(state:")
    moves, hold, reached = solution("keys"), threading.Event(), threading.Event()

    def script(request):
        """It stalls in its fourth turn until the test lets it go."""
        if len(told(model)) == 4 and not hold.is_set():
            reached.set()
            hold.wait(90)
        player = following(moves, batch=200 if hold.is_set() else 1)
        return player(request) if offers(request, "act") else Answer("Up there.")

    def live(*arguments):
        return command(*arguments, "--wait", "90")

    with model_server(script) as model:
        run = prepare("keys", name="r", sandbox="off", **model.settings).run
        assert "queued" in live("pause", "r")[1]
        with started("resume", "r", env=model.env) as process, log_of("r") as log:
            wait_until(lambda: log.fact(PAUSED))
            for version, edit in enumerate(GOOD, 2):
                code, output = live("graph", *edit, "--run", "r")
                assert (code, re.match(r"keys-0: version (\d+)", output)[1]) == (0, str(version))
            for edit, reason in BAD.items():
                code, output = live("graph", *edit, "--run", "r")
                assert (code, reason in output) == (2, True), output
            assert live("hint", "r", "Mind the door.") == (0, "keys-0: hinted\n")
            assert log.last() == 0

            live("pause", "r", "--step")
            wait_until(lambda: log.latest(Turn))
            assert log.last() == 1
            broken = ("insert", "bad", "--after", "goal", "--node", "mine.py:broken", "--run", "r")
            assert live("graph", *broken)[0] == 0
            live("pause", "r", "--continue")
            assert reached.wait(90)
            assert any("No good" in notice.event.text for notice in log.events(Notice))
            in_force = rewiring.versions(run, run.one_play())[-1]
            process.kill()
        hold.set()

        Path("mine.py").unlink()
        monkeypatch.chdir(tmp_path.parent)
        resumed = arcloom("resume", "r", "--json", env=model.env)

    (game,) = json.loads(resumed.stdout)["games"]
    assert (game["status"], game["actions"]) == ("won", len(moves))
    with log_of("r") as log:
        assert [record.action for record in log.records(1)] == moves
    assert rewiring.versions(run, run.one_play())[-1] == in_force
    counts = [int(re.search(r"Count (\d+)", message)[1]) for message in told(model)]
    assert counts == [1, 2, 3, 4, 4, 5, 6]
    assert ["Mind the door." in message for message in told(model)[:2]] == [True, False]
    assert "The other node." in told(model)[-1]
    assert "goal: Up there." in told(model)[-1]
    assert (model.requests[-1]["model"], texts(model.requests[-1])[0]) == ("second", "Play well.")


def test_a_swarm_takes_an_edit_in_all_its_games_or_in_one():
    prepared = prepare(["keys", "trek"], name="s", max_actions=20, workers=1)
    code, output = command("graph", "disable", "compare", "--run", "s")
    assert (code, output.count("queued")) == (0, 2)
    command("graph", "remove", "delta", "--run", "s", "--game", "trek")
    assert (
        "no node 'delta'" in command("graph", "remove", "delta", "--run", "s", "--game", "trek")[1]
    )
    command("hint", "s", "--bar", "action4", "--game", "keys")
    prepared.drive()

    history = json.loads(command("graph", "history", "--run", "s", "--json")[1])
    assert [(row["game"], row["reason"]) for row in history if row["version"] > 1] == [
        ("keys-0", "Disable compare."),
        ("trek-0", "Disable compare."),
        ("trek-0", "Remove delta."),
    ]
    with log_of("s", "keys") as log:
        assert log.latest(Hinted).event.bar == "ACTION4"
        assert "ACTION4" not in {str(record.action) for record in log.records()}
    assert "trek-0 (version 3)" in command("graph", "show", "--run", "s")[1]
    assert "--game" in command("graph", "save", "g.json", "--run", "s")[1]
    command("graph", "save", "g.json", "--run", "s", "--game", "trek")
    assert list(read_spec("g.json").nodes) == ["vision", "compare", "explore"]


def test_the_seat_is_taken_and_given_up_while_prompt_nodes_keep_their_model():
    with model_server(following(solution("keys"))) as model:
        graph = edited("planner", Insert(name="goal", after="delta", prompt="Where?"))
        prepared = prepare("keys", name="r", graph=graph, sandbox="off", **model.settings)
        rewiring.rewire("r", SetModel(model="seat"))
        playing = threading.Thread(target=prepared.drive, daemon=True)
        playing.start()
        with log_of("r") as log:
            wait_until(lambda: log.fact(SEAT_WAITING))
            assert (len(model.requests), told(model)) == (1, [])
            first = {"steps": [{"action": solution("keys")[0].name}]}
            log.inbox.post(SEAT_CALL, {"tool": "act", "arguments": first})
            wait_until(lambda: log.last() == 1)
            assert command("graph", "model", "--reset", "--run", "r", "--wait", "90")[0] == 0
            playing.join()
            assert log.ending().status == "won"
    assert command("hint", "r", "Well done.") == (2, "keys-0: refused. The game is won.\n")


def test_an_edit_to_a_game_held_in_a_turn_waits_for_the_step_that_ends_it():
    def hold(state):
        rewiring.pause("r", wait=0)

    graph = edited("explorer", Insert(name="hold", after="delta", node=hold))
    playing = threading.Thread(target=prepare("keys", name="r", graph=graph).drive, daemon=True)
    playing.start()
    with log_of("r") as log:
        wait_until(lambda: log.fact(PAUSED))
        assert "paused in a turn" in command("graph", "remove", "hold", "--run", "r")[1]
        command("pause", "r", "--step")
        assert wait_until(lambda: log.latest(Notice)).event.text.endswith("Remove hold.")
        rewiring.pause("r", "stop")
        playing.join()
        assert len(log.events(Turn)) == 1


def test_without_a_run_edits_go_to_a_file_or_the_output():
    Path("mine.py").write_text(COUNTER)
    insert = ("graph", "insert", "count", "--after", "delta", "--node", "mine.py:count")
    assert '"use": "mine.py:count"' in command(*insert)[1]
    command(*insert, "--graph", "explorer", "--out", "g.json")
    command("graph", "remove", "vision", "--graph", "g.json")
    before = Path("g.json").read_text()
    assert command("graph", "remove", "explore", "--graph", "g.json")[0] == 2
    assert Path("g.json").read_text() == before
    assert command("graph", "show", "g.json", "--mermaid")[1].startswith("flowchart")
    with log_of(play("keys", graph="g.json", max_actions=1).run) as log:
        assert list(log.latest(Turn).event.seconds) == ["delta", "count", "compare", "explore"]


@pytest.mark.parametrize("text", ["def other(state): pass", "1 / 0", "def count(:", None])
def test_a_bad_graph_file_is_refused_before_a_run_is_made(home, text):
    Path("mine.py").write_text(COUNTER)
    command("graph", "replace", "delta", "--node", "mine.py:count", "--out", "g.json")
    Path("mine.py").write_text(text) if text else Path("mine.py").unlink()
    code, output = command("play", "--graph", "g.json", "--model", "seat")
    assert (code, "mine.py" in output, (home / "runs").exists()) == (2, True, False)


@pytest.fixture
def run_with_a_file():
    Path("mine.py").write_text(COUNTER)
    Path("stranger.py").write_text("def f(state): pass")
    graph = edited("explorer", Insert(name="count", after="delta", node="mine.py:count"))
    return prepare("keys", graph=graph).run


def test_a_page_may_attach_the_nodes_of_the_users_own_files(run_with_a_file):
    Path("mine.py").write_text(COUNTER + "open('ran', 'w')")
    offered = rewiring.own_nodes(run_with_a_file)
    assert [reference.rpartition(":")[2] for reference in offered] == ["count", "other", "broken"]
    fields = {"kind": "replace", "name": "count", "node": offered[1]}
    assert rewiring.confined_edit(run_with_a_file, fields).node == offered[1]
    assert not Path("ran").exists()


@pytest.mark.parametrize(
    "fields",
    [
        {"kind": "insert", "name": "x", "after": "delta", "node": "stranger.py:f"},
        {"kind": "replace", "name": "delta", "node": "mine.py:helper"},
        {"kind": "replace", "name": "delta", "node": "notes.md"},
        {"kind": "prompt", "name": "planner", "file": "notes.txt"},
        {"kind": "graph", "spec": {"nodes": {"x": {"use": "stranger.py:f"}}, "edges": []}},
        {"kind": "graph", "spec": {"nodes": {}, "edges": [], "tools": ["stranger.py:f"]}},
        {"kind": "graph", "spec": {"nodes": {}, "edges": [], "prompt_files": {"planner": "a.md"}}},
    ],
)
def test_a_page_can_bring_in_no_other_file(run_with_a_file, fields):
    with pytest.raises(UserError, match="Only nodes from files"):
        rewiring.confined_edit(run_with_a_file, fields)


def test_rewiring_does_not_import_langgraph():
    code = "import sys, arcloom.control.rewiring; sys.exit('langgraph' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_prompts_file_may_be_given_as_its_text():
    Path("a b.md").write_text("Play well.")
    command("graph", "prompt", "planner", "a b.md", "--out", "g.json")
    assert read_spec("g.json").prompt_files == {"planner": str(Path("a b.md").resolve())}
    assert command("graph", "prompt", "planner", "absent.md")[0] == 2
