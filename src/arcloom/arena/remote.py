"""Games on a server that speaks the ARC REST API: hosted, a competition gateway or the toolkit."""

import json
import time
from bisect import bisect_right
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import httpx

from arcloom.arena.catalogue import describe_game, find_game
from arcloom.arena.errors import (
    ArenaError,
    CardExpired,
    GameEnded,
    NoAccess,
    OutcomeUnknown,
    UserError,
)
from arcloom.arena.interface import Ticket
from arcloom.arena.rest.client import PATIENT, Api, Patience, json_of
from arcloom.arena.rest.limiter import RateLimiter
from arcloom.arena.rest.wire import click_data, parse_observation
from arcloom.arena.types import RESET, Action, GameInfo, GameState, Observation

TICKET_VERSION = 1
# The server drops an action whose reasoning is longer than this as JSON, with \u escapes.
MAX_REASONING_BYTES = 16_384
# A game that was idle for this long may have outlived its card, which lasts 15 idle minutes.
SUSPECT_SECONDS = 14 * 60
# So may one that has lost this many replies in a row.
SUSPECT_LOSSES = 2
ENDINGS = (GameState.GAME_OVER, GameState.WIN)


class RemoteArena:
    """The games at `url`. It holds at most one scorecard, and threads may share it."""

    def __init__(
        self, url: str, key: str, limiter: RateLimiter | None = None, patience: Patience = PATIENT
    ) -> None:
        self._api = Api(url, key, limiter, patience)
        self._card: Ticket | None = None

    def games(self) -> list[GameInfo]:
        return list_games(self._api)

    def open_card(self, tags: Sequence[str] = (), *, competition: bool = False) -> Ticket:
        # The server takes even `competition_mode: false` as a yes.
        body = {"tags": list(tags)} | ({"competition_mode": True} if competition else {})
        cookies: dict[str, str] = {}
        # If the first reply is lost, the card that it opened stays empty and expires.
        reply = self._api.ask("scorecard/open", body, cookies)
        if reply.status_code == httpx.codes.CONFLICT:
            raise UserError(f"{self._api.complaint(reply)} Go on with `arcloom resume`.")
        match json_of(reply):
            case {"card_id": str(card_id)} if reply.is_success:
                self._card = {"version": TICKET_VERSION, "card_id": card_id, "cookies": cookies}
                return self._card
        raise _not_arc(self._api, reply)

    def use_card(self, card: Ticket) -> None:
        """Play on a card that was opened earlier, or by another process."""
        self._card = _readable(card)

    def card_is_open(self) -> bool:
        """False once the card is closed or has expired."""
        card = self._card
        return card is not None and not _is_gone(self._api, card["card_id"], card["cookies"])

    def session(
        self, game: GameInfo, seed: int = 0, ticket: Ticket | None = None
    ) -> "RemoteSession":
        """The API takes no seed, so `seed` changes nothing."""
        start = ticket or self._card
        if start is None:
            raise ArenaError(f"{game.game_id} needs a scorecard: call open_card first.")
        if game.game_id == game.name:  # Commands need the version too, where there is one.
            game = find_game(self.games(), game.name)
        return RemoteSession(self._api, game.game_id, _readable(start))

    def close_card(self) -> dict[str, Any] | None:
        """The server's scorecard; None if it has none to give."""
        if (card := self._card) is None:
            return None
        body = {"card_id": card["card_id"]}
        reply = self._api.ask("scorecard/close", body, dict(card["cookies"]))
        if reply.status_code == httpx.codes.NOT_FOUND:  # Expired, or closed already.
            self._card = None
            return None
        if not (reply.is_success and isinstance(scorecard := json_of(reply), dict)):
            raise ArenaError(f"The scorecard is still open. {self._api.complaint(reply)}")
        self._card = None
        return {name: value for name, value in scorecard.items() if name != "api_key"}


class RemoteSession:
    """One play of a remote game: a guid, and the cookies that pin it to its backend."""

    def __init__(self, api: Api, game_id: str, start: Ticket) -> None:
        self._api = api
        self._game_id = game_id
        self._card_id: str = start["card_id"]
        self._guid: str | None = start.get("guid")
        self._cookies: dict[str, str] = dict(start["cookies"])
        self._levels: int = start.get("levels", 0)
        # Whether a RESET would restart the level, and not the whole game.
        self._level_begun: bool = start.get("level_begun", False)
        self._surely_running = False
        self._last_reply = time.monotonic()
        self._losses: list[str] = []
        """Why each reply was lost, since the last that came."""

    @property
    def ticket(self) -> Ticket | None:
        if self._guid is None:
            return None
        return {
            "version": TICKET_VERSION,
            "card_id": self._card_id,
            "guid": self._guid,
            "cookies": dict(self._cookies),
            "levels": self._levels,
            "level_begun": self._level_begun,
        }

    def send(self, action: Action, reasoning: str = "") -> Observation:
        if self._guid is None and action != RESET:
            raise ArenaError(f"{self._game_id} has not begun: send RESET first.")
        self._back_off()
        try:
            seen = self._observation(self._deliver(action, self._command(action, reasoning)))
        except OutcomeUnknown as error:
            self._surely_running = self._level_begun = False
            self._losses.append(str(error))
            raise
        self._losses.clear()
        self._check_same_game(action, seen)
        self._level_begun = action != RESET and seen.levels_completed == self._levels
        self._levels, self._last_reply = seen.levels_completed, time.monotonic()
        self._surely_running = seen.state == GameState.NOT_FINISHED
        return seen

    def actions_counted(self) -> int | None:
        """This play's actions by the scorecard; None where that can't be read."""
        reply = self._api.ask(f"scorecard/{self._card_id}", cookies=dict(self._cookies))
        card = json_of(reply)
        games = card.get("environments") or () if isinstance(card, dict) else ()
        runs = [run for game in games for run in game.get("runs") or ()]
        return next((run.get("actions") for run in runs if run.get("guid") == self._guid), None)

    def _back_off(self) -> None:
        """Or a server that answers only 502 would use up all of a game's actions in seconds."""
        losses, patience = self._losses, self._api.patience
        # A card that closed with a command in flight leaves a game that answers RESET with 500.
        if len(losses) == SUSPECT_LOSSES:
            self._check_card()
        if len(losses) > patience.losses:
            self._losses = []
            raise ArenaError(f"{len(losses)} replies in a row were lost. {losses[-1]}")
        if losses:
            patience.pause(len(losses))

    def _check_same_game(self, action: Action, seen: Observation) -> None:
        """A server may answer a RESET for a game that it has lost with a new one, guid and all."""
        if seen.levels_completed < self._levels and (action != RESET or self._level_begun):
            raise CardExpired(f"{self._api.url} has lost {self._game_id}, and began another play.")
        # On the first level a new game looks like a restart, and only the card can tell.
        if action == RESET and time.monotonic() - self._last_reply > SUSPECT_SECONDS:
            self._check_card()

    def _check_card(self) -> None:
        """Only a card that is surely gone ends the game. No other failure escapes."""
        gone = False
        with suppress(ArenaError):
            gone = _is_gone(self._api, self._card_id, self._cookies)
        if gone:
            raise self._expired()

    def _command(self, action: Action, reasoning: str) -> dict[str, Any]:
        command = {"game_id": self._game_id, **click_data(action)}
        if self._guid:
            command["guid"] = self._guid
        if action == RESET:
            # Only here: given a card and a guid that it has lost, a server starts a new game.
            command["card_id"] = self._card_id
        elif reasoning:
            command["reasoning"] = _clipped(reasoning)
        return command

    def _deliver(self, action: Action, command: dict[str, Any]) -> httpx.Response:
        """Send until the server accepts. A 400 was not applied, and they come in bursts."""
        route, patience, refusals = f"cmd/{action.name}", self._api.patience, 0
        while not (reply := self._api.send(route, command, self._cookies)).is_success:
            if "GAME_NOT_STARTED" in reply.text and action != RESET and not self._surely_running:
                raise self._ended()
            refusals += 1
            if reply.status_code != httpx.codes.BAD_REQUEST or refusals > patience.refusals:
                raise self._diagnose(reply)
            patience.pause(refusals)
        return reply

    def _observation(self, reply: httpx.Response) -> Observation:
        data = json_of(reply)
        if not isinstance(data, dict) or not isinstance(guid := data.get("guid"), str):
            raise OutcomeUnknown(f"The reply from {self._api.url} is not a frame.")
        if self._guid not in (None, guid):
            raise CardExpired(f"{self._api.url} has lost {self._game_id}, and began another play.")
        if not data.get("frame") and data.get("state") in ENDINGS:
            raise self._ended()
        try:
            seen = parse_observation(data)
        except ValueError as error:
            raise OutcomeUnknown(
                f"The frame from {self._api.url} can't be read: {error}."
            ) from None
        self._guid = guid
        return seen

    def _diagnose(self, refusal: httpx.Response) -> ArenaError:
        """An expired card gives the same 400 as a passing fault. Asking for the card tells."""
        complaint = self._api.complaint(refusal)
        try:
            # A copy, since this reply's cookies may not lead back to the game.
            card = self._api.ask(f"scorecard/{self._card_id}", cookies=dict(self._cookies))
        except ArenaError:
            return ArenaError(complaint)
        if card.status_code == httpx.codes.NOT_FOUND:
            return self._expired()
        if card.status_code == httpx.codes.FORBIDDEN and self._guid is None:
            return ArenaError(f"{complaint} In competition mode a game can be started only once.")
        return ArenaError(complaint)

    def _expired(self) -> CardExpired:
        return CardExpired(
            f"Scorecard {self._card_id} is closed, as happens after 15 minutes with no action."
        )

    def _ended(self) -> GameEnded:
        return GameEnded(f"{self._game_id} is over, and takes only RESET.")


def list_games(api: Api) -> list[GameInfo]:
    """Most often a run's first request, so this is where a wrong URL or key shows."""
    reply = api.ask("games")
    listed = json_of(reply)
    if not (reply.is_success and isinstance(listed, list)):
        raise _not_arc(api, reply)
    games = [describe_game(item) for item in listed if isinstance(item, dict) and "game_id" in item]
    return sorted(games, key=lambda game: game.name)


def _is_gone(api: Api, card_id: str, cookies: dict[str, str]) -> bool:
    """A card in competition mode can't be read, but its 403 shows that it is there."""
    reply = api.ask(f"scorecard/{card_id}", cookies=dict(cookies))
    return reply.status_code == httpx.codes.NOT_FOUND


def _not_arc(api: Api, reply: httpx.Response) -> UserError:
    if reply.status_code == httpx.codes.FORBIDDEN:
        return NoAccess(f"{api.complaint(reply)} Check ARC_API_KEY.")
    return UserError(f"{api.complaint(reply)} It is no ARC server: check --api or ARC_BASE_URL.")


def _readable(ticket: Ticket) -> Ticket:
    if ticket.get("version") != TICKET_VERSION:
        raise UserError("Another version of arcloom began this run. Resume it with that version.")
    return ticket


def _clipped(reasoning: str) -> dict[str, str]:
    """As much as the server takes. One character can need 12 bytes."""

    def size(length: int) -> int:
        return len(json.dumps({"text": reasoning[:length]}))

    lengths = range(min(len(reasoning), MAX_REASONING_BYTES) + 1)
    return {"text": reasoning[: bisect_right(lengths, MAX_REASONING_BYTES, key=size) - 1]}
