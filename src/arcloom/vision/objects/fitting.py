"""Fits a thing's form to a board on which it is partly covered, off the edge or recoloured."""

from arcloom.vision.objects.cells import (
    Cells,
    Planes,
    Vector,
    around,
    box_of,
    commonest,
    shifted,
    union,
)
from arcloom.vision.objects.doubts import is_doubtful, is_step, is_witnessed
from arcloom.vision.objects.ledger import Ledger
from arcloom.vision.objects.things import BACKDROP_SIZE, Thing, Turn, patch_of, thing_of
from arcloom.vision.objects.tracks import MIN_SIZE, Difference, Pair, Track, track_of

# A thing that moved is known again only if at least one of this many cells still agrees.
ONE_IN = 3
# Fitting is the dearest test, so only this many of the largest unpaired things get it.
MAX_FITS = 8
# A form is taken to have turned only if more cells than this agree for it.
TURN_COST = 1.5


def follow_covered(suspects: list[Track], ledger: Ledger) -> None:
    """Things that are partly covered, off the board or recoloured, moving or not."""
    diff, grid = ledger.diff, ledger.grid
    for old in sorted(suspects, key=lambda old: -old.thing.size)[:MAX_FITS]:
        lost = old.cells & diff.changed & ~ledger.taken
        if old.form.size < MIN_SIZE or not (lost or old.is_sprite):
            continue
        # A plain piece whose very cells are a patch in another colour stayed where it was.
        if old.plain and any(new.cells == old.cells for new in ledger.news):
            continue
        pitch = grid.pitch if grid and old.whole else 0
        steps = {(pitch, 0), (-pitch, 0), (0, pitch), (0, -pitch)} if pitch else set()
        pair = _best_fit(old, ledger.news, {*ledger.convoys, *steps}, diff, ledger.taken)
        if old.alone and not (pair and pair.moved):
            pair = _dyed(old, ledger) or pair
        if pair is None or is_doubtful(pair, ledger):
            continue
        # A thing that looks otherwise and is far off is another, unless a click took it there.
        if not (is_step(pair, ledger) or pair.cells & diff.clicked or ledger.has_escort(pair)):
            continue
        # A sprite that leaves a common tile in its place has gone, not changed colour.
        shares_colour = set(old.thing.colours) & set(pair.now.thing.colours)
        if shares_colour or not ledger.is_common(pair.now.thing.look):
            ledger.accept(pair)


def follow_lost(suspects: list[Track], ledger: Ledger) -> None:
    """A mover that left its tile is where its colour is newly drawn, in its row or column."""
    grid, diff = ledger.grid, ledger.diff
    for old in suspects:
        start, colour = grid and grid.place_of(old.thing.box), old.form.colour
        if not (grid and start) or old.form.size < MIN_SIZE or colour in ledger.floors:
            continue
        if 2 * (old.cells & diff.changed).bit_count() < old.thing.size:
            continue
        drawn = diff.new[colour] & ledger.loose & ledger.free
        ends = [
            end
            for end in grid.places_under(drawn & ~(diff.still | ledger.fog), MAX_FITS)
            if (end[0] == start[0]) != (end[1] == start[1])
            and 4 * (drawn & grid.tile(*end).cells).bit_count() >= old.form.size
        ]
        if len(ends) == 1 and not ledger.is_common(old.thing.look):
            now = track_of(patch_of(colour, drawn & grid.tile(*ends[0]).cells))
            shift = grid.pitch * (ends[0][1] - start[1]), grid.pitch * (ends[0][0] - start[0])
            now.whole = old.form.moved(*shift)
            pair = Pair(old, now, shift)
            is_near = pair.distance == grid.pitch or (old.whole and is_witnessed(pair, ledger))
            rivals = diff.old[colour] & ledger.loose & ~(old.cells | ledger.fog)
            is_own = not rivals and (old.whole or not old.cells & ledger.taken)
            is_walker = (
                old.alone and not ledger.is_common(now.thing.look) and not old.cells & diff.click
            )
            if is_near and (is_walker or (is_own and not is_doubtful(pair, ledger))):
                ledger.accept(pair)


def _dyed(old: Track, ledger: Ledger) -> Pair | None:
    """A sprite that took its usual step, and changed its colours on the way."""
    diff, form = ledger.diff, old.form
    step = diff.stride or abs(sum(old.heading))
    for dx, dy in (step, 0), (-step, 0), (0, step), (0, -step):
        for look, turn in {form.look: Turn.NONE, **form.look.turns}.items() if step else ():
            laid = Thing(0, form.x + dx, form.y + dy, look)
            cells, came = laid.cells, laid.cells & ~old.cells
            if cells.bit_count() < look.size or cells & ~ledger.free:
                continue
            if 4 * (came & ledger.loose).bit_count() <= 3 * came.bit_count():
                continue
            layers = [(commonest(diff.new, layer), layer) for _, layer in laid.layers]
            is_same = not any(layer & ~diff.new[colour] for colour, layer in layers)
            dyes = {colour for colour, _ in layers}
            is_apart = (
                not around(cells)
                & ~cells
                & diff.changed
                & union([diff.new[c] for c in dyes - ledger.floors])
            )
            is_gone = (
                not old.cells
                & ~cells
                & ~diff.changed
                & ~union([diff.old[c] for c in ledger.floors])
            )
            if (
                is_same
                and is_apart
                and is_gone
                and len(dyes) == len(layers)
                and dyes - ledger.floors
            ):
                return Pair(old, track_of(thing_of(0, layers)), (dx, dy), turn)
    return None


def _best_fit(
    old: Track, news: list[Track], shifts: set[Vector], diff: Difference, taken: Cells
) -> Pair | None:
    """`news` are the unclaimed patches, `shifts` the moves of others, and `taken` their cells."""
    free = union([new.cells for new in news])
    form, fits = old.form, []
    turns = form.look.turns if old.alone else {}
    for look, turn in {form.look: Turn.NONE, **turns}.items():
        x, y = (look.box.width - form.box.width) // 2, (look.box.height - form.box.height) // 2
        turned = Thing(form.id, form.x - x, form.y - y, look)
        for shift in sorted(shifts | _alignments(turned, news) | {(0, 0)}):
            laid = turned.moved(*shift)
            agreed = union([cells & diff.new[c] for c, cells in laid.layers]) & free
            count, is_still = agreed.bit_count(), laid == form
            if old.is_sprite if is_still else ONE_IN * count >= form.size * (1 + bool(turn) / 2):
                rank = -count + TURN_COST * bool(turn), abs(shift[0]) + abs(shift[1])
                fits.append((rank, laid, turn, agreed))
    fits.sort(key=lambda fit: fit[0])
    pairs = (_fit(old, laid, turn, agreed, news, diff, taken) for _, laid, turn, agreed in fits)
    return next(filter(None, pairs), None)


def _large(planes: Planes) -> list[int]:
    return [colour for colour, cells in enumerate(planes) if cells.bit_count() >= BACKDROP_SIZE]


def _alignments(form: Thing, news: list[Track]) -> set[Vector]:
    """The shifts that line up a corner of its main colour with a like-sized patch's."""
    shifts = set()
    cells = dict(form.look.layers)[form.colour]
    size, (x0, y0, x1, y1) = cells.bit_count(), box_of(cells)
    for new in news:
        thing = new.thing
        if thing.colour == form.colour and size <= ONE_IN * thing.size <= ONE_IN**2 * size:
            box = thing.box
            across = box.x0 - x0 - form.x, box.x1 - x1 - form.x
            down = box.y0 - y0 - form.y, box.y1 - y1 - form.y
            shifts |= {(dx, dy) for dx in across for dy in down if dx or dy}
    return shifts


def _fit(
    old: Track,
    form: Thing,
    turn: Turn,
    agreed: Cells,
    news: list[Track],
    diff: Difference,
    taken: Cells,
) -> Pair | None:
    """The pair, if cover or new colours explain each cell of the form that does not agree."""
    shift = form.x - old.form.x, form.y - old.form.y
    outline = form.cells
    touched = [new for new in news if new.cells & outline]
    inside = [new.cells for new in touched if new.cells & outline == new.cells]
    own = union([cells for cells in inside if cells & diff.changed or not old.plain], agreed)
    beyond = union([n.cells for n in touched if n.cells & agreed and not n.thing.backdrop])
    # What shows beyond the form may have come out from under something.
    emerged = beyond & diff.changed & ~outline
    missing = outline & ~(own | taken)
    if form == old.form:
        if not own or emerged or missing & old.cells:
            return None
    else:
        left = old.cells & ~outline
        floor = commonest(diff.new, left & ~taken or left)
        # Only a known sprite is believed to pass under large areas.
        floors = [floor] if old.is_sprite else [floor, *_large(diff.new)]
        remains = union([cells & diff.new[c] for c, cells in old.thing.layers if c != floor])
        if (
            (turn and (own != agreed or emerged))
            or not left & diff.changed
            or not own & diff.changed & ~old.cells
            or own & ~agreed & diff.new[floor]
            or missing & union([diff.new[c] for c in floors], diff.changed)
            or shifted(emerged, -shift[0], -shift[1])
            & union([diff.old[c] for c in floors], old.cells)
            or remains & left & ~(emerged | taken)
            or (not old.is_sprite and (own != agreed or (own == outline and not emerged)))
        ):
            return None
    now = track_of(thing_of(0, enumerate(plane & (own | emerged) for plane in diff.new)))
    now.whole = form if own == agreed and not emerged else None
    return Pair(old, now, shift, turn)
