"""ChatOpenAI, made to keep an open model's reasoning and to send long conversations cheaply."""

from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.outputs import ChatResult
from langchain_openai import ChatOpenAI

# vLLM and Ollama use the first, llama.cpp and older vLLM the second, OpenRouter the third too.
REASONING_FIELDS = ("reasoning", "reasoning_content", "reasoning_details")


class OpenAIChat(ChatOpenAI):
    def _create_chat_result(
        self, response: Any, generation_info: dict[str, Any] | None = None
    ) -> ChatResult:
        for call in (
            call for choice in response.choices for call in choice.message.tool_calls or ()
        ):
            # LangChain raises on JSON that isn't an object. Spoilt, it counts as an invalid call.
            if not (call.function.arguments or "{").lstrip().startswith("{"):
                call.function.arguments = f"not an object: {call.function.arguments}"
        result = super()._create_chat_result(response, generation_info)
        for generation, choice in zip(result.generations, response.choices, strict=True):
            generation.message.additional_kwargs |= _reasoning(choice.message.model_extra or {})
        return result

    def _get_request_payload(
        self, input_: LanguageModelInput, *, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        messages = self._convert_input(input_).to_messages()
        payload = super()._get_request_payload(messages, stop=stop, **kwargs)
        if "messages" in payload:
            for message, sent in zip(messages, payload["messages"], strict=True):
                sent |= _reasoning(message.additional_kwargs)
        # The SDK walks its typed arguments at great cost, and sends `extra_body` as it is.
        bulky = {name: payload[name] for name in ("messages", "input", "tools") if name in payload}
        extra = (payload.get("extra_body") or {}) | bulky
        return payload | {name: [] for name in bulky} | {"extra_body": extra}


def _reasoning(fields: dict[str, Any]) -> dict[str, Any]:
    return {name: fields[name] for name in REASONING_FIELDS if fields.get(name)}
