"""Decides when a routine has a turn, and which."""

from collections import Counter
from collections.abc import Iterator
from itertools import islice
from random import Random

from arcloom.arena.types import CLICK, INTERACT, RESET, Action
from arcloom.explorer.routines.places import is_plain
from arcloom.explorer.routines.routine import AT_RANDOM, Chore, Hands, Routine, Verb
from arcloom.explorer.routines.walker import Walker
from arcloom.explorer.thresholds import (
    DABBLE_TURNS,
    DRAWS,
    HOLD,
    HOPEFUL,
    LEAST_SHARE,
    MAX_ROUTINE,
    RETRIES,
    ROUTINE_SHARE,
    SPELL,
)
from arcloom.runtime.gate import Move
from arcloom.vision.percept import Percept, changes_level


class Rota:
    def __init__(self, random: Random) -> None:
        self.proven: Routine | None = None
        """The routine that won the last level, if one did."""
        self.won_at = 0
        self._random = random
        self._walker = Walker()
        self._share = ROUTINE_SHARE
        self._last: Percept | None = None
        self._moves: Iterator[Move] = iter(())
        self._chosen: Action | None = None
        self._spent = 0

    def learn(self, percept: Percept, *, timed_out: bool) -> None:
        """Take in the next step. One that the routine didn't choose ends it."""
        last, self._last = self._last, percept
        if last is None:
            self._begin_level(percept)
            return
        self._walker.learn(last, percept, timed_out=timed_out)
        self._hands.percept = percept
        ours, self._chosen = percept.step.action == self._chosen, None
        if percept.level_won:
            self.proven, self.won_at = self._routine if ours else None, percept.step.index
            if self.proven:
                self._share = ROUTINE_SHARE
            elif self._spent:
                self._share = max(LEAST_SHARE, self._share / 2)
        if changes_level(last.step, percept.step):
            self._begin_level(percept)
        elif percept.died or not ours:
            self._moves = iter(())

    def choose(self, *, can_reset: bool) -> Move | None:
        """None while it is the search's turn."""
        move = next(self._moves, None)
        if move is None and self._is_due():
            self._moves = islice(self._turn(can_reset), MAX_ROUTINE)
            move = next(self._moves, None)
        self._chosen = move.action if move else None
        if move:
            self._spent += 1
            self._credit -= 1
        else:
            self._credit += self._share if self._plain and self._spent < HOPEFUL else LEAST_SHARE
        return move

    def _begin_level(self, opening: Percept) -> None:
        self._hands = Hands(opening, self._walker, self._random)
        self._moves = iter(())
        self._routine: Routine | None = None
        self._tried: Counter[Routine] = Counter()
        self._plain = self.proven is not None or is_plain(opening.board)
        self._spent, self._credit, self._resting = 0, 0.0, True

    def _is_due(self) -> bool:
        """The two take turns in spells, since each routine undoes where the search had got to."""
        if self.proven and self._tried.total() < RETRIES:
            return True
        self._resting = self._credit < (SPELL if self._resting else 0)
        return not self._resting

    def _turn(self, can_reset: bool) -> Iterator[Move]:
        self._routine = None
        if can_reset and not (self.proven == AT_RANDOM and self._tried.total() < RETRIES):
            yield Move(RESET, why="Start the level again, for a routine.")
        yield from self._hands.find_body()
        self._routine = self._next_routine()
        self._tried[self._routine] += 1
        yield from self._hands.perform(self._routine)

    def _next_routine(self) -> Routine:
        turn = self._tried.total()
        if self.proven and (turn < RETRIES or turn % RETRIES == 0):
            again = self.proven
            if again not in self._tried or again.shuffled or again == AT_RANDOM:
                return again
        if turn >= DABBLE_TURNS * (self._tried[AT_RANDOM] + 0.5):
            return AT_RANDOM
        drawn = (self._draw(turn + n) for n in range(DRAWS))
        return min(filter(None, drawn), key=self._tried.__getitem__, default=AT_RANDOM)

    def _draw(self, turn: int) -> Routine | None:
        """Each verb is first tried once on every colour, the commonest first. Then all varies."""
        random, hands, verbs = self._random, self._hands, self._verbs()
        verb = verbs[turn % len(verbs)] if verbs else Verb.VISIT
        colours, times, varied = hands.colours(verb), 1, turn >= len(verbs)
        if not colours:
            return None
        if varied:
            random.shuffle(colours)
            if verb.clicks or random.random() < 1 / 3:
                del colours[random.randint(1, len(colours)) :]
            times = random.choice({Verb.CLICK: [1, 1, 1, 2, 3], Verb.USE: [1, HOLD]}.get(verb, [1]))
        chores = [Chore(verb, colour, times) for colour in colours]
        if verb is Verb.CLICK:
            chores += [Chore(Verb.VISIT, colour) for colour in hands.colours(Verb.VISIT)]
        # Routines that would play alike must be equal, so that none is tried twice.
        several = varied and any(hands.counts(verb)[colour] > 1 for colour in colours)
        shuffled = (several or verb is Verb.JOIN) and varied and random.random() < 1 / 3
        return Routine(tuple(chores), shuffled)

    def _verbs(self) -> list[Verb]:
        hands, verbs = self._hands, []
        if self._walker.body:
            verbs += [Verb.USE, Verb.VISIT] if hands.offers(INTERACT) else [Verb.VISIT]
        if hands.offers(CLICK):
            verbs += [Verb.CLICK, Verb.JOIN, Verb.CLICK] if hands.tile else [Verb.CLICK]
        return verbs
