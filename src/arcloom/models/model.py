"""What one game knows of a model: from its profile, from its server, and from its refusals."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.runnables import Runnable, RunnableBinding, RunnableConfig
from pydantic import BaseModel, SecretStr

from arcloom.log.events import Notice
from arcloom.log.facts import Fact
from arcloom.models.failures import Failure, Kind
from arcloom.models.providers import own_url, provider_of, speaks_chat
from arcloom.models.wire.arguments import Json
from arcloom.models.wire.quirks import QUIRKS, TOOLS_AS_TEXT, unwanted
from arcloom.models.wire.schemas import with_properties
from arcloom.runtime.context import Context
from arcloom.runtime.model_options import USUAL_WINDOW

if TYPE_CHECKING:
    from arcloom.models.wire.served import Served

PICTURE_LIMITS = Fact[dict[str, int]]("picture limits", {})
LESSONS = Fact[dict[str, Json]]("model lessons", {})

LARGEST_CAP = 32_000
SMALLEST_CAP = 256
MAX_CAUSE = 300
_ALSO_CALLED = {"response_format": "|json.schema|structured output|grammar", "tool_choice": "|forc"}
# Shorter values are placeholders, such as the "none" given to a local server.
SHORTEST_KEY = 6
# Ollama has no `tool_choice`, and llama.cpp can't be given a tool's name.
_FORCED_BY_SCHEMA = ("Ollama", "llama.cpp")
# Some releases of vLLM drop a picture in a tool's answer without a word, and others refuse it.
_SEE_ANSWERS = ("SGLang", "llama.cpp", "Ollama")
MORE_WINDOW = {
    "Ollama": "start Ollama with OLLAMA_CONTEXT_LENGTH=32768",
    "llama.cpp": "start llama-server with a larger --ctx-size",
    "vLLM": "start vLLM with a larger --max-model-len",
}


class Lessons(BaseModel, frozen=True):
    """What a server's refusals have taught. `quirks` also names the fields that it won't take."""

    version: int = 1
    quirks: tuple[str, ...] = ()
    window: int | None = None
    cap: int | None = None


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
    patient: bool = True
    """Whether an outage is worth waiting out."""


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
        self.served = self._ask_server() if self._ask_server else None
        self._picture_limit = context.log.fact(PICTURE_LIMITS).get(name)
        self._said: set[str] = set()
        self._answered = False

    @property
    def known_window(self) -> int | None:
        """By the server's word, or else the profile's."""
        limits = [
            limit for limit in (self.served and self.served.window, self.lessons.window) if limit
        ]
        return min(limits, default=self._profile.get("max_input_tokens"))

    @property
    def window(self) -> int:
        """A setting above the usual is believed over a profile, which may be out of date."""
        allowed, known = self._context.options.context_window, self.known_window
        is_guess = not (self.lessons.window or (self.served and self.served.window))
        return (
            allowed if not known or (is_guess and allowed > USUAL_WINDOW) else min(allowed, known)
        )

    @property
    def max_pictures(self) -> int:
        """For one request: the setting, or less if the model takes fewer."""
        sees = self.served.pictures if self.served else None
        if (self._profile.get("image_inputs") if sees is None else sees) is False:
            return 0
        allowed = self._context.options.max_pictures
        return allowed if self._picture_limit is None else min(allowed, self._picture_limit)

    @property
    def sees_answers(self) -> bool:
        """Whether a picture in a tool's answer reaches the model."""
        server = self.served.server if self.served else ""
        says_so = getattr(self.chat, "sees_answers", False)
        return says_so or self.provider.sees_answers or server in _SEE_ANSWERS

    @property
    def obeys_schema_only(self) -> bool:
        """Whether a JSON schema for the whole reply is the one way to force a call."""
        server = self.served.server if self.served else ""
        lacks = server in _FORCED_BY_SCHEMA or {"tool_choice", TOOLS_AS_TEXT} & self._quirks()
        return self._takes_schema and bool(lacks)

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
        server = self.served.server if self.served else ""
        return MORE_WINDOW.get(server, f"give the server a larger window ({MORE_WINDOW['Ollama']})")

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
        return chat.invoke(request.messages, config, **arguments)

    def arguments(self, request: Request) -> Json:
        options, provider = self._context.options, self.provider
        seed = None if options.model_seed is None else options.model_seed + self._context.seed
        settings = {"temperature": options.temperature, "top_p": options.top_p, "seed": seed}
        found: Json = settings | {"service_tier": options.service_tier}
        found = {name: found[name] for name in provider.takes}
        if provider.takes:
            found[provider.cap] = self._cap(request)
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
        return found | ({"quirks": sorted(quirks)} if self.served else {}) | request.arguments

    def lesson_in(self, failure: Failure, request: Request) -> tuple[Lessons, str] | None:
        """What to change so that a refused request may pass, and that in words."""
        # llama.cpp reports what its chat template refuses as a 500.
        is_refusal = failure.kind is Kind.REFUSED
        if not is_refusal and (failure.kind, failure.status) != (Kind.OUTAGE, 500):
            return None
        sent, known = self.arguments(request), self.lessons
        for name, quirk in QUIRKS.items() if speaks_chat(self.chat) else ():
            if name not in self._quirks() and failure.says(quirk.sign):
                return known.model_copy(update={"quirks": (*known.quirks, name)}), quirk.words
        if not is_refusal:
            return None
        if (cap := sent.get(self.provider.cap)) and failure.says(r"max.?(\w+.)?tokens"):
            named = map(int, re.findall(r"\b\d{4,6}\b", failure.message))
            if lower := [number for number in named if number < cap]:
                most = max(lower) - bool(failure.says("exclusive|less than(?! or)"))
                return known.model_copy(update={"cap": most}), f"replies are capped at {most:,}"
        names = ["stream_options"] if sent.get("stream") and speaks_chat(self.chat) else []
        for name in [*names, *sent.keys() - request.arguments.keys() - {"quirks"}]:
            subject = rf"\b{name.replace('_', '.')}(ing)?\b" + _ALSO_CALLED.get(name, "")
            if name not in known.quirks and failure.says(unwanted(subject)):
                return known.model_copy(
                    update={"quirks": (*known.quirks, name)}
                ), f"{name} is left out"
        return None

    def keep_lessons(self) -> None:
        log = self._context.log
        log.set_fact(LESSONS, log.fact(LESSONS) | {self.name: self.lessons.model_dump()})

    def limit_window(self, window: int) -> None:
        self.lessons = self.lessons.model_copy(update={"window": min(window, self.window)})

    def limit_pictures(self, limit: int) -> None:
        log, self._picture_limit = self._context.log, limit
        log.set_fact(PICTURE_LIMITS, log.fact(PICTURE_LIMITS) | {self.name: limit})
        self.say(f"takes at most {limit} pictures.")

    def has_answered(self) -> None:
        """A server that was still starting, or hadn't loaded the model, can now say more."""
        if self._ask_server and self.served and not self._answered:
            self.served = self._ask_server(
                again=bool(self.served.server) or not self.served.reached
            )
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
        if failure.status is None and failure.says("connect|not JSON"):
            remedy = f"Check {url}, and that the server is up."
        status = f"{failure.status}: " if failure.status else ""
        return f"{status}{said}. {remedy}".strip()

    def _redact(self, text: str) -> str:
        """An object made in Python has keys that no setting holds."""
        fields = vars(self.chat)
        keys = [
            value.get_secret_value() for value in fields.values() if isinstance(value, SecretStr)
        ]
        for headers in (fields.get("default_headers"), fields.get("additional_headers")):
            keys += [str(value).split(" ")[-1] for value in (headers or {}).values()]
        for key in keys:
            text = text.replace(key, "[key]") if len(key) >= SHORTEST_KEY else text
        return self._context.redact(text)

    @property
    def _takes_schema(self) -> bool:
        return speaks_chat(self.chat) and "response_format" not in self.lessons.quirks

    def _quirks(self) -> set[str]:
        lacks_tools = self.served and self.served.tools is False and speaks_chat(self.chat)
        return {*self.lessons.quirks, *([TOOLS_AS_TEXT] if lacks_tools else [])}

    @cached_property
    def _streaming(self) -> BaseChatModel:
        return self.chat.model_copy(update={"streaming": True})

    def _streams(self) -> bool:
        """An object of the user's streams only if it was made to, or must."""
        as_made = self.name.startswith("python:") and not self.provider.must_stream
        able = hasattr(self.chat, "streaming")
        return self._context.options.stream and able and not as_made

    def _cap(self, request: Request) -> int | None:
        """It must fit beside the prompt, or some servers refuse the request."""
        wanted = self._context.options.max_reply_tokens
        most = self._profile.get("max_output_tokens")
        own = getattr(self.chat, self.provider.cap, None)
        # ChatAnthropic fills its own in from the profile. Any other is the user's.
        if not wanted and (own not in (None, most) or _has_own_cap(self.chat)):
            return None
        room = self.window - request.tokens - self.window // 20
        limits = [wanted or min(self.window // 4, LARGEST_CAP), most, self.lessons.cap]
        return min(limit for limit in (*limits, max(room, SMALLEST_CAP)) if limit)

    def _choice(self, request: Request) -> Json:
        choice = request.tool_choice
        if choice in (None, "none"):
            return {"tool_choice": choice and self.provider.no_tools}
        functions = [tool["function"] for tool in request.tools if "function" in tool]
        own = next((one.get("parameters") for one in functions if one["name"] == choice), None)
        schema = request.schema or (own if self.obeys_schema_only else None)
        if schema and self._takes_schema:
            form = {"name": choice, "schema": schema}
            return {"response_format": {"type": "json_schema", "json_schema": form}}
        return {"tool_choice": choice if self.obeys_choice else None}


def _has_own_cap(chat: BaseChatModel) -> bool:
    given = (getattr(chat, name, None) or {} for name in ("model_kwargs", "extra_body"))
    return any(re.fullmatch(r"max_\w*tokens", name) for fields in given for name in fields)


def model_named(context: Context, name: str) -> Model:
    models = context.part(_models)
    return models.get(name) or models.setdefault(name, Model(context, name))


def _models(_: Context) -> dict[str, Model]:
    return {}
