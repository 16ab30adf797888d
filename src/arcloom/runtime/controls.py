"""A person's hold on a live game: pause, one turn, stop, and the seat."""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from arcloom.log.events import Ended, Queued, Started
from arcloom.log.facts import PAUSED, SEATED, STEPPING
from arcloom.log.game_log import GameLog
from arcloom.log.inbox import LAPSED, PAUSE, POLL_SECONDS, SEAT_CALL
from arcloom.runtime.signals import Halt, TurnOver

PAUSE_COMMANDS = ("pause", "step", "continue", "stop")


class Controls:
    """Its letters are `{"command": ...}`: pause, step, continue, stop, sit or leave.

    Other processes see its state in three facts, which change only between actions. So nothing
    is played while PAUSED is true, and only the seat plays while SEATED is.
    """

    def __init__(self, log: GameLog) -> None:
        self._log = log
        self._lock = threading.RLock()  # Parallel branches of a graph wait here too.
        self._paused = _is_taken_up_again(log) and (log.fact(PAUSED) or log.fact(STEPPING))
        self._stopped = False
        self._turns_granted = 0
        self._seated = log.fact(SEATED)
        self._seated_at_start: bool | None = None
        """None between turns."""
        self._waited = 0.0
        self._waiters = 0
        self._waiting_since = 0.0
        self.sitter = ""
        """Whose call from the seat is being run: `seat`, or `person` for a press in the page."""
        self._publish()

    def read(self) -> None:
        """Take in the letters, without waiting. Halts if one said stop."""
        with self._lock:
            for letter in self._log.inbox.unread(PAUSE):
                self._obey(letter.body["command"])
                self._publish()
                self._log.inbox.answer(letter.number, paused=self._paused)
            if self._stopped:
                raise Halt("stopped")

    def hold(self, meanwhile: Callable[[], None], seconds: float = 0.0) -> None:
        """Return when the game may go on, and `seconds` have passed.

        Raises TurnOver if the seat was taken or left during this turn.
        """
        until = time.monotonic() + seconds
        while True:
            self.read()
            if self._seated_at_start not in (None, self._seated):
                raise TurnOver
            left = until - time.monotonic()
            if left <= 0 and not self._is_held():
                return
            with self.waiting():
                meanwhile()
                time.sleep(left if 0 < left < POLL_SECONDS else POLL_SECONDS)

    @contextmanager
    def turn(self, *, seat: bool = False) -> Iterator[bool]:
        """Gives whether the turn is the seat's, as it always is with `seat`.

        A turn that is cut short doesn't use up a step.
        """
        self._seated_at_start = self._seated
        try:
            yield seat or self._seated
        finally:
            self._seated_at_start, self.sitter = None, ""
        if self._turns_granted:
            self._turns_granted -= 1
            self._publish()

    def wants_turn_end(self) -> bool:
        """Whether a player of many actions a turn should stop at the one that it has played."""
        inbox = self._log.inbox
        return self._paused or bool(inbox.unread(PAUSE)) or inbox.wants_new_turn()

    def actor(self, by: str) -> str:
        """Who is logged for an action. The explorer chooses its own, whoever asked it to."""
        return by if by == "explorer" else self.sitter or by

    def clock(self) -> float:
        """Seconds, on a clock that stands still while the game waits for a person."""
        with self._lock:
            return (self._waiting_since if self._waiters else time.perf_counter()) - self._waited

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Stops that clock."""
        with self._lock:
            if not self._waiters:
                self._waiting_since = time.perf_counter()
            self._waiters += 1
        try:
            yield
        finally:
            with self._lock:
                self._waiters -= 1
                if not self._waiters:
                    self._waited += time.perf_counter() - self._waiting_since

    def _obey(self, command: str) -> None:
        match command:
            case "pause" | "continue":
                self._paused, self._turns_granted = command == "pause", 0
            case "step":
                self._paused = True
                self._turns_granted += 1
            case "sit":
                self._seated = True
            case "leave":
                self._seated = False
                for letter in self._log.inbox.unread(SEAT_CALL):
                    self._log.inbox.answer(letter.number, refused="The seat has been left.")
            case "stop":
                self._stopped = True

    def _is_held(self) -> bool:
        return self._paused and not self._turns_granted

    def _publish(self) -> None:
        self._log.set_fact(PAUSED, self._is_held())
        self._log.set_fact(STEPPING, bool(self._turns_granted))
        self._log.set_fact(SEATED, self._seated)


def forget_commands(log: GameLog) -> None:
    """Before a resume: what the last process left unread was meant for it alone."""
    for letter in log.inbox.recent(0) if has_begun(log) else ():
        if letter.lapses:
            log.inbox.cancel(letter.number, LAPSED)


def has_begun(log: GameLog) -> bool:
    """Until then it takes commands, so that a new run can start paused or be called off."""
    return bool(log.latest(Queued) or log.latest(Ended))


def _is_taken_up_again(log: GameLog) -> bool:
    """By the same process, as after being set aside. A pause outlasts that, but not a resume."""
    queued = log.latest(Queued)
    return len(log.events(Started, after=queued.number if queued else 0)) > 1
