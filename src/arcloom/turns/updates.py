"""The state that a graph plays with, and the checks on what its nodes write to it."""

from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from typing import (
    Annotated,
    Any,
    NotRequired,
    Required,
    TypedDict,
    get_args,
    get_origin,
    get_type_hints,
)

import numpy as np
from langchain_core.messages import ToolCall
from langgraph.channels import BaseChannel, BinaryOperatorAggregate
from langgraph.graph import StateGraph
from langgraph.types import Overwrite
from pydantic import BaseModel

from arcloom.arena.errors import UserError
from arcloom.runtime.context import Context
from arcloom.runtime.state import State
from arcloom.turns.stored import check_storable, is_same

# The loop keeps these.
READ_ONLY = ("turn", "step", "seen", "briefed", "heard")

_OURS = get_type_hints(State, include_extras=True)

type Channels = Mapping[str, BaseChannel[Any, Any, Any]]


def state_with(source: StateGraph[Any, Any, Any, Any]) -> type:
    """State, with the keys of each schema that `source` uses, whether or not they extend it."""
    if list(source.schemas) == [State]:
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


def has_reducer(key: str, channels: Channels) -> bool:
    return isinstance(channels.get(key), BinaryOperatorAggregate)


def changes(before: Any, after: Mapping[str, Any], channels: Channels) -> dict[str, Any]:
    """A subgraph returns its whole state, of which a reducer would add the old part again."""
    before, changed = before if isinstance(before, dict) else {}, {}
    for key, new in after.items():
        old = before.get(key)
        # As in LangGraph, the keys that a subgraph doesn't share stay its own.
        if key not in channels or (key in before and is_same(old, new)):
            continue
        if old is None or isinstance(new, dict) or not has_reducer(key, channels):
            changed[key] = new
        elif isinstance(new, list):
            changed[key] = new[len(old) :] if is_same(new[: len(old)], old) else new
        else:
            changed[key] = Overwrite(new)
    return changed


def usable(update: Any, state: Any, channels: Channels, context: Context) -> dict[str, Any]:
    """Raises TypeError or ValueError, with what the node should have returned."""
    if not isinstance(update, dict | None):
        if (names := _field_names(type(update))) is None:
            raise TypeError(
                f"a node returns a dict, a Command or None, not {type(update).__name__}"
            )
        update = changes(state, {name: getattr(update, name) for name in names}, channels)
    before, values = state if isinstance(state, dict) else {}, {}
    for key, value in (update or {}).items():
        # What a node that returns its whole state has left alone.
        old = before.get(key)
        if (key in READ_ONLY and value == old) or (key == "briefing" and value is old):
            continue
        if key in READ_ONLY or key not in channels:
            writable = ", ".join(key for key in channels if key not in READ_ONLY)
            raise ValueError(f"it may set {writable}, not {key!r}. Add a key by extending State")
        is_whole = isinstance(value, Overwrite)
        value = _written(key, value.value if is_whole else value, context)
        values[key] = Overwrite(value) if is_whole and has_reducer(key, channels) else value
    return values


def _written(key: str, value: Any, context: Context) -> Any:
    match key:
        case "briefing":
            return _lines(value or [], key)
        case "pictures":
            return _pictures(_lines(value, key), context)
        case "proposal":
            return _proposal(value or [])
        case "scratch" if not isinstance(value := value or {}, dict):
            raise TypeError("scratch is a dict of values by node name")
    check_storable(key, value)
    return value


def _lines(value: object, key: str) -> list[str]:
    lines = [value] if isinstance(value, str) else value
    if not isinstance(lines, list | tuple) or not all(isinstance(line, str) for line in lines):
        raise TypeError(f"{key} is a list of strings")
    return [line.encode(errors="replace").decode() for line in lines]


def _pictures(names: list[str], context: Context) -> list[str]:
    try:
        for name in set(names) - {context.board_picture}:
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


def _plain(value: object) -> Any:
    """As a model would have written it."""
    match value:
        case str() | int() | float() | None:
            return value
        case np.generic() | np.ndarray():
            return value.tolist()
        case dict():
            return {_plain(key): _plain(item) for key, item in value.items()}
        case list() | tuple():
            return list(map(_plain, value))
    raise TypeError(f"a call holds numbers, text, lists and dicts, not {type(value).__name__}")


def _field_names(schema: type) -> tuple[str, ...] | None:
    if isinstance(schema, type) and issubclass(schema, BaseModel):
        return tuple(schema.model_fields)
    return tuple(field.name for field in fields(schema)) if is_dataclass(schema) else None


def _outer_type(hint: Any) -> Any:
    if (origin := get_origin(hint)) in (Annotated, Required, NotRequired):
        return _outer_type(get_args(hint)[0])
    return origin or hint
