import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Literal

import pytest
from langgraph.graph import END, START, StateGraph
from langgraph.types import Command, interrupt

import arcloom
from arcloom import ScriptedModel, State, nodes, play
from tests.support.command import command

HERE = "of test_own_bugs.py"


def broken(state):
    return {}["missing"]


def test_a_node_is_named_with_its_line_and_its_game_fails(planner_with, model, history, tracebacks):
    result = play(graph=planner_with(after=[broken]), model=model, max_actions=2)
    (game,), line = result.games, broken.__code__.co_firstlineno + 1
    assert f"broken raised KeyError at line {line} {HERE}" in game.reason
    assert (game.status, game.actions, history(result)) == ("failed", 0, [])
    assert '{}["missing"]' in tracebacks()


def test_a_player_with_a_typo_fails_until_it_is_mended(history):
    Path("me.py").write_text("def me(seen): return 3 if seen.percept.step.index < 1 else seen.bord")
    said = command("play", "--player", "me.py:me", "--name", "r", "--max-actions", "2")
    assert (said.code, "'bord'" in said.out + said.err) == (1, True)
    Path("me.py").write_text("def me(seen): return seen.boar")
    assert "'boar'" in arcloom.resume("r").games[0].reason
    Path("me.py").write_text("def me(seen): return 4")
    assert arcloom.resume("r").games[0].actions_by == {"me": 2}


def test_under_fallback_the_explorer_takes_over(steps, history):
    me = nodes.player(lambda seen: 3 if seen.percept.step.index < 1 else 1 / 0)
    graph = StateGraph(State).add_sequence([("idle", lambda _: None), ("me", me)])
    result = play(graph=graph.add_edge(START, "idle"), max_actions=2, fallback="explorer")
    assert [step.split()[1] for step in steps(result)] == ["me", "explorer"]
    assert history(result)[0].startswith("fallback: The node me raised ZeroDivisionError")


def test_a_mistyped_answer_stops_the_game_at_its_question(steps):
    ask = nodes.player(lambda seen: interrupt("Which action?"))
    graph = StateGraph(State).add_node("ask", ask).add_edge(START, "ask")
    given = {"graph": graph, "max_actions": 1}

    def answering(text, start):
        with ThreadPoolExecutor() as threads:
            playing = threads.submit(start)
            while not playing.done():
                with suppress(arcloom.UserError):
                    arcloom.answer("r", text)
                time.sleep(0.02)
        return playing.result()

    (game,) = answering("ACTOIN4", lambda: play(name="r", **given)).games
    assert (game.status, game.actions, "ACTOIN4" in game.reason) == ("failed", 0, True)
    assert steps(answering("ACTION4", lambda: arcloom.resume("r", **given))) == ["ACTION4 ask"]


def by_emptying(state):
    return {"proposal": []}


def by_routing(state) -> Command[Literal["plan", "tools"]]:
    return Command(goto="plan")


@pytest.mark.parametrize("judge", [by_emptying, by_routing])
def test_a_judge_that_lets_nothing_through_is_named(judge, model, monkeypatch):
    monkeypatch.setattr("arcloom.turns.guard.MAX_SENT_BACK", 3)
    graph = StateGraph(State).add_sequence([nodes.plan, ("judge", judge)]).add_node(nodes.tools)
    if judge is by_emptying:
        graph.add_edge("judge", "tools")
    graph.add_conditional_edges("tools", nodes.acted, {True: END, False: "plan"})
    (game,) = play(graph=graph.add_edge(START, "plan"), model=model).games
    assert (game.reason, game.model_calls) == ("The node judge sent back 3 proposals in a row.", 3)


def fragile(word: str) -> str:
    """It fails."""
    return word[99]


def calling_it():
    calls = [("fragile", {"word": "x"}), ("act", {"steps": ["ACTION3"]})]
    return ScriptedModel(script=lambda _: calls.pop(0))


def test_a_tool_that_fails_is_logged_and_keeps_its_traceback(tracebacks, caplog):
    assert play(model=calling_it(), tools=[fragile], max_actions=1).games[0].actions == 1
    assert ("word[99]" in tracebacks(), "IndexError at line" in caplog.text) == (True, True)


class Blinded(arcloom.Perceiver):
    def see(self, step):
        return super().see(step) if step.index < 2 else step.nothing


STRICT = {
    "KeyError": lambda make, model: {"graph": make(before=[broken]), "model": model},
    "IndexError": lambda make, model: {"tools": [fragile], "model": calling_it()},
    "ZeroDivisionError": lambda make, model: {"prompts": {"status": "{{ 1 / 0 }}"}, "model": model},
}
ALWAYS = {
    "IndexError": lambda model: {"model": ScriptedModel(script=lambda _: [].pop())},
    "FileNotFoundError": lambda model: {
        "model": ScriptedModel(script=lambda _: Path("no").read_text())
    },
    "TypeError": lambda model: {"vetoes": [lambda moves, context: moves + 1], "model": model},
    "AttributeError": lambda model: {"perceiver": Blinded, "model": model},
}


@pytest.mark.parametrize("kind", STRICT)
def test_under_strict_a_fault_ends_the_game(kind, planner_with, model, tracebacks):
    (game,) = play(**STRICT[kind](planner_with, model), strict=True, fallback="explorer").games
    assert (game.status, game.actions, kind in game.reason, kind in tracebacks()) == (
        "failed",
        0,
        True,
        True,
    )


@pytest.mark.parametrize("kind", ALWAYS)
def test_a_model_a_veto_or_a_perceiver_that_fails_ends_it_at_once(kind, model, tracebacks):
    (game,) = play(**ALWAYS[kind](model)).games
    assert (game.status, f"{kind} at line" in game.reason, HERE in game.reason) == (
        "failed",
        True,
        True,
    )
    assert "test_own_bugs.py" in tracebacks()


def test_a_run_resumes_with_the_files_as_they_were_mended():
    eyes = "from arcloom import Perceiver\nclass Eyes(Perceiver):\n    def see(self, step):\n"
    Path("eyes.py").write_text(
        f"{eyes}        assert step.index < 2\n        return super().see(step)"
    )
    failed = play(perceiver="eyes.py:Eyes", max_actions=4)
    assert "AssertionError at line 4 of eyes.py" in failed.games[0].reason
    Path("eyes.py").write_text(f"{eyes}        return super().see(step)")
    (game,) = arcloom.resume(failed.run).games
    assert (game.status, game.actions) == ("out_of_actions", 4)


def test_a_key_in_an_error_is_kept_out_of_the_record(monkeypatch, home):
    monkeypatch.setenv("MY_SERVICE_KEY", "sk-very-secret")

    def leaky(seen):
        raise RuntimeError("sk-very" + "-secret is wrong")

    assert "[key] is wrong" in play(player=leaky, strict=True).games[0].reason
    assert not any(b"sk-very-secret" in p.read_bytes() for p in home.rglob("*") if p.is_file())
