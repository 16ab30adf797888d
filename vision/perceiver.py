"""Turns a game's steps into percepts."""

from dataclasses import replace
from hashlib import blake2b

from arena.types import RESET, Step
from vision.bars import BarFinder
from vision.cells import by_colour, cells_of, mask_of
from vision.events import Event
from vision.percept import Percept
from vision.tracker import Tracker

__all__ = ["Perceiver", "Percept"]


class Perceiver:
    def __init__(self) -> None:
        self._last: Percept | None = None
        self._bars = BarFinder()
        self._tracker = Tracker()
        self._seen: dict[int, int] = {}

    def see(self, step: Step) -> Percept:
        last, board = self._last, step.observation.board.copy()
        if last and not step.known:
            return replace(
                last, step=step, before=last.board, noop=False, level_won=False, events=()
            )
        won = bool(
            last and step.observation.levels_completed > last.step.observation.levels_completed
        )
        changed = cells_of(board != last.board) if last else 0
        hidden = last.bar_cells if last else 0
        planes = by_colour(board)
        events: tuple[Event, ...] = ()
        if last is None or won or step.action == RESET:
            self._tracker.restart(board, hidden)
        else:
            hidden = self._bars.update(by_colour(last.board), planes, changed)
            if changed & ~hidden:
                events = self._tracker.update(board, changed & ~hidden, hidden)
        key = int.from_bytes(blake2b((board * ~mask_of(hidden)).tobytes(), digest_size=7).digest())
        background = max(range(16), key=lambda colour: planes[colour].bit_count())
        self._last = Percept(
            step,
            board,
            last.board if last else None,
            bool(last) and not changed & ~hidden,
            won,
            self._bars.bars,
            hidden,
            key,
            background,
            self._tracker.things,
            events,
            None,
            (0, 0),
            self._seen.get(key),
        )
        self._seen.setdefault(key, step.index)
        return self._last
