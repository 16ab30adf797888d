"""Asks an OpenAI-compatible server what it knows of a model. No model runs for this."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from openai import APIConnectionError, APIError, OpenAI

from arcloom.models.providers import Served
from arcloom.models.wire.arguments import Json

SECONDS = 5.0
_WINDOW_FIELDS = ("max_model_len", "context_length", "context_window", "max_context_length")
_OWNERS = {"vllm": "vLLM", "llamacpp": "llama.cpp", "sglang": "SGLang"}


def ask_server(client: OpenAI, model: str) -> Served:
    client = client.with_options(timeout=SECONDS, max_retries=0)
    root = str(client.base_url).rstrip("/").removesuffix("/v1")
    served = Served()
    # Any server may be behind this URL, and what it can't tell is learnt from its replies.
    with suppress(APIConnectionError, LookupError, TypeError, AttributeError, ValueError):
        listed = _get(client, "/models").get("data") or []
        entry: Json = next((one for one in listed if _is_named(one["id"], model)), {})
        window = next((int(entry[name]) for name in _WINDOW_FIELDS if entry.get(name)), None)
        inputs = (entry.get("architecture") or {}).get("input_modalities")
        server = _OWNERS.get(listed[0].get("owned_by"), "") if listed else ""
        names = tuple(one["id"] for one in listed)
        served = Served(server, names, window, "image" in inputs if inputs else None)
        if server == "llama.cpp":
            served = _llama_cpp(served, _get(client, f"{root}/props", model=model))
        elif not window and "models" in (loaded := _get(client, f"{root}/api/ps")):
            served = replace(served, server="Ollama")
            with suppress(APIError):
                shown = client.post(f"{root}/api/show", body={"model": model}, cast_to=object)
                served = _ollama(served, model, loaded, shown)
    return served


def _llama_cpp(served: Served, props: Json) -> Served:
    return replace(
        served,
        window=props["default_generation_settings"]["n_ctx"] or None,
        pictures=props.get("modalities", {}).get("vision"),
        tools=props.get("chat_template_caps", {}).get("supports_tool_calls"),
    )


def _ollama(served: Served, model: str, loaded: Json, shown: Any) -> Served:
    """Only a loaded model has a window: Ollama chooses it by the memory that is free."""
    windows = [m.get("context_length") for m in loaded["models"] if _is_named(m["name"], model)]
    served = replace(served, window=next(iter(windows), None))
    if able := shown.get("capabilities"):
        return replace(served, pictures="vision" in able, tools="tools" in able)
    return served


def _is_named(listed: str, model: str) -> bool:
    return listed.lower().removesuffix(":latest") == model.lower().removesuffix(":latest")


def _get(client: OpenAI, path: str, **query: str) -> Json:
    try:
        found = client.get(path, cast_to=object, options={"params": query})
    except APIConnectionError:
        raise
    except APIError:
        return {}
    return found if isinstance(found, dict) else {}
