"""One role's conversation with its model. The log holds it, and this is a cache of that."""

import json
import math
import zlib
from collections.abc import Callable, Sequence
from functools import cache

import orjson
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, ValidationError

from arcloom.chat.attachments import MADE_FOR, filled, restored, unsealed, with_pictures
from arcloom.chat.idling import IdleCalls
from arcloom.log.events import Event, Offered, Restarted, Said
from arcloom.log.transcript import (
    REPLACES,
    Message,
    as_sent,
    content_of,
    current_conversation,
    read_message,
)
from arcloom.models.failures import Overflow
from arcloom.models.model import Model, Request, model_named
from arcloom.models.providers import SEAT
from arcloom.models.recovery import Recovery
from arcloom.models.repair import NO_REPLY, excerpt, finish_of, is_blank, mend
from arcloom.models.request import Line, Requester
from arcloom.models.size import CHARACTERS_PER_TOKEN, Size
from arcloom.models.wire.arguments import Json
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Halt

# So many empty replies in a row, from a model that spoke before, are taken for an overflow.
MOST_BLANKS = 3


class Conversation:
    def __init__(self, context: Context, role: str, *, afresh: bool = False) -> None:
        self.context = context
        self.role = role
        self.messages: list[BaseMessage] = []
        self.plain: list[Message] = []
        """The same messages, as they read."""
        self._logged: list[Json] = []
        self.tools: Sequence[Json] = ()
        self.size = Size()
        self._afresh = afresh
        self._blanks = 0
        self._filled = cache(
            lambda place, *how: filled(context.log, self.messages[place], self.plain[place], *how)
        )
        for logged in () if afresh else current_conversation(context.log, role):
            self._hold(logged.event.message)

    @property
    def model(self) -> str:
        models = self.context.models
        name = models.get(self.role) or models.get("planner")
        if self.is_seated:
            return SEAT
        if name == SEAT:
            name = models.get("stand_in")
        if not name:
            raise Halt("failed", f"The {self.role} needs a model: give --model PROVIDER:NAME.")
        return name

    @property
    def is_seated(self) -> bool:
        """A person, an outside agent or a trainer's policy answers, and no model of ours."""
        if self.context.policy:  # It also plays for a node that brings messages and tools.
            return self.role == "planner" and (not self._afresh or bool(self.tools))
        return self.context.turn.seated and self.role == "planner" and not self._afresh

    @property
    def partner(self) -> Model:
        """What is known of its model. The seat has none."""
        return model_named(self.context, self.model)

    @property
    def window(self) -> int:
        return self.context.options.context_window if self.is_seated else self.partner.window

    @property
    def max_pictures(self) -> int:
        return self.context.options.max_pictures if self.is_seated else self.partner.max_pictures

    def tokens(self, tools: Sequence[Json]) -> int:
        """About how many the next request takes."""
        return self.size.tokens(tools, min(self.size.pictures, self.max_pictures))

    def restart(self, system: str, reason: str = "") -> None:
        self.record(Restarted(role=self.role, reason=reason))
        self.messages, self.plain, self._logged, self.size = [], [], [], Size()
        self._blanks = 0
        self._filled.cache_clear()
        self.add(SystemMessage(system))

    def record(self, *events: Event) -> None:
        with self.context.part(Requester).logging:
            for event in events:
                self.context.log.add(event)

    def add(self, message: BaseMessage, *before: Event) -> None:
        fields = message.model_dump(exclude_defaults=True) | {"type": message.type}
        # Models do write half a surrogate pair, which no later request could be encoded with.
        written = json.dumps(fields, ensure_ascii=False, default=str)
        logged = json.loads(written.encode(errors="replace"))
        self.record(*before, Said(role=self.role, message=logged))
        self._hold(logged)

    def tell(self, text: str, pictures: Sequence[str] = ()) -> None:
        """Add the harness's words, and pictures by their names in the log."""
        self.add(HumanMessage(content_of(self.clip(text), pictures)))

    def retract(self, start: int, text: str) -> None:
        """Put `text` in place of the messages from `start` on. The log keeps them."""
        self.add(HumanMessage(text, additional_kwargs={REPLACES: len(self.messages) - start}))

    def clip(self, text: str) -> str:
        """No one message may take more than about a fifth of the window."""
        return excerpt(text, self.window * CHARACTERS_PER_TOKEN // 5)

    def offer(self, tools: Sequence[Json]) -> None:
        if tools != self.tools:
            self.tools = tools
            self.record(Offered(role=self.role, tools=list(tools)))

    def without_pictures(self) -> None:
        """Called when the model turns out to take none."""

    def ask(
        self,
        tools: Sequence[Json] = (),
        tool_choice: str | None = None,
        *,
        schema: Json | None = None,
        patient: bool = True,
        arguments: Json | None = None,
        amend: Callable[[AIMessage], AIMessage] = lambda reply: reply,
    ) -> AIMessage:
        """Get the model's next message, and add it. See Request. Raises Overflow.

        Unless it is `patient`, an outage isn't waited out.
        """
        context, taken = self.context, {made.id for said in self.plain for made in said.calls}
        context.part(IdleCalls).count(self.role)
        self.offer(tools)
        if context.policy and self.is_seated:
            self.add(reply := mend(context.policy(self, tool_choice), tools, taken=taken))
            return reply
        model = self.partner
        if tool_choice not in (None, "none") and not model.obeys_choice and not schema:
            self.tell(context.prompts.render("slips/must_call", tool=tool_choice))

        def make(model: Model) -> Request:
            if not model.max_pictures and self.max_pictures:
                self.without_pictures()
            pictures = self._pictures_to_send(model)
            sent = (self.outgoing(model), self.size.tokens(tools, pictures), pictures)
            return Request(self.role, *sent, tools, tool_choice, schema, arguments or {})

        recovery = context.part(_recoveries).setdefault(model.name, Recovery(model))
        answer = recovery.send(make, Line(context, model, self.role, patient=patient))
        reply, call = amend(mend(answer.reply, tools, tool_choice, taken)), answer.call
        reply.response_metadata = reply.response_metadata | {MADE_FOR: self._seal(answer.model)}
        if not call.estimated and self.size.is_cut(tools, call.input_tokens):
            advice = f"Set --context-window to the true window, or {self.partner.more_window}."
            self.partner.say(f"seems to get only part of each prompt: the server cuts it. {advice}")
        self.add(reply, call)
        if finish_of(reply) == "context_exceeded" and not reply.tool_calls:
            raise Overflow("The reply reached the end of the model's window.")
        self._blanks = self._blanks + 1 if is_blank(answer.reply) else 0
        replies = (said.words for said in self.plain if said.speaker == "ai")
        if self._blanks >= MOST_BLANKS and any(words != NO_REPLY for words in replies):
            recovery.overflowed(answer.request.tokens)
            raise Overflow(f"The model's last {self._blanks} replies were empty.")
        return reply

    def ask_for[T: BaseModel](self, form: type[T]) -> T | None:
        """Structured output, by a forced call. None if the model's answer doesn't fit the form."""
        reply = self.ask([convert_to_openai_tool(form)], form.__name__)
        try:
            return form.model_validate(reply.tool_calls[0]["args"]) if reply.tool_calls else None
        except ValidationError:
            return None

    def outgoing(self, model: Model | None = None) -> list[BaseMessage]:
        """The messages that the next request would hold, with their pictures."""
        messages, inside = self.messages, True
        if model := model or (None if self.is_seated else self.partner):
            messages = unsealed(messages, self.plain, self._seal(model), model.name)
            inside = model.sees_answers
        kept = self._pictures_to_send(model)
        return with_pictures(messages, self.plain, kept, lambda *at: self._filled(*at, inside))

    def _seal(self, model: Model) -> str:
        """What a reply's reasoning holds good for: its model, and for some all that came before."""
        seal = model.name + "+" * model.lessons.unsealings
        if not model.provider.binds_reasoning:
            return seal
        dropped = self.size.pictures - self._pictures_to_send(model)
        return f"{seal} {zlib.crc32(orjson.dumps(self.tools)):x} {dropped}"

    def _pictures_to_send(self, model: Model | None) -> int:
        """Old pictures go in large steps, because each loss spoils the provider's cached prefix."""
        total, limit = self.size.pictures, (model or self).max_pictures
        stride = max(1, limit * 3 // 4)
        return total - math.ceil(max(0, total - limit) / stride) * stride

    def _hold(self, logged: Json) -> None:
        """From the logged form even in live play, so that a resumed run sends the same bytes."""
        said, place = read_message(logged), as_sent(self._logged, logged)
        if said.replaces or (said.joins and self.plain[place].pictures):
            self._filled.cache_clear()
        whole, kept = self._logged[place], len(self._logged)
        self.messages[place : place + 1] = [restored(whole)]
        self.plain[place : place + 1] = [read_message(whole)]
        del self.messages[kept:], self.plain[kept:]
        if said.replaces:
            self.size = Size()
            for message, plain in zip(self.messages, self.plain, strict=True):
                self.size.add(message, plain)
        else:
            self.size.add(self.messages[place], said)


def _recoveries(_: Context) -> dict[str, Recovery]:
    return {}
