import random
from collections import Counter, OrderedDict, defaultdict, deque
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pytest
from langgraph.graph import START, StateGraph
from langgraph.types import Command

import arcloom
from arcloom import ScriptedModel, State, edits, nodes, play
from arcloom.turns.stored import SERIALIZER


class Mine(State, total=False):
    kept: Any


@dataclass(frozen=True)
class Trail:
    cells: set


class Cell(NamedTuple):
    x: int
    near: Any


def keeping(value, found):
    def keep(state):
        found.append((state.get("kept"), state["scratch"].get("keep")))
        return {} if "kept" in state else {"kept": value, "scratch": {"keep": value}}

    graph = StateGraph(Mine).add_sequence([keep, ("me", nodes.player(lambda _: 3))])
    return graph.add_edge(START, "keep")


def test_a_value_comes_back_as_it_was_also_after_a_resume():
    value = [{(1, 2)}, Counter({(1, 2): 3}), defaultdict(list, a=[1]), Trail({(3, 4)}), 10**30]
    found = []
    run = play(graph=keeping(value, found), max_actions=2).run
    arcloom.resume(run, graph=keeping(value, found), max_actions=3)
    assert repr(found[1:]) == repr([(value, value)] * 2)


@pytest.mark.parametrize("value", [defaultdict(lambda: 7), object(), [str]], ids=range(3))
def test_a_value_that_would_not_is_refused_by_its_key(value):
    (game,) = play(graph=keeping(value, [])).games
    assert (game.actions, "kept can't be checkpointed" in game.reason) == (0, True)


def test_any_nesting_of_containers_comes_back():
    def made(draw, depth):
        if not depth:
            return draw.choice([None, 1, -(2**70), 0.5, "a", b"b", (1, 2), frozenset({(0, 1)})])
        items = [made(draw, draw.randrange(depth)) for _ in range(draw.randrange(3))]
        pairs = [(made(draw, 0), item) for item in items]
        return draw.choice(
            [
                *(items, tuple(items), deque(items, 4), Cell(1, items), Trail({made(draw, 0)})),
                *(dict(pairs), OrderedDict(pairs), defaultdict(set, pairs), np.arange(3)),
            ]
        )

    for seed in range(200):
        value = made(random.Random(seed), 4)
        assert repr(SERIALIZER.loads_typed(SERIALIZER.dumps_typed(value))) == repr(value)


def test_a_key_outlasts_a_graph_that_lacks_it():
    found = []
    graph = keeping("Here.", found)
    run = play(graph=graph, max_actions=1).run
    for actions, edit in enumerate([edits.SetPreset(name="explorer"), edits.Undo()], 2):
        arcloom.rewire(run, edit, wait=0)
        arcloom.resume(run, graph=graph, max_actions=actions)
    assert found == [(None, None), ("Here.", "Here.")]


def test_lines_are_appended_even_if_they_repeat(model, told):
    say = [
        ("one", lambda _: {"briefing": ["Hm."]}),
        ("two", lambda _: {"briefing": ["Hm.", "So."]}),
    ]
    graph = StateGraph(State).add_sequence([*say, ("all", lambda state: state), nodes.plan])
    graph.add_node(nodes.tools).add_edge("plan", "tools").add_edge(START, "one")
    play(graph=graph, model=model, max_actions=1)
    assert told[0][-1].startswith("Hm.\nHm.\nSo.\nStep 0.")


def test_a_tools_command_is_applied(planner_with):
    def mark(word: str):
        """Keep a word."""
        return Command(update={"kept": word, "briefing": [f"Kept {word}."]})

    found, calls = [], [("mark", {"word": "it"}), *[("act", {"steps": ["ACTION3"]})] * 2]
    model = ScriptedModel(script=lambda said: found.append(said[-1]) or calls.pop(0))
    graph = planner_with(before=[("read", lambda s: found.append(s.get("kept")))], state=Mine)
    play(graph=graph, model=model, tools=[mark], max_actions=2, strict=True)
    assert ("Kept it." in found[2], found[3]) == (True, "it")
