"""Tells the secrets among a model's arguments from the rest, which a run records."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

# Any header or query may carry a key, whatever it is called.
_SECRET_GROUP = re.compile(r"headers|query|credential", re.IGNORECASE)
_SECRET_NAME = re.compile(r"key|token$|secret|password|auth|cookie", re.IGNORECASE)
_URL_WITH_SECRET = re.compile(r"://[^/]*@|://.*\?")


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
    """Each secret text, and its last word too, as after `Bearer`."""
    if isinstance(value, Mapping):
        for name, inner in value.items():
            yield from secrets_in(inner, is_secret=is_secret or _is_secret(name, inner))
    elif isinstance(value, list | tuple):
        for inner in value:
            yield from secrets_in(inner, is_secret=is_secret)
    elif is_secret and isinstance(value, str):
        yield from (value, *value.split()[-1:])


def _is_secret(name: object, value: object) -> bool:
    if isinstance(value, bool | int | float | None):
        return False
    if isinstance(value, list | tuple) and any(secrets_in(value)):
        return True
    named = _SECRET_GROUP.search(str(name)) or _SECRET_NAME.search(str(name))
    return bool(named or (isinstance(value, str) and _URL_WITH_SECRET.search(value)))


def _is_json(value: object) -> bool:
    if isinstance(value, Mapping):
        return all(map(_is_json, value.values()))
    if isinstance(value, list | tuple):
        return all(map(_is_json, value))
    return isinstance(value, str | int | float | None)
