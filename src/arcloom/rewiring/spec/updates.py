"""The state that a user's graph plays with, and the checks on what their nodes write to it."""

from dataclasses import dataclass, fields, is_dataclass
from functools import lru_cache
from typing import (
    Annotated,
    Any,
    NotRequired,
    Required,
    TypedDict,
    cast,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np
from langchain_core.messages import ToolCall
from langgraph.channels import BinaryOperatorAggregate
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from langgraph.graph import StateGraph
from langgraph.types import Overwrite
from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.rewiring.presets import node_names
from arcloom.runtime.context import Context
from arcloom.runtime.state import State

# The whole state is written to the log at every turn.
MAX_SCRATCH_BYTES = 1_000_000
MAX_VALUE_BYTES = 20_000_000
# The loop keeps these.
READ_ONLY = ("turn", "step", "seen")

_OURS = get_type_hints(State, include_extras=True)


class _Serializer(JsonPlusSerializer):
    """LangGraph's refuses NumPy's numbers, which any sum over a board gives."""

    def dumps_typed(self, obj: Any) -> tuple[str, bytes]:
        try:
            return super().dumps_typed(obj)
        except TypeError:
            return super().dumps_typed(_plain(obj, others=True))


# A state may hold the user's own classes, and resuming a run runs its files in any case.
SERIALIZER = _Serializer(allowed_msgpack_modules=True)


@dataclass(frozen=True, slots=True)
class _Whole:
    """A key's whole new value, which may have its old one folded in."""

    new: Any
    old: Any

    def addition(self) -> Any:
        """What to give the key's reducer."""
        if self.old is None:
            return self.new
        if isinstance(self.new, list) and isinstance(self.old, list):
            grew = _equal(self.new[: len(self.old)], self.old)
            return self.new[len(self.old) :] if grew else self.new
        return self.new if isinstance(self.new, dict) else Overwrite(self.new)


def state_with(source: StateGraph[Any, Any, Any, Any] | None) -> type:
    """State, with the keys of each schema that `source` uses, whether or not they extend it."""
    if source is None:
        return State
    keys: dict[str, Any] = {}
    for schema in (*source.schemas, source.state_schema):
        for key, hint in get_type_hints(schema, include_extras=True).items():
            if key in source.schemas[schema] and get_origin(keys.get(key)) is not Annotated:
                keys[key] = hint
    for key in keys.keys() & _OURS.keys():
        if _outer_type(keys[key]) not in (_outer_type(_OURS[key]), Any):
            raise UserError(f"The state's key {key} is arcloom's own. Give yours another name.")
    merged: Any = TypedDict
    made: type = merged("TurnState", keys | _OURS, total=False)
    return made


def as_schema(schema: type | None, state: Any) -> Any:
    """As a node wants it, if its state is a dataclass or a pydantic model."""
    if schema and isinstance(state, dict) and (names := _field_names(schema)) is not None:
        return schema(**{name: state[name] for name in names if name in state})
    return state


def changes(before: Any, after: Any) -> Any:
    """A subgraph returns its whole state, of which a reducer would add the old part again."""
    if not (isinstance(before, dict) and isinstance(after, dict)):
        return after
    return {
        key: _Whole(value, before.get(key))
        for key, value in after.items()
        if key not in before or not _equal(before[key], value)
    }


def usable(update: Any, state: Any, schema: type, context: Context) -> dict[str, Any]:
    """Raises TypeError or ValueError, with what the node should have returned."""
    if (names := _field_names(type(update))) is not None:
        update = changes(state, {name: getattr(update, name) for name in names})
    if not isinstance(update, dict | None):
        raise TypeError(f"a node returns a dict, a Command or None, not {type(update).__name__}")
    before = state if isinstance(state, dict) else {}
    values = {
        key: value
        for key, value in (update or {}).items()
        if not (key in READ_ONLY and value == before.get(key)) and key not in ("briefed", "heard")
    }
    # As in LangGraph, the keys that a subgraph doesn't share stay its own.
    values = {
        k: v for k, v in values.items() if k in schema.__annotations__ or not isinstance(v, _Whole)
    }
    writable = [key for key in schema.__annotations__ if key not in READ_ONLY]
    if unknown := values.keys() - writable:
        raise ValueError(f"it may set {', '.join(writable)}, not {min(map(repr, unknown))}")
    return {key: _written(key, value, before, schema, context) for key, value in values.items()}


def _written(key: str, value: Any, before: dict[str, Any], schema: type, context: Context) -> Any:
    has_reducer = isinstance(_channels(cast(Any, schema))[key], BinaryOperatorAggregate)
    if isinstance(value, _Whole):
        value = value.addition() if has_reducer and key not in _OURS else value.new
    if isinstance(value, Overwrite):
        inner = _written(key, value.value, {}, schema, context)
        return Overwrite(inner) if has_reducer else inner
    match key:
        case "briefing":
            lines, old = _lines(value or [], key), before.get(key, [])
            return lines[len(old) :] if lines[: len(old)] == old else lines
        case "pictures":
            return _pictures(_lines(value, key), context)
        case "proposal":
            return _proposal(value or [])
        case "scratch":
            return _scratch(value or {}, before.get(key, {}), context.node)
    return _storable(key, value)


def _lines(value: object, key: str) -> list[str]:
    lines = [value] if isinstance(value, str) else value
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise TypeError(f"{key} is a list of strings")
    return [line.encode(errors="replace").decode() for line in lines]


def _pictures(names: list[str], context: Context) -> list[str]:
    for name in names:
        try:
            context.log.picture(name)
        except KeyError:
            raise ValueError("pictures are names from context.log.keep_picture(png)") from None
    return names


def _proposal(calls: object) -> list[ToolCall]:
    proposal = []
    call: Any
    for call in calls if isinstance(calls, list | tuple) else [None]:
        match call:
            case {"name": str(name), "args": dict(arguments)}:
                proposal.append(ToolCall(name=name, args=_plain(arguments), id=call.get("id")))
            case _:
                raise TypeError('proposal is a list of {"name": ..., "args": {...}}')
    return proposal


def _scratch(values: object, before: dict[str, Any], node: str) -> dict[str, Any]:
    """As the checkpoint will give them back."""
    if not isinstance(values, dict):
        raise TypeError("scratch is a dict of values by node name")
    own = {key: value for key, value in values.items() if key == node or key not in node_names()}
    for key in values.keys() - own.keys():
        if values[key] != before.get(key):
            raise ValueError(f"scratch[{key!r}] belongs to a built-in node")
    stored = SERIALIZER.dumps_typed(_plain(own))
    if len(stored[1]) > MAX_SCRATCH_BYTES:
        raise ValueError(f"scratch holds at most {MAX_SCRATCH_BYTES:,} bytes for a node")
    return dict(SERIALIZER.loads_typed(stored))


def _storable(key: str, value: object) -> Any:
    """Found here, a value that can't be checkpointed is blamed on the node that wrote it."""
    try:
        size = len(SERIALIZER.dumps_typed(value)[1])
    except Exception as error:
        raise TypeError(f"{key} can't be checkpointed: {error}") from None
    if size > MAX_VALUE_BYTES:
        raise ValueError(f"{key} holds at most {MAX_VALUE_BYTES:,} bytes")
    return value


def _plain(value: object, *, others: bool = False) -> Any:
    """With numbers for NumPy's. With `others`, arrays and objects are left as they are."""
    match value:
        case np.generic():
            return value.item()
        case np.ndarray() if not others:
            return _plain(value.tolist())
        case dict():
            return {_plain(k, others=others): _plain(v, others=others) for k, v in value.items()}
        case list():
            return [_plain(item, others=others) for item in value]
        case tuple() if not (others and hasattr(value, "_fields")):
            return tuple(_plain(item, others=others) for item in value)
    if others or isinstance(value, str | bytes | int | float | None):
        return value
    raise TypeError(f"it may hold numbers, text, lists and dicts, not {type(value).__name__}")


def _field_names(schema: type) -> tuple[str, ...] | None:
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        return tuple(schema.model_fields)
    return tuple(field.name for field in fields(schema)) if is_dataclass(schema) else None


def _outer_type(hint: Any) -> Any:
    if (origin := get_origin(hint)) in (Annotated, Required, NotRequired):
        return _outer_type(get_args(hint)[0])
    return origin or hint


@lru_cache(maxsize=64)
def _channels(schema: type) -> dict[str, Any]:
    return dict(StateGraph(schema).schemas[schema])


def _equal(one: object, other: object) -> bool:
    return one is other or SERIALIZER.dumps_typed(one) == SERIALIZER.dumps_typed(other)
