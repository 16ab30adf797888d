"""HTTP to an ARC server: what may be sent again, what may not, and keeping the key secret."""

import json
import random
import ssl
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import cache
from queue import Empty, Full, LifoQueue
from typing import Any

import httpx

from arcloom.arena.errors import ArenaError, NoAccess, OutcomeUnknown, UserError
from arcloom.arena.rest.limiter import RateLimiter

type Cookies = dict[str, str]

HOSTED_URL = "https://three.arcprize.org"
# Giving up on a reply leaves an action's outcome unknown, so replies get plenty of time.
TIMEOUT = httpx.Timeout(10.0, read=120.0)
# Servers drop idle connections after 5 s or more. Sending into a closing one looks like a lost
# reply, so ours are retired sooner.
LIMITS = httpx.Limits(keepalive_expiry=4.0)
IDLE_CONNECTIONS = 16
# These are raised before the request's first byte is written.
NEVER_SENT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.ProxyError)
# As much of a server's complaint as fits a one-line message.
MAX_COMPLAINT = 200


@dataclass(frozen=True, slots=True)
class Patience:
    """How often each kind of failure is tried again. Pauses double from `first_pause` seconds."""

    first_pause: float = 0.25
    longest_pause: float = 30.0
    refusals: int = 5  # About 8 s of 400s, or of 500s where a resend is harmless.
    outages: int = 7  # About 30 s without a connection.
    throttles: int = 10  # About two minutes of 429s: longer than the server's window.
    losses: int = 14  # About four minutes of actions in a row whose outcome is unknown.

    def pause(self, failures: int, at_least: float = 0) -> None:
        # Jitter, or a swarm that was refused at once would come back at once.
        doubled = self.first_pause * 2 ** (failures - 1) * random.uniform(0.8, 1.2)
        time.sleep(max(min(doubled, self.longest_pause), at_least))


PATIENT = Patience()


class Api:
    """One server and one key. Threads may share it."""

    def __init__(
        self, url: str, key: str, limiter: RateLimiter | None = None, patience: Patience = PATIENT
    ) -> None:
        self._base = _server_address(url)
        self.url = str(self._base.copy_with(userinfo=b"")).rstrip("/")
        self.patience = patience
        self._key = key.strip()
        if not (self._key.isascii() and self._key.isprintable()):
            raise UserError("ARC_API_KEY has a character that no key has. Copy it again.")
        self._limiter = limiter
        self._idle: LifoQueue[httpx.Client] = LifoQueue(IDLE_CONNECTIONS)
        self._certificates = _certificates()
        self._reached = False

    def send(self, route: str, body: Any = None, cookies: Cookies | None = None) -> httpx.Response:
        """POST `body`, or GET without one, so that the server acts on it at most once.

        Raises ArenaError if it provably didn't, and OutcomeUnknown if there is no telling.
        The reply's status is 2xx, 3xx or 4xx, and its cookies are put into `cookies`.
        """
        failures: Counter[str] = Counter()
        while True:
            try:
                reply = self._exchange(route, body, {} if cookies is None else cookies)
            except NEVER_SENT as error:
                failures["outage"] += 1
                # A server that has never answered is most likely a mistyped one.
                if failures["outage"] > (self.patience.outages if self._reached else 1):
                    raise NoAccess(
                        f"Can't reach {self.url} ({self._tidy(error)}). "
                        "Check --api or ARC_BASE_URL, and your network."
                    ) from None
                self.patience.pause(failures["outage"])
                continue
            except httpx.RequestError as error:
                cause = self._tidy(error) or type(error).__name__
                raise OutcomeUnknown(f"No reply came from {self.url} ({cause}).") from None
            if reply.status_code != httpx.codes.TOO_MANY_REQUESTS:
                return self._checked(reply)
            failures["throttle"] += 1
            if failures["throttle"] > self.patience.throttles:
                raise ArenaError(f"{self.complaint(reply)} Is another run using the same key?")
            self.patience.pause(failures["throttle"], _retry_after(reply))

    def ask(self, route: str, body: Any = None, cookies: Cookies | None = None) -> httpx.Response:
        """Like `send`, for a request that does no harm if the server gets it twice."""
        failures = 0
        while True:
            try:
                reply = self.send(route, body, cookies)
                if reply.status_code != httpx.codes.BAD_REQUEST:
                    return reply
                problem = self.complaint(reply)
            except OutcomeUnknown as error:
                problem = str(error)
            failures += 1
            if failures > self.patience.refusals:
                raise ArenaError(problem)
            self.patience.pause(failures)

    def complaint(self, reply: httpx.Response) -> str:
        """What the server said, as a sentence that is safe to show and to log."""
        said = reply.headers.get("location", reply.reason_phrase)
        if isinstance(data := json_of(reply), dict):
            said = data.get("message") or data.get("error") or said
        return f"{self.url} answered {reply.status_code}: {self._tidy(said).rstrip('.')}."

    def _checked(self, reply: httpx.Response) -> httpx.Response:
        if reply.is_server_error:
            raise OutcomeUnknown(self.complaint(reply))
        # The toolkit's server says it with a 400, to the player of a game that another key began.
        mismatch = reply.is_client_error and "does not match API key" in reply.text
        if mismatch or reply.status_code == httpx.codes.UNAUTHORIZED:
            raise NoAccess(f"{self.complaint(reply)} Check ARC_API_KEY.")
        return reply

    def _exchange(self, route: str, body: Any, cookies: Cookies) -> httpx.Response:
        headers = {"Accept": "application/json"}
        if self._key:
            headers["X-API-Key"] = self._key
        if cookies:
            headers["Cookie"] = "; ".join(f"{name}={value}" for name, value in cookies.items())
        if body is not None:
            headers["Content-Type"] = "application/json"
        # Built apart from the client, whose own jar would mix the cookies of different games.
        request = httpx.Request(
            "GET" if body is None else "POST",
            f"{str(self._base).rstrip('/')}/api/{route}",
            headers=headers,
            content=None if body is None else json.dumps(body),
            extensions={"timeout": TIMEOUT.as_dict()},
        )
        with self._limiter.wait() if self._limiter else nullcontext(), self._client() as client:
            reply = client.send(request)
        self._reached = True
        for header in reply.headers.get_list("set-cookie"):
            name, _, value = header.split(";")[0].partition("=")
            cookies[name.strip()] = value.strip()
        return reply

    @contextmanager
    def _client(self) -> Iterator[httpx.Client]:
        """A client for this thread alone.

        In a pool that threads share, one can close a connection that another has just taken,
        which would look like a lost reply.
        """
        try:
            client = self._idle.get_nowait()
        except Empty:
            client = httpx.Client(verify=self._certificates, limits=LIMITS)
        try:
            yield client
        finally:
            try:
                self._idle.put_nowait(client)
            except Full:
                client.close()

    def _tidy(self, said: object) -> str:
        """One short, printable line without the key, which servers echo in their errors."""
        text = str(said).replace(self._key, "[key]") if self._key else str(said)
        printable = "".join(c if c.isprintable() else " " for c in text[: 2 * MAX_COMPLAINT])
        return " ".join(printable.split())[:MAX_COMPLAINT]


def json_of(reply: httpx.Response) -> Any:
    """None if the body isn't JSON."""
    with suppress(ValueError, RecursionError):
        return reply.json()
    return None


def _server_address(url: str) -> httpx.URL:
    with suppress(httpx.InvalidURL, UnicodeError):
        address = httpx.URL(url.strip().rstrip("/").removesuffix("/api"))
        plain = not (address.query or address.fragment) and 0 <= (address.port or 0) < 2**16
        if address.scheme in ("http", "https") and address.host and plain:
            return address
    raise UserError(f"Give --api or ARC_BASE_URL a server's address, such as {HOSTED_URL}.")


def _retry_after(reply: httpx.Response) -> float:
    """The seconds that the server asks for, up to its window of a minute."""
    seconds = reply.headers.get("retry-after", "")
    return min(float(seconds), 60) if seconds.isdecimal() else 0


@cache
def _certificates() -> ssl.SSLContext:
    """Loading them takes far longer than a request, so every client shares one set."""
    return httpx.create_ssl_context()
