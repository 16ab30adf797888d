"""Puts the hypotheses together: what each action may do on a board, and what it then did."""

from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

from agents.explorer.atlas import RARE, Atlas, Node
from agents.explorer.motion import EDGE, TRUSTED, Moved, Motion, Stride
from agents.explorer.option import Option, Tally
from agents.explorer.repaints import Repaints
from agents.explorer.scene import Point, Scene, difference, painted, shows
from arena.types import CLICK, SIZE, Action
from vision.cells import union
from vision.things import Layers, Thing

BELIEF = 0.5
MAX_TWINS = 10
MAX_CLICKS = 16
MAX_SWITCHES = 8
KEY_PRIOR = 0.7
CLICK_PRIOR = 0.4
SPECK_PRIOR = 0.15
FORECAST_PRIOR = 0.1
WALL_PRIOR = 0.01
DOOR = 100
ID = True
TOUCH = True

action_of = cache(Action)


@dataclass(frozen=True, slots=True)
class Result:
    """What a step did."""

    step: int
    before: Scene
    after: Scene
    moved: Moved
    news: float
    killed: bool
    refill: int


class Mechanics:
    def __init__(self, random: Random, without: frozenset[str]) -> None:
        self.motion = Motion()
        self.repaints = Repaints()
        self.tallies: dict[Hashable, Tally] = defaultdict(Tally)
        self.keys: list[int] = []
        self.clicks = False
        self.level = 0
        self.live: dict[Hashable, Thing] = {}
        """The things of this level whose click has done something."""
        self._inert: set[Hashable] = set()
        self._deadly = False
        self._random = random
        self._without = without

    @property
    def version(self) -> int:
        return self.motion.version + self.repaints.version + len(self.live) + len(self.keys)

    def begin_level(self, level: int) -> None:
        self.level, self.live = level, {}
        self.motion._patrols.clear()

    def survey(self, node: Node, atlas: Atlas) -> None:
        """Work out the options of `node` afresh."""
        if node.board is not None or node.bodies is None:
            node.bodies = self.motion.bodies(node.scene, node.things)
        mode = node.mode
        actions: list[tuple[Action, Thing | None]] = [(action_of(id_), None) for id_ in self.keys]
        if self.clicks:
            actions += self._clicks(node)
        node.options = [
            self.option(node, action, thing, atlas, mode)
            for action, thing in actions
            if action not in node.edges
        ]
        node.version = self.version
        node.bounds.clear()
        node.link()

    def option(
        self, node: Node, action: Action, thing: Thing | None, atlas: Atlas, mode: Hashable
    ) -> Option:
        situations: list[Hashable]
        if thing is None:
            option = Option(action, None, action.id, KEY_PRIOR)
            situations = [action.id, (action.id, mode)]
        else:
            option = Option(action, thing, self._spot(thing), _salience(thing))
            kind = thing.kind
            situations = [("colour", thing.colour), ("kind", kind), (kind, mode)]
            if ID:
                situations.insert(2, ("thing", thing.id))
            situations.append((option.control, mode))
        if self._forecast_repaint(option, node, atlas):
            situations = [("repaint", thing.kind if thing else action.id)]
            situations.append(("repaint", option.control, mode))
        elif option.control in self.motion.shifts and not (thing and self._fails("shift", option)):
            option.strides = self.motion.strides(option.control, node.scene, node.bodies)
            if option.strides:
                met = _met(option.strides)
                if thing is None:
                    situations = [met[0], met] if len(met) > 1 else [met[0]]
                    if self._deadly and (near := _surroundings(option.strides[0], node.scene)):
                        situations.append((met[0], near))
                else:
                    situations = [("shift", thing.kind), (option.control, met[0])]
                self._forecast_motion(option, node, atlas)
        option.tallies = [self.tallies[situation] for situation in situations]
        option.trusted = option.trusted and option.belief() >= BELIEF and 2 * option.tallies[-1].deaths <= option.tallies[-1].tries
        return option

    def _fails(self, forecast: str, option: Option) -> bool:
        record = self.tallies.get((forecast, option.thing.kind if option.thing else option.control))
        return record is not None and record.held + 2 < BELIEF * record.tries

    def _forecast_motion(self, option: Option, node: Node, atlas: Atlas) -> None:
        going = [stride for stride in option.strides if stride.passes is not False]
        lead = option.strides[0]
        if lead.passes is False:
            bumps = self.tallies[lead.situation]
            if 2 * bumps.noops >= bumps.tries:
                going = []
        if going:
            lead = going[0]
            option.trusted = bool(
                lead.passes
                and lead.shift.weight > TRUSTED
                and (lead.shift.held > 1 or not option.thing)
            )
            option.prior = FORECAST_PRIOR if option.trusted else 0.4 if lead.passes else 1.0
        elif _meets_rarity(option.strides[:1], node.scene):
            # A rare colour that stops a body may be a door, which opens some day.
            going, option.prior = option.strides[:1], FORECAST_PRIOR
        else:
            option.prior = WALL_PRIOR
            return
        scene, under = self.motion.after(node.scene, node.under, going)
        if found := self.repaints.match(("touch", _met(option.strides)), (0, 0), scene):
            option.repaint, layers = found
            scene = painted(scene, layers)
        option.after = after = atlas.node(scene, node)
        if after.board is None:
            ends = {id(stride.body): stride.end for stride in going}
            after.bodies = [(build, ends.get(id(body), body)) for build, body in node.bodies]
            after.under = under

    def _forecast_repaint(self, option: Option, node: Node, atlas: Atlas) -> bool:
        thing = option.thing
        if self._fails("repaint", option):
            return False
        found = self.repaints.match(option.control, _anchor(thing), node.scene)
        if found is None and thing and option.control not in self._inert:
            found = self.repaints.match(("kind", thing.kind), _anchor(thing), node.scene)
        if found is None:
            return False
        option.repaint, layers = found
        option.after = after = atlas.node(painted(node.scene, layers), node)
        if after.board is None:
            after.under = node.under
            cells = union(cells for _, cells in layers)
            if any(cells >> SIZE * b.y + b.x & b.look.cells for _, b in node.bodies):
                after.bodies = None
            else:
                after.bodies = node.bodies
        option.trusted, option.prior = True, FORECAST_PRIOR
        return True

    def learn(self, option: Option, result: Result, under: Layers) -> None:
        noop = result.before == result.after
        foreseen = option.after is not None and option.after.scene == result.after
        held = foreseen or (not noop and option.moved_as_forecast(result.after))
        for tally in option.tallies:
            tally.tries += 1
            tally.news += 0 if foreseen and option.trusted else result.news
            tally.noops += noop and not result.killed
            tally.deaths += result.killed
            tally.held += held and not result.killed
            tally.refill, tally.step = result.refill, result.step
        thing = option.thing
        if result.killed:
            self._deadly = True
            self.motion.version += 1
            return
        if thing and thing.backdrop:
            return
        if noop and thing and option.control not in self.live:
            self._inert.add(option.control)
        if thing and not noop:
            self.live[option.control] = self.live.pop(option.control, thing)
        if "rules" in self._without:
            return
        if option.repaint:
            option.repaint.held += foreseen
            option.repaint.missed += not foreseen and option.control not in self._inert
            self.repaints.version += not foreseen
        self.motion.learn(
            option.control, option.strides, result.moved, result.before, result.after, result.step
        )
        self.motion.uncover(result.moved, under, result.after)
        if not noop and not foreseen:
            self._learn_repaint(option, result, held)

    def _learn_repaint(self, option: Option, result: Result, held: bool) -> None:
        """Remember the change that no shift accounts for."""
        before, after, thing = result.before, result.after, option.thing
        if thing is None and option.strides:
            if TOUCH and held and option.after and not option.repaint and _meets_rarity(option.strides, before):
                bodies = union(s.body.cells | s.end.cells for s in option.strides)
                if cells := difference(option.after.scene, after) & ~bodies:
                    touch = ("touch", _met(option.strides))
                    self.repaints.learn(touch, (0, 0), before, after, cells, result.step)
        elif thing or not result.moved:
            cells = difference(before, after)
            self.repaints.learn(option.control, _anchor(thing), before, after, cells, result.step)
            if thing and cells & thing.cells:
                kind = ("kind", thing.kind)
                self.repaints.learn(kind, _anchor(thing), before, after, cells, result.step)

    def _spot(self, thing: Thing) -> Hashable:
        if thing.backdrop:
            return self.level, thing.kind
        return self.level, thing.kind, thing.x, thing.y

    def _clicks(self, node: Node) -> Iterator[tuple[Action, Thing]]:
        """One click for each thing; for a kind that seems dead, one for all of them."""
        if node.board is None:
            for thing in list(self.live.values())[-MAX_SWITCHES:]:
                if shows(node.scene, thing.layers):
                    yield action_of(CLICK, *thing.point), thing
            return
        by_id: dict[int, list[Thing]] = defaultdict(list)
        for thing in node.things:
            by_id[thing.look.kind].append(thing)
        ranked = []
        random = self._random.random
        for kind, twins in by_id.items():
            thing = twins[0]
            chance = _salience(thing)
            for situation in (("colour", thing.colour), ("kind", kind)):
                if tally := self.tallies.get(situation):
                    chance = (tally.tries - tally.noops + chance) / (tally.tries + 1)
            ranked.append((chance * (0.2 + random()), chance, twins))
        ranked.sort(key=lambda entry: -entry[0])
        room = MAX_CLICKS
        for _, chance, twins in ranked:
            most = MAX_TWINS if chance > 0.41 else 1
            first = int(random() * len(twins))
            for thing in twins[first:] + twins[:first]:
                point = thing.point
                if thing.backdrop:
                    x, y = int(random() * SIZE), int(random() * SIZE)
                    point = (x, y) if thing.covers(x, y) else point
                action = action_of(CLICK, *point)
                if action not in node.edges:
                    yield action, thing
                    most -= 1
                    room -= 1 if chance > 0.2 else 4
                    if not most:
                        break
            if room <= 0:
                return


def _met(strides: list[Stride]) -> Hashable:
    return tuple([stride.situation for stride in strides if stride.ahead or stride is strides[0]])


def _surroundings(stride: Stride, scene: Scene) -> Layers:
    """The rare colours within a stride of where the body lands, placed relative to it."""
    end, reach = stride.end, max(abs(stride.shift.dx), abs(stride.shift.dy))
    window = end.box.grown(reach).cells
    corner = SIZE * end.y + end.x
    return tuple(
        (colour, near << SIZE * (SIZE // 4) >> corner)
        for colour, plane in enumerate(scene)
        if (near := plane & window & ~stride.body.cells) and plane.bit_count() < DOOR // 2
    )


def _meets_rarity(strides: list[Stride], scene: Scene) -> bool:
    return any(c != EDGE and scene[c].bit_count() < DOOR for s in strides for c in s.ahead)


def _anchor(thing: Thing | None) -> Point:
    return (thing.x, thing.y) if thing else (0, 0)


def _salience(thing: Thing) -> float:
    return SPECK_PRIOR if thing.backdrop or thing.size <= 2 else CLICK_PRIOR
