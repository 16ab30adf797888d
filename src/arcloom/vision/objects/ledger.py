"""The account of one step's matching: what is paired, and what is left to explain."""

from collections.abc import Callable, Set

from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects.cells import Cells, Vector, around, union
from arcloom.vision.objects.things import Look
from arcloom.vision.objects.tracks import Difference, Pair, Track, tracks_in

# A patch of a floor's colour with this many cells is no piece, and so needn't be split again.
MIN_GROUND = 96


class Ledger:
    """`olds` are the disturbed things, and `free` the cells to share out among their heirs.

    `textures` are the colours that look like floor all over the board, which pieces may have too.
    `is_common` tells whether some undisturbed thing has a look.
    """

    def __init__(
        self,
        diff: Difference,
        olds: list[Track],
        free: Cells,
        textures: Set[int],
        grid: Grid | None,
        is_common: Callable[[Look], bool],
    ) -> None:
        self.diff, self.olds, self.free, self.grid = diff, olds, free, grid
        self.is_common = is_common
        self.grounds = {old.thing.colour for old in olds if old.thing.backdrop}
        self.floors = self.grounds | textures
        self.pairs: list[Pair] = []
        self.taken: Cells = 0
        """The cells of the paired things, as they are now."""
        self.swept: Cells = 0
        """The cells of all that moved, before and after."""
        self.convoys: dict[Vector, Cells] = {}
        """The same, for each shift."""
        self.fog: Cells = 0
        """The cells that darkness took or gave up."""
        self._news: list[Track] = []
        self._split: Cells = 0

    @property
    def news(self) -> list[Track]:
        """The patches of the free cells."""
        if self._split != self.free:
            hit = [new for new in self._news if new.cells & ~self.free]
            kept = [new for new in self._news if new not in hit]
            rest = self.free & ~union([new.cells for new in kept])
            self._news, self._split = kept + self._patches(rest, hit or self.olds), self.free
        return self._news

    @property
    def loose(self) -> Cells:
        """The changed cells that no move accounts for."""
        return self.diff.changed & ~self.swept

    def suspects(self, grounds: Set[int] | None = None) -> list[Track]:
        """The unpaired things that may have moved. Scraps in the `grounds`' colours are floor."""
        changed = self.diff.changed & ~(self.diff.still | self.fog)
        grounds = self.floors if grounds is None else grounds
        return [
            old
            for old in self.olds
            if old.cells & changed and (old.is_sprite or old.thing.colour not in grounds)
        ]

    def is_open(self, pair: Pair) -> bool:
        """Whether no other pair has claimed any of it."""
        unpaired = union([old.cells for old in self.olds])
        return not (pair.was.cells & ~unpaired or pair.now.cells & ~self.free)

    def has_escort(self, pair: Pair) -> bool:
        """Whether something that it touches has made the same move."""
        convoy = self.convoys.get(pair.shift, 0)
        return bool(convoy and around(pair.was.cells) & convoy and around(pair.now.cells) & convoy)

    def step_of(self, pair: Pair) -> Vector:
        return pair.shift_on(self.grid, self.diff.stride)

    def accept(self, pair: Pair) -> None:
        """The pair may take in several old things, and cells of others."""
        self.pairs.append(pair)
        was = pair.was.cells
        self.olds = [
            old.less(was) if old.cells & was else old for old in self.olds if old.cells & ~was
        ]
        self.free &= ~pair.now.cells
        self.taken |= pair.now.cells
        if pair.moved:
            self.swept |= pair.cells
            for shift in {pair.shift, self.step_of(pair)}:
                self.convoys[shift] = self.convoys.get(shift, 0) | pair.cells

    def _patches(self, cells: Cells, earlier: list[Track]) -> list[Track]:
        diff = self.diff
        grounds = [
            track
            for track in earlier
            if track.thing.size >= MIN_GROUND
            and not track.is_sprite
            and track.thing.colour in self.floors
            and 4 * (track.cells & diff.changed).bit_count() < track.thing.size
        ]
        return tracks_in(diff.board, diff.new, cells, grounds)
