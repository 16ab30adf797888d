"""Takes a real step apart into examples: what each tile on the way did, and what else changed."""

from collections.abc import Hashable
from itertools import pairwise

from arcloom.arena.types import INTERACT
from arcloom.explorer.thresholds import COMMON_TILES
from arcloom.explorer.tiles.model import Forecast, Input, Model, situation
from arcloom.explorer.tiles.reader import Sprites
from arcloom.explorer.tiles.rules import BLOCKED, ONWARD
from arcloom.explorer.tiles.state import (
    STEPS,
    UNSEEN,
    Rule,
    State,
    differences,
    distance,
    with_tiles,
)
from arcloom.explorer.tiles.tree import TWIN, Case, Changes, Example, Outcome


class Learner:
    """For one level."""

    def __init__(self, model: Model, sprites: Sprites, start: int) -> None:
        self.version = 0
        """Rises whenever a forecast may have changed."""
        self.noisy: set[int] = set()
        """The places that have changed for no reason."""
        self._model, self._sprites, self._start = model, sprites, start
        self._hidden: tuple[Rule, Example, int] | None = None
        """The rule and example that answer for the tile under the avatar, and its offset there."""

    def lose_track(self) -> None:
        self._hidden = None

    def learn(self, before: State, key: Input, after: State, *, refills: bool) -> State:
        """Returns `after`, with the tile under the avatar as the rules have it."""
        model, step = self._model, STEPS.get(key, 0)
        if after.place != before.place:
            before = self._reveal(self._settle_look(before, after), after.tiles[before.place])
            after = after.with_tiles([(before.place, before.tiles[before.place])])
        changes = differences(before.tiles, after.tiles)
        whole = Outcome(look=None if after.look == before.look else after.look, refills=refills)
        trigger: tuple[Hashable, int]
        if step:
            tiles, trigger = self._walk(before, step, after.place, changes, whole)
        elif key == INTERACT:
            tiles, trigger = self._use(before, after.place, changes, whole)
        else:
            tiles, trigger = before.tiles, (("click", before.tiles[-key]), -key)
            self.version += trigger[0] not in model.effects.known
        if trigger[0] is None:
            self.noisy.update(changes)
        else:
            plain = {p: model.rules.plainly(tiles[p], new) for p, new in changes.items()}
            still = with_tiles(tiles, [(place, 0) for place in (after.place, *self.noisy)])
            caused = {place: new for place, new in plain.items() if still[place]}
            self.version += model.effects.learn(*trigger, still, caused)
        after = after.with_tiles([(after.place, tiles[after.place])])
        habits = dict(model.actors.habits)
        after = model.actors.learn(before, step, after)
        self.version += habits != model.actors.habits
        return after

    def learn_death(self, before: State, key: Input, forecast: Forecast) -> None:
        model, step = self._model, STEPS.get(key, 0)
        rule, case = forecast.rule, forecast.case
        self.version += 1
        if forecast.known and before.actors:
            model.fatal.add((situation(before), key))
            for place in model.actors.steered(forecast.state)[1:]:
                if (kind := before.tiles[place]) not in model.rules.trees:
                    case = Case(before.tiles, place - step, step, before.look, before.tiles)
                    model.rules.learn(kind, Example(case, Outcome(dies=True), model.step))
            return
        if case is None and step:
            rule = before.tiles[before.place + step]
            case = Case(before.tiles, before.place, step, before.look, model.effects.opening)
        if rule is not None and case and case.step:
            model.rules.learn(rule, Example(case, Outcome(dies=True), model.step))
        else:
            model.fatal.add((situation(before), key))

    def _settle_look(self, before: State, after: State) -> State:
        """What showed round the avatar on a thing was no look of its own, if it is gone now."""
        plain = not self._model.kinds.special[before.tiles[after.place]]
        if not (self._hidden and plain and after.look != before.look):
            return before
        rule, example, _ = self._hidden
        if example.outcome.look == before.look:
            self._sprites.merge(before.look, after.look)
        elif isinstance(rule, int) and not self._model.kinds.special[rule]:
            return before
        example.outcome = example.outcome._replace(
            look=None if after.look == example.case.look else after.look
        )
        self._model.rules.learn(rule, example)
        self._model.rules.trees[rule].grow()
        self.version += 1
        return before._replace(look=after.look)

    def _reveal(self, before: State, kind: int) -> State:
        """The avatar has stepped off a tile, so what it did to that tile shows only now."""
        rules = self._model.rules
        if kind == self._model.kinds.tops[before.tiles[before.place]]:
            kind = before.tiles[before.place]
        elif self._hidden:
            rule, example, offset = self._hidden
            case, outcome = example.case, example.outcome
            old = case.ahead(offset)
            changes = {n: new for n, new in outcome.changes if n != offset}
            if not offset and kind in self._model.carried().values():
                kind = self._model.kinds.stacked(kind, old)
            if kind != old:
                self._model.touched.add(old)
                self._model.kinds.special[old] |= case.opening.count(old) < COMMON_TILES
                changes[offset] = rules.plainly(old, kind)
            example.outcome = outcome._replace(changes=tuple(sorted(changes.items())))
            if example.outcome != outcome and (
                self._model.kinds.special[old]
                or not offset
                or example is rules.trees[rule].examples[0]
            ):
                self.version += rules.learn(rule, example)
                rules.trees[rule].grow()
            else:
                example.outcome = outcome
        self._hidden = None
        return before.with_tiles([(before.place, kind)])

    def _walk(
        self, before: State, step: int, end: int, changes: dict[int, int], whole: Outcome
    ) -> tuple[bytes, tuple[Hashable, int]]:
        """Takes the `changes` that it explains out of them."""
        model, rules, special = self._model, self._model.rules, self._model.kinds.special
        tiles = before.tiles
        trigger: tuple[Hashable, int] = None, 0
        path = self._path(before, step, end)
        if path is None or len(path) == 1:
            case = Case(tiles, before.place, step, before.look, model.effects.opening)
            ahead = tiles[before.place + step]
            if path:
                outcome = whole._replace(changes=self._local(case, changes, (1, 2)))
            elif end == self._start:
                changes.clear()
                outcome = Outcome(dies=True)
            else:
                twin = special[ahead] and tiles[end] == ahead
                outcome = whole._replace(moves=True, jump=TWIN if twin else end)
            return self._note(ahead, case, outcome), model.trigger(ahead, case, outcome)
        cause = max(path[1:], key=lambda place: (special[before.tiles[place]], place == end))
        for place, to in pairwise(path):
            case = Case(tiles, place, to - place, before.look, model.effects.opening)
            kind = tiles[to]
            local = self._local(case, changes, (1, 2, 3) if to == end else (1,))
            if to == end:
                local = (
                    self._trodden(kind, pushes=bool(local), takes=whole.look is not None) + local
                )
            outcome = (whole if to == cause else BLOCKED)._replace(moves=True, changes=local)
            tiles = self._note(kind, case, outcome, hides=1 if to == end else None)
            if trigger[0] is None or to == cause:
                trigger = model.trigger(kind, case, outcome)
        steps = [to - place for place, to in pairwise(path)]
        for place, came, went in zip(path[1:], steps, [*steps[1:], 0], strict=True):
            self.version += rules.learn_drift(tiles, place, came, went)
        if drift := rules.drifts[tiles[end]]:
            step = steps[-1] if drift == ONWARD else drift
            case = Case(tiles, end, step, before.look, model.effects.opening)
            if not rules.is_open[tiles[end + step]]:
                self._note(tiles[end + step], case, BLOCKED)
        return tiles, trigger

    def _use(
        self, before: State, end: int, changes: dict[int, int], whole: Outcome
    ) -> tuple[bytes, tuple[Hashable, int]]:
        rule, case = self._model.use_of(before)
        did = bool(changes) or whole != BLOCKED
        local = self._local(case, changes, (0, 1))
        if whole.look is not None and not local and end == before.place:
            local = self._handled(case, whole.look)
        outcome = whole._replace(changes=local, jump=0 if end == before.place else end)
        hides = 0 if did and end == before.place else None
        return self._note(rule, case, outcome, hides), self._model.trigger(rule, case, outcome)

    def _local(self, case: Case, changes: dict[int, int], offsets: tuple[int, ...]) -> Changes:
        """Takes the changes at those offsets. Only a thing passes a change on to the next tile."""
        rules, special = self._model.rules, self._model.kinds.special
        local = []
        for offset in offsets:
            place = case.place + offset * case.step
            if place in changes and (offset < 2 or special[case.tiles[place - case.step]]):
                local.append((offset, rules.plainly(case.tiles[place], changes.pop(place))))
        return tuple(local)

    def _trodden(self, kind: int, *, pushes: bool, takes: bool) -> Changes:
        """A guess at what became of the tile that the avatar now hides: the same as last time."""
        rules = self._model.rules
        for example in reversed(rules.trees[kind].examples) if kind in rules.trees else ():
            if example.outcome.moves:
                return tuple(change for change in example.outcome.changes if change[0] == 1)
        ground = self._model.kinds.grounds.get(kind)
        return ((1, ground or rules.floor),) if pushes or (takes and ground) else ()

    def _handled(self, case: Case, look: int) -> Changes:
        """Likewise after ACTION5 changed its look: it took something up, or put it down."""
        model, here = self._model, case.tiles[case.place]
        known = model.rules.outcome(("on", here), case)
        if known and known.look == look:
            return known.changes
        if load := self._model.carried().get(case.look):
            return ((0, model.kinds.stacked(load, here)),)
        return ()

    def _note(self, rule: Rule, case: Case, outcome: Outcome, hides: int | None = None) -> bytes:
        example = Example(case, outcome, self._model.step)
        self._model.touched.update(case.ahead(n) for n, _ in outcome.changes)
        self.version += self._model.rules.learn(rule, example)
        if hides is not None and rule != UNSEEN:
            self._hidden = rule, example, hides
        return with_tiles(case.tiles, [(case.place + n * case.step, k) for n, k in outcome.changes])

    def _path(self, before: State, step: int, end: int) -> list[int] | None:
        """The places from start to end: so far with the key, and then straight on some way."""
        start, rules = before.place, self._model.rules
        if end in (start, start + step):
            return [start] if end == start else [start, end]
        for first in range(1, distance(start, end) + 1):
            corner = start + first * step
            rest = distance(corner, end)
            for way in STEPS.values():
                path = [*range(start, corner, step), *range(corner, end + way, way)]
                if corner + rest * way == end and way != -step:
                    kinds = [before.tiles[place] for place in path[1:]]
                    walled = any(k in rules.trees and not rules.is_open[k] for k in kinds)
                    portal = self._model.kinds.special[kinds[0]] and kinds.count(kinds[0]) == 2
                    if not walled and not (portal and kinds[0] == kinds[-1] and rest):
                        return path
        return None
