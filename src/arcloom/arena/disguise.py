"""The same game in other colours, mirrored or turned, so that a model can't play it from memory."""

import hashlib
from dataclasses import dataclass, replace
from itertools import product
from typing import Self

import numpy as np
from numpy.typing import NDArray

from arcloom.arena.interface import Session, Ticket
from arcloom.arena.types import SIZE, Action, Observation, Step

COLOURS = 16
# ACTION1 to ACTION4 are up, down, left and right: the middles of those edges of a board of 3 by 3.
ARROWS = {1: (1, 0), 2: (1, 2), 3: (0, 1), 4: (2, 1)}
# Quarter turns, and whether it is mirrored first. The board as it stands is left out.
ORIENTATIONS = tuple(product(range(4), (False, True)))[1:]


@dataclass(frozen=True, slots=True)
class Disguise:
    """The board is mirrored left to right if `mirrored`, then turned clockwise `turns` times.

    The game's colour `c` is shown as `colours[c]`. The arrow keys turn with the board.
    """

    colours: tuple[int, ...]
    turns: int
    mirrored: bool

    def __post_init__(self) -> None:
        if sorted(self.colours) != list(range(COLOURS)):
            raise ValueError(f"A disguise uses each of the {COLOURS} colours once.")

    @classmethod
    def from_seed(cls, seed: int) -> Self:
        """No colour stays as it is, and seven seeds in a row have seven orientations."""
        # By hash, since `random.shuffle` may change with Python's version.
        ring = sorted(range(COLOURS), key=lambda colour: _digest(f"{seed} {colour}"))
        colours = tuple(ring[ring.index(colour) - 1] for colour in range(COLOURS))
        return cls(colours, *ORIENTATIONS[seed % len(ORIENTATIONS)])

    @property
    def name(self) -> str:
        """Short, and the same only for the same disguise."""
        return _digest(f"{self.colours} {self.turns} {self.mirrored}")[:8]

    @property
    def inverse(self) -> Self:
        """What takes this disguise off again."""
        colours = tuple(self.colours.index(colour) for colour in range(COLOURS))
        return replace(
            self, colours=colours, turns=self.turns if self.mirrored else -self.turns % 4
        )

    def frames(self, frames: NDArray[np.uint8]) -> NDArray[np.uint8]:
        mirrored = frames[..., ::-1] if self.mirrored else frames
        turned = np.rot90(mirrored, -self.turns, axes=(-2, -1))
        return np.ascontiguousarray(np.array(self.colours, np.uint8)[turned])

    def action(self, action: Action) -> Action:
        """What a player of the disguised game does, where one of the plain game does `action`."""
        if action.x is not None and action.y is not None:
            return Action(action.id, *self._cell(action.x, action.y, SIZE))
        return Action(self._key(action.id))

    def observation(self, seen: Observation) -> Observation:
        # Sorted, or their order would give the orientation away.
        available = tuple(sorted(map(self._key, seen.available)))
        return replace(seen, frames=self.frames(seen.frames), available=available)

    def step(self, step: Step) -> Step:
        action = step.action and self.action(step.action)
        return replace(step, action=action, observation=self.observation(step.observation))

    def _cell(self, x: int, y: int, size: int) -> tuple[int, int]:
        if self.mirrored:
            x = size - 1 - x
        for _ in range(self.turns):
            x, y = size - 1 - y, x
        return x, y

    def _key(self, key: int) -> int:
        if key not in ARROWS:
            return key
        edge = self._cell(*ARROWS[key], 3)
        return next(arrow for arrow, middle in ARROWS.items() if middle == edge)


class DisguisedSession:
    """Takes actions and gives observations as the player sees them."""

    def __init__(self, session: Session, disguise: Disguise) -> None:
        self._session = session
        self._disguise = disguise
        self._inverse = disguise.inverse

    @property
    def ticket(self) -> Ticket | None:
        return self._session.ticket

    def send(self, action: Action, reasoning: str = "") -> Observation:
        seen = self._session.send(self._inverse.action(action), reasoning)
        return self._disguise.observation(seen)


def disguised(session: Session, disguise: Disguise | None) -> Session:
    return DisguisedSession(session, disguise) if disguise else session


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
