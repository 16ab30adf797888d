"""How the state's values are stored, so that each comes back as it was."""

from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Callable
from copy import copy
from dataclasses import fields, is_dataclass
from typing import Any

import numpy as np
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer

# The whole state is written to the log at every turn.
MAX_VALUE_BYTES = 20_000_000
# `{KIND: [name, items, ...]}` stands for what LangGraph would turn into a list or a plain dict.
KIND = "arcloom kind 1"
_FACTORIES = {made.__name__: made for made in (int, float, str, bool, list, set, dict, Counter)}
_MAKERS: dict[str, Callable[..., Any]] = {
    **{made.__name__: made for made in (tuple, set, frozenset, deque, dict, OrderedDict, int)},
    "Counter": lambda pairs: Counter(dict(pairs)),
    "defaultdict": lambda pairs, factory: defaultdict(_FACTORIES.get(factory), pairs),
    "ndarray": np.array,
}


class _Serializer(JsonPlusSerializer):
    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        return super().dumps_typed(_packed(obj))

    def loads_typed(self, data: tuple[str, bytes]) -> Any:
        value = super().loads_typed(data)
        return _unpacked(value) if KIND.encode() in data[1] else value


# A state may hold the user's own classes, and resuming a run runs its files in any case.
SERIALIZER = _Serializer(allowed_msgpack_modules=True)


def check_storable(key: str, value: object) -> None:
    """Raises ValueError. Found as it is written, a bad value is blamed on its node and its key."""
    try:
        stored = SERIALIZER.dumps_typed(value)
        if len(stored[1]) > MAX_VALUE_BYTES:
            raise ValueError(f"it holds at most {MAX_VALUE_BYTES:,} bytes")
        back = SERIALIZER.loads_typed(stored)
        if SERIALIZER.dumps_typed(back) != stored and back != value:
            raise ValueError("it would come back changed")
    except Exception as error:
        raise ValueError(f"{key} can't be checkpointed: {error}") from None


def is_same(one: object, other: object) -> bool:
    return one is other or SERIALIZER.dumps_typed(one) == SERIALIZER.dumps_typed(other)


def _packed(value: Any) -> Any:
    kind = type(value)
    if kind is str or value is None:
        return value
    if kind is list:
        return list(map(_packed, value))
    if kind is dict and all(type(key) is str for key in value):
        return {key: _packed(item) for key, item in value.items()}
    if kind in (dict, Counter, OrderedDict, defaultdict):
        pairs = [[_packed(key), _packed(item)] for key, item in value.items()]
        return {KIND: [kind.__name__, pairs, *([_factory(value)] if kind is defaultdict else [])]}
    if kind in (tuple, set, frozenset, deque):
        items = list(map(_packed, value))
        if kind in (set, frozenset):
            items.sort(key=repr)
        return {KIND: [kind.__name__, items, *([value.maxlen] if kind is deque else [])]}
    if kind is int and value.bit_length() > 63:
        return {KIND: ["int", str(value)]}
    if kind is np.ndarray:  # It would come back read-only.
        return {KIND: ["ndarray", value]}
    return value.item() if isinstance(value, np.generic) else _with_fields(value, _packed)


def _factory(value: defaultdict[Any, Any]) -> str:
    name = getattr(value.default_factory, "__name__", "")
    if value.default_factory is not _FACTORIES.get(name):
        raise TypeError(f"a defaultdict's factory is one of {', '.join(_FACTORIES)}")
    return name


def _unpacked(value: Any) -> Any:
    if type(value) is list:
        return list(map(_unpacked, value))
    if type(value) is not dict:
        return _with_fields(value, _unpacked)
    if KIND in value:
        name, *parts = _unpacked(value[KIND])
        return _MAKERS[name](*parts)
    return {key: _unpacked(item) for key, item in value.items()}


def _with_fields(value: Any, change: Callable[[Any], Any]) -> Any:
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(map(change, value))
    if is_dataclass(value) and not isinstance(value, type):
        value = copy(value)
        for field in fields(value):
            object.__setattr__(value, field.name, change(getattr(value, field.name)))
    return value
