"""Grows a matched patch into all that moved with it, whatever its colours and neighbours."""

from itertools import islice

from arcloom.arena.types import SIZE
from arcloom.vision.objects.cells import (
    Box,
    Cells,
    around,
    box_of,
    commonest,
    islands,
    points,
    shifted,
    union,
)
from arcloom.vision.objects.ledger import Ledger
from arcloom.vision.objects.things import Turn, thing_of
from arcloom.vision.objects.tracks import Difference, Pair, Track, track_of

# A part that shows only by its motion lies this near to the rest, at most.
MAX_REACH = 6
# The cells of each colour that are tried, before the whole board is turned.
MAX_PROBES = 6


def grown(pair: Pair, ledger: Ledger) -> Pair:
    """The pair with the cells that made the same move. A symmetric patch may so prove to turn."""
    was, now, diff = pair.was, pair.now, ledger.diff
    if was.thing.look != was.form.look:
        return pair
    loose = diff.changed & ~ledger.taken
    ends = around(was.cells) & ~was.cells & loose, around(now.cells) & ~now.cells & loose
    # Another part would have changed cells of one colour beside it, both before and after.
    edge = [
        (x, y, colour)
        for colour, (old, new) in enumerate(zip(diff.old, diff.new, strict=True))
        if old & ends[0]
        and new & ends[1]
        and (old & ends[0] & ~now.cells or new & ends[1] & ~was.cells)
        for x, y in islice(points(old & ends[0]), MAX_PROBES)
    ]
    is_open = not was.alone and was.thing.look.hollow
    best = (
        _grown(pair, pair.turn, ledger) if is_open or _hits(pair, pair.turn, edge, diff) else pair
    )
    if edge and _has_loose_ends(best, ledger) and max(was.thing.look.box) <= 4 * MAX_REACH:
        turns = [turn for turn, look in was.thing.look.ways.items() if look == now.thing.look]
        hits = {turn: _hits(pair, turn, edge, diff) for turn in turns}
        turn = max(turns, key=hits.__getitem__)
        if turn != pair.turn and hits[turn] > hits[pair.turn]:
            other = _grown(pair, turn, ledger)
            best = other if _is_better(other, best, ledger) else best
    return best


def _hits(pair: Pair, turn: Turn, edge: list[tuple[int, int, int]], diff: Difference) -> int:
    """How many of these old cells turn up, changed, where the move takes them."""
    corner, now, hits = turn.box(pair.was.thing.box), pair.now.thing, 0
    for x, y, colour in edge:
        to = turn.box(Box(x, y, x + 1, y + 1))
        u, v = to.x0 + now.x - corner.x0, to.y0 + now.y - corner.y0
        if 0 <= u < SIZE and 0 <= v < SIZE and diff.board[v, u] == colour:
            is_floor = now.covers(x, y) and pair.was.thing.covers(u, v)
            hits += not is_floor and diff.changed >> SIZE * v + u & 1
    return hits


def _is_better(turned: Pair, best: Pair, ledger: Ledger) -> bool:
    """A few cells agree by chance. And a step, with the floor that it trades with, is a mirror."""
    gain = turned.now.thing.size - best.now.thing.size
    if gain < 2 or 2 * (turned.was.cells & best.now.cells & ~best.was.cells).bit_count() > gain:
        return False
    return (
        4 * gain >= best.now.thing.size
        or not around(turned.now.cells) & ledger.loose & ~turned.cells
    )


def _has_loose_ends(pair: Pair, ledger: Ledger) -> bool:
    return bool(around(pair.cells) & ledger.loose & ~pair.cells)


def _grown(pair: Pair, turn: Turn, ledger: Ledger) -> Pair:
    """All is worked out on the new board, onto which `onward` lays cells of the old."""
    diff, was, now = ledger.diff, pair.was, pair.now
    x, y, _, _ = turn.box(was.thing.box)
    dx, dy = now.thing.x - x, now.thing.y - y

    def onward(cells: Cells) -> Cells:
        return shifted(turn.cells(cells), dx, dy)

    def back(cells: Cells) -> Cells:
        return turn.inverse.cells(shifted(cells, -dx, -dy))

    others = [old for old in ledger.olds if not (old.alone or old.cells & was.cells)]
    olds = diff.turned(turn)
    agreed = union([shifted(old, dx, dy) & new for old, new in zip(olds, diff.new, strict=True)])
    agreed &= ledger.free & onward(union([old.cells for old in others])) & ~now.cells
    # Floor that it covered and floor that it laid bare agree too, when it turns about.
    start, end = was.thing.box.cells, now.thing.box.cells
    agreed &= ~(start & onward(end) & ~end) if turn else agreed
    if not agreed & around(now.cells):
        return pair
    source = _with_patches(pair, others, back(agreed), back(diff.changed), ledger)
    body = onward(source)
    agreed &= ~(source & onward(body))
    if trimmings := _trimmings(pair, source, body, agreed, onward(ledger.loose | body), ledger):
        body |= trimmings
        source = back(body)
    if body == now.cells:
        return pair
    parts = [was, *(old for old in others if not old.cells & ~source)]
    id = was.thing.id if was.whole else max(parts, key=lambda part: part.thing.size).thing.id
    before = thing_of(id, enumerate(plane & source for plane in diff.old))
    after = thing_of(0, enumerate(plane & body for plane in diff.new))
    turn = before.look.turns.get(after.look, Turn.NONE) if turn else turn
    return Pair.of(Track(before, source, None, was.alone, was.heading), track_of(after), turn)


def _with_patches(
    pair: Pair, others: list[Track], agreed: Cells, arrived: Cells, ledger: Ledger
) -> Cells:
    """The seed's old cells, with those of the whole patches that touch it and went along."""
    was, changed, source = pair.was, ledger.diff.changed, pair.was.cells
    # What has moved by itself pushes other things, which don't join it.
    room = agreed & _room(was, ledger) if was.alone else agreed
    fitting = [
        old
        for old in others
        if not old.cells & ~room
        and old.thing.look != was.thing.look
        and (old.is_sprite or old.thing.colour not in ledger.floors)
    ]
    overlaps = bool(was.thing.box.cells & pair.now.thing.box.cells)
    while fitting:
        near, inside = around(source), box_of(source).cells if overlaps else 0
        joining = [
            old
            for old in fitting
            if old.cells & near
            and ((old.cells & changed and old.cells & arrived) or not old.cells & ~inside)
        ]
        if not joining:
            break
        source = union([old.cells for old in joining], source)
        fitting = [old for old in fitting if old not in joining]
    return source


def _trimmings(
    pair: Pair, source: Cells, body: Cells, agreed: Cells, left: Cells, ledger: Ledger
) -> Cells:
    """Parts in the colour of a wall or a neighbour: cells that both left and arrived."""
    diff, grid = ledger.diff, ledger.grid
    arrived = (ledger.loose | source) & ~ledger.fog
    bared = commonest(diff.new, source & ~body or source)
    covered = commonest(diff.old, body & ~source or body)
    if not {bared, covered} & ledger.floors - set(pair.now.thing.colours):
        return 0
    floor = diff.new[bared] | diff.new[covered]
    agreed &= ~body
    sure = agreed & left & arrived & ~floor
    if not sure & around(body):
        return 0
    box, stride = box_of(body), max(map(abs, ledger.step_of(pair)))
    place = grid and grid.place_of(box)
    longest = max(box.width, box.height)
    if grid and place and stride % grid.pitch == 0:
        longest, room = grid.pitch, grid.tile(*place).grown(grid.pitch - grid.side).cells
    else:
        longest = max(longest + 2, min(stride + 2, longest + MAX_REACH))
        room = box.grown(MAX_REACH).cells
    parts = 0
    for colour, plane in enumerate(diff.new):
        for part in islands(sure & plane):
            # One that goes on in cells which didn't move is the end of something else.
            is_whole = not around(part) & plane & arrived & ~(agreed | body)
            is_minor = colour in ledger.floors or part.bit_count() <= body.bit_count()
            if is_whole and is_minor and part & around(body) and not part & ~room:
                parts |= part
    if not parts or max((box := box_of(body | parts)).width, box.height) > longest:
        return 0
    # Where the floor has a part's colour at one end, only the other end shows it.
    colours = union([plane for plane in diff.new if plane & parts])
    return parts | agreed & colours & box.cells & (left | arrived)


def _room(track: Track, ledger: Ledger) -> Cells:
    """Its tile, or else its box."""
    grid, box = ledger.grid, track.thing.box
    place = grid and grid.place_of(box)
    return box.cells | (grid.tile(*place).cells if grid and place else 0)
