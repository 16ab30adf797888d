"""Keeps what an outside agent plays as an ordinary run."""

import json
import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path

from arcloom.arena.types import RESET, Action, GameInfo, GameState, Observation, Step
from arcloom.log.events import Ended, Started
from arcloom.log.game_log import GameLog
from arcloom.run.checks import allow_open_files
from arcloom.run.runs import LOG_FILE, Play, Run, RunRecord
from arcloom.runtime.gate import MAX_REASON

ACTOR = "outside agent"


@dataclass
class Recording:
    """One play. Whoever sends it an action holds `lock` until the outcome is logged."""

    game: GameInfo
    card: str
    log: GameLog
    lock: threading.Lock = field(default_factory=threading.Lock)

    def intend(self, action: Action, reasoning: object) -> None:
        last = self.log.last()
        level = self.log.records(last)[0].levels_completed
        self.log.intend(last + 1, level, action, ACTOR, _in_words(reasoning), "")

    def conclude(self, action: Action, seen: Observation) -> None:
        self.log.conclude(Step(self.log.last() + 1, action, seen))
        if seen.state is GameState.WIN:
            self.end(Ended(status="won"))

    def withdraw(self) -> None:
        self.log.withdraw(self.log.last() + 1)

    def end(self, ended: Ended) -> None:
        if self.log.ending() is None:
            self.log.add(ended)


class Recorder:
    """The run is made at the first play, so a server that nobody used leaves nothing behind."""

    def __init__(self, home: Path, name: str, record: RunRecord) -> None:
        self._home, self._name, self._record = home, name, record
        self._files = ExitStack()
        self._lock = threading.Lock()
        self.run: Run | None = None
        self.by_guid: dict[str, Recording] = {}

    def begin(self, guid: str, game: GameInfo, card: str, seen: Observation) -> None:
        self.by_guid[guid] = Recording(game, card, self._new_log(game, seen))

    def restart(self, recording: Recording, seen: Observation) -> None:
        """As on the scorecard, a game that starts from its first level again is another play."""
        if recording.log.last() > 0:
            recording.end(Ended(status="done", reason="The agent started the game again."))
            recording.log.close()
            recording.log = self._new_log(recording.game, seen)

    def end_card(self, card: str) -> None:
        self._end(Ended(status="done", reason="The agent closed its scorecard."), card)

    def close(self) -> None:
        with self._files:
            self._end(Ended(status="done", reason="The server was stopped."))

    def _end(self, ended: Ended, card: str | None = None) -> None:
        for guid, recording in list(self.by_guid.items()):
            if card in (None, recording.card) and self.by_guid.pop(guid, None) is not None:
                with recording.lock, recording.log:
                    recording.end(ended)

    def _new_log(self, game: GameInfo, seen: Observation) -> GameLog:
        """A play's `seed` only numbers the game's starts, for the API takes none."""
        with self._lock:
            if self.run is None:
                self.run = Run.create(self._home, self._name, self._record)
                self._files.enter_context(self.run.driving())
            plays = self.run.record.plays
            play = Play(game=game, seed=sum(p.game.name == game.name for p in plays), remote=True)
            allow_open_files(len(self.by_guid) + 1)
            self.run.play_folder(play).mkdir()
            log = GameLog(self.run.play_folder(play) / LOG_FILE)
            log.add(Started())
            log.intend(0, 0, RESET, ACTOR, "Open the game.", "")
            log.conclude(Step(0, RESET, seen))
            plays.append(play)
            self.run.save()
        return log


def _in_words(reasoning: object) -> str:
    """The API takes any JSON. The toolkit's client sends an object as a string that holds it."""
    if isinstance(reasoning, str) and reasoning.startswith("{"):
        with suppress(ValueError, RecursionError):
            reasoning = json.loads(reasoning)
    if isinstance(reasoning, dict) and len(reasoning) == 1:
        (reasoning,) = reasoning.values()
    text = reasoning if isinstance(reasoning, str) else json.dumps(reasoning, ensure_ascii=False)
    return "" if reasoning in (None, {}) else text[:MAX_REASON].encode(errors="replace").decode()
