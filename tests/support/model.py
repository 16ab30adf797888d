"""A scripted OpenAI-compatible server on loopback, for Chat Completions and Responses.

A script is a function from the request's JSON to a reply. It proves plumbing, never skill.
"""

import itertools
import json
import re
import sys
import threading
import time
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_ids = itertools.count()


@dataclass
class Answer:
    """`calls` are (name, arguments); arguments that are text are sent as they are."""

    text: str | None = None
    calls: list = field(default_factory=list)
    extra: dict = field(default_factory=dict)
    finish: str | None = None


@dataclass
class Error:
    status: int
    message: str
    details: dict = field(default_factory=dict)
    headers: dict = field(default_factory=dict)


@dataclass
class Raw:
    """A body that is sent as it is: JSON, or a list of events. A number among those is a pause."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


def call(tool, /, **arguments):
    return Answer(calls=[(tool, arguments)])


def steps_of(actions):
    return [{"action": a.name} | ({} if a.x is None else {"x": a.x, "y": a.y}) for a in actions]


def act(*actions, **more):
    return call("act", steps=steps_of(actions), allow_noops=True, **more)


def in_order(*replies, then=None):
    """A script that gives these replies, and afterwards follows the script `then`."""
    queue = list(replies)
    return lambda request: queue.pop(0) if queue else (then or out_of_script)(request)


def out_of_script(request):
    return Error(400, "The script has ended.")


def following(actions, batch=200):
    """A script that plays `actions`, from the step that the last status line names."""

    def script(request):
        if not offers(request, "act"):
            return Answer("Nothing to add.")
        step = current_step(request)
        if step >= len(actions) or "You have won the game" in texts(request)[-1]:
            return Answer("Done.")
        return act(*actions[step : step + batch])

    return script


def offers(request, tool):
    names = [t.get("name") or t["function"]["name"] for t in request.get("tools", [])]
    return tool in names and request.get("tool_choice") != "none"


def current_step(request):
    for text in reversed(texts(request)):
        if found := re.findall(r"^Step (\d+)\. Level", text, re.MULTILINE):
            return int(found[-1])
    raise AssertionError("The request has no status line.")


def messages(request):
    return request.get("messages") or request["input"]


def texts(request):
    """The text of each message. One that only carries the pictures of an answer is left out."""
    contents = [
        message.get("content") or message.get("output") or "" for message in messages(request)
    ]
    found = []
    for content in contents:
        text = content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
        text = text.removeprefix("<tool_response>\n").removesuffix("\n</tool_response>")
        if text or isinstance(content, str):
            found.append(text)
    return found


def count_pictures(request):
    return json.dumps(request).count("data:image/png")


@dataclass
class ModelServer:
    script: object
    dialect: object
    latency: float = 0.0
    keep: bool = True
    url: str = ""
    requests: list = field(default_factory=list)
    headers: list = field(default_factory=list)
    pages: dict = field(default_factory=dict)
    """What it answers, by path, to questions about itself."""

    @property
    def env(self):
        return {"OPENAI_BASE_URL": self.url, "ARCLOOM_MODEL": "openai:scripted"}

    @property
    def settings(self):
        return {"openai_base_url": self.url, "model": "openai:scripted"}


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        page = self.server.model.pages.get(self.path.partition("?")[0])
        self._send(Raw(page) if page else Raw({"error": "There is no such page."}, 404))

    def do_POST(self):
        model = self.server.model
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        if self.path in model.pages:
            return self.do_GET()
        if model.keep:
            model.requests.append(request)
            model.headers.append(dict(self.headers))
        raw = model.dialect(self.path, request, model.script)
        time.sleep(model.latency)
        return self._send(raw)

    def _send(self, raw):
        self.send_response(raw.status)
        for name, value in raw.headers.items():
            self.send_header(name, value)
        if isinstance(raw.body, list):
            return self._stream(raw.body)
        payload = (raw.body if isinstance(raw.body, str) else json.dumps(raw.body)).encode()
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(payload)))
        self.end_headers()
        return self.wfile.write(payload)

    def _stream(self, events):
        self.send_header("Content-Type", "text/event-stream")
        self.send_header("Transfer-Encoding", "chunked")
        self.end_headers()
        for event in events:
            if isinstance(event, float):
                time.sleep(event)
                continue
            if isinstance(event, dict):
                name = f"event: {event['type']}\n" if "type" in event else ""
                event = f"{name}data: {json.dumps(event)}"
            data = f"{event}\n\n".encode()
            self.wfile.write(b"%x\r\n%b\r\n" % (len(data), data))
        self.wfile.write(b"0\r\n\r\n")

    def log_message(self, *_):
        pass


class _Server(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, request, client_address):
        """A client that was killed or timed out is no fault of the script's."""
        if not isinstance(sys.exception(), ConnectionError):
            super().handle_error(request, client_address)


@contextmanager
def model_server(script, latency=0.0, keep=True, dialect=None):
    """With `keep`, `.requests` holds every request's JSON. `dialect` turns a script into a Raw."""
    model = ModelServer(script, dialect or in_openais_form, latency, keep)

    with _Server(("127.0.0.1", 0), _Handler) as server:
        server.model = model
        model.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()


def in_openais_form(path, request, script):
    reply = script(request)
    if isinstance(reply, Raw):
        return reply
    if isinstance(reply, Error):
        body = {"error": {"message": reply.message, **reply.details}}
        return Raw(body, reply.status, reply.headers)
    if path.endswith("responses"):
        whole = _response(reply, count_tokens(request))
        return Raw(_response_events(whole) if request.get("stream") else whole)
    whole = completion(reply, count_tokens(request))
    return Raw(chunks(whole) if request.get("stream") else whole)


def pieces(text, size=4):
    """About a token each."""
    return [text[start : start + size] for start in range(0, len(text or ""), size)]


def chunks(whole):
    """A completion as a server streams it."""
    (choice,) = whole["choices"]
    message = dict(choice["message"])
    deltas, calls = [{"role": message.pop("role")}], message.pop("tool_calls")
    for name, value in reversed(message.items()):
        deltas += [
            {name: piece} for piece in (pieces(value) if isinstance(value, str) else [value])
        ]
    for index, made in enumerate(calls):
        opening = made | {"function": made["function"] | {"arguments": ""}}
        rest = [{"function": {"arguments": p}} for p in pieces(made["function"]["arguments"])]
        deltas += [{"tool_calls": [{"index": index} | part]} for part in (opening, *rest)]
    head = {"id": "scripted", "object": "chat.completion.chunk", "model": "scripted", "created": 0}
    events = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    events.append(
        {"choices": [{"index": 0, "delta": {}, "finish_reason": choice["finish_reason"]}]}
    )
    events.append({"choices": [], "usage": whole.get("usage")})
    return [*(head | event for event in events), "data: [DONE]"]


def _response_events(whole):
    begun = whole | {"status": "in_progress", "output": [], "usage": None}
    events = [{"type": "response.created", "response": begun}]
    for index, item in enumerate(whole["output"]):
        about = {"output_index": index, "item_id": item["id"]}
        for piece in pieces(item.get("arguments")):
            events.append(
                {"type": "response.function_call_arguments.delta", "delta": piece, **about}
            )
        events.append({"type": "response.output_item.done", "item": item, **about})
    return [*events, {"type": f"response.{whole['status']}", "response": whole}]


def count_tokens(request):
    """Three characters a token, and 400 tokens a picture."""
    written = sum(map(len, texts(request))) + len(json.dumps(request.get("tools", "")))
    calls = sum(len(json.dumps(message.get("tool_calls", ""))) for message in messages(request))
    return (written + calls) // 3 + 400 * count_pictures(request)


def _calls(reply):
    return [
        (f"call_{next(_ids)}", name, given if isinstance(given, str) else json.dumps(given))
        for name, given in reply.calls
    ]


def completion(reply, tokens):
    calls = [
        {"id": id_, "type": "function", "function": {"name": name, "arguments": arguments}}
        for id_, name, arguments in _calls(reply)
    ]
    message = {"role": "assistant", "content": reply.text, **reply.extra}
    finish = reply.finish or ("tool_calls" if calls else "stop")
    usage = {"prompt_tokens": tokens, "completion_tokens": 20, "total_tokens": tokens + 20}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "model": "scripted",
        "created": 0,
        "choices": [
            {"index": 0, "message": message | {"tool_calls": calls}, "finish_reason": finish}
        ],
        "usage": usage | {"prompt_tokens_details": {"cached_tokens": tokens // 2}},
    }


def _response(reply, tokens):
    number = next(_ids)
    secret = {"id": f"rs_{number}", "encrypted_content": f"sealed-{number}"}
    output = [{"type": "reasoning", "summary": [], **secret}]
    if reply.text:
        content = [{"type": "output_text", "text": reply.text, "annotations": []}]
        output.append(
            {"type": "message", "id": f"msg_{number}", "role": "assistant", "content": content}
        )
    for id_, name, arguments in _calls(reply):
        named = {"id": f"fc_{id_}", "call_id": id_, "name": name, "arguments": arguments}
        output.append({"type": "function_call", **named})
    usage = {"input_tokens": tokens, "output_tokens": 20, "total_tokens": tokens + 20}
    return {
        "id": f"resp_{number}",
        "object": "response",
        "model": "scripted",
        "created_at": 0,
        "status": "incomplete" if reply.finish == "length" else "completed",
        "incomplete_details": {"reason": "max_output_tokens"} if reply.finish == "length" else None,
        "output": output,
        "usage": usage | {"input_tokens_details": {"cached_tokens": tokens // 2}},
    }
