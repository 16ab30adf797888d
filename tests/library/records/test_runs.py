"""`arcloom runs`: the list and `show`."""

import json
import os
import shutil
from pathlib import Path

import pytest

import arcloom
from arcloom.games import FOLDER
from arcloom.log.events import ModelCall, Sandboxed
from arcloom.records.timing import Timing, covered, project, timing_of
from tests.support.command import command
from tests.support.model import following, model_server
from tests.support.playing import log_of, solution


def test_show_prints_what_play_printed_and_more():
    played = command("play", "tile", "--max-actions", 10, "--json").json
    shown = command("runs", "show", "--json").json
    assert {name: shown[name] for name in played} == played
    assert shown["record"]["settings"]["max_actions"] == 10


def test_show_tells_how_a_run_was_set_up_and_no_key(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-not-for-the-record")
    Path("hints.md").write_text("Doors \x1b[2J matter.")
    command("journal", "add", "Walls block.")
    given = {"hints_file": "hints.md", "effort": "low", "price_input": 1e3, "price_output": 1e3}
    with model_server(following(solution("keys"))) as model:
        result = arcloom.play("keys", name="set", graph="classic", **model.settings, **given)
    with log_of("set") as log:
        log.add(Sandboxed(state="unsafe"))
    text, shown = command("runs", "show", "set").out, command("runs", "show", "--json")
    for words in ("classic", "openai:scripted", "low", "Doors", "warm", "unsafe", "7 18 25"):
        assert words in text
    assert "\x1b" not in text and "sk-not" not in text + shown.out
    roles = shown.json["roles"]
    assert {"planner", "comparer"} <= roles.keys()
    assert sum(role["model_calls"] for role in roles.values()) == len(model.requests)
    assert sum(role["cost"] for role in roles.values()) == pytest.approx(result.games[0].cost)


@pytest.mark.parametrize(
    "damage",
    [
        lambda run: (run / "run.json").write_text("{"),
        lambda run: (run / "tile-0/log.db").unlink(),
        lambda run: (run / "tile-0/log.db").write_bytes(b""),
        lambda run: (run / "tile-0/log.db").write_bytes(b"not a database" * 99),
        lambda run: (log := run / "tile-0/log.db").write_bytes(log.read_bytes()[:9000]),
    ],
)
def test_a_damaged_run_spoils_no_other(home, damage):
    for name in ("bad", "good"):
        arcloom.play("tile", max_actions=3, name=name)
    damage(home / "runs/bad")
    listed = command("runs")
    rows = {line.split()[0]: line for line in listed.out.splitlines()}
    assert listed.code == 0 and "damaged" in rows["bad"] and "out_of_actions" in rows["good"]
    for words in (("runs", "show"), ("runs", "export"), ("verify",)):
        said = command(*words, "bad")
        assert (said.code, said.err.count("\n")) == (2, 1)


def test_no_runs_is_no_error():
    assert command("runs", "--json").json == []
    assert "arcloom play" in command("runs").err


@pytest.mark.slow
@pytest.mark.parametrize("damage", [Path.unlink, lambda log: log.write_bytes(b"not a log" * 999)])
def test_a_damaged_log_spoils_no_other_play(home, damage):
    whole = arcloom.swarm(["tile"], seeds=3, max_actions=12, workers=1, fresh=True, name="three")
    damage(log := home / "runs/three/tile-1/log.db")
    shown = command("runs", "show", "--json").json
    assert [game["damaged"] for game in shown["games"]] == [False, True, False]
    assert shown["score"] == pytest.approx((whole.games[0].score + whole.games[2].score) / 2)
    for words in ([], ["show"], ["explain"], ["compare", "three", "three"], ["export"]):
        said = command("runs", *words)
        assert said.code == 0 and str(log) in said.out + said.err
    assert len(list(Path("recordings").iterdir())) == 2
    assert command("runs", "export", "--format", "index").code == 0
    for flags in ([], ["--audit"]):
        said = command("verify", *flags)
        assert said.code == 2 and str(log) in said.err and "tile-2: " in said.out


@pytest.mark.skipif(os.geteuid() == 0, reason="Nothing is read-only to root.")
def test_a_read_only_home_can_be_read(home):
    arcloom.play("tile", max_actions=3, name="kept")
    paths = [home, *home.rglob("*")]
    for path in paths:
        path.chmod(0o555)
    try:
        for words in ([], ["show"], ["explain"], ["export", "--format", "trace,index"]):
            said = command("runs", *words)
            assert (said.code, said.err) == (0, "") and "kept" in said.out
        assert command("verify").code == command("verify", "--audit").code == 0
    finally:
        for path in paths:
            path.chmod(0o755)


def test_a_score_of_only_some_games_says_so():
    for game in ("keys", "tile"):
        shutil.copytree(FOLDER / game, f"games/{game}")
    metadata = Path("games/tile/v1/metadata.json")
    metadata.write_text(json.dumps(json.loads(metadata.read_text()) | {"baseline_actions": [0]}))
    played = command("swarm", "--games-dir", "games", "--max-actions", 2, "--workers", 1)
    for said in (played, command("runs", "show")):
        assert "1 of 2 scored: 1 has no usable baselines." in said.out
    assert "(1 of 2 scored)" in command("runs").out


def test_show_gives_the_models_speed_and_projects_it():
    with model_server(following(solution("keys"), batch=2), latency=0.02) as model:
        arcloom.play("keys", max_actions=4, **model.settings)
    shown = command("runs", "show", "--games", 10, "--deadline", 1_000, "--json").json
    timing = shown["timing"]
    assert 0.02 <= timing["median_latency"] <= timing["wall_seconds"] / 2
    assert shown["projection"]["seconds"] == pytest.approx(10 * timing["wall_seconds"])
    text = command("runs", "show").out
    assert all(words in text for words in ("latency", "cache", "110 games like these"))


def test_speeds_and_a_projection_by_hand():
    call = {"role": "planner", "model": "m", "input_tokens": 1_000, "output_tokens": 100}
    calls = [ModelCall(**call, seconds=s, cached_tokens=c) for s, c in ((2, 0), (4, 900), (4, 900))]
    spans = [(10, 16), (11, 13), (15, 18), (500, 502)]
    assert covered(spans) == 10
    timing = timing_of(spans, calls)
    assert timing == Timing(
        wall_seconds=10,
        median_latency=4,
        p95_latency=4,
        output_rate=30,
        throughput=30,
        calls_at_once=1,
        cache_hits=0.6,
    )
    found = project(timing, plays=2, calls=3, games=100, deadline=200)
    assert (found.seconds, found.share, found.games_that_fit) == (500, 0.4, 40)
    assert (found.calls_a_game, found.output_tokens_a_game) == (0.6, 60)
