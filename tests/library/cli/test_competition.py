"""`--competition`, against the toolkit's server in that mode."""

import json
import shutil
from contextlib import nullcontext
from pathlib import Path

import pytest

import arcloom
from arcloom.games import FOLDER
from arcloom.run import schedule
from tests.support.command import command
from tests.support.model import Error, model_server
from tests.support.proxy import fault_proxy, loopback_server
from tests.support.servers import arc_server


@pytest.fixture
def gateway():
    with arc_server(FOLDER, competition=True) as url, fault_proxy(url) as proxy:
        yield proxy


@pytest.mark.slow
def test_a_swarm_obeys_the_rules_and_outlives_its_model(gateway):
    with model_server(lambda request: Error(401, "No such key.")) as model:
        result = arcloom.swarm(api=gateway.url, competition=True, max_actions=50, **model.settings)
    assert model.requests and not result.failed
    assert {game.status for game in result.games} <= {"won", "out_of_actions"}

    cards = [sent for sent in gateway.requests if "scorecard" in sent.path]
    assert [sent.path for sent in cards] == ["/api/scorecard/open", "/api/scorecard/close"]
    assert cards[0].body["competition_mode"] is True
    starts = [sent.body["game_id"] for sent in gateway.applied if "guid" not in sent.body]
    assert sorted(starts) == ["keys-v1", "tile-v1", "trek-v1"]
    assert {sent.status for sent in gateway.requests} == {200}

    card = command("runs", "show", "--json").json["record"]["scorecard"]
    assert card["score"] == pytest.approx(result.score) and result.score > 0
    assert command("verify").code == 0

    again = command("swarm", "--api", gateway.url, "--competition")
    assert again.code == 2 and "multiple scorecards" in again.err


@pytest.mark.slow
def test_the_explorer_gets_the_end_of_the_time_if_the_model_never_loads(gateway, monkeypatch):
    monkeypatch.setattr(schedule, "EXPLORERS_SHARE", 0.98)
    monkeypatch.setattr(schedule, "LOOK_SECONDS", 0.1)
    asked = []
    with loopback_server(lambda path, *_: asked.append(path) or (503, b"{}", None)) as url:
        model = {"model": "openai:local", "openai_base_url": url, "max_actions": 3}
        result = arcloom.swarm(api=gateway.url, competition=True, max_time=100, **model)
    assert [game.actions_by for game in result.games] == [{"explorer": 3}] * 3
    assert "/chat/completions" not in asked
    assert gateway.requests[-1].path == "/api/scorecard/close"


def test_games_on_disk_are_played_over_the_api_all_the_same(gateway, monkeypatch):
    """Played here, they would count as unplayed on the card."""
    shutil.copytree(FOLDER / "tile", "environment_files/tile")
    monkeypatch.setenv("ARC_BASE_URL", gateway.url)
    monkeypatch.setenv("ARC_API_KEY", "any-key")
    arcloom.swarm(competition=True, max_actions=2, workers=1)
    assert {sent.body["game_id"] for sent in gateway.applied} == {"keys-v1", "tile-v1", "trek-v1"}


def test_seeds_are_refused_before_a_run_is_made(home):
    said = command("swarm", "--competition", "--seeds", 2)
    assert said.code == 2 and "--seeds" in said.err and not (home / "runs").exists()


@pytest.mark.parametrize("served", [True, False])
def test_each_id_of_one_short_name_is_played_and_time_alone_limits_it(served):
    for version in "ab":
        folder = shutil.copytree(FOLDER / "tile/v1", Path("set/tile", version))
        about = json.loads((folder / "metadata.json").read_text())
        (folder / "metadata.json").write_text(json.dumps(about | {"game_id": f"tile-{version}"}))

    def player(seen):
        return arcloom.Action(6, 0, 0) if len(seen.context.history) == 1 else arcloom.Done()

    with arc_server("set", competition=True) if served else nullcontext() as url:
        where = {"api": url} if served else {"games_dir": "set"}
        games = arcloom.swarm(competition=True, max_time=600, player=player, **where).games
    assert sorted((game.game_id, game.actions) for game in games) == [("tile-a", 1), ("tile-b", 1)]
    assert command("runs", "show", "--json").json["record"]["settings"]["max_actions"] > 10**6
