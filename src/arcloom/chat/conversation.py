"""One role's conversation with its model. The log holds it, and this is a cache of that."""

import json
import math
import zlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache

import orjson
from langchain_core.exceptions import ContextOverflowError
from langchain_core.messages import AIMessage, BaseMessage, HumanMessage, SystemMessage
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import BaseModel, ValidationError

from arcloom.chat.attachments import MADE_FOR, filled, restored, unsealed, with_pictures
from arcloom.log.events import Event, ModelCall, Offered, Restarted, Said
from arcloom.log.transcript import (
    REPLACES,
    Message,
    as_sent,
    content_of,
    current_conversation,
    read_message,
)
from arcloom.models.failures import Failure, Kind
from arcloom.models.model import Model, Request, model_named
from arcloom.models.providers import SEAT
from arcloom.models.repair import excerpt, finish_of, mend
from arcloom.models.request import Rejected, Requester, give_up
from arcloom.models.size import CHARACTERS_PER_TOKEN, FULL_SHARE, Size
from arcloom.models.wire.arguments import Json
from arcloom.runtime.context import Context
from arcloom.runtime.signals import Halt


class Overflow(ContextOverflowError):
    """The conversation no longer fits the model's window."""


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
        self._unsealings = 0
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
        """A person or an outside agent answers, and minds a window and slips of their own."""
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
        """Get the model's next message, and add it. See Request. Raises Overflow."""
        self.offer(tools)
        asked = Request(self.role, (), 0, 0, tools, tool_choice, schema, arguments or {}, patient)
        reply, call = self._send(asked)
        taken = {made.id for message in self.plain for made in message.calls}
        reply = amend(mend(reply, tools, tool_choice, taken))
        reply.response_metadata = reply.response_metadata | {MADE_FOR: self._seal()}
        if not call.estimated and self.size.is_cut(tools, call.input_tokens):
            advice = f"Set --context-window to the true window, or {self.partner.more_window}."
            self.partner.say(f"seems to get only part of each prompt: the server cuts it. {advice}")
        self.add(reply, call)
        if finish_of(reply) == "context_exceeded" and not reply.tool_calls:
            raise Overflow("The reply reached the end of the model's window.")
        return reply

    def ask_for[T: BaseModel](self, form: type[T]) -> T | None:
        """Structured output, by a forced call. None if the model's answer doesn't fit the form."""
        reply = self.ask([convert_to_openai_tool(form)], form.__name__)
        try:
            return form.model_validate(reply.tool_calls[0]["args"]) if reply.tool_calls else None
        except ValidationError:
            return None

    def outgoing(self) -> list[BaseMessage]:
        """The messages that the next request would hold, with their pictures."""
        messages, inside = self.messages, True
        if not self.is_seated:
            messages = unsealed(messages, self.plain, self._seal(), self.model)
            inside = self.partner.sees_answers
        kept = self._pictures_to_send()
        return with_pictures(messages, self.plain, kept, lambda *at: self._filled(*at, inside))

    def _send(self, asked: Request) -> tuple[AIMessage, ModelCall]:
        model, unsealings = self.partner, self._unsealings
        if asked.tool_choice not in (None, "none") and not model.obeys_choice and not asked.schema:
            self.tell(self.context.prompts.render("slips/must_call", tool=asked.tool_choice))
        while True:
            tokens, pictures = self.tokens(self.tools), self._pictures_to_send()
            request = replace(asked, messages=self.outgoing(), tokens=tokens, pictures=pictures)
            try:
                return self.context.part(Requester).send(model, request)
            except Rejected as rejected:
                failure = rejected.failure
            if failure.kind is Kind.OVERFLOW:
                self._narrow(failure, tokens)
            elif failure.kind is Kind.STALE_REASONING and unsealings == self._unsealings:
                self._unsealings += 1
            elif failure.kind is not Kind.STALE_REASONING and pictures:
                model.limit_pictures(failure.picture_limit(pictures))
                if not self.max_pictures:
                    self.without_pictures()
            else:
                raise give_up(model, self.role, failure)

    def _narrow(self, failure: Failure, tokens: int) -> None:
        """Returns if the prompt fits, and only the room asked for the reply was too much."""
        model, window = self.partner, failure.window
        if window and window < model.window:
            model.limit_window(window)
            model.keep_lessons()
            model.say(f"has a window of {window:,} tokens.")
            if tokens < FULL_SHARE * window:
                return
        raise Overflow(model.cause(failure)) from None

    def _seal(self) -> str:
        """What a reply's reasoning holds good for: its model, and for some all that came before."""
        seal = self.model + "+" * self._unsealings
        if not self.partner.provider.binds_reasoning:
            return seal
        dropped = self.size.pictures - self._pictures_to_send()
        return f"{seal} {zlib.crc32(orjson.dumps(self.tools)):x} {dropped}"

    def _pictures_to_send(self) -> int:
        """Old pictures go in large steps, because each loss spoils the provider's cached prefix."""
        total, limit = self.size.pictures, self.max_pictures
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
            self.size = Size.of(self.messages, self.plain)
        else:
            self.size.add(self.messages[place], said)
