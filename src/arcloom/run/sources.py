"""Decides where games come from: folders on disk, the REST API, or both."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from arcloom.arena.catalogue import find_game, select_games
from arcloom.arena.errors import UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.remote import RemoteArena
from arcloom.arena.rest.client import HOSTED_URL
from arcloom.arena.rest.limiter import HOSTED_LIMIT, RateLimiter
from arcloom.arena.types import GameInfo
from arcloom.games import FOLDER as BUNDLED
from arcloom.settings import Settings, reveal

FIRST_GAME = "keys"


@dataclass
class Sources:
    """A game in `folders` is played locally, and any other over the API at `url`.

    The bundled games come last of all, and only by name while there are others.
    """

    settings: Settings
    folders: list[Path]
    url: str | None

    @classmethod
    def chosen_by(cls, settings: Settings) -> Self:
        if settings.games_dir and settings.api:
            raise UserError("Give --games-dir or --api, not both.")
        if settings.games_dir:
            return cls(settings, [settings.games_dir.expanduser().resolve()], None)
        url = settings.api or settings.arc_base_url or HOSTED_URL
        if settings.api or settings.operation_mode in ("online", "competition"):
            if is_hosted(url) and not settings.arc_api_key:
                raise UserError("Set ARC_API_KEY to play over the API, or OPERATION_MODE=offline.")
            return cls(settings, [], url)
        folder = settings.environments_dir.expanduser().resolve()
        uses_api = settings.arc_api_key and settings.operation_mode == "normal"
        if uses_api and settings.competition:  # A game played here would score 0 on the card.
            return cls(settings, [], url)
        return cls(settings, [folder] if folder.is_dir() else [], url if uses_api else None)

    @cached_property
    def local(self) -> LocalArena:
        return LocalArena([*self.folders, BUNDLED])

    @cached_property
    def remote(self) -> RemoteArena:
        assert self.url
        limit = self.settings.rate_limit or (HOSTED_LIMIT if is_hosted(self.url) else None)
        limiter = RateLimiter(self.settings.home / "requests", limit) if limit else None
        return RemoteArena(self.url, reveal(self.settings.arc_api_key), limiter)

    @cached_property
    def on_disk(self) -> list[GameInfo]:
        return LocalArena(self.folders).games()

    @cached_property
    def bundled(self) -> list[GameInfo]:
        return LocalArena([BUNDLED]).games()

    @cached_property
    def over_api(self) -> list[GameInfo]:
        """Those that aren't on disk."""
        names = {game.name for game in self.on_disk}
        return [g for g in self.remote.games() if g.name not in names] if self.url else []

    def find(self, name: str | None) -> tuple[GameInfo, bool]:
        """The game, and whether it is remote. The API isn't asked about a game that is here."""
        if name is None:
            if self.settings.games_dir and all(g.name != FIRST_GAME for g in self.on_disk):
                where = self.settings.games_dir
                raise UserError(f"Name a game: `arcloom games --games-dir {where}` lists them.")
            return find_game([*self.on_disk, *self.bundled], FIRST_GAME), False
        must_be_remote = self.settings.api or self.settings.operation_mode != "normal"
        here = self.on_disk if must_be_remote and self.url else [*self.on_disk, *self.bundled]
        if any(name.strip().lower() in (g.name.lower(), g.game_id.lower()) for g in here):
            return find_game(here, name), False
        return self._placed(find_game([*self.on_disk, *self.over_api, *self.bundled], name))

    def select(self, prefixes: Sequence[str]) -> list[tuple[GameInfo, bool]]:
        """The games whose ids begin with any of `prefixes`; with none, all on offer."""
        offered = [*self.on_disk, *self.over_api]
        if not offered and (self.settings.games_dir or self.url):
            raise UserError(f"There are no games at {self.settings.games_dir or self.url}.")
        # Only on disk do old versions pile up. A scorecard counts each id that is on offer.
        every_id = self.settings.competition or not self.on_disk
        try:
            games = select_games(offered or self.bundled, prefixes, every_id=every_id)
        except UserError:
            games = select_games([*offered, *self.bundled], prefixes, every_id=every_id)
        return [self._placed(game) for game in games]

    def _placed(self, game: GameInfo) -> tuple[GameInfo, bool]:
        return game, any(game is remote for remote in self.over_api)


def is_hosted(url: str) -> bool:
    return (urlsplit(url).hostname or "").endswith("arcprize.org")
