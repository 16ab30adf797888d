"""Reads a model server's error by its status, its fields and its numbers, never by its wording."""

import json
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, Literal

from langchain_core.exceptions import ContextOverflowError, ModelError

# Some errors repeat the whole request, or the whole reply.
MAX_READ = 4_000
SMALLEST_LIMIT = 2_048
# The libraries whose errors come from a server, or from the way to it.
_CLIENTS = {"httpx", "httpx2", "openai", "anthropic", "google", "requests", "botocore", "urllib3"}

type Kind = Literal["fatal", "outage", "refusal", "unclear"]
"""An `unclear` failure may be an outage or a refusal: llama.cpp gives 500 for both."""


class Overflow(ContextOverflowError):
    """The conversation no longer fits the model's window."""


class ServerError(Exception):
    """An error that came inside a 200."""

    def __init__(self, body: Any, code: Any = None) -> None:
        self.body = body
        super().__init__(body if isinstance(body, str) else json.dumps(body, ensure_ascii=False))
        fields = body if isinstance(body, dict) else {}
        codes = [fields.get("code"), fields.get("status"), fields.get("status_code"), code]
        self.status_code = next((int(c) for c in map(str, codes) if re.match(r"[45]\d\d$", c)), 200)


class Failure:
    """A request that wasn't answered. It held about `tokens`, and allowed a reply of `cap`."""

    def __init__(self, error: BaseException, tokens: int, cap: int, *, listed: bool) -> None:
        """`listed`: the server has a model of this name."""
        body = getattr(error, "body", None)
        self.error, self.status = error, _status(error)
        self.said = f"{error} {body or ''}"[:MAX_READ]
        message = _message(body) or getattr(error.__cause__ or error, "message", "")
        self.message = str(message or error) or type(error).__name__
        self.gist = (self.status, re.sub(r"\w*\d\w*", "", self.message))
        """The same for the same complaint, whatever ids and counts it holds."""
        self.retry_after = _retry_after(error, self.said)
        self.generation = body.get("failed_generation") if isinstance(body, dict) else None
        """What the model wrote, where a server that couldn't parse it gives it back."""
        # A limit is a round number near the request's size. The counts beside it are seldom round.
        numbers = {int(n) for n in re.findall(r"\b\d{4,7}\b", self.said.replace(",", ""))} - {cap}
        near = [n for n in numbers if SMALLEST_LIMIT <= n <= 2 * (tokens + cap)]
        self.limit = min((n for n in near if n % 1_000 == 0 or n % 1_024 == 0), default=0)
        self.kind = self._kind(max(tokens, cap), listed)

    def _kind(self, size: int, listed: bool) -> Kind:
        status, error = self.status, self.error
        if status in (401, 402, 403) or getattr(error, "code", "") == "insufficient_quota":
            return "fatal"
        if status == 404:  # A router also answers so when none of its providers takes the request.
            return "refusal" if listed else "fatal"
        # A request above the rate limit of a whole minute never passes.
        if status in (200, 500) or (status == 429 and 0 < self.limit < size):
            return "outage" if self.retry_after else "unclear"
        if status:
            return "outage" if status > 500 or status in (408, 409, 425, 429) else "refusal"
        return "refusal" if isinstance(error, ModelError) and not error.is_retryable else "outage"


def is_from_server(error: BaseException) -> bool:
    """Anything else is a bug in a model object or a callback, which no retry would mend."""
    packages = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
    known = isinstance(error, ModelError | ConnectionError | TimeoutError)
    return known or _status(error) is not None or bool(packages & _CLIENTS)


def _status(error: BaseException) -> int | None:
    """LangChain keeps the SDK's error as the cause of its own."""
    for one in (error, error.__cause__):
        for holder in (one, getattr(one, "response", None)):
            if isinstance(status := getattr(holder, "status_code", None), int):
                return status
    return None


def _message(body: Any) -> str:
    """OpenRouter puts the words of the provider behind it in `metadata`."""
    if not isinstance(body, dict):
        return body if isinstance(body, str) else ""
    raw = body["metadata"].get("raw") if isinstance(body.get("metadata"), dict) else None
    return f"{body.get('message') or _message(body.get('error'))} {raw or ''}".strip()


def _retry_after(error: BaseException, said: str) -> float:
    """From the header, or from Google's field."""
    for one in (error, error.__cause__):
        headers = getattr(getattr(one, "response", None), "headers", None) or {}
        given = headers.get("retry-after", "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", given):
            return float(given)
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(given).timestamp() - time.time())
    named = re.search(r"retryDelay\W+(\d+(?:\.\d+)?)s", said)
    return float(named[1]) if named else 0.0
