"""Anthropic's Messages API, with the rules of its newest models."""

import itertools
import json
import re
from dataclasses import dataclass, field

from tests.support.model import pieces
from tests.support.providers.rules import Provider, chat_form, digest, require

THOUGHT = "I weigh the board."
_ids = itertools.count()


def blocks(message):
    content = message["content"]
    return [{"type": "text", "text": content}] if isinstance(content, str) else content


def unfolded(message):
    """Its blocks, with those of each tool's answer in that answer's place."""
    return [
        inner
        for block in blocks(message)
        for inner in (blocks(block) if block["type"] == "tool_result" else [block])
    ]


def of_type(message, kind):
    return [block for block in blocks(message) if block["type"] == kind]


def prefixes(request):
    """A digest of all that comes before each message, and then of the whole."""
    found = [digest(request["model"], request.get("system"), request.get("tools"))]
    for message in request["messages"]:
        found.append(digest(found[-1], blocks(message)))
    return found


@dataclass
class Anthropic(Provider):
    cache: dict = field(default_factory=dict)

    def environment(self, url):
        return {"ANTHROPIC_BASE_URL": url.removesuffix("/v1"), "ANTHROPIC_API_KEY": "sk-ant-test"}

    def check(self, path, request):
        messages = request["messages"]
        require(0 < request["max_tokens"] <= 128_000, "max_tokens: out of range")
        require(not {"temperature", "seed"} & request.keys(), "`temperature` is deprecated")
        choice = request.get("tool_choice", {"type": "auto"})["type"]
        require(choice in ("auto", "none"), f'tool_choice: type "{choice}" is not supported')
        require(messages[0]["role"] == messages[-1]["role"] == "user", "prefill is not supported")
        require(len(self.plain(request)["pictures"]) <= 100, "too much media")
        ids = [block["id"] for message in messages for block in of_type(message, "tool_use")]
        require(len(ids) == len(set(ids)), "`tool_use` ids must be unique")
        require(all(re.fullmatch(r"[\w-]+", id_) for id_ in ids), "tool_use.id: bad pattern")
        asked = []
        for message, prefix in zip(messages, prefixes(request), strict=False):
            require(blocks(message), "all messages must have non-empty content")
            require(all(b["text"].strip() for b in of_type(message, "text")), "empty text block")
            first = [block.get("tool_use_id") for block in blocks(message)[: len(asked)]]
            answers = len(of_type(message, "tool_result"))
            require(set(first) == set(asked) and answers == len(asked), "unmatched `tool_result`")
            for block in of_type(message, "tool_result"):
                has_picture = of_type(block, "image")
                require(not (has_picture and block.get("is_error")), "an error must be text")
            asked = [block["id"] for block in of_type(message, "tool_use")]
            for block in of_type(message, "thinking"):
                sound = block.get("signature") == digest(prefix, block["thinking"])
                require(sound, "Invalid `signature` in `thinking` block")
            kinds = {block["type"] for block in blocks(message)}
            require(kinds <= {"text", "image", "thinking", "tool_use", "tool_result"}, str(kinds))

    def plain(self, request):
        every = [block for message in request["messages"] for block in unfolded(message)]
        texts = [str(b.get("text") or b.get("input") or "") for b in every]
        choice = request.get("tool_choice", {}).get("type")
        pictures = sum(block["type"] == "image" for block in every)
        texts = [str(request.get("system")), *filter(None, texts)]
        return chat_form(texts, pictures, request.get("tools", []), choice)

    def too_long(self, tokens):
        return f"prompt is too long: {tokens} tokens > {self.window} maximum"

    def error(self, status, message):
        return {"type": "error", "error": {"type": "invalid_request_error", "message": message}}

    def answer(self, path, request, reply, tokens):
        known = prefixes(request)
        read = written = 0
        if "cache_control" in request:
            read = max(self.cache.get(prefix, 0) for prefix in known)
            self.cache[known[-1]], written = tokens, tokens - read
        usage = {"input_tokens": tokens - read - written, "output_tokens": 20}
        usage |= {"cache_read_input_tokens": read, "cache_creation_input_tokens": written}
        thought = [{"type": "thinking_delta", "thinking": piece} for piece in pieces(THOUGHT)]
        thought.append({"type": "signature_delta", "signature": digest(known[-1], THOUGHT)})
        content = [({"type": "thinking", "thinking": "", "signature": ""}, thought)]
        if reply.text:
            words = [{"type": "text_delta", "text": piece} for piece in pieces(reply.text)]
            content.append(({"type": "text", "text": ""}, words))
        for name, arguments in reply.calls:
            written = pieces(json.dumps(arguments), 16)
            call = {"type": "tool_use", "id": f"toolu_{next(_ids)}", "name": name, "input": {}}
            content.append(
                (call, [{"type": "input_json_delta", "partial_json": p} for p in written])
            )
        message = {"id": "msg_1", "type": "message", "role": "assistant", "content": []}
        message |= {"model": request["model"], "usage": usage | {"output_tokens": 1}}
        events = [{"type": "message_start", "message": message}]
        for index, (block, deltas) in enumerate(content):
            events.append({"type": "content_block_start", "index": index, "content_block": block})
            events += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
            events.append({"type": "content_block_stop", "index": index})
        stop = reply.finish or ("tool_use" if reply.calls else "end_turn")
        events.append({"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage})
        return [*events, {"type": "message_stop"}]
