"""Downloads games from an ARC server into the toolkit's folder layout."""

import ast
import json
import re
from collections.abc import Callable, Sequence
from datetime import UTC, datetime
from pathlib import Path

import httpx

from arcloom import files
from arcloom.arena.catalogue import describe_game, select_games
from arcloom.arena.errors import ArenaError, UserError
from arcloom.arena.remote import list_games
from arcloom.arena.rest.client import Api, json_of
from arcloom.arena.types import GameInfo

# Ids become folder names, so they may hold neither dots nor slashes.
SAFE_ID = re.compile(r"(\w{1,64})(?:-([\w-]{1,64}))?", re.ASCII)


def pull(
    url: str,
    key: str,
    folder: Path,
    prefixes: Sequence[str] = (),
    on_game: Callable[[GameInfo], None] = lambda game: None,
) -> list[GameInfo]:
    """Download the games whose ids start with any prefix, or all; UserError if any failed.

    Without a key, the server is asked for an anonymous one. One bad game doesn't stop the others,
    and a game on disk is only ever replaced by a whole one.
    """
    pulled, problems = [], []
    try:
        api = Api(url, key.strip() or _anonymous_key(url))
        for listed in select_games(list_games(api), prefixes):
            try:
                pulled.append(_download(api, listed, folder))
            except ValueError as error:
                problems.append(f"{listed.game_id[:40]!r}: {error}")
            else:
                on_game(pulled[-1])
    except UserError:
        raise
    except ArenaError as error:
        raise UserError(f"{error} Try again later.") from None
    if problems:
        raise UserError(f"Pulled {len(pulled)}, but not {len(problems)}, such as {problems[0]}")
    return pulled


def _anonymous_key(url: str) -> str:
    match json_of(Api(url, "").ask("games/anonkey")):
        case {"api_key": str(key)}:
            return key
    raise UserError("The server gives no anonymous key. Set ARC_API_KEY.")


def _download(api: Api, listed: GameInfo, folder: Path) -> GameInfo:
    """ValueError says what is wrong with this game."""
    name, _ = _split(listed.game_id)
    metadata = json_of(_get(api, f"games/{name}"))
    if not isinstance(metadata, dict):
        raise ValueError("its metadata is not a JSON object.")
    game_id = str(metadata.setdefault("game_id", listed.game_id))
    place = folder.joinpath(*_split(game_id))
    class_name = str(metadata.get("class_name") or name[0].upper() + name[1:])
    source = _get(api, f"games/{game_id}/source").content
    if not _defines(source, class_name):
        raise ValueError("its source is not Python that defines the game's class.")
    metadata |= {"class_name": class_name, "date_downloaded": datetime.now(UTC).isoformat()}
    # The metadata goes last, since that is what makes a folder a game.
    files.write(place / f"{class_name.lower()}.py", source)
    files.write(place / "metadata.json", json.dumps(metadata, indent=2).encode())
    return describe_game(metadata)


def _split(game_id: str) -> tuple[str, ...]:
    if not (parts := SAFE_ID.fullmatch(game_id)):
        raise ValueError("its id can't be a folder's name.")
    return parts.groups("")


def _get(api: Api, route: str) -> httpx.Response:
    reply = api.ask(route)
    if not reply.is_success:
        raise ValueError(api.complaint(reply))
    return reply


def _defines(source: bytes, class_name: str) -> bool:
    """This also proves the name to be an identifier, and so safe as a file's name."""
    try:
        nodes = ast.walk(ast.parse(source))
    except (SyntaxError, ValueError, RecursionError):
        return False
    return any(isinstance(node, ast.ClassDef) and node.name == class_name for node in nodes)
