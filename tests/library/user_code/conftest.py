"""These tests are users' programs: they import only `arcloom`, LangGraph and LangChain."""

import json
from pathlib import Path

import pytest
from langgraph.graph import END, START, StateGraph

from arcloom import ScriptedModel, State, nodes
from tests.support.command import command
from tests.support.playing import log_of


@pytest.fixture(autouse=True)
def no_sandbox(monkeypatch, home):
    monkeypatch.setenv("ARCLOOM_SANDBOX", "off")


class Told(list):
    """Each request's messages, as text."""

    @property
    def text(self):
        return "\n".join(self[-1])


@pytest.fixture
def told():
    return Told()


@pytest.fixture
def model(told):
    """A planner that steps left and right."""

    def script(messages):
        told.append(messages)
        return "act", {"steps": [f"ACTION{3 + len(told) % 2}"]}

    return ScriptedModel(script=script)


@pytest.fixture
def planner_with():
    """The planner's graph, with nodes of the test's before or after `plan`."""

    def make(*, before=(), after=(), state=State):
        graph = StateGraph(state)
        chain = [nodes.vision, nodes.delta, *before, nodes.plan, *after, nodes.tools]
        graph.add_sequence(chain).add_edge(START, "vision")
        return graph.add_conditional_edges("tools", nodes.acted, {True: END, False: "plan"})

    return make


@pytest.fixture
def steps():
    """The actions of a run, each as `ACTION by`."""

    def read(result):
        with log_of(result.run) as log:
            return [f"{record.action} {record.by}" for record in log.records(1)]

    return read


@pytest.fixture
def history():
    """Who made each version of a run's graph, and why."""

    def read(result):
        rows = json.loads(command("graph", "history", "--run", result.run, "--json").out)
        return [f"{row['by']}: {row['reason']}" for row in rows[1:]]

    return read


@pytest.fixture
def tracebacks(home):
    return lambda: "".join(path.read_text() for path in Path(home).rglob("traceback.txt"))
