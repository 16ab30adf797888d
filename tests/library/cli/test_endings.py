"""What a command leaves behind when it is killed, or when the disk is full."""

import json
import resource
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from arcloom import play
from arcloom.run.runs import find_run
from tests.support.command import command
from tests.support.playing import ARCLOOM, wait_until

pytestmark = pytest.mark.slow

CLIENT = {"name": "test", "version": "1"}
HELLO = {"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": CLIENT}


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_a_game_that_mcp_started_ends_with_it(home, ending):
    start = {"name": "start", "arguments": {"game": "tile"}}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([ARCLOOM, "mcp"], **pipes) as server:
        for number, (method, params) in enumerate([("initialize", HELLO), ("tools/call", start)]):
            call = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
            print(json.dumps(call), file=server.stdin, flush=True)
            assert "result" in json.loads(server.stdout.readline())
        assert find_run(home).is_live()
        server.send_signal(ending)
        server.wait()
    wait_until(lambda: not find_run(home).is_live())
    assert command("runs", "show", "--json").json["games"][0]["status"] == "stopped"


def with_room_for(size, *words):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))

    # With -B, since Python would keep bytecode that the limit had cut short.
    line = [sys.executable, "-B", "-m", "arcloom", *words]
    return subprocess.run(line, preexec_fn=limit, capture_output=True, text=True)


def test_games_are_made_whole_on_a_full_disk_and_the_rest_later():
    said = with_room_for(1_000, "games", "make")
    assert (said.returncode, "Can't write" in said.stderr) == (2, True)
    assert not any(path.is_file() for path in Path("made-games").rglob("*"))
    assert command("games", "make").code == 0
    (metadata,) = Path("made-games").rglob("metadata.json")
    metadata.write_text("")  # As an earlier release left it.
    assert command("games", "make").code == 0 and metadata.read_text()


def test_a_full_disk_is_not_taken_for_a_damaged_run():
    play("tile", max_actions=1)
    said = with_room_for(0, "runs")
    assert "disk is full" in said.stderr and "damaged" not in said.stdout + said.stderr
