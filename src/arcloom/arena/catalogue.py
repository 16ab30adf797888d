"""Finds games by the names that people type."""

import difflib
from collections.abc import Mapping, Sequence
from typing import Any

from arcloom.arena.errors import UserError
from arcloom.arena.score import usable_baselines
from arcloom.arena.types import GameInfo

# As many names as fit a one-line message.
MAX_LISTED = 12


def describe_game(metadata: Mapping[str, Any]) -> GameInfo:
    """From a metadata.json, or an entry of the API's list."""
    return GameInfo(
        game_id=str(metadata["game_id"]),
        title=str(metadata.get("title") or ""),
        tags=tuple(map(str, metadata.get("tags") or ())),
        baselines=usable_baselines(metadata.get("baseline_actions")),
    )


def find_game(games: Sequence[GameInfo], name: str) -> GameInfo:
    """The first game with this short name or full id, in any letter case."""
    wanted = name.strip().lower()
    for game in games:
        if wanted in (game.game_id.lower(), game.name.lower()):
            return game
    raise UserError(f"There is no game {name.strip()!r}. {_advice(games, wanted)}")


def select_games(
    games: Sequence[GameInfo], prefixes: Sequence[str], *, every_id: bool = False
) -> list[GameInfo]:
    """The games whose ids start with any prefix, or all of them.

    A prefix may be several, joined by commas. One that matches nothing is refused. Ids of one short
    name count as versions, of which the first is taken, unless each is named or `every_id` is set.
    """
    wanted = [part.strip().lower() for given in prefixes for part in given.split(",")]
    starts = tuple(filter(None, wanted))
    for start in starts:
        if not any(game.game_id.lower().startswith(start) for game in games):
            raise UserError(f"No game's id starts with {start!r}. {_advice(games, start)}")
    chosen: dict[str, GameInfo] = {}
    for game in games:
        if game.game_id.lower().startswith(starts or ""):
            is_own = every_id or game.game_id.lower() in starts
            chosen.setdefault(game.game_id if is_own else game.name, game)
    return list(chosen.values())


def _advice(games: Sequence[GameInfo], wanted: str) -> str:
    if not games:
        return "None is on offer: check --games-dir, or run `arcloom games pull`."
    short = wanted.split("-")[0]
    names = sorted({game.name.lower() for game in games})
    versions = [game.game_id for game in games if game.name.lower() == short]
    if near := versions or difflib.get_close_matches(short, names):
        return f"Did you mean {' or '.join(near)}?"
    more = " and more" if len(names) > MAX_LISTED else ""
    return f"On offer: {', '.join(names[:MAX_LISTED])}{more}; see `arcloom games`."
