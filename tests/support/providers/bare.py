"""A conversation with a scripted server, with no agent around it."""

from contextlib import contextmanager

from langchain_core.messages import ToolMessage

from arcloom.chat.conversation import Conversation
from arcloom.log.events import ModelCall, Notice
from arcloom.log.transcript import PICTURE
from arcloom.models.failures import Overflow
from arcloom.models.providers import Providers
from tests.support.model import call, model_server
from tests.support.playing import game_context

GO = call("go", way="left")
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": name,
            "description": f"To {name}.",
            "parameters": {"type": "object", "properties": {"way": {"type": "string"}}},
        },
    }
    for name in ("go", "peek")
]


def owned_by(owner, **about):
    """The pages of a server that names itself."""
    return {"/v1/models": {"data": [{"id": "scripted", "owned_by": owner, **about}]}}


class Talk:
    """Each call is answered with `briefing` and a picture. A full window starts it afresh."""

    def __init__(self, server, context):
        self.server, self.context, self.requests = server, context, server.requests
        self.chat = Conversation(context, "planner")
        self.briefing, self.restarts, self.played = "The board is as it was.", 0, []
        self._picture = context.log.keep_picture(b"\x89PNG")
        self._begin()

    def turn(self, turns=1):
        for _ in range(turns):
            if self.chat.tokens(TOOLS) > 0.75 * self.chat.window:
                self._begin(again=True)
            try:
                reply = self.chat.ask(TOOLS)
            except Overflow:
                self._begin(again=True)
                reply = self.chat.ask(TOOLS)
            picture = {"type": "image_url", "image_url": {"url": PICTURE + self._picture}}
            for made in reply.tool_calls:
                self.played.append(made["args"].get("way"))
                content = [{"type": "text", "text": self.briefing}, picture]
                self.chat.add(ToolMessage(content, tool_call_id=made["id"]))
            if not reply.tool_calls:
                self.chat.tell("Call a tool.")

    def _begin(self, again=False):
        self.restarts += again
        self.chat.restart("Play the game.")
        self.chat.tell("A new board.", [self._picture])

    @property
    def notices(self):
        return [logged.event.text for logged in self.context.log.events(Notice)]

    @property
    def calls(self):
        return [logged.event for logged in self.context.log.events(ModelCall)]


@contextmanager
def talk(folder, script, pages=(), model="openai:scripted", arguments=(), api=None, **options):
    with model_server(script) as server, game_context(folder, **options) as context:
        server.pages = dict(pages)
        given = {"openai_api": api, "options": context.options, "arguments": dict(arguments)}
        context.connect = Providers(openai_url=server.url, **given).connect
        context.models = {"planner": model}
        yield Talk(server, context)
