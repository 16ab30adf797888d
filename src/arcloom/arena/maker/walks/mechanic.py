"""What a mechanic of a walking game supplies."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random

from arcloom.arena.maker.style import Style
from arcloom.arena.maker.walks.room import Room
from arcloom.arena.rules.model import Picture


@dataclass
class Script:
    """The rules being written. Each mechanic adds its own, and may change the hero's.

    A rule marked `# proof` fires only when its mechanic matters, so the walk that sets a goal must
    fire one. `due` counts what is left to do, and `wins` holds further conditions for winning.
    `cargo` pairs each kind to be delivered with its target. A solution may click the `clickable`.
    """

    rng: Random
    style: Style
    cell: int
    mechanics: Sequence[str]
    control: str
    colour: int
    looks: list[Picture]
    exit: Picture
    faces: bool = True
    has_use: bool = False
    may_go: list[str] = field(default_factory=list)
    motion: str = "move(dx * sx, dy * sy)"
    before_going: list[str] = field(default_factory=list)
    hero: list[str] = field(default_factory=list)
    kinds: list[str] = field(default_factory=list)
    last: list[str] = field(default_factory=list)
    wins: list[str] = field(default_factory=list)
    due: list[str] = field(default_factory=list)
    cargo: dict[str, str] = field(default_factory=dict)
    clickable: list[str] = field(default_factory=list)


class Mechanic:
    """Picks its variant and writes its rules when it is made."""

    def __init__(self, script: Script) -> None:
        self.script = script

    def furnish(self, room: Room, amount: int) -> None:
        """Adds its things to a level. `amount` grows from 1 to 3 as the game goes on."""
        raise NotImplementedError
