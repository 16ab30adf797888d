"""Reads and writes recordings (JSON Lines of frames) and traces (one list of actions)."""

import gzip
import io
import json
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, TextIO

from arcloom.arena.errors import UserError
from arcloom.arena.rest.wire import click_data, parse_action, parse_observation, parse_state
from arcloom.arena.types import CLICK, RESET, Action, GameState, Observation, Step

type Warn = Callable[[str], None]
type Outcome = tuple[GameState | None, int | None]
"""The state and the levels completed after an action, where a recording says."""

GZIP_MAGIC = b"\x1f\x8b"
# The engine's longest reply, 1,000 frames, takes under 17 million characters.
MAX_LINE = 32_000_000
# Room for half a million actions, and little enough to try on every file.
MAX_TRACE = 8_000_000
# Far more than any game has, and few enough to store and to draw.
MAX_LEVELS = 10_000
FORMAT_VERSION = 1
# The official agents and the toolkit begin a recording's name with its game's id.
NAMED_FILE = re.compile(r"\w+(-\w+)?(?=\..*\.recording\.jsonl|-[0-9a-f-]{36}\.jsonl)")
LOST = "labels every action RESET, as the official agents of 2026 do, so its actions are unknown"


@dataclass(frozen=True, slots=True)
class Trace:
    """The actions after the opening RESET, and the levels they completed if the file says."""

    game_id: str
    actions: tuple[Action, ...]
    levels: int | None = None
    seed: int = 0
    level: int = 1
    """Where the play starts."""
    outcomes: tuple[Outcome, ...] = field(default=(), compare=False)


@dataclass(frozen=True, slots=True)
class _Play:
    """A line of a recording that answers an action."""

    line: int
    action: Action | None
    data: dict[str, Any]
    said: str = ""
    """The model's reply, which some agents record on a line of its own before the action."""


def read_recording(path: Path, warn: Warn) -> Iterator[Step]:
    """Stream a recording's steps.

    An action that the game ignored is left out. Any other line without frames becomes a step
    that isn't `known`.
    """
    return (step for step, _ in read_with_reasons(path, warn))


def read_with_reasons(path: Path, warn: Warn) -> Iterator[tuple[Step, str]]:
    """Each step, and what the agent gave as its reasoning."""
    lost = _actions_were_lost(path)
    last: Step | None = None
    played = False
    for play in _plays(path, warn):
        played = True
        action = None if lost else play.action
        if play.data.get("frame"):
            if lost and last is None:
                warn(f"{path} {LOST}.")
            try:
                observation = _observation(play.data)
            except ValueError as error:
                raise UserError(f"{path}, line {play.line}: {error}. Mend or delete it.") from error
            last = Step(last.index + 1 if last else 0, action, observation)
            yield last, _reason(play)
        elif last is not None:
            warn(f"{path}, line {play.line} has no frames, so the board before it stands in.")
            last = Step(last.index + 1, action, last.observation, known=False)
            yield last, _reason(play)
    if last is None:
        raise _no_frames(path, has_actions=played or _read_trace(path) is not None)


def read_actions(path: Path, warn: Warn) -> Trace:
    """The actions of a trace, or of a recording with or without frames."""
    if trace := _read_trace(path):
        return trace
    if _actions_were_lost(path):
        raise UserError(f"{path} {LOST}. `arcloom inspect` can still show its frames.")
    actions: list[Action] = []
    outcomes: list[Outcome] = []
    seed = None
    for play in _plays(path, warn):
        if play.action is None:
            raise UserError(
                f"{path}, line {play.line}: give it an action, with whole x and y for a click."
            )
        actions.append(play.action)
        outcomes.append(_outcome(play.data))
        seed = play.data.get("seed", seed)
    if not actions:
        raise _no_frames(path, has_actions=False)
    opening = actions[:1] == [RESET]
    return Trace(
        recording_game_id(path),
        tuple(actions[opening:]),
        levels=outcomes[-1][1],
        seed=_whole(path, "seed", seed) or 0,
        level=1 + max(opening * (outcomes[0][1] or 0), 0),
        outcomes=tuple(outcomes[opening:]),
    )


def has_frames(path: Path) -> bool:
    return any(play.data.get("frame") for play in _plays(path, _ignore))


def recording_game_id(path: Path) -> str:
    """The game that a recording names, or else that its file's name does; or nothing."""
    for play in _plays(path, _ignore):
        match play.data:
            case {"game_id": game_id} if game_id:
                return str(game_id).strip()
            case {"action_input": {"data": {"game_id": game_id}}} if game_id:
                return str(game_id).strip()
    named = NAMED_FILE.match(path.name)
    return named[0] if named else ""


def write_recording(
    path: Path,
    game_id: str,
    steps: Iterable[Step],
    guid: str = "",
    seed: int = 0,
    notes: Mapping[int, tuple[float, str]] | None = None,
) -> None:
    """Write the toolkit's format, gzipped if the name ends in .gz.

    `notes` says when and why steps were played, by index. Only a seed other than 0 is written.
    """
    opener = gzip.open if path.suffix == ".gz" else open
    with opener(path, "wt", encoding="utf-8") as file:
        before: Step | None = None
        for step in steps:
            seen, action = step.observation, step.action
            at, why = (notes or {}).get(step.index, (time.time(), ""))
            reasoning = {"text": why} if why else None
            data = {
                "game_id": game_id,
                "state": seen.state,
                "levels_completed": seen.levels_completed,
                "win_levels": seen.win_levels,
                "action_input": action
                and {"id": action.name, "data": click_data(action), "reasoning": reasoning},
                "guid": guid,
                "full_reset": before is None or _restarted(before, step),
                "available_actions": seen.available,
                "frame": seen.frames.tolist() if step.known else [],
            } | ({"seed": seed} if seed else {})
            line = {"timestamp": datetime.fromtimestamp(at, UTC).isoformat(), "data": data}
            file.write(json.dumps(line, separators=(",", ":")) + "\n")
            before = step


def write_trace(path: Path, trace: Trace) -> None:
    actions = [[a.id, a.x, a.y] if a.id == CLICK else [a.id] for a in trace.actions]
    data = {"version": FORMAT_VERSION, "game_id": trace.game_id, "levels": trace.levels}
    data |= {"seed": trace.seed, "level": trace.level, "actions": actions}
    path.write_text(json.dumps(data) + "\n", encoding="utf-8")


def _restarted(before: Step, step: Step) -> bool:
    """Whether `step` wiped the game, which on the first level shows only as a second RESET."""
    had, has = before.observation.levels_completed, step.observation.levels_completed
    return has < had or (has == 0 and before.action == step.action == RESET)


def _plays(path: Path, warn: Warn) -> Iterator[_Play]:
    """The lines that answer an action, less the actions that a finished game ignored."""
    over = warned = False
    said = ""
    for number, entry in _entries(path, warn):
        data = entry.get("data", entry) if isinstance(entry, dict) else None
        if not isinstance(data, dict):
            continue
        if not ("frame" in data or "action_input" in data):
            said = str(data.get("assistant") or said)
            continue
        action = _action(data.get("action_input"))
        ended = data.get("state") in (GameState.GAME_OVER, GameState.WIN)
        if over and ended and not data.get("frame") and action != RESET:
            if not warned:
                warn(f"{path}, line {number}: actions sent to a finished game are left out.")
            warned = True
            continue
        over = ended
        yield _Play(number, action, data, said)
        said = ""


def _observation(data: dict[str, Any]) -> Observation:
    seen = parse_observation(data)
    if not all(0 <= count <= MAX_LEVELS for count in (seen.levels_completed, seen.win_levels)):
        raise ValueError(f"a count of levels is not between 0 and {MAX_LEVELS:,}")
    return seen


def _reason(play: _Play) -> str:
    """`reasoning` may be any JSON. An object gets a line for each field."""
    given = play.data.get("action_input")
    reasoning = given.get("reasoning") if isinstance(given, dict) else None
    if isinstance(reasoning, dict):
        lines = [str(v) if k == "text" else f"{k}: {v}" for k, v in reasoning.items()]
    else:
        lines = [str(reasoning or "")]
    return "\n".join(filter(None, (*lines, play.said))).encode(errors="replace").decode()


def _action(given: Any) -> Action | None:
    with suppress(AttributeError, ValueError):
        data = given.get("data") or {}
        return parse_action(given.get("id"), data.get("x"), data.get("y"))
    return None


def _outcome(data: dict[str, Any]) -> Outcome:
    state, levels = None, data.get("levels_completed", data.get("score"))
    with suppress(ValueError):
        state = parse_state(data.get("state"))
    return state, levels if type(levels) is int else None


def _whole(path: Path, name: str, given: object) -> int | None:
    if given is None or type(given) is int:
        return given
    raise UserError(f'{path}: make "{name}" a whole number, or leave it out.')


def _actions_were_lost(path: Path) -> bool:
    """Reads only as far as the first action that isn't RESET."""
    resets = 0
    for play in _plays(path, _ignore):
        if play.action != RESET:
            return False
        # The toolkit marks true restarts, and a script often begins with two.
        resets += not play.data.get("full_reset")
    return resets > 1


def _entries(path: Path, warn: Warn) -> Iterator[tuple[int, Any]]:
    """Each line's number and JSON. Only the last line may be broken."""
    broken = None
    for number, line in enumerate(_lines(path, warn), start=1):
        if line.isspace():
            continue
        if broken:
            if _read_trace(path):
                return
            raise UserError(
                f"{path}, line {broken} is not JSON. A recording has one JSON object a line."
            )
        try:
            entry = json.loads(line)
        except (ValueError, RecursionError):
            broken = number
        else:
            yield number, entry
    if broken:
        warn(f"{path}, line {broken} is cut short or not JSON, and is left out.")


def _lines(path: Path, warn: Warn) -> Iterator[str]:
    with _open(path) as file:
        try:
            while line := file.readline(MAX_LINE):
                if len(line) == MAX_LINE:
                    raise UserError(f"{path} has a line too long for a recording. Is it one?")
                yield line
        except EOFError:
            warn(f"{path} is cut short, so its last line is left out.")


def _read_trace(path: Path) -> Trace | None:
    """None if the file isn't shaped like a trace."""
    try:
        with _open(path) as file:
            data = json.loads(file.read(MAX_TRACE))
    except json.JSONDecodeError as error:
        # A closing scorecard has "actions" too, but only in a file that has frames.
        if '"actions"' not in error.doc or '"frame"' in error.doc or '"action_input"' in error.doc:
            return None
        if len(error.doc) == MAX_TRACE:
            raise UserError(f"{path} is over {MAX_TRACE:,} characters: too long a trace.") from None
        raise UserError(f"{path} is not valid JSON: {error}. Mend it there.") from None
    except (EOFError, ValueError, RecursionError):
        return None
    return _parse_trace(path, data) if isinstance(data, dict) and "actions" in data else None


def _parse_trace(path: Path, data: dict[str, Any]) -> Trace:
    if data.get("version", FORMAT_VERSION) not in (FORMAT_VERSION, str(FORMAT_VERSION)):
        raise UserError(f"{path} is a trace of another version. Upgrade arcloom to read it.")
    game_id = data.get("game_id")
    if not isinstance(game_id, str) or not isinstance(data["actions"], list):
        raise UserError(f'{path} needs "game_id" and a list of "actions" to be a trace.')
    levels, seed, level = (_whole(path, key, data.get(key)) for key in ("levels", "seed", "level"))
    actions = []
    for number, item in enumerate(data["actions"], start=1):
        try:
            actions.append(parse_action(*item) if isinstance(item, list) else parse_action(item))
        except (TypeError, ValueError) as error:
            raise UserError(
                f"{path}, action {number}: write [0] to [7], or [6, x, y] for a click."
            ) from error
    return Trace(game_id.strip(), tuple(actions), levels, seed or 0, max(level or 1, 1))


@contextmanager
def _open(path: Path) -> Iterator[TextIO]:
    try:
        if not path.is_file():
            raise UserError(f"{path} is not a file. Give the path of a recording or a trace.")
        with path.open("rb") as raw:
            stream = gzip.GzipFile(fileobj=raw) if raw.peek().startswith(GZIP_MAGIC) else raw
            with io.TextIOWrapper(stream, encoding="utf-8-sig") as file:
                yield file
    except UnicodeDecodeError as error:
        kind = "A recording is JSON Lines in UTF-8, plain or gzipped"
        raise UserError(f"{path} is not a recording, or not UTF-8 text. {kind}.") from error
    except (OSError, zlib.error) as error:
        raise UserError(f"Can't read {path}: {error}. Check it, or copy it again.") from error


def _no_frames(path: Path, *, has_actions: bool) -> UserError:
    if has_actions:
        return UserError(f"{path} has actions but no frames. `arcloom verify` can replay it.")
    return UserError(f"{path} has no frames and no actions. Give a recording or a trace.")


def _ignore(_: str) -> None:
    """For a look ahead, whose warnings the real pass will give."""
