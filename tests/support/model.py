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
    """The text of each message."""
    contents = [
        message.get("content") or message.get("output") or "" for message in messages(request)
    ]
    return [
        content if isinstance(content, str) else "".join(p.get("text", "") for p in content)
        for content in contents
    ]


def count_pictures(request):
    return json.dumps(request).count("data:image/png")


@dataclass
class ModelServer:
    script: object
    latency: float = 0.0
    keep: bool = True
    url: str = ""
    requests: list = field(default_factory=list)
    headers: list = field(default_factory=list)

    @property
    def env(self):
        return {"OPENAI_BASE_URL": self.url, "ARCLOOM_MODEL": "openai:scripted"}

    @property
    def settings(self):
        return {"openai_base_url": self.url, "model": "openai:scripted"}


@contextmanager
def model_server(script, latency=0.0, keep=True):
    """With `keep`, `.requests` holds every request's JSON."""
    model = ModelServer(script, latency, keep)

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            request = json.loads(body)
            if model.keep:
                model.requests.append(request)
                model.headers.append(dict(self.headers))
            reply = model.script(request)
            time.sleep(model.latency)
            if isinstance(reply, Error):
                status, sent = reply.status, {"error": {"message": reply.message, **reply.details}}
            else:
                form = _response if self.path.endswith("responses") else _completion
                status, sent = 200, form(reply, count_tokens(request))
            payload = json.dumps(sent).encode()
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(payload)))
            self.end_headers()
            self.wfile.write(payload)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

        def handle_error(self, request, client_address):
            """A client that was killed or timed out is no fault of the script's."""
            if not isinstance(sys.exception(), ConnectionError):
                super().handle_error(request, client_address)

    with Server(("127.0.0.1", 0), Handler) as server:
        model.url = f"http://127.0.0.1:{server.server_port}/v1"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield model
        finally:
            server.shutdown()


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


def _completion(reply, tokens):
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
        "status": "completed",
        "output": output,
        "usage": usage | {"input_tokens_details": {"cached_tokens": tokens // 2}},
    }
