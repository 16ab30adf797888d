"""A planner's conversation with a scripted server, without the graph around it."""

from contextlib import contextmanager

from agents.planner.planner import Planner
from arcloom.log.events import ModelCall, Notice
from arcloom.models.providers import Providers
from arcloom.runtime.drawing import board_picture
from arcloom.runtime.tool import Tool
from tests.support.model import model_server
from tests.support.playing import game_context
from tools.act import act
from tools.think import think


class Table:
    def __init__(self, server, context):
        self.server, self.context, self.requests = server, context, server.requests
        self.planner = context.part(Planner)

    def turn(self, turns=1):
        """As the planner's graph plays them: brief, then plan and use tools until it has acted."""
        for _ in range(turns):
            steps = len(self.context.history)
            self.planner.brief([], [board_picture(self.context)])
            while len(self.context.history) == steps:
                self.planner.plan()
                self.planner.use_tools()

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
        context.tools = {tool.name: tool for tool in map(Tool.of, (act, think))}
        yield Table(server, context)
