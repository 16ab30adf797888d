"""Journal entries that carry a claim, which the gate checks at no cost."""

import re
from dataclasses import dataclass

from arcloom.arena.errors import UserError
from arcloom.arena.types import CLICK, SIZE
from arcloom.journal.entries import GATE, Entry
from arcloom.journal.play import GameJournal
from arcloom.runtime.claims import COLOURS, Claim, grade, parse_claims
from arcloom.runtime.signals import Refusal
from arcloom.vision.percept import Percept

USAGE = "ACTION[ X,Y][ on level N][ if X,Y=V]: EXPECT"
MAX_CLAIMS = 100
# Steps after which the claims that others have written meanwhile are read.
REREAD_EVERY = 50

_NUMBER = " ?([0-9]{1,4}) ?"
_RULE = re.compile(
    f"action([1-7])(?: {_NUMBER},{_NUMBER})?(?: ?on level{_NUMBER})?"
    f"(?: ?if{_NUMBER},{_NUMBER}={_NUMBER})? ?:(.*)"
)


@dataclass(frozen=True, slots=True)
class Rule:
    """What every step of some kind must show. `cell` is an x, a y and its colour beforehand."""

    text: str
    action: int
    point: tuple[int, ...]
    level: int | None
    cell: tuple[int, ...]
    claims: tuple[Claim, ...]

    def applies(self, before: Percept, after: Percept) -> bool:
        action = after.step.action
        if not action or action.id != self.action or self.point not in ((), (action.x, action.y)):
            return False
        if self.level not in (None, before.step.observation.levels_completed + 1):
            return False
        if self.cell and before.board[self.cell[1], self.cell[0]] != self.cell[2]:
            return False
        # A claim about the object at some place says nothing once only floor is there.
        places = [claim.numbers[:2] for claim in self.claims if claim.kind in ("move", "vanish")]
        things = (before.thing_at(*place) for place in places)
        return before.step.known and all(thing and not thing.backdrop for thing in things)

    def misses(self, before: Percept, after: Percept) -> str:
        return "; ".join(grade(self.claims, before, after))


def read_rule(text: str) -> Rule:
    """Letter case and spaces don't matter. A UserError says what is wrong."""
    text = " ".join(text.split())
    match = _RULE.fullmatch(text.lower())
    if not match or not match[8].strip(" ;"):
        raise UserError(f"A claim reads `{USAGE}`, such as `ACTION5: noop`.")
    action, x, y, level, *cell = (
        None if part is None else int(part) for part in match.groups()[:7]
    )
    point = tuple(number for number in (x, y) if number is not None)
    guard = tuple(number for number in cell if number is not None)
    if point and action != CLICK:
        raise UserError("In a claim, only ACTION6 takes an X,Y.")
    if max((*point, *guard), default=0) >= SIZE or (guard and guard[2] >= COLOURS) or level == 0:
        raise UserError(f"In a claim, X and Y are below {SIZE}, V below {COLOURS}, and N from 1.")
    try:
        return Rule(text, int(match[1]), point, level, guard, parse_claims(match[8]))
    except Refusal as refusal:
        raise UserError(str(refusal)) from None


class ClaimChecker:
    """Sees every step. A play gives each claim its first confirmation and its first miss."""

    def __init__(self, journal: GameJournal) -> None:
        self._journal = journal
        self._rules: list[tuple[Entry, Rule]] = []
        self._held: dict[tuple[str, str], bool] = {}
        self._edition = -1

    def __call__(self, before: Percept, after: Percept) -> None:
        journal, step = self._journal, after.step.index
        journal.percept = after
        if journal.edition != self._edition or step % REREAD_EVERY == 0:
            self._read_rules()
        for entry, rule in self._rules:
            held = self._held.get((entry.id, entry.claim))
            if held is False or not rule.applies(before, after):
                continue
            misses = rule.misses(before, after)
            if misses or held is None:
                self._held[entry.id, entry.claim] = not misses
                journal.testify(entry, holds=not misses, author=GATE, step=step, note=misses)

    def _read_rules(self) -> None:
        self._edition, self._rules = self._journal.edition, []
        for entry in self._journal.best(MAX_CLAIMS, claimed=True):
            if entry.status != "refuted":
                try:
                    self._rules.append((entry, read_rule(entry.claim)))
                except UserError:
                    continue  # Imported, or written by a node: it stays as words.
