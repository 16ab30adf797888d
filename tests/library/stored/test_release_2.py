"""`release_2/` holds what commit 694376c stored. Never write it again with later code.

It is as if the user's folder had been /home/user/arc, and their clone /home/user/arcloom.
"""

import json
import shutil
from pathlib import Path

import pytest

from arcloom import edits, fork, play, resume, rewire
from tests.support.command import command
from tests.support.model import call, following, in_order, model_server, offers, texts
from tests.support.playing import solution

STORED = Path(__file__).with_name("release_2")
RUNS = ["planned", "forked", "rewired", "judged", "explored"]


@pytest.fixture(autouse=True)
def stored(home):
    shutil.copytree(STORED, home.parent, dirs_exist_ok=True)


@pytest.fixture
def model(monkeypatch, home):
    with model_server(following(solution("keys"), batch=1)) as server:
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        yield server


def planned(model):
    return [request for request in model.requests if offers(request, "act")]


@pytest.mark.parametrize("run", RUNS)
def test_a_run_opens_and_verifies(run):
    reading = ["runs show", "runs explain", "runs export --format all", "inspect"]
    for words in [*reading, "verify", "verify --audit", "graph show --run", "graph history --run"]:
        said = command(*words.split(), run)
        assert (said.code, bool(said.out or said.err)) == (0, True), (words, said)


def test_a_run_keeps_its_results():
    (game,) = command("runs", "show", "forked", "--json").json["games"]
    assert (game["actions"], game["levels_completed"], game["level_actions"]) == (9, 1, [7, 2])
    assert (game["forked_from"]["run"], game["forked_from"]["step"]) == ("planned", 5)


@pytest.mark.parametrize("run", ["planned", "forked"])
def test_a_compacted_conversation_resumes_to_a_win(run, model):
    model.script = following(solution("keys"))
    (game,) = resume(run, max_actions=100).games
    assert (game.status, game.actions) == ("won", len(solution("keys")))
    if run == "planned":
        assert "The ring turns the key." in "".join(texts(model.requests[0]))


@pytest.mark.parametrize(("run", "step"), [("planned", 4), ("planned", 6), ("forked", 7)])
def test_a_planner_forks(run, step, model):
    (game,) = fork(run, step=step, max_actions=step + 1).games
    assert (game.status, game.actions, game.forked_from.lacks) == ("out_of_actions", step + 1, [])


def test_a_rewired_graph_resumes_with_its_state_edits_and_tools(model):
    Path("mine.py").unlink()
    rewire("rewired", edits.Disable(name="delta"), wait=0)
    (game,) = resume("rewired", max_actions=4).games
    (request,) = planned(model)
    assert (game.actions, game.roles["goal"].model_calls) == (4, 3)
    assert "Play well, with act, think, colour_at." in "".join(texts(request))
    assert "Count 4.\nTally 3." in texts(request)[-1]


def test_a_rewired_graph_goes_back_to_a_stored_version(model):
    rewire("rewired", edits.Undo(to=1), wait=0)
    assert resume("rewired", max_actions=4).games[0].actions == 4
    assert ["Count 4." in (told := texts(model.requests[0])[-1]), "Tally" in told] == [True, False]


def test_a_rewired_graph_forks_with_its_state(model):
    assert fork("rewired", step=2, graph="rewired.json", max_actions=3).games[0].actions == 3
    assert "Count 3.\nTally 2." in texts(planned(model)[0])[-1]


def test_a_preset_with_nodes_of_its_own_resumes(model):
    (game,) = resume("judged", max_actions=3).games
    assert (game.actions, game.roles["critic"].model_calls) == (3, 3)


def test_an_explorer_resumes_and_forks():
    assert resume("explored", max_actions=8).games[0].actions == 8
    assert fork("explored", step=3, max_actions=6).games[0].actions == 6


@pytest.mark.parametrize(
    ("spec", "roles"), [("rewired", {"planner", "goal"}), ("lean", {"planner"}), ("player", set())]
)
def test_a_spec_plays(spec, roles, model):
    (game,) = play(graph=f"{spec}.json", max_actions=2, sandbox="off", **model.settings).games
    assert (game.actions, set(game.roles)) == (2, roles)


def test_the_journal_is_read_and_what_was_proposed_is_tidied():
    def entries():
        return [entry["text"] for entry in command("journal", "list", "--json").json]

    assert {"ACTION3 moves the player left.", "ACTION3 moves player left."} <= set(entries())
    assert command("journal", "tidy", "--accept").code == 0
    assert [text for text in entries() if "ACTION3" in text] == ["ACTION3 moves the player left."]


def test_an_exported_journal_is_imported(monkeypatch):
    monkeypatch.setenv("ARCLOOM_HOME", "elsewhere")
    assert command("journal", "import", "exports/journal.jsonl").code == 0
    assert "A bar that shrinks" in command("journal", "list").out


@pytest.mark.parametrize("sandbox", ["off", pytest.param("unsafe", marks=pytest.mark.slow)])
def test_a_kept_world_model_wins_its_level(sandbox, model):
    model.script = in_order(call("world_model", recall=True, go=True))
    (game,) = play(max_actions=7, sandbox=sandbox, **model.settings).games
    assert game.levels_completed == 1


def test_rules_win_their_level(model):
    model.script = in_order(call("world_model", rules=Path("keys.rules").read_text(), go=True))
    (game,) = play(max_actions=7, sandbox="off", fresh=True, **model.settings).games
    assert game.levels_completed == 1


def test_a_made_game_is_played_scored_and_solved():
    assert play("mqijbe9", games_dir="made", max_actions=3, name="m").games[0].actions == 3
    assert command("games", "score", "m").code == 0
    (trace,) = Path("made").rglob("solution.json")
    assert command("verify", trace, "--games-dir", "made").code == 0
    assert command("inspect", "m", "--truth", "made", "--json").json


def test_a_truth_file_scores_perception():
    said = command("inspect", "--truth", "home/runs/explored/tile-0/truth.json", "--json")
    assert (said.code, bool(said.json)) == (0, True), said


@pytest.mark.parametrize("kind", ["recording.jsonl", "trace.json"])
def test_an_export_verifies(kind):
    assert command("verify", f"exports/tile-v1.explored.0.{kind}").code == 0


def test_training_rows_keep_their_columns():
    old = json.loads(Path("exports/rewired.sft/sft.jsonl").read_text().splitlines()[0])
    assert command("runs", "export", "rewired", "--format", "sft", "--out", "new").code == 0
    (path,) = Path("new").rglob("sft.jsonl")
    new = json.loads(path.read_text().splitlines()[0])
    assert old.keys() - {"images"} <= new.keys()
    assert (new["steps"], new["rewards"]) == (old["steps"], old["rewards"])
