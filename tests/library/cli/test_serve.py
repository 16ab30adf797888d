import signal
import subprocess
import sys
import threading
from contextlib import contextmanager

import httpx
import pytest

from arcloom import fork, play
from arcloom.arena.rest.wire import click_data
from arcloom.arena.types import RESET
from arcloom.serving.server import serving
from arcloom.settings import Settings
from tests.support.command import command
from tests.support.playing import log_of, solution, started

pytestmark = pytest.mark.slow

CLIENT = """
import sys
from arc_agi import Arcade, OperationMode
from arcengine import GameAction

mode = OperationMode.ONLINE
arcade = Arcade(arc_api_key="my-own-key", arc_base_url=sys.argv[1], operation_mode=mode)
card = arcade.open_scorecard()
game = arcade.make("keys", scorecard_id=card)
game.reset()
for number, name in enumerate(sys.argv[2:]):
    game.step(GameAction[name], reasoning={"thought": f"Move {number}."})
print(arcade.close_scorecard(card).score)
"""


def test_the_toolkits_own_client_plays_and_the_run_verifies(home):
    with started("serve", "--port", "0", "--name", "r") as server:
        url = server.stdout.readline().strip()
        names = [action.name for action in solution("keys")]
        client = [sys.executable, "-c", CLIENT, url, *names]
        said = subprocess.run(client, stdout=subprocess.PIPE, text=True, check=True).stdout
        server.send_signal(signal.SIGINT)
        assert (server.wait(), "won" in server.stdout.read()) == (0, True)
    (game,) = command("runs", "show", "r", "--json").json["games"]
    assert game["score"] == pytest.approx(float(said.splitlines()[-1]))
    assert (game["status"], game["actions_by"]) == ("won", {"outside agent": len(names)})
    with log_of("r") as log:
        assert log.records(1)[3].why == "Move 3."
    assert not any(b"my-own-key" in path.read_bytes() for path in home.rglob("*") if path.is_file())
    other = play(max_actions=5).run
    for words in (f"runs compare r {other}", "verify r --audit", "runs explain r", "runs show r"):
        assert command(*words.split()).code == 0, words
    assert fork("r", step=3, graph="explorer", max_actions=5).games[0].actions == 5
    for words in ("resume r", "pause r", "graph disable plan --run r"):
        assert "outside agent" in command(*words.split()).err


@contextmanager
def agent():
    with serving(Settings.load(), 0, "r") as (server, _):
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with httpx.Client(base_url=f"http://127.0.0.1:{server.port}/api") as client:
            yield client
        server.shutdown()


def test_restarts_are_new_plays_and_what_is_refused_is_not_logged():
    with agent() as client:
        body = client.post("/scorecard/open", json={}).json() | {"game_id": "keys-v1"}
        body["guid"] = client.post("/cmd/RESET", json=body).json()["guid"]
        for name in ("ACTION3", "RESET", "RESET", "ACTION4"):
            assert client.post(f"/cmd/{name}", json=body).status_code == 200
        refused = [
            client.post("/cmd/ACTION6", json=body),
            client.post("/cmd/ACTION6", json=body | {"x": 64, "y": 0}),
            client.post("/cmd/ACTION9", json=body),
            client.post("/cmd/ACTION1", content=b"{"),
            client.post("/cmd/ACTION1", json=body, headers={"X-API-Key": "another"}),
            client.post("/cmd/ACTION1", json=body, headers={"Host": "elsewhere.test"}),
            client.post("/cmd/ACTION1", json=body | {"reasoning": "x" * 2**21}),
        ]
        assert {reply.status_code // 100 for reply in refused} == {4}
        assert [
            game["status"] for game in command("runs", "show", "r", "--json").json["games"]
        ] == ["done", "playing"]
    games = command("runs", "show", "r", "--json").json["games"]
    assert [(game["seed"], game["actions"]) for game in games] == [(0, 2), (1, 1)]
    assert command("verify", "r").code == 0


def test_a_server_that_nobody_used_leaves_no_run_and_a_taken_name_is_refused(home):
    with agent() as client:
        assert len(client.get("/games").json()) == 3
    assert not (home / "runs").exists()
    play(name="r", max_actions=1)
    assert "exists" in command("serve", "--name", "r").err


@pytest.mark.parametrize("rule", ["competition", "ONLY_RESET_LEVELS"])
def test_a_run_counts_what_its_card_counts(rule, monkeypatch):
    monkeypatch.setenv(rule, "true")
    clicks = solution("tile")
    with agent() as client:
        mode = {"competition_mode": True} if rule == "competition" else {}
        body = client.post("/scorecard/open", json=mode).json() | {"game_id": "tile"}
        body["guid"] = client.post("/cmd/RESET", json=body).json()["guid"]
        for action in (*[RESET] * 3, *clicks[:3], RESET, *clicks[3:5]):
            client.post(f"/cmd/{action.name}", json=body | click_data(action)).raise_for_status()
        assert client.post("/cmd/RESET", json=body | {"game_id": "tile-v9"}).status_code == 400
        card = client.post("/scorecard/close", json=body).json()
        client.post("/cmd/ACTION6", json=body | {"x": 0, "y": 0})
    (counted,) = next(one for one in card["environments"] if one["id"] == "tile-v1")["runs"]
    (game,) = command("runs", "show", "r", "--json").json["games"]
    assert (game["actions"], game["levels_completed"]) == (counted["actions"], 2) == (9, 2)
    assert game["score"] == pytest.approx(counted["score"])
    said = command("verify", "r")
    assert said.code == 0 and rule in said.out
