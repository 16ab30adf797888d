"""Reads a model server's error for what can be done about it."""

import json
import re
import time
from contextlib import suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from enum import Enum, auto
from typing import Any

from langchain_core.exceptions import ContextOverflowError, ModelError

# Some errors repeat the whole request, or the whole reply.
MAX_READ = 4_000
# The libraries whose errors come from a server, or from the way to it.
_CLIENTS = {"httpx", "httpx2", "openai", "anthropic", "google", "requests", "botocore", "urllib3"}
_PASSING_STATUSES = (408, 409, 425, 429)
# For an error inside a 200, which may have only a name.
_STATUSES = {
    r"api.key|authenticat|unauthorized": 401,
    r"credit|billing|insufficient.(quota|balance|funds)": 402,
    r"not.found": 404,
    r"rate.limit|too many requests": 429,
    r"invalid.(request|argument|prompt)|bad.?request": 400,
}


class Kind(Enum):
    BAD_REPLY = auto()
    """The server couldn't parse what its own model wrote, or wouldn't pass it on."""
    OVERFLOW = auto()
    NO_PICTURES = auto()
    TOO_MANY_PICTURES = auto()
    STALE_REASONING = auto()
    OUTAGE = auto()
    REFUSED = auto()
    """Another request might pass."""
    FATAL = auto()


# Status codes don't tell these apart: llama.cpp refuses a picture with a 500.
_SIGNS = {
    Kind.BAD_REPLY: r"(pars(e|ing)|invalid|malformed).{0,12}(tool|function).call(?!.{0,3}id)"
    r"|tool.call (parsing|validation) failed|failed to parse (input at|arguments)|invalid diff"
    r"|(tool_use|output_parse|json_validate)_failed|failed_generation|harmony ?error"
    r"|unexpected tokens? .{0,40}(header|expecting)|unknown (recipient|channel)|xml syntax error"
    r"|expected \d output messages|model (produced|generated) invalid|flagged as potentially",
    Kind.STALE_REASONING: r"(invalid|corrupted).{0,12}signature|signature is not valid"
    r"|thinking.{0,80}cannot be modified|encrypted.content|required (following|.reasoning.) item",
    Kind.TOO_MANY_PICTURES: r"(at most|up to|more than) \d+ image|too (many image|much media)"
    r"|(single|one) image|(maximum|number) of.{0,20} images|multiple .?image|many-image",
    Kind.NO_PICTURES: r"image.{0,40}(not|only) supported|unsupported.{0,30}image"
    r"|support.{0,20} (image|vision|multi.?modal)|not a multimodal|unknown variant .image_url"
    r"|missing data required for image|content.{0,3} must be a string",
    Kind.OVERFLOW: r"context.(length|size|window|exceeded|overflow|limit)"
    r"|(prompt|input) (is )?too long"
    r"|maximum (model|prompt|allowed input|sequence) length|max.(model|seq).len|max_new_tokens"
    r"|(request|payload).(entity.)?too.large|reduce the length|too many (input )?tokens"
    r"|(input|prompt).{0,40}exceed|exceed.{0,30}token limit|max_tokens must be at least",
}
_WINDOW = re.compile(
    r"(?:n_ctx|max.(?:model|seq).len|context (?:length|size|window|limit)|tokens allowed"
    r"|(?:model|prompt|input) length(?= (?:is|of))|must be <=)\W+(?:is |of )?(?:only )?"
    r"(\d[\d,]{3,})(?![\d,]* \+)|> (\d{4,})",
    re.IGNORECASE,
)


class ServerError(Exception):
    """An error that came inside a 200, or a reply that isn't whole."""

    def __init__(self, body: Any, code: Any = None) -> None:
        self.body = body
        said = body if isinstance(body, str) else json.dumps(body, ensure_ascii=False)
        super().__init__(said)
        fields = body if isinstance(body, dict) else {}
        codes = [fields.get("code"), fields.get("status"), fields.get("status_code"), code]
        self.status_code = next((int(c) for c in map(str, codes) if re.match(r"[45]\d\d$", c)), 200)


@dataclass(frozen=True, slots=True)
class Failure:
    """`said` is all that the server said, and `message` the part that is meant for people."""

    kind: Kind
    status: int | None
    said: str
    message: str
    retry_after: float = 0.0
    generation: str = ""
    """What the model wrote, where the server gives that back."""

    def says(self, sign: str) -> bool:
        return bool(re.search(sign, self.said, re.IGNORECASE))

    @property
    def window(self) -> int | None:
        named = _WINDOW.search(self.said)
        return int((named[1] or named[2]).replace(",", "")) if named else None

    def picture_limit(self, sent: int) -> int:
        """The limit that the server names, or else a guess below what it refused."""
        if self.kind is Kind.NO_PICTURES:
            return 0
        named = re.search(r"(?:at most|up to|more than) (\d+) image", self.said, re.IGNORECASE)
        return min(int(named[1]), sent - 1) if named else sent // 2


def is_from_server(error: BaseException) -> bool:
    """Anything else is a bug in a model object or a callback, which no retry would mend."""
    packages = {kind.__module__.partition(".")[0] for kind in type(error).__mro__}
    return (
        isinstance(error, ModelError | ConnectionError | TimeoutError)
        or _status(error) is not None
        or bool(packages & _CLIENTS)
    )


def diagnose(error: BaseException) -> Failure:
    body = getattr(error, "body", None)
    said = f"{error} {body or ''}"[:MAX_READ]
    status = _status(error)
    if status == 200:
        named = (code for sign, code in _STATUSES.items() if re.search(sign, said, re.IGNORECASE))
        status = next(named, None)
    generation = body.get("failed_generation") if isinstance(body, dict) else None
    message = _message(body) or getattr(error.__cause__ or error, "message", "") or str(error)
    kind = _kind(error, status, said)
    message = str(message) or type(error).__name__
    return Failure(kind, status, said, message, _retry_after(error, said), str(generation or ""))


def _kind(error: BaseException, status: int | None, said: str) -> Kind:
    if status in (401, 402, 403) or re.search("insufficient_quota|credit balance", said):
        return Kind.FATAL
    if status == 429:
        return Kind.OVERFLOW if "request too large" in said.lower() else Kind.OUTAGE
    if isinstance(error, ContextOverflowError) or status == 413:
        return Kind.OVERFLOW
    for kind, sign in _SIGNS.items():
        if re.search(sign, said, re.IGNORECASE):
            return kind
    if status:
        return Kind.OUTAGE if status >= 500 or status in _PASSING_STATUSES else Kind.REFUSED
    return Kind.REFUSED if isinstance(error, ModelError) and not error.is_retryable else Kind.OUTAGE


def _status(error: BaseException) -> int | None:
    """Google's SDK calls it `code`, and LangChain keeps that error as the cause of its own."""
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
    for one in (error, error.__cause__):
        headers = getattr(getattr(one, "response", None), "headers", None) or {}
        given = headers.get("retry-after", "").strip()
        if re.fullmatch(r"\d+(\.\d+)?", given):
            return float(given)
        with suppress(ValueError):
            return max(0.0, parsedate_to_datetime(given).timestamp() - time.time())
    named = re.search(r"(?:retryDelay\W+|(?:retry|try again) in )(\d+(?:\.\d+)?) ?s", said)
    return float(named[1]) if named else 0.0
