"""Checks a guess against the boards, and works out what it would cost and save."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

from arcloom.vision.objects import prices
from arcloom.vision.objects.cells import (
    COLOURS,
    EVERYWHERE,
    Cells,
    Planes,
    Vector,
    around,
    beside,
    box_of,
    commonest,
    encloses,
    flooded,
    islands,
    shifted,
    union,
)
from arcloom.vision.objects.guesses import ONE_IN, Guess
from arcloom.vision.objects.things import cut, layers_of
from arcloom.vision.objects.tracks import Difference, Pair, Track

# A part that shows only by its motion lies this near to the rest.
MAX_REACH = 2


class Offer(NamedTuple):
    """A guess that fits: `source` on the old board became `shown` on the new."""

    guess: Guess
    price: float
    saved: float
    source: Cells
    shown: Cells
    step: Vector
    keeps_form: bool

    @property
    def cells(self) -> Cells:
        return self.source | self.shown


class Ledger:
    """What is left to tell. `tracks` are all things, and `stirred` those near a change.

    `under` is what sprites are remembered to stand on.
    """

    def __init__(
        self, diff: Difference, tracks: list[Track], stirred: list[Track], under: Planes
    ) -> None:
        known = [layer for track in stirred if track.whole for layer in track.whole.layers]
        as_before = union([cells & diff.new[c] for c, cells in (*known, *enumerate(under))])
        self.diff, self.tracks, self.stirred = diff, tracks, stirred
        self.lost = diff.changed & ~diff.still
        """The cells whose old colour no move accounts for."""
        self.gained = self.lost & ~as_before
        """Likewise for the new colour."""
        self.steps: set[Vector] = set()
        self._bare = diff.new_floor | ~union(under)
        self._left: Cells = 0
        self._taken: Cells = diff.hidden
        self._paired: set[int] = set()
        self._sprites = union([track.cells for track in stirred if track.whole])

    def is_open(self, track: Track) -> bool:
        return not track.cells & self._left if track.cells else track.thing.id not in self._paired

    def enter(self, pair: Pair) -> None:
        """No other move is needed for what a thing covers, or may have been standing on."""
        source, shown = pair.was.cells, pair.now.cells
        self._left |= source
        self._taken |= shown
        self._paired.add(pair.was.thing.id)
        self.lost &= ~(source | shown)
        self.gained &= ~(shown | source & self._bare)
        self.steps.add(pair.shift)

    def enter_files(self) -> list[Pair]:
        """A step that is told already, made by twins in file or by a thing between two movers.

        Neither saves any telling: a file changes only at its ends, and movers excuse theirs.
        """
        diff, pairs = self.diff, []
        vacated = (diff.changed | self._taken) & ~diff.old_floor
        firsts = [t for t in self.stirred if t.cells and not t.cells & ~vacated and self.is_open(t)]
        for first, step in product(firsts, sorted(self.steps - {(0, 0)})):
            twins = {t.cells: t for t in self.tracks if t.thing.look == first.thing.look}
            file, end = [], first.thing
            while end.cells and (twin := twins.get(end.cells)) and self.is_open(twin):
                file.append(twin)
                end = end.moved(*step)
            ends = self._left & diff.changed | (self.gained if len(file) > 1 else 0)
            moved = [was.thing.moved(*step) for was in file if end.cells & ends]
            shown = [cells & diff.new[c] & ~self._taken for t in moved for c, cells in t.layers]
            if any(t.whole for t in file) and union(shown).bit_count() == len(file) * end.size:
                for was, now in zip(file, moved, strict=True):
                    pairs.append(Pair(was, Track(now, now.cells, now, step, was.alone), step))
                    self.enter(pairs[-1])
        return pairs

    def pair(self, offer: Offer) -> Pair:
        diff, (was, form, turn, _) = self.diff, offer.guess
        source, shown, moved = offer.source, offer.shown, any(offer.step) or turn
        if moved and (was.whole or turn):
            source, shown = self._with_escort(offer.guess, source, shown)
        if moved and not turn and offer.price < prices.FAR + prices.CLAUSE:
            # What shows beyond its form may have come out from under something.
            inks = union([diff.new[colour] for colour in form.colours if colour not in diff.floors])
            emerged = flooded(shown, inks & self.gained) & ~shown
            twins = union([diff.old[colour] for colour in form.colours]) & self._sprites
            was_open = shifted(diff.old_floor | twins | was.cells | self.lost, *offer.step)
            if emerged.bit_count() <= shown.bit_count() and not emerged & was_open:
                shown |= emerged
        if source != was.cells:
            parts = [t for t in self.stirred if t.cells and not t.cells & ~source]
            id = max(parts, key=lambda t: (bool(t.whole), t.thing.size), default=was).thing.id
            was = Track(cut(id, diff.old, source), source, None, was.heading, was.alone)
            was.whole = offer.guess.track.whole and was.thing
        now = cut(was.thing.id, diff.new, shown)
        whole = form if offer.keeps_form and shown == offer.shown else now
        heading = offer.step if any(offer.step) else was.heading
        track = Track(now, shown, whole if moved or was.whole else None, heading, was.alone)
        return Pair(was, track, offer.step, turn)

    def offer(self, guess: Guess) -> Offer | None:
        """None unless the boards bear the guess out."""
        diff, (track, form, turn, seen) = self.diff, guess
        source, outline = track.cells, form.cells
        # A sprite may also take a twin's place, which then looks as it did.
        room = self.gained | diff.fresh | (self._sprites & ~source if track.whole else 0)
        if source & self._left or not outline & room & ~self._taken:
            return None
        shown = union([cells & diff.new[colour] for colour, cells in form.layers]) & ~self._taken
        if not turn and (form.x, form.y) == (track.form.x, track.form.y):
            return self._in_place(guess, shown)
        flaws = self._flaws(guess, shown) if shown.bit_count() < form.size else (shown, 0.0, True)
        if flaws is None:
            return None
        (shown, price, is_same), step = flaws, prices.step_of(track.form, form, turn, diff)
        way = 0 if seen else prices.of_way(track, step, diff)
        way = min(way, prices.SHARED) if step in self.steps else way
        # Where one end shows nothing, only a likely step is believed.
        likely = prices.ASLANT if shown & diff.fresh or not source else prices.STRAIGHT
        if way > likely and not (source and shown & self.gained):
            return None
        # The less likely the way, the less likely is anything else that happens on it.
        odds = max(1, way)
        price = prices.CLAUSE + (price + prices.of_turn(turn)) * odds
        price += way * self._doubt(source, shown)
        price += 0 if seen or track.whole else self._of_name(track, shown, odds)
        if not (turn or track.whole):
            source, shown = self._with_escort(guess, source, shown)
        if diff.is_click and any(step) and not seen and self._is_replaced(source, shown):
            return None
        keeps_form = is_same and source == track.cells
        lost, gained = self._savings(source, shown, form.colours if keeps_form else range(COLOURS))
        saved = lost + (gained if is_same else min(lost, gained))
        vacated = source & ~(outline | shown)
        if remains := vacated & ~(diff.changed | diff.old_floor | self._taken):
            saved *= max(0, 1 - odds * remains.bit_count() / vacated.bit_count())
        if step == (0, 0):
            # A turn on the spot tells of each cell once, as another pattern would.
            saved /= 2
        return Offer(guess, price, saved, source, shown, step, keeps_form)

    def _savings(self, source: Cells, shown: Cells, colours: Sequence[int]) -> tuple[float, float]:
        diff = self.diff
        # Only a sprite is known again where the view has no past.
        is_sprite = source & self._sprites or not source
        untold = self.gained | (diff.fresh & shown if is_sprite else 0)
        return (
            prices.saving(diff.old, colours, self.lost, source, diff.floors),
            prices.saving(diff.new, colours, untold, shown, diff.floors),
        )

    def _doubt(self, source: Cells, shown: Cells) -> float:
        """A click on an end says half of the way, unless pieces stand at both ends throughout."""
        diff = self.diff
        relit = source & self.gained & ~diff.new_floor, shown & self.lost & ~diff.old_floor
        if 2 * min(cells.bit_count() for cells in relit) > shown.bit_count():
            return prices.EXCHANGE
        return 1 / (1 + bool(source & diff.clicked)) / (1 + bool(shown & diff.clicked))

    def _is_replaced(self, source: Cells, shown: Cells) -> bool:
        """Whether it took one piece's place, and another took its own. Both ends must be told."""
        is_exchange = self._doubt(source, shown) == prices.EXCHANGE
        return is_exchange and not self._runs_on(source, box_of(source).cells)

    def _in_place(self, guess: Guess, shown: Cells) -> Offer | None:
        """A piece in other colours. Only within it may they be a floor's."""
        diff, track = self.diff, guess.track
        redrawn = track.cells & ~(shown | self._taken)
        if not redrawn or redrawn & diff.new_floor & ~track.thing.box.grown(-1).cells:
            return None
        if not track.whole and track.cells & diff.old_floor:
            return None
        price = prices.RECOLOUR + prices.STRANGER * (not track.whole)
        price += prices.CUT * self._runs_on(redrawn, track.cells)
        shown |= redrawn
        lost, gained = self._savings(track.cells, shown, range(COLOURS))
        parts = [layers_of(diff.new, cells & shown) for _, cells in track.thing.layers]
        dyes = [part[0][0] for part in parts if len(part) == 1]
        is_dyed = len(set(dyes)) == len(parts)
        # New colours need only be named. A new pattern must be drawn, so any move goes first.
        saved = lost + min(lost, gained) if is_dyed else min(lost, price + prices.SHARED)
        return Offer(guess, price, saved, track.cells, shown, (0, 0), keeps_form=False)

    def _flaws(self, guess: Guess, shown: Cells) -> tuple[Cells, float, bool] | None:
        """A thing that doesn't all show: its cells, its price, and whether its form is the same."""
        diff, track, form = self.diff, guess.track, guess.form
        missing, floor = form.cells & ~(shown | self._taken), diff.new_floor
        if not (track.whole or track.cells & ~diff.old_floor):
            return None
        if track.whole and (vacated := track.cells & ~form.cells):
            # A sprite may pass under walls, but not under the floor that it walks on.
            floor &= diff.new[commonest(diff.new, vacated)]
        redrawn, absent = missing & (diff.changed | track.cells) & ~floor, missing & floor
        size = form.size
        is_dyed = track.whole and redrawn and (shown | redrawn).bit_count() == size
        # With none of its colours left, only its shape on what was bare floor shows that it is it.
        is_bare = not (shown or guess.turn or redrawn & ~(diff.old_floor | track.cells))
        is_known = is_bare or shown & self.gained
        if is_dyed and is_known and not self._runs_on(redrawn, form.cells):
            return shown | redrawn, prices.DYE * (1 + redrawn.bit_count() / size), False
        if ONE_IN * shown.bit_count() < size or not shown & diff.changed:
            return None
        if absent and not (track.alone and 4 * absent.bit_count() <= size):
            return None
        wrong = absent | redrawn
        price = 0 if track.whole else prices.STRANGER
        price += prices.COVERED * (1 - shown.bit_count() / size)
        price += prices.WRONG * wrong.bit_count() / size + prices.corners(wrong) / 4
        return shown, price, not absent

    def _runs_on(self, cells: Cells, outline: Cells) -> bool:
        """Whether the new colours of these cells go on beyond the outline."""
        parts = [(plane, part) for plane in self.diff.new if (part := plane & cells)]
        return any(beside(part) & plane & ~outline for plane, part in parts)

    def _of_name(self, track: Track, shown: Cells, odds: float) -> float:
        diff, thing = self.diff, track.thing
        ends = (track.cells, diff.old[thing.colour]), (shown, diff.new[thing.colour])
        others = ~self._sprites
        cuts = sum(bool(beside(own & plane) & plane & others & ~own) for own, plane in ends)
        # One of many floor tiles seems to trade places with whatever steps on it.
        is_trodden = not track.cells & self.lost and not shown & ~self._left
        return prices.of_name(track, diff) * (1 + 2 * is_trodden) + prices.CUT * cuts * max(
            cuts, odds
        )

    def _with_escort(self, guess: Guess, source: Cells, shown: Cells) -> tuple[Cells, Cells]:
        """With the cells beside it that went along, and so are parts of one sprite.

        A sprite that has moved by itself takes in only what is close, and pushes the rest.
        """
        diff, (track, form, turn, _), box = self.diff, guess, guess.track.form.box
        near = around(source) & ~(self._left | self._sprites | source)
        if not near & self.lost and (track.alone or not track.form.look.hollow):
            return source, shown
        corner = turn.box(box)
        dx, dy = form.x - corner.x0, form.y - corner.y0

        def onward(cells: Cells) -> Cells:
            return shifted(turn.cells(cells), dx, dy)

        def back(cells: Cells) -> Cells:
            return turn.inverse.cells(shifted(cells, -dx, -dy))

        planes = [(old, new) for old, new in zip(diff.old, diff.new, strict=True) if old and new]
        if not any(old & near and onward(old & near) & new for old, new in planes):
            return source, shown
        went = union([old & back(new) for old, new in planes])
        went &= back(EVERYWHERE ^ self._taken) & ~(self._left | self._sprites | source)
        arrived = back(self.gained)
        room = box.grown(min(box.width, box.height) > 2).cells if track.alone else EVERYWHERE
        beyond, look = ~(went & room), track.thing.look
        parts = [t.cells for t in self.stirred if not t.cells & beyond and t.thing.look is not look]
        sure = [p for p in parts if p & ~diff.old_floor and p & self.lost and p & arrived]
        body = flooded(source, union(sure))
        box, bared = box_of(body), diff.old[commonest(diff.new, body & ~onward(body))]
        inside = [p for p in parts if not p & ~box.cells and (p & ~bared or encloses(body, p))]
        body = flooded(body, union(inside))
        # A part in a wall's colour is no patch of its own, but it both left and arrived.
        both = went & self.lost & arrived & ~(body | bared)
        if both & around(body):
            room &= box.grown(MAX_REACH).cells
            trim = union([part for part in islands(both) if not part & ~room])
            # Where the floor has a part's colour at one end, only the other end shows it.
            inks = union([plane for plane in diff.old if plane & trim])
            trim |= went & inks & (self.lost | arrived) & box_of(body | trim).cells
            body = flooded(body, trim)
        return body, shown | onward(body & ~source)
