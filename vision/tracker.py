"""Follows things from board to board, and learns which patches make up a sprite."""

from collections import defaultdict
from collections.abc import Iterable

from arena.types import SIZE, Board
from vision.cells import (
    EVERYWHERE,
    Box,
    Cells,
    Planes,
    Vector,
    around,
    beside,
    patches,
    shifted,
    union,
)
from vision.events import Change, Event, events_of
from vision.identities import Identities
from vision.matching import Difference, Matcher, Pair, Track, encloses, fused, track_of
from vision.things import Look, Thing, thing_of

# Pairing costs the square of the things disturbed. Beyond this the board is simply read afresh.
MAX_DISTURBED = 400
# Covered things that are watched, to tell whether they were picked up.
MAX_COVERED = 8
# A camera keeps the player in here, and a display that ignores the camera stands outside.
STAGE = Box(SIZE // 8, SIZE // 8, SIZE - SIZE // 8, SIZE - SIZE // 8).cells


class Tracker:
    def __init__(self, things: Iterable[Thing] = (), movers: frozenset[int] = frozenset()) -> None:
        self._tracks = [track_of(thing) for thing in things]
        self._ids = Identities(first=max((t.thing.id for t in self._tracks), default=0) + 1)
        self._covered: list[Thing] = []
        self.origin: Vector = (0, 0)
        self.movers = movers
        """The ids of things that have moved."""
        self.fixed: Cells = 0
        """The cells that ignored the last scroll."""
        for track in self._tracks:
            if track.thing.id in movers:
                track.whole, track.alone = track.thing, True

    @property
    def things(self) -> tuple[Thing, ...]:
        return tuple([track.thing for track in self._tracks])

    def end_level(self) -> None:
        self._ids.end_level(self.things)

    def familiar(self) -> dict[int, int]:
        """For each thing that looks like one from an earlier level, that one's id."""
        return {thing.id: id for thing in self.things if (id := self._ids.by_look(thing))}

    def restart(self, board: Board, planes: Planes, hidden: Cells) -> None:
        """Read a board that has no past: a level's first, or the one after a RESET."""
        self.origin, self.fixed = (0, 0), 0
        self._read(board, planes, hidden)

    def update(self, diff: Difference, hidden: Cells) -> list[Event]:
        """Move on to the next board. `hidden` cells belong to no thing."""
        stirred = diff.changed | diff.fresh
        near, olds, resting = around(stirred), [], []
        for track in self._tracks:
            if track.cells & near and _is_disturbed(track, stirred, diff.new):
                olds.append(track)
            else:
                resting.append(track)
        # A pattern on a piece may look the same after the piece has moved.
        if hosts := [old for old in olds if not old.whole and not old.thing.backdrop]:
            shell, inside = (
                union(old.cells for old in hosts),
                union(old.thing.box.cells for old in hosts),
            )
            if riders := [t for t in resting if t.cells & inside and encloses(shell, t.cells)]:
                olds += riders
                resting = [track for track in resting if track not in riders]
        free = EVERYWHERE & ~hidden & ~union([track.cells for track in resting])
        if len(olds) > MAX_DISTURBED or _roughness(diff.new, stirred) > MAX_DISTURBED:
            self._read(diff.board, diff.new, hidden)
            return [Event(Change.REDRAWN, None, None, diff.changed)]
        matcher = Matcher(diff, olds, free, lambda look: any(t.thing.look == look for t in resting))
        pairs = _grouped(matcher.match())
        self._tracks = resting + [pair.now for pair in pairs if pair.now]
        self._recognise_arrivals(pairs, diff.new)
        returned = self._identify(pairs)
        self._learn(pairs, diff.new)
        events = events_of(pairs, diff.changed, returned)
        return events + self._lost(events)

    def scroll(self, diff: Difference, camera: Vector, hidden: Cells) -> list[Event]:
        """As `update`, after the camera has moved. Shifts are then those on the map."""
        dx, dy = -camera[0], -camera[1]
        old = [shifted(plane & ~hidden, dx, dy) for plane in diff.old]
        wrong = union([was & ~now for was, now in zip(old, diff.new, strict=True)])
        fixed = [
            track
            for track in self._tracks
            if not track.cells & (diff.changed | STAGE)
            and shifted(track.cells, dx, dy) & wrong | track.cells & wrong
            and track.thing.id not in self.movers
        ]
        self.fixed = union(track.cells for track in fixed)
        seen = shifted(EVERYWHERE & ~hidden & ~self.fixed, dx, dy) & ~hidden & ~self.fixed
        carried = [self._carry(t, dx, dy, seen) for t in self._tracks if t not in fixed]
        self._tracks = [track for track in carried if track]
        self._covered = []
        self.origin = self.origin[0] + camera[0], self.origin[1] + camera[1]
        fresh = EVERYWHERE & ~seen & ~hidden & ~self.fixed
        lined_up = Difference(diff.board, old, diff.new, wrong & seen, fresh)
        events = self.update(lined_up, hidden | self.fixed)
        self._tracks += fixed
        return [Event(Change.SCROLLED, None, None, diff.changed, *camera), *events]

    def _carry(self, track: Track, dx: int, dy: int, seen: Cells) -> Track | None:
        """The track where the scroll puts it, cut to the view. None if it has left."""
        thing = track.thing.moved(dx, dy)
        cells = shifted(track.cells, dx, dy) & seen
        if cells.bit_count() < thing.size:
            self._ids.note_place(track.thing, self.origin)
            if not cells:
                return None
            thing = thing_of(thing.id, [(colour, layer & seen) for colour, layer in thing.layers])
        return Track(thing, cells, track.whole and track.whole.moved(dx, dy), track.alone)

    def _read(self, board: Board, planes: Planes, hidden: Cells) -> None:
        found = patches(board, EVERYWHERE & ~hidden)
        self._tracks = [Track(thing_of(0, [patch]), patch[1]) for patch in found]
        self._covered = []
        for sprite in sorted(self._ids.sprites, key=lambda look: -look.size):
            if len(sprite.layers) > 1:
                for look in (sprite, *sprite.turns):
                    for track in self._fuse_all(look, planes, EVERYWHERE):
                        self._ids.note_turned(track.thing, sprite)
        ids = self._ids.assign([track.thing for track in self._tracks], self.origin)
        for track, id in zip(self._tracks, ids, strict=True):
            _name(track, id)
            self._ids.note_place(track.thing, self.origin)
            if id in self.movers:
                track.whole, track.alone = track.thing, True
        self.movers = frozenset(self.movers.intersection(ids))

    def _fuse_all(self, look: Look, planes: Planes, within: Cells) -> list[Track]:
        """Make one thing of each group of whole patches that shows this look."""
        sprites = []
        for x, y in look.places(planes, within):
            cells = shifted(look.cells, x, y)
            parts = [track for track in self._tracks if track.cells & cells]
            if len(parts) > 1 and union(part.cells for part in parts) == cells:
                sprites.append(fused(parts))
                self._tracks = [track for track in self._tracks if track not in parts] + sprites[
                    -1:
                ]
        return sprites

    def _recognise_arrivals(self, pairs: list[Pair], planes: Planes) -> None:
        """A known sprite that appears is one thing, not its patches."""
        arrivals = [pair.now for pair in pairs if pair.now and not pair.was]
        if len(arrivals) < 2:
            return
        within = union(track.cells for track in arrivals)
        for look in self._ids.sprites:
            if len(look.layers) > 1 and look.size <= within.bit_count():
                for sprite in self._fuse_all(look, planes, within):
                    pairs[:] = [p for p in pairs if not (p.now and p.now.cells & sprite.cells)]
                    pairs.append(Pair(None, sprite))

    def _identify(self, pairs: list[Pair]) -> set[int]:
        """Give every new track its id. Returns the ids that came back to their old place."""
        returned, unnamed = set(), []
        for pair in pairs:
            if pair.now and pair.was and pair.was.thing.id:
                _name(pair.now, pair.was.thing.id)
                pair.now.alone = pair.was.alone
            elif pair.now:
                unnamed.append(pair.now)
            elif pair.was and pair.was.thing.id:
                self._ids.note_place(pair.was.thing, self.origin)
        present = {track.thing.id for track in self._tracks} if unnamed else set()
        for track in unnamed:
            id = self._ids.at_place(track.thing, self.origin)
            if id and id not in present:
                returned.add(id)
            else:
                id = self._ids.sprites.get(track.thing.look)
            _name(track, id if id and id not in present else self._ids.new())
            present.add(track.thing.id)
        return returned

    def _learn(self, pairs: list[Pair], planes: Planes) -> None:
        moves = [(pair.was, pair.now) for pair in pairs if pair.moved and pair.was and pair.now]
        for was, now in moves:
            now.whole = now.whole or now.thing
            now.alone = now.alone or not any(
                other is not was
                and around(was.cells) & other.cells
                and around(now.cells) & after.cells
                for other, after in moves
            )
            if now.thing.id not in self.movers:
                self.movers |= {now.thing.id}
                self._ids.note_place(was.thing, self.origin)
            known = now.thing.look in self._ids.sprites
            if now.whole.look == now.thing.look:
                self._ids.note_sprite(now.thing)
            if not known and len(now.thing.look.layers) > 1:
                busy = union(pair.now.cells for pair in pairs if pair.now)
                for twin in self._fuse_all(now.thing.look, planes, EVERYWHERE & ~busy):
                    self._ids.note_place(twin.thing, self.origin)

    def _lost(self, events: list[Event]) -> list[Event]:
        """Things that were covered, and are not there now that their cover has moved off."""
        lost, covered = [], [e.was for e in events if e.kind is Change.COVERED and e.was]
        for thing in self._covered:
            over = [track for track in self._tracks if track.cells & thing.cells]
            if any(track.whole for track in over):
                covered.append(thing)
            elif not any(thing.colour in track.thing.colours for track in over):
                lost.append(Event(Change.VANISHED, None, thing, 0))
        self._covered = covered[:MAX_COVERED]
        return lost


def _name(track: Track, id: int) -> None:
    thing = track.thing
    track.thing = Thing(id, thing.x, thing.y, thing.look)


def _is_disturbed(track: Track, stirred: Cells, planes: Planes) -> bool:
    """Whether it lost a cell, or may have gained one."""
    if track.cells & stirred:
        return True
    plain = len(track.thing.look.layers) == 1
    return plain and bool(around(track.cells) & stirred & planes[track.thing.colour])


def _roughness(planes: Planes, cells: Cells) -> int:
    """About how many patches the cells hold: each has a top left corner."""
    if cells.bit_count() <= MAX_DISTURBED:
        return 0
    return sum((plane & cells & ~(plane << 1 | plane << SIZE)).bit_count() for plane in planes)


def _grouped(pairs: list[Pair]) -> list[Pair]:
    """Join the patches that made one move side by side, or one inside another, into a sprite."""
    result = []
    convoys: dict[Vector, list[list[Pair]]] = defaultdict(list)
    for pair in pairs:
        if pair.moved and not pair.turn:
            groups = convoys[pair.shift]
            joined = [group for group in groups if any(_belong(pair, other) for other in group)]
            groups[:] = [group for group in groups if group not in joined]
            groups.append([pair, *(other for group in joined for other in group)])
        else:
            result.append(pair)
    for shift, groups in convoys.items():
        for group in groups:
            if len(group) == 1:
                result += group
            else:
                was = fused(pair.was for pair in group if pair.was)
                result.append(Pair(was, fused(pair.now for pair in group if pair.now), shift))
    return result


def _belong(first: Pair, second: Pair) -> bool:
    assert first.was and second.was
    small, large = sorted((first.was, second.was), key=lambda track: track.thing.size)
    if not small.alone and not small.cells & ~large.thing.box.cells:
        return True
    separate = small.alone or large.alone or small.thing.look == large.thing.look
    return not separate and bool(beside(small.cells) & large.cells)
