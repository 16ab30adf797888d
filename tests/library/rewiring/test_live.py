import shutil
from pathlib import Path

import pytest

from arcloom import ScriptedModel
from arcloom.log.events import Hinted, Turn
from arcloom.log.inbox import GRAPH, HINT
from arcloom.rewiring import recovery, watch
from arcloom.rewiring.edits import (
    Disable,
    Enable,
    Insert,
    Replace,
    SetModel,
    SetPreset,
    SetPrompt,
    Undo,
)
from arcloom.rewiring.live import LiveGraph
from arcloom.runtime.prompts import FOLDER

COUNTER = """
def count(state):
    turns = state["scratch"].get("mine", 0) + 1
    return {"briefing": [f"Count {turns}."], "scratch": {"mine": turns}}
"""


class NotFound(Exception):
    status_code = 404


def missing(messages):
    raise NotFound("No such model.")


def mine(reference, after="delta"):
    return Insert(name="mine", after=after, node=reference)


def test_scratch_is_kept_through_every_rewiring(table, node_file):
    game = table()
    assert game.send(mine(node_file(COUNTER))) == {"version": 2}
    game.send(Disable(name="mine"))
    game.send(Enable(name="mine"))
    game.send(Replace(name="mine", node=node_file(COUNTER.replace("Count", "Now"))))
    assert ["Count 1." in game.told[0], "Count" in game.told[1]] == [True, False]
    assert ["Count 2." in game.told[2], "Now 3." in game.told[3]] == [True, True]
    assert [turn.event.graph_version for turn in game.context.log.events(Turn)] == [2, 3, 4, 5]
    assert game.context.log.connection.execute("SELECT count(*) FROM checkpoints").fetchone() == (
        1,
    )


def test_undo_walks_back_with_the_files_as_they_were(table, node_file):
    game = table()
    game.send(mine(node_file(COUNTER)))
    game.send(Replace(name="mine", node=node_file("def other(state): return {'briefing': 'New.'}")))
    Path("mine.py").unlink()
    game.send(Undo())
    assert "Count 2." in game.told[-1]
    game.send(Undo())
    assert game.graph.now == game.graph.versions[0]
    assert "nothing to undo" in game.send(Undo())["refused"]
    game.send(Undo(to=3))
    assert "New." in game.told[-1]


def test_closures_from_one_factory_stay_apart(table):
    def saying(word):
        return Insert(name=word, after="delta", node=lambda state: {"briefing": [f"<{word}>"]})

    game = table(saying("one"), saying("two"))
    game.act()
    assert "<two>\n<one>" in game.told[0]


def test_a_prompt_node_hands_its_answer_to_the_planner(table):
    game = table()
    game.send(Insert(name="goal", after="compare", prompt="Where is the goal?"))
    assert game.asked[0].endswith("Where is the goal?")
    assert "goal: An answer." in game.told[0]


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("import nothing_such\ndef f(state): pass", "ModuleNotFoundError at line 1"),
        ("import sys; sys.exit(3)\ndef f(state): pass", "SystemExit"),
        ("def f(): pass", "must take"),
        ("def f(state, runtime, board): pass", "must take"),
        ("# def f\n", "no function 'f'"),
        ("import arcloom; arcloom.play()\ndef f(state): pass", "__main__"),
    ],
)
def test_a_file_that_does_not_load_is_refused(table, node_file, text, reason):
    game = table()
    assert reason in game.send(mine(node_file(text)))["refused"]
    assert game.graph.now.number == 1


@pytest.mark.parametrize(
    ("body", "reason"),
    [
        ("1 / 0", "raised ZeroDivisionError at line 3 of mine.py"),
        ("sys.exit(1)", "raised SystemExit"),
        ("sqlite3.connect(':memory:').execute('no')", "raised OperationalError"),
        ("return {'advice': 'x'}", "not 'advice'"),
        ("return 'Go left.'", "not str"),
        ("return {'briefing': [1]}", "list of strings"),
        ("return {'scratch': {'mine': object()}}", "scratch can't be checkpointed"),
        ("return {'scratch': {'mine': 'x' * 21_000_000}}", "at most"),
        ("return {'pictures': ['none']}", "keep_picture"),
    ],
)
def test_a_new_node_that_fails_is_rolled_back_and_reported(table, node_file, body, reason):
    game = table()
    game.send(mine(node_file(f"import sys, sqlite3\ndef f(state):\n    {body}"), after="compare"))
    assert (game.graph.now.by, game.graph.now) == ("rollback", game.graph.versions[0])
    assert reason in game.notices[-1]
    # The turn that failed told nobody, so what `compare` found in it is still news.
    assert "recurs" in game.told[0]


def test_what_is_clearly_meant_is_accepted(table, node_file):
    text = """
    import numpy as np
    def f(state):
        before = repr(state["scratch"].get("mine"))
        state["scratch"]["sneaked"] = np.int64(1)
        return {"briefing": before, "scratch": {"mine": {np.uint8(3): np.arange(2)}}}
    """
    game = table(mine(node_file(text)))
    game.act(2)
    assert "\n{3: array([0, 1])}\n" in game.told[1]


def test_an_edit_that_fails_late_goes_back_to_the_last_version_that_played_without_it(
    table, node_file
):
    game = table()
    game.send(Disable(name="compare"))
    game.send(Replace(name="delta", node=node_file("def f(state): assert state['step'] < 3")))
    game.send(Insert(name="goal", after="compare", prompt="Where?"))
    game.act()
    assert (game.graph.now.by, game.graph.now) == ("rollback", game.graph.versions[1])


def test_no_edit_is_blamed_for_a_node_that_the_run_began_with(table, node_file):
    game = table(mine(node_file("def f(state): assert state['step'] < 2")))
    game.act()
    game.send(Disable(name="compare"))
    assert (game.loop.turn().status, game.graph.now.number) == ("failed", 2)


@pytest.mark.parametrize("edit", [SetModel(model="python:typo"), mine(lambda state: 1 / 0)])
def test_under_strict_no_edit_is_rolled_back(table, edit):
    game = table(strict=True)
    game.providers.models["python:typo"] = ScriptedModel(script=missing)
    game.context.log.inbox.post(GRAPH, {"edit": edit.model_dump()})
    assert (game.loop.turn().status, game.graph.now.number) == ("failed", 2)


def test_a_function_can_be_the_player(table, node_file):
    text = """
    from arcloom import Action, Move
    def walk(state, runtime):
        runtime.context.gate.play([Move(Action(3))], by="walk")
    """
    game = table(Replace(name="explore", node=node_file(text)), graph="explorer")
    game.act(2)
    assert [record.by for record in game.context.log.records(1)] == ["walk", "walk"]


@pytest.mark.parametrize(("body", "reason"), [("pass", "played no action"), ("1 / 0", "raised")])
def test_a_player_that_fails_gives_way_only_under_fallback(
    table, node_file, monkeypatch, body, reason
):
    monkeypatch.setattr(recovery, "MAX_IDLE_TURNS", 1)
    edit = Replace(name="explore", node=node_file(f"def f(state): {body}"))
    assert reason in table(edit, graph="explorer").loop.turn().reason
    game = table(edit, graph="explorer", fallback="explorer")
    game.act()
    assert (game.graph.now.by, game.context.log.records(1)[0].by) == ("fallback", "explorer")


def test_a_model_that_does_not_work_is_refused_or_rolled_back(table):
    game = table()
    game.providers.models["python:typo"] = ScriptedModel(script=missing)
    assert "OPENAI_API_KEY" in game.send(SetModel(model="openai:x"))["refused"]
    game.send(SetModel(model="python:typo"))
    assert "No such model" in game.notices[-1]
    assert game.context.models["planner"] == "python:one"


def test_the_earlier_model_is_not_blamed_for_the_slips_of_a_new_one(table):
    game = table()
    game.providers.models["python:chatty"] = ScriptedModel(script=lambda _: "Only words.")
    game.send(SetModel(model="python:chatty"))
    assert "no usable tool call" in game.notices[-1]
    assert game.context.models["planner"] == "python:one"


def test_a_prompt_that_fails_late_is_rolled_back(table):
    game = table()
    game.send(SetPrompt(name="status", text="Step {{ step.nothing.here if step else 0 }}."))
    game.act()
    assert "Step 1. Level 1" in game.told[-1]


def test_a_prompt_that_fails_gives_way_to_the_last_that_worked(table):
    game = table(SetPrompt(name="status", text="At {{ step }}."))
    game.send(Disable(name="compare"))
    game.send(SetPrompt(name="status", text="{{ step // 0 }}"))
    assert game.told[-1].endswith("At 1.")
    assert game.graph.now.spec.nodes["compare"].disabled


def test_after_a_fallback_resume_tries_the_model_again(table):
    game = table(planner=lambda _: "Only words.", fallback="explorer")
    game.act()
    assert (game.graph.now.by, game.graph.now.spec.name) == ("fallback", "explorer")
    assert LiveGraph(game.context, None).now.spec.name == "planner"


def test_a_hint_waits_for_the_planner_and_is_told_once(table):
    game = table(graph="explorer", explorer_actions=2)
    game.context.log.inbox.post(HINT, Hinted(text="Try the {{ door }}.").model_dump())
    game.act()
    game.send(SetPreset(name="planner"))
    game.act()
    assert ["Try the {{ door }}." in told for told in game.told] == [True, False]


def test_watch_reloads_a_node_and_outlasts_its_mistakes(table, node_file):
    game = table(mine(node_file(COUNTER)), watch=True)
    game.act()
    for text in (
        "def count(state: oops",
        "def count(state): 1 / 0",
        COUNTER.replace("Count", "Is"),
    ):
        node_file(text)
        game.act(2)
    assert [v.by for v in game.graph.versions] == ["user", "watch", "rollback", "watch"]
    assert sum("syntax error" in notice for notice in game.notices) == 1
    assert "Count 5." in game.told[4]
    assert "Is 7." in game.told[6]


def test_watch_reloads_prompts_and_questions(table, monkeypatch):
    monkeypatch.setattr(watch, "FOLDER", shutil.copytree(FOLDER, Path("prompts").resolve()))
    Path("ask.md").write_text("First?")
    game = table(mine("ask.md"), watch=True)
    game.act()
    Path("ask.md").write_text("And second?")
    Path("prompts/status.md").write_text("At {{ step }}.")
    game.act()
    assert game.asked[1].endswith("And second?")
    assert game.told[1].endswith("At 1.")


def test_without_watch_a_changed_file_changes_nothing(table, node_file):
    game = table(mine(node_file(COUNTER)))
    node_file("def count(state): 1 / 0")
    game.send(Disable(name="compare"))
    assert "Count 1." in game.told[0]
