"""Puts the hypotheses together: what each action may do on a board, and what it then did."""

from collections import defaultdict
from collections.abc import Hashable
from random import Random

from arcloom.arena.types import CLICK, INTERACT, SIZE, Action
from arcloom.explorer.node import Candidate, Node, Tally
from arcloom.explorer.rules.bodies import Body
from arcloom.explorer.rules.motion import Effect, Motion
from arcloom.explorer.rules.repaints import Repaints
from arcloom.explorer.rules.shift import Stride
from arcloom.explorer.scene import Point, Scene, cells_under, difference, painted
from arcloom.explorer.search.clicks import action_of, clicks_on, prior_of, switches_on
from arcloom.explorer.search.graph import BoardGraph
from arcloom.explorer.thresholds import (
    BELIEVED,
    DOUBTED_PRIOR,
    KEY_PRIOR,
    RARE_CELLS,
    TRUSTED,
    TRUSTED_PRIOR,
    UNTESTED_PRIOR,
    WALL_PRIOR,
)
from arcloom.vision.objects.cells import union
from arcloom.vision.objects.things import Layers, Thing

FIXED: Point = (0, 0)
"""The anchor of repaints that belong to no clicked thing."""


class Forecaster:
    def __init__(self, random: Random, *, forecasts: bool = True) -> None:
        self.motion = Motion()
        self.repaints = Repaints()
        self.tallies: dict[Hashable, Tally] = defaultdict(Tally)
        self.offered: tuple[int, ...] = ()
        """The ids of the actions to consider."""
        self.live: dict[Hashable, Thing] = {}
        """The things of this level whose click has done something, the latest last."""
        self.clicked: dict[int, Thing] = {}
        """One thing of each kind that has been clicked."""
        self._inert: set[Hashable] = set()
        self._level = 0
        self._deaths = 0
        self._random = random
        self._forecasts = forecasts

    @property
    def version(self) -> int:
        """Changes whenever a board's candidates may have."""
        counts = self._deaths + len(self.live) + len(self.offered)
        return self.motion.version + self.repaints.version + counts

    def begin_level(self) -> None:
        self._level += 1
        self.live.clear()
        self.motion.patrols.clear()

    def forget_untried(self) -> None:
        """Only to save memory, once no candidate is left that refers to them."""
        self.tallies = defaultdict(Tally, {k: t for k, t in self.tallies.items() if t.tries})

    def expand(self, node: Node, graph: BoardGraph) -> None:
        """Work out the candidates of `node` afresh."""
        self.find_bodies(node)
        actions: list[tuple[Action, Thing | None]]
        actions = [(action_of(id_), None) for id_ in self.offered if id_ != CLICK]
        if CLICK in self.offered and node.seen:
            actions += clicks_on(node, graph.hidden, self.tallies, self._random)
        elif CLICK in self.offered:
            actions += switches_on(node, list(self.live.values()))
        node.candidates = [
            self.candidate(node, action, thing, graph)
            for action, thing in actions
            if action not in node.edges
        ]
        node.version = self.version
        node.bounds.clear()
        node.link()

    def key_to_test(self, node: Node) -> Action | None:
        """A key with no known use, if something is newly lit; or ACTION5, before a first plan.

        Trying it here costs one action, and coming back for it would cost many.
        """
        shifts = self.motion.shifts
        for key in self.offered:
            if key == CLICK or shifts.get(key) or action_of(key) in node.edges:
                continue
            tally = self.tallies[key]
            first = key == INTERACT and not tally.tries and any(shifts.values())
            lit = node.mode and not self.tallies[key, node.mode].tries
            idle = 2 * tally.noops >= tally.tries
            if (first or lit) and idle and not self.repaints.match(key, FIXED, node.scene):
                return action_of(key)
        return None

    def find_bodies(self, node: Node) -> list[Body]:
        """An imagined board keeps the bodies that its forecast moved there."""
        if node.seen or node.bodies is None:
            node.bodies = self.motion.bodies.on(node.scene, node.things)
        return node.bodies

    def control_of(self, action: Action, thing: Thing | None) -> Hashable:
        """The key, or the spot where the clicked thing lies."""
        if thing is None:
            return action.id
        look = thing.look
        return (self._level, look.kind, FIXED if look.backdrop else (thing.x, thing.y))

    def candidate(
        self, node: Node, action: Action, thing: Thing | None, graph: BoardGraph
    ) -> Candidate:
        """The action with its forecast, if any hypothesis speaks for it, and its tallies."""
        prior = prior_of(thing) if thing else KEY_PRIOR
        candidate = Candidate(action, thing, self.control_of(action, thing), prior)
        situations = (
            self._forecast_repaint(candidate, node, graph)
            or self._forecast_motion(candidate, node, graph)
            or _situations(candidate, node.mode, self._level)
        )
        candidate.tallies = [self.tallies[situation] for situation in situations]
        candidate.trusted = candidate.trusted and candidate.belief() >= BELIEVED
        return candidate

    def learn(self, candidate: Candidate, effect: Effect, surprise: float, refill: int) -> None:
        noop = effect.before == effect.after
        foreseen = candidate.after is not None and candidate.after.scene == effect.after
        held = foreseen or (not noop and candidate.moved_as_forecast(effect.after))
        if candidate.trusted and foreseen:
            surprise = 0
        for tally in candidate.tallies:
            tally.tries += 1
            tally.surprise += surprise
            tally.noops += noop
            tally.held += held
            tally.refill, tally.step = refill, effect.step
        if candidate.thing:
            self._note_click(candidate.control, candidate.thing, noop=noop)
        if not self._forecasts or (candidate.thing and candidate.thing.backdrop):
            return
        if candidate.repaint:
            candidate.repaint.held += foreseen
            candidate.repaint.missed += not foreseen and candidate.control not in self._inert
            self.repaints.version += not foreseen
        self.motion.learn(candidate.control, candidate.strides, effect)
        walked = candidate.strides or effect.moved
        if not noop and not foreseen and (candidate.thing or not walked):
            self._learn_repaint(candidate, effect)

    def learn_ending(self, candidate: Candidate, step: int, *, won: bool) -> None:
        """The candidate won the level, which is the best of surprise, or else it killed."""
        self._deaths += not won
        for tally in candidate.tallies:
            tally.tries += 1
            tally.surprise += 2 * won
            tally.deaths += not won
            tally.step = step

    def _forecast_repaint(
        self, candidate: Candidate, node: Node, graph: BoardGraph
    ) -> list[Hashable]:
        """Fill in the forecast, and return the situations that weigh it; none without one."""
        thing = candidate.thing
        record: Hashable = ("repaint", thing.look.kind if thing else candidate.control)
        found = None
        if not self._discredited(record):
            found = self.repaints.match(candidate.control, _anchor(thing), node.scene)
        if found is None and thing and candidate.control not in self._inert:
            # Twins may be mere pictures of a switch, so their failures are counted apart.
            record = ("twin's repaint", thing.look.kind)
            if not self._discredited(record):
                found = self.repaints.match(("kind", thing.look.kind), _anchor(thing), node.scene)
        if found is None:
            return []
        candidate.repaint, layers = found
        candidate.after = after = graph.node(painted(node.scene, layers), node)
        candidate.trusted, candidate.prior = True, TRUSTED_PRIOR
        if not after.seen:
            cells = union(cells for _, cells in layers)
            disturbed = any(cells & cells_under(body.thing) for body in node.bodies or ())
            after.bodies, after.under = None if disturbed else node.bodies, node.under
        return [record, ("repaint", candidate.control, node.mode)]

    def _forecast_motion(
        self, candidate: Candidate, node: Node, graph: BoardGraph
    ) -> list[Hashable]:
        """Like `_forecast_repaint`."""
        record = candidate.thing and ("shift", candidate.thing.look.kind)
        if candidate.control not in self.motion.shifts or self._discredited(record):
            return []
        strides = self.motion.strides(candidate.control, node.scene, node.bodies or [])
        if not strides:
            return []
        candidate.strides, lead = strides, strides[0]
        if going := self._judge_strides(candidate):
            self._imagine(candidate, node, going, graph)
        if record:
            return [record, (candidate.control, lead.encounter)]
        for other in going[1:]:
            if cells_under(other.end) & cells_under(going[0].end):  # The ground is not to blame.
                return [("collision", lead.body.colour, other.body.colour)]
        situations: list[Hashable] = [lead.encounter]
        if len(met := _encounters(strides)) > 1:
            situations.append(met)
        if self._deaths and (near := _surroundings(lead, node.scene)):
            situations.append((lead.encounter, near))
        return situations

    def _judge_strides(self, candidate: Candidate) -> list[Stride]:
        """Set the candidate's prior and trust, and return the strides that are worth imagining."""
        lead = candidate.strides[0]
        going = [stride for stride in candidate.strides if stride.passes is not False]
        if lead.passes is False:
            bumps = self.tallies[lead.encounter]
            if not going or 2 * bumps.noops >= bumps.tries:
                candidate.prior = WALL_PRIOR
                return []
        passes, shift = going[0].passes, going[0].shift
        # One click that moved something may have been the second half of a selection.
        shown = shift.held > 1 or not candidate.thing
        candidate.trusted = bool(passes) and shift.weight > TRUSTED and shown
        doubted = DOUBTED_PRIOR if passes else UNTESTED_PRIOR
        candidate.prior = TRUSTED_PRIOR if candidate.trusted else doubted
        return going

    def _imagine(
        self, candidate: Candidate, node: Node, going: list[Stride], graph: BoardGraph
    ) -> None:
        scene, under = self.motion.after(node.scene, node.under, going)
        candidate.after = after = graph.node(scene, node)
        if not after.seen:
            ends = {id(stride.body): stride.end for stride in going}
            after.bodies = [Body(b, ends.get(id(thing), thing)) for b, thing in node.bodies or ()]
            after.under = under

    def _discredited(self, record: Hashable) -> bool:
        """Whether such forecasts fail so often that making them is a waste."""
        tally = self.tallies.get(record)
        return tally is not None and tally.held + 2 < BELIEVED * tally.tries

    def _note_click(self, spot: Hashable, thing: Thing, *, noop: bool) -> None:
        self.clicked[thing.kind] = thing
        if noop and spot not in self.live:
            self._inert.add(spot)
        elif not noop and not thing.backdrop:
            self.live[spot] = self.live.pop(spot, thing)

    def _learn_repaint(self, candidate: Candidate, effect: Effect) -> None:
        thing, cells = candidate.thing, difference(effect.before, effect.after)
        self.repaints.add(candidate.control, _anchor(thing), cells, effect)
        if thing and cells & thing.cells:
            self.repaints.add(("kind", thing.kind), _anchor(thing), cells, effect)


def _situations(candidate: Candidate, mode: Hashable, level: int) -> list[Hashable]:
    """For an action with no forecast."""
    if (thing := candidate.thing) is None:
        return [candidate.control, (candidate.control, mode)]
    kind = thing.look.kind
    broad: list[Hashable] = [("colour", thing.colour), ("kind", kind), ("thing", thing.id)]
    return [*broad, (kind, mode), (level, thing.box), (candidate.control, mode)]


def _encounters(strides: list[Stride]) -> tuple[Hashable, ...]:
    lead, *others = strides
    return (lead.encounter, *[stride.encounter for stride in others if stride.encounter.ahead])


def _surroundings(stride: Stride, scene: Scene) -> Layers:
    """The rarest colours within a stride of where the body lands, placed relative to it."""
    end, reach = stride.end, max(abs(stride.shift.dx), abs(stride.shift.dy))
    window = end.box.grown(reach).cells & ~cells_under(stride.body)
    corner = SIZE * end.y + end.x
    return tuple(
        (colour, near << (SIZE + 1) * reach >> corner)
        for colour, plane in enumerate(scene)
        if (near := plane & window) and plane.bit_count() < RARE_CELLS
    )


def _anchor(thing: Thing | None) -> Point:
    return (thing.x, thing.y) if thing else FIXED
