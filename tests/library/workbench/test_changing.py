from pathlib import Path

from arcloom.control import rewiring
from arcloom.log.events import Hinted
from arcloom.rewiring.edits import Insert, edited
from tests.library.workbench.plays import EXPLORER, NODES, live, own_node
from tests.support.model import following, model_server
from tests.support.playing import log_of, solution, wait_until

GAME = "/runs/live/keys-0"


def versions(api, game=GAME):
    return api.get(f"{game}/graph").json()["versions"]


def settled(api, game=GAME):
    """The graph in force, once the game has read its letters."""
    wait_until(lambda: not api.get(f"{game}/graph").json()["queued"])
    return versions(api, game)[-1]["spec"]


def edit(api, play=None, **fields):
    return api.post("/runs/live/edit", json={"edit": fields, "play": play})


def test_only_nodes_from_the_runs_own_files_can_be_attached(api):
    counting = edited("planner", Insert(name="count", after="delta", node=own_node()))
    Path("other.py").write_text(f"open('ran', 'w')\n{NODES}")
    with live(model="seat", graph=counting):
        count, spare, *_ = api.get(f"{GAME}/choices").json()["own"]
        foreign = edit(api, kind="insert", name="other", after="delta", node="other.py:count")
        own = edit(api, kind="insert", name="spare", after="count", node=spare)

        assert count == own_node()
        assert "files that this run already uses" in foreign.json()["error"]
        assert own.json()[0]["outcome"] != "refused"
        assert list(settled(api)["nodes"])[-2:] == ["count", "spare"]
        assert not Path("ran").exists()


def test_an_edit_reaches_one_game_or_all_and_a_bad_one_none(api):
    tile = "/runs/live/tile-0"
    with live(["keys", "tile"], model="seat", workers=2):
        edit(api, kind="disable", name="compare")
        edit(api, "tile-0", kind="disable", name="vision")
        broken = edit(api, kind="remove", name="tools").json()

        assert [answer["outcome"] for answer in broken] == ["refused", "refused"]
        for game, expected in ((GAME, ["compare"]), (tile, ["vision", "compare"])):
            nodes = settled(api, game)["nodes"]
            assert [name for name, node in nodes.items() if node["disabled"]] == expected


def test_nodes_show_their_time_and_tokens(demo, api):
    graph = api.get("/runs/demo/keys-0/graph").json()
    tokens = {node: cost["tokens"] for node, cost in graph["costs"].items() if "tokens" in cost}

    assert sum(tokens.values()) == graph["input_tokens"] + graph["output_tokens"]
    assert max(tokens, key=tokens.get) == "plan"
    assert graph["costs"]["vision"]["seconds"] > 0


def test_the_seat_is_taken_from_the_explorer_and_handed_back(api):
    with live(**EXPLORER), log_of("live") as log:
        api.put(f"{GAME}/seat").raise_for_status()
        wait_until(lambda: api.get(f"{GAME}/timeline").json()["seated"])
        before = log.last()
        assert "not available" in api.post(f"{GAME}/seat", json={"action": "ACTION7"}).text
        api.post(f"{GAME}/seat", json={"action": "action1", "expect": "win"}).raise_for_status()
        (record,) = log.records(before + 1)
        assert (record.action.name, record.by, bool(record.miss)) == ("ACTION1", "person", True)

        api.delete(f"{GAME}/seat").raise_for_status()
        assert settled(api) == versions(api)[0]["spec"]
        wait_until(lambda: log.last() > before + 1)


def test_leaving_the_seat_brings_the_model_back_and_keeps_edits(api):
    with (
        model_server(following(solution("keys"), batch=1), latency=0.1) as model,
        live(**model.settings),
    ):
        api.put(f"{GAME}/seat")
        edit(api, kind="disable", name="compare")
        settled(api)
        api.delete(f"{GAME}/seat")

        assert settled(api)["models"] == {"planner": "openai:scripted"}
        assert settled(api)["nodes"]["compare"]["disabled"]


def test_a_hint_and_a_pause_reach_the_game(api):
    with live() as run, log_of("live") as log:
        api.post("/runs/live/hint", json={"text": "Go left.", "bar": "action2"})
        assert wait_until(lambda: log.latest(Hinted)).event == Hinted(
            text="Go left.", bar="ACTION2"
        )

        api.post("/runs/live/pause", json={"command": "pause"})
        wait_until(lambda: api.get(f"{GAME}/timeline").json()["paused"])
        assert "paused" in api.post(f"{GAME}/seat", json={"action": "ACTION1"}).json()["error"]
        assert log.last() == 0
        rewiring.pause(run, "continue")


def test_a_run_at_rest_takes_no_pause_and_no_player(demo, api):
    for reply in (
        api.post("/runs/demo/pause", json={"command": "pause"}),
        api.put("/runs/demo/keys-0/seat"),
    ):
        assert "isn't being played" in reply.json()["error"]
