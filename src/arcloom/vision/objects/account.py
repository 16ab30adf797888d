"""Chooses the moves that make a step's account shortest.

Every changed cell starts out untold. Of all guesses, the one that saves most for its price is
taken, again and again, until none saves more than it costs. What is left is told cell by cell.
"""

from arcloom.vision.objects import prices
from arcloom.vision.objects.cells import EVERYWHERE, around, commonest, shifted
from arcloom.vision.objects.guesses import Guess, Guesser, composites, parts_of
from arcloom.vision.objects.loops import loops_among
from arcloom.vision.objects.offers import Ledger, Offer
from arcloom.vision.objects.things import BACKDROP_SIZE, Turn
from arcloom.vision.objects.tracks import Pair, Track

# Guessing costs the square of the things, so only the sprites and the largest are followed.
MAX_FOLLOWED = 48


def account_of(ledger: Ledger) -> list[Pair] | None:
    """What became of which thing. None if the new board is shorter to tell than the changes."""
    diff, guesser = ledger.diff, Guesser(ledger.diff)
    sure = list(loops_among(ledger.tracks, diff))
    for pair in sure:
        ledger.enter(pair)
    sprites = [track for track in ledger.stirred if track.whole]
    steps = [guess for track in sprites for guess in guesser.steps(track)]
    # Little can undercut a sprite's usual step, so most actions need no further search.
    taken = _choose(ledger, steps, [], limit=prices.CLAUSE + prices.STRAIGHT + prices.TURN)
    sure += ledger.enter_files()
    if ledger.lost | ledger.gained | diff.fresh:
        suspects = _suspects(ledger)
        guesses = [guess for track in suspects for guess in guesser.about(track, ledger.gained)]
        for group in composites([t for t in suspects if not t.whole], ledger.stirred, diff):
            guesses += guesser.turned(group)
        guesses += _of_parts([t for t in suspects if t.whole or not t.plain], guesser, ledger)
        taken += _choose(ledger, guesses, suspects)
        patches = [track for track in _suspects(ledger) if track.plain]
        taken += _choose(ledger, _of_parts(patches, guesser, ledger), [])
    if _is_new_scene(ledger, sum(offer.price for offer, pair in taken if pair.moved)):
        return None
    return sure + _without_scraps(ledger, taken)


def _suspects(ledger: Ledger) -> list[Track]:
    floor = ledger.diff.old_floor
    tracks = [
        track
        for track in ledger.stirred
        if ledger.is_open(track) and (track.whole or track.cells & ledger.diff.changed)
        if track.whole
        or track.cells & ~floor
        or (track.cells & ledger.lost and track.thing.size < BACKDROP_SIZE // 4)
    ]
    tracks.sort(key=lambda t: (not t.whole, not t.cells & ~floor, -t.thing.size))
    return tracks[:MAX_FOLLOWED]


def _of_parts(tracks: list[Track], guesser: Guesser, ledger: Ledger) -> list[Guess]:
    parts = [part for t in tracks if t.cells for part in parts_of(t, ledger.lost, ledger.diff)]
    del parts[MAX_FOLLOWED:]
    guesses = [guess for p in parts for guess in guesser.sightings(p, p.thing.look, Turn.NONE)]
    # Parts are small and many, so some always match far off by chance.
    return [
        Guess(part, form)
        for part, form, _, _ in guesses
        if prices.of_way(part, (form.x - part.thing.x, form.y - part.thing.y), ledger.diff)
        < prices.ASLANT
    ]


def _choose(
    ledger: Ledger, guesses: list[Guess], followers: list[Track], limit: float = float("inf")
) -> list[tuple[Offer, Pair]]:
    """Take the best offers up to a price. Each shift that is taken is tried on the `followers`."""
    offers = {guess: ledger.offer(guess) for guess in dict.fromkeys(guesses)}
    taken, fresh = list[tuple[Offer, Pair]](), list(ledger.steps)
    while True:
        for dx, dy in fresh if followers else ():
            more = [
                Guess(track, track.form.moved(dx, dy))
                for track in followers
                if shifted(track.form.cells, dx, dy) & ledger.gained and ledger.is_open(track)
            ]
            offers |= {guess: ledger.offer(guess) for guess in more}
        fitting = [o for o in offers.values() if o and o.price < o.saved and o.price <= limit]
        if not fitting:
            return taken
        best = max(fitting, key=lambda offer: offer.saved / offer.price)
        fresh = [best.step] if best.step not in ledger.steps else []
        pair = ledger.pair(best)
        ledger.enter(pair)
        taken.append((best, pair))
        near = around(pair.cells)
        offers = {
            guess: ledger.offer(guess) if near & offer.cells else offer
            for guess, offer in offers.items()
            if offer and ledger.is_open(guess.track)
        }


def _without_scraps(ledger: Ledger, taken: list[tuple[Offer, Pair]]) -> list[Pair]:
    """Where its colours changed right beside it and must be told anyway, a move saves less."""
    diff, lost, gained = ledger.diff, ledger.lost, ledger.gained
    for offer, pair in sorted(taken, key=lambda each: each[0].saved - each[0].price):
        near, colours = around(around(pair.cells)), offer.guess.form.colours
        untold = [(diff.old[c] & lost | diff.new[c] & gained) & near for c in colours]
        is_sure = pair.was.whole and offer.price < prices.RECOLOUR
        if not is_sure and offer.saved < offer.price + prices.SCRAP * prices.length(untold, near):
            taken.remove((offer, pair))
            lost |= pair.was.cells & diff.changed
            gained |= pair.now.cells & diff.changed
    return [pair for _, pair in taken]


def _is_new_scene(ledger: Ledger, spent: float) -> bool:
    diff = ledger.diff
    if spent + prices.corners(ledger.gained) < prices.NEW_SCENE / 4:
        return False
    backdrop = commonest(diff.new, EVERYWHERE)
    old, new = ([*planes[:backdrop], *planes[backdrop + 1 :]] for planes in (diff.old, diff.new))
    come = prices.length(new, ledger.gained)
    gone = prices.length(old, ledger.lost)
    stayed = prices.length(new, ~(diff.changed | diff.hidden))
    if prices.length(old, diff.changed) < stayed / 2:  # However much came, it was only added.
        return False
    return spent + come + min(come, gone) > prices.NEW_SCENE + stayed
