"""The one rule for what is a secret, among a model's arguments and among variables."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

# Shorter values are placeholders, such as the "none" given to a local server.
SHORTEST = 6
# Any header or query may carry a key, whatever it is called.
_SECRET_NAME = re.compile(
    r"key(?!board|map|ring)|token$|secret|passw|passphrase|[_-](pass|pwd)$|auth(?!or(?!iz))|cookie"
    r"|headers|query|credential",
    re.IGNORECASE,
)
_URL_WITH_SECRET = re.compile(r"://[^/]*@|://.*\?")
# The part that is told alone: what follows `Bearer` or `name=`, or a URL's password.
_CORE = re.compile(r"(?<=[\s=])[^\s=]+=*$|(?<=:)[^/:@]+(?=@)")


def redacted(text: str, secrets: Iterable[str]) -> str:
    """Also where `repr` has escaped one."""
    forms = {form for it in secrets if len(it) >= SHORTEST for form in (it, repr(it)[1:-1])}
    for form in sorted(forms, key=len, reverse=True):
        text = text.replace(form, "[key]")
    return text


def secret_variables(*sources: Mapping[str, str | None]) -> Iterator[tuple[str, str]]:
    """Names and secret texts. A path, such as `SSH_AUTH_SOCK` holds, only says where one is."""
    for name, value in (pair for source in sources for pair in source.items()):
        for secret in secrets_in({name: value and value.strip()}):
            if not (secret.startswith("/") and os.access(secret, os.F_OK)):
                yield name, secret


def public_part(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Without secrets, and without objects that JSON can't hold."""
    return {
        name: public_part(value) if isinstance(value, Mapping) else value
        for name, value in arguments.items()
        if not _is_secret(name, value) and (isinstance(value, Mapping) or _is_json(value))
    }


def with_private_part(recorded: Mapping[str, Any], today: Mapping[str, Any]) -> dict[str, Any]:
    """The recorded arguments, and from today's those that no record holds."""
    merged, public = dict(recorded), public_part(today)
    for name, value in today.items():
        if name not in public:
            merged[name] = value
        elif isinstance(value, Mapping) and public[name] != value:
            merged[name] = with_private_part(recorded.get(name, {}), value)
    return merged


def secrets_in(value: object, *, is_secret: bool = False) -> Iterator[str]:
    """Each secret text, whole and by its core."""
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from secrets_in(inner, is_secret=is_secret or _is_secret(name, inner))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from secrets_in(inner, is_secret=is_secret)
    elif is_secret and isinstance(value, str):
        yield from (value, *_CORE.findall(value))


def _is_secret(name: object, value: object) -> bool:
    if isinstance(value, bool | int | float | None):
        return False
    if isinstance(value, list | tuple) and any(secrets_in(value)):
        return True
    named = _SECRET_NAME.search(str(name))
    return bool(named or (isinstance(value, str) and _URL_WITH_SECRET.search(value)))


def _is_json(value: object) -> bool:
    if isinstance(value, Mapping):
        return all(map(_is_json, value.values()))
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    return isinstance(value, str | int | float | None)
