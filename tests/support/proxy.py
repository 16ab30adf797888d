"""A loopback proxy that stands between a client and the toolkit's server, and misbehaves."""

import json
import random
import threading
import time
from bisect import bisect_left
from collections import deque
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from enum import Enum
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import urlsplit

BURST_LENGTH = 3


class Fault(Enum):
    NONE = "passed on"
    THROTTLE = "429, not passed on"
    REFUSE = "400, not passed on"
    BURST = "400 for this command and the next two, of whatever game"
    ERROR = "500, not passed on"
    ERROR_AFTER = "passed on, then 500"
    DROP = "passed on, then the connection closes with no reply"
    GARBLE = "passed on, then half of the reply"
    FORGET = "passed on, and the reply has another guid"
    EXPIRE = "the card is closed, then the command is passed on"


CANNED = {
    Fault.THROTTLE: (429, {"error": "RATE_LIMIT_EXCEEDED"}),
    Fault.REFUSE: (400, {"error": "SERVER_ERROR", "message": "game not found"}),
    Fault.ERROR: (500, {"error": "SERVER_ERROR"}),
}


@dataclass
class Request:
    """`at` is time.monotonic(). `status` is the real server's, and None if it never got this.

    `cookie` is "fresh", "stale" (this game's, but not its latest) or "wrong" (refused with 400).
    """

    at: float
    path: str
    body: dict
    fault: Fault = Fault.NONE
    cookie: str = "fresh"
    status: int | None = None

    @property
    def is_command(self):
        return self.path.startswith("/api/cmd/")


class FaultProxy:
    """Faults strike game commands: first those in `script`, in order, then by chance at `rates`.

    Every reply sets a new AWSALB cookie, and a command must bring one of its own game's.
    """

    def __init__(self, upstream, script=(), rates=None, seed=0):
        self.url = None
        self.script = deque(script)
        self.rates = dict(rates or {})
        self.requests: list[Request] = []
        self._upstream = urlsplit(upstream).netloc
        self._random = random.Random(seed)
        self._lock = threading.Lock()
        self._serials = count()
        self._cookies = {}  # By guid, the newest last.
        self._cards = {}  # The key of each.

    @property
    def applied(self):
        """The commands that the real server accepted, opening RESETs included."""
        return [sent for sent in self.requests if sent.is_command and sent.status == 200]

    def busiest(self, window=60.0):
        """The most requests that arrived within any `window` seconds."""
        return busiest([request.at for request in self.requests], window)

    def expire(self):
        """Close every card behind the client's back, as 15 idle minutes would."""
        for card_id, key in list(self._cards.items()):
            self._forward("/api/scorecard/close", json.dumps({"card_id": card_id}), key)

    def answer(self, path, headers, content):
        """The status, body and new cookie; None to hang up."""
        request = self._receive(path, headers, content)
        if request.cookie == "wrong":
            return _canned(Fault.REFUSE)
        if request.fault in CANNED:
            return _canned(request.fault)
        if request.fault == Fault.EXPIRE:
            self.expire()
        request.status, body = self._forward(path, content, headers["X-API-Key"])
        reply = json.loads(body) if request.status == 200 and content else {}
        if path == "/api/scorecard/open" and reply:
            self._cards[reply["card_id"]] = headers["X-API-Key"]
        match request.fault:
            case Fault.DROP:
                return None
            case Fault.ERROR_AFTER:
                return _canned(Fault.ERROR)
            case Fault.GARBLE:
                body = body[: len(body) // 2]
            case Fault.FORGET:
                body = json.dumps(reply | {"guid": "another"}).encode()
        cookie = f"backend{next(self._serials)}"
        self._cookies.setdefault(reply.get("guid") or request.body.get("guid"), []).append(cookie)
        return request.status, body, cookie

    def _receive(self, path, headers, content):
        request = Request(time.monotonic(), path, json.loads(content or "{}"))
        with self._lock:
            self.requests.append(request)
            if guid := request.body.get("guid"):
                brought = SimpleCookie(headers["Cookie"] or "").get("AWSALB")
                issued = self._cookies.get(guid, [])
                if brought is None or brought.value not in issued:
                    request.cookie = "wrong"
                elif brought.value != issued[-1]:
                    request.cookie = "stale"
            if request.is_command:
                request.fault = self._next_fault()
        return request

    def _next_fault(self):
        if self.script:
            fault = self.script.popleft()
        else:
            weights = [*self.rates.values(), 1 - sum(self.rates.values())]
            [fault] = self._random.choices([*self.rates, Fault.NONE], weights)
        if fault == Fault.BURST:
            self.script.extendleft([Fault.REFUSE] * (BURST_LENGTH - 1))
            return Fault.REFUSE
        return fault

    def _forward(self, path, content, key):
        headers = {"Content-Type": "application/json"} | ({"X-API-Key": key} if key else {})
        connection = HTTPConnection(self._upstream)
        try:
            connection.request("POST" if content else "GET", path, content or None, headers)
            reply = connection.getresponse()
            return reply.status, reply.read()
        finally:
            connection.close()


def _canned(fault):
    status, body = CANNED[fault]
    return status, json.dumps(body).encode(), None


def busiest(times, window):
    """The most of `times` that fall within any `window` seconds."""
    times = sorted(times)
    return max((bisect_left(times, at + window) - i for i, at in enumerate(times)), default=0)


@contextmanager
def fault_proxy(upstream, script=(), rates=None, seed=0):
    """Yield a running FaultProxy in front of the server at `upstream`; play at its `url`."""
    proxy = FaultProxy(upstream, script, rates, seed)
    with loopback_server(proxy.answer) as proxy.url:
        yield proxy


@contextmanager
def loopback_server(answer):
    """Yield the URL of a server that replies with `answer(path, headers, content)`."""

    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def handle(self):
            with suppress(ConnectionError):  # Clients get killed.
                super().handle()

        def do_POST(self):
            length = int(self.headers["Content-Length"] or 0)
            content = self.rfile.read(length)
            reply = len(content) == length and answer(self.path, self.headers, content)
            if not reply:
                self.close_connection = True
                return
            status, body, cookie = reply
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            if cookie:
                self.send_header("Set-Cookie", f"AWSALB={cookie}; Path=/")
                self.send_header("Set-Cookie", f"AWSALBCORS={cookie}; Path=/; SameSite=None")
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST

        def log_message(self, *args):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256  # A whole swarm may connect at once.

    with Server(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
