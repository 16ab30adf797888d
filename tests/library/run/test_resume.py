"""`resume`, for local games."""

import resource
import shutil
import sqlite3
from contextlib import closing

import pytest
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage

from arcloom import ScriptedModel, UserError, edited, edits, play, resume, swarm
from arcloom.games import FOLDER
from arcloom.log.events import Started
from arcloom.rewiring.spec.references import GIVEN
from arcloom.run.runs import find_run
from tests.support.model import Error, following, in_order, model_server, texts
from tests.support.playing import arcloom, log_of, solution, started, wait_until
from tests.support.swarms import wandering


def actions_of(name, game=None):
    with log_of(name, game) as log:
        return [record.action for record in log.records()]


def tokens_of(result):
    return sum(game.input_tokens + game.output_tokens for game in result.games)


@pytest.mark.slow
def test_after_kill_9_the_explorer_plays_what_it_would_have_played(home):
    with started("play", "--name", "cut", "--max-actions", 40, "--pace", 0.02) as process:
        wait_until((home / "runs/cut/run.json").exists)
        with log_of("cut") as log:
            wait_until(lambda: log.last() > 5)
            with pytest.raises(UserError, match="Another process is playing"):
                resume()
            process.kill()
            process.wait()
            assert log.last() < 40
    assert resume(pace=0).games[0].status == "out_of_actions"
    play(name="whole", max_actions=40, fresh=True)
    assert actions_of("cut") == actions_of("whole")


def test_after_a_model_outage_the_conversation_goes_on():
    winning = following(solution("keys"), batch=4)

    def outage(request):
        return winning(request) if len(texts(request)) < 6 else Error(503, "Down.")

    with model_server(outage) as model:
        assert play(model_patience=0, **model.settings).failed
        before = texts(model.requests[-1])
        model.script, model.requests = winning, []
        (game,) = resume().games
    assert (game.status, game.actions) == ("won", len(solution("keys")))
    assert "".join(texts(model.requests[0])).startswith("".join(before))


def test_a_finished_game_is_left_alone_unless_its_budget_is_raised():
    first = play(name="done", max_actions=5)
    assert resume() == first
    with log_of("done") as log:
        assert len(log.events(Started)) == 1
    assert resume(max_actions=8).games[0].actions == 8
    assert resume().games[0].actions == 8


def test_tokens_already_spent_count():
    with model_server(wandering()) as model:
        spent = tokens_of(swarm(["keys", "trek"], max_tokens=20_000, **model.settings))
        model.requests.clear()
        assert tokens_of(resume(max_tokens=spent)) == spent
        assert not model.requests
        raised = resume(max_tokens=spent + 1, model_slots=1)
    assert len(model.requests) == 1
    assert {game.status for game in raised.games} == {"out_of_budget"}


def test_the_explorer_can_take_over_a_spent_budget():
    with model_server(wandering()) as model:
        play(max_tokens=1, max_actions=10, **model.settings)
        (game,) = resume(fallback="explorer").games
    assert (game.status, game.actions, game.model_calls) == ("out_of_actions", 10, 1)


def test_time_already_played_counts():
    first = play(max_time=0.3, pace=0.05)
    assert first.games[0].status == "out_of_time"
    assert resume() == first
    assert resume(max_time=600, max_actions=20, pace=0).games[0].actions == 20


def test_the_record_beats_the_environment_but_keys_come_from_there(monkeypatch):
    with model_server(in_order(Error(401, "No."), then=wandering())) as model:
        play(max_actions=2, openai_api_key="the-old-key", **model.settings)
        monkeypatch.setenv("OPENAI_API_KEY", "the-new-key")
        monkeypatch.setenv("ARCLOOM_MAX_ACTIONS", "1")
        assert resume().games[0].actions == 2
    assert "Bearer the-new-key" in model.headers[-1].values()


def test_a_replay_that_differs_names_the_step():
    play(name="odd", max_actions=6)
    with log_of("odd") as log:
        log.connection.execute("UPDATE steps SET action = action % 4 + 1 WHERE step = 3")
    (game,) = resume(max_actions=9).games
    assert (game.status, game.actions) == ("failed", 6)
    assert "differs from the log at step 3" in game.reason


def test_games_may_have_moved(tmp_path):
    shutil.copytree(FOLDER / "tile", tmp_path / "before/tile")
    play("tile", games_dir="before", max_actions=2)
    (tmp_path / "before").rename("after")
    assert "There is no folder" in resume(max_actions=3).games[0].reason
    assert resume(games_dir="after").games[0].actions == 3


class Stepping(GenericFakeChatModel):
    def bind_tools(self, *_, **__):
        return self


def test_what_was_given_in_python_is_needed_again(monkeypatch):
    def peek() -> str:
        """Look around."""
        return "Nothing."

    call = {"name": "act", "args": {"steps": [{"action": "ACTION3"}]}}
    model = Stepping(messages=(AIMessage("", tool_calls=[call | {"id": id_}]) for id_ in "abc"))
    play(model=model, tools=[peek], max_actions=1)
    for reference in list(GIVEN):  # As in a new process. Other tests' come back afterwards.
        monkeypatch.delitem(GIVEN, reference)
    with pytest.raises(UserError, match=r"a Stepping made in Python.*model=\.\.\."):
        resume(max_actions=2)
    with pytest.raises(UserError, match=r"test_resume\.py:peek in Python.*tools="):
        resume(max_actions=2, model=model)
    assert resume(max_actions=2, model=model, tools=[peek]).games[0].actions == 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"run": "other"}, "There is no run 'other'"),
        ({"seeds": 2}, "keeps its seeds"),
        ({"max_cost": -1}, "--max-cost should be greater than 0"),
        ({"new_card": True}, "have no card"),
        ({"max_actions": 2, "model": "openai:other"}, "keeps its model"),
    ],
)
def test_what_cannot_be_done_is_refused_and_changes_nothing(home, options, message):
    play(max_actions=1)
    before = find_run(home).record
    with pytest.raises(UserError, match=message):
        resume(**options)
    assert find_run(home).record == before


@pytest.mark.slow
def test_a_full_disk_gives_one_line_and_a_run_that_resumes(home):
    def limit_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))

    flags = ("--game", "keys,trek", "--name", "full", "--workers", 1, "--max-actions", 60, "--json")
    done = arcloom("swarm", *flags, preexec_fn=limit_files)
    assert done.returncode == 2
    assert done.stderr.splitlines()[-1].endswith("Free some space, then: arcloom resume full")
    assert "Traceback" not in done.stderr
    assert 0 < len(actions_of("full", "keys")) < 60
    assert [game.actions for game in resume().games] == [60, 60]
    with closing(sqlite3.connect(home / "runs/full/keys-0/log.db")) as log:
        assert log.execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_a_roles_model_that_was_made_in_python_is_given_again():
    asked = []
    own = {"role_models": {"goal": ScriptedModel(script=lambda _: asked.append(1) or "The door.")}}
    graph = edited("explorer", edits.Insert(name="goal", after="start", prompt="What is the goal?"))
    play("keys", graph=graph, name="own", max_actions=1, **own)
    with pytest.raises(UserError, match=r"ScriptedModel for goal made in Python.*role_models="):
        resume("own", max_actions=2)
    asked.clear()
    (game,) = resume("own", max_actions=2, **own).games
    assert (game.status, game.actions, asked) == ("out_of_actions", 2, [1])
