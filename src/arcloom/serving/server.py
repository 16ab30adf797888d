"""The toolkit's own server, so that it behaves as that does, with each command recorded."""

import logging
import os
import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

from flask import Flask, Response, g, jsonify, request
from werkzeug.serving import BaseWSGIServer, make_server

from arcloom.arena.errors import UserError
from arcloom.arena.local import LocalArena
from arcloom.arena.rest.wire import parse_action, parse_observation
from arcloom.arena.types import GameInfo
from arcloom.control.loopback import HOST, listen
from arcloom.rewiring.spec.schema import GraphSpec
from arcloom.run.launch import code_version, default_name
from arcloom.run.runs import RunRecord, check_new_name
from arcloom.run.sources import Sources
from arcloom.serving.recorder import Recorder
from arcloom.settings import Settings

# The toolkit's, which the official starter also assumes.
USUAL_PORT = 8001
MAX_REQUEST_BYTES = 2**20
COMMANDS = "/api/cmd/"
# A page in the user's browser could otherwise reach this under a name of its own.
LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")


@contextmanager
def serving(
    settings: Settings, port: int | None, name: str | None
) -> Iterator[tuple[BaseWSGIServer, Recorder]]:
    sources = Sources.chosen_by(settings.model_copy(update={"operation_mode": "offline"}))
    games = [game for game, _ in sources.select([])]
    name = (name or default_name("served")).strip()
    check_new_name(settings.home, name)
    record = RunRecord(
        code_version=code_version(),
        settings=settings.model_dump(mode="json", include={"games_dir"}),
        graph=GraphSpec(name="outside agent", nodes={}, edges=()).model_dump(mode="json"),
        prompt_hashes={},
        plays=[],
        game_folders=sources.folders,
    )
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with (
        listen(port, USUAL_PORT) as listener,
        closing(Recorder(settings.home, name, record)) as recorder,
    ):
        app = _recorded(_toolkit_app(sources.local, games), recorder, games)
        server = make_server(HOST, 0, app, threaded=True, fd=listener.fileno())
        with closing(server.socket):
            yield server, recorder


def _toolkit_app(arena: LocalArena, games: list[GameInfo]) -> Flask:
    from arc_agi import Arcade, OperationMode
    from arc_agi.server import create_app

    os.environ.pop("OPERATION_MODE", None)  # From `.env`, it would send this to the hosted API.
    logging.getLogger("arc_agi.scorecard").setLevel(logging.WARNING)  # It logs to standard output.
    logger = logging.Logger("toolkit", logging.ERROR)
    logger.addHandler(logging.StreamHandler())
    folder = str(arena.folder_of(games[0]))
    arcade = Arcade(operation_mode=OperationMode.OFFLINE, environments_dir=folder, logger=logger)
    arcade.available_environments = [arena.environment(game) for game in games]

    def keep_reply(number: int, reply: Any) -> None:
        """Only the engine's own reply says whether the game began, or began again."""
        g.opened, g.restarted = number == 1, reply.full_reset

    app: Flask = create_app(arcade, renderer=keep_reply)[0]
    app.config["MAX_CONTENT_LENGTH"] = MAX_REQUEST_BYTES
    return app


def _recorded(app: Flask, recorder: Recorder, games: list[GameInfo]) -> Flask:
    by_id = {name.lower(): game for game in games for name in (game.name, game.game_id)}

    @app.before_request
    def intend() -> tuple[Response, int] | None:
        if not LOOPBACK.fullmatch(request.host):
            return _refusal("This server answers only as 127.0.0.1 or localhost.", 403)
        body = request.get_json(silent=True)
        g.body = body = body if isinstance(body, dict) else {}
        if not request.path.startswith(COMMANDS):
            return None
        try:
            g.action = parse_action(
                request.path.removeprefix(COMMANDS), body.get("x"), body.get("y")
            )
        except ValueError as error:
            return _refusal(f"{error}.", 400)
        if not (game := by_id.get(str(body.get("game_id")).strip().lower())):
            return _refusal("`game_id` must be one of those that /api/games lists.", 400)
        # Given a short id, the toolkit starts a new game for each action. It reads this same body.
        g.game, body["game_id"] = game, game.game_id
        recording = recorder.by_guid.get(str(body.get("guid")))
        if recording and recording.game == game:
            recording.lock.acquire()
            g.recording = recording
            recording.intend(g.action, body.get("reasoning"))
        return None

    @app.after_request
    def conclude(response: Response) -> Response:
        if response.status_code != 200:
            return response
        if request.path == "/api/scorecard/close":
            recorder.end_card(str(g.body.get("card_id")))
        elif "game" in g:
            try:
                _log_reply(recorder, response.get_json())
            except UserError as error:
                return app.make_response(_refusal(str(error), 500))
        return response

    app.teardown_request(_release)
    return app


def _release(_: BaseException | None) -> None:
    """An intent that has had no outcome by now was refused."""
    if recording := g.pop("recording", None):
        with suppress(sqlite3.ProgrammingError):  # Its card was closed meanwhile.
            recording.withdraw()
        recording.lock.release()


def _log_reply(recorder: Recorder, reply: dict[str, Any]) -> None:
    """As the card counts: a RESET that a competition ignores too, and nothing once it is closed."""
    seen = parse_observation(reply)
    if g.get("opened"):
        recorder.begin(reply["guid"], g.game, str(g.body.get("card_id")), seen)
    elif "recording" in g and g.get("restarted"):
        g.recording.withdraw()
        recorder.restart(g.recording, seen)
    elif "recording" in g:
        g.recording.conclude(g.action, seen)


def _refusal(message: str, status: int) -> tuple[Response, int]:
    return jsonify(error="VALIDATION_ERROR", message=message), status
