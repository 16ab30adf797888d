"""What only looks like a move. A wrong move misleads more than a plain change does."""

from arcloom.vision.objects.cells import around, beside, box_of, commonest, islands, shifted, union
from arcloom.vision.objects.ledger import Ledger
from arcloom.vision.objects.things import BACKDROP_SIZE
from arcloom.vision.objects.tracks import MIN_SIZE, Pair, Track

# A colour that would fill more copies of a piece than this is a floor, not other pieces.
MAX_PIECES = 8
# A piece is this much narrower than its step, at most.
MAX_GAP = 3


def is_doubtful(pair: Pair, ledger: Ledger) -> bool:
    if not pair.moved:
        return False
    if pair.cells & ledger.diff.still or _is_fog(pair, ledger):
        return True
    if is_onward(pair, ledger):
        return any(doubt(pair, ledger) for doubt in (_is_recoloured, _is_trodden, is_leap))
    in_place = _is_recoloured, _is_exchange, _is_redrawn, _is_selection, _is_trodden
    by_chance = _is_ground, _is_speck, _is_scrap, _is_cut, _is_far, is_leap
    return any(doubt(pair, ledger) for doubt in (*in_place, *by_chance))


def is_apart(pair: Pair, ledger: Ledger) -> bool:
    """Whether a scrap in a floor's colour goes straight, and with the others if any move."""
    diff, convoys = ledger.diff, ledger.convoys
    if pair.now.cells & ~union((diff.old[c] for c in ledger.floors), ledger.swept):
        return False
    is_wide = diff.new[pair.was.thing.colour].bit_count() >= BACKDROP_SIZE
    if convoys and is_wide and ledger.is_common(pair.was.thing.look):
        return False
    for move in [move for move in ledger.pairs if move.moved]:
        near = move.was.thing.box.grown(2).cells | move.now.thing.box.grown(2).cells
        if not pair.cells & ~near or (
            pair.now.cells & near and pair.now.thing.size > move.now.thing.size
        ):
            return False
    is_plain = not pair.turn and pair.now.thing.size >= MIN_SIZE and not _is_ground(pair, ledger)
    return is_plain and (pair.shift in convoys or not convoys)


def is_onward(pair: Pair, ledger: Ledger) -> bool:
    """Whether a known sprite took its last step again, or about kept its place in the view."""
    (dx, dy), (x, y) = ledger.step_of(pair), ledger.diff.camera
    lag = abs(dx - x) + abs(dy - y)
    is_followed = lag < abs(x) + abs(y) and lag <= 2 * max(pair.was.form.look.box) + MAX_GAP
    return pair.was.alone and (is_followed or (dx, dy) == pair.was.heading != (0, 0))


def is_step(pair: Pair, ledger: Ledger) -> bool:
    """Whether it went straight, and no further than things go or than about its own length."""
    dx, dy = ledger.step_of(pair)
    length = max(abs(dx), abs(dy))
    is_short = length <= max(pair.was.form.look.box) + MAX_GAP or length == ledger.diff.stride
    return (is_short and not (dx and dy)) or (dx, dy) == pair.was.heading


def is_witnessed(pair: Pair, ledger: Ledger) -> bool:
    """Whether an animation showed it on its way."""
    return bool(ledger.diff.glimpsed(pair.now.thing.colour) & box_of(pair.cells).cells)


def is_leap(pair: Pair, ledger: Ledger) -> bool:
    """Whether, with no click, it would have passed over a twin. More likely both took a step."""
    diff, (dx, dy), thing = ledger.diff, pair.shift, pair.was.thing
    if pair.turn or pair.was.cells & diff.clicked or pair.distance < 2 * min(thing.look.box[2:]):
        return False
    between = shifted(pair.was.cells & diff.old[thing.colour], dx // 2, dy // 2)
    own = diff.old[thing.colour] & diff.new[thing.colour]
    return (
        not between & ~own
        and thing.colour not in ledger.floors
        and pair.distance <= 4 * max(thing.look.box)
    )


def _is_fog(pair: Pair, ledger: Ledger) -> bool:
    """At the edge of a light, only a known sprite's straight move is believed."""
    was = pair.was
    if not pair.cells & ledger.fog:
        return False
    across, along = sorted(map(abs, ledger.step_of(pair)))
    is_usual = not across and (along == ledger.diff.stride or not was.plain)
    is_piece = was.form.size >= MIN_SIZE and not ledger.floors.issuperset(was.form.colours)
    return not (was.alone and is_usual and is_piece)


def _is_redrawn(pair: Pair, ledger: Ledger) -> bool:
    """Whether its like stood where it went, and stands where it was: two figures have changed."""
    diff, was, now = ledger.diff, pair.was.cells, pair.now.cells
    if was & now:
        return False
    own = set(pair.now.thing.colours) - ledger.floors
    least = 2 * now.bit_count() / 3
    if own and not pair.was.alone and not around(was) & now and not ledger.has_escort(pair):
        # A door that opens leaves its frame, and one that closes had it.
        was, now, least = pair.was.thing.box.cells, pair.now.thing.box.cells, 1
    return all(
        (cells & union([planes[c] for c in own or pair.now.thing.colours])).bit_count() >= least
        for cells, planes in ((was & ~ledger.taken, diff.new), (now & ~ledger.swept, diff.old))
    )


def _is_trodden(pair: Pair, ledger: Ledger) -> bool:
    """Whether it is scenery that only seems to move, as another covers and uncovers it."""
    was, now, loose = pair.was, pair.now, ledger.loose
    if not ledger.convoys or (was.whole and not was.plain):
        return False
    covered, uncovered = not was.cells & loose, not now.cells & loose
    if not (covered or uncovered) or ledger.has_escort(pair):
        return False
    if ledger.diff.new[now.thing.colour].bit_count() <= now.thing.size:
        return False
    # What is pushed or led goes the way of the thing at its one end.
    x, y = pair.shift
    led = any(x * dy == y * dx and x * dx + y * dy > 0 for dx, dy in ledger.convoys)
    is_own = was.alone and not ledger.is_common(was.thing.look)
    return (covered and uncovered) or not (led or is_own)


def _is_selection(pair: Pair, ledger: Ledger) -> bool:
    """Whether two pieces of one shape traded colours, as when a highlight passes between them."""
    diff, was, now = ledger.diff, pair.was.cells, pair.now.cells
    left, came = was & diff.changed & ~ledger.taken, now & diff.changed & ~ledger.swept
    if was & now or not (left and came) or (around(was) & now and not pair.cells & diff.click):
        return False
    other = commonest(diff.new, left)
    if diff.new[other].bit_count() > MAX_PIECES * now.bit_count() or not came & diff.old[other]:
        return False
    floor = union([diff.new[c] for c in ledger.floors - {other}])
    return 8 * (left & floor).bit_count() < left.bit_count() and not is_witnessed(pair, ledger)


def _is_recoloured(pair: Pair, ledger: Ledger) -> bool:
    """Whether a patch of just its shape stays where it was, and one stood where it went."""
    diff, was, now = ledger.diff, pair.was.cells, pair.now.cells
    if was & now or (pair.was.alone and not diff.click and is_step(pair, ledger)):
        return False
    for cells, planes, others in (was, diff.new, ledger.taken), (now, diff.old, ledger.swept):
        changed = cells & diff.changed
        colour = commonest(planes, changed)
        if not changed or colour in ledger.floors or changed & (others | ~planes[colour]):
            return False
        if beside(changed) & planes[colour] & ~cells:
            return False
    return not is_witnessed(pair, ledger)


def _is_exchange(pair: Pair, ledger: Ledger) -> bool:
    """Whether one of many lamps went out as another came on."""
    diff = ledger.diff
    was, now = pair.was.cells & diff.changed, pair.now.cells & diff.changed
    if pair.was.cells & pair.now.cells:
        return False
    other = commonest(diff.new, was)
    if other in ledger.floors or was & (ledger.taken | ~diff.new[other]):
        return False
    is_ground = beside(was) & ~pair.cells & diff.new[other]
    is_piece = pair.was.alone or not ledger.is_common(pair.was.thing.look)
    if is_ground and is_piece and pair.was.thing.box.cells != pair.was.cells:
        return False
    if not (diff.click and ledger.grid and len(diff.frames) == 1):
        is_lamp = not (pair.was.whole or ledger.convoys) and ledger.is_common(pair.was.thing.look)
        return is_lamp and not now & ~diff.old[other]
    other, is_many = commonest(diff.old, now), diff.new[pair.was.thing.colour] & ~pair.now.cells
    return bool(is_many) and other not in ledger.floors and not now & ~diff.old[other]


def _is_ground(pair: Pair, ledger: Ledger) -> bool:
    """Whether it has only the colours of floors, and would have gone far without being clicked."""
    is_backed = pair.cells & ledger.diff.clicked or ledger.has_escort(pair) or is_step(pair, ledger)
    return not is_backed and ledger.floors.issuperset(pair.now.thing.colours)


def _is_scrap(pair: Pair, ledger: Ledger) -> bool:
    """Whether it has never moved, and is a small part of a change that nothing explains."""
    diff, loose = ledger.diff, ledger.loose
    if pair.was.whole or ledger.has_escort(pair) or (diff.click and pair.cells & diff.clicked):
        return False
    if any(not (diff.old[c] | diff.new[c]) & loose & ~pair.cells for c in pair.now.thing.colours):
        return False
    spots = union([spot for spot in islands(around(loose)) if spot & pair.cells])
    return 3 * (pair.cells & loose).bit_count() < (spots & loose).bit_count()


def _is_speck(pair: Pair, ledger: Ledger) -> bool:
    """Specks are all alike, so beside another move one needs an escort, or the usual step."""
    if pair.now.thing.size >= MIN_SIZE or pair.was.alone or not ledger.convoys:
        return False
    is_usual = sorted(map(abs, pair.shift)) == [0, ledger.diff.stride] and not ledger.fog
    return not (is_usual or pair.shift in ledger.convoys)


def _is_cut(pair: Pair, ledger: Ledger) -> bool:
    """Whether it is a piece of something larger at both ends, and took no usual step."""
    diff, colour = ledger.diff, pair.now.thing.colour
    is_usual = sum(map(abs, ledger.step_of(pair))) in (0, diff.stride)
    if is_usual or colour in ledger.floors or pair.now.cells & diff.click:
        return False
    ends = (pair.was.cells, diff.old[colour]), (pair.now.cells, diff.new[colour])
    is_joined = all(beside(cells & plane) & plane & ~cells for cells, plane in ends)
    is_backed = is_joined and (ledger.has_escort(pair) or is_witnessed(pair, ledger))
    return is_joined and bool(diff.stride) and not is_backed


def _is_far(pair: Pair, ledger: Ledger) -> bool:
    """Whether it would have jumped aslant, where another thing may as well have come there."""
    (dx, dy), was = ledger.step_of(pair), pair.was
    if not (dx and dy) or pair.distance <= (1 if was.whole else 2) * max(was.thing.look.box):
        return False
    if ledger.has_escort(pair) or pair.cells & ledger.diff.clicked or (dx, dy) == was.heading:
        return False
    diff, colour = ledger.diff, was.thing.colour
    lost, gained = diff.old[colour] & diff.changed, diff.new[colour] & diff.changed
    if lost & ~was.cells and shifted(lost, *pair.shift) == gained:
        # All of its colour went that way together, as the two halves of a bracket do.
        return False
    has_kin = any(_is_kin(was, old) for old in [*ledger.olds, *(p.was for p in ledger.pairs)])
    if was.whole or (has_kin and not ledger.diff.click):
        return has_kin
    if is_witnessed(pair, ledger) or any(x and y for x, y in ledger.convoys):
        return False
    return bool(ledger.convoys or ledger.fog) or not _is_unique(pair, ledger)


def _is_kin(one: Track, other: Track) -> bool:
    is_alike = other.form.colour == one.form.colour and 3 * other.form.size > 2 * one.form.size
    return is_alike and (other.is_sprite or not one.whole) and not other.cells & one.cells


def _is_unique(pair: Pair, ledger: Ledger) -> bool:
    """Whether it has a colour that nothing else has, before or after."""
    diff, was, now = ledger.diff, pair.was.cells, pair.now.cells
    return any(not (diff.old[c] & ~was or diff.new[c] & ~now) for c in pair.now.thing.colours)
