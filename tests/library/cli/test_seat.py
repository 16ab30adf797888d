"""The seat, from a shell and through the official MCP client."""

import asyncio
import base64
import json
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import create_mcp_http_client, streamable_http_client

from arcloom import play, rewire
from arcloom.control import mcp_server
from arcloom.control.mcp_http import open_http_seat
from arcloom.control.seat_client import Seat
from arcloom.rewiring.edits import SetPreset
from arcloom.run.runs import Run, find_run, run_folders
from tests.support.command import command
from tests.support.model import following, model_server, steps_of, texts
from tests.support.playing import ARCLOOM, arcloom, log_of, solution, started, wait_until
from tests.support.solutions import SOLUTIONS

PNG = b"\x89PNG"


@pytest.fixture(autouse=True)
def no_game_outlives_its_test(home):
    yield
    for run in map(Run.open, run_folders(home)):
        Seat(run, run.one_play()).stop()


def seat(*arguments):
    return command("seat", *arguments)


def batch(actions):
    return {"steps": steps_of(actions), "because": "it is the way"}


@pytest.mark.slow
def test_the_seat_is_shown_what_a_model_is_and_can_win():
    first, *later = SOLUTIONS["tile"]
    with model_server(following(solution("tile"), batch=len(first))) as model:
        play("tile", fresh=True, **model.settings)
    opening = seat("start", "tile", "--fresh", "--json", "--name", "mine").json
    assert [opening["prompt"], opening["text"]] == texts(model.requests[0])
    assert all(
        {"type": "function", "function": t} in model.requests[0]["tools"] for t in opening["tools"]
    )
    assert Path(opening["pictures"][0]).read_bytes().startswith(PNG)

    shown = seat("call", "act", json.dumps(batch(first))).out
    assert texts(model.requests[1])[-1] in shown
    assert texts(model.requests[1])[-1] in seat("status").out
    for level in later:
        shown = arcloom("seat", "call", "act", "-", input=json.dumps(batch(level))).stdout
    assert "The game has ended: won, with 4 of 4 levels" in shown
    assert "has ended" in seat("call", "think", "And now?").err


@pytest.mark.slow
def test_bad_calls_cost_nothing_and_a_stopped_game_goes_on():
    assert "seat start" in seat("status").err
    assert "### act(steps: [object]" in arcloom("seat", "start", "--name", "mine").stdout
    bad_json, refused = seat("call", "act", "{steps"), seat("call", "act", '{"steps": ["RESET"]}')
    assert (bad_json.code, refused.code) == (2, 2)
    assert "wipe all progress" in refused.out
    seat("call", "act", '{"steps": ["ACTION3"]}')
    seat("stop")
    assert "seat start --run mine" in seat("call", "act", '{"steps": ["ACTION3"]}').err
    assert "Step 1. Level 1" in seat("start", "--run", "mine").out
    assert "Step 2. Level 1" in seat("call", "act", '{"steps": ["ACTION3"]}').out


@pytest.mark.slow
def test_the_seat_can_be_taken_from_the_explorer_of_a_live_run(home):
    slow = {"ARCLOOM_EXPLORER_ACTIONS": "2", "ARCLOOM_PACE": "0.3"}
    with started("play", "keys", "--name", "live", env=slow):
        wait_until((home / "runs/live/run.json").exists)
        wait_until(find_run(home).is_live)
        assert "Available: " in seat("start", "--run", "live").out
        seat("call", "act", '{"steps": ["ACTION3"]}')
        with log_of("live") as log:
            assert log.records()[-1].by == "seat"


def test_a_call_returns_when_the_explorer_takes_over_meanwhile(home, monkeypatch):
    monkeypatch.setenv("ARCLOOM_PACE", "0.3")
    seat("start", "--name", "mine")
    mine = Seat.find(home)
    with ThreadPoolExecutor() as threads, log_of("mine") as log:
        calling = threads.submit(mine.call, "act", batch(SOLUTIONS["keys"][0]))
        wait_until(lambda: log.last() > 0)
        rewire("mine", SetPreset(name="explorer"))
        try:
            assert "Played 7 of 7" in calling.result(timeout=10).text
            assert "isn't this game's planner" in seat("call", "think", "And now?").err
        finally:
            mine.stop()


@pytest.mark.slow
def test_mcp_offers_the_same_tools_with_pictures_inline(home):
    server = StdioServerParameters(command=ARCLOOM, args=["mcp"], env=dict(os.environ))

    async def session():
        async with Client(server) as client:
            names = {tool.name for tool in (await client.list_tools()).tools}
            assert {"start", "status", "act", "look", "python", "observe"} <= names
            assert (await client.call_tool("status")).is_error
            assert (
                "Did you mean" in (await client.call_tool("start", {"game": "til"})).content[0].text
            )
            words, _, picture = (await client.call_tool("start", {"game": "tile"})).content
            assert "## Score" in words.text
            assert base64.b64decode(picture.data).startswith(PNG)
            assert (await client.call_tool("act", {"steps": ["RESET"]})).is_error
            won = await client.call_tool("act", batch(SOLUTIONS["tile"][0]))
            assert "Level 2 of 4" in won.content[1].text
            assert [part.type for part in won.content] == ["text", "text", "image", "image"]

    asyncio.run(session())
    wait_until(lambda: not find_run(home).is_live())


@pytest.mark.slow
def test_mcp_over_http_needs_its_token_and_reports_progress(home, monkeypatch):
    monkeypatch.setattr(mcp_server, "PROGRESS_SECONDS", 0.05)
    monkeypatch.setenv("ARCLOOM_PACE", "0.05")
    beats = []

    async def note(progress, total, message):
        beats.append((progress, message))

    async def session(url, headers):
        async with (
            create_mcp_http_client(headers) as http,
            Client(streamable_http_client(url, http_client=http)) as client,
        ):
            await client.call_tool("start", {"game": "keys"})
            return await client.call_tool(
                "act", batch(SOLUTIONS["keys"][0]), progress_callback=note
            )

    with open_http_seat({}, port=0) as served, ThreadPoolExecutor() as threads:
        assert served.url.startswith("http://127.0.0.1:")
        threads.submit(served.run)
        token = {"Authorization": f"Bearer {served.token}"}
        try:
            won = asyncio.run(session(served.url, token))
            refused = [
                httpx.post(served.url, json={}, headers=headers, trust_env=False).status_code
                for headers in ({}, {"Authorization": "Bearer no"}, token | {"Origin": "null"})
            ]
        finally:
            served.server.should_exit = True

    assert "Level 2 of 3" in won.content[1].text
    assert refused == [401, 401, 403]
    assert len(beats) > 1
    assert beats == sorted(beats)
    assert "The game is at step" in beats[-1][1]
    assert not find_run(home).is_live()
