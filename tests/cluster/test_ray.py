"""`swarm --ray`, on nodes that work on copies of the run's files."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from arcloom import UserError, resume, starter, swarm, sweep
from arcloom.games import FOLDER
from arcloom.journal.stores import open_journal
from arcloom.log.events import Notice
from arcloom.log.inbox import PAUSE
from arcloom.rewiring.presets import outlined
from arcloom.rewiring.spec.schema import Edge, NodeSpec
from arcloom.run.runs import find_run
from tests.support.model import model_server
from tests.support.playing import log_of, wait_until
from tests.support.proxy import fault_proxy
from tests.support.servers import arc_server
from tests.support.swarms import audit, counted_on, wandering

KEYS = {"arc_api_key": "arc-key-8c1f03", "openai_api_key": "model-key-5d27be"}
NOTE_TAKER = """
from arcloom import starter
def take_note(state, runtime):
    folder = runtime.context.folder
    folder.mkdir(exist_ok=True)
    with (folder / "notes.txt").open("a") as notes:
        print(folder, starter.ROOT, file=notes)
    return {}
"""


def test_local_games_are_played_elsewhere_and_everything_comes_home(cluster, home, tmp_path):
    (tmp_path / "nodes.py").write_text(NOTE_TAKER)
    spec = outlined("explorer").model_copy(
        update={
            "nodes": {"note": NodeSpec(use=f"{tmp_path}/nodes.py:take_note")}
            | {"explore": NodeSpec(use="explore")},
            "edges": tuple(
                Edge(source=source, target=target)
                for source, target in (("start", "note"), ("note", "explore"), ("explore", "end"))
            ),
        }
    )
    options = {"graph": spec, "max_actions": 40, "fresh": True}
    away = swarm(["keys", "trek"], name="away", ray=cluster.address, **options)
    with open_journal(str(home / "journal.db")) as journal:
        assert {entry.game for entry in journal.entries()} == {"keys", "trek"}
    assert away.games == swarm(["keys", "trek"], workers=1, **options).games
    notes = (home / "runs/away/keys-0/files/notes.txt").read_text()
    assert notes and str(home) not in notes and str(starter.ROOT) not in notes
    assert [game.actions for game in resume("away", max_actions=45, workers=1).games] == [45, 45]


def test_the_arms_of_a_sweep_share_the_actors_and_keep_their_own_servers(cluster):
    with model_server(wandering()) as one, model_server(wandering(batch=2)) as other:
        arms = {"one": one.settings, "other": other.settings}
        found = sweep(arms, games=["keys"], max_actions=4, ray=cluster.address)
    assert [arm.actions for arm in found.arms] == [4, 4]
    assert len(one.requests) == 4 and 2 <= len(other.requests) <= 4


def test_a_lost_node_costs_no_action_and_sends_none_twice(cluster, home):
    # Ray spreads workers only as it sees fit, so the node that goes may have had none.
    assert any(loses_a_worker_and_nothing_else(cluster, home, f"lossy{n}") for n in range(4))
    logs = b"".join(path.read_bytes() for path in cluster.logs.rglob("logs/*.*") if path.is_file())
    assert logs
    assert not [key for key in KEYS.values() if key.encode() in logs]


def loses_a_worker_and_nothing_else(cluster, home, name):
    doomed = cluster.add_node(num_cpus=1, node_ip_address="127.0.0.1")
    with (
        arc_server(FOLDER) as url,
        fault_proxy(url) as proxy,
        model_server(wandering(batch=2), latency=0.1) as model,
        ThreadPoolExecutor() as threads,
    ):
        options = {"name": name, "api": proxy.url, "max_actions": 40, "model_slots": 2}
        playing = threads.submit(swarm, ray=cluster.address, **options, **model.settings, **KEYS)

        def all_have_begun():
            return len({sent.body.get("guid") for sent in proxy.applied} - {None}) == 3

        wait_until(lambda: playing.done() or all_have_begun())
        cluster.remove_node(doomed, allow_graceful=False)
        result = playing.result()
    run = find_run(home, name)
    assert [(game.status, game.actions) for game in result.games] == [("out_of_actions", 40)] * 3
    assert audit(run, proxy) == counted_on(run.record.scorecard)
    notices = []
    for play in run.record.plays:
        with run.log(play) as log:
            notices += [logged.event.text for logged in log.events(Notice)]
            assert all(record.known for record in log.records())
    return any("worker died" in text for text in notices)


def test_letters_reach_a_game_and_one_cap_covers_all(cluster, home):
    with model_server(wandering(), latency=0.05) as model, ThreadPoolExecutor() as threads:
        options = {"name": "capped", "max_tokens": 150_000, "model_slots": 1, **model.settings}
        playing = threads.submit(swarm, ray=cluster.address, **options)
        wait_until(lambda: playing.done() or model.requests)
        with log_of("capped", "keys") as log:
            letter = log.inbox.post(PAUSE, {"command": "stop"})
            keys, *others = playing.result().games
            assert log.inbox.reply(letter) == {"paused": False}
    assert [game.status for game in (keys, *others)] == ["stopped", *["out_of_budget"] * 2]
    tokens = sum(game.input_tokens + game.output_tokens for game in (keys, *others))
    assert 150_000 <= tokens < 175_000


def test_what_exists_only_in_this_process_is_refused(cluster):
    def peek() -> str:
        """Look."""
        return ""

    with pytest.raises(UserError, match=r"can't be given .*peek"):
        swarm(tools=[peek], ray=cluster.address)
