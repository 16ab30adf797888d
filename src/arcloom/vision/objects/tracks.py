"""The working values of tracking: a thing being followed, and its pairing across two boards."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

from arcloom.arena.types import Board
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import Cells, Planes, Vector, beside, patches, union
from arcloom.vision.objects.paths import Reel
from arcloom.vision.objects.things import Thing, Turn, patch_of, thing_of


@dataclass(frozen=True)
class Difference:
    """Two boards, lined up, and what is known of the step between them."""

    reel: Reel
    old: Planes
    new: Planes
    changed: Cells
    fresh: Cells = 0
    """The cells that have just come into view, or left it for a bar, and so have no past."""
    hidden: Cells = 0
    """The cells that belong to no thing."""
    clicked: Cells = 0
    """Where the last two clicks fell."""
    is_click: bool = False
    still: Cells = 0
    """Where a counter changed or a light came or went, and so nothing need have moved."""
    stride: int | None = None
    """How far things mostly move on this level."""
    camera: Vector = (0, 0)
    """How far the view scrolled. The old board has been shifted to make up for it."""
    floors: frozenset[int] = frozenset()
    grid: Grid | None = None

    @property
    def board(self) -> Board:
        board: Board = self.reel.frames[-1]
        return board

    @cached_property
    def old_floor(self) -> Cells:
        return union([self.old[colour] for colour in self.floors])

    @cached_property
    def new_floor(self) -> Cells:
        return union([self.new[colour] for colour in self.floors])


@dataclass(slots=True, eq=False)
class Track:
    """A thing being followed. One that has moved is a sprite, and has a `whole`.

    That is its form with covered cells put back. While it is wholly covered, it has no `cells`.
    """

    thing: Thing
    cells: Cells
    whole: Thing | None = None
    heading: Vector = (0, 0)
    """Its last step."""
    alone: bool = False
    """Whether it has moved by itself or been pushed, and so is no part of what it pushes later."""

    @property
    def form(self) -> Thing:
        return self.whole or self.thing

    @property
    def plain(self) -> bool:
        """Whether it has one colour."""
        return len(self.form.look.layers) == 1

    def less(self, cells: Cells) -> "Track":
        """Without some of its cells."""
        layers = [(colour, layer & ~cells) for colour, layer in self.thing.layers]
        return replace(self, thing=thing_of(self.thing.id, layers), cells=self.cells & ~cells)

    def name(self, id: int) -> None:
        self.thing = Thing(id, self.thing.x, self.thing.y, self.thing.look)


@dataclass(slots=True, eq=False)
class Pair:
    """One thing before and after. `loop` numbers the loop that it went round, from 1."""

    was: Track
    now: Track
    shift: Vector = (0, 0)
    turn: Turn = Turn.NONE
    loop: int = 0

    @property
    def moved(self) -> bool:
        return self.shift != (0, 0) or bool(self.turn)

    @property
    def cells(self) -> Cells:
        return self.was.cells | self.now.cells


def track_of(thing: Thing) -> Track:
    return Track(thing, thing.cells)


def tracks_in(
    board: Board, planes: Planes, within: Cells, grounds: Iterable[Track] = ()
) -> list[Track]:
    """A track for each patch. They have no ids yet.

    What is left of each of the `grounds` stays one patch, even where a piece has cut it in two.
    """
    kept = [(g.thing.colour, g.cells & planes[g.thing.colour] & within) for g in grounds]
    found = patches(board, planes, within & ~union([cells for _, cells in kept]))
    for colour, cells in kept:
        near = beside(cells)
        joining = [patch for patch in found if patch[0] == colour and patch[1] & near]
        if cells:
            found = [patch for patch in found if patch not in joining]
            found.append((colour, union([part for _, part in joining], cells)))
    found.sort(key=lambda patch: patch[1] & -patch[1])
    return [Track(patch_of(colour, cells), cells) for colour, cells in found]


def fused(tracks: Iterable[Track]) -> Track:
    """One track of several. It goes by the id of a sprite, or else of the largest."""
    ranked = sorted(tracks, key=lambda track: (not track.alone, -track.thing.size))
    thing = thing_of(ranked[0].thing.id, (layer for t in ranked for layer in t.thing.layers))
    return Track(thing, thing.cells, alone=ranked[0].alone)
