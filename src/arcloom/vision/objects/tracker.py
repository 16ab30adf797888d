"""Follows things from board to board, and learns which patches make up a sprite."""

from dataclasses import replace

from arcloom.arena.types import Board
from arcloom.vision.layout.camera import STAGE, darkness
from arcloom.vision.layout.floors import MIN_GROUND, floors_among, floors_of_tiles
from arcloom.vision.layout.grid import Grid
from arcloom.vision.objects import prices
from arcloom.vision.objects.account import account_of
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Cells,
    Planes,
    Vector,
    around,
    beside,
    box_of,
    clusters,
    shifted,
    union,
)
from arcloom.vision.objects.delta import Teller
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.grouping import fuse, grouped
from arcloom.vision.objects.identities import Identities
from arcloom.vision.objects.offers import Ledger
from arcloom.vision.objects.things import (
    BACKDROP_SIZE,
    SMALL,
    Thing,
    cut,
    is_small,
    layers_of,
    patches_of,
    thing_of,
)
from arcloom.vision.objects.tracks import Difference, Pair, Track, track_of, tracks_in

# A change with more corners than this is noise, and is taken for a new scene without a search.
MAX_LENGTH = 3000
# A sprite that seems to rest this near to a change may have handed its place to a twin.
MAX_GAP = 3


class Tracker:
    def __init__(self) -> None:
        self._tracks: list[Track] = []
        self._ids = Identities()
        self._teller = Teller()
        self.origin: Vector = (0, 0)
        self.movers: frozenset[int] = frozenset()
        """The ids of things that have moved."""
        self.floors: frozenset[int] = frozenset()
        """The colours of floors and walls."""
        self.walkable = True
        """Whether the game has keys for directions."""
        self._grid: Grid | None = None
        self._dark: int | None = None
        """The colour of the darkness round a light, which may leave the first board's tiles."""
        self.fixed: Cells = 0
        """The cells that ignored the last scroll."""

    @property
    def things(self) -> tuple[Thing, ...]:
        return tuple([track.thing for track in self._tracks if track.cells])

    @property
    def grid(self) -> Grid | None:
        grid, roams = self._grid, any(self.origin) or self._dark is not None
        return grid.scrolled(self.origin) if grid and roams else grid

    def lay(self, grid: Grid | None) -> None:
        """Take this as the grid of the level's first board."""
        self._grid = grid

    def end_level(self) -> None:
        self._ids.end_level(self.things)

    def familiar(self) -> dict[int, int]:
        """For each thing that looks like one from an earlier level, that one's id."""
        return {thing.id: id for thing in self.things if (id := self._ids.by_look(thing))}

    def restart(self, board: Board, planes: Planes, hidden: Cells) -> None:
        """Read a board that has no past: a level's first, or the one after a RESET."""
        self.origin, self.fixed, self._dark = (0, 0), 0, None
        self.read(board, planes, hidden)

    def update(self, diff: Difference) -> list[Event]:
        """Move on to the next board. After a REDRAWN event, that board must be `read`."""
        diff = replace(diff, floors=self.floors, grid=self.grid)
        if edge := self._edge_of_light(diff):
            diff = replace(diff, still=diff.still | edge)
        stirred = diff.changed | diff.fresh
        near = self._near(stirred)
        is_noise = prices.length(diff.new, diff.changed) > MAX_LENGTH
        pairs = (
            None if is_noise else account_of(Ledger(diff, self._tracks, near, self._teller.under))
        )
        if pairs is None:
            return [Event(Change.REDRAWN, None, None, EVERYWHERE)]
        pairs = grouped(pairs, diff.grid.pitch if diff.grid else SMALL, diff.old_floor)
        moves = [pair for pair in pairs if pair.moved]
        left, gone = union([p.was.cells for p in moves]), {p.was.thing.id for p in moves}
        touched = union([pair.cells for pair in pairs])
        near += [t for t in self._tracks if t.cells & touched and t not in near]
        known = set(near)
        resting = [track for track in self._tracks if track not in known]
        free = union([track.cells for track in near], stirred) & ~diff.hidden
        olds = [t for t in near if t.cells & ~left or not (t.cells or t.thing.id in gone)]
        news = self._settle(pairs, olds, free, {track.thing.id for track in resting}, diff)
        self._tracks = resting + [pair.now for pair in moves] + news
        events = self._teller.tell(moves, olds, news, diff)
        self._learn(moves, diff)
        if stirred.bit_count() >= BACKDROP_SIZE:
            self._find_floors(diff.board)
        return events

    def _near(self, stirred: Cells) -> list[Track]:
        """The things that touch these cells, are out of sight, or lie within one that does."""
        reach = around(stirred)
        near = [
            track
            for track in self._tracks
            if not track.cells
            or (
                track.whole.box.grown(MAX_GAP).cells & stirred
                if track.whole
                else track.cells & reach
            )
        ]
        # A pattern on a piece may look the same after the piece has moved.
        hosts = [t.thing for t in near if t.thing.size < BACKDROP_SIZE and t.thing.look.hollow]
        if shell := union([host.box.cells for host in hosts]):
            near += [t for t in self._tracks if t.cells & shell == t.cells and t not in near]
        return near

    def scroll(self, diff: Difference, camera: Vector) -> list[Event]:
        """As `update`, after the camera has moved. Shifts are then those on the map."""
        dx, dy, hidden = -camera[0], -camera[1], diff.hidden
        old = [plane and shifted(plane & ~hidden, dx, dy) for plane in diff.old]
        wrong = union([was & ~now for was, now in zip(old, diff.new, strict=True)])
        astray, anchored = wrong | shifted(wrong, -dx, -dy), diff.changed | diff.fresh | STAGE
        fixed = [
            t for t in self._tracks if not (t.cells & anchored or t.whole) and t.cells & astray
        ]
        self.fixed = union([track.cells for track in fixed])
        shown = EVERYWHERE & ~hidden & ~self.fixed
        seen = shifted(shown & ~diff.fresh, dx, dy) & shown
        carried = [self._carry(t, dx, dy, seen) for t in self._tracks if t not in fixed]
        self._tracks = [track for track in carried if track]
        self._teller.scroll(dx, dy)
        self.origin = self.origin[0] + camera[0], self.origin[1] + camera[1]
        old = [plane & seen for plane in old]
        lined_up = replace(diff, old=old, changed=wrong & seen, fresh=shown & ~seen, camera=camera)
        events = self.update(replace(lined_up, hidden=hidden | self.fixed, clicked=0))
        present = {track.thing.id for track in self._tracks}
        for track in fixed:
            if track.thing.id in present:
                track.name(self._ids.new())
        self._tracks += fixed
        paint = layers_of(diff.new, ~(seen | hidden))
        return [Event(Change.SCROLLED, None, None, diff.changed, *camera, paint=paint), *events]

    def _edge_of_light(self, diff: Difference) -> Cells:
        """What darkness took or gave up, which needs no move to explain it."""
        if (dark := darkness(diff.old, diff.new, diff.changed)) is not None:
            self._dark = dark
        if self._dark is None:
            return 0
        edge = (diff.old[self._dark] | diff.new[self._dark]) & diff.changed
        return union(part for part in clusters(edge) if not is_small(box_of(part)))

    def _carry(self, track: Track, dx: int, dy: int, seen: Cells) -> Track | None:
        """The track where the scroll puts it, cut to the view. None if it has left for good."""
        thing = track.thing.moved(dx, dy)
        cells = shifted(track.cells, dx, dy) & seen
        if cells.bit_count() < thing.size:
            self._ids.note_place(track.thing, self.origin)
            if cells:
                thing = thing_of(thing.id, [(colour, part & seen) for colour, part in thing.layers])
        whole = track.whole and track.whole.moved(dx, dy)
        return replace(track, thing=thing, cells=cells, whole=whole) if cells or whole else None

    def _settle(
        self, pairs: list[Pair], olds: list[Track], free: Cells, taken: set[int], diff: Difference
    ) -> list[Track]:
        """The things on the free cells that didn't move, each with its id."""
        landed = union([pair.now.cells for pair in pairs if pair.moved])
        claimed = union([pair.was.cells for pair in pairs])
        news = [pair.now for pair in pairs if not pair.moved and pair.now.whole]
        free &= ~union([track.cells for track in news], landed)
        for old in olds:
            if not old.cells & claimed and (kept := _standing(old, free, landed, diff)):
                news.append(kept)
                free &= ~kept.cells
        grounds = [
            old
            for old in olds
            if old.thing.size >= MIN_GROUND and not old.whole and old.thing.colour in self.floors
            if 4 * (old.cells & diff.changed).bit_count() < old.thing.size
        ]
        come = tracks_in(diff.board, diff.new, free, grounds)
        if any(not new.cells & ~(diff.changed | diff.fresh) for new in come):
            self._recognise(come, diff.new)
        taken |= {track.thing.id for track in news}
        # A part that left a thing leaves it the id.
        rests = {old.thing.id for old in olds if old.cells & ~diff.changed & ~claimed}
        for pair in sorted((p for p in pairs if p.moved), key=lambda p: -p.was.thing.size):
            if pair.was.thing.id in taken or (pair.was.thing.id in rests and not pair.was.whole):
                pair.now.name(self._ids.new())
            taken.add(pair.now.thing.id)
        self._inherit(olds, come, taken)
        return news + come

    def _inherit(self, olds: list[Track], come: list[Track], taken: set[int]) -> None:
        """A patch is the thing that it overlaps most in its colour, or whose cells it has."""
        options = [
            (shared.bit_count() * (new.thing.colour in old.thing.colours), old, new)
            for old in olds
            for new in come
            if (shared := old.cells & new.cells)
            and (
                new.thing.colour == old.thing.colour
                or (
                    old.cells == new.cells
                    and not {old.thing.colour, new.thing.colour} & self.floors
                )
            )
        ]
        unnamed = set(come)
        for _, old, new in sorted(options, key=lambda option: -option[0]):
            if new in unnamed and old.thing.id not in taken:
                unnamed.remove(new)
                new.name(old.thing.id)
                taken.add(old.thing.id)
        for old in olds:
            if old.thing.id not in taken:
                self._ids.note_place(old.thing, self.origin)
        for new in (new for new in come if new in unnamed):
            new.name(self._ids.recall(new.thing, self.origin, taken))
            taken.add(new.thing.id)
            if new.thing.id in self.movers:
                new.whole, new.alone = new.thing, True

    def read(self, board: Board, planes: Planes, hidden: Cells) -> None:
        found = [track_of(patch) for patch in patches_of(board)]
        split = [track for track in found if track.cells & hidden]
        self._tracks = [track for track in found if not track.cells & hidden]
        self._tracks += tracks_in(board, planes, union([t.cells for t in split]) & ~hidden)
        self._tracks.sort(key=lambda track: track.cells & -track.cells)
        self._teller = Teller()
        self._recognise(self._tracks, planes)
        ids = self._ids.assign([track.thing for track in self._tracks], self.origin)
        for track, id in zip(self._tracks, ids, strict=True):
            track.name(id)
            self._ids.note_place(track.thing, self.origin)
        self.movers = self.movers.intersection([*ids, *self._ids.sprites.values()])
        for track in self._tracks:
            if track.thing.id in self.movers:
                track.whole, track.alone = track.thing, True
        self._find_floors(board)

    def _find_floors(self, board: Board) -> None:
        still = [track.thing for track in self._tracks if not track.whole]
        self.floors = floors_among(still, walkable=self.walkable)
        if self.walkable and (grid := self.grid if any(self.origin) else self._grid):
            self.floors |= floors_of_tiles(grid, board)

    def _recognise(self, tracks: list[Track], planes: Planes) -> None:
        """Where these patches make up a known sprite, facing any way, put it in their place."""
        if len(tracks) < 2:
            return
        within = union([track.cells for track in tracks])
        room = [(plane & within).bit_count() for plane in planes]
        for sprite in sorted(self._ids.sprites, key=lambda look: -look.size):
            layers = sprite.layers
            if sprite.is_compound and all(cells.bit_count() <= room[c] for c, cells in layers):
                for look in (sprite, *sprite.turns):
                    if fuse(tracks, look, planes, within):
                        self._ids.note_turned(look, sprite)

    def _learn(self, moves: list[Pair], diff: Difference) -> None:
        busy = union([t.cells for t in self._tracks if t.whole]) if moves else 0
        for pair in moves:
            thing, whole = pair.now.thing, pair.now.whole
            if thing.id not in self.movers:
                self.movers |= {thing.id}
                self._ids.note_place(pair.was.thing, self.origin)
            if whole and whole.look == thing.look:
                if thing.look.is_compound and thing.look not in self._ids.sprites:
                    for twin in fuse(self._tracks, thing.look, diff.new, EVERYWHERE & ~busy):
                        self._ids.note_place(twin.thing, self.origin)
                # Among walls, its parts in their colour may not be told from them.
                core = [layer for layer in thing.layers if layer[0] not in self.floors]
                if 0 < len(core) < len(thing.colours):
                    self._ids.note_sprite(thing_of(thing.id, core))
                self._ids.note_sprite(thing)


def _standing(old: Track, free: Cells, landed: Cells, diff: Difference) -> Track | None:
    """A sprite that has stayed as it was, though others may cover it."""
    if old.whole is None and old.plain:
        return None
    form = old.form
    cells = union([layer & diff.new[colour] for colour, layer in form.layers]) & free
    cells &= old.cells | diff.changed | diff.fresh
    if old.cells & ~(cells | landed | diff.hidden):
        return None
    if old.plain and beside(cells) & ~cells & free & diff.changed & diff.new[form.colour]:
        return None
    if not cells:
        is_covered = form.cells and not form.cells & diff.new_floor & diff.changed & ~landed
        return replace(old, cells=0) if is_covered and old.whole else None
    thing = old.thing if cells == old.cells else cut(old.thing.id, diff.new, cells)
    return replace(old, thing=thing, cells=cells)
