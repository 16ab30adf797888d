"""ChatOpenAI, made to keep an open model's reasoning, to stream cheaply and to suit odd servers."""

import json
import time
import weakref
from collections.abc import Collection, Iterator, Sequence
from contextlib import closing
from threading import Lock
from typing import Any

import httpx2
import orjson
from langchain_core.callbacks import CallbackManagerForLLMRun
from langchain_core.messages import AIMessage, BaseMessage, UsageMetadata
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_openai import ChatOpenAI
from langchain_openai.chat_models.base import _construct_lc_result_from_responses_api
from openai.types.responses import Response
from pydantic import PrivateAttr

from arcloom.models.providers import Served
from arcloom.models.wire.arguments import Json, as_object
from arcloom.models.wire.quirks import REASONING_FIELDS, adapted, applicable
from arcloom.models.wire.served import ask_server
from arcloom.models.wire.streams import REASONING_TEXTS, Completion, events_in, final_response

EXTRA_CONTENT = "extra_content"
# By default, earlier turns' reasoning is dropped, and a model is silent while it thinks.
_REASONING = {"context": "all_turns", "summary": "auto"}


class OpenAIChat(ChatOpenAI):
    disable_streaming: Any = True
    """LangChain's streaming is off, because `_generate` reads the stream itself."""
    _served: Served | None = PrivateAttr(default=None)
    _asking: Any = PrivateAttr(default_factory=Lock)
    _written: dict[int, Json] = PrivateAttr(default_factory=dict)
    """Living messages by `id`, as they are sent. A conversation repeats them in every request."""

    def served(self, *, again: bool = False) -> Served:
        """What a server of the user's says of this model. It is asked once for all games."""
        with self._asking:
            if self._served is None or (again and not self._served.window):
                own = bool(self.openai_api_base)
                self._served = ask_server(self.root_client, self.model_name) if own else Served()
            return self._served

    def body(
        self, messages: Sequence[BaseMessage], quirks: Collection[str] = (), **kwargs: Any
    ) -> Json:
        """The request, as it is sent."""
        written = self._written
        fresh = [m for m in messages if self.use_responses_api or id(m) not in written]
        body = self._get_request_payload(fresh, **kwargs)
        body |= body.pop("extra_body", None) or {}
        if "messages" not in body:
            if "reasoning.encrypted_content" in (self.include or ()):
                wanted = {name: value for name, value in _REASONING.items() if name not in quirks}
                body["reasoning"] = wanted | (body.get("reasoning") or {})
            return body
        for message, sent in zip(fresh, body["messages"], strict=True):
            written[id(message)] = _with_reasoning(sent, message.additional_kwargs)
            weakref.finalize(message, written.pop, id(message), None)
        body["messages"] = list(_in_one_turn([written[id(message)] for message in messages]))
        # Ollama knows only the older name, and OpenAI's newer models only the newer.
        if self.openai_api_base and "max_completion_tokens" in body:
            body.setdefault("max_tokens", body.pop("max_completion_tokens"))
        if body["stream"] and "stream_options" not in quirks:
            body.setdefault("stream_options", {"include_usage": True})
        return adapted(body, quirks)

    def optional(self, messages: Sequence[BaseMessage], arguments: Json) -> Json:
        """What `body` can do without, or do otherwise, by the name of the quirk for that."""
        body = self.body(messages, **arguments)
        if "messages" not in body:
            return {name: True for name in _REASONING if name in body.get("reasoning", ())}
        found = {"stream_options": True} if "stream_options" in body else {}
        found |= applicable(body)
        return {name: value for name, value in found.items() if name not in arguments["quirks"]}

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        body = self.body(messages, stop=stop, **kwargs)
        headers = {"Content-Type": "application/json", **body.pop("extra_headers", {})}
        response = self.root_client.post(
            "/chat/completions" if "messages" in body else "/responses",
            content=orjson.dumps(body),
            options={"headers": headers, "params": body.pop("extra_query", {})},
            cast_to=httpx2.Response,
            stream=True,
        )
        with closing(response), closing(_Arrivals(run_manager)) as arrived:
            events = events_in(response.iter_bytes(), arrived)
            if "messages" not in body:
                return _response_result(final_response(events, arrived))
            completion = Completion(arrived)
            completion.read(events)
        return ChatResult(generations=[ChatGeneration(message=_message(completion))])


class _Arrivals:
    """Tells the callbacks of new text, in batches: a call for each token would cost too much."""

    SECONDS = 0.1

    def __init__(self, run_manager: CallbackManagerForLLMRun | None) -> None:
        self._run_manager = run_manager
        self._text = ""
        self._due = 0.0

    def __call__(self, text: str) -> None:
        self._text += text
        if (now := time.monotonic()) >= self._due:
            self._due = now + self.SECONDS if self._text else now
            self._tell()

    def close(self) -> None:
        if self._text:
            self._tell()

    def _tell(self) -> None:
        text, self._text = self._text, ""
        if self._run_manager:
            self._run_manager.on_llm_new_token(text)


def _with_reasoning(sent: Json, kept: Json) -> Json:
    for call in sent.get("tool_calls", ()):
        if extra := kept.get(EXTRA_CONTENT, {}).get(call["id"]):
            call[EXTRA_CONTENT] = extra
    return sent | {name: kept[name] for name in REASONING_FIELDS if kept.get(name)}


def _in_one_turn(messages: list[Json]) -> Iterator[Json]:
    """Qwen's templates drop all reasoning before a user's message that lacks these tags."""
    opening, closing, has_thought = "<tool_response>\n", "\n</tool_response>", False
    for message in messages:
        content = message["content"]
        if message["role"] == "assistant" and not has_thought:
            has_thought = bool(message.keys() & REASONING_TEXTS) or "</think>" in (content or "")
        elif message["role"] == "user" and has_thought:
            if isinstance(content, str):
                content = opening + content + closing
            else:
                tags = [{"type": "text", "text": tag} for tag in (opening, closing)]
                content = [tags[0], *content, tags[1]]
            message = message | {"content": content}
        yield message


def _response_result(response: Json) -> ChatResult:
    for item in response["output"]:
        if item.get("type") == "function_call":
            given = item.get("arguments")
            if not (isinstance(given, str) and given.startswith("{")):
                item["arguments"] = json.dumps(as_object(given))
    # The response repeats the request's tools, which are slow to build as objects.
    response["tools"] = []
    return _construct_lc_result_from_responses_api(Response.construct(**response))


def _message(completion: Completion) -> AIMessage:
    texts, about = completion.texts, completion.about
    kept: Json = {name: texts[name] for name in REASONING_TEXTS if texts[name]}
    if completion.details:
        kept["reasoning_details"] = completion.details
    if extra := {call.id: call.extra for call in completion.calls if call.extra}:
        kept[EXTRA_CONTENT] = extra
    usage = about.get("usage") or {}
    told = {"model_name": about.get("model"), "service_tier": about.get("service_tier")}
    told |= {"cost": usage.get("cost"), "finish_reason": completion.finish}
    return AIMessage(
        texts["content"] or texts["refusal"],
        tool_calls=[
            {"id": call.id, "name": call.name, "args": as_object(call.arguments)}
            for call in completion.calls
        ],
        additional_kwargs=kept,
        usage_metadata=_usage(usage, about.get("timings") or {}) if usage else None,
        response_metadata={name: value for name, value in told.items() if value},
    )


def _usage(usage: Json, timings: Json) -> UsageMetadata:
    """DeepSeek has a field of its own for the cache, and so has llama.cpp."""
    details = usage.get("prompt_tokens_details") or {}
    cached = details.get("cached_tokens") or usage.get("prompt_cache_hit_tokens")
    sent = int(usage.get("prompt_tokens") or usage.get("input_tokens") or 0)
    output = int(usage.get("completion_tokens") or usage.get("output_tokens") or 0)
    return UsageMetadata(
        input_tokens=sent,
        output_tokens=output,
        total_tokens=int(usage.get("total_tokens") or sent + output),
        input_token_details={
            "cache_read": int(cached or timings.get("cache_n") or 0),
            "cache_creation": int(details.get("cache_write_tokens") or 0),
        },
    )
