"""The model that a user's node gets."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.tracers.context import collect_runs
from pydantic import BaseModel

from arcloom import ScriptedModel
from arcloom.chat.conversation import Conversation
from arcloom.log.events import ModelCall, Said
from arcloom.runtime.drawing import board_picture
from arcloom.runtime.signals import Halt
from tests.support.model import Answer, Error, call, count_pictures, in_order, model_server
from tests.support.playing import game_context


@pytest.fixture
def asking(tmp_path):
    """The server, whose script a test sets, and a game's context."""
    with (
        model_server(lambda request: Answer("Yes.")) as server,
        game_context(tmp_path, model_url=server.url) as context,
    ):
        yield server, context


def said(context):
    return [(e.event.role, e.event.message["type"]) for e in context.log.events(Said)]


class Verdict(BaseModel):
    sound: bool


def test_a_call_is_retried_logged_and_held_to_the_budget(asking):
    server, context = asking
    server.script = in_order(Error(503, "starting"), Answer("Yes."))
    context.budget.max_tokens = 1
    model = context.model("critic")
    assert model.invoke("Sound?").text == "Yes."
    assert said(context) == [("critic", "human"), ("critic", "ai")]
    assert [logged.event.role for logged in context.log.events(ModelCall)] == ["critic"]
    with pytest.raises(Halt, match="tokens"):
        model.invoke("Again?")


def test_structured_output_works_from_async_code(asking):
    server, context = asking
    server.script = in_order(call("Verdict", sound=True))
    judge = context.model("critic").with_structured_output(Verdict)
    assert asyncio.run(judge.ainvoke("Sound?")) == Verdict(sound=True)


def test_an_agents_loop_logs_each_message_once(asking):
    def double(number: int) -> int:
        """Twice the number."""
        return 2 * number

    server, context = asking
    server.script = in_order(call("double", number=2), Answer("Four."))
    create_agent = pytest.importorskip("langchain.agents").create_agent
    agent = create_agent(context.model("helper"), [double])
    assert agent.invoke({"messages": "Twice two?"})["messages"][-1].text == "Four."
    assert [kind for _, kind in said(context)] == ["human", "ai", "tool", "ai"]


def test_parallel_calls_run_at_once_and_are_logged_apart(asking):
    server, context = asking
    together = threading.Barrier(3, timeout=10)
    server.script = lambda request: Answer(str(together.wait()))
    with ThreadPoolExecutor(3) as threads:
        replies = list(threads.map(context.model("voter").invoke, "abc"))
    assert {reply.text for reply in replies} == {"0", "1", "2"}
    assert [kind for _, kind in said(context)] == ["human", "ai"] * 3


def test_callbacks_and_tracers_see_a_call_once(asking):
    class Counter(BaseCallbackHandler):
        starts = 0

        def on_chat_model_start(self, *_, **__):
            self.starts += 1

    counter = Counter()
    with collect_runs() as collector:
        asking[1].model("critic").invoke("Sound?", {"callbacks": [counter]})
    assert counter.starts == len(collector.traced_runs) == 1


def test_a_node_can_ask_about_the_planners_conversation_and_leave_it_whole(asking):
    server, context = asking
    planner = Conversation(context, "planner")
    planner.restart("Play.")
    planner.tell("The board.", [board_picture(context)])
    context.model("planner").invoke([*planner.outgoing(), ("user", "What now?")])
    assert count_pictures(server.requests[0]) == 1
    assert Conversation(context, "planner").plain == planner.plain
    assert not any("base64" in str(logged.event) for logged in context.log.events(Said))


def test_a_bug_in_a_model_object_passes_up_at_once(asking):
    context = asking[1]
    context.connect = lambda name: ScriptedModel(script=lambda texts: [][0])
    with pytest.raises(IndexError):
        context.model("critic").invoke("Sound?")
