"""Follows things from board to board, and learns which patches make up a sprite."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import combinations

from arcloom.arena.types import SIZE, Board
from arcloom.vision.layout.camera import STAGE
from arcloom.vision.layout.floors import floors_among, floors_of_tiles
from arcloom.vision.layout.grid import Grid, Place
from arcloom.vision.objects.cells import (
    EVERYWHERE,
    Cells,
    Planes,
    Vector,
    around,
    shifted,
    union,
)
from arcloom.vision.objects.delta import Teller
from arcloom.vision.objects.doubts import MAX_GAP
from arcloom.vision.objects.events import Change, Event
from arcloom.vision.objects.fog import Fog
from arcloom.vision.objects.grouping import fuse, grouped, touch
from arcloom.vision.objects.identities import Identities
from arcloom.vision.objects.ledger import Ledger
from arcloom.vision.objects.matching import match
from arcloom.vision.objects.shuffles import Shuffles
from arcloom.vision.objects.things import BACKDROP_SIZE, Look, Thing, patches_of, thing_of
from arcloom.vision.objects.tracks import (
    Difference,
    Matching,
    Track,
    encloses,
    track_of,
    tracks_in,
)

# Pairing costs the square of the things disturbed. Beyond this the board is simply read afresh.
MAX_DISTURBED = 400
# Of more sprites than this in one change, only the first are tried as parts of one.
MAX_PARTS = 12


class Tracker:
    def __init__(
        self,
        things: Iterable[Thing] = (),
        movers: frozenset[int] = frozenset(),
        floors: frozenset[int] = frozenset(),
    ) -> None:
        self._tracks = [track_of(thing) for thing in things]
        self._ids = Identities(first=max((t.thing.id for t in self._tracks), default=0) + 1)
        self._teller = Teller()
        self._shuffles, self._fog = Shuffles(), Fog()
        self.origin: Vector = (0, 0)
        self.movers = movers
        """The ids of things that have moved."""
        self.floors = floors
        """The colours of floors and walls."""
        self.walkable = True
        """Whether the game has keys for directions."""
        self._grid: Grid | None = None
        self._roams = False
        """Whether a light has left the tiles that the level's first board showed."""
        self.fixed: Cells = 0
        """The cells that ignored the last scroll."""
        self._mark_movers()

    @property
    def things(self) -> tuple[Thing, ...]:
        return tuple([track.thing for track in self._tracks])

    @property
    def grid(self) -> Grid | None:
        grid = self._grid
        return grid.scrolled(self.origin) if grid and (any(self.origin) or self._roams) else grid

    def lay(self, grid: Grid | None) -> None:
        """Take this as the grid of the level's first board."""
        self._grid = grid

    def end_level(self) -> None:
        self._ids.end_level(self.things)
        self._fog = Fog()

    def familiar(self) -> dict[int, int]:
        """For each thing that looks like one from an earlier level, that one's id."""
        return {thing.id: id for thing in self.things if (id := self._ids.by_look(thing))}

    def restart(self, board: Board, planes: Planes, hidden: Cells) -> None:
        """Read a board that has no past: a level's first, or the one after a RESET."""
        self.origin, self.fixed, self._roams = (0, 0), 0, False
        self._read(board, planes, hidden)

    def update(self, diff: Difference, hidden: Cells) -> list[Event]:
        """Move on to the next board. `hidden` cells belong to no thing."""
        stirred = diff.changed | diff.fresh
        olds, resting = self._with_tile_mates(*self._disturbed(stirred, diff.new), diff)
        if len(olds) > MAX_DISTURBED or _roughness(diff.new, stirred) > MAX_DISTURBED:
            self._read(diff.board, diff.new, hidden)
            return [Event(Change.REDRAWN, None, None, diff.changed)] if diff.changed else []
        grid = self.grid
        olds, resting = _with_twins(olds, resting, stirred)
        self._rejoin(olds, diff.old)
        if shuffle := self._shuffles.find(diff, grid, self.floors) if grid else []:
            olds, resting = _with(
                olds, resting, union(grid.tile(*at).cells for at, _ in shuffle if grid)
            )
        free = union([old.cells for old in olds], stirred) & ~hidden
        ledger = Ledger(diff, olds, free, self.floors, grid, lambda look: _has(resting, look))
        ledger.fog = 0 if shuffle else self._fog.find(diff.old, diff.new, diff.changed)
        self._roams |= bool(ledger.fog)
        found = match(ledger, shuffle)
        found.pairs = grouped(found.pairs, grid)
        self._recognise(found.come, diff.new)
        self._tracks = resting + [pair.now for pair in found.pairs] + found.come
        self._identify(found)
        self._learn(found, diff)
        if stirred.bit_count() >= BACKDROP_SIZE:
            self._find_floors(diff.board)
        return self._teller.tell(found, diff, self.floors, self.grid)

    def scroll(self, diff: Difference, camera: Vector, hidden: Cells) -> list[Event]:
        """As `update`, after the camera has moved. Shifts are then those on the map."""
        dx, dy = -camera[0], -camera[1]
        old = [plane and shifted(plane & ~hidden, dx, dy) for plane in diff.old]
        wrong = union([was & ~now for was, now in zip(old, diff.new, strict=True)])
        astray, anchored = wrong | shifted(wrong, -dx, -dy), diff.changed | diff.fresh | STAGE
        fixed = [
            t for t in self._tracks if not (t.cells & anchored or t.whole) and t.cells & astray
        ]
        self.fixed = union([track.cells for track in fixed])
        shown = EVERYWHERE & ~hidden & ~self.fixed
        seen = shifted(shown & ~diff.fresh, dx, dy) & shown
        movers = [track.thing.moved(dx, dy) for track in self._tracks if track.whole]
        carried = [self._carry(t, dx, dy, seen) for t in self._tracks if t not in fixed]
        self._tracks, self._teller = [track for track in carried if track], Teller()
        self.origin = self.origin[0] + camera[0], self.origin[1] + camera[1]
        lined_up = Difference(
            diff.frames,
            old,
            diff.new,
            wrong & seen,
            shown & ~seen,
            stride=diff.stride,
            camera=camera,
        )
        events = self.update(lined_up, hidden | self.fixed)
        leaps = self._leaps([thing for thing in movers if not thing.cells & seen])
        events = leaps + [e for e in events if all(e.thing != leap.thing for leap in leaps)]
        present = {track.thing.id for track in self._tracks}
        for track in fixed:
            if track.thing.id in present:
                track.name(self._ids.new())
        self._tracks += fixed
        return [Event(Change.SCROLLED, None, None, diff.changed, *camera), *events]

    def _disturbed(self, stirred: Cells, planes: Planes) -> tuple[list[Track], list[Track]]:
        """The things that lost a cell or may have gained one, and then the rest."""
        near, olds, resting = around(stirred), [], []
        for track in self._tracks:
            cells = track.cells
            if cells & near and (
                cells & stirred
                or (track.plain and around(cells) & stirred & planes[track.thing.colour])
            ):
                olds.append(track)
            else:
                resting.append(track)
        # A pattern on a piece may look the same after the piece has moved.
        hosts = [old for old in olds if old.thing.look.hollow and not old.thing.backdrop]
        if hosts:
            shell = union([old.cells for old in hosts])
            near = around(shell)
            riders = [t for t in resting if t.cells & near and encloses(shell, t.cells)]
            return olds + riders, [track for track in resting if track not in riders]
        return olds, resting

    def _with_tile_mates(
        self, olds: list[Track], resting: list[Track], diff: Difference
    ) -> tuple[list[Track], list[Track]]:
        """A part of a sprite may look the same after a turn."""
        grid, floors = self.grid, self.floors
        if grid is None or len(olds) > MAX_DISTURBED:
            return olds, resting
        tiles: dict[Place, list[Track]] = defaultdict(list)
        for old in olds:
            if (old.whole or old.thing.colour not in floors) and (
                at := grid.place_of(old.thing.box)
            ):
                tiles[at].append(old)
        unknown = [at for at, parts in tiles.items() if not any(part.whole for part in parts)]
        if area := union([grid.tile(*at).cells for at in unknown]):
            mates = [
                t for t in resting if t.cells & area == t.cells and t.thing.colour not in floors
            ]
            return olds + mates, [track for track in resting if track not in mates]
        return olds, resting

    def _rejoin(self, olds: list[Track], planes: Planes) -> None:
        """Sprites that touch may be the parts of one that came apart under cover."""
        parts = [old for old in olds if old.whole][:MAX_PARTS]
        if any(
            around(a.cells) & b.cells and (a.plain or b.plain or a.thing.colour == b.thing.colour)
            for a, b in combinations(parts, 2)
        ):
            pieces = [old for old in olds if old.is_sprite or old.thing.colour not in self.floors]
            olds[:] = [old for old in olds if old not in pieces]
            self._recognise(pieces, planes)
            olds += pieces

    def _carry(self, track: Track, dx: int, dy: int, seen: Cells) -> Track | None:
        """The track where the scroll puts it, cut to the view. None if it has left."""
        thing = track.thing.moved(dx, dy)
        cells = shifted(track.cells, dx, dy) & seen
        if cells.bit_count() < thing.size:
            self._ids.note_place(track.thing, self.origin)
            if not cells:
                return None
            thing = thing_of(thing.id, [(colour, layer & seen) for colour, layer in thing.layers])
        whole = track.whole and track.whole.moved(dx, dy)
        return Track(thing, cells, whole, track.alone, track.heading)

    def _leaps(self, departed: list[Thing]) -> list[Event]:
        """The moves of sprites that stayed in view, though the place where they stood did not."""
        self._mark_movers()
        return [
            Event(Change.MOVED, now, was, 0, now.x - was.x, now.y - was.y)
            for was in departed
            for now in self.things
            if now.id == was.id
        ]

    def _read(self, board: Board, planes: Planes, hidden: Cells) -> None:
        found = [track_of(patch) for patch in patches_of(board)]
        cut = [track for track in found if track.cells & hidden]
        self._tracks = [track for track in found if not track.cells & hidden]
        self._tracks += tracks_in(board, planes, union([t.cells for t in cut]) & ~hidden)
        self._tracks.sort(key=lambda track: track.cells & -track.cells)
        self._teller = Teller()
        self._recognise(self._tracks, planes)
        ids = self._ids.assign([track.thing for track in self._tracks], self.origin)
        for track, id in zip(self._tracks, ids, strict=True):
            track.name(id)
            self._ids.note_place(track.thing, self.origin)
        self.movers = self.movers.intersection([*ids, *self._ids.sprites.values()])
        self._mark_movers()
        self._find_floors(board)

    def _find_floors(self, board: Board) -> None:
        still = [track.thing for track in self._tracks if not track.whole]
        self.floors = floors_among(still, walkable=self.walkable)
        if self.walkable and (grid := self.grid if any(self.origin) else self._grid):
            self.floors |= floors_of_tiles(grid, board)

    def _mark_movers(self) -> None:
        for track in self._tracks:
            if track.thing.id in self.movers and not track.whole:
                track.whole, track.alone = track.thing, True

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

    def _identify(self, found: Matching) -> None:
        """Give every new track its id."""
        # The lesser patches of a sprite that broke up have had no ids of their own.
        for old in (*found.gone, *(pair.was for pair in found.pairs)):
            if not old.thing.id:
                old.name(self._ids.new())
        for pair in found.pairs:
            pair.now.name(pair.was.thing.id)
            pair.now.alone, pair.now.heading = pair.was.alone, pair.was.heading
            if pair.was.whole and not pair.now.whole:
                pair.now.whole = pair.now.thing
        for old in found.gone:
            self._ids.note_place(old.thing, self.origin)
        present = {track.thing.id for track in self._tracks} if found.come else set()
        for new in found.come:
            new.name(self._ids.recall(new.thing, self.origin, present))
            present.add(new.thing.id)
            if new.thing.id in self.movers and not new.plain:
                new.whole, new.alone = new.thing, True

    def _learn(self, found: Matching, diff: Difference) -> None:
        planes, grid = diff.new, self.grid
        moves = [pair for pair in found.pairs if pair.moved]
        for pair in moves:
            now, thing = pair.now, pair.now.thing
            now.whole = now.whole or thing
            now.heading = step if any(step := pair.shift_on(grid, diff.stride)) else now.heading
            now.alone = now.alone or not any(o is not pair and touch(pair, o) for o in moves)
            if thing.id not in self.movers:
                self.movers |= {thing.id}
                if pair.was.thing.id == thing.id:
                    self._ids.note_place(pair.was.thing, self.origin)
            if thing.look.is_compound and thing.look not in self._ids.sprites:
                busy = union([p.now.cells for p in found.pairs] + [t.cells for t in found.come])
                for twin in fuse(self._tracks, thing.look, planes, EVERYWHERE & ~busy):
                    self._ids.note_place(twin.thing, self.origin)
            if now.whole.look == thing.look:
                # Among walls, its parts in their colour may not be told from them.
                core = [layer for layer in thing.layers if layer[0] not in self.floors]
                if 0 < len(core) < len(thing.colours):
                    self._ids.note_sprite(thing_of(thing.id, core))
                self._ids.note_sprite(thing)


def _with(olds: list[Track], resting: list[Track], area: Cells) -> tuple[list[Track], list[Track]]:
    """With the things that lie within an area counted as disturbed."""
    inside = [track for track in resting if track.cells & area == track.cells]
    return olds + inside, [track for track in resting if track not in inside]


def _with_twins(
    olds: list[Track], resting: list[Track], stirred: Cells
) -> tuple[list[Track], list[Track]]:
    """A sprite that seems to rest beside a change may have handed its place to a twin."""
    sizes = {old.form.size for old in olds if old.is_sprite}
    if not sizes:
        return olds, resting
    twins = [
        track
        for track in resting
        if track.form.size in sizes
        and track.is_sprite
        and track.thing.box.grown(MAX_GAP).cells & stirred
    ]
    return (olds + twins, [t for t in resting if t not in twins]) if twins else (olds, resting)


def _has(tracks: list[Track], look: Look) -> bool:
    size = look.size
    return any(t.thing.look.size == size and t.thing.look == look for t in tracks)


def _roughness(planes: Planes, cells: Cells) -> int:
    """About how many patches the cells hold: each has a top left corner."""
    if cells.bit_count() <= MAX_DISTURBED:
        return 0
    return sum((plane & cells & ~(plane << 1 | plane << SIZE)).bit_count() for plane in planes)
