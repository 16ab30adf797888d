"""What each action may do on a board, and how much trying it would teach."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cache
from random import Random

from agents.explorer.atlas import Atlas, Node
from agents.explorer.motion import TRUSTED, Motion, Stride, after_strides, arrived
from agents.explorer.repaints import Repaint, Repaints
from agents.explorer.scene import Point, Scene, difference, painted, shows
from arena.types import CLICK, SIZE, Action
from vision.things import Thing

VISIT = 0.25
UNFAMILIAR = 2.0
BELIEF = 0.4
HOPE = 0.1
MAX_TWINS = 24
FLOOR_CLICKS = 2
KEY_PRIOR = 0.7
CLICK_PRIOR = 0.4
SPECK_PRIOR = 0.15

action_of = cache(Action)


@dataclass(slots=True)
class Tally:
    """What came of an action in one sort of situation."""

    tries: int = 0
    news: float = 0.0
    """How much it showed that no hypothesis foresaw."""
    noops: int = 0
    deaths: int = 0
    foreseen: int = 0
    """How often the forecast held, at least for the bodies."""
    step: int = 0


@dataclass(eq=False, slots=True)
class Option:
    """An action on one board. `tallies` run from the broadest situation to the narrowest."""

    action: Action
    thing: Thing | None
    control: Hashable
    prior: float
    tallies: list[Tally]
    strides: list[Stride]
    repaint: Repaint | None = None
    after: Node | None = None
    """The board that it leads to, if it does what the hypotheses say or hope."""
    trusted: bool = False

    def held(self, after: Scene) -> bool:
        """Whether the bodies went where they were meant to."""
        going = [stride for stride in self.strides if stride.passes is not False]
        return bool(going) and all(arrived(stride, after) for stride in going)

    def belief(self) -> float:
        """The chance that it leads to `after`."""
        last = self.tallies[-1]
        return (last.foreseen + 1) / (last.tries + 1)

    def chance_of_news(self) -> float:
        chance = self.prior
        for tally in self.tallies:
            if tally.tries:
                chance = (tally.news + chance) / (tally.tries + 1)
            else:
                chance += HOPE * (self.prior - chance)
        return chance

    def worth(self) -> float:
        """On a log scale."""
        last = self.tallies[-1]
        worth = self.chance_of_news() * (1 + UNFAMILIAR / (1 + last.tries))
        if self.trusted and self.after and self.after.board is None:
            worth += VISIT * self.belief()
        return math.log(worth + 1e-9)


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
        self._random = random
        self._without = without

    @property
    def version(self) -> int:
        return self.motion.version + self.repaints.version + len(self.live) + len(self.keys)

    def begin_level(self, level: int) -> None:
        self.level, self.live = level, {}

    def survey(self, node: Node, atlas: Atlas) -> None:
        """Work out the options of `node` afresh."""
        if node.board is not None:
            node.bodies = self.motion.bodies(node.scene, node.things)
        mode = atlas.mode(node.scene)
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
        self,
        node: Node,
        action: Action,
        thing: Thing | None,
        atlas: Atlas,
        mode: Hashable,
    ) -> Option:
        situations: list[Hashable]
        if thing is None:
            control: Hashable = action.id
            prior, situations = KEY_PRIOR, [control, (control, mode)]
        else:
            control = self._spot(thing)
            prior = _salience(thing)
            situations = [("colour", thing.colour), ("kind", thing.kind)]
            situations += [(thing.kind, mode), (control, mode)]
        strides = []
        if control in self.motion.shifts:
            strides = self.motion.strides(control, node.scene, node.bodies)
        option = Option(action, thing, control, prior, [], strides)
        if strides:
            met = tuple([stride.situation for stride in strides])
            situations = [met] if thing is None else [(control, met)]
            option.prior = self._forecast_motion(option, node, atlas)
        elif self._forecast_repaint(option, node, atlas):
            situations.append(("repaint", thing.kind if thing else control))
            option.prior = 0.1
        option.tallies = [self.tallies[situation] for situation in situations]
        last = option.tallies[-1]
        if option.belief() < BELIEF:
            option.trusted = False
        return option

    def _forecast_motion(self, option: Option, node: Node, atlas: Atlas) -> float:
        """Fill in the forecast, and return the prior chance that it is wrong."""
        going = [stride for stride in option.strides if stride.passes is not False]
        if not going:
            # A rare colour that stops a body may be a door, which opens some day.
            ahead = option.strides[0].ahead
            rare = all(c < len(node.scene) and node.scene[c].bit_count() < 400 for c in ahead)
            door = any(c < len(node.scene) and node.scene[c].bit_count() < 100 for c in ahead)
            if door and option.strides[0].end is not option.strides[0].body:
                scene, under = after_strides(node.scene, node.under, option.strides[:1])
                option.after = atlas.imagine(scene, under, node.things)
            return 0.1 if rare or door else 0.01
        scene, under = after_strides(node.scene, node.under, going)
        option.after = atlas.imagine(scene, under, node.things)
        if option.after.board is None:
            ends = {id(stride.body): stride.end for stride in going}
            option.after.bodies = [(build, ends.get(id(b), b)) for build, b in node.bodies]
        option.trusted = all(
            stride.passes
            and stride.shift.weight > TRUSTED
            and (stride.shift.held > 1 or not option.thing)
            for stride in going
        )
        return 0.1 if option.trusted else 1.0

    def _forecast_repaint(self, option: Option, node: Node, atlas: Atlas) -> bool:
        thing = option.thing
        found = self.repaints.match(option.control, _anchor(thing), node.scene)
        if found is None and thing and option.control not in self._inert:
            found = self.repaints.match(("kind", thing.kind), _anchor(thing), node.scene)
        if found is None:
            return False
        option.repaint, layers = found
        option.after = atlas.imagine(painted(node.scene, layers), node.under, node.things)
        if option.after.board is None:
            option.after.bodies = node.bodies
        option.trusted = True
        return True

    def learn(
        self,
        option: Option,
        before: Scene,
        after: Scene,
        moved: list[tuple[Thing, Thing]],
        news: float,
        step: int,
        *,
        killed: bool,
    ) -> None:
        noop = before == after
        foreseen = option.after is not None and option.after.scene == after
        if foreseen and option.trusted:
            news = 0.0
        for tally in option.tallies:
            tally.tries += 1
            tally.news += news
            tally.noops += noop and not killed
            tally.deaths += killed
            tally.foreseen += foreseen or option.held(after) and not noop
            tally.step = step
        if killed:
            self.motion.version += 1
            return
        thing = option.thing
        if noop and option.control not in self.live:
            self._inert.add(option.control)
        if thing and not noop and not thing.backdrop:
            self.live.setdefault(option.control, thing)
        if "rules" in self._without or (thing and thing.backdrop):
            return
        if option.repaint:
            option.repaint.held += foreseen
            option.repaint.missed += not foreseen and (not noop or option.control in self.live)
            self.repaints.version += not foreseen
        self.motion.learn(option.control, option.strides, moved, before, after, step)
        if not (noop or foreseen or moved or option.strides):
            cells = difference(before, after)
            self.repaints.learn(option.control, _anchor(thing), before, after, cells, step)
            if thing and cells & thing.cells:
                kind = ("kind", thing.kind)
                self.repaints.learn(kind, _anchor(thing), before, after, cells, step)

    def _spot(self, thing: Thing) -> Hashable:
        if thing.backdrop:
            return self.level, thing.kind
        return self.level, thing.kind, thing.x, thing.y

    def _clicks(self, node: Node) -> Iterator[tuple[Action, Thing]]:
        """One click for each thing; for a kind that seems dead, one for all of them."""
        if node.board is None:
            for thing in list(self.live.values())[-MAX_TWINS:]:
                if shows(node.scene, thing.layers):
                    yield action_of(CLICK, *thing.point), thing
            return
        kinds: dict[int, list[Thing]] = defaultdict(list)
        for thing in node.things:
            kinds[thing.look.kind].append(thing)
        for kind, twins in kinds.items():
            if twins[0].backdrop:
                for _ in range(FLOOR_CLICKS):
                    x, y = self._random.randrange(SIZE), self._random.randrange(SIZE)
                    for thing in twins:
                        if thing.covers(x, y):
                            yield action_of(CLICK, x, y), thing
                continue
            tally = self.tallies.get(("kind", kind))
            most = MAX_TWINS if tally and tally.noops < tally.tries else 1
            self._random.shuffle(twins)
            for thing in twins:
                action = action_of(CLICK, *thing.point)
                if action not in node.edges:
                    yield action, thing
                    most -= 1
                    if not most:
                        break


def _anchor(thing: Thing | None) -> Point:
    return (thing.x, thing.y) if thing else (0, 0)


def _salience(thing: Thing) -> float:
    return SPECK_PRIOR if thing.backdrop or thing.size <= 2 else CLICK_PRIOR
