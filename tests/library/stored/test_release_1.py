"""`release_1/` holds what commit 9e06945 stored. Never write it again with later code."""

import shutil
from pathlib import Path

import pytest

from arcloom import edits, fork, play, resume, rewire
from tests.support.command import command
from tests.support.model import following, model_server, texts
from tests.support.playing import solution

STORED = Path(__file__).with_name("release_1")


@pytest.fixture(autouse=True)
def stored(home):
    shutil.copytree(STORED / "runs", home / "runs")


@pytest.fixture
def model():
    with model_server(following(solution("keys"), batch=1)) as server:
        yield server


@pytest.mark.parametrize("run", ["planned", "explored"])
@pytest.mark.parametrize(
    "words",
    [
        "runs show",
        "runs explain",
        "runs export",
        "verify",
        "verify --audit",
        "inspect",
        "graph show --run",
    ],
)
def test_a_run_opens(run, words):
    said = command(*words.split(), run)
    assert (said.code, bool(said.out or said.err)) == (0, True), said


def test_a_planner_resumes_with_its_conversation_its_node_and_that_nodes_values(model, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", model.env["OPENAI_BASE_URL"])
    rewire("planned", edits.Disable(name="compare"), wait=0)
    assert resume("planned", max_actions=4).games[0].actions == 4
    sent = texts(model.requests[0])
    assert sent[0].startswith("Play well, with act")
    assert ["Count 1." in sent[1], "Count 4." in sent[-1]] == [True, True]


def test_an_explorer_resumes_and_forks():
    assert resume("explored", max_actions=8).games[0].actions == 8
    assert fork("explored", step=3, max_actions=6).games[0].actions == 6


def test_a_spec_plays_and_is_saved_in_todays_version(model):
    play(graph=STORED / "graph.json", max_actions=1, sandbox="off", **model.settings)
    assert "Count 1." in texts(model.requests[0])[-1]
    assert command("graph", "show", STORED / "graph.json", "--json").json["version"] == 2
