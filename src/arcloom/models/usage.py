"""Counts a call's tokens and dollars, by the server's word or else by an estimate."""

import time
from dataclasses import replace
from typing import Any

from langchain_core.messages import AIMessage

from arcloom.log.events import ModelCall
from arcloom.models.model import Model, Request
from arcloom.models.prices import Tokens, cost_of
from arcloom.models.repair import UNPARSED, is_cut_off, reading_of
from arcloom.models.size import CHARACTERS_PER_TOKEN
from arcloom.models.waiting import Pulse
from arcloom.runtime.context import Context


def model_call(
    context: Context, model: Model, request: Request, reply: AIMessage, pulse: Pulse
) -> ModelCall:
    options, about = context.options, reply.response_metadata
    used = _reported(reply)
    if estimated := not (used.sent and used.output):
        used = _estimated(used, request, reply)
        is_whole = about.get("finish_reason") != UNPARSED and not is_cut_off(reply)
        if (is_whole and not model.name.startswith("python:")) or context.budget.max_cost:
            model.say("doesn't report its usage in full, so its tokens and cost are estimates.")
    used = replace(used, tier=about.get("service_tier") or options.service_tier)
    billed = about.get("cost")  # OpenRouter says what it charged.
    is_billed = isinstance(billed, float) and options.price_input is options.price_output is None
    return ModelCall(
        role=request.role,
        model=model.name,
        input_tokens=used.sent,
        cached_tokens=used.cached,
        cache_write_tokens=used.written,
        output_tokens=used.output,
        estimated=estimated,
        cost=billed if is_billed else cost_of(model.name, model.chat, options, used),
        seconds=round(time.monotonic() - pulse.started, 3),
        first_token_seconds=pulse.first_text and round(pulse.first_text - pulse.started, 3),
        node=context.node,
        tool_choice=request.tool_choice,
        pictures=request.pictures,
        pictures_in_answers=model.sees_answers,
    )


def _reported(reply: AIMessage) -> Tokens:
    usage: dict[str, Any] = dict(reply.usage_metadata or {})
    details = usage.get("input_token_details", {})

    def summed(*endings: str) -> int:
        """Under a service tier, LangChain puts its name before each of these."""
        return sum(count or 0 for name, count in details.items() if name.endswith(endings))

    sent, output = usage.get("input_tokens", 0), usage.get("output_tokens", 0)
    if sent:  # Some servers leave the reasoning out of the output, but not out of the total.
        output = max(output, usage.get("total_tokens", 0) - sent)
    cached = min(summed("cache_read"), sent)
    written = summed("cache_creation") or summed("5m_input_tokens", "1h_input_tokens")
    written = min(written, sent - cached)
    return Tokens(sent, output, cached, written, min(summed("1h_input_tokens"), written))


def _estimated(used: Tokens, request: Request, reply: AIMessage) -> Tokens:
    output = used.output or len(reading_of(reply).words) // CHARACTERS_PER_TOKEN + 1
    total = reply.usage_metadata["total_tokens"] if reply.usage_metadata else 0
    if used.sent or total <= used.output:
        return replace(used, sent=used.sent or request.tokens, output=output)
    output = min(output, total)
    return replace(used, sent=total - output, output=output)
