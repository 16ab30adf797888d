"""Follows things from board to board."""

from dataclasses import replace
from itertools import count

from arena.types import Board
from vision.cells import EVERYWHERE, Cells, beside, components
from vision.events import Change, Event
from vision.things import Thing, thing_of


class Tracker:
    def __init__(self) -> None:
        self.things: tuple[Thing, ...] = ()
        self._ids = count(1)

    def restart(self, board: Board, hidden: Cells) -> None:
        self.things = tuple(
            thing_of(next(self._ids), [part]) for part in components(board, EVERYWHERE & ~hidden)
        )

    def update(self, board: Board, changed: Cells, hidden: Cells) -> tuple[Event, ...]:
        near = beside(changed)
        old = [thing for thing in self.things if thing.cells & near]
        kept = [thing for thing in self.things if not thing.cells & near]
        free = EVERYWHERE & ~hidden & ~sum(thing.cells for thing in kept)
        events = []
        for part in components(board, free):
            new = thing_of(0, [part])
            twins = [thing for thing in old if thing.look == new.look]
            under = [t for t in old if t.colour == new.colour and t.cells & part[1]]
            if not twins + under:
                new = replace(new, id=next(self._ids))
                events.append(Event(Change.APPEARED, new, None, part[1] & changed))
            else:
                was = min(twins or under, key=lambda t: abs(t.x - new.x) + abs(t.y - new.y))
                old.remove(was)
                new = replace(new, id=was.id)
                if twins and new != was:
                    cells = (part[1] | was.cells) & changed
                    events.append(
                        Event(Change.MOVED, new, was, cells, new.x - was.x, new.y - was.y)
                    )
            kept.append(new)
        events += [Event(Change.VANISHED, None, was, was.cells & changed) for was in old]
        self.things = tuple(kept)
        return tuple(events)
