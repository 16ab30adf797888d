"""The JSON of a frame, as the REST API sends it and recordings keep it."""

import struct
from collections.abc import Mapping
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arcloom.arena.types import ACTION_NAMES, CLICK, SIZE, Action, GameState, Observation

LAST_COLOUR = 15
ROW = struct.Struct(f"{SIZE}b")


def parse_observation(data: Mapping[str, Any]) -> Observation:
    """Read a frame of 2025 or 2026; ValueError says what is wrong with it."""
    try:
        return Observation(
            frames=_frames(data["frame"]),
            state=parse_state(data["state"]),
            levels_completed=int(data.get("levels_completed", data.get("score")) or 0),
            win_levels=int(data.get("win_levels", data.get("win_score")) or 0),
            available=tuple(map(_action_id, data.get("available_actions") or ())),
        )
    except KeyError as error:
        raise ValueError(f"{error} is missing") from error
    except (TypeError, OverflowError) as error:
        raise ValueError(f"a field has the wrong type ({error})") from error


def parse_state(name: object) -> GameState:
    """The API's specification says NOT_STARTED where the engine says NOT_PLAYED."""
    tidy = str(name).strip().upper()
    return GameState.NOT_PLAYED if tidy == "NOT_STARTED" else GameState(tidy)


def parse_action(label: object, x: object = None, y: object = None) -> Action:
    """Read an action given by name or number; ValueError says what is wrong with it."""
    number = _action_id(label)
    if number != CLICK:
        return Action(number)
    if type(x) is not int or type(y) is not int:
        raise ValueError("ACTION6 needs whole numbers for x and y")
    return Action(CLICK, x, y)


def click_data(action: Action) -> dict[str, Any]:
    return {"x": action.x, "y": action.y} if action.id == CLICK else {}


def in_palette(cells: ArrayLike) -> NDArray[np.uint8]:
    """The engine doesn't check the colours that a game draws, so strays become the nearest."""
    return np.asarray(cells).clip(0, LAST_COLOUR).astype(np.uint8)


def _action_id(label: object) -> int:
    text = str(label).strip()
    if text.isdecimal() and int(text) < len(ACTION_NAMES):
        return int(text)
    return Action.named(text).id


def _frames(grids: Any) -> NDArray[np.uint8]:
    problem = f"its frames are not {SIZE}x{SIZE} grids of colours"
    try:
        rows = list(chain.from_iterable(grids))
        if set(map(len, grids)) != {SIZE} or set(map(len, rows)) != {SIZE}:
            raise ValueError(problem)
        # Faster than np.array on nested lists, and it takes only what the engine's int8 holds.
        cells = np.frombuffer(b"".join(ROW.pack(*row) for row in rows), np.int8)
    except (TypeError, struct.error) as error:
        raise ValueError(problem) from error
    return in_palette(cells).reshape(-1, SIZE, SIZE)
