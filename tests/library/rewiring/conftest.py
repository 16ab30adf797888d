"""A game that a test plays one turn at a time, with a scripted model."""

import re
from contextlib import ExitStack
from pathlib import Path
from textwrap import dedent

import pytest

from arcloom import ScriptedModel, edited
from arcloom.log.events import Notice
from arcloom.log.inbox import GRAPH
from arcloom.models.providers import Providers
from arcloom.rewiring.edits import SetModel
from arcloom.rewiring.live import LiveGraph
from arcloom.runtime.state import TURN
from arcloom.turns.loop import TurnLoop
from tests.support.playing import game_context


def push_up(messages):
    return "act", {"steps": [{"action": "RESET" if "GAME OVER" in messages[-1] else "ACTION1"}]}


class Table:
    """`told` has the last message of each request to the planner; `asked`, to any other role."""

    def __init__(self, context, spec, planner, others):
        self.context, self.told, self.asked = context, [], []
        self.planner, self.others = planner, others
        models = {"python:one": ScriptedModel(script=self._reply)}
        self.providers = Providers(models=models)
        context.connect = self.providers.connect
        self.graph = LiveGraph(context, spec)
        self.loop = TurnLoop(self.graph)

    def _reply(self, messages):
        if self.context.node == "last_word":
            return "Done."
        is_planner = self.context.node in self.graph.now.spec.doing("proposes")
        (self.told if is_planner else self.asked).append(messages[-1])
        return (self.planner if is_planner else self.others)(messages)

    @property
    def step(self):
        return self.context.history.latest.step.index

    @property
    def notices(self):
        return [logged.event.text for logged in self.context.log.events(Notice)]

    def act(self, turns=1):
        """Go on until this many turns have played an action."""
        for _ in range(turns):
            step = self.step
            while self.step == step:
                assert self.loop.turn() is None

    def send(self, edit):
        """The game's answer, after a turn."""
        inbox = self.context.log.inbox
        number = inbox.post(GRAPH, {"edit": edit.model_dump(), "by": "user"})
        self.act()
        return inbox.reply(number)


@pytest.fixture
def table(tmp_path):
    before = TURN.set(None)
    with ExitStack() as stack:

        def lay(*edits, graph="planner", planner=push_up, others=lambda _: "An answer.", **options):
            stack.close()
            (tmp_path / "log.db").unlink(missing_ok=True)
            spec = edited(graph, SetModel(model="python:one"), *edits)
            context = stack.enter_context(game_context(tmp_path, sandbox="off", **options))
            return Table(context, spec, planner, others)

        yield lay
    TURN.reset(before)  # Turns were played in this thread, which later tests share.


@pytest.fixture
def node_file():
    """Writes a file in the test's folder, and returns the reference to its first function."""

    def write(text, name="mine.py"):
        Path(name).write_text(dedent(text))
        return f"{name}:{re.search(r'def (\w+)', text)[1]}"

    return write
