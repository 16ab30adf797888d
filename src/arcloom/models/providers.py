"""From `PROVIDER:NAME` to a LangChain chat model, and all that differs between providers."""

import re
from dataclasses import dataclass, field, replace
from importlib import import_module
from threading import Lock
from typing import TYPE_CHECKING, Any, Literal, cast

from dotenv import load_dotenv
from pydantic import ValidationError

from arcloom.arena.errors import UserError
from arcloom.runtime.model_options import ModelOptions

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

SEAT = "seat"
"""The name of the model that is a person or an outside agent."""
# A long prompt may take so many time-outs to be read.
LONGEST_SILENCE = 6


@dataclass(frozen=True, slots=True)
class Provider:
    """The rules of one provider's API. The defaults are for one of which nothing is known."""

    key: str = "the API key"
    url: str = "the server's URL"
    """Where a user sets those two."""
    prices: str | None = None
    """Its id in `genai-prices`."""
    takes: tuple[str, ...] = ()
    """The settings that a request can carry, by LangChain's names for them."""
    cap: str = "max_tokens"
    no_tools: Any = "none"
    """The `tool_choice` that forbids a call."""
    can_be_forced: bool = True
    caches_when_asked: bool = False
    binds_reasoning: bool = False
    """Reasoning is signed with all that came before it, and is refused once any of that changes."""
    sees_answers: bool = False
    """A tool's answer may hold pictures."""
    must_stream: bool = False
    needs_properties: bool = False
    """A schema's object must list its properties."""


@dataclass(frozen=True, slots=True)
class Served:
    """What a server says of itself and of a model. None stands for what it doesn't say."""

    server: str = ""
    names: tuple[str, ...] = ()
    window: int | None = None
    pictures: bool | None = None
    tools: bool | None = None


_SAMPLING = ("temperature", "top_p")
OPENAI = Provider(
    "OPENAI_API_KEY", "OPENAI_BASE_URL", "openai", (*_SAMPLING, "seed", "service_tier")
)
ANTHROPIC = Provider(
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
    "anthropic",
    (*_SAMPLING, "service_tier"),
    no_tools={"type": "none"},  # LangChain takes the bare word for a tool's name.
    caches_when_asked=True,
    binds_reasoning=True,
    sees_answers=True,
    must_stream=True,  # Its SDK refuses a long request that doesn't.
)
GOOGLE = Provider(
    "GOOGLE_API_KEY",
    "GOOGLE_GEMINI_BASE_URL",
    "google",
    OPENAI.takes,
    cap="max_output_tokens",
    sees_answers=True,
    needs_properties=True,
)
_BY_CLASS = {"ChatOpenAI": OPENAI, "ChatAnthropic": ANTHROPIC, "ChatGoogleGenerativeAI": GOOGLE}
_ALWAYS_THINKS = re.compile(r"claude-[a-z]+-[5-9]")
_GOOGLE_NAMES = ("google", "gemini", "google_genai", "google-genai")


def provider_of(chat: "BaseChatModel") -> Provider:
    """By its class, so that an object of the user's gets the same treatment."""
    classes = [kind.__name__ for kind in type(chat).__mro__]
    provider = next((_BY_CLASS[name] for name in classes if name in _BY_CLASS), Provider())
    name = model_id(chat).lower()
    # Claude can't be made to call a tool while it thinks, and from version 5 it always may think.
    thinks = getattr(chat, "thinking", None) or getattr(chat, "reasoning_effort", None)
    free = "claude" in name and bool(thinks or _ALWAYS_THINKS.search(name))
    if provider is not OPENAI:
        return replace(provider, can_be_forced=not free)
    # A router, or a compatible URL, passes on the rules of whoever is behind it.
    return replace(
        OPENAI,
        takes=OPENAI.takes if speaks_chat(chat) else ANTHROPIC.takes,
        can_be_forced=not free,
        caches_when_asked=name.startswith("anthropic/"),
        binds_reasoning="claude" in name,
        sees_answers=bool(getattr(chat, "use_responses_api", False)),
        needs_properties="gemini" in name,
    )


def model_id(chat: "BaseChatModel") -> str:
    """The provider's name for it."""
    return str(getattr(chat, "model_name", None) or getattr(chat, "model", ""))


def own_url(chat: "BaseChatModel") -> str:
    """The URL of an OpenAI-compatible server, if the user gave one."""
    return getattr(chat, "openai_api_base", None) or ""


def speaks_chat(chat: "BaseChatModel") -> bool:
    """Whether it is a model of ours that speaks Chat Completions."""
    return hasattr(chat, "served") and not getattr(chat, "use_responses_api", False)


@dataclass
class Providers:
    """One for a process: its games share each model's connections."""

    openai_key: str | None = field(default=None, repr=False)
    openai_url: str | None = None
    openai_api: Literal["chat", "responses"] | None = None
    effort: str | None = None
    options: ModelOptions = field(default_factory=ModelOptions, repr=False)
    arguments: dict[str, Any] = field(default_factory=dict, repr=False)
    """More arguments for the model's constructor."""
    models: dict[str, "BaseChatModel"] = field(default_factory=dict, repr=False)

    def __post_init__(self) -> None:
        self._lock = Lock()

    def connect(self, name: str) -> "BaseChatModel":
        """Sends no request. A UserError says what is missing."""
        with self._lock:
            if name not in self.models:
                self.models[name] = self._make(name)
            return self.models[name]

    def _make(self, name: str) -> "BaseChatModel":
        provider, _, model = (part.strip() for part in name.partition(":"))
        if not provider or not model:
            raise UserError(f"Name the model as PROVIDER:NAME, such as openai:{name.strip(': ')}.")
        # Retries and time-outs are ours, because they must mind the scorecard and Ctrl-C.
        timeout = (LONGEST_SILENCE + 1) * self.options.model_timeout
        arguments: dict[str, Any] = {"model": model, "timeout": timeout, "max_retries": 0}
        provider = provider.lower()
        try:
            if provider == "openai":
                return self._openai(arguments)
            load_dotenv(".env", encoding="utf-8-sig")  # They read their keys from the environment.
            if provider == "anthropic":
                return self._anthropic(arguments)
            if provider in _GOOGLE_NAMES:
                return self._google(arguments)
            return self._other(provider, arguments)
        except UserError:
            raise
        except Exception as error:  # Each provider's package has errors of its own.
            raise UserError(f"Can't use {name}: {_problem(error)}") from None

    def _openai(self, arguments: dict[str, Any]) -> "BaseChatModel":
        from arcloom.models.openai_chat import OpenAIChat

        if not self.openai_key and not self.openai_url:
            raise UserError("Set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own.")
        api = self.openai_api or ("chat" if self.openai_url else "responses")
        chat = OpenAIChat(
            **arguments
            | {"base_url": self.openai_url, "api_key": self.openai_key or "none"}
            | {"use_responses_api": api == "responses", "reasoning_effort": self.effort}
            | self.arguments
        )
        if api == "responses":
            # The server keeps nothing, so that a resumed run sends all that it needs.
            chat.store = False
            if (chat.profile or {}).get("reasoning_output", True):
                chat.include = ["reasoning.encrypted_content"]
        return chat

    def _anthropic(self, arguments: dict[str, Any]) -> "BaseChatModel":
        make = _from_extra("anthropic", "arcloom.models.anthropic_chat").AnthropicChat
        chat = make(**arguments | {"reasoning_effort": self.effort} | self.arguments)
        if chat.thinking is None and _ALWAYS_THINKS.search(chat.model):
            chat.thinking = {"type": "adaptive", "display": "summarized"}  # Or it is silent.
        client = chat._client
        if not (client.api_key or client.auth_token or client.credentials or chat.default_headers):
            raise UserError(f"Set {ANTHROPIC.key}.")
        return cast("BaseChatModel", chat)

    def _google(self, arguments: dict[str, Any]) -> "BaseChatModel":
        make = _from_extra("google", "langchain_google_genai").ChatGoogleGenerativeAI
        # Its SDK counts attempts, and takes none to mean its default.
        arguments |= {"max_retries": 1, "reasoning_effort": self.effort}
        chat = make(**arguments | self.arguments)
        if chat.include_thoughts is None and (chat.profile or {}).get("reasoning_output"):
            chat.include_thoughts = True  # Without them, a model that thinks is silent.
        return cast("BaseChatModel", chat)

    def _other(self, provider: str, arguments: dict[str, Any]) -> "BaseChatModel":
        make = _from_extra("providers", "langchain.chat_models").init_chat_model
        options = self.options
        settings = {"temperature": options.temperature, "top_p": options.top_p}
        settings |= {"seed": options.model_seed, "max_tokens": options.max_reply_tokens}
        arguments |= {name: value for name, value in settings.items() if value is not None}
        return cast("BaseChatModel", make(model_provider=provider, **arguments | self.arguments))


def _from_extra(extra: str, module: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise UserError(f"That provider needs an extra: run `uv sync --extra {extra}`.") from error


def _problem(error: Exception) -> str:
    """One line, without the arguments that pydantic quotes, since a key is among them."""
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        return " ".join([*map(str, first["loc"]), first["msg"].removeprefix("Value error, ")])
    return str(error).partition("\n")[0]
