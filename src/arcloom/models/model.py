"""What one game knows of a model: from its profile, from its server, and from its refusals."""

import re
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableBinding, RunnableConfig
from pydantic import BaseModel, SecretStr

from arcloom.log.events import Notice
from arcloom.log.facts import Fact
from arcloom.models.failures import Failure
from arcloom.models.providers import Served, own_url, provider_of, speaks_chat
from arcloom.models.repair import finish_of
from arcloom.models.wire.arguments import Json
from arcloom.models.wire.quirks import QUIRKS, TOOLS_AS_TEXT
from arcloom.models.wire.schemas import with_properties
from arcloom.redaction import redacted, secrets_in
from arcloom.runtime.context import Context
from arcloom.runtime.model_options import USUAL_WINDOW

LESSONS = Fact[dict[str, Json]]("model lessons", {})

LARGEST_CAP = 32_000
SMALLEST_CAP = 256
MAX_CAUSE = 300
# A server that writes several tokens at a step may pass the cap by so many.
OVERSHOOT = 8
# Ollama has no `tool_choice`, and llama.cpp can't be given a tool's name. SGLang takes the tools
# that a choice rules out from the prompt, which loses its cache.
_FORCED_BY_SCHEMA = ("Ollama", "llama.cpp", "SGLang")
# Some releases of vLLM drop a picture in a tool's answer without a word, and others refuse it.
_SEE_ANSWERS = ("SGLang", "llama.cpp", "Ollama")
MORE_WINDOW = {
    "Ollama": "start Ollama with OLLAMA_CONTEXT_LENGTH=32768",
    "llama.cpp": "start llama-server with a larger --ctx-size",
    "SGLang": "start SGLang with a larger --context-length",
    "vLLM": "start vLLM with a larger --max-model-len",
}


class Lessons(BaseModel, frozen=True):
    """What a server's refusals have taught. `quirks` also names the fields that it won't take."""

    version: int = 1
    quirks: tuple[str, ...] = ()
    window: int | None = None
    cap: int | None = None
    pictures: int | None = None
    unsealings: int = 0
    """How often its earlier reasoning had to be left out."""

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def in_words(self) -> list[str]:
        return [
            *(QUIRKS[n].words if n in QUIRKS else f"{n} is left out" for n in self.quirks),
            *[f"its window is {self.window or 0:,} tokens"] * bool(self.window),
            *[f"replies are capped at {self.cap or 0:,} tokens"] * bool(self.cap),
            *[f"it gets at most {self.pictures} pictures"] * (self.pictures is not None),
            *["its earlier reasoning is left out"] * bool(self.unsealings),
        ]


@dataclass(frozen=True, slots=True)
class Request:
    """`tool_choice` is `none`, `any` or a tool's name, whose arguments `schema` may narrow."""

    role: str
    messages: Sequence[BaseMessage]
    tokens: int
    """About how many it holds."""
    pictures: int = 0
    tools: Sequence[Json] = ()
    tool_choice: str | None = None
    schema: Json | None = None
    arguments: Json = field(default_factory=dict)


class Model:
    """`model_named(context, name)`."""

    def __init__(self, context: Context, name: str) -> None:
        self._context = context
        self.name = name
        self.chat = context.connect(name)
        self.provider = provider_of(self.chat)
        self.lessons = Lessons(**context.log.fact(LESSONS).get(name, {}))
        self._profile: Json = dict(getattr(self.chat, "profile", None) or {})
        self._ask_server: Callable[..., Served] | None = getattr(self.chat, "served", None)
        self.served = self._ask_server() if self._ask_server else Served()
        self._said: set[str] = set()
        self._answered = False

    @property
    def stated_window(self) -> int | None:
        """By the server's word, or by its refusals."""
        limits = (self.served.window, self.lessons.window)
        return min(filter(None, limits), default=None)

    @property
    def known_window(self) -> int | None:
        return self.stated_window or self._profile.get("max_input_tokens")

    @property
    def window(self) -> int:
        """A setting above the usual is believed over a profile, which may be out of date."""
        allowed = self._context.options.context_window
        known = self.stated_window if allowed > USUAL_WINDOW else self.known_window
        return min(allowed, known or allowed)

    @property
    def max_pictures(self) -> int:
        """For one request: the setting, or less if the model takes fewer."""
        sees = self.served.pictures
        if (self._profile.get("image_inputs") if sees is None else sees) is False:
            return 0
        allowed, limit = self._context.options.max_pictures, self.lessons.pictures
        return allowed if limit is None else min(allowed, limit)

    @property
    def sees_answers(self) -> bool:
        """Whether a picture in a tool's answer reaches the model."""
        says_so = getattr(self.chat, "sees_answers", False)
        return says_so or self.provider.sees_answers or self.served.server in _SEE_ANSWERS

    @property
    def obeys_schema_only(self) -> bool:
        """Whether a JSON schema for the whole reply is the one way to force a call."""
        lacks = {"tool_choice", TOOLS_AS_TEXT} & self._quirks()
        return self._takes_schema and bool(lacks or self.served.server in _FORCED_BY_SCHEMA)

    @property
    def obeys_choice(self) -> bool:
        refuses = "tool_choice" in self.lessons.quirks or self._profile.get("tool_choice") is False
        return self.provider.can_be_forced and not refuses

    @property
    def is_hosted(self) -> bool:
        return bool(self.provider.prices) and not own_url(self.chat)

    @property
    def more_window(self) -> str:
        """How to mend a window that is too small."""
        usual = f"give the server a larger window ({MORE_WINDOW['Ollama']})"
        return MORE_WINDOW.get(self.served.server, usual)

    def invoke(self, request: Request, config: RunnableConfig) -> AIMessage:
        arguments, tools = self.arguments(request), request.tools
        # As an argument, `stream` would be passed on to SDKs that don't know it.
        bare = self._streaming if arguments.pop("stream", False) else self.chat
        chat: Runnable[LanguageModelInput, AIMessage] = bare
        if self.provider.needs_properties:
            tools = list(map(with_properties, tools))
        if tools:
            choice = arguments.pop("tool_choice", None)
            chat = bare.bind_tools(tools, **({"tool_choice": choice} if choice else {}))
        # A binding would add the callbacks in force to `config`, which has them already.
        if isinstance(chat, RunnableBinding):
            arguments = {**chat.kwargs, **arguments}
            chat = chat.bound
        reply = chat.invoke(request.messages, config, **arguments)
        if self._ran_out(request, reply):
            reply.response_metadata["normalized_finish_reason"] = "length"
        return reply

    def arguments(self, request: Request) -> Json:
        options, provider = self._context.options, self.provider
        seed = None if options.model_seed is None else options.model_seed + self._context.seed
        settings = {"temperature": options.temperature, "top_p": options.top_p, "seed": seed}
        found: Json = settings | {"service_tier": options.service_tier}
        found = {name: found[name] for name in provider.takes}
        if provider.takes:
            found[provider.cap] = None if self._own_cap else self.cap(request)
        if self._streams():
            found["stream"] = True
        # Writing to the cache costs more than not, so a lone question isn't written.
        goes_on = request.tool_choice is None and request.tools
        if provider.caches_when_asked and (
            goes_on or any(m.type == "ai" for m in request.messages)
        ):
            found["cache_control"] = {"type": "ephemeral"}
        found |= self._choice(request) if request.tools else {}
        quirks = self._quirks()
        found = {k: v for k, v in found.items() if v is not None and k not in quirks}
        return found | ({"quirks": sorted(quirks)} if self._ask_server else {}) | request.arguments

    def features(self, request: Request) -> Json:
        """What a server might refuse in it, by the name of the quirk that would take that away."""
        sent, fixed = self.arguments(request), {"quirks", self.provider.cap, *request.arguments}
        fixed |= {"stream"} if self.provider.must_stream else set()
        found = {name: value for name, value in sent.items() if name not in fixed}
        if optional := getattr(self.chat, "optional", None):
            found = optional(request.messages, sent | {"tools": list(request.tools)}) | found
        return found

    def under(self, lessons: Lessons) -> Self:
        """The same model, to try these lessons on."""
        other = copy(self)
        other.lessons = lessons
        return other

    def keep(self, lessons: Lessons, why: str) -> None:
        log, known = self._context.log, self.lessons.in_words()
        self.lessons = lessons
        log.set_fact(LESSONS, log.fact(LESSONS) | {self.name: lessons.model_dump()})
        if new := [words for words in lessons.in_words() if words not in known]:
            self.say(f"{why}, so from now on {' and '.join(new)}.")

    def has_answered(self) -> None:
        """A server that was still starting, or hadn't loaded the model, can now say more."""
        if self._ask_server and not self._answered:
            self.served = self._ask_server(again=True)
        self._answered = True

    def say(self, words: str) -> None:
        """Tell the user something about this model, once."""
        if words not in self._said:
            self._said.add(words)
            self._context.log.add(Notice(text=f"{self.name} {words}"))

    def cause(self, failure: Failure) -> str:
        """One line, in the server's words and without keys, with the usual remedy."""
        said = " ".join(self._redact(failure.message).split())[:MAX_CAUSE].rstrip(".")
        key, url = self.provider.key, self.provider.url
        name = "Check the model's name" + (f" and {url}" if own_url(self.chat) else "")
        remedies = {
            401: f"Check the API key ({key})." if key.isupper() else "Check the API key.",
            402: "Check the account's credit.",
            404: f"{name}. `arcloom graph model PROVIDER:NAME --run RUN` changes a run's model.",
        }
        remedy = remedies.get(401 if failure.status == 403 else failure.status or 0, "")
        if failure.status is None and not isinstance(failure.error, TimeoutError):
            remedy = f"Check {url}, and that the server is up."
        status = f"{failure.status}: " if failure.status not in (None, 200) else ""
        return f"{status}{said}. {remedy}".strip()

    def _redact(self, text: str) -> str:
        """An object made in Python has keys that no setting holds."""
        fields = vars(self.chat)
        keys = [one.get_secret_value() for one in fields.values() if isinstance(one, SecretStr)]
        return self._context.redact(redacted(text, [*keys, *secrets_in(fields)]))

    @property
    def _takes_schema(self) -> bool:
        return speaks_chat(self.chat) and "response_format" not in self.lessons.quirks

    def _quirks(self) -> set[str]:
        lacks_tools = self.served.tools is False and speaks_chat(self.chat)
        return {*self.lessons.quirks, *([TOOLS_AS_TEXT] if lacks_tools else [])}

    @cached_property
    def _streaming(self) -> BaseChatModel:
        return self.chat.model_copy(update={"streaming": True})

    def _streams(self) -> bool:
        """An object of the user's streams only if it was made to, or must."""
        as_made = self.name.startswith("python:") and not self.provider.must_stream
        able = hasattr(self.chat, "streaming")
        return self._context.options.stream and able and not as_made

    def cap(self, request: Request) -> int | None:
        """On the reply's tokens. It must fit beside the prompt, or some servers refuse that."""
        if own := request.arguments.get(self.provider.cap) or self._own_cap:
            return int(own)
        if not self.provider.takes:
            return None
        wanted = self._context.options.max_reply_tokens or min(self.window // 4, LARGEST_CAP)
        room = max(self.window - request.tokens - self.window // 20, SMALLEST_CAP)
        limits = (wanted, room, self._profile.get("max_output_tokens"), self.lessons.cap)
        return min(limit for limit in limits if limit)

    @cached_property
    def _own_cap(self) -> int | None:
        """One that the user gave the model's class. ChatAnthropic's default is the profile's."""
        if self._context.options.max_reply_tokens and self.provider.takes:
            return None
        fields = vars(self.chat)
        given = fields | (fields.get("model_kwargs") or {}) | (fields.get("extra_body") or {})
        caps = [n for name, n in given.items() if n and re.fullmatch(r"max_\w*tokens", name)]
        return next((cap for cap in caps if cap != self._profile.get("max_output_tokens")), None)

    def _ran_out(self, request: Request, reply: AIMessage) -> bool:
        """vLLM says `tool_calls` of a reply that reached its cap while it was drafting one."""
        if not (usage := reply.usage_metadata) or finish_of(reply) == "context_exceeded":
            return False
        cap, window = self.cap(request), self.served.window
        spent = [(usage["output_tokens"], cap), (usage["total_tokens"], window)]
        return any(limit and 0 <= used - limit <= OVERSHOOT for used, limit in spent)

    def _choice(self, request: Request) -> Json:
        choice = request.tool_choice
        if choice in (None, "none"):  # SGLang would take the tools from the prompt.
            is_sent = choice and self.served.server != "SGLang"
            return {"tool_choice": self.provider.no_tools} if is_sent else {}
        functions = [tool["function"] for tool in request.tools if "function" in tool]
        own = next((one.get("parameters") for one in functions if one["name"] == choice), None)
        schema = request.schema or (own if self.obeys_schema_only else None)
        if schema and self._takes_schema:
            form = {"name": choice, "schema": schema}
            return {"response_format": {"type": "json_schema", "json_schema": form}}
        return {"tool_choice": choice if self.obeys_choice else None}


def model_named(context: Context, name: str) -> Model:
    models = context.part(_models)
    return models.get(name) or models.setdefault(name, Model(context, name))


def _models(_: Context) -> dict[str, Model]:
    return {}
