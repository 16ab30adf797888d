"""Folds a server's events into one reply.

The SDK and LangChain build several objects for each token, which would cost more than a whole turn.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

import orjson

from arcloom.models.failures import ServerError
from arcloom.models.wire.arguments import Json

# vLLM and Ollama use the first, llama.cpp and older vLLM the second.
REASONING_TEXTS = ("reasoning", "reasoning_content")
# A reply whose last so many characters repeat one passage won't stop by itself. A board of one
# colour, written out, is shorter.
LOOP_CHARACTERS = 6_000
LONGEST_PASSAGE = 1_000


def events_in(pieces: Iterable[bytes], arrived: Callable[[str], None]) -> Iterator[Json]:
    """Server-sent events, or the one JSON body of a server that doesn't stream."""
    rest, other, streamed = b"", [], False
    for piece in pieces:
        *lines, rest = (rest + piece).split(b"\n")
        for line in lines:
            if not line:
                continue
            if line.startswith((b"data:", b"error:")):
                streamed = True
                yield _event(line)
            elif line.startswith(b":"):
                arrived("")
            elif not streamed:
                other.append(line)
    if rest.startswith((b"data:", b"error:")):
        yield _event(rest)
    elif not streamed:
        yield _loaded(b"\n".join([*other, rest]))


def _event(line: bytes) -> Json:
    kind, _, data = line.partition(b":")
    if (data := data.strip()) in (b"", b"[DONE]"):
        return {"done": bool(data)}
    return {"error": _loaded(data)} if kind == b"error" else _loaded(data)


def _loaded(data: bytes) -> Json:
    try:
        found = orjson.loads(data)
    except ValueError:
        try:  # This one takes half a surrogate pair, and bytes that aren't UTF-8.
            found = json.loads(data.decode(errors="replace"), strict=False)
        except ValueError:
            found = None
    if isinstance(found, list) and len(found) == 1:
        (found,) = found
    if not isinstance(found, dict):
        raise ConnectionError(f"The server's reply is not JSON: {data.decode(errors='replace')}")
    return found


def _raise_error_in(event: Json) -> None:
    if error := event.get("error"):
        raise ServerError(error, event.get("code") or event.get("status"))
    if "error" in (event.get("object"), event.get("type")) or "detail" in event:
        raise ServerError(event)


def final_response(events: Iterable[Json], arrived: Callable[[str], None]) -> Json:
    """The Responses API ends its stream with the whole reply."""
    items, final = [], None
    for event in events:
        if isinstance(delta := event.get("delta"), str):
            arrived(delta)
            continue
        response = event.get("response") or event
        _raise_error_in(response)
        if event.get("type") == "response.output_item.done":
            items.append(event["item"])
        if response.get("status") in ("completed", "incomplete"):
            final = response | {"output": response.get("output") or items}
        arrived("")
    if final is None:
        raise ConnectionError("The reply broke off before its end.")
    return final


@dataclass
class StreamedCall:
    index: Any
    id: str = ""
    name: str = ""
    arguments: str = ""
    extra: Any = None
    """Gemini's signature, which must be sent back."""


@dataclass
class Completion:
    """A reply over Chat Completions."""

    arrived: Callable[[str], None]
    texts: dict[str, str] = field(default_factory=lambda: defaultdict(str))
    details: list[Json] = field(default_factory=list)
    """OpenRouter's form of the reasoning, with its signatures."""
    calls: list[StreamedCall] = field(default_factory=list)
    finish: str = ""
    about: Json = field(default_factory=dict)
    """The newest event that held the usage."""
    _unchecked: int = 0

    def read(self, events: Iterable[Json]) -> None:
        ended = answered = False
        for event in events:
            _raise_error_in(event)
            if event.get("usage"):
                self.about = event
            for choice in (event.get("choices") or ())[:1]:
                answered = True
                _raise_error_in(choice)
                self._add(choice.get("delta") or choice.get("message") or {})
                self.finish = choice.get("finish_reason") or self.finish
                ended |= "message" in choice
            ended |= bool(event.get("done"))
            if self._unchecked > LONGEST_PASSAGE and self._loops():
                self.finish = "length"
                return
        if not answered:
            raise ConnectionError("The server's reply holds no message.")
        if self.finish in ("error", "abort") or not (self.finish or ended):
            raise ConnectionError("The reply broke off before its end.")

    def _add(self, delta: Json) -> None:
        new = ""
        for name, value in delta.items():
            if not value:
                continue
            if name == "content" and isinstance(value, list):
                self._add_parts(value)
            elif name in ("content", "refusal", *REASONING_TEXTS) and isinstance(value, str):
                self.texts[name] += (new := value)
            elif name == "tool_calls":
                for call in value:
                    new = self._add_call(call, whole="index" not in call and len(value) > 1)
            elif name == "function_call":
                new = self._add_call({"function": value}, whole=False)
            elif name == "reasoning_details":
                for detail in value:
                    self._add_detail(detail)
        self._unchecked += len(new)
        self.arrived(new)

    def _add_parts(self, parts: list[Json], name: str = "content") -> None:
        """Mistral sends a list of parts, and its reasoning as a list within that."""
        for part in parts:
            if isinstance(thinking := part.get("thinking"), list):
                self._add_parts(thinking, "reasoning_content")
            else:
                self._add({"reasoning_content": thinking} | {name: part.get("text")})

    def _add_call(self, delta: Json, *, whole: bool) -> str:
        """Servers omit the index, give one index to every call, and repeat the id and the name."""
        function = delta.get("function") or delta
        id_, name = str(delta.get("id") or ""), str(function.get("name") or "")
        given = function.get("arguments")
        piece = given if isinstance(given, str) else "" if given is None else json.dumps(given)
        index = delta.get("index")
        call = next((c for c in self.calls[::-1] if index is None or c.index == index), None)
        if call and name and call.name:
            is_another = (id_ and id_ != call.id) or (piece and _is_whole(call.arguments))
            call = None if whole or is_another else call
        if call is None:
            self.calls.append(call := StreamedCall(index))
        call.id = call.id or id_
        call.name += "" if name == call.name else name
        call.arguments = piece if call.arguments == "{}" and piece else call.arguments + piece
        call.extra = call.extra or delta.get("extra_content")
        return piece

    def _add_detail(self, detail: Json) -> None:
        last = self.details[-1] if self.details else {}
        same = all(last.get(key) == detail.get(key) for key in ("type", "index"))
        if not last or not same or "data" in detail:
            self.details.append(dict(detail))
            return
        for key, value in detail.items():
            if value:
                last[key] = (last.get(key) or "") + value if key in ("text", "summary") else value

    def _loops(self) -> bool:
        self._unchecked = 0
        for text in (*self.texts.values(), *(call.arguments for call in self.calls[-1:])):
            tail = text[-LOOP_CHARACTERS:]
            period = tail.find(tail[:LONGEST_PASSAGE], 1, 2 * LONGEST_PASSAGE)
            is_call = text.startswith("{")  # A long batch repeats itself too.
            if len(tail) == LOOP_CHARACTERS and period > 0 and tail[period:] == tail[:-period]:
                return not is_call or '"' not in tail
        return False


def _is_whole(arguments: str) -> bool:
    try:
        return bool(json.loads(arguments))
    except (ValueError, RecursionError):
        return False
