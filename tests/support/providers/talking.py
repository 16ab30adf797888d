"""A planner's conversation with a scripted server, without the graph around it."""

from contextlib import contextmanager

from langgraph.runtime import Runtime

from arcloom import nodes
from arcloom.log.events import ModelCall, Notice
from arcloom.models.providers import Providers
from arcloom.runtime.drawing import board_picture
from arcloom.runtime.state import Progress
from arcloom.runtime.tools import offered
from tests.support.model import model_server
from tests.support.playing import game_context, in_a_node
from tools.act import act
from tools.think import think


class Table:
    def __init__(self, server, context):
        self.server, self.context, self.requests = server, context, server.requests
        self.chat = context.conversation()

    def turn(self, turns=1):
        """As the planner's graph plays them: brief, then plan and use tools until it has acted."""
        for _ in range(turns):
            in_a_node(self.context, self._turn)

    def _turn(self):
        context, runtime = self.context, Runtime(context=self.context)
        step, context.turn = len(context.history) - 1, Progress()
        state = {"step": step, "seen": step, "briefing": [], "pictures": [board_picture(context)]}
        while len(context.history) - 1 == step:
            nodes.tools(state | nodes.plan(state, runtime), runtime)

    @property
    def actions(self):
        return [str(record.action) for record in self.context.log.records(1)]

    @property
    def notices(self):
        return [logged.event.text for logged in self.context.log.events(Notice)]

    @property
    def calls(self):
        return [logged.event for logged in self.context.log.events(ModelCall)]


@contextmanager
def table(folder, script, pages=(), model="openai:scripted", arguments=(), api=None, **options):
    with model_server(script) as server, game_context(folder, **options) as context:
        server.pages = dict(pages)
        given = {"openai_api": api, "options": context.options, "arguments": dict(arguments)}
        context.connect = Providers(openai_url=server.url, **given).connect
        context.models = {"planner": model}
        context.tools = offered((act, think), context)
        yield Table(server, context)
