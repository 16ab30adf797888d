"""Games on disk, played in this process by the toolkit's own loader.

The toolkit's `Arcade` is never built: it is what reads OPERATION_MODE and calls the hosted API.
"""

import json
import logging
import os
import traceback
from collections.abc import Sequence
from contextvars import ContextVar
from functools import cached_property, lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from arcloom.arena.catalogue import describe_game
from arcloom.arena.errors import ArenaError, GameEnded, UserError
from arcloom.arena.rest.wire import click_data, in_palette
from arcloom.arena.score import usable_baselines
from arcloom.arena.toolkit import toolkit_module
from arcloom.arena.types import ACTION_NAMES, RESET, SIZE, Action, GameInfo, GameState, Observation

if TYPE_CHECKING:
    from arc_agi import EnvironmentInfo, LocalEnvironmentWrapper

ENDINGS = (GameState.GAME_OVER, GameState.WIN)
# A global of each game's module, which tells its lines from the engine's in a traceback.
GAME = "__arc_game__"

log = logging.getLogger(__name__)
# Compiling takes a quarter of an episode's reset, and a trainer starts each game many times.
_compiled = lru_cache(maxsize=64)(compile)
_loading: ContextVar["EnvironmentInfo"] = ContextVar("loading")


class LocalArena:
    """The games under `folders`. For one name, earlier folders and newer downloads come first."""

    def __init__(self, folders: Sequence[Path]) -> None:
        for folder in folders:
            if not folder.is_dir():
                raise UserError(
                    f"There is no folder {folder}. Mend the path, or run `arcloom games pull`."
                )
        self._folders = tuple(folders)

    def games(self) -> list[GameInfo]:
        games = [describe_game(found.model_dump()) for found in self._environments.values()]
        return sorted(games, key=lambda game: game.name)

    def session(self, game: GameInfo, seed: int = 0, level: int = 1) -> "LocalSession":
        return LocalSession(self.environment(game), seed, level)

    def folder_of(self, game: GameInfo) -> Path:
        return Path(str(self.environment(game).local_dir))

    def environment(self, game: GameInfo) -> "EnvironmentInfo":
        if game.game_id not in self._environments:
            raise UserError(f"{game.game_id} is not on disk. Give its folder with --games-dir.")
        return self._environments[game.game_id]

    @cached_property
    def _environments(self) -> dict[str, "EnvironmentInfo"]:
        environments: dict[str, EnvironmentInfo] = {}
        for folder in self._folders:
            for found in _scan(folder):
                environments.setdefault(found.game_id, found)
        return environments


class LocalSession:
    """One play of a game on disk. Only a replay can rebuild it, so it has no ticket.

    It opens at `level`, with those before counted as completed, and a full restart returns there.
    """

    ticket = None
    only_reset_levels = False
    """As under the toolkit's ONLY_RESET_LEVELS, but for this play alone."""

    def __init__(self, environment: "EnvironmentInfo", seed: int, level: int = 1) -> None:
        self._environment = environment
        self._seed = seed
        self._skipped = level - 1
        self._game: LocalEnvironmentWrapper | None = None

    def send(self, action: Action, reasoning: str = "") -> Observation:
        if self._game is None and action != RESET:
            raise ArenaError(f"{self._environment.game_id} has not begun: send RESET first.")
        try:
            reply = self._reply_to(action)
            if reply.frame and reply.levels_completed < self._skipped:
                reply = self._skip_levels(reply)
        except UserError:
            raise
        except (Exception, SystemExit) as error:
            raise self._fault(action, _described(error)) from error
        if not reply.frame and action != RESET and reply.state.value in ENDINGS:
            raise GameEnded(f"{self._environment.game_id} is over, and takes only RESET.")
        if flaw := _flaw_in(reply):
            raise self._fault(action, flaw)
        return Observation(
            frames=in_palette(reply.frame),
            state=GameState(reply.state.value),
            levels_completed=reply.levels_completed,
            win_levels=reply.win_levels,
            available=tuple(reply.available_actions),
        )

    def _reply_to(self, action: Action) -> Any:
        from arcengine import GameAction

        if action == RESET:
            # The engine reads this at every RESET, and it would make replays differ.
            os.environ.pop("ONLY_RESET_LEVELS", None)
            if self.only_reset_levels and self._game and self._game._game:
                self._game._game._action_count = 1
        if self._game is not None:
            # `data=`, since GameAction.set_data would share one click among all threads.
            return self._game.step(GameAction[action.name], data=click_data(action))
        loader = toolkit_module("local_wrapper")
        loader.exec = _exec_game
        logger = logging.Logger(self._environment.game_id, logging.ERROR)
        logger.addHandler(_RaiseErrors())
        _loading.set(self._environment)
        game = loader.LocalEnvironmentWrapper(
            self._environment, logger, scorecard_id="", seed=self._seed
        )
        self._game = game
        return game.observation_space  # Opening has played the RESET already.

    def _skip_levels(self, opening: Any) -> Any:
        """Each is set up in turn, as in play, since a game may draw on one random stream."""
        engine: Any = self._game and self._game._game
        if self._skipped >= (levels := min(len(engine._levels), opening.win_levels)):
            raise UserError(
                f"{self._environment.game_id} can't start at level {self._skipped + 1}: "
                f"its last is level {levels}."
            )
        for index in range(1, self._skipped + 1):
            engine._score = index
            engine.set_level(index)
        opening.frame = [engine.camera.render(engine.current_level.get_sprites())]
        opening.levels_completed = self._skipped
        opening.available_actions = engine._available_actions
        return opening

    def _fault(self, action: Action, what: str) -> ArenaError:
        when = f"at {action}" if self._game else "at its start"
        return ArenaError(f"The game {self._environment.game_id} has a fault {when}: {what}.")


def _flaw_in(reply: Any) -> str:
    if not reply.frame:
        return "it gave no frames"
    if shapes := set(map(np.shape, reply.frame)) - {(SIZE, SIZE)}:
        return f"it gave a frame of {'×'.join(map(str, min(shapes)))}, not {SIZE}×{SIZE}"
    for offered in reply.available_actions:
        if offered not in range(len(ACTION_NAMES)):
            return f"it offers the action {offered!r}, and there are only 0 to 7"
    return ""


def _described(error: BaseException) -> str:
    """With the last line of the game's own file that it passed through."""
    if isinstance(error, ArenaError):
        return str(error)
    stack = traceback.walk_tb(error.__traceback__)
    lines = [(frame.f_code.co_filename, line) for frame, line in stack if GAME in frame.f_globals]
    where = f", in {lines[-1][0]}, line {lines[-1][1]}" if lines else ""
    return f"{type(error).__name__}: {error}{where}"


class _RaiseErrors(logging.Handler):
    """The toolkit logs a game's exception and returns None. This raises it instead."""

    def emit(self, record: logging.LogRecord) -> None:
        cause = record.exc_info[1] if record.exc_info else None
        raise cause or ArenaError(record.getMessage())


def _exec_game(source: str, namespace: dict[str, Any]) -> None:
    """Load it under its file's name, and mute it. Redirecting stdout would affect every thread."""
    found = _loading.get()
    path = Path(str(found.local_dir), f"{found.class_name}.py")
    lowered = path.with_name(path.name.lower())
    namespace |= {GAME: True, "print": lambda *args, **kwargs: None}
    exec(_compiled(source, lowered if lowered.exists() else path, "exec"), namespace)


def _scan(folder: Path) -> list["EnvironmentInfo"]:
    """The games under `folder`, newest first."""
    model = toolkit_module("models").EnvironmentInfo
    environments = []
    for path in sorted(folder.rglob("metadata.json")):
        try:
            metadata = json.loads(path.read_text(encoding="utf-8-sig"))
            if isinstance(metadata, dict):  # A game is playable whatever its baselines are.
                metadata["baseline_actions"] = usable_baselines(metadata.get("baseline_actions"))
            found = model.model_validate(metadata)
        except (OSError, ValueError) as error:
            reason = " ".join(str(error).split()[:16])
            log.warning("Skipped %s, which is not a game's metadata: %s", path, reason)
        else:
            found.local_dir = str(path.parent)
            environments.append(found)
    return sorted(environments, key=lambda found: found.date_downloaded.timestamp(), reverse=True)
